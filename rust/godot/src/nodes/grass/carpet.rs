//! The patches of a grass node on the rendering server.

use glam::Vec3;
use godot::classes::mesh::PrimitiveType;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use strewn_geometry::Mesh;
use strewn_ground::grass::patches::Picked;
use strewn_ground::grass::{Density, patch_mesh, patches};
use strewn_ground::page_table::PageTable;
use strewn_scatter::batching::{Role, Summary};
use strewn_scatter::camera::Camera;
use strewn_scatter::stream::Cell;

use crate::convert;
use crate::servers::Anchor;
use crate::servers::meshes::{OwnedRid, Teleporter};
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
    instances: FxHashMap<Cell, (OwnedRid, Picked)>,
    /// Hidden instances, for the next patches.
    spare: Vec<OwnedRid>,
    teleporter: Teleporter,
    /// What the instances were picked for, with the revision of the pages' grass.
    picked_for: Option<(Vec<Camera>, Settings, u64)>,
    /// The latest density, and the jobs that make its meshes.
    wanted: Option<(Density, Vec<ResourceJob>)>,
    /// Each with its RID and its number of triangles.
    meshes: Vec<(Gd<ArrayMesh>, Rid, usize)>,
}

fn mesh_of(index: usize, density: Density) -> Gd<ArrayMesh> {
    let ((positions, triangles), mut mesh) = (patch_mesh(index / 2, index.div_ceil(2), density), ArrayMesh::new_gd());
    mesh.add_surface_from_arrays(
        PrimitiveType::TRIANGLES,
        &arrays::surface(&Mesh { positions, triangles, ..Mesh::default() }, None),
    );
    mesh
}

fn new_instance(anchor: &Anchor, material: &Gd<ShaderMaterial>) -> OwnedRid {
    let mut server = RenderingServer::singleton();
    let instance = server.instance_create();
    server.instance_geometry_set_material_override(instance, material.get_rid());
    server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
    server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
    server.instance_set_layer_mask(instance, anchor.render_layers);
    server.instance_set_scenario(instance, anchor.scenario);
    OwnedRid(instance)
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
            .map(|mesh| (mesh.clone(), mesh.get_rid(), mesh.surface_get_array_index_len(0) as usize / 3))
            .collect();
        (self.instances, self.spare) = Default::default();
        (self.meshes, self.picked_for) = (meshes, None);
        material.set_shader_parameter("blades_per_tile", &density.blades_per_tile().to_variant());
        material.set_shader_parameter("width_scale", &density.quality.sqrt().recip().to_variant());
        false
    }

    /// Whether the patches are those that `cameras` need.
    pub fn is_current(&self, cameras: &[Camera], settings: Settings, pages: &PageTable) -> bool {
        self.picked_for.as_ref().is_some_and(|(then, old, revision)| {
            *old == settings
                && patches::still_serve(then, cameras)
                && !patches::have_changed(then, settings.reach, pages, *revision)
        })
    }

    /// Picks the patches again, and gives each that differs an instance.
    pub fn update(&mut self, cameras: &[Camera], settings: Settings, pages: &PageTable, material: &Gd<ShaderMaterial>) {
        let cameras = &patches::ahead(self.picked_for.as_ref().map_or(&[], |(then, ..)| then), cameras);
        let old = self.picked_for.replace((cameras.clone(), settings, pages.grass_changes().revision()));
        if old.is_none_or(|(_, old, _)| old != settings) {
            (self.instances, self.spare) = Default::default();
        }
        let Settings { anchor, reach, blade_length } = settings;
        let mut picked = if anchor.visible { patches::pick(cameras, reach, pages) } else { FxHashMap::default() };
        let unwanted = self.instances.extract_if(|patch, (_, old)| picked.get(patch) != Some(old));
        let (mut unwanted, mut server): (Vec<_>, _) =
            (unwanted.map(|(_, (instance, _))| instance).collect(), RenderingServer::singleton());
        picked.retain(|patch, _| !self.instances.contains_key(patch));
        for (patch, own @ Picked { lod, heights: [low, high] }) in picked {
            let spare = || self.spare.pop().inspect(|instance| server.instance_set_visible(instance.0, true));
            let instance = unwanted.pop().or_else(spare).unwrap_or_else(|| new_instance(&anchor, material));
            let rect = patches::rect_of(patch);
            let side = rect.size().x as f32;
            // A blade may be rooted a little outside its tile.
            let bounds = strewn_geometry::Aabb { min: Vec3::new(0.0, low, 0.0), max: Vec3::new(side, high, side) };
            let mesh = self.meshes.get(usize::from(patch.ring + lod)).map_or(Rid::Invalid, |&(_, mesh, _)| mesh);
            let corner = convert::translation(glam::DVec3::new(rect.min.x, 0.0, rect.min.y));
            server.instance_set_base(instance.0, mesh);
            server.instance_set_custom_aabb(instance.0, convert::aabb(bounds.grown(blade_length + 0.7)));
            server.instance_set_transform(instance.0, anchor.transform * corner);
            self.teleporter.teleport(instance.0);
            self.instances.insert(patch, (instance, own));
        }
        unwanted.iter().for_each(|instance| server.instance_set_visible(instance.0, false));
        self.spare.append(&mut unwanted);
    }

    /// Each patch, for estimating what a view costs.
    pub fn summaries(&self) -> Vec<Summary> {
        let summary = |(&patch, (_, own)): (&Cell, &(OwnedRid, Picked))| {
            let (rect, &(.., triangles)) =
                (patches::rect_of(patch), self.meshes.get(usize::from(patch.ring + own.lod))?);
            let bounds = strewn_geometry::Aabb { min: Vec3::ZERO, max: Vec3::splat(rect.size().x as f32) };
            Some(Summary::of_mesh(glam::DVec3::new(rect.min.x, 0.0, rect.min.y), bounds, triangles, Role::Seen))
        };
        self.instances.iter().filter_map(summary).collect()
    }

    /// How many patches there are, and their triangles.
    pub fn counts(&self) -> (usize, usize) {
        let meshes =
            self.instances.iter().filter_map(|(patch, (_, own))| self.meshes.get(usize::from(patch.ring + own.lod)));
        (self.instances.len(), meshes.map(|(.., triangles)| triangles).sum())
    }
}
