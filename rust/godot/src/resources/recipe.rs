//! What all recipes have in common.

use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe};

use super::Watch;
use crate::properties::Allows;

/// A resource that can be built and scattered.
pub(super) trait RecipeSource {
    /// The same piece until the resource is edited, or what is wrong with it. What it holds is added to `watch`.
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String>;
}

/// The piece that was last asked for, which is kept for as long as its numbers stay the same.
pub(super) struct RecipeCache<R>(Mutex<Option<(R, Arc<LazyPiece>)>>);

impl<R> Default for RecipeCache<R> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<R: Recipe + Clone + PartialEq + 'static> RecipeCache<R> {
    pub fn piece(&self, recipe: R) -> Arc<LazyPiece> {
        self.piece_from(recipe, LazyPiece::new)
    }

    /// The same, with another constructor.
    pub fn piece_from(&self, recipe: R, make: fn(R) -> Arc<LazyPiece>) -> Arc<LazyPiece> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(old, _)| *old != recipe);
        last.get_or_insert_with(|| (recipe.clone(), make(recipe))).1.clone()
    }
}

/// The classes that are a [`RecipeSource`], as the inspector wants them.
pub const RECIPE_CLASSES: &str = "StrewnModel,StrewnPlant,StrewnProp,StrewnRock,StrewnStandIn,StrewnWallPiece";

/// Allows any recipe, or none.
pub struct IsRecipe;

impl Allows<Option<Gd<Resource>>> for IsRecipe {
    fn allows(&self, field: &str, value: &Option<Gd<Resource>>) -> Result<(), String> {
        let Some(Err(other)) = value.clone().map(Gd::try_dynify::<dyn RecipeSource>) else { return Ok(()) };
        Err(format!("{field} cannot be a {}: it must be one of {RECIPE_CLASSES}", other.get_class()))
    }
}

/// The piece of a `recipe`, which is added to `watch`.
pub fn read_recipe(recipe: Option<&Gd<Resource>>, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
    let recipe = recipe.and_then(|recipe| recipe.clone().try_dynify::<dyn RecipeSource>().ok());
    let recipe = recipe
        .ok_or("It has nothing to show. Set recipe to a StrewnModel, a StrewnPlant, a StrewnProp, a StrewnRock, a StrewnStandIn or a StrewnWallPiece")?;
    watch.add(&recipe);
    recipe.dyn_bind().piece(watch)
}

/// Gives a recipe's class `build` and `build_async`.
macro_rules! builders {
    ($class:ident) => {
        #[godot_api(secondary)]
        impl $class {
            /// Makes its meshes, materials and shapes, and waits for them. Each call gives resources of its own,
            /// but for the textures, and the material that plants or props share.
            /// If the recipe is wrong, it reports why and returns null.
            #[func(gd_self)]
            fn build(this: Gd<Self>) -> Option<Gd<$crate::upload::StrewnPiece>> {
                // Not borrowed while it builds, so that another thread can edit it meanwhile.
                let piece = this.bind().piece(&mut Watch::detached());
                let piece = piece.inspect_err(|error| godot_error!("{}: {error}.", stringify!($class)));
                piece.ok().map(|piece| $crate::upload::StrewnPiece::upload(&piece))
            }

            /// The same on a worker thread, for the recipe as it is now: `var piece = await recipe.build_async()`.
            /// Several can be started first and awaited later. A finished piece waits ten minutes to be awaited.
            #[func]
            fn build_async(&self) -> Signal {
                let job = self.piece(&mut Watch::detached()).map($crate::background::Job::start);
                let job = job.inspect_err(|error| godot_error!("{}: {error}.", stringify!($class)));
                $crate::background::signal_for(job.ok())
            }
        }
    };
}
pub(super) use builders;
