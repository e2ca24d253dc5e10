//! Static batching: props and fences that stand together, merged into a few meshes.
//!
//! Each square of ground has a mesh for each of three distances, and one mesh has everything for far away.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, Footprint, LazyPiece, Level, Material, Mesh, Piece, Recipe};

use crate::assembly::{is_plain, spins};

/// The side of a square, in metres.
const SQUARE: f32 = 40.0;
/// The distances from the middle of a square at which its meshes are swapped.
const REACHES: [f32; 2] = [56.0, 130.0];
/// The far mesh takes over this many metres from the nearest member. By then a house has its own last LOD.
const FAR: f32 = 220.0;
/// Squares are built when a camera is this many metres from seeing them, and freed when all cameras are this many.
const LOAD_MARGINS: [f32; 2] = [120.0, 200.0];

/// A prop or a stretch of fence, and where it stands.
pub type Member = (Arc<LazyPiece>, Affine3A);

/// Members as one piece, which has no collision.
#[derive(Clone)]
pub struct Merged {
    /// Where the piece stands, in the members' space. It is below all of them.
    pub origin: Vec3,
    /// Each from `origin`. There is at least one.
    members: Vec<Member>,
    /// The distance from which each LOD is seen.
    starts: Vec<f32>,
}

/// Whether it looks the same when it is merged. One that spins does not, since it turns about its own axis.
pub fn can_merge((piece, place): &Member) -> bool {
    let Piece { levels, material: Material::Trimmed(_), .. } = piece.get() else { return false };
    let is_flat = !(place.is_finite() && place.matrix3.determinant().is_normal());
    !is_flat && !levels.iter().any(|level| level.mesh.alphas.iter().copied().any(spins))
}

/// The members that share a trim sheet.
pub struct StaticBatch {
    /// All of them, in one LOD.
    pub far: Merged,
    /// What is drawn in its place from near by.
    pub squares: Vec<Merged>,
}

impl StaticBatch {
    /// Whether the squares should be in memory, with the nearest camera at `distance` from the middle of the far mesh.
    pub fn needs_squares(&self, distance: f32, has_squares: bool) -> bool {
        distance < self.far.start() + LOAD_MARGINS[usize::from(has_squares)]
    }
}

/// The batches for `members`, which [`can_merge`].
pub fn merge(members: Vec<Member>) -> Vec<StaticBatch> {
    let mut sheets = BTreeMap::<_, Vec<Member>>::new();
    for member in members {
        sheets.entry(Arc::as_ptr(member.0.get().material.images()[0])).or_default().push(member);
    }
    let batch =
        |members: Vec<Member>| StaticBatch { far: Merged::far(members.clone()), squares: Merged::squares(members) };
    sheets.into_values().map(batch).collect()
}

fn bounds_of(members: &[Member]) -> Aabb {
    members.iter().map(|(piece, place)| piece.footprint.bounds.transformed(place)).fold(Aabb::EMPTY, Aabb::union)
}

impl Merged {
    fn new(mut members: Vec<Member>, starts: impl FnOnce(Aabb) -> Vec<f32>) -> Self {
        let bounds = bounds_of(&members);
        let origin = bounds.centre().with_y(bounds.min.y - 2.0);
        members.iter_mut().for_each(|(_, place)| *place = Affine3A::from_translation(-origin) * *place);
        Self { origin, members, starts: starts(bounds) }
    }

    fn squares(members: Vec<Member>) -> Vec<Self> {
        let mut squares = BTreeMap::<[i32; 2], Vec<Member>>::new();
        for member in members {
            let square = (member.1.translation.xz() / SQUARE).round().as_ivec2();
            squares.entry(square.into()).or_default().push(member);
        }
        squares
            .into_values()
            .map(|members| Self::new(members, |_| [0.0].into_iter().chain(REACHES).collect()))
            .collect()
    }

    fn far(members: Vec<Member>) -> Self {
        Self::new(members, |bounds| vec![bounds.size().length() / 2.0 + FAR])
    }

    /// The distance from the middle of its bounds at which its first LOD is seen. It is 0 for a square.
    pub fn start(&self) -> f32 {
        self.starts[0]
    }

    /// No member is coarser than it would be by itself, anywhere from `distance` on.
    fn mesh_from(&self, distance: f32) -> Mesh {
        let (mut all, centre) = (Mesh::default(), bounds_of(&self.members).centre());
        for (piece, place) in &self.members {
            let nearest = distance - centre.distance(place.transform_point3(piece.footprint.bounds.centre()));
            let levels = &piece.get().levels;
            let level = levels.iter().position(|level| nearest < level.reach).unwrap_or(levels.len() - 1);
            all.append(placed(levels[level].mesh.clone(), place));
        }
        all
    }
}

fn placed(mut mesh: Mesh, place: &Affine3A) -> Mesh {
    let turn = place.matrix3.inverse().transpose();
    mesh.positions.iter_mut().for_each(|position| *position = place.transform_point3(*position));
    mesh.normals.iter_mut().for_each(|normal| *normal = (turn * *normal).normalize());
    if place.matrix3.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    // `prop.gdshader` splashes mud on a prop's foot, so a still vertex carries that foot's height in UV2.y, flagged by a UV2.x of -1.
    for (sway, _) in mesh.sways.iter_mut().zip(&mesh.alphas).filter(|(sway, cue)| sway.x == 0.0 && is_plain(**cue)) {
        *sway = Vec2::new(-1.0, place.translation.y);
    }
    mesh
}

impl Recipe for Merged {
    fn footprint(&self) -> Footprint {
        Footprint { bounds: bounds_of(&self.members), ..self.members[0].0.footprint }
    }

    fn build(&self) -> Piece {
        let meshes = self.starts.iter().map(|&start| self.mesh_from(start));
        let levels = Level::series(meshes, self.starts[1..].iter().copied());
        Piece { levels, shapes: Vec::new(), material: self.members[0].0.get().material.clone() }
    }
}
