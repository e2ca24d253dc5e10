//! Writes the heights of roads, rivers and pads into a Terrain3D, which Strewn cannot reshape as it does its own terrains.

use glam::IVec2;
use godot::classes::{EditorInterface, Image};
use godot::prelude::*;
use strewn_scatter::terrain::{Square, TILE_QUADS, Terrain};

use crate::nodes::StrewnScatter3D;

/// A copy of the height map of the region at `location`, moved as `terrain` is. None if no height moves.
fn reshaped(
    heights: &Gd<Image>,
    location: IVec2,
    terrain: &Terrain,
    mut read: impl FnMut(Square) -> Result<(), String>,
) -> Result<Option<Gd<Image>>, String> {
    let (size, mut bytes, mut has_moved) = (heights.get_width(), heights.get_data(), false);
    let tiles = || (0..size).step_by(TILE_QUADS);
    for corner in tiles().flat_map(|z| tiles().map(move |x| IVec2::new(x, z))) {
        let square = Square { first: location * size + corner, spacing: terrain.step().x };
        if !terrain.is_reshaped(square.rect()) {
            continue;
        }
        read(square)?;
        let pixels = bytes.as_mut_slice().as_chunks_mut::<4>().0;
        for (x, z) in (0..TILE_QUADS).flat_map(|z| (0..TILE_QUADS).map(move |x| (x, z))) {
            let at = square.place(x, z);
            if let Some(shift) =
                terrain.height(at).map(|own| own - terrain.unshaped_height(at)).filter(|&own| own != 0.0)
            {
                let pixel = &mut pixels[(corner.y as usize + z) * size as usize + corner.x as usize + x];
                (*pixel, has_moved) = ((f32::from_ne_bytes(*pixel) + shift).to_ne_bytes(), true);
            }
        }
    }
    Ok(Image::create_from_data(size, size, heights.has_mipmaps(), heights.get_format(), &bytes).filter(|_| has_moved))
}

/// Does it as one action that can be undone.
pub fn write(scatter: &mut Gd<StrewnScatter3D>) -> Result<(), String> {
    let mut node = scatter.bind_mut();
    let binding = node.terrain_binding(true);
    let found = binding.terrain3d_to_reshape().zip(binding.as_reshaped());
    drop(node);
    let (mut data, (terrain, mut reader)) = found.ok_or("its Terrain3D cannot be read")?;
    let mut edits = Vec::new();
    for location in data.call("get_region_locations", &[]).try_to::<AnyArray>().iter().flat_map(AnyArray::iter_shared) {
        let region = data.call("get_region", std::slice::from_ref(&location)).try_to::<Gd<Object>>().ok();
        let heights =
            region.clone().and_then(|mut region| region.call("get_height_map", &[]).try_to::<Gd<Image>>().ok());
        let (region, heights) =
            region.zip(heights).ok_or_else(|| format!("the region at {location} has no height map"))?;
        let location = crate::convert::ivec2(location.try_to().unwrap_or_default());
        let new = reshaped(&heights, location, &terrain, |square| reader.read_now(square.rect()))?;
        edits.extend(new.map(|new| (region, heights, new)));
    }
    let history = EditorInterface::singleton().get_editor_undo_redo().filter(|_| !edits.is_empty());
    let Some(mut history) = history else { return Ok(()) };
    history.create_action_ex("Write Heights to Terrain3D").custom_context(&*scatter).done();
    history.force_fixed_history();
    for (region, heights, new) in &edits {
        history.add_do_method(heights, "copy_from", &[new.to_variant()]);
        history.add_undo_method(heights, "copy_from", vslice![heights.duplicate_resource()]);
        // Terrain3D saves only the regions that are marked, and culls by their range of heights.
        for (method, arguments) in [("set_modified", &[true.to_variant()][..]), ("calc_height_range", &[])] {
            if region.has_method(method) {
                history.add_do_method(region, method, arguments);
                history.add_undo_method(region, method, arguments);
            }
        }
    }
    history.add_do_method(&data, "update_maps", &[]);
    history.add_undo_method(&data, "update_maps", &[]);
    history.commit_action();
    Ok(())
}
