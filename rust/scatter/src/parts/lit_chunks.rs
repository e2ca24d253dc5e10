//! Splits chunks of ground by lamps.

use std::sync::Arc;

use glam::Affine3A;
use strewn_geometry::lamps::Lamps;

use super::{Chunk, Part};
use crate::stream::{Built, TrackSpec};

/// The same track, with each chunk that `lamps` crowd cut into several.
pub fn split_chunks(track: TrackSpec<Part>, lamps: &Arc<Lamps>) -> TrackSpec<Part> {
    let (build, lamps) = (track.build.clone(), lamps.clone());
    let split = move |part| match part {
        Part::Chunk(Chunk { cell, origin, mesh, role, .. }) => {
            let meshes = lamps.for_child(Affine3A::from_translation(origin.as_vec3())).split_mesh(mesh);
            meshes.into_iter().map(|mesh| Part::Chunk(Chunk::new(cell, origin, mesh, role))).collect()
        }
        other => vec![other],
    };
    let build = Arc::new(move |cell, cancel: &_| {
        let built = build(cell, cancel);
        Built { parts: built.parts.into_iter().flat_map(&split).collect(), ..built }
    });
    TrackSpec { build, ..track }
}
