//! `StrewnRockFamily`.

use godot::prelude::*;
use strewn_kits::rock::{FAMILIES, Family, Joint, Pattern, limits};

use crate::convert::{self, widened};
use crate::properties::{OneOf, setters};

/// A kind of stone of your own, for `StrewnRock.custom_family`: how it breaks, and how it looks.
///
/// A new one is granite. Its planes are in each piece's own space, so they turn as the piece is turned.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct StrewnRockFamily {
    /// Setting this to the name of a shipped family replaces every number with that family's. It is not stored.
    #[var(set, get, hint = ENUM_SUGGESTION, hint_string = &FAMILIES.map(|(name, _)| name).join(","), usage_flags = [EDITOR])]
    copy_from: PhantomVar<GString>,

    /// The way that the beds dip, anticlockwise from +X as seen from above.
    #[export_group(name = "Breaking")]
    #[export(range = (-360.0, 360.0, 0.1, degrees))]
    #[var(set)]
    bed_bearing: f64,

    /// 0 is level and 90 is upright.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    bed_dip: f64,

    /// From 1 to 16 thicknesses of 0.02 to 50 m, from the bottom up and then over again.
    #[export]
    #[var(set)]
    bed_thicknesses: PackedFloat32Array,

    /// From 1 to 6 sets of cracks. Each is a bearing and a dip in degrees, as for the beds, and a spacing of 0.02 to 50 m.
    #[export]
    #[var(set)]
    joints: PackedVector3Array,

    /// How the planes divide it: one of the `PATTERN_` constants.
    #[export(enum = (Blocks, Layers, Columns, Rubble))]
    #[var(set)]
    pattern: i64,

    /// 0 is freshly broken. 1 is rounded, with open joints.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    weathering: f64,

    /// How far blocks are set in from each other.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    ledges: f64,

    /// From one pit or crystal to the next, on a piece 1.3 m across or more.
    #[export_group(name = "Look")]
    #[export(range = (0.002, 1.0, 0.001, suffix = "m"))]
    #[var(set)]
    pit_cell: f64,

    /// The share of those cells that hold a pit.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    pits: f64,

    /// How strongly light and dark crystals show.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    speckle: f64,

    /// How strongly fine layers show along the beds.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    banding: f64,

    /// How much lichen grows on it.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    lichen: f64,

    /// The stone's main colour.
    #[export(color_no_alpha)]
    #[var(set)]
    color: Color,

    /// The colour of its other beds and patches.
    #[export(color_no_alpha)]
    #[var(set)]
    second_color: Color,

    /// The colour of the streaks that water leaves.
    #[export(color_no_alpha)]
    #[var(set)]
    stain_color: Color,

    /// The colour of its lichen.
    #[export(color_no_alpha)]
    #[var(set)]
    lichen_color: Color,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for StrewnRockFamily {
    fn init(base: Base<Resource>) -> Self {
        let mut family = Self {
            copy_from: PhantomVar::default(),
            bed_bearing: 0.0,
            bed_dip: 0.0,
            bed_thicknesses: PackedArray::new(),
            joints: PackedArray::new(),
            pattern: 0,
            weathering: 0.0,
            ledges: 0.0,
            pit_cell: 0.0,
            pits: 0.0,
            speckle: 0.0,
            banding: 0.0,
            lichen: 0.0,
            color: Color::BLACK,
            second_color: Color::BLACK,
            stain_color: Color::BLACK,
            lichen_color: Color::BLACK,
            base,
        };
        family.fill(&Family::default());
        family
    }
}

setters! {
    impl StrewnRockFamily {
        set_bed_bearing(bed_bearing: f64) in limits::BEARING;
        set_bed_dip(bed_dip: f64) in limits::DIP;
        set_bed_thicknesses(bed_thicknesses: PackedFloat32Array);
        set_joints(joints: PackedVector3Array);
        set_pattern(pattern: i64) in OneOf(&["blocks", "layers", "columns", "rubble"]);
        set_weathering(weathering: f64) in limits::UNIT;
        set_ledges(ledges: f64) in limits::UNIT;
        set_pit_cell(pit_cell: f64) in limits::PIT_CELL;
        set_pits(pits: f64) in limits::UNIT;
        set_speckle(speckle: f64) in limits::UNIT;
        set_banding(banding: f64) in limits::UNIT;
        set_lichen(lichen: f64) in limits::UNIT;
        set_color(color: Color) in limits::UNIT;
        set_second_color(second_color: Color) in limits::UNIT;
        set_stain_color(stain_color: Color) in limits::UNIT;
        set_lichen_color(lichen_color: Color) in limits::UNIT;
    }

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
                self.fill(&family);
                self.edited("copy_from");
            }
            Err(_) if name.is_empty() => {}
            Err(error) => godot_error!("StrewnRockFamily: copy_from: {error}."),
        }
    }
}

impl StrewnRockFamily {
    fn edited(&mut self, _property: &str) {
        self.base_mut().emit_changed();
    }

    fn fill(&mut self, family: &Family) {
        let color = |[r, g, b]: [f32; 3]| Color::from_rgb(r, g, b);
        self.bed_bearing = widened(family.bed_bearing_degrees);
        self.bed_dip = widened(family.bed_dip_degrees);
        self.bed_thicknesses = family.bed_thicknesses[..].into();
        self.joints = family
            .joints
            .iter()
            .map(|joint| Vector3::new(joint.bearing_degrees, joint.dip_degrees, joint.spacing))
            .collect();
        self.pattern = family.pattern as i64;
        self.weathering = widened(family.weathering);
        self.ledges = widened(family.ledges);
        self.pit_cell = widened(family.pit_cell);
        self.pits = widened(family.pits);
        self.speckle = widened(family.speckle);
        self.banding = widened(family.banding);
        self.lichen = widened(family.lichen);
        self.color = color(family.color);
        self.second_color = color(family.second_color);
        self.stain_color = color(family.stain_color);
        self.lichen_color = color(family.lichen_color);
    }

    /// Its lists are not checked until they are used, since the inspector adds an entry as zeros.
    pub(super) fn read(&self) -> Family {
        let joint = |row: &Vector3| Joint { bearing_degrees: row.x, dip_degrees: row.y, spacing: row.z };
        Family {
            bed_bearing_degrees: self.bed_bearing as f32,
            bed_dip_degrees: self.bed_dip as f32,
            bed_thicknesses: self.bed_thicknesses.to_vec(),
            joints: self.joints.as_slice().iter().map(joint).collect(),
            pattern: Pattern::ALL[self.pattern as usize],
            weathering: self.weathering as f32,
            ledges: self.ledges as f32,
            pit_cell: self.pit_cell as f32,
            pits: self.pits as f32,
            speckle: self.speckle as f32,
            banding: self.banding as f32,
            lichen: self.lichen as f32,
            color: convert::rgb(self.color).into(),
            second_color: convert::rgb(self.second_color).into(),
            stain_color: convert::rgb(self.stain_color).into(),
            lichen_color: convert::rgb(self.lichen_color).into(),
        }
    }
}
