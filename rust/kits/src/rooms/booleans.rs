//! Fills and cuts brushes exactly. This alone knows the library that does it.

use glam::DVec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64};

use super::Brush;

/// The most that any step may have.
const MOST_TRIANGLES: usize = 1_000_000;
/// Steps and slivers of under this many metres are taken out.
const TOLERANCE: f64 = 5e-4;

/// Why a design that passed its check has no shell.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum SolveError {
    #[error("it has over {MOST_TRIANGLES} triangles. Give it fewer sides, or fewer components that cross")]
    TooLarge,
    #[error("nothing is left of it once its components are subtracted")]
    Empty,
    #[error("its components could not be joined, which is a fault in Strewn")]
    Failed,
    #[error("it is no longer wanted")]
    Cancelled,
}

/// One of the result's.
pub struct Triangle {
    /// Anticlockwise from the air.
    pub corners: [DVec3; 3],
    /// The brush that it comes from, and which of that one's faces.
    pub source: [usize; 2],
    /// Whether it looks into air that is shut off from the outside.
    pub is_sealed: bool,
}

/// More than any brush has.
const FACES: usize = 128;

fn solid((number, brush): (usize, &Brush)) -> Manifold {
    let mut mesh = MeshGL64 {
        num_prop: 3,
        vert_properties: brush.corners.iter().flat_map(|at| at.to_array()).collect(),
        ..Default::default()
    };
    for (index, face) in brush.faces.iter().enumerate() {
        for pair in face.corners[1..].windows(2) {
            mesh.tri_verts.extend([face.corners[0], pair[0], pair[1]].map(|corner| corner as u64));
            mesh.face_id.push((number * FACES + index) as u64);
        }
    }
    Manifold::from_mesh_gl64(&mesh)
}

/// In balanced pairs, so that no small brush is joined to all the rest.
fn union(
    brushes: &[(usize, &Brush)],
    checked: &impl Fn(Manifold) -> Result<Manifold, SolveError>,
) -> Result<Manifold, SolveError> {
    if let [only] = brushes {
        return checked(solid(*only));
    }
    let (first, second) = brushes.split_at(brushes.len() / 2);
    checked(union(first, checked)?.union(&union(second, checked)?))
}

/// The surface of what `brushes` leave, in an order that depends on them alone.
pub fn surface(brushes: &[Brush], is_cancelled: &dyn Fn() -> bool) -> Result<Vec<Triangle>, SolveError> {
    let checked = |own: Manifold| match () {
        () if is_cancelled() => Err(SolveError::Cancelled),
        () if own.status() != Error::NoError => Err(SolveError::Failed),
        () if own.num_tri() > MOST_TRIANGLES => Err(SolveError::TooLarge),
        () => Ok(own),
    };
    let (numbered, mut whole): (Vec<_>, _) = (brushes.iter().enumerate().collect(), Manifold::empty());
    for run in numbered.chunk_by(|a, b| a.1.is_solid == b.1.is_solid) {
        let own = union(run, &checked)?;
        whole = checked(if run[0].1.is_solid { whole.union(&own) } else { whole.difference(&own) })?;
    }
    let mut all = Vec::new();
    for part in whole.decompose() {
        let (mesh, first) = (part.get_mesh_gl64(-1), all.len());
        let corner = |index: u64| DVec3::from(mesh.get_vert_pos(index as usize));
        let each = mesh.tri_verts.as_chunks().0.iter().zip(&mesh.face_id);
        all.extend(each.map(|(own, &id): (&[u64; 3], _)| Triangle {
            corners: own.map(corner),
            source: [id as usize / FACES, id as usize % FACES],
            is_sealed: false,
        }));
        let is_sealed = volume(&all[first..]) < 0.0;
        all[first..].iter_mut().for_each(|own| own.is_sealed = is_sealed);
    }
    all.sort_by_key(|own| (own.source, own.corners.map(|at| at.to_array().map(f64::to_bits))));
    super::slivers::remove(&mut all, TOLERANCE);
    if all.is_empty() { Err(SolveError::Empty) } else { Ok(all) }
}

/// What closed `triangles` enclose. It is negative if they look inward.
pub fn volume(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|Triangle { corners: [a, b, c], .. }| a.dot(b.cross(*c)) / 6.0).sum()
}
