//! Keeps what is shown up to date with the walls, in small steps.
//!
//! One update at a time covers a few squares. It plans their dirty tiles from a snapshot of the walls, makes the parts that differ
//! hidden, and swaps them for the old parts in one step. So an update shows in one frame, and a wall is solid throughout.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3};
use strewn_geometry::Rect;
use strewn_runtime::{Frame, OutOfTime, Task, Work};
use strewn_tiles::Player;
use strewn_tiles::walls::Walls;

use crate::dirty::{DirtyTiles, EditQueue, Region, SQUARE, Square, square_of};
use crate::heights::{self, Ground, HeightCache, NoHeight};
use crate::parts::{self, Part};
use crate::tile::{PlacedTile, tile_at};
use crate::{PieceKey, Settings};

/// Reading one tile of a script's or a mesh's terrain.
const READ_TERRAIN: Work = Work(Task::Sample, 4096);
const PLACE_TILE: Work = Work(Task::Plan, 8);
const SCAN_SQUARE: Work = Work(Task::Plan, (SQUARE * SQUARE) as usize);

/// The engine's side of a [`View`].
pub trait Backend {
    /// A part that has been made.
    type Node;

    /// Works on loading `pieces`, and returns whether all are loaded. [`Settings::recipe`] says how to build them.
    fn load(&mut self, pieces: &BTreeSet<PieceKey>, settings: &Settings, frame: &mut Frame) -> Result<bool, OutOfTime>;
    /// Makes a part that is neither drawn nor solid yet.
    fn create_hidden(&mut self, part: &Part, frame: &mut Frame) -> Result<Self::Node, OutOfTime>;
    /// Does any last work on the hidden nodes, and returns whether they can be shown.
    fn prepare(&mut self, frame: &mut Frame) -> Result<bool, OutOfTime>;
    /// Makes a node drawn and solid, or neither.
    fn set_shown(&mut self, node: &mut Self::Node, is_shown: bool);
    /// Frees a hidden node.
    fn free(&mut self, node: Self::Node);
}

/// What a view should show. Cloning it takes constant time.
#[derive(Clone, Default)]
pub struct Source {
    /// The state of the walls.
    pub walls: Walls,
    /// How the walls are shown.
    pub settings: Arc<Settings>,
    /// If set, only these tiles are shown, as ghosts.
    pub preview: Option<Arc<BTreeSet<[i32; 2]>>>,
}

impl Source {
    fn has(&self, tile: IVec2) -> bool {
        self.preview
            .as_ref()
            .map_or_else(|| self.walls.structure(tile).is_some(), |only| only.contains(&tile.to_array()))
    }
}

/// Counts of what a view shows.
#[derive(Debug, Default)]
pub struct Stats {
    /// Tiles that are shown.
    pub tiles: usize,
    /// Tiles that could not be given a height.
    pub tiles_without_ground: usize,
    /// Batches that are shown.
    pub batches: usize,
    /// How many times a tile has changed its look.
    pub tiles_redrawn: usize,
}

type Tiles = BTreeMap<[i32; 2], PlacedTile>;

struct ShownSquare<N> {
    tiles: Tiles,
    owners: BTreeSet<Player>,
    parts: Vec<(Part, N)>,
}

/// A square as it will be after an update.
#[derive(Default)]
struct NewSquare {
    tiles: Tiles,
    owners: BTreeSet<Player>,
    shards: Vec<Part>,
    /// For each old part, whether it stays.
    kept: Vec<bool>,
}

/// An update in progress. Work moves through its lists in order.
struct Update<N> {
    source: Source,
    heights: HeightCache,
    to_scan: BTreeMap<Square, Region>,
    to_place: Vec<IVec2>,
    to_group: Vec<Square>,
    to_load: BTreeSet<PieceKey>,
    to_create: Vec<(Square, Part)>,
    created: Vec<(Square, Part, N)>,
    squares: BTreeMap<Square, NewSquare>,
}

/// The parts that show some walls. `N` is the backend's node.
pub struct View<N> {
    squares: BTreeMap<Square, ShownSquare<N>>,
    edits: EditQueue,
    update: Option<Update<N>>,
    pending_free: Vec<N>,
    /// Tiles whose terrain could not be read, and why. What was shown there before stays.
    unreadable: BTreeMap<[i32; 2], String>,
    /// Tiles that have no ground near them.
    groundless: BTreeSet<[i32; 2]>,
    tiles_redrawn: usize,
}

impl<N> Default for View<N> {
    fn default() -> Self {
        let (squares, edits, pending_free, unreadable, groundless) = Default::default();
        Self { squares, edits, update: None, pending_free, unreadable, groundless, tiles_redrawn: 0 }
    }
}

