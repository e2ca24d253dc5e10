//! The signals that `_async` methods return. Each is emitted exactly once if anyone awaits it, whatever happens to the node that
//! was asked. Work that nobody can hear any more is dropped.

use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use strewn_runtime::{Costs, Frame};

use crate::scheduler;

/// How long a reply waits to be awaited.
const PATIENCE: Duration = Duration::from_secs(600);
/// The tree's metadata holds the replies, so that they go with the tree.
const HOLDER: &str = "_strewn_replies";

/// The work behind one reply.
pub trait Pending {
    /// Does what fits in `frame`, and returns whether the result is ready. While the reply is not awaited, it should hold little.
    fn advance(&mut self, frame: &mut Frame, is_awaited: bool) -> bool;
    /// The result. It is None if it has become outdated, and [`Self::advance`] must be called again.
    fn take(&mut self) -> Option<Variant>;

    /// Whether to stop waiting to be awaited.
    fn has_expired(&self) -> bool {
        false
    }
}

/// The object whose signal an `_async` method returns.
#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
pub struct StrewnReply {
    /// It is taken out while it runs, since that may run scripts.
    pending: Option<Box<dyn Pending>>,
    #[init(val = Instant::now())]
    started: Instant,
    was_awaited: bool,
    base: Base<RefCounted>,
}

#[godot_api]
impl StrewnReply {
    /// The result is ready. It is null after an error.
    #[signal]
    fn answered(result: Variant);

    /// `_held` keeps the object alive until this runs.
    #[func(gd_self)]
    fn _start(mut this: Gd<Self>, _held: Variant) {
        if let Some(mut holder) = holder() {
            holder.set(this.instance_id().to_i64(), &this);
            let is_awaited = this.has_connections("answered");
            this.bind_mut().was_awaited = is_awaited;
            return scheduler::add(&this, Self::update);
        }
        // A main loop that is no SceneTree has no frames to wait for.
        let (clock, mut costs, mut pending) = (Instant::now(), Costs::default(), this.bind_mut().pending.take());
        while pending
            .as_mut()
            .is_some_and(|own| !own.advance(&mut Frame::begin(&clock, &mut costs, f64::INFINITY), true))
        {
            std::thread::yield_now();
        }
        this.emit_signal("answered", &[pending.and_then(|mut own| own.take()).unwrap_or_default()]);
    }
}

fn holder() -> Option<VarDictionary> {
    let mut tree = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?;
    if !tree.has_meta(HOLDER) {
        tree.set_meta(HOLDER, &VarDictionary::new().to_variant());
    }
    tree.get_meta(HOLDER).try_to().ok()
}

/// Starts `pending`, and returns the signal of its result.
pub fn start(pending: impl Pending + 'static) -> Signal {
    let mut reply = StrewnReply::new_gd();
    reply.bind_mut().pending = Some(Box::new(pending));
    let held = reply.to_variant();
    reply.call_deferred("_start", &[held]);
    Signal::from_object_signal(&reply, "answered")
}

impl StrewnReply {
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        let (is_awaited, mut own) = (this.has_connections("answered"), this.bind_mut());
        let Some(mut pending) = own.pending.take() else { return };
        own.was_awaited |= is_awaited;
        let is_abandoned =
            !is_awaited && (own.was_awaited || own.started.elapsed() > PATIENCE || pending.has_expired());
        drop(own);
        if is_abandoned {
            return Self::finish(&this);
        }
        if pending.advance(frame, is_awaited) && is_awaited {
            // A handler's time is not the addon's, so it runs after every node's turn.
            scheduler::later_with(this.instance_id(), Self::deliver);
        }
        this.bind_mut().pending = Some(pending);
    }

    fn deliver(mut this: Gd<Self>) {
        let Some(mut pending) = this.bind_mut().pending.take() else { return };
        let Some(result) = pending.take() else { return this.bind_mut().pending = Some(pending) };
        drop(pending);
        Self::finish(&this);
        this.emit_signal("answered", &[result]);
    }

    fn finish(this: &Gd<Self>) {
        scheduler::remove(this.instance_id());
        holder().into_iter().for_each(|mut holder| _ = holder.remove(this.instance_id().to_i64()));
    }
}
