//! A term: a primitive that is transformed, repeated and roughened, or the complement of one.

use std::ops::Not;
use std::sync::Arc;

use glam::{Affine3A, Quat, UVec3, Vec2, Vec3};
use strewn_geometry::Aabb;

use super::numbers::{Interval, Number, Real, floor};
use super::{Land, Primitive, Roughness, Surface};

/// The land's height is scaled by this, so that on a slope it approximates a distance.
const LAND_SCALE: f32 = 0.7;

#[derive(Clone, Debug)]
enum Source {
    Primitive(Primitive),
    Land(Land),
}

/// Caches the land's height at the last point asked, since samples come in columns.
pub(super) type LastHeight = std::cell::Cell<[f32; 3]>;

/// One of the shapes whose intersection is a step's solid.
#[derive(Clone, Debug)]
pub struct Term {
    source: Source,
    /// From world space into the term's own space.
    back: Affine3A,
    /// The radius and the directions of copies round the y axis. The +x of each faces out.
    wheel: Option<(f32, Arc<[Vec2]>)>,
    /// Metres between copies, and their number.
    grid: Option<(Vec3, UVec3)>,
    roughs: Vec<Roughness>,
    is_outside: bool,
    /// Replaces the step's surface wherever this term is the boundary.
    pub(super) surface: Option<Surface>,
}

impl From<Primitive> for Term {
    fn from(primitive: Primitive) -> Self {
        Self::new(Source::Primitive(primitive))
    }
}

impl From<Land> for Term {
    fn from(land: Land) -> Self {
        Self::new(Source::Land(land))
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_outside: !self.is_outside, ..self }
    }
}

impl Term {
    fn new(source: Source) -> Self {
        let (back, roughs) = (Affine3A::IDENTITY, Vec::new());
        Self { source, back, wheel: None, grid: None, roughs, is_outside: false, surface: None }
    }

    /// Transformed by the rigid transform `frame`. The land stays where it is.
    pub fn placed(self, frame: Affine3A) -> Self {
        Self { back: self.back * frame.inverse(), ..self }
    }

    /// Translated.
    pub fn moved(self, x: f32, y: f32, z: f32) -> Self {
        self.placed(Affine3A::from_translation(Vec3::new(x, y, z)))
    }

    /// Rotated about an axis through the origin.
    pub fn turned(self, axis: Vec3, degrees: f32) -> Self {
        self.placed(Affine3A::from_quat(Quat::from_axis_angle(axis, degrees.to_radians())))
    }

    /// A grid of copies, centred on the term's origin. Copies above each other must not overlap.
    pub fn repeated(self, pitch: Vec3, count: UVec3) -> Self {
        Self { grid: Some((pitch, count.max(UVec3::ONE))), ..self }
    }

    /// Copies round the term's y axis, the first at +x.
    pub fn around(self, count: u32, radius: f32) -> Self {
        let ways = (0..count).map(|index| Vec2::from_angle(index as f32 / count as f32 * std::f32::consts::TAU));
        Self { wheel: Some((radius, ways.collect())), ..self }
    }

    /// With more noise, which is continuous from copy to copy.
    pub fn roughened(mut self, rough: Roughness) -> Self {
        self.roughs.push(rough);
        self
    }

    /// With a material and a feature of its own.
    pub fn faced(self, surface: Surface) -> Self {
        Self { surface: Some(surface), ..self }
    }

