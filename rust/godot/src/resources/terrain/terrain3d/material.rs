//! Reads what a Terrain3D's material does to its surface and its textures. The two versions have different shaders.

use godot::prelude::*;
use strewn_scatter::terrain::{AutoShader, Border, MOST_TEXTURES, Shading};

use super::calls::{get, property, unsupported};
use crate::resources::terrain::TerrainError;

/// The values of `Terrain3DMaterial.WorldBackground`.
const NO_BACKGROUND: i64 = 0;
const FLAT_BACKGROUND: i64 = 1;
const NOISE_BACKGROUND: i64 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    V1_0,
    V1_1,
}

/// Each version has its own name for the autoshader's switch, which tells them apart.
const AUTO_SHADER_GETTERS: [(Version, &str); 2] =
    [(Version::V1_1, "get_auto_shader_enabled"), (Version::V1_0, "get_auto_shader")];

/// The shader's uniforms, as the material saves them. `get_shader_param` asks the renderer, which a server lacks.
struct Uniforms(AnyDictionary);

impl Uniforms {
    /// A uniform that was never set is not saved, and has the `initial` value that the shader declares.
    fn number(&self, name: &str, initial: f32) -> Result<f32, TerrainError> {
        let Some(value) = self.0.get(name).filter(|value| !value.is_nil()) else { return Ok(initial) };
        let number = value.try_to_relaxed::<f32>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| {
            TerrainError::Invalid(format!("the material's {name} cannot be {value}: it must be a number"))
        })
    }

    fn share(&self, name: &str, initial: f32) -> Result<f32, TerrainError> {
        match self.number(name, initial)? {
            share @ 0.0..=1.0 => Ok(share),
            other => {
                Err(TerrainError::Invalid(format!("the material's {name} cannot be {other}: it must be from 0 to 1")))
            }
        }
    }

    fn auto_shader(&self) -> Result<AutoShader, TerrainError> {
        Ok(AutoShader {
            textures: [self.number("auto_base_texture", 0.0)?, self.number("auto_overlay_texture", 1.0)?]
                .map(|id| id as u32),
            slope: self.number("auto_slope", 1.0)?,
            height_reduction: self.number("auto_height_reduction", 0.1)?,
        })
    }
}

pub fn read(material: &Gd<Object>, texture_heights: [f32; MOST_TEXTURES]) -> Result<(Shading, Border), TerrainError> {
    let known = AUTO_SHADER_GETTERS.into_iter().find(|(_, getter)| material.has_method(*getter));
    let (version, getter) =
        known.ok_or_else(|| unsupported(material, "has no method get_auto_shader_enabled or get_auto_shader"))?;
    let uniforms = Uniforms(property(material, "_shader_parameters")?);
    let sharpness = uniforms.share("blend_sharpness", 0.5)?;
    let shading = Shading {
        power: if version == Version::V1_0 { 8.0 + 56.0 * sharpness } else { 4.0 + 60.0 * sharpness },
        has_smooth_slope: version == Version::V1_1,
        auto: get::<bool>(material, getter)?.then(|| uniforms.auto_shader()).transpose()?,
        texture_heights,
    };
    let border = match (version, get(material, "get_world_background")?) {
        (_, NO_BACKGROUND) | (Version::V1_0, FLAT_BACKGROUND) => Border::Unchanged,
        (Version::V1_0, NOISE_BACKGROUND) => {
            Border::Noise { region_blend: uniforms.share("world_noise_region_blend", 0.33)? }
        }
        (Version::V1_1, FLAT_BACKGROUND | NOISE_BACKGROUND) => Border::Eased {
            ground_level: uniforms.number("ground_level", 0.0)?,
            region_blend: uniforms.share("region_blend", 0.25)?,
        },
        (_, other) => return Err(unsupported(material, &format!("has the unknown world_background {other}"))),
    };
    Ok((shading, border))
}
