//! Each edit rebuilds only what it changes, and ends as a fresh start would.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec2, Vec3};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::batching::FLOATS_PER_INSTANCE;
use strewn_scatter::invalidation::{Drawn, GroundLook, GroundState, PlacerInputs, ScatterState};
use strewn_scatter::maps::{Dab, Map, Paint, Palette};
use strewn_scatter::parts::Part;
use strewn_scatter::place::{KeepOut, KeepOutIndex, Land};
use strewn_scatter::quality::Quality;
use strewn_scatter::rules::{Band, Rules};
use strewn_scatter::stream::Source;
use strewn_scatter::terrain::{Revision, Terrain};
use strewn_tests::{ground, rings, woodland};

use crate::drawn::batches;
use crate::fake_backend::Rig;
use crate::{around, cases};

fn rig() -> Rig<Part> {
    let mut rig = Rig::new(0, 1e9);
    rig.viewers.cameras = vec![(DVec3::Y * 5.0).into()];
    rig.viewers.sources = [(0, Source { at: DVec2::ZERO, reach: 40.0 })].into();
    rig.jobs_a_frame = 50;
    rig
}

fn level_ground() -> Arc<Terrain> {
    ground(DVec2::splat(1024.0), UVec2::splat(513), None, |_| 0.0)
}

fn paths(paint: &Paint) -> Map {
    Map { name: "paths".into(), paint: Some(paint.clone().into()), ..Map::default() }
}

fn dab(paint: &mut Paint, at: DVec2) {
    paint.dab(Dab { at, radius: 9.0, softness: 0.0, strength: 1.0, value: Some(1.0) }).unwrap();
}

fn handles(rig: &Rig<Part>, is_wanted: fn(&Part) -> bool) -> Vec<u64> {
    rig.backend.parts.iter().filter(|(_, (part, _))| is_wanted(part)).map(|(&handle, _)| handle).collect()
}

/// A scatter whose rules keep off its painted paths.
struct Scatter {
    rig: Rig<Part>,
    state: ScatterState,
    terrain: Arc<Terrain>,
    rules: Rules,
    paint: Paint,
    keep_outs: (KeepOutIndex, Vec<Arc<KeepOut>>),
}

impl Scatter {
    fn new() -> Self {
        let mut rules = woodland();
        for rule in rules.layers.iter_mut().flat_map(|layer| &mut layer.rules) {
            rule.maps.insert("paths".into(), Band { max: 0.5, ..Band::ANY });
        }
        let (state, keep_outs) = Default::default();
        let mut this = Self { rig: rig(), state, terrain: level_ground(), rules, paint: Paint::new(1.0), keep_outs };
        this.update(true);
        this.rig.settle();
        this
    }

    fn update(&mut self, has_new_rules: bool) {
        let land = Some(Land::new(self.terrain.clone(), [paths(&self.paint)].into()));
        let (revision, rules) = (Revision::Parts(Vec::new()), Some(&self.rules));
        self.state.update(PlacerInputs { land, revision, rules, has_new_rules, seed: 3, density: 1.0 });
        self.apply();
    }

    fn apply(&mut self) {
        let drawn = Drawn { rings: &rings().up_to(300.0), quality: 1.0, impostors: None, has_occluders: false };
        self.state.apply((&mut self.rig.streamer, &mut self.rig.backend), true, Some(drawn), 32);
    }

    fn edit(&mut self, kind: u8, at: DVec2) {
        match kind {
            0 => dab(&mut self.paint, at),
            1 => {
                let (index, current) = &mut self.keep_outs;
                let changed = index.replace(current, vec![KeepOut::line(&[at], 9.0).into()]);
                self.state.set_keep_outs(index.clone(), changed);
            }
            2 => {
                let id = around(self.state.placer().unwrap(), at, 20.0)[0].candidate.id;
                assert!(self.state.edit_piece(Default::default(), |placer| Ok(placer.remove(id))).unwrap().is_some());
            }
            _ => self.rules.layers[3].rules[0].chance *= 0.8,
        }
        self.update(kind > 2);
    }