impl<N> View<N> {
    /// Queues an edit.
    pub fn invalidate(&mut self, mut edit: DirtyTiles) {
        let players = edit.take_players();
        if !players.is_empty() {
            let owned = self.squares.iter().filter(|(_, shown)| !shown.owners.is_disjoint(&players));
            owned.map(|(square, _)| square).chain(self.squares_in_progress()).for_each(|&own| edit.mark_square(own));
        }
        self.edits.push(edit);
    }

    fn squares_in_progress(&self) -> impl Iterator<Item = &Square> {
        self.update.iter().flat_map(|update| update.squares.keys().chain(update.to_scan.keys()))
    }

    /// Queues every square, after a change to the settings or to all the ground.
    pub fn invalidate_all(&mut self) {
        self.invalidate_ground(&[Rect::EVERYWHERE]);
    }

    /// Queues the squares whose heights may depend on the ground in `areas`.
    pub fn invalidate_ground(&mut self, areas: &[Rect]) {
        let mut edit = DirtyTiles::default();
        for area in areas {
            let margin = heights::SEARCH_RADIUS + Walls::INFLUENCE;
            let corner = |at: DVec2, margin: i32| square_of(tile_at(Vec3::new(at.x as f32, 0.0, at.y as f32)) + margin);
            let (min, max) = (corner(area.min, -margin), corner(area.max, margin));
            let columns = self.squares.range(min..).map(|(&square, _)| square).take_while(|square| *square <= max);
            columns.filter(|square| (min[1]..=max[1]).contains(&square[1])).for_each(|square| edit.mark_square(square));
        }
        let unplaced = self.unreadable.keys().chain(&self.groundless).map(|&tile| square_of(tile.into()));
        self.squares_in_progress().copied().chain(unplaced).for_each(|square| edit.mark_square(square));
        self.invalidate(edit);
    }

    /// Whether every edit has been dealt with.
    pub fn is_idle(&self) -> bool {
        self.update.is_none() && self.edits.is_empty() && self.pending_free.is_empty()
    }

    /// Whether some tiles wait for a terrain that cannot be read.
    pub fn is_waiting_for_terrain(&self) -> bool {
        !self.unreadable.is_empty()
    }

    /// Why some tiles are not shown.
    pub fn ground_problem(&self) -> Option<String> {
        let missing = || self.groundless.first().map(|&tile| heights::describe_missing(tile));
        self.unreadable.values().next().cloned().or_else(missing)
    }

    /// Whether the update in progress may need a piece.
    pub fn needs(&self, piece: PieceKey) -> bool {
        self.update.as_ref().is_some_and(|update| update.source.settings.uses(piece))
    }

