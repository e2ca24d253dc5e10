//! Capsule tests and sweeps against a shell, with no physics engine.
//!
//! A body is tested against the shell's own triangles, so it can straddle rooms. A sweep uses conservative advancement:
//! the body moves as far as the separating plane allows, which never oversteps, since capsule and triangle are convex.

use glam::DVec3;
use strewn_geometry::Aabb;

use super::Shell;

/// The gap that a move aims for, in metres.
const SKIN: f64 = 1e-3;

/// All that is within `radius` of a line segment.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// The ends of the segment.
    pub ends: [DVec3; 2],
    /// Above zero.
    pub radius: f64,
}

fn nearest_on_line([from, to]: [DVec3; 2], point: DVec3) -> DVec3 {
    from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0))
}

/// The shortest vector from one segment to another.
fn between_lines(from: [DVec3; 2], to: [DVec3; 2]) -> DVec3 {
    let (along, other) = (from[1] - from[0], to[1] - to[0]);
    let across = along.cross(other);
    let share = ((to[0] - from[0]).cross(other).dot(across) / across.length_squared().max(1e-30)).clamp(0.0, 1.0);
    let end = nearest_on_line(to, from[0] + along * share);
    end - nearest_on_line(from, end)
}

impl Capsule {
    /// The capsule, translated.
    pub fn moved(self, offset: DVec3) -> Self {
        Self { ends: self.ends.map(|end| end + offset), ..self }
    }

    /// The shortest vector from a triangle to the capsule's segment.
    fn away_from(&self, [a, b, c]: [DVec3; 3]) -> DVec3 {
        let (normal, edges) = ((b - a).cross(c - a).normalize_or_zero(), [[a, b], [b, c], [c, a]]);
        let is_over = |point: DVec3| {
            normal != DVec3::ZERO && edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0)
        };
        let [first, last] = self.ends.map(|end| (end - a).dot(normal));
        if first * last < 0.0 && is_over(self.ends[0].lerp(self.ends[1], first / (first - last))) {
            return DVec3::ZERO;
        }
        let from_the_face = self
            .ends
            .into_iter()
            .zip([first, last])
            .filter(|&(end, _)| is_over(end))
            .map(|(_, height)| normal * height);
        let all = edges.into_iter().map(|edge| between_lines(edge, self.ends)).chain(from_the_face);
        all.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }

    /// The share of `motion` at which the capsule hits a triangle, and the contact normal.
    fn hit(&self, triangle: [DVec3; 3], motion: DVec3) -> Option<(f64, DVec3)> {
        let mut share = 0.0;
        for round in 0.. {
            let away = self.moved(motion * share).away_from(triangle);
            let (gap, normal) = (away.length() - self.radius, away.normalize_or(-motion.normalize_or_zero()));
            let closing = -motion.dot(normal);
            // A move that cannot use up the gap, or that only grazes, is free.
            if closing * (1.0 - share) <= (gap - SKIN / 2.0).max(1e-9) {
                return None;
            } else if gap <= SKIN * 1.5 || round == 32 {
                // The body rests a little farther off, so that it can slide over the seams of a flat floor.
                return Some(((share - (SKIN * 3.0 - gap).max(0.0) / closing).max(0.0), normal));
            }
            share = (share + (gap - SKIN) / closing).min(1.0);
        }
        None
    }
}

impl Shell {
    /// The triangles that `body` may touch during `motion`, each with its index.
    fn near(&self, body: Capsule, motion: DVec3) -> impl Iterator<Item = (usize, [DVec3; 3])> {
        let ends = body.ends.into_iter().chain(body.moved(motion).ends).map(|end| end.as_vec3());
        let swept = Aabb::around(ends).grown(body.radius as f32 + 0.01);
        self.triangle_tree.touching(swept).map(|index| (index, self.triangles[index].corners))
    }

    /// The index of the last component that contains `point`, and whether that component is solid there.
    pub fn component_at(&self, point: DVec3) -> Option<(usize, bool)> {
        let candidates = self.brush_tree.touching(Aabb::around([point.as_vec3()]));
        let brush = &self.brushes[candidates.filter(|&index| self.brushes[index].contains(point)).max()?];
        Some((brush.component, brush.is_solid))
    }

    /// Whether `body` touches nothing solid, indoors or out.
    pub fn fits(&self, body: Capsule) -> bool {
        let is_buried = self.component_at(body.ends[0]).is_some_and(|(_, is_solid)| is_solid);
        !is_buried
            && self
                .near(body, DVec3::ZERO)
                .all(|(_, triangle)| body.away_from(triangle).length() >= body.radius - SKIN / 2.0)
    }

    /// Whether `body` fits, with both ends of its segment indoors.
    pub fn contains(&self, body: Capsule) -> bool {
        body.ends.iter().all(|&end| self.component_at(end).is_some()) && self.fits(body)
    }

    /// The share of `motion` at which `body` first hits something, and the contact normal.
    pub fn sweep(&self, body: Capsule, motion: DVec3) -> Option<(f64, DVec3)> {
        let hits = self.near(body, motion).filter_map(|(index, triangle)| Some((body.hit(triangle, motion)?, index)));
        // Ties go to the first triangle, so the result does not depend on the tree's order.
        hits.min_by(|(a, first), (b, second)| a.0.total_cmp(&b.0).then(first.cmp(second))).map(|(hit, _)| hit)
    }

    /// How far `body` gets when it tries to move by `motion`, sliding along what it hits.
    pub fn slide(&self, body: Capsule, mut motion: DVec3) -> DVec3 {
        let (mut travelled, mut last) = (DVec3::ZERO, None);
        for _ in 0..4 {
            let Some((share, normal)) = self.sweep(body.moved(travelled), motion) else { return travelled + motion };
            travelled += motion * share;
            motion = (motion * (1.0 - share)).reject_from_normalized(normal);
            // Between two faces, the body follows their crease.
            if let Some(other) = last.replace(normal).filter(|&other| motion.dot(other) < 0.0) {
                motion = motion.project_onto_normalized(normal.cross(other).normalize_or_zero());
            }
        }
        travelled
    }
}
