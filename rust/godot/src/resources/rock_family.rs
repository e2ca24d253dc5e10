//! `StrewnRockFamily`.

use godot::prelude::*;
use strewn_geometry::names::names_of;
use strewn_kits::rock::{FAMILIES, Family, limits};
use strewn_macros::properties;

use crate::properties::enum_hint;

/// A kind of stone of your own, for `StrewnRock.custom_family`: how it breaks, and how it looks.
///
/// A new one is granite. Its planes are in each piece's own space, so they turn as the piece is turned.
#[properties(core = Family)]
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct StrewnRockFamily {
    /// Setting this to the name of a shipped family replaces every number with that family's. It is not stored.
    #[var(set, get, hint = ENUM_SUGGESTION, hint_string = &enum_hint(names_of(FAMILIES)), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// The way that the beds dip, anticlockwise from +X as seen from above.
    #[export_group(name = "Breaking")]
    #[property(range = limits::BEARING, step = 0.1, degrees, core = bed_bearing_degrees)]
    bed_bearing: f64,

    /// 0 is level and 90 is upright.
    #[property(range = limits::DIP, step = 0.1, degrees, core = bed_dip_degrees)]
    bed_dip: f64,

    // The two lists are checked only when they are used, since the inspector adds an entry as zeros.
    /// From 1 to 16 thicknesses of 0.02 to 50 m, from the bottom up and then over again.
    #[property]
    bed_thicknesses: PackedFloat32Array,

    /// From 1 to 6 sets of cracks. Each is a bearing and a dip in degrees, as for the beds, and a spacing of 0.02 to 50 m.
    #[property]
    joints: PackedVector3Array,

    /// How the planes divide it: one of the `PATTERN_` constants.
    #[property(choices = [Blocks, Layers, Columns, Rubble])]
    pattern: i64,

    /// 0 is freshly broken. 1 is rounded, with open joints.
    #[property(range = limits::UNIT, step = 0.01)]
    weathering: f64,

    /// How far blocks are set in from each other.
    #[property(range = limits::UNIT, step = 0.01)]
    ledges: f64,

    /// From one pit or crystal to the next, on a piece 1.3 m across or more.
    #[export_group(name = "Look")]
    #[property(range = limits::PIT_CELL, step = 0.001, suffix = "m")]
    pit_cell: f64,

    /// The share of those cells that hold a pit.
    #[property(range = limits::UNIT, step = 0.01)]
    pits: f64,

    /// How strongly light and dark crystals show.
    #[property(range = limits::UNIT, step = 0.01)]
    speckle: f64,

    /// How strongly fine layers show along the beds.
    #[property(range = limits::UNIT, step = 0.01)]
    banding: f64,

    /// How much lichen grows on it.
    #[property(range = limits::UNIT, step = 0.01)]
    lichen: f64,

    /// The stone's main colour.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    color: Color,

    /// The colour of its other beds and patches.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    second_color: Color,

    /// The colour of the streaks that water leaves.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    stain_color: Color,

    /// The colour of its lichen.
    #[property(check = limits::UNIT, hint = COLOR_NO_ALPHA)]
    lichen_color: Color,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for StrewnRockFamily {
    fn init(base: Base<Resource>) -> Self {
        Self::from_core(base, &Family::default())
    }
}

#[godot_api]
impl StrewnRockFamily {
    /// Blocks between the beds and joints, each set in by its own amount.
    #[constant]
    const PATTERN_BLOCKS: i64 = 0;
    /// The same, but each bed is set in as a whole too, so that soft beds make ledges all round.
    #[constant]
    const PATTERN_LAYERS: i64 = 1;
    /// Prisms of about six sides, square to the beds, as wide as the first joint set is spaced.
    #[constant]
    const PATTERN_COLUMNS: i64 = 2;
    /// Lumps that part in any direction.
    #[constant]
    const PATTERN_RUBBLE: i64 = 3;

    #[func]
    fn get_copy_from(&self) -> GString {
        GString::new()
    }

    #[func]
    fn set_copy_from(&mut self, name: GString) {
        match Family::named(&name.to_string()) {
            Ok(family) => {
                self.copy_core(&family);
                self.base_mut().emit_changed();
            }
            Err(_) if name.is_empty() => {}
            Err(error) => godot_error!("StrewnRockFamily: copy_from: {error}."),
        }
    }
}
