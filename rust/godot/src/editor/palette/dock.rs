//! The palette's controls: a search box, the pieces with their thumbnails, and the settings for placing one.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::control::SizeFlags;
use godot::classes::image::Format;
use godot::classes::item_list::IconMode;
use godot::classes::node::AutoTranslateMode;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    Control, EditorInterface, HFlowContainer, Image, ImageTexture, ItemList, Label, LineEdit, OptionButton,
    ScrollContainer, SpinBox, VBoxContainer,
};
use godot::prelude::*;
use strewn_geometry::thumbnail;
use strewn_kits::assembly::Biome;
use strewn_runtime::JobHandle;

use super::catalogue::{self, Entry};
use crate::resources::{Watch, read_recipe};

/// Pixels along a side of a thumbnail, at the editor's usual scale.
const SIDE: f32 = 64.0;
/// The least width of a setting, at the same scale. Two fit side by side in a dock of the usual width.
const SETTING_WIDTH: f32 = 116.0;

/// The selected piece, and its settings.
#[derive(Clone, PartialEq)]
pub struct Pick {
    pub entry: Entry,
    pub biome: &'static str,
    pub variant: i64,
}

impl Pick {
    pub fn recipe(&self) -> Gd<Resource> {
        self.entry.recipe(self.biome, self.variant)
    }
}

pub struct Dock {
    entries: Vec<Entry>,
    /// The list asks for this when a drag starts.
    dragged: Rc<RefCell<Option<Pick>>>,
    column: Gd<VBoxContainer>,
    search: Gd<LineEdit>,
    list: Gd<ItemList>,
    biomes: Gd<OptionButton>,
    /// Turn, scale and variant.
    numbers: [Gd<SpinBox>; 3],
    /// The search text that the list shows, and the index of each listed entry.
    listed: Option<(String, Vec<usize>)>,
    /// One for each entry, as far as they have been drawn for `drawn_for`.
    thumbnails: Vec<Option<Gd<ImageTexture>>>,
    drawn_for: usize,
    drawing: Vec<JobHandle<Vec<u8>>>,
    side: i32,
}

/// Lets a piece be dragged from `list` as a resource, which the Strewn panel and the inspector both take.
fn allow_dragging(list: &mut Gd<ItemList>, dragged: Rc<RefCell<Option<Pick>>>) {
    let own = list.clone();
    let start = Callable::from_fn("strewn_drag", move |_| {
        let Some(pick) = dragged.borrow().clone() else { return Variant::nil() };
        let (mut list, mut preview) = (own.clone(), Label::new_alloc());
        preview.set_text(&pick.entry.name);
        list.set_drag_preview(&preview);
        // A selected piece would be placed by the next click in the 3D view.
        list.deselect_all();
        vdict! { "type" => "resource", "resource" => &pick.recipe(), "from" => &list }.to_variant()
    });
    list.set_drag_forwarding(&start, &Callable::invalid(), &Callable::invalid());
}

impl Dock {
    pub fn new() -> Self {
        let (mut column, mut search, mut list) =
            (VBoxContainer::new_alloc(), LineEdit::new_alloc(), ItemList::new_alloc());
        let scale = EditorInterface::singleton().get_editor_scale();
        let side = (SIDE * scale) as i32;
        column.set_name("Pieces");
        let dragged = Rc::default();
        allow_dragging(&mut list, Rc::clone(&dragged));
        search.set_placeholder("Search by name or theme");
        search.set_clear_button_enabled(true);
        list.set_icon_mode(IconMode::TOP);
        list.set_max_columns(0);
        list.set_fixed_icon_size(Vector2i::splat(side));
        list.set_fixed_column_width(side * 9 / 7);
        list.set_max_text_lines(2);
        list.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        list.set_custom_minimum_size(Vector2::new(0.0, SIDE * scale * 1.5));
        list.set_v_size_flags(SizeFlags::EXPAND_FILL);
        let (mut settings, mut biomes, mut hint) =
            (HFlowContainer::new_alloc(), OptionButton::new_alloc(), Label::new_alloc());
        biomes.set_fit_to_longest_item(false);
        biomes.set_clip_text(true);
        biomes.set_tooltip_text("A prop's colours.");
        Biome::all().iter().for_each(|biome| biomes.add_item(&biome.name));
        let numbers =
            [("Turn", -360.0, 360.0, 1.0, 0.0), ("Scale", 0.1, 10.0, 0.05, 1.0), ("Variant", 0.0, 9999.0, 1.0, 0.0)];
        let numbers = numbers.map(crate::editor::spin_box);
        for mut control in numbers.clone().map(Gd::upcast::<Control>).into_iter().chain([biomes.clone().upcast()]) {
            control.set_h_size_flags(SizeFlags::EXPAND_FILL);
            control.set_custom_minimum_size(Vector2::new(SETTING_WIDTH * scale, 0.0));
            settings.add_child(&control);
        }
        hint.set_text("Pick a piece, and click in the 3D view. R turns it, V varies it, and Esc stops. Drag it to the Strewn panel to scatter it.");
        hint.set_autowrap_mode(AutowrapMode::WORD_SMART);
        // A dock's minimum size is forced on the editor even while the dock is hidden, so all but the search box scrolls.
        let (mut scroll, mut content) = (ScrollContainer::new_alloc(), VBoxContainer::new_alloc());
        scroll.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        scroll.set_v_size_flags(SizeFlags::EXPAND_FILL);
        content.set_h_size_flags(SizeFlags::EXPAND_FILL);
        content.set_v_size_flags(SizeFlags::EXPAND_FILL);
        for control in [list.clone().upcast::<Control>(), settings.upcast(), hint.upcast()] {
            content.add_child(&control);
        }
        scroll.add_child(&content);
        column.add_child(&search);
        column.add_child(&scroll);
        Self {
            entries: catalogue::entries(),
            dragged,
            column,
            search,
            list,
            biomes,
            numbers,
            listed: None,
            thumbnails: Vec::new(),
            drawn_for: usize::MAX,
            drawing: Vec::new(),
            side,
        }
    }

