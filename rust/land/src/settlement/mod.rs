//! Lays out a camp, a farm or a village.
