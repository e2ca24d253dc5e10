//! Meshes of the terrain, for drawing and for collision.
//!
//! A chunk of ring `r` keeps every `2^r`th vertex. Each of its vertices is then lifted by the most that the true
//! ground bulges above any quad beside it. So drawn ground is never below the true ground, and nothing that stands on
//! the true ground floats, at any distance. Skirts reach down to the true ground, which closes every crack.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec2Swizzles, Vec3};
use strewn_geometry::Mesh;
use strewn_runtime::Cancel;

use super::Part;
use crate::maps::Palette;
use crate::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};
use crate::terrain::{Diagonal, TILE_QUADS, Terrain};

/// Quads along a side of a drawn chunk.
const CHUNK_QUADS: i32 = 32;
/// How far each ring reaches, in its own chunks.
const RING_CHUNKS: f64 = 2.5;
/// Quads along a side of a tile of collision. Jolt works in blocks of vertices, and this makes 32 of them.
const FLOOR_QUADS: u32 = 31;
/// The farthest that collision reaches, in its own tiles.
const FLOOR_TILES: f64 = 8.0;

/// A square of drawn ground.
#[derive(Clone)]
pub struct Chunk {
    /// Where it belongs.
    pub cell: Cell,
    /// What the mesh is relative to.
    pub origin: DVec3,
    /// The surface, then its skirts.
    pub mesh: Mesh,
}

/// A square of solid ground.
#[derive(Clone)]
pub struct Floor {
    /// Its middle, at height zero.
    pub origin: DVec3,
    /// Metres between its vertices.
    pub step: Vec2,
    /// Its vertices in x and z.
    pub size: UVec2,
    /// The terrain's own, in rows, with NaN at holes.
    pub heights: Vec<f32>,
    /// Whether the rows run along -z and follow each other along +x, which is a quarter turn about +y. Both physics
    /// engines split quads along [`Diagonal::Anti`], and turning the shape gives the other diagonal.
    pub is_turned: bool,
}

fn corner(terrain: &Terrain, vertex: UVec2) -> DVec3 {
    let at = terrain.extent().min + vertex.as_dvec2() * terrain.step();
    DVec3::new(at.x, 0.0, at.y)
}

fn local(terrain: &Terrain, offset: UVec2, height: f32) -> Vec3 {
    let at = (offset.as_dvec2() * terrain.step()).as_vec2();
    Vec3::new(at.x, height, at.y)
}

/// The key of the track of the ground's meshes, and of that of its collision.
pub const CHUNK_TRACK: u32 = 0;

fn ground_track(
    terrain: &Arc<Terrain>,
    follows: Follows,
    rings: Rings,
    build: impl Fn(&Terrain, Cell, &Cancel) -> Option<Part> + Send + Sync + 'static,
) -> TrackSpec<Part> {
    let terrain = terrain.clone();
    TrackSpec {
        key: CHUNK_TRACK,
        follows,
        content: 0,
        rings,
        overhang: 0.0,
        delay: 0.0,
        extent: terrain.extent(),
        // A chunk has an apron of one of its quads, and a floor at a far edge overlaps its neighbour.
        dependency: Some(TerrainDependency {
            terrain: terrain.clone(),
            margin: terrain.step().max_element(),
            margin_per_width: if follows == Follows::Cameras { 1.0 / f64::from(CHUNK_QUADS) } else { 1.0 },
        }),
        build: Arc::new(move |cell, cancel| Built::of(build(&terrain, cell, cancel).into_iter().collect())),
    }
}

/// The track that keeps `terrain` solid round the collision sources.
pub fn floor_track(terrain: &Arc<Terrain>) -> TrackSpec<Part> {
    let near_cell = terrain.step() * f64::from(FLOOR_QUADS);
    let rings = Rings { origin: terrain.extent().min, near_cell, ranges: vec![near_cell.min_element() * FLOOR_TILES] };
    ground_track(terrain, Follows::Sources, rings, |terrain, cell, _| {
        // A tile at a far edge overlaps its neighbour to stay square, since Jolt makes a slow mesh of any other.
        let quads = terrain.layout().quads.min(UVec2::splat(FLOOR_QUADS));
        let first =
            (IVec2::new(cell.x, cell.z).max(IVec2::ZERO).as_uvec2() * FLOOR_QUADS).min(terrain.layout().quads - quads);
        let is_turned = terrain.layout().diagonal == Diagonal::Main;
        let (own, step) = if is_turned { (quads.yx(), terrain.step().yx()) } else { (quads, terrain.step()) };
        let vertex = move |x, z| first + if is_turned { UVec2::new(z, own.x - x) } else { UVec2::new(x, z) };
        let vertices = (0..=own.y).flat_map(|z| (0..=own.x).map(move |x| vertex(x, z)));
        let heights: Vec<f32> = vertices.map(|vertex| terrain.vertex_height(vertex)).collect();
        heights.iter().any(|height| !height.is_nan()).then(|| {
            Part::Floor(Floor {
                origin: corner(terrain, first).midpoint(corner(terrain, first + quads)),
                step: step.as_vec2(),
                size: own + 1,
                heights,
                is_turned,
            })
        })
    })
}

