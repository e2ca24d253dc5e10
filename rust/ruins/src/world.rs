//! A config, expanded into its plan, its records and its program.

use glam::{Affine3A, Vec3};
use serde_json::Value;
use strewn_geometry::{Aabb, Hash};

use crate::field::{Operation, Step, Tape};
use crate::mesh::{self, BASE, Chunk, Lattice, Octree, Part, Patch};
use crate::underground::{self, Plan};
use crate::writer::{ProgramWriter, block};
use crate::zone::Zone;
use crate::{Config, Era, Feature, Material, surface};

/// Simplifying may move the surface by this share of a voxel.
const TOLERANCE: f32 = 0.12;

/// Everything but the triangles. Any number of threads may mesh it.
pub struct World {
    /// The config that the world was made from.
    pub config: Config,
    /// The underground's records.
    pub plan: Plan,
    /// By id.
    pub features: Vec<Feature>,
    /// The program.
    pub steps: Vec<Step>,
    /// Where the field is sampled.
    pub lattice: Lattice,
    pub(crate) land: crate::field::Land,
    zones: Vec<Zone>,
}

impl World {
    /// Plans the world. Everything else can be done a chunk at a time.
    pub fn new(config: Config) -> Self {
        let (seed, bounds) = (Hash::new(config.seed as u64), config.bounds());
        let mut writer = ProgramWriter::new(seed, config.voxel);
        let mut plan = if config.underground { Plan::new(seed.with(2), config.size, &writer) } else { Plan::default() };

        writer.begin(Era::Land, "land", "Bedrock, worn into mesas, scree and dry washes", Affine3A::IDENTITY);
        writer.add(Material::Rock, [writer.land.into()]);
        if config.structures {
            surface::build(&mut writer, seed.with(3), config.size, &plan.shaft_heads());
        }
        let mut zones = underground::carve(&mut writer, &mut plan);
        zones.extend(config.zones());
        config.write_steps(&mut writer, &zones);
        writer.begin(
            Era::Edge,
            "edge",
            "Closes the world at its sides and bottom",
            Affine3A::from_translation(bounds.centre()),
        );
        writer.step(Operation::Intersect, Material::Section, [block(config.size, bounds.size().y, config.size)]);

        let ProgramWriter { mut steps, mut features, land, .. } = writer;
        steps.sort_by_key(|(era, _)| *era);
        let mut boxes = vec![Aabb::EMPTY; features.len()];
        for (_, step) in &steps {
            step.surfaces()
                .for_each(|own| boxes[own.feature as usize] = boxes[own.feature as usize].union(step.bounds()));
        }
        for (feature, own) in features.iter_mut().zip(boxes).filter(|(_, own)| *own != Aabb::EMPTY) {
            feature.bounds =
                [own.min.floor(), own.max.ceil()].map(|at| at.clamp(bounds.min, bounds.max).as_ivec3().into());
        }
        let (steps, lattice) = (steps.into_iter().map(|(_, step)| step).collect(), Lattice::new(bounds, config.voxel));
        Self { config, plan, features, steps, lattice, land, zones }
    }

    /// The whole program, with nothing culled.
    pub fn tape(&self) -> Tape<'_> {
        Tape::of(&self.steps)
    }

    /// Whether a chunk is too coarse for what is in it, where the voxel is doubled `lod` times.
    pub fn is_coarse(&self, chunk: Chunk, lod: u8) -> bool {
        let is_under =
            |zone: &Zone| chunk.level + zone.levels > BASE + lod && zone.bounds.touches(self.lattice.bounds(chunk));
        chunk.level > BASE + lod || self.zones.iter().any(is_under)
    }

    /// The parts that touch `region`, where the whole world is meshed at that `lod`.
    pub fn parts_in(&self, region: Aabb, lod: u8) -> Vec<Part> {
        let (octree, mut parts) = (Octree { top: BASE + lod, splits: |chunk| self.is_coarse(chunk, lod) }, Vec::new());
        self.lattice.chunks_in(BASE + lod, region).for_each(|chunk| octree.gather(chunk, &mut parts));
        parts.retain(|part| self.lattice.bounds(part.chunk).touches(region));
        parts
    }

    /// The mesh of a part, from its own tape or one that is culled as [`mesh::contour`] allows.
    pub fn mesh(&self, tape: &Tape, part: Part, simplifies: bool) -> Patch {
        let mut patch = mesh::contour(tape, &self.lattice, part);
        patch.drop_scraps();
        if simplifies {
            patch.simplify(self.lattice.voxel(part.chunk.level) * TOLERANCE);
        }
        patch
    }

    /// The feature whose surface is nearest a point, and its material there, if one is within `reach`.
    pub fn surface_at(&self, at: Vec3, reach: f32) -> Option<(&Feature, Material)> {
        let surface = self.tape().culled(Aabb::around([at]), reach).0.probe(at).surface?;
        Some((&self.features[surface.feature as usize], surface.material))
    }

    /// A feature as the manifest has it, with its record from the plan in place of the JSON pointer.
    pub fn record(&self, id: u32) -> Option<Value> {
        let feature = self.features.get(id as usize)?;
        let mut record = serde_json::json!(feature);
        if let Some(own) = feature.plan.as_ref().and_then(|pointer| self.plan.record(pointer)) {
            record["plan"] = own;
        }
        Some(record)
    }
}