    /// Every part that is shown.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.squares.values().flat_map(|square| &square.parts).map(|(part, _)| part)
    }

    /// Counts what is shown.
    pub fn stats(&self) -> Stats {
        let doors = self.parts().filter(|part| matches!(part, Part::Door { .. })).count();
        Stats {
            tiles: self.squares.values().map(|square| square.tiles.len()).sum::<usize>() + doors,
            tiles_without_ground: self.unreadable.len() + self.groundless.len(),
            batches: self.parts().filter(|part| matches!(part, Part::Batch { .. })).count(),
            tiles_redrawn: self.tiles_redrawn,
        }
    }

    /// Works towards `source` until the view is idle, the backend must wait, or the frame's budget is spent.
    pub fn advance(
        &mut self,
        source: &Source,
        ground: &mut dyn Ground,
        backend: &mut impl Backend<Node = N>,
        frame: &mut Frame,
    ) -> Result<(), OutOfTime> {
        loop {
            while !self.pending_free.is_empty() {
                frame.spend(Work(Task::Free, 1), || self.pending_free.pop().map(|node| backend.free(node)))?;
            }
            let next = || self.edits.pop().map(|regions| Update::new(source.clone(), regions));
            let Some(mut update) = self.update.take().or_else(next) else { return Ok(()) };
            let is_swapped =
                self.plan(&mut update, ground, frame).and_then(|()| self.show(&mut update, backend, frame));
            if !matches!(is_swapped, Ok(true)) {
                self.update = Some(update);
                return is_swapped.map(drop);
            }
        }
    }

    fn plan(&mut self, update: &mut Update<N>, ground: &mut dyn Ground, frame: &mut Frame) -> Result<(), OutOfTime> {
        while !update.to_scan.is_empty() {
            frame.spend(SCAN_SQUARE, || update.to_scan.pop_first().map(|next| self.scan(update, next)))?;
        }
        while let Some(&tile) = update.to_place.last() {
            let work = if ground.is_read(tile) { PLACE_TILE } else { READ_TERRAIN };
            frame.spend(work, || self.place(update, tile, ground))?;
            update.to_place.pop();
        }
        while let Some(&square) = update.to_group.last() {
            frame.spend(SCAN_SQUARE, || self.group(update, square))?;
            update.to_group.pop();
        }
        Ok(())
    }

    /// Takes away the walls that are gone from a region, and lists those that must be placed.
    fn scan(&mut self, update: &mut Update<N>, (square, region): (Square, Region)) {
        let mut tiles = self.squares.get(&square).map(|shown| shown.tiles.clone()).unwrap_or_default();
        let fallen = region.destroyed.iter().filter_map(|tile| tiles.get(&tile.to_array()));
        let shards = fallen.flat_map(|tile| tile.shards()).filter(|_| update.source.settings.is_drawn);
        let shards = shards.map(|(piece, transform)| Part::Shard { piece, transform }).collect();
        for tile in region.tiles() {
            if update.source.has(tile) {
                update.to_place.push(tile);
            } else {
                self.forget_problems(tile);
                self.tiles_redrawn += usize::from(tiles.remove(&tile.to_array()).is_some());
            }
        }
        update.squares.insert(square, NewSquare { tiles, shards, ..NewSquare::default() });
        update.to_group.push(square);
    }

    fn forget_problems(&mut self, tile: IVec2) {
        self.unreadable.remove(&tile.to_array());
        self.groundless.remove(&tile.to_array());
    }

    fn place(&mut self, update: &mut Update<N>, tile: IVec2, ground: &mut dyn Ground) {
        self.forget_problems(tile);
        let (Source { walls, settings, .. }, key) = (&update.source, tile.to_array());
        match PlacedTile::new(walls, settings, tile, |tile| update.heights.get(ground, tile)) {
            Ok(new) => {
                let tiles = &mut update.squares.entry(square_of(tile)).or_default().tiles;
                self.tiles_redrawn += usize::from(tiles.remove(&key) != new);
                tiles.extend(new.map(|new| (key, new)));
            }
            Err(NoHeight::Unreadable(reason)) => _ = self.unreadable.insert(key, reason),
            Err(NoHeight::Missing) => _ = self.groundless.insert(key),
        }
    }

    /// Works out a square's parts, and queues those that are new.
    fn group(&self, update: &mut Update<N>, square: Square) {
        let new = update.squares.entry(square).or_default();
        new.owners =
            new.tiles.keys().filter_map(|&tile| Some(update.source.walls.structure(tile.into())?.owner)).collect();
        let mut parts = parts::of_square(&new.tiles, &update.source.settings, update.source.preview.is_some());
        for (old, _) in self.squares.get(&square).into_iter().flat_map(|shown| &shown.parts) {
            let same = parts.iter().position(|part| part == old);
            new.kept.push(same.map(|index| parts.swap_remove(index)).is_some());
        }
        parts.append(&mut new.shards);
        update.to_load.extend(parts.iter().flat_map(Part::pieces));
        update.to_create.extend(parts.into_iter().map(|part| (square, part)));
    }

    /// Returns whether the update has been shown.
    fn show(
        &mut self,
        update: &mut Update<N>,
        backend: &mut impl Backend<Node = N>,
        frame: &mut Frame,
    ) -> Result<bool, OutOfTime> {
        if !backend.load(&update.to_load, &update.source.settings, frame)? {
            return Ok(false);
        }
        while let Some((_, part)) = update.to_create.last() {
            let node = backend.create_hidden(part, frame)?;
            update.created.extend(update.to_create.pop().map(|(square, part)| (square, part, node)));
        }
        if !backend.prepare(frame)? {
            return Ok(false);
        }
        frame.spend(Work(Task::Show, update.created.len() * 8), || self.swap(update, backend))?;
        Ok(true)
    }

    fn swap(&mut self, update: &mut Update<N>, backend: &mut impl Backend<Node = N>) {
        for (square, NewSquare { tiles, owners, kept, .. }) in std::mem::take(&mut update.squares) {
            let mut parts = Vec::new();
            for ((part, mut node), is_kept) in
                self.squares.remove(&square).into_iter().flat_map(|old| old.parts).zip(kept)
            {
                if is_kept {
                    parts.push((part, node));
                } else {
                    backend.set_shown(&mut node, false);
                    self.pending_free.push(node);
                }
            }
            self.squares.extend((!tiles.is_empty()).then_some((square, ShownSquare { tiles, owners, parts })));
        }
        for (square, part, mut node) in update.created.drain(..) {
            backend.set_shown(&mut node, true);
            if let Some(shown) = self.squares.get_mut(&square).filter(|_| !matches!(part, Part::Shard { .. })) {
                shown.parts.push((part, node));
            }
        }
    }
}

impl<N> Update<N> {
    fn new(source: Source, to_scan: BTreeMap<Square, Region>) -> Self {
        let (heights, to_place, to_group, to_load, to_create, created, squares) = Default::default();
        Self { source, heights, to_scan, to_place, to_group, to_load, to_create, created, squares }
    }
}
