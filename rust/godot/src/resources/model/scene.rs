//! Gathers the surfaces and collision shapes of a Mesh or a PackedScene.

use glam::{Affine3A, Vec3};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    Area3D, ArrayMesh, BoxShape3D, CapsuleShape3D, CollisionShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, Material, Mesh, MeshInstance3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use strewn_geometry::Shape;
use strewn_kits::model::{outermost, rings};

use super::surface::Surface;
use crate::convert;
use crate::sources::STRIPPED_MESH;

const MOST_TRIANGLES: usize = 500_000;
const MOST_MATERIALS: usize = 64;
const MOST_SHAPES: usize = 256;
/// The farthest that a vertex may be from the model's origin, in metres.
const FARTHEST: f32 = 1000.0;

#[derive(Default)]
pub struct Content {
    pub surfaces: Vec<Surface>,
    shapes: Vec<(Gd<Shape3D>, Affine3A)>,
    /// Whether a dedicated server's export has left a placeholder for one of its meshes.
    is_stripped: bool,
}

pub fn check(source: &Gd<Resource>) -> Result<(), String> {
    let is_model = source.is_class("Mesh") || source.is_class("PackedScene");
    is_model
        .then_some(())
        .ok_or_else(|| format!("source cannot be a {}: it must be a Mesh or a PackedScene", source.get_class()))
}

pub fn read(source: &Gd<Resource>, transform: Transform3D) -> Result<Content, String> {
    check(source)?;
    let mut content = Content::default();
    if let Ok(mesh) = source.clone().try_cast::<Mesh>() {
        content.add_mesh(&mesh, transform, |surface| mesh.surface_get_material(surface));
    } else if let Some(root) = Some(source.clone().cast::<PackedScene>())
        .filter(|scene| scene.can_instantiate())
        .and_then(|scene| scene.instantiate())
    {
        content.add_node(&root, transform, true);
        root.free();
    }
    content.surfaces.retain(|surface| !surface.indices.is_empty());
    let triangles: usize = content.surfaces.iter().map(|surface| surface.indices.len() / 3).sum();
    let (name, materials) = (source.get_path().get_file(), content.surfaces.len());
    if content.is_stripped {
        return Err(format!("the model \"{name}\" {STRIPPED_MESH}"));
    } else if !(1..=MOST_TRIANGLES).contains(&triangles) || materials > MOST_MATERIALS {
        let limit = format!("it must have from 1 to {MOST_TRIANGLES} triangles, and up to {MOST_MATERIALS} materials");
        return Err(format!("the model \"{name}\" has {triangles} triangles in {materials} materials: {limit}"));
    }
    if !content.surfaces.iter().flat_map(|surface| &surface.positions).all(|at| at.length() < FARTHEST) {
        return Err(format!("the model \"{name}\" reaches more than {FARTHEST} m from its origin. Lower its scale"));
    }
    Ok(content)
}

/// The points of a shape that is not a box.
fn points(shape: &Gd<Shape3D>) -> Option<Vec<Vec3>> {
    let listed = |points: PackedVector3Array| points.as_slice().iter().copied().map(convert::vec3).collect();
    let capsule = |radius: f32, half: f32| {
        let cap = [(0.0, 1.0), (0.5, 0.866), (0.866, 0.5), (1.0, 0.0)]
            .map(|(up, out)| (half - radius + up * radius, out * radius));
        rings(cap.into_iter().flat_map(|(y, out)| [(y, out), (-y, out)]))
    };
    godot::classes::match_class! { shape.clone(),
        hull @ ConvexPolygonShape3D => Some(listed(hull.get_points())),
        mesh @ ConcavePolygonShape3D => Some(listed(mesh.get_faces())),
        post @ CylinderShape3D => Some(rings([-0.5, 0.5].map(|end| (end * post.get_height(), post.get_radius())))),
        pill @ CapsuleShape3D => Some(capsule(pill.get_radius(), pill.get_height() / 2.0)),
        ball @ SphereShape3D => Some(capsule(ball.get_radius(), ball.get_radius())),
        cuboid @ BoxShape3D => Some(Shape::Cuboid { size: convert::vec3(cuboid.get_size()), place: Affine3A::IDENTITY }.faces().concat()),
        _ => None,
    }
}

impl Content {
    fn add_mesh(&mut self, mesh: &Gd<Mesh>, transform: Transform3D, material: impl Fn(i32) -> Option<Gd<Material>>) {
        self.is_stripped |= mesh.is_class("PlaceholderMesh");
        let array_mesh = mesh.clone().try_cast::<ArrayMesh>().ok();
        let is_triangles = |&surface: &i32| {
            array_mesh.as_ref().is_none_or(|mesh| mesh.surface_get_primitive_type(surface) == PrimitiveType::TRIANGLES)
        };
        for surface in
            (0..mesh.get_surface_count()).filter(is_triangles).filter(|_| transform.basis.determinant() != 0.0)
        {
            let material = material(surface);
            let place = self.surfaces.iter().position(|known| known.material == material).unwrap_or_else(|| {
                self.surfaces.push(Surface::new(material));
                self.surfaces.len() - 1
            });
            self.surfaces[place].add(&mesh.surface_get_arrays(surface), &convert::affine(&transform));
        }
    }

    fn add_node(&mut self, node: &Gd<Node>, mut transform: Transform3D, mut is_visible: bool) {
        if let Ok(spatial) = node.clone().try_cast::<Node3D>() {
            (transform, is_visible) = (transform * spatial.get_transform(), is_visible && spatial.is_visible());
        }
        // A scene's own far LODs and shadow meshes would be drawn on top of its nearest LOD.
        let is_nearest = |part: &Gd<MeshInstance3D>| {
            part.get_visibility_range_begin() == 0.0
                && part.get_cast_shadows_setting() != ShadowCastingSetting::SHADOWS_ONLY
        };
        if let Some(part) = node.clone().try_cast::<MeshInstance3D>().ok().filter(|part| is_visible && is_nearest(part))
        {
            part.get_mesh()
                .iter()
                .for_each(|mesh| self.add_mesh(mesh, transform, |surface| part.get_active_material(surface)));
        }
        let is_solid = |part: &Gd<CollisionShape3D>| {
            !part.is_disabled() && part.get_parent().is_none_or(|body| body.try_cast::<Area3D>().is_err())
        };
        let shape = node.clone().try_cast::<CollisionShape3D>().ok().filter(is_solid).and_then(|part| part.get_shape());
        self.shapes.extend(shape.map(|shape| (shape, convert::affine(&transform))));
        node.get_children().iter_shared().for_each(|child| self.add_node(&child, transform, is_visible));
    }

    /// Each collision shape as a convex hull, since any transform can be baked into a hull.
    pub fn shapes(&self) -> Result<Vec<Shape>, String> {
        if self.shapes.len() > MOST_SHAPES {
            return Err(format!(
                "the model has {} collision shapes: it may have up to {MOST_SHAPES}",
                self.shapes.len()
            ));
        }
        let convex = |(shape, transform): &(Gd<Shape3D>, Affine3A)| {
            let moved: Vec<Vec3> =
                points(shape).into_iter().flatten().map(|at| transform.transform_point3(at)).collect();
            let hull = moved.iter().all(|at| at.length() < FARTHEST).then(|| Shape::Hull(outermost(&moved)));
            hull.filter(|hull| hull.faces().len() >= 4).ok_or_else(|| {
                format!(
                    "the model's {} cannot be made a convex solid. Remove it, or set collision to another choice",
                    shape.get_class()
                )
            })
        };
        self.shapes.iter().map(convex).collect()
    }
}
