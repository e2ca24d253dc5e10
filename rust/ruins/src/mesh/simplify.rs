//! Simplifies a patch by half-edge collapses, each of which moves a point onto a neighbour.
//!
//! No point that stays is moved, and shared points all stay, so seams hold. A point on a crease or between two features
//! goes only along that line, and one where three meet stays.

use glam::Vec3;
use strewn_geometry::Quadric;

use super::Patch;

const NONE: u32 = u32::MAX;
/// A point with more triangles than this is never collapsed.
const MOST_AROUND: usize = 20;
/// The least cosine between a normal and the one that replaces it, and between a normal and its new face.
const SAME_SHADE: f32 = 0.95;
const SAME_FACING: f32 = 0.5;

/// One triangle of the fan round a point: its index, and its corners starting from that point.
type FanTriangle = (usize, [u32; 3]);

struct Simplifier<'a> {
    patch: &'a mut Patch,
    tolerance: f32,
    /// For each point, the planes of the original faces that it represents.
    planes: Vec<Quadric>,
    /// For each point, its uses: three times a triangle's index, plus the point's index in that triangle.
    heads: Vec<u32>,
    nexts: Vec<u32>,
    is_gone: Vec<bool>,
}

impl Patch {
    /// No point ends further than `tolerance` from the plane of a face that it represents.
    pub fn simplify(&mut self, tolerance: f32) {
        let (points, triangles) = (self.points.len(), self.triangles.len());
        let (mut planes, mut heads, mut nexts) = (vec![Quadric::ZERO; points], vec![NONE; points], Vec::new());
        for &triangle in &self.triangles {
            let [a, b, c] = self.positions(triangle).map(|at| at.as_dvec3());
            // A sliver's plane means nothing.
            let normal = Some((b - a).cross(c - a)).filter(|own| own.length() > f64::from(tolerance * tolerance));
            let plane = Quadric::of_plane(normal.unwrap_or_default().normalize_or_zero(), a, 1.0);
            for point in self.points_of(triangle) {
                planes[point] = planes[point].plus(&plane);
                let own = nexts.len() as u32;
                nexts.push(std::mem::replace(&mut heads[point], own));
            }
        }
        let mut waiting: Vec<usize> = (0..points).collect();
        let mut work = Simplifier { patch: self, tolerance, planes, heads, nexts, is_gone: vec![false; triangles] };
        let (mut fan, mut other) = (Vec::new(), Vec::new());
        while !waiting.is_empty() {
            // A point that has just absorbed another waits for the next round, which keeps triangles even.
            let (mut has_grown, mut is_stirred) = (vec![false; points], vec![false; points]);
            for &point in &waiting {
                if let Some(onto) = (!has_grown[point]).then(|| work.collapse(point, &mut fan, &mut other)).flatten() {
                    has_grown[onto] = true;
                    fan.iter().for_each(|(_, corners)| is_stirred[work.point(corners[1])] = true);
                }
            }
            waiting = (0..points).filter(|&point| is_stirred[point]).collect();
        }
        let mut is_gone = work.is_gone.into_iter();
        self.triangles.retain(|_| is_gone.next() == Some(false));
    }
}

