//! The ruins' streamer, on a backend with no engine.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use glam::{Vec3, vec3};
use strewn_geometry::Mesh;
use strewn_geometry::lamps::Lamps;
use strewn_ruins::stream::{Backend, Faces, Source, Streamer, Viewers};
use strewn_runtime::{Costs, Frame, JobPool};

use super::world;
use crate::fake_backend::FakeClock;

/// Each of its calls takes 2 microseconds.
#[derive(Default)]
struct FakeBackend {
    clock: FakeClock,
    shown: usize,
    /// The calls of `set_shown` so far.
    switches: Vec<bool>,
    bodies_created: usize,
    bodies_enabled: usize,
}

impl Backend for FakeBackend {
    type Instance = Cell<bool>;
    type Body = ();

    fn create_hidden(&mut self, _: &Mesh) -> Self::Instance {
        self.clock.advance(2.0);
        Cell::new(false)
    }

    fn create_occluder(&mut self, mesh: &Mesh) -> Self::Instance {
        self.create_hidden(mesh)
    }

    fn set_shown(&mut self, instance: &Self::Instance, is_shown: bool) {
        self.clock.advance(2.0);
        self.shown = self.shown + usize::from(is_shown) - usize::from(instance.replace(is_shown));
        self.switches.push(is_shown);
    }

    fn create_body(&mut self, _: &Faces) {
        self.clock.advance(2.0);
        (self.bodies_created, self.bodies_enabled) = (self.bodies_created + 1, self.bodies_enabled + 1);
    }

    fn disable_body(&mut self, (): &()) {
        self.bodies_enabled -= 1;
    }

    fn poll_lamps(&mut self) -> Option<Arc<Lamps>> {
        None
    }

    fn have_lamps_changed(&self) -> bool {
        false
    }
}

struct Rig {
    streamer: Streamer<FakeBackend>,
    backend: FakeBackend,
    viewers: Viewers,
    costs: Costs,
    _pool: JobPool,
}

impl Rig {
    fn new(size: u32) -> Self {
        let (pool, config) =
            (JobPool::new(0), format!("size: {size}\nvoxel: 2\nstructures: false\nunderground: false"));
        let mut streamer = Streamer::new(pool.queue(1));
        streamer.start(Arc::new(LazyLock::new(Box::new(move || world(&config)))));
        Self {
            streamer,
            backend: FakeBackend::default(),
            viewers: Viewers::default(),
            costs: Costs::default(),
            _pool: pool,
        }
    }

    /// Returns the frame's steps and microseconds.
    fn frame(&mut self) -> (usize, f64) {
        let clock = self.backend.clock.clone();
        let mut frame = Frame::begin(&clock, &mut self.costs, 1000.0);
        self.streamer.update(&self.viewers, &mut self.backend, &mut frame).unwrap();
        while self.streamer.jobs().run_next() {}
        (frame.steps(), frame.elapsed())
    }

    /// Returns the longest frame's microseconds.
    fn settle(&mut self) -> f64 {
        let mut longest = 0.0_f64;
        for _ in 0..10_000 {
            longest = longest.max(self.frame().1);
            if self.streamer.is_settled(&self.viewers, &self.backend) {
                return longest;
            }
        }
        panic!("it never settled");
    }
}

#[test]
fn sources_share_chunks_and_cost_no_steps_at_rest() {
    let (mut rig, at) = (Rig::new(300), vec3(-80.0, 0.0, 0.0));
    rig.viewers.sources = [(0, Source { at, reach: 40.0 })].into();
    rig.settle();
    let bodies = rig.backend.bodies_created;
    assert!(bodies > 0 && rig.streamer.is_solid_at(at) && !rig.streamer.is_solid_at(at + Vec3::X * 200.0));
    rig.viewers.sources = (1..500).map(|id| (id, Source { at, reach: 40.0 })).chain(rig.viewers.sources).collect();
    rig.settle();
    rig.viewers.sources.retain(|&id, _| id > 250);
    rig.settle();
    assert_eq!((rig.frame().0, rig.backend.bodies_created, rig.backend.bodies_enabled), (0, bodies, bodies));
    rig.viewers.sources.values_mut().for_each(|source| source.at.x += 200.0);
    rig.settle();
    assert!(!rig.streamer.is_solid_at(at) && rig.streamer.is_solid_at(at + Vec3::X * 200.0));
    rig.viewers.sources.clear();
    rig.settle();
    assert_eq!((rig.backend.bodies_enabled, rig.streamer.bodies().count()), (0, 0));
}

#[test]
fn a_large_swap_fits_the_budget_and_shows_before_it_hides() {
    let mut rig = Rig::new(1400);
    (rig.viewers.eyes, rig.viewers.detail_distance) = (vec![Vec3::ZERO], 10.0);
    rig.settle();
    rig.backend.switches.clear();
    rig.viewers.detail_distance = 4000.0;
    assert!(rig.settle() <= 1000.0);
    let switches = &rig.backend.switches;
    assert!(switches.len() > 600 && switches.is_sorted_by(|a, b| a >= b), "{} switches", switches.len());
    assert_eq!(rig.backend.shown, rig.streamer.instances().count());
    rig.streamer.clear(&mut rig.backend);
    assert_eq!(rig.backend.shown, 0);
}
