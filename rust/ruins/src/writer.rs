//! Writes a program's steps and feature records, and keeps every detail large enough for the voxel.

use glam::{Affine3A, Quat, Vec2, Vec3};
use strewn_geometry::{Hash, Random};

use crate::field::{Land, Operation, Primitive, Roughness, Step, Surface, Term};
use crate::{Era, Feature, Material};

/// A sampled field holds nothing thinner than this many voxels.
pub const LEAST_VOXELS: f32 = 2.5;

/// A program that is being written. Steps are ordered by era, and within an era by when they were written.
pub struct ProgramWriter {
    pub land: Land,
    /// The thinnest thing that can be meshed.
    pub least: f32,
    pub features: Vec<Feature>,
    pub steps: Vec<(Era, Step)>,
    /// The transform of the current feature.
    frame: Affine3A,
    feature: u32,
    random: Random,
    seed: Hash,
}

pub fn block(wide: f32, high: f32, deep: f32) -> Term {
    pier(wide, high, deep, 0.0)
}

/// A block whose sides lean in. Its width and depth are those halfway up.
pub fn pier(wide: f32, high: f32, deep: f32, batter: f32) -> Term {
    Primitive::Block { half: Vec3::new(wide, high, deep) * 0.5, batter }.into()
}

/// A cylinder or cone from height `foot` to height `head`, with that radius at height 0.
pub fn drum(radius: f32, [foot, head]: [f32; 2], batter: f32) -> Term {
    let middle = foot.midpoint(head);
    Term::from(Primitive::Drum { radius: radius - middle * batter, half_height: head - middle, batter })
        .moved(0.0, middle, 0.0)
}

pub fn ring(radius: f32, wide: f32, high: f32) -> Term {
    Primitive::Ring { radius, half: [wide * 0.5, high * 0.5], round: 0.0 }.into()
}

pub fn torus(radius: f32, tube: f32) -> Term {
    Primitive::Ring { radius, half: [tube; 2], round: tube }.into()
}

pub fn ball(radius: f32) -> Term {
    Primitive::Rod { half_length: 0.0, radius }.into()
}

/// An arch along x, centred on the origin. At a `point` of 1 it is round, and at more it is pointed.
pub fn vault(long: f32, wide: f32, high: f32, point: f32) -> Term {
    let half = [wide * 0.5, high * 0.5];
    Primitive::Vault { half_length: long * 0.5, half, crown: (half[0] * point).min(high * 0.8), slope: 0.0 }.into()
}

/// The half-space under `height`.
pub fn below(height: f32) -> Term {
    Term::from(Primitive::Below).moved(0.0, height, 0.0)
}

/// A capsule from one point to another.
pub fn rod(from: Vec3, to: Vec3, radius: f32) -> Term {
    let turn = Quat::from_rotation_arc(Vec3::X, (to - from).normalize_or(Vec3::X));
    Term::from(Primitive::Rod { half_length: from.distance(to) * 0.5, radius })
        .placed(Affine3A::from_rotation_translation(turn, from.midpoint(to)))
}

/// A transform to `at` whose x axis points along the level unit vector `way`.
pub fn facing(at: Vec3, way: Vec2) -> Affine3A {
    let x = Vec3::new(way.x, 0.0, way.y);
    Affine3A::from_cols(x.into(), Vec3::Y.into(), x.cross(Vec3::Y).into(), at.into())
}

impl ProgramWriter {
    pub fn new(seed: Hash, voxel: f32) -> Self {
        let least = voxel * LEAST_VOXELS;
        let land = Land { seed: seed.with(0).bits() as u32, least_wavelength: least };
        let (features, steps, random) = (Vec::new(), Vec::new(), Random::new(seed));
        Self { land, least, features, steps, frame: Affine3A::IDENTITY, feature: 0, random, seed }
    }

    /// A size in metres, raised to the thinnest that can be meshed.
    pub fn meshable(&self, metres: f32) -> f32 {
        metres.max(self.least)
    }

    pub fn random_between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low, high)
    }

    /// The point on the land's surface at `at`.
    pub fn ground(&self, at: Vec2) -> Vec3 {
        Vec3::new(at.x, self.land.height(at), at.y)
    }

    /// Adds a record, with no step yet.
    pub fn record(&mut self, era: Era, kind: &str, purpose: impl Into<String>) -> &mut Feature {
        let (id, kind, purpose) = (self.features.len() as u32, kind.into(), purpose.into());
        self.features.push(Feature { id, kind, era, purpose, bounds: Default::default(), parent: None, plan: None });
        &mut self.features[id as usize]
    }

    /// Starts a new feature, which is built in `frame` and has its own random sequence.
    pub fn begin(&mut self, era: Era, kind: &str, purpose: impl Into<String>, frame: Affine3A) -> &mut Feature {
        (self.feature, self.frame) = (self.features.len() as u32, frame);
        self.random = Random::new(self.seed.with(1).with(self.feature.into()));
        self.record(era, kind, purpose)
    }

    /// A surface of the current feature.
    pub fn surface(&self, material: Material) -> Surface {
        Surface { material, feature: self.feature }
    }

    /// Records damage to the current feature, and returns the broken surface.
    pub fn scar(&mut self, purpose: &str) -> Surface {
        let parent = self.feature;
        let feature = self.record(Era::Collapse, "break", purpose);
        feature.parent = Some(parent);
        Surface { material: Material::Broken, feature: feature.id }
    }

    /// Noise with these wavelengths, or longer if the voxel needs that. An infinite wavelength leaves its axis alone.
    pub fn rough(&mut self, depth: f32, lumps: [f32; 3], is_blocky: bool) -> Roughness {
        let (seed, scale) =
            (self.random_between(0.0, 16e6) as u32, Vec3::from(lumps).max(Vec3::splat(self.least)).recip());
        Roughness { seed, depth, scale, is_blocky }
    }

    /// What is left under a ragged top at about `height`. The noise is constant along y, so it leaves no overhang.
    pub fn ragged(&mut self, height: f32, depth: f32, lump: f32, scar: Surface) -> Term {
        let broad = self.rough(depth, [lump, f32::INFINITY, lump], false);
        let courses = self.rough((depth * 0.3).min(9.0), [13.0, f32::INFINITY, 13.0], true);
        below(height).roughened(broad).roughened(courses).faced(scar)
    }

    /// A hole of about that radius, broken out block by block.
    pub fn breach(&mut self, radius: f32, at: Vec3) -> Term {
        let broad = self.rough(radius * 0.3, [radius * 0.8; 3], false);
        ball(radius).roughened(broad).roughened(self.rough(3.5, [14.0; 3], true)).moved(at.x, at.y, at.z)
    }

    /// Adds a step to the current feature, in that feature's frame.
    pub fn step(&mut self, operation: Operation, material: Material, terms: impl IntoIterator<Item = Term>) {
        let terms = terms.into_iter().map(|term| term.placed(self.frame)).collect();
        let era = self.features[self.feature as usize].era;
        self.steps.push((era, Step::new(operation, self.surface(material), terms)));
    }

    pub fn add(&mut self, material: Material, terms: impl IntoIterator<Item = Term>) {
        self.step(Operation::Union, material, terms);
    }

    pub fn cut(&mut self, material: Material, terms: impl IntoIterator<Item = Term>) {
        self.step(Operation::Subtract, material, terms);
    }
}
