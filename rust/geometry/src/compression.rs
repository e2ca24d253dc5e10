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
        blocks.resize(start + self.format().compressed_size(side, side), 0);
        let params = Params { algorithm: Algorithm::RangeFit, ..Params::default() };
        self.format().compress(texels.as_flattened(), side, side, params, &mut blocks[start..]);
    }

    /// One RGBA texel of the square of that `side` which `blocks` start with.
    pub fn texel(self, blocks: &[u8], side: usize, column: usize, row: usize) -> [u8; 4] {
        let (block, size) = (row / 4 * side.div_ceil(4) + column / 4, self.format().block_size());
        self.format().decompress_block(&blocks[block * size..][..size])[row % 4 * 4 + column % 4]
    }
}
