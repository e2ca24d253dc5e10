//! Dragging walls and gates out in the 3D view.

use godot::classes::{
    BaseButton, Button, ButtonGroup, Camera3D, Control, EditorInterface, HBoxContainer, InputEvent, InputEventKey,
    InputEventMouse, InputEventMouseButton, SpinBox,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;
use strewn_tiles::Player;

use super::spot::Spot;
use crate::nodes::StrewnWalls3D;
use crate::untyped_properties::List;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Wall,
    Gate,
    Erase,
}

const TOOLS: [(Tool, &str, &str); 3] = [
    (Tool::Wall, "Wall", "Drag over the ground to build walls. Escape drops the drag."),
    (Tool::Gate, "Gate", "Drag from a gate's first post, in the way that it runs."),
    (Tool::Erase, "Erase", "Drag over walls and gates to take them away."),
];

pub struct WallTools {
    row: Gd<HBoxContainer>,
    buttons: [Gd<BaseButton>; 3],
    player: Gd<SpinBox>,
    tier: Gd<SpinBox>,
    /// What `tier` was last set to from the node.
    shown_tier: f64,
    selected: Option<InstanceId>,
    /// The tile at which the drag began.
    start: Option<Vector2i>,
    is_previewing: bool,
}

fn list(tiles: Array<Vector2i>) -> List {
    List(tiles.upcast_any_array())
}

/// The first tile of a gate that runs from `start` towards `end`, and whether the gate lies along Z.
fn gate_between(start: Vector2i, end: Vector2i) -> (Vector2i, bool) {
    let (gone, is_along_z) = (end - start, (end - start).y.abs() > (end - start).x.abs());
    let back = if is_along_z { Vector2i::new(0, gone.y.signum()) } else { Vector2i::new(gone.x.signum(), 0) };
    (start + back.coord_min(Vector2i::ZERO) * 3, is_along_z)
}

/// Makes a `change` as an action that can be undone, unless it changes nothing.
fn commit(mut walls: Gd<StrewnWalls3D>, name: &str, change: impl FnOnce(&mut StrewnWalls3D)) {
    let before = StrewnWalls3D::save_state(walls.clone());
    change(&mut walls.bind_mut());
    let after = StrewnWalls3D::save_state(walls.clone());
    if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo().filter(|_| after != before) {
        history.create_action_ex(name).custom_context(&walls).done();
        history.add_do_property(&walls, "state", &after.to_variant());
        history.add_undo_property(&walls, "state", &before.to_variant());
        history.commit_action_ex().execute(false).done();
    }
}

impl WallTools {
    pub fn new() -> Self {
        let (mut row, mut group) = (HBoxContainer::new_alloc(), ButtonGroup::new_gd());
        row.set_name("StrewnWallTools");
        row.hide();
        group.set_allow_unpress(true);
        let buttons =
            TOOLS.map(|(_, text, tip)| super::tool_button(&mut row, &group, text, tip)).map(Gd::<Button>::upcast);
        let [player, tier] =
            [("Player", 0.0, Player::COUNT as f64 - 1.0, 1.0, 0.0), ("Tier", 1.0, 3.0, 1.0, 1.0)].map(super::spin_box);
        row.add_child(&player);
        row.add_child(&tier);
        Self { row, buttons, player, tier, shown_tier: 1.0, selected: None, start: None, is_previewing: false }
    }

    pub fn control(&self) -> Gd<Control> {
        self.row.clone().upcast()
    }

    fn walls(&self) -> Option<Gd<StrewnWalls3D>> {
        Gd::<StrewnWalls3D>::try_from_instance_id(self.selected?).ok().filter(|walls| walls.is_inside_tree())
    }

    fn tool(&self) -> Option<Tool> {
        self.buttons.iter().position(|button| button.is_pressed()).map(|index| TOOLS[index].0)
    }

    fn stop(&mut self) {
        self.start = None;
        if let Some(mut walls) = self.walls().filter(|_| std::mem::take(&mut self.is_previewing)) {
            walls.bind_mut().show_preview(List::default(), 0);
        }
    }

    pub fn select(&mut self, selected: Option<InstanceId>) {
        self.stop();
        self.selected = selected;
    }

    /// Call in each frame.
    pub fn update(&mut self) {
        let (walls, player, tier) = (self.walls(), self.player.get_value() as i64, self.tier.get_value());
        self.row.set_visible(walls.is_some());
        let Some(walls) = walls else { return };
        if self.tool().is_none() {
            self.stop();
        }
        if tier != self.shown_tier {
            commit(walls.clone(), "Set Wall Tier", |walls| walls.set_tier(player, tier as i64));
        }
        self.shown_tier = StrewnWalls3D::get_tier(walls, player) as f64;
        if tier != self.shown_tier {
            self.tier.set_value(self.shown_tier);
        }
    }

    /// Returns whether it used the event.
    pub fn input(&mut self, camera: &Gd<Camera3D>, event: Gd<InputEvent>) -> bool {
        let Some((mut walls, tool)) = self.walls().zip(self.tool()) else { return false };
        if let Ok(key) = event.clone().try_cast::<InputEventKey>() {
            let drops = key.get_keycode() == Key::ESCAPE && self.start.is_some();
            drops.then(|| self.stop());
            return drops;
        }
        let Ok(mouse) = event.try_cast::<InputEventMouse>() else { return false };
        // With Alt, the left button steers the view.
        let is_left = |own: &Gd<InputEventMouseButton>| {
            own.get_button_index() == MouseButton::LEFT && !(own.is_alt_pressed() && own.is_pressed())
        };
        let pressed = mouse.clone().try_cast().ok().filter(is_left).map(|button| button.is_pressed());
        let lay = walls.bind_mut().ground_sampler().unwrap_or_default();
        let Some(point) = Spot::on_the_ground_of(&walls.clone().upcast(), lay, camera, mouse.get_position()) else {
            (pressed == Some(false)).then(|| self.stop());
            return false;
        };
        let (end, player) = (StrewnWalls3D::get_tile_at(walls.clone(), point), self.player.get_value() as i64);
        let start = self.start.unwrap_or(end);
        let (line, (first, is_along_z)) = (StrewnWalls3D::get_line(start, end), gate_between(start, end));
        if pressed == Some(false) && self.start.is_some() {
            self.stop();
            match tool {
                Tool::Wall => commit(walls, "Build Walls", |walls| _ = walls.add_walls(list(line), player, 1.0)),
                Tool::Gate => commit(walls, "Build Gate", |walls| _ = walls.add_gate(first, is_along_z, player, 1.0)),
                Tool::Erase => {
                    commit(walls, "Erase Walls", |walls| line.iter_shared().for_each(|tile| _ = walls.remove(tile)))
                }
            }
            return true;
        }
        self.start = self.start.or((pressed == Some(true)).then_some(end));
        self.is_previewing = true;
        match tool {
            Tool::Gate if !line.is_empty() => walls.bind_mut().show_gate_preview(first, is_along_z, player),
            Tool::Wall => walls.bind_mut().show_preview(list(line), player),
            _ => walls.bind_mut().show_preview(List::default(), player),
        }
        pressed == Some(true)
    }
}
