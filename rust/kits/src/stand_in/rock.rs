//! A convex rock: an ellipsoid cut by planes, skinned by rays through a cube of quads.

use glam::{Vec3, Vec3Swizzles, vec3};
use strewn_geometry::solids::cube_quads;
use strewn_geometry::{Footprint, Level, Material, Mesh, Piece, Shape, Stance, lerp, smoothstep};

use super::{BuildContext, Design, upright_bounds};

const STONE: Vec3 = vec3(0.46, 0.45, 0.42);
/// How far it goes below the ground line.
const DEPTH: f32 = 0.4;

pub(super) struct Rock {
    /// Half its width, its height above the ground, and half its depth. The width is the greater.
    reach: Vec3,
}

pub(super) static ROCKS: [Rock; 3] =
    [Rock { reach: vec3(1.15, 1.3, 1.0) }, Rock { reach: vec3(0.9, 2.1, 0.8) }, Rock { reach: vec3(1.6, 0.85, 1.15) }];

impl Rock {
    /// Where the ray from the pivot through a point of the cube leaves the rock.
    fn skin(&self, planes: &[(Vec3, f32)], on_cube: Vec3) -> Vec3 {
        // Most rays go upwards, where the rock shows.
        let ray = on_cube.with_y(on_cube.y * 0.75 + 0.3).normalize();
        let floor = (Vec3::NEG_Y, DEPTH / self.reach.y);
        let facing = planes.iter().chain([&floor]).filter(|(normal, _)| normal.dot(ray) > 0.0);
        ray * facing.map(|(normal, offset)| offset / normal.dot(ray)).fold(1.0, f32::min) * self.reach
    }

    fn mesh(&self, planes: &[(Vec3, f32)], cuts: u32, context: &mut BuildContext) -> Mesh {
        let mut mesh = Mesh::default();
        cube_quads(cuts, |quad| {
            let [a, b, c, d] = quad.map(|corner| self.skin(planes, corner));
            // Split along the diagonal that keeps the quad convex.
            let halves =
                if (b - a).cross(c - a).dot(d - a) <= 0.0 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
            let color = context.vary(context.painted(STONE), 0.03);
            halves.iter().for_each(|half| mesh.push_face(half, color));
        });
        mesh.shade(|position, normal, color| {
            (normal, color * lerp(0.68, 1.0, smoothstep(-0.1, 0.6, position.y)) * (0.96 + 0.1 * normal.y))
        });
        mesh
    }
}

impl Design for Rock {
    fn footprint(&self) -> Footprint {
        let radius = self.reach.xz().max_element();
        Footprint {
            bounds: upright_bounds(radius, -DEPTH, self.reach.y).grown(1e-3),
            clear_radius: radius,
            block_radius: radius,
            sole_radius: radius,
            sole_depth: DEPTH * 0.5,
            max_sink: self.reach.y * 0.25,
            stance: Stance::Lying,
            tips: false,
        }
    }

    fn build(&self, context: &mut BuildContext) -> Piece {
        let planes: Vec<_> = (0..15)
            .map(|index| {
                let side = strewn_geometry::solids::bearing(index as f32 * 0.382 + context.random.between(0.0, 0.08));
                let rise = 1.0 - index as f32 / 14.0;
                ((side * (1.15 - rise * rise) + Vec3::Y * rise).normalize(), context.random.between(0.7, 0.88))
            })
            .collect();
        let mut hull = Vec::new();
        cube_quads(3, |quad| {
            for point in quad.map(|corner| self.skin(&planes, corner)) {
                if !hull.contains(&point) {
                    hull.push(point);
                }
            }
        });
        let meshes = [5, 2, 1].map(|cuts| self.mesh(&planes, cuts, context));
        Piece {
            material: Material::Plain,
            levels: Level::series(meshes, [32.0, 130.0]),
            shapes: vec![Shape::Hull(hull)],
        }
    }
}
