//! Finds a road between two points.
