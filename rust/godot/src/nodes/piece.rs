//! `StrewnPiece3D`.

use std::sync::Arc;

use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};
use strewn_macros::{properties, thread_guard};
use strewn_runtime::{Frame, Task, Work};
use strewn_scatter::place::KeepOut;

use super::builder::{self, BuildError, Builder, Builds, Children, PieceJob};
use super::piece_clearing::Clearing;
use super::piece_view::{self, Look};
use super::problems;
use super::{registry, static_batch};
use crate::resources::{IsRecipe, RECIPE_CLASSES, Watch, read_recipe};
use crate::scheduler;
use crate::untyped_properties::Layers;
use crate::upload::StrewnPiece;

/// Shows one recipe, in the editor and in a game, with its levels of detail and its collision.
///
/// It builds on a worker thread and again after each edit, showing the old piece meanwhile, and does so while the
/// tree is paused too. Only the recipe is saved with the scene.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnPiece3D {
    /// What it shows, such as a `StrewnRock`.
    #[property(check = IsRecipe, hint = RESOURCE_TYPE(RECIPE_CLASSES))]
    pub recipe: Option<Gd<Resource>>,

    /// The level of detail to show at every distance, or -1 to choose by distance. Past the last, it is the last.
    #[property(default = -1, check = Limit::new(-1.0, 3.0), hint = ENUM("By Distance:-1,0:0,1:1,2:2,3:3"))]
    level: i64,

    /// Draws its collision shapes over it.
    #[property]
    show_collision: bool,

    /// The physics layers that its body is on.
    #[property(default = Layers(1), hint = LAYERS_3D_PHYSICS)]
    collision_layer: Layers,

    /// Whether scattered pieces keep off the ground that it stands on. If it does not block, those that block stay.
    /// It clears nothing while it is a descendant of a moving body, a bone attachment, a PathFollow3D or a camera,
    /// or if a handler of `piece_neared` added it. It clears while it is hidden, as it stays solid.
    /// While it is animated in any other way, the clearing stays where the movement began.
    #[property(default = true)]
    keep_scatter_out: bool,

    builder: Builder<PieceBuild>,
    shown: Option<Shown>,
    clearing: Clearing,
    base: Base<Node3D>,
}

struct Shown {
    recipe: Arc<LazyPiece>,
    piece: Gd<StrewnPiece>,
    /// Held so that other nodes share it.
    _close_up: Option<Gd<StrewnPiece>>,
    root: InstanceId,
}

pub struct PieceBuild {
    recipe: Arc<LazyPiece>,
    /// None if the recipe is shown already.
    job: Option<PieceJob>,
    /// Only a tree has one, and only while something is drawn.
    close_up: Option<PieceJob>,
    look: Look,
    made: Option<Shown>,
}

#[thread_guard]
#[godot_api]
impl StrewnPiece3D {
    /// It has caught up with an edit, or has built its first piece.
    #[signal]
    fn built();

    /// Whether it shows its recipe as that is now.
    #[any_thread]
    #[func(gd_self)]
    pub fn is_built(this: Gd<Self>) -> bool {
        builder::is_built_now(&this, |node| node.builder.is_edited())
    }

    /// The piece that it shows, or null before the first is built. Nodes with the same recipe share it. While
    /// nothing is drawn, as on a dedicated server, it has shapes but no meshes.
    #[func]
    pub fn get_piece(&self) -> Option<Gd<StrewnPiece>> {
        self.shown.as_ref().map(|shown| shown.piece.clone())
    }

    /// Saves its recipe's piece as an ordinary scene at `path`, a .scn or .tscn file, which opens without the addon.
    #[func(gd_self)]
    fn bake(this: Gd<Self>, path: GString) -> Error {
        let (recipe, look) = (this.bind().recipe.clone(), Look { level: None, ..this.bind().look() });
        let mut piece = match read_recipe(recipe.as_ref(), &mut Watch::detached()) {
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
            godot_error!(
                "StrewnPiece3D: \"{path}\" could not be saved ({outcome:?}). It must be a .scn or .tscn file in a folder that exists."
            );
        }
        outcome
    }
}

#[godot_api]
impl INode3D for StrewnPiece3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if static_batch::handles(what) {
            static_batch::member_notified(what, &self.base());
        }
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), Self::update);
        } else if registry::handles(what) {
            let mut node = self.base().clone();
            self.clearing.notified(what, &mut node);
            scheduler::wake(node.instance_id());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        problems::warnings(&self.base(), self.builder.problem.as_slice())
    }
}

