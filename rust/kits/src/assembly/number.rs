//! Numbers that may be drawn from the seed.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::Hash;

/// A number, or [least, most] for one that is drawn from the seed, anew for each copy.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or [least, most]")]
pub enum Number {
    Fixed(f32),
    Between([f32; 2]),
}

impl Number {
    pub fn range(self) -> [f32; 2] {
        match self {
            Self::Fixed(number) => [number; 2],
            Self::Between(range) => range,
        }
    }

    pub fn draw(self, hash: Hash) -> f32 {
        hash.between(self.range()[0], self.range()[1])
    }
}

/// X, Y and Z.
pub type Triple = [Number; 3];

pub fn draw(triple: &Triple, hash: Hash) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| triple[axis].draw(hash.with(axis as u64))))
}

/// One factor for all axes, or one for each.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, [least, most], or one of those for each of three axes")]
pub enum Scale {
    Even(Number),
    Each(Triple),
}

impl Scale {
    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Even(number) => std::slice::from_ref(number),
            Self::Each(triple) => triple,
        }
    }

    pub fn draw(&self, hash: Hash) -> Vec3 {
        match self {
            Self::Even(number) => Vec3::splat(number.draw(hash)),
            Self::Each(triple) => draw(triple, hash),
        }
    }
}

/// One factor for both ways across, or one for each.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or two")]
pub enum Pair {
    Both(f32),
    Each([f32; 2]),
}

impl Pair {
    pub fn each(self) -> [f32; 2] {
        match self {
            Self::Both(number) => [number; 2],
            Self::Each(pair) => pair,
        }
    }
}
