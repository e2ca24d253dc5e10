//! Plans for a whole area of land. Each feeds placement and collision, so each has the same bits on every system.

pub mod bridges;
pub mod landscape;
pub mod route;
pub mod settlement;
