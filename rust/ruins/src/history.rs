//! The eras, and the record of each thing that was built or broken.

use serde::Serialize;
use strewn_geometry::named;

named! {
    /// In the order in which they happened.
    Era, "era": Land "land", Founders "founders", Spanners "spanners", Stackers "stackers", Collapse "collapse",
    Catastrophes "catastrophes", Works "works", Machines "machines", Transit "transit", Edge "edge"
}

/// What some surfaces are, and why they exist.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feature {
    /// Its index in the world's list, and the `_FEATURE_ID` of its vertices.
    pub id: u32,
    /// What sort of thing it is, such as `viaduct`.
    pub kind: String,
    /// When it was made.
    pub era: Era,
    /// Why it was made.
    pub purpose: String,
    /// The low and high corners of a box round it.
    pub bounds: [[i32; 3]; 2],
    /// The feature that it is a part of, or a break in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// A JSON pointer to its record in the underground's plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
}
