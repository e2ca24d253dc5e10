//! Paints the textures of a ground's materials on workers, and uploads them as one array.

use std::sync::Arc;

use godot::classes::image::Format;
use godot::classes::{ShaderMaterial, Texture2DArray};
use godot::prelude::*;
use strewn_ground::limits;
use strewn_ground::materials::Material;
use strewn_ground::textures::{Pattern, Textures};
use strewn_runtime::{JobHandle, JobQueue, Priority};

use crate::upload::textures::{image_of, layered};
use crate::upload::worker::ResourceJob;

/// One pattern's textures, or the job that paints them.
struct Painted {
    pattern: Pattern,
    job: Option<JobHandle<Textures>>,
    textures: Option<Arc<Textures>>,
}

#[derive(Default)]
pub struct GroundTextures {
    size: usize,
    /// One for each material.
    painted: Vec<Painted>,
    upload: Option<ResourceJob>,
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
        self.uniforms =
            materials.iter().map(uniform).chain(std::iter::repeat(Vector4::ZERO)).take(limits::MATERIALS).collect();
        if size != self.size
            || !materials.iter().map(|own| &own.pattern).eq(self.painted.iter().map(|own| &own.pattern))
        {
            let (mut old, cache) = (std::mem::take(&mut self.painted), crate::disk_cache::current());
            old.retain(|_| size == self.size);
            for pattern in materials.iter().map(|material| material.pattern.clone()) {
                let known = old.iter().position(|old| old.pattern == pattern).map(|index| old.swap_remove(index));
                self.painted.push(known.unwrap_or_else(|| {
                    let (own, cache) = (pattern.clone(), cache.clone());
                    Painted {
                        pattern,
                        job: Some(jobs.submit(Priority::PIECE, move |_| own.textures(size, &cache))),
                        textures: None,
                    }
                }));
            }
            (self.size, self.upload, self.is_behind) = (size, None, true);
        } else if !self.is_behind {
            shader.set_shader_parameter("materials", &self.uniforms.to_variant());
        }
    }

    /// Call in each frame. Returns whether there is more to do.
    pub fn advance(&mut self, shader: &mut Gd<ShaderMaterial>) -> bool {
        for painted in self.painted.iter_mut().filter(|_| self.is_behind) {
            if let Some(result) = painted.job.as_ref().and_then(JobHandle::take) {
                (painted.job, painted.textures) = (None, result.ok().map(Arc::new));
            }
        }
        if self.is_behind && self.painted.iter().all(|painted| painted.job.is_none()) {
            let (all, size) =
                (self.painted.iter().map(|own| own.textures.clone()).collect::<Option<Vec<_>>>(), self.size);
            let upload = self.upload.get_or_insert_with(|| match all.filter(|all| !all.is_empty()) {
                Some(all) => ResourceJob::start(move || {
                    let layers = all.iter().flat_map(|own| [&own.color, &own.normal]);
                    layered(layers.map(|blocks| image_of([size; 2], Format::DXT5, true, blocks))).upcast()
                }),
                None => ResourceJob::default(),
            });
            if !upload.is_running() {
                let array = upload.take::<Texture2DArray>();
                let uniforms = if array.is_some() { self.uniforms.to_variant() } else { Variant::nil() };
                shader.set_shader_parameter("materials", &uniforms);
                shader.set_shader_parameter("textures", &array.to_variant());
                (self.upload, self.is_behind) = (None, false);
            }
        }
        self.is_behind
    }
}
