//! The features near each block of a terrain's fine lattice, and how far they move its vertices. All of it is lazy.
//!
//! The fine lattice splits each quad of the terrain into equal quads along the same diagonal, so where no vertex moves
//! it is exactly the terrain's own surface.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2, Vec2};
use strewn_geometry::Rect;

use super::feature::{Feature, Kind};
use super::{Earthworks, Line, MARK_REACH, Pad, PadKind, Shaping, profile, surface};
use crate::terrain::tile::Quad;
use crate::terrain::tile_cache::grid_range;
use crate::terrain::{Layout, Spot, Terrain};

/// The fine lattice's quads are at most this many metres wide, unless there would be too many.
const LARGEST_FINE_STEP: f64 = 1.25;
/// The most fine quads along a side of a terrain.
const MOST_FINE_QUADS: u32 = 1 << 17;
/// Fine quads along a side of a block.
const BLOCK_QUADS: u32 = 16;
const BLOCK_SIDE: usize = BLOCK_QUADS as usize + 1;
/// Blocks along a side of a tile.
const TILE_BLOCKS: u32 = 16;
/// Fine quads along a side of a tile.
pub(super) const TILE_FINE_QUADS: u32 = BLOCK_QUADS * TILE_BLOCKS;

/// Fine quads along a side of one of the layout's quads. It is a power of two.
pub fn subdivisions(layout: &Layout) -> u32 {
    let step = (layout.extent.size() / layout.quads.as_dvec2()).max_element();
    let wanted = ((step / LARGEST_FINE_STEP).ceil() as u32).next_power_of_two();
    wanted.min(1 << (MOST_FINE_QUADS / layout.quads.max_element()).max(1).ilog2())
}

/// A feature, and its lines once they are needed.
pub(super) struct Entry {
    feature: Arc<Feature>,
    lines: OnceLock<Arc<[Line]>>,
}

impl Entry {
    /// In an order that depends only on the features.
    pub fn all<'a>(features: impl Iterator<Item = &'a Arc<Feature>>) -> Box<[Self]> {
        let mut all: Box<[_]> = features.map(|own| Self { feature: own.clone(), lines: OnceLock::new() }).collect();
        all.sort_by_key(|entry| entry.feature.digest);
        all
    }

    fn lines(&self, terrain: &Terrain, shaping: &Shaping) -> &[Line] {
        self.lines.get_or_init(|| match &self.feature.kind {
            Kind::River(river, lines) => shaping.levels.lines(terrain, river, Some(lines.clone())),
            Kind::Lake(shore) => shaping.levels.shore(terrain, shore),
            Kind::Road(span) => profile::lines(terrain, shaping, span).into(),
            Kind::Pad(_) => Arc::default(),
        })
    }
}

/// How a lake lies to a [`Selection`].
#[derive(Clone, Copy)]
pub(super) struct LakePick {
    pub holds_centre: bool,
    pub level: f32,
}

/// A run of one entry's lines.
struct Pick {
    entry: u32,
    lines: Range<u32>,
    lake: Option<LakePick>,
}

/// The parts of some entries that are near one rectangle.
pub(super) struct Selection {
    centre: DVec2,
    picks: Box<[Pick]>,
    /// Whether any may change a height in the rectangle.
    reshapes: bool,
}

