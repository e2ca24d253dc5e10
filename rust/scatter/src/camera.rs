//! Cameras as streaming and LOD selection see them, in a node's own space.
//!
//! A perspective camera picks cells and LODs by distance. An orthogonal camera shows everything at one size however far back it
//! stands, so it picks them by an apparent distance: that from which a perspective camera would show things at that size.

use glam::{DVec2, DVec3, Vec3Swizzles};
use strewn_geometry::{REFERENCE_FOV_DEGREES, Rect};

use crate::terrain::Terrain;

/// Outside the ground that an orthogonal camera sees, its apparent distance grows this many times as fast as the true one.
const FALLOFF: f64 = 2.0;
/// Metres added round that ground, for shadows cast into the picture and for a camera in motion.
const BORDER: f64 = 24.0;
/// A ray that is less than this many metres above the ground may pass through a tree.
const TREE_HEIGHT: f64 = 30.0;
/// The radius of that ground is at most this many apparent distances, since a level camera sees a strip with no end.
const MOST_RADIUS: f64 = 6.0;
/// The most samples of the terrain along one ray.
const MOST_SAMPLES: f64 = 1024.0;

fn reference_half_height() -> f32 {
    libm::tanf(REFERENCE_FOV_DEGREES.to_radians() / 2.0)
}

/// How a camera's picture depends on distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// How much larger things look than at the reference field of view.
        zoom: f32,
    },
    /// Things have one size on screen.
    Orthogonal {
        /// The radius of the ground that is in the picture.
        radius: f64,
        /// The apparent distance of everything on that ground.
        distance: f64,
    },
}

/// One camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its position, or for an orthogonal camera the middle of the ground that it sees.
    pub at: DVec3,
    /// Its kind.
    pub projection: Projection,
}

impl From<DVec3> for Camera {
    /// A perspective camera with the reference field of view.
    fn from(at: DVec3) -> Self {
        Self { at, projection: Projection::Perspective { zoom: 1.0 } }
    }
}

impl Camera {
    /// A perspective camera whose projection matrix scales y by `y_scale`.
    pub fn perspective(at: DVec3, y_scale: f32) -> Self {
        let zoom = Some(y_scale.abs() * reference_half_height()).filter(|zoom| zoom.is_normal()).unwrap_or(1.0);
        Self { at, projection: Projection::Perspective { zoom } }
    }

    /// The apparent distance of ground that is `level_distance` from [`Self::at`].
    #[inline]
    pub fn apparent(&self, level_distance: f64) -> f64 {
        match self.projection {
            Projection::Perspective { .. } => level_distance,
            Projection::Orthogonal { radius, distance } => distance + (level_distance - radius).max(0.0) * FALLOFF,
        }
    }

    /// The apparent distance of the nearest point of `rect`.
    pub fn distance_to(&self, rect: Rect) -> f64 {
        self.apparent(rect.distance(self.at.xz()))
    }

    /// The radius of the ground whose apparent distance is less than `range`, if there is any.
    pub fn radius_within(&self, range: f64) -> Option<f64> {
        match self.projection {
            Projection::Perspective { .. } => Some(range),
            Projection::Orthogonal { radius, distance } => {
                (distance < range).then(|| radius + (range - distance) / FALLOFF)
            }
        }
    }

    /// The most by which any apparent distance differs between two cameras.
    pub fn difference(&self, other: &Self) -> f64 {
        use Projection::{Orthogonal, Perspective};
        let moved = self.at.xz().distance(other.at.xz());
        match (self.projection, other.projection) {
            (Perspective { .. }, Perspective { .. }) => moved,
            (Orthogonal { radius, distance }, Orthogonal { radius: other_radius, distance: other_distance }) => {
                (moved + (radius - other_radius).abs()) * FALLOFF + (distance - other_distance).abs()
            }
            _ => f64::INFINITY,
        }
    }
}

/// The box that an orthogonal camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrthogonalView {
    /// The camera's position.
    pub origin: DVec3,
    /// From the middle of the picture to its right edge.
    pub right: DVec3,
    /// From the middle of the picture to its top edge.
    pub up: DVec3,
    /// From the camera to its far plane.
    pub depth: DVec3,
}

