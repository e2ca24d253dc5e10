//! Eight numbers at a time, which the compiler turns into SIMD.
//!
//! There are only operations that IEEE 754 rounds exactly, and none is fused. So each lane has the same bits on every
//! processor, with any instructions, and whatever is in the others.

use std::ops::{Add, Div, Mul, Neg, Sub};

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
    pub(crate) fn least(self, other: Self) -> Self {
        self.with(other, |own, other| if other < own { other } else { own })
    }

    /// Zero in place of anything less.
    #[inline(always)]
    pub(crate) fn above_zero(self) -> Self {
        self.with(self, |own, _| if own > 0.0 { own } else { 0.0 })
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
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

/// The instructions that placement's inner loops are run with. Each gives the same bits.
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
    pub(crate) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.dispatch(work)
    }
}
