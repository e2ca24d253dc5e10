//! The patches of a grass node on the rendering server.

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::mesh::PrimitiveType;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_ground::grass::patches::Picked;
use strewn_ground::grass::{Density, patch_mesh, patches};
use strewn_ground::page_table::PageTable;
use strewn_scatter::camera::Camera;
use strewn_scatter::stream::Cell;

use crate::convert;
use crate::servers::Anchor;
use crate::servers::meshes::OwnedRid;
use crate::upload::arrays;
use crate::upload::worker::{self, ResourceJob};

/// A patch has the mesh whose index is its ring plus its LOD.
const MESHES: usize = patches::LOD_STARTS.len() * 2 - 1;

/// How the patches are picked and drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub anchor: Anchor,
    pub reach: f64,
    /// The farthest that a blade's tip can be from its root.
    pub blade_length: f32,
}

#[derive(Default)]
pub struct Carpet {
    /// Each patch's instance. They are freed before the meshes.
    instances: BTreeMap<Cell, (OwnedRid, Picked)>,
    /// What the instances were picked for, with the page table's revision.
    picked_for: Option<(Vec<Camera>, Settings, u64)>,
    /// The latest density, and the jobs that make its meshes.
    wanted: Option<(Density, Vec<ResourceJob>)>,
    /// Each with its number of triangles.
    meshes: Vec<(Gd<ArrayMesh>, usize)>,
}

fn mesh_of(index: usize, density: Density) -> Gd<ArrayMesh> {
    let ((positions, triangles), mut mesh) = (patch_mesh(index / 2, index.div_ceil(2), density), ArrayMesh::new_gd());
    mesh.add_surface_from_arrays(
        PrimitiveType::TRIANGLES,
        &arrays::surface(&Mesh { positions, triangles, ..Mesh::default() }, None),
    );
    mesh
}

impl Carpet {
    /// Has the meshes made for `density`, and returns whether they are still to come. The old ones stay until then.
    pub fn update_meshes(&mut self, density: Density, material: &mut Gd<ShaderMaterial>) -> bool {
        if self.wanted.as_ref().is_none_or(|(old, _)| *old != density) {
            // Without a renderer, a mesh can be made only on the main thread, and nothing would show it.
            let jobs = (0..MESHES)
                .filter(|_| worker::has_renderer())
                .map(|index| ResourceJob::start(move || mesh_of(index, density).upcast()));
            self.wanted = Some((density, jobs.collect()));
        }
        let Some((_, jobs)) = self.wanted.as_mut().filter(|(_, jobs)| !jobs.is_empty()) else { return false };
        if jobs.iter().any(ResourceJob::is_running) {
            return true;
        }
        let meshes = jobs.drain(..).filter_map(|job| job.take::<ArrayMesh>());
        let meshes = meshes
            .map(|mesh| (mesh.surface_get_array_index_len(0) as usize / 3, mesh))
            .map(|(triangles, mesh)| (mesh, triangles))
            .collect();
        self.instances.clear();
        (self.meshes, self.picked_for) = (meshes, None);
        material.set_shader_parameter("blades_per_tile", &density.blades_per_tile().to_variant());
        material.set_shader_parameter("width_scale", &density.quality.sqrt().recip().to_variant());
        false
    }

    /// Whether the patches are those that `cameras` need.
    pub fn is_current(&self, cameras: &[Camera], settings: Settings, pages: &PageTable) -> bool {
        self.picked_for.as_ref().is_some_and(|(then, old, revision)| {
            (*old, *revision) == (settings, pages.revision()) && patches::still_serve(then, cameras)
        })
    }

    /// Picks the patches again, and creates and frees those that differ.
    pub fn update(&mut self, cameras: &[Camera], settings: Settings, pages: &PageTable, material: &Gd<ShaderMaterial>) {
        if self
            .picked_for
            .replace((cameras.to_vec(), settings, pages.revision()))
            .is_none_or(|(_, old, _)| old != settings)
        {
            self.instances.clear();
        }
        let Settings { anchor, reach, blade_length } = settings;
        let picked = if anchor.visible { patches::pick(cameras, reach, pages) } else { BTreeMap::new() };
        self.instances.retain(|patch, (_, old)| picked.get(patch) == Some(old));
        let mut server = RenderingServer::singleton();
        for (patch, own @ Picked { lod, heights: [low, high] }) in picked {
            self.instances.entry(patch).or_insert_with(|| {
                let (rect, instance) = (patches::rect_of(patch), server.instance_create());
                let side = rect.size().x as f32;
                // A blade may be rooted a little outside its tile.
                let bounds = strewn_geometry::Aabb { min: Vec3::new(0.0, low, 0.0), max: Vec3::new(side, high, side) }
                    .grown(blade_length + 0.7);
                server.instance_set_base(
                    instance,
                    self.meshes.get(usize::from(patch.ring + lod)).map_or(Rid::Invalid, |(mesh, _)| mesh.get_rid()),
                );
                server.instance_set_custom_aabb(instance, convert::aabb(bounds));
                server.instance_geometry_set_material_override(instance, material.get_rid());
                server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
                server.instance_set_layer_mask(instance, anchor.render_layers);
                server.instance_set_transform(
                    instance,
                    anchor.transform * convert::translation(glam::DVec3::new(rect.min.x, 0.0, rect.min.y)),
                );
                server.instance_set_scenario(instance, anchor.scenario);
                (OwnedRid(instance), own)
            });
        }
    }

    /// How many patches there are, and their triangles.
    pub fn counts(&self) -> (usize, usize) {
        let meshes =
            self.instances.iter().filter_map(|(patch, (_, own))| self.meshes.get(usize::from(patch.ring + own.lod)));
        (self.instances.len(), meshes.map(|(_, triangles)| triangles).sum())
    }
}