/// The track that draws `terrain` as far as `distance`.
pub fn chunk_track(terrain: &Arc<Terrain>, palette: Palette, distance: f64) -> TrackSpec<Part> {
    let near_cell: DVec2 = terrain.step() * f64::from(CHUNK_QUADS);
    let chunks = terrain.layout().quads.max_element().div_ceil(CHUNK_QUADS as u32);
    // The last ring is the one whose chunk holds the whole terrain.
    let inner = (0..chunks.next_power_of_two().ilog2())
        .map(|ring| near_cell.min_element() * RING_CHUNKS * f64::from(1 << ring));
    let rings = Rings { origin: terrain.extent().min, near_cell, ranges: inner.chain([f64::INFINITY]).collect() };
    ground_track(terrain, Follows::Cameras, rings.up_to(distance), move |terrain, cell, cancel| {
        // A far chunk reads all the ground under it once, which on a large terrain would fill the shared cache.
        let private = (cell.ring >= 2).then(|| terrain.with_private_cache()).flatten();
        Mesher::new(private.as_ref().unwrap_or(terrain), cell)?.chunk(&palette, cancel).map(Part::Chunk)
    })
}

/// How the true ground lies against one coarse quad.
#[derive(Clone, Copy)]
struct Relief {
    /// The most that it rises above the quad.
    bulge: f32,
    /// Its lowest point.
    floor: f32,
}

impl Relief {
    const NONE: Self = Self { bulge: 0.0, floor: f32::INFINITY };

    fn union(self, other: Self) -> Self {
        Self { bulge: self.bulge.max(other.bulge), floor: self.floor.min(other.floor) }
    }
}

struct Mesher<'a> {
    terrain: &'a Terrain,
    cell: Cell,
    stride: i32,
    first: IVec2,
    /// Fewer than [`CHUNK_QUADS`] at the terrain's far edges.
    quads: IVec2,
}

impl<'a> Mesher<'a> {
    fn new(terrain: &'a Terrain, cell: Cell) -> Option<Self> {
        let stride = 1 << cell.ring;
        let first = IVec2::new(cell.x, cell.z) * CHUNK_QUADS * stride;
        let quads = ((terrain.layout().quads.as_ivec2() - first + stride - 1) / stride).min(IVec2::splat(CHUNK_QUADS));
        (quads.min_element() > 0).then_some(Self { terrain, cell, stride, first, quads })
    }

    /// The terrain's vertex at the chunk's own `x` and `z`, or the nearest that there is.
    fn vertex(&self, x: i32, z: i32) -> UVec2 {
        (self.first + IVec2::new(x, z) * self.stride)
            .clamp(IVec2::ZERO, self.terrain.layout().quads.as_ivec2())
            .as_uvec2()
    }

    fn relief(&self, x: i32, z: i32) -> Relief {
        let (low, high) = (self.vertex(x, z), self.vertex(x + 1, z + 1));
        let size = high - low;
        if size.min_element() == 0 {
            return Relief::NONE;
        }
        let height = |x, z| self.terrain.vertex_height(UVec2::new(x, z));
        // Mirroring the quad in x turns one diagonal into the other, so one formula serves both.
        let is_mirrored = self.terrain.layout().diagonal == Diagonal::Main;
        let column = |x: u32| if is_mirrored { high.x - x } else { low.x + x };
        let [first, next_x, next_z, far] =
            [(0, low.y), (size.x, low.y), (0, high.y), (size.x, high.y)].map(|(x, z)| height(column(x), z));
        let mut relief = Relief::NONE;
        for (x, z) in (0..=size.y).flat_map(|z| (0..=size.x).map(move |x| (x, z))) {
            let Vec2 { x: u, y: v } = UVec2::new(x, z).as_vec2() / size.as_vec2();
            let near_plane = first + (next_x - first) * u + (next_z - first) * v;
            let far_plane = far + (next_z - far) * (1.0 - u) + (next_x - far) * (1.0 - v);
            // The diagonal of a quad that the terrain's edge cuts short runs between vertices, so take the lower plane.
            let coarse = match (size.x == size.y, u + v <= 1.0) {
                (true, true) => near_plane,
                (true, false) => far_plane,
                (false, _) => near_plane.min(far_plane),
            };
            let true_height = height(column(x), low.y + z);
            relief = relief.union(Relief { bulge: true_height - coarse, floor: true_height });
        }
        relief
    }

