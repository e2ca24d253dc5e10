//! The shapes that parts can have, once their random ranges have been resolved.

mod block;
mod cloth;
mod lathe;
mod slab;
mod sweep;

use glam::{Vec2, Vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Hash, triangle};

use super::Part;
use super::loft::Loft;
use super::number::{Number, Pair, draw};
use super::solid::Solid;
use block::Block;
use cloth::Cloth;
use lathe::Lathe;
use slab::Slab;
use sweep::Sweep;

/// How finely forms are tessellated.
#[derive(Clone, Copy)]
pub struct Tessellation {
    /// The LOD, from 0 for the finest.
    pub level: usize,
    /// The metres by which an outline may be changed to save points.
    pub tolerance: f32,
}

impl Tessellation {
    /// The number of sides for a round form, and the factor on its radius that keeps its apparent width.
    fn sides(self, given: Option<u32>, radius: f32) -> (usize, f32) {
        let suited =
            [(0.02, 4), (0.05, 6), (0.16, 7), (0.28, 10), (0.7, 12)].into_iter().find(|&(most, _)| radius < most);
        let finest = given.map_or(suited.map_or(16, |(_, sides)| sides), |sides| sides as usize);
        if given.is_some_and(|sides| sides <= 6) {
            return (finest, 1.0);
        }
        let sides = [finest, (finest * 2).div_ceil(3), finest / 2][self.level].max(3);
        (sides, 2.0 / (1.0 + bearing(0.5 / sides as f32).x))
    }

    /// Simplifies a polyline down to `least` points, keeping its ends.
    fn thinned(self, mut points: Vec<Vec3>, tolerance: f32, least: usize) -> Vec<Vec3> {
        while points.len() > least {
            let changes =
                points.windows(3).map(|run| run[1].distance(triangle::nearest_on_segment([run[0], run[2]], run[1])));
            match changes.zip(1..).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((change, index)) if change < tolerance.min(self.tolerance) => points.remove(index),
                _ => break,
            };
        }
        points
    }

    /// The chamfer of something that is `thickness` thick. Thin things have only the strip's painted edge.
    fn bevel(self, given: Option<f32>, thickness: f32) -> f32 {
        let suited = if thickness < 0.075 { 0.0 } else { (0.008 + thickness * 0.07).min(0.05) };
        let bevel = given.unwrap_or(suited).min(thickness * 0.45);
        if bevel > 0.002 && (self.level == 0 || bevel > self.tolerance * 5.0) { bevel } else { 0.0 }
    }
}

pub enum Form {
    Block(Block),
    Sweep(Sweep),
    Lathe(Lathe),
    Slab(Slab),
    Cloth(Cloth),
}

fn distinct(points: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut points: Vec<Vec3> = points.collect();
    points.dedup_by(|a, b| a.distance(*b) < 1e-3);
    points
}

