//! Turns limbs and cards into a mesh.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use strewn_geometry::{Hash, Mesh, lerp, smoothstep};

use super::body::{Card, Knot, Limb, Skin};
use super::extents::Extents;
use super::meat::Stain;
use super::occlusion::Occlusion;
use super::picture::{FOOT, Picture, Row};
use super::wood;

/// The fraction of a row's width that goes around a metre of wood, and along one.
const BARK_SCALE: [f32; 2] = [0.42, 0.085];
/// How bright the most shaded leaf is, beside one in the open.
const DARKEST_LEAF: f32 = 0.62;
/// The least radius of wood, as a fraction of its length. Thinner faces would be degenerate.
const THINNEST: f32 = 5e-4;
const MOSS: Vec3 = vec3(0.72, 0.98, 0.5);

pub struct Mesher<'a> {
    pub extents: &'a Extents,
    pub picture: &'a Picture,
    pub shade: Occlusion,
    pub stain: Stain,
    pub bark_tint: Vec3,
}

/// How finely an arching card is subdivided.
#[derive(Clone, Copy)]
pub struct Subdivision {
    pub segments: usize,
    pub folded: bool,
}

impl Subdivision {
    pub const FLAT: Self = Self { segments: 1, folded: false };

    pub fn triangles(self) -> usize {
        self.segments * if self.folded { 4 } else { 2 }
    }
}

/// A ring's first vertex and its sides. It has one more vertex than sides, for the seam in its bark.
type Ring = (u32, usize);

/// Joins two rings that may have different numbers of sides, or a ring to a tip.
fn stitch(mesh: &mut Mesh, (low, below): Ring, (high, above): Ring) {
    let (mut a, mut b) = (0, 0);
    while a < below || b < above {
        let [here, there] = [low + a as u32, high + b as u32];
        if b == above || (a < below && (2 * a + 1) * above <= (2 * b + 1) * below) {
            mesh.triangles.push([here, here + 1, there]);
            a += 1;
        } else {
            mesh.triangles.push([here, there + 1, there]);
            b += 1;
        }
    }
}

