//! Calls every node once a frame, with its turn at the one main-thread budget.
//!
//! It runs on the tree's `process_frame` signal, so a script on a node keeps its own `_process`, and a pause does not stop it.
//! A node that should stop in a pause checks `can_process` itself.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Engine, Os, RenderingServer};
use godot::prelude::*;
use strewn_runtime::{Costs, Frame, Postponed, Scheduler};

/// The project setting that turns all drawing off.
const DRAWING_SETTING: &str = "strewn/drawing/enabled";

type Update = Arc<dyn Fn(&mut Frame) + Send + Sync>;
type Clients = Scheduler<i64, TypeId, Update>;

static IS_DRAWING: AtomicBool = AtomicBool::new(true);
static IS_EDITOR: AtomicBool = AtomicBool::new(false);

/// The state of the frame loop, which only the main thread has.
#[derive(Default)]
struct FrameLoop {
    costs: Costs,
    order: Vec<i64>,
    count: u64,
    last_start: Option<Instant>,
}

thread_local! {
    static FRAME_LOOP: RefCell<FrameLoop> = RefCell::default();
    /// See [`current_frame`].
    static CURRENT_FRAME: Cell<Option<u64>> = const { Cell::new(None) };
    static CONNECTION: RefCell<Option<(InstanceId, Callable)>> = const { RefCell::new(None) };
}

/// The lock is never held while a client runs.
fn clients() -> MutexGuard<'static, Clients> {
    static CLIENTS: Mutex<Clients> = Mutex::new(Scheduler::new());
    CLIENTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether [`notified`] needs a notification. Some others come while the node cannot be borrowed.
pub fn handles(what: Notification) -> bool {
    matches!(what, Notification::ENTER_TREE | Notification::EXIT_TREE)
}

/// Has `update` called in each frame while `node` is in the tree. Pass it each notification that it [`handles`].
pub fn notified<T: Inherits<Node>>(what: Notification, node: &Gd<T>, update: fn(Gd<T>, &mut Frame)) {
    if what == Notification::ENTER_TREE {
        add_node(node, update);
    } else {
        remove(node.instance_id());
    }
}

/// Has `update` called in each frame until [`remove`]. The object is not borrowed during the call.
pub fn add<T: GodotClass>(object: &Gd<T>, update: fn(Gd<T>, &mut Frame)) {
    let id = object.instance_id();
    let update = move |frame: &mut Frame| match Gd::try_from_instance_id(id) {
        Ok(object) => update(object, frame),
        Err(_) => remove(id),
    };
    add_client::<T>(id, Arc::new(update));
}

/// A node's handle, which only the frame loop uses.
struct NodeHandle<T: GodotClass>(Gd<T>);

#[allow(unsafe_code, reason = "gdext's handles are not Send or Sync")]
// SAFETY: Only the main thread uses the handle. Another may drop it, which does nothing, since nodes are not reference-counted.
unsafe impl<T: Inherits<Node>> Send for NodeHandle<T> {}
#[allow(unsafe_code, reason = "gdext's handles are not Send or Sync")]
// SAFETY: As above.
unsafe impl<T: Inherits<Node>> Sync for NodeHandle<T> {}

impl<T: GodotClass> NodeHandle<T> {
    fn get(&self) -> Option<Gd<T>> {
        self.0.is_instance_valid().then(|| self.0.clone())
    }
}

/// [`add`] for a node. It keeps a handle, since looking an object up and casting it takes 10 microseconds with cold caches.
pub fn add_node<T: Inherits<Node>>(node: &Gd<T>, update: fn(Gd<T>, &mut Frame)) {
    let (id, handle) = (node.instance_id(), NodeHandle(node.clone()));
    add_client::<T>(id, Arc::new(move |frame| handle.get().map_or_else(|| remove(id), |node| update(node, frame))));
}

fn add_client<T: 'static>(id: InstanceId, update: Update) {
    clients().add(id.to_i64(), TypeId::of::<T>(), update);
    if godot::init::is_main_thread() {
        connect();
    } else {
        later(connect);
    }
}

/// Undoes [`add`].
pub fn remove(id: InstanceId) {
    clients().remove(id.to_i64());
}

/// Stops a node's calls until [`wake`], so that an idle node costs nothing.
pub fn sleep(id: InstanceId) {
    clients().sleep(id.to_i64());
}

/// Calls a node only when its turn among other postponed nodes comes, or after [`wake`].
pub fn postpone(id: InstanceId, reason: Postponed) {
    clients().postpone(id.to_i64(), reason);
}

/// Has a sleeping node called again, from the next frame. Any thread may call this.
pub fn wake(id: InstanceId) {
    clients().wake(id.to_i64());
}

