//! Packs a surface into pages, as `surface.gdshaderinc` reads them.
//!
//! | Plane | Holds |
//! |---|---|
//! | 0 | The normal's x and z, and the high and low bytes of the height. |
//! | 1 | The sRGB colour, and the share of the sky's light. |
//! | 2, 3 | For the ground, the weights of its 7 chief materials and the density of the grass. For grass, its 8 kinds' densities. |

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3};
use strewn_geometry::{Rect, to_byte};
use strewn_runtime::Cancel;
use strewn_scatter::parts::{CHUNK_TRACK, Page, Part};
use strewn_scatter::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};

use super::Surface;
use super::samples::Grid;
use super::write_back::LONGEST_STEP;
use crate::page_table::{PAGE_REACH, PAGE_WIDTH};

/// Steps of stored height in one texel's width.
const HEIGHT_STEPS: f32 = 64.0;
/// Texels along a side of a block of [`Page::grass_heights`].
const BLOCK: usize = (Page::SIDE - 1) / 4;

/// Which shader pages are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageContents {
    /// The ground's.
    Ground,
    /// The grass's.
    Grass,
}

/// Metres between the texels of that mip `level`.
pub(super) fn texel_size(level: u8) -> f64 {
    PAGE_WIDTH * f64::from(1 << level) / (Page::SIDE - 1) as f64
}

/// Whether the page over `rect` is fine enough to show single pieces and keep-outs.
pub fn shows_pieces(rect: Rect) -> bool {
    rect.size().x / (Page::SIDE - 1) as f64 <= LONGEST_STEP
}

impl Surface {
    /// The page of `cell`, whose ring is its mip level.
    pub fn page(&self, cell: Cell, contents: PageContents, cancel: &Cancel) -> Page {
        let step = texel_size(cell.ring);
        let origin = IVec2::new(cell.x, cell.z).as_dvec2() * step * (Page::SIDE - 1) as f64;
        let samples = self.sample(Grid { origin, step, side: Page::SIDE }, cancel);
        let (cover, count) = (self.cover(&samples), samples.grid.len());
        let density: Vec<f32> =
            (0..count).map(|index| cover.grass.iter().filter_map(|weights| weights.get(index)).sum()).collect();

        // A strong material in a small place matters more than a faint one everywhere.
        let importance = |slot: usize| cover.materials[slot].iter().map(|weight| weight * weight * weight).sum::<f32>();
        let mut slots: Vec<(f32, usize)> = (0..cover.materials.len()).map(|slot| (importance(slot), slot)).collect();
        slots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let materials = std::array::from_fn(|channel| slots.get(channel).map_or(0, |&(_, slot)| slot as u8));
        let weights: [Option<&Vec<f32>>; 8] = std::array::from_fn(|channel| match contents {
            PageContents::Ground if channel == 7 => Some(&density),
            PageContents::Ground => slots.get(channel).map(|&(_, slot)| &cover.materials[slot]),
            PageContents::Grass => cover.grass.get(channel),
        });
        let colors = if contents == PageContents::Ground { &cover.ground_colors } else { &cover.grass_colors };

        let base_height = samples.heights.iter().copied().fold(f32::INFINITY, f32::min);
        let mut texels = vec![0; count * 4 * Page::PLANES];
        for index in 0..count {
            let normal = Vec3::new(-samples.gradients[index].x, 1.0, -samples.gradients[index].y).normalize();
            let [high, low] =
                (((samples.heights[index] - base_height) / step as f32 * HEIGHT_STEPS + 0.5) as u16).to_be_bytes();
            let weights = weights
                .map(|weights| weights.and_then(|weights| weights.get(index)).map_or(0, |&weight| to_byte(weight)));
            let planes = [
                &[to_byte(normal.x * 0.5 + 0.5), to_byte(normal.z * 0.5 + 0.5), high, low],
                &colors[index].extend(cover.light[index]).to_array().map(to_byte),
                &weights[..4],
                &weights[4..],
            ];
            for (plane, texel) in planes.into_iter().enumerate() {
                texels[(plane * count + index) * 4..][..4].copy_from_slice(texel);
            }
        }
        let grass_heights = std::array::from_fn(|block| {
            let first = (block / 4 * Page::SIDE + block % 4) * BLOCK;
            let indices = || (0..=BLOCK).flat_map(move |z| (0..=BLOCK).map(move |x| first + z * Page::SIDE + x));
            let has_grass = contents == PageContents::Grass && indices().any(|index| to_byte(density[index]) > 0);
            has_grass.then(|| {
                indices()
                    .map(|index| samples.heights[index])
                    .fold([f32::MAX, f32::MIN], |[low, high], own| [low.min(own), high.max(own)])
            })
        });
        Page { cell, texels, base_height, materials, grass_heights }
    }
}

/// A track for each mip level, out to `distance`. Their keys follow [`CHUNK_TRACK`].
pub fn page_tracks(surface: &Arc<Surface>, contents: PageContents, distance: f64) -> Vec<TrackSpec<Part>> {
    let terrain = &surface.inputs.land.terrain;
    let width = |level: u8| PAGE_WIDTH * f64::from(1 << level);
    let track = |level: u8| {
        let own = surface.clone();
        let build = move |cell: Cell, cancel: &Cancel| {
            Built::of(vec![Part::Page(own.page(Cell { ring: level, ..cell }, contents, cancel).into())])
        };
        // A track asks for its cells a little early, so the finest need not reach as far by itself.
        let reach =
            (width(level) * PAGE_REACH).min(distance) - if contents == PageContents::Ground { 8.0 } else { 0.0 };
        TrackSpec {
            key: CHUNK_TRACK + 1 + u32::from(level),
            follows: Follows::Cameras,
            content: 0,
            rings: Rings { origin: DVec2::ZERO, near_cell: DVec2::splat(width(level)), ranges: vec![reach.max(1.0)] },
            overhang: 0.0,
            can_split: None,
            // Coarse pages stand in for fine ones, so they come early. But on ground that is read slowly, near goes before far.
            delay: if terrain.is_supplied() { width(level) * 2.0 } else { 0.0 },
            extent: terrain.extent(),
            dependency: Some(TerrainDependency {
                terrain: terrain.clone(),
                margin: surface.margin(),
                margin_per_width: 2.5 / (Page::SIDE - 1) as f64,
            }),
            build: Arc::new(build),
        }
    };
    (0..).take_while(|&level| level == 0 || width(level - 1) * PAGE_REACH < distance).map(track).collect()
}
