//! The palette of pieces, and placing them by hand in the 3D view.

mod catalogue;
mod dock;

use godot::classes::{
    Camera3D, Control, EditorInterface, InputEvent, InputEventKey, InputEventMouse, InputEventMouseButton,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;
use strewn_geometry::Stance;

use super::spot::Spot;
use crate::nodes::StrewnPiece3D;
use crate::resources::{Watch, read_recipe};
use dock::{Dock, Pick};

const TURN_STEP_DEGREES: f64 = 15.0;

pub struct Palette {
    dock: Dock,
    /// Shows what a click would place.
    ghost: Gd<StrewnPiece3D>,
    shown: Option<Pick>,
    /// Whether that lies along a slope.
    is_lying: bool,
    spot: Option<Spot>,
}

impl Palette {
    /// The ghost goes under `parent`, so that it is in no scene.
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let mut ghost = StrewnPiece3D::new_alloc();
        ghost.set_name("StrewnGhost");
        ghost.set("collision_layer", &0.to_variant());
        ghost.hide();
        parent.add_child(&ghost);
        Self { dock: Dock::new(), ghost, shown: None, is_lying: false, spot: None }
    }

    pub fn control(&self) -> Gd<Control> {
        self.dock.control()
    }

    pub fn free(mut self) {
        self.control().queue_free();
        self.ghost.queue_free();
    }

    /// The global transform that the selected piece would be placed with.
    fn transform(&self) -> Option<Transform3D> {
        let Spot { point, normal } = self.spot.filter(|_| self.shown.is_some())?;
        let up = if self.is_lying { normal } else { Vector3::UP };
        Some(Transform3D::new(
            Basis::from_quaternion(Quaternion::from_rotation_arc(Vector3::UP, up)) * self.dock.basis(),
            point,
        ))
    }

    /// Call in each frame.
    pub fn update(&mut self) {
        self.dock.update();
        let pick = self.dock.pick();
        if pick != self.shown {
            let recipe = pick.as_ref().map(Pick::recipe);
            self.ghost.set("recipe", &recipe.to_variant());
            self.is_lying = read_recipe(recipe.as_ref(), &mut Watch::detached())
                .is_ok_and(|own| own.footprint.stance == Stance::Lying);
            self.spot.take_if(|_| pick.is_none());
            self.shown = pick;
        }
        let transform = self.transform();
        self.ghost.set_visible(transform.is_some());
        transform.into_iter().for_each(|transform| self.ghost.set_transform(transform));
    }

    /// Returns whether it used the event.
    pub fn input(&mut self, camera: &Gd<Camera3D>, event: Gd<InputEvent>) -> bool {
        self.update();
        let Some(root) = EditorInterface::singleton().get_edited_scene_root().filter(|_| self.shown.is_some()) else {
            return false;
        };
        if let Ok(key) = event.clone().try_cast::<InputEventKey>() {
            return key.is_pressed()
                && !key.is_command_or_control_pressed()
                && self.press(key.get_keycode(), key.is_shift_pressed());
        }
        let Ok(mouse) = event.try_cast::<InputEventMouse>() else { return false };
        self.spot = Spot::at(&root, camera, mouse.get_position());
        // With Alt, the left button steers the view.
        let is_left = |button: &Gd<InputEventMouseButton>| {
            button.get_button_index() == MouseButton::LEFT && !button.is_alt_pressed()
        };
        let Some(button) = mouse.try_cast().ok().filter(is_left) else { return false };
        if let Some((pick, transform)) = self.shown.as_ref().zip(self.transform()).filter(|_| button.is_pressed()) {
            place(root, pick, transform);
        }
        true
    }

    fn press(&mut self, key: Key, is_backward: bool) -> bool {
        let sign = if is_backward { -1.0 } else { 1.0 };
        match key {
            Key::R => self.dock.turn(TURN_STEP_DEGREES * sign),
            Key::V => self.dock.vary(sign),
            Key::ESCAPE => self.dock.deselect(),
            _ => return false,
        }
        true
    }
}

/// Adds a node to the scene's `root`, as an action that can be undone.
fn place(root: Gd<Node>, pick: &Pick, transform: Transform3D) {
    let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() else { return };
    let outer = root.clone().try_cast::<Node3D>().map(|root| root.get_global_transform()).ok();
    let outer = outer.filter(|own| own.basis.determinant().is_normal()).unwrap_or_default();
    let mut node = StrewnPiece3D::new_alloc();
    node.set_name(&GString::from(&pick.entry.name).to_pascal_case().to_string());
    node.set("recipe", &pick.recipe().to_variant());
    node.set_transform(outer.affine_inverse() * transform);
    history.create_action_ex("Place Piece").custom_context(&root).done();
    history.add_do_method(&root, "add_child", vslice![node, true]);
    history.add_do_property(&node, "owner", &root.to_variant());
    history.add_do_reference(&node);
    history.add_undo_method(&root, "remove_child", vslice![node]);
    history.commit_action();
}
