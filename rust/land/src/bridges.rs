//! A road's bridges: where they are, and what they are made of. Each is built as a fence whose spans are its deck.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use strewn_geometry::Rect;
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Earthworks, Line, RoadStyle, RoadSurface};

/// The most points of one deck. A longer bridge is several decks.
const MOST_POINTS: usize = 128;

/// The lines of one road that are bridges.
#[derive(Default)]
pub struct Bridges(BTreeMap<[u64; 2], Line>);

fn key(at: DVec2) -> [u64; 2] {
    at.to_array().map(f64::to_bits)
}

impl Bridges {
    /// Forgets the bridges in `areas`, and returns the bounds of the spans of `road` that are to be searched again.
    pub fn outdate(&mut self, terrain: &Terrain, road: &Earthworks, areas: &[Rect]) -> Vec<Rect> {
        let is_outdated = |line: &Line| areas.iter().any(|area| area.contains(line.ends[0].midpoint(line.ends[1])));
        self.0.retain(|_, line| !is_outdated(line));
        let mut spans: Vec<Rect> = areas.iter().flat_map(|&area| terrain.possible_bridges(road, area)).collect();
        spans.sort_by_key(|span| [key(span.min), key(span.max)]);
        spans.dedup();
        spans
    }

    /// Adds these `lines`.
    pub fn extend(&mut self, lines: Vec<Line>) {
        self.0.extend(lines.into_iter().map(|line| (key(line.ends[0]), line)));
    }

    /// The centre line of each deck.
    pub fn decks(&self) -> Vec<Vec<DVec3>> {
        let point = |line: &Line, end: usize| DVec3::new(line.ends[end].x, line.heights[end].into(), line.ends[end].y);
        let (mut left, mut decks) = (self.0.clone(), Vec::new());
        let ends: std::collections::BTreeSet<_> = self.0.values().map(|line| key(line.ends[1])).collect();
        // A deck that is a loop has no first line, so every line is tried after those that are first.
        for start in self.0.keys().filter(|start| !ends.contains(*start)).chain(self.0.keys()) {
            let run: Vec<Line> =
                std::iter::successors(left.remove(start), |line| left.remove(&key(line.ends[1]))).collect();
            let deck =
                |run: &[Line]| [point(&run[0], 0)].into_iter().chain(run.iter().map(|line| point(line, 1))).collect();
            decks.extend(run.chunks(MOST_POINTS).map(deck));
        }
        decks
    }
}

/// The JSON of the fence style for a road's bridges. They are stone under cobbles, and otherwise timber.
pub fn style_source(road: RoadStyle) -> String {
    let template = match road.surface {
        RoadSurface::Cobbles => include_str!("../bridges/stone.json"),
        RoadSurface::Trail | RoadSurface::Track => include_str!("../bridges/timber.json"),
    };
    let width = road.width.max(1.5) + 0.8;
    let sizes =
        [("$WIDTH", width), ("$EDGE", width / 2.0 - 0.1), ("$INNER", width / 2.0 - 0.5), ("$OUTER", width + 0.7)];
    sizes
        .into_iter()
        .fold(template.into(), |source, (name, size)| source.replace(&format!("\"{name}\""), &format!("{size:.3}")))
}
