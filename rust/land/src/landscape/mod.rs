//! Erodes any terrain, and finds its rivers and lakes.
//!
//! The whole terrain is eroded once on a coarse grid (`erosion`), where its water is then found (`drainage`, `lakes`,
//! `rivers`). Each tile interpolates that grid, and adds gullies, cliffs and bumps (`detail`, `coast`) and the banks of
//! the water (`banks`). A height depends only on its position, so tiles agree on their shared edges.

mod banks;
mod basins;
mod cache;
mod coast;
mod detail;
mod drainage;
mod erosion;
mod grid;
mod gullies;
mod lakes;
pub mod limits;
mod maps;
mod river_shape;
mod rivers;
mod survey;
mod tiles;

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::{DiskCache, Hash, Noise, OutOfRange};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::earthworks::{Design, Earthworks, WaterPoint, Work};
use strewn_scatter::terrain::{Layout, Terrain};

use banks::Banks;
use coast::Coast;
use detail::Detail;
use drainage::Drainage;
use grid::Grid;
use maps::CoarseMaps;
pub use maps::MAPS;
use survey::Survey;

/// What a user chooses. Each number has a range in [`limits`].
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Changes the gullies, cliffs, meanders and lakes.
    pub seed: u64,
    /// How strongly the ground is eroded. At 0 only the water is found, and the heights away from it are the source's.
    pub erosion: f32,
    /// How small a stream still counts as a river. At 0 there are none.
    pub rivers: f32,
    /// How many lakes and ponds there are. At 0 there are none. With no erosion, only existing hollows hold one.
    pub lakes: f32,
    /// How much of the steep ground and the coast is cliff.
    pub cliffs: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, erosion: 0.7, rivers: 0.5, lakes: 0.5, cliffs: 0.6 }
    }
}

impl Settings {
    /// Refuses the first number that is outside its limit.
    pub fn check(&self) -> Result<(), OutOfRange> {
        limits::EROSION.check_single("erosion", self.erosion)?;
        limits::RIVERS.check_single("rivers", self.rivers)?;
        limits::LAKES.check_single("lakes", self.lakes)?;
        limits::CLIFFS.check_single("cliffs", self.cliffs)
    }

    fn clamped(&self) -> Self {
        let [erosion, rivers, lakes, cliffs] = [self.erosion, self.rivers, self.lakes, self.cliffs]
            .map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
        Self { seed: self.seed, erosion, rivers, lakes, cliffs }
    }

    fn erodes(&self) -> bool {
        self.erosion > 0.0
    }

    fn hash(&self, feature: Feature) -> Hash {
        Hash::new(self.seed).with(0x6c61_6e64).with(feature as u64)
    }

    fn noise(&self, feature: Feature) -> Noise {
        Noise::new(self.hash(feature))
    }
}

/// Each has random numbers of its own.
#[derive(Clone, Copy)]
enum Feature {
    Routing,
    Hardness,
    Roughness,
    Basins,
    Coast,
    Meanders,
    Gullies,
    Strata,
    Outcrops,
    Bumps,
}

/// A river, whose level never rises. It ends on a point of an earlier river, in a lake, in the sea, or at the edge of
/// the ground. On eroded land the valley floor is a little above its level.
#[derive(Clone, Debug, PartialEq)]
pub struct River {
    /// At least two, from source to mouth.
    pub points: Vec<WaterPoint>,
}

/// A lake or a pond.
#[derive(Clone, Debug, PartialEq)]
pub struct Lake {
    /// The height of the water's surface.
    pub level: f32,
    /// A simple polygon just outside the waterline. The last point joins the first.
    pub outline: Vec<DVec2>,
}

/// An eroded terrain with its water.
pub struct Landscape {
    source: Arc<Terrain>,
    layout: Layout,
    /// None at zero erosion.
    eroded: Option<Eroded>,
    maps: CoarseMaps,
    banks: Banks,
    rivers: Vec<River>,
    lakes: Vec<Lake>,
    /// The beds of the rivers and the lakes.
    works: Earthworks,
}

/// What a tile needs for its eroded heights.
struct Eroded {
    heights: Grid,
    /// The source on the same grid, if the source has finer detail that tiles must keep.
    coarse_source: Option<Grid>,
    detail: Detail,
    coast: Option<Coast>,
}

impl Landscape {
    /// Erodes `source`, all of which must be readable. This blocks for seconds, and gives None if it is cancelled.
    ///
    /// Settings that [`Settings::check`] would refuse are clamped to their limits.
    pub fn new(
        source: &Arc<Terrain>,
        settings: &Settings,
        cache: Option<&DiskCache>,
        cancel: &Cancel,
    ) -> Option<Arc<Self>> {
        Self::with_progress(source, settings, cache, cancel, &|_| {})
    }

    /// The same, which now and then gives `report` the share of the work that is done.
    pub fn with_progress(
        source: &Arc<Terrain>,
        settings: &Settings,
        cache: Option<&DiskCache>,
        cancel: &Cancel,
        report: &dyn Fn(f32),
    ) -> Option<Arc<Self>> {
        let settings = &settings.clamped();
        let survey = Survey::new(source, cancel)?;
        let mut heights = survey.heights.clone();
        let mut coast = None;
        if settings.erodes() {
            heights = cache::eroded(&survey, settings, cache, cancel, &|share| report(0.1 + 0.8 * share))?;
            basins::dig(&mut heights, &survey, settings);
            coast = Coast::new(&heights, survey.sea_level, settings);
        }

        let mut ground = coast.as_ref().map_or_else(|| heights.clone(), |coast| coast.cut_grid(&heights));
        let drainage = Drainage::for_water(&ground, &survey, settings);
        let found = lakes::find(&ground, &drainage, settings);
        if settings.erodes() {
            found.fill_other_hollows(&drainage, &ground, &mut heights);
            found.fill_other_hollows(&drainage, &ground.clone(), &mut ground);
        }
        let rivers = rivers::find(source, &ground, &drainage, &found, settings, cancel)?;
        let maps = CoarseMaps::new(&ground, &drainage);

        let layout = tiles::layout(source, settings.erodes().then_some(&heights));
        let step = (layout.extent.size() / layout.quads.as_dvec2()).max_element();
        let eroded = settings.erodes().then(|| Eroded {
            detail: Detail::new(settings, heights.cell(), step, survey.sea_level),
            coarse_source: survey.has_finer_detail.then_some(survey.heights),
            heights,
            coast,
        });
        let banks = Banks::new(&rivers, &found.lakes, step);
        let mut works = Earthworks::default();
        let of_lakes = found.lakes.iter().map(|lake| Design::LevelledLake(lake.outline.clone(), lake.level));
        for design in rivers.iter().map(|river| Design::LevelledRiver(river.points.clone())).chain(of_lakes) {
            Work::default().update(Some(&design), &mut works);
        }
        let landscape = Self { source: source.clone(), layout, eroded, maps, banks, rivers, lakes: found.lakes, works };
        (!cancel.is_set()).then(|| Arc::new(landscape))
    }

    /// The eroded ground, with its water, the source's sea, biomes and maps, and the [`MAPS`]. Tiles are built when first sampled.
    pub fn terrain(self: &Arc<Self>) -> Terrain {
        Terrain::of_source(self.layout.clone(), self.clone()).with_earthworks(self.works.clone())
    }

    /// The rivers. Each comes before its tributaries.
    pub fn rivers(&self) -> &[River] {
        &self.rivers
    }

    /// The lakes and ponds.
    pub fn lakes(&self) -> &[Lake] {
        &self.lakes
    }
}
