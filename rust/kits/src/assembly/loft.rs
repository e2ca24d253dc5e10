//! A loft: a closed surface through rings of points. Every form is built as one.
//!
//! Points may coincide, as at a tip. Faces with no area are dropped when the loft is meshed.

use glam::{Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, Hash};

/// The most bands that are added by cutting.
const MOST_CUTS: f32 = 48.0;

/// How a loft's ends are filled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    /// As one face.
    Whole,
    /// With quads from one side of the ring to the other.
    Boards,
}

#[derive(Clone)]
pub struct Loft {
    /// Ring after ring.
    pub points: Vec<Vec3>,
    /// For each ring, its fraction of the length.
    pub stations: Vec<f32>,
    /// The last ring is the first, and there are no caps.
    pub is_loop: bool,
    /// The loft can be seen into, so nothing may pass through it.
    pub is_hollow: bool,
    /// Trim strips run around the loft, and not along it.
    pub is_coursed: bool,
    /// The faces are never cut into bands.
    pub is_one_band: bool,
    pub is_cloth: bool,
    /// The sharpest bends that are shaded smoothly: around the loft, and along it.
    pub smooth_degrees: [f32; 2],
    /// The chamfer width. Faces this narrow are painted as worn edges.
    pub bevel: f32,
    pub cap: Cap,
    /// For each point of a ring, its distance across the cap, in boards. Empty if the caps are not cut.
    pub rows: Vec<f32>,
}

/// Interpolates to the same bits from either end, so that faces which share an edge share its cuts.
fn between(a: Vec3, b: Vec3, [step, steps]: [usize; 2]) -> Vec3 {
    if a == b || step == 0 { a } else { (a * (steps - step) as f32 + b * step as f32) / steps as f32 }
}

fn cuts(widths: Vec<f32>, band: f32) -> Vec<usize> {
    let band = band.max(widths.iter().sum::<f32>() / MOST_CUTS);
    widths.into_iter().map(|width| ((width / band + 0.35) as usize).max(1)).collect()
}

impl Loft {
    /// From each ring's station and points, with flat faces and strips that run along it.
    pub fn through<R: IntoIterator<Item = Vec3>>(rings: impl IntoIterator<Item = (f32, R)>) -> Self {
        let (mut points, mut stations) = (Vec::with_capacity(32), Vec::new());
        for (station, ring) in rings {
            stations.push(station);
            points.extend(ring);
        }
        Self {
            points,
            stations,
            is_loop: false,
            is_hollow: false,
            is_coursed: false,
            is_one_band: false,
            is_cloth: false,
            smooth_degrees: [20.0; 2],
            bevel: 0.0,
            cap: Cap::Whole,
            rows: Vec::new(),
        }
    }

    /// The points in a ring.
    pub fn around(&self) -> usize {
        self.points.len() / self.stations.len()
    }

