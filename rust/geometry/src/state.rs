//! Variant states: other looks of a placed piece, which need other meshes but never move the piece.

/// One stage of some change of look. Scatter asks for states by name, and so needs to know no kit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariantState {
    /// What changes, such as "meat".
    pub kind: &'static str,
    /// How far the change has gone. 0 is not at all.
    pub stage: u8,
}

impl VariantState {
    /// The stage of the meat, a blight on plants, for an `amount` from 0 to 3.
    pub fn meat(amount: f32) -> Self {
        Self { kind: "meat", stage: amount as u8 }
    }
}
