//! Samples where the selected rule can grow, on a worker, for the overlay in the 3D view.

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::{Rect, to_byte};
use strewn_ground::surface::Surface;
use strewn_runtime::Cancel;
use strewn_scatter::place::Placer;

/// Points along a side of one level. `editor/overlay.gdshader` has the same number.
pub const SIDE: usize = 128;
/// Each level's points are this many times as far apart as the finest's.
pub const LEVELS: [f64; 3] = [1.0, 4.0, 16.0];

/// What is shown.
#[derive(Clone)]
pub enum Subject {
    /// The rule with these keys, of its layer and itself. A rule key of 0 is the whole layer.
    Rule(Arc<Placer>, [u32; 2]),
    /// The material with that name, or with `true` the kind of grass.
    Cover(Arc<Surface>, String, bool),
    /// A named map.
    Map(Arc<Placer>, String),
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rule(a, keys), Self::Rule(b, other)) => Arc::ptr_eq(a, b) && keys == other,
            (Self::Cover(a, name, is_grass), Self::Cover(b, other, is_too)) => {
                Arc::ptr_eq(a, b) && (name, is_grass) == (other, is_too)
            }
            (Self::Map(a, name), Self::Map(b, other)) => Arc::ptr_eq(a, b) && name == other,
            _ => false,
        }
    }
}

impl Subject {
    /// One byte for each point of each level, in rows. Every level has its middle at `centre`.
    pub fn sample(&self, centre: DVec2, step: f64, cancel: &Cancel) -> Vec<u8> {
        let level =
            |scale: f64| self.level(Rect::around(centre, step * scale * SIDE as f64 / 2.0), step * scale, cancel);
        LEVELS.into_iter().flat_map(level).map(to_byte).collect()
    }

    fn level(&self, rect: Rect, step: f64, cancel: &Cancel) -> Vec<f32> {
        let point = |index: usize| rect.min + (DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) * step;
        let points: Vec<DVec2> = (0..SIDE * SIDE).map(point).collect();
        let values = match self {
            Self::Rule(placer, [layer_key, rule_key]) => {
                placer.layers().position(|own| u32::from(own.key) == *layer_key).map(|layer| {
                    let rules = placer.layer(layer).rules.iter().enumerate();
                    let rules: Vec<_> =
                        rules.filter(|(_, own)| [0, own.key].contains(rule_key)).map(|(index, _)| index).collect();
                    placer.suitability(layer, &rules, rect, &points, cancel)
                })
            }
            Self::Cover(surface, name, is_grass) => {
                Some(surface.shares(name, *is_grass, (points[0], step, SIDE), cancel))
            }
            Self::Map(placer, name) => {
                let map = placer.land().maps.iter().find(|own| own.name == *name);
                map.map(|map| points.iter().map(|&at| map.value(at)).collect())
            }
        };
        values.unwrap_or_else(|| vec![0.0; points.len()])
    }
}
