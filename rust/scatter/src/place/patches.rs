//! Patches of noise, sampled on a grid that is anchored to the world, so that neighbouring sites share their samples.

use glam::{DVec2, IVec2, Vec2};
use strewn_geometry::{Hash, Noise, Rect, lerp, smoothstep};

use crate::rules::Patch;

/// Stands where a layer key would in the chain of hashes, so that patches are shared between layers.
const PATCHES: u64 = 1 << 32;
/// Samples across a patch's size, which is four across a cell of the finer octave. Stored worlds depend on it.
const SAMPLES: f64 = 8.0;
/// Places are moved by this many samples, so that truncating them rounds down.
const SHIFT: f64 = (1 << 24) as f64;

/// A rule's patches in one world.
#[derive(Clone, Copy)]
pub(super) struct Patches {
    noise: Noise,
    patch: Patch,
    samples_per_metre: f64,
}

/// The samples that have been taken so far over one rectangle. The default keeps none.
#[derive(Default)]
pub(super) struct Samples {
    first: IVec2,
    width: usize,
    /// NaN until it is first needed.
    values: Vec<f32>,
}

impl Patches {
    pub fn new(patch: Patch, world: Hash) -> Self {
        Self { noise: Noise::new(world.with(PATCHES).with(patch.seed)), patch, samples_per_metre: SAMPLES / patch.size }
    }

    /// The sample before `at`, and how far it is towards the next.
    #[inline]
    fn locate(&self, at: DVec2) -> (IVec2, Vec2) {
        let shifted = at * self.samples_per_metre + SHIFT;
        (shifted.as_ivec2(), (shifted - shifted.as_ivec2().as_dvec2()).as_vec2())
    }

    /// Room for the samples over `rect`, unless so few `sites` would seldom share one.
    pub fn samples_for(&self, rect: Rect, sites: usize) -> Samples {
        let (first, last) = (self.locate(rect.min).0, self.locate(rect.max).0 + 1);
        let size = (last - first + 1).as_dvec2();
        if size.element_product() > (sites * 16) as f64 {
            return Samples::default();
        }
        Samples { first, width: size.x as usize, values: vec![f32::NAN; size.element_product() as usize] }
    }

    #[inline(never)]
    fn sample(&self, place: IVec2) -> f32 {
        self.noise.even((place.as_dvec2() - SHIFT) / SAMPLES)
    }

    /// How far inside them `at` is, from 0 to 1. `samples` must be for a rectangle that holds it.
    #[inline]
    pub fn share(&self, at: DVec2, samples: &mut Samples) -> f32 {
        let (low, within) = self.locate(at);
        let mut corner = |x: i32, z: i32| {
            let place = low + IVec2::new(x, z);
            let own = (place - samples.first).as_uvec2();
            match samples.values.get_mut(own.y as usize * samples.width + own.x as usize) {
                Some(value) if !value.is_nan() => *value,
                Some(value) => {
                    *value = self.sample(place);
                    *value
                }
                None => self.sample(place),
            }
        };
        let rows = [lerp(corner(0, 0), corner(1, 0), within.x), lerp(corner(0, 1), corner(1, 1), within.x)];
        let Patch { cover, softness, inverted, .. } = self.patch;
        // The edge narrows at the extremes, so that a cover of 0 is none and a cover of 1 is all.
        let edge = (softness * 0.5).min(cover).min(1.0 - cover).max(1e-6);
        let inside = smoothstep(edge, -edge, lerp(rows[0], rows[1], within.y) - cover);
        if inverted { 1.0 - inside } else { inside }
    }
}
