//! Gathers the surfaces, LODs and collision shapes of a Mesh or a PackedScene.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{Area3D, ArrayMesh, CollisionShape3D, Material, Mesh, MeshInstance3D, Shape3D, Skeleton3D};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::imported_lods;
use super::materials::{has_instance_uniforms, needs_own_node};
use super::primitive::{self, Primitive};
use super::surface::{OwnNode, Source, Surface};
use crate::convert;
use crate::sources::STRIPPED_MESH;

const MOST_TRIANGLES: usize = 500_000;
const MOST_MATERIALS: usize = 64;
/// The most LODs that a model is drawn with.
pub const MOST_LEVELS: usize = 6;
/// The farthest that a vertex may be from the model's origin, in metres.
pub const FARTHEST: f32 = 1000.0;

/// One mesh of a scene.
struct Part {
    mesh: Gd<Mesh>,
    transform: Transform3D,
    /// One for each surface.
    materials: Vec<Option<Gd<Material>>>,
    overlay: Option<Gd<Material>>,
    /// Its instance uniforms, by name.
    uniforms: VarDictionary,
    /// Where each of its skin's binds takes a vertex.
    skin: Vec<Affine3A>,
    /// The number after `LOD` at the end of its name, or of an ancestor's.
    named_level: Option<u32>,
    /// Its visibility range.
    range: std::ops::Range<f32>,
}

#[derive(Default)]
pub struct Content {
    /// The surfaces of each of its own LODs, finest first. There is at least one.
    pub levels: Vec<Vec<Surface>>,
    /// Where each of those ends, if its visibility ranges say so.
    pub reaches: Vec<f32>,
    pub shapes: Vec<(Gd<Shape3D>, Affine3A)>,
    /// By name, each from the first node that has it.
    pub instance_uniforms: VarDictionary,
    parts: Vec<Part>,
}

pub fn check(source: &Gd<Resource>) -> Result<(), String> {
    let is_model = source.is_class("Mesh") || source.is_class("PackedScene");
    is_model
        .then_some(())
        .ok_or_else(|| format!("source cannot be a {}: it must be a Mesh or a PackedScene", source.get_class()))
}

pub fn read(source: &Gd<Resource>, transform: Transform3D) -> Result<Content, String> {
    check(source)?;
    let (mut content, name) = (Content::default(), source.get_path().get_file());
    if let Ok(mesh) = source.clone().try_cast::<Mesh>() {
        let materials = (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_material(surface)).collect();
        let ((overlay, uniforms, skin, named_level), range) = (Default::default(), 0.0..f32::INFINITY);
        content.parts.push(Part { mesh, transform, materials, overlay, uniforms, skin, named_level, range });
    } else if let Some(root) = Some(source.clone().cast::<PackedScene>())
        .filter(|scene| scene.can_instantiate())
        .and_then(|scene| scene.instantiate())
    {
        content.add_node(&root, transform, true, None);
        root.free();
    }
    if content.parts.iter().any(|part| part.mesh.is_class("PlaceholderMesh")) {
        return Err(format!("the model \"{name}\" {STRIPPED_MESH}"));
    }
    content.sort_into_levels();
    content
        .levels
        .iter()
        .try_for_each(|level| check_level(level).map_err(|error| format!("the model \"{name}\" {error}")))?;
    Ok(content)
}

fn check_level(surfaces: &[Surface]) -> Result<(), String> {
    let (triangles, materials) = (surfaces.iter().map(|surface| surface.indices.len() / 3).sum(), surfaces.len());
    if !(1..=MOST_TRIANGLES).contains(&triangles) || materials > MOST_MATERIALS {
        let limit = format!("it must have from 1 to {MOST_TRIANGLES} triangles, and up to {MOST_MATERIALS} materials");
        return Err(format!("has {triangles} triangles in {materials} materials: {limit}"));
    }
    let is_near = surfaces.iter().flat_map(|surface| &surface.positions).all(|at| at.length() < FARTHEST);
    is_near.then_some(()).ok_or_else(|| format!("reaches more than {FARTHEST} m from its origin. Lower its scale"))
}

