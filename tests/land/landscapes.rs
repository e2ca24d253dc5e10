//! Erosion, rivers and lakes.
