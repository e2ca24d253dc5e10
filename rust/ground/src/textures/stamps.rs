//! A bed of earth, and the stones, leaves and blades that are stamped on it with a depth test.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, Random, lerp, smoothstep};

use super::canvas::{Canvas, Voronoi};

type Color = [f32; 3];

/// The surface under the stamps. Heights are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bed {
    /// Low ground has more of the first, and high ground of the second.
    pub(super) colors: [Color; 2],
    /// The height of mounds about half a metre across.
    pub(super) mounds: f32,
    /// The height of clods a few centimetres across.
    pub(super) clods: f32,
    /// How much single texels differ in brightness.
    pub(super) grain: f32,
    /// The height of ripples that wind has made.
    pub(super) ripples: f32,
    /// Cells, which are cobbles or plates of dried mud: their width, the depth of their joints, and how regular they are.
    pub(super) cells: Option<[f32; 3]>,
}

/// The outline and profile of a stamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Pebble,
    /// An angular stone with flat faces.
    Shard,
    Leaf,
    /// A blade of grass, which curves and rises to its tip.
    Blade,
    /// A needle or a twig.
    Stick,
}

/// Many stamps of one shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamps {
    pub(super) shape: Shape,
    pub(super) per_square_metre: f32,
    /// The least and the greatest length, in metres. Most are short.
    pub(super) lengths: [f32; 2],
    /// The width, over the length.
    pub(super) aspect: f32,
    /// Each stamp's colour is on the gradient through these.
    pub(super) colors: [Color; 3],
    /// At 0 they are spread evenly, and at 1 they keep to patches.
    pub(super) clumping: f32,
    /// The most that one lies above the bed, in metres.
    pub(super) pile: f32,
}

impl Bed {
    pub(super) fn paint(&self, canvas: &mut Canvas, hash: Hash) {
        let noise = |size: f32, octaves, salt| canvas.noise([size; 2], octaves, hash.with(salt));
        let (mounds, clods, stains, warp) =
            (noise(0.55, 4, 100), noise(0.07, 3, 101), noise(0.4, 5, 102), noise(0.3, 3, 103));
        let cells = self.cells.map(|[width, depth, order]| {
            (Voronoi::new(Vec2::splat(canvas.width / width), 1.0 - order, hash), depth, order)
        });
        let waves = (canvas.width / 0.16).round();
        for index in 0..canvas.heights.len() {
            let at = canvas.position(index);
            let wave = (at.y * waves + at.x * 3.0 + mounds[index] * 0.9 + warp[index] * 0.25).rem_euclid(1.0);
            let ripple =
                smoothstep(0.0, 0.7, wave).min(smoothstep(1.0, 0.7, wave)) * smoothstep(-0.9, 0.4, stains[index]);
            let mut height = mounds[index] * self.mounds + clods[index] * self.clods + ripple * self.ripples;
            let tone = 0.5 + 0.3 * mounds[index] + 0.35 * stains[index] + 0.2 * clods[index];
            let mut color = Vec3::from(self.colors[0]).lerp(self.colors[1].into(), tone.clamp(0.0, 1.0));
            if let Some((cells, depth, order)) = &cells {
                let cell = cells.cell(at + Vec2::new(warp[index], stains[index]) * 0.012 / canvas.width);
                // Cobbles have wide joints everywhere. Mud cracks finely, and only where it is high and dry.
                // Earth has silted over the lowest cobbles.
                let silt = smoothstep(0.1, -0.6, mounds[index] + cell.hash.with(4).between(-0.3, 0.3)) * 0.5;
                let edge = cell.edge - order * (0.55 * cell.offset.length_squared() + silt);
                let inside = smoothstep(0.0, lerp(0.05, 0.26, *order), edge);
                let joint =
                    (1.0 - inside.sqrt()) * lerp(smoothstep(-0.1, 0.4, mounds[index]), 1.0, (order * 2.0).min(1.0));
                let crown = cell.hash.between(-0.4, 0.4) - cell.offset.length_squared() * 1.2;
                height += depth * (order * crown * inside - joint);
                let hue = Vec3::new(1.06, 1.0, 0.92).lerp(Vec3::new(0.95, 1.0, 1.05), cell.hash.with(3).unit());
                color *= Vec3::ONE
                    .lerp(hue * cell.hash.with(2).between(0.7, 1.3), *order)
                    .lerp(Vec3::new(0.72, 0.68, 0.55).lerp(Vec3::new(0.95, 0.9, 0.72), *order), joint);
            }
            canvas.heights[index] = height;
            canvas.colors[index] = color * (1.0 + hash.with(index as u64 + 200).between(-self.grain, self.grain));
        }
    }
}

