//! `StrewnFence3D`.

use std::collections::VecDeque;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Curve3D, GeometryInstance3D, IPath3D, Path3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe};
use strewn_kits::assembly::Biome;
use strewn_kits::prop::fence::{self, Fence, Post, RunError, Stretch, Style};
use strewn_kits::recipe::Draft;

use super::StrewnKeepOut3D;
use super::ground_sampler::{GroundFinder, GroundSampler};
use super::problems::{self, Problems};
use super::splitting::{Group, Splitter};
use super::ticker::Ticker;
use crate::background::Job;
use crate::convert;
use crate::properties::{Passes, known, setters};
use crate::resources::{StrewnTrimSheet, Watch, biome_names, read_palette, read_sheet, read_source};
use crate::untyped_properties::{Layers, Table};
use crate::upload::StrewnPiece;

/// The stretches that are uploaded in one frame.
const AT_ONCE: usize = 2;
/// The most points in a curve.
const MOST_POINTS: i32 = 4096;

/// The width of the strip that scatter keeps off, in metres.
const CLEARED_WIDTH: f64 = 1.0;

/// A fence along its curve, over the ground.
///
/// Posts stand upright at each corner and end and evenly between them, and the spans slope from one to the next. It builds on a
/// worker thread and again after each edit, showing the old fence meanwhile. Only its curve and properties are saved.
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct StrewnFence3D {
    /// Which built-in fence it is, unless `source` is set.
    #[var(set, hint = ENUM, hint_string = &style_names().collect::<Vec<_>>().join(","), usage_flags = [DEFAULT])]
    #[init(val = "split_rail".into())]
    style: GString,

    /// A style of your own, as JSON: its `length`, and lists of parts for its `span`, `post` and `pier`.
    #[export(multiline)]
    #[var(set)]
    source: GString,

    /// Which of all such fences it is.
    #[export]
    #[var(set)]
    seed: i64,

    /// Whose palette it has.
    #[var(set, hint = ENUM, hint_string = &crate::properties::enum_hint(biome_names()), usage_flags = [DEFAULT])]
    #[init(val = "temperate".into())]
    biome: GString,

    /// Colours in place of the biome's, by names such as "wood" and "stone".
    #[var(set, hint = TYPE_STRING, hint_string = "4:;20:", usage_flags = [DEFAULT])]
    palette: Table,

    /// A sheet with bands of your own. With none, it has the built-in one.
    #[export]
    #[var(set)]
    trim_sheet: Option<Gd<StrewnTrimSheet>>,

    /// Whether its posts stand on `ground`. If not, or if no node has a terrain, they stand on the curve.
    #[export]
    #[var(set)]
    #[init(val = true)]
    follow_ground: bool,

    /// The scatter or ground node whose terrain it stands on. With none, it is the nearest among this node's ancestors and their children.
    #[var(set, hint = NODE_PATH_VALID_TYPES, hint_string = "StrewnScatter3D,StrewnGround3D", usage_flags = [DEFAULT])]
    ground: NodePath,

    /// The physics layers that its bodies are on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// Whether scatter keeps off a strip 1 m wide along it. For a wider strip, add a `StrewnKeepOut3D` with the path shape as a child.
    #[export]
    #[var(set)]
    #[init(val = true)]
    keep_scatter_out: bool,

    /// None until its properties have been read.
    watch: Option<Watch>,
    finder: GroundFinder,
    /// Where it and its ground were, if it has one, or why that could not be read.
    #[init(val = Ok(None))]
    stood: Result<Option<(Transform3D, GroundSampler)>, String>,
    posts: Vec<Post>,
    building: Option<Building>,
    nodes: Option<InstanceId>,
    splitter: Splitter,
    /// Its nodes are new, and `built` has not been emitted for them.
    is_unannounced: bool,
    ticker: Ticker,
    problem: Option<String>,
    problems: Problems,
    base: Base<Path3D>,
}

/// A fence on its way.
struct Building {
    posts: Vec<Post>,
    jobs: VecDeque<(Stretch, Job)>,
    done: Vec<(Stretch, Gd<StrewnPiece>)>,
}

