//! The space that a crown fills.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use strewn_geometry::lerp;

use super::{GrowthContext, RandomStream};

pub struct Envelope {
    /// The heights of its bottom and top.
    pub heights: [f32; 2],
    /// Half its width and depth, with 0 for y.
    pub radii: Vec3,
    /// How long a card is, on average.
    pub card: f32,
    widest: f32,
    exponent: f32,
}

impl Envelope {
    pub fn new(context: &GrowthContext) -> Self {
        let (species, size, mut random) =
            (context.species, context.extents.size, context.random(RandomStream::Envelope));
        let heights = [species.bole * random.between(0.88, 1.12), random.between(0.9, 1.0)].map(|share| share * size.y);
        let heights = [heights[0].min(heights[1] * 0.92), heights[1]];
        let radii = size * vec3(random.between(0.43, 0.52), 0.0, random.between(0.43, 0.52));
        let widest = (species.widest + random.between(-0.08, 0.08)).clamp(0.03, 0.97);
        let mut envelope = Self { heights, radii, card: 0.0, widest, exponent: lerp(1.0, 2.5, species.fullness) };
        let band = |index: usize| {
            let [low, high] = [index, index + 1].map(|index| envelope.width(index as f32 / 16.0) * envelope.radius());
            PI * (low + high) * glam::vec2(high - low, envelope.height() / 16.0).length()
        };
        let surface: f32 = (0..16).map(band).sum();
        envelope.card =
            (species.card_size * (surface / context.cards.max(1) as f32).sqrt()).min(size.max_element() * 0.5);
        envelope
    }

    pub fn height(&self) -> f32 {
        self.heights[1] - self.heights[0]
    }

    pub fn radius(&self) -> f32 {
        (self.radii.x + self.radii.z) / 2.0
    }

    /// The height of `at`, as a fraction of the crown's height.
    pub fn share(&self, at: Vec3) -> f32 {
        ((at.y - self.heights[0]) / self.height()).clamp(0.0, 1.0)
    }

    /// The crown's relative width at a fraction `up` of its height.
    pub fn width(&self, up: f32) -> f32 {
        let (from, exponent) = match up - self.widest {
            above if above >= 0.0 => (above / (1.0 - self.widest), self.exponent),
            below => (-below / self.widest * 0.94, 2.0),
        };
        libm::powf((1.0 - libm::powf(from, exponent)).max(0.0), exponent.recip())
    }

    /// The point from which normals radiate at `at`: on the crown's axis, and lower where the crown narrows.
    pub fn heart(&self, context: &GrowthContext, at: Vec3) -> Vec3 {
        let (up, step) = (self.share(at), 0.08);
        let narrowing = self.width((up - step).max(0.0)) - self.width((up + step).min(1.0));
        let slope = narrowing * self.radius() / (2.0 * step * self.height());
        let drop = (slope * self.width(up).max(0.3) * self.radius()).clamp(-self.radius() * 0.6, self.radius());
        context.extents.axis(at.y - drop)
    }
}
