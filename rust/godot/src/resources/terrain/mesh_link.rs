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
use strewn_scatter::terrain::{Fill, Layout, Sheet, Square, Terrain};

use super::{Link, Trouble};
use crate::convert;
use crate::resources::Watch;
use crate::sources::STRIPPED_MESH;

/// So many can be looked at in every frame.
const QUICK_PARTS: usize = 32;

/// One mesh in its place, in the space of the node that has the terrain.
struct Part {
    mesh: Gd<Mesh>,
    transform: Transform3D,
    rect: Rect,
    /// One for each of its first surfaces.
    sheets: Vec<Arc<Sheet>>,
}

/// Under the node that shows it, and its number there.
type Parts = BTreeMap<(InstanceId, usize), Part>;

pub(super) struct MeshLink {
    path: NodePath,
    spacing: f64,
    sea_level: Option<f32>,
    parts: Parts,
    /// Each surface that has been read since the ground was laid out.
    read: BTreeMap<(InstanceId, i32), Arc<Sheet>>,
    /// In the editor, for edits to the meshes themselves.
    watch: Watch,
    /// Looking at many meshes takes no more than a hundredth of the editor's time.
    rests_until: Cell<Option<Instant>>,
}

impl Part {
    fn is_like(&self, other: &Self) -> bool {
        self.mesh == other.mesh && self.transform.approx_eq(&other.transform)
    }

    fn is_over(&self, rect: Rect) -> bool {
        self.rect.grown(0.01).clipped(rect.grown(0.01)).is_some()
    }

