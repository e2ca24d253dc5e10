//! The editor's tools. Godot starts the plugin by itself, so there is nothing to enable.

mod bridge;
mod coverage;
mod curve_gizmo;
mod export;
pub mod first_import;
mod gizmo;
mod keep_out_gizmo;
mod palette;
mod panel;
mod rooms_gizmo;
mod scripts;
mod spot;
mod thumbnails;
mod walls;
mod write_heights;

use godot::classes::editor_plugin::{AfterGuiInput, CustomControlContainer, DockSlot};
use godot::classes::{
    Button, ButtonGroup, Camera3D, EditorInterface, EditorNode3DGizmoPlugin, EditorPlugin, HBoxContainer,
    IEditorPlugin, InputEvent, SpinBox,
};
use godot::prelude::*;

use curve_gizmo::StrewnCurveGizmo;
pub use export::height_loader;
use gizmo::StrewnPieceGizmo;
use keep_out_gizmo::StrewnKeepOutGizmo;
use palette::Palette;
use panel::StrewnPieceInspector;
use rooms_gizmo::StrewnRoomsGizmo;
use thumbnails::StrewnThumbnails;
use walls::WallTools;

type Plugins = (Gd<StrewnPieceInspector>, [Gd<EditorNode3DGizmoPlugin>; 4], Gd<StrewnThumbnails>);

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct StrewnEditorPlugin {
    plugins: Option<Plugins>,
    /// The root of the tools that are scripts.
    tools: Option<Gd<Node>>,
    palette: Option<Palette>,
    walls: Option<WallTools>,
    export: Option<Gd<export::StrewnExport>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for StrewnEditorPlugin {
    fn enter_tree(&mut self) {
        first_import::wait_soon();
        let (inspector, thumbnails) = (StrewnPieceInspector::new_gd(), StrewnThumbnails::new_gd());
        let gizmos = [
            StrewnPieceGizmo::new_gd().upcast(),
            StrewnKeepOutGizmo::new_gd().upcast(),
            StrewnRoomsGizmo::new_gd().upcast(),
            StrewnCurveGizmo::new_gd().upcast(),
        ];
        self.base_mut().add_inspector_plugin(&inspector);
        gizmos.iter().for_each(|gizmo| self.base_mut().add_node_3d_gizmo_plugin(gizmo));
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.add_preview_generator(&thumbnails);
        }
        let export = self.export.insert(export::StrewnExport::new_gd()).clone();
        self.base_mut().add_export_plugin(&export);
        self.plugins = Some((inspector, gizmos, thumbnails));
        let plugin = self.base().clone();
        let unborrowed = self.base_mut();
        let tools = scripts::start(plugin);
        drop(unborrowed);
        self.tools = tools;
        let palette = Palette::new(&mut self.base_mut().clone().upcast());
        self.base_mut().add_control_to_dock(DockSlot::LEFT_BR, &palette.control());
        self.base_mut().set_input_event_forwarding_always_enabled();
        self.palette = Some(palette);
        let row = self.walls.insert(WallTools::new()).control();
        self.base_mut().add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &row);
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("StrewnWalls3D")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        let id = |class: &str| object.as_ref().filter(|object| object.is_class(class)).map(Gd::instance_id);
        self.with(|this| &mut this.walls, |walls| walls.select(id("StrewnWalls3D")));
    }

    fn process(&mut self, _delta: f64) {
        first_import::wait_once();
        self.with(|this| &mut this.palette, Palette::update);
        self.with(|this| &mut this.walls, WallTools::update);
    }

    fn forward_3d_gui_input(&mut self, camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        let Some((camera, event)) = camera.zip(event) else { return AfterGuiInput::PASS.ord() };
        let is_used = self.with(|this| &mut this.palette, |palette| palette.input(&camera, event.clone()))
            == Some(true)
            || self.with(|this| &mut this.walls, |walls| walls.input(&camera, event.clone())) == Some(true)
            || self.with(|this| &mut this.tools, |tools| tools.call("input", vslice![camera, event]).booleanize())
                == Some(true);
        if is_used { AfterGuiInput::STOP } else { AfterGuiInput::PASS }.ord()
    }

    fn exit_tree(&mut self) {
        self.export.take().iter().for_each(|export| self.base_mut().remove_export_plugin(export));
        if let Some(palette) = self.palette.take() {
            self.base_mut().remove_control_from_docks(&palette.control());
            palette.free();
        }
        if let Some(mut row) = self.walls.take().map(|walls| walls.control()) {
            self.base_mut().remove_control_from_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &row);
            row.queue_free();
        }
        self.tools = None;
        let Some((inspector, gizmos, thumbnails)) = self.plugins.take() else { return };
        self.base_mut().remove_inspector_plugin(&inspector);
        gizmos.iter().for_each(|gizmo| self.base_mut().remove_node_3d_gizmo_plugin(gizmo));
        if let Some(mut previews) = EditorInterface::singleton().get_resource_previewer() {
            previews.remove_preview_generator(&thumbnails);
        }
    }
}

impl StrewnEditorPlugin {
    /// The editor may call the plugin back, as when a file is saved or an action is committed.
    fn with<T, U>(&mut self, field: fn(&mut Self) -> &mut Option<T>, work: impl FnOnce(&mut T) -> U) -> Option<U> {
        let mut own = field(self).take()?;
        let unborrowed = self.base_mut();
        let outcome = work(&mut own);
        drop(unborrowed);
        *field(self) = Some(own);
        Some(outcome)
    }
}

/// A spin box from its name, minimum, maximum, step and first value.
fn spin_box((name, least, most, step, first): (&str, f64, f64, f64, f64)) -> Gd<SpinBox> {
    let mut number = SpinBox::new_alloc();
    number.set_name(name);
    number.set_prefix(name);
    number.set_min(least);
    number.set_max(most);
    number.set_step(step);
    number.set_value(first);
    number.set_custom_minimum_size(Vector2::new(132.0 * EditorInterface::singleton().get_editor_scale(), 0.0));
    number
}

/// Adds a toggle button of `group` to the end of `row`.
fn tool_button(row: &mut Gd<HBoxContainer>, group: &Gd<ButtonGroup>, text: &str, tip: &str) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(text);
    button.set_tooltip_text(tip);
    button.set_toggle_mode(true);
    button.set_button_group(group);
    row.add_child(&button);
    button
}
