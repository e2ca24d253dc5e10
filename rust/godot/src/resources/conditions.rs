//! The properties that say where something applies, which scatter rules, ground materials and grass share.

/// Declares a resource with `#[properties]`: the first fields, then the conditions, then the other fields. It gets a `mask` method.
macro_rules! resource_with_conditions {
    ($(#[$($attribute:tt)*])* pub struct $name:ident { $($before:tt)* } conditions { $($after:tt)* }) => {
        $(#[$($attribute)*])*
        pub struct $name {
            $($before)*

            /// While this is off, it is left out, as if it had been deleted. The Strewn panel's Mute button sets it.
            #[property(default = true)]
            enabled: bool,

            /// While this is off, it is not drawn. A scatter's pieces are still placed and solid. It is not saved. The Strewn
            /// panel's Solo button sets it.
            #[property(default = true, usage = NONE)]
            visible: bool,

            /// It applies in any of these biomes of the terrain. Empty is anywhere.
            #[property]
            biomes: PackedStringArray,

            /// For each named map, the range of values that it needs, as a Vector2 from 0 to 1. A name is one of the scatter's `maps`, a
            /// map or a biome of the terrain, or `road`, `road_distance`, `water`, `water_distance`, `pad_distance`, `wetness`,
            /// `curvature`, `sunlight`, `altitude`, `canopy` or `forest_edge`.
            #[property(hint = TYPE_STRING("4:;5:"))]
            maps: Table,

            /// The width of the soft edge on each range in `maps`.
            #[property(default = 0.1, range = limits::UNIT, step = 0.001)]
            map_softness: f64,

            /// The gentlest slope that it applies to.
            #[export_group(name = "Slope", prefix = "slope_")]
            #[property(range = limits::SLOPE, step = 0.1, degrees)]
            slope_min: f64,

            /// The steepest slope that it applies to. Only meshes have more than 90, and a ceiling has 180.
            #[property(default = 90.0, range = limits::SLOPE, step = 0.1, degrees)]
            slope_max: f64,

            /// The width of the soft edge at each end of the slopes.
            #[property(default = 5.0, range = limits::SLOPE, step = 0.1, degrees)]
            slope_softness: f64,

            /// The lowest ground that it applies to.
            #[export_group(name = "Height", prefix = "height_")]
            #[property(default = limits::HEIGHT.min, range = limits::HEIGHT, step = 0.01, hide_slider, suffix = "m")]
            height_min: f64,

            /// The highest ground that it applies to.
            #[property(default = limits::HEIGHT.max, range = limits::HEIGHT, step = 0.01, hide_slider, suffix = "m")]
            height_max: f64,

            /// The least height above the sea that it applies to. It does nothing at 0, or on a terrain that has no sea.
            #[property(range = limits::HEIGHT_SOFTNESS, step = 0.01, exp, suffix = "m")]
            height_above_sea: f64,

            /// The width of the soft edge at each end of the heights.
            #[property(default = 5.0, range = limits::HEIGHT_SOFTNESS, step = 0.01, exp, suffix = "m")]
            height_softness: f64,

            /// The share of the ground that its patches of noise cover. At 1 it ignores patches.
            #[export_group(name = "Patches", prefix = "patch_")]
            #[property(default = 1.0, range = limits::UNIT, step = 0.001)]
            patch_cover: f64,

            /// About how wide a patch and the gap beside it are together.
            #[property(default = 60.0, range = limits::PATCH_SIZE, step = 0.1, exp, suffix = "m")]
            patch_size: f64,

            /// The share of the ground that is the soft edge of a patch.
            #[property(default = 0.2, range = limits::UNIT, step = 0.001)]
            patch_softness: f64,

            /// Rules with the same seed and size share their patches, in any layer. That puts undergrowth under groves.
            #[property]
            patch_seed: i64,

            /// Keeps to the ground between the patches instead. That puts flowers in clearings.
            #[property]
            patch_inverted: bool,

            $($after)*
        }

        impl $name {
            /// Its conditions, as plain data.
            fn mask(&self) -> Result<strewn_scatter::rules::Mask, String> {
                use strewn_scatter::limits::{GROUND_SLOPE, HEIGHT};
                use strewn_scatter::rules::{Band, Mask, Patch};
                Ok(Mask {
                    biomes: self.biomes.as_slice().iter().filter(|name| !name.is_empty()).map(GString::to_string).collect(),
                    slope: Band::within(GROUND_SLOPE, self.slope_min, self.slope_max, self.slope_softness),
                    height: Band::within(HEIGHT, self.height_min, self.height_max, self.height_softness),
                    above_sea: self.height_above_sea as f32,
                    maps: $crate::resources::conditions::map_bands(&self.maps, self.map_softness)?,
                    patch: (self.patch_cover < 1.0).then_some(Patch {
                        seed: self.patch_seed as u64,
                        size: self.patch_size,
                        cover: self.patch_cover as f32,
                        softness: self.patch_softness as f32,
                        inverted: self.patch_inverted,
                    }),
                })
            }
        }
    };
}

use std::collections::BTreeMap;

use godot::prelude::*;
pub(super) use resource_with_conditions;
use strewn_scatter::limits::UNIT;
use strewn_scatter::rules::{Band, Mask};

use crate::properties::named_values;
use crate::untyped_properties::Table;

pub(super) fn map_bands(maps: &Table, softness: f64) -> Result<BTreeMap<String, Band>, String> {
    let band = |(name, range): (String, Vector2)| {
        if range.x > range.y {
            return Err(format!("maps[\"{name}\"] is {range}: its x is the least value, and cannot be above its y"));
        }
        Ok((name, Band::within(UNIT, range.x.into(), range.y.into(), softness)))
    };
    named_values::<Vector2>("maps", maps, UNIT)?.into_iter().map(band).collect()
}

/// Refuses a mask whose slopes or heights are the wrong way round.
pub(super) fn in_order(mask: Mask) -> Result<Mask, String> {
    match [("slope", mask.slope), ("height", mask.height)].into_iter().find(|(_, band)| band.min > band.max) {
        Some((field, Band { min, max, .. })) => {
            Err(format!("{field}_min ({min}) is above {field}_max ({max}). Swap them"))
        }
        None => Ok(mask),
    }
}