/// One stamp's own numbers.
struct Stamp {
    shape: Shape,
    /// The planes that cut a stone, each as a direction over its distance.
    faces: [Vec2; 6],
    bend: f32,
    /// How its top slopes.
    tilt: Vec2,
}

impl Stamp {
    /// At a point from -1 to 1 along and across it: the height in half widths, and the brightness. None outside it.
    fn sample(&self, at: Vec2) -> Option<(f32, f32)> {
        let across = at.y - self.bend * (at.x * at.x - 0.5);
        match self.shape {
            Shape::Pebble | Shape::Shard => {
                let cut = self.faces.iter().map(|face| face.dot(at)).fold(at.abs().max_element(), f32::max);
                let out = if self.shape == Shape::Pebble { cut.midpoint(at.length()) } else { cut };
                let height = if self.shape == Shape::Pebble {
                    (1.0 - out * out).max(0.0).sqrt() * 0.6
                } else {
                    ((1.0 - out) * 1.5).min(0.4 + self.tilt.dot(at))
                };
                (out < 1.0).then_some((height, 0.9 + height * 0.25))
            }
            Shape::Leaf => {
                let half = (1.0 - at.x * at.x)
                    * (1.0 - 0.3 * at.x)
                    * 0.9
                    * (1.0 - 0.12 * ((at.x * 3.0).fract().abs() - 0.5).abs());
                let vein = ((at.x - across.abs() * 0.6) * 3.0).rem_euclid(1.0) < 0.2 || across.abs() < 0.1;
                let side = if across > 0.0 { 1.04 } else { 0.94 };
                (across.abs() < half)
                    .then_some((across * across * 0.35 + self.tilt.dot(at), side * if vein { 1.09 } else { 1.0 }))
            }
            Shape::Blade => (at.x.abs() < 1.0 && across.abs() < 1.0 - at.x.max(0.0) * 0.8)
                .then_some((at.x + 1.0, 0.92 + at.x * 0.2)),
            Shape::Stick => (at.x.abs() < 1.0 && across.abs() < 1.0)
                .then_some((1.0 - across * across * 0.7, 1.05 - across * across * 0.2)),
        }
    }
}

impl Stamps {
    pub(super) fn paint(&self, canvas: &mut Canvas, hash: Hash) {
        let (bed, mut random) = (canvas.heights.clone(), Random::new(hash));
        let [patches, tones, mottle] =
            [(0.5, 1), (0.35, 2), (0.04, 3)].map(|(size, salt)| canvas.noise([size; 2], 3, hash.with(salt)));
        for _ in 0..(self.per_square_metre * canvas.width * canvas.width) as usize {
            let mut roll = || random.between(0.0, 1.0);
            let centre = Vec2::new(roll(), roll()) * canvas.size as f32;
            let home = canvas.index(centre.x as i32, centre.y as i32);
            if roll() > lerp(1.0, smoothstep(-0.15, 0.5, patches[home]), self.clumping) {
                continue;
            }
            let length = lerp(self.lengths[0], self.lengths[1], roll() * roll() * roll().sqrt()) / canvas.texel() * 0.5;
            let half = Vec2::new(length, length * self.aspect * lerp(0.8, 1.2, roll())).max(Vec2::splat(0.6));
            let turned = |turn: f32| Vec2::from_angle(turn * TAU);
            let stamp = Stamp {
                shape: self.shape,
                faces: std::array::from_fn(|face| turned((face as f32 + roll() * 0.8) / 6.0) * lerp(1.0, 1.55, roll())),
                bend: (roll() - 0.5) * (0.25 / self.aspect).min(5.0),
                tilt: turned(roll()) * 0.25,
            };
            let tone = (roll() * 1.6 + 0.2 + tones[home] * 0.7).clamp(0.0, 1.999);
            let color = Vec3::from(self.colors[tone as usize])
                .lerp(self.colors[tone as usize + 1].into(), tone.fract())
                * lerp(0.88, 1.12, roll());
            let (along, base, reach) =
                (turned(roll()), bed[home] + roll() * self.pile, half.max_element().ceil() as i32 + 1);
            for (x, y) in
                (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (centre.x as i32 + x, centre.y as i32 + y)))
            {
                let offset = Vec2::new(x as f32, y as f32) - centre;
                let Some((height, light)) = stamp.sample(Vec2::new(offset.dot(along), offset.perp_dot(along)) / half)
                else {
                    continue;
                };
                let (index, height) = (canvas.index(x, y), base + height * half.y * canvas.texel());
                if height > canvas.heights[index] {
                    (canvas.heights[index], canvas.colors[index]) =
                        (height, color * light * (1.0 + 0.1 * mottle[index]));
                }
            }
        }
    }
}