    #[inline(always)]
    fn own_space<T: Real>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        let Affine3A { matrix3: turn, translation } = &self.back;
        let row =
            |axis: usize| x * turn.x_axis[axis] + y * turn.y_axis[axis] + z * turn.z_axis[axis] + translation[axis];
        [row(0), row(1), row(2)]
    }

    /// The distance to the nearest copy.
    #[inline(always)]
    fn smooth<T: Real>(&self, primitive: &Primitive, [mut x, mut y, mut z]: [T; 3]) -> T {
        if let Some((radius, ways)) = &self.wheel {
            let nearest = floor(x.value().turns(z.value()) * ways.len() as f32 + 0.5);
            let way = ways[nearest.rem_euclid(ways.len() as i32) as usize];
            (x, z) = (x * way.x + z * way.y - *radius, z * way.x - x * way.y);
        }
        if let Some((pitch, count)) = self.grid {
            let fold = |own: T, axis: usize| {
                if count[axis] == 1 {
                    return (own, 0);
                }
                let middle = (count[axis] - 1) as f32 * 0.5;
                let copy = floor(own.value() / pitch[axis] + middle + 0.5).clamp(0, count[axis] as i32 - 1);
                (own - (copy as f32 - middle) * pitch[axis], copy)
            };
            let storey;
            ((x, _), (y, storey), (z, _)) = (fold(x, 0), fold(y, 1), fold(z, 2));
            // An arch's shoulder is further than the floor of the one above.
            let next = if y.value() > 0.0 { 1 } else { -1 };
            if !primitive.is_symmetric() && (0..count.y as i32).contains(&(storey + next)) {
                let other = y - pitch.y * next as f32;
                y = if primitive.at([x, other, z].map(T::value)) < primitive.at([x, y, z].map(T::value)) {
                    other
                } else {
                    y
                };
            }
        }
        primitive.at([x, y, z])
    }

    #[inline(always)]
    pub(super) fn at<T: Real>(&self, at: [T; 3], last: &LastHeight) -> T {
        let distance = match &self.source {
            Source::Primitive(primitive) => {
                let at = self.own_space(at);
                self.roughs.iter().fold(self.smooth(primitive, at), |sum, rough| sum + rough.at(at))
            }
            Source::Land(land) => {
                let ([x, z, known], place) = (last.get(), [at[0], at[2]]);
                let height = if T::IS_PLAIN && place.map(T::value) == [x, z] { known.into() } else { land.at(place) };
                last.set([at[0].value(), at[2].value(), height.value()]);
                (at[1] - height) * LAND_SCALE
            }
        };
        if self.is_outside { -distance } else { distance }
    }

    /// An interval that holds every value of the term in `region`.
    pub(super) fn interval(&self, region: Aabb) -> Interval {
        let interval = match &self.source {
            Source::Primitive(primitive) => {
                let (at, reach) = (self.own_space(region.centre().to_array()), region.size().length() * 0.5);
                self.roughs.iter().fold(
                    Interval::around(self.smooth(primitive, at), reach * primitive.steepness()),
                    |sum, rough| {
                        let own = Interval::around(rough.at(at), reach * rough.steepness());
                        sum + own.greater((-rough.depth).into()).lesser(rough.depth.into())
                    },
                )
            }
            Source::Land(land) => {
                let [x, y, z] = [0, 1, 2].map(|axis| Interval(region.min[axis], region.max[axis]));
                (y - land.at([x, z])) * LAND_SCALE
            }
        };
        if self.is_outside { -interval } else { interval }
    }

    /// Like [`Primitive::bounds`], in world space.
    pub(super) fn bounds(&self) -> Option<(Aabb, f32)> {
        let Source::Primitive(primitive) = &self.source else { return None };
        let (own, growth) = primitive.bounds().filter(|_| !self.is_outside)?;
        let mut half = own.max + self.roughs.iter().map(|rough| rough.depth * growth).sum::<f32>();
        if let Some((pitch, count)) = self.grid {
            half += pitch * (count - 1).as_vec3() * 0.5;
        }
        if let Some((radius, _)) = &self.wheel {
            let reach = Vec2::new(radius + half.x, half.z).length();
            half = Vec3::new(reach, half.y, reach);
        }
        // A rotated box grows by up to the diagonal of what the unrotated box grows by.
        Some((Aabb { min: -half, max: half }.transformed(&self.back.inverse()), growth * 2.0))
    }
}
