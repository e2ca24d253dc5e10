//! The one thing that kits make and scatter places.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::{Aabb, Image, Mesh};

/// The vertical field of view at which a [`Level`] states its reach. It is Godot's default.
pub const REFERENCE_FOV_DEGREES: f32 = 75.0;

/// How a piece meets sloping ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Upright, like a tree.
    Plumb,
    /// Along the slope, like a boulder.
    Lying,
}

/// All that placement knows of a piece. A recipe states it from its numbers, and the meshes must fit it.
///
/// The pivot is the origin, on the ground line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// Holds every vertex of every level.
    pub bounds: Aabb,
    /// The circle of ground that no other piece's clear circle may touch. Crowns are not in it.
    pub clear_radius: f32,
    /// The circle round the ground that it blocks. Zero if it can be walked through.
    pub block_radius: f32,
    /// The circle round its sole, the underside that must stay buried.
    pub sole_radius: f32,
    /// How far the sole is below the ground line.
    pub sole_depth: f32,
    /// How far it may be sunk for variety.
    pub max_sink: f32,
    /// How it stands, unless a rule says otherwise.
    pub stance: Stance,
    /// Whether it is a whole body that looks right from below, so that it may be tipped onto another face.
    pub tips: bool,
}

/// One level of detail.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// What is drawn.
    pub mesh: Mesh,
    /// Where the next level takes over, at scale 1 and [`REFERENCE_FOV_DEGREES`]. The last level ignores it.
    pub reach: f32,
    /// The level whose mesh casts this one's shadow, if it has one.
    pub shadow: Option<usize>,
}

impl Level {
    /// Levels that each cast their own shadow. The last needs no reach.
    pub fn series(meshes: impl IntoIterator<Item = Mesh>, reaches: impl IntoIterator<Item = f32>) -> Vec<Self> {
        let levels = meshes.into_iter().zip(reaches.into_iter().chain([f32::INFINITY])).enumerate();
        levels.map(|(number, (mesh, reach))| Self { mesh, reach, shadow: Some(number) }).collect()
    }
}

/// A convex collision shape. Both kinds can be scaled on both of Godot's physics engines.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Its whole size.
        size: Vec3,
        /// Its centre and turn.
        place: Affine3A,
    },
    /// The convex hull of some points.
    Hull(Vec<Vec3>),
}

impl Shape {
    /// Where it goes in its piece.
    pub fn place(&self) -> Affine3A {
        match self {
            Self::Cuboid { place, .. } => *place,
            Self::Hull(_) => Affine3A::IDENTITY,
        }
    }
}

/// The pictures that all the levels of a piece share.
#[derive(Clone, Debug, PartialEq)]
pub struct Maps {
    /// In sRGB.
    pub color: Arc<Image>,
    /// In tangent space, with green pointing up the picture.
    pub normal: Arc<Image>,
    /// What is laid over them for close views.
    pub detail: Detail,
}

/// A small tile that repeats over a piece's maps, blended as Godot blends a detail layer that multiplies.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    /// In sRGB, about [`Self::NEUTRAL`] on average. Its alpha is [`Self::SHARE`].
    pub color: Arc<Image>,
    /// As for the main maps.
    pub normal: Arc<Image>,
    /// How many times it fits across them.
    pub repeats: f32,
}

impl Detail {
    /// How much of the blend it takes. What that costs the main maps is given back by the material.
    pub const SHARE: f32 = 0.4;
    /// The grey that changes nothing.
    pub const NEUTRAL: f32 = 0.7;
}

/// Where a piece's colours come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    /// Its vertices alone.
    Plain,
    /// Maps of its own.
    Mapped(Box<Maps>),
    /// Its vertices, times a picture that others share. It has a hole where that has under half alpha, and two sides.
    Cutout(Arc<Image>),
    /// Its vertices, times a trim sheet that others share, and that repeats sideways.
    Trimmed(Arc<Image>),
    /// A user's own materials, on meshes that the engine holds.
    External {
        /// The engine's number for each level's mesh.
        meshes: Vec<i64>,
        /// Whether those materials can swap each piece's level. If not, it is picked as batches are gathered.
        swaps: bool,
    },
}

impl Material {
    /// The images that it shows: a shared picture, or the colour, normal, detail colour and detail normal maps.
    pub fn images(&self) -> Vec<&Arc<Image>> {
        match self {
            Self::Plain | Self::External { .. } => Vec::new(),
            Self::Mapped(maps) => vec![&maps.color, &maps.normal, &maps.detail.color, &maps.detail.normal],
            Self::Cutout(picture) | Self::Trimmed(picture) => vec![picture],
        }
    }

    /// The picture that it shares with other pieces, if it has one.
    pub fn picture(&self) -> Option<&Arc<Image>> {
        if let Self::Cutout(picture) | Self::Trimmed(picture) = self { Some(picture) } else { None }
    }

    /// Its own maps, if it has them.
    pub fn maps(&self) -> Option<&Maps> {
        if let Self::Mapped(maps) = self { Some(maps) } else { None }
    }
}

/// A finished piece of scenery.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Finest first. There is at least one.
    pub levels: Vec<Level>,
    /// Empty if the piece does not block.
    pub shapes: Vec<Shape>,
    /// What all its levels show.
    pub material: Material,
}

impl Piece {
    /// Whether that level casts its own shadow and no other's, so that it needs no second mesh to cast it.
    pub fn casts_alone(&self, level: usize) -> bool {
        self.levels.iter().enumerate().all(|(other, own)| (own.shadow == Some(level)) == (other == level))
    }
}
