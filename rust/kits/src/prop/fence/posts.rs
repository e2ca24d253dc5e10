//! Where a fence's posts stand along a line.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

/// The longest line.
pub const MOST_METRES: f64 = 5000.0;
/// A bend whose cosine is under this is a corner, and gets a pier: 25 degrees.
const CORNER: f64 = 0.906;
/// A span is halved if the ground or the line at its middle is this many metres from it.
const STRAY: f64 = 0.22;
/// Horizontal distances under which two points, and two corners, are merged.
const NEAR: [f64; 2] = [0.01, 0.3];

/// What stands at a post.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PostKind {
    /// An ordinary post.
    Between,
    /// A pier, where the line turns sharply or closes.
    Corner,
    /// A pier, where it stops.
    End,
}

/// Where two spans meet, or one ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Its foot.
    pub at: DVec3,
    /// The fence's horizontal direction at the post.
    pub way: Vec2,
    /// What stands there.
    pub kind: PostKind,
}

/// Why a line cannot be fenced.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum RunError {
    #[error("its line cannot be {0:.0} m long: it must be finite, and at most {MOST_METRES} m")]
    Length(f64),
    #[error("there is no ground under its line at ({:.1}, {:.1})", .0.x, .0.y)]
    NoGround(DVec2),
    #[error("the ground cannot be read: {0}")]
    Unread(String),
}

fn way(from: DVec3, to: DVec3) -> DVec2 {
    (to - from).xz().normalize_or_zero()
}

/// The point at a horizontal `distance` along `line`. `gone` has the distance of each of the line's points.
fn along(line: &[DVec3], gone: &[f64], distance: f64) -> DVec3 {
    let next = gone.partition_point(|&own| own < distance).clamp(1, line.len() - 1);
    line[next - 1].lerp(line[next], (distance - gone[next - 1]) / (gone[next] - gone[next - 1]))
}

/// Posts at each corner and end of `line`, and evenly between them, about `length` apart. A closed line gives a closed
/// fence. `ground` gives the height under a point of the line.
pub fn posts(
    line: &[DVec3],
    length: f32,
    mut ground: impl FnMut(DVec3) -> Result<f64, RunError>,
) -> Result<Vec<Post>, RunError> {
    let mut line = line.to_vec();
    line.dedup_by(|a, b| a.xz().distance(b.xz()) < NEAR[0]);
    let steps = line.windows(2).scan(0.0, |gone, pair| {
        *gone += pair[0].xz().distance(pair[1].xz());
        Some(*gone)
    });
    let gone: Vec<f64> = std::iter::once(0.0).chain(steps).collect();
    let whole = gone[gone.len() - 1];
    if !line.iter().all(|at| at.is_finite()) || whole > MOST_METRES {
        return Err(RunError::Length(whole));
    } else if whole < NEAR[1] {
        return Ok(Vec::new());
    }
    let bends =
        line.windows(3).zip(&gone[1..]).filter(|(own, _)| way(own[0], own[1]).dot(way(own[1], own[2])) < CORNER);
    let mut piers: Vec<f64> =
        [0.0].into_iter().chain(bends.map(|(_, &at)| at).filter(|&at| at < whole - NEAR[1])).collect();
    piers.dedup_by(|later, earlier| *later - *earlier < NEAR[1]);
    piers.push(whole);

    let mut foot = |distance: f64| {
        let at = along(&line, &gone, distance);
        ground(at).map(|height| at.with_y(height))
    };
    let mut feet = vec![(foot(0.0)?, PostKind::Corner)];
    for leg in piers.windows(2) {
        let count = ((leg[1] - leg[0]) / f64::from(length)).round().max(1.0);
        for span in 1..=count as usize {
            let share = |spans: f64| leg[0] + (leg[1] - leg[0]) * spans / count;
            let (from, middle, to) =
                (feet[feet.len() - 1].0, foot(share(span as f64 - 0.5))?, foot(share(span as f64))?);
            feet.extend((middle.distance(from.midpoint(to)) > STRAY).then_some((middle, PostKind::Between)));
            feet.push((to, if span == count as usize { PostKind::Corner } else { PostKind::Between }));
        }
    }
    let last = feet.len() - 1;
    if feet[0].0.xz().distance(feet[last].0.xz()) < NEAR[1] && last > 2 {
        feet[last].0 = feet[0].0;
    } else {
        (feet[0].1, feet[last].1) = (PostKind::End, PostKind::End);
    }
    let post = |(index, &(at, kind)): (usize, &(DVec3, PostKind))| {
        let (before, after) = (way(feet[index.saturating_sub(1)].0, at), way(at, feet[last.min(index + 1)].0));
        // A pier is perpendicular to one of its spans, and a post is between the two.
        let own = if kind == PostKind::Corner && index > 0 { before } else { before + after };
        Post { at, way: own.as_vec2().normalize_or(Vec2::X), kind }
    };
    Ok(feet.iter().enumerate().map(post).collect())
}

/// The points of `line` at which [`posts`] asks for the ground, in the order of asking. They do not depend on the answers.
pub fn sample_points(line: &[DVec3], length: f32) -> Result<Vec<DVec3>, RunError> {
    let mut points = Vec::new();
    let note = |at: DVec3| {
        points.push(at);
        Ok(at.y)
    };
    posts(line, length, note)?;
    Ok(points)
}
