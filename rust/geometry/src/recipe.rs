//! The [`Recipe`] from which a [`Piece`] is built, and the [`LazyPiece`] that builds it once.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use crate::impostor_surface::Source;
use crate::{Aabb, Footprint, Piece, Seasons, Shape, VariantState, spinning};

/// One piece of a group, which is placed with the others and stands on the ground by itself.
#[derive(Clone)]
pub struct Member {
    /// The name that queries give.
    pub name: String,
    /// Never a group itself.
    pub piece: Arc<LazyPiece>,
    /// X and Z in the group's space.
    pub at: Vec2,
    /// The rotation about Y, as a fraction of a full turn.
    pub turn: f32,
    /// A uniform scale.
    pub scale: f32,
}

impl Member {
    /// The most members in one group. A piece id has no bits for more.
    pub const MOST: usize = 31;
}

/// What a piece does to the look of the ground round it. Every piece that blocks also shades the ground at its foot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundEffect {
    /// Nothing more.
    None,
    /// Its crown shades the ground and drops leaves.
    Leaves,
    /// Its crown shades the ground and drops needles.
    Needles,
    /// People wear the ground round it.
    Wear,
}

/// The parameters from which a [`Piece`] is built.
pub trait Recipe: Send + Sync {
    /// Cheap: no mesh is built.
    fn footprint(&self) -> Footprint;
    /// Slow: called on a worker.
    fn build(&self) -> Piece;
    /// The collision shapes that `build` gives. A recipe that bakes maps overrides this, to skip the baking.
    fn shapes(&self) -> Vec<Shape> {
        self.build().shapes
    }
    /// By default, a piece that is tall, and much wider than what it blocks, is taken for a tree.
    fn ground_effect(&self) -> GroundEffect {
        let Footprint { bounds, block_radius, .. } = self.footprint();
        let is_tree = bounds.max.y > 3.0 && bounds.size().x.min(bounds.size().z) > block_radius * 4.0;
        if is_tree { GroundEffect::Leaves } else { GroundEffect::None }
    }
    /// How it changes through the year.
    fn seasons(&self) -> Seasons {
        Seasons::default()
    }
    /// Whether it is a plant with leaves, which can be mown or burnt if it does not block.
    fn is_leafy(&self) -> bool {
        false
    }
    /// Metres from the ground to its top, without the spare room in its bounds.
    fn height(&self) -> f32 {
        self.footprint().bounds.max.y
    }
    /// The most triangles that each LOD may have, if it has budgets.
    fn budgets(&self) -> Vec<u32> {
        Vec::new()
    }
    /// The boxes that a body can pass through from front to back, such as the opening of an arch.
    fn passages(&self) -> Vec<Aabb> {
        Vec::new()
    }
    /// What the impostor of a piece with [`Material::External`](crate::Material::External) is made from, if it can have one.
    fn impostor_source(&self) -> Option<Source> {
        None
    }
    /// Goes up whenever [`Self::impostor_source`] changes.
    fn impostor_revision(&self) -> u64 {
        0
    }
    /// A piece with one LOD that is finer than any of `build`'s, which scatter draws within that LOD's reach.
    fn close_up(&self) -> Option<Arc<LazyPiece>> {
        None
    }
    /// A group's members, or nothing. A group's footprint holds all its members, and `build` gives them on flat ground.
    fn members(&self) -> Vec<Member> {
        Vec::new()
    }
}

/// A recipe that has other meshes in some states.
pub trait HasStates: Recipe + Sized {
    /// Each such state, with its recipe. All must have the footprint and the collision shapes of `self`.
    fn states(&self) -> Vec<(VariantState, Self)>;
}

/// The recipe of a piece that exists already.
struct Prebuilt(Piece, Footprint);

impl Recipe for Prebuilt {
    fn footprint(&self) -> Footprint {
        self.1
    }

    fn build(&self) -> Piece {
        self.0.clone()
    }
}

/// A recipe whose piece is built once, by the first thread that asks for it.
pub struct LazyPiece {
    /// Known at once.
    pub footprint: Footprint,
    /// Known at once.
    pub ground_effect: GroundEffect,
    /// Empty unless the piece is a group.
    pub members: Vec<Member>,
    recipe: Box<dyn Recipe>,
    built: OnceLock<Piece>,
    shapes: OnceLock<Vec<Shape>>,
    faces: OnceLock<Vec<[Vec3; 3]>>,
    states: Vec<(VariantState, Arc<LazyPiece>)>,
    close_up: OnceLock<Option<Arc<LazyPiece>>>,
    spinning_parts: OnceLock<Arc<LazyPiece>>,
}

impl LazyPiece {
    /// Builds nothing yet.
    pub fn new(recipe: impl Recipe + 'static) -> Arc<Self> {
        Arc::new(Self::unbuilt(Box::new(recipe)))
    }

    /// The same, with a lazy piece for each of the recipe's other states.
    pub fn with_states(recipe: impl HasStates + 'static) -> Arc<Self> {
        let states = recipe.states().into_iter().map(|(state, recipe)| (state, Self::new(recipe))).collect();
        Arc::new(Self { states, ..Self::unbuilt(Box::new(recipe)) })
    }

    fn unbuilt(recipe: Box<dyn Recipe>) -> Self {
        Self {
            footprint: recipe.footprint(),
            ground_effect: recipe.ground_effect(),
            members: recipe.members(),
            recipe,
            built: OnceLock::new(),
            shapes: OnceLock::new(),
            faces: OnceLock::new(),
            states: Vec::new(),
            close_up: OnceLock::new(),
            spinning_parts: OnceLock::new(),
        }
    }

    /// The piece to draw in `state`. That is this piece, unless the recipe has other meshes for the state.
    pub fn in_state(self: &Arc<Self>, state: VariantState) -> &Arc<Self> {
        self.states.iter().find(|(known, _)| *known == state).map_or(self, |(_, piece)| piece)
    }

    /// See [`Recipe::close_up`]. It is the same piece each time.
    pub fn close_up(&self) -> Option<&Arc<Self>> {
        self.close_up.get_or_init(|| self.recipe.close_up()).as_ref()
    }

    /// Only the parts of a prop that spin, at each of its LODs. It is the same piece each time. This builds the prop.
    pub fn spinning_parts(&self) -> &Arc<Self> {
        self.spinning_parts.get_or_init(|| Self::new(Prebuilt(spinning::parts(self.get()), self.footprint)))
    }

    /// The recipe that the piece is built from.
    pub fn recipe(&self) -> &dyn Recipe {
        &*self.recipe
    }

    /// The collision shapes, found without building the meshes and maps.
    pub fn shapes(&self) -> &[Shape] {
        self.shapes.get_or_init(|| self.built.get().map_or_else(|| self.recipe.shapes(), |piece| piece.shapes.clone()))
    }

    /// The triangles of all the collision shapes.
    pub fn collision_faces(&self) -> &[[Vec3; 3]] {
        self.faces.get_or_init(|| self.shapes().iter().flat_map(Shape::faces).collect())
    }

    /// The piece, if it has been built.
    pub fn if_built(&self) -> Option<&Piece> {
        self.built.get()
    }

    /// The piece, built now if need be.
    pub fn get(&self) -> &Piece {
        self.built.get_or_init(|| {
            let mut piece = self.recipe.build();
            piece.levels.iter_mut().for_each(|level| level.mesh.shrink_to_fit());
            piece
        })
    }
}
