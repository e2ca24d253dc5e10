//! Paints the textures of a ground's materials on workers, and uploads them to one array, a layer in each step.

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use strewn_geometry::textures;
use strewn_ground::limits;
use strewn_ground::materials::Material;
use strewn_ground::textures::{Pattern, Textures};
use strewn_runtime::{Frame, JobHandle, JobQueue, OutOfTime, Priority};

use crate::upload::texture_array::{LayerFormat, TextureArray};

/// One pattern's textures, or the job that paints them.
struct Painted {
    pattern: Pattern,
    job: Option<JobHandle<Textures>>,
    textures: Option<Textures>,
}

#[derive(Default)]
pub struct GroundTextures {
    size: usize,
    /// One for each material.
    painted: Vec<Painted>,
    /// The next array, and how many of its layers have been filled.
    upload: Option<(TextureArray, usize)>,
    /// The array that the shader has.
    shown: Option<TextureArray>,
    /// The shader has other textures than `painted`.
    is_behind: bool,
    /// The shader's `materials`, for when it has the textures.
    uniforms: PackedVector4Array,
}

impl GroundTextures {
    /// Starts to paint whatever `materials` need that is new. The old textures stay until all the new ones are ready.
    pub fn set_materials(
        &mut self,
        materials: &[Material],
        size: usize,
        jobs: &mut JobQueue,
        shader: &mut Gd<ShaderMaterial>,
    ) {
        let uniform = |material: &Material| {
            let (mean, sign) =
                (material.pattern.mean_color(), if material.pattern.kind.is_bedrock() { -1.0 } else { 1.0 });
            Vector4::new(mean.x, mean.y, mean.z, sign / material.tile_size)
        };
        let needles = materials.iter().enumerate().filter(|(_, own)| own.pattern.kind.name == "needles");
        shader.set_shader_parameter(
            "needle_materials",
            &needles.fold(0_u32, |bits, (slot, _)| bits | 1 << slot).to_variant(),
        );
        self.uniforms =
            materials.iter().map(uniform).chain(std::iter::repeat(Vector4::ZERO)).take(limits::MATERIALS).collect();
        if size != self.size
            || !materials.iter().map(|own| &own.pattern).eq(self.painted.iter().map(|own| &own.pattern))
        {
            let mut old = std::mem::take(&mut self.painted);
            old.retain(|_| size == self.size);
            for pattern in materials.iter().map(|material| material.pattern.clone()) {
                let known = old.iter().position(|old| old.pattern == pattern).map(|index| old.swap_remove(index));
                self.painted.push(known.unwrap_or_else(|| {
                    let own = pattern.clone();
                    Painted {
                        pattern,
                        job: Some(jobs.submit(Priority::PIECE, move |_| own.textures(size, textures::cache()))),
                        textures: None,
                    }
                }));
            }
            (self.size, self.upload, self.is_behind) = (size, None, true);
        } else if !self.is_behind {
            shader.set_shader_parameter("materials", &self.uniforms.to_variant());
        }
    }

    /// Whether the shader has yet to get the latest textures.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Call in each frame while it [`Self::is_behind`].
    pub fn advance(&mut self, shader: &mut Gd<ShaderMaterial>, frame: &mut Frame) -> Result<(), OutOfTime> {
        for painted in &mut self.painted {
            if let Some(result) = painted.job.as_ref().and_then(JobHandle::take) {
                (painted.job, painted.textures) = (None, result.ok());
            }
        }
        if self.painted.iter().any(|painted| painted.job.is_some()) {
            return Ok(());
        }
        // After a job has panicked, the ground has plain colours.
        let all = self.painted.iter().map(|own| own.textures.as_ref()).collect::<Option<Vec<_>>>().unwrap_or_default();
        let layers: Vec<_> = all.into_iter().flat_map(|own| [&own.color, &own.normal]).collect();
        if self.upload.is_none() && !layers.is_empty() {
            let allocate = || TextureArray::new(LayerFormat::Compressed(self.size), layers.len());
            self.upload = frame.spend(TextureArray::ALLOCATION, allocate)?.map(|array| (array, 0));
        }
        if let Some((array, filled)) = &mut self.upload {
            for layer in &layers[*filled..] {
                frame.spend(TextureArray::upload_work(layer), || array.set_layer(*filled, layer))?;
                *filled += 1;
            }
        }
        let array = self.upload.take().map(|(array, _)| array);
        let [uniforms, texture] =
            array.as_ref().map(|own| [self.uniforms.to_variant(), own.rid().to_variant()]).unwrap_or_default();
        shader.set_shader_parameter("materials", &uniforms);
        shader.set_shader_parameter("textures", &texture);
        (self.shown, self.is_behind) = (array, false);
        Ok(())
    }
}