    fn normal(&self, x: i32, z: i32) -> Vec3 {
        let fall = |low: UVec2, high: UVec2| {
            let run = ((high - low).as_dvec2() * self.terrain.step()).length() as f32;
            let fall = (self.terrain.vertex_height(low) - self.terrain.vertex_height(high)) / run;
            if fall.is_nan() { 0.0 } else { fall }
        };
        Vec3::new(
            fall(self.vertex(x - 1, z), self.vertex(x + 1, z)),
            1.0,
            fall(self.vertex(x, z - 1), self.vertex(x, z + 1)),
        )
    }

    fn chunk(&self, palette: &Palette, cancel: &Cancel) -> Option<Chunk> {
        let IVec2 { x: across, y: deep } = self.quads;
        // With an apron of one quad, so that neighbours lift their shared edge alike.
        let mut reliefs = Vec::new();
        for z in -1..=deep {
            if cancel.is_set() {
                return None;
            }
            // Quads that are a tile wide share few tiles with the next row, so each row drops its own.
            let private = (self.stride >= TILE_QUADS as i32).then(|| self.terrain.with_private_cache()).flatten();
            let row = Mesher { terrain: private.as_ref().unwrap_or(self.terrain), ..*self };
            reliefs.extend((-1..=across).map(|x| row.relief(x, z)));
        }
        let mut mesh = Mesh::default();
        let mut floors = Vec::new();
        for (x, z) in (0..=deep).flat_map(|z| (0..=across).map(move |x| (x, z))) {
            let beside = [0, 1, across + 2, across + 3].map(|offset| reliefs[(z * (across + 2) + x + offset) as usize]);
            let relief = beside.into_iter().fold(Relief::NONE, Relief::union);
            let vertex = self.vertex(x, z);
            let height = self.terrain.vertex_height(vertex) + relief.bulge;
            let position = local(self.terrain, vertex - self.vertex(0, 0), height);
            mesh.push_vertex(position, self.normal(x, z), palette.color(self.terrain, vertex));
            floors.push(if height.is_nan() { height } else { relief.floor });
        }
        let index = |x: i32, z: i32| (z * (across + 1) + x) as u32;
        for (x, z) in (0..deep).flat_map(|z| (0..across).map(move |x| (x, z))) {
            let corners = [index(x, z), index(x + 1, z), index(x, z + 1), index(x + 1, z + 1)];
            mesh.triangles.extend(self.terrain.layout().diagonal.triangles(corners));
        }
        let rim: Vec<u32> = ((0..deep).map(|z| index(0, z)).chain((0..across).map(|x| index(x, deep))))
            .chain((0..deep).map(|z| index(across, deep - z)).chain((0..across).map(|x| index(across - x, 0))))
            .collect();
        hang_skirt(&mut mesh, &rim, &floors, self.terrain.step().min_element() as f32 * 0.1);
        cut_holes(&mut mesh)?;
        Some(Chunk { cell: self.cell, origin: corner(self.terrain, self.vertex(0, 0)), mesh })
    }
}

/// Hangs a wall from `rim`, which runs anticlockwise from above, to `overlap` below each vertex's floor.
fn hang_skirt(mesh: &mut Mesh, rim: &[u32], floors: &[f32], overlap: f32) {
    let hem: Vec<u32> = (rim.iter().map(|&top| top as usize))
        .map(|top| {
            mesh.push_vertex(mesh.positions[top].with_y(floors[top] - overlap), mesh.normals[top], mesh.colors[top])
        })
        .collect();
    for (this, next) in (0..rim.len()).map(|index| (index, (index + 1) % rim.len())) {
        mesh.triangles.extend([[hem[this], hem[next], rim[next]], [hem[this], rim[next], rim[this]]]);
    }
}

/// Drops the triangles that touch a hole, and moves its vertices onto one that is left, if any is.
fn cut_holes(mesh: &mut Mesh) -> Option<()> {
    mesh.triangles.retain(|corners| corners.iter().all(|&corner| mesh.positions[corner as usize].is_finite()));
    let kept = mesh.positions[mesh.triangles.first()?[0] as usize];
    mesh.positions.iter_mut().filter(|position| !position.is_finite()).for_each(|position| *position = kept);
    Some(())
}
