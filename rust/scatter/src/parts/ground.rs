//! Meshes of the terrain, for drawing and for collision.
//!
//! Each ring's chunks have every other vertex of the ring inside it. They are finer than the terrain's own
//! quads only where earthworks reshape the ground. Each vertex is then lifted by the most that the true
//! ground bulges above any quad beside it. So drawn ground is never below the true ground, and nothing that stands on
//! the true ground floats, at any distance. Skirts reach down to the true ground, which closes every crack.
//!
//! The chunks that are finer than the terrain are small and many, so they cast no shadow. One chunk of the terrain's own quads
//! casts it for them, whose vertices are lowered in the same way, so that it never shadows the ground over it.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec2Swizzles, Vec3};
use strewn_geometry::{Aabb, Mesh, Rect};
use strewn_runtime::Cancel;

use super::Part;
use crate::batching::Role;
use crate::maps::Palette;
use crate::quality::Quality;
use crate::stream::{Built, Cell, Follows, Rings, TerrainDependency, TrackSpec};
use crate::terrain::{Diagonal, TILE_QUADS, Terrain};

/// Quads along a side of a drawn chunk at Low. At better qualities it has twice as many, so fewer chunks show the same detail.
const CHUNK_QUADS: i32 = 32;
/// How far each ring reaches at High, in its own quads.
const RING_QUADS: f64 = 64.0;
/// How far shadow casters reach at High, in their own quads. It is past where any chunk that they cast for is split.
const CASTER_QUADS: f64 = RING_QUADS * 0.66;
/// On a terrain with more fine quads than this to each of its own, a caster would be too rough, so every chunk casts its own shadow.
const MOST_CASTER_STRIDE: u32 = 8;
/// Quads along a side of a tile of collision. Jolt works in blocks of vertices, and this makes 32 of them.
const FLOOR_QUADS: u32 = 31;
/// The most fine quads along a side of a quad of collision. Where the ground is reshaped, its square of fine tiles
/// replaces a tile.
const FLOOR_STRIDE: u32 = 4;
/// Chunks whose quads are this many fine quads wide are too coarse to show earthworks.
const UNSHAPED_STRIDE: i32 = 32;
/// The farthest that collision reaches, in tiles of the terrain's own quads.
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
    /// The passes that it is drawn in.
    pub role: Role,
    /// Of the mesh.
    pub bounds: Aabb,
    /// Its first vertices are the rows of a grid with this many quads. It is zero if they are not.
    pub quads: UVec2,
}

impl Chunk {
    /// One whose vertices are in no order.
    pub fn new(cell: Cell, origin: DVec3, mesh: Mesh, role: Role) -> Self {
        Self { cell, origin, bounds: mesh.bounds(), mesh, role, quads: UVec2::ZERO }
    }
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
    let at = terrain.fine_place(vertex);
    DVec3::new(at.x, 0.0, at.y)
}

fn local(terrain: &Terrain, offset: UVec2, height: f32) -> Vec3 {
    let at = (offset.as_dvec2() * terrain.fine_step()).as_vec2();
    Vec3::new(at.x, height, at.y)
}

/// The key of the track of the ground's meshes, and of that of its collision.
pub const CHUNK_TRACK: u32 = 0;
/// The key of the track of its shadow casters.
pub const CASTER_TRACK: u32 = 1001;

fn ground_track(
    terrain: &Arc<Terrain>,
    follows: Follows,
    rings: Rings,
    build: impl Fn(&Terrain, Cell, &Cancel) -> Vec<Part> + Send + Sync + 'static,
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
        can_split: None,
        // A chunk has an apron of one of its quads, and a floor at a far edge overlaps its neighbour.
        dependency: Some(TerrainDependency {
            terrain: terrain.clone(),
            margin: terrain.step().max_element(),
            margin_per_width: if follows == Follows::Cameras { 1.0 / f64::from(CHUNK_QUADS) } else { 1.0 },
        }),
        build: Arc::new(move |cell, cancel| Built::of(build(&terrain, cell, cancel))),
    }
}

/// The track that keeps `terrain` solid round the collision sources.
pub fn floor_track(terrain: &Arc<Terrain>) -> TrackSpec<Part> {
    let stride = terrain.subdivisions().min(FLOOR_STRIDE);
    let near_cell = terrain.fine_step() * f64::from(FLOOR_QUADS * stride);
    let reach = terrain.step().min_element() * f64::from(FLOOR_QUADS) * FLOOR_TILES;
    let rings = Rings { origin: terrain.extent().min, near_cell, ranges: vec![reach] };
    ground_track(terrain, Follows::Sources, rings.clone(), move |terrain, cell, _| {
        let first = IVec2::new(cell.x, cell.z).max(IVec2::ZERO).as_uvec2() * FLOOR_QUADS * stride;
        if !terrain.is_reshaped(
            rings.rect(cell).grown(near_cell.max_element() * f64::from(is_at_far_edge(terrain, first, stride))),
        ) {
            return floor(terrain, first, stride).into_iter().collect();
        }
        let firsts = (0..stride * stride).map(|part| first + UVec2::new(part % stride, part / stride) * FLOOR_QUADS);
        firsts
            .filter(|first| first.cmplt(terrain.fine_quads()).all())
            .filter_map(|first| floor(terrain, first, 1))
            .collect()
    })
}

