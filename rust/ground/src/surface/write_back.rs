//! The marks that pieces and keep-outs leave on the ground. They change only its look, so nothing loops back to placement.

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3Swizzles};
use strewn_geometry::{Footprint, GroundEffect, Hash, LazyPiece, Rect, smoothstep};
use strewn_runtime::Cancel;
use strewn_scatter::place::{Forest, KeepOutIndex, Land, Placed, Placer, cover_at_depth, crown, crown_area};

use super::masks::{BoundMask, Names};
use super::samples::Samples;

/// Indices into [`Samples::maps`], in the order of [`super::DERIVED_MAPS`].
pub(super) const CANOPY: usize = 0;
pub(super) const CONIFERS: usize = 1;
pub(super) const CONTACT: usize = 2;
pub(super) const WORN: usize = 3;

/// The name by which a keep-out's `layers` mean the grass.
pub const GRASS_LAYER: &str = "grass";
/// On a grid with more sites than this for each point, a layer's crowns are estimated from its rules, and no piece is placed.
const MOST_SITES_A_POINT: f64 = 2.0;
/// The same on a grid with a longer step than this, in metres.
pub(super) const LONGEST_STEP: f64 = 8.0;
/// The farthest that a piece's marks reach from its pivot, in metres.
const MOST_REACH: f32 = 48.0;
/// Metres from a wall or a hand-placed piece over which the ground is shaded, and over which it is worn.
const OCCUPIED_REACH: [f64; 2] = [1.1, 3.0];

/// The sizes of a piece's marks, in metres.
struct Marks {
    /// The radius of its crown, and how much light the crown stops.
    crown: (f32, f32),
    /// Half of the ground that it stands on, along its own x and z. It is zero if it does not block.
    foot: Vec2,
    /// How far from its foot the ground is shaded.
    shade: f32,
    /// How far from its foot the ground is worn.
    wear: f32,
}

impl Marks {
    fn of(piece: &LazyPiece, scale: f32) -> Self {
        let Footprint { bounds, block_radius, .. } = piece.footprint;
        let (half, height) = (bounds.size().xz() * 0.5 * scale, bounds.max.y * scale);
        let foot = (half * 0.86).min(Vec2::splat(block_radius * scale));
        Self {
            crown: crown(piece, scale),
            foot,
            shade: if block_radius > 0.0 { (0.5 + height * 0.3).min(1.3) } else { 0.0 },
            wear: if piece.ground_effect == GroundEffect::Wear {
                (1.2 + foot.max_element() * 1.3).min(5.5)
            } else {
                0.0
            },
        }
    }

    fn reach(&self) -> f32 {
        let of_foot = if self.shade + self.wear > 0.0 { self.foot.length() + self.shade.max(self.wear) } else { 0.0 };
        of_foot.max(self.crown.0 * 1.2).min(MOST_REACH)
    }
}

/// A rule that places crowns.
struct CrownRule {
    /// Its index in its layer.
    index: usize,
    mask: BoundMask,
    /// The mean number of its crowns over a point, for each unit of its weight.
    depth: f32,
    /// The share of them that drop needles.
    needles: f32,
}

struct MarkingLayer {
    index: usize,
    reach: f64,
    crowns: Vec<CrownRule>,
}

/// One scatter's pieces.
pub(super) struct Scatter {
    placer: Placer,
    layers: Vec<MarkingLayer>,
}

/// Covers `value` by `share` of what is left of it.
fn cover(value: &mut f32, share: f32) {
    *value += (1.0 - *value) * share;
}

