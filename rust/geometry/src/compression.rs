//! The block compression that video cards read.

use serde::{Deserialize, Serialize};
use texpresso::{Algorithm, Format, Params};

/// A format of 4 by 4 blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    /// Opaque colour, at half a byte a texel.
    Bc1,
    /// Colour and alpha, at a byte a texel.
    Bc3,
    /// Red and green, at a byte a texel.
    Bc5,
}

impl Compression {
    fn format(self) -> Format {
        match self {
            Self::Bc1 => Format::Bc1,
            Self::Bc3 => Format::Bc3,
            Self::Bc5 => Format::Bc5,
        }
    }

    /// Appends a square of RGBA `texels` to `blocks`.
    pub fn compress(self, texels: &[[u8; 4]], blocks: &mut Vec<u8>) {
        let (side, start) = (texels.len().isqrt(), blocks.len());
        blocks.resize(start + self.size_of(side), 0);
        // In a cutout's small mips, one block holds a whole spray, and a quick fit would shift its colour.
        let algorithm = if self == Self::Bc3 && side <= 256 { Algorithm::ClusterFit } else { Algorithm::RangeFit };
        let params = Params { algorithm, ..Params::default() };
        self.format().compress(texels.as_flattened(), side, side, params, &mut blocks[start..]);
    }

    /// The bytes that a square of that `side` takes.
    pub fn size_of(self, side: usize) -> usize {
        self.format().compressed_size(side, side)
    }

    /// Undoes [`Self::compress`] for the square of that `side` which `blocks` start with.
    pub fn decompress(self, blocks: &[u8], side: usize) -> Vec<[u8; 4]> {
        let mut texels = vec![[0; 4]; side * side];
        self.format().decompress(blocks, side, side, texels.as_flattened_mut());
        texels
    }

    /// One RGBA texel of the square of that `side` which `blocks` start with.
    pub fn texel(self, blocks: &[u8], side: usize, column: usize, row: usize) -> [u8; 4] {
        let (block, size) = (row / 4 * side.div_ceil(4) + column / 4, self.format().block_size());
        self.format().decompress_block(&blocks[block * size..][..size])[row % 4 * 4 + column % 4]
    }
}
