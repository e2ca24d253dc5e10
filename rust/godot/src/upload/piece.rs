//! `StrewnPiece`.

use std::cell::RefCell;
use std::sync::Arc;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, CollisionShape3D, Material, MeshInstance3D, ShaderMaterial, Shape3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Shape};

use super::{PieceCache, arrays, external, maps, pictured, shapes};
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
    #[var(no_set)]
    materials: Array<Gd<Material>>,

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
    /// Ordinary nodes that show it: a MeshInstance3D for each level and each borrowed shadow, with visibility ranges,
    /// and a StaticBody3D if it blocks. The root owns them all, so it can be packed as a scene.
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
    /// What `instantiate` gives, without the body.
    pub(super) fn instantiate_meshes(&self) -> Gd<Node3D> {
        let mut root = Node3D::new_alloc();
        root.set_name("Piece");
        let owner = root.clone();
        for (level, &caster) in self.shadow_levels.as_slice().iter().enumerate() {
            let own = if caster == level as i32 { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
            let other = usize::try_from(caster).ok().filter(|&caster| caster != level);
            let shadow = other.map(|caster| ("Shadow", caster, ShadowCastingSetting::SHADOWS_ONLY));
            for (name, shown, casting) in [("Lod", level, own)].into_iter().chain(shadow) {
                let mut instance = MeshInstance3D::new_alloc();
                instance.set_mesh(self.meshes.get(shown).as_ref());
                instance.set_cast_shadows_setting(casting);
                // Ranges are measured to the middle of the bounds, so with one box no two levels show at once.
                instance.set_custom_aabb(self.bounds);
                instance.set_visibility_range_begin(self.range(level)[0]);
                instance.set_visibility_range_end(self.range(level)[1]);
                add_owned(&mut root, instance.upcast(), &format!("{name}{level}"), &owner);
            }
        }
        root
    }

    /// The upload of `piece` that something still holds, or a new one.
    pub fn shared(piece: &Arc<LazyPiece>) -> Gd<Self> {
        thread_local!(static UPLOADED: RefCell<PieceCache<InstanceId>> = RefCell::default());
        let known = UPLOADED.with_borrow(|uploaded| uploaded.get(piece, 0).copied());
        known.and_then(|id| Gd::try_from_instance_id(id).ok()).unwrap_or_else(|| {
            let fresh = Self::upload(piece);
            UPLOADED.with_borrow_mut(|uploaded| {
                uploaded.forget_unused();
                uploaded.insert(piece, 0, fresh.instance_id());
            });
            fresh
        })
    }

    /// Builds `lazy` on this thread if it has not been built.
    pub fn upload(lazy: &LazyPiece) -> Gd<Self> {
        let piece = lazy.get();
        let shared = pictured::material(&piece.material).map(Gd::upcast::<Material>);
        let material = shared.unwrap_or_else(|| maps::material(piece.material.maps()).upcast());
        let meshes = piece.levels.iter().enumerate().map(|(number, level)| {
            if let Some(given) = external::mesh(&piece.material, number) {
                return given;
            }
            let mut mesh = ArrayMesh::new_gd();
            let mut arrays = arrays::surface(&level.mesh, None);
            if piece.material.maps().is_some() {
                // The standard material can only scale its detail layer on the second UV set.
                arrays.set(ArrayType::TEX_UV2.ord() as usize, &arrays.at(ArrayType::TEX_UV.ord() as usize));
            }
            mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
            mesh.surface_set_material(0, &material);
            mesh
        });
        let meshes: Array<Gd<ArrayMesh>> = meshes.collect();
        let materials = (0..meshes.at(0).get_surface_count())
            .filter_map(|surface| meshes.at(0).surface_get_material(surface))
            .collect();
        let place = |shape: &Shape| convert::transform(&shape.place());
        Gd::from_object(Self {
            meshes,
            materials,
            shapes: piece.shapes.iter().map(shapes::shape).collect(),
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

    /// Gives a plant or a prop a material of its own, in place of the one that all share.
    pub fn stand_alone(&mut self) {
        let Some(Ok(shared)) = self.materials.front().map(Gd::try_cast::<ShaderMaterial>) else { return };
        if !pictured::is_one(&shared) {
            return;
        }
        self.materials = array![&pictured::in_a_breeze(&shared).upcast::<Material>()];
        self.meshes.iter_shared().for_each(|mut mesh| mesh.surface_set_material(0, &self.materials.at(0)));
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
