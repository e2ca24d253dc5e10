//! One node's pages on the rendering server: an array texture with a layer for each, and the table that finds them.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::ImageTexture;
use godot::classes::image::Format;
use godot::prelude::*;
use strewn_ground::page_table::{MOST_LAYERS, PageTable, TABLE_WIDTH};
use strewn_runtime::Work;
use strewn_scatter::parts::Page;

use crate::upload::texture_array::{LayerFormat, TextureArray};
use crate::upload::textures::image_of;

const PAGE_FORMAT: LayerFormat = LayerFormat::Plain([Page::SIDE, Page::SIDE * Page::PLANES]);

/// A larger atlas, which takes the old one's place once it has all the pages.
struct Growth {
    atlas: Option<TextureArray>,
    layer_count: usize,
    /// The pages that are still to be copied, with their layers.
    left: Vec<(usize, Arc<Page>)>,
}

#[derive(Default)]
pub struct Pages {
    pub table: PageTable,
    /// How many layers the atlas should start with.
    pub expected: usize,
    /// None without a renderer.
    atlas: Option<TextureArray>,
    /// No page is added while there is one.
    growth: Option<Growth>,
    table_texture: Option<Gd<ImageTexture>>,
    /// See [`Self::textures`].
    textures: Option<[Rid; 2]>,
    /// The table's revision and the centres, when the texture was last written.
    written: (u64, Vec<DVec2>),
}

impl Pages {
    fn must_grow(&self) -> bool {
        self.table.is_full() && self.table.layers().len() < MOST_LAYERS
    }

    /// The next step in making room for a page, if there is none.
    pub(super) fn upload_work(&self) -> Option<Work> {
        match &self.growth {
            None => self.must_grow().then_some(TextureArray::ALLOCATION),
            Some(growth) => Some(TextureArray::upload_work(growth.left.last().map_or(&[], |(_, page)| &page.texels))),
        }
    }

    pub(super) fn upload(&mut self) {
        let Some(growth) = &mut self.growth else {
            let pages = self.table.layers().iter().cloned().enumerate();
            let layer_count = self.expected.max(pages.len() * 3 / 2 + 8).min(MOST_LAYERS);
            let left = pages.filter_map(|(layer, page)| Some((layer, page?))).collect();
            self.growth = Some(Growth { atlas: TextureArray::new(PAGE_FORMAT, layer_count), layer_count, left });
            return;
        };
        if let Some((layer, page)) = growth.left.pop() {
            growth.atlas.iter().for_each(|atlas| atlas.set_layer(layer, &page.texels));
        } else if let Some(Growth { atlas, layer_count, .. }) = self.growth.take() {
            self.atlas = atlas;
            self.table.grow(layer_count);
            self.note_textures();
        }
    }

    pub(super) fn has_room(&self) -> bool {
        self.growth.is_none() && !self.must_grow()
    }

    /// The layer that `page` is put in. With the most layers in use it gets none, and a coarser page stands in.
    pub(super) fn create(&mut self, page: &Arc<Page>) -> Option<usize> {
        let layer = self.table.insert(page.clone())?;
        self.atlas.iter().for_each(|atlas| atlas.set_layer(layer, &page.texels));
        Some(layer)
    }

    /// Writes the table if a page or one of the cameras' `centres` has changed. A freed layer may be filled again at once, so
    /// this cannot wait for room in the budget.
    pub fn write_table(&mut self, centres: impl Iterator<Item = DVec2> + Clone) {
        if self.written.0 == self.table.revision() && centres.clone().eq(self.written.1.iter().copied()) {
            return;
        }
        self.written = (self.table.revision(), centres.collect());
        if self.atlas.is_some() {
            let texels = self.table.texels(&self.written.1);
            let bytes: Vec<[u8; 4]> = texels.as_flattened().iter().map(|number| number.to_le_bytes()).collect();
            let image = image_of([TABLE_WIDTH, texels.len() / TABLE_WIDTH], Format::RGBAF, false, bytes.as_flattened());
            let texture = self.table_texture.get_or_insert_with(ImageTexture::new_gd);
            if texture.get_height() == image.get_height() {
                texture.update(&image)
            } else {
                texture.set_image(&image)
            }
            self.note_textures();
        }
    }

    fn note_textures(&mut self) {
        let both = self.atlas.as_ref().zip(self.table_texture.as_ref());
        self.textures = both.map(|(atlas, table)| [atlas.rid(), table.get_rid()]);
    }

    /// The atlas and the table, once there are both.
    pub fn textures(&self) -> Option<[Rid; 2]> {
        self.textures
    }
}
