//! Packs charts into a square with a skyline algorithm: each chart goes to the lowest place where its outline fits.

use glam::Vec2;

use super::charts::Chart;

/// The width in texels of a column of the skyline, and of the least gap between two charts.
const COLUMN_TEXELS: usize = 4;
/// The most columns, which bounds the time that a large map takes.
const MOST_COLUMNS: usize = 256;

/// Maps a projected chart into the unit square. A negative scale rotates the chart by 180 degrees.
#[derive(Clone, Copy, Default)]
pub struct ChartTransform {
    pub scale: f32,
    pub offset: Vec2,
}

/// A chart's outline in skyline columns, with a margin of half a column.
struct Outline {
    place: ChartTransform,
    bottoms: Vec<f32>,
    tops: Vec<f32>,
}

impl Outline {
    fn new(chart: &Chart, scale: f32) -> Self {
        let corners = chart.flat.iter().flatten().map(|&corner| corner * scale);
        let (min, max) = corners.fold((Vec2::MAX, Vec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let (offset, width) = (0.5 - min, (max.x - min.x) as usize + 2);
        let (mut bottoms, mut tops) = (vec![f32::MAX; width], vec![f32::MIN; width]);
        for [a, b, c] in chart.flat.iter().map(|triangle| triangle.map(|corner| corner * scale + offset)) {
            for (from, to) in [(a, b), (b, c), (c, a)].map(|(a, b)| if a.x < b.x { (a, b) } else { (b, a) }) {
                let run = (to.x - from.x).max(1e-6);
                for column in (from.x - 0.5) as usize..((to.x + 0.5) as usize + 1).min(width) {
                    let [left, right] = [-0.5, 1.5]
                        .map(|side| from.y + (to.y - from.y) * ((column as f32 + side - from.x) / run).clamp(0.0, 1.0));
                    bottoms[column] = bottoms[column].min(left.min(right) - 0.5);
                    tops[column] = tops[column].max(left.max(right) + 0.5);
                }
            }
        }
        Self { place: ChartTransform { scale, offset }, bottoms, tops }
    }

    fn half_turned(&self) -> Self {
        let corner = Vec2::new(self.tops.len() as f32, highest(&self.tops));
        let flipped = |heights: &[f32]| heights.iter().rev().map(|height| corner.y - height).collect();
        let place = ChartTransform { scale: -self.place.scale, offset: corner - self.place.offset };
        Self { place, bottoms: flipped(&self.tops), tops: flipped(&self.bottoms) }
    }

    /// The column and the height of the lowest place where the chart fits.
    fn lowest(&self, skyline: &[f32]) -> Option<(usize, f32)> {
        let mut rests = vec![0.0; skyline.len().checked_sub(self.bottoms.len())? + 1];
        for (column, bottom) in self.bottoms.iter().enumerate() {
            for (rest, height) in rests.iter_mut().zip(&skyline[column..]) {
                *rest = if height - bottom > *rest { height - bottom } else { *rest };
            }
        }
        rests.into_iter().enumerate().reduce(|best, next| if next.1 < best.1 { next } else { best })
    }
}

fn highest(heights: &[f32]) -> f32 {
    heights.iter().copied().fold(0.0, f32::max)
}

/// Each chart's transform, and the fraction of the square's height that the charts fill.
fn try_scale(charts: &[&Chart], order: &[usize], scale: f32, columns: usize) -> Option<(Vec<ChartTransform>, f32)> {
    let (mut places, mut skyline) = (vec![ChartTransform::default(); charts.len()], vec![0.0; columns]);
    let side = columns as f32;
    for &index in order {
        let upright = Outline::new(charts[index], scale * side);
        let ways = [upright.half_turned(), upright];
        let rests = ways.iter().filter_map(|outline| Some((outline, outline.lowest(&skyline)?)));
        let (outline, (column, rest)) = rests.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        for (height, top) in skyline[column..].iter_mut().zip(&outline.tops) {
            *height = height.max(rest + top);
        }
        let ChartTransform { scale, offset } = outline.place;
        places[index] =
            ChartTransform { scale: scale / side, offset: (offset + Vec2::new(column as f32, rest)) / side };
    }
    Some((places, highest(&skyline) / side))
}

pub fn pack(charts: &[&Chart], size: usize) -> Vec<ChartTransform> {
    let area = |chart: &&Chart| chart.flat.iter().map(|&[a, b, c]| (b - a).perp_dot(c - a) * 0.5).sum::<f32>();
    let areas: Vec<f32> = charts.iter().map(area).collect();
    let mut order: Vec<usize> = (0..charts.len()).collect();
    order.sort_by(|&a, &b| areas[b].total_cmp(&areas[a]));
    // Too many charts for the map get narrower gaps, so that some scale always fits.
    let columns = (size / COLUMN_TEXELS).min(MOST_COLUMNS).max((charts.len() * 16).isqrt() + 1);
    let mut scale = (0.55 / areas.iter().sum::<f32>().max(1e-12)).sqrt();
    for attempt in 0.. {
        match try_scale(charts, &order, scale, columns) {
            Some((places, height)) if height <= 1.0 && (height > 0.9 || attempt > 0) => return places,
            Some((_, height)) => scale *= 0.985 / height.sqrt(),
            None => scale *= 0.85,
        }
    }
    Vec::new()
}
