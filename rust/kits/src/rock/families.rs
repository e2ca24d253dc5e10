//! The built-in stone families. Beds are strata, and joints are sets of parallel cracks, as in geology.

use strewn_geometry::names::{self, UnknownName};

use super::{Family, Joint, Pattern};

type Constructor = fn() -> Family;

/// Each family's name and constructor.
pub const FAMILIES: [(&str, Constructor); 6] = [
    ("granite", granite),
    ("plug_basalt", plug_basalt),
    ("sandstone", sandstone),
    ("limestone", limestone),
    ("slate", slate),
    ("clinker", clinker),
];

impl Family {
    /// The built-in family of that name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        names::find("family", name, FAMILIES).map(|make| make())
    }
}

impl Default for Family {
    fn default() -> Self {
        granite()
    }
}

fn joints(rows: &[[f32; 3]]) -> Vec<Joint> {
    rows.iter()
        .map(|&[bearing_degrees, dip_degrees, spacing]| Joint { bearing_degrees, dip_degrees, spacing })
        .collect()
}

fn granite() -> Family {
    Family {
        bed_bearing_degrees: 40.0,
        bed_dip_degrees: 12.0,
        bed_thicknesses: vec![1.3, 0.9, 1.7, 1.1],
        joints: joints(&[[22.0, 82.0, 1.3], [108.0, 76.0, 1.6]]),
        pattern: Pattern::Blocks,
        weathering: 0.75,
        ledges: 0.55,
        pit_cell: 0.04,
        pits: 0.03,
        speckle: 1.0,
        banding: 0.0,
        lichen: 0.5,
        color: [0.5, 0.495, 0.485],
        second_color: [0.55, 0.51, 0.475],
        stain_color: [0.33, 0.31, 0.29],
        lichen_color: [0.5, 0.53, 0.41],
    }
}

fn plug_basalt() -> Family {
    Family {
        bed_bearing_degrees: 200.0,
        bed_dip_degrees: 6.0,
        bed_thicknesses: vec![2.6, 3.8, 3.0],
        joints: joints(&[[10.0, 90.0, 0.7], [70.0, 90.0, 0.7], [130.0, 90.0, 0.7]]),
        pattern: Pattern::Columns,
        weathering: 0.25,
        ledges: 0.7,
        pit_cell: 0.055,
        pits: 0.2,
        speckle: 0.25,
        banding: 0.15,
        lichen: 0.2,
        color: [0.31, 0.315, 0.32],
        second_color: [0.37, 0.355, 0.335],
        stain_color: [0.33, 0.26, 0.2],
        lichen_color: [0.52, 0.54, 0.46],
    }
}

fn sandstone() -> Family {
    Family {
        bed_bearing_degrees: 120.0,
        bed_dip_degrees: 5.0,
        bed_thicknesses: vec![0.55, 0.25, 0.8, 0.35, 0.2, 0.65],
        joints: joints(&[[18.0, 87.0, 1.9], [103.0, 85.0, 2.4]]),
        pattern: Pattern::Layers,
        weathering: 0.6,
        ledges: 0.6,
        pit_cell: 0.03,
        pits: 0.1,
        speckle: 0.4,
        banding: 1.0,
        lichen: 0.0,
        color: [0.58, 0.405, 0.31],
        second_color: [0.63, 0.5, 0.395],
        stain_color: [0.33, 0.25, 0.225],
        lichen_color: [0.6, 0.62, 0.5],
    }
}

fn limestone() -> Family {
    Family {
        bed_bearing_degrees: 300.0,
        bed_dip_degrees: 9.0,
        bed_thicknesses: vec![0.9, 0.45, 1.2, 0.6],
        joints: joints(&[[32.0, 88.0, 0.95], [115.0, 84.0, 1.3]]),
        pattern: Pattern::Layers,
        weathering: 0.5,
        ledges: 0.5,
        pit_cell: 0.07,
        pits: 0.1,
        speckle: 0.1,
        banding: 0.5,
        lichen: 0.2,
        color: [0.59, 0.585, 0.555],
        second_color: [0.64, 0.61, 0.53],
        stain_color: [0.36, 0.37, 0.37],
        lichen_color: [0.62, 0.55, 0.36],
    }
}

fn slate() -> Family {
    Family {
        bed_bearing_degrees: 25.0,
        bed_dip_degrees: 58.0,
        bed_thicknesses: vec![0.2, 0.34, 0.14, 0.28, 0.42],
        joints: joints(&[[112.0, 84.0, 2.6], [200.0, 42.0, 4.2]]),
        pattern: Pattern::Layers,
        weathering: 0.05,
        ledges: 0.8,
        pit_cell: 0.03,
        pits: 0.0,
        speckle: 0.1,
        banding: 0.8,
        lichen: 0.12,
        color: [0.335, 0.348, 0.362],
        second_color: [0.42, 0.428, 0.43],
        stain_color: [0.43, 0.35, 0.28],
        lichen_color: [0.6, 0.64, 0.56],
    }
}

fn clinker() -> Family {
    Family {
        bed_bearing_degrees: 70.0,
        bed_dip_degrees: 20.0,
        bed_thicknesses: vec![0.6, 0.8],
        joints: joints(&[[50.0, 70.0, 0.55], [160.0, 65.0, 0.6]]),
        pattern: Pattern::Rubble,
        weathering: 0.85,
        ledges: 1.0,
        pit_cell: 0.075,
        pits: 0.9,
        speckle: 0.3,
        banding: 0.0,
        lichen: 0.0,
        color: [0.27, 0.25, 0.245],
        second_color: [0.355, 0.27, 0.24],
        stain_color: [0.17, 0.16, 0.16],
        lichen_color: [0.55, 0.55, 0.5],
    }
}
