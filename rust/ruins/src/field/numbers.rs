//! The number types in which a field is evaluated. Each formula is written once, and gives a value, a dual number with
//! the exact gradient, or an interval that bounds the values over a box.

use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;

/// The arithmetic that the land's formula needs.
pub trait Number:
    Copy
    + From<f32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// The minimum, by a comparison that means the same on every processor.
    fn lesser(self, other: Self) -> Self;

    /// The maximum.
    fn greater(self, other: Self) -> Self;

    /// The absolute value.
    #[inline(always)]
    fn size(self) -> Self {
        self.greater(-self)
    }

    /// Clamped from 0 to 1.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.greater(0.0.into()).lesser(1.0.into())
    }

    /// Noise over a plane, from -1 to 1.
    fn noise(seed: u32, at: [Self; 2]) -> Self;
}

/// A number at one point, which a formula may branch on.
pub trait Real: Number {
    /// Whether the type is a plain number, with no gradient.
    const IS_PLAIN: bool;

    /// The number without its gradient.
    fn value(self) -> f32;

    /// The chain rule: a function of `inputs` that has this value, and these partial derivatives.
    fn chain(value: f32, inputs: [Self; 2], slopes: [f32; 2]) -> Self;

    /// The length of a vector.
    #[inline(always)]
    fn length(self, other: Self) -> Self {
        let [x, y] = [self.value(), other.value()];
        let length = (x * x + y * y).sqrt();
        Self::chain(length, [self, other], [x / (length + 1e-20), y / (length + 1e-20)])
    }

    /// The angle of a vector, in turns.
    #[inline(always)]
    fn turns(self, other: Self) -> Self {
        let [x, y] = [self.value(), other.value()];
        let rate = 1.0 / ((x * x + y * y + 1e-12) * std::f32::consts::TAU);
        Self::chain(libm::atan2f(y, x) / std::f32::consts::TAU, [self, other], [-y * rate, x * rate])
    }
}

/// Rounds down. Plain x86-64 has no instruction for it.
#[inline(always)]
pub fn floor(value: f32) -> i32 {
    (value as i32).saturating_sub(i32::from(value < value as i32 as f32))
}

impl Number for f32 {
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    #[inline(always)]
    fn noise(seed: u32, at: [Self; 2]) -> Self {
        super::noise::flat(seed, at)
    }
}

impl Real for f32 {
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn value(self) -> f32 {
        self
    }

    #[inline(always)]
    fn chain(value: f32, _: [Self; 2], _: [f32; 2]) -> Self {
        value
    }
}

/// A value and its gradient.
#[derive(Clone, Copy)]
pub struct Dual(pub f32, pub Vec3);

impl Dual {
    /// The coordinates of a point.
    pub fn point(at: Vec3) -> [Self; 3] {
        [Self(at.x, Vec3::X), Self(at.y, Vec3::Y), Self(at.z, Vec3::Z)]
    }
}

/// An interval: every value from the first to the second.
#[derive(Clone, Copy, Debug)]
pub struct Interval(pub f32, pub f32);

impl Interval {
    /// The values within `reach` of `middle`.
    pub fn around(middle: f32, reach: f32) -> Self {
        Self(middle - reach, middle + reach)
    }
}

/// Each operator, from how it combines `a` and `b`, and `a` and a plain `k`.
macro_rules! arithmetic {
    ($type:ident, |$a:ident, $b:ident, $k:ident| $from:expr, $neg:expr, $($name:ident $method:ident: $both:expr, $plain:expr;)*) => {
        impl From<f32> for $type {
            #[inline(always)]
            fn from($k: f32) -> Self { $from }
        }
        impl Neg for $type {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self { let $a = self; $neg }
        }
        $(
            impl $name for $type {
                type Output = Self;
                #[inline(always)]
                fn $method(self, $b: Self) -> Self { let $a = self; $both }
            }
            impl $name<f32> for $type {
                type Output = Self;
                #[inline(always)]
                fn $method(self, $k: f32) -> Self { let $a = self; $plain }
            }
        )*
    };
}

arithmetic!(Dual, |a, b, k| Dual(k, Vec3::ZERO), Dual(-a.0, -a.1),
    Add add: Dual(a.0 + b.0, a.1 + b.1), Dual(a.0 + k, a.1);
    Sub sub: Dual(a.0 - b.0, a.1 - b.1), Dual(a.0 - k, a.1);
    Mul mul: Dual(a.0 * b.0, a.1 * b.0 + b.1 * a.0), Dual(a.0 * k, a.1 * k);
);

arithmetic!(Interval, |a, b, k| Interval(k, k), Interval(-a.1, -a.0),
    Add add: Interval(a.0 + b.0, a.1 + b.1), Interval(a.0 + k, a.1 + k);
    Sub sub: Interval(a.0 - b.1, a.1 - b.0), Interval(a.0 - k, a.1 - k);
    Mul mul: Interval((a * b.0).0.lesser((a * b.1).0), (a * b.0).1.greater((a * b.1).1)),
        Interval((a.0 * k).lesser(a.1 * k), (a.0 * k).greater(a.1 * k));
);

impl Number for Dual {
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if other.0 < self.0 { other } else { self }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if other.0 > self.0 { other } else { self }
    }

    fn noise(seed: u32, at: [Self; 2]) -> Self {
        super::noise::flat(seed, at)
    }
}

impl Real for Dual {
    const IS_PLAIN: bool = false;

    #[inline(always)]
    fn value(self) -> f32 {
        self.0
    }

    #[inline(always)]
    fn chain(value: f32, inputs: [Self; 2], slopes: [f32; 2]) -> Self {
        Self(value, inputs[0].1 * slopes[0] + inputs[1].1 * slopes[1])
    }
}

impl Number for Interval {
    fn lesser(self, other: Self) -> Self {
        Self(self.0.lesser(other.0), self.1.lesser(other.1))
    }

    fn greater(self, other: Self) -> Self {
        Self(self.0.greater(other.0), self.1.greater(other.1))
    }

    fn size(self) -> Self {
        self.greater(-self).greater(0.0.into())
    }

    /// Bounds the noise by its slope at the centre, and its greatest curvature.
    fn noise(seed: u32, at: [Self; 2]) -> Self {
        let ([x, z], [wide, deep]) = (at.map(|own| own.0.midpoint(own.1)), at.map(|own| (own.1 - own.0) * 0.5));
        let Dual(value, slope) = super::noise::flat(seed, [Dual(x, Vec3::X), Dual(z, Vec3::Z)]);
        let bend = super::noise::MOST_BEND * 0.5 * (wide + deep) * (wide + deep);
        Self::around(value, slope.x.abs() * wide + slope.z.abs() * deep + bend)
            .greater((-1.0).into())
            .lesser(1.0.into())
    }
}
