//! Turned rectangles of ground, and a grid that finds which are taken.

use std::collections::BTreeMap;

use glam::DVec2;

/// The side of a grid cell, in metres.
const CELL: f64 = 8.0;

/// The direction in which +Z points after a turn about Y.
pub fn heading(turn: f64) -> DVec2 {
    libm::sincos(turn).into()
}

/// A position and the direction of its +Z.
#[derive(Clone, Copy)]
pub struct Frame {
    pub at: DVec2,
    pub front: DVec2,
}

impl Frame {
    /// The direction of its +X.
    pub fn right(self) -> DVec2 {
        -self.front.perp()
    }

    pub fn point(self, local: DVec2) -> DVec2 {
        self.at + self.right() * local.x + self.front * local.y
    }

    pub fn moved(self, x: f64, z: f64) -> Self {
        Self { at: self.point(DVec2::new(x, z)), ..self }
    }

    pub fn turned(self, turn: f64) -> Self {
        let local = heading(turn);
        Self { front: self.right() * local.x + self.front * local.y, ..self }
    }

    pub fn turn(self) -> f32 {
        libm::atan2(self.front.x, self.front.y) as f32
    }

    /// The rectangle between two local corners.
    pub fn area(self, [min, max]: [DVec2; 2]) -> Area {
        Area { frame: Self { at: self.point(min.midpoint(max)), ..self }, half: (max - min) / 2.0 }
    }
}

/// A rectangle about the origin of a frame.
#[derive(Clone, Copy)]
pub struct Area {
    pub frame: Frame,
    pub half: DVec2,
}

impl Area {
    pub fn square(at: DVec2, half: f64) -> Self {
        Self { frame: Frame { at, front: DVec2::Y }, half: DVec2::splat(half) }
    }

    /// A strip between two points.
    pub fn strip(from: DVec2, to: DVec2, width: f64) -> Self {
        let frame = Frame { at: from.midpoint(to), front: (to - from).normalize_or(DVec2::Y) };
        Self { frame, half: DVec2::new(width, from.distance(to)) / 2.0 }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { half: self.half + by, ..self }
    }

    /// Half its extent along a unit `axis`.
    fn reach(self, axis: DVec2) -> f64 {
        self.frame.right().dot(axis).abs() * self.half.x + self.frame.front.dot(axis).abs() * self.half.y
    }

    /// By the separating axis test.
    fn overlaps(self, other: Self) -> bool {
        let (gap, axes) =
            (other.frame.at - self.frame.at, [self, other].map(|own| [own.frame.front, own.frame.right()]));
        axes.as_flattened().iter().all(|&axis| gap.dot(axis).abs() < self.reach(axis) + other.reach(axis))
    }

    pub fn contains(self, other: Self) -> bool {
        let gap = other.frame.at - self.frame.at;
        [self.frame.right(), self.frame.front]
            .iter()
            .all(|&axis| gap.dot(axis).abs() + other.reach(axis) <= self.reach(axis))
    }

    fn cells(self) -> impl Iterator<Item = [i32; 2]> {
        let reach = DVec2::new(self.reach(DVec2::X), self.reach(DVec2::Y));
        let [min, max] = [self.frame.at - reach, self.frame.at + reach].map(|at| (at / CELL).floor().as_ivec2());
        (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| [x, z]))
    }
}

/// What has taken a rectangle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// A road or a lane.
    Street,
    /// The way from a door or a gate to its street.
    Walkway,
    /// A prop or a fence.
    Solid,
    /// A building's lot, a field or the green. Only its own props may stand on it.
    Lot,
    /// The slope beside a pad, which no street may cross.
    Bank,
}

impl Claim {
    /// What anything new keeps off. It may stand on a bank.
    pub const OBSTACLES: &[Self] = &[Self::Street, Self::Walkway, Self::Solid, Self::Lot];
    /// What a lot's own props keep off.
    pub const WITHIN_LOT: &[Self] = &[Self::Street, Self::Walkway, Self::Solid];
}

#[derive(Default)]
pub struct Claims(BTreeMap<[i32; 2], Vec<(Area, Claim)>>);

impl Claims {
    pub fn add(&mut self, area: Area, claim: Claim) {
        area.cells().for_each(|cell| self.0.entry(cell).or_default().push((area, claim)));
    }

    /// Whether `area` overlaps no claim of those kinds.
    pub fn is_free(&self, area: Area, of: &[Claim]) -> bool {
        let mut near = area.cells().filter_map(|cell| self.0.get(&cell)).flatten();
        !near.any(|(other, claim)| of.contains(claim) && other.overlaps(area))
    }
}