    pub fn rings(&self) -> std::slice::ChunksExact<'_, Vec3> {
        self.points.chunks_exact(self.around())
    }

    /// Cuts the faces into bands that are about `band` wide. In a coursed loft, each band overhangs the one below by `lap`.
    pub fn cut(&mut self, band: f32, lap: f32) {
        if self.is_one_band || self.is_cloth {
            return;
        }
        if self.is_coursed {
            self.cut_courses(band, lap);
        } else {
            let around = self.around();
            let width = |side: usize| {
                self.rings().map(|ring| ring[side].distance(ring[(side + 1) % around])).fold(0.0, f32::max)
            };
            let cuts = cuts((0..around).map(width).collect(), band);
            let steps =
                || cuts.iter().enumerate().flat_map(|(side, &steps)| (0..steps).map(move |step| (side, [step, steps])));
            let ring = |ring: &'_ [Vec3]| {
                steps().map(|(side, step)| between(ring[side], ring[(side + 1) % around], step)).collect::<Vec<_>>()
            };
            if cuts.iter().any(|&steps| steps > 1) {
                // Boards between points that are in line would have no area.
                (self.points, self.cap) = (self.rings().flat_map(ring).collect(), Cap::Whole);
            }
        }
    }

    fn cut_courses(&mut self, band: f32, lap: f32) {
        let rings: Vec<&[Vec3]> = self.rings().collect();
        let cuts = cuts(
            rings.windows(2).map(|pair| Vec3::distance(pair[0][0], pair[1][0]).min(mean_gap(pair))).collect(),
            band,
        );
        let mut cut = Vec::new();
        for (index, pair) in rings.windows(2).enumerate() {
            let (stations, steps) = (&self.stations[index..], cuts[index]);
            let is_lapped = lap > 0.0 && pair[1][0].y > pair[0][0].y && mean_gap(pair) > band * 0.5;
            for step in 0..steps {
                let station = strewn_geometry::lerp(stations[0], stations[1], step as f32 / steps as f32);
                let ring: Vec<Vec3> =
                    pair[0].iter().zip(pair[1]).map(|(&a, &b)| between(a, b, [step, steps])).collect();
                let flared = is_lapped.then(|| grown(&ring, lap));
                cut.extend(
                    Some(ring)
                        .filter(|_| !cut.is_empty() || flared.is_none() || self.is_loop)
                        .map(|ring| (station, ring)),
                );
                cut.extend(flared.map(|ring| (station, ring)));
            }
        }
        cut.extend(self.stations.last().zip(rings.last()).map(|(&station, ring)| (station, ring.to_vec())));
        let Self { points, stations, .. } = Self::through(cut);
        (self.points, self.stations) = (points, stations);
    }

    /// Moves each point by up to `reach` along each axis.
    pub fn roughen(&mut self, reach: f32, hash: Hash) {
        let bounds = Aabb::around(self.points.iter().copied());
        let reach = Vec3::splat(reach).min(bounds.size() * 0.3);
        // Waves, so that points which are near each other move alike and a chamfer stays whole.
        let waves = [0, 1, 2].map(|axis| {
            let way = Vec3::from([0, 1, 2].map(|part| hash.at(axis, part).between(-1.0, 1.0)));
            (way.normalize_or_zero() * 0.07 / reach.max_element().max(1e-4), hash.at(axis, 3).unit())
        });
        for point in &mut self.points {
            let wave = |(way, phase): (Vec3, f32)| {
                cosine(point.dot(way) + phase) * 0.65 + cosine(point.dot(way.zxy()) * 1.7 + phase) * 0.35
            };
            *point += Vec3::from(waves.map(wave)) * reach;
        }
    }

    /// The widest ring at a fraction `station` of the length.
    pub fn section(&self, station: f32) -> Vec<Vec3> {
        let (rings, station): (Vec<&[Vec3]>, _) = (self.rings().collect(), station.clamp(1e-3, 0.999));
        let there = rings.windows(2).zip(self.stations.windows(2)).filter_map(|(pair, ends)| {
            let share = Some((station - ends[0]) / (ends[1] - ends[0])).filter(|share| (0.0..=1.0).contains(share))?;
            Some(pair[0].iter().zip(pair[1]).map(|(&a, &b)| a + (b - a) * share).collect::<Vec<_>>())
        });
        there.max_by(|a, b| girth(a).total_cmp(&girth(b))).unwrap_or_default()
    }
}

fn cosine(turns: f32) -> f32 {
    libm::cosf(turns * std::f32::consts::TAU)
}

fn mean_gap(pair: &[&[Vec3]]) -> f32 {
    centre(pair[0]).distance(centre(pair[1])).max((girth(pair[0]) - girth(pair[1])).abs() / 5.0) * 1.3
}

pub fn centre(ring: &[Vec3]) -> Vec3 {
    ring.iter().sum::<Vec3>() / ring.len() as f32
}

/// Each point with the next.
pub fn sides(ring: &[Vec3]) -> impl Iterator<Item = [Vec3; 2]> + Clone {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

pub fn girth(ring: &[Vec3]) -> f32 {
    sides(ring).map(|[from, to]| from.distance(to)).sum()
}

/// The normal of `ring`, with a length of twice the ring's area.
pub fn axis(ring: &[Vec3]) -> Vec3 {
    sides(ring).map(|[from, to]| (from - ring[0]).cross(to - ring[0])).sum()
}

/// With each side moved out by `step`.
pub fn grown(ring: &[Vec3], step: f32) -> Vec<Vec3> {
    let axis = axis(ring).normalize_or_zero();
    let moved = |(index, &at): (usize, &Vec3)| {
        let others = || ring.iter().cycle().skip(index).take(ring.len()).filter(move |&&other| other != at);
        let [before, after] = [others().last().map(|&last| at - last), others().next().map(|&next| next - at)]
            .map(|way| way.unwrap_or_default().cross(axis).normalize_or_zero());
        at + (before + after) * step / (1.0 + before.dot(after)).max(0.5)
    };
    ring.iter().enumerate().map(moved).collect()
}
