//! Trees of 1,204 triangles: a trunk of 84, and either limbs with 50 clumps or 140 drooping boughs.

use glam::{Vec3, vec3};
use strewn_geometry::solids::{bearing, icosahedron, spindle, tube};
use strewn_geometry::{Footprint, Level, Material, Mesh, Piece, Shape, Stance, lerp};

use super::foliage::Crown;
use super::{BuildContext, Design, upright_bounds};

/// How far the trunk goes below the ground line.
const ROOT: f32 = 0.7;
/// The foot's radius, in trunk radii.
const FLARE: f32 = 1.55;
const REACHES: [f32; 3] = [48.0, 150.0, 340.0];
/// A coarse crown has no gaps to cast shadows in, so it is painted darker to match the finest.
const SHADES: [f32; 4] = [1.0, 0.93, 0.82, 0.76];

pub(super) struct Tree {
    /// The trunk's radius at chest height.
    girth: f32,
    bark: Vec3,
    crown: Crown,
    conifer: bool,
}

pub(super) static TREES: [Tree; 3] = [
    Tree {
        girth: 0.36,
        bark: vec3(0.36, 0.28, 0.21),
        crown: Crown { height: 6.9, radius: 4.2, rise: 3.5, color: vec3(0.3, 0.44, 0.19) },
        conifer: false,
    },
    Tree {
        girth: 0.3,
        bark: vec3(0.33, 0.23, 0.17),
        crown: Crown { height: 8.2, radius: 3.1, rise: 5.9, color: vec3(0.2, 0.33, 0.21) },
        conifer: true,
    },
    Tree {
        girth: 0.22,
        bark: vec3(0.72, 0.7, 0.63),
        crown: Crown { height: 7.6, radius: 2.6, rise: 4.3, color: vec3(0.39, 0.5, 0.22) },
        conifer: false,
    },
];

impl Tree {
    /// The trunk's centre and radius at seven heights. It is straight as high as a body reaches.
    fn spine(&self, context: &mut BuildContext) -> [(Vec3, f32); 7] {
        let top = self.crown.height + self.crown.rise * 0.5;
        let rings = [
            (-ROOT, FLARE),
            (0.05, FLARE * 0.92),
            (0.6, 1.05),
            (2.4, 0.92),
            (top * 0.5, 0.78),
            (top * 0.75, 0.5),
            (if self.conifer { self.crown.height + self.crown.rise * 1.14 } else { top }, 0.1),
        ];
        rings.map(|(height, girth)| {
            let wander = if height > 2.5 && !self.conifer { 0.25 } else { 0.0 };
            (context.random.offset(wander).with_y(height), self.girth * girth)
        })
    }

    fn wood(&self, spine: &[(Vec3, f32)], sides: u32) -> Mesh {
        let mut mesh = tube(spine, sides, self.bark);
        mesh.shade(|position, normal, color| (normal, color * (0.88 + 0.12 * libm::sinf(normal.x * 9.0 + position.y))));
        mesh
    }

    fn limbs(&self, spine: &[(Vec3, f32); 7], context: &mut BuildContext) -> Mesh {
        let mut mesh = Mesh::default();
        for index in 0..6 {
            let fork = spine[3].0.lerp(spine[4].0, 1.0 - index as f32 * 0.16);
            let tip = self.crown.spot(index + 4, 10, 0.72);
            let elbow = fork.lerp(tip, 0.5) - Vec3::Y * 0.3 + context.random.offset(0.15);
            mesh.append(
                self.wood(&[(fork, self.girth * 0.5), (elbow, self.girth * 0.32), (tip, self.girth * 0.12)], 5),
            );
        }
        mesh
    }

    /// The height and radius of a conifer's cone, a fraction `up` of the way from its hem to its tip.
    fn cone(&self, up: f32) -> (f32, f32) {
        (self.crown.height + self.crown.rise * (2.0 * up - 1.0), self.crown.radius * lerp(1.0, 0.07, up))
    }

    /// `count` boughs of eight triangles.
    fn boughs(&self, count: usize, context: &mut BuildContext) -> Mesh {
        let mut mesh = Mesh::default();
        let fullness = (140.0 / count as f32).sqrt();
        for index in 0..count {
            let share = index as f32 / (count - 1) as f32;
            let (height, radius) = self.cone(share * (0.6 + 0.4 * share));
            let length = radius * context.random.between(0.78, 1.12) + 0.1;
            let out = bearing(index as f32 * 0.382 + context.random.between(0.0, 0.05));
            let across = out.cross(Vec3::Y) * (0.1 + length * 0.24) * fullness.min(1.9);
            let root = Vec3::Y * (height + 0.55 + 0.3 * length);
            let tip = out * length + Vec3::Y * (height - 0.1 * length);
            let waist = root.lerp(tip, 0.66);
            let thick = Vec3::Y * length * 0.12 * fullness;
            let ring = [root, waist + across - thick, tip, waist - across - thick];
            mesh.append(spindle(
                &ring,
                waist + thick,
                waist - thick * 1.3,
                context.vary(context.painted(self.crown.color), 0.1),
            ));
        }
        self.light_needles(mesh)
    }

