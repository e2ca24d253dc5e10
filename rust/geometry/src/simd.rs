//! Eight numbers at a time, which the compiler turns into SIMD.
//!
//! There are only operations that IEEE 754 rounds exactly, and none is fused. So each lane has the same bits on every
//! processor, with any instructions, and whatever is in the others.

use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::Vec3;

/// How many there are.
pub const LANES: usize = 8;

/// One number for each.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// The same in each.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "this form is always inlined")]
    fn with(mut self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    /// The lesser, by a comparison that means the same on every processor.
    #[inline(always)]
    pub fn least(self, other: Self) -> Self {
        self.with(other, |own, other| if other < own { other } else { own })
    }

    /// Zero in place of anything less.
    #[inline(always)]
    pub fn above_zero(self) -> Self {
        self.with(self, |own, _| if own > 0.0 { own } else { 0.0 })
    }

    /// The square roots.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(self, |own, _| own.sqrt())
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(other, f32::$method)
            }
        }

        impl $name<f32> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.with(self, |own, _| -own)
    }
}

/// `N` vectors, stored by axis. The compiler turns a loop over them into SIMD, if its body has no call and no lookup.
#[derive(Clone, Copy)]
pub struct Vectors<const N: usize>([[f32; N]; 3]);

impl<const N: usize> Vectors<N> {
    /// All zero.
    pub const ZERO: Self = Self([[0.0; N]; 3]);

    /// The one in `lane`.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    /// Replaces the one in `lane`.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = value.into();
    }
}

/// The whole number at or below `value`, which must be within 2^22 of zero. Unlike `floor` and `as`, this has SIMD on every processor.
#[inline(always)]
pub fn floor(value: f32) -> i32 {
    // From here up, a float's last bit is worth one.
    const WHOLE: f32 = 12_582_912.0;
    let rounded = value + WHOLE;
    rounded.to_bits().wrapping_sub(WHOLE.to_bits() + u32::from(rounded - WHOLE > value)) as i32
}

/// `vector` at a length of one, or zero if it has no length. Unlike `glam`'s, this makes no call.
#[inline(always)]
pub fn normalized(vector: Vec3) -> Vec3 {
    vector * (vector.length_squared() + 1e-30).sqrt().recip()
}

/// The instructions that inner loops are run with. Each gives the same bits.
#[derive(Clone, Copy)]
pub struct Instructions(pulp::Arch);

impl Instructions {
    /// Those that every processor of this kind has.
    pub const PLAIN: Self = Self(pulp::Arch::Scalar);

    /// The widest that this processor has.
    pub fn widest() -> Self {
        Self(pulp::Arch::new())
    }

    /// Only what is inlined into `work` gains.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.dispatch(work)
    }
}
