//! One frame's main-thread budget, which nodes spend in turns. Times are in microseconds.

use crate::{Costs, Work};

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

/// A step starts only if this many times its estimate fits, because the same step's time varies.
const SAFETY: f64 = 1.5;
/// The share of a budget that steps may fill. The rest covers bookkeeping, and a last step that runs long.
const USABLE: f64 = 0.8;

/// The time spent against one limit.
#[derive(Clone, Copy)]
struct Account {
    start: f64,
    /// The time that steps may fill.
    usable: f64,
    /// What the renderer will pay later for the steps so far.
    deferred: f64,
    steps: usize,
}

impl Account {
    fn left(&self, now: f64) -> f64 {
        self.usable - (now - self.start) - self.deferred
    }

    /// The first step is always allowed, because a later frame would have no more room for it.
    fn allows(&self, now: f64, cost: f64) -> bool {
        self.steps == 0 || cost <= self.left(now)
    }
}

/// The budget of the whole frame, and of the node whose turn it is. A step must fit in both.
pub struct Frame<'a> {
    clock: &'a dyn Clock,
    costs: &'a mut Costs,
    whole: Account,
    turn: Account,
}

impl<'a> Frame<'a> {
    /// Starts to count now, against `budget`. The first turn has all of it.
    pub fn begin(clock: &'a dyn Clock, costs: &'a mut Costs, budget: f64) -> Self {
        let whole = Account { start: clock.now(), usable: budget * USABLE, deferred: 0.0, steps: 0 };
        Self { clock, costs, whole, turn: whole }
    }

    /// Starts the next node's turn, in which it may spend up to `budget` of what is left.
    pub fn begin_turn(&mut self, budget: f64) {
        let start = self.clock.now();
        self.turn = Account { start, usable: self.whole.left(start).min(budget * USABLE), deferred: 0.0, steps: 0 };
    }

    /// The time since this turn began.
    pub fn elapsed(&self) -> f64 {
        self.clock.now() - self.turn.start
    }

    /// How many steps have run in this turn.
    pub fn steps(&self) -> usize {
        self.turn.steps
    }

    /// Whether half of this turn's time has gone.
    pub fn is_half_spent(&self) -> bool {
        self.elapsed() > self.turn.usable * 0.5
    }

    /// The value of [`Self::elapsed`] at which half of the time that is left now will have gone.
    pub fn halfway(&self) -> f64 {
        self.elapsed().midpoint(self.turn.usable)
    }

    /// Runs `step` if its estimated cost fits. A frame's first step always runs, so a tiny budget is slow but never stuck.
    pub fn spend<T>(&mut self, work: Work, step: impl FnOnce() -> T) -> Result<T, OutOfTime> {
        let (result, took) = self.run(self.costs.estimate(work), work, step)?;
        self.costs.learn(work, took);
        Ok(result)
    }

    /// [`Self::spend`] for a step whose cost says nothing about other nodes' steps, such as a call to a user's script.
    pub fn spend_with<T>(&mut self, costs: &mut Costs, work: Work, step: impl FnOnce() -> T) -> Result<T, OutOfTime> {
        let (result, took) = self.run(costs.estimate(work), work, step)?;
        costs.learn(work, took);
        Ok(result)
    }

    fn run<T>(&mut self, estimate: f64, work: Work, step: impl FnOnce() -> T) -> Result<(T, f64), OutOfTime> {
        let (before, cost) = (self.clock.now(), estimate * SAFETY + work.deferred_cost(estimate));
        if !(self.whole.allows(before, cost) && self.turn.allows(before, cost)) {
            return Err(OutOfTime);
        }
        let result = step();
        let took = self.clock.now() - before;
        for account in [&mut self.whole, &mut self.turn] {
            account.deferred += work.deferred_cost(took);
            account.steps += 1;
        }
        Ok((result, took))
    }
}

/// The next step does not fit in this frame.
#[derive(Debug)]
pub struct OutOfTime;
