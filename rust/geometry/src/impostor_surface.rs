//! What a recipe gives for its impostor to be baked from.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::{Image, Mesh};

/// What the impostor of a user's model is made from.
#[derive(Clone, Debug)]
pub enum Source {
    /// These, which a worker rasterises.
    Surfaces(Vec<Surface>),
    /// Pictures that the engine renders with the model's own materials.
    Shaders(Shaded),
}

/// What is known of a piece's materials before the engine renders it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shaded {
    /// The metres by which its top moves in a full wind.
    pub sway: f32,
    /// Whether the materials call `STREWN_WIND`. The mesh's sway weights are then used in place of `sway`.
    pub has_mesh_sway: bool,
    /// Whether the materials show snow and rain. The capture leaves those out, and the impostor's shader adds them.
    pub has_weather: bool,
    /// The same for the turning and the fall of its leaves.
    pub has_leaf_cycle: bool,
    /// The share of it that has Burley's diffuse, and not Lambert's.
    pub burley: f32,
    /// The share of it that is see-through.
    pub glass: f32,
    /// The id of a copy of a model's mesh, whose materials the capture may replace.
    pub spare_mesh: Option<i64>,
    /// A hash of its meshes and materials as they were loaded. None after an edit, whose result is not worth keeping on disk.
    pub cache_key: Option<u64>,
}

/// How a surface's faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Faces {
    /// From the front only.
    Front,
    /// From both sides, with the normal flipped on the back.
    Both,
    /// As `shaders/flora.gdshader` draws them.
    Plant,
}

/// Which mips of a texture are read. Small mips often differ in colour and in cover, so a bake must read the same ones as its mesh.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub enum Filter {
    /// By the area of a frame's texel.
    #[default]
    Anisotropic,
    /// By the longer side of a pixel.
    Trilinear,
    /// Only the largest.
    NoMips,
}

/// A mesh and all that a bake needs of its material.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Its colours and UVs may be missing.
    pub mesh: Arc<Mesh>,
    /// Multiplies its colour and its alpha, in linear light.
    pub color: Vec4,
    /// In sRGB. It repeats.
    pub texture: Option<Arc<Image>>,
    /// How its textures are read.
    pub filter: Filter,
    /// The metres that a pixel spans at the swap. Trilinear filtering and the roughness limiter go by it.
    pub pixel_size: f32,
    /// Less alpha than this is a hole.
    pub cutoff: f32,
    /// Whether it is see-through. Then its alpha is the chance that a sample is not a hole.
    pub is_glass: bool,
    /// Which sides are drawn.
    pub faces: Faces,
    /// The share of the light that comes through from behind. With [`Faces::Plant`], the bake finds it.
    pub backlight: Vec3,
    /// As a standard material's.
    pub specular: f32,
    /// Whether it has Burley's diffuse, and not Lambert's.
    pub is_burley: bool,
    /// Whether it is a prop's, which its shader stains and bleaches.
    pub is_weathered: bool,
    /// None if it is matt, and emits nothing.
    pub pbr: Option<Pbr>,
}

/// The rest of a material that is glossy, metal or glowing.
#[derive(Clone, Debug)]
pub struct Pbr {
    /// The weights of its texture's channels, which are not sRGB.
    pub metallic: Channel,
    /// The same.
    pub roughness: Channel,
    /// Multiplies its sRGB texture, in linear light.
    pub emission: Channel,
    /// Is added to that.
    pub constant_emission: Vec3,
    /// It also emits this many times its own colour.
    pub glow: f32,
    /// The share of its colour that is lit. An unshaded material has 0, and a `glow` of 1.
    pub diffuse: f32,
    /// Whether Godot makes it rougher where its normals curve.
    pub has_roughness_limiter: bool,
}

/// A factor, and a texture that repeats. With none, it is white.
pub type Channel = (Vec4, Option<Arc<Image>>);

impl Pbr {
    /// What a surface with none has.
    pub const MATT: Self = Self {
        metallic: (Vec4::ZERO, None),
        roughness: (Vec4::X, None),
        emission: (Vec4::ZERO, None),
        constant_emission: Vec3::ZERO,
        glow: 0.0,
        diffuse: 1.0,
        has_roughness_limiter: false,
    };
}