    pub fn control(&self) -> Gd<Control> {
        self.column.clone().upcast()
    }

    fn biome(&self) -> usize {
        self.biomes.get_selected().max(0) as usize
    }

    /// Call in each frame. Nothing is built until the dock is seen.
    pub fn update(&mut self) {
        if !self.column.is_visible_in_tree() {
            return;
        }
        if std::mem::replace(&mut self.drawn_for, self.biomes.get_selected().max(0) as usize) != self.drawn_for {
            let (biome, side) = (&Biome::all()[self.drawn_for].name, self.side as usize);
            let draw = |entry: &Entry| {
                let mut recipe = entry.recipe(biome, 0);
                recipe.set("texture_size", &64.to_variant());
                let piece = read_recipe(Some(&recipe), &mut Watch::detached());
                crate::background::submit(move |_| {
                    piece.map(|piece| thumbnail::draw(piece.get(), side)).unwrap_or_default()
                })
            };
            (self.thumbnails, self.drawing) = (Vec::new(), self.entries.iter().map(draw).collect());
        }
        self.dragged.replace(self.pick());
        let drawn = self.thumbnails.len();
        while let Some(pixels) = self.drawing.get(self.thumbnails.len()).and_then(JobHandle::take) {
            let image = pixels
                .ok()
                .filter(|own| !own.is_empty())
                .and_then(|own| Image::create_from_data(self.side, self.side, false, Format::RGBA8, &own.into()));
            self.thumbnails.push(image.and_then(|image| ImageTexture::create_from_image(&image)));
        }
        let search = self.search.get_text().to_string().to_lowercase();
        let is_new = self.listed.as_ref().is_none_or(|(old, _)| *old != search);
        if is_new {
            let matches = |entry: &Entry| {
                search.split_whitespace().all(|word| entry.name.contains(word) || entry.theme.contains(word))
            };
            let found: Vec<usize> = (0..self.entries.len()).filter(|&index| matches(&self.entries[index])).collect();
            self.list.clear();
            for entry in found.iter().map(|&index| &self.entries[index]) {
                let item = self.list.add_item(&entry.name.replace('_', " "));
                self.list.set_item_tooltip(item, &format!("{} ({})", entry.name, entry.theme));
            }
            self.listed = Some((search, found));
        }
        for (item, &index) in
            (0..).zip(self.listed.iter().flat_map(|(_, found)| found)).filter(|&(_, &index)| is_new || index >= drawn)
        {
            self.thumbnails.get(index).into_iter().flatten().for_each(|icon| self.list.set_item_icon(item, icon));
        }
    }

    /// None while no piece is selected, or the dock is hidden.
    pub fn pick(&self) -> Option<Pick> {
        let item = self.column.is_visible_in_tree().then(|| self.list.clone().get_selected_items().get(0))??;
        let entry = self.entries[*self.listed.as_ref()?.1.get(item as usize)?].clone();
        Some(Pick { entry, biome: &Biome::all()[self.biome()].name, variant: self.numbers[2].get_value() as i64 })
    }

    /// The turn and the scale.
    pub fn basis(&self) -> Basis {
        let [turn, scale] = [0, 1].map(|index| self.numbers[index].get_value() as f32);
        Basis::from_axis_angle(Vector3::UP, turn.to_radians()).scaled(Vector3::splat(scale))
    }

    pub fn turn(&mut self, degrees: f64) {
        let turn = (self.numbers[0].get_value() + degrees).rem_euclid(360.0);
        self.numbers[0].set_value(turn);
    }

    pub fn vary(&mut self, step: f64) {
        let variant = self.numbers[2].get_value() + step;
        self.numbers[2].set_value(variant);
    }

    pub fn deselect(&mut self) {
        self.list.deselect_all();
    }
}
