//! The nodes that show some rooms, and those that keep scatter out of them.

use std::collections::BTreeMap;

use godot::classes::light_3d::Param;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    ArrayMesh, CollisionShape3D, ConcavePolygonShape3D, Geometry2D, Material, MeshInstance3D, OmniLight3D, StaticBody3D,
};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_kits::rooms::Design;

use super::{Look, arrays, panels};
use crate::convert;
use crate::nodes::StrewnKeepOut3D;

/// The nodes of one design. `root` holds the others, and a body.
pub struct RoomNodes {
    pub root: Gd<Node3D>,
    pub shell: Gd<MeshInstance3D>,
    pub lamps: Vec<Gd<OmniLight3D>>,
}

/// A material's mesh as it is drawn, or None if it is empty. The material has the colour, so the vertices have none.
pub fn drawn(surface: &Mesh) -> Option<Mesh> {
    (!surface.triangles.is_empty()).then(|| Mesh { colors: Vec::new(), ..surface.clone() })
}

/// `surfaces` has a mesh for each of the design's materials.
pub fn nodes(design: &Design, surfaces: &[Mesh], materials: &BTreeMap<String, Gd<Material>>, layer: u32) -> RoomNodes {
    let (mut root, mut mesh, mut usual) = (Node3D::new_alloc(), ArrayMesh::new_gd(), None);
    for (index, (name, surface)) in
        (0..).zip(design.material_names().zip(surfaces).filter_map(|(name, own)| Some((name, drawn(own)?))))
    {
        let plain = || panels::material(&Default::default(), &Look::Panels.shader()).upcast::<Material>();
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays::surface(&surface, None));
        mesh.surface_set_name(index, name);
        mesh.surface_set_material(index, materials.get(name).unwrap_or_else(|| usual.get_or_insert_with(plain)));
    }
    let (mut shown, mut body, mut collider) =
        (MeshInstance3D::new_alloc(), StaticBody3D::new_alloc(), CollisionShape3D::new_alloc());
    let corners: Vec<Vector3> =
        surfaces.iter().flat_map(Mesh::faces).flat_map(convert::flipped).map(convert::vector3).collect();
    let mut shape = ConcavePolygonShape3D::new_gd();
    shape.set_faces(&corners.into());
    collider.set_shape(&shape);
    body.set_collision_layer(layer);
    body.add_child(&collider);
    shown.set_name("Shell");
    shown.set_mesh(&mesh);
    root.add_child(&shown);
    root.add_child(&body);
    let lit = design
        .components
        .iter()
        .filter(|own| own.light > 0.0)
        .flat_map(|own| (0..own.count).map(move |copy| (own, copy)));
    let mut lamps = Vec::new();
    for (own, copy) in lit {
        let mut lamp = OmniLight3D::new_alloc();
        lamp.set_position(convert::vector3(own.transform(copy).translation.as_vec3()) + Vector3::UP * own.size[1] * 0.15);
        lamp.set_param(Param::RANGE, Vector3::from_array(own.size).length() * 0.7);
        lamp.set_param(Param::ATTENUATION, 0.3);
        lamp.set_param(Param::ENERGY, own.light);
        root.add_child(&lamp);
        lamps.push(lamp);
    }
    RoomNodes { root, shell: shown, lamps }
}

/// The ground under each of its outermost solids.
pub fn outlines(design: &Design) -> Vec<PackedVector2Array> {
    let flat =
        |corners: Vec<glam::DVec3>| corners.into_iter().map(|at| Vector2::new(at.x as f32, at.z as f32)).collect();
    design
        .outlines()
        .into_iter()
        .map(|corners| Geometry2D::singleton().convex_hull(&flat(corners)))
        .collect()
}

/// A keep-out for each of those.
pub fn clearing(outlines: &[PackedVector2Array]) -> Gd<Node3D> {
    let mut root = Node3D::new_alloc();
    for outline in outlines {
        let mut node = StrewnKeepOut3D::new_alloc().upcast::<Node3D>();
        node.set("shape", &StrewnKeepOut3D::SHAPE_POLYGON.to_variant());
        node.set("polygon", &outline.to_variant());
        root.add_child(&node);
    }
    root
}
