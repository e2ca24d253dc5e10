//! The ground as triangles.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use strewn_geometry::Rect;

use super::Terrain;

impl Terrain {
    /// The triangles over `rect`, anticlockwise from above and relative to `origin`. Holes have none. `wanted` is asked about each
    /// quad, with its first corner and the length of its diagonal.
    pub fn faces(
        &self,
        rect: Rect,
        origin: DVec3,
        wanted: impl Fn(DVec2, f64) -> bool,
    ) -> impl Iterator<Item = [Vec3; 3]> {
        let stride = if self.is_reshaped(rect) { 1 } else { self.subdivisions() };
        let ranges = self.fine_range(rect).map(|range| range.map(|quad| quad / stride)).into_iter();
        let quads = ranges.flat_map(|[first, last]| {
            (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| UVec2::new(x, z)))
        });
        let place = move |vertex: UVec2| self.fine_place(vertex * stride) - origin.xz();
        let diagonal = self.fine_step().length() * f64::from(stride);
        quads.filter(move |&quad| wanted(place(quad), diagonal)).flat_map(move |quad| {
            let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|step| {
                let (vertex, at) = (quad + UVec2::from(step), place(quad + UVec2::from(step)));
                DVec3::new(at.x, f64::from(self.fine_height(vertex * stride)) - origin.y, at.y).as_vec3()
            });
            let is_whole = corners.iter().all(|corner| corner.is_finite());
            self.layout().diagonal.triangles(corners).into_iter().filter(move |_| is_whole)
        })
    }
}
