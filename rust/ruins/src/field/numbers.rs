//! The numbers that a field is worked out in. Each formula is written once, and gives a value, a value with its exact
//! gradient, or the range of values over a box.

use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;

/// What the land's formula needs.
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
    /// The lesser, by a comparison that means the same on every processor.
    fn least(self, other: Self) -> Self;

    /// The greater.
    fn most(self, other: Self) -> Self;

    /// Its absolute value.
    #[inline(always)]
    fn size(self) -> Self {
        self.most(-self)
    }

    /// Clamped from 0 to 1.
    #[inline(always)]
    fn share(self) -> Self {
        self.most(0.0.into()).least(1.0.into())
    }

    /// Noise over a plane, from -1 to 1.
    fn noise(seed: u32, at: [Self; 2]) -> Self;
}

/// A number at one point, which a formula may branch on.
pub trait Real: Number {
    /// Whether it is nothing but its value.
    const IS_PLAIN: bool;

    /// Without its gradient.
    fn value(self) -> f32;

    /// A function of `inputs` that has this value, and these partial derivatives.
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
    fn least(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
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

/// Every value from the first to the second.
#[derive(Clone, Copy, Debug)]
pub struct Span(pub f32, pub f32);

impl Span {
    /// Those within `reach` of `middle`.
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

arithmetic!(Span, |a, b, k| Span(k, k), Span(-a.1, -a.0),
    Add add: Span(a.0 + b.0, a.1 + b.1), Span(a.0 + k, a.1 + k);
    Sub sub: Span(a.0 - b.1, a.1 - b.0), Span(a.0 - k, a.1 - k);
    Mul mul: Span((a * b.0).0.least((a * b.1).0), (a * b.0).1.most((a * b.1).1)),
        Span((a.0 * k).least(a.1 * k), (a.0 * k).most(a.1 * k));
);

impl Number for Dual {
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if other.0 < self.0 { other } else { self }
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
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

impl Number for Span {
    fn least(self, other: Self) -> Self {
        Self(self.0.least(other.0), self.1.least(other.1))
    }

    fn most(self, other: Self) -> Self {
        Self(self.0.most(other.0), self.1.most(other.1))
    }

    fn size(self) -> Self {
        self.most(-self).most(0.0.into())
    }

    /// From its slope in the middle, and the most that it can bend.
    fn noise(seed: u32, at: [Self; 2]) -> Self {
        let ([x, z], [wide, deep]) = (at.map(|own| own.0.midpoint(own.1)), at.map(|own| (own.1 - own.0) * 0.5));
        let Dual(value, slope) = super::noise::flat(seed, [Dual(x, Vec3::X), Dual(z, Vec3::Z)]);
        let bend = super::noise::MOST_BEND * 0.5 * (wide + deep) * (wide + deep);
        Self::around(value, slope.x.abs() * wide + slope.z.abs() * deep + bend).most((-1.0).into()).least(1.0.into())
    }
}
