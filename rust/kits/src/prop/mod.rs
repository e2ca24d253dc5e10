//! Built scenery, from lists of parts: props, groups of props, and fences.

mod design;
pub mod fence;
mod footprint;
pub mod merged;
mod registry;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Affine3A, Vec3Swizzles};
use strewn_geometry::{Aabb, Footprint, GroundEffect, Hash, LazyPiece, Level, Material, Member, Piece, Recipe, Shape};

pub use design::{Design, Standing};
pub use registry::{Entry, Registry};

use crate::assembly::{self, Biome, LEVELS, Layout, Palette, PartError, Used, limits};
use crate::trim::Sheet;

/// The distance at which each LOD ends: a multiple of the prop's size, plus some metres.
const REACHES: [[f32; 2]; LEVELS - 1] = [[4.5, 14.0], [14.0, 40.0]];
/// A prop of under this many metres in height casts no shadow at its last LOD, which would take a draw call in each cascade.
const LEAST_FAR_CASTER: f32 = 3.5;

/// The recipe for a prop. It must pass [`Prop::check`] before it is built.
#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    /// The design, which has passed its own check.
    pub design: Arc<Design>,
    /// The random seed.
    pub seed: i64,
    /// Its colours.
    pub palette: Palette,
    /// The most triangles in each LOD.
    pub budgets: [u32; LEVELS],
    /// The trim sheet.
    pub sheet: Arc<Sheet>,
}

impl Prop {
    /// With the first seed, in the first biome.
    pub fn new(design: Arc<Design>) -> Self {
        Self { budgets: design.budgets, design, seed: 0, palette: Biome::all()[0].palette, sheet: Sheet::built_in() }
    }

    /// Refuses bad parameters, and any fault in the solids that the seed makes of the design.
    pub fn check(&self) -> Result<(), PartError> {
        let refuse = |path: &str, problem: String| Err(PartError { path: path.into(), problem });
        if let Some(error) = self.budgets.iter().find_map(|&own| limits::BUDGET.check("a budget", own.into()).err()) {
            return refuse("budgets", error.to_string());
        }
        let own = self.own_layout();
        own.check()?;
        if self.design.group && !(own.is_empty() && (1..=Member::MOST).contains(&own.used.len())) {
            return refuse(
                "parts",
                format!("a group must use from 1 to {} built-in props, and have no shapes of its own", Member::MOST),
            );
        } else if own.used.iter().any(|used| Registry::get().entry(used.name).design.group) {
            return refuse("parts", "a group cannot use another group".into());
        } else if let Some(level) = (0..LEVELS).find(|&level| !self.design.group && !own.shows(level)) {
            return refuse("parts", format!("with seed {}, nothing but hardware shows at level {level}", self.seed));
        }
        Ok(())
    }

    fn hash(&self) -> Hash {
        Hash::new(self.seed as u64)
    }

    fn own_layout(&self) -> Layout<'_> {
        Layout::of(&self.design.parts, self.design.scope(), self.hash(), self.design.group)
    }

    /// With a group's members among its own solids, on level ground.
    fn layout(&self) -> Layout<'_> {
        let mut layout = self.own_layout();
        for used in std::mem::take(&mut layout.used) {
            let (at, turn, scale) = stance(&used);
            let place = Affine3A::from_scale_rotation_translation(
                glam::Vec3::splat(scale),
                glam::Quat::from_rotation_y(turn * std::f32::consts::TAU),
                at.extend(0.0).xzy(),
            );
            let design = &Registry::get().entry(used.name).design;
            layout.add(&design.parts, design.scope(), place, Hash::new(used.variant as u64));
        }
        layout
    }

    /// Groups share a member's meshes, and so its draw calls.
    fn shared(self) -> Arc<LazyPiece> {
        static KNOWN: Mutex<Vec<(Prop, Weak<LazyPiece>)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|(_, piece)| piece.strong_count() > 0);
        let is_same = |own: &Self| Arc::ptr_eq(&own.design, &self.design) && *own == self;
        known.iter().filter(|(own, _)| is_same(own)).find_map(|(_, piece)| piece.upgrade()).unwrap_or_else(|| {
            let piece = LazyPiece::new(self.clone());
            known.push((self, Arc::downgrade(&piece)));
            piece
        })
    }
}

/// A member stands on the ground, so it keeps only its X and Z, its rotation about Y, and a uniform scale.
fn stance(Used { place, .. }: &Used) -> (glam::Vec2, f32, f32) {
    (
        place.translation.xz(),
        libm::atan2f(place.z_axis.x, place.z_axis.z) / std::f32::consts::TAU,
        place.y_axis.length(),
    )
}

impl Recipe for Prop {
    fn footprint(&self) -> Footprint {
        footprint::footprint(&self.layout(), &self.design)
    }

    fn ground_effect(&self) -> GroundEffect {
        GroundEffect::Wear
    }

    fn build(&self) -> Piece {
        let layout = self.layout();
        let seen = Aabb::around(layout.corners().map(|corner| corner.with_y(corner.y.max(0.0))));
        let mut meshes = assembly::levels(&layout, &self.palette, self.budgets, seen.size(), &|_| 0.0);
        assembly::bake_occlusion(&mut meshes);
        let reaches = REACHES.map(|[times, more]| seen.size().max_element() * times + more);
        let mut levels = Level::series(meshes, reaches);
        levels[LEVELS - 1].shadow.take_if(|_| seen.size().y < LEAST_FAR_CASTER);
        Piece { levels, shapes: layout.shapes, material: Material::Trimmed(self.sheet.texture().clone()) }
    }

    fn shapes(&self) -> Vec<Shape> {
        self.layout().shapes
    }

    fn budgets(&self) -> Vec<u32> {
        self.budgets.into()
    }

    fn passages(&self) -> Vec<Aabb> {
        self.layout().passages
    }

    fn members(&self) -> Vec<Member> {
        let member = |used: &Used| {
            let (design, (at, turn, scale)) = (Registry::get().entry(used.name).design.clone(), stance(used));
            let prop = Self { seed: used.variant, budgets: design.budgets, design, ..self.clone() };
            Member { name: used.name.into(), piece: prop.shared(), at, turn, scale }
        };
        if self.design.group { self.own_layout().used.iter().map(member).collect() } else { Vec::new() }
    }
}
