//! The names and mean heights of a Terrain3D's textures.
//!
//! By default Terrain3D drops its textures in a game, and a dedicated server has no pixels. So the editor copies both
//! lists to the adapter, and a game asks Terrain3D only for a list that the adapter lacks.

use std::collections::HashMap;

use godot::classes::{EditorInterface, Engine, Image, Texture2D, image::Format};
use godot::prelude::*;
use strewn_scatter::terrain::MOST_TEXTURES;

use super::calls::{get, part};
use crate::resources::Watch;
use crate::resources::terrain::TerrainError;
use crate::resources::terrain::adapter::StrewnTerrain3DAdapter;

/// The height of a texture that cannot be measured.
const MIDDLE_HEIGHT: f32 = 0.5;
/// Mean heights are rounded to this many steps, so that each system's texture compression gives the same.
const HEIGHT_STEPS: f64 = 32.0;
/// Texels along the side of the mipmap that is measured.
const MIPMAP_SIDE: i32 = 128;

/// Each texture's name and albedo, in order of id.
pub type Assets = Vec<(GString, Option<InstanceId>)>;

/// Terrain3D's own list, if the adapter needs it.
pub fn assets(terrain: &Gd<Object>, adapter: &StrewnTerrain3DAdapter) -> Result<Assets, TerrainError> {
    if !(Engine::singleton().is_editor_hint() || adapter.texture_names.is_empty() || adapter.texture_heights.is_empty())
    {
        return Ok(Assets::new());
    }
    let list: AnyArray = get(&part(terrain, "assets")?, "get_texture_list")?;
    let read = |asset: Variant| {
        let Ok(asset) = asset.try_to::<Gd<Object>>() else { return Ok(Default::default()) };
        let albedo: Option<Gd<Texture2D>> = get(&asset, "get_albedo_texture")?;
        Ok((get(&asset, "get_name")?, albedo.map(|albedo| albedo.instance_id())))
    };
    list.iter_shared().take(MOST_TEXTURES).map(read).collect()
}

/// A small mipmap of `image`, which has the same mean and is quick to decompress. With no mipmaps, it is a copy.
fn small_copy(image: &Gd<Image>) -> Option<Gd<Image>> {
    let sides = [image.get_width(), image.get_height()];
    let level = (0..image.get_mipmap_count())
        .take_while(|level| sides.iter().all(|side| side >> level > MIPMAP_SIDE))
        .count() as i32;
    let data = image.get_data();
    let end = if level < image.get_mipmap_count() { image.get_mipmap_offset(level + 1) as usize } else { data.len() };
    let bytes = data.as_slice().get(image.get_mipmap_offset(level) as usize..end)?;
    Image::create_from_data(sides[0] >> level, sides[1] >> level, false, image.get_format(), &bytes.into())
}

fn mean_height(albedo: &Gd<Texture2D>) -> Option<f32> {
    let mut image = small_copy(&albedo.get_image().filter(|image| !image.is_empty())?)?;
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return None;
    }
    image.convert(Format::RGBA8);
    let pixels = image.get_data();
    let texels = pixels.as_slice().as_chunks::<4>().0;
    let mean = texels.iter().map(|texel| u64::from(texel[3])).sum::<u64>() as f64 / (255 * texels.len()) as f64;
    Some(((mean * HEIGHT_STEPS).round() / HEIGHT_STEPS) as f32)
}

/// What rules and blending know of the textures.
#[derive(Default)]
pub struct Textures {
    /// A texture with no name of its own goes by its id.
    pub names: Vec<String>,
    heights: Vec<f32>,
    /// Each albedo's mean height, or None if it has no pixels. Reading one back from the video card is slow.
    measured: HashMap<InstanceId, Option<f32>>,
    /// Listens to the albedos that have been measured.
    watch: Watch,
}

impl Textures {
    pub fn heights(&self) -> [f32; MOST_TEXTURES] {
        std::array::from_fn(|id| self.heights.get(id).copied().unwrap_or(MIDDLE_HEIGHT))
    }

    /// Whether a texture's height was needed, and its pixels could not be read.
    pub fn has_unreadable(&self) -> bool {
        self.measured.values().any(Option::is_none)
    }

    /// Whether an albedo has been edited or imported again since it was measured.
    pub fn has_changed(&self) -> bool {
        self.watch.has_changed()
    }

    pub fn update(&mut self, assets: &Assets, adapter: &mut Gd<StrewnTerrain3DAdapter>) {
        let saved = (adapter.bind().texture_names.clone(), adapter.bind().texture_heights.clone());
        let is_copying = Engine::singleton().is_editor_hint() && !assets.is_empty();
        let (mut names, mut heights) = saved.clone();
        if is_copying || names.is_empty() {
            names = assets.iter().map(|(name, _)| name.clone()).collect();
        }
        let is_current = !std::mem::take(&mut self.watch).has_changed();
        self.measured.retain(|id, _| is_current && assets.iter().any(|(_, albedo)| *albedo == Some(*id)));
        if is_copying || heights.is_empty() {
            heights = assets.iter().map(|(_, albedo)| self.measure(*albedo).unwrap_or(MIDDLE_HEIGHT)).collect();
        }
        if is_copying && (&names, &heights) != (&saved.0, &saved.1) {
            adapter.bind_mut().texture_names = names.clone();
            adapter.bind_mut().texture_heights = heights.clone();
            // So that an adapter in a file of its own is saved. Godot has this from 4.6.
            let mut editor = Some(EditorInterface::singleton()).filter(|editor| editor.has_method("set_object_edited"));
            editor.iter_mut().for_each(|editor| drop(editor.call("set_object_edited", vslice![*adapter, true])));
        }
        self.heights = heights.to_vec();
        self.names.clear();
        for (id, name) in names.as_slice().iter().enumerate().take(MOST_TEXTURES) {
            let own = Some(name.to_string()).filter(|name| !name.is_empty() && !self.names.contains(name));
            self.names.push(own.unwrap_or_else(|| format!("texture_{id}")));
        }
    }

    fn measure(&mut self, albedo: Option<InstanceId>) -> Option<f32> {
        let albedo = Gd::<Texture2D>::try_from_instance_id(albedo?).ok()?;
        self.watch.add(&albedo);
        *self.measured.entry(albedo.instance_id()).or_insert_with(|| mean_height(&albedo))
    }
}