/// Sets the `frame_budget_ms` of a node that has been added. All nodes together spend at most the largest of these.
pub fn set_budget(id: InstanceId, milliseconds: f64) {
    clients().set_budget(id.to_i64(), milliseconds * 1000.0);
}

/// False on a dedicated server, and while the project setting is off. Nodes then make collision, but no mesh or texture.
pub fn is_drawing() -> bool {
    IS_DRAWING.load(Relaxed)
}

/// A number for this frame while nodes take their turns, so that they can share what they read of the scene. Otherwise None.
pub fn current_frame() -> Option<u64> {
    CURRENT_FRAME.get()
}

/// Calls `action` on the main thread once the current calls are over, when no node is borrowed.
pub fn later(action: impl Fn() + Send + Sync + 'static) {
    Callable::from_sync_fn("strewn_later", move |_: &[&Variant]| action()).call_deferred(&[]);
}

/// [`later`], with the node if it still exists.
pub fn later_with<T: GodotClass>(id: InstanceId, action: impl Fn(Gd<T>) + Send + Sync + 'static) {
    later(move || _ = Gd::try_from_instance_id(id).map(&action));
}

/// Call when the library is loaded.
pub fn start() {
    let is_enabled = crate::settings::declare(DRAWING_SETTING, &true.to_variant()).booleanize();
    let is_wanted = is_enabled && !Os::singleton().has_feature("dedicated_server");
    IS_EDITOR.store(Engine::singleton().is_editor_hint(), Relaxed);
    IS_DRAWING.store(is_wanted || IS_EDITOR.load(Relaxed), Relaxed);
}

/// Call before the library is unloaded.
pub fn stop() {
    if let Some((tree, callable)) = CONNECTION.take() {
        let tree = Gd::<Object>::try_from_instance_id(tree);
        tree.into_iter().for_each(|mut tree| tree.disconnect("process_frame", &callable));
    }
    *clients() = Scheduler::new();
}

/// In microseconds. The editor may spend a tenth of a slow frame, up to 100 ms, so that a world fills in at any frame rate.
fn least_budget(last_frame: Duration) -> f64 {
    if IS_EDITOR.load(Relaxed) { last_frame.as_secs_f64().min(1.0) * 1e5 } else { 0.0 }
}

fn connect() {
    let tree = || Engine::singleton().get_main_loop().filter(|tree| tree.has_signal("process_frame"));
    if let Some(mut tree) = CONNECTION.with_borrow(Option::is_none).then(tree).flatten() {
        let callable = Callable::from_sync_fn("strewn_frame", |_: &[&Variant]| run_frame());
        // By name, because in the editor gdext keeps a record of each `connect` for ever, and warns of it at exit.
        tree.call("connect", vslice!["process_frame", callable]);
        CONNECTION.set(Some((tree.instance_id(), callable)));
    }
}

fn run_frame() {
    FRAME_LOOP.with(|state| {
        // A progress dialog in the editor runs frames from inside a call.
        let Ok(mut state) = state.try_borrow_mut() else { return };
        let (clock, FrameLoop { costs, order, count, last_start }) = (Instant::now(), &mut *state);
        let least = last_start.replace(clock).map_or(0.0, |last| least_budget(clock - last));
        let budget = clients().begin_frame(order).max(least);
        let mut frame = Frame::begin(&clock, costs, budget);
        *count += 1;
        CURRENT_FRAME.set(Some(*count));
        for &key in order.iter() {
            let turn = clients().turn_of(key).map(|(update, budget)| (update.clone(), budget));
            let Some((update, budget)) = turn else { continue };
            frame.begin_turn(budget.max(least));
            update(&mut frame);
            if frame.steps() > 0 {
                clients().note_served(key);
            }
        }
        CURRENT_FRAME.set(None);
    });
}

/// Calls a node at one of the rendering server's signals, until this is dropped.
pub struct DrawHook(&'static str, Callable);

impl DrawHook {
    /// Just before each frame is drawn, when scripts and animations have run.
    pub const BEFORE: &str = "frame_pre_draw";
    /// Just after it.
    pub const AFTER: &str = "frame_post_draw";

    pub fn new<T: GodotClass>(signal: &'static str, node: InstanceId, action: fn(Gd<T>)) -> Self {
        let call = move |_: &[&Variant]| Gd::try_from_instance_id(node).into_iter().for_each(action);
        let callable = Callable::from_sync_fn("strewn_draw_hook", call);
        RenderingServer::singleton().call("connect", vslice![signal, callable]);
        Self(signal, callable)
    }
}

impl Drop for DrawHook {
    fn drop(&mut self) {
        RenderingServer::singleton().disconnect(self.0, &self.1);
    }
}
