//! Rocks made from how their stone breaks.
//!
//! 1. The body is a distance field: a few masses, each cut by the family's planes, smoothly joined (`field`).
//! 2. The family's beds and joints divide space into cells (`joints`).
//! 3. Rays from inside each cell find the field's surface, and each hit gives the cell a face. The block that is left is
//!    inset by a random amount, and its edges are bevelled (`blocks`).
//! 4. The mesh is the exact union of all the blocks, so every edge is where two planes meet (`body`).
//! 5. The mesh is simplified to each budget in turn, and the maps are painted from 3D noise (`bake`).
//!
//! Every LOD is one closed solid, inside the footprint and clear of the passages. Collision depends on neither the budgets
//! nor the surface settings, and has the same bits on every system.

mod bake;
mod blocks;
mod body;
mod collision;
mod extents;
mod families;
mod family;
mod field;
mod fit;
mod form;
mod forms;
mod joints;
mod levels;
pub mod limits;
mod surface;

use glam::Vec3;
use strewn_geometry::names::{self, UnknownName};
use strewn_geometry::{
    Aabb, Footprint, GroundEffect, Hash, Level, Limit, Maps, Material, Mesh, OutOfRange, Piece, Recipe, Shape,
};

use body::Body;
use extents::Extents;
pub use families::FAMILIES;
pub use family::{Family, Joint, Pattern};
pub use form::Form;
pub use forms::FORMS;
pub use surface::Surface;

/// A number or a list that a rock cannot have.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum RockError {
    #[error(transparent)]
    Range(#[from] OutOfRange),
    #[error("{field} cannot have {count} entries: it must have from 1 to {most}")]
    Count { field: &'static str, count: usize, most: usize },
    #[error("texture_size cannot be {0}: it must be one of {sizes:?}", sizes = limits::TEXTURE_SIZES)]
    TextureSize(i64),
}

/// The recipe for a rock. It must pass [`Rock::check`] before it is built.
#[derive(Clone, Debug, PartialEq)]
pub struct Rock {
    /// The kind of piece.
    pub form: &'static Form,
    /// The kind of stone.
    pub family: Family,
    /// Its width, its height above the ground, and its depth.
    pub size: Vec3,
    /// The random seed.
    pub seed: i64,
    /// How rough its maps are.
    pub surface: Surface,
    /// The most triangles in each LOD. No LOD has more than the one before.
    pub budgets: [u32; 3],
    /// Texels along the side of its maps.
    pub texture_size: u32,
}

impl Form {
    /// The piece of that name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        names::find("piece", name, FORMS.iter().map(|form| (form.name, form)))
    }

    /// What each of its budgets may be.
    pub fn budget_limit(&self) -> Limit {
        Limit::new(self.least_budget.into(), limits::MOST_TRIANGLES.into())
    }
}

impl Rock {
    /// With the piece's own size and budgets, and seed 0.
    pub fn new(form: &'static Form, family: Family) -> Self {
        let Form { size, budgets, texture_size, .. } = *form;
        Self { form, family, size, seed: 0, surface: Surface::ROUGH, budgets, texture_size }
    }

    /// Refuses the first value that is outside its limit.
    pub fn check(&self) -> Result<(), RockError> {
        let name = self.form.name;
        for (axis, size) in "xyz".chars().zip(self.size.to_array()) {
            self.form.sizes.check_single(&format!("size.{axis} of {name}"), size)?;
        }
        for (level, budget) in self.budgets.into_iter().enumerate() {
            self.form.budget_limit().check(&format!("budgets[{level}] of {name}"), budget.into())?;
        }
        if !limits::TEXTURE_SIZES.contains(&self.texture_size) {
            return Err(RockError::TextureSize(self.texture_size.into()));
        }
        self.surface.check()?;
        self.family.check()
    }

    /// The three LODs, finest first, unwrapped into one atlas.
    pub fn meshes(&self) -> Vec<Mesh> {
        levels::meshes(self, Body::new(self).skin)
    }

    /// The maps for its own `meshes`.
    pub fn maps(&self, meshes: &[Mesh]) -> Maps {
        bake::bake(self, meshes)
    }

    /// The root of all random choices. The hash uses the piece's name, not its index, so rows can be added anywhere.
    fn hash(&self) -> Hash {
        self.form.name.bytes().fold(Hash::new(self.seed as u64), |hash, byte| hash.with(byte.into()))
    }
}

impl Recipe for Rock {
    fn footprint(&self) -> Footprint {
        Extents::new(self).footprint()
    }

    fn ground_effect(&self) -> GroundEffect {
        GroundEffect::None
    }

    fn build(&self) -> Piece {
        let body = Body::new(self);
        let shapes = collision::shapes(self, &body);
        let meshes = levels::meshes(self, body.skin);
        let material = Material::Mapped(self.maps(&meshes).into());
        Piece { levels: Level::series(meshes, levels::reaches(self)), shapes, material }
    }

    fn shapes(&self) -> Vec<Shape> {
        collision::shapes(self, &Body::new(self))
    }

    fn budgets(&self) -> Vec<u32> {
        self.budgets.into()
    }

    fn passages(&self) -> Vec<Aabb> {
        Extents::new(self).passages
    }
}
