//! Walls and gates, a tile at a time. A tile is 2 m square, with its origin in its middle, and north is -Z.
//!
//! A straight tile is one run of a style's body. Any other has a pier, and an arm to each side on which it is joined. Every arm
//! is made of the same lists, so it meets any neighbour at the same height and thickness.

mod collision;
mod form;
mod layout;
mod style;

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};
use strewn_geometry::{Footprint, Level, Material, Piece, Recipe, Shape, Stance};

pub use form::{ALONG_X, Form, Ornament, SHARDS, STAGES, Section};
pub use style::{Style, TIERS, Tier};

use crate::assembly::{self, LEVELS, Palette, PartError, limits};
use crate::trim::Sheet;

/// The width of a tile.
pub const TILE: f32 = 2.0;
/// How far a wall's foundations go into the ground.
const FOUNDATION_DEPTH: f32 = 1.2;
/// The distance at which each LOD ends.
const REACHES: [f32; LEVELS - 1] = [40.0, 110.0];
/// How much larger a gate's post is than a pier.
const POST: f32 = 1.15;
/// The steps of a broken shoulder: where each starts and ends, and its fraction of the wall's height.
const STEPS: [[f32; 3]; 3] = [[0.0, 0.36, 0.8], [0.36, 0.66, 0.52], [0.66, 0.92, 0.26]];
/// The recipe for one piece. It must pass [`Wall::check`] before it is built.
#[derive(Clone, Debug, PartialEq)]
pub struct Wall {
    /// The style, which has passed its own check.
    pub style: Arc<Style>,
    /// Which piece.
    pub form: Form,
    /// The random seed.
    pub seed: i64,
    /// Its colours.
    pub palette: Palette,
    /// The trim sheet.
    pub sheet: Arc<Sheet>,
}

/// Quarter turns about Y, with no rounding.
fn turned(quarters: u8) -> Affine3A {
    let x = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z][usize::from(quarters % 4)];
    Affine3A::from_mat3(Mat3::from_cols(x, Vec3::Y, x.cross(Vec3::Y)))
}

/// For each side in `mask`, the rotation from +X to that side.
fn sides(mask: u8) -> impl Iterator<Item = (i32, Affine3A)> {
    (0..4).filter(move |side| mask & 1 << side != 0).map(|side: u8| (side.into(), turned(5 - side)))
}

/// Where a gate's two leaves are, when it is that share open. They swing towards -Z.
pub fn leaves(open: f32) -> [Affine3A; 2] {
    [(0, 1.0), (2, -1.0)].map(|(turns, way)| {
        Affine3A::from_translation(Vec3::NEG_X * TILE * way)
            * Affine3A::from_rotation_y(open * FRAC_PI_2 * way)
            * turned(turns)
    })
}

impl Wall {
    /// A plain straight tile at the first tier, in the style's own colours.
    pub fn new(style: Arc<Style>) -> Self {
        let palette = style.colors().unwrap_or(assembly::Biome::all()[0].palette);
        Self { style, form: Form::default(), seed: 0, palette, sheet: Sheet::built_in() }
    }

    /// Refuses bad parameters, and any fault in the solids that the seed makes of the style.
    pub fn check(&self) -> Result<(), PartError> {
        let Form { tier, mask, broken, .. } = self.form;
        let refuse = |path: &str, problem: String| Err(PartError { path: path.into(), problem });
        if !(1..=TIERS).contains(&tier.into()) {
            return refuse("tier", format!("it cannot be {tier}: it must be from 1 to {TIERS}"));
        } else if mask > 15 {
            return refuse("mask", format!("it cannot be {mask}: it must be from 0 to 15"));
        } else if broken > 15 || broken & mask != 0 {
            return refuse("broken", format!("it cannot be {broken}: it must be from 0 to 15, with no side of mask"));
        }
        let layout = self.whole();
        layout.check().map_err(|error| PartError { path: "style".into(), ..error })?;
        match (0..LEVELS).find(|&level| !layout.shows(level)) {
            Some(level) => {
                refuse("style", format!("a {} of tier {tier} shows nothing at level {level}", self.form.section.name()))
            }
            None => Ok(()),
        }
    }

    /// Refuses a style and a seed with which some piece would be refused.
    pub fn check_all(&self) -> Result<(), PartError> {
        let tiles = [0, ALONG_X, 15].map(|mask| (Section::Tile, mask)).into_iter();
        let pieces = tiles.chain([Section::Gate, Section::Frame, Section::Leaf].map(|own| (own, 0)));
        let forms = (1..=TIERS as u8).flat_map(|tier| {
            pieces.clone().map(move |(section, mask)| Form { section, tier, mask, ..Form::default() })
        });
        let hung = forms.flat_map(|form| Ornament::ALL.map(|ornament| Form { ornament, ..form }));
        hung.into_iter().try_for_each(|form| {
            let problem = format!("a {} of tier {} must stand on the ground", form.section.name(), form.tier);
            Self { form, ..self.clone() }.check()?;
            let hovers =
                form.section != Section::Leaf && Self { form: Form { stage: 1, ..form }, ..self.clone() }.is_empty();
            if hovers { Err(PartError { path: "style".into(), problem }) } else { Ok(()) }
        })
    }

    /// Whether this is an empty shard, which cannot be built.
    pub fn is_empty(&self) -> bool {
        !self.layout().shows(0)
    }

    fn size(&self, field: fn(&Tier) -> &Option<f32>) -> f32 {
        self.style.at(self.form.tier, field).copied().unwrap_or(1.0)
    }
}

impl Recipe for Wall {
    fn footprint(&self) -> Footprint {
        let radius = if matches!(self.form.section, Section::Tile | Section::Post) { 1.5 } else { 2.1 * TILE };
        Footprint {
            bounds: self.whole().bounds(),
            clear_radius: radius,
            block_radius: radius,
            sole_radius: radius,
            sole_depth: FOUNDATION_DEPTH,
            max_sink: 0.02,
            stance: Stance::Plumb,
            tips: false,
        }
    }

    fn build(&self) -> Piece {
        let (layout, budgets) = (self.layout(), [limits::BUDGET.max as u32; _]);
        let mut meshes = assembly::levels(&layout, &self.palette, budgets, Vec3::splat(3.0), &|_| 0.0);
        assembly::bake_occlusion(&mut meshes);
        // A low stage or a shard may have only what the finest LOD shows.
        for level in 1..LEVELS {
            if meshes[level].triangles.is_empty() {
                meshes[level] = meshes[level - 1].clone();
            }
        }
        Piece {
            levels: Level::series(meshes, REACHES),
            shapes: self.shapes(),
            material: Material::Trimmed(self.sheet.texture().clone()),
        }
    }

    fn shapes(&self) -> Vec<Shape> {
        if self.form.shard.is_some() { Vec::new() } else { self.boxes(self.form, Affine3A::IDENTITY) }
    }
}
