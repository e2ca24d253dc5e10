//! The shapes and mass with which a piece that is taken out of the world can fall.
//!
//! Its static collision will not do. That starts under the ground, where a rigid body falls through, and a tree's is
//! only a post as high as a player can reach.

use glam::{DVec2, Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, LazyPiece, Material, Shape, Stance};

use crate::place::Placed;
use crate::terrain::Terrain;

/// Kilograms in a cubic metre of collision. Built things are mostly hollow, and a bush is mostly air.
const STONE: f32 = 2600.0;
const WOOD: f32 = 700.0;
const BUILT: f32 = 250.0;
const FOLIAGE: f32 = 4.0;
const LEAST_MASS: f32 = 0.05;
/// Metres between the ground and the shapes. Jolt rounds the ground's heights by about this much.
const CLEARANCE: f32 = 0.03;
/// A shape that is cut off at the ground keeps at least this much of its top, in metres.
const LEAST_THICKNESS: f32 = 0.05;
/// Godot Physics lets a shape that is thinner than this, in metres, slip through a height field.
const LEAST_WIDTH: f32 = 0.2;
/// A planted piece whose pivot is farther than this from the ground stands on something else, such as a floor.
const MOST_GAP: f32 = 0.5;

/// A convex shape.
pub struct Hull {
    /// Its centre of mass, in the body's space.
    pub centre: Vec3,
    /// Relative to `centre`, since Godot Physics works out a shape's inertia about its origin.
    pub points: Vec<Vec3>,
    volume: f32,
}

/// A rigid body at a piece's pivot, turned as the piece is. The piece's scale is in its numbers.
pub struct LooseBody {
    /// There is at least one.
    pub hulls: Vec<Hull>,
    /// In kilograms.
    pub mass: f32,
    /// In the body's space.
    pub centre_of_mass: Vec3,
    /// It stands on a point, and is meant to topple.
    pub is_tree: bool,
}

impl Hull {
    fn new(points: Vec<Vec3>) -> Self {
        let inside = points.iter().sum::<Vec3>() / points.len() as f32;
        let cones = Shape::Hull(points.clone()).faces().into_iter().map(|face| {
            let [a, b, c] = face.map(|corner| corner - inside);
            (a.dot(b.cross(c)) / 6.0, (a + b + c) / 4.0)
        });
        let (volume, moment) = cones.fold((0.0, Vec3::ZERO), |sum, (own, at)| (sum.0 + own, sum.1 + at * own));
        let centre = inside + moment / volume.max(1e-9);
        Self { centre, points: points.into_iter().map(|point| point - centre).collect(), volume }
    }
}

/// A plane in the body's space that is just above all the ground under a piece.
struct GroundPlane {
    up: Vec3,
    offset: f32,
}

impl GroundPlane {
    fn under(placed: &Placed, radius: f32, terrain: &Terrain) -> Self {
        let ground = |way: Vec3| {
            let height = terrain.height_if_read(placed.origin.xz() + DVec2::from(way.xz()));
            way.with_y(height.map_or(0.0, |height| (f64::from(height) - placed.origin.y) as f32))
        };
        if placed.candidate.id.address().is_none() && ground(Vec3::ZERO).y.abs() > MOST_GAP {
            return Self { up: placed.turn.inverse() * Vec3::Y, offset: 0.0 };
        }
        let across = |way: Vec3| ground(way * radius) - ground(way * -radius);
        let up = across(Vec3::Z).cross(across(Vec3::X)).normalize_or(Vec3::Y);
        let ring = (0..24).map(|step| bearing(step as f32 / 12.0) * radius * if step < 12 { 1.0 } else { 0.5 });
        let highest = ring.chain([Vec3::ZERO]).map(|way| ground(way).dot(up)).fold(f32::MIN, f32::max);
        Self { up: placed.turn.inverse() * up, offset: highest + CLEARANCE }
    }

    /// The corners of the part of a hull that is above it. `offset` stands in for its own.
    fn above(&self, offset: f32, points: &[Vec3]) -> Vec<Vec3> {
        let height = |point: Vec3| point.dot(self.up) - offset;
        let edges = Shape::Hull(points.into()).faces().into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let crossing = edges.filter(|&[from, to]| height(from) < 0.0 && height(to) > 0.0);
        let cuts = crossing.map(|[from, to]| from.lerp(to, height(from) / (height(from) - height(to))));
        points.iter().copied().filter(|&point| height(point) >= 0.0).chain(cuts).collect()
    }

    /// Cuts off what is under the ground, unless that would leave nothing.
    fn trim(&self, hulls: &[Vec<Vec3>]) -> Vec<Hull> {
        let top = hulls.iter().flatten().map(|point| point.dot(self.up)).fold(f32::MIN, f32::max);
        let kept = hulls.iter().map(|points| self.above(self.offset.min(top - LEAST_THICKNESS), points));
        kept.filter(|points| points.len() >= 3).map(Hull::new).collect()
    }
}

/// Thickens a shape along X and Z where it is too thin.
fn widened(points: Vec<Vec3>) -> Vec<Vec3> {
    let lack = ((LEAST_WIDTH - Aabb::around(points.iter().copied()).size()) / 2.0).max(Vec3::ZERO).with_y(0.0);
    let ways = [lack, -lack, lack * Vec3::new(1.0, 0.0, -1.0), lack * Vec3::new(-1.0, 0.0, 1.0)];
    if lack == Vec3::ZERO { points } else { points.iter().flat_map(|&at| ways.map(|way| at + way)).collect() }
}

