//! A query that does not block. Its ground is read within the budget, a job answers it, and the answer is converted to Godot's
//! types within the budget too. It has its own turn in each frame, so it goes on while its node is paused or out of the tree.

use std::rc::Rc;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Priority, Task, Work};
use strewn_scatter::place::{Answer, Refusal};

use super::StrewnScatter3D;
use super::asking::refusal_text;
use super::queries::{Conversion, Queries, Request};
use crate::nodes::driver::Streaming;
use crate::replies::{self, Pending};

/// The most queries that one node works on at a time. As many more can wait to be awaited.
const MOST: usize = 1024;
/// The values that are converted in one step.
const STEP: usize = 256;
/// An answer that nobody awaits is dropped after this many frames, and worked out again if it is awaited later.
const KEPT_FRAMES: u32 = 30;
/// How many frames a query waits for a terrain that the scene may yet supply.
const PATIENCE: u32 = 120;
/// After edits have outdated this many answers, the query blocks, so that edits in every frame cannot starve it. A large
/// query would stall a frame, so it waits longer for a lull.
const MOST_RETRIES: u32 = 2;
const MOST_LARGE_RETRIES: u32 = 8;

/// One node's count of its queries.
#[derive(Default)]
pub struct QueryCounts {
    /// Each query that is being worked on holds a clone.
    running: Rc<()>,
    started: usize,
}

enum State {
    /// It can start once this ground, if any, has been read.
    Waiting(Option<Rect>),
    Running(Option<Queries>, JobHandle<Result<Answer, Refusal<Rect>>>),
    Converting(Box<Conversion>),
    Converted(Variant),
    /// Nobody has awaited it, so only its request is kept.
    Dormant,
    Failed,
}

/// What an answer is true for.
struct Basis {
    revision: u64,
    transform: Transform3D,
    area: Rect,
    is_small: bool,
}

struct AsyncQuery {
    node: InstanceId,
    method: &'static str,
    request: Request,
    number: usize,
    running: Option<Rc<()>>,
    state: State,
    basis: Option<Basis>,
    idle_frames: u32,
    retries: u32,
}

impl StrewnScatter3D {
    pub(super) fn ask_later(&mut self, method: &'static str, request: Request) -> Signal {
        let (node, counts) = (self.base().instance_id(), &mut self.query_counts);
        counts.started += 1;
        let (number, running, state) = (counts.started, Some(counts.running.clone()), State::Waiting(None));
        let mut query =
            AsyncQuery { node, method, request, number, running, state, basis: None, idle_frames: 0, retries: 0 };
        if Rc::strong_count(&counts.running) > MOST + 1 {
            query.fail(format!("{MOST} queries are waiting already"));
        }
        replies::start(query)
    }
}

impl AsyncQuery {
    fn node(&self) -> Option<Gd<StrewnScatter3D>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    fn fail(&mut self, error: String) {
        godot_error!("StrewnScatter3D.{}: {error}.", self.method);
        (self.state, self.running) = (State::Failed, None);
    }