impl Scatter {
    /// None if the placer is for another terrain, as for a frame while a shared terrain is replaced.
    pub fn new(placer: &Placer, land: &Land, names: &mut Names) -> Option<Self> {
        // The placer may be a snapshot behind, and only this land's tiles are sure to have been read.
        let (mut placer, maps) = (placer.clone(), placer.land().maps.clone());
        placer.terrain().is_like(&land.terrain).then(|| placer.set_land(Land::new(land.terrain.clone(), maps)))?;
        let layers =
            placer.layers().enumerate().filter(|(_, layer)| layer.view.distance > 0.0).map(|(index, layer)| {
                let sites = (placer.density() / (layer.spacing * layer.spacing)) as f32;
                let (mut reach, mut crowns) = (0.0_f32, Vec::new());
                for (number, rule) in
                    layer.rules.iter().enumerate().filter(|&(number, _)| placer.can_grow(index, number))
                {
                    let pieces = || rule.variants.iter().filter(|piece| piece.members.is_empty());
                    reach = pieces().map(|piece| Marks::of(piece, rule.scale[1]).reach()).fold(reach, f32::max);
                    let area = |piece: &LazyPiece| crown_area(piece, rule.scale[0].midpoint(rule.scale[1]));
                    let total: f32 = pieces().map(|piece| area(piece)).sum();
                    if total > 0.0 && !placer.land().depends_on_rules(rule) {
                        let needles: f32 = pieces()
                            .filter(|piece| piece.ground_effect == GroundEffect::Needles)
                            .map(|piece| area(piece))
                            .sum();
                        let (mask, depth) = (
                            names.bind(&rule.mask(), Hash::new(placer.seed())),
                            total / pieces().count() as f32 * sites,
                        );
                        crowns.push(CrownRule { index: number, mask, depth, needles: needles / total });
                    }
                }
                MarkingLayer { index, reach: reach.into(), crowns }
            });
        let layers = layers.filter(|layer| layer.reach > 0.0).collect();
        Some(Self { placer, layers })
    }

    pub fn forest(&self) -> Option<Arc<Forest>> {
        self.placer.land().forest.clone()
    }

    /// How far from a point the terrain and the pieces can matter to its marks.
    pub fn margin(&self) -> f64 {
        self.layers.iter().map(|layer| layer.reach + self.placer.margin(layer.index)).fold(0.0, f64::max)
    }

    pub fn write(&self, samples: &mut Samples, cancel: &Cancel) {
        let step = samples.grid.step;
        for layer in &self.layers {
            let sites = step / self.placer.layer(layer.index).spacing;
            if step > LONGEST_STEP || sites * sites > MOST_SITES_A_POINT {
                layer.crowns.iter().for_each(|rule| estimate_crowns(&self.placer, layer.index, rule, samples));
            } else if let Some(rect) =
                samples.grid.rect().grown(layer.reach + step).clipped(self.placer.terrain().extent())
            {
                let marks = |candidate: &_| Marks::of(self.placer.piece(candidate), candidate.scale);
                for placed in self.placer.place(layer.index, rect, cancel, |candidate| marks(candidate).reach() > 0.0) {
                    stamp(&placed, self.placer.piece(&placed.candidate), samples);
                }
            }
        }
    }
}

fn estimate_crowns(placer: &Placer, layer: usize, rule: &CrownRule, samples: &mut Samples) {
    let mut weights = vec![placer.layer(layer).rules[rule.index].chance; samples.grid.len()];
    rule.mask.weigh(samples, &mut weights);
    for (index, weight) in weights.into_iter().enumerate() {
        let depth = rule.depth * placer.brushed(layer, rule.index, weight, samples.grid.point(index));
        if depth > 0.0 && samples.above_sea(index) > 0.0 {
            let share = cover_at_depth(depth);
            cover(&mut samples.maps[CANOPY][index], share);
            cover(&mut samples.maps[CONIFERS][index], share * rule.needles);
        }
    }
}