fn ring(centre: Vec3, radius: f32, sides: u8) -> impl Iterator<Item = Vec3> {
    (0..sides).map(move |side| centre + bearing(f32::from(side) / f32::from(sides)) * radius)
}

/// The whole trunk, cut to a point at height `foot` as an axe leaves it. Then the stout heart of the crown, which the
/// fallen tree rests on, and which is flattened so that it does not roll away.
fn tree_hulls(post: Aabb, seen: Aabb, foot: f32) -> [Hull; 2] {
    let (radius, length) = (post.size().xz().min_element() * 0.4, (seen.max.y - foot).max(0.1));
    let along = |share: f32| Vec3::ZERO.lerp(post.centre(), share).with_y(foot + length * share);
    let butt = ring(along((radius * 1.5 / length).min(0.3)), radius, 8);
    let trunk = butt.chain(ring(along(0.85), radius * 0.45, 8)).chain([along(0.0)]);
    let spread = (seen.size().xz().min_element() * 0.25).max(radius * 4.0);
    let heart = ring(Vec3::ZERO, spread, 4).map(|at| along(0.7) + at * Vec3::new(1.0, 1.0, 0.4));
    [Hull::new(trunk.collect()), Hull::new(heart.chain([along(0.45), along(0.92)]).collect())]
}

impl LooseBody {
    /// It builds `piece`, if that has not been built.
    pub fn new(piece: &LazyPiece, placed: &Placed, terrain: &Terrain) -> Self {
        let (built, scale) = (piece.get(), placed.candidate.scale);
        let seen = Aabb::around(built.levels[0].mesh.positions.iter().map(|&at| at * scale).chain([Vec3::ZERO]));
        let scaled = |shape: &Shape| shape.corners().into_iter().map(|at| at * scale).collect::<Vec<_>>();
        let mut shapes: Vec<_> = built.shapes.iter().map(scaled).collect();
        let is_stone = piece.footprint.stance == Stance::Lying && !matches!(built.material, Material::Trimmed(_));
        let density = match built.material {
            Material::Mapped(_) => STONE,
            Material::Cutout(_) | Material::Plain | Material::External { .. } if shapes.is_empty() => FOLIAGE,
            Material::Cutout(_) => WOOD,
            _ if is_stone => STONE,
            _ => BUILT,
        };
        let blocks = !shapes.is_empty();
        if !blocks {
            let (middle, size) = (seen.centre(), seen.size().max(Vec3::splat(LEAST_THICKNESS)));
            let rim = |height: f32| ring(Vec3::Y * height, 0.4, 8).map(move |at| middle + at * size);
            shapes.push(rim(-0.5).chain(rim(0.4)).collect());
        }
        let solid = Aabb::around(shapes.iter().flatten().copied());
        // A model's own shapes may be anything, so its trunk is measured at its foot.
        let foot_radius = piece.footprint.sole_radius * scale;
        let is_model_tree = matches!(built.material, Material::External { .. })
            && foot_radius * 8.0 < seen.max.y
            && foot_radius * 5.0 < seen.size().xz().min_element();
        let is_post = solid.size().xz().min_element() * 4.0 < seen.max.y && solid.max.y < seen.max.y * 0.85;
        let is_slender = solid.size().xz().max_element() * 2.0 < seen.max.y;
        let is_built = matches!(built.material, Material::Trimmed(_) | Material::Mapped(_));
        let solid = if is_model_tree { Aabb::around([Vec3::ZERO]).grown(foot_radius) } else { solid };
        let ground = GroundPlane::under(placed, solid.min.xz().abs().max(solid.max.xz().abs()).max_element(), terrain);
        if (is_model_tree || blocks && is_post && is_slender && !is_built) && ground.up.y > 0.1 {
            // Its butt must clear the uphill side too.
            let foot = (ground.offset + solid.size().xz().min_element() * ground.up.xz().length() * 0.2) / ground.up.y;
            let [trunk, crown] = tree_hulls(solid, seen, foot.max(0.0));
            // The boughs weigh about half as much as the trunk.
            let centre_of_mass = trunk.centre.lerp(crown.centre, 1.0 / 3.0);
            let mass = (trunk.volume * 1.5 * WOOD).max(LEAST_MASS);
            return Self { hulls: vec![trunk, crown], mass, centre_of_mass, is_tree: true };
        }
        let hulls = ground.trim(&shapes.iter().cloned().map(widened).collect::<Vec<_>>());
        let volume: f32 = hulls.iter().map(|hull| hull.volume.max(1e-9)).sum();
        let centre_of_mass = hulls.iter().map(|hull| hull.centre * hull.volume.max(1e-9) / volume).sum();
        let whole: f32 = shapes.into_iter().map(|points| Hull::new(points).volume).sum();
        Self { hulls, mass: (whole * density).max(LEAST_MASS), centre_of_mass, is_tree: false }
    }

    /// The same under a node with that scale.
    pub fn scaled(mut self, scale: f32) -> Self {
        let points = self.hulls.iter_mut().flat_map(|hull| hull.points.iter_mut().chain([&mut hull.centre]));
        points.chain([&mut self.centre_of_mass]).for_each(|point| *point *= scale);
        Self { mass: (self.mass * scale * scale * scale).max(LEAST_MASS), ..self }
    }
}
