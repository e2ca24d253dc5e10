//! Queries that do not block. The ground is read within the budget, a worker answers, and the answer is put into
//! Godot's types within the budget too.

use std::collections::VecDeque;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Task, Work};
use strewn_scatter::place::{Answer, Refusal};

use super::StrewnScatter3D;
use super::asking::refusal_text;
use super::queries::{Asked, Queries, Telling};
use crate::background;

/// The most that may wait at a time, and the most answers that are kept for callers who have not yet awaited them.
const MOST: usize = 1024;
/// Values in one step.
const STEP: usize = 256;

/// The object whose signal a query that does not block returns.
#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
pub struct StrewnReply {
    base: Base<RefCounted>,
}

#[godot_api]
impl StrewnReply {
    /// The answer is ready. It is null after an error.
    #[signal]
    fn answered(answer: Variant);
}

enum State {
    /// It can start once this ground, if any, has been read.
    Held(Option<Rect>),
    Running(Option<Queries>, JobHandle<Result<Answer, Refusal<Rect>>>),
    Telling(Box<Telling>),
}

struct Query {
    method: &'static str,
    asked: Asked,
    state: State,
    reply: Gd<StrewnReply>,
}

#[derive(Default)]
pub struct Awaited {
    waiting: VecDeque<Query>,
    answered: VecDeque<(Gd<StrewnReply>, Variant)>,
}

impl Awaited {
    fn first_heard(&self) -> Option<usize> {
        self.answered.iter().position(|(reply, _)| reply.has_connections("answered"))
    }

    pub fn has_news(&self) -> bool {
        self.first_heard().is_some()
    }
}

/// What one step of a query came to.
enum Step {
    Going,
    Waiting(Option<Rect>),
    Done(Variant),
}

impl StrewnScatter3D {
    pub(super) fn ask_later(&mut self, method: &'static str, asked: Asked) -> Signal {
        let reply = StrewnReply::new_gd();
        let signal = Signal::from_object_signal(&reply, "answered");
        if self.awaited.waiting.len() < MOST {
            self.awaited.waiting.push_back(Query { method, asked, state: State::Held(None), reply });
        } else {
            self.finish(method, reply, Err(format!("{MOST} queries are waiting already")));
        }
        signal
    }

    fn finish(&mut self, method: &str, reply: Gd<StrewnReply>, answer: Result<Variant, String>) {
        let answer = answer.map_err(|error| godot_error!("StrewnScatter3D.{method}: {error}.")).unwrap_or_default();
        let answered = &mut self.awaited.answered;
        answered.push_back((reply, answer));
        if answered.len() > MOST {
            answered
                .iter()
                .position(|(reply, _)| !reply.has_connections("answered"))
                .map(|index| answered.remove(index));
        }
    }

    /// Takes each query as far as it can go, oldest first, and gives the ground that the first held one waits for.
    pub(super) fn advance_awaited(
        &mut self,
        frame: &mut Frame,
        goes_on: fn(&Frame) -> bool,
    ) -> Result<Option<Rect>, OutOfTime> {
        let (mut index, mut unread) = (0, None);
        while index < self.awaited.waiting.len() && !self.driver.terrain.is_waiting() {
            let mut query = self.awaited.waiting.remove(index).expect("the index was checked");
            let mut step = self.poll(&mut query);
            if let Ok(Step::Going) = step {
                let work = Work(Task::Convert, if matches!(query.state, State::Telling(_)) { STEP } else { 8 });
                let fits = goes_on(frame) && frame.spend(work, || step = self.step(&mut query)).is_ok();

                if !fits {
                    self.awaited.waiting.insert(index, query);
                    return Err(OutOfTime);
                }
            }
            match step {
                Ok(Step::Done(answer)) => self.finish(query.method, query.reply, Ok(answer)),
                Err(error) => self.finish(query.method, query.reply, Err(error)),
                Ok(Step::Going) => self.awaited.waiting.insert(index, query),
                Ok(Step::Waiting(rect)) => {
                    self.awaited.waiting.insert(index, query);
                    (index, unread) = (index + 1, unread.or(rect));
                }
            }
        }
        Ok(unread)
    }

    /// Says whether a query has a step to take.
    fn poll(&self, query: &mut Query) -> Result<Step, String> {
        if let State::Running(queries, ticket) = &mut query.state {
            let Some(outcome) = ticket.take() else { return Ok(Step::Waiting(None)) };
            query.state = match outcome.map_err(|_| "it could not be answered, which is a fault in Strewn")? {
                Ok(answer) => {
                    State::Telling(Box::new(queries.take().expect("it ran once").tell(query.asked.clone(), answer)))
                }
                Err(Refusal::Unread(rect)) => State::Held(Some(rect)),
                Err(Refusal::TooLarge(error)) => return Err(refusal_text(Refusal::TooLarge(error))),
            };
        }
        match (&query.state, &self.placer) {
            (&State::Held(Some(rect)), Some(placer)) if !placer.terrain().is_read(rect) => {
                let fault = self.driver.terrain.fault();
                fault.map_or(Ok(Step::Waiting(Some(rect))), |fault| Err(refusal_text(Refusal::Unread(fault))))
            }
            _ => Ok(Step::Going),
        }
    }

    fn step(&mut self, query: &mut Query) -> Result<Step, String> {
        if let State::Telling(telling) = &mut query.state {
            return Ok(telling.advance(STEP).map_or(Step::Going, Step::Done));
        }
        let queries = self.queries_as_read()?;
        let (placer, question) = (queries.placer.clone(), queries.question(&query.asked)?);
        query.state =
            State::Running(Some(queries), background::submit(move |cancel| placer.answer(&question, cancel, Err)));
        Ok(Step::Waiting(None))
    }

    /// Emits the answers that someone awaits, with the node unborrowed, so that a handler may do anything.
    pub(super) fn deliver(mut this: Gd<Self>) {
        let mut heard = Vec::new();
        {
            let awaited = &mut this.bind_mut().awaited;
            while let Some(index) = awaited.first_heard() {
                heard.extend(awaited.answered.remove(index));
            }
        }
        heard.into_iter().for_each(|(mut reply, answer)| _ = reply.emit_signal("answered", &[answer]));
    }
}
