//! The material that all plants with one picture share, or all props with one trim sheet, and the wind that blows on every such material.
//!
//! Only ids are kept here, so a material is freed when nothing shows it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use godot::classes::{RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::{Image, Material as PieceMaterial};

use super::{Look, maps};

/// The uniforms of `wind.gdshaderinc`.
#[derive(Clone, Copy, PartialEq)]
pub struct Wind {
    pub direction: Vector2,
    pub strength: f32,
    pub gustiness: f32,
    pub gust_size: f32,
    pub speed: f32,
    pub clock: Vector4,
}

impl Wind {
    /// The include's own values.
    pub const BREEZE: Self = Self {
        direction: Vector2::RIGHT,
        strength: 0.5,
        gustiness: 0.7,
        gust_size: 40.0,
        speed: 8.0,
        clock: Vector4::ZERO,
    };

    /// Sets those that differ from `old`'s.
    pub fn blow_on(&self, material: &mut Gd<ShaderMaterial>, old: Option<&Self>) {
        if old.is_none_or(|old| Self { clock: self.clock, ..*old } != *self) {
            material.set_shader_parameter("wind_direction", &self.direction.to_variant());
            let names = ["wind_strength", "wind_gustiness", "wind_gust_size", "wind_speed"];
            for (name, value) in names.into_iter().zip([self.strength, self.gustiness, self.gust_size, self.speed]) {
                material.set_shader_parameter(name, &value.to_variant());
            }
        }
        // Only on the server, since a plant that was saved with a stopped clock would never move.
        RenderingServer::singleton().material_set_param(material.get_rid(), "wind_clock", &self.clock.to_variant());
    }
}

struct Shared {
    /// That of plants, and that of props.
    shaders: [Option<InstanceId>; 2],
    materials: Vec<(Weak<Image>, InstanceId)>,
    /// Models' materials that sway.
    others: Vec<InstanceId>,
    wind: Wind,
}

fn shared() -> MutexGuard<'static, Shared> {
    static SHARED: Mutex<Shared> =
        Mutex::new(Shared { shaders: [None; 2], materials: Vec::new(), others: Vec::new(), wind: Wind::BREEZE });
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// That of plants, and that of props. Making them takes milliseconds, so a node that streams holds them from when it enters
/// the tree.
pub fn shaders() -> [Gd<Shader>; 2] {
    [0, 1].map(shader)
}

fn shader(index: usize) -> Gd<Shader> {
    let known = shared().shaders[index].and_then(|id| Gd::try_from_instance_id(id).ok());
    known.unwrap_or_else(|| {
        let shader = [Look::Flora, Look::Props][index].shader();
        shared().shaders[index] = Some(shader.instance_id());
        shader
    })
}

/// Whether `material` has one of those shaders.
pub fn is_one(material: &Gd<ShaderMaterial>) -> bool {
    material.get_shader().is_some_and(|own| shared().shaders.contains(&Some(own.instance_id())))
}

/// The material of `picture`, if something holds it.
pub fn known(picture: &Arc<Image>) -> Option<Gd<ShaderMaterial>> {
    let shared = shared();
    let mut own = shared.materials.iter().filter(|(own, _)| own.as_ptr() == Arc::as_ptr(picture));
    own.find_map(|&(_, id)| Gd::try_from_instance_id(id).ok())
}

/// The material of a `description` that has a picture, made if need be.
pub fn material(description: &PieceMaterial) -> Option<Gd<ShaderMaterial>> {
    let picture = description.picture()?;
    known(picture).or_else(|| {
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&shader(matches!(description, PieceMaterial::Trimmed(_)).into()));
        material.set_shader_parameter("picture", &maps::texture(picture).to_variant());
        let mut shared = shared();
        shared.wind.blow_on(&mut material, None);
        shared.materials.retain(|(picture, id)| picture.strong_count() > 0 && id.lookup_validity());
        shared.materials.push((Arc::downgrade(picture), material.instance_id()));
        Some(material)
    })
}

/// Blows on `material` too, for as long as it lasts.
pub fn add_to_the_wind(material: &mut Gd<ShaderMaterial>) {
    let mut shared = shared();
    shared.wind.blow_on(material, None);
    shared.others.retain(|id| id.lookup_validity());
    shared.others.push(material.instance_id());
}

/// What blows now.
pub fn wind() -> Wind {
    shared().wind
}

/// A copy that keeps nothing of today's wind, to be saved.
pub fn in_a_breeze(material: &Gd<ShaderMaterial>) -> Gd<ShaderMaterial> {
    let mut copy = material.duplicate_resource();
    Wind::BREEZE.blow_on(&mut copy, None);
    copy
}

/// Blows on every plant and prop, and on those that are made later.
pub fn set_wind(wind: Wind) {
    let mut shared = shared();
    let old = std::mem::replace(&mut shared.wind, wind);
    let ids = shared.materials.iter().map(|(_, id)| id).chain(&shared.others);
    let materials = ids.filter_map(|&id| Gd::try_from_instance_id(id).ok());
    materials.for_each(|mut material| wind.blow_on(&mut material, Some(&old)));
}
