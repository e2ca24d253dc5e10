//! Adjusts a LOD's size and colour until it matches another LOD.

use std::borrow::Borrow;

use glam::{Vec2, Vec3, vec3};
use strewn_geometry::{DiskCache, Mesh};

use super::Plant;
use super::silhouette::Silhouettes;

const TRIES: usize = 5;
/// Fitting stops once area and colour differ by less than this fraction.
const CLOSE: f32 = 0.025;

/// The adjustments to a LOD. Each has one value for the side view and one for the top view.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Fit {
    pub area: Vec2,
    gains: [Vec3; 2],
}

impl Fit {
    pub const NONE: Self = Self { area: Vec2::ONE, gains: [Vec3::ONE; 2] };

    /// The scale that gives a solid body those areas.
    pub fn scale(&self) -> Vec3 {
        vec3(self.area.y.sqrt(), self.area.x / self.area.y.sqrt(), self.area.y.sqrt())
    }

    /// The colour gain of a surface whose normal has a y of `upward`.
    pub fn gain(&self, upward: f32) -> Vec3 {
        self.gains[0].lerp(self.gains[1], upward)
    }
}

/// The mesh from `make` for the LOD of `plant` with that `name`, which best matches the `other` one as `look` measures it.
/// Finding the fit is most of the work of a plant, so it is kept in `cache`.
pub fn fitted<M: Borrow<Mesh>>(
    (plant, name, cache): (&Plant, &str, Option<&DiskCache>),
    make: impl Fn(&Fit) -> Mesh,
    look: impl Fn(&Mesh) -> Silhouettes,
    other: impl FnOnce() -> M,
) -> Mesh {
    let search = || search(&make, &look, &look(other().borrow()));
    let Some(cache) = cache.filter(|_| plant.picture.is_built_in()) else { return search().0 };
    let mut found = None;
    let fit = cache.value(&format!("{name} of {plant:?}"), || found.insert(search()).1);
    found.map_or_else(|| make(&fit), |(mesh, _)| mesh)
}

fn search(make: impl Fn(&Fit) -> Mesh, look: impl Fn(&Mesh) -> Silhouettes, wanted: &Silhouettes) -> (Mesh, Fit) {
    let (mut fit, mut best) = (Fit::NONE, None);
    for _ in 0..TRIES {
        let mesh = make(&fit);
        let got = look(&mesh);
        let area = Vec2::from([0, 1].map(|view| (wanted[view].area + 1.0) / (got[view].area + 1.0)));
        let colors = [0, 1].map(|view| (wanted[view].color + 1e-4) / (got[view].color + 1e-4));
        let color_error = (colors[0] - 1.0).abs().max((colors[1] - 1.0).abs()).max_element();
        let error = (area - 1.0).abs().max_element().max(color_error);
        best = best.filter(|&(least, _)| least <= error).or(Some((error, (mesh, fit))));
        if error < CLOSE {
            break;
        }
        fit.area = (fit.area * area.powf(1.1)).clamp(Vec2::splat(0.15), Vec2::splat(3.5));
        let gain = |view: usize| (fit.gains[view] * colors[view].powf(0.96)).clamp(Vec3::splat(0.4), Vec3::splat(2.0));
        fit.gains = [0, 1].map(gain);
    }
    best.expect("there was a try").1
}
