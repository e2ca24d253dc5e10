//! Meshes of the surfaces of rivers and lakes, as `water.gdshader` reads them with `FLOWING` defined.
//!
//! Near the camera the surface is one grid, so nothing overlaps where waters meet. Far away a river is narrower than the
//! grid's quads, so there it is a strip.
//!
//! | Attribute | Holds |
//! |---|---|
//! | Colour | The flow in x and z, from -1 to 1, and the fall in one metre. |
//! | Second UV | Metres from the water's edge, which are negative in the water, and the depth of the bed. |

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use strewn_geometry::{Mesh, Rect};
use strewn_runtime::Cancel;

use super::{Chunk, Part};
use crate::batching::Role;
use crate::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};
use crate::terrain::earthworks::{WaterMark, river_depth};
use crate::terrain::{Diagonal, Terrain};

/// The key of the water's track.
pub const WATER_TRACK: u32 = 1000;
/// Metres along a side of the nearest ring's cells.
const NEAR_CELL: f64 = 64.0;
/// How far each ring reaches, in its own cells.
const RING_CELLS: f64 = 1.25;
/// Quads along a side of a cell's grid.
const QUADS: i32 = 64;
/// Rivers are strips from this ring on.
const STRIP_RING: u8 = 2;
/// Metres by which the surface reaches into its banks.
const OVERLAP: f32 = 1.0;

/// The track that draws the water of `terrain` as far as `distance`.
pub fn water_track(terrain: &Arc<Terrain>, distance: f64) -> TrackSpec<Part> {
    let count = (terrain.extent().size().max_element() / NEAR_CELL).max(1.0) as u32;
    let inner = (0..count.ilog2()).map(|ring| NEAR_CELL * RING_CELLS * f64::from(1 << ring));
    let ranges = inner.chain([f64::INFINITY]).collect();
    let rings = Rings { origin: terrain.extent().min, near_cell: DVec2::splat(NEAR_CELL), ranges }.up_to(distance);
    let [(built, built_rings), (split, split_rings)] = [(); 2].map(|()| (terrain.clone(), rings.clone()));
    TrackSpec {
        key: WATER_TRACK,
        follows: Follows::Cameras,
        content: 0,
        rings,
        overhang: 0.0,
        delay: 0.0,
        extent: terrain.extent(),
        can_split: Some(Arc::new(move |cell| split.has_water(split_rings.rect(cell).grown(OVERLAP.into())))),
        dependency: Some(TerrainDependency { terrain: terrain.clone(), margin: 0.0, margin_per_width: 0.0 }),
        build: Arc::new(move |cell, cancel| {
            Built::of(surface(&built, cell, built_rings.rect(cell), cancel).map(Part::Water).into_iter().collect())
        }),
    }
}

/// A mesh that is relative to a cell's corner.
struct Builder {
    mesh: Mesh,
    corner: DVec2,
    sea_level: f32,
}

impl Builder {
    fn vertex(&mut self, at: DVec2, water: &WaterMark) -> u32 {
        let (local, normal) = ((at - self.corner).as_vec2(), (water.flow * water.fall).extend(1.0));
        // A river fades out where it has come down to the sea.
        let edge = water.edge.max((self.sea_level + 0.12 - water.level) * 10.0 + OVERLAP - 1.2);
        self.mesh.sways.push(Vec2::new(edge, water.depth.max(0.0)));
        let color = (water.flow * 0.5 + 0.5).extend(water.fall.clamp(0.0, 1.0));
        self.mesh.push_vertex(
            Vec3::new(local.x, water.level, local.y),
            Vec3::new(normal.x, 1.0, normal.y).normalize(),
            color,
        )
    }
}

fn surface(terrain: &Terrain, cell: Cell, rect: Rect, cancel: &Cancel) -> Option<Chunk> {
    let sea_level = terrain.layout().sea_level.unwrap_or(-1e9);
    let (mut builder, has_strips) =
        (Builder { mesh: Mesh::default(), corner: rect.min, sea_level }, cell.ring >= STRIP_RING);
    let step = rect.size().x / f64::from(QUADS);
    let mut quads: Vec<[i32; 2]> = Vec::new();
    for bounds in terrain.water_bounds(rect.grown(OVERLAP.into()), !has_strips) {
        let quad = |at: DVec2| ((at - rect.min) / step).floor().as_ivec2().clamp(IVec2::ZERO, IVec2::splat(QUADS - 1));
        let (first, last) = (quad(bounds.min - f64::from(OVERLAP)), quad(bounds.max + f64::from(OVERLAP)));
        quads.extend((first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| [z, x])));
    }
    quads.sort_unstable();
    quads.dedup();
    // Each vertex's water, and its index once a quad uses it.
    let mut vertices: FxHashMap<IVec2, (Option<WaterMark>, Option<u32>)> = FxHashMap::default();
    for [z, x] in quads.into_iter().take_while(|_| !cancel.is_set()) {
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| IVec2::new(x, z) + corner);
        let place = |corner: IVec2| rect.min + corner.as_dvec2() * step;
        let sample = |corner| (terrain.nearby(place(corner)).and_then(|nearby| nearby.water(place(corner))), None);
        let waters = corners.map(|corner| vertices.entry(corner).or_insert_with(|| sample(corner)).0);
        let is_wet = |water: &&WaterMark| water.edge < OVERLAP && !(has_strips && water.flow.length() > 0.5);
        let Some(&wet) = waters.iter().flatten().find(is_wet) else { continue };
        let indices = corners.map(|corner| {
            let (water, index) = vertices.get_mut(&corner).expect("it has just been sampled");
            let dry = WaterMark { edge: step as f32, depth: 0.0, ..wet };
            *index.get_or_insert_with(|| builder.vertex(place(corner), &water.unwrap_or(dry)))
        });
        builder.mesh.triangles.extend(Diagonal::Anti.triangles(indices));
    }
    for line in has_strips.then(|| terrain.river_lines(rect)).into_iter().flatten() {
        let flow = (line.ends[1] - line.ends[0]).normalize();
        let fall = (line.heights[0] - line.heights[1]) / line.length;
        let corners = [(0, -1.0), (1, -1.0), (0, 1.0), (1, 1.0)].map(|(end, side): (usize, f64)| {
            let (half_width, level) = (line.half_widths[end], line.heights[end]);
            // Lines overlap a little, which closes the gaps at bends.
            let offset = (flow.perp() * side + flow * (end as f64 - 0.5) * 0.3) * f64::from(half_width);
            let water = WaterMark { edge: -OVERLAP, level, depth: river_depth(half_width), flow: flow.as_vec2(), fall };
            builder.vertex(line.ends[end] + offset, &water)
        });
        builder.mesh.triangles.extend(Diagonal::Anti.triangles(corners));
    }
    let origin = DVec3::new(rect.min.x, 0.0, rect.min.y);
    (!builder.mesh.triangles.is_empty()).then(|| Chunk::new(cell, origin, builder.mesh, Role::Seen))
}
