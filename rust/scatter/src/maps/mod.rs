//! Named maps that lie over any terrain: an image, and paint over the image.

pub mod brush;
mod paint;
mod palette;

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::Rect;

pub use crate::terrain::{Picture, Samples};
pub use paint::{Dab, Paint};
pub use palette::Palette;

/// A value from 0 to 1 at every place.
#[derive(Clone, Default)]
pub struct Map {
    /// The name that rules use.
    pub name: String,
    /// The value where there is no image and no paint.
    pub blank: f32,
    /// The image, and the ground that it covers, edges included.
    pub picture: Option<(Arc<Picture>, Rect)>,
    /// Drawn over the image.
    pub paint: Option<Arc<Paint>>,
}

impl Map {
    /// The value at `at`.
    pub fn value(&self, at: DVec2) -> f32 {
        let picture = self.picture.as_ref().filter(|(_, area)| at.cmpge(area.min).all() && at.cmple(area.max).all());
        let under = picture.map_or(self.blank, |(picture, area)| picture.value((at - area.min) / area.size()));
        self.painted_over(under, at)
    }

    /// What its paint makes of the value `under` at `at`.
    pub fn painted_over(&self, under: f32, at: DVec2) -> f32 {
        self.paint.as_ref().map_or(under, |paint| paint.over(under, at))
    }

    /// The areas where this map may differ from `old`.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        let under = |map: &Self| (map.blank, map.picture.as_ref().map(|(picture, area)| (Arc::as_ptr(picture), *area)));
        if under(self) != under(old) {
            return vec![Rect::EVERYWHERE];
        }
        let bare = Paint::new(1.0);
        self.paint.as_deref().unwrap_or(&bare).differences(old.paint.as_deref().unwrap_or(&bare))
    }
}