impl StrewnPiece3D {
    fn edited(&mut self, property: &str) {
        let id = self.base().instance_id();
        registry::touch(id);
        if matches!(property, "recipe" | "level" | "show_collision") {
            static_batch::member_edited(&self.base());
        }
        if property != "recipe" {
            return self.apply_look();
        }
        self.builder.invalidate(id);
        self.clearing.forget_recipe();
        if self.recipe.is_none() {
            self.builder.clear();
            self.shown = None;
        }
    }

    /// The ground that it keeps clear, in the space that `inverse` takes global points to.
    pub fn area(&self, inverse: Transform3D) -> Option<KeepOut> {
        self.clearing.area(&self.base(), self.recipe.as_ref().filter(|_| self.keep_scatter_out)?, inverse)
    }

    /// What it shows, unless it has settings that a merged mesh would lose.
    pub fn mergeable(&self) -> Option<Arc<LazyPiece>> {
        self.shown.as_ref().filter(|_| self.level < 0 && !self.show_collision).map(|shown| shown.recipe.clone())
    }

    /// Whether its last build has failed.
    pub fn has_failed(&self) -> bool {
        self.builder.problem.is_some()
    }

    pub fn is_building(&self) -> bool {
        self.builder.is_building()
    }

    fn look(&self) -> Look {
        Look {
            level: self.level.try_into().ok(),
            outlined: self.show_collision,
            collision_layer: self.collision_layer.0,
        }
    }

    fn apply_look(&mut self) {
        let root = self.shown.as_ref().and_then(|shown| Gd::try_from_instance_id(shown.root).ok());
        if let Some((root, piece)) = root.zip(self.get_piece()) {
            let look = self.look();
            // Releases the node, since a change of visibility runs other scripts' handlers.
            let _unborrowed = self.base_mut();
            piece_view::apply(&root, &piece.bind(), look);
        }
    }

    fn update(mut this: Gd<Self>, frame: &mut Frame) {
        builder::update(&mut this, frame);
        let id = this.instance_id_unchecked();
        if this.is_instance_valid() {
            let mut node = this.bind_mut();
            // A node that has just moved stays awake, to notice when it stops.
            if node.clearing.update(id) || node.builder.is_building() || node.builder.is_edited() {
                node.builder.rest(id, frame, None);
            }
        }
    }
}

impl Builds for StrewnPiece3D {
    type Build = PieceBuild;

    fn builder(&mut self) -> &mut Builder<PieceBuild> {
        &mut self.builder
    }

    fn start(&mut self, watch: &mut Watch) -> Result<PieceBuild, String> {
        registry::touch(self.base().instance_id());
        let recipe = read_recipe(self.recipe.as_ref(), watch)?;
        let is_shown = self.shown.as_ref().is_some_and(|shown| Arc::ptr_eq(&shown.recipe, &recipe));
        let job = (!is_shown).then(|| PieceJob::of(recipe.clone()));
        let close_up = recipe.close_up().filter(|_| !is_shown && scheduler::is_drawing()).cloned().map(PieceJob::of);
        Ok(PieceBuild { job, close_up, recipe, look: self.look(), made: None })
    }

    fn advance(build: &mut PieceBuild, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        children.is_unchanged = build.job.is_none();
        if let (Some(job), None) = (&mut build.job, &build.made)
            && let Some(piece) = job.advance(frame)?
        {
            let close_up = build.close_up.as_mut().map(|job| job.advance(frame)).transpose()?.flatten();
            let work = Work(Task::Nodes, piece_view::node_count(&piece.bind()));
            build.made = Some(frame.spend(work, || {
                let root = piece_view::make(&piece.bind(), close_up.clone());
                piece_view::apply(&root, &piece.bind(), build.look);
                let made = Shown { recipe: build.recipe.clone(), piece, _close_up: close_up, root: root.instance_id() };
                children.add(root);
                made
            })?);
        }
        Ok(())
    }

    fn finish(this: &mut Gd<Self>, build: PieceBuild) {
        this.update_gizmos();
        static_batch::member_edited(&this.clone().upcast());
        let mut node = this.bind_mut();
        node.shown = build.made.or(node.shown.take());
        if node.look() != build.look {
            node.apply_look();
        }
    }
}
