//! Named maps that lie over any terrain: a picture, and paint over that.

mod paint;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use strewn_geometry::{Rect, lerp};

pub use paint::{Dab, Paint};

/// Values from 0 to 255, in rows from -z to +z.
pub struct Picture {
    /// At least one pixel each way.
    pub size: UVec2,
    /// One for each pixel.
    pub values: Vec<u8>,
}

impl Picture {
    /// The value at a share of its width and depth. The corner pixels are on its corners, as a heightmap's are.
    fn value(&self, share: DVec2) -> f32 {
        let at = share * (self.size - 1).as_dvec2();
        let (low, within) = (at.as_uvec2(), (at - at.as_uvec2().as_dvec2()).as_vec2());
        let high = (low + 1).min(self.size - 1);
        let pixel = |x: u32, z: u32| f32::from(self.values[(z * self.size.x + x) as usize]);
        let row = |z| lerp(pixel(low.x, z), pixel(high.x, z), within.x);
        lerp(row(low.y), row(high.y), within.y) / 255.0
    }
}

/// A value from 0 to 1 at every place.
#[derive(Clone, Default)]
pub struct Map {
    /// What rules call it.
    pub name: String,
    /// Its value where it has no picture and no paint.
    pub blank: f32,
    /// With the ground that it covers, edges included.
    pub picture: Option<(Arc<Picture>, Rect)>,
    /// Over the picture.
    pub paint: Option<Arc<Paint>>,
}

impl Map {
    /// Its value at `at`.
    pub fn value(&self, at: DVec2) -> f32 {
        let picture = self.picture.as_ref().filter(|(_, area)| at.cmpge(area.min).all() && at.cmple(area.max).all());
        let under = picture.map_or(self.blank, |(picture, area)| picture.value((at - area.min) / area.size()));
        self.paint.as_ref().map_or(under, |paint| paint.over(under, at))
    }

    /// The ground where it may differ from `old`.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        let under = |map: &Self| (map.blank, map.picture.as_ref().map(|(picture, area)| (Arc::as_ptr(picture), *area)));
        if under(self) != under(old) {
            return vec![Rect::EVERYWHERE];
        }
        let bare = Paint::new(1.0);
        self.paint.as_deref().unwrap_or(&bare).differences(old.paint.as_deref().unwrap_or(&bare))
    }
}
