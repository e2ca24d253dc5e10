//! A user's own model as a piece. Its footprint is measured from its finest mesh and its shapes.

mod cards;
mod clustering;
mod cover;

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::impostor::Source;
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Footprint, Material, Piece, Recipe, Seasons, Shape, Stance, outermost};

pub use cards::Cards;
pub use clustering::clustered;
pub use cover::{Cover, Fit, inflate};

/// The foot is the lowest part of the model, up to this fraction of its height above the ground.
const FOOT: f32 = 0.12;
/// What is above this does not block the ground.
const HEADROOM: f32 = 2.6;

/// Where a model's collision comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collision {
    /// The shapes in the model's scene.
    Own,
    /// None.
    None,
    /// One convex hull around the whole model.
    Hull,
    /// A cylinder as wide as the foot.
    Trunk,
}

/// A model whose LODs have been read from the engine.
#[derive(Clone)]
pub struct Model {
    piece: Piece,
    footprint: Footprint,
    /// What its impostor is baked from.
    pub impostor: SharedSource,
    /// How it changes through the year.
    pub seasons: Seasons,
}

/// What a model's impostor is made from, with a revision. Clones share it, so that an edit to a material reaches a piece that is in use.
#[derive(Clone, Default)]
pub struct SharedSource(Arc<Mutex<(Option<Source>, u64)>>);

impl SharedSource {
    /// With none, the model has no impostor.
    pub fn set(&self, source: Option<Source>) {
        let shared = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *shared = (source, shared.1 + 1);
    }

    /// What was last set.
    pub fn get(&self) -> Option<Source> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// How many times it has been set.
    pub fn revision(&self) -> u64 {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1
    }
}

/// The corners of rings, each given as its height and radius.
pub fn rings(rings: impl IntoIterator<Item = (f32, f32)>) -> Vec<Vec3> {
    let ring =
        |(height, radius): (f32, f32)| (0..12).map(move |side| (bearing(side as f32 / 12.0) * radius).with_y(height));
    rings.into_iter().flat_map(ring).collect()
}

impl Model {
    /// `piece` has at least one vertex, and the shapes of its scene. The wind moves vertices by up to `sway` metres.
    pub fn new(mut piece: Piece, collision: Collision, stance: Stance, sway: f32) -> Self {
        let points = &piece.levels[0].mesh.positions;
        let own = Aabb::around(points.iter().copied());
        let widest = |points: &mut dyn Iterator<Item = &Vec3>| points.map(|at| at.xz().length()).fold(0.0, f32::max);
        let ankle = own.min.y.max(0.0) + (own.max.y - own.min.y.max(0.0)).max(0.0) * FOOT;
        let foot = widest(&mut points.iter().filter(|at| at.y <= ankle)).max(own.size().max_element() * 0.01);
        match collision {
            Collision::Own => {}
            Collision::None => piece.shapes.clear(),
            Collision::Hull => piece.shapes = vec![Shape::Hull(outermost(points))],
            Collision::Trunk => {
                piece.shapes = vec![Shape::Hull(rings([own.min.y, own.min.y.midpoint(own.max.y)].map(|y| (y, foot))))];
            }
        }
        let convex = |shape: &Shape| match shape {
            Shape::Concave(_) => Shape::Hull(shape.corners()),
            _ => shape.clone(),
        };
        let corners: Vec<Vec<Vec3>> = piece.shapes.iter().map(|shape| convex(shape).faces().concat()).collect();
        let low = corners.iter().filter(|corners| corners.iter().any(|at| at.y < HEADROOM));
        let block_radius = widest(&mut low.flatten()).max(if corners.is_empty() { 0.0 } else { 0.01 });
        let all = piece.levels.iter().flat_map(|level| &level.mesh.positions).chain(corners.iter().flatten());
        let footprint = Footprint {
            bounds: Aabb::around(all.copied()).grown(sway + 1e-3),
            clear_radius: foot.max(block_radius),
            block_radius,
            sole_radius: foot,
            sole_depth: (-own.min.y).max(0.0),
            max_sink: own.max.y.max(0.0) * 0.03,
            stance,
            tips: false,
        };
        Self { piece, footprint, impostor: SharedSource::default(), seasons: Seasons::default() }
    }
}

impl Recipe for Model {
    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn build(&self) -> Piece {
        self.piece.clone()
    }

    fn shapes(&self) -> Vec<Shape> {
        self.piece.shapes.clone()
    }

    fn seasons(&self) -> Seasons {
        self.seasons
    }

    fn is_leafy(&self) -> bool {
        matches!(self.piece.material, Material::External { is_foliage: true, .. })
    }

    fn impostor_source(&self) -> Option<Source> {
        self.impostor.get()
    }

    fn impostor_revision(&self) -> u64 {
        self.impostor.revision()
    }
}
