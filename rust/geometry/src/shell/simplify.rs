//! Simplifies a shell by collapsing its cheapest edge, again and again (Garland and Heckbert, "Surface simplification
//! using quadric error metrics", 1997).
//!
//! Each new point goes where the planes of the faces that it stands for meet, so flat faces stay flat and sharp edges
//! straight. The shell stays closed and in one part, and loses its holes as they become the cheapest thing to lose
//! (`handles`). It is not checked for passing through itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::Shell;
use crate::{Quadric, audit};

/// How far a degenerate triangle's corner is moved, as a fraction of the triangle's length, and how many may need that.
const NUDGE: f64 = 5e-5;
const MOST_NUDGES: usize = 16;
/// A face whose normal turns past this cosine in a collapse has flipped, and the collapse costs more.
const FLIPPED: f64 = 0.4;
/// The cost for each squared unit of flipped area. Forbidding flips would leave crevices that never close.
const FLIP_COST: f64 = 0.05;
/// Faces that meet with a lower cosine than this are folded, which costs as much as a flip.
const FOLDED: f64 = -0.85;
/// If the cosine is lower than this, the smaller face is collapsed whatever the budget.
const FLAT_FOLD: f64 = -0.99;
/// The shell keeps this fraction of its volume, so that a thin shell is never turned inside out.
const LEAST_FULLNESS: f64 = 0.1;
/// An edge shorter than this fraction of the shell's size, or a triangle thinner, is collapsed whatever the budget.
const SLIVER: f64 = 4e-4;

/// A candidate edge collapse. `age` counts the changes to the edge's two ends when it was queued, and shows if it is stale.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Collapse {
    /// The bits of a positive float, which sort as it does.
    cost: u32,
    ends: [u32; 2],
    age: u32,
}

/// Simplifies one shell to smaller and smaller budgets.
pub struct Simplifier<'a> {
    pub(super) shell: Shell,
    pub(super) alive: Vec<bool>,
    pub(super) count: usize,
    pub(super) handles: usize,
    pub(super) fans: Vec<Vec<usize>>,
    pub(super) quadrics: Vec<Quadric>,
    pub(super) ages: Vec<u32>,
    pub(super) sliver: f64,
    /// The volume, as a fraction of the first volume.
    fullness: f64,
    first_volume: f64,
    pub(super) rules: Rules<'a>,
}

/// What a caller asks of a [`Simplifier`].
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// How much a face matters.
    pub weight: &'a dyn Fn([DVec3; 3]) -> f64,
    /// Whether a triangle may be made.
    pub allows: &'a dyn Fn([DVec3; 3]) -> bool,
    /// A region that no point may leave.
    pub anchored: &'a dyn Fn(DVec3) -> bool,
}