/// Whether the tile of collision at the fine vertex `first` has to overlap its neighbour.
fn is_at_far_edge(terrain: &Terrain, first: UVec2, stride: u32) -> bool {
    (first + FLOOR_QUADS * stride).cmpgt(terrain.fine_quads()).any()
}

/// The tile of collision that keeps every `stride`th fine vertex from `first`, unless all of it is a hole.
fn floor(terrain: &Terrain, first: UVec2, stride: u32) -> Option<Part> {
    // A tile at a far edge overlaps its neighbour to stay square, since Jolt makes a slow mesh of any other.
    let quads = (terrain.fine_quads() / stride).min(UVec2::splat(FLOOR_QUADS));
    let (first, step) = (first.min(terrain.fine_quads() - quads * stride), terrain.fine_step() * f64::from(stride));
    let is_turned = terrain.layout().diagonal == Diagonal::Main;
    let (own, step) = if is_turned { (quads.yx(), step.yx()) } else { (quads, step) };
    let vertex = move |x, z| first + stride * if is_turned { UVec2::new(z, own.x - x) } else { UVec2::new(x, z) };
    let vertices = (0..=own.y).flat_map(|z| (0..=own.x).map(move |x| vertex(x, z)));
    let heights: Vec<f32> = vertices.map(|vertex| terrain.fine_height(vertex)).collect();
    let origin = corner(terrain, first).midpoint(corner(terrain, first + quads * stride));
    let is_solid = heights.iter().any(|height| !height.is_nan());
    is_solid.then(|| Part::Floor(Floor { origin, step: step.as_vec2(), size: own + 1, heights, is_turned }))
}

/// How many times a chunk's quads are doubled. Every quality has the same cells, so the old chunks stay until the new ones are there.
fn doublings(quality: Quality) -> u8 {
    u8::from(RING_QUADS * quality.ground_lod_scale() > 40.0)
}

/// The track that draws `terrain` as far as `distance`.
pub fn chunk_track(terrain: &Arc<Terrain>, palette: Palette, distance: f64, quality: Quality) -> TrackSpec<Part> {
    let (reach, doublings) = (RING_QUADS * quality.ground_lod_scale(), doublings(quality));
    let near_cell: DVec2 = terrain.fine_step() * f64::from(CHUNK_QUADS);
    let own_ring = terrain.subdivisions().ilog2() as u8 + doublings;
    let chunks = terrain.fine_quads().max_element().div_ceil(CHUNK_QUADS as u32);
    let first = terrain.fine_step().min_element() * reach / f64::from(1 << doublings);
    // The last ring is the one whose chunk holds the whole terrain.
    let inner = (0..chunks.next_power_of_two().ilog2()).map(|ring| first * f64::from(1 << ring));
    let rings = Rings { origin: terrain.extent().min, near_cell, ranges: inner.chain([f64::INFINITY]).collect() };
    let (rings, shaped) = (rings.up_to(distance), terrain.clone());
    // If even the coarsest chunks are finer than the terrain, they are few, and are everywhere.
    let first_casting =
        if rings.last() < own_ring || terrain.subdivisions() > MOST_CASTER_STRIDE { 0 } else { own_ring };
    let track = ground_track(terrain, Follows::Cameras, rings.clone(), move |terrain, cell, cancel| {
        // A far chunk reads all the ground under it once, which on a large terrain would fill the shared cache.
        let private = (cell.ring >= own_ring + 2).then(|| terrain.with_private_cache()).flatten();
        let doublings = doublings.min(cell.ring);
        let fine = Cell { ring: cell.ring - doublings, ..cell };
        let mesher = Mesher::new(private.as_ref().unwrap_or(terrain), fine, CHUNK_QUADS << doublings);
        let role = if cell.ring < first_casting { Role::Seen } else { Role::Both };
        mesher.and_then(|mesher| mesher.chunk(Some(&palette), role, cancel)).map(Part::Chunk).into_iter().collect()
    });
    let can_split =
        move |cell: Cell| cell.ring > own_ring || cell.ring > doublings && shaped.is_reshaped(rings.rect(cell));
    TrackSpec {
        can_split: Some(Arc::new(can_split)),
        content: u64::from(doublings) * 2 + u64::from(first_casting == 0),
        ..track
    }
}

