//! `StrewnRoomComponent`.

use godot::prelude::*;
use strewn_kits::rooms::{Component, Operation, Primitive, limits};

use crate::convert::widened;
use crate::properties::{OneOf, setters};
use crate::untyped_properties::Table;

/// One shape of a `StrewnRoomDesign`. Each changes what those before it have made.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnRoomComponent {
    /// Any text. Warnings and queries give it.
    #[export]
    #[var(set = set_component_name, get = get_component_name)]
    name: GString,

    /// One of the `SHAPE_` constants.
    #[export(enum = (Box, Cylinder, Octahedron, Prism))]
    #[var(set)]
    shape: i64,

    /// One of the `OPERATION_` constants.
    #[export(enum = (Room, Add, Subtract))]
    #[var(set)]
    operation: i64,

    /// What it fills. For a room, that is its inside.
    #[export(range = (0.005, 2000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    #[init(val = Vector3::new(4.0, 3.0, 4.0))]
    pub size: Vector3,

    /// That of its middle.
    #[export(range = (-2000.0, 2000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    pub position: Vector3,

    /// About X, Y and Z, in the order of a node's rotation.
    #[export(range = (-720.0, 720.0, 0.1, degrees))]
    #[var(set)]
    turn: Vector3,

    /// Those of a cylinder.
    #[export(range = (3.0, 96.0))]
    #[var(set)]
    #[init(val = 24)]
    sides: i64,

    /// How many copies there are.
    #[export(range = (1.0, 256.0))]
    #[var(set)]
    #[init(val = 1)]
    count: i64,

    /// From one copy to the next.
    #[export(range = (-2000.0, 2000.0, 0.001, hide_slider, suffix = "m"))]
    #[var(set)]
    step: Vector3,

    /// The name of one of its design's materials. With none, it has "panels".
    #[export]
    #[var(set)]
    material: GString,

    /// The same for the outside of a room. With none, that has `material`.
    #[export]
    #[var(set)]
    outside: GString,

    /// The same for single faces, by their names: "top", "bottom", "front", "back", "right", "left", or a cylinder's "side".
    #[var(set, hint = TYPE_STRING, hint_string = "4:;4:", usage_flags = [DEFAULT])]
    faces: Table,

    /// The faces of a room that have no wall.
    #[export]
    #[var(set)]
    open: PackedStringArray,

    /// The energy of a lamp in it. At 0 there is none.
    #[export(range = (0.0, 16.0, 0.01))]
    #[var(set)]
    light: f64,

    base: Base<Resource>,
}

setters! {
    impl StrewnRoomComponent {
        set_component_name(name: GString);
        set_shape(shape: i64) in OneOf(&["box", "cylinder", "octahedron", "prism"]);
        set_operation(operation: i64) in OneOf(&["room", "add", "subtract"]);
        set_size(size: Vector3) in limits::SIZE;
        set_position(position: Vector3) in limits::PLACE;
        set_turn(turn: Vector3) in limits::TURN;
        set_sides(sides: i64) in limits::SIDES;
        set_count(count: i64) in limits::COUNT;
        set_step(step: Vector3) in limits::PLACE;
        set_material(material: GString);
        set_outside(outside: GString);
        set_faces(faces: Table);
        set_open(open: PackedStringArray);
        set_light(light: f64) in limits::LIGHT;
    }

    // Resource already has a get_name.
    #[func]
    fn get_component_name(&self) -> GString {
        self.name.clone()
    }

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
        super::announce_edit(&mut self.base_mut(), &name);
    }

    pub fn of(own: &Component) -> Gd<Self> {
        let faces: VarDictionary =
            own.faces.iter().map(|(face, name)| (face.to_variant(), name.to_variant())).collect();
        let mut this = Gd::from_init_fn(|base| Self {
            name: (&own.name).into(),
            shape: own.shape as i64,
            operation: own.operation as i64,
            size: Vector3::from_array(own.size),
            position: Vector3::from_array(own.position),
            turn: Vector3::from_array(own.turn),
            sides: own.sides.into(),
            count: own.count.into(),
            step: Vector3::from_array(own.step),
            material: (&own.material).into(),
            outside: (&own.outside).into(),
            faces: Table(faces.upcast_any_dictionary()),
            open: own.open.iter().map(GString::from).collect(),
            light: widened(own.light),
            base,
        });
        this.bind_mut().edited("name");
        this
    }

    pub fn read(&self) -> Component {
        Component {
            name: self.name.to_string(),
            shape: Primitive::ALL[self.shape as usize],
            operation: Operation::ALL[self.operation as usize],
            size: self.size.to_array(),
            position: self.position.to_array(),
            turn: self.turn.to_array(),
            sides: self.sides as u32,
            count: self.count as u32,
            step: self.step.to_array(),
            material: self.material.to_string(),
            outside: self.outside.to_string(),
            faces: self.faces.0.iter_shared().map(|(face, name)| (face.to_string(), name.to_string())).collect(),
            open: self.open.as_slice().iter().map(GString::to_string).collect(),
            light: self.light as f32,
        }
    }
}
