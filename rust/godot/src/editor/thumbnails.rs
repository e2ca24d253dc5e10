//! Thumbnails of recipes, ground materials and grass. The editor asks for them on a thread of its own.

use godot::classes::image::Format;
use godot::classes::{IEditorResourcePreviewGenerator, Image, ImageTexture, Texture2D};
use godot::prelude::*;
use strewn_geometry::thumbnail;

use crate::resources::{RECIPE_CLASSES, StrewnGrassRule, StrewnGroundMaterial, Watch, read_recipe};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorResourcePreviewGenerator)]
pub struct StrewnThumbnails;

#[godot_api]
impl IEditorResourcePreviewGenerator for StrewnThumbnails {
    fn handles(&self, class: GString) -> bool {
        RECIPE_CLASSES.split(',').chain(["StrewnGroundMaterial", "StrewnGrassRule"]).any(|recipe| class == recipe)
    }

    fn generate(
        &self,
        resource: Option<Gd<Resource>>,
        size: Vector2i,
        _metadata: VarDictionary,
    ) -> Option<Gd<Texture2D>> {
        let (watch, side) = (&mut Watch::detached(), size.x.clamp(16, 1024));
        let pixels = PackedByteArray::from(match resource.clone()?.try_cast::<StrewnGroundMaterial>() {
            Ok(own) => own.bind().material(watch).ok().map(|own| own.pattern.thumbnail(side as usize, own.tint))?,
            Err(other) => match other.try_cast::<StrewnGrassRule>() {
                Ok(own) => own.bind().read(watch).ok()?.kind.thumbnail(side as usize),
                Err(_) => thumbnail::draw(read_recipe(resource.as_ref(), watch).ok()?.get(), side as usize),
            },
        });
        ImageTexture::create_from_image(&Image::create_from_data(side, side, false, Format::RGBA8, &pixels)?)
            .map(Gd::upcast)
    }

    fn generate_small_preview_automatically(&self) -> bool {
        true
    }
}
