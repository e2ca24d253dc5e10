//! `StrewnMeshScatter3D`. It reads its parent, and has an internal `StrewnScatter3D` stream the pieces.

mod reading;
mod ruins;

use std::sync::Arc;

use godot::classes::image::Format;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::Frame;
use strewn_scatter::hosts::{Host, MeshHost, OnTerrain};
use strewn_scatter::limits;

use super::driver::Streaming;
use super::problems::Problems;
use super::{GroundSampler, StrewnScatter3D};
use crate::resources::{StrewnRuins, StrewnRules, Watch};
use crate::untyped_properties::Layers;
use crate::upload::textures::image_of;
use crate::{convert, scheduler, threads};
use reading::{Instances, Reading};

/// The properties that it hands to its scatter.
const SHARED: [&str; 6] = ["rules", "world_seed", "quality", "lod_bias", "render_layers", "collision_layer"];
/// The editor looks for changes to the parent once in this many frames.
const POLL_FRAMES: u64 = 16;

/// Grows pieces on its parent's meshes, at any angle: floors, walls, ceilings, roofs, cliffs, bridges and ruins.
///
/// It takes the same rules as a `StrewnScatter3D`, whose slopes may go up to 180 degrees, and whose maps are `shelter` and the
/// vertex colour's `red`, `green`, `blue` and `alpha`. Once it has read the meshes, its pieces move with them.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnMeshScatter3D {
    /// What grows where. `res://addons/strewn/presets/overgrowth.tres` has ivy, ferns and fungus.
    #[property]
    rules: Option<Gd<StrewnRules>>,

    /// Each seed gives other pieces.
    #[property]
    world_seed: i64,

    /// Whether up is the parent's own +Y. Otherwise it is the world's, as the parent stands when it is read. Turn it on for a ship or a
    /// cart, so that every player gets the same pieces, however it is tilted then.
    #[property]
    local_up: bool,

    /// A player's graphics setting, as for a `StrewnScatter3D`.
    #[export_group(name = "Drawing")]
    #[property(default = 1.0, range = limits::QUALITY, step = 0.01)]
    quality: f64,

    /// Multiplies the distances at which pieces swap to coarser levels.
    #[property(default = 1.0, range = limits::LEVEL_BIAS, step = 0.01, exp)]
    lod_bias: f64,

    /// The render layers that pieces are on.
    #[property(default = Layers(1), hint = LAYERS_3D_RENDER)]
    render_layers: Layers,

    /// The physics layers of the pieces that block.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    scatter: Option<Gd<StrewnScatter3D>>,
    /// The parent and its meshes when they were last looked for. None if they must be looked for again.
    seen: Option<Seen>,
    reading: Option<Reading>,
    /// The `built` signals of the parent and its descendants, each with its handler.
    listening: Vec<(Signal, Callable)>,
    problem: Option<String>,
    problems: Problems,
    /// How often its scatter had settled when `settled` was last emitted.
    announced: Option<u64>,
    base: Base<Node3D>,
}

struct Seen {
    instances: Instances,
    builders: Vec<Gd<Node3D>>,
    /// From the host's space to global space, and to this node's.
    to_global: Transform3D,
    to_node: Transform3D,
    watch: Watch,
}

#[thread_guard]
#[godot_api]
impl StrewnMeshScatter3D {
    /// Emitted when it has caught up with its parent, the camera and its settings.
    #[signal]
    fn settled();

    /// Whether everything that should be drawn or solid is. If it is not, `settled` will follow.
    #[func]
    fn is_settled(&self) -> bool {
        self.is_read()
            && self.base().is_inside_tree()
            && self.hosted_scatter().is_none_or(|own| own.bind().is_settled())
    }

