//! Plain pieces that cost what real ones do, for budget trials: a 300-triangle rock, a 1,204-triangle tree, a
//! 5,016-triangle hut, a shrub and clutter.

mod clutter;
mod foliage;
mod hut;
mod rock;
mod shrub;
mod tree;

use glam::{Vec3, Vec4};
use strewn_geometry::{Aabb, Footprint, Hash, Piece, Random, Recipe};

/// A class of stand-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Squat, tall or slabby.
    Rock,
    /// Broad, conifer or slender.
    Tree,
    /// Timber or stone, with a doorway in its +Z wall.
    Hut,
    /// Round, low or tall.
    Shrub,
    /// Grass, flowers or pebbles.
    Clutter,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Rock, Self::Tree, Self::Hut, Self::Shrub, Self::Clutter];

    /// As users write it.
    pub fn name(self) -> &'static str {
        ["rock", "tree", "hut", "shrub", "clutter"][self as usize]
    }

    /// How many variants it has.
    pub fn variants(self) -> usize {
        if self == Self::Hut { 2 } else { 3 }
    }
}

/// The recipe for a stand-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StandIn {
    /// Its class.
    pub kind: Kind,
    /// Wraps at [`Kind::variants`].
    pub variant: usize,
    /// Painted over its stone, leaves, roof or petals by its alpha. In sRGB.
    pub color: Vec4,
}

/// What the builders of one piece share.
struct BuildContext {
    random: Random,
    paint: Vec4,
}

impl BuildContext {
    /// The piece's main colour, if its own is `own`.
    fn painted(&self, own: Vec3) -> Vec3 {
        own + (self.paint.truncate() - own) * self.paint.w
    }

    /// `color`, up to a fraction `spread` lighter or darker.
    fn vary(&mut self, color: Vec3, spread: f32) -> Vec3 {
        (color * self.random.between(1.0 - spread, 1.0 + spread)).min(Vec3::ONE)
    }
}

/// One variant of one kind.
trait Design {
    fn footprint(&self) -> Footprint;
    fn build(&self, context: &mut BuildContext) -> Piece;
}

impl StandIn {
    fn design(&self) -> &'static dyn Design {
        let variant = self.variant % self.kind.variants();
        match self.kind {
            Kind::Rock => &rock::ROCKS[variant],
            Kind::Tree => &tree::TREES[variant],
            Kind::Hut => &hut::HUTS[variant],
            Kind::Shrub => &shrub::SHRUBS[variant],
            Kind::Clutter => &clutter::CLUTTER[variant],
        }
    }
}

impl Recipe for StandIn {
    fn footprint(&self) -> Footprint {
        self.design().footprint()
    }

    fn build(&self) -> Piece {
        let seed = Hash::new(self.kind as u64).with((self.variant % self.kind.variants()) as u64);
        self.design().build(&mut BuildContext { random: Random::new(seed), paint: self.color })
    }
}

/// The box round an upright cylinder.
fn upright_bounds(radius: f32, bottom: f32, top: f32) -> Aabb {
    Aabb { min: Vec3::new(-radius, bottom, -radius), max: Vec3::new(radius, top, radius) }
}