    fn next_surface(&self) -> Option<i32> {
        Some(self.sheets.len() as i32).filter(|&surface| surface < self.mesh.get_surface_count())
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

/// What `node` shows, each in the node's own space.
fn meshes_of(node: &Gd<Node3D>) -> Vec<(Transform3D, Gd<Mesh>)> {
    if let Ok(instance) = node.clone().try_cast::<MeshInstance3D>() {
        return instance.get_mesh().map(|mesh| (Transform3D::IDENTITY, mesh)).into_iter().collect();
    }
    let lists = node.is_class("CSGShape3D") || node.is_class("GridMap");
    let list = lists.then(|| node.clone().call("get_meshes", &[]).try_to::<AnyArray>().ok()).flatten();
    let list: Vec<Variant> = list.iter().flat_map(AnyArray::iter_shared).collect();
    list.as_chunks().0.iter().filter_map(|[place, mesh]| place.try_to().ok().zip(mesh.try_to().ok())).collect()
}

impl MeshLink {
    pub fn new(path: NodePath, spacing: f64, sea_level: Option<f32>) -> Self {
        Self {
            path,
            spacing,
            sea_level,
            parts: Parts::new(),
            read: BTreeMap::new(),
            watch: Watch::default(),
            rests_until: Cell::default(),
        }
    }

    fn gather(&self, node: &Gd<Node3D>) -> Result<Parts, Trouble> {
        if self.path.is_empty() {
            return Err(Trouble::Wrong(
                "it has no node. Set node to your ground's mesh, or to a parent of several".into(),
            ));
        }
        let is_placed = node.is_inside_tree() && node.get_global_transform().basis.determinant().is_normal();
        let root = is_placed.then(|| node.get_node_or_null(&self.path)).flatten();
        let mut open = vec![root.ok_or_else(|| Trouble::Late(format!("there is no node at \"{}\"", self.path)))?];
        let (inverse, mut parts) = (node.get_global_transform().affine_inverse(), Parts::new());
        while let Some(next) = open.pop() {
            open.extend(next.get_children().iter_shared());
            let spatial =
                next.try_cast::<Node3D>().ok().filter(|own| own.is_inside_tree() && !own.is_queued_for_deletion());
            let Some(spatial) = spatial else { continue };
            let meshes = meshes_of(&spatial);
            // It is built at the end of its first frame.
            if meshes.is_empty()
                && spatial.is_class("CSGShape3D")
                && spatial.clone().call("is_root_shape", &[]).booleanize()
            {
                return Err(Trouble::Late(format!("the CSG shape \"{}\" has no mesh yet", spatial.get_name())));
            }
            for (number, (place, mesh)) in meshes.into_iter().enumerate() {
                if mesh.is_class("PlaceholderMesh") {
                    return Err(Trouble::Wrong(format!("the node \"{}\" {STRIPPED_MESH}", spatial.get_name())));
                }
                let transform = inverse * spatial.get_global_transform() * place;
                if mesh.get_surface_count() > 0 && transform.is_finite() {
                    let rect = convert::shadow(transform * mesh.get_aabb());
                    parts.insert((spatial.instance_id(), number), Part { mesh, transform, rect, sheets: Vec::new() });
                }
            }
        }
        if parts.is_empty() {
            return Err(Trouble::Late(format!("there is no mesh at or under \"{}\"", self.path)));
        }
        Ok(parts)
    }

    fn ground(&mut self, node: &Gd<Node3D>, touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble> {
        let (mut old, asked) = (std::mem::take(&mut self.parts), touched.clone());
        let edited = std::mem::take(&mut self.watch).has_changed();
        self.read.clear();
        self.parts = self.gather(node)?;
        for (key, part) in &mut self.parts {
            match old.remove(key) {
                Some(last) if last.is_like(part) && !edited => {
                    part.sheets = if asked.iter().any(|&rect| part.is_over(rect)) { Vec::new() } else { last.sheets };
                }
                last => touched.extend(last.map(|last| last.rect).into_iter().chain([part.rect])),
            }
            if Engine::singleton().is_editor_hint() {
                self.watch.add(&part.mesh);
            }
        }
        touched.extend(old.into_values().map(|part| part.rect));
        let area = self.parts.values().map(|part| part.rect).reduce(Rect::union).unwrap_or(Rect::EVERYWHERE);
        let mut layout = Layout::covering(area, self.spacing).map_err(|error| Trouble::Wrong(error.to_string()))?;
        layout.sea_level = self.sea_level;
        Ok(Arc::new(Terrain::supplied(layout)))
    }
}

impl Link for MeshLink {
    fn has_changed(&self, node: &Gd<Node3D>) -> bool {
        let is_same = |now: &Parts| {
            now.len() == self.parts.len() && now.iter().zip(&self.parts).all(|(a, b)| a.0 == b.0 && a.1.is_like(b.1))
        };
        let looks = node.is_inside_tree() && (self.parts.is_empty() || Engine::singleton().is_editor_hint());
        let start = Instant::now();
        if self.watch.has_changed() || !looks || self.rests_until.get().is_some_and(|then| start < then) {
            return self.watch.has_changed();
        }
        let has_changed = !is_same(&self.gather(node).unwrap_or_default());
        let is_slow = !has_changed && self.parts.len() > QUICK_PARTS;
        self.rests_until.set(is_slow.then(|| start + start.elapsed() * 100));
        has_changed
    }

    fn lay_out(&mut self, node: &Gd<Node3D>, touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble> {
        self.ground(node, touched).map_err(|trouble| trouble.of("StrewnMeshTerrain"))
    }

    fn work(&self, square: Square) -> Work {
        let mut over = self.parts.values().filter(|part| part.is_over(square.rect()));
        let vertices = over.find_map(|part| {
            let (surface, mesh) = (part.next_surface()?, part.mesh.clone().try_cast::<ArrayMesh>());
            Some(mesh.map_or(1024, |mesh| mesh.surface_get_array_len(surface)))
        });
        vertices.map_or(Work(Task::Copy, 0), |vertices| Work(Task::Mesh, vertices as usize))
    }

    fn read(&mut self, square: Square) -> Result<Option<Fill>, String> {
        let mut sheets = Vec::new();
        for part in self.parts.values_mut().filter(|part| part.is_over(square.rect())) {
            if let Some(surface) = part.next_surface() {
                // A GridMap has the same mesh in many places, and reading one back from the video card is slow.
                let known = self.read.entry((part.mesh.instance_id(), surface));
                let first = known.or_insert_with(|| part.read(surface));
                part.sheets.push(first.moved(convert::affine(&part.transform)));
                return Ok(None);
            }
            sheets.extend(part.sheets.iter().cloned());
        }
        Ok(Some(Sheet::fill(sheets, square)))
    }
}