impl Selection {
    /// What is within `reach` of `rect`.
    pub fn new(terrain: &Terrain, shaping: &Shaping, entries: &[Entry], rect: Rect, reach: f32) -> Self {
        // Off the lattice, so that a shore through round numbers does not run through it.
        let centre = rect.min.midpoint(rect.max) + DVec2::new(0.013_7, 0.007_3);
        let radius = rect.size().length() as f32 / 2.0 + 0.02;
        let bank = surface::BANK + 2.0 * terrain.fine_step().max_element() as f32;
        let (mut picks, mut reshapes) = (Vec::<Pick>::new(), false);
        for (entry, own) in (0..).zip(entries) {
            if own.feature.bounds.clipped(rect.grown(f64::from(reach) + 1e-3)).is_none() {
                continue;
            }
            let lines = own.lines(terrain, shaping);
            let lake = lines.first().filter(|_| matches!(own.feature.kind, Kind::Lake(_))).map(|first| {
                let outside = own.feature.bounds.min - DVec2::new(1.37, 0.73);
                let crossings = lines.iter().filter(|line| line.is_crossed(outside, centre)).count();
                LakePick { holds_centre: crossings % 2 == 1, level: first.heights[0] }
            });
            if let Kind::Pad(pad) = &own.feature.kind {
                reshapes |= pad.kind != PadKind::Field && pad.edge(centre) < radius + pad.bank + bank - surface::BANK;
                picks.push(Pick { entry, lines: 0..0, lake });
            } else if lake.is_some_and(|lake| lake.holds_centre) {
                reshapes = true;
                picks.push(Pick { entry, lines: 0..0, lake });
            }
            for (index, line) in (0..).zip(lines) {
                let gap = line.nearest(centre).distance - line.half_widths[0].max(line.half_widths[1]) - radius;
                reshapes |= gap < bank;
                match picks.last_mut() {
                    _ if gap >= reach => {}
                    Some(last) if (last.entry, last.lines.end) == (entry, index) => last.lines.end += 1,
                    _ => picks.push(Pick { entry, lines: index..index + 1, lake }),
                }
            }
        }
        Self { centre, picks: picks.into(), reshapes }
    }

    pub fn of<'a>(&'a self, entries: &'a [Entry]) -> Nearby<'a> {
        Nearby { entries, selection: self }
    }
}

/// The roads, water and pads near one place.
#[derive(Clone, Copy)]
pub struct Nearby<'a> {
    entries: &'a [Entry],
    selection: &'a Selection,
}

impl<'a> Nearby<'a> {
    /// Runs of lines. Those of one feature follow each other.
    pub(super) fn parts(self) -> impl Iterator<Item = (&'a Feature, &'a [Line], Option<LakePick>)> {
        self.selection.picks.iter().map(move |pick| {
            let entry = &self.entries[pick.entry as usize];
            let lines = entry.lines.get().expect("selecting computes the lines");
            (&*entry.feature, &lines[pick.lines.start as usize..pick.lines.end as usize], pick.lake)
        })
    }

    pub(super) fn pads(self) -> impl Iterator<Item = &'a Pad> {
        self.parts().filter_map(|(feature, ..)| if let Kind::Pad(pad) = &feature.kind { Some(pad) } else { None })
    }

    /// The place for which [`LakePick::holds_centre`] holds.
    pub(super) fn centre(self) -> DVec2 {
        self.selection.centre
    }
}

struct Block {
    selection: Selection,
    /// How far each vertex moves, in rows.
    offsets: OnceLock<Box<[f32; BLOCK_SIDE * BLOCK_SIDE]>>,
}

/// The features near one square of the fine lattice.
pub(super) struct WorksTile {
    entries: Box<[Entry]>,
    /// Empty if there is no entry.
    blocks: Box<[OnceLock<Block>]>,
}

impl Terrain {
    /// Fine quads along a side of one of the terrain's quads.
    pub fn subdivisions(&self) -> u32 {
        self.subdivisions
    }

    /// Fine quads in x and z.
    pub fn fine_quads(&self) -> UVec2 {
        self.layout.quads * self.subdivisions
    }

    /// Metres between fine vertices.
    pub fn fine_step(&self) -> DVec2 {
        self.step() / f64::from(self.subdivisions)
    }

    /// The position of a fine vertex.
    pub fn fine_place(&self, vertex: UVec2) -> DVec2 {
        self.extent().min + vertex.as_dvec2() * self.fine_step()
    }

