//! The marks that roads, water and pads leave on the ground.

use strewn_geometry::{Hash, Noise, lerp, smoothstep};
use strewn_runtime::Cancel;
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{PadKind, PadMark, RoadMark, RoadSurface, WaterMark};

use super::samples::Samples;
use super::write_back::WORN;

/// Indices into [`Samples::maps`], in the order of [`super::DERIVED_MAPS`].
const DIRT: usize = 4;
const COBBLES: usize = 5;
const BED: usize = 6;
pub(super) const BANK: usize = 7;
const TILLED: usize = 8;

/// Earthworks do not show on a grid with a longer step than this, in metres.
const LONGEST_STEP: f64 = 16.0;
/// Metres from a track's centre line to the middle of a rut.
const RUT: f32 = 0.8;
/// Metres from one furrow to the next.
const FURROW: f32 = 1.6;

/// One point of the grid.
struct Texel<'a> {
    samples: &'a mut Samples,
    index: usize,
    /// Metres over which an edge blends, so that it does not alias.
    blur: f32,
    /// Noise from -1 to 1, in patches of a metre or two and of several.
    ragged: [f32; 2],
}

pub(super) fn write(terrain: &Terrain, samples: &mut Samples, cancel: &Cancel) {
    let grid = samples.grid;
    if grid.step > LONGEST_STEP || !terrain.is_marked(grid.rect()) {
        return;
    }
    let noise = Noise::new(Hash::new(0x726f_6164));
    for index in (0..grid.len()).take_while(|_| !cancel.is_set()) {
        let at = grid.point(index);
        let Some(nearby) = terrain.nearby(at) else { continue };
        let ragged = [1.7, 7.3].map(|size: f64| (noise.even(at / size) * 2.0 - 1.0) * f32::from(grid.step < size));
        let mut texel = Texel { samples, index, blur: (grid.step as f32 * 0.7).max(0.3), ragged };
        nearby.water(at).inspect(|water| texel.water(water));
        nearby.pad(at).inspect(|pad| texel.pad(pad));
        nearby.road(at).filter(|road| !road.is_bridge).inspect(|road| texel.road(road));
    }
}

impl Texel<'_> {
    fn raise(&mut self, map: usize, value: f32) {
        let own = &mut self.samples.maps[map][self.index];
        *own = own.max(value);
    }

    /// 1 inside an edge that is `edge` metres away.
    fn inside(&self, edge: f32) -> f32 {
        smoothstep(self.blur, -self.blur, edge)
    }

    fn water(&mut self, water: &WaterMark) {
        let above = self.samples.heights[self.index] - water.level;
        // Bars of gravel come and go along the shore.
        self.raise(BED, self.inside(water.edge - 0.5 - 0.35 * self.ragged[0] - 1.1 * self.ragged[1].max(0.0)));
        self.raise(BANK, smoothstep(3.5, 0.0, water.edge + self.ragged[1]) * smoothstep(0.9, 0.15, above));
        self.samples.open[self.index] *= smoothstep(0.1, 0.7, water.edge);
    }

    fn pad(&mut self, pad: &PadMark) {
        match pad.kind {
            PadKind::Level => self.raise(WORN, 0.4 * smoothstep(0.0, -3.0, pad.edge + 2.0 * self.ragged[1])),
            PadKind::Hole => self.raise(WORN, smoothstep(1.5, 0.0, pad.edge)),
            PadKind::Field => {
                let ridge = ((pad.local.x / FURROW).rem_euclid(1.0) - 0.5).abs() * 2.0;
                let inside = self.inside(pad.edge + 0.25 * self.ragged[0]);
                self.raise(TILLED, inside * lerp(0.7 + 0.3 * ridge, 0.85, smoothstep(0.4, 0.8, self.blur)));
                self.samples.open[self.index] *= 1.0 - inside;
            }
        }
    }

    fn road(&mut self, road: &RoadMark) {
        let [fine, coarse] = self.ragged;
        // A road that is narrower than a texel is wider and fainter, or it would break into dots.
        let strength = ((road.distance - road.edge) * 1.6 / self.blur).min(1.0);
        let fray = if road.surface == RoadSurface::Cobbles { 0.6 } else { 1.0 };
        let edge = road.edge + fray * (0.15 + 0.22 * fine + 0.25 * coarse);
        let mut bare = self.inside(edge) * strength;
        self.raise(WORN, 0.36 * smoothstep(0.9 + self.blur, 0.0, edge) * strength);
        match road.surface {
            RoadSurface::Trail => {}
            RoadSurface::Track if road.is_junction || self.blur > RUT => {}
            RoadSurface::Track => {
                let middle = smoothstep(RUT * 0.7, RUT * 0.15, road.distance + 0.1 * fine);
                bare *= 1.0 - middle * smoothstep(-0.8, 0.1, coarse);
                self.samples.maps[WORN][self.index] *= 1.0 - 0.7 * middle;
                self.samples.shade[self.index] *= 1.0 - 0.24 * smoothstep(0.5, 0.0, (road.distance - RUT).abs());
            }
            RoadSurface::Cobbles => self.raise(COBBLES, self.inside(edge + 0.3) * strength),
        }
        self.raise(DIRT, bare);
        self.samples.open[self.index] *= 1.0 - bare;
    }
}
