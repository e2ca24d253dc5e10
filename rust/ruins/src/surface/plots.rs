//! Finds free plots for structures.

use glam::Vec2;
use strewn_geometry::Random;

const TRIES: usize = 60;
const SHAFT_CLEARING: f32 = 48.0;
const RIFT_CLEARING: f32 = 34.0;

/// A circle that later structures avoid, more strongly the greater its worth.
#[derive(Clone, Copy)]
struct Claim {
    at: Vec2,
    radius: f32,
    worth: f32,
}

/// A position, and a level unit vector.
#[derive(Clone, Copy)]
pub struct Plot {
    pub at: Vec2,
    pub way: Vec2,
}

pub struct PlotFinder {
    random: Random,
    /// Half the world's side.
    pub half: f32,
    claims: Vec<Claim>,
}

impl PlotFinder {
    pub fn new(random: Random, size: f32, shaft_heads: &[Vec2]) -> Self {
        let claims = shaft_heads.iter().map(|&at| Claim { at, radius: SHAFT_CLEARING, worth: 12.0 }).collect();
        Self { random, half: size * 0.5, claims }
    }

    pub fn random_between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low, high)
    }

    /// Scales a count for a world of 1 km to this world. Larger worlds are more open.
    pub fn count(&self, in_a_kilometre: f32) -> usize {
        let kilometres = self.half / 500.0;
        (in_a_kilometre * kilometres * kilometres.sqrt().sqrt()).round() as usize
    }

    /// Claims the least crowded of several random plots, for a structure that covers these circles in its own space. The
    /// plot is at least `margin` inside the world, and there is none if the world is too small.
    pub fn claim(&mut self, circles: &[(Vec2, f32)], margin: f32, worth: f32) -> Option<Plot> {
        let room = Some(self.half - margin).filter(|room| *room >= 0.0)?;
        let placed = |plot: Plot| {
            circles.iter().map(move |&(at, radius)| Claim { at: plot.at + plot.way.rotate(at), radius, worth })
        };
        let mut best: Option<(f32, Plot)> = None;
        for _ in 0..TRIES {
            let at = Vec2::new(self.random_between(-room, room), self.random_between(-room, room));
            let plot = Plot { at, way: Vec2::from_angle(self.random_between(0.0, std::f32::consts::TAU)) };
            let overlap = |own: Claim, other: &Claim| {
                (own.radius + other.radius - own.at.distance(other.at)).max(0.0) * other.worth
            };
            let crowding =
                placed(plot).map(|own| self.claims.iter().map(|other| overlap(own, other)).sum::<f32>()).sum();
            best = best.filter(|(least, _)| *least <= crowding).or(Some((crowding, plot)));
        }
        self.claims.extend(best.iter().flat_map(|(_, plot)| placed(*plot)));
        best.map(|(_, plot)| plot)
    }

    /// Claims a plot for one circle, which lies wholly in the world.
    pub fn claim_circle(&mut self, radius: f32, worth: f32) -> Option<Plot> {
        self.claim(&[(Vec2::ZERO, radius)], radius, worth)
    }

    /// Claims a plot for a strip along x.
    pub fn claim_strip(&mut self, long: f32, radius: f32, margin: f32, worth: f32) -> Option<Plot> {
        let count = (long / radius / 1.5) as usize + 1;
        let circles: Vec<_> =
            (0..=count).map(|index| (Vec2::X * long * (index as f32 / count as f32 - 0.5), radius)).collect();
        self.claim(&circles, margin, worth)
    }

    /// The line along which the rift will open.
    pub fn rift(&mut self) -> Vec<Vec2> {
        let legs = (self.half / 60.0) as usize;
        let bend =
            |index: usize| Vec2::new((index as f32 - legs as f32 * 0.5) * 85.0, self.random_between(-30.0, 30.0));
        let line: Vec<_> = (0..=legs).map(bend).collect();
        let between = line.windows(2).map(|ends| ends[0].midpoint(ends[1]));
        let circles: Vec<_> = line.iter().copied().chain(between).map(|at| (at, RIFT_CLEARING)).collect();
        let plot = self.claim(&circles, self.half * 0.55, 5.0);
        plot.iter().flat_map(|plot| line.iter().map(|&at| plot.at + plot.way.rotate(at))).collect()
    }
}
