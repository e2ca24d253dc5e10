//! The ruins, and the worlds that their tests share.

mod configs;
mod fields;
mod files;
mod meshes;
mod plans;
mod routing;
mod streaming;
mod views;

use std::sync::LazyLock;

use glam::Vec3;
use rustc_hash::FxHashMap;
use strewn_ruins::mesh::{Part, Patch};
use strewn_ruins::{Config, Preset, World};

static QUICK: LazyLock<World> = LazyLock::new(|| World::new(Config::new(Preset::Quick, 0)));
/// Large enough for every kind of site, and two envelopes.
static FINE: LazyLock<World> = LazyLock::new(|| World::new(Config::new(Preset::Underground, 5)));

fn world(config: &str) -> World {
    World::new(Config::parse(config.as_bytes(), Preset::Quick, 0).unwrap())
}

/// Only land, with those steps.
fn land_with(steps: &str) -> World {
    world(&format!("size: 150\nvoxel: 2\nstructures: false\nunderground: false\n{steps}"))
}

fn mesh(world: &World, parts: &[Part], simplifies: bool) -> Vec<Patch> {
    let tape = world.tape();
    parts.iter().map(|&part| world.mesh(&tape, part, simplifies)).collect()
}

fn whole(world: &World, simplifies: bool) -> Vec<Patch> {
    mesh(world, &world.parts_in(world.config.bounds(), 0), simplifies)
}

fn faces(patches: &[Patch]) -> impl Iterator<Item = [Vec3; 3]> {
    patches.iter().flat_map(|patch| patch.triangles.iter().map(|&triangle| patch.positions(triangle)))
}

/// How many edges are used more often one way than the other. Points are the same only if their bits are.
fn open_edges(faces: impl Iterator<Item = [Vec3; 3]>) -> usize {
    let mut uses = FxHashMap::<[[u32; 3]; 2], i32>::default();
    for [a, b, c] in faces.map(|face| face.map(|at| at.to_array().map(f32::to_bits))) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            *uses.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    uses.values().filter(|&&count| count != 0).count()
}

fn volume(faces: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    faces.map(|face| face.map(Vec3::as_dvec3)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}
