//! A world's instance of its sky, whose shadows and screen effects follow the quality.

use godot::classes::directional_light_3d::ShadowMode;
use godot::prelude::*;
use strewn_scatter::quality::Quality;

/// The properties that the quality changes.
const SETTINGS: [&str; 5] = [
    "directional_shadow_max_distance",
    "directional_shadow_mode",
    "directional_shadow_split_1",
    "ambient_occlusion",
    "forest_mist",
];
/// The share of the shadows' reach that the first of two cascades has.
const FIRST_OF_TWO_CASCADES: f32 = 0.14;

pub struct Lighting {
    pub root: InstanceId,
    /// Each node's settings, as its scene has them.
    authored: Vec<(InstanceId, &'static str, Variant)>,
}

impl Lighting {
    pub fn new(root: &Gd<Node>) -> Self {
        let under = root.find_children_ex("*").owned(false).done();
        let settings = |node: Gd<Node>| SETTINGS.map(|name| (node.instance_id(), name, node.get(name)));
        let all = [root.clone()].into_iter().chain(under.iter_shared()).flat_map(settings);
        Self { root: root.instance_id(), authored: all.filter(|(.., value)| !value.is_nil()).collect() }
    }

    pub fn set_quality(&self, quality: Quality) {
        for (id, name, authored) in &self.authored {
            let value = match *name {
                "directional_shadow_max_distance" => {
                    (authored.try_to::<f32>().unwrap_or_default() * quality.distance_scale()).to_variant()
                }
                _ if quality.has_full_lighting() => authored.clone(),
                "directional_shadow_mode" => {
                    authored.try_to::<i32>().unwrap_or_default().min(ShadowMode::PARALLEL_2_SPLITS.ord()).to_variant()
                }
                "directional_shadow_split_1" => FIRST_OF_TWO_CASCADES.to_variant(),
                "ambient_occlusion" => false.to_variant(),
                _ => 0.0.to_variant(),
            };
            Gd::<Node>::try_from_instance_id(*id).into_iter().for_each(|mut node| node.set(*name, &value));
        }
    }
}
