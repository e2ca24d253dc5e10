//! The allowed range of a number that users can set.

/// An inclusive range. NaN is outside every range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// The least value allowed.
    pub min: f64,
    /// The greatest value allowed.
    pub max: f64,
}

/// A number was outside its [`Limit`].
#[derive(Debug, thiserror::Error)]
#[error("{field} cannot be {value:?}: it must be from {} to {}", limit.min, limit.max)]
pub struct OutOfRange {
    field: String,
    value: f64,
    limit: Limit,
}

impl Limit {
    /// From `min` to `max`, both included.
    pub const fn new(min: f64, max: f64) -> Self {
        Self { min, max }
    }

    /// Refuses a `value` outside the range, naming `field`.
    pub fn check(self, field: &str, value: f64) -> Result<(), OutOfRange> {
        if (self.min..=self.max).contains(&value) {
            Ok(())
        } else {
            Err(OutOfRange { field: field.to_owned(), value, limit: self })
        }
    }

    /// [`Self::check`] for an `f32`, by its shortest decimal form. Widening 0.1 to `f64` would put it past a limit of 0.1.
    pub fn check_single(self, field: &str, value: f32) -> Result<(), OutOfRange> {
        self.check(field, value.to_string().parse().unwrap_or(f64::NAN))
    }
}
