//! A small picture of a kind of grass, for the editor.

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, Random, to_byte};

use super::GrassKind;

/// The blades of the densest kind.
const BLADES: f32 = 46.0;
/// About the ground's colour, which a kind has a share of.
const GROUND: Vec3 = Vec3::new(0.4, 0.5, 0.22);

impl GrassKind {
    /// A tuft from the side, as RGBA8 rows of `side` pixels. Blades of a metre would fill it.
    pub fn thumbnail(&self, side: usize) -> Vec<u8> {
        let (mut pixels, mut random) = (vec![[0; 4]; side * side], Random::new(Hash::new(0)));
        let mut dot = |at: Vec2, radius: f32, color: Vec3| {
            let (centre, radius) = (Vec2::new(at.x, 1.0 - at.y) * side as f32, (radius * side as f32).max(0.6));
            let span = |middle: f32| (middle - radius) as usize..((middle + radius) as usize + 1).min(side);
            for (x, y) in span(centre.y).flat_map(|y| span(centre.x).map(move |x| (x, y))) {
                if centre.distance(Vec2::new(x as f32, y as f32) + 0.5) <= radius {
                    pixels[y * side + x] = color.extend(1.0).to_array().map(to_byte);
                }
            }
        };
        let color = GROUND.lerp(self.color.into(), self.color_share);
        for _ in 0..(BLADES * self.density.sqrt()).ceil() as usize {
            let [place, lean, length, shade, head] = [(); 5].map(|()| random.between(0.0, 1.0));
            let root = 0.5 + (place - 0.5) * (0.9 - 0.7 * self.clumping);
            let length = self.height.min(1.0).sqrt() * 0.9 * (1.0 - self.unevenness * length * 0.7);
            let lean = (lean + place - 1.0) * self.droop;
            let along = |share: f32| Vec2::new(root + lean * length * share * share, length * share);
            for share in (0..=side).map(|step| step as f32 / side as f32) {
                dot(along(share), 0.022 * (1.0 - share * 0.7), color * (0.6 + share * 0.6 + shade * 0.3));
            }
            if head < self.flowers * 0.4 {
                dot(along(1.0), 0.04, if shade < 0.5 { self.flower_color } else { self.second_flower_color }.into());
            } else if 1.0 - head < self.seed_heads * 0.6 {
                [0.88, 0.94, 1.0].into_iter().for_each(|share| dot(along(share), 0.025, self.seed_color.into()));
            }
        }
        pixels.into_flattened()
    }
}