impl OrthogonalView {
    /// The distance from which a perspective camera shows things at the same size.
    pub fn apparent_distance(&self) -> f64 {
        self.up.length() / f64::from(reference_half_height())
    }

    /// Where a perspective camera would stand to show level ground at that `height` in the same size.
    pub fn equivalent_position(&self, height: f64) -> DVec3 {
        let share = if self.depth.y < 0.0 { ((height - self.origin.y) / self.depth.y).clamp(0.0, 1.0) } else { 0.0 };
        let reach = (self.depth.length() * share).min(self.origin.y.abs() * MOST_RADIUS);
        self.origin + self.depth.normalize_or_zero() * (reach - self.apparent_distance())
    }

    /// Whether both see so nearly the same ground that [`Self::locate`] need not be called again.
    pub fn is_close_to(&self, other: &Self) -> bool {
        let pairs = [(self.origin, other.origin), (self.right, other.right), (self.up, other.up)];
        let tolerance = (self.up.length() / 16.0).min(BORDER / 3.0);
        pairs.iter().all(|(own, other)| own.distance(*other) <= tolerance)
            && self.depth.distance(other.depth) <= self.depth.length() / 100.0
    }

    /// Finds the ground that it sees, by marching a ray from each corner and from the middle. The error lists ground that must be
    /// supplied first.
    pub fn locate(&self, terrain: &Terrain) -> Result<Camera, Vec<Rect>> {
        let (mut points, mut unread) = (Vec::new(), Vec::new());
        for [x, y] in [[0.0, 0.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            match self.march(terrain, self.origin + self.right * x + self.up * y) {
                Ok(ends) => points.extend(ends.into_iter().flatten()),
                Err(rect) => unread.push(rect),
            }
        }
        if !unread.is_empty() {
            return Err(unread);
        }
        let (distance, way) = (self.apparent_distance(), self.depth.xz().normalize_or_zero());
        let nearest = points.iter().copied().min_by(|a, b| a.xz().dot(way).total_cmp(&b.xz().dot(way)));
        let (nearest, most) = (nearest.unwrap_or(self.origin), distance * MOST_RADIUS + TREE_HEIGHT * 2.0);
        let drawn_in = |at: &DVec3| at.xz() - way * ((at.xz() - nearest.xz()).dot(way) - most * 2.0).max(0.0);
        let points: Vec<DVec2> = points.iter().chain([&nearest]).map(drawn_in).collect();
        let [low, high] = points.iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        let middle = low.midpoint(high);
        let radius = points.iter().map(|at| at.distance(middle)).fold(self.right.length(), f64::max).min(most * 1.2);
        let projection = Projection::Orthogonal { radius: radius + BORDER, distance };
        Ok(Camera { at: DVec3::new(middle.x, nearest.y, middle.y), projection })
    }

    /// The first and the last point at which a ray is low enough to meet a tree, up to where it meets the ground.
    fn march(&self, terrain: &Terrain, start: DVec3) -> Result<Option<[DVec3; 2]>, Rect> {
        let length = self.depth.length();
        let step = (self.up.length() / 4.0).clamp(1.0, TREE_HEIGHT / 2.0).max(length / MOST_SAMPLES);
        let (mut ends, [lowest, highest]) = (None, terrain.layout().heights.map(f64::from));
        for at in (0..=(length / step) as usize).map(|index| start + self.depth * (index as f64 * step / length)) {
            if at.y > highest + TREE_HEIGHT + step {
                continue;
            }
            let place = Rect::around(at.xz(), 0.0);
            terrain.is_read(place).then_some(()).ok_or(place)?;
            // Where there is no ground, the lowest height stands in, so that a view past the terrain's edge keeps its size.
            let above = at.y - terrain.height(at.xz()).map_or(lowest, f64::from);
            if above < TREE_HEIGHT + step {
                ends.get_or_insert([at; 2])[1] = at;
            }
            if above < 0.0 && self.depth.y < 0.0 {
                break;
            }
        }
        Ok(ends)
    }
}
