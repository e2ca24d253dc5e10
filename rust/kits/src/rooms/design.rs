//! A design as it is written, and its limits.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::Limit;
use strewn_geometry::names::{self, named};

use crate::assembly::{Hex, PartError};

/// The most components, with every copy.
pub const MOST_COMPONENTS: usize = 8192;
/// The most materials, which is the surfaces that Godot allows a mesh, less the default.
const MOST_MATERIALS: usize = 255;
/// The material that every design has.
pub const DEFAULT_MATERIAL: &str = "panels";

#[allow(missing_docs, reason = "each is that of the field of its name")]
pub mod limits {
    //! The limits of a design's numbers.
    use super::Limit;

    pub const SIZE: Limit = Limit::new(0.005, 2000.0);
    pub const PLACE: Limit = Limit::new(-2000.0, 2000.0);
    pub const TURN: Limit = Limit::new(-720.0, 720.0);
    pub const WALL: Limit = Limit::new(0.02, 20.0);
    pub const SIDES: Limit = Limit::new(3.0, 96.0);
    pub const COUNT: Limit = Limit::new(1.0, 256.0);
    pub const LIGHT: Limit = Limit::new(0.0, 16.0);
}

named! {
    /// What fills a component's size. A cylinder stands along Y, and a prism is a gable whose ridge runs along Z.
    Primitive, "shape": Box "box", Cylinder "cylinder", Octahedron "octahedron", Prism "prism"
}

named! {
    /// What a component does. A room is hollow, with a wall all round it that other rooms cut through.
    Operation, "operation": Room "room", Add "add", Subtract "subtract"
}

impl Primitive {
    /// The names of its faces. The front faces +Z.
    pub fn faces(self) -> &'static [&'static str] {
        match self {
            Self::Box => &["top", "bottom", "front", "back", "right", "left"],
            Self::Cylinder => &["top", "bottom", "side"],
            Self::Octahedron => &["top", "bottom"],
            Self::Prism => &["front", "back", "bottom", "right", "left"],
        }
    }
}

/// One shape of a design. Each component changes what the earlier ones have made.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Component {
    /// Any text.
    pub name: String,
    /// Its shape.
    pub shape: Primitive,
    /// Whether it is a room, is added or is subtracted.
    pub operation: Operation,
    /// In metres. For a room, this is the size of the inside.
    pub size: [f32; 3],
    /// The position of its centre.
    pub position: [f32; 3],
    /// Degrees about X, Y and Z, in Godot's order.
    pub turn: [f32; 3],
    /// How many sides a cylinder has.
    pub sides: u32,
    /// How many copies there are.
    pub count: u32,
    /// The offset from one copy to the next.
    pub step: [f32; 3],
    /// The material of its faces. If empty, they have "panels".
    pub material: String,
    /// The material of the outside of a room. If empty, `material` is used.
    pub outside: String,
    /// Materials for single faces, by the faces' names.
    pub faces: BTreeMap<String, String>,
    /// The faces of a room that have no wall.
    pub open: Vec<String>,
    /// The energy of a lamp in it, if it has one.
    pub light: f32,
}

impl Default for Component {
    fn default() -> Self {
        let (name, position, turn, step, material, outside, faces, open) = Default::default();
        let (shape, operation, size) = (Primitive::Box, Operation::Room, [4.0, 3.0, 4.0]);
        Self {
            name,
            shape,
            operation,
            size,
            position,
            turn,
            sides: 24,
            count: 1,
            step,
            material,
            outside,
            faces,
            open,
            light: 0.0,
        }
    }
}

/// The uniforms of `panels.gdshader`, under their own names.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "the shader says what each does")]
pub struct Material {
    pub color: Hex,
    pub scale: f32,
    pub stretch: f32,
    pub lacunarity: f32,
    pub randomness: f32,
    pub machinery: f32,
    pub lights: f32,
    pub emission_1: Hex,
    pub emission_2: Hex,
    pub shadow_factor: f32,
    pub shadow_offset: f32,
    pub metallic: f32,
    pub glow: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Hex([128, 135, 143, 255]),
            scale: 3.0,
            stretch: 1.0,
            lacunarity: 2.0,
            randomness: 1.0,
            machinery: 0.3,
            lights: 0.1,
            emission_1: Hex([64, 217, 255, 255]),
            emission_2: Hex([255, 166, 64, 255]),
            shadow_factor: 0.6,
            shadow_offset: 0.04,
            metallic: 0.3,
            glow: 0.0,
        }
    }
}