impl Mesher<'_> {
    fn vertex(
        &self,
        mesh: &mut Mesh,
        at: Vec3,
        normal: Vec3,
        color: Vec3,
        uv: Vec2,
        [flutter, stain]: [f32; 2],
    ) -> u32 {
        let at = self.extents.confine(at);
        mesh.uvs.push(uv);
        // Sway is filled in once the vertex has its final position.
        mesh.sways.push(vec2(0.0, flutter));
        mesh.alphas.push(stain);
        mesh.push_vertex(at, normal, color.min(Vec3::ONE))
    }

    fn wood_vertex(&self, mesh: &mut Mesh, at: Vec3, normal: Vec3, tint: Vec3, (row, across): (Row, f32)) -> u32 {
        let light = self.shade.on_wood(at, normal);
        self.vertex(mesh, at, normal, tint, row.uv(across, light), [0.0, self.stain.on_wood(at)])
    }

    /// Adds one closed solid.
    pub fn limb(&self, mesh: &mut Mesh, limb: &Limb) {
        let knots = &limb.knots;
        let step = |from: usize, to: usize| knots[to.min(knots.len() - 1)].at - knots[from].at;
        let roll = Hash::new(knots[0].radius.to_bits().into());
        let (widest, length) = (knots.iter().map(|knot| knot.radius).fold(0.0, f32::max), limb.length());
        let tint = if matches!(limb.skin, Skin::Row(Row::Flesh | Row::Bone) | Skin::Tile(_)) {
            limb.tint
        } else {
            limb.tint * self.bark_tint
        };
        let mut direction = step(0, 1).normalize_or(Vec3::Y);
        let (mut first, mut run, mut rings) = (direction.any_orthonormal_vector(), 0.0, Vec::<Ring>::new());
        let mut directions = Vec::new();
        for (index, (knot, sides)) in knots.iter().zip(wood::rings(knots, limb.sides)).enumerate() {
            let (before, after) = (index.saturating_sub(1), (index + 1).min(knots.len() - 1));
            let onward = (step(before, index).normalize_or_zero() + step(index, after).normalize_or_zero())
                .normalize_or(direction);
            (first, direction) = (Quat::from_rotation_arc(direction, onward) * first, onward);
            let span = step(before, index).length() + step(index, after).length();
            let taper = (knots[before].radius - knots[after].radius) / span;
            run += step(before, index).length();
            // A polygon looks as wide as the circle that has its perimeter.
            let radius = if sides == 0 {
                0.0
            } else {
                knot.radius.max(length * THINNEST) * PI / (sides as f32 * libm::sinf(PI / sides as f32))
            };
            rings.push((mesh.positions.len() as u32, sides));
            directions.push(direction);
            for side in 0..=sides {
                let corner = side % sides.max(1);
                let (sin, cos) = libm::sincosf(TAU * corner as f32 / sides.max(1) as f32);
                let out = first * cos + direction.cross(first) * sin;
                let buttress = if corner % 2 == 0 { 0.6 } else { -0.6 } + roll.with(corner as u64).between(-0.6, 0.6);
                let at = knot.at + out * radius * (1.0 + knot.fluting * buttress);
                let normal = if sides == 0 { direction } else { (out + direction * taper).normalize() };
                let moss = limb.moss
                    * smoothstep(0.1, 0.9, normal.y + roll.with((index * 16 + corner) as u64).between(-0.5, 0.3));
                match limb.skin {
                    Skin::Tile(tile) => {
                        let uv =
                            tile.uv(0.5 + vec2(cos, sin) * 0.46 * lerp(knot.radius / widest, 1.0 - run / length, 0.6));
                        self.vertex(
                            mesh,
                            at,
                            normal,
                            tint * lerp(0.7, 1.0, self.shade.on_wood(at, normal)),
                            uv,
                            [0.0; 2],
                        )
                    }
                    Skin::Row(row) => {
                        let round = if sides == 0 { 0.5 } else { side as f32 / sides as f32 };
                        let (share, width) = match row.is_ringed() {
                            true => (run / length, length * BARK_SCALE[1]),
                            false => (round, TAU * widest.max(0.03) * BARK_SCALE[0]),
                        };
                        let across =
                            0.02 + lerp(roll.unit(), share, (width * limb.pattern_scale / 0.96).min(1.0)) * 0.96;
                        self.wood_vertex(mesh, at, normal, tint * Vec3::ONE.lerp(MOSS, moss), (row, across))
                    }
                };
            }
        }
        rings.windows(2).for_each(|pair| stitch(mesh, pair[0], pair[1]));
        self.end(mesh, limb, rings[0], &knots[0], -directions[0]);
        self.end(mesh, limb, rings[rings.len() - 1], &knots[knots.len() - 1], direction);
    }

    /// Closes a ring with a flat end that faces `normal`.
    fn end(&self, mesh: &mut Mesh, limb: &Limb, (mut first, sides): Ring, knot: &Knot, normal: Vec3) {
        if sides == 0 {
            return;
        }
        let is_foot = std::ptr::eq(knot, &limb.knots[0]);
        let facing = |[a, b, c]: [u32; 3]| if is_foot { [a, c, b] } else { [a, b, c] };
        if let Some(row) = limb.ends {
            let rim = std::mem::replace(&mut first, mesh.positions.len() as u32) as usize;
            for corner in rim..rim + sides {
                let copy = self.wood_vertex(mesh, mesh.positions[corner], normal, Vec3::ONE, (row, 0.3));
                mesh.positions[copy as usize] = mesh.positions[corner];
            }
            if wood::has_cap_centre(limb, sides) {
                let pith = self.wood_vertex(mesh, knot.at, normal, Vec3::splat(0.85), (row, 0.047));
                let corner = |side: usize| first + (side % sides) as u32;
                return mesh.triangles.extend((0..sides).map(|side| facing([corner(side), corner(side + 1), pith])));
            }
        }
        mesh.triangles.extend((1..sides as u32 - 1).map(|side| facing([first, first + side, first + side + 1])));
    }

    /// Adds two crossed triangles that pass for a straight `trunk` from far away.
    pub fn pole(&self, mesh: &mut Mesh, trunk: &Limb) {
        let Skin::Row(row) = trunk.skin else { return };
        let (foot, tip) = (trunk.knots[0].at, trunk.knots[trunk.knots.len() - 1].at);
        for across in [Vec3::X, Vec3::Z] {
            let corners = [
                (foot - across * trunk.knots[0].radius, -across),
                (foot + across * trunk.knots[0].radius, across),
                (tip, Vec3::Y),
            ];
            let corners = corners.map(|(at, normal)| {
                self.wood_vertex(mesh, at, normal, self.bark_tint, (row, 0.5 + normal.dot(across) * 0.2))
            });
            mesh.sheets.push(mesh.triangles.len()..mesh.triangles.len() + 1);
            mesh.triangles.push(corners);
        }
    }

    /// Adds one sheet, trimmed to its leaves.
    pub fn card(&self, mesh: &mut Mesh, card: &Card, cut: Subdivision) {
        let (outline, first, before) =
            (self.picture.outline(card.tile), mesh.positions.len() as u32, mesh.triangles.len());
        let mut card = if cut.segments == 1 { card.flattened() } else { *card };
        card.fold *= f32::from(cut.folded);
        let (face, flutter) = (card.face(), self.extents.flutter(card.along.length()));
        let stain = self.stain.on_leaves(card.centre());
        let mut vertex = |within: Vec2| {
            let (at, run) = (card.point(within), (FOOT.y - within.y).max(0.0));
            let (normal, flutter, stain) = match card.heart {
                Some(heart) => {
                    let out = (at - heart).normalize_or(Vec3::Y);
                    (out + face * face.dot(out) * 0.45, flutter * run, stain.min(1.0 + self.stain.on_herbs(at) * 2.0))
                }
                None => {
                    let out = card.across.normalize() * (within.x - 0.5) + card.along.normalize() * (0.5 - within.y);
                    (out.normalize_or(face), 0.0, self.stain.on_masses(at))
                }
            };
            let color = card.tint * lerp(DARKEST_LEAF, 1.0, self.shade.on_leaves(at));
            self.vertex(mesh, at, normal + Vec3::Y * 0.3, color, card.tile.uv(within), [flutter, stain]);
        };
        if cut.segments == 1 {
            outline.quad.into_iter().for_each(vertex);
            mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        } else {
            let columns: &[f32] = if cut.folded { &[-1.0, 0.0, 1.0] } else { &[-1.0, 1.0] };
            for (row, reach) in outline.strip(cut.segments).into_iter().enumerate() {
                let down = FOOT.y * (1.0 - row as f32 / cut.segments as f32);
                columns.iter().for_each(|column| vertex(vec2(0.5 + column * reach, down)));
            }
            let width = columns.len() as u32;
            for corner in
                (0..cut.segments as u32).flat_map(|row| (0..width - 1).map(move |column| first + row * width + column))
            {
                mesh.triangles
                    .extend([[corner, corner + 1, corner + width + 1], [corner, corner + width + 1, corner + width]]);
            }
        }
        // Other renderers flip the normals of a back face, so the front is the side that they lean towards.
        if face.dot(mesh.normals[first as usize..].iter().sum()) < 0.0 {
            mesh.triangles[before..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        mesh.sheets.push(before..mesh.triangles.len());
    }
}