    /// Takes one step, and returns whether another can follow at once.
    fn step(
        &mut self,
        node: &mut StrewnScatter3D,
        frame: &mut Frame,
        is_awaited: bool,
    ) -> Result<Result<bool, OutOfTime>, String> {
        let next = match &mut self.state {
            State::Dormant if is_awaited => State::Waiting(None),
            State::Waiting(None) => {
                return frame
                    .spend(Work(Task::Submit, 200), || self.submit(node))
                    .map_or(Ok(Err(OutOfTime)), |done| done.map(|()| Ok(false)));
            }
            &mut State::Waiting(Some(rect)) => match node.read_terrain_in(rect, frame, |_| true) {
                Ok(_) => node
                    .driver
                    .terrain
                    .fault()
                    .map_or(Ok(State::Waiting(None)), |fault| Err(refusal_text(Refusal::Unread(fault))))?,
                Err(late) => return Ok(Err(late)),
            },
            State::Running(queries, job) => match job.take() {
                None => return Ok(Ok(false)),
                Some(Ok(Ok(answer))) => {
                    State::Converting(queries.take().expect("it ran once").convert(self.request.clone(), answer).into())
                }
                Some(Ok(Err(Refusal::Unread(rect)))) => State::Waiting(Some(rect)),
                Some(Ok(Err(Refusal::TooLarge(error)))) => return Err(error.to_string()),
                Some(Err(_)) => return Err("it could not be answered, which is a fault in Strewn".into()),
            },
            State::Converting(_) if !is_awaited && self.idle_frames < KEPT_FRAMES => {
                (self.idle_frames, self.running) = (self.idle_frames + 1, None);
                return Ok(Ok(false));
            }
            State::Converting(_) if !is_awaited => State::Dormant,
            State::Converting(conversion) => {
                match frame.spend(Work(Task::Convert, STEP), || conversion.advance(STEP)) {
                    Ok(Some(result)) => State::Converted(result),
                    unfinished => return Ok(unfinished.map(|_| true)),
                }
            }
            State::Converted(_) | State::Dormant | State::Failed => return Ok(Ok(false)),
        };
        self.state = next;
        Ok(Ok(true))
    }

    fn submit(&mut self, node: &mut StrewnScatter3D) -> Result<(), String> {
        let queries = node.current_queries(&self.request);
        if queries.is_err() && node.driver.terrain.is_waiting() && self.idle_frames < PATIENCE {
            self.idle_frames += 1;
            return Ok(());
        }
        let queries = queries?;
        let (placer, question) = (queries.placer.clone(), queries.question(&self.request)?);
        let is_small = placer.is_small(&question);
        let (revision, area) = (node.state.revision(), placer.area_of(&question));
        (self.basis, self.idle_frames) = (Some(Basis { revision, transform: queries.transform, area, is_small }), 0);
        let (priority, jobs) =
            (if is_small { Priority::SMALL_QUERY } else { Priority::LARGE_QUERY }, node.driver.streamer.jobs());
        self.state =
            State::Running(Some(queries), jobs.submit(priority, move |cancel| placer.answer(&question, cancel, Err)));
        jobs.flush();
        Ok(())
    }

    /// Whether nothing that the answer depends on has changed since its job started.
    fn is_current(&self, node: &mut StrewnScatter3D) -> bool {
        let (Ok(now), Some(basis)) = (node.current_queries(&self.request), &self.basis) else { return false };
        now.transform == basis.transform && !node.state.has_changed(basis.revision, basis.area)
    }
}

impl Pending for AsyncQuery {
    fn advance(&mut self, frame: &mut Frame, is_awaited: bool) -> bool {
        let Some(mut node) = self.node() else {
            self.state = State::Failed;
            return true;
        };
        loop {
            match self.step(&mut node.bind_mut(), frame, is_awaited) {
                Ok(Ok(true)) => {}
                Ok(_) => return matches!(self.state, State::Converted(_) | State::Failed),
                Err(error) => self.fail(error),
            }
        }
    }

    fn take(&mut self) -> Option<Variant> {
        crate::nodes::registry::catch_up();
        let state = std::mem::replace(&mut self.state, State::Waiting(None));
        let (Some(mut node), State::Converted(result)) = (self.node(), state) else { return Some(Variant::nil()) };
        if self.is_current(&mut node.bind_mut()) {
            return Some(result);
        }
        self.retries += 1;
        let most =
            if self.basis.as_ref().is_some_and(|basis| basis.is_small) { MOST_RETRIES } else { MOST_LARGE_RETRIES };
        let blocking = (self.retries > most).then(|| node.bind_mut().try_ask(self.request.clone()))?;
        Some(blocking.map_err(|error| self.fail(error)).unwrap_or_default())
    }

    fn has_expired(&self) -> bool {
        self.node().is_some_and(|node| node.bind().query_counts.started > self.number + MOST * 2)
    }
}
