//! `StrewnFence3D`.

use std::sync::Arc;

use glam::DVec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_kits::assembly::Biome;
use strewn_kits::prop::fence::{Fence, Stretch, Style};
use strewn_kits::recipe::Draft;
use strewn_macros::{properties, thread_guard};
use strewn_runtime::{Frame, Postponed};

use super::builder::{self, BuildError, Builder, Builds, Children};
use super::fence_build::{FenceBuild, Posts};
use super::ground_sampler::GroundFinder;
use super::local_ground::{FoundGround, LocalGround, changed_areas};
use super::{problems, static_batch};
use crate::resources::{StrewnTrimSheet, Watch, biome_names, read_palette, read_sheet, read_source};
use crate::untyped_properties::{Layers, Table};
use crate::{convert, scheduler, thread_snapshots};

/// The most points in a curve.
const MOST_POINTS: i32 = 4096;

/// A fence along its curve, over the ground.
///
/// Posts stand upright at each corner and end and evenly between them, and the spans slope from one to the next. It builds on a
/// worker thread and again after each edit, showing the old fence meanwhile. Only its curve and properties are saved.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct StrewnFence3D {
    /// Which built-in fence it is, unless `source` is set.
    #[property(default = "split_rail".into(), names = style_names())]
    style: GString,

    /// A style of your own, as JSON: its `length`, and lists of parts for its `span`, `post` and `pier`.
    #[property(hint = MULTILINE_TEXT)]
    source: GString,

    /// Which of all such fences it is.
    #[property]
    seed: i64,

    /// Whose palette it has.
    #[property(default = "temperate".into(), names = biome_names())]
    biome: GString,

    /// Colours in place of the biome's, by names such as "wood" and "stone".
    #[property(hint = TYPE_STRING("4:;20:"))]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[property]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    /// Whether its posts stand on `ground`. If not, or if no node has a terrain, they stand on the curve.
    #[property(default = true)]
    follow_ground: bool,

    /// The scatter or ground node whose terrain it stands on. With none, it is the nearest among this node's ancestors and their children.
    #[property(hint = NODE_PATH_VALID_TYPES("StrewnScatter3D,StrewnGround3D"))]
    ground: NodePath,

    /// The physics layers that its bodies are on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// Whether scatter keeps off a strip 1 m wide along it. For a wider strip, add a `StrewnKeepOut3D` with the path shape as a child.
    #[property(default = true)]
    keep_scatter_out: bool,

    builder: Builder<FenceBuild>,
    finder: GroundFinder,
    /// The ground as it was when last checked.
    #[init(val = Ok(None))]
    last_ground: FoundGround,
    /// What it shows.
    pub stretches: Arc<[Stretch]>,
    base: Base<Path3D>,
}

fn style_names() -> impl Iterator<Item = &'static str> {
    Style::all().iter().map(|(name, _)| name.as_str())
}

#[thread_guard]
#[godot_api]
impl StrewnFence3D {
    /// It has caught up with an edit, or has been built for the first time.
    #[signal]
    fn built();

    /// Whether it shows the fence that it had at the start of this frame, and has not been edited since.
    #[any_thread]
    #[func(gd_self)]
    fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, |node| node.builder.is_edited())
    }

    /// The foot of each post of the fence that it shows, in its own space. A fence builds only in the scene tree, so outside the tree
    /// this is an error unless the fence has been built.
    #[any_thread]
    #[func(gd_self)]
    fn get_posts(this: Gd<Self>) -> PackedVector3Array {
        if !this.is_inside_tree() && !builder::is_built(&this) {
            godot_error!(
                "StrewnFence3D.get_posts: the node is not in the scene tree, so it has not been built. Add it, and await built."
            );
            return PackedVector3Array::new();
        }
        thread_snapshots::read::<Posts>(this.instance_id()).map(|posts| posts.0.as_slice().into()).unwrap_or_default()
    }

    /// The names that `style` can have.
    #[func]
    fn get_style_names() -> PackedStringArray {
        style_names().map(GString::from).collect()
    }
}