/// The number in a name such as `Rock_LOD1`, `rock.lod2` or `LOD_0`.
fn level_in(name: &str) -> Option<u32> {
    let name = name.to_lowercase();
    let (before, number) = name.rsplit_once("lod")?;
    number.trim_start_matches('_').parse().ok().filter(|_| !before.ends_with(char::is_alphabetic))
}

/// The transform of each bind of a skinned mesh, with its skeleton as the scene has posed it.
fn skin_of(part: &Gd<MeshInstance3D>) -> Option<Vec<Affine3A>> {
    let path = Some(part.get_skeleton_path()).filter(|path| !path.is_empty() && !path.is_absolute())?;
    let mut skeleton = part.get_node_or_null(&path)?.try_cast::<Skeleton3D>().ok()?;
    let skin = part.get_skin().or_else(|| skeleton.create_skin_from_rest_transforms())?;
    let bind = |bind: i32| {
        let name = skin.get_bind_name(bind);
        let bone = if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name.to_string()) };
        let is_bone = |bone: &i32| (0..skeleton.get_bone_count()).contains(bone);
        let lineage = std::iter::successors(Some(bone).filter(is_bone), |&bone| {
            Some(skeleton.get_bone_parent(bone)).filter(is_bone)
        });
        convert::affine(&lineage.fold(skin.get_bind_pose(bind), |inner, bone| skeleton.get_bone_pose(bone) * inner))
    };
    Some((0..skin.get_bind_count()).map(bind).collect())
}

/// The surfaces of `parts`, joined by material. With the model's instance `uniforms`, they remember the nodes that their materials need.
/// An overlay is a copy of its surfaces.
fn joined_surfaces(parts: &[&Part], uniforms: Option<&VarDictionary>) -> Vec<Surface> {
    let (mut surfaces, mut imported, mut needs) = (Vec::<Surface>::new(), BTreeMap::new(), BTreeMap::new());
    let mut own_node = |part: &Part, material: &Gd<Material>| {
        let shared = uniforms?;
        let [space, own_uniforms] = *needs
            .entry(material.instance_id())
            .or_insert_with(|| [needs_own_node(material), has_instance_uniforms(material)]);
        let transform = if space { convert::affine(&part.transform) } else { Affine3A::IDENTITY };
        let node = OwnNode { transform, uniforms: if own_uniforms { &part.uniforms } else { shared }.clone() };
        (!transform.abs_diff_eq(Affine3A::IDENTITY, 1e-5) || node.uniforms != *shared).then_some(node)
    };
    for part in parts.iter().filter(|part| part.transform.basis.determinant() != 0.0) {
        let array_mesh = part.mesh.clone().try_cast::<ArrayMesh>().ok();
        for (surface, material) in (0..).zip(&part.materials) {
            let (kind, format) = array_mesh.as_ref().map_or_else(
                || (primitive::of_other(&part.mesh, surface), 0),
                |mesh| (mesh.surface_get_primitive_type(surface), mesh.surface_get_format(surface).ord()),
            );
            let lods = (imported.entry((part.mesh.instance_id(), surface)))
                .or_insert_with(|| imported_lods::of(array_mesh.clone(), surface));
            let source = Source { arrays: part.mesh.surface_get_arrays(surface), kind, format, lods: lods.clone() };
            for material in [material.clone()].into_iter().chain(part.overlay.clone().map(Some)) {
                let (node, mut new) = (material.as_ref().and_then(|own| own_node(part, own)), Surface::new(material));
                new.primitive = Primitive::of(kind);
                let is_same = |own: &Surface| (&own.material, own.primitive) == (&new.material, new.primitive);
                let place = surfaces.iter().position(is_same).unwrap_or(surfaces.len());
                surfaces.extend((place == surfaces.len()).then_some(new));
                surfaces[place].add(&source, node, &part.skin, &convert::affine(&part.transform));
                let draw_calls = || surfaces.iter().map(|own| own.nodes.len()).sum::<usize>();
                if uniforms.is_some() && draw_calls() > MOST_MATERIALS {
                    return joined_surfaces(parts, None);
                }
            }
        }
    }
    surfaces.retain(|surface| !surface.is_empty());
    surfaces
}

