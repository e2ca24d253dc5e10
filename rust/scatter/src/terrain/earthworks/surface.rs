//! The height of reshaped ground at one place.
//!
//! Each feature holds the ground to its own height on its surface, and lets it differ by more and more across its bank.
//! So a bank is as wide as the cut or fill needs, has no crease, and leaves the ground past it exactly as it was.

use glam::DVec2;
use strewn_geometry::{lerp, smoothstep};

use super::{Nearby, PadKind, WaterMark};

/// The widest that the bank of a road or a river is, in metres.
pub(super) const BANK: f32 = 10.0;
/// The slope at which a bank starts.
const BANK_SLOPE: f32 = 0.6;
/// Metres from the water up to the bank that holds it where the ground is lower.
const LEVEE: f32 = 0.25;
/// Metres from a bridge's deck down to the ground under it, at least.
const DECK_GAP: f32 = 0.12;

/// How far the ground may be from a feature's height at `past` metres onto a `bank`.
fn allowance(past: f32, bank: f32, slope: f32) -> f32 {
    if past < bank { slope * past.max(0.0) / (1.0 - past / bank) } else { f32::INFINITY }
}

/// `ground`, smoothly limited to within `allowance` of `target`.
fn held(ground: f32, target: f32, allowance: f32) -> f32 {
    let gap = ground - target;
    match allowance {
        f32::INFINITY => ground,
        0.0 => target,
        _ => target + gap * allowance / (allowance * allowance + gap * gap).sqrt(),
    }
}

/// `ground`, cut down to the water's bed and to banks of this `slope`.
fn cut(ground: f32, water: &WaterMark, slope: f32) -> f32 {
    let bed = water.level - water.depth;
    if ground > bed { held(ground, bed, allowance(water.edge, BANK, slope)) } else { ground }
}

/// A weighted mean of heights.
#[derive(Default)]
struct Blend {
    datum: Option<f32>,
    sum: f32,
    total: f32,
}

impl Blend {
    fn add(&mut self, height: f32, weight: f32) {
        if weight > 0.0 {
            self.sum += weight * (height - *self.datum.get_or_insert(height));
            self.total += weight;
        }
    }

    /// Adds what a feature makes of `ground`. The nearer its surface is, the more it counts.
    fn add_bank(&mut self, ground: f32, target: f32, past: f32, bank: f32, priority: f32) {
        let (past, bank) = (past.max(0.0), bank.max(1e-3));
        let weight = priority * (1.0 - past / bank).max(0.0) / (past * past + 1e-4);
        self.add(held(ground, target, allowance(past, bank, BANK_SLOPE)), weight);
    }

    fn mean(&self) -> Option<f32> {
        self.datum.map(|datum| datum + self.sum / self.total)
    }
}

impl Nearby<'_> {
    /// The height at `at`, where the unshaped height is `ground`. It is NaN in a hole. `step` is the spacing of the
    /// lattice, by which level surfaces are widened so that they are level between its vertices too.
    pub(super) fn height(self, at: DVec2, ground: f32, step: f32, sea_level: Option<f32>) -> f32 {
        let water = self.water(at).filter(|water| water.edge < BANK);
        let ground = water.map_or(ground, |water| {
            let is_at_sea = sea_level.is_some_and(|sea| water.level < sea + LEVEE);
            let rim = (water.edge * 0.4).min(LEVEE) - allowance(water.edge.abs() - 2.0, BANK - 2.0, BANK_SLOPE);
            cut(ground, &water, BANK_SLOPE).max(if is_at_sea {
                f32::MIN
            } else {
                water.level + rim.min(LEVEE) - water.depth
            })
        });

        // The roads on the ground, and the bridges.
        let mut roads = [(); 2].map(|()| (f32::INFINITY, Blend::default()));
        for (line, _) in self.road_lines() {
            let (nearest, (edge, heights)) = (line.nearest(at), &mut roads[usize::from(line.is_bridge)]);
            *edge = edge.min(nearest.edge);
            heights.add(nearest.height, line.weight(&nearest, BANK + 2.0 * step));
        }
        let [(edge, road), (deck_edge, deck)] = roads.map(|(edge, heights)| (edge - 0.8 * step, heights.mean()));
        let ground = deck
            .map(|deck| deck - DECK_GAP)
            .filter(|&under| ground > under)
            .map_or(ground, |under| held(ground, under, allowance(deck_edge, BANK, BANK_SLOPE)));

        let mut blend = Blend::default();
        let mut level_edge = edge;
        if let Some(road) = road {
            blend.add_bank(ground, road, edge, BANK, 1.0);
        }
        for pad in self.pads() {
            let edge = pad.edge(at);
            match pad.kind {
                // A vertex that is NaN takes the quads round it.
                PadKind::Hole if edge < -(step / 2.0).min(pad.size.min_element() / 2.0 - 0.71 * step) => {
                    return f32::NAN;
                }
                PadKind::Hole | PadKind::Field => {}
                PadKind::Level => {
                    let past = edge - 1.42 * step;
                    level_edge = level_edge.min(past);
                    blend.add_bank(ground, pad.height, past, pad.bank, 1.0 + 1e3 * smoothstep(0.0, -step, past));
                }
            }
        }
        let height = blend.mean().unwrap_or(ground);
        // Fill stays out of the water, apart from the surface of a ford or a quay.
        water.map_or(height, |water| {
            lerp(height, cut(height, &water, 2.0).max(ground.min(height)), smoothstep(0.0, 1.5, level_edge))
        })
    }
}
