//! `StrewnPiece`.

use std::sync::Arc;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    ArrayMesh, CollisionShape3D, GeometryInstance3D, Material, MeshInstance3D, ShaderMaterial, Shape3D, StaticBody3D,
};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Shape};

use super::materials::{self, Usage};
use super::sub_meshes::{self, SubMesh};
use super::wind::Wind;
use super::{arrays, cache, meshes, shapes};
use crate::convert;

/// What a recipe's `build` gives: ordinary meshes, materials and shapes, which need nothing of the addon.
///
/// The origin is the pivot, on the ground line.
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct StrewnPiece {
    /// A mesh for each level of detail, finest first, with its material set.
    #[var(no_set)]
    pub meshes: Array<Gd<ArrayMesh>>,

    /// The material of each surface. All levels share them, and all plants or props with one picture share theirs.
    #[var(get, no_set)]
    materials: PhantomVar<Array<Gd<Material>>>,

    /// Its collision. Empty if it blocks nothing.
    #[var(no_set)]
    pub shapes: Array<Gd<Shape3D>>,

    /// Where each of `shapes` goes.
    #[var(no_set)]
    pub shape_transforms: Array<Transform3D>,

    /// For each level, the distance in metres at which the next takes over. The last is INF.
    #[var(no_set)]
    reaches: PackedFloat32Array,

    /// For each level, the level whose mesh casts its shadow, or -1 if it has none.
    #[var(no_set)]
    pub shadow_levels: PackedInt32Array,

    /// How many triangles each level has.
    #[var(no_set)]
    triangles: PackedInt32Array,

    /// The most that each level may have. Empty if its recipe has no budgets.
    #[var(no_set)]
    budgets: PackedInt32Array,

    /// Holds every level, with what is below the ground.
    #[var(no_set)]
    pub bounds: Aabb,

    /// The boxes that are clear from front to back, such as the opening of an arch.
    #[var(no_set)]
    passages: Array<Aabb>,

    /// How far it may be sunk, in metres.
    #[var(no_set)]
    max_sink: f32,
}

#[godot_api]
impl StrewnPiece {
    #[func]
    fn get_materials(&self) -> Array<Gd<Material>> {
        let Some(mesh) = self.meshes.front() else { return Array::new() };
        (0..mesh.get_surface_count()).filter_map(|surface| mesh.surface_get_material(surface)).collect()
    }

    /// Ordinary nodes that show it: a MeshInstance3D for each level and each borrowed shadow, with visibility ranges,
    /// and a StaticBody3D if it blocks. A model may need several for a level. The root owns them all, so it can be packed as a scene.
    #[func]
    pub fn instantiate(&self) -> Gd<Node3D> {
        let mut root = self.instantiate_meshes();
        if !self.shapes.is_empty() {
            let (mut body, owner) = (StaticBody3D::new_alloc(), root.clone());
            add_owned(&mut root, body.clone().upcast(), "Body", &owner);
            for (index, (shape, place)) in
                self.shapes.iter_shared().zip(self.shape_transforms.iter_shared()).enumerate()
            {
                let mut collider = CollisionShape3D::new_alloc();
                collider.set_shape(&shape);
                collider.set_transform(place);
                add_owned(&mut body, collider.upcast(), &format!("Shape{index}"), &owner);
            }
        }
        root
    }
}

fn add_owned(parent: &mut Node, mut child: Gd<Node>, name: &str, owner: &Gd<Node3D>) {
    child.set_name(name);
    parent.add_child(&child);
    child.set_owner(owner);
}

impl StrewnPiece {
    /// The name of the node that [`Self::add_as_close_up`] adds.
    pub const CLOSE_UP: &str = "CloseUp";

    /// What `instantiate` gives, without the body.
    pub fn instantiate_meshes(&self) -> Gd<Node3D> {
        self.instantiate_parts(sub_meshes::drawn_for)
    }

