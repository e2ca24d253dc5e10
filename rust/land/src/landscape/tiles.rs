//! Builds a landscape's tiles from the coarse grids, the source and local detail.

use std::array;

use glam::{DVec2, UVec2, Vec2};
use strewn_geometry::to_byte;
use strewn_scatter::terrain::{Layout, Source, TILE_QUADS, TILE_SIDE, Terrain, Tile};

use super::banks::Nearby;
use super::detail::{Detail, Detailed};
use super::grid::Grid;
use super::survey::height_or_nan;
use super::{Eroded, Landscape, MAPS};

/// An eroded source's quads are halved until they are at most this many metres wide.
const LARGEST_STEP: f64 = 6.0;
/// Halving stops short of more quads than this along a side.
const MOST_REFINED_QUADS: u32 = 4096;
/// A tile's vertices and a border of one, for slopes.
const PADDED_SIDE: usize = TILE_SIDE + 2;

/// The layout of a landscape over `source`, with these `eroded` heights if it has any.
pub fn layout(source: &Terrain, eroded: Option<&Grid>) -> Layout {
    let mut layout = source.layout().clone();
    let step = |layout: &Layout| (layout.extent.size() / layout.quads.as_dvec2()).max_element();
    if let Some(eroded) = eroded {
        while step(&layout) > LARGEST_STEP && layout.quads.max_element() * 2 <= MOST_REFINED_QUADS {
            layout.quads *= 2;
            layout.channel_shift += 1;
        }
        let ([low, high], margin) = (eroded.range(), Detail::reach(eroded.cell()));
        layout.heights = [layout.heights[0].min(low - margin), layout.heights[1].max(high + margin)];
    }
    let has_channels = !layout.biomes.is_empty() || !layout.maps.is_empty();
    layout.channel_shift = u32::from(step(&layout) <= LARGEST_STEP && (layout.channel_shift > 0 || !has_channels));
    layout.maps.extend(MAPS.into_iter().filter(|name| source.map(name).is_none()).map(String::from));
    layout
}

impl Source for Landscape {
    fn tile(&self, first: UVec2) -> Tile {
        // Nobody evicts the source's tiles, so those of a large source are not kept.
        let private = self.source.with_private_cache();
        let (source, layout) = (private.as_ref().unwrap_or(&self.source), &self.layout);
        let step = layout.extent.size() / layout.quads.as_dvec2();
        let vertex = |x: usize, z: usize| (first + UVec2::new(x as u32, z as u32)).max(UVec2::ONE) - 1;
        let place = |x: usize, z: usize| layout.extent.min + vertex(x, z).as_dvec2() * step;
        let [xs, zs]: [[f64; PADDED_SIDE]; 2] = [array::from_fn(|x| place(x, 0).x), array::from_fn(|z| place(0, z).y)];

        let nearby = self.banks.nearby(&xs, &zs);
        let is_refined = layout.quads != source.layout().quads;
        let ground = |index: usize| {
            let (x, z) = (index % PADDED_SIDE, index / PADDED_SIDE);
            let at = DVec2::new(xs[x], zs[z]);
            let height = if is_refined {
                height_or_nan(source, at)
            } else {
                source.vertex_height(vertex(x, z).min(layout.quads))
            };
            match &self.eroded {
                Some(eroded) if !height.is_nan() => self.eroded_ground(eroded, at, height, &nearby[index]),
                _ => Detailed { height, scree: 0.0 },
            }
        };
        let ground: Vec<Detailed> = (0..PADDED_SIDE * PADDED_SIDE).map(ground).collect();
        let heights: Vec<f32> = inner_vertices(1).map(|index| ground[index].height).collect();

        let biomes = layout.biomes.iter().filter_map(|name| source.biome(name));
        let inherited: Vec<_> = biomes.chain(source.layout().maps.iter().filter_map(|name| source.map(name))).collect();
        let added: Vec<usize> = (0..MAPS.len()).filter(|&map| source.map(MAPS[map]).is_none()).collect();
        let mut channels = vec![Vec::new(); inherited.len() + added.len()];
        for index in inner_vertices(1 << layout.channel_shift) {
            let at = DVec2::new(xs[index % PADDED_SIDE], zs[index / PADDED_SIDE]).min(layout.extent.max);
            let spot =
                source.spot(at).unwrap_or_else(|| source.vertex(((at - layout.extent.min) / source.step()).as_uvec2()));
            let rise = |offset: usize| ground[index + offset].height - ground[index - offset].height;
            let slope = (Vec2::new(rise(1), rise(PADDED_SIDE)) / (2.0 * step.as_vec2())).length();
            let slope = if slope.is_nan() { 0.0 } else { slope };
            let own = self.maps.values(at, slope, nearby[index].wetness(), ground[index].scree);
            let values = inherited.iter().map(|&channel| spot.value(channel)).chain(added.iter().map(|&map| own[map]));
            channels.iter_mut().zip(values).for_each(|(channel, value)| channel.push(to_byte(value)));
        }
        Tile::new(&heights, channels.into_iter().map(Vec::into_boxed_slice))
    }
}

impl Landscape {
    #[inline]
    fn eroded_ground(&self, eroded: &Eroded, at: DVec2, source_height: f32, near: &Nearby) -> Detailed {
        let (coarse, gradient) = eroded.heights.cubic(at);
        let fine = eroded.coarse_source.as_ref().map_or(0.0, |grid| source_height - grid.cubic(at).0);
        let Detailed { height, scree } = eroded.detail.apply(at, coarse + fine, gradient, self.maps.debris.linear(at));
        let height = eroded.coast.as_ref().map_or(height, |coast| coast.cut(at, height));
        let [lowest, highest] = self.layout.heights;
        Detailed { height: self.banks.shape(near, height, self.layout.sea_level).clamp(lowest, highest), scree }
    }
}

/// The padded indices of every `stride`th vertex of a tile, in rows.
fn inner_vertices(stride: usize) -> impl Iterator<Item = usize> {
    let line = move || (1..=TILE_QUADS + 1).step_by(stride);
    line().flat_map(move |z| line().map(move |x| z * PADDED_SIDE + x))
}
