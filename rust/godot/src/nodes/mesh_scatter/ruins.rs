//! A world of ruins as something to grow on. Workers mesh the chunks that they need.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{Affine3A, Vec3};
use strewn_geometry::{Aabb, Rect};
use strewn_ruins::mesh::Part;
use strewn_ruins::stream::LazyWorld;
use strewn_scatter::hosts::{Face, Host};
use strewn_scatter::navigation::local_area;

/// The cache is emptied once it has this many chunks.
const MOST_CHUNKS: usize = 1024;

pub struct RuinsHost {
    pub world: LazyWorld,
    /// In the ruins' own space.
    pub bounds: Aabb,
    /// From there to the host's.
    pub transform: Affine3A,
    pub chunks: Mutex<BTreeMap<Part, Arc<OnceLock<Vec<Face>>>>>,
}

impl Host for RuinsHost {
    fn bounds(&self) -> Aabb {
        self.bounds.transformed(&self.transform)
    }

    fn faces(&self, rect: Rect) -> Vec<Face> {
        let (world, cover) = (&**self.world, local_area(rect, &self.transform).cover);
        let corners = [(cover.min, self.bounds.min.y), (cover.max, self.bounds.max.y)];
        let column = Aabb::around(corners.map(|(at, y)| Vec3::new(at.x as f32, y, at.y as f32)))
            .grown(world.config.voxel() * 2.0);
        let faces_of = |part: Part| {
            let mut chunks = self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
            (chunks.len() >= MOST_CHUNKS).then(|| chunks.clear());
            let chunk = chunks.entry(part).or_default().clone();
            drop(chunks);
            let faces = chunk.get_or_init(|| {
                let patch = world.mesh(&world.tape(), part, true);
                let face =
                    |&triangle| Face::plain(patch.positions(triangle).map(|at| self.transform.transform_point3(at)));
                patch.triangles.iter().map(face).collect()
            });
            faces.iter().filter(|face| face.is_over(rect)).copied().collect::<Vec<_>>()
        };
        world.parts_in(column, 0).into_iter().flat_map(faces_of).collect()
    }
}
