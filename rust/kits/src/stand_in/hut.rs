//! Huts of 418 boxes, which is 5,016 triangles. The floor is the ground, and the doorway is in the +Z wall.

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use strewn_geometry::solids::cuboid;
use strewn_geometry::{Aabb, Footprint, Level, Material, Mesh, Piece, Shape, Stance};

use super::{BuildContext, Design};

const BOXES: usize = 418;
const WALL: f32 = 0.3;
const EAVES: f32 = 2.9;
/// How far the roof sticks out past the walls.
const OVERHANG: f32 = 0.5;
/// How far the walls go below the ground line.
const FOUNDATION_DEPTH: f32 = 1.4;
/// The doorway's clear width and height.
const DOOR: Vec2 = vec2(1.5, 2.5);
const BEAM: Vec3 = vec3(0.27, 0.2, 0.14);
const FIELDSTONE: Vec3 = vec3(0.47, 0.46, 0.43);

pub(super) struct Hut {
    /// Half its width and depth, to the outside of the walls.
    half: Vec2,
    /// From the eaves to the ridge, which runs along z.
    rise: f32,
    /// The width and height of a plank or a stone.
    unit: Vec2,
    walls: Vec3,
    roof: Vec3,
}

pub(super) static HUTS: [Hut; 2] = [
    Hut {
        half: vec2(2.6, 3.1),
        rise: 2.3,
        unit: vec2(2.6, 0.27),
        walls: vec3(0.52, 0.38, 0.24),
        roof: vec3(0.62, 0.51, 0.29),
    },
    Hut {
        half: vec2(2.9, 3.5),
        rise: 1.9,
        unit: vec2(1.1, 0.42),
        walls: vec3(0.68, 0.65, 0.58),
        roof: vec3(0.55, 0.28, 0.2),
    },
];

/// A box's size and place.
type Block = (Vec3, Affine3A);

fn between(min: Vec3, max: Vec3) -> Block {
    ((max - min).abs(), Affine3A::from_translation((min + max) * 0.5))
}

impl Hut {
    /// Back, sides, either side of the door, and over it.
    fn wall_blocks(&self, bottom: f32) -> [Block; 6] {
        let (Vec2 { x, y: z }, jamb) = (self.half, DOOR.x / 2.0);
        [
            between(vec3(-x, bottom, -z), vec3(x, EAVES, WALL - z)),
            between(vec3(-x, bottom, WALL - z), vec3(WALL - x, EAVES, z - WALL)),
            between(vec3(x - WALL, bottom, WALL - z), vec3(x, EAVES, z - WALL)),
            between(vec3(-x, bottom, z - WALL), vec3(-jamb, EAVES, z)),
            between(vec3(jamb, bottom, z - WALL), vec3(x, EAVES, z)),
            between(vec3(-jamb, DOOR.y, z - WALL), vec3(jamb, EAVES, z)),
        ]
    }

    /// The slope on one `side`, with x running down it and y out of it.
    fn roof_block(&self, side: f32) -> Block {
        let down = vec3(self.half.x, -self.rise, 0.0).normalize();
        let length = (self.half.x + OVERHANG) / down.x;
        let turn = Quat::from_rotation_y(if side < 0.0 { std::f32::consts::PI } else { 0.0 })
            * Quat::from_rotation_arc(Vec3::X, down);
        let centre = Vec3::Y * (EAVES + self.rise + 0.05) + turn * Vec3::X * length / 2.0;
        (vec3(length, 0.16, 2.0 * (self.half.y + OVERHANG)), Affine3A::from_rotation_translation(turn, centre))
    }

    /// Lays planks or stones in staggered courses over a wall.
    fn clad(&self, (size, place): Block, context: &mut BuildContext, out: &mut Vec<(Block, Vec3)>) {
        let along = if size.x > size.z { Vec3::X } else { Vec3::Z };
        let length = size.dot(along);
        let courses = (size.y / self.unit.y).round().max(1.0);
        for course in 0..courses as u32 {
            let units = (length / self.unit.x).round().max(1.0);
            let stagger = if course % 2 == 1 && units > 1.0 { 0.4 } else { 0.0 };
            let joint = |index: f32| if index == 0.0 || index == units { index } else { index - stagger } / units - 0.5;
            for index in 0..units as u32 {
                let (from, to) = (joint(index as f32) * length, joint(index as f32 + 1.0) * length);
                let centre = along * (from + to) / 2.0 + Vec3::Y * size.y * ((course as f32 + 0.5) / courses - 0.5);
                let thickness = WALL + context.random.between(0.03, 0.1);
                let unit = along * (to - from - 0.03)
                    + Vec3::Y * (size.y / courses - 0.03)
                    + (vec3(1.0, 0.0, 1.0) - along) * thickness;
                out.push(((unit, place * Affine3A::from_translation(centre)), context.vary(self.walls, 0.12)));
            }
        }
    }

    fn timbers(&self) -> Vec<Block> {
        let Vec2 { x, y: z } = self.half;
        let mut blocks =
            vec![between(vec3(-0.13, EAVES + self.rise, -z - 0.6), vec3(0.13, EAVES + self.rise + 0.3, z + 0.6))];
        blocks.push(between(
            vec3(-DOOR.x / 2.0 - 0.3, DOOR.y, z - 0.36),
            vec3(DOOR.x / 2.0 + 0.3, DOOR.y + 0.2, z + 0.1),
        ));
        for side in [-1.0, 1.0] {
            let mirror = vec3(side, 1.0, 1.0);
            blocks.push(between(
                vec3(DOOR.x / 2.0 - 0.005, -FOUNDATION_DEPTH, z - 0.37) * mirror,
                vec3(DOOR.x / 2.0 + 0.18, DOOR.y, z + 0.09) * mirror,
            ));
            // A shuttered window.
            blocks.push(between(vec3(x - 0.37, 1.3, -0.5) * mirror, vec3(x + 0.08, 2.1, 0.5) * mirror));
            for end in [mirror, mirror.with_z(-1.0)] {
                blocks.push(between(
                    vec3(x - 0.25, -FOUNDATION_DEPTH, z - 0.25) * end,
                    vec3(x + 0.08, EAVES - 0.05, z + 0.08) * end,
                ));
            }
        }
        blocks
    }

