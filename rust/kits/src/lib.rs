//! A recipe in, a [`Piece`](strewn_geometry::Piece) out. No kit imports another.

pub mod model;
pub mod names;
pub mod plant;
pub mod recipe;
pub mod rock;
pub mod stand_in;
