//! The tiling textures of ground materials.
//!
//! A [`Pattern`] is a bed of earth with small things stamped on it (`stamps`), or bedrock (`bedrock`). Either is painted on a
//! `canvas` that wraps at its edges, and is then given normals and mips, and compressed (`encode`).

mod bedrock;
mod canvas;
mod catalogue;
mod encode;
mod given;
mod stamps;

use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::{DiskCache, Hash};
use strewn_kits::rock::Family;

use canvas::Canvas;
pub use canvas::variation_texels;
pub use catalogue::{KINDS, Kind};
pub use given::{GivenImage, GivenImages};

/// All that decides the texels of one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// One of [`KINDS`].
    pub kind: &'static Kind,
    /// The stone of bedrock, scree, gravel and cobbles.
    pub family: Family,
    /// The random seed.
    pub seed: u64,
    /// A user's images, which replace the painted ones.
    pub given: Arc<GivenImages>,
}

/// Two BC3 images with their mips.
#[derive(Clone, Debug, PartialEq)]
pub struct Textures {
    /// The sRGB colour, with the height from 0 to 1 in alpha.
    pub color: Vec<u8>,
    /// The roughness in red, and the normal's y and x in green and alpha, which BC3 keeps best.
    pub normal: Vec<u8>,
}

impl Pattern {
    /// The mean colour of its texture, in sRGB. It is known without painting, since the painted texture is scaled to it.
    pub fn mean_color(&self) -> Vec3 {
        let stone = Vec3::from(self.family.color).midpoint(self.family.second_color.into());
        let own = Vec3::from(self.kind.color).lerp(stone * self.kind.stone_shade, self.kind.stone);
        self.given.color.as_ref().map_or(own, GivenImage::mean_color)
    }

    /// Paints it at `size` texels a side, or takes it from the `cache`. A user's images are never stored there.
    pub fn textures(&self, size: usize, cache: Option<&DiskCache>) -> Textures {
        let make = || encode::compressed(&self.paint(size));
        let mut color = match cache.filter(|_| *self.given == GivenImages::default()) {
            Some(cache) => cache.get_or_make(&format!("{:?}", (self, size)), make),
            None => make(),
        };
        Textures { normal: color.split_off(color.len() / 2), color }
    }

    /// Its colours times a `tint`, as RGBA8 rows of `size` texels.
    pub fn thumbnail(&self, size: usize, tint: Vec3) -> Vec<u8> {
        let texel = |color: glam::Vec4| (color.truncate() * tint).extend(1.0).to_array().map(strewn_geometry::to_byte);
        self.paint(size).color.into_iter().flat_map(texel).collect()
    }

    fn paint(&self, size: usize) -> encode::Maps {
        let hash = Hash::new(self.seed).with(crc32fast::hash(self.kind.name.as_bytes()).into());
        let mut canvas = Canvas::new(size, self.kind.tile_size);
        if self.given.color.is_none() {
            match self.kind.bed {
                Some(bed) => bed.paint(&mut canvas, hash),
                None => bedrock::paint(&mut canvas, &self.family, hash),
            }
            (1..).zip(self.kind.stamps).for_each(|(index, stamps)| stamps.paint(&mut canvas, hash.with(index)));
            canvas.shade_cavities(self.kind.cavity_depth);
            canvas.scale_colors_to(self.mean_color());
        }
        let mut maps = encode::Maps::of(&canvas, self.kind.roughness);
        self.given.replace_in(&mut maps);
        maps
    }
}
