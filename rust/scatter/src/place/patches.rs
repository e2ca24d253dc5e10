//! Patches of noise, sampled on a grid that is anchored to the world, so that neighbouring sites share their samples.

use glam::{DVec2, IVec2, Vec2};
use strewn_geometry::{Hash, Noise, Rect, lerp};

use crate::rules::Patch;

/// Hashed in place of a layer key, so that patches are shared between layers.
const PATCHES: u64 = 1 << 32;
/// Samples across a patch's size, which is four across a cell of the finer octave. Stored worlds depend on it.
const SAMPLES: f64 = 8.0;
/// Coordinates are offset by this many samples, so that truncating them rounds down.
const SHIFT: f64 = (1 << 24) as f64;

/// A rule's patches in one world.
#[derive(Clone, Copy)]
pub struct Patches {
    noise: Noise,
    patch: Patch,
    samples_per_metre: f64,
    /// One over the width of an edge, in shares of the ground.
    sharpness: f32,
}

/// A cache of noise samples over one rectangle. The default caches nothing.
#[derive(Default)]
pub struct NoiseCache {
    first: IVec2,
    width: usize,
    /// A sample is NaN until it is first needed.
    values: Vec<f32>,
    /// It has fewer samples than sites, so all are computed in SIMD once any is needed.
    is_dense: bool,
}

/// Where a sample is in the noise, along either axis.
fn in_noise(sample: i32) -> f64 {
    (f64::from(sample) - SHIFT) / SAMPLES
}

impl Patches {
    /// `world` is the hash of the world seed.
    pub fn new(patch: Patch, world: Hash) -> Self {
        // The edge narrows at the extremes, so that a cover of 0 is none and a cover of 1 is all.
        let edge = (patch.softness * 0.5).min(patch.cover).min(1.0 - patch.cover).max(1e-6);
        let noise = Noise::new(world.with(PATCHES).with(patch.seed));
        Self { noise, patch, samples_per_metre: SAMPLES / patch.size, sharpness: 0.5 / edge }
    }

    /// The sample before `at`, and the fraction of the way from there to the next.
    #[inline]
    fn locate(&self, at: DVec2) -> (IVec2, Vec2) {
        let shifted = at * self.samples_per_metre + SHIFT;
        (shifted.as_ivec2(), (shifted - shifted.as_ivec2().as_dvec2()).as_vec2())
    }

    /// A cache for `rect`. It is empty if there are so few `sites` that they would seldom share a sample.
    pub fn samples_for(&self, rect: Rect, sites: usize) -> NoiseCache {
        let (first, last) = (self.locate(rect.min).0, self.locate(rect.max).0 + 1);
        let size = (last - first + 1).as_dvec2();
        if size.element_product() > (sites * 16) as f64 {
            return NoiseCache::default();
        }
        let count = size.element_product() as usize;
        NoiseCache { first, width: size.x as usize, values: vec![f32::NAN; count], is_dense: count < sites }
    }

    #[inline(never)]
    fn sample(&self, place: IVec2) -> f32 {
        self.noise.even(place.to_array().map(in_noise).into())
    }

    /// The four samples from `low`, computing those that are not cached.
    #[inline(never)]
    fn take(&self, low: IVec2, samples: &mut NoiseCache) -> [f32; 4] {
        if std::mem::take(&mut samples.is_dense) {
            let along = |first: i32, count: usize| Vec::from_iter((first..).take(count).map(in_noise));
            let (first, width) = (samples.first, samples.width);
            samples.values =
                self.noise.even_grid(&along(first.x, width), &along(first.y, samples.values.len() / width));
        }
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| {
            let (place, index) = (low + corner, samples.index(low + corner));
            match samples.values.get_mut(index) {
                Some(value) if !value.is_nan() => *value,
                Some(value) => {
                    *value = self.sample(place);
                    *value
                }
                None => self.sample(place),
            }
        })
    }

    /// How far inside a patch `at` is, from 0 to 1. `samples` must be for a rectangle that holds it.
    #[inline(always)]
    pub fn share(&self, at: DVec2, samples: &mut NoiseCache) -> f32 {
        let (low, within) = self.locate(at);
        let blend = |[a, b, c, d]: [f32; 4]| lerp(lerp(a, b, within.x), lerp(c, d, within.x), within.y);
        let (first, width) = (samples.index(low), samples.width);
        let known =
            samples.values.get(first..first + width + 2).map(|own| blend([own[0], own[1], own[width], own[width + 1]]));
        let value = known.filter(|value| !value.is_nan()).unwrap_or_else(|| blend(self.take(low, samples)));
        self.share_of(value)
    }

    /// [`Self::share`] at each of `xs`, in a row for each of `zs`. Both rise.
    pub fn shares(&self, xs: &[f64], zs: &[f64]) -> Vec<f32> {
        // The samples along one axis. Then for each place, the index of the one before it, and the fraction of the way to the next.
        let along = |places: &[f64]| {
            let mut samples = Vec::new();
            let located = places.iter().map(|&place| {
                let (low, within) = self.locate(DVec2::splat(place));
                for sample in [low.x, low.x + 1].map(in_noise) {
                    samples.extend(samples.last().is_none_or(|&last| last < sample).then_some(sample));
                }
                (samples.len() - 2, within.x)
            });
            (located.collect::<Vec<_>>(), samples)
        };
        let ((columns, xs), (rows, zs)) = (along(xs), along(zs));
        let (samples, mut shares) = (self.noise.even_grid(&xs, &zs), Vec::with_capacity(columns.len() * rows.len()));
        for (z, down) in rows {
            let (above, below) = samples[z * xs.len()..].split_at(xs.len());
            let blend = |&(x, on): &(usize, f32)| {
                lerp(lerp(above[x], above[x + 1], on), lerp(below[x], below[x + 1], on), down)
            };
            shares.extend(columns.iter().map(blend));
        }
        shares.iter_mut().for_each(|share| *share = self.share_of(*share));
        shares
    }

    #[inline(always)]
    fn share_of(&self, noise: f32) -> f32 {
        let across = (0.5 + (self.patch.cover - noise) * self.sharpness).clamp(0.0, 1.0);
        let inside = across * across * (3.0 - 2.0 * across);
        if self.patch.inverted { 1.0 - inside } else { inside }
    }
}

impl NoiseCache {
    #[inline(always)]
    fn index(&self, place: IVec2) -> usize {
        let own = (place - self.first).as_uvec2();
        own.y as usize * self.width + own.x as usize
    }
}
