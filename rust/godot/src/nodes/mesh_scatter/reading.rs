//! Finds the meshes that a `StrewnMeshScatter3D` grows on, and takes their buffers from the rendering server, a surface in each step.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::rendering_server::{ArrayFormat, PrimitiveType};
use godot::classes::{GeometryInstance3D, Mesh, MultiMeshInstance3D, RenderingServer};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use strewn_runtime::{Task, Work};
use strewn_scatter::hosts::PackedSurface;

use crate::convert;
use crate::nodes::merging::is_seen_unmerged;
use crate::resources::meshes_of;
use crate::upload::{StrewnPiece, crowds};

/// A buffer that workers read where it is.
struct SharedBytes(PackedByteArray);

#[allow(unsafe_code, reason = "gdext's packed arrays are not Send or Sync")]
// SAFETY: Godot counts a packed array's references atomically, and copies it before any write. This one is only read.
unsafe impl Send for SharedBytes {}
#[allow(unsafe_code, reason = "gdext's packed arrays are not Send or Sync")]
// SAFETY: As above.
unsafe impl Sync for SharedBytes {}

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        self.0.as_slice()
    }
}

/// Each mesh at or under a node, with its global transform.
pub type Instances = Vec<(Gd<Mesh>, Transform3D)>;

/// Those of `root` and its descendants that are seen from close by, and the nodes among them that build their own meshes. None while
/// one is still being built.
pub fn instances(root: &Gd<Node3D>) -> Option<(Instances, Vec<Gd<Node3D>>)> {
    let (mut open, mut found, mut builders) = (vec![root.clone()], Vec::new(), Vec::new());
    while let Some(node) = open.pop() {
        if node.has_signal("built") && node.has_method("is_built") {
            node.clone().call("is_built", &[]).booleanize().then(|| builders.push(node.clone()))?;
        }
        let children = node.get_children_ex().include_internal(true).done();
        let children = children.iter_shared().filter_map(|own| own.try_cast::<Node3D>().ok());
        open.extend(children.filter(|own| is_seen_unmerged(own) && !own.is_queued_for_deletion()));
        let is_stand_in = |own: Gd<GeometryInstance3D>| {
            !StrewnPiece::is_first_level(&own) || own.get_cast_shadows_setting() == ShadowCastingSetting::SHADOWS_ONLY
        };
        if node.clone().try_cast().is_ok_and(is_stand_in) {
            continue;
        }
        let mut own = meshes_of(&node);
        // Godot builds a CSG mesh at the end of the shape's first frame.
        (!(own.is_empty() && node.is_class("CSGShape3D") && node.clone().call("is_root_shape", &[]).booleanize()))
            .then_some(())?;
        if let Some(copies) = node.clone().try_cast::<MultiMeshInstance3D>().ok().and_then(|own| own.get_multimesh()) {
            let transforms = crowds::transforms(&copies).unwrap_or_default();
            own.extend(transforms.iter().filter_map(|place| Some((convert::transform(place), copies.get_mesh()?))));
        }
        found.extend(
            own.into_iter()
                .map(|(place, mesh)| (mesh, node.get_global_transform() * place))
                .filter(|own| own.1.is_finite()),
        );
    }
    Some((found, builders))
}

/// None unless it has triangles in three dimensions.
fn packed(mesh: &Gd<Mesh>, surface: i32) -> Option<PackedSurface> {
    let data = RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface);
    let number = |key: &str| data.get(key).and_then(|own| own.try_to::<i64>().ok()).unwrap_or(0);
    let has = |flag: ArrayFormat| number("format") as u64 & flag.ord() != 0;
    let bytes = |key: &str| Box::new(SharedBytes(data.get(key).and_then(|own| own.try_to().ok()).unwrap_or_default()));
    let is_solid =
        number("primitive") == i64::from(PrimitiveType::TRIANGLES.ord()) && !has(ArrayFormat::FLAG_USE_2D_VERTICES);
    Some(PackedSurface {
        vertices: bytes("vertex_data"),
        colors: bytes(if has(ArrayFormat::COLOR) { "attribute_data" } else { "" }),
        indices: bytes("index_data"),
        counts: ["vertex_count", "index_count"].map(|key| number(key) as usize),
        is_compressed: has(ArrayFormat::FLAG_COMPRESS_ATTRIBUTES),
        bounds: convert::bounds(data.get("aabb")?.try_to().ok().filter(|own: &Aabb| own.is_finite() && is_solid)?),
    })
}

/// The reading of some meshes, in progress.
pub struct Reading {
    /// Each mesh's transform into the host's space.
    instances: Vec<(Gd<Mesh>, Affine3A)>,
    unread: Vec<(Gd<Mesh>, i32)>,
    read: BTreeMap<InstanceId, Vec<Arc<PackedSurface>>>,
}

impl Reading {
    /// `to_host` leads from global space.
    pub fn new(instances: &Instances, to_host: Transform3D) -> Self {
        let meshes: BTreeMap<_, _> = instances.iter().map(|(mesh, _)| (mesh.instance_id(), mesh)).collect();
        let solid = meshes.into_values().filter(|mesh| !mesh.is_class("PlaceholderMesh"));
        Self {
            unread: solid
                .flat_map(|mesh| (0..mesh.get_surface_count()).map(|surface| (mesh.clone(), surface)))
                .collect(),
            instances: instances
                .iter()
                .map(|(mesh, transform)| (mesh.clone(), convert::affine(&(to_host * *transform))))
                .collect(),
            read: BTreeMap::new(),
        }
    }

    /// The next [`Self::step`], if there is one.
    pub fn work(&self) -> Option<Work> {
        self.unread.last().map(|_| Work(Task::Download, 1))
    }

    pub fn step(&mut self) {
        let Some((mesh, surface)) = self.unread.pop() else { return };
        let surface = (surface < mesh.get_surface_count()).then(|| packed(&mesh, surface)).flatten();
        self.read.entry(mesh.instance_id()).or_default().extend(surface.map(Arc::new));
    }

    /// Every surface that has been read, once for each of its instances.
    pub fn surfaces(&self) -> Vec<(Arc<PackedSurface>, Affine3A)> {
        let own = |(mesh, transform): &(Gd<Mesh>, Affine3A)| {
            let transform = *transform;
            self.read.get(&mesh.instance_id()).into_iter().flatten().map(move |surface| (surface.clone(), transform))
        };
        self.instances.iter().flat_map(own).collect()
    }
}
