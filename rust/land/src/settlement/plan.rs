//! What the planner takes and gives. Positions are X and Z in the settlement's own space, whose origin is its middle.
//! A `turn` is in radians about +Y, as Godot's `rotation.y` is.

use glam::{Affine3A, DVec2, Quat, Vec3};
use strewn_geometry::names::named;

named! {
    /// What sort of settlement it is.
    Kind, "kind": Camp "camp", Farm "farm", Village "village", Harbour "harbour"
}

named! {
    /// What a lane is paved with.
    Surface, "surface": Trail "trail", Track "track", Cobbles "cobbles"
}

/// Which settlement to plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// What sort of settlement it is.
    pub kind: Kind,
    /// The random seed.
    pub seed: u64,
    /// In metres. The centre of each building and field is within it, or within 20 m if that is more.
    pub radius: f64,
}

/// The land before anything is built.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The height of the ground, or `None` where there is no ground.
    pub height: &'a dyn Fn(DVec2) -> Option<f32>,
    /// The surface of the sea, river or lake, if the point is under water.
    pub water_level: &'a dyn Fn(DVec2) -> Option<f32>,
    /// The centre lines of 4 m roads that pass through or end here. With none, the plan makes its own way in.
    pub roads: &'a [Vec<DVec2>],
}

/// A built-in prop, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedProp {
    /// The prop's name in the registry.
    pub piece: &'static str,
    /// The prop's seed. Each prop has only a few, so that copies can share a mesh.
    pub seed: i64,
    /// Its origin.
    pub at: DVec2,
    /// The height of its origin, on a pad or over water. With `None` it stands on the final ground.
    pub height: Option<f32>,
    /// Its rotation.
    pub turn: f32,
    /// Whether it tilts to lie along the ground that it stands on.
    pub is_lying: bool,
}

impl PlacedProp {
    /// Where smoke leaves it, in its own space.
    pub fn chimney(&self) -> Option<Vec3> {
        match self.piece {
            "cottage" => Some(Vec3::new(-1.8, 5.8, -1.75)),
            "stone_hut" => Some(Vec3::new(0.0, 5.5, -2.4)),
            "longhouse" => Some(Vec3::new(2.6, 7.0, 0.0)),
            "town_house" => Some(Vec3::new(1.5, 9.5, -1.7)),
            "inn" => Some(Vec3::new(3.6, 10.1, -0.9)),
            _ => None,
        }
    }

    /// Where it is, on final ground of that `height`.
    pub fn transform(&self, height: impl Fn(DVec2) -> f32) -> Affine3A {
        let mut rotation = Quat::from_rotation_y(self.turn);
        if self.is_lying && self.height.is_none() {
            let [x, z] = [DVec2::X, DVec2::Y].map(|way| height(self.at - way * 0.5) - height(self.at + way * 0.5));
            rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::new(x, 1.0, z).normalize()) * rotation;
        }
        let origin = Vec3::new(self.at.x as f32, self.height.unwrap_or_else(|| height(self.at)), self.at.y as f32);
        Affine3A::from_rotation_translation(rotation, origin)
    }
}

/// A rectangle of levelled ground. No two overlap, but one's bank may reach another, whose level part should win.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    /// Its centre.
    pub at: DVec2,
    /// The whole size of the level part, along its own X and Z.
    pub size: DVec2,
    /// Its rotation.
    pub turn: f32,
    /// The height of the level part.
    pub height: f32,
    /// The width of the slope round it.
    pub bank: f32,
}

/// A street or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// Two or more Catmull-Rom control points, a few metres apart.
    pub points: Vec<DVec2>,
    /// In metres.
    pub width: f32,
    /// What it is paved with.
    pub surface: Surface,
}

/// A run of fence. Its ends are the two sides of a gateway.
#[derive(Clone, Debug, PartialEq)]
pub struct Fence {
    /// The name of a built-in style.
    pub style: &'static str,
    /// Its corners, with straight lines between them.
    pub points: Vec<DVec2>,
}

/// A rectangle of bare earth. Its crops are among the plan's pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// Its centre.
    pub at: DVec2,
    /// Its whole size, along its own X and Z.
    pub size: DVec2,
    /// Its rotation.
    pub turn: f32,
}

/// Everything in a settlement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// Buildings, crops and clutter.
    pub pieces: Vec<PlacedProp>,
    /// The level ground under buildings, yards and crops.
    pub pads: Vec<Pad>,
    /// The new lanes, without the site's roads.
    pub lanes: Vec<Lane>,
    /// The fences of yards and fields.
    pub fences: Vec<Fence>,
    /// The tilled ground.
    pub fields: Vec<Field>,
    /// For each building, the point just outside its door.
    pub doors: Vec<DVec2>,
    /// Where the roads, or the plan's own way in, reach the settlement.
    pub entrances: Vec<DVec2>,
}
