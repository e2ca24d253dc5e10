//! One build of a design: a worker solves it and cuts it into parts, and each part becomes a node in a step of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3};
use godot::classes::light_3d::Param;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    ArrayMesh, CollisionShape3D, ConcavePolygonShape3D, Geometry2D, Material, MeshInstance3D, OmniLight3D, StaticBody3D,
};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_kits::rooms::{Lamp, Shell, SolveError};
use strewn_runtime::{Frame, JobHandle, Task, Work};

use crate::nodes::StrewnKeepOut3D;
use crate::nodes::builder::{BuildError, Children, result_of};
use crate::nodes::splitting::Group;
use crate::resources::DesignWithMaterials;
use crate::upload::{Look, arrays, panels};
use crate::{background, convert, scheduler};

/// The most triangles in one mesh, and in one collision shape. Each is about as much as one step can take.
const MESH_TRIANGLES: usize = 2048;
const SHAPE_TRIANGLES: usize = 512;

enum Part {
    /// The indices of some of the shell's triangles, and their mesh for each material.
    Mesh(Vec<usize>, Vec<Mesh>),
    Collision(Vec<Vector3>),
    Lamp(Lamp),
    KeepOut(Vec<DVec3>),
}

pub struct RoomsBuild {
    job: JobHandle<Result<(Shell, Vec<Part>), SolveError>>,
    materials: BTreeMap<String, Gd<Material>>,
    collision_layer: u32,
    parts: Vec<Part>,
    /// None until the job is done.
    pub shell: Option<Arc<Shell>>,
    pub lamps: Vec<Gd<OmniLight3D>>,
}

/// The materials have the colours, so the vertices have none.
fn uncoloured_surfaces(shell: &Shell, triangles: &[usize]) -> Vec<Mesh> {
    shell.surfaces_of(triangles.iter().copied()).into_iter().map(|mesh| Mesh { colors: Vec::new(), ..mesh }).collect()
}

fn parts_of(shell: &Shell, is_drawn: bool, keeps_scatter_out: bool) -> Vec<Part> {
    let collision = |triangles| {
        let surfaces = shell.surfaces_of(triangles);
        Part::Collision(
            surfaces.iter().flat_map(Mesh::faces).flat_map(convert::flipped).map(convert::vector3).collect(),
        )
    };
    let mut parts: Vec<Part> = shell.chunks(SHAPE_TRIANGLES).into_iter().map(collision).collect();
    if is_drawn {
        let mesh = |triangles: Vec<usize>| Part::Mesh(triangles.clone(), uncoloured_surfaces(shell, &triangles));
        parts.extend(shell.chunks(MESH_TRIANGLES).into_iter().map(mesh).chain(shell.design.lamps().map(Part::Lamp)));
    }
    if keeps_scatter_out {
        parts.extend(shell.design.outlines().into_iter().map(Part::KeepOut));
    }
    parts
}

/// A keep-out for the ground under `corners`.
pub fn keep_out(corners: &[DVec3]) -> Gd<Node3D> {
    let points: Vec<Vector2> = corners.iter().map(|at| Vector2::new(at.x as f32, at.z as f32)).collect();
    let mut node = StrewnKeepOut3D::new_alloc().upcast::<Node3D>();
    node.set("shape", &StrewnKeepOut3D::SHAPE_POLYGON.to_variant());
    node.set("polygon", &Geometry2D::singleton().convex_hull(&points.into()).to_variant());
    node
}

impl RoomsBuild {
    pub fn start((design, materials): DesignWithMaterials, collision_layer: u32, keeps_scatter_out: bool) -> Self {
        let is_drawn = scheduler::is_drawing();
        let job = background::submit(move |cancel| {
            let shell = Shell::solve(design, &|| cancel.is_set())?;
            let parts = parts_of(&shell, is_drawn, keeps_scatter_out);
            Ok((shell, parts))
        });
        Self { job, materials, collision_layer, parts: Vec::new(), shell: None, lamps: Vec::new() }
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        let shell = match self.shell.clone() {
            Some(shell) => shell,
            None => {
                let (shell, parts) = result_of(&self.job)?.map_err(|error| error.to_string())?;
                self.parts = parts;
                self.shell.insert(shell.into()).clone()
            }
        };
        while let Some(part) = self.parts.last() {
            let work = match part {
                Part::Mesh(triangles, _) => Work(Task::Mesh, triangles.len() * 3),
                Part::Collision(corners) => Work(Task::Trimesh, corners.len() / 3),
                Part::Lamp(_) => Work(Task::Nodes, 1),
                Part::KeepOut(corners) => Work(Task::Nodes, 1 + corners.len() / 64),
            };
            frame.spend(work, || self.parts.pop().map(|part| self.add(part, &shell, children)))?;
        }
        Ok(())
    }

    fn add(&mut self, part: Part, shell: &Arc<Shell>, children: &mut Children) {
        match part {
            Part::Mesh(triangles, surfaces) => {
                let (node, shell) = (self.mesh_node(shell, &surfaces), shell.clone());
                let is_used = |mesh: &Mesh| !mesh.triangles.is_empty();
                let make = move || uncoloured_surfaces(&shell, &triangles).into_iter().filter(is_used).collect();
                let (nodes, bounds) = (vec![node.clone().upcast()], convert::bounds(node.get_aabb()));
                children
                    .splitter
                    .insert(node.instance_id(), || Some(Group::of_meshes(nodes, Affine3A::IDENTITY, bounds, make)));
                children.add(node);
            }
            Part::Collision(corners) => {
                let (mut shape, mut collider) = (ConcavePolygonShape3D::new_gd(), CollisionShape3D::new_alloc());
                shape.set_faces(&corners.into());
                collider.set_shape(&shape);
                let mut body = StaticBody3D::new_alloc();
                body.set_collision_layer(self.collision_layer);
                body.add_child(&collider);
                children.add(body);
            }
            Part::Lamp(Lamp { position, range, energy }) => {
                let mut lamp = OmniLight3D::new_alloc();
                lamp.set_position(convert::vector3(position));
                lamp.set_param(Param::RANGE, range);
                lamp.set_param(Param::ATTENUATION, 0.3);
                lamp.set_param(Param::ENERGY, energy);
                self.lamps.push(lamp.clone());
                children.add(lamp);
            }
            Part::KeepOut(corners) => children.add(keep_out(&corners)),
        }
    }

    fn mesh_node(&mut self, shell: &Shell, surfaces: &[Mesh]) -> Gd<MeshInstance3D> {
        let (mut node, mut mesh) = (MeshInstance3D::new_alloc(), ArrayMesh::new_gd());
        let used = shell.design.material_names().zip(surfaces).filter(|(_, surface)| !surface.triangles.is_empty());
        for (index, (name, surface)) in (0..).zip(used) {
            let plain = || panels::material(&Default::default(), &Look::Panels.shader()).upcast();
            mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays::surface(surface, None));
            mesh.surface_set_name(index, name);
            mesh.surface_set_material(index, &*self.materials.entry(name.into()).or_insert_with(plain));
        }
        node.set_name("Shell");
        node.set_mesh(&mesh);
        node
    }
}
