//! Paints a rock's colour and normal maps.
//!
//! Every texel is painted from its place on the finest LOD, so the maps have no seams. A texel of a coarser LOD
//! finds that place with a ray, which puts the ledges that the LOD has lost into its normals.

mod boxes;
mod creases;
mod detail;
mod hollows;
mod paint;
mod projection;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4Swizzles};
use strewn_geometry::atlas::Coverage;
use strewn_geometry::simd::{Instructions, Vectors, floor, normalized};
use strewn_geometry::{Channels, Image, Maps, Mesh, textures, triangle};

use super::Rock;
use creases::Creases;
use hollows::Hollows;
use paint::{Painter, Spot};
use projection::Finest;

/// How many texels of one triangle are painted at a time, in SIMD.
const BATCH: usize = 16;

#[inline(always)]
fn blend(corners: [Vec3; 3], weights: Vec3) -> Vec3 {
    corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z
}

#[inline(always)]
fn corners(values: &[Vec3], [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}

/// An opaque texel, with red in its lowest byte.
#[inline(always)]
fn packed(value: Vec3) -> u32 {
    let byte = |share: f32| floor(share * 255.0 + 0.5).clamp(0, 255) as u32;
    byte(value.x) | byte(value.y) << 8 | byte(value.z) << 16 | 255 << 24
}

pub fn bake(rock: &Rock, meshes: &[Mesh]) -> Maps {
    let Rock { form, family, size, seed, surface, budgets, texture_size } = rock;
    let recipe = format!("{:?}", (form.name, family, size, seed, surface, budgets, texture_size));
    let [color, normal] =
        textures::prepare(textures::cache(), Some(&recipe), *texture_size as usize, || paint_maps(rock, meshes));
    Maps { color, normal, detail: detail::paint(rock) }
}

/// The colour map and the normal map.
fn paint_maps(rock: &Rock, meshes: &[Mesh]) -> [Arc<Image>; 2] {
    let size = rock.texture_size as usize;
    let (coverage, finest) = (Coverage::new(meshes, size), Finest::new(&meshes[0], rock.middle_size()));
    let mut sizes: Vec<f32> =
        (0..).zip(&finest.faces).map(|(index, &face)| texel_size(face, coverage.of(0, index).0.area)).collect();
    let typical = *sizes.select_nth_unstable_by(finest.faces.len() / 2, f32::total_cmp).1;
    let painter = Painter::new(rock, typical);
    let (creases, hollows) = (Creases::new(&finest.faces, painter.edge_width()), Hollows::new(rock, &finest.faces));
    let baker = Baker { size, typical, coverage, finest, painter, creases, hollows };

    let mut maps = [vec![[0; 4]; size * size], vec![[0; 4]; size * size]];
    for (level, mesh) in meshes.iter().enumerate() {
        for index in 0..mesh.triangles.len() {
            Instructions::widest().run(
                #[inline(always)]
                || baker.paint_triangle(mesh, level, index, &mut maps),
            );
        }
    }
    let [colors, normals] = maps;
    [Image::from_islands(colors, Channels::Color).into(), Image::from_islands(normals, Channels::Normal).into()]
}

/// The width in metres of the texels of a `face` that has that many.
fn texel_size(face: [Vec3; 3], texels: f32) -> f32 {
    (triangle::doubled_area(face).length() * 0.5 / texels.max(1e-9)).sqrt()
}

struct Baker<'a> {
    /// Texels along a side of the maps.
    size: usize,
    /// The width of most texels of the finest LOD.
    typical: f32,
    coverage: Coverage,
    finest: Finest<'a>,
    painter: Painter<'a>,
    creases: Creases,
    hollows: Hollows,
}

impl Baker<'_> {
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "each lane indexes several arrays")]
    fn paint_triangle(&self, mesh: &Mesh, level: usize, index: usize, maps: &mut [Vec<[u8; 4]>; 2]) {
        let (triangle, (on_map, texels)) = (mesh.triangles[index], self.coverage.of(level, index));
        let (face, own_normals) = (corners(&mesh.positions, triangle), corners(&mesh.normals, triangle));
        let tangents = triangle.map(|at| mesh.tangents[at as usize].xyz());
        let flat = triangle::doubled_area(face).normalize_or(Vec3::Y);
        let (targets, blur) = match level {
            0 => (Vec::new(), 1.0),
            _ => (self.finest.beneath(face, flat), texel_size(face, on_map.area) / self.typical),
        };
        let mut edges = if level == 0 { self.creases.beside(index).to_vec() } else { Vec::new() };
        for texels in texels.chunks(BATCH) {
            // Spare lanes repeat the first texel.
            let mut centres = [texels[0]; BATCH];
            centres[..texels.len()].copy_from_slice(texels);
            let [mut places, mut normals, mut alongs] = [Vectors::<BATCH>::ZERO; 3];
            for lane in 0..BATCH {
                let weights = on_map.weights(Vec2::new(centres[lane][0].into(), centres[lane][1].into()) + 0.5);
                let within = weights.max(Vec3::ZERO);
                let normal = normalized(blend(own_normals, within));
                places.set(lane, blend(face, weights));
                normals.set(lane, normal);
                alongs.set(lane, normalized(blend(tangents, within).reject_from_normalized(normal)));
            }
            let mut smooth = normals;
            if level > 0 {
                let sources = self.finest.project(&targets, flat, &mut places, &mut smooth);
                edges.clear();
                for source in sources.chunk_by(Option::eq).filter_map(|run| run[0]) {
                    edges.extend(self.creases.beside(source as usize));
                }
                edges.sort_unstable();
                edges.dedup();
            }
            let (creases, hollows) = (self.creases.near(&edges, &places, &smooth), self.hollows.at(&places));
            let (mut colors, mut leans) = ([0; BATCH], [0; BATCH]);
            for lane in 0..BATCH {
                let (crease, hollow) = (creases.get(lane), hollows[lane]);
                let (color, bumpy) =
                    self.painter.paint(&Spot { at: places.get(lane), normal: smooth.get(lane), crease, hollow, blur });
                let (normal, along) = (normals.get(lane), alongs.get(lane));
                let lean = Vec3::new(bumpy.dot(along), bumpy.dot(normal.cross(along)), bumpy.dot(normal).max(0.15));
                (colors[lane], leans[lane]) = (packed(color), packed(normalized(lean) * 0.5 + 0.5));
            }
            for (lane, &[column, row]) in texels.iter().enumerate() {
                let at = usize::from(row) * self.size + usize::from(column);
                (maps[0][at], maps[1][at]) = (colors[lane].to_le_bytes(), leans[lane].to_le_bytes());
            }
        }
    }
}
