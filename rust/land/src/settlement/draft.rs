//! A plan while it is being made.

use std::collections::BTreeMap;

use glam::DVec2;
use strewn_geometry::{Hash, Random};

use super::claims::{Area, Claim, Claims, Frame};
use super::ground::Ground;
use super::kinds::Style;
use super::limits::MARGIN;
use super::outline::Outline;
use super::plan::{Fence, Pad, PlacedProp, Plan, Settings, Site, Surface};

/// Even the smallest settlement has this much room, which holds one ring of buildings.
const LEAST_ROOM: f64 = 20.0;
/// The width that is claimed for a fence, which is that of a dry stone wall's pier.
pub const FENCE_WIDTH: f64 = 0.8;
/// The gap that a fence leaves for a gateway.
const GATEWAY: f64 = 2.6;

/// A road or a lane.
pub struct Street {
    pub points: Vec<DVec2>,
    pub width: f64,
    /// `None` for one of the site's roads.
    pub surface: Option<Surface>,
    /// How many of its points are needed. The rest are trimmed.
    pub needed: usize,
    /// The street that it branches from, and how many of that street's points lead to it.
    pub parent: Option<(usize, usize)>,
}

pub struct Draft<'a> {
    pub style: &'static Style,
    pub radius: f64,
    pub ground: Ground<'a>,
    pub claims: Claims,
    pub streets: Vec<Street>,
    pub plan: Plan,
    pub hash: Hash,
    random: Random,
    outlines: BTreeMap<(&'static str, i64), Outline>,
}

impl<'a> Draft<'a> {
    pub fn new(settings: &Settings, site: &Site<'a>) -> Self {
        let hash = Hash::new(settings.seed).with(settings.kind as u64);
        Self {
            style: Style::of(settings.kind),
            radius: settings.radius,
            ground: Ground { site: *site, reach: settings.radius + MARGIN },
            claims: Claims::default(),
            streets: Vec::new(),
            plan: Plan::default(),
            hash,
            random: Random::new(hash),
            outlines: BTreeMap::new(),
        }
    }

    /// How far from the origin lanes and the centres of lots may be.
    pub fn room(&self) -> f64 {
        self.radius.max(LEAST_ROOM)
    }

    pub fn roll(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.random.between(0.0, 1.0))
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.roll(0.0, 1.0) < chance
    }

    pub fn pick<T>(&mut self, all: &'static [T]) -> &'static T {
        &all[self.roll(0.0, all.len() as f64) as usize]
    }

    /// The outline of one of a prop's first `variants` seeds.
    pub fn outline(&mut self, piece: &'static str, variants: u8) -> Outline {
        let seed = self.roll(0.0, variants.into()) as i64;
        *self.outlines.entry((piece, seed)).or_insert_with(|| Outline::of(piece, seed))
    }

    /// Adds a prop with no checks, and claims no ground.
    pub fn add_piece(&mut self, &Outline { piece, seed, is_lying, .. }: &Outline, frame: Frame, height: Option<f64>) {
        let height = height.map(|own| own as f32);
        self.plan.pieces.push(PlacedProp { piece, seed, at: frame.at, height, turn: frame.turn(), is_lying });
    }

    /// Stands a prop on the ground if there is room and the ground is level enough. With a `lot`, it must lie inside that.
    pub fn try_piece(&mut self, outline: &Outline, frame: Frame, lot: Option<Lot>) -> bool {
        let area = frame.area(outline.whole);
        let is_level = || self.ground.relief(area).is_some_and(|own| own.range() < 0.22 + outline.sole * 1.5);
        let fits = match lot {
            Some(lot) => {
                lot.area.contains(area) && self.claims.is_free(area, Claim::WITHIN_LOT) && (lot.is_level || is_level())
            }
            None => self.claims.is_free(area, Claim::OBSTACLES) && is_level(),
        };
        if fits {
            self.claims.add(area, Claim::Solid);
            self.add_piece(outline, frame, None);
        }
        fits
    }

    /// `cut` is the most metres by which the ground is raised or lowered.
    pub fn add_pad(&mut self, area: Area, height: f64, cut: f64) {
        let (at, turn, bank) = (area.frame.at, area.frame.turn(), (1.5 + cut * 2.0) as f32);
        self.plan.pads.push(Pad { at, size: area.half * 2.0, turn, height: height as f32, bank });
    }

    /// Fences the inside of `area`'s edge, with a gateway in its front at local X `gate`.
    pub fn add_fence(&mut self, style: &'static str, area: Area, gate: f64) {
        let DVec2 { x, y: z } = area.half - FENCE_WIDTH / 2.0;
        let corners = [[gate + GATEWAY / 2.0, z], [x, z], [x, -z], [-x, -z], [-x, z], [gate - GATEWAY / 2.0, z]];
        let points: Vec<DVec2> = corners.iter().map(|&corner| area.frame.point(corner.into())).collect();
        for pair in points.windows(2) {
            self.claims.add(Area::strip(pair[0], pair[1], 0.0).grown(FENCE_WIDTH / 2.0), Claim::Solid);
        }
        self.plan.fences.push(Fence { style, points });
    }
}

/// Ground that belongs to a building, a field or the green.
#[derive(Clone, Copy)]
pub struct Lot {
    pub area: Area,
    /// Whether a pad levels it.
    pub is_level: bool,
}
