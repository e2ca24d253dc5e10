//! `StrewnRoomComponent`.

use godot::prelude::*;
use strewn_kits::rooms::{Component, limits};
use strewn_macros::properties;

use crate::untyped_properties::Table;

/// One shape of a `StrewnRoomDesign`. Each changes what those before it have made.
#[properties(core = Component)]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRoomComponent {
    /// Any text. Warnings and queries give it.
    #[property(accessors = component_name)]
    name: GString,

    /// One of the `SHAPE_` constants.
    #[property(choices = [Box, Cylinder, Octahedron, Prism])]
    shape: i64,

    /// One of the `OPERATION_` constants.
    #[property(choices = [Room, Add, Subtract])]
    operation: i64,

    /// What it fills. For a room, that is its inside.
    #[property(default = Vector3::new(4.0, 3.0, 4.0), range = limits::SIZE, step = 0.001, hide_slider, suffix = "m")]
    pub size: Vector3,

    /// That of its middle.
    #[property(range = limits::PLACE, step = 0.001, hide_slider, suffix = "m")]
    pub position: Vector3,

    /// About X, Y and Z, in the order of a node's rotation.
    #[property(range = limits::TURN, step = 0.1, degrees)]
    turn: Vector3,

    /// Those of a cylinder.
    #[property(default = 24, range = limits::SIDES)]
    sides: i64,

    /// How many copies there are.
    #[property(default = 1, range = limits::COUNT)]
    count: i64,

    /// From one copy to the next.
    #[property(range = limits::PLACE, step = 0.001, hide_slider, suffix = "m")]
    step: Vector3,

    /// The name of one of its design's materials. With none, it has "panels".
    #[property]
    material: GString,

    /// The same for the outside of a room. With none, that has `material`.
    #[property]
    outside: GString,

    /// The same for single faces, by their names: "top", "bottom", "front", "back", "right", "left", or a cylinder's "side".
    #[property(hint = TYPE_STRING("4:;4:"))]
    faces: Table,

    /// The faces of a room that have no wall.
    #[property]
    open: PackedStringArray,

    /// The energy of a lamp in it. At 0 there is none.
    #[property(range = limits::LIGHT, step = 0.01)]
    light: f64,

    base: Base<Resource>,
}

#[godot_api]
impl StrewnRoomComponent {
    /// Its front faces +Z.
    #[constant]
    const SHAPE_BOX: i64 = 0;
    /// It stands along Y.
    #[constant]
    const SHAPE_CYLINDER: i64 = 1;
    /// Its points are on its axes.
    #[constant]
    const SHAPE_OCTAHEDRON: i64 = 2;
    /// A gable, whose ridge runs along Z.
    #[constant]
    const SHAPE_PRISM: i64 = 3;
    /// It is hollow, with a wall all round it that other rooms cut through.
    #[constant]
    const OPERATION_ROOM: i64 = 0;
    /// It is solid.
    #[constant]
    const OPERATION_ADD: i64 = 1;
    /// It is cut out, as a doorway is.
    #[constant]
    const OPERATION_SUBTRACT: i64 = 2;
}

impl StrewnRoomComponent {
    fn edited(&mut self, _property: &str) {
        let name = self.name.clone();
        super::emit_changed_with_name(&mut self.base_mut(), &name);
    }

    pub fn of(component: &Component) -> Gd<Self> {
        let mut this = Gd::from_init_fn(|base| Self::from_core(base, component));
        this.bind_mut().edited("name");
        this
    }
}
