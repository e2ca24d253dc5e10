//! `StrewnPiece3D`.

use std::cell::RefCell;
use std::sync::Arc;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::node::InternalMode;
use godot::classes::{INode3D, MeshInstance3D, PackedScene, ResourceSaver, StaticBody3D};
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};

use super::problems::{self, Problems};
use crate::background::Job;
use crate::properties::setters;
use crate::resources::{IsRecipe, RECIPE_CLASSES, Watch, read_recipe};
use crate::upload::{PieceCache, StrewnPiece};

const LAYERS: Limit = Limit::new(0.0, u32::MAX as f64);

thread_local! {
    /// So that nodes which show the same recipe share its meshes and maps.
    static UPLOADED: RefCell<PieceCache<InstanceId>> = RefCell::default();
}

/// Shows one recipe, in the editor and in a game, with its levels of detail and its collision.
///
/// It builds on a worker thread and again after each edit, showing the old piece meanwhile. Only the recipe is saved
/// with the scene.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnPiece3D {
    /// What it shows, such as a `StrewnRock`.
    #[var(set, hint = RESOURCE_TYPE, hint_string = RECIPE_CLASSES, usage_flags = [DEFAULT])]
    pub recipe: Option<Gd<Resource>>,

    /// The level of detail to show at every distance, or -1 to choose by distance. Past the last, it is the last.
    #[var(set, hint = ENUM, hint_string = "By Distance:-1,0:0,1:1,2:2,3:3", usage_flags = [DEFAULT])]
    #[init(val = -1)]
    level: i64,

    /// Draws its collision shapes over it.
    #[export]
    #[var(set)]
    show_collision: bool,

    /// The physics layers that its body is on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: i64,

    /// None until the recipe has been read.
    watch: Option<Watch>,
    job: Option<Job>,
    shown: Option<(Arc<LazyPiece>, Gd<StrewnPiece>)>,
    nodes: Option<InstanceId>,
    problem: Option<String>,
    problems: Problems,
    base: Base<Node3D>,
}

setters! {
    impl StrewnPiece3D {
        set_recipe(recipe: Option<Gd<Resource>>) in IsRecipe;
        set_level(level: i64) in Limit::new(-1.0, 3.0);
        set_show_collision(show_collision: bool);
        set_collision_layer(collision_layer: i64) in LAYERS;
    }

    /// It has begun to show a new piece.
    #[signal]
    fn built();

    /// Whether it shows its recipe as that is now.
    #[func]
    pub fn is_built(&self) -> bool {
        self.shown.is_some() && self.job.is_none() && self.problem.is_none() && !self.is_stale()
    }

    /// The piece that it shows, or null before the first is built. Nodes with the same recipe share it.
    #[func]
    pub fn get_piece(&self) -> Option<Gd<StrewnPiece>> {
        self.shown.as_ref().map(|(_, piece)| piece.clone())
    }

    /// Saves its recipe's piece as an ordinary scene at `path`, a .scn or .tscn file, which opens without the addon.
    #[func]
    pub fn bake(&self, path: GString) -> Error {
        let piece = match read_recipe(self.recipe.as_ref(), &mut Watch::unheeded()) {
            Ok(piece) => StrewnPiece::upload(&piece),
            Err(error) => {
                godot_error!("StrewnPiece3D: {error}.");
                return Error::ERR_UNCONFIGURED;
            }
        };
        let (mut root, mut scene) = (piece.bind().instantiate(), PackedScene::new_gd());
        if !self.base().get_name().is_empty() {
            root.set_name(&self.base().get_name().to_string());
        }
        self.set_layers(&root);
        scene.pack(&root);
        root.free();
        let outcome = ResourceSaver::singleton().save_ex(&scene).path(&path).done();
        if outcome != Error::OK {
            godot_error!("StrewnPiece3D: \"{path}\" could not be saved ({outcome:?}). It must be a .scn or .tscn file in a folder that exists.");
        }
        outcome
    }
}

