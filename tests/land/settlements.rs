//! Camps, farms and villages.
