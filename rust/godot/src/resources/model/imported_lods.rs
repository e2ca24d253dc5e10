//! The LODs that Godot's importer stores in a mesh. Each is other indices into the vertices of one surface.

use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;

/// Indices, and how far they are from the finest mesh, in metres.
pub type Lod = (Vec<i32>, f32);

/// A surface with more vertices than this has 32-bit indices.
const MOST_SHORT_INDICES: i64 = 1 << 16;

/// Finest first, in the mesh's own units.
pub fn read(mesh: &Gd<ArrayMesh>, surface: i32) -> Vec<Lod> {
    fn field<T: FromGodot + Default>(from: &VarDictionary, name: &str) -> T {
        from.get(name).and_then(|value| value.try_to().ok()).unwrap_or_default()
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

/// The LODs of several surfaces as those of one. Each chain starts with its finest, and one that ends early repeats its last.
pub fn joined(chains: &[Vec<Lod>]) -> Vec<Lod> {
    let level = |level: usize| {
        let parts = chains.iter().map(|chain| &chain[level.min(chain.len() - 1)]);
        (parts.clone().flat_map(|part| &part.0).copied().collect(), parts.map(|part| part.1).fold(0.0, f32::max))
    };
    (1..chains.iter().map(Vec::len).max().unwrap_or(0)).map(level).collect()
}
