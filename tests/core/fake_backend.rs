//! A backend with no engine, whose clock moves only when a step is charged to it.

use std::cell::Cell as Mutable;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use strewn_geometry::{Hash, Rect};
use strewn_runtime::{Clock, Costs, Frame, JobPool, Task, Work};
use strewn_scatter::batching::{Batch, MAX_BATCH};
use strewn_scatter::parts::Part;
use strewn_scatter::stream::{Backend, Built, Cell, Follows, Rings, Source, Streamer, TrackSpec, Viewers};

#[derive(Clone, Default)]
pub struct FakeClock {
    time: Rc<Mutable<f64>>,
    /// How long it takes to read.
    pub tick: f64,
}

impl FakeClock {
    pub fn advance(&self, micros: f64) {
        self.time.update(|time| time + micros);
    }
}

impl Clock for FakeClock {
    fn now(&self) -> f64 {
        self.time.update(|time| time + self.tick);
        self.time.get()
    }
}

pub trait Weighed: Clone + From<Batch> + Send + 'static {
    fn work(&self) -> Work;

    /// What it shares an upload with, if it needs one.
    fn mesh(&self) -> Option<usize> {
        None
    }
}

impl Weighed for Part {
    fn work(&self) -> Work {
        Work(Task::Batch, if let Self::Batch(batch) = self { batch.count() } else { 1 })
    }

    fn mesh(&self) -> Option<usize> {
        if let Self::Batch(batch) = self { Some(Arc::as_ptr(&batch.piece).addr()) } else { None }
    }
}

/// A part that only says where it belongs.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub track: u32,
    pub cell: Cell,
    pub work: Work,
}

impl From<Batch> for Token {
    fn from(batch: Batch) -> Self {
        Self { track: batch.layer.into(), cell: batch.cell, work: Work(Task::Batch, batch.count()) }
    }
}

impl Weighed for Token {
    fn work(&self) -> Work {
        self.work
    }
}

/// Parts in each cell of a token track.
pub const TOKENS: usize = 6;

/// A track of endless ground, whose parts have sizes up to half of the real caps.
pub fn token_track(key: u32, follows: Follows, rings: Rings) -> TrackSpec<Token> {
    let build = move |cell: Cell, _: &_| {
        let size = |index: usize, most| Hash::new(index as u64).at(cell.x, cell.z).index(most);
        let token = |work| Token { track: key, cell, work };
        let parts = match follows {
            Follows::Cameras => (0..TOKENS).map(|index| token(Work(Task::Batch, size(index, MAX_BATCH / 2)))).collect(),
            Follows::Sources => vec![token(Work(Task::Body, size(0, 300)))],
        };
        Built { pieces: 1, ..Built::of(parts) }
    };
    TrackSpec {
        key,
        follows,
        content: 0,
        rings,
        overhang: 0.0,
        can_split: None,
        delay: 0.0,
        extent: Rect::around(DVec2::ZERO, 1e6),
        dependency: None,
        build: Arc::new(build),
    }
}

pub struct FakeBackend<P> {
    pub clock: FakeClock,
    /// Each part that is up, and whether it is shown.
    pub parts: BTreeMap<u64, (P, bool)>,
    /// Parts created since the start. It is also the next handle.
    pub created: u64,
    /// Steps take between these two multiples of the streamer's first guess.
    pub slowness: [f32; 2],
    /// Raising takes this many times longer again.
    pub batch_slowness: f64,
    /// If uploads are jobs: each mesh whose job has started, and whether it has finished.
    pub uploads: Option<BTreeMap<usize, bool>>,
    luck: Hash,
}

impl<P> FakeBackend<P> {
    fn charge(&mut self, micros: f64) {
        self.luck = self.luck.with(0);
        self.clock.time.update(|time| time + micros * f64::from(self.luck.between(self.slowness[0], self.slowness[1])));
    }
}

impl<P: Weighed> Backend for FakeBackend<P> {
    type Part = P;
    type Handle = u64;

    fn upload_work(&self, part: &P) -> Option<Work> {
        (!self.uploads.as_ref()?.contains_key(&part.mesh()?)).then_some(Work(Task::Submit, 1))
    }

    fn upload(&mut self, part: &P) {
        self.uploads.as_mut().unwrap().insert(part.mesh().unwrap(), false);
    }

    fn is_uploaded(&self, part: &P) -> bool {
        self.uploads.as_ref().zip(part.mesh()).is_none_or(|(uploads, mesh)| uploads.get(&mesh) == Some(&true))
    }

