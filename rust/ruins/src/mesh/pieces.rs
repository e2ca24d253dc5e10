//! Cuts a patch into pieces that an engine can take in one short step each.

use glam::{Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::Mesh;

use super::Patch;
use crate::field::Land;

const TRIANGLES_TO_DRAW: usize = 3000;
const TRIANGLES_TO_TOUCH: usize = 128;

impl Patch {
    /// The patch as small meshes. A vertex's UV is its material index and its feature. Its second UV's x is its depth underground.
    pub(crate) fn meshes(&self, land: &Land) -> Vec<Mesh> {
        let mesh = |triangles: &[[u32; 3]]| {
            let (corners, triangles) = self.compacted(triangles.iter().copied());
            let mut mesh = Mesh { triangles, ..Mesh::default() };
            for corner in corners {
                let (at, surface) = (self.points[corner.point as usize], corner.surface);
                mesh.push_vertex(at, corner.normal, surface.material.color().into());
                mesh.uvs.push(Vec2::new(f32::from(surface.material as u8), surface.feature as f32));
                mesh.sways.push(Vec2::X * (land.height(at.xz()) - at.y));
            }
            mesh
        };
        let pieces = self.triangles.len().div_ceil(TRIANGLES_TO_DRAW).max(1);
        self.triangles.chunks(self.triangles.len().div_ceil(pieces).max(1)).map(mesh).collect()
    }

    /// The patch's faces, in compact groups. Faces with no area are left out, since physics engines refuse them.
    pub fn faces(&self) -> Vec<Vec<[Vec3; 3]>> {
        let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length() > 1e-4;
        let faces: Vec<_> = self.triangles.iter().map(|&triangle| self.positions(triangle)).filter(has_area).collect();
        faces.chunks(TRIANGLES_TO_TOUCH).map(Vec::from).collect()
    }
}
