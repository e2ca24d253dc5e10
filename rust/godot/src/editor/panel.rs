//! What the inspector shows above a `StrewnPiece3D`'s properties: its triangles against its budgets, and two buttons.

use godot::classes::control::SizeFlags;
use godot::classes::editor_file_dialog::FileMode;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, EditorFileDialog, EditorInspectorPlugin, EditorInterface, HBoxContainer, IEditorInspectorPlugin,
    IVBoxContainer, Label, VBoxContainer,
};
use godot::prelude::*;

use crate::nodes::StrewnPiece3D;

const SEEDS: i64 = 1_000_000;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub struct StrewnPieceInspector {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for StrewnPieceInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<StrewnPiece3D>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let mut panel = StrewnPiecePanel::new_alloc();
        panel.bind_mut().node = object.map(|object| object.instance_id());
        self.base_mut().add_custom_control(&panel);
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = VBoxContainer)]
struct StrewnPiecePanel {
    node: Option<InstanceId>,
    figures: Option<Gd<Label>>,
    buttons: Vec<Gd<Button>>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl IVBoxContainer for StrewnPiecePanel {
    fn ready(&mut self) {
        let (mut figures, mut row) = (Label::new_alloc(), HBoxContainer::new_alloc());
        // Text that is not clipped would widen the inspector.
        figures.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        for (text, method) in [("New Seed", "_new_seed"), ("Bake to Scene...", "_ask_where")] {
            let mut button = Button::new_alloc();
            button.set_text(text);
            button.set_clip_text(true);
            button.set_h_size_flags(SizeFlags::EXPAND_FILL);
            button.call("connect", vslice!["pressed", self.base().callable(method)]);
            row.add_child(&button);
            self.buttons.push(button);
        }
        self.base_mut().add_child(&figures);
        self.base_mut().add_child(&row);
        self.figures = Some(figures);
    }

    fn process(&mut self, _delta: f64) {
        let Some(node) = self.node() else { return };
        let (node, has_seed) = (node.bind(), self.seeded_recipe().is_some());
        let mut lines = node.get_piece().map(|piece| piece.bind().cost_lines()).unwrap_or_default();
        if lines.is_empty() {
            lines.push(if node.is_building() { "Building..." } else { "Nothing is built." }.into());
        }
        self.figures.iter_mut().for_each(|figures| figures.set_text(&lines.join("\n")));
        for (button, usable) in self.buttons.iter_mut().zip([has_seed, StrewnPiece3D::is_built(node.to_gd())]) {
            button.set_disabled(!usable);
        }
    }
}

#[godot_api]
impl StrewnPiecePanel {
    #[func(gd_self)]
    fn _new_seed(this: Gd<Self>) {
        let (recipe, node) = (this.bind().seeded_recipe(), this.bind().node());
        let (Some(recipe), Some(node), Some(mut history)) =
            (recipe, node, EditorInterface::singleton().get_editor_undo_redo())
        else {
            return;
        };
        let old = recipe.get("seed").try_to::<i64>().unwrap_or_default();
        // From the clock, since Godot's random numbers are the game's.
        let step =
            strewn_geometry::Hash::new(godot::classes::Time::singleton().get_ticks_usec()).index(SEEDS as usize - 1);
        let new = (old.rem_euclid(SEEDS) + 1 + step as i64) % SEEDS;
        history.create_action_ex("New Seed").custom_context(&node).done();
        history.add_do_property(&recipe, "seed", &new.to_variant());
        history.add_undo_property(&recipe, "seed", &old.to_variant());
        history.commit_action();
    }

    #[func]
    fn _ask_where(&mut self) {
        let (Some(node), Some(mut editor)) = (self.node(), EditorInterface::singleton().get_base_control()) else {
            return;
        };
        // It outlives this panel, which the inspector may replace at any time.
        let mut dialog = EditorFileDialog::new_alloc();
        dialog.set_name("StrewnBakeDialog");
        editor.add_child(&dialog);
        // By name, because these methods moved to its base class in Godot 4.6.
        dialog.set("file_mode", &FileMode::SAVE_FILE.to_variant());
        dialog.set("filters", &PackedStringArray::from(["*.scn, *.tscn ; Scenes".into()]).to_variant());
        dialog.set("current_file", &format!("{}.scn", GString::from(&node.get_name()).to_snake_case()).to_variant());
        let close = dialog.callable("queue_free");
        dialog.call("connect", vslice!["file_selected", node.callable("bake")]);
        dialog.call("connect", vslice!["file_selected", close.unbind(1)]);
        dialog.call("connect", vslice!["canceled", close]);
        dialog.call_deferred("popup_file_dialog", &[]);
    }
}

impl StrewnPiecePanel {
    fn node(&self) -> Option<Gd<StrewnPiece3D>> {
        Gd::try_from_instance_id(self.node?).ok()
    }

    fn seeded_recipe(&self) -> Option<Gd<Resource>> {
        self.node()?.bind().recipe.clone().filter(|recipe| !recipe.get("seed").is_nil())
    }
}