    /// Its pieces, streamed or not, as `StrewnScatter3D.get_piece` gives them. With a global `rect` of X and Z, only those over
    /// it. It blocks, and refuses more than a million.
    #[any_thread]
    #[func(gd_self)]
    fn get_pieces(mut this: Gd<Self>, #[opt(default = Rect2::default())] rect: Rect2) -> Array<VarDictionary> {
        let rect = if rect == Rect2::default() { Rect2::new(Vector2::splat(-1e6), Vector2::splat(2e6)) } else { rect };
        let scatter = if threads::may_bind(&this) {
            this.bind_mut().read(None);
            this.bind().hosted_scatter()
        } else {
            threads::ask_main_thread("StrewnMeshScatter3D.get_pieces", this, Self::hosted_scatter).flatten()
        };
        scatter.map(|scatter| StrewnScatter3D::get_pieces_in_rect(scatter, rect, GString::new())).unwrap_or_default()
    }

    /// Keeps the pieces that block solid within `radius` metres of `source`, or within 40 m at 0.
    #[func]
    fn add_collision_source(&mut self, source: Option<Gd<Node3D>>, #[opt(default = 0.0)] radius: f64) {
        self.made_scatter().bind_mut().add_source(source, radius);
    }

    /// Undoes `add_collision_source`.
    #[func]
    fn remove_collision_source(&mut self, source: Option<Gd<Node3D>>) {
        self.made_scatter().bind_mut().driver_mut().sources.remove(source.as_ref());
    }

    /// Reads the parent's meshes again. A game must call it after adding, moving or removing one of them.
    #[func]
    fn rebuild(&mut self) {
        (self.seen, self.reading, self.announced) = (None, None, None);
    }

    /// What `StrewnScatter3D.get_stats` gives.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.scatter().map(|scatter| scatter.bind().driver().piece_stats()).unwrap_or_default()
    }
}

#[godot_api]
impl INode3D for StrewnMeshScatter3D {
    fn on_notification(&mut self, what: Notification) {
        if !scheduler::handles(what) {
            return;
        }
        scheduler::notified(what, &self.to_gd(), Self::run_frame);
        self.listen_to(&[]);
        self.rebuild();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.warnings(&self.base())
    }
}

/// Level ground that reaches as far as `host`, which gives a scatter its extent.
fn extent_of(host: &dyn Host) -> Result<Gd<Resource>, String> {
    let bounds = host.bounds();
    let reach = bounds.min.abs().max(bounds.max.abs());
    let side = reach.x.max(reach.z) * 2.0 + 2.0;
    let checks = [
        (limits::HOST_HEIGHT, "their height", bounds.size().y),
        (limits::TERRAIN_SIZE, "their width", side),
        (limits::HEIGHT, "their base", bounds.min.y),
    ];
    checks
        .into_iter()
        .try_for_each(|(limit, field, value)| limit.check_single(field, value))
        .map_err(|error| format!("The parent's meshes are too large: {error}."))?;
    let mut terrain: Gd<Resource> = ClassDb::singleton().instantiate("StrewnHeightmap").to();
    terrain.set("image", &image_of([2; 2], Format::RF, false, &bounds.min.y.to_le_bytes().repeat(4)).to_variant());
    terrain.set("size", &Vector2::splat(side).to_variant());
    Ok(terrain)
}

/// None if the `ground` under it cannot be read.
fn on_terrain(host: &Arc<dyn Host>, mut ground: GroundSampler, to_global: Transform3D) -> Option<Arc<dyn Host>> {
    let to_terrain = ground.transform().affine_inverse() * to_global;
    let under = convert::shadow(to_terrain * convert::aabb(host.bounds())).grown(2.0);
    ground.check_readable(under).and_then(|()| ground.read_now(under)).ok()?;
    let (host, terrain) = (host.clone(), ground.terrain().clone());
    Some(Arc::new(OnTerrain { host, terrain, to_terrain: convert::affine(&to_terrain) }))
}

impl StrewnMeshScatter3D {
    fn edited(&mut self, property: &str) {
        self.announced = None;
        if property == "local_up" {
            self.rebuild();
        } else if let Some(mut scatter) = self.scatter() {
            let value = self.base_mut().get(property);
            scatter.set(property, &value);
        }
    }

    /// A script may have freed it.
    fn scatter(&self) -> Option<Gd<StrewnScatter3D>> {
        self.scatter.as_ref().filter(|own| own.is_instance_valid()).cloned()
    }

