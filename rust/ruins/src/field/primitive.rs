//! Signed distance primitives, each centred on its own origin. Distances are negative inside, and exact unless noted.

use glam::Vec3;
use strewn_geometry::Aabb;

use super::Cells;
use super::numbers::{Real, floor};

/// A signed distance primitive.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each primitive describes its fields")]
pub enum Primitive {
    /// A box. Each side leans in by `batter` metres for each metre of height, which makes the distance a lower bound.
    Block { half: Vec3, batter: f32 },
    /// An upright cylinder, or with a `batter` a cone. The radius is measured at the origin.
    Drum { radius: f32, half_height: f32, batter: f32 },
    /// A rectangle with rounded corners, swept round the y axis at `radius`.
    Ring { radius: f32, half: [f32; 2], round: f32 },
    /// A capsule along the x axis.
    Rod { half_length: f32, radius: f32 },
    /// An arch with a flat floor, swept along the x axis and round its ends. A crown of more than half the width makes it
    /// pointed. It climbs by `slope`. The distance is a bound.
    Vault { half_length: f32, half: [f32; 2], crown: f32, slope: f32 },
    /// The half-space below the origin.
    Below,
    /// A ramp that winds round the y axis, from +x up towards +z. The distance is a bound, and is of no use within `well`.
    Helix { pitch: f32, half_height: f32, well: f32 },
    /// A grid of backrooms.
    Cells(Cells),
}

/// The distance from a right-angled corner, given the distances from its two sides.
#[inline(always)]
fn corner<T: Real>(one: T, other: T) -> T {
    if one.value() > 0.0 && other.value() > 0.0 { one.length(other) } else { one.greater(other) }
}

/// The distance from the corner between an end and a leaning side.
#[inline(always)]
fn leaning<T: Real>(side: T, y: T, half_height: f32, batter: f32) -> T {
    let end = y.size() - half_height;
    if batter == 0.0 {
        corner(side, end)
    } else {
        ((side + y * batter) * (1.0 / (1.0 + batter * batter).sqrt())).greater(end)
    }
}

impl Primitive {
    #[inline(always)]
    pub(super) fn at<T: Real>(&self, [x, y, z]: [T; 3]) -> T {
        match *self {
            Self::Block { half, batter } => {
                let (wide, deep) = (x.size() - half.x, z.size() - half.z);
                leaning(if batter == 0.0 { corner(wide, deep) } else { wide.greater(deep) }, y, half.y, batter)
            }
            Self::Drum { radius, half_height, batter } => leaning(x.length(z) - radius, y, half_height, batter),
            Self::Ring { radius, half, round } => {
                corner((x.length(z) - radius).size() - (half[0] - round), y.size() - (half[1] - round)) - round
            }
            Self::Rod { half_length, radius } => {
                (x.size() - half_length).greater(0.0.into()).length(y).length(z) - radius
            }
            Self::Vault { half_length, half, crown, slope } => {
                let along = x.greater((-half_length).into()).lesser(half_length.into());
                let (aside, y, past) = ((x - along).length(z), y - along * slope, (crown - half[0]).max(0.0));
                let spring = half[1] - (crown * crown - past * past).sqrt();
                (corner(aside - (half[0] - crown), y - spring) - crown).greater(-y - half[1])
            }
            Self::Below => y,
            Self::Helix { pitch, half_height, well } => {
                let turns = y * (1.0 / pitch) - x.turns(z);
                let height = (turns - floor(turns.value() + 0.5) as f32).size() * pitch - half_height;
                height * (x.length(z) * (1.0 / well)).lesser(1.0.into())
            }
            Self::Cells(ref cells) => cells.at([x, y, z]),
        }
    }

    /// The Lipschitz bound: the most that the distance changes in a metre.
    pub(super) fn steepness(&self) -> f32 {
        match *self {
            Self::Vault { slope, .. } => 1.0 + slope.abs(),
            Self::Helix { pitch, well, .. } => 1.0 + 0.7 * pitch / well,
            _ => 1.0,
        }
    }

    /// Whether the primitive is the same upside down.
    pub(super) fn is_symmetric(&self) -> bool {
        !matches!(self, Self::Vault { .. }) && self.batter() == 0.0
    }

    fn batter(&self) -> f32 {
        if let Self::Block { batter, .. } | Self::Drum { batter, .. } = self { batter.abs() } else { 0.0 }
    }

    /// The bounds, if finite, and the most metres by which they grow for each metre that is subtracted from the distance.
    pub(super) fn bounds(&self) -> Option<(Aabb, f32)> {
        let splayed = |half: Vec3| half + Vec3::new(1.0, 0.0, 1.0) * half.y * self.batter();
        let (half, growth) = match *self {
            Self::Block { half, .. } => (splayed(half), 1.0),
            Self::Drum { radius, half_height, .. } => (splayed(Vec3::new(radius, half_height, radius)), 1.0),
            Self::Ring { radius, half, .. } => (Vec3::new(radius + half[0], half[1], radius + half[0]), 1.0),
            Self::Rod { half_length, radius } => (Vec3::X * half_length + radius, 1.0),
            Self::Vault { half_length, half, crown, slope } => (
                Vec3::new(half_length + half[0], half[1] + half_length * slope.abs(), half[0]),
                (crown / half[0]).max(1.0),
            ),
            Self::Below | Self::Helix { .. } | Self::Cells(_) => return None,
        };
        Some((Aabb { min: -half, max: half }, growth + 2.0 * self.batter()))
    }
}