    /// The first and last fine quad under `rect`.
    pub fn fine_range(&self, rect: Rect) -> Option<[UVec2; 2]> {
        let rect = rect.grown(1e-3).clipped(self.extent())?;
        let quad = |at: DVec2| ((at - self.extent().min) / self.fine_step()).as_uvec2().min(self.fine_quads() - 1);
        Some([rect.min, rect.max].map(quad))
    }

    /// The height of a fine vertex that exists, before any earthworks. It is NaN at a hole.
    #[inline]
    pub fn unshaped_fine_height(&self, vertex: UVec2) -> f32 {
        let shift = self.subdivisions.ilog2();
        if (vertex.x | vertex.y) & (self.subdivisions - 1) == 0 {
            return self.vertex_height(vertex >> shift);
        }
        let at = vertex.as_dvec2() / f64::from(self.subdivisions);
        let height = self.spot_on_grid(at).unshaped_height();
        // A vertex on the edge between a hole and the ground belongs to the ground.
        if height.is_nan() { self.spot_on_grid((at - 1e-7).max(DVec2::ZERO)).unshaped_height() } else { height }
    }

    /// How far the earthworks move a fine vertex that exists. It is NaN in the hole of a pad.
    #[inline]
    pub fn fine_offset(&self, vertex: UVec2) -> f32 {
        let quad = vertex.min(self.fine_quads() - 1);
        let within = quad % BLOCK_QUADS + (vertex - quad);
        self.offsets(quad).map_or(0.0, |offsets| offsets[within.y as usize * BLOCK_SIDE + within.x as usize])
    }

    /// The height of a fine vertex that exists, which is NaN at a hole.
    #[inline]
    pub fn fine_height(&self, vertex: UVec2) -> f32 {
        self.unshaped_fine_height(vertex) + self.fine_offset(vertex)
    }

    /// The features near `at`, if it is within the terrain and there are any.
    #[inline]
    pub fn nearby(&self, at: DVec2) -> Option<Nearby<'_>> {
        let Rect { min, max } = self.shaping.as_ref().map(|_| self.extent())?;
        let quad = ((at - min) * self.quads_per_metre * f64::from(self.subdivisions)).as_uvec2();
        let is_inside = at.cmpge(min).all() && at.cmple(max).all();
        let (tile, block) = is_inside.then(|| self.block(quad.min(self.fine_quads() - 1)))??;
        (!block.selection.picks.is_empty()).then(|| block.selection.of(&tile.entries))
    }

    /// The lines of these `features` whose middles are in `rect`.
    fn lines_in<'a>(&self, features: impl Iterator<Item = &'a Arc<Feature>>, rect: Rect) -> Vec<Line> {
        let Some(shaping) = &self.shaping else { return Vec::new() };
        let entries = Entry::all(features);
        let lines = entries.iter().flat_map(|entry| entry.lines(self, shaping));
        lines.filter(|line| rect.contains(line.ends[0].midpoint(line.ends[1]))).copied().collect()
    }

    /// The lines of the rivers in `rect`.
    pub fn river_lines(&self, rect: Rect) -> Vec<Line> {
        let features = self.shaping.iter().flat_map(|shaping| shaping.touching(rect));
        self.lines_in(features.filter(|feature| matches!(feature.kind, Kind::River(..))), rect)
    }

    /// The lines of `road` that are among the terrain's earthworks, and are bridges in `rect`.
    pub fn bridge_lines(&self, road: &Earthworks, rect: Rect) -> Vec<Line> {
        let is_held = |span: &&Arc<Feature>| self.shaping.as_ref().is_some_and(|shaping| shaping.holds(span));
        self.lines_in(road.touching(rect).filter(is_held), rect).into_iter().filter(|line| line.is_bridge).collect()
    }

    fn square_of(&self, first: UVec2, quads: u32) -> Rect {
        Rect { min: self.fine_place(first), max: self.fine_place(first + quads) }
    }

    /// Metres along a side of a block.
    pub(super) fn block_size(&self) -> f64 {
        self.fine_step().max_element() * f64::from(BLOCK_QUADS)
    }

    #[inline]
    fn block(&self, quad: UVec2) -> Option<(&WorksTile, &Block)> {
        let shaping = self.shaping.as_ref()?;
        let tile = shaping.tiles.get_or_load(quad / TILE_FINE_QUADS, || {
            let square = self.square_of(quad / TILE_FINE_QUADS * TILE_FINE_QUADS, TILE_FINE_QUADS);
            let entries = Entry::all(shaping.touching(square.grown(f64::from(MARK_REACH) + 1.0)));
            let count = if entries.is_empty() { 0 } else { TILE_BLOCKS * TILE_BLOCKS };
            WorksTile { entries, blocks: (0..count).map(|_| OnceLock::new()).collect() }
        });
        let within = quad / BLOCK_QUADS % TILE_BLOCKS;
        let block = tile.blocks.get((within.y * TILE_BLOCKS + within.x) as usize)?.get_or_init(|| {
            let square = self.square_of(quad / BLOCK_QUADS * BLOCK_QUADS, BLOCK_QUADS);
            let mut selection = Selection::new(self, shaping, &tile.entries, square, MARK_REACH);
            selection.reshapes &= shaping.moves_ground;
            Block { selection, offsets: OnceLock::new() }
        });
        Some((tile, block))
    }

    #[inline]
    fn offsets(&self, quad: UVec2) -> Option<&[f32; BLOCK_SIDE * BLOCK_SIDE]> {
        let (tile, block) = self.block(quad).filter(|(_, block)| block.selection.reshapes)?;
        Some(block.offsets.get_or_init(|| {
            let (nearby, step) = (block.selection.of(&tile.entries), self.fine_step().max_element() as f32);
            Box::new(std::array::from_fn(|index| {
                let within = UVec2::new((index % BLOCK_SIDE) as u32, (index / BLOCK_SIDE) as u32);
                let vertex = (quad / BLOCK_QUADS * BLOCK_QUADS + within).min(self.fine_quads());
                let ground = self.unshaped_fine_height(vertex);
                let height = || nearby.height(self.fine_place(vertex), ground, step, self.layout.sea_level);
                if ground.is_nan() { 0.0 } else { height() - ground }
            }))
        }))
    }
}

