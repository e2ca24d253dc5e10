//! A user's own model as a piece. Its footprint is measured from its finest mesh and its shapes.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec3Swizzles, Vec4, vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Footprint, Piece, Recipe, Shape, Stance};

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
}

/// The corners of rings, each given as its height and radius.
pub fn rings(rings: impl IntoIterator<Item = (f32, f32)>) -> Vec<Vec3> {
    let ring =
        |(height, radius): (f32, f32)| (0..12).map(move |side| (bearing(side as f32 / 12.0) * radius).with_y(height));
    rings.into_iter().flat_map(ring).collect()
}

/// Those of `points` that are farthest in each of 98 directions. Physics slows with a hull's points.
pub fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let steps = (0..125).map(|index| vec3((index % 5) as f32, (index / 5 % 5) as f32, (index / 25) as f32) - 2.0);
    let size = Aabb::around(points.iter().copied()).size().max(Vec3::splat(1e-4));
    let farthest = |towards: Vec3| points.iter().max_by(|a, b| a.dot(towards / size).total_cmp(&b.dot(towards / size)));
    let mut kept = Vec::new();
    for &point in steps.filter(|step| step.abs().max_element() == 2.0).filter_map(farthest) {
        kept.extend((!kept.contains(&point)).then_some(point));
    }
    kept
}

/// Simplifies by vertex clustering (Rossignac and Borrel, 1993). Returns `positions` moved to the mean of each grid cube of
/// that `side`, and the triangles that are not degenerate.
pub fn clustered(positions: &[Vec3], indices: &[i32], side: f32) -> (Vec<Vec3>, Vec<i32>) {
    let cube = |at: Vec3| (at / side).floor().as_ivec3().to_array();
    let mut sums = BTreeMap::<_, Vec4>::new();
    positions.iter().for_each(|&at| *sums.entry(cube(at)).or_default() += at.extend(1.0));
    let mut seen = BTreeSet::new();
    let kept = indices.as_chunks::<3>().0.iter().filter(|corners| {
        let [a, b, c] = corners.map(|index| cube(positions[index as usize]));
        a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
    });
    let means = positions.iter().map(|&at| sums[&cube(at)]).map(|sum| sum.truncate() / sum.w);
    (means.collect(), kept.flatten().copied().collect())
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
        let corners: Vec<Vec<Vec3>> = piece.shapes.iter().map(|shape| shape.faces().concat()).collect();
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
        Self { piece, footprint }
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
}