fn doubled_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl<'a> Simplifier<'a> {
    /// `shell` must be in one part.
    pub fn new(shell: Shell, rules: Rules<'a>) -> Self {
        let size = crate::Aabb::around(shell.points.iter().map(|point| point.as_vec3())).size();
        Self {
            alive: vec![true; shell.triangles.len()],
            count: shell.triangles.len(),
            handles: shell.handles(),
            fullness: 1.0,
            first_volume: shell.volume(),
            fans: shell.fans(),
            ages: vec![0; shell.points.len()],
            sliver: f64::from(size.max_element().min(size.min_element() * 8.0)) * SLIVER,
            quadrics: vec![Quadric::ZERO; shell.points.len()],
            rules,
            shell,
        }
    }

    /// The shell with at most `budget` triangles, or as few as it can have. Whatever the audit finds is collapsed too.
    pub fn reduce(&mut self, budget: usize) -> Shell {
        self.rebuild_quadrics();
        let mut nudges = 0..MOST_NUDGES;
        loop {
            while self.count > budget && self.sweep(budget) {
                self.rebuild_quadrics();
            }
            let living: Vec<usize> = (0..self.alive.len()).filter(|&index| self.alive[index]).collect();
            if self.remove(living.iter().copied(), Self::is_sliver) {
                continue;
            }
            let shell = Shell::gather(&self.shell.points, living.iter().map(|&index| self.shell.triangles[index]));
            // Flaws are judged after the points are rounded for a mesh.
            let faces = shell.faces().map(|face| face.map(|corner| corner.as_vec3())).collect();
            let flawed: Vec<usize> = audit::flawed_faces(faces).into_iter().map(|index| living[index]).collect();
            if !self.remove(flawed.iter().copied(), |_, _| true) {
                match flawed.first().zip(nudges.next()) {
                    Some((&index, _)) => self.nudge(index),
                    None => return shell,
                }
            }
        }
    }

    /// Widens a degenerate triangle that cannot be collapsed, by moving the corner opposite its longest side a little.
    fn nudge(&mut self, index: usize) {
        let face = self.face(index);
        let opposite = |corner: usize| face[(corner + 1) % 3] - face[(corner + 2) % 3];
        let corner = (0..3).max_by(|&a, &b| opposite(a).length().total_cmp(&opposite(b).length())).unwrap_or_default();
        let point = self.shell.triangles[index][corner] as usize;
        let (first, second) = opposite(corner).normalize_or(DVec3::X).any_orthonormal_pair();
        for aside in [first, -first, second, -second] {
            self.shell.points[point] = face[corner] + aside * opposite(corner).length() * NUDGE;
            if self.fans[point].iter().all(|&index| (self.rules.allows)(self.face(index))) {
                return;
            }
        }
        self.shell.points[point] = face[corner];
    }

    /// Rebuilds the quadrics from the faces that are left. Otherwise the lost floor of a crevice would hold the crevice
    /// open.
    fn rebuild_quadrics(&mut self) {
        self.quadrics.fill(Quadric::ZERO);
        for index in (0..self.alive.len()).filter(|&index| self.alive[index]) {
            let (face, area) = (self.face(index), doubled_area(self.face(index)));
            let plane = Quadric::of_plane(area.normalize_or_zero(), face[0], area.length() * (self.rules.weight)(face));
            for point in self.shell.triangles[index].map(|point| point as usize) {
                self.quadrics[point] = self.quadrics[point].plus(&plane);
            }
        }
    }

    pub(super) fn face(&self, index: usize) -> [DVec3; 3] {
        self.shell.triangles[index].map(|point| self.shell.points[point as usize])
    }

    /// The point after `point` in each of its triangles: each of its neighbours once.
    pub(super) fn ring(&self, point: u32) -> impl Iterator<Item = u32> {
        self.fans[point as usize].iter().map(move |&index| self.turned(index, point)[1])
    }

    /// A triangle's corners, starting from `point`.
    pub(super) fn turned(&self, index: usize, point: u32) -> [u32; 3] {
        match self.shell.triangles[index] {
            [a, b, c] if b == point => [b, c, a],
            [a, b, c] if c == point => [c, a, b],
            triangle => triangle,
        }
    }

    /// The candidate positions for the merged vertex, with their costs, best first.
    fn places(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = (DVec3, f64)> + use<> {
        let quadric = self.quadrics[a as usize].plus(&self.quadrics[b as usize]);
        let (a, b) = (self.shell.points[a as usize], self.shell.points[b as usize]);
        (0..3).map(move |choice| {
            let place = match choice {
                0 => quadric.best(a.midpoint(b)),
                _ if (quadric.error(a) < quadric.error(b)) == (choice == 1) => a,
                _ => b,
            };
            (place, quadric.error(place))
        })
    }

    fn offer(&self, ends: [u32; 2], cost: f64) -> Reverse<Collapse> {
        let age = self.ages[ends[0] as usize] + self.ages[ends[1] as usize];
        Reverse(Collapse { cost: (cost as f32).to_bits(), ends, age })
    }

    fn best_offer(&self, ends: [u32; 2]) -> Option<Reverse<Collapse>> {
        self.places(ends).next().map(|(_, cost)| self.offer(ends, cost))
    }

    /// Queues every edge, and collapses the cheapest that are allowed. Returns whether any collapsed.
    fn sweep(&mut self, budget: usize) -> bool {
        let before = (self.handles, self.count);
        let edges = (0..self.fans.len() as u32).flat_map(|a| self.ring(a).filter(move |&b| a < b).map(move |b| [a, b]));
        let mut offers: BinaryHeap<_> = edges.filter_map(|ends| self.best_offer(ends)).collect();
        // A blocked edge may have come free, so all edges are queued again now and then, and after any cut.
        while self.count > budget.max(before.1 * 2 / 3)
            && self.handles == before.0
            && let Some(Reverse(Collapse { cost, ends: [a, b], age })) = offers.pop()
        {
            if age != self.ages[a as usize] + self.ages[b as usize] {
                continue;
            }
            if !self.stays_closed([a, b]) {
                if self.handles > 0 {
                    self.cut_handle([a, b]);
                }
                continue;
            }
            let Some((place, error)) = self.cheapest([a, b]) else {
                continue;
            };
            if (error as f32).to_bits() > cost {
                offers.push(self.offer([a, b], error));
            } else {
                self.collapse([a, b], place);
                offers.extend(self.ring(a).filter_map(|other| self.best_offer([a, other])));
            }
        }
        (self.handles, self.count) < before
    }

    /// The link condition: the ends share no neighbours but the tips of the edge's own two triangles.
    fn stays_closed(&self, [a, b]: [u32; 2]) -> bool {
        self.count > 4 && self.ring(a).filter(|&near| self.ring(b).any(|other| other == near)).count() == 2
    }

    /// The best position that is allowed, and its whole cost.
    fn cheapest(&self, ends: [u32; 2]) -> Option<(DVec3, f64)> {
        let mut best: Option<(DVec3, f64)> = None;
        for (place, error) in self.places(ends) {
            if best.is_some_and(|(_, least)| error >= least) {
                break;
            }
            let Some(blemished) = self.flipped_area(ends, place) else { continue };
            let cost = if blemished > 0.0 {
                error * 2.0 + blemished * (blemished + self.sliver * self.sliver * 1e5) * FLIP_COST
            } else {
                error
            };
            best = best.filter(|&(_, least)| least <= cost).or(Some((place, cost)));
        }
        best
    }

    /// The area of the faces that a collapse would flip or fold. None if the collapse would make a forbidden face.
    fn flipped_area(&self, [a, b]: [u32; 2], place: DVec3) -> Option<f64> {
        let point = |index: u32| self.shell.points[index as usize];
        if !(self.rules.anchored)(place) && [a, b].iter().any(|&end| (self.rules.anchored)(point(end))) {
            return None;
        }
        if self.fullness_after([a, b], place) < LEAST_FULLNESS {
            return None;
        }
        // Each triangle that would be left around the new vertex: its far edge, its area, and whether it has flipped.
        let mut fan = Vec::with_capacity(16);
        for (end, other) in [(a, b), (b, a)] {
            for &index in &self.fans[end as usize] {
                let [_, from, to] = self.turned(index, end);
                if from == other || to == other {
                    continue;
                }
                let face = [place, point(from), point(to)];
                if !(self.rules.allows)(face) {
                    return None;
                }
                let (was, new) = (doubled_area(self.face(index)), doubled_area(face));
                let was_sliver = was.length_squared() < face[1].distance_squared(face[2]) * self.sliver * self.sliver;
                fan.push((
                    from,
                    to,
                    new,
                    !was_sliver && was.dot(new) < FLIPPED * (was.length_squared() * new.length_squared()).sqrt(),
                ));
            }
        }
        let blemish = |&(from, to, area, turned): &(u32, u32, DVec3, bool)| {
            let beside = fan.iter().find(|next| next.0 == to).map(|next| next.2);
            let folds = self
                .beyond(from, to)
                .into_iter()
                .chain(beside)
                .filter(|other| other.dot(area) < FOLDED * (other.length_squared() * area.length_squared()).sqrt());
            folds.map(|other| other.length().min(area.length())).sum::<f64>() + if turned { area.length() } else { 0.0 }
        };
        Some(fan.iter().map(blemish).sum::<f64>() * 0.5)
    }

    fn fullness_after(&self, [a, b]: [u32; 2], place: DVec3) -> f64 {
        let others = self.fans[b as usize].iter().filter(|&&index| !self.shell.triangles[index].contains(&a));
        let cones = self.fans[a as usize].iter().chain(others).map(|&index| self.face(index));
        self.fullness - cones.map(|face| doubled_area(face).dot(face[0] - place)).sum::<f64>() / 6.0 / self.first_volume
    }

    fn collapse(&mut self, [kept, gone]: [u32; 2], place: DVec3) {
        self.fullness = self.fullness_after([kept, gone], place);
        for index in std::mem::take(&mut self.fans[gone as usize]) {
            let triangle = &mut self.shell.triangles[index];
            if triangle.contains(&kept) {
                self.alive[index] = false;
                triangle.iter().for_each(|&point| self.fans[point as usize].retain(|&other| other != index));
            } else {
                *triangle = triangle.map(|point| if point == gone { kept } else { point });
                self.fans[kept as usize].push(index);
            }
        }
        let (kept, gone) = (kept as usize, gone as usize);
        self.shell.points[kept] = place;
        self.quadrics[kept] = self.quadrics[kept].plus(&self.quadrics[gone]);
        self.ages[kept] += 1;
        self.ages[gone] += 1;
        self.count -= 2;
    }

    /// Whether a triangle is too thin to see, or lies folded flat against a larger one.
    fn is_sliver(&self, index: usize) -> bool {
        let (face, [a, b, c]) = (self.face(index), self.shell.triangles[index]);
        let (area, longest) =
            (doubled_area(face), (0..3).map(|side| face[side].distance(face[(side + 1) % 3])).fold(0.0, f64::max));
        let folded = |(from, to): (u32, u32)| {
            self.beyond(from, to).is_some_and(|other| {
                other.length_squared() >= area.length_squared()
                    && other.normalize_or_zero().dot(area) < FLAT_FOLD * area.length()
            })
        };
        area.length() < longest * self.sliver || [(a, b), (b, c), (c, a)].into_iter().any(folded)
    }

    /// The doubled area of the triangle on the far side of an edge.
    fn beyond(&self, from: u32, to: u32) -> Option<DVec3> {
        self.fans[to as usize]
            .iter()
            .find(|&&index| self.turned(index, to)[1] == from)
            .map(|&index| doubled_area(self.face(index)))
    }

    /// Collapses the cheapest edge of each of `triangles` that `unwanted` picks. Returns whether anything changed.
    fn remove(&mut self, triangles: impl Iterator<Item = usize>, unwanted: impl Fn(&Self, usize) -> bool) -> bool {
        let before = (self.handles, self.count);
        for index in triangles {
            if !self.alive[index] || !unwanted(self, index) {
                continue;
            }
            let [a, b, c] = self.shell.triangles[index];
            let edges = [[a, b], [b, c], [c, a]];
            let ways = edges
                .into_iter()
                .filter(|&ends| self.stays_closed(ends))
                .filter_map(|ends| Some((ends, self.cheapest(ends)?)));
            if let Some((ends, (place, _))) = ways.min_by(|x, y| x.1.1.total_cmp(&y.1.1)) {
                self.collapse(ends, place);
            } else if self.handles > 0 {
                self.cut_handle(edges[0]);
            }
        }
        (self.handles, self.count) < before
    }
}
