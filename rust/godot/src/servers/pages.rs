//! One node's pages on the rendering server: an array texture with a layer for each, and the table that finds them.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Texture2DArray};
use godot::prelude::*;
use strewn_ground::page_table::{MOST_LAYERS, PageTable, TABLE_WIDTH};
use strewn_runtime::{Task, Work};
use strewn_scatter::parts::Page;

use crate::upload::textures::{image_of, layered};
use crate::upload::worker::{self, ResourceJob};

#[derive(Default)]
pub struct Pages {
    pub table: PageTable,
    /// How many layers the atlas should start with.
    pub expected: usize,
    /// None without a renderer.
    atlas: Option<Gd<Texture2DArray>>,
    /// A larger atlas that a worker is filling, and its number of layers. No page is added meanwhile.
    growing: Option<(ResourceJob, usize)>,
    table_texture: Option<Gd<ImageTexture>>,
    /// The table's revision and the centres, when the texture was last written.
    written: (u64, Vec<DVec2>),
}

fn page_image(texels: &[u8]) -> Gd<Image> {
    image_of([Page::SIDE, Page::SIDE * Page::PLANES], Format::RGBA8, false, texels)
}

impl Pages {
    fn must_grow(&self) -> bool {
        self.table.is_full() && self.table.layers().len() < MOST_LAYERS
    }

    /// The next step in making room for a page, if one can be taken now.
    pub(super) fn upload_work(&self) -> Option<Work> {
        match &self.growing {
            Some((job, _)) => (!job.is_running()).then_some(Work(Task::Map, 0)),
            None => self.must_grow().then_some(Work(Task::Submit, self.table.layers().len())),
        }
    }

    pub(super) fn upload(&mut self) {
        if let Some((job, count)) = self.growing.take() {
            self.atlas = job.take();
            return self.table.grow(count);
        }
        let pages = self.table.layers().to_vec();
        let count = self.expected.max(pages.len() * 3 / 2 + 8).min(MOST_LAYERS);
        let make = move || {
            let blank = page_image(&vec![0; Page::SIDE * Page::SIDE * Page::PLANES * 4]);
            let layer = |layer: usize| pages.get(layer)?.as_ref().map(|page| page_image(&page.texels));
            layered((0..count).map(|index| layer(index).unwrap_or_else(|| blank.clone()))).upcast()
        };
        self.growing =
            Some((if worker::has_renderer() { ResourceJob::start(make) } else { ResourceJob::default() }, count));
    }

    pub(super) fn has_room(&self) -> bool {
        self.growing.is_none() && !self.must_grow()
    }

    /// The layer that `page` is put in. With the most layers in use it gets none, and a coarser page stands in.
    pub(super) fn create(&mut self, page: &Arc<Page>) -> Option<usize> {
        let layer = self.table.insert(page.clone())?;
        self.atlas.iter_mut().for_each(|atlas| atlas.update_layer(&page_image(&page.texels), layer as i32));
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
            if texture.get_height() == image.get_height() { texture.update(&image) } else { texture.set_image(&image) }
        }
    }

    /// The atlas and the table, once there are both.
    pub fn textures(&self) -> Option<[Rid; 2]> {
        Some([self.atlas.as_ref()?.get_rid(), self.table_texture.as_ref()?.get_rid()])
    }
}
