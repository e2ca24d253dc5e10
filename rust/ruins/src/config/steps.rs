//! The steps that a config adds to the program.

use glam::{Affine3A, EulerRot, Quat, UVec3, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::{Aabb, Limit, named};

use super::{ConfigError, PLACE, check_all};
use crate::field::{Operation, Step, Term};
use crate::writer::{ProgramWriter, ball, block, drum, ring, rod};
use crate::zone::Zone;
use crate::{Era, Material};

const LENGTH: Limit = Limit::new(0.01, 10_000.0);
const DEGREES: Limit = Limit::new(-360.0, 360.0);
const COUNT: Limit = Limit::new(1.0, 64.0);
const BLEND: Limit = Limit::new(0.1, 100.0);
const ROUGHNESS: Limit = Limit::new(0.0, 100.0);
const PATH_POINTS: Limit = Limit::new(2.0, 256.0);

named! {
    /// An [`Operation`], as a config names it.
    Verb, "operation": Union "union", Subtract "subtract", SmoothUnion "smooth_union", Intersect "intersect"
}

named! {
    /// The shape of a step's solid.
    Shape, "shape": Box "box", Sphere "sphere", Cylinder "cylinder", Ring "ring", Sweep "sweep"
}

/// A step as it is written. The manual describes each field.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct OwnStep {
    kind: String,
    purpose: String,
    era: Era,
    operation: Verb,
    blend: f32,
    material: Material,
    shape: Shape,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    radius: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Vec<[f32; 3]>>,
    position: [f32; 3],
    on_ground: bool,
    turn: [f32; 3],
    count: [u32; 3],
    spacing: [f32; 3],
    roughness: f32,
    wavelength: f32,
}

impl Default for OwnStep {
    fn default() -> Self {
        Self {
            kind: "step".into(),
            purpose: "Added by the config".into(),
            era: Era::Transit,
            operation: Verb::Union,
            blend: 8.0,
            material: Material::Concrete,
            shape: Shape::Box,
            size: None,
            radius: None,
            width: None,
            height: None,
            path: None,
            position: [0.0; 3],
            on_ground: false,
            turn: [0.0; 3],
            count: [1; 3],
            spacing: [0.0; 3],
            roughness: 0.0,
            wavelength: 20.0,
        }
    }
}

impl OwnStep {
    /// Errors name the step's fields, starting with `path`.
    pub fn check(&self, path: &str) -> Result<(), ConfigError> {
        let refuse = |problem: String| Err(ConfigError::Other(format!("{path}: {problem}")));
        let needs: &[&str] = match self.shape {
            Shape::Box => &["size"],
            Shape::Sphere => &["radius"],
            Shape::Cylinder => &["radius", "height"],
            Shape::Ring => &["radius", "width", "height"],
            Shape::Sweep => &["radius", "path"],
        };
        let points = self.path.as_deref().unwrap_or_default();
        let measures = [
            ("size", self.size.as_slice().as_flattened(), LENGTH),
            ("radius", self.radius.as_slice(), LENGTH),
            ("width", self.width.as_slice(), LENGTH),
            ("height", self.height.as_slice(), LENGTH),
            ("path", points.as_flattened(), PLACE),
        ];
        if let Some((field, given, _)) =
            measures.iter().find(|(field, given, _)| given.is_empty() == needs.contains(field))
        {
            let verb = if given.is_empty() { "is missing" } else { "does not belong" };
            return refuse(format!("{field} {verb}: a {} has {}", self.shape.name(), needs.join(" and ")));
        }
        let count = self.count.map(|own| own as f32);
        let rest: [(&str, &[f32], Limit); 7] = [
            ("position", &self.position, PLACE),
            ("turn", &self.turn, DEGREES),
            ("count", &count, COUNT),
            ("spacing", &self.spacing, Limit::new(0.0, LENGTH.max)),
            ("blend", &[self.blend], BLEND),
            ("roughness", &[self.roughness], ROUGHNESS),
            ("wavelength", &[self.wavelength], LENGTH),
        ];
        measures
            .into_iter()
            .chain(rest)
            .try_for_each(|(field, values, limit)| check_all(limit, &format!("{path}.{field}"), values))?;
        if self.shape == Shape::Sweep {
            PATH_POINTS.check(&format!("the number of points in {path}.path"), points.len() as f64)?;
            if self.operation == Verb::Intersect || self.count != [1; 3] {
                return refuse("a sweep can have no count, and cannot intersect".into());
            }
        }
        if (0..3).any(|axis| self.count[axis] > 1 && self.spacing[axis] < LENGTH.min as f32) {
            return refuse("spacing is missing: it must be more than 0 wherever count is more than 1".into());
        } else if self.era == Era::Edge {
            return refuse("era cannot be \"edge\": nothing comes after that".into());
        }
        Ok(())
    }

    /// One term for each program step that this entry becomes, with nothing thinner than `least`.
    fn terms(&self, least: f32) -> Vec<Term> {
        let [radius, width, height] = [self.radius, self.width, self.height].map(Option::unwrap_or_default);
        let (radius, width, height) = (radius.max(least * 0.5), width.max(least), height.max(least));
        let [x, y, z] = self.size.unwrap_or_default().map(|own| own.max(least));
        let one = match self.shape {
            Shape::Box => block(x, y, z),
            Shape::Sphere => ball(radius),
            Shape::Cylinder => drum(radius, [height * -0.5, height * 0.5], 0.0),
            Shape::Ring => ring(radius, width, height),
            Shape::Sweep => {
                let legs = self.path.iter().flat_map(|path| path.windows(2));
                return legs.map(|ends| rod(ends[0].into(), ends[1].into(), radius)).collect();
            }
        };
        vec![one.repeated(self.spacing.into(), UVec3::from(self.count))]
    }

    pub fn write(&self, writer: &mut ProgramWriter, zones: &[Zone]) {
        let ([x, y, z], at) = (self.turn.map(f32::to_radians), Vec3::from(self.position));
        let lift = if self.on_ground { writer.land.height(Vec2::new(at.x, at.z)) } else { 0.0 };
        let frame = Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::YXZ, y, x, z), at + Vec3::Y * lift);
        writer.begin(self.era, &self.kind, &self.purpose, frame);
        let operation = match self.operation {
            Verb::Union => Operation::Union,
            Verb::Subtract => Operation::Subtract,
            Verb::SmoothUnion => Operation::SmoothUnion(self.blend),
            Verb::Intersect => Operation::Intersect,
        };

        let box_of =
            |term: Term| Step::new(operation, writer.surface(self.material), vec![term.placed(frame)]).bounds();
        let bounds = self.terms(0.0).into_iter().map(box_of).fold(Aabb::EMPTY, Aabb::union);
        let holding = zones.iter().filter(|zone| zone.bounds.contains(bounds.min) && zone.bounds.contains(bounds.max));
        let usual = writer.least;
        writer.least /= (1 << holding.map(|zone| zone.levels).max().unwrap_or(0)) as f32;
        let rough = (self.roughness > 0.0).then(|| writer.rough(self.roughness, [self.wavelength; 3], false));
        for term in self.terms(writer.least) {
            writer.step(operation, self.material, [rough.into_iter().fold(term, Term::roughened)]);
        }
        writer.least = usual;
    }
}
