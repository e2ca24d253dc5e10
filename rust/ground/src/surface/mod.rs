//! What lies on a terrain: materials, grass, and the marks that scattered pieces leave.
//!
//! All of it is a function of position, which is sampled on a grid of any spacing:
//! 1. The terrain and its maps are read (`samples`).
//! 2. The pieces write the derived maps `canopy`, `conifers`, `contact` and `worn` (`write_back`), and so do `footpaths`.
//!    Roads, water and pads write the rest (`earthworks`).
//! 3. The rules' masks are weighed (`masks`), and materials and grass are laid by them (`binding`, `layers`, `cover`).
//! 4. The result is packed into pages (`pages`).

mod binding;
mod cover;
mod earthworks;
mod footpaths;
mod layers;
mod masks;
mod pages;
mod samples;
mod write_back;

use std::sync::Arc;

use glam::{DVec2, Vec3};
use strewn_geometry::Rect;
use strewn_runtime::Cancel;
use strewn_scatter::maps::Palette;
use strewn_scatter::place::{KeepOutIndex, Land, Placer};

use crate::cuts::Cuts;
use crate::grass::{GrassKind, GrassRule};
use crate::materials::{Material, MaterialRule};
use layers::Layers;
use masks::Names;
pub use pages::{PageContents, page_tracks, shows_pieces};
use samples::{Grid, Samples};
pub use write_back::GRASS_LAYER;
use write_back::Scatter;

/// The names of the maps that pieces and earthworks write.
pub const DERIVED_MAPS: [&str; 9] =
    ["canopy", "conifers", "contact", "worn", "road_dirt", "road_cobbles", "river_bed", "river_bank", "tilled_soil"];

/// A ground node's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundStyle {
    /// The user's, which are laid over the built-in ones.
    pub rules: Vec<MaterialRule>,
    /// Picks the patches.
    pub seed: u64,
    /// The colour of ground whose biome has none. Materials are tinted by how far this and `colors` are from their defaults.
    pub base_color: Vec3,
    /// For biomes and maps, by name.
    pub colors: Vec<(String, Vec3)>,
    /// Tints bedrock in the same way.
    pub cliff_color: Vec3,
    /// The slope in degrees at which half of the ground is bedrock.
    pub cliff_slope: f32,
    /// About how many metres apart footpaths are, or 0 for none.
    pub footpath_spacing: f64,
}

impl Default for GroundStyle {
    fn default() -> Self {
        let colors = [
            ("coast", [0.78, 0.71, 0.54]),
            ("meadow", [0.41, 0.49, 0.26]),
            ("forest", [0.33, 0.34, 0.2]),
            ("highland", [0.43, 0.45, 0.29]),
            ("volcanic", [0.24, 0.21, 0.2]),
            ("meat", [0.43, 0.25, 0.23]),
        ];
        Self {
            rules: Vec::new(),
            seed: 0,
            base_color: Vec3::new(0.37, 0.45, 0.25),
            colors: colors.map(|(name, color)| (name.into(), color.into())).into(),
            cliff_color: Vec3::new(0.42, 0.4, 0.37),
            cliff_slope: 39.0,
            footpath_spacing: 0.0,
        }
    }
}

impl GroundStyle {
    /// Its colours, for `land`.
    pub fn palette(&self, land: &Land) -> Palette {
        Palette::new(
            self.base_color,
            self.colors.iter().map(|(name, color)| (&**name, *color)),
            &land.terrain,
            &land.maps,
        )
    }
}

/// A grass node's settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GrassStyle {
    /// The user's. With none, there is a meadow.
    pub rules: Vec<GrassRule>,
    /// Picks the patches.
    pub seed: u64,
}

/// What a surface is made from.
#[derive(Clone)]
pub struct Inputs {
    /// The terrain, with the maps of every scatter on it.
    pub land: Land,
    /// The materials.
    pub ground: Arc<GroundStyle>,
    /// None if there is no grass.
    pub grass: Option<Arc<GrassStyle>>,
    /// Each is laid over those before it.
    pub regions: Vec<Region>,
    /// One for each scatter.
    pub placers: Vec<Arc<Placer>>,
    /// Grass keeps off these.
    pub keep_outs: KeepOutIndex,
    /// What the game has mown and burnt.
    pub cuts: Cuts,
}

/// Another world's ground and grass, which are laid over part of a surface.
#[derive(Clone, Default, PartialEq)]
pub struct Region {
    /// The name of the land's map that says where.
    pub map: String,
    /// With none, the materials under it stay. Its colours, its seed and its footpaths are ignored.
    pub ground: Option<Arc<GroundStyle>>,
    /// With none, it has no grass.
    pub grass: Option<Arc<GrassStyle>>,
}

/// Inputs that are bound together, ready to sample on any thread.
pub struct Surface {
    inputs: Inputs,
    names: Names,
    materials: Vec<Material>,
    /// The mean colour of each material, with its tints.
    colors: Vec<Vec3>,
    material_layers: Layers,
    kinds: Vec<GrassKind>,
    /// The name of each of those.
    kind_names: Vec<String>,
    grass_layers: Layers,
    /// The user's colours, and the defaults.
    palettes: [Palette; 2],
    scatters: Vec<Scatter>,
    /// What is wrong with the user's materials.
    pub ground_problems: Vec<String>,
    /// What is wrong with the user's grass.
    pub grass_problems: Vec<String>,
}