fn style_names() -> impl Iterator<Item = &'static str> {
    Style::all().iter().map(|(name, _)| name.as_str())
}

setters! {
    impl StrewnFence3D {
        set_style(style: GString) in Passes(|name: &GString| known(Style::named(&name.to_string())));
        set_source(source: GString);
        set_seed(seed: i64);
        set_biome(biome: GString) in Passes(|name: &GString| known(Biome::named(&name.to_string())));
        set_palette(palette: Table);
        set_trim_sheet(trim_sheet: Option<Gd<StrewnTrimSheet>>);
        set_follow_ground(follow_ground: bool);
        set_ground(ground: NodePath);
        set_collision_layer(collision_layer: Layers);
        set_keep_scatter_out(keep_scatter_out: bool);
    }

    /// It has caught up with an edit, or has been built for the first time.
    #[signal]
    fn built();

    /// Whether it shows the fence that it had at the start of this frame, and has not been edited since.
    #[func]
    fn is_built(&self) -> bool {
        self.nodes.is_some() && !self.is_unannounced && self.building.is_none() && self.problem.is_none() && !self.is_edited()
    }

    /// The foot of each post of the fence that it shows, in its own space. A fence builds only in the scene tree, so outside the tree
    /// this is an error unless the fence has been built.
    #[func]
    fn get_posts(&self) -> PackedVector3Array {
        if !self.base().is_inside_tree() && !self.is_built() {
            godot_error!("StrewnFence3D.get_posts: the node is not in the scene tree, so it has not been built. Add it, and await built.");
            return PackedVector3Array::new();
        }
        self.posts.iter().map(|post| convert::vector3(post.at.as_vec3())).collect()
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
        self.watch.take_if(|_| what == Node3DNotification::ENTER_TREE);
        if Ticker::heeds(what) {
            let node = self.to_gd();
            self.ticker.notified(what, node, Self::tick);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base().clone().upcast(), self.problem.as_slice())
    }
}

impl StrewnFence3D {
    fn edited(&mut self, _property: &str) {
        self.watch = None;
    }

