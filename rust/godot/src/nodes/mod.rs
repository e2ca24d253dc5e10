//! The nodes, and what they share.

mod driver;
mod ground;
mod problems;
mod queries;
mod scatter;
mod scatter_setup;
mod viewers;
