//! A recipe in, a [`Piece`](strewn_geometry::Piece) out. No kit imports another.
//!
//! The kits are `model`, `plant`, `prop`, `rock`, `rooms`, `stand_in` and `wall`. The rest is what they share.

pub mod assembly;
pub mod model;
pub mod plant;
pub mod prop;
pub mod recipe;
pub mod rock;
pub mod rooms;
pub mod stand_in;
pub mod trim;
pub mod wall;
