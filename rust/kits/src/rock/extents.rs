//! The space that a rock takes up, from its parameters alone. Placement depends on every figure here.

use glam::{Vec3, Vec3Swizzles, vec3};
use strewn_geometry::{Aabb, Footprint, Stance};

use super::Rock;
use super::form::Collision;

/// A skirt's depth over its radius: the tangent of 30 degrees, and a little to spare for the coarser LODs.
const SKIRT: f32 = 0.64;
/// How far a skirt spreads for each metre that it goes down.
pub const FLARE: f32 = 0.16;
/// A lying piece smaller than this in every direction is stepped over, and blocks nothing.
const UNDERFOOT: f32 = 0.5;

pub struct Extents {
    /// The bounding box of the whole rock.
    pub bounds: Aabb,
    /// The radius of the part above the ground.
    pub radius: f32,
    /// From the ground up.
    pub passages: Vec<Aabb>,
    pub lying: bool,
    pub blocks: bool,
    size: Vec3,
    is_box: bool,
}

impl Extents {
    pub fn new(rock: &Rock) -> Self {
        let (form, size) = (rock.form, rock.size);
        let (half, is_box) = (size.xz() * 0.5, form.collision == Collision::Box);
        // Rounded pieces do not reach the corners of their box.
        let radius = if is_box { half.length() } else { half.length().min(half.max_element() * 1.14) };
        let (depth, spread) = match form.sunk {
            Some(sunk) => (size.y * sunk / (1.0 - sunk), 0.0),
            None => {
                let depth = radius * SKIRT / (1.0 - FLARE * SKIRT);
                (depth, depth * FLARE)
            }
        };
        let wide = half + spread;
        let bounds = Aabb { min: vec3(-wide.x, -depth, -wide.y), max: vec3(wide.x, size.y, wide.y) };
        let passages = form.holes.iter().map(|hole| {
            let (x, scale) = (hole.x as f32 * half.x, size / form.size);
            let reach = hole.clear[0] * 0.5 * scale.x;
            Aabb { min: vec3(x - reach, 0.0, -wide.y), max: vec3(x + reach, hole.clear[1] * scale.y, wide.y) }
        });
        let (lying, blocks) = (form.sunk.is_some(), size.max_element() >= UNDERFOOT);
        Self { bounds, radius, passages: passages.collect(), lying, blocks, size, is_box }
    }

    /// How far the rock goes below the ground.
    pub fn depth(&self) -> f32 {
        -self.bounds.min.y
    }

    /// Whether `point` is at the very bottom of a skirt.
    pub fn is_on_sole(&self, point: Vec3) -> bool {
        !self.lying && point.y < self.bounds.min.y * 0.98
    }

    /// The rock's greatest radius at `height`.
    pub fn radius_at(&self, height: f32) -> f32 {
        if self.lying { self.radius } else { self.radius - height.min(0.0) * FLARE }
    }

    /// The passages, continued down through the skirt and out past both faces.
    pub fn cuttings(&self) -> impl Iterator<Item = Aabb> {
        let beyond = self.bounds.size();
        self.passages
            .iter()
            .map(move |passage| Aabb { min: passage.min - beyond.with_x(0.0), max: passage.max + Vec3::Z * beyond })
    }

    pub fn footprint(&self) -> Footprint {
        let (depth, widest) = (self.depth(), self.radius_at(self.bounds.min.y));
        let (sole_radius, sole_depth) = if self.lying { (self.radius * 0.7, depth * 0.6) } else { (widest, depth) };
        let headroom = self.passages.iter().map(|passage| passage.max.y * 0.05).reduce(f32::min);
        Footprint {
            bounds: self.bounds,
            clear_radius: self.radius,
            block_radius: if self.blocks { self.radius } else { 0.0 },
            sole_radius,
            sole_depth,
            max_sink: headroom.unwrap_or(self.size.y * if self.lying { 0.3 } else { 0.15 }),
            stance: if self.lying { Stance::Lying } else { Stance::Plumb },
            tips: self.lying && !self.is_box,
        }
    }
}