    /// `count` cones, one above another, with two triangles a side.
    fn tiers(&self, count: usize, sides: usize, context: &BuildContext) -> Mesh {
        let mut mesh = Mesh::default();
        for tier in 0..count {
            let (hem, radius) = self.cone(tier as f32 / count as f32 * 0.9);
            let (tip, _) = self.cone(((tier as f32 + 1.7) / count as f32).min(1.04));
            let ring: Vec<_> = (0..sides)
                .map(|side| bearing((side as f32 + tier as f32 * 0.5) / sides as f32) * radius + Vec3::Y * hem)
                .collect();
            mesh.append(spindle(&ring, Vec3::Y * tip, Vec3::Y * (hem - 0.2), context.painted(self.crown.color)));
        }
        self.light_needles(mesh)
    }

    /// Dark by the trunk and light at the tips.
    fn light_needles(&self, mut mesh: Mesh) -> Mesh {
        mesh.shade(|position, normal, color| {
            let up = ((position.y - self.crown.height) / self.crown.rise * 0.5 + 0.5).clamp(0.0, 1.0);
            let out = position.with_y(0.0);
            let open = (out.length() / self.cone(up).1).max(up * up).min(1.0);
            (normal * 0.6 + out.normalize_or_zero() * 0.7 + Vec3::Y * 0.6, color * lerp(0.55, 1.12, open))
        });
        mesh
    }

    /// The whole crown as one icosahedron.
    fn ball(&self, context: &mut BuildContext) -> Mesh {
        let Crown { height, radius, rise, color } = self.crown;
        let color = context.painted(color);
        self.crown.light(icosahedron(
            |corner| (corner * 1.1 + context.random.offset(0.1)) * vec3(radius, rise, radius) + Vec3::Y * height,
            color,
        ))
    }
}

impl Design for Tree {
    fn footprint(&self) -> Footprint {
        let Crown { height, radius, rise, .. } = self.crown;
        Footprint {
            bounds: upright_bounds(radius * Crown::OVERGROWTH, -ROOT, height + rise * Crown::OVERGROWTH),
            clear_radius: self.girth * FLARE,
            block_radius: self.girth * 1.1,
            sole_radius: self.girth * FLARE,
            sole_depth: ROOT,
            max_sink: 0.25,
            stance: Stance::Plumb,
            tips: false,
        }
    }

    fn build(&self, context: &mut BuildContext) -> Piece {
        let spine = self.spine(context);
        let mut meshes = [
            self.wood(&spine, 7),
            self.wood(&[spine[0], spine[2], spine[4], spine[6]], 4),
            self.wood(&[spine[0], spine[6]], 3),
            Mesh::default(),
        ];
        // From afar the trunk is a three-sided spike.
        let foot = [0.0, 1.0, 2.0].map(|side| spine[0].0 + bearing(side / 3.0) * spine[0].1);
        (0..3).for_each(|side| meshes[3].push_face(&[foot[side], foot[(side + 1) % 3], spine[6].0], self.bark * 0.8));
        meshes[3].push_face(&[foot[2], foot[1], foot[0]], self.bark);
        let crowns = if self.conifer {
            [self.boughs(140, context), self.boughs(32, context), self.tiers(3, 5, context), self.tiers(1, 4, context)]
        } else {
            meshes[0].append(self.limbs(&spine, context));
            [
                self.crown.clumps(50, context),
                self.crown.clumps(13, context),
                self.ball(context),
                self.crown.lump(4, context),
            ]
        };
        for ((mesh, mut crown), shade) in meshes.iter_mut().zip(crowns).zip(SHADES) {
            crown.shade(|_, normal, color| (normal, color * shade));
            mesh.append(crown);
        }
        let post = [-ROOT, spine[4].0.y].into_iter().flat_map(|height| {
            (0..8).map(move |side| bearing(side as f32 / 8.0) * self.girth * 1.08 + Vec3::Y * height)
        });
        Piece {
            material: Material::Plain,
            levels: Level::series(meshes, REACHES),
            shapes: vec![Shape::Hull(post.collect())],
        }
    }
}