impl Surface {
    /// Resolves every name.
    pub fn new(mut inputs: Inputs) -> Self {
        let mut names = Names::new(inputs.land.clone());
        let scatters: Vec<Scatter> =
            inputs.placers.iter().filter_map(|placer| Scatter::new(placer, &inputs.land, &mut names)).collect();
        inputs.land.forest = scatters.first().and_then(Scatter::forest);
        let mut surface = Self {
            palettes: [inputs.ground.palette(&inputs.land), GroundStyle::default().palette(&inputs.land)],
            inputs,
            names,
            scatters,
            materials: Vec::new(),
            colors: Vec::new(),
            material_layers: Layers::default(),
            kinds: Vec::new(),
            kind_names: Vec::new(),
            grass_layers: Layers::default(),
            ground_problems: Vec::new(),
            grass_problems: Vec::new(),
        };
        surface.bind_materials();
        surface.bind_grass();
        surface
    }

    /// What it was made from.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The materials that can show. A page names them by their index here.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The kinds of grass, in the order of a page's weights.
    pub fn grass_kinds(&self) -> &[GrassKind] {
        &self.kinds
    }

    /// How far from a point the terrain and the pieces can matter to it.
    pub fn margin(&self) -> f64 {
        let terrain = &self.inputs.land.terrain;
        let maps = self.names.inputs.iter().flatten().map(|input| input.reach(terrain));
        maps.fold(self.piece_margin().max(terrain.step().max_element() * 2.0), f64::max)
    }

    /// The same for the pieces alone.
    pub fn piece_margin(&self) -> f64 {
        self.scatters.iter().map(Scatter::margin).fold(0.0, f64::max)
    }

    /// The areas in which the terrain may differ from that of `old`.
    pub fn reshaped_since(&self, old: &Self) -> Vec<Rect> {
        self.inputs.land.terrain.changes_since(&old.inputs.land.terrain).areas()
    }

    /// The areas that may differ from `old` because of the styles, the maps, the cuts, or a scatter that has come or gone.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        let (new, old) = (&self.inputs, &old.inputs);
        if new.ground != old.ground
            || new.grass != old.grass
            || new.regions != old.regions
            || new.placers.len() != old.placers.len()
            || !new.land.is_like(&old.land)
        {
            return vec![Rect::EVERYWHERE];
        }
        let maps = new.land.maps.iter().zip(old.land.maps.iter()).flat_map(|(new, old)| new.differences(old));
        maps.chain(new.cuts.differences(&old.cuts)).collect()
    }

    fn sample(&self, grid: Grid, cancel: &Cancel) -> Samples {
        let mut samples = Samples::take(self, grid, cancel);
        self.scatters.iter().for_each(|scatter| scatter.write(&mut samples, cancel));
        footpaths::wear(self.inputs.ground.footpath_spacing, self.inputs.ground.seed, &mut samples);
        earthworks::write(&self.inputs.land.terrain, &mut samples, cancel);
        write_back::write_keep_outs(&self.inputs.keep_outs, &mut samples);
        samples
    }

    /// The material that covers most of the ground at `at`, if there is any ground. The terrain must have been read within
    /// [`Self::margin`].
    pub fn material_at(&self, at: DVec2) -> Option<&Material> {
        self.inputs.land.terrain.spot(at)?;
        let weights = self.material_weights(
            &self.sample(Grid { origin: at, step: pages::texel_size(0), side: 1 }, &Cancel::default()),
        );
        let weight = |slot: &usize| weights[*slot].first().copied().unwrap_or(0.0);
        (0..weights.len()).max_by(|a, b| weight(a).total_cmp(&weight(b))).map(|slot| &self.materials[slot])
    }

    /// The share of the ground that has the material with that `name`, or with `is_grass` that kind of grass, in rows of `side`
    /// points from `origin`. All are 0 if the ground there has not been read.
    pub fn shares(
        &self,
        name: &str,
        is_grass: bool,
        (origin, step, side): (DVec2, f64, usize),
        cancel: &Cancel,
    ) -> Vec<f32> {
        let (grid, mut shares) = (Grid { origin, step, side }, vec![0.0; side * side]);
        if self.inputs.land.terrain.is_read(grid.rect().grown(self.margin() + step)) {
            let cover = self.cover(&self.sample(grid, cancel));
            let (weights, names) = match is_grass {
                true => (cover.grass, Vec::from_iter(&self.kind_names)),
                false => (cover.materials, self.materials.iter().map(|own| &own.name).collect()),
            };
            for (weights, _) in weights.iter().zip(names).filter(|(_, own)| *own == name) {
                shares.iter_mut().zip(weights).for_each(|(share, weight)| *share += weight);
            }
        }
        shares
    }

    /// The height of the ground and the cover of the canopy, in rows of `side` points from `origin`. Where there is no ground,
    /// the height is far below any.
    pub(crate) fn heights_and_canopy(&self, origin: DVec2, step: f64, side: usize, cancel: &Cancel) -> Vec<[f32; 2]> {
        let samples = self.sample(Grid { origin, step, side }, cancel);
        let texel = |index: usize| {
            [
                if samples.has_ground[index] { samples.heights[index] } else { -50_000.0 },
                samples.maps[write_back::CANOPY][index],
            ]
        };
        (0..side * side).map(texel).collect()
    }
}
