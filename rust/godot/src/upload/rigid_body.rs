//! The RigidBody3D that `take_piece` gives.

use std::collections::BTreeMap;

use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{BaseMaterial3D, CollisionShape3D, Material, MeshInstance3D, RigidBody3D, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::Shape;
use strewn_scatter::loose_body::LooseBody;

use super::sub_meshes::SubMesh;
use super::{StrewnPiece, shapes, wind};
use crate::convert;

/// Radians a second. Godot puts a body to sleep under 8 degrees a second.
const TOPPLE_SPEED: f32 = 0.35;
/// Stands in for the boughs, which stop a fallen tree from rolling.
const TREE_ANGULAR_DAMP: f32 = 0.3;

/// How a scatter draws one piece.
pub struct Appearance {
    /// The tint in x, y and z, and the meat's stain in w.
    pub tint: Vector4,
    pub material_override: Option<Gd<Material>>,
    pub render_layers: u32,
}

/// A frozen body at `transform`. Physics cannot scale a body, so its meshes take the scale.
pub fn make(
    piece: &StrewnPiece,
    close_up: Option<&Gd<StrewnPiece>>,
    loose: &LooseBody,
    transform: Transform3D,
    appearance: &Appearance,
) -> Gd<RigidBody3D> {
    let mut look = match appearance.material_override {
        Some(_) => piece.instantiate_parts(|mesh| vec![SubMesh::whole(mesh)]),
        None => piece.instantiate_meshes(),
    };
    let mut body = RigidBody3D::new_alloc();
    body.set_name("Piece");
    body.set_freeze_enabled(true);
    body.set_transform(transform.orthonormalized());
    body.set_mass(loose.mass);
    body.set_center_of_mass_mode(CenterOfMassMode::CUSTOM);
    body.set_center_of_mass(convert::vector3(loose.centre_of_mass));
    look.set_name("Look");
    look.set_scale(Vector3::splat(transform.basis.col_a().length()));
    close_up.into_iter().for_each(|own| own.bind().add_as_close_up(&mut look));
    dress(&look, piece, appearance);
    body.add_child(&look);
    for (index, hull) in loose.hulls.iter().enumerate() {
        let mut collider = CollisionShape3D::new_alloc();
        collider.set_name(&format!("Shape{index}"));
        collider.set_shape(&shapes::shape(&Shape::Hull(hull.points.clone())));
        collider.set_position(convert::vector3(hull.centre));
        body.add_child(&collider);
    }
    if loose.is_tree {
        body.set_angular_damp(TREE_ANGULAR_DAMP);
        let id = body.instance_id();
        let topple = move |_: &[&Variant]| Gd::try_from_instance_id(id).into_iter().for_each(topple);
        body.call("connect", vslice!["sleeping_state_changed", Callable::from_sync_fn("strewn_topple", topple)]);
    }
    body
}

/// A tall tree starts to fall so slowly that Godot puts it to sleep. This wakes the tree, and pushes it the way that it
/// leans.
fn topple(mut body: Gd<RigidBody3D>) {
    let basis = body.get_global_basis();
    if body.is_sleeping() && !body.is_freeze_enabled() && basis.col_b().y > 0.97 {
        let weight = basis * body.get_center_of_mass();
        let axis = Vector3::UP.cross(weight).try_normalized().unwrap_or(Vector3::RIGHT) * TOPPLE_SPEED;
        body.set_sleeping(false);
        body.set_angular_velocity(axis);
        body.set_linear_velocity(axis.cross(weight));
    }
}

fn dress(look: &Gd<Node3D>, piece: &StrewnPiece, appearance: &Appearance) {
    let mut copies = BTreeMap::new();
    let mut tinted = |material: Gd<Material>| {
        copies.entry(material.instance_id()).or_insert_with(|| with_tint(&material, appearance.tint)).clone()
    };
    for mut instance in look.get_children().iter_shared().map(Gd::cast::<MeshInstance3D>) {
        instance.set_layer_mask(appearance.render_layers);
        let mesh = instance.get_mesh().unwrap_or_else(|| piece.meshes.at(0).upcast());
        for surface in 0..mesh.get_surface_count() {
            let material = appearance.material_override.clone().or_else(|| mesh.surface_get_material(surface));
            instance.set_surface_override_material(surface, material.map(&mut tinted).as_ref());
        }
    }
}

/// A copy that shares its shader and textures. A mesh instance has no colour of its own, as a MultiMesh's instance has.
fn with_tint(material: &Gd<Material>, tint: Vector4) -> Gd<Material> {
    if tint == Vector4::new(1.0, 1.0, 1.0, 0.0) {
        return material.clone();
    }
    let copy = material.duplicate_resource();
    if let Ok(mut shaded) = copy.clone().try_cast::<ShaderMaterial>() {
        shaded.set_shader_parameter("strewn_tint", &tint.to_variant());
        if !shaded.get_shader_parameter("wind_direction").is_nil() {
            wind::add(&mut shaded);
        }
    } else if let Ok(mut standard) = copy.clone().try_cast::<BaseMaterial3D>() {
        let albedo = standard.get_albedo() * Color::from_rgb(tint.x, tint.y, tint.z);
        standard.set_albedo(albedo);
    }
    super::season::add_any(&copy);
    copy
}