/// Rooms, and what is in them and cut from them.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "RoomDesign")]
pub struct Design {
    /// The thickness of every room's walls, floor and ceiling.
    pub wall: f32,
    /// By the names that components use.
    pub materials: BTreeMap<String, Material>,
    /// In order.
    pub components: Vec<Component>,
}

impl Default for Design {
    fn default() -> Self {
        Self { wall: 0.25, materials: BTreeMap::new(), components: Vec::new() }
    }
}

/// Refuses the first of `numbers` that is past its limit.
pub(super) fn within(numbers: &[(&str, Limit, &[f32])]) -> Result<(), String> {
    let mut each =
        numbers.iter().flat_map(|&(field, limit, all)| all.iter().map(move |&own| limit.check_single(field, own)));
    each.try_for_each(|outcome| outcome.map_err(|error| error.to_string()))
}

impl Material {
    fn check(&self) -> Result<(), String> {
        let shares = [
            ("randomness", self.randomness),
            ("machinery", self.machinery),
            ("lights", self.lights),
            ("metallic", self.metallic),
        ];
        let others = [("shadow_factor", self.shadow_factor), ("shadow_offset", self.shadow_offset)];
        shares
            .into_iter()
            .chain(others)
            .try_for_each(|(field, own)| within(&[(field, Limit::new(0.0, 1.0), &[own])]))?;
        within(&[
            ("scale", Limit::new(0.01, 1000.0), &[self.scale]),
            ("stretch", Limit::new(0.05, 20.0), &[self.stretch]),
            ("lacunarity", Limit::new(1.0, 8.0), &[self.lacunarity]),
            ("glow", limits::LIGHT, &[self.glow]),
        ])
    }
}

impl Component {
    /// The index of a face among its shape's faces.
    pub(super) fn face(&self, name: &str) -> Result<usize, String> {
        let field = format!("a face of a {}", self.shape.name());
        names::find(&field, name, self.shape.faces().iter().copied().zip(0..)).map_err(|error| error.to_string())
    }

    fn check(&self, design: &Design) -> Result<(), String> {
        let last = [0, 1, 2].map(|axis| self.position[axis] + self.step[axis] * (self.count as f32 - 1.0));
        within(&[
            ("size", limits::SIZE, &self.size),
            ("position", limits::PLACE, &self.position),
            ("turn", limits::TURN, &self.turn),
            ("sides", limits::SIDES, &[self.sides as f32]),
            ("count", limits::COUNT, &[self.count as f32]),
            ("step", limits::PLACE, &self.step),
            ("the position of its last copy", limits::PLACE, &last),
            ("light", limits::LIGHT, &[self.light]),
        ])?;
        self.faces.keys().chain(&self.open).try_for_each(|name| self.face(name).map(drop))?;
        self.faces
            .values()
            .chain([&self.material, &self.outside])
            .try_for_each(|name| design.material(name).map(drop))?;
        if self.operation != Operation::Room && !self.open.is_empty() {
            Err("only a room can have open faces".into())
        } else {
            Ok(())
        }
    }
}

impl Design {
    /// The design's material names, and then the default, which a material of the same name hides.
    pub fn material_names(&self) -> impl Iterator<Item = &str> {
        self.materials.keys().map(String::as_str).chain([DEFAULT_MATERIAL])
    }

    /// The index of a material among [`Self::material_names`].
    pub(super) fn material(&self, name: &str) -> Result<usize, String> {
        let name = if name.trim().is_empty() { DEFAULT_MATERIAL } else { name };
        names::find("material", name, self.material_names().zip(0..)).map_err(|error| error.to_string())
    }

    /// Refuses a design that is invalid.
    pub fn check(&self) -> Result<(), PartError> {
        let at = |path: String| move |problem: String| PartError { path, problem };
        within(&[("it", limits::WALL, &[self.wall])]).map_err(at("wall".into()))?;
        let copies: usize = self.components.iter().map(|own| own.count as usize).sum();
        if self.materials.len() > MOST_MATERIALS {
            return Err(at("materials".into())(format!("there can be at most {MOST_MATERIALS}")));
        }
        self.materials.iter().try_for_each(|(name, own)| own.check().map_err(at(format!("materials.{name}"))))?;
        for (index, own) in self.components.iter().enumerate().take(MOST_COMPONENTS) {
            own.check(self).map_err(at(format!("components[{index}] {:?}", own.name)))?;
        }
        if copies > MOST_COMPONENTS || self.components.len() > MOST_COMPONENTS {
            Err(at("components".into())(format!("with every copy, there can be at most {MOST_COMPONENTS}")))
        } else if self.components.iter().all(|own| own.operation == Operation::Subtract) {
            Err(at("components".into())("there must be a room, or something that is added".into()))
        } else {
            Ok(())
        }
    }
}
