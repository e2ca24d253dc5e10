//! Cuts a shell into parts that an engine can take in one short step each.

use glam::{DVec3, Vec3};
use strewn_geometry::Mesh;

use super::{Lamp, Shell};

/// The most triangles in one mesh, and in one collision shape.
const MESH_TRIANGLES: usize = 2048;
const SHAPE_TRIANGLES: usize = 512;

/// One step's worth of a shell.
pub enum Part {
    /// The indices of some of the shell's triangles, and their mesh for each material.
    Mesh(Vec<usize>, Vec<Mesh>),
    /// The faces of one collision shape.
    Collision(Vec<[Vec3; 3]>),
    /// One light.
    Lamp(Lamp),
    /// Corners whose hull scatter keeps off.
    KeepOut(Vec<DVec3>),
}

impl Shell {
    /// A mesh for each material, of some `triangles`. The materials have the colours, so the vertices have none.
    pub fn uncoloured_surfaces(&self, triangles: &[usize]) -> Vec<Mesh> {
        self.surfaces_of(triangles.iter().copied())
            .into_iter()
            .map(|mesh| Mesh { colors: Vec::new(), ..mesh })
            .collect()
    }

    /// Its collision, and whichever of the rest is asked for.
    pub fn parts(&self, is_drawn: bool, keeps_scatter_out: bool) -> Vec<Part> {
        let collision = |triangles| Part::Collision(self.surfaces_of(triangles).iter().flat_map(Mesh::faces).collect());
        let mut parts: Vec<Part> = self.chunks(SHAPE_TRIANGLES).into_iter().map(collision).collect();
        if is_drawn {
            let mesh = |triangles: Vec<usize>| Part::Mesh(triangles.clone(), self.uncoloured_surfaces(&triangles));
            parts.extend(self.chunks(MESH_TRIANGLES).into_iter().map(mesh).chain(self.design.lamps().map(Part::Lamp)));
        }
        if keeps_scatter_out {
            parts.extend(self.design.outlines().into_iter().map(Part::KeepOut));
        }
        parts
    }
}
