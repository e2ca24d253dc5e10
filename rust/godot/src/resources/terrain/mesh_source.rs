//! Finds the meshes that are a node's ground, and copies each when it is first needed. Workers do the rest.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use godot::builtin::math::ApproxEq;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Engine, Mesh, MeshInstance3D};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Task, Work};
use strewn_scatter::spatial_index::SpatialIndex;
use strewn_scatter::terrain::{Fill, Layout, Sheet, Square, Terrain};

use super::{TerrainError, TerrainSource};
use crate::convert;
use crate::resources::Watch;
use crate::sources::STRIPPED_MESH;

/// Up to this many meshes are polled in every frame.
const ALWAYS_POLLED: usize = 32;

/// One mesh instance, in the space of the node that has the terrain.
struct Instance {
    mesh: Gd<Mesh>,
    transform: Transform3D,
    rect: Rect,
    /// The surfaces that have been read so far.
    surfaces: Vec<Arc<Sheet>>,
}

/// By the node that shows the mesh, and the mesh's number in that node.
type Instances = BTreeMap<(InstanceId, usize), Instance>;

pub(super) struct MeshSource {
    path: NodePath,
    spacing: f64,
    sea_level: Option<f32>,
    /// The node at `path`, and its transform in the space of the node that has the terrain, at the last layout.
    root: Option<(InstanceId, Transform3D)>,
    instances: Instances,
    /// The keys of `instances`, by position.
    index: SpatialIndex<(InstanceId, usize)>,
    /// Each surface that has been read since the ground was laid out.
    read: BTreeMap<(InstanceId, i32), Arc<Sheet>>,
    /// In the editor, for edits to the meshes themselves.
    watch: Watch,
    /// Limits the polling of many meshes to a hundredth of the editor's time.
    next_poll: Cell<Option<Instant>>,
}

impl Instance {
    fn is_like(&self, other: &Self) -> bool {
        self.mesh == other.mesh && self.transform.approx_eq(&other.transform)
    }

    fn is_over(&self, rect: Rect) -> bool {
        self.rect.grown(0.01).clipped(rect.grown(0.01)).is_some()
    }

    fn next_surface(&self) -> Option<i32> {
        Some(self.surfaces.len() as i32).filter(|&surface| surface < self.mesh.get_surface_count())
    }

    fn read(&self, surface: i32) -> Arc<Sheet> {
        let kind = self.mesh.clone().try_cast::<ArrayMesh>().map(|mesh| mesh.surface_get_primitive_type(surface));
        let kind = kind.unwrap_or(PrimitiveType::TRIANGLES);
        let arrays = self.mesh.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
        let positions = array(ArrayType::VERTEX).try_to::<PackedVector3Array>().unwrap_or_default();
        let indices = array(ArrayType::INDEX).try_to::<PackedInt32Array>().ok().filter(|indices| !indices.is_empty());
        let indices = match kind {
            PrimitiveType::TRIANGLES => indices.map(|indices| indices.to_vec()),
            PrimitiveType::TRIANGLE_STRIP => {
                let strip = indices.map_or_else(|| (0..positions.len() as i32).collect(), |indices| indices.to_vec());
                Some(strip.windows(3).flatten().copied().collect())
            }
            _ => Some(Vec::new()),
        };
        let positions = positions.as_slice().iter().copied().map(convert::vec3).collect();
        Sheet::new(positions, indices, convert::affine(&self.transform))
    }
}

/// The meshes that `node` shows, each with its transform in the node's space.
pub fn meshes_of(node: &Gd<Node3D>) -> Vec<(Transform3D, Gd<Mesh>)> {
    if let Ok(instance) = node.clone().try_cast::<MeshInstance3D>() {
        return instance.get_mesh().map(|mesh| (Transform3D::IDENTITY, mesh)).into_iter().collect();
    }
    let lists = node.is_class("CSGShape3D") || node.is_class("GridMap");
    let list = lists.then(|| node.clone().call("get_meshes", &[]).try_to::<AnyArray>().ok()).flatten();
    let list: Vec<Variant> = list.iter().flat_map(AnyArray::iter_shared).collect();
    list.as_chunks().0.iter().filter_map(|[place, mesh]| place.try_to().ok().zip(mesh.try_to().ok())).collect()
}

