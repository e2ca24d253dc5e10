//! Digs basins for lakes and ponds in the floors of valleys, as erosion leaves almost no hollows.

use glam::DVec2;
use strewn_geometry::{lerp, smoothstep};

use super::drainage::Drainage;
use super::grid::Grid;
use super::survey::Survey;
use super::{Feature, Settings};

/// Basins in a square kilometre of land, when `lakes` is 1.
const DENSITY: f64 = 0.5;
const MOST_BASINS: usize = 200;
/// No ground is lowered by more than this many metres.
const DEEPEST_CUT: f32 = 22.0;

pub fn dig(heights: &mut Grid, survey: &Survey, settings: &Settings) {
    let drainage = Drainage::for_water(heights, survey, settings);
    let (seed, cell_area) = (settings.hash(Feature::Basins), heights.step.element_product());
    let wanted = (drainage.order.len() as f64 * cell_area * 1e-6 * DENSITY * f64::from(settings.lakes)).round();
    let (lowest, smooth) = (survey.sea_level.map_or(f32::MIN, |sea| sea + 14.0), heights.blurred(2));
    let is_suitable =
        |&node: &usize| drainage.areas[node] > 250.0 && heights.values[node] > lowest && smooth.slope(node) < 0.045;
    let mut sites: Vec<usize> = drainage.upstream().map(|(node, _)| node).filter(is_suitable).collect();
    sites.sort_by_cached_key(|&node| seed.with(node as u64).bits());

    let mut dug: Vec<(DVec2, f64)> = Vec::new();
    for node in sites {
        if dug.len() >= MOST_BASINS.min(wanted as usize) {
            break;
        }
        // Larger rivers feed larger lakes.
        let size =
            smoothstep(15.0, 90.0, drainage.areas[node].sqrt()) * seed.with(node as u64).with(1).between(0.4, 1.0);
        let (centre, radius) = (heights.position(node), f64::from(lerp(4.0, 19.0, size)) * heights.cell());
        let is_clear = dug.iter().all(|&(other, reach)| other.distance(centre) > 3.5 * (radius + reach));
        if is_clear && heights.extent.grown(-2.0 * radius).contains(centre) {
            let bottom = heights.values[node] - lerp(4.5, 9.0, size);
            dig_basin(heights, centre, radius, bottom, settings);
            dug.push((centre, radius));
        }
    }
}

fn dig_basin(heights: &mut Grid, centre: DVec2, radius: f64, bottom: f32, settings: &Settings) {
    let noise = settings.noise(Feature::Basins);
    let [first, last] =
        [-1.9, 1.9].map(|side| ((centre + side * radius - heights.extent.min) / heights.step).as_uvec2());
    for z in first.y..=last.y {
        for x in first.x..=last.x {
            let node = z as usize * heights.width + x as usize;
            let at = heights.position(node);
            let out = (at.distance(centre) / radius) as f32 * (1.0 + 0.6 * noise.fractal(at / radius, 3));
            let cut = (heights.values[node] - bottom).clamp(0.0, DEEPEST_CUT);
            heights.values[node] -= cut * smoothstep(1.15, 0.25, out);
        }
    }
}