#[godot_api]
impl INode3D for StrewnPiece3D {
    fn process(&mut self, _delta: f64) {
        // A build that has started is seen through, so that a slider in motion still shows results.
        if self.job.is_none() && self.is_stale() {
            self.start();
        }
        let outcome = self.job.as_ref().and_then(Job::outcome);
        let finished = self.job.take_if(|_| outcome.is_some());
        if let Some(Err(error)) = outcome {
            self.problem = Some(format!("{error}."));
        }
        let node = self.base().clone();
        self.problems.report(&node, self.problem.as_slice());
        if let Some(Job { piece, .. }) = finished.filter(|_| self.problem.is_none()) {
            let uploaded = shared_upload(&piece);
            self.shown = Some((piece, uploaded));
            self.show();
            self.base_mut().emit_signal("built", &[]);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), self.problem.as_slice())
    }
}

fn shared_upload(piece: &Arc<LazyPiece>) -> Gd<StrewnPiece> {
    let known = UPLOADED.with_borrow(|uploaded| uploaded.get(piece, 0).copied());
    known.and_then(|id| Gd::try_from_instance_id(id).ok()).unwrap_or_else(|| {
        let fresh = StrewnPiece::upload(piece);
        UPLOADED.with_borrow_mut(|uploaded| {
            uploaded.forget_unused();
            uploaded.insert(piece, 0, fresh.instance_id());
        });
        fresh
    })
}

impl StrewnPiece3D {
    fn edited(&mut self, property: &str) {
        if property == "recipe" {
            (self.watch, self.job) = (None, None);
            self.shown.take_if(|_| self.recipe.is_none());
        }
        self.show();
    }

    pub fn is_building(&self) -> bool {
        self.job.is_some()
    }

    fn is_stale(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    fn start(&mut self) {
        let read = read_recipe(self.recipe.as_ref(), self.watch.insert(Watch::default()));
        let job = read.and_then(|piece| {
            let is_shown = self.shown.as_ref().is_some_and(|(shown, _)| Arc::ptr_eq(shown, &piece));
            (!is_shown).then(|| Job::start(piece)).transpose()
        });
        (self.problem, self.job) = (job.as_ref().err().map(|error| format!("{error}.")), job.ok().flatten());
    }

    fn set_layers(&self, nodes: &Gd<Node3D>) {
        if let Some(mut body) = nodes.try_get_node_as::<StaticBody3D>("Body") {
            body.set_collision_layer(self.collision_layer as u32);
        }
    }

    /// Replaces its hidden children. They have no owner, so they are never saved.
    fn show(&mut self) {
        if let Some(mut old) = self.nodes.take().and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok()) {
            self.base_mut().remove_child(&old);
            old.queue_free();
        }
        let Some(piece) = self.get_piece() else { return };
        let (piece, mut nodes) = (piece.bind(), piece.bind().instantiate());
        self.set_layers(&nodes);
        if let Ok(level) = usize::try_from(self.level) {
            let instances = nodes
                .get_children()
                .iter_shared()
                .filter_map(|child| child.try_cast().ok())
                .collect::<Vec<Gd<MeshInstance3D>>>();
            for (index, mut instance) in instances.into_iter().enumerate() {
                instance.set_visibility_range_begin(0.0);
                instance.set_visibility_range_end(0.0);
                instance.set_visible(index == level.min(piece.meshes.len() - 1));
            }
        }
        if let Some(lines) = self.show_collision.then(|| piece.outline()).flatten() {
            let mut outline = MeshInstance3D::new_alloc();
            outline.set_name("Outline");
            outline.set_mesh(&lines);
            outline.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            nodes.add_child(&outline);
        }
        self.nodes = Some(nodes.instance_id());
        self.base_mut().add_child_ex(&nodes).internal(InternalMode::FRONT).done();
        self.base_mut().update_gizmos();
    }
}
