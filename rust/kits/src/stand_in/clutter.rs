//! Ground cover: a patch of grass, of flowers or of pebbles.

use glam::{Vec3, vec3};
use strewn_geometry::solids::{bearing, spindle};
use strewn_geometry::{Footprint, Level, Material, Mesh, Piece, Stance};

use super::{BuildContext, Design, upright_bounds};

const GRASS: Vec3 = vec3(0.42, 0.52, 0.26);
const PETALS: Vec3 = vec3(0.95, 0.9, 0.62);
const PEBBLE: Vec3 = vec3(0.5, 0.48, 0.45);
/// How far from the pivot anything is rooted.
const SPREAD: f32 = 0.42;
/// How far roots go below the ground line.
const ROOT: f32 = 0.08;

pub(super) enum Clutter {
    Grass,
    Flowers,
    Pebbles,
}

pub(super) static CLUTTER: [Clutter; 3] = [Clutter::Grass, Clutter::Flowers, Clutter::Pebbles];

/// A place for one of `count` things, on a spiral that spreads them evenly.
fn root(index: usize, count: usize) -> Vec3 {
    bearing(index as f32 * 0.382) * SPREAD * ((index as f32 + 0.3) / count as f32).sqrt() - Vec3::Y * ROOT
}

/// One triangle with two faces, both lit as the ground is.
fn blade(mesh: &mut Mesh, root: Vec3, tip: Vec3, across: Vec3, color: Vec3) {
    let [a, b] = [root - across, root + across].map(|corner| mesh.push_vertex(corner, Vec3::Y, color * 0.8));
    let c = mesh.push_vertex(tip, Vec3::Y, (color * vec3(1.16, 1.1, 1.08)).min(Vec3::ONE));
    mesh.sheets.push(mesh.triangles.len()..mesh.triangles.len() + 2);
    mesh.triangles.extend([[a, b, c], [b, a, c]]);
}

fn grass(count: usize, width: f32, color: Vec3, context: &mut BuildContext) -> Mesh {
    let mut mesh = Mesh::default();
    for index in 0..count {
        let root = root(index, count);
        let tip = (root * 1.3 + context.random.offset(0.13)).with_y(context.random.between(0.24, 0.52));
        blade(&mut mesh, root, tip, bearing(context.random.between(0.0, 1.0)) * width, context.vary(color, 0.08));
    }
    mesh
}

/// A squat solid of two triangles a side.
fn bead(centre: Vec3, radius: f32, rise: f32, sides: usize, color: Vec3, context: &mut BuildContext) -> Mesh {
    let turn = context.random.between(0.0, 1.0);
    let ring: Vec<_> = (0..sides)
        .map(|side| centre + bearing(turn + side as f32 / sides as f32) * radius * context.random.between(0.75, 1.0))
        .collect();
    let mut mesh =
        spindle(&ring, centre + Vec3::Y * rise + context.random.offset(radius * 0.25), centre - Vec3::Y * rise, color);
    mesh.shade(|_, normal, color| (normal + Vec3::Y * 0.7, color));
    mesh
}

fn flowers(count: usize, radius: f32, context: &mut BuildContext) -> Mesh {
    let mut mesh = grass(count + 1, radius * 0.7, GRASS, context);
    for index in 0..count {
        let root = root(index, count) * vec3(-1.0, 1.0, 1.0);
        let head = (root + context.random.offset(0.08)).with_y(context.random.between(0.32, 0.52));
        blade(&mut mesh, root, head, bearing(index as f32 * 0.3) * 0.018, GRASS);
        mesh.append(bead(head, radius, radius * 0.5, 4, context.painted(PETALS), context));
    }
    mesh
}

fn pebbles(count: usize, sides: usize, context: &mut BuildContext) -> Mesh {
    let mut mesh = Mesh::default();
    for index in 0..count {
        let radius = 0.2 - 0.035 * index as f32;
        let color = context.vary(context.painted(PEBBLE), 0.12);
        mesh.append(bead((root(index, 4) * 0.8).with_y(0.02), radius, radius * 0.4 + 0.03, sides, color, context));
    }
    mesh
}

impl Design for Clutter {
    fn footprint(&self) -> Footprint {
        Footprint {
            bounds: upright_bounds(0.75, -0.1, 0.6),
            clear_radius: 0.0,
            block_radius: 0.0,
            sole_radius: SPREAD + 0.1,
            sole_depth: if matches!(self, Self::Pebbles) { 0.03 } else { ROOT },
            max_sink: 0.04,
            stance: Stance::Lying,
            tips: false,
        }
    }

    fn build(&self, context: &mut BuildContext) -> Piece {
        let color = context.painted(GRASS);
        let meshes = match self {
            Self::Grass => [grass(24, 0.032, color, context), grass(6, 0.08, color, context)],
            Self::Flowers => [flowers(4, 0.05, context), flowers(1, 0.09, context)],
            Self::Pebbles => [pebbles(4, 6, context), pebbles(2, 3, context)],
        };
        Piece { material: Material::Plain, levels: Level::series(meshes, [26.0]), shapes: Vec::new() }
    }
}