    /// The same, with a node for each of the `parts` of each mesh.
    pub fn instantiate_parts(&self, parts: fn(&Gd<ArrayMesh>) -> Vec<SubMesh>) -> Gd<Node3D> {
        let mut root = Node3D::new_alloc();
        root.set_name("Piece");
        let owner = root.clone();
        for (level, &caster) in self.shadow_levels.as_slice().iter().enumerate() {
            let own = if caster == level as i32 { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
            let other = usize::try_from(caster).ok().filter(|&caster| caster != level);
            let shadow = other.map(|caster| ("Shadow", caster, ShadowCastingSetting::SHADOWS_ONLY));
            for (name, shown, casting) in [("Lod", level, own)].into_iter().chain(shadow) {
                for (part, sub_mesh) in self.meshes.get(shown).iter().flat_map(parts).enumerate() {
                    let mut instance = self.mesh_instance(&sub_mesh, self.range(level));
                    instance.set_cast_shadows_setting(casting);
                    let suffix = if part == 0 { String::new() } else { format!("Part{part}") };
                    add_owned(&mut root, instance.upcast(), &format!("{name}{level}{suffix}"), &owner);
                }
            }
        }
        root
    }

    /// Whether `node` is not a coarser LOD, nor a close-up.
    pub fn is_first_level(node: &Gd<GeometryInstance3D>) -> bool {
        let has_close_up = || node.get_parent().is_some_and(|own| own.has_node(Self::CLOSE_UP) && own.has_node("Lod0"));
        match node.get_name().to_string().as_str() {
            name @ ("Lod0" | Self::CLOSE_UP) if has_close_up() => name == "Lod0",
            _ => node.get_visibility_range_begin() == 0.0,
        }
    }

    fn mesh_instance(&self, sub_mesh: &SubMesh, [begin, end]: [f32; 2]) -> Gd<MeshInstance3D> {
        let (mut instance, mesh) = (MeshInstance3D::new_alloc(), sub_mesh.mesh(Usage::Standalone));
        instance.set_mesh(mesh);
        instance.set_transform(sub_mesh.transform);
        for (name, value) in sub_meshes::instance_uniforms(mesh) {
            instance.set_instance_shader_parameter(&name, &value);
        }
        // Ranges are measured to the middle of the bounds, so with one middle no two levels show at once.
        instance.set_custom_aabb(sub_mesh.transform.affine_inverse() * self.bounds);
        instance.set_visibility_range_begin(begin);
        instance.set_visibility_range_end(end);
        instance
    }

    /// Takes a tree's close-up, and shows it in place of the first level of the tree's nodes under `root`, within its own reach.
    pub fn add_as_close_up(&self, root: &mut Gd<Node3D>) {
        let Some((mesh, mut first)) = self.meshes.front().zip(root.try_get_node_as::<MeshInstance3D>("Lod0")) else {
            return;
        };
        let (mut instance, owner) = (self.mesh_instance(&SubMesh::whole(&mesh), self.range(0)), root.clone());
        instance.set_cast_shadows_setting(first.get_cast_shadows_setting());
        first.set_visibility_range_begin(self.range(0)[1]);
        add_owned(root, instance.upcast(), Self::CLOSE_UP, &owner);
    }

    /// The upload of `lazy` that some node still holds, or a new one, made at once.
    pub fn shared(lazy: &Arc<LazyPiece>) -> Gd<Self> {
        // Two threads must not bind one piece.
        if godot::init::is_main_thread() { cache::get_or_make(lazy, || Self::make(lazy)) } else { Self::make(lazy) }
    }

    /// A piece with meshes and shapes of its own, made at once. Builds `lazy` on this thread if need be.
    pub fn upload(lazy: &LazyPiece) -> Gd<Self> {
        Self::detached(Self::make(lazy), lazy)
    }

    fn make(lazy: &LazyPiece) -> Gd<Self> {
        let piece = lazy.get();
        let meshes = (0..piece.levels.len()).map(|level| meshes::mesh(piece, level, Usage::Standalone));
        Self::assemble(lazy, meshes.collect(), piece.shapes.iter().map(shapes::shape).collect())
    }

    /// Copies the meshes of a user's model, since the model refills its own after an edit to a material.
    pub(super) fn detached(mut this: Gd<Self>, lazy: &LazyPiece) -> Gd<Self> {
        // Another thread would wait for the main one, to read the meshes back.
        if matches!(lazy.get().material, strewn_geometry::Material::External { .. }) && godot::init::is_main_thread() {
            let copies = this.bind().meshes.iter_shared().map(|mesh| sub_meshes::duplicate(&mesh)).collect();
            this.bind_mut().meshes = copies;
        }
        this
    }

    /// Gives `meshes` their material.
    pub(super) fn assemble(lazy: &LazyPiece, meshes: Array<Gd<ArrayMesh>>, shapes: Array<Gd<Shape3D>>) -> Gd<Self> {
        let piece = lazy.get();
        if let Some(material) = materials::standalone(&piece.material) {
            meshes.iter_shared().for_each(|mut mesh| mesh.surface_set_material(0, &material));
        }
        let place = |shape: &Shape| convert::transform(&shape.place());
        Gd::from_object(Self {
            meshes,
            materials: PhantomVar::default(),
            shapes,
            shape_transforms: piece.shapes.iter().map(place).collect(),
            reaches: piece.levels.iter().map(|level| level.reach).collect(),
            shadow_levels: piece.levels.iter().map(|level| level.shadow.map_or(-1, |caster| caster as i32)).collect(),
            triangles: piece.levels.iter().map(|level| level.mesh.triangles.len() as i32).collect(),
            budgets: lazy.recipe().budgets().into_iter().map(|budget| budget as i32).collect(),
            bounds: convert::aabb(lazy.footprint.bounds),
            passages: lazy.recipe().passages().into_iter().map(convert::aabb).collect(),
            max_sink: lazy.footprint.max_sink,
        })
    }

    /// Gives a plant or a prop a material of its own, with the default wind, in place of the one that all share.
    pub fn stand_alone(&mut self) {
        let shared = self.get_materials().front().and_then(|material| material.try_cast::<ShaderMaterial>().ok());
        if let Some(mut copy) = shared.filter(materials::has_picture).map(|shared| shared.duplicate_resource()) {
            Wind::BREEZE.blow_on(&mut copy, None);
            self.meshes.iter_shared().for_each(|mut mesh| mesh.surface_set_material(0, &copy));
        }
    }

    /// The distances between which a level shows. To Godot, 0 is no limit.
    pub fn range(&self, level: usize) -> [f32; 2] {
        let reach = |level: usize| self.reaches.get(level).filter(|reach| reach.is_finite());
        [level.checked_sub(1).and_then(reach), reach(level)].map(Option::unwrap_or_default)
    }

    /// A line of text for each level.
    pub fn cost_lines(&self) -> Vec<String> {
        let line = |(level, triangles): (usize, &i32)| match self.budgets.get(level) {
            Some(budget) => format!("Level {level}: {triangles} of {budget} triangles"),
            None => format!("Level {level}: {triangles} triangles"),
        };
        self.triangles.as_slice().iter().enumerate().map(line).collect()
    }

    /// Lines along the edges of its shapes, if it has any.
    pub fn outline(&self) -> Option<Gd<ArrayMesh>> {
        let placed = self.shapes.iter_shared().zip(self.shape_transforms.iter_shared());
        let ends: Vec<_> =
            placed.flat_map(|(shape, place)| shapes::edges(&shape).into_iter().map(move |end| place * end)).collect();
        (!ends.is_empty()).then(|| {
            let mut mesh = ArrayMesh::new_gd();
            mesh.add_surface_from_arrays(PrimitiveType::LINES, &arrays::lines(&ends));
            mesh.surface_set_material(0, &shapes::outline_material());
            mesh
        })
    }
}
