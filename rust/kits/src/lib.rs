//! A recipe in, a [`Piece`](strewn_geometry::Piece) out. No kit imports another.

pub mod stand_in;
