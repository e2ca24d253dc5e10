//! The tools' buttons and settings, and the text that they show.

use glam::DVec2;
use godot::classes::{Button, ButtonGroup, Control, HBoxContainer, OptionButton, RichTextLabel, SpinBox};
use godot::classes::{EditorInterface, node::AutoTranslateMode, text_server::OverrunBehavior};
use godot::prelude::*;
use strewn_scatter::maps::Dab;

use crate::nodes::StrewnScatter3D;
use crate::resources::StrewnMap;

/// The most lines of text that show at once.
const MOST_LINES: usize = 8;
/// The most of the 3D view's height that the text takes.
const MOST_SHARE: f32 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Why,
    Paint,
}

pub struct Bar {
    row: Gd<HBoxContainer>,
    buttons: [(Tool, Gd<Button>); 2],
    /// It stays down until the next frame takes the request.
    write: Gd<Button>,
    settings: Gd<HBoxContainer>,
    maps: Gd<OptionButton>,
    /// Radius, value and strength.
    numbers: [Gd<SpinBox>; 3],
    text: Gd<RichTextLabel>,
    last_tool: Option<Tool>,
}

fn named_maps(scatter: &Gd<StrewnScatter3D>) -> Vec<Gd<StrewnMap>> {
    let list = scatter.bind().maps.0.clone();
    list.iter_shared()
        .filter_map(|map| map.try_to::<Gd<StrewnMap>>().ok())
        .filter(|map| !map.bind().name.is_empty())
        .collect()
}

impl Bar {
    pub fn new() -> Self {
        let (mut row, mut settings) = (HBoxContainer::new_alloc(), HBoxContainer::new_alloc());
        row.set_name("StrewnTools");
        let mut group = ButtonGroup::new_gd();
        group.set_allow_unpress(true);
        let buttons = [
            (Tool::Why, "Why?", "Click on a piece or on the ground, to see what each rule did there."),
            (Tool::Paint, "Paint", "Drag over the ground to paint one of this node's maps. Shift takes paint off."),
        ];
        let buttons = buttons.map(|(tool, text, tip)| (tool, crate::editor::tool_button(&mut row, &group, text, tip)));
        let mut own_group = ButtonGroup::new_gd();
        own_group.set_allow_unpress(true);
        let tip = "Cut and fill the Terrain3D for every road, river and pad. It can be undone.";
        let write = crate::editor::tool_button(&mut row, &own_group, "Write Heights", tip);
        let mut maps = OptionButton::new_alloc();
        maps.set_tooltip_text("The map that is painted.");
        maps.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        // A long name must not widen the toolbar, which would push the docks aside.
        maps.set_fit_to_longest_item(false);
        maps.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        maps.set_custom_minimum_size(Vector2::new(96.0 * EditorInterface::singleton().get_editor_scale(), 0.0));
        settings.add_child(&maps);
        let numbers =
            [("Radius", 0.25, 512.0, 0.25, 8.0), ("Value", 0.0, 1.0, 0.05, 1.0), ("Strength", 0.05, 1.0, 0.05, 0.5)];
        let numbers = numbers.map(crate::editor::spin_box);
        numbers.iter().for_each(|number| settings.add_child(number));
        row.add_child(&settings);

        let mut text = RichTextLabel::new_alloc();
        text.set_name("StrewnReasons");
        text.set_selection_enabled(true);
        text.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        Self { row, buttons, write, settings, maps, numbers, text, last_tool: None }
    }

    pub fn controls(&self) -> [Gd<Control>; 2] {
        [self.row.clone().upcast(), self.text.clone().upcast()]
    }

    pub fn tool(&self) -> Option<Tool> {
        self.buttons.iter().find(|(_, button)| button.is_pressed()).map(|&(tool, _)| tool)
    }

    /// Whether the button that writes heights has been pressed since the last call.
    pub fn take_write_request(&mut self) -> bool {
        let is_pressed = self.write.is_pressed();
        self.write.set_pressed_no_signal(false);
        is_pressed
    }

    /// Markup is off, so users' names stay text.
    pub fn say(&mut self, text: &str) {
        self.text.set_text(text);
        self.fit_text();
    }

    /// The text scrolls once it would take too much of the 3D view, so that it pushes no panel off the screen.
    fn fit_text(&mut self) {
        let lines = self.text.get_text().to_string().lines().count().min(MOST_LINES);
        let wanted = (lines * 24 + 12) as f32 * EditorInterface::singleton().get_editor_scale();
        let room = self.text.get_parent_area_size().y * MOST_SHARE;
        self.text.set_custom_minimum_size(Vector2::new(0.0, wanted.min(room).floor()));
    }

    pub fn show_for(&mut self, scatter: Option<&Gd<StrewnScatter3D>>) {
        let tool = self.tool();
        if std::mem::replace(&mut self.last_tool, tool) != tool {
            self.say("");
        }
        let has_text = !self.text.get_text().is_empty();
        self.row.set_visible(scatter.is_some());
        self.settings.set_visible(tool == Some(Tool::Paint));
        self.text.set_visible(scatter.is_some() && tool.is_some() && has_text);
        let Some(scatter) = scatter else { return };
        self.write.set_visible(scatter.clone().bind_mut().terrain_binding(false).terrain3d_to_reshape().is_some());
        self.fit_text();
        let names: Vec<GString> = named_maps(scatter).iter().map(|map| map.bind().name.clone()).collect();
        if !(0..self.maps.get_item_count()).map(|item| self.maps.get_item_text(item)).eq(names.iter().cloned()) {
            self.maps.clear();
            names.iter().for_each(|name| self.maps.add_item(name));
        }
    }

    pub fn map(&self, scatter: &Gd<StrewnScatter3D>) -> Option<Gd<StrewnMap>> {
        named_maps(scatter).into_iter().nth(self.maps.get_selected().max(0) as usize)
    }

    pub fn dab(&self, at: DVec2, erases: bool) -> Dab {
        let [radius, value, strength] = self.numbers.each_ref().map(|number| number.get_value());
        Dab { at, radius, softness: 0.5, strength: strength as f32, value: (!erases).then_some(value as f32) }
    }
}
