//! `StrewnPiece3D`.

use std::sync::Arc;

use godot::classes::INode3D;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};
use strewn_scatter::place::KeepOut;

use super::keep_out_registry as registry;
use super::piece_clearing::Clearing;
use super::piece_view::{self, Look};
use super::problems::{self, Problems};
use super::ticker::Ticker;
use crate::background::Job;
use crate::properties::setters;
use crate::resources::{IsRecipe, RECIPE_CLASSES, Watch, read_recipe};
use crate::untyped_properties::Layers;
use crate::upload::StrewnPiece;

/// Shows one recipe, in the editor and in a game, with its levels of detail and its collision.
///
/// It builds on a worker thread and again after each edit, showing the old piece meanwhile, and does so while the
/// tree is paused too. Only the recipe is saved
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
    #[init(val = Layers(1))]
    collision_layer: Layers,

    /// Whether scattered pieces keep off the ground that it stands on. If it does not block, those that block stay.
    /// It clears nothing while it is a descendant of a moving body, a bone attachment, a PathFollow3D or a camera,
    /// or if a handler of `piece_neared` added it. It clears while it is hidden, as it stays solid.
    /// While it is animated in any other way, the clearing stays where the movement began.
    #[export]
    #[var(set)]
    #[init(val = true)]
    keep_scatter_out: bool,

    /// None until the recipe has been read.
    watch: Option<Watch>,
    job: Option<Job>,
    shown: Option<(Arc<LazyPiece>, Gd<StrewnPiece>)>,
    nodes: Option<InstanceId>,
    ticker: Ticker,
    clearing: Clearing,
    problem: Option<String>,
    problems: Problems,
    base: Base<Node3D>,
}

setters! {
    impl StrewnPiece3D {
        set_recipe(recipe: Option<Gd<Resource>>) in IsRecipe;
        set_level(level: i64) in Limit::new(-1.0, 3.0);
        set_show_collision(show_collision: bool);
        set_collision_layer(collision_layer: Layers);
        set_keep_scatter_out(keep_scatter_out: bool);
    }

    /// It has caught up with an edit, or has built its first piece.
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
    #[func(gd_self)]
    fn bake(this: Gd<Self>, path: GString) -> Error {
        let (recipe, look) = (this.bind().recipe.clone(), Look { level: None, ..this.bind().look() });
        let mut piece = match read_recipe(recipe.as_ref(), &mut Watch::unheeded()) {
            Ok(piece) => StrewnPiece::upload(&piece),
            Err(error) => {
                godot_error!("StrewnPiece3D: {error}.");
                return Error::ERR_UNCONFIGURED;
            }
        };
        piece.bind_mut().stand_alone();
        let mut root = piece.bind().instantiate();
        if !this.get_name().is_empty() {
            root.set_name(&this.get_name().to_string());
        }
        piece_view::apply(&root, &piece.bind(), look);
        let outcome = super::bake::save(root, &path);
        if outcome != Error::OK {
            godot_error!("StrewnPiece3D: \"{path}\" could not be saved ({outcome:?}). It must be a .scn or .tscn file in a folder that exists.");
        }
        outcome
    }
}

#[godot_api]
impl INode3D for StrewnPiece3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::heeds(what) {
            let node = self.to_gd();
            self.ticker.notified(what, node, Self::tick);
        } else if registry::heeds(what) {
            let mut node = self.base().clone();
            self.clearing.notified(what, &mut node);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), self.problem.as_slice())
    }
}

impl StrewnPiece3D {
    fn edited(&mut self, property: &str) {
        registry::touch(self.base().instance_id());
        if property == "recipe" {
            (self.watch, self.job) = (None, None);
            self.clearing.forget_recipe();
        } else if let Some((nodes, piece)) = self.nodes().zip(self.get_piece()) {
            let look = self.look();
            // Lets go of the node, since a change of visibility runs other people's handlers.
            let _unborrowed = self.base_mut();
            piece_view::apply(&nodes, &piece.bind(), look);
        }
    }

    /// The ground that it keeps clear, in the space that `inverse` takes global points to.
    pub fn area(&self, inverse: Transform3D) -> Option<KeepOut> {
        self.clearing.area(&self.base(), self.recipe.as_ref().filter(|_| self.keep_scatter_out)?, inverse)
    }

    pub fn is_building(&self) -> bool {
        self.job.is_some()
    }

    fn is_stale(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::has_changed)
    }

    fn look(&self) -> Look {
        Look {
            level: self.level.try_into().ok(),
            outlined: self.show_collision,
            collision_layer: self.collision_layer.0,
        }
    }

    fn nodes(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.nodes?).ok()
    }

    /// The node is not borrowed while children come and go or `built` is emitted, so handlers may do anything.
    fn tick(mut this: Gd<Self>) {
        let old = this.bind().nodes();
        let caught_up = this.bind_mut().advance();
        let new = this.bind().nodes();
        if old != new {
            if let Some(mut old) = old {
                old.queue_free();
                this.remove_child(&old);
            }
            match new {
                Some(new) if this.is_instance_valid() => this.add_child_ex(&new).internal(InternalMode::FRONT).done(),
                Some(orphan) => orphan.free(),
                None => {}
            }
        }
        if caught_up && this.is_instance_valid() {
            this.update_gizmos();
            this.emit_signal("built", &[]);
        }
    }

    /// Starts or finishes a build, and says whether it finished one.
    fn advance(&mut self) -> bool {
        let id = self.base().instance_id();
        self.clearing.tick(id);
        // A build that has started is seen through, so that a slider in motion still shows results.
        if self.job.is_none() && self.is_stale() {
            registry::touch(id);
            let job = read_recipe(self.recipe.as_ref(), self.watch.insert(Watch::default())).map(Job::start);
            (self.problem, self.job) = (job.as_ref().err().map(|error| format!("{error}.")), job.ok());
            if self.recipe.is_none() {
                (self.shown, self.nodes) = (None, None);
            }
        }
        let outcome = self.job.as_ref().and_then(Job::outcome);
        let finished = self.job.take_if(|_| outcome.is_some());
        if let Some(Err(error)) = outcome {
            self.problem = Some(format!("{error}."));
        }
        let node = self.base().clone();
        self.problems.report(&node, self.problem.as_slice());
        let Some(Job { piece, .. }) = finished.filter(|_| self.problem.is_none()) else { return false };
        if !self.shown.as_ref().is_some_and(|(shown, _)| Arc::ptr_eq(shown, &piece)) {
            let uploaded = StrewnPiece::shared(&piece);
            let nodes = piece_view::make(&uploaded.bind());
            piece_view::apply(&nodes, &uploaded.bind(), self.look());
            (self.shown, self.nodes) = (Some((piece, uploaded)), Some(nodes.instance_id()));
        }
        true
    }
}