    fn finest(&self, context: &mut BuildContext) -> Mesh {
        let Vec2 { x, y: z } = self.half;
        let mut boxes: Vec<(Block, Vec3)> =
            self.wall_blocks(-FOUNDATION_DEPTH).map(|block| (block, FIELDSTONE * 0.75)).into();
        self.wall_blocks(0.0).into_iter().for_each(|block| self.clad(block, context, &mut boxes));
        boxes.extend(
            self.timbers().into_iter().chain([-1.0, 1.0].map(|side| self.roof_block(side))).map(|block| (block, BEAM)),
        );
        for (end, board) in [-1.0, 1.0].into_iter().flat_map(|end| (0..13).map(move |board| (end, board as f32))) {
            let (from, to) = (x * (board / 6.5 - 1.0), x * ((board + 1.0) / 6.5 - 1.0));
            let top = EAVES + self.rise * (1.0 - (from + to).abs() / 2.0 / x) + 0.03;
            let face = z - context.random.between(0.0, 0.05);
            boxes.push((
                between(vec3(from, EAVES, end * (z - 0.2)), vec3(to, top, end * face)),
                context.vary(BEAM * 1.5, 0.12),
            ));
        }
        // Shingles take all the boxes that are left.
        let shingles = BOXES - boxes.len();
        let rows = 16;
        for row in 0..rows {
            let (size, place) = self.roof_block(if row % 2 == 0 { 1.0 } else { -1.0 });
            let count = shingles * (row + 1) / rows - shingles * row / rows;
            let (run, width) = (size.x / (rows / 2) as f32, size.z / count as f32);
            for index in 0..count {
                let down = run * ((row / 2) as f32 + 0.62) + context.random.between(-0.04, 0.04);
                let centre = vec3(
                    down - size.x / 2.0,
                    0.115 + context.random.between(0.0, 0.025),
                    width * (index as f32 + 0.5) - size.z / 2.0,
                );
                let lap = Affine3A::from_rotation_translation(Quat::from_rotation_z(0.13), centre);
                boxes.push((
                    (vec3(run * 1.15, 0.07, width - 0.02), place * lap),
                    context.vary(context.painted(self.roof), 0.11),
                ));
            }
        }
        solid(boxes)
    }

    fn plain(&self, walls: &[Block], timbers: Vec<Block>, context: &BuildContext) -> Mesh {
        let roof = [-1.0, 1.0].map(|side| (self.roof_block(side), context.painted(self.roof)));
        let walls = walls.iter().map(|&block| (block, self.walls * 0.95));
        let mut mesh = solid(walls.chain(roof).chain(timbers.into_iter().map(|block| (block, BEAM))));
        for end in [-1.0, 1.0] {
            let (x, z) = (self.half.x * end, self.half.y * end);
            let mut gable = Mesh::default();
            gable.push_face(&[vec3(-x, EAVES, z), vec3(x, EAVES, z), vec3(0.0, EAVES + self.rise, z)], BEAM * 1.5);
            mesh.append(gable.into_sheet());
        }
        mesh
    }
}

fn solid(boxes: impl IntoIterator<Item = (Block, Vec3)>) -> Mesh {
    let mut mesh = Mesh::default();
    for (index, ((size, place), color)) in boxes.into_iter().enumerate() {
        // Each box is smaller by a different tiny amount, so that no two faces z-fight.
        mesh.append(cuboid(size - (index as f32 * 0.618_034).fract() * 0.007, place, color));
    }
    mesh
}

impl Design for Hut {
    fn footprint(&self) -> Footprint {
        let reach = self.half + OVERHANG + 0.3;
        Footprint {
            bounds: Aabb {
                min: vec3(-reach.x, -FOUNDATION_DEPTH - 1e-3, -reach.y),
                max: vec3(reach.x, EAVES + self.rise + 0.4, reach.y),
            },
            clear_radius: reach.length() + 0.4,
            block_radius: (self.half + OVERHANG + 0.1).length(),
            sole_radius: (self.half + 0.1).length(),
            sole_depth: FOUNDATION_DEPTH,
            max_sink: 0.0,
            stance: Stance::Plumb,
            tips: false,
        }
    }

    fn build(&self, context: &mut BuildContext) -> Piece {
        let walls = self.wall_blocks(-FOUNDATION_DEPTH);
        let whole = between(vec3(-self.half.x, -FOUNDATION_DEPTH, -self.half.y), vec3(self.half.x, EAVES, self.half.y));
        let meshes = [
            self.finest(context),
            self.plain(&walls, self.timbers(), context),
            self.plain(&[whole], Vec::new(), context),
        ];
        let blocks = walls.into_iter().chain([-1.0, 1.0].map(|side| self.roof_block(side)));
        Piece {
            material: Material::Plain,
            levels: Level::series(meshes, [75.0, 260.0]),
            shapes: blocks.map(|(size, place)| Shape::Cuboid { size, place }).collect(),
        }
    }
}