impl Simplifier<'_> {
    #[inline]
    fn point(&self, corner: u32) -> usize {
        self.patch.corners[corner as usize].point as usize
    }

    #[inline]
    fn position(&self, corner: u32) -> Vec3 {
        self.patch.points[self.point(corner)]
    }

    fn gather(&self, point: usize, fan: &mut Vec<FanTriangle>) {
        fan.clear();
        let mut link = self.heads[point];
        while link != NONE {
            let (number, place) = (link as usize / 3, link as usize % 3);
            if !self.is_gone[number] {
                fan.push((number, [0, 1, 2].map(|step| self.patch.triangles[number][(place + step) % 3])));
            }
            link = self.nexts[link as usize];
        }
    }

    /// Sorts a fan round its point, and returns whether the fan is one closed ring with no point twice.
    fn is_ring(&self, fan: &mut [FanTriangle]) -> bool {
        let count = fan.len();
        (4..=MOST_AROUND).contains(&count)
            && (1..count).all(|next| {
                let wanted = self.point(fan[next - 1].1[2]);
                let found = (next..count).find(|&index| self.point(fan[index].1[1]) == wanted);
                found.inspect(|&index| fan.swap(next, index)).is_some()
                    && fan[..next].iter().all(|blade| self.point(blade.1[1]) != wanted)
            })
            && self.point(fan[count - 1].1[2]) == self.point(fan[0].1[1])
    }

    /// The corner that replaces `old` when the edge between two triangles of a fan collapses.
    fn heir(old: u32, [before, after]: [[u32; 3]; 2]) -> u32 {
        if old == after[0] { after[1] } else { before[2] }
    }

    /// Whether the fan's point may move along the first edge of that triangle. `borders` are the triangles that start a crease.
    fn allows(&self, fan: &[FanTriangle], index: usize, borders: &[usize], other: &mut Vec<FanTriangle>) -> bool {
        let count = fan.len();
        let pair @ [before, after] = [fan[(index + count - 1) % count].1, fan[index].1];
        let (from, to) = (self.position(after[0]), self.position(after[1]));
        let normal = |corner: u32| self.patch.corners[corner as usize].normal;
        let stays_on_line = match *borders {
            [one, two] if index == one || index == two => {
                let far = self.position(fan[one + two - index].1[1]);
                (from - far).cross(to - far).length() <= self.tolerance * 0.5 * to.distance(far)
            }
            _ => borders.is_empty() && before[2] == after[1],
        };
        let keeps_facing = |&(_, [own, next, last]): &FanTriangle| {
            let (side, base) = (self.position(next) - to, self.position(last) - self.position(next));
            let face = side.cross(base);
            face.dot(normal(own)) > SAME_FACING * face.length() && face.length() > self.tolerance * base.length()
        };
        stays_on_line
            && self.planes[self.point(after[0])].error(to.as_dvec3()) <= f64::from(self.tolerance * self.tolerance)
            && [before[0], after[0]].iter().all(|&old| normal(old).dot(normal(Self::heir(old, pair))) > SAME_SHADE)
            && (1..count - 1).all(|step| keeps_facing(&fan[(index + step) % count]))
            && {
                // Only the two points beside the edge may be neighbours of both its ends.
                self.gather(self.point(after[1]), other);
                let mut far = (2..count - 1).map(|step| self.point(fan[(index + step) % count].1[1]));
                far.all(|point| other.iter().all(|(_, own)| self.point(own[1]) != point && self.point(own[2]) != point))
            }
    }

    /// Collapses a point onto the nearest neighbour that is allowed, and returns that neighbour.
    fn collapse(&mut self, point: usize, fan: &mut Vec<FanTriangle>, other: &mut Vec<FanTriangle>) -> Option<usize> {
        self.gather(point, fan);
        if self.patch.is_shared[point] || !self.is_ring(fan) {
            return None;
        }
        let (count, mut order) = (fan.len(), std::array::from_fn::<_, MOST_AROUND, _>(|index| index));
        let borders: Vec<_> =
            (0..count).filter(|&index| fan[index].1[0] != fan[(index + count - 1) % count].1[0]).collect();
        let length =
            |&index: &usize| self.position(fan[index].1[1]).distance_squared(self.patch.points[point]).to_bits();
        order[..count].sort_by_key(length);
        let index = *order[..count].iter().find(|&&index| self.allows(fan, index, &borders, other))?;

        let lost = [fan[(index + count - 1) % count], fan[index]];
        let onto = self.point(lost[1].1[1]);
        lost.iter().for_each(|(number, _)| self.is_gone[*number] = true);
        let mut link = std::mem::replace(&mut self.heads[point], NONE);
        while link != NONE {
            let (number, next) = (link as usize / 3, self.nexts[link as usize]);
            if !self.is_gone[number] {
                let corner = &mut self.patch.triangles[number][link as usize % 3];
                *corner = Self::heir(*corner, lost.map(|(_, corners)| corners));
                self.nexts[link as usize] = std::mem::replace(&mut self.heads[onto], link);
            }
            link = next;
        }
        self.planes[onto] = self.planes[onto].plus(&self.planes[point]);
        Some(onto)
    }
}