/// The track that casts the shadows of the chunks of [`chunk_track`] that cast none themselves. Each of its cells is a
/// chunk of the terrain's own quads, so it casts for all that the chunk is split into.
pub fn caster_track(terrain: &Arc<Terrain>, distance: f64, quality: Quality) -> TrackSpec<Part> {
    let side = CHUNK_QUADS << doublings(quality);
    let near_cell = terrain.step() * f64::from(side);
    let ranges = vec![(terrain.step().min_element() * CASTER_QUADS * quality.ground_lod_scale()).min(distance)];
    let rings = Rings { origin: terrain.extent().min, near_cell, ranges };
    let track = ground_track(terrain, Follows::Cameras, rings.clone(), move |terrain, cell, cancel| {
        let mesher = Mesher::new(terrain, Cell { ring: terrain.subdivisions().ilog2() as u8, ..cell }, side);
        let mesher = mesher.filter(|own| {
            (2..=MOST_CASTER_STRIDE as i32).contains(&own.stride) && terrain.is_reshaped(rings.rect(cell))
        });
        mesher.and_then(|mesher| mesher.chunk(None, Role::Shadow, cancel)).map(Part::Chunk).into_iter().collect()
    });
    TrackSpec { key: CASTER_TRACK, ..track }
}

/// How the true ground lies against one coarse quad.
#[derive(Clone, Copy)]
struct Relief {
    /// The most that it rises above the quad.
    bulge: f32,
    /// The most that it sinks below the quad, which is infinite in a hole.
    dip: f32,
    /// Its lowest point.
    floor: f32,
}

impl Relief {
    const NONE: Self = Self { bulge: 0.0, dip: 0.0, floor: f32::INFINITY };

    fn union(self, other: Self) -> Self {
        Self { bulge: self.bulge.max(other.bulge), dip: self.dip.max(other.dip), floor: self.floor.min(other.floor) }
    }
}

struct Mesher<'a> {
    terrain: &'a Terrain,
    cell: Cell,
    stride: i32,
    first: IVec2,
    /// Fewer than a whole chunk's at the terrain's far edges.
    quads: IVec2,
    /// Whether it shows earthworks.
    is_shaped: bool,
}

impl<'a> Mesher<'a> {
    fn new(terrain: &'a Terrain, cell: Cell, side: i32) -> Option<Self> {
        let stride = 1 << cell.ring;
        let first = IVec2::new(cell.x, cell.z) * side * stride;
        let quads = ((terrain.fine_quads().as_ivec2() - first + stride - 1) / stride).min(IVec2::splat(side));
        let mesher = Self { terrain, cell, stride, first, quads, is_shaped: false };
        let [min, max] = [-1, side + 1].map(|corner| terrain.fine_place(mesher.vertex(corner, corner)));
        let is_shaped = stride < UNSHAPED_STRIDE && terrain.is_reshaped(Rect { min, max });
        (quads.min_element() > 0).then_some(Self { is_shaped, ..mesher })
    }

    /// The height of a fine vertex. A coarse chunk closes the holes of pads, which would take its own large quads.
    #[inline]
    fn height(&self, vertex: UVec2) -> f32 {
        self.height_and_hole(vertex).0
    }

    /// The same, and whether a pad has a hole there.
    #[inline]
    fn height_and_hole(&self, vertex: UVec2) -> (f32, bool) {
        let offset = if self.is_shaped { self.terrain.fine_offset(vertex) } else { 0.0 };
        let closed = if offset.is_nan() && self.stride > 1 { 0.0 } else { offset };
        (self.terrain.unshaped_fine_height(vertex) + closed, offset.is_nan())
    }

    /// Fine quads between the vertices at which the true ground is compared with the chunk.
    fn sample_stride(&self, role: Role) -> u32 {
        if role == Role::Shadow {
            return 1;
        }
        let finest = if self.is_shaped { (self.stride as u32 / 4).max(1) } else { self.stride as u32 };
        finest.min(self.terrain.subdivisions())
    }

    /// The fine vertex at the chunk's own `x` and `z`, or the nearest that there is.
    fn vertex(&self, x: i32, z: i32) -> UVec2 {
        (self.first + IVec2::new(x, z) * self.stride)
            .clamp(IVec2::ZERO, self.terrain.fine_quads().as_ivec2())
            .as_uvec2()
    }

