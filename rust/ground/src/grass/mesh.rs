//! The mesh of a patch. It holds only numbers for `grass.gdshader`, which has the same constants.
//!
//! The ground is cut into tiles, and each tile has the same numbered blades in every LOD. A blade shrinks away at a distance that
//! falls with its number, so a coarser LOD leaves out only blades that have already gone, and nothing pops.

use glam::Vec3;

use super::patches::{LOD_STARTS, TILE};

/// Blades in a square metre next to the camera, at full quality.
const BLADES_PER_SQUARE_METRE: f32 = 180.0;
/// Every blade shows up to this distance.
const FULL_DISTANCE: f32 = 4.2;
/// Past that, the number of blades falls with this power of the distance.
const THINNING: f32 = 1.8;
/// One blade in this many is a stalk, which can carry a flower or a seed head.
const STALK_EVERY: u32 = 8;
/// LODs from this one on have straight blades of one triangle.
const FIRST_STRAIGHT_LOD: usize = 1;
/// LODs from this one on have heads of one triangle.
const FIRST_PLAIN_HEAD_LOD: usize = 2;

/// How many blades there are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Density {
    /// A player's setting, from 0.1 to 2.
    pub quality: f32,
}

impl Density {
    /// The blades of a tile next to the camera.
    pub fn blades_per_tile(self) -> f32 {
        BLADES_PER_SQUARE_METRE * (TILE * TILE) as f32 * self.quality
    }

    /// The blades of a tile that can show from `distance` on.
    fn blades_from(self, distance: f32) -> u32 {
        (self.blades_per_tile() * libm::powf(FULL_DISTANCE / distance.max(FULL_DISTANCE), THINNING)) as u32
    }
}

/// Vertices and triangles. A vertex is its tile within the patch, as 8 z + x, its blade's number, and its corner: 0 and 1 at the
/// root, 2 and 3 half way up, 4 at the tip, and 5 to 10 round the head.
pub fn patch_mesh(ring: usize, lod: usize, density: Density) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let blade: &[[u8; 3]] = if lod < FIRST_STRAIGHT_LOD { &[[0, 1, 2], [2, 1, 3], [2, 3, 4]] } else { &[[0, 1, 4]] };
    let head = &[[5, 7, 9], [5, 6, 7], [7, 8, 9], [9, 10, 5]][..if lod < FIRST_PLAIN_HEAD_LOD { 4 } else { 1 }];
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for tile in (0..1 << ring).flat_map(|z| (0..1 << ring).map(move |x| z * 8 + x)) {
        for number in 0..density.blades_from(LOD_STARTS[lod] as f32) {
            let mut indices = [None; 11];
            for corners in blade.iter().chain(head.iter().filter(|_| number % STALK_EVERY == 0)) {
                triangles.push(corners.map(|corner| {
                    *indices[usize::from(corner)].get_or_insert_with(|| {
                        vertices.push(Vec3::new(tile as f32, number as f32, corner.into()));
                        vertices.len() as u32 - 1
                    })
                }));
            }
        }
    }
    (vertices, triangles)
}
