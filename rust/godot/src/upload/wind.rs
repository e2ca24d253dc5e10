//! The wind on every material that sways.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::{RenderingServer, ShaderMaterial};
use godot::prelude::*;

/// The uniforms of `wind.gdshaderinc`.
#[derive(Clone, Copy, PartialEq)]
pub struct Wind {
    pub direction: Vector2,
    pub strength: f32,
    pub gustiness: f32,
    pub gust_size: f32,
    pub speed: f32,
    pub clock: Vector4,
    /// The shaders' `TIME` at which the clock was read. None while it is stopped.
    pub clock_time: Option<f32>,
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
        clock_time: None,
    };

    /// Sets the uniforms of `material`. If `old` is the wind that it was last given, only what has changed is set.
    pub fn blow_on(&self, material: &mut Gd<ShaderMaterial>, old: Option<&Self>) {
        if old.is_none_or(|old| Self { clock: self.clock, clock_time: self.clock_time, ..*old } != *self) {
            material.set_shader_parameter("wind_direction", &self.direction.to_variant());
            let names = ["wind_strength", "wind_gustiness", "wind_gust_size", "wind_speed"];
            for (name, value) in names.into_iter().zip([self.strength, self.gustiness, self.gust_size, self.speed]) {
                material.set_shader_parameter(name, &value.to_variant());
            }
        }
        // Only on the server, since a plant that was saved with a stopped clock would never move.
        let (mut server, rid) = (RenderingServer::singleton(), material.get_rid());
        server.material_set_param(rid, "wind_clock", &self.clock.to_variant());
        server.material_set_param(rid, "wind_clock_time", &self.clock_time.unwrap_or(-1.0).to_variant());
    }
}

struct Registry {
    /// Only ids, so that a material is freed when nothing shows it.
    materials: Vec<InstanceId>,
    wind: Wind,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { materials: Vec::new(), wind: Wind::BREEZE });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives `material` the current wind, and every later one.
pub fn add(material: &mut Gd<ShaderMaterial>) {
    let mut registry = registry();
    registry.wind.blow_on(material, None);
    registry.materials.retain(|id| id.lookup_validity());
    registry.materials.push(material.instance_id());
}

pub fn current() -> Wind {
    registry().wind
}

/// Changes the wind on every material that has been added.
pub fn set(wind: Wind) {
    let mut registry = registry();
    let old = std::mem::replace(&mut registry.wind, wind);
    let materials = registry.materials.iter().filter_map(|&id| Gd::try_from_instance_id(id).ok());
    materials.for_each(|mut material| wind.blow_on(&mut material, Some(&old)));
}
