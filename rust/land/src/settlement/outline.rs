//! A prop's outline on the ground and its door, measured from its recipe.

use glam::{DVec2, Vec3Swizzles};
use strewn_geometry::{Aabb, Recipe, Stance};
use strewn_kits::prop::{Prop, Registry};

/// A collision shape that starts above this height is a roof or an upper floor.
const WALL_FOOT: f32 = 1.0;

/// Rectangles are the least and the greatest corner, in the prop's own X and Z.
#[derive(Clone, Copy)]
pub struct Outline {
    pub piece: &'static str,
    pub seed: i64,
    /// Round all of the prop, with its eaves.
    pub whole: [DVec2; 2],
    /// Round the collision that stands on the ground.
    pub walls: [DVec2; 2],
    /// Just outside the doorway, or before the middle of the front if it has none.
    pub door: DVec2,
    /// How far its feet go into the ground.
    pub sole: f64,
    pub is_lying: bool,
}

impl Outline {
    pub fn of(piece: &'static str, seed: i64) -> Self {
        let entry = Registry::get().named(piece).expect("settlements use only built-in props");
        let prop = Prop { seed, ..Prop::new(entry.design.clone()) };
        let (footprint, shapes) = (prop.footprint(), prop.shapes());
        let standing = shapes.iter().map(|shape| Aabb::around(shape.corners())).filter(|own| own.min.y < WALL_FOOT);
        let flat = |bounds: Aabb| [bounds.min, bounds.max].map(|corner| corner.xz().as_dvec2());
        let walls = flat(standing.reduce(Aabb::union).unwrap_or(footprint.bounds));
        let across = prop.passages().first().map_or(0.0, |doorway| doorway.centre().x.into());
        let door = DVec2::new(across, walls[1].y + 0.6);
        let is_lying = footprint.stance == Stance::Lying;
        Self { piece, seed, whole: flat(footprint.bounds), walls, door, sole: footprint.sole_depth.into(), is_lying }
    }

    pub fn size(&self) -> DVec2 {
        self.whole[1] - self.whole[0]
    }
}