fn stamp(placed: &Placed, piece: &LazyPiece, samples: &mut Samples) {
    let (marks, step, pivot) =
        (Marks::of(piece, placed.candidate.scale), samples.grid.step as f32, placed.candidate.at);
    // A mark that is smaller than the grid's step is spread out and thinned.
    let (radius, shade) =
        (marks.crown.0.max(step), marks.crown.1 * (marks.crown.0 / step).min(1.0) * (marks.crown.0 / step).min(1.0));
    let sharpness = ((marks.foot.min_element() + marks.shade) / step).min(1.0);
    let (axis, middle) = (
        (placed.turn * glam::Vec3::X).xz().normalize_or(Vec2::X),
        piece.footprint.bounds.min.midpoint(piece.footprint.bounds.max),
    );
    let (is_built, is_conifer) =
        (piece.ground_effect == GroundEffect::Wear, piece.ground_effect == GroundEffect::Needles);
    let centre = if marks.crown.0 > 0.0 { Vec2::ZERO } else { middle.xz() * placed.candidate.scale };
    for (index, at) in samples.grid.points_in(Rect::around(pivot, marks.reach().max(step * 1.2).into())) {
        let offset = (at - pivot).as_vec2();
        if shade > 0.0 {
            let under = shade * smoothstep(radius * 1.2, radius * 0.55, offset.length());
            cover(&mut samples.maps[CANOPY][index], under);
            cover(&mut samples.maps[CONIFERS][index], if is_conifer { under } else { 0.0 });
        }
        if marks.shade + marks.wear > 0.0 {
            let local = (Vec2::new(offset.dot(axis), axis.perp_dot(offset)) - centre).abs();
            // Buildings are boxes, and rocks and trunks are ellipses.
            let outside = if is_built {
                (local - marks.foot).max(Vec2::ZERO).length()
            } else {
                local.length() * (1.0 - 1.0 / (local / marks.foot.max(Vec2::splat(0.01))).length().max(1.0))
            };
            if marks.shade > 0.0 {
                // On a steep slope a piece is sunk so far that it covers much less than its foot.
                let is_level = smoothstep(40.0, 22.0, samples.slopes[index]);
                cover(
                    &mut samples.maps[CONTACT][index],
                    smoothstep(marks.shade, -0.1, outside) * sharpness * sharpness * is_level,
                );
                samples.open[index] *= smoothstep(0.0, 0.3, outside);
            }
            if marks.wear > 0.0 {
                cover(
                    &mut samples.maps[WORN][index],
                    smoothstep(marks.wear, 0.0, outside) * (marks.wear / step).min(1.0),
                );
            }
        }
    }
}

/// Clears the grass, and shades the ground beside walls and hand-placed pieces.
pub(super) fn write_keep_outs(keep_outs: &KeepOutIndex, samples: &mut Samples) {
    let (grid, [shade, wear]) = (samples.grid, OCCUPIED_REACH);
    for keep_out in
        keep_outs.near(grid.rect().grown(wear)).filter(|own| grid.step <= LONGEST_STEP && own.applies_to(GRASS_LAYER))
    {
        let Some(clipped) = keep_out.clipped(grid.rect(), wear) else { continue };
        let is_level = |&(index, _): &(usize, DVec2)| {
            keep_out.heights.is_none_or(|[low, high]| (low..=high).contains(&samples.heights[index]))
        };
        for (index, at) in grid.points_in(keep_out.bounds().grown(wear)).filter(is_level).collect::<Vec<_>>() {
            let clearance = clipped.clearance(at) as f32;
            samples.open[index] *= smoothstep(0.0, keep_out.softness.max(0.4) as f32, clearance);
            if keep_out.is_occupied {
                cover(&mut samples.maps[CONTACT][index], smoothstep(shade as f32, -0.1, clearance) * 0.8);
                // A building is lived in, and a tree or a boulder is not.
                let is_building = keep_out.bounds().size().min_element() > 4.0 && keep_out.heights.is_some();
                cover(
                    &mut samples.maps[WORN][index],
                    if is_building { smoothstep(wear as f32, 0.0, clearance) } else { 0.0 },
                );
            }
        }
    }
}