impl Form {
    /// None if `part` is no shape.
    pub fn of(part: &Part, hash: Hash) -> Option<Self> {
        let rolls = || (0..).map(|index| hash.at(index, 1));
        let pair = |[x, y]: [Number; 2], hash: Hash| Vec2::new(x.draw(hash), y.draw(hash.with(1)));
        let flat = |points: &[[Number; 2]]| {
            distinct(points.iter().zip(rolls()).map(|(&own, hash)| pair(own, hash).extend(0.0)))
        };
        let (taper, bow) =
            (part.taper.map_or([1.0; 2], Pair::each).into(), part.bow.map(|bow| draw(&bow, hash.with(7))));
        Some(if let Some(size) = &part.r#box {
            Self::Block(Block { size: draw(size, hash), taper, is_lump: false })
        } else if let Some(size) = &part.stone {
            Self::Block(Block { size: draw(size, hash), taper, is_lump: true })
        } else if let Some(points) = part.beam.as_ref().or(part.tube.as_ref()) {
            let path = distinct(points.iter().zip(rolls()).map(|(point, hash)| draw(point, hash)));
            let half = part
                .radius
                .map(|radius| Vec2::splat(radius.draw(hash)))
                .or(part.size.map(|size| pair(size, hash) / 2.0))?;
            Self::Sweep(Sweep::new(path, bow, half, taper, part.tube.is_some()))
        } else if let Some(points) = &part.lathe {
            Self::Lathe(Lathe { profile: flat(points) })
        } else if let Some(points) = &part.slab {
            Self::Slab(Slab::new(flat(points), part.depth?.draw(hash)))
        } else {
            let corners = part.cloth.as_ref()?;
            let corners = std::array::from_fn(|index| draw(&corners[index], hash.at(index as i32, 1)));
            Self::Cloth(Cloth { corners, bow: bow.unwrap_or_default() })
        })
    }

    /// Why the form cannot be a solid, if it cannot.
    pub fn problem(&self) -> Option<&'static str> {
        match self {
            Self::Block(_) => None,
            Self::Sweep(sweep) => (sweep.path.len() < 2).then_some("a beam or a tube has all its points in one place"),
            Self::Lathe(lathe) => lathe.problem(),
            Self::Slab(slab) => slab.problem(),
            Self::Cloth(cloth) => (cloth.normal() == Vec3::ZERO).then_some("a cloth has all its corners in one line"),
        }
    }

    /// Bakes as much of `scale` into the form as it can, and returns the part that was baked.
    pub fn scale_by(&mut self, scale: Vec3) -> Vec3 {
        // The median of the three, so that a beam which is only lengthened keeps its section.
        let even = scale.x.min(scale.y).max(scale.x.max(scale.y).min(scale.z));
        let each = |points: &mut [Vec3], by: Vec3| {
            points.iter_mut().for_each(|point| *point *= by);
            by
        };
        match self {
            Self::Block(block) => each(std::slice::from_mut(&mut block.size), scale),
            Self::Sweep(sweep) => {
                sweep.half *= even;
                each(&mut sweep.path, scale)
            }
            Self::Lathe(lathe) => each(&mut lathe.profile, Vec3::splat(scale.x.min(scale.z)).with_y(scale.y)),
            Self::Slab(slab) => {
                slab.depth *= scale.z;
                each(&mut slab.outline, scale)
            }
            Self::Cloth(cloth) => {
                cloth.bow *= scale;
                each(&mut cloth.corners, scale)
            }
        }
    }

    /// A few points whose convex hull approximates the form.
    pub fn corners(&self) -> Vec<Vec3> {
        match self {
            Self::Block(block) => block.corners(),
            Self::Sweep(sweep) => sweep.corners(),
            Self::Lathe(lathe) => lathe.corners(),
            Self::Slab(slab) => slab.corners(),
            Self::Cloth(cloth) => cloth.corners(),
        }
    }

    /// How far the form may reach past the bounding box of `corners`.
    pub fn slack(&self) -> f32 {
        match self {
            Self::Block(block) => {
                if block.is_lump {
                    block.size.max_element() * 0.15
                } else {
                    0.0
                }
            }
            Self::Sweep(sweep) => sweep.half.max_element() * sweep.taper.max_element().max(1.0),
            Self::Lathe(lathe) => lathe.radius() * if lathe.radius() < 0.28 { 0.34 } else { 0.1 },
            Self::Slab(_) => 0.0,
            Self::Cloth(cloth) => cloth.pleat(),
        }
    }

    /// Whether a box will do for collision.
    pub fn is_boxy(&self) -> bool {
        matches!(self, Self::Slab(_) | Self::Block(Block { taper: Vec2::ONE, is_lump: false, .. }))
    }

    /// The number of points in the path, profile, outline or cloth.
    pub fn points(&self) -> usize {
        match self {
            Self::Block(_) | Self::Cloth(_) => 6,
            Self::Sweep(Sweep { path: points, .. })
            | Self::Lathe(Lathe { profile: points })
            | Self::Slab(Slab { outline: points, .. }) => points.len(),
        }
    }
}

impl Solid<'_> {
    /// The form's rings, in its own space.
    pub fn loft(&self, tessellation: Tessellation) -> Loft {
        match &self.form {
            Form::Block(block) if block.is_lump => block.lump(self, tessellation),
            Form::Block(block) => block.loft(self, tessellation),
            Form::Sweep(sweep) => sweep.loft(self, tessellation),
            Form::Lathe(lathe) => lathe.loft(self, tessellation),
            Form::Slab(slab) => slab.loft(self, tessellation),
            Form::Cloth(cloth) => cloth.loft(self.hash, tessellation),
        }
    }
}

/// A rectangle with half extents `half`, and its corners chamfered by `cut`. With no `bevel` it has four points, and
/// otherwise eight, of which pairs may coincide.
fn section(half: Vec2, bevel: f32, cut: f32) -> impl Iterator<Item = Vec2> {
    let corners = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(Vec2::from).into_iter().enumerate();
    corners.flat_map(move |(index, sign)| {
        let steps = if index % 2 == 0 { [Vec2::Y, Vec2::X] } else { [Vec2::X, Vec2::Y] };
        steps.into_iter().take(if bevel > 0.0 { 2 } else { 1 }).map(move |step| (half - step * cut) * sign)
    })
}
