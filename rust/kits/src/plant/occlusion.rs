//! Ambient occlusion for a plant, found by casting rays through its leaves and wood.
//!
//! Leaves and wood are spread over a grid as a density, and rays are cast from each grid point. Every LOD reads the same
//! grid, so all are shaded alike.

use glam::{IVec3, Vec3, vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, lerp, smoothstep};

use super::body::Body;
use super::extents::Extents;

/// Points along each side of the grid.
const SIDE: i32 = 12;
const RAYS: usize = 14;
/// The fraction of a card's area that stops a ray: its leaves cover two fifths, and it is seen at a slant.
const OPACITY: f32 = 0.2;

pub struct Occlusion {
    bounds: Aabb,
    /// From 0 to 1, at each point of the grid.
    light: Vec<f32>,
    /// Up to here the ground darkens what stands on it.
    contact: f32,
}

fn index(point: IVec3) -> usize {
    ((point.z * SIDE + point.y) * SIDE + point.x) as usize
}

/// The eight points around a place in the grid, and their weights.
fn corners(place: Vec3) -> impl Iterator<Item = (usize, f32)> {
    let place = place.clamp(Vec3::ZERO, Vec3::splat(SIDE as f32 - 1.001));
    let (low, within) = (place.as_ivec3(), place - place.as_ivec3().as_vec3());
    (0..8).map(move |corner| {
        let step = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        (index(low + step), (Vec3::ONE - step.as_vec3() - within).abs().element_product())
    })
}

impl Occlusion {
    pub fn new(body: &Body, extents: &Extents) -> Self {
        let bounds = Aabb { min: extents.room.min.with_y(0.0), max: extents.room.max };
        let mut shade = Self { bounds, light: Vec::new(), contact: (extents.size.y * 0.3).min(0.7) };
        let cell = bounds.size() / (SIDE - 1) as f32;
        let mut density = vec![0.0_f32; SIDE.pow(3) as usize];
        let leaves = body.cards.iter().flat_map(|card| {
            [0.35, 0.75].map(|run| (card.spine(run), card.along.cross(card.across).length() * OPACITY / 2.0))
        });
        let wood = body.limbs.iter().flat_map(|limb| limb.knots.windows(2)).map(|pair| {
            (pair[0].at.midpoint(pair[1].at), pair[0].at.distance(pair[1].at) * (pair[0].radius + pair[1].radius) * 0.4)
        });
        for (at, area) in leaves.chain(wood) {
            corners(shade.place(at))
                .for_each(|(index, weight)| density[index] += area * weight / cell.element_product());
        }

        // From a little below the horizon up, each as a step of one cell and the metres in that.
        let rays = (0..RAYS).map(|ray| {
            let up = lerp(0.98, -0.25, (ray as f32 + 0.5) / RAYS as f32);
            let step = (bearing(ray as f32 * 0.382) * (1.0 - up * up).sqrt() + vec3(0.0, up, 0.0)) / cell;
            (step.normalize(), step.length().recip())
        });
        let rays: Vec<(Vec3, f32)> = rays.collect();
        let seen = |from: Vec3| {
            let through = |&(step, metres): &(Vec3, f32)| {
                let points = (1..).map(|count| from + 0.5 + step * (count as f32 - 0.2));
                let inside = points.take_while(|at| at.min_element() >= 0.0 && at.max_element() < SIDE as f32);
                libm::expf(-metres * inside.map(|at| density[index(at.as_ivec3())]).sum::<f32>())
            };
            rays.iter().map(through).sum::<f32>() / RAYS as f32
        };
        let points = (0..SIDE.pow(3)).map(|at| IVec3::new(at % SIDE, at / SIDE % SIDE, at / SIDE / SIDE).as_vec3());
        shade.light = points.map(seen).collect();
        shade
    }

    fn place(&self, at: Vec3) -> Vec3 {
        (at - self.bounds.min) / self.bounds.size() * (SIDE - 1) as f32
    }

    /// The light on a leaf, from 0 in the middle of a crown to 1 in the open.
    pub fn on_leaves(&self, at: Vec3) -> f32 {
        let seen: f32 = corners(self.place(at)).map(|(index, weight)| self.light[index] * weight).sum();
        (seen * 1.15).min(1.0)
    }

    /// The same for wood, which also hides what is behind it.
    pub fn on_wood(&self, at: Vec3, normal: Vec3) -> f32 {
        let ground = lerp(0.55, 1.0, smoothstep(0.0, self.contact, at.y));
        self.on_leaves(at) * ground * (0.88 + 0.2 * normal.y).min(1.0)
    }
}
