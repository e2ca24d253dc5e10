//! A page of a virtual texture that lies over the terrain.

use crate::cell::Cell;

/// One square of data for a shader. The `ground` crate fills it, and describes its planes.
pub struct Page {
    /// Where it belongs. The ring is its mip level.
    pub cell: Cell,
    /// [`Self::PLANES`] square RGBA8 images, one below another.
    pub texels: Vec<u8>,
    /// The height that the stored heights count from.
    pub base_height: f32,
    /// The material that each channel of weights stands for.
    pub materials: [u8; 7],
    /// The lowest and the highest ground that has grass, in each of 4 by 4 blocks.
    pub grass_heights: [Option<[f32; 2]>; 16],
}

impl Page {
    /// Texels along a side. Neighbours both hold their shared edge, so filtering needs no border.
    pub const SIDE: usize = 65;
    /// How many images it has.
    pub const PLANES: usize = 4;
}
