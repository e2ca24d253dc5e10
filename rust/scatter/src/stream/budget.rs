//! What a step is likely to cost, and whether it fits in what is left of the frame. Times are in microseconds.

/// A source of time.
pub trait Clock {
    /// Microseconds since some fixed moment.
    fn now(&self) -> f64;
}

impl Clock for std::time::Instant {
    fn now(&self) -> f64 {
        self.elapsed().as_secs_f64() * 1e6
    }
}

/// A kind of step. Each learns its own cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Work out which cells are wanted. Units are cells.
    Plan,
    /// Ask a worker to gather a family. Units are batches.
    Order,
    /// Ask a script about the ground. Units are calls.
    Sample,
    /// Copy ground out of the scene. Units are vertices.
    Copy,
    /// Put some of an answer in Godot's types. Units are values.
    Describe,
    /// Upload a mesh. Units are vertices.
    Mesh,
    /// Upload a map with its mips. Units are kilobytes.
    Map,
    /// Make a collision shape. Units are points.
    Shape,
    /// Allocate and fill a batch. Units are instances.
    Batch,
    /// Fill a batch from the pool. Units are instances.
    Refill,
    /// Put shapes on a body. Units are shapes.
    Body,
    /// Make a tile of ground collision. Units are heights.
    Floor,
    /// Show and hide batches. Units are batches.
    Show,
    /// Move bodies in and out of the physics space. Units are shapes.
    Enter,
    /// Put a batch in the pool.
    Recycle,
    /// Free a batch, a mesh or a body.
    Free,
}

/// A step's kind and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work(pub Task, pub usize);

impl Work {
    /// The first guess at its cost: Godot 4.6 on a slow server core.
    pub fn guess(self) -> f64 {
        let (fixed, each) = match self.0 {
            Task::Plan => (3.0, 0.6),
            Task::Order => (3.0, 0.05),
            Task::Sample => (1.0, 1.0),
            Task::Copy => (20.0, 0.01),
            Task::Describe => (2.0, 0.3),
            Task::Mesh => (60.0, 0.06),
            Task::Map => (60.0, 0.2),
            Task::Shape => (20.0, 3.0),
            // Most of it is the first touch of new memory.
            Task::Batch => (20.0, 0.25),
            Task::Refill => (8.0, 0.04),
            Task::Body => (15.0, 0.8),
            Task::Floor => (40.0, 0.02),
            Task::Show => (2.0, 1.5),
            Task::Enter => (25.0, 1.0),
            Task::Recycle => (3.0, 0.0),
            Task::Free => (15.0, 0.2),
        };
        fixed + each * self.1 as f64
    }

    /// What the engine pays later in the frame for a step that took `cost`.
    fn echo(self, cost: f64) -> f64 {
        match self.0 {
            Task::Batch | Task::Refill => cost.min(Self(Task::Refill, self.1).guess()),
            Task::Show => cost,
            Task::Free => 60.0,
            _ => 0.0,
        }
    }
}

/// A step starts only if this many times its estimate fits, since the same step's time varies.
const SAFETY: f64 = 1.5;
/// The share of the budget that steps may fill. The rest is for the caller and for the last step's bad luck.
const USABLE: f64 = 0.8;

/// Each is four times as large as the last.
const SIZE_CLASSES: usize = 8;

/// How this machine's costs compare with the first guesses.
///
/// Each size of step learns apart, since renderers differ in how much of their cost is fixed.
#[derive(Default)]
pub struct Costs([[Option<f64>; SIZE_CLASSES]; Task::Free as usize + 1]);

impl Costs {
    fn class(work: Work) -> usize {
        (work.1.max(1).ilog2() as usize / 2).min(SIZE_CLASSES - 1)
    }

    /// A size that has not been seen yet goes by the nearest that has.
    fn factor(&self, work: Work) -> f64 {
        let seen = self.0[work.0 as usize].iter().enumerate().filter_map(|(class, factor)| Some((class, (*factor)?)));
        seen.min_by_key(|(class, _)| class.abs_diff(Self::class(work))).map_or(1.0, |(_, factor)| factor)
    }

    fn estimate(&self, work: Work) -> f64 {
        work.guess() * self.factor(work)
    }

    /// Rises faster than it falls. One step can only double it, for that step may just have lost its core.
    fn learn(&mut self, work: Work, took: f64) {
        let factor = self.factor(work);
        let seen = (took / work.guess()).clamp(0.25, factor * 5.0);
        let learnt = factor + (seen - factor) * if seen > factor { 0.25 } else { 0.1 };
        self.0[work.0 as usize][Self::class(work)] = Some(learnt);
    }
}

/// One frame's account.
pub struct Frame<'a> {
    clock: &'a dyn Clock,
    start: f64,
    budget: f64,
    echoes: f64,
    steps: usize,
}

impl<'a> Frame<'a> {
    /// Starts to count now, against `budget` microseconds.
    pub fn begin(clock: &'a dyn Clock, budget: f64) -> Self {
        Self { clock, start: clock.now(), budget, echoes: 0.0, steps: 0 }
    }

    /// Microseconds since it began.
    pub fn elapsed(&self) -> f64 {
        self.clock.now() - self.start
    }

    /// How many steps have run.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether half of what steps may fill has gone.
    pub fn is_half_spent(&self) -> bool {
        self.elapsed() > self.budget * USABLE * 0.5
    }

    /// Runs `step` if its estimate fits. A frame's first step always runs, since it would never fit better.
    pub fn spend<T>(&mut self, costs: &mut Costs, work: Work, step: impl FnOnce() -> T) -> Result<T, OutOfTime> {
        let estimate = costs.estimate(work);
        let before = self.elapsed();
        let fits = before + self.echoes + estimate * SAFETY + work.echo(estimate) <= self.budget * USABLE;
        if !fits && self.steps > 0 {
            return Err(OutOfTime);
        }
        let made = step();
        let took = self.elapsed() - before;
        costs.learn(work, took);
        self.echoes += work.echo(took);
        self.steps += 1;
        Ok(made)
    }
}

/// The next step does not fit in this frame.
#[derive(Debug)]
pub struct OutOfTime;
