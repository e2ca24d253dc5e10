//! One build of a design: a worker solves it and cuts it into parts, and each part becomes a node in a step of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3};
use godot::classes::light_3d::Param;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{ArrayMesh, CollisionShape3D, Geometry2D, Material, MeshInstance3D, OmniLight3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_kits::rooms::{Lamp, Part, Shell, SolveError};
use strewn_runtime::{Frame, JobHandle, Task, Work};

use crate::nodes::builder::{BuildError, Children, result_of};
use crate::nodes::shelter::StrewnShelter3D;
use crate::nodes::splitting::Group;
use crate::nodes::{StrewnKeepOut3D, StrewnPad3D};
use crate::resources::DesignWithMaterials;
use crate::upload::{Look, arrays, panels, shapes};
use crate::{background, convert, scheduler};

/// Metres of level ground round the rooms, and from their floor down to it.
const PAD_MARGIN: f32 = 1.0;
const PAD_DEPTH: f32 = 0.03;

pub struct RoomsBuild {
    job: JobHandle<Result<(Shell, Vec<Part>), SolveError>>,
    materials: BTreeMap<String, Gd<Material>>,
    collision_layer: u32,
    needs_pad: bool,
    parts: Vec<Part>,
    /// None until the job is done.
    pub shell: Option<Arc<Shell>>,
    pub lamps: Vec<Gd<OmniLight3D>>,
}

/// A keep-out for the ground under `corners`.
pub fn keep_out(corners: &[DVec3]) -> Gd<Node3D> {
    let points: Vec<Vector2> = corners.iter().map(|at| Vector2::new(at.x as f32, at.z as f32)).collect();
    let mut node = StrewnKeepOut3D::occupied();
    node.set("shape", &StrewnKeepOut3D::SHAPE_POLYGON.to_variant());
    node.set("polygon", &Geometry2D::singleton().convex_hull(&points.into()).to_variant());
    node
}

impl RoomsBuild {
    pub fn start(
        (design, materials): DesignWithMaterials,
        collision_layer: u32,
        keeps_scatter_out: bool,
        needs_pad: bool,
    ) -> Self {
        let is_drawn = scheduler::is_drawing();
        let job = background::submit(move |cancel| {
            let shell = Shell::solve(design, &|| cancel.is_set())?;
            let parts = shell.parts(is_drawn, keeps_scatter_out);
            Ok((shell, parts))
        });
        Self { job, materials, collision_layer, needs_pad, parts: Vec::new(), shell: None, lamps: Vec::new() }
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        let shell = match self.shell.clone() {
            Some(shell) => shell,
            None => {
                let (shell, parts) = result_of(&self.job)?.map_err(|error| error.to_string())?;
                self.parts = parts;
                children.add(StrewnShelter3D::filling(convert::aabb(shell.bounds)));
                self.shell.insert(shell.into()).clone()
            }
        };
        if self.needs_pad {
            let bounds = convert::aabb(shell.bounds).grow(PAD_MARGIN);
            frame.spend(Work(Task::Nodes, 1), || children.add(StrewnPad3D::under(bounds, -PAD_DEPTH)))?;
            self.needs_pad = false;
        }
        while let Some(part) = self.parts.last() {
            let work = match part {
                Part::Mesh(triangles, _) => Work(Task::Mesh, triangles.len() * 3),
                Part::Collision(faces) => Work(Task::Trimesh, faces.len()),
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
                let make = move || shell.uncoloured_surfaces(&triangles).into_iter().filter(is_used).collect();
                let (nodes, bounds) = (vec![node.clone().upcast()], convert::bounds(node.get_aabb()));
                children
                    .splitter
                    .insert(node.instance_id(), || Some(Group::of_meshes(nodes, Affine3A::IDENTITY, bounds, make)));
                children.add(node);
            }
            Part::Collision(faces) => {
                let mut collider = CollisionShape3D::new_alloc();
                collider.set_shape(&shapes::trimesh(&faces));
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
