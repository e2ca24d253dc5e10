//! The [`Piece`]: the meshes, material and collision that kits make and scatter places.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::{Aabb, Image, Mesh};

/// The vertical field of view for which a [`Level`] states its `reach`. This is Godot's default.
pub const REFERENCE_FOV_DEGREES: f32 = 75.0;

/// How a piece meets sloping ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Upright, like a tree.
    Plumb,
    /// Along the slope, like a boulder.
    Lying,
}

/// All that placement knows of a piece. A recipe works out its footprint without building a mesh, and the meshes must fit
/// inside.
///
/// The pivot is the origin, at ground level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The bounding box of every LOD.
    pub bounds: Aabb,
    /// The radius of ground that no other piece's clear circle may touch. A tree's crown may overhang it.
    pub clear_radius: f32,
    /// The radius of ground that the piece blocks. Zero if the piece can be walked through.
    pub block_radius: f32,
    /// The radius of the sole: the underside, which must stay buried.
    pub sole_radius: f32,
    /// How far the sole is below the ground line.
    pub sole_depth: f32,
    /// How far the piece may be sunk, for variety.
    pub max_sink: f32,
    /// How the piece stands, unless a rule says otherwise.
    pub stance: Stance,
    /// Whether the piece looks right from below, so that it may be tipped onto another face.
    pub tips: bool,
}

/// One level of detail (LOD).
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// What is drawn.
    pub mesh: Mesh,
    /// The distance at which the next LOD takes over, at scale 1 and [`REFERENCE_FOV_DEGREES`]. The last LOD ignores this.
    pub reach: f32,
    /// The LOD whose mesh casts this LOD's shadow, if there is a shadow.
    pub shadow: Option<usize>,
}

impl Level {
    /// LODs that each cast their own shadow. The last needs no entry in `reaches`.
    pub fn series(meshes: impl IntoIterator<Item = Mesh>, reaches: impl IntoIterator<Item = f32>) -> Vec<Self> {
        let levels = meshes.into_iter().zip(reaches.into_iter().chain([f32::INFINITY])).enumerate();
        levels.map(|(number, (mesh, reach))| Self { mesh, reach, shadow: Some(number) }).collect()
    }
}

/// A collision shape. Every kind can be scaled on both of Godot's physics engines.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A box.
    Cuboid {
        /// The full size, not the half extents.
        size: Vec3,
        /// The box's transform in the piece.
        place: Affine3A,
    },
    /// The convex hull of some points.
    Hull(Vec<Vec3>),
    /// Anticlockwise triangles, which only users' models have.
    Concave(Vec<[Vec3; 3]>),
}

impl Shape {
    /// The shape's transform in the piece.
    pub fn place(&self) -> Affine3A {
        match self {
            Self::Cuboid { place, .. } => *place,
            Self::Hull(_) | Self::Concave(_) => Affine3A::IDENTITY,
        }
    }
}

/// The textures that all the LODs of a piece share.
#[derive(Clone, Debug, PartialEq)]
pub struct Maps {
    /// In sRGB.
    pub color: Arc<Image>,
    /// In tangent space, with green pointing up the picture.
    pub normal: Arc<Image>,
    /// The detail layer, for close views.
    pub detail: Detail,
}

/// A small tile that repeats over a piece's maps, blended as Godot blends a detail layer that multiplies.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    /// In sRGB, about [`Self::NEUTRAL`] on average. Its alpha is [`Self::SHARE`].
    pub color: Arc<Image>,
    /// As for the main maps.
    pub normal: Arc<Image>,
    /// How many times the tile repeats across the main maps.
    pub repeats: f32,
}

impl Detail {
    /// The detail layer's weight in the blend. The material makes up for the brightness and relief that the main maps lose.
    pub const SHARE: f32 = 0.4;
    /// The grey that changes nothing.
    pub const NEUTRAL: f32 = 0.7;
}

/// Where a piece's colours come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    /// Vertex colours alone.
    Plain,
    /// Colour and normal maps of the piece's own.
    Mapped(Box<Maps>),
    /// Vertex colours times a shared atlas. Two-sided, and alpha-tested at one half.
    Cutout(Arc<Image>),
    /// Vertex colours times a shared trim sheet, which repeats sideways.
    Trimmed(Arc<Image>),
    /// A user's own materials, on meshes that the engine holds.
    External {
        /// The instance id of each LOD's mesh.
        meshes: Vec<i64>,
        /// Whether the materials' shaders can swap LODs for each instance. If not, LODs are picked when batches are made.
        swaps: bool,
        /// Whether it has leaf cards.
        is_foliage: bool,
    },
}

impl Material {
    /// The images that the material uses: a shared atlas, or the colour, normal, detail colour and detail normal maps.
    pub fn images(&self) -> Vec<&Arc<Image>> {
        match self {
            Self::Plain | Self::External { .. } => Vec::new(),
            Self::Mapped(maps) => vec![&maps.color, &maps.normal, &maps.detail.color, &maps.detail.normal],
            Self::Cutout(picture) | Self::Trimmed(picture) => vec![picture],
        }
    }

    /// The atlas or trim sheet that is shared with other pieces, if there is one.
    pub fn picture(&self) -> Option<&Arc<Image>> {
        if let Self::Cutout(picture) | Self::Trimmed(picture) = self { Some(picture) } else { None }
    }

    /// The piece's own maps, if it has any.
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
    /// The material of every LOD.
    pub material: Material,
}
