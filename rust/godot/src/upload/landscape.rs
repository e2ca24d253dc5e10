//! The uniforms through which shaders read a ground's pages and far shadows, and the suns that cast those shadows.
//!
//! The materials of pieces are shared by every world, so they follow the ground that entered the tree last.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::{RenderingServer, ShaderMaterial};
use godot::prelude::*;

/// The uniforms of `surface.gdshaderinc`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PageUniforms {
    /// The atlas and the table.
    pub textures: Option<[Rid; 2]>,
    pub to_ground: Transform3D,
}

/// The uniforms of `sunlight.gdshaderinc`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct SunUniforms {
    pub far_shadows: Option<Rid>,
    pub to_far_shadows: Transform3D,
    pub sun: Vector3,
}

/// Both.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Landscape {
    pub pages: PageUniforms,
    pub sunlight: SunUniforms,
}

/// What a `StrewnSun3D` tells the ground.
#[derive(Clone, Copy, PartialEq)]
pub struct Sun {
    /// Global.
    pub to_sun: Vector3,
    /// Where its own shadows end.
    pub shadow_distance: f32,
    pub cloud_shadows: f32,
}

impl Landscape {
    /// Sets the uniforms only on the server, so that none is saved with a material.
    pub fn apply(&self, material: &Gd<ShaderMaterial>) {
        let texture = |texture: Option<Rid>| texture.map(|texture| texture.to_variant()).unwrap_or_default();
        let uniforms = [
            ("strewn_pages", texture(self.pages.textures.map(|[atlas, _]| atlas))),
            ("strewn_page_table", texture(self.pages.textures.map(|[_, table]| table))),
            ("strewn_to_ground", Projection::from(self.pages.to_ground).to_variant()),
            ("strewn_far_shadows", texture(self.sunlight.far_shadows)),
            ("strewn_to_far_shadows", Projection::from(self.sunlight.to_far_shadows).to_variant()),
            ("strewn_sun", self.sunlight.sun.to_variant()),
        ];
        uniforms.iter().for_each(|(name, value)| {
            RenderingServer::singleton().material_set_param(material.get_rid(), *name, value)
        });
    }
}

/// Values by node, each with its node's scenario, oldest first.
type Entries<T> = Vec<(InstanceId, Rid, T)>;

struct Registry {
    /// Only ids, so that a material is freed when nothing shows it.
    materials: Vec<InstanceId>,
    grounds: Entries<Landscape>,
    suns: Entries<Sun>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { materials: Vec::new(), grounds: Vec::new(), suns: Vec::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn set<T>(entries: &mut Entries<T>, node: InstanceId, scenario: Rid, value: Option<T>) {
    let index = entries.iter().position(|(own, ..)| *own == node);
    let range = index.map_or(entries.len()..entries.len(), |index| index..index + 1);
    entries.splice(range, value.map(|value| (node, scenario, value)));
}

fn last_in<T: Copy>(entries: &Entries<T>, scenario: Rid) -> Option<T> {
    entries.iter().rfind(|(_, own, _)| *own == scenario).map(|&(.., value)| value)
}

/// Keeps the material of a piece up to date from now on.
pub fn add(material: &Gd<ShaderMaterial>) {
    let mut registry = registry();
    registry.grounds.last().iter().for_each(|(.., landscape)| landscape.apply(material));
    registry.materials.retain(|id| id.lookup_validity());
    registry.materials.push(material.instance_id());
}

/// Publishes a ground's uniforms. It must withdraw them with None before it frees their textures.
pub fn set_ground(node: InstanceId, scenario: Rid, landscape: Option<Landscape>) {
    let (registry, active) =
        (&mut *registry(), |all: &Entries<Landscape>| all.last().map(|&(.., own)| own).unwrap_or_default());
    let old = active(&registry.grounds);
    set(&mut registry.grounds, node, scenario, landscape);
    let new = Some(active(&registry.grounds)).filter(|new| *new != old);
    let materials = registry.materials.iter().filter_map(|&id| Gd::try_from_instance_id(id).ok());
    new.into_iter().cycle().zip(materials).for_each(|(new, material)| new.apply(&material));
}

/// The uniforms of the last ground in a scenario.
pub fn ground_in(scenario: Rid) -> Option<Landscape> {
    last_in(&registry().grounds, scenario)
}

/// Publishes or withdraws a sun.
pub fn set_sun(node: InstanceId, scenario: Rid, sun: Option<Sun>) {
    set(&mut registry().suns, node, scenario, sun);
}

/// The last sun in a scenario.
pub fn sun_in(scenario: Rid) -> Option<Sun> {
    last_in(&registry().suns, scenario)
}
