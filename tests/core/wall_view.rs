//! Walls catch up with their edits in small steps, stay solid meanwhile, and do only local work for a local edit.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2, Vec3Swizzles, ivec2};
use proptest::prelude::*;
use strewn_geometry::{Hash, Rect};
use strewn_kits::wall::{Style, Wall};
use strewn_runtime::{Clock, Costs, Frame, OutOfTime, Task, Work};
use strewn_tiles::Player;
use strewn_tiles::walls::{FINISHED, Walls, line};
use strewn_walls::{Backend, DirtyTiles, Ground, Part, PieceKey, Settings, Source, View, tile_at, tile_centre};

use crate::cases;
use crate::paths::player;

/// Each reading is a second later, so only a frame's first step fits.
struct SlowClock(Cell<f64>);

impl Clock for SlowClock {
    fn now(&self) -> f64 {
        self.0.replace(self.0.get() + 1e6)
    }
}

/// Hills, with no ground past X = 1000.
struct Hills(Option<&'static str>);

impl Ground for Hills {
    fn is_read(&self, _tile: IVec2) -> bool {
        true
    }

    fn height(&mut self, tile: IVec2) -> Result<Option<f32>, String> {
        self.0.map_or(Ok((tile.x < 1000).then(|| Hash::new(1).at(tile.x, tile.y).unit())), |reason| Err(reason.into()))
    }
}

/// Each part that exists, and whether it is shown.
#[derive(Default)]
struct Engine {
    nodes: BTreeMap<usize, (Part, bool)>,
    created: usize,
}

impl Backend for Engine {
    type Node = usize;

    fn load(&mut self, pieces: &BTreeSet<PieceKey>, settings: &Settings, _: &mut Frame) -> Result<bool, OutOfTime> {
        Ok(pieces.iter().all(|&piece| settings.recipe(piece).is_some()))
    }

    fn create_hidden(&mut self, part: &Part, frame: &mut Frame) -> Result<usize, OutOfTime> {
        frame.spend(Work(Task::Nodes, 1), || {
            self.created += 1;
            self.nodes.insert(self.created, (part.clone(), false));
            self.created
        })
    }

    fn prepare(&mut self, _: &mut Frame) -> Result<bool, OutOfTime> {
        Ok(true)
    }

    fn set_shown(&mut self, node: &mut usize, is_shown: bool) {
        self.nodes.get_mut(node).unwrap().1 = is_shown;
    }

    fn free(&mut self, node: usize) {
        assert!(!self.nodes.remove(&node).unwrap().1, "a shown node is freed");
    }
}

struct Scene {
    source: Source,
    ground: Hills,
    view: View<usize>,
    engine: Engine,
}

impl Scene {
    fn new(walls: &Walls) -> Self {
        let mut settings = Settings::default();
        settings.set_recipes(&vec![Wall::new(Style::named("dwarf").unwrap()); Player::COUNT]);
        (settings.is_drawn, settings.clearance) = (true, 1.0);
        let source = Source { walls: walls.clone(), settings: settings.into(), preview: None };
        let mut scene = Self { source, ground: Hills(None), view: View::default(), engine: Engine::default() };
        let mut dirty = DirtyTiles::default();
        walls.tiles().for_each(|tile| dirty.mark(tile));
        scene.view.invalidate(dirty);
        scene
    }

    /// `count` walls in rows of 60, four tiles apart.
    fn of_rows(count: i32) -> Self {
        let mut walls = Walls::default();
        let tiles: Vec<_> = (0..count).map(|index| ivec2(index % 60, index / 60 * 4)).collect();
        walls.add_walls(&tiles, player(0), FINISHED).unwrap();
        walls.take_changed();
        let mut scene = Self::new(&walls);
        scene.settle();
        scene
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Walls) -> T) {
        let (before, mut dirty) = (self.source.walls.clone(), DirtyTiles::default());
        change(&mut self.source.walls);
        let players = (0..strewn_tiles::Player::COUNT as i64).map(player);
        players.filter(|&own| before.tier(own) != self.source.walls.tier(own)).for_each(|own| dirty.mark_player(own));
        self.source.walls.take_changed().into_iter().for_each(|tile| dirty.mark(tile));
        self.view.invalidate(dirty);
    }

    /// A frame in which one step runs.
    fn step(&mut self) {
        let (clock, mut costs) = (SlowClock(0.0.into()), Costs::default());
        _ = self.view.advance(
            &self.source,
            &mut self.ground,
            &mut self.engine,
            &mut Frame::begin(&clock, &mut costs, 1.0),
        );
    }

    /// Returns the number of steps.
    fn settle(&mut self) -> usize {
        std::iter::from_fn(|| (!self.view.is_idle()).then(|| self.step())).count()
    }

    fn shown(&self) -> impl Iterator<Item = &Part> {
        self.engine.nodes.values().filter(|(_, is_shown)| *is_shown).map(|(part, _)| part)
    }

    fn description(&self) -> BTreeSet<String> {
        self.shown().map(|part| format!("{part:?}")).collect()
    }

    /// The tier of each wall and post that is solid.
    fn solid(&self) -> BTreeMap<[i32; 2], u8> {
        let bodies = self
            .shown()
            .filter_map(|part| if let Part::Body { colliders, .. } = part { Some(colliders) } else { None });
        bodies
            .flatten()
            .map(|(piece, transform)| (tile_at(transform.translation.into()).into(), piece.form.tier))
            .collect()
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn edits_at_any_moment_end_as_a_fresh_view_does(seed: u64) {
        let mut scene = Scene::new(&Walls::default());
        for round in 0..40 {
            let roll = |which: i32, count: usize| Hash::new(seed).at(round, which).index(count) as i32;
            let (tile, owner) = (ivec2(roll(0, 70) - 35, roll(1, 12) * 6 - 35), player(roll(2, 2).into()));
            let built = scene.source.walls.tiles().nth(roll(3, 60) as usize).unwrap_or(tile);
            scene.edit(|walls| match roll(4, 7) {
                0 | 1 => _ = walls.add_walls(&line(tile, tile + ivec2(roll(5, 60) - 30, roll(6, 30))), owner, FINISHED),
                2 => _ = walls.add_gate(built, roll(5, 2) == 0, owner, FINISHED),
                3 => _ = walls.set_tier(owner, (1 + roll(5, 3)).into()),
                4 => _ = walls.set_progress(built, roll(5, 1000) as u16),
                _ => _ = walls.remove(built, roll(5, 2) == 0),
            });
            (0..roll(7, 90)).for_each(|_| scene.step());
        }
        let mut fresh = Scene::new(&scene.source.walls);
        scene.settle();
        fresh.settle();
        prop_assert_eq!(scene.description(), fresh.description());
        prop_assert_eq!(scene.engine.nodes.len(), fresh.shown().count(), "a node is left over");
        prop_assert_eq!(scene.view.stats().tiles, scene.source.walls.tiles().count());
        let is_cleared = |tile| scene.shown().any(|part| matches!(part, Part::KeepOut { centre, size }
            if ((tile_centre(tile) - centre).xz().abs() + 2.0).cmple(size / 2.0).all()));
        prop_assert!(scene.source.walls.tiles().all(is_cleared));
    }
}

#[test]
fn a_large_upgrade_goes_by_squares_and_a_small_edit_overtakes_it_in_one_piece() {
    let mut scene = Scene::of_rows(600);
    scene.edit(|walls| walls.set_tier(player(0), 2));
    (0..30).for_each(|_| scene.step());
    // This line crosses three squares, at the end of the backlog.
    let added = line(ivec2(34, 38), ivec2(50, 38));
    scene.edit(|walls| walls.add_walls(&added, player(0), FINISHED));
    let mut seen = BTreeSet::new();
    while !scene.view.is_idle() {
        scene.step();
        let solid = scene.solid();
        let new = added.iter().filter(|tile| solid.contains_key(&tile.to_array())).count();
        assert_eq!(solid.len() - new, 600, "a wall is not solid");
        seen.insert((new, solid.values().filter(|&&tier| tier == 2).count() - new));
    }
    assert!(seen.iter().all(|(new, _)| [0, added.len()].contains(new)), "{seen:?}");
    assert!(seen.len() > 12 && seen.iter().any(|&(new, upgraded)| new > 0 && upgraded < 300), "{seen:?}");
    assert_eq!(seen.last(), Some(&(added.len(), 600)));
}

#[test]
fn an_upgrade_costs_the_same_among_ten_times_the_walls_of_others() {
    let [few, many] = [300, 3000].map(|count| {
        let mut scene = Scene::of_rows(count);
        let mut steps_for = |change: fn(&mut Walls)| {
            scene.edit(change);
            std::iter::from_fn(|| (!scene.view.is_idle()).then(|| scene.step())).count()
        };
        steps_for(|walls| _ = walls.add_walls(&[ivec2(-40, -40)], player(1), FINISHED));
        (steps_for(|walls| walls.set_tier(player(1), 3).unwrap()), scene.solid()[&[-40, -40]])
    });
    assert_eq!((few, few.1), (many, 3));
}

#[test]
fn an_edit_in_every_frame_does_not_starve_the_backlog() {
    let mut scene = Scene::of_rows(600);
    scene.edit(|walls| walls.set_tier(player(0), 2));
    for frame in 0..3000 {
        scene.edit(|walls| walls.set_progress(ivec2(5, 4), frame % 1000));
        scene.step();
    }
    assert!(scene.solid().values().all(|&tier| tier == 2));
}

#[test]
fn a_small_edit_of_walls_or_ground_costs_the_same_among_ten_times_the_walls() {
    let [few, many] = [300, 3000].map(|count| {
        let mut scene = Scene::of_rows(count);
        let before = scene.engine.created;
        scene.edit(|walls| walls.add_walls(&[ivec2(17, 5)], player(0), FINISHED));
        let snapshot = allocation_counter::measure(|| drop(scene.source.clone()));
        let steps = scene.settle();
        scene.view.invalidate_ground(&[Rect::around(DVec2::new(30.0, 0.0), 2.0)]);
        (steps, scene.engine.created - before, snapshot.count_total, scene.settle())
    });
    assert_eq!((few, few.2), (many, 0));
    assert!((2..10).contains(&few.1) && few.3 > 0, "{few:?}");
}

#[test]
fn walls_wait_for_unreadable_ground_and_are_not_shown_far_from_any() {
    let mut scene = Scene::of_rows(10);
    let before = scene.description();
    scene.ground = Hills(Some("it is broken"));
    scene.edit(|walls| walls.add_walls(&[ivec2(40, 0), ivec2(1005, 0), ivec2(1020, 0)], player(0), FINISHED));
    scene.view.invalidate_all();
    scene.settle();
    assert!(scene.view.is_waiting_for_terrain() && scene.description() == before);
    scene.ground = Hills(None);
    scene.view.invalidate_all();
    scene.settle();
    assert_eq!((scene.view.is_waiting_for_terrain(), scene.solid().len()), (false, 12));
    assert!(scene.view.ground_problem().unwrap().contains("(1020, 0)"));
}

#[test]
fn a_destroyed_wall_leaves_shards_unless_nothing_is_drawn() {
    for is_drawn in [true, false] {
        let mut scene = Scene::of_rows(10);
        std::sync::Arc::make_mut(&mut scene.source.settings).is_drawn = is_drawn;
        let mut dirty = DirtyTiles::default();
        dirty.mark_destroyed(ivec2(3, 0));
        scene.view.invalidate(dirty);
        scene.edit(|walls| walls.remove(ivec2(3, 0), true));
        scene.settle();
        let shards = scene.shown().filter(|part| matches!(part, Part::Shard { .. })).count();
        let has_batches = scene.shown().any(|part| matches!(part, Part::Batch { .. }));
        assert_eq!((shards, has_batches, scene.solid().len()), (12 * usize::from(is_drawn), is_drawn, 9));
    }
}