    fn is_edited(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    /// The node is not borrowed while children come and go, a terrain's script runs or `built` is emitted.
    fn tick(mut this: Gd<Self>) {
        // A build that has started is seen through, so that a handle in motion still shows results.
        if this.bind().building.is_none() {
            let lay = this.bind_mut().lay();
            if this.bind().finder.is_coming() {
                return;
            }
            let stood = lay.map(|lay| lay.map(|lay| (this.get_global_transform(), lay)));
            if this.bind().is_edited() || stood != this.bind().stood {
                let (read, mut stood) = (this.bind_mut().read(), stood);
                let ground = stood.as_mut().map(Option::as_mut).map_err(|reason| reason.clone());
                let building =
                    ground.and_then(|ground| read.and_then(|(fence, line)| Building::start(&fence, &line, ground)));
                let Some(mut this) = this.is_instance_valid().then(|| this.bind_mut()) else { return };
                (this.problem, this.stood) = (building.as_ref().err().map(|error| format!("{error}.")), stood);
                this.building = building.ok();
            }
        }
        let old = this.bind().nodes.and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
        let new = this.bind_mut().advance();
        if let Some(new) = new {
            old.into_iter().for_each(super::discard);
            if !this.is_instance_valid() {
                return new.free();
            }
            this.add_child_ex(&new).internal(InternalMode::FRONT).done();
        }
        let is_lit = Splitter::update_in(&mut this, |own| &mut own.splitter);
        if is_lit && std::mem::take(&mut this.bind_mut().is_unannounced) {
            this.emit_signal("built", &[]);
        }
    }

    fn lay(&mut self) -> Result<Option<GroundSampler>, String> {
        let (own, is_edited) = (self.base().clone().upcast(), self.is_edited());
        self.finder.lay(&own, self.follow_ground.then_some(&self.ground), is_edited)
    }

    fn read(&mut self) -> Result<(Fence, Vec<glam::DVec3>), String> {
        let mut watch = Watch::default();
        watch.add_signal(&self.base().clone().upcast(), "curve_changed");
        let curve = self.base().get_curve().inspect(|curve| watch.add(curve));
        let sheet = read_sheet(self.trim_sheet.as_ref(), self.watch.insert(watch))?;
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

    /// Gives the nodes of a fence that has been finished.
    fn advance(&mut self) -> Option<Gd<Node3D>> {
        if let Some(Err(error)) = self.building.as_mut().map(Building::advance) {
            (self.problem, self.building) = (Some(format!("{error}.")), None);
        }
        let node = self.base().clone().upcast();
        self.problems.report(&node, self.problem.as_slice());
        let (Building { posts, done, .. }, mut root) =
            (self.building.take_if(|own| own.jobs.is_empty())?, Node3D::new_alloc());
        self.splitter = Splitter::default();
        for (stretch, piece) in done {
            let mut nodes = piece.bind().instantiate();
            nodes.set_position(convert::vector3(stretch.origin.as_vec3()));
            self.splitter.insert(nodes.instance_id(), || lamp_group(&nodes, stretch, &piece.bind()));
            nodes
                .try_get_node_as::<StaticBody3D>("Body")
                .iter_mut()
                .for_each(|body| body.set_collision_layer(self.collision_layer.0));
            root.add_child(&nodes);
        }
        if self.keep_scatter_out && !posts.is_empty() {
            root.add_child(&clearing(&posts));
        }
        (self.posts, self.nodes, self.is_unannounced) = (posts, Some(root.instance_id()), true);
        Some(root)
    }
}

/// The LODs of one stretch, whose `nodes` show `piece`.
fn lamp_group(nodes: &Gd<Node3D>, stretch: Stretch, piece: &StrewnPiece) -> Option<Group> {
    let level = |level| nodes.try_get_node_as::<GeometryInstance3D>(&format!("Lod{level}"));
    let levels = (0..piece.meshes.len()).map(level).collect::<Option<_>>()?;
    let make = move || stretch.build().levels.into_iter().map(|level| level.mesh).collect();
    Some(Group::of_meshes(levels, convert::affine(&nodes.get_transform()), convert::bounds(piece.bounds), false, make))
}

/// A keep-out along `posts`, with the path that it follows.
fn clearing(posts: &[Post]) -> Gd<Path3D> {
    let (mut curve, mut path) = (Curve3D::new_gd(), Path3D::new_alloc());
    posts.iter().for_each(|post| curve.add_point(convert::vector3(post.at.as_vec3())));
    path.set_curve(&curve);
    let mut keep_out = StrewnKeepOut3D::new_alloc().upcast::<Node3D>();
    keep_out.set("shape", &StrewnKeepOut3D::SHAPE_PATH.to_variant());
    keep_out.set("width", &CLEARED_WIDTH.to_variant());
    path.add_child(&keep_out);
    path
}

impl Building {
    fn start(
        fence: &Fence,
        line: &[glam::DVec3],
        mut stood: Option<&mut (Transform3D, GroundSampler)>,
    ) -> Result<Self, String> {
        let ground = |at: glam::DVec3| {
            let Some((own, lay)) = stood.as_mut().filter(|(own, _)| own.basis.determinant().is_normal()) else {
                return Ok(at.y);
            };
            let point = *own * convert::vector3(at.as_vec3());
            let under =
                lay.under(point).map_err(RunError::Unread)?.ok_or(RunError::NoGround(convert::ground_point(point)))?;
            Ok(f64::from((own.affine_inverse() * under).y))
        };
        let posts = fence::posts(line, fence.style.length, ground).map_err(|error| error.to_string())?;
        let stretches = fence.stretches(&posts).map_err(|error| error.to_string())?.into_iter();
        let jobs = stretches.map(|own| (own.clone(), Job::start(LazyPiece::new(own))));
        Ok(Self { jobs: jobs.collect(), posts, done: Vec::new() })
    }

    fn advance(&mut self) -> Result<(), String> {
        for _ in 0..AT_ONCE {
            let Some(outcome) = self.jobs.front().and_then(|(_, job)| job.outcome()) else { break };
            outcome?;
            self.done.extend(self.jobs.pop_front().map(|(stretch, job)| (stretch, StrewnPiece::upload(&job.piece))));
        }
        Ok(())
    }
}
