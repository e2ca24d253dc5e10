//! What Terrain3D's world background does to the heights of a region that has an empty neighbour.

use glam::{DVec2, IVec2};
use strewn_geometry::{Rect, lerp, smoothstep};

use super::WINDOW_SIDE;

/// How the regions meet the world background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Border {
    /// The heights are drawn as they are stored.
    Unchanged,
    /// Terrain3D 1.1 eases the heights to the background's level.
    Eased {
        /// The material's `ground_level`.
        ground_level: f32,
        /// The material's `region_blend`, from 0 for a cliff to 1 for half a region.
        region_blend: f32,
    },
    /// Terrain3D 1.0's noise reaches into outer corners. Only the video card knows its heights, so they are holes.
    Noise {
        /// The material's `world_noise_region_blend`.
        region_blend: f32,
    },
}

/// Where a Terrain3D has ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Regions {
    /// In units of one region.
    pub locations: Vec<IVec2>,
    /// Pixels along a side of each.
    pub size: i32,
    /// What happens where they end.
    pub border: Border,
}

impl Regions {
    /// The ground that the region at `location` holds, with that many metres between vertices.
    pub fn rect(&self, location: IVec2, spacing: f64) -> Rect {
        let side = f64::from(self.size) * spacing;
        Rect { min: location.as_dvec2() * side, max: (location.as_dvec2() + DVec2::ONE) * side }
    }

    /// The ground that changes when the region at `location` is added or removed.
    pub fn affected_by(&self, location: IVec2, spacing: f64) -> Rect {
        let rect = self.rect(location, spacing);
        rect.grown(if self.border == Border::Unchanged { 0.0 } else { rect.size().x * 0.502 })
    }

    /// Applies the border to the `heights` of the window whose first pixel is `first`.
    pub(super) fn shape_border(&self, first: IVec2, heights: &mut [f32]) {
        match self.border {
            Border::Unchanged => {}
            Border::Eased { ground_level, region_blend } => {
                let power = 128.0 - 126.0 * region_blend;
                let ease = |share: f32| 1.0 / (1.0 + libm::powf((1.0 - share) / share, power));
                for (height, cover) in heights.iter_mut().zip(self.cover(first, -0.5011, ease)) {
                    *height = lerp(*height, ground_level, smoothstep(0.0, 0.5, 1.0 - cover));
                }
            }
            Border::Noise { region_blend } => {
                let cover = self.cover(first, 0.5 / self.size as f32 - 0.5, |share| smoothstep(0.0, 1.0, share));
                let noisy = heights.iter_mut().zip(cover).filter(|(_, cover)| *cover < region_blend);
                noisy.for_each(|(height, _)| *height = f32::NAN);
            }
        }
    }

    /// For each pixel of a window, how much of the ground round it is in a region, from 0 to 1. The four nearest regions
    /// are interpolated by `ease`, after the pixel is moved by `shift` regions.
    fn cover(&self, first: IVec2, shift: f32, ease: impl Fn(f32) -> f32) -> Vec<f32> {
        let [columns, rows] = first.to_array().map(|first| {
            let places = (first..).take(WINDOW_SIDE).map(|pixel| pixel as f32 / self.size as f32 + shift);
            places.map(|place| (place.floor() as i32, ease(place - place.floor()))).collect::<Vec<_>>()
        });
        // A window is hardly wider than the smallest region, so it meets four by four of them at most.
        let corner = IVec2::new(columns[0].0, rows[0].0);
        let present: [[f32; 4]; 4] = [0, 1, 2, 3]
            .map(|z| [0, 1, 2, 3].map(|x| f32::from(self.locations.contains(&(corner + IVec2::new(x, z))))));
        let at = |(x, across): (i32, f32), (z, down): (i32, f32)| {
            let (x, z) = ((x - corner.x) as usize, (z - corner.y) as usize);
            let row = |z: usize| lerp(present[z][x], present[z][x + 1], across);
            lerp(row(z), row(z + 1), down)
        };
        rows.iter().flat_map(|&row| columns.iter().map(move |&column| at(column, row))).collect()
    }
}