impl Content {
    fn add_node(
        &mut self,
        node: &Gd<Node>,
        mut transform: Transform3D,
        mut is_visible: bool,
        named_level: Option<u32>,
    ) {
        let own_level = level_in(&node.get_name().to_string());
        if let Ok(spatial) = node.clone().try_cast::<Node3D>() {
            // Artists hide a file's coarser LODs.
            let is_shown = spatial.is_visible() || own_level.is_some_and(|level| level > 0);
            (transform, is_visible) = (transform * spatial.get_transform(), is_visible && is_shown);
        }
        let is_seen = |part: &Gd<MeshInstance3D>| part.get_cast_shadows_setting() != ShadowCastingSetting::SHADOWS_ONLY;
        let named_level = own_level.or(named_level);
        if let Some(part) = node.clone().try_cast::<MeshInstance3D>().ok().filter(|part| is_visible && is_seen(part)) {
            self.add_part(&part, transform, named_level);
        }
        let is_solid = |part: &Gd<CollisionShape3D>| {
            !part.is_disabled() && part.get_parent().is_none_or(|body| body.try_cast::<Area3D>().is_err())
        };
        let shape = node.clone().try_cast::<CollisionShape3D>().ok().filter(is_solid).and_then(|part| part.get_shape());
        self.shapes.extend(shape.map(|shape| (shape, convert::affine(&transform))));
        node.get_children().iter_shared().for_each(|child| self.add_node(&child, transform, is_visible, named_level));
    }

    fn add_part(&mut self, node: &Gd<MeshInstance3D>, transform: Transform3D, named_level: Option<u32>) {
        let Some(mesh) = node.get_mesh() else { return };
        let mut uniforms = VarDictionary::new();
        for property in node.get_property_list().iter_shared().map(|property| property.at("name").to_string()) {
            let uniform = property.strip_prefix("instance_shader_parameters/").map(|name| (name, node.get(&property)));
            uniform
                .into_iter()
                .filter(|(_, value)| !value.is_nil())
                .for_each(|(name, value)| uniforms.set(name, &value));
        }
        self.instance_uniforms.extend_dictionary(&uniforms, false);
        let end = Some(node.get_visibility_range_end()).filter(|&end| end > 0.0).unwrap_or(f32::INFINITY);
        self.parts.push(Part {
            materials: (0..mesh.get_surface_count()).map(|surface| node.get_active_material(surface)).collect(),
            mesh,
            transform,
            overlay: node.get_material_overlay(),
            uniforms,
            skin: skin_of(node).unwrap_or_default(),
            named_level,
            range: node.get_visibility_range_begin()..end,
        });
    }

    /// Goes by visibility ranges if any starts past 0, and otherwise by names. A part that has neither is in every LOD.
    fn sort_into_levels(&mut self) {
        let parts = std::mem::take(&mut self.parts);
        let joined = |is_in: &dyn Fn(&Part) -> bool| {
            joined_surfaces(&Vec::from_iter(parts.iter().filter(|part| is_in(part))), Some(&self.instance_uniforms))
        };
        let mut starts: Vec<f32> = parts.iter().map(|part| part.range.start).collect();
        starts.sort_by(f32::total_cmp);
        starts.dedup();
        starts.truncate(MOST_LEVELS);
        let numbers: BTreeSet<u32> = parts.iter().filter_map(|part| part.named_level).collect();
        if starts.len() > 1 {
            // Ranges may overlap, to fade.
            let ends = starts[1..].iter().copied().chain([starts[starts.len() - 1] * 2.0]);
            let middles = starts.iter().zip(ends).map(|(start, end)| start.midpoint(end));
            let shown_at = |at: f32| {
                joined(&|part| {
                    part.range.contains(&at) || part.range.start <= at && starts.last() == Some(&part.range.start)
                })
            };
            self.levels = middles.map(shown_at).collect();
            self.reaches = starts[1..].to_vec();
        } else if numbers.len() > 1 {
            let named = |&number: &u32| joined(&|part| part.named_level.is_none_or(|own| own == number));
            self.levels = numbers.iter().take(MOST_LEVELS).map(named).collect();
        }
        if self.levels.is_empty() || self.levels.iter().any(|level| level.iter().all(|own| own.indices.is_empty())) {
            let first = starts.first().copied();
            (self.levels, self.reaches) = (vec![joined(&|part| Some(part.range.start) == first)], Vec::new());
        }
    }
}