    /// Its scatter, once that has meshes to grow on.
    fn hosted_scatter(&self) -> Option<Gd<StrewnScatter3D>> {
        self.scatter().filter(|own| own.bind().has_host())
    }

    fn made_scatter(&mut self) -> Gd<StrewnScatter3D> {
        self.scatter().unwrap_or_else(|| {
            let mut scatter = StrewnScatter3D::new_alloc();
            self.scatter = Some(scatter.clone());
            let mut base = self.base_mut();
            SHARED.into_iter().for_each(|property| scatter.set(property, &base.get(property)));
            scatter.set_name(&base.get_name().to_string());
            scatter.bind_mut().set_host(None);
            base.add_child_ex(&scatter).internal(InternalMode::FRONT).done();
            scatter
        })
    }

    fn is_read(&self) -> bool {
        self.reading.is_none() && self.seen.as_ref().is_some_and(|seen| !seen.watch.has_changed())
    }

    /// None while a mesh is still being built.
    fn look(&self, parent: &Gd<Node3D>) -> Option<Seen> {
        let Transform3D { basis, origin } = parent.get_global_transform();
        let is_turned = self.local_up && basis.determinant().is_normal();
        let to_global = Transform3D::new(if is_turned { basis.orthonormalized() } else { Basis::IDENTITY }, origin);
        let own = Some(self.base().get_global_transform())
            .filter(|own| own.basis.determinant().is_normal() && own.is_finite())?;
        let (instances, builders) = reading::instances(parent)?;
        let to_node = own.affine_inverse() * to_global;
        Some(Seen { instances, builders, to_global, to_node, watch: Watch::default() })
    }

    /// Reads the meshes again whenever one of `builders` has been built, and no longer for any other.
    fn listen_to(&mut self, builders: &[Gd<Node3D>]) {
        let live = self.listening.drain(..).filter(|(built, _)| built.object().is_some());
        live.for_each(|(built, handler)| built.disconnect(&handler));
        let id = self.base().instance_id();
        for builder in builders {
            let handler = Callable::from_sync_fn("strewn_host", move |_| {
                scheduler::later_with::<Self>(id, |mut this| this.bind_mut().rebuild())
            });
            builder.clone().call("connect", vslice!["built", handler]);
            self.listening.push((Signal::from_object_signal(builder, "built"), handler));
        }
    }

    /// Reads the parent as far as `frame` has time, or with none, to the end.
    fn read(&mut self, mut frame: Option<&mut Frame>) {
        let parent =
            self.base().get_parent().and_then(|own| own.try_cast::<Node3D>().ok()).filter(|own| own.is_inside_tree());
        let Some(parent) = parent else { return };
        let ruins = parent.get("ruins").try_to::<Gd<StrewnRuins>>().ok();
        if self.seen.as_ref().is_none_or(|seen| seen.watch.has_changed()) {
            let Some(mut seen) = self.look(&parent) else { return };
            self.listen_to(&seen.builders);
            seen.instances.iter().for_each(|(mesh, _)| seen.watch.add(mesh));
            ruins.iter().for_each(|ruins| seen.watch.add(ruins));
            (self.reading, self.announced) =
                (Some(Reading::new(&seen.instances, seen.to_global.affine_inverse())), None);
            self.seen = Some(seen);
        }
        let Some(reading) = self.reading.as_mut().filter(|_| self.seen.is_some()) else { return };
        while let Some(work) = reading.work() {
            match frame.as_mut().map(|frame| frame.spend(work, || reading.step())) {
                Some(Err(_)) => return,
                Some(Ok(())) => {}
                None => reading.step(),
            }
        }
        self.hand_over(&parent, ruins, frame.is_none());
    }

