//! Trees and plants, as wood and leaf cards that all use one texture atlas, the `picture`.
//!
//! 1. A species' habit grows a body of limbs and cards (`grow`), inside the bounds that its parameters give (`extents`).
//! 2. Rays bake ambient occlusion into a grid (`occlusion`).
//! 3. Each LOD takes as much of the body as its budget allows, and is matched to the LOD before (`levels`).
//! 4. Scatter draws the nearest trees with a finer mesh still (`close_up`).
//!
//! Each limb is a closed solid, and each card touches something. Footprint and collision do not depend on the budgets, the
//! atlas or the meat.

mod allocation;
mod attach;
mod body;
mod builder;
mod catalogue;
mod close_up;
mod extents;
mod fit;
mod grow;
mod levels;
pub mod limits;
mod masses;
mod meat;
mod mesher;
mod occlusion;
pub mod picture;
mod prune;
mod silhouette;
mod species;
mod wood;

use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::{
    DiskCache, Footprint, GroundEffect, HasStates, Hash, LazyPiece, Level, Material, Mesh, OutOfRange, Piece, Recipe,
    Seasons, Shape, VariantState, textures,
};

pub use catalogue::shipped;
use extents::Extents;
pub use meat::MeatForm;
use picture::{Picture, Tile};
pub use species::{Habit, Species};

/// The distance at which each LOD ends: a multiple of the plant's size, plus some metres.
const REACHES: [[f32; 2]; 4] = [[2.6, 13.0], [9.5, 26.0], [24.0, 46.0], [0.0, f32::INFINITY]];

/// A number or a picture that a plant cannot have.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum PlantError {
    #[error(transparent)]
    Range(#[from] OutOfRange),
    #[error("size cannot be {0}: no axis may be more than {most} times another", most = limits::PROPORTION)]
    Proportion(Vec3),
    #[error("species.mass cannot be {0}: it must be a tile of the first picture")]
    Mass(&'static str),
    #[error("picture cannot be {0} by {1}: it must be square, with a side of one of {sizes:?}", sizes = limits::PICTURE_SIZES)]
    PictureSize(usize, usize),
}

/// The recipe for a plant. It must pass [`Plant::check`] before it is built.
#[derive(Clone, Debug, PartialEq)]
pub struct Plant {
    /// The species.
    pub species: Species,
    /// Its width, its height above the ground, and its depth.
    pub size: Vec3,
    /// The random seed.
    pub seed: i64,
    /// From 0 to 1 it is stained more and more. From 2 it has growths, and at 3 it takes its `meat_form`.
    pub meat: f32,
    /// What it becomes at stage 3.
    pub meat_form: MeatForm,
    /// The most triangles in each LOD. No LOD has more than the budget of the LOD before.
    pub budgets: [u32; 4],
    /// Each LOD's shadow is cast by the LOD that is this much coarser, or else by the last.
    pub shadow_offset: u32,
    /// Coarser LODs than this cast none. At -1, no LOD does.
    pub last_shadow_level: i32,
    /// The texture atlas of the wood and the cards.
    pub picture: Arc<Picture>,
}

impl Plant {
    /// A healthy plant, with the species' own size and budgets, and seed 0.
    pub fn new(species: Species) -> Self {
        Self {
            species,
            size: species.size.into(),
            seed: 0,
            meat: 0.0,
            meat_form: MeatForm::Any,
            budgets: species.budgets,
            shadow_offset: 1,
            last_shadow_level: 2,
            picture: Picture::built_in_with(species.leaves),
        }
    }

    /// Refuses the first value that is outside its limit.
    pub fn check(&self) -> Result<(), PlantError> {
        self.species.check()?;
        for (axis, size) in "xyz".chars().zip(self.size.to_array()) {
            limits::SIZE.check_single(&format!("size.{axis}"), size)?;
        }
        if self.size.max_element() > self.size.min_element() * limits::PROPORTION {
            return Err(PlantError::Proportion(self.size));
        }
        for (level, budget) in self.budgets.into_iter().enumerate() {
            limits::BUDGET.check(&format!("budgets[{level}]"), budget.into())?;
        }
        limits::MEAT.check_single("meat", self.meat)?;
        limits::LEVEL.check("shadow_offset", self.shadow_offset.into())?;
        Ok(limits::LEVEL_OR_NONE.check("last_shadow_level", self.last_shadow_level.into())?)
    }

    /// The four LODs, finest first. They are the same with a `cache`, and then come sooner the next time.
    pub fn meshes(&self, cache: Option<&DiskCache>) -> Vec<Mesh> {
        levels::meshes(self, &Extents::new(self), cache)
    }

    /// The distance at which LOD `level` ends.
    fn reach(&self, level: usize) -> f32 {
        self.size.y.max(self.size.max_element() * 0.75) * REACHES[level][0] + REACHES[level][1]
    }

    /// The root of all random choices. Species differ in their leaves, so one seed gives each species another shape.
    fn hash(&self) -> Hash {
        Hash::new(self.seed as u64).with(self.species.leaves as u64)
    }
}

impl Recipe for Plant {
    fn footprint(&self) -> Footprint {
        Extents::new(self).footprint()
    }

    fn ground_effect(&self) -> GroundEffect {
        match self.species {
            Species { cards: 0, .. } | Species { habit: Habit::Tuft | Habit::Caps | Habit::Mat, .. } => {
                GroundEffect::None
            }
            Species { habit: Habit::Whorls, .. } | Species { leaves: Tile::Pine | Tile::Juniper, .. } => {
                GroundEffect::Needles
            }
            _ => GroundEffect::Leaves,
        }
    }

    fn build(&self) -> Piece {
        let level = |(number, mesh): (usize, _)| Level {
            mesh,
            reach: self.reach(number),
            shadow: (number as i32 <= self.last_shadow_level)
                .then_some((number + self.shadow_offset as usize).min(REACHES.len() - 1)),
        };
        let levels = self.meshes(textures::cache()).into_iter().enumerate().map(level).collect();
        Piece { levels, shapes: self.shapes(), material: Material::Cutout(self.picture.texture().clone()) }
    }

    fn shapes(&self) -> Vec<Shape> {
        Extents::new(self).shapes()
    }

    fn seasons(&self) -> Seasons {
        self.species.seasons()
    }

    fn height(&self) -> f32 {
        self.size.y
    }

    fn is_leafy(&self) -> bool {
        !self.species.is_solid()
    }

    fn close_up(&self) -> Option<Arc<LazyPiece>> {
        close_up::CloseUp::of(self).map(LazyPiece::new)
    }

    fn budgets(&self) -> Vec<u32> {
        self.budgets.into()
    }
}

impl HasStates for Plant {
    /// Below stage 2 the meat is only a stain, which the shader draws on the same meshes.
    fn states(&self) -> Vec<(VariantState, Self)> {
        let later_stages = [2.0, 3.0].into_iter().filter(|&meat| meat > self.meat);
        later_stages.map(|meat| (VariantState::meat(meat), Self { meat, ..self.clone() })).collect()
    }
}