    fn create_work(&self, part: &P) -> Work {
        part.work()
    }

    fn create_hidden(&mut self, part: &P) -> u64 {
        self.charge(part.work().guess() * self.batch_slowness);
        self.created += 1;
        self.parts.insert(self.created, (part.clone(), false));
        self.created
    }

    fn set_shown_work(&self, handle: &u64) -> Work {
        match self.parts[handle].0.work() {
            Work(Task::Body, shapes) => Work(Task::Enter, shapes),
            _ => Work(Task::Show, 1),
        }
    }

    fn set_shown(&mut self, handle: &u64, shown: bool) {
        let work = self.set_shown_work(handle);
        self.charge(work.guess() - Work(work.0, 0).guess());
        assert_ne!(std::mem::replace(&mut self.parts.get_mut(handle).unwrap().1, shown), shown);
    }

    fn free_work(&self, _: &u64) -> Work {
        Work(Task::Free, 1)
    }

    fn free(&mut self, handle: u64) {
        self.charge(self.free_work(&handle).guess());
        assert!(!self.parts.remove(&handle).unwrap().1, "a shown part was freed");
    }
}

/// A streamer on a fake backend.
pub struct Rig<P: Weighed> {
    pub streamer: Streamer<FakeBackend<P>>,
    pub backend: FakeBackend<P>,
    pub viewers: Viewers,
    /// In microseconds.
    pub budget: f64,
    /// How many jobs are run on this thread after each frame.
    pub jobs_a_frame: usize,
    costs: Costs,
    /// Last, so that jobs are cancelled before its threads are joined.
    _pool: JobPool,
}

impl<P: Weighed> Rig<P> {
    /// With no `threads`, jobs wait for `jobs_a_frame`.
    pub fn new(threads: usize, budget: f64) -> Self {
        let pool = JobPool::new(threads);
        let backend = FakeBackend {
            clock: FakeClock::default(),
            parts: BTreeMap::new(),
            created: 0,
            slowness: [1.0; 2],
            batch_slowness: 1.0,
            uploads: None,
            luck: Hash::new(0),
        };
        Self {
            streamer: Streamer::new(pool.queue(threads)),
            backend,
            viewers: Viewers::default(),
            budget,
            jobs_a_frame: 0,
            costs: Costs::default(),
            _pool: pool,
        }
    }

    /// Runs one frame, and gives the microseconds that it took.
    pub fn frame(&mut self) -> f64 {
        let clock = self.backend.clock.clone();
        let mut frame = Frame::begin(&clock, &mut self.costs, self.budget);
        self.streamer.update(&self.viewers, &mut self.backend, &mut frame);
        (0..self.jobs_a_frame).take_while(|_| self.streamer.jobs().run_next()).count();
        frame.elapsed()
    }

    pub fn settle(&mut self) {
        for _ in 0..200_000 {
            self.frame();
            if self.streamer.is_settled(&self.viewers) {
                return;
            }
            if self.jobs_a_frame == 0 {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
        panic!("it never settled: {:?}", self.streamer.counts());
    }

    /// The parts that are shown, in the order that they were created.
    pub fn shown(&self) -> impl Iterator<Item = &P> {
        self.backend.parts.values().filter(|(_, shown)| *shown).map(|(part, _)| part)
    }
}

/// The key of [`token_rig`]'s collision track. Its two layers are 1 and 2.
pub const SOLID: u32 = 0;

/// Collision, a layer of four rings and a layer of one, with jobs run by hand.
pub fn token_rig(budget: f64) -> Rig<Token> {
    let mut rig = Rig::new(0, budget);
    let rings = strewn_tests::rings();
    rig.streamer.set_tracks(Follows::Sources, vec![token_track(SOLID, Follows::Sources, rings.up_to(128.0))]);
    rig.streamer.set_tracks(
        Follows::Cameras,
        vec![token_track(1, Follows::Cameras, rings.clone()), token_track(2, Follows::Cameras, rings.up_to(96.0))],
    );
    rig.jobs_a_frame = 8;
    rig.go(DVec2::ZERO);
    rig
}

impl Rig<Token> {
    /// Puts the eye and one collision source at `at`.
    pub fn go(&mut self, at: DVec2) {
        self.viewers = Viewers {
            cameras: vec![DVec3::new(at.x, 0.0, at.y).into()],
            sources: [(0, Source { at, reach: 40.0 })].into(),
        };
    }
}