    /// Gives its scatter what has been read. Unless it `may_block`, it does nothing while the ground is still being built.
    fn hand_over(&mut self, parent: &Gd<Node3D>, ruins: Option<Gd<StrewnRuins>>, may_block: bool) {
        let Some((reading, seen)) = self.reading.as_ref().zip(self.seen.as_ref()) else { return };
        let ground = parent
            .get_parent()
            .and_then(GroundSampler::nearest_node)
            .or_else(|| GroundSampler::nearest_node(parent.clone().upcast()));
        match ground.clone().filter(|node| GroundSampler::is_coming(node.clone())) {
            Some(_) if !may_block => return,
            coming => coming.into_iter().for_each(GroundSampler::catch_up),
        }
        let host = match ruins {
            Some(ruins) => Self::ruins_host(&ruins, seen.to_global.affine_inverse() * parent.get_global_transform()),
            None => Self::mesh_host(reading),
        };
        let ground = ground.filter(|_| !self.local_up).and_then(|node| GroundSampler::of(node).ok()?);
        let host = host.map(|host| ground.and_then(|ground| on_terrain(&host, ground, seen.to_global)).unwrap_or(host));
        let (host, to_node) = (host.and_then(|host| Ok((host.clone(), extent_of(&*host)?))), seen.to_node);
        // Strewn's own nodes make no meshes while nothing is drawn.
        let is_expected = !scheduler::is_drawing() && !seen.builders.is_empty();
        (self.reading, self.problem) = (None, host.as_ref().err().filter(|_| !is_expected).cloned());
        let mut scatter = self.made_scatter();
        scatter.set_transform(to_node);
        scatter.bind_mut().set_host(host.ok());
    }

    fn ruins_host(ruins: &Gd<StrewnRuins>, transform: Transform3D) -> Result<Arc<dyn Host>, String> {
        let (world, transform) = (ruins.bind().planned()?, convert::affine(&transform));
        Ok(Arc::new(ruins::RuinsHost {
            world,
            bounds: convert::bounds(ruins.bind().get_bounds()),
            transform,
            chunks: Default::default(),
        }))
    }

    fn mesh_host(reading: &Reading) -> Result<Arc<dyn Host>, String> {
        let surfaces = Some(reading.surfaces()).filter(|all| !all.is_empty());
        let surfaces = surfaces
            .ok_or("Its parent has no triangles. Make it a child of a mesh, of a node that has some, or of ruins.")?;
        Ok(Arc::new(MeshHost::new(surfaces)))
    }

    /// In the editor, any change to the parent's meshes or to its pose is noticed.
    fn poll_parent(&mut self) {
        let is_due = Engine::singleton().is_editor_hint()
            && scheduler::current_frame().is_some_and(|frame| frame % POLL_FRAMES == 0);
        let now = self.base().get_parent().filter(|_| is_due).and_then(|parent| self.look(&parent.try_cast().ok()?));
        self.seen.take_if(|seen| now.is_some_and(|now| now.instances != seen.instances || now.to_node != seen.to_node));
    }

    fn run_frame(mut this: Gd<Self>, frame: &mut Frame) {
        let node = this.clone().upcast::<Node3D>();
        let mut own = this.bind_mut();
        if !node.can_process() {
            return;
        }
        own.poll_parent();
        if !own.is_read() {
            own.read(Some(frame));
        }
        let scatter = own.hosted_scatter();
        // In a game, the scatter reports its own.
        let in_editor = scatter.clone().filter(|_| Engine::singleton().is_editor_hint());
        let inner = in_editor.map(|scatter| INode3D::get_configuration_warnings(&*scatter.bind())).unwrap_or_default();
        let problems: Vec<_> =
            own.problem.iter().cloned().chain(inner.as_slice().iter().map(GString::to_string)).collect();
        own.problems.report(&node, &problems);
        let settlings = scatter
            .map_or(Some(0), |own| Some(own.bind().driver().settlings).filter(|_| own.bind().driver().is_at_rest()));
        if own.is_read() && settlings.is_some() && std::mem::replace(&mut own.announced, settlings) != settlings {
            scheduler::later_with::<Self>(node.instance_id(), |mut this| {
                if this.bind().is_settled() {
                    this.emit_signal("settled", &[]);
                } else {
                    this.bind_mut().announced = None;
                }
            });
        }
    }
}
