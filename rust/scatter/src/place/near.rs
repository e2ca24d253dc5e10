//! A rule's `near` condition, which keeps its pieces within a range of distances from those of coarser layers.

use glam::DVec2;
use strewn_geometry::{Rect, smoothstep};
use strewn_runtime::Cancel;

use super::{Candidate, Placer, spacing};
use crate::rules::{Layer, Rule};

/// The share of a range, at its far end, over which pieces thin out.
const SOFT_SHARE: f32 = 0.4;

/// One entry of a rule's `near`, resolved for one table of rules.
pub(super) struct Near {
    /// The index of a coarser layer.
    pub layer: usize,
    /// The indices of its rules that have the name.
    rules: Vec<usize>,
    /// The least and the greatest distance.
    pub range: [f32; 2],
}

impl Near {
    /// `missing` is called for each name that no rule of the `coarser` layers has.
    pub fn all(rule: &Rule, coarser: &[Layer], mut missing: impl FnMut(&str)) -> Vec<Self> {
        let mut all = Vec::new();
        for (name, &range) in &rule.near {
            let count = all.len();
            for (layer, own) in coarser.iter().enumerate() {
                let rules: Vec<usize> = (0..own.rules.len()).filter(|&rule| own.rules[rule].name == *name).collect();
                all.extend((!rules.is_empty()).then_some(Self { layer, rules, range }));
            }
            if all.len() == count {
                missing(name);
            }
        }
        all
    }
}

/// The pieces that the rules of one layer are near, round one rectangle: a list for each coarser layer, in order of x.
#[derive(Default)]
pub(super) struct Anchors(Vec<Vec<(DVec2, usize)>>);

impl Anchors {
    /// A piece that a game has removed still counts, so that felling a tree moves nothing round it.
    pub fn gather(placer: &Placer, layer: usize, rect: Rect, cancel: &Cancel) -> Self {
        let entries = || placer.lattices[layer].near.iter().flatten();
        let of_layer = |target: usize| {
            let own = || entries().filter(|near| near.layer == target);
            let Some(reach) = own().map(|near| near.range[1]).reduce(f32::max) else { return Vec::new() };
            let rect = rect.grown(f64::from(reach) + 0.01);
            let kept_out = placer.kept_out(target, rect);
            let is_anchor = |piece: &Candidate| own().any(|near| near.rules.contains(&piece.rule)) && !kept_out(piece);
            let mut found = Vec::new();
            let survivors = spacing::survivors(placer, target, rect, cancel, is_anchor);
            placer.snap_all(&survivors, |placed| found.push((placed.candidate.at, placed.candidate.rule)));
            found.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
            found
        };
        Self((0..entries().map(|near| near.layer + 1).max().unwrap_or(0)).map(of_layer).collect())
    }

    /// The weight at `at` of a rule with these entries, of which any one is enough.
    pub fn weight(&self, entries: &[Near], at: DVec2) -> f32 {
        let weight = |Near { layer, rules, range: [least, most] }: &Near| {
            let (all, reach) = (&self.0[*layer], f64::from(*most));
            let strip = all[all.partition_point(|(own, _)| own.x < at.x - reach)..].iter();
            let strip = strip.take_while(|(own, _)| own.x <= at.x + reach).filter(|(_, rule)| rules.contains(rule));
            let distance = strip.map(|(own, _)| own.distance_squared(at)).fold(f64::INFINITY, f64::min).sqrt() as f32;
            let is_within = (*least..*most).contains(&distance);
            if is_within { smoothstep(0.0, (most - least) * SOFT_SHARE, most - distance) } else { 0.0 }
        };
        entries.iter().map(weight).fold(0.0, f32::max)
    }
}