impl MeshSource {
    pub fn new(path: NodePath, spacing: f64, sea_level: Option<f32>) -> Self {
        Self {
            path,
            spacing,
            sea_level,
            root: None,
            instances: Instances::new(),
            index: SpatialIndex::default(),
            read: BTreeMap::new(),
            watch: Watch::default(),
            next_poll: Cell::default(),
        }
    }

    fn find_root(&self, node: &Gd<Node3D>) -> Option<Gd<Node>> {
        let is_placed = node.is_inside_tree() && node.get_global_transform().basis.determinant().is_normal();
        (is_placed && !self.path.is_empty()).then(|| node.get_node_or_null(&self.path))?
    }

    fn locate_root(&self, node: &Gd<Node3D>) -> Option<(InstanceId, Transform3D)> {
        let root = self.find_root(node)?;
        let spatial = root.clone().try_cast::<Node3D>().ok().filter(|root| root.is_inside_tree());
        let global = spatial.map_or(Transform3D::IDENTITY, |root| root.get_global_transform());
        let relative = node.get_global_transform().affine_inverse() * global;
        Some((root.instance_id(), if relative.is_finite() { relative } else { Transform3D::IDENTITY }))
    }

    fn keys_over(&self, square: Square) -> impl Iterator<Item = (InstanceId, usize)> + use<> {
        self.index.touching(square.rect().grown(0.02)).into_iter().copied().collect::<Vec<_>>().into_iter()
    }

    fn gather(&self, node: &Gd<Node3D>) -> Result<Instances, TerrainError> {
        if self.path.is_empty() {
            return Err(TerrainError::Invalid(
                "it has no node. Set node to your ground's mesh, or to a parent of several".into(),
            ));
        }
        let root = self.find_root(node);
        let mut open =
            vec![root.ok_or_else(|| TerrainError::Pending(format!("there is no node at \"{}\"", self.path)))?];
        let (inverse, mut instances) = (node.get_global_transform().affine_inverse(), Instances::new());
        while let Some(next) = open.pop() {
            open.extend(next.get_children().iter_shared());
            let spatial =
                next.try_cast::<Node3D>().ok().filter(|own| own.is_inside_tree() && !own.is_queued_for_deletion());
            let Some(spatial) = spatial else { continue };
            let meshes = meshes_of(&spatial);
            // Godot builds a CSG mesh at the end of the shape's first frame.
            if meshes.is_empty()
                && spatial.is_class("CSGShape3D")
                && spatial.clone().call("is_root_shape", &[]).booleanize()
            {
                return Err(TerrainError::Pending(format!("the CSG shape \"{}\" has no mesh yet", spatial.get_name())));
            }
            for (number, (place, mesh)) in meshes.into_iter().enumerate() {
                if mesh.is_class("PlaceholderMesh") {
                    return Err(TerrainError::Invalid(format!("the node \"{}\" {STRIPPED_MESH}", spatial.get_name())));
                }
                let transform = inverse * spatial.get_global_transform() * place;
                if mesh.get_surface_count() > 0 && transform.is_finite() {
                    let rect = convert::shadow(transform * mesh.get_aabb());
                    instances.insert(
                        (spatial.instance_id(), number),
                        Instance { mesh, transform, rect, surfaces: Vec::new() },
                    );
                }
            }
        }
        if instances.is_empty() {
            return Err(TerrainError::Pending(format!("there is no mesh at or under \"{}\"", self.path)));
        }
        Ok(instances)
    }