impl Spot<'_> {
    /// The place on the fine lattice.
    #[inline(always)]
    fn fine(&self) -> (UVec2, Vec2) {
        let (count, at) = (self.terrain.subdivisions, self.within * self.terrain.subdivisions as f32);
        let part = at.as_uvec2().min(UVec2::splat(count - 1));
        (self.whole * count + part, at - part.as_vec2())
    }

    /// The offsets of the fine quad here and the place within it, unless it is sure that no vertex has moved.
    #[inline(never)]
    pub(in crate::terrain) fn offset_quad(&self) -> Option<(Quad, Vec2)> {
        let (quad, within) = self.fine();
        let offsets = self.terrain.offsets(quad)?;
        let first = (quad.y % BLOCK_QUADS) as usize * BLOCK_SIDE + (quad.x % BLOCK_QUADS) as usize;
        Some((Quad::new([0, 1, BLOCK_SIDE, BLOCK_SIDE + 1].map(|corner| offsets[first + corner])), within))
    }

    /// Whether a vertex within `reach` metres may have moved.
    #[inline(never)]
    pub(in crate::terrain) fn is_reshaped_within(&self, reach: f32) -> bool {
        let (terrain, quad) = (self.terrain, self.fine().0);
        let reach = (terrain.quads_per_metre.as_vec2() * (reach * terrain.subdivisions as f32)).as_uvec2() + 1;
        let range = [quad.saturating_sub(reach), quad.saturating_add(reach).min(terrain.fine_quads() - 1)];
        let mut blocks = grid_range(range.map(|quad| quad / BLOCK_QUADS));
        blocks.any(|block| terrain.block(block * BLOCK_QUADS).is_some_and(|(_, block)| block.selection.reshapes))
    }
}