#[godot_api]
impl IPath3D for StrewnFence3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if static_batch::handles(what) {
            static_batch::member_notified(what, &self.base().clone().upcast());
        }
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        }
        if what == Node3DNotification::ENTER_TREE {
            self.base_mut().set_notify_transform(true);
            self.edited("ground");
        } else if what == Node3DNotification::TRANSFORM_CHANGED {
            scheduler::wake(self.base().instance_id());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base().clone().upcast(), self.builder.problem.as_slice())
    }
}

impl StrewnFence3D {
    fn edited(&mut self, _property: &str) {
        self.builder.invalidate(self.base().instance_id());
    }

    /// Whether its last build has failed.
    pub fn has_failed(&self) -> bool {
        self.builder.problem.is_some()
    }

    /// A fence polls its ground, since nothing signals that the ground has moved.
    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        if !this.bind().builder.is_building() {
            let mut node = this.bind_mut();
            let ground = node.find_ground();
            if node.finder.is_coming() {
                return;
            }
            node.follow(ground);
        }
        builder::update(&mut this, frame);
        if this.is_instance_valid() {
            this.bind().builder.rest(this.instance_id(), frame, Some(Postponed::Polling));
        }
    }

    /// Asks for another build if the ground has changed under the fence.
    fn follow(&mut self, ground: FoundGround) {
        let is_under = |area: &Rect| {
            let posts =
                thread_snapshots::read::<Posts>(self.base().instance_id()).filter(|_| self.builder.problem.is_none());
            posts.is_none_or(|posts| posts.are_near(*area))
        };
        if changed_areas(&self.last_ground, &ground).is_none_or(|areas| areas.iter().any(is_under)) {
            self.edited("ground");
        }
        self.last_ground = ground;
    }

    fn find_ground(&mut self) -> FoundGround {
        let node = self.base().clone().upcast();
        let sampler = self.finder.find(&node, self.follow_ground.then_some(&self.ground), self.builder.is_edited())?;
        Ok(sampler.and_then(|sampler| LocalGround::new(&node, sampler)))
    }

    fn read(&self, watch: &mut Watch) -> Result<(Fence, Vec<DVec3>), String> {
        watch.add_signal(&self.base().clone().upcast(), "curve_changed");
        watch.add_array(&self.palette);
        let curve = self.base().get_curve().inspect(|curve| watch.add(curve));
        let sheet = read_sheet(self.trim_sheet.as_ref(), watch)?;
        let style = match read_source(&self.source, Draft::into_style)? {
            Some(style) => style.into(),
            None => Style::named(&self.style.to_string()).map_err(|error| error.to_string())?,
        };
        let biome = Biome::named(&self.biome.to_string()).map_err(|error| error.to_string())?;
        if curve.as_ref().is_some_and(|curve| curve.get_point_count() > MOST_POINTS) {
            return Err(format!("its curve has over {MOST_POINTS} points"));
        }
        let line = curve
            .map(|curve| curve.tessellate_ex().max_stages(6).tolerance_degrees(3.0).done().to_vec())
            .unwrap_or_default();
        let fence = Fence { style, seed: self.seed, palette: read_palette(biome.palette, &self.palette)?, sheet };
        Ok((fence, line.into_iter().map(|at| convert::vec3(at).as_dvec3()).collect()))
    }
}

impl Builds for StrewnFence3D {
    type Build = FenceBuild;

    fn builder(&mut self) -> &mut Builder<FenceBuild> {
        &mut self.builder
    }

    fn start(&mut self, watch: &mut Watch) -> Result<FenceBuild, String> {
        self.last_ground = self.find_ground();
        let (read, ground) = (self.read(watch), self.find_ground()?);
        FenceBuild::start(read?, ground, self.collision_layer.0, self.keep_scatter_out)
    }

    fn advance(build: &mut FenceBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        build.advance(children, frame)
    }

    fn finish(this: &mut Gd<Self>, build: FenceBuild) {
        let id = this.instance_id();
        static_batch::member_edited(&this.clone().upcast());
        let mut node = this.bind_mut();
        node.builder.snapshots.publish(id, Posts(build.posts));
        node.stretches = build.stretches;
    }
}
