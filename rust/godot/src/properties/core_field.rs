//! Conversions between a property's type and that of the same field in an engine-free struct.

use std::collections::BTreeMap;

use godot::prelude::*;
use strewn_geometry::{LeafCycle, names};
use strewn_kits::plant::Habit;
use strewn_kits::plant::picture::{Row, Tile};
use strewn_kits::rock::{Joint, Pattern};
use strewn_kits::rooms::{Operation, Primitive};

use crate::convert::widened;
use crate::untyped_properties::Table;

/// A property type that can hold a `T`. The property's setter has checked the value, so converting cannot fail.
pub trait CoreField<T> {
    fn from_core(core: &T) -> Self;
    fn to_core(&self) -> T;
}

macro_rules! core_fields {
    ($($property:ty, $core:ty: $from:expr, $to:expr;)*) => {$(
        impl CoreField<$core> for $property {
            fn from_core(core: &$core) -> Self {
                let convert: fn(&$core) -> Self = $from;
                convert(core)
            }

            fn to_core(&self) -> $core {
                let convert: fn(&Self) -> $core = $to;
                convert(self)
            }
        }
    )*};
}

core_fields! {
    bool, bool: |&flag| flag, |&flag| flag;
    f64, f32: |&number| widened(number), |&number| number as f32;
    i64, u32: |&count| count.into(), |&count| count as u32;
    i64, Pattern: |&pattern| pattern as i64, |&index| Pattern::ALL[index as usize];
    i64, Primitive: |&shape| shape as i64, |&index| Primitive::ALL[index as usize];
    i64, Operation: |&operation| operation as i64, |&index| Operation::ALL[index as usize];
    Color, [f32; 3]: |&[r, g, b]| Color::from_rgb(r, g, b), |color| [color.r, color.g, color.b];
    Vector3, [f32; 3]: |&axes| Vector3::from_array(axes), |vector| vector.to_array();
    Vector4i, [u32; 4]:
        |counts| Vector4i::from_array(counts.map(|count| count as i32)),
        |vector| vector.to_array().map(|count| count as u32);
    Vector2i, [u32; 2]: |&[x, y]| Vector2i::new(x as i32, y as i32), |vector| [vector.x as u32, vector.y as u32];
    GString, Option<LeafCycle>:
        |cycle| cycle.map_or("auto".into(), |cycle| name_of(&cycle, &LeafCycle::NAMED)),
        |name| names::find("", &name.to_string(), LeafCycle::NAMED).ok();
    GString, String: |text| text.into(), GString::to_string;
    GString, Habit: |habit| name_of(habit, &Habit::NAMED), |name| value_of(name, &Habit::NAMED);
    GString, Row: |row| name_of(row, &Row::NAMED), |name| value_of(name, &Row::NAMED);
    GString, Tile: |tile| name_of(tile, &Tile::NAMED), |name| value_of(name, &Tile::NAMED);
    GString, Option<Tile>:
        |tile| tile.map_or("none".into(), |tile| name_of(&tile, &Tile::NAMED)),
        |name| names::find("", &name.to_string(), Tile::NAMED).ok();
    PackedFloat32Array, Vec<f32>: |numbers| numbers[..].into(), |numbers| numbers.to_vec();
    PackedStringArray, Vec<String>:
        |texts| texts.iter().map(GString::from).collect(),
        |texts| texts.as_slice().iter().map(GString::to_string).collect();
    PackedVector3Array, Vec<Joint>:
        |joints| joints.iter().map(|joint| Vector3::new(joint.bearing_degrees, joint.dip_degrees, joint.spacing)).collect(),
        |rows| rows.as_slice().iter().map(|row| Joint { bearing_degrees: row.x, dip_degrees: row.y, spacing: row.z }).collect();
    Table, BTreeMap<String, String>:
        |entries| entries.iter().map(|(key, text)| (key.to_variant(), text.to_variant())).collect(),
        |table| table.0.iter_shared().map(|(key, text)| (key.to_string(), text.to_string())).collect();
}

fn name_of<T: PartialEq>(value: &T, choices: &[(&str, T)]) -> GString {
    choices.iter().find(|(_, choice)| choice == value).map_or("", |(name, _)| name).into()
}

fn value_of<T: Copy>(name: &GString, choices: &[(&str, T)]) -> T {
    names::find("", &name.to_string(), choices.iter().copied()).unwrap_or(choices[0].1)
}
