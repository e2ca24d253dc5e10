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
    Shaders {
        /// The metres by which its top moves in a full wind.
        sway: f32,
    },
}

/// How a surface's faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Faces {
    /// From the front only.
    Front,
    /// From both sides, with the normal flipped on the back.
    Both,
    /// As `shaders/flora.gdshader` draws them.
    Plant,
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
    /// Less alpha than this is a hole.
    pub cutoff: f32,
    /// Which sides are drawn.
    pub faces: Faces,
    /// The share of the light that comes through from behind.
    pub backlight: Vec3,
    /// As a standard material's.
    pub specular: f32,
}