    fn ground(&mut self, node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        let (mut old, asked) = (std::mem::take(&mut self.instances), edited.clone());
        let has_edited_mesh = std::mem::take(&mut self.watch).has_changed();
        self.read.clear();
        (self.root, self.index) = (self.locate_root(node), SpatialIndex::default());
        self.instances = self.gather(node)?;
        self.instances.iter().zip(0..).for_each(|((&key, instance), id)| self.index.insert(id, instance.rect, key));
        for (key, instance) in &mut self.instances {
            match old.remove(key) {
                Some(last) if last.is_like(instance) && !has_edited_mesh => {
                    instance.surfaces =
                        if asked.iter().any(|&rect| instance.is_over(rect)) { Vec::new() } else { last.surfaces };
                }
                last => edited.extend(last.map(|last| last.rect).into_iter().chain([instance.rect])),
            }
            if Engine::singleton().is_editor_hint() {
                self.watch.add(&instance.mesh);
            }
        }
        edited.extend(old.into_values().map(|instance| instance.rect));
        let area =
            self.instances.values().map(|instance| instance.rect).reduce(Rect::union).unwrap_or(Rect::EVERYWHERE);
        let mut layout =
            Layout::covering(area, self.spacing).map_err(|error| TerrainError::Invalid(error.to_string()))?;
        layout.sea_level = self.sea_level;
        Ok(Arc::new(Terrain::supplied(layout)))
    }
}

impl TerrainSource for MeshSource {
    fn can_be_reshaped(&self) -> bool {
        false
    }

    fn fits(&self, node: &Gd<Node3D>) -> bool {
        match (self.root, self.locate_root(node)) {
            (Some(own), Some(other)) => own.0 == other.0 && own.1.approx_eq(&other.1),
            (own, other) => own == other,
        }
    }

    fn has_changed(&self, node: &Gd<Node3D>) -> bool {
        let is_same = |now: &Instances| {
            now.len() == self.instances.len()
                && now.iter().zip(&self.instances).all(|(a, b)| a.0 == b.0 && a.1.is_like(b.1))
        };
        let polls = node.is_inside_tree() && (self.instances.is_empty() || Engine::singleton().is_editor_hint());
        let start = Instant::now();
        if self.watch.has_changed() || polls && !self.fits(node) {
            return true;
        } else if !polls || self.next_poll.get().is_some_and(|then| start < then) {
            return false;
        }
        let has_changed = !is_same(&self.gather(node).unwrap_or_default());
        let is_slow = !has_changed && self.instances.len() > ALWAYS_POLLED;
        self.next_poll.set(is_slow.then(|| start + start.elapsed() * 100));
        has_changed
    }

    fn lay_out(&mut self, node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        self.ground(node, edited).map_err(|error| error.of("StrewnMeshTerrain"))
    }

    fn work(&self, square: Square) -> Work {
        let vertices = self.keys_over(square).map(|key| &self.instances[&key]).find_map(|instance| {
            let (surface, mesh) = (instance.next_surface()?, instance.mesh.clone().try_cast::<ArrayMesh>());
            Some(mesh.map_or(1024, |mesh| mesh.surface_get_array_len(surface)))
        });
        vertices.map_or(Work(Task::Copy, 0), |vertices| Work(Task::Mesh, vertices as usize))
    }

    fn read(&mut self, square: Square) -> Result<Option<Fill>, String> {
        let mut surfaces = Vec::new();
        for key in self.keys_over(square) {
            let instance = self.instances.get_mut(&key).expect("the index is built from the parts");
            if let Some(surface) = instance.next_surface() {
                // A GridMap has the same mesh in many places, and reading one back from the video card is slow.
                let known = self.read.entry((instance.mesh.instance_id(), surface));
                let first = known.or_insert_with(|| instance.read(surface));
                instance.surfaces.push(first.moved(convert::affine(&instance.transform)));
                return Ok(None);
            }
            surfaces.extend(instance.surfaces.iter().cloned());
        }
        Ok(Some(Sheet::fill(surfaces, square)))
    }
}
