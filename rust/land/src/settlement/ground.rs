//! Samples the site, and treats whatever is out of reach or not finite as missing.

use glam::DVec2;

use super::claims::Area;
use super::plan::Site;

/// The most metres between two samples of an area.
const SPACING: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub site: Site<'a>,
    /// How far from the origin the site may be sampled.
    pub reach: f64,
}

/// The heights in an area.
#[derive(Clone, Copy)]
pub struct Relief {
    pub low: f64,
    pub high: f64,
}

impl Relief {
    pub fn range(self) -> f64 {
        self.high - self.low
    }

    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }
}

impl Ground<'_> {
    fn sample(&self, source: &dyn Fn(DVec2) -> Option<f32>, at: DVec2) -> Option<f64> {
        (at.length() < self.reach).then(|| source(at)).flatten().filter(|own| own.is_finite()).map(f64::from)
    }

    pub fn water(&self, at: DVec2) -> Option<f64> {
        self.sample(self.site.water_level, at)
    }

    /// How deep the water is, if there is water and ground.
    pub fn depth(&self, at: DVec2) -> Option<f64> {
        Some(self.water(at)? - self.sample(self.site.height, at)?)
    }

    /// The height of dry ground.
    pub fn height(&self, at: DVec2) -> Option<f64> {
        self.sample(self.site.height, at).filter(|_| self.water(at).is_none())
    }

    /// `None` if any of the area is wet or missing.
    pub fn relief(&self, area: Area) -> Option<Relief> {
        let steps = (area.half * 2.0 / SPACING).ceil().max(DVec2::ONE);
        let mut points =
            (0..=steps.y as u32).flat_map(|z| (0..=steps.x as u32).map(move |x| DVec2::new(x.into(), z.into())));
        points.try_fold(Relief { low: f64::MAX, high: f64::MIN }, |all, step| {
            let height = self.height(area.frame.point((step / steps * 2.0 - 1.0) * area.half))?;
            Some(Relief { low: all.low.min(height), high: all.high.max(height) })
        })
    }
}