    /// The position of each instance that is drawn, and the id of each shape that is solid.
    fn contents(&self) -> (Vec<(usize, [i32; 3])>, Vec<u64>) {
        let drawn = batches(&self.rig).flat_map(|batch| {
            let at = |floats: &[f32]| batch.origin + Vec3::new(floats[3], floats[7], floats[11]).as_dvec3();
            batch.buffer.chunks(FLOATS_PER_INSTANCE).map(move |own| (batch.level, at(own).round().as_ivec3().into()))
        });
        let bodies = self.rig.shown().filter_map(|part| if let Part::Body(body) = part { Some(body) } else { None });
        let mut all: (Vec<_>, Vec<_>) =
            (drawn.collect(), bodies.flat_map(|own| &own.colliders).map(|own| own.id.0).collect());
        all.0.sort();
        all.1.sort();
        all
    }
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn paint_keep_outs_removals_and_rule_edits_end_as_a_full_rebuild_does(
        edits in prop::collection::vec((0..4_u8, [-70.0..70.0_f64, -70.0..70.0_f64], 0..4_usize), 4..9),
    ) {
        let mut scatter = Scatter::new();
        let before = scatter.contents();
        scatter.rig.jobs_a_frame = 3;
        for (kind, at, frames) in edits {
            scatter.edit(kind, at.into());
            (0..frames).for_each(|_| _ = scatter.rig.frame());
        }
        scatter.rig.settle();
        let edited = scatter.contents();
        scatter.rig = rig();
        scatter.apply();
        scatter.rig.settle();
        prop_assert!(edited == scatter.contents() && edited != before);
    }
}

#[test]
fn a_local_edit_rebuilds_and_outdates_only_its_own_area() {
    let (here, elsewhere) = (DVec2::splat(16.0), Rect::around(DVec2::splat(-200.0), 10.0));
    for kind in 0..3 {
        let mut scatter = Scatter::new();
        let (built, revision) = (scatter.rig.streamer.counts().built, scatter.state.revision());
        scatter.edit(kind, here);
        scatter.rig.settle();
        // Four layers and the collision each have four cells round the nearest corner.
        let rebuilt = scatter.rig.streamer.counts().built - built;
        assert!((1..=5 * 4).contains(&rebuilt) && built > 150, "edit {kind} rebuilt {rebuilt} cells of {built}");
        assert!(scatter.state.has_changed(revision, Rect::around(here, 25.0)));
        assert!(!scatter.state.has_changed(revision, elsewhere));
    }
}

#[test]
fn a_removal_outlasts_rules_that_go_and_return() {
    let mut scatter = Scatter::new();
    scatter.edit(2, DVec2::ZERO);
    scatter.rig.settle();
    let before = scatter.contents();
    let (land, revision) = (None, Revision::Whole);
    scatter.state.update(PlacerInputs { land, revision, rules: None, has_new_rules: true, seed: 3, density: 1.0 });
    scatter.apply();
    scatter.rig.settle();
    assert!(scatter.rig.backend.parts.is_empty() && scatter.state.changes(3).counts().dormant == 1);
    scatter.update(true);
    scatter.rig.settle();
    assert!(scatter.contents() == before && scatter.state.changes(3).counts().removed == 1);
}

#[test]
fn paint_colours_the_ground_under_it_and_touches_no_collision() {
    let (mut rig, mut state, terrain, mut paint) = (rig(), GroundState::default(), level_ground(), Paint::new(1.0));
    let mut show = |rig: &mut Rig<Part>, paint: &Paint| {
        let palette = Palette::new(Vec3::Y, [("paths", Vec3::X)], &terrain, &[paths(paint)]);
        let look = Some(GroundLook {
            palette,
            view_distance: 2000.0,
            quality: Quality(1.0),
            has_occluders: false,
            pages: Vec::new(),
        });
        state.update(&mut rig.streamer, Some(terrain.clone()), Revision::Parts(Vec::new()), look);
        rig.settle();
    };
    let painted = |rig: &Rig<Part>| {
        let chunks = rig.shown().filter_map(|part| if let Part::Chunk(chunk) = part { Some(chunk) } else { None });
        chunks.flat_map(|chunk| &chunk.mesh.colors).filter(|color| color.x > 0.5).count()
    };
    let is_floor = |part: &Part| matches!(part, Part::Floor(_));
    show(&mut rig, &paint);
    let (built, floors) = (rig.streamer.counts().built, handles(&rig, is_floor));
    assert!(painted(&rig) == 0 && !floors.is_empty());
    dab(&mut paint, DVec2::splat(32.0));
    show(&mut rig, &paint);
    // A circle of 9 m holds about 64 vertices that are 2 m apart.
    assert!((55..75).contains(&painted(&rig)), "{} vertices are painted", painted(&rig));
    let rebuilt = rig.streamer.counts().built - built;
    assert!(rebuilt <= 9 && built > 30, "{rebuilt} of {built} cells");
    assert_eq!(handles(&rig, is_floor), floors);
}
