//! Erodes a terrain, and finds its rivers and lakes.
