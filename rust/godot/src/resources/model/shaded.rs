//! What an impostor that the engine renders must be told of its materials, since no picture shows it.

use std::hash::{DefaultHasher, Hash, Hasher};

use godot::classes::base_material_3d::DiffuseMode;
use godot::classes::{ArrayMesh, Material, RenderingServer, Shader};
use godot::prelude::*;
use strewn_geometry::impostor::Shaded;

use super::materials::{can_copy, stored_properties};
use super::surface::{Surface, area_share, geometry_hash};
use crate::upload::standard;
use crate::upload::{code_has, season};

fn is_burley(material: &Gd<Material>) -> bool {
    material.get("diffuse_mode") == DiffuseMode::BURLEY.to_variant() || code_has(material, "diffuse_burley")
}

fn is_glass(material: &Gd<Material>) -> bool {
    material.clone().try_cast().is_ok_and(|own| standard::is_glass(&own))
}

fn has_weather(material: &Gd<Material>) -> bool {
    season::has_second_pass(material) && material.get_next_pass().is_none()
        || ["STREWN_WEATHER", "strewn_weather_"].into_iter().any(|call| code_has(material, call))
}

/// One that reads the year is rendered with its leaves as they are then.
fn has_leaf_cycle(material: &Gd<Material>) -> bool {
    code_has(material, "strewn_plant_stage") && !season::reads_year(material)
}

/// For the `surfaces` of a model whose top moves by `sway` metres. It does what most of its area does.
pub fn of_model(surfaces: &[Surface], sway: f32, spare_mesh: &Gd<ArrayMesh>) -> Shaded {
    let is_copied = |material: &Gd<Material>| material.clone().try_cast().is_ok_and(|own| can_copy(&own));
    let is_weathered = |own: &Gd<Material>| is_copied(own) && own.get("shading_mode").booleanize() || has_weather(own);
    Shaded {
        sway,
        spare_mesh: Some(spare_mesh.instance_id().to_i64()),
        has_weather: area_share(surfaces, is_weathered) > 0.5,
        has_leaf_cycle: area_share(surfaces, |own| is_copied(own) || has_leaf_cycle(own)) > 0.5,
        burley: area_share(surfaces, is_burley),
        glass: area_share(surfaces, is_glass),
        ..Shaded::default()
    }
}

pub fn of_override(material: &Gd<Material>) -> Shaded {
    Shaded {
        has_mesh_sway: code_has(material, "STREWN_WIND"),
        has_weather: has_weather(material),
        has_leaf_cycle: has_leaf_cycle(material),
        burley: is_burley(material).into(),
        glass: is_glass(material).into(),
        ..Shaded::default()
    }
}

/// A hash that is the same in every run. It has the paths of textures and not their pixels, so it only tells models apart.
pub fn cache_key(surfaces: &[Surface]) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Compatibility takes the colours in a shader as sRGB.
    (geometry_hash(surfaces), RenderingServer::singleton().get_current_rendering_method().to_string())
        .hash(&mut hasher);
    for material in surfaces.iter().flat_map(|surface| &surface.material) {
        for value in stored_properties(material).iter().map(|name| material.get(name)) {
            let text =
                |own: Gd<Resource>| own.try_cast::<Shader>().map_or_else(|own| own.get_path(), |own| own.get_code());
            value.try_to().map_or_else(|_| value.hash_u32(), |own| text(own).hash_u32()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
