//! The LODs that Godot's importer stores in a mesh. Each is other indices into the vertices of one surface.

use std::cell::LazyCell;
use std::rc::Rc;

use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;

/// Indices, and how far they are from the finest mesh, in metres.
pub type Lod = (Vec<i32>, f32);

/// A surface with more vertices than this has 32-bit indices.
const MOST_SHORT_INDICES: i64 = 1 << 16;
/// Reading a surface's LODs waits for the video card, which is not worth it for one with fewer indices than this.
const LEAST_INDICES: i32 = 900;

/// The LODs of one surface, which are read when they are first used. Parts with the same mesh share them.
pub type Imported = Rc<LazyCell<Vec<Lod>, Box<dyn FnOnce() -> Vec<Lod>>>>;

/// Finest first, in the mesh's own units. Only an ArrayMesh has any.
pub fn of(mesh: Option<Gd<ArrayMesh>>, surface: i32) -> Imported {
    Rc::new(LazyCell::new(Box::new(move || mesh.map(|mesh| read(&mesh, surface)).unwrap_or_default())))
}

fn read(mesh: &Gd<ArrayMesh>, surface: i32) -> Vec<Lod> {
    fn field<T: FromGodot + Default>(from: &VarDictionary, name: &str) -> T {
        from.get(name).and_then(|value| value.try_to().ok()).unwrap_or_default()
    }
    if mesh.surface_get_array_index_len(surface) < LEAST_INDICES {
        return Vec::new();
    }
    let data = RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface);
    let is_short = field::<i64>(&data, "vertex_count") <= MOST_SHORT_INDICES;
    let decode = |lod: VarDictionary| {
        let bytes: PackedByteArray = field(&lod, "index_data");
        let shorts = || bytes.as_slice().as_chunks().0.iter().map(|&own| u16::from_le_bytes(own).into()).collect();
        (if is_short { shorts() } else { bytes.to_int32_array().to_vec() }, field(&lod, "edge_length"))
    };
    field::<VarArray>(&data, "lods").iter_shared().filter_map(|lod| lod.try_to().ok()).map(decode).collect()
}

/// The finest of `lods` that has at most `wanted` indices, or else the coarsest. It is off by no more than `error`.
pub fn pick(lods: &[Lod], error: f32, wanted: f32) -> Option<&[i32]> {
    let near = || lods.iter().filter(|(own, off)| *off <= error && !own.is_empty()).map(|(indices, _)| &indices[..]);
    near().find(|indices| indices.len() as f32 <= wanted).or(near().next_back())
}

/// About that `share` of several surfaces. Each chain starts with its finest.
pub fn joined(chains: &[Vec<Lod>], error: f32, share: f32) -> Vec<i32> {
    chains.iter().filter_map(|chain| pick(chain, error, chain[0].0.len() as f32 * share)).flatten().copied().collect()
}
