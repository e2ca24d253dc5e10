//! How the ground looks: its materials, the grass on it, and the shadows of hills. Nothing here feeds placement or collision.
//!
//! A [`surface::Surface`] lays [`materials`] and [`grass`] over a terrain, and is sampled into the pages of a virtual texture.
//! Shaders find a page through the [`page_table`], and add the tiling [`textures`].

pub mod cuts;
pub mod far_shadows;
pub mod grass;
pub mod limits;
pub mod materials;
pub mod page_table;
pub mod surface;
pub mod textures;
pub mod trampling;