    fn relief(&self, x: i32, z: i32, role: Role) -> Relief {
        let sample = self.sample_stride(role);
        let (low, high) = (self.vertex(x, z) / sample, self.vertex(x + 1, z + 1) / sample);
        let size = high - low;
        if size.min_element() == 0 {
            return Relief::NONE;
        }
        let height = |x, z| self.height(UVec2::new(x, z) * sample);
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
            let (true_height, is_hole) = self.height_and_hole(UVec2::new(column(x), low.y + z) * sample);
            let dip = if is_hole { f32::INFINITY } else { coarse - true_height };
            relief = relief.union(Relief { bulge: true_height - coarse, dip, floor: true_height });
        }
        relief
    }

    fn normal(&self, x: i32, z: i32) -> Vec3 {
        let fall = |low: UVec2, high: UVec2, height: &dyn Fn(UVec2) -> f32| {
            let run = ((high - low).as_dvec2() * self.terrain.fine_step()).length() as f32;
            let fall = (height(low) - height(high)) / run;
            if fall.is_nan() { 0.0 } else { fall }
        };
        let (vertex, last) = (self.vertex(x, z), self.terrain.fine_quads());
        let across = |axis: UVec2, reach: u32, height: &dyn Fn(UVec2) -> f32| {
            fall(vertex.saturating_sub(axis * reach), (vertex + axis * reach).min(last), height)
        };
        let (stride, own) = (self.stride as u32, self.terrain.subdivisions());
        let unshaped = |vertex| self.terrain.unshaped_fine_height(vertex);
        let [x, z] = [UVec2::X, UVec2::Y].map(|axis| {
            // The terrain's own slope is taken over its own quads, so that a finer chunk does not show their edges.
            let smoothing = across(axis, own.max(stride), &unshaped) - across(axis, stride, &unshaped);
            let is_moved = self.height(vertex) != unshaped(vertex);
            across(axis, stride, &|vertex| self.height(vertex)) + if is_moved { 0.0 } else { smoothing }
        });
        Vec3::new(x, 1.0, z)
    }

    fn chunk(&self, palette: Option<&Palette>, role: Role, cancel: &Cancel) -> Option<Chunk> {
        let IVec2 { x: across, y: deep } = self.quads;
        // With an apron of one quad, so that neighbours lift their shared edge alike.
        let mut reliefs = Vec::new();
        for z in -1..=deep {
            if cancel.is_set() {
                return None;
            }
            // Quads that are a tile wide share few tiles with the next row, so each row drops its own.
            let is_wide = self.stride as u32 >= TILE_QUADS as u32 * self.terrain.subdivisions();
            let private = is_wide.then(|| self.terrain.with_private_cache()).flatten();
            let row = Mesher { terrain: private.as_ref().unwrap_or(self.terrain), ..*self };
            reliefs.extend((-1..=across).map(|x| row.relief(x, z, role)));
        }
        let mut mesh = Mesh::default();
        let mut floors = Vec::new();
        for (x, z) in (0..=deep).flat_map(|z| (0..=across).map(move |x| (x, z))) {
            let beside = [0, 1, across + 2, across + 3].map(|offset| reliefs[(z * (across + 2) + x + offset) as usize]);
            let relief = beside.into_iter().fold(Relief::NONE, Relief::union);
            let vertex = self.vertex(x, z);
            let height = self.height(vertex) + if role == Role::Shadow { -relief.dip } else { relief.bulge };
            let position = local(self.terrain, vertex - self.vertex(0, 0), height);
            let color = palette.map_or(Vec3::ONE, |own| own.color(self.terrain, vertex / self.terrain.subdivisions()));
            mesh.push_vertex(position, self.normal(x, z), color);
            floors.push(if height.is_finite() { relief.floor.min(height) } else { height });
        }
        let index = |x: i32, z: i32| (z * (across + 1) + x) as u32;
        for (x, z) in (0..deep).flat_map(|z| (0..across).map(move |x| (x, z))) {
            let corners = [index(x, z), index(x + 1, z), index(x, z + 1), index(x + 1, z + 1)];
            mesh.triangles.extend(self.terrain.layout().diagonal.triangles(corners));
        }
        let rim: Vec<u32> = ((0..deep).map(|z| index(0, z)).chain((0..across).map(|x| index(x, deep))))
            .chain((0..deep).map(|z| index(across, deep - z)).chain((0..across).map(|x| index(across - x, 0))))
            .collect();
        // A finer neighbour may show a cut that this chunk is too coarse for.
        let overlap = self.terrain.step().min_element() as f32 * 0.1 + if self.is_shaped { 2.0 } else { 0.0 };
        hang_skirt(&mut mesh, &rim, &floors, overlap);
        cut_holes(&mut mesh)?;
        Some(Chunk {
            quads: self.quads.as_uvec2(),
            ..Chunk::new(self.cell, corner(self.terrain, self.vertex(0, 0)), mesh, role)
        })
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
