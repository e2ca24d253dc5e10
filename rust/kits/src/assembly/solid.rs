//! One form with its transform. Its bounds and collision are found without meshing it.

use glam::{Affine3A, Mat3, Vec3};
use strewn_geometry::{Aabb, Hash, Shape};

use super::forms::Form;
use super::palette::Color;
use super::part::{Grain, Motion};
use super::{Part, Role};
use crate::trim::Strip;

/// The most metres by which anything sways and flutters together.
pub const MOST_SWAY: f32 = 0.45;
/// Nothing under this many metres is cut, and no cut leaves less than this many.
const SMALL: f32 = 0.4;
const THINNEST_CUT: f32 = 0.12;

/// The settings that a part inherits from its groups.
#[derive(Clone, Copy)]
pub struct Inherited {
    pub strip: Strip,
    pub color: Color,
    pub shade: f32,
    pub grain: Option<Grain>,
    /// The motion, with the transform of the part that moves.
    pub motion: Option<(Motion, Affine3A)>,
    /// A bit for each LOD that shows the part.
    pub levels: u8,
    pub is_hardware: bool,
}

impl Inherited {
    pub const PLAIN: Self = Self {
        strip: Strip::Timber,
        color: Color::Role(Role::Timber),
        shade: 1.0,
        grain: None,
        motion: None,
        levels: u8::MAX,
        is_hardware: false,
    };

    pub fn is_in(&self, level: usize) -> bool {
        self.levels & 1 << level != 0
    }

    /// The same with another strip, in that strip's colour.
    pub fn made_of(self, strip: Strip) -> Self {
        Self { strip, color: Color::Role(Role::of(strip)), grain: None, ..self }
    }
}

pub struct Solid<'a> {
    pub form: Form,
    pub part: &'a Part,
    pub place: Affine3A,
    pub look: Inherited,
    pub hash: Hash,
    /// Vertices outside this box are flattened against it.
    pub crop: Option<Aabb>,
}

fn box_corners(bounds: Aabb) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |index| Vec3::select([1, 2, 4].map(|bit| index & bit != 0).into(), bounds.max, bounds.min))
}

/// A box, or a hull if `place` shears it.
pub fn cuboid(bounds: Aabb, place: &Affine3A) -> Shape {
    let axes = [place.x_axis, place.y_axis, place.z_axis].map(Vec3::from);
    let [x, y, z] = axes.map(Vec3::normalize_or_zero);
    if [x.dot(y), y.dot(z), z.dot(x)].iter().any(|skew| skew.abs() > 1e-3) {
        return Shape::Hull(box_corners(bounds).map(|corner| place.transform_point3(corner)).collect());
    }
    let (size, centre) = (bounds.size() * Vec3::from(axes.map(Vec3::length)), place.transform_point3(bounds.centre()));
    let z = x.cross(y).normalize_or(Vec3::Z);
    Shape::Cuboid {
        size: size.max(Vec3::splat(0.02)),
        place: Affine3A::from_mat3_translation(Mat3::from_cols(x, z.cross(x), z), centre),
    }
}

impl<'a> Solid<'a> {
    /// As much of the scale as possible is baked into the form, so that chamfers and strips keep their own size.
    pub fn new(mut form: Form, part: &'a Part, place: Affine3A, look: Inherited, hash: Hash) -> Self {
        let taken = form.scale_by(Vec3::from([place.x_axis, place.y_axis, place.z_axis].map(|axis| axis.length())));
        Self { form, part, place: place * Affine3A::from_scale(taken.recip()), look, hash, crop: None }
    }

    /// None if too little would be left. A small or moving solid is kept whole or not at all.
    pub fn cropped(self, limits: impl Fn(Vec3) -> Aabb) -> Option<Self> {
        let bounds = Aabb::around(self.corners());
        // Each is cut at its own height, so that no two cuts are flush.
        let limits = limits(bounds.centre()).grown(self.hash.with(77).between(0.0, 0.04));
        let limits =
            self.crop.map_or(limits, |old| Aabb { min: old.min.max(limits.min), max: old.max.min(limits.max) });
        let left = bounds.max.min(limits.max) - bounds.min.max(limits.min);
        if limits.contains(bounds.min) && limits.contains(bounds.max) {
            Some(self)
        } else if bounds.size().max_element() < SMALL || self.look.motion.is_some_and(|own| own.0 != Motion::Glow) {
            limits.contains(bounds.centre()).then_some(self)
        } else {
            left.cmpge(bounds.size().min(Vec3::splat(THINNEST_CUT)) * 0.99)
                .all()
                .then_some(Self { crop: Some(limits), ..self })
        }
    }

    /// Points whose convex hull approximates the solid.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.form.corners().into_iter().map(|corner| self.place.transform_point3(corner))
    }

    pub fn shape(&self) -> Shape {
        let bounds = Aabb::around(self.form.corners());
        if self.form.is_boxy() { cuboid(bounds, &self.place) } else { Shape::Hull(self.corners().collect()) }
    }

    /// The bounding box, with room for hardware, roughness and motion.
    pub fn bounds(&self) -> Aabb {
        let own = Aabb::around(self.form.corners());
        let own = own.grown(0.06 + self.look.strip.lap() + self.part.rough.unwrap_or_default() + self.form.slack());
        let bounds = own.transformed(&self.place);
        match self.look.motion {
            Some((Motion::Spin, hub)) => {
                let (hub, axis) = (Vec3::from(hub.translation), Vec3::from(hub.z_axis).normalize_or_zero());
                let on_axis = |at: Vec3| hub + axis * (at - hub).dot(axis);
                let corners = || box_corners(own).map(|corner| self.place.transform_point3(corner));
                let radius = corners().map(|at| at.distance(on_axis(at))).fold(0.0, f32::max);
                let (reach, axle) = (
                    (1.0 - axis * axis).map(|part| part.max(1e-3).sqrt()) * radius,
                    Aabb::around(corners().map(on_axis)),
                );
                Aabb { min: axle.min - reach, max: axle.max + reach }
            }
            Some((Motion::Sway | Motion::Flame, _)) => bounds.grown(MOST_SWAY),
            _ => bounds,
        }
    }

    /// An estimate of the most ring points that the solid can have, with its courses and fittings.
    pub fn ring_points(&self) -> usize {
        let fittings: usize =
            [&self.part.nails, &self.part.bands, &self.part.lashings].into_iter().flatten().map(Vec::len).sum();
        let cuts =
            (Aabb::around(self.form.corners()).size().element_sum() / self.look.strip.width()).min(96.0) as usize;
        (self.form.points() + fittings * 8 + cuts) * self.part.sides.map_or(16, |sides| sides.max(8) as usize)
    }
}
