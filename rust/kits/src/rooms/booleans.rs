//! Adds and subtracts brushes exactly. Only this file knows the CSG library.

use glam::DVec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGL64};

use super::Brush;
use super::box_tree::BoxTree;
use super::passes::{FEW_PASSES, disjoint_sets, passes};

/// The most triangles that the result of any boolean may have.
const MOST_TRIANGLES: usize = 1_000_000;
/// Ledges and slivers of under this many metres are removed.
const TOLERANCE: f64 = 5e-4;
/// More faces than any brush has.
const FACES: usize = 128;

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

/// A triangle of the shell.
pub struct Triangle {
    /// Anticlockwise, as seen from the air.
    pub corners: [DVec3; 3],
    /// The indices of the brush and the face that the triangle comes from.
    pub source: [usize; 2],
    /// Whether the triangle faces air that is shut off from the outside.
    pub is_sealed: bool,
}

struct Solver<'a> {
    brushes: &'a [Brush],
    tree: &'a BoxTree,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Solver<'_> {
    fn checked(&self, solid: Manifold) -> Result<Manifold, SolveError> {
        match () {
            () if (self.is_cancelled)() => Err(SolveError::Cancelled),
            () if solid.status() != Error::NoError => Err(SolveError::Failed),
            () if solid.num_tri() > MOST_TRIANGLES => Err(SolveError::TooLarge),
            () => Ok(solid),
        }
    }

    /// Some brushes that do not touch each other, as one solid.
    fn solid(&self, numbers: &[usize]) -> Manifold {
        let mut mesh = MeshGL64 { num_prop: 3, ..Default::default() };
        for (number, brush) in numbers.iter().map(|&number| (number, &self.brushes[number])) {
            let first = mesh.vert_properties.len() / 3;
            mesh.vert_properties.extend(brush.corners.iter().flat_map(|at| at.to_array()));
            for (index, face) in brush.faces.iter().enumerate() {
                for pair in face.corners[1..].windows(2) {
                    mesh.tri_verts.extend([face.corners[0], pair[0], pair[1]].map(|corner| (first + corner) as u64));
                    mesh.face_id.push((number * FACES + index) as u64);
                }
            }
        }
        Manifold::from_mesh_gl64(&mesh)
    }

    /// Joins `sets` in balanced pairs, so that no small set is joined to all the rest.
    fn union_of_sets(&self, sets: &[Vec<usize>]) -> Result<Manifold, SolveError> {
        let (first, second) = sets.split_at(sets.len() / 2);
        self.checked(match sets {
            [] => Manifold::empty(),
            [only] => self.solid(only),
            _ => self.union_of_sets(first)?.union(&self.union_of_sets(second)?),
        })
    }

    fn union(&self, brushes: &[usize]) -> Result<Manifold, SolveError> {
        self.union_of_sets(&disjoint_sets(brushes, self.brushes, self.tree))
    }

    /// What `passes` leave solid, starting from nothing.
    fn apply(&self, passes: &[Vec<usize>]) -> Result<Manifold, SolveError> {
        let adds = |pass: &[usize]| self.brushes[pass[0]].is_solid;
        if passes.len() > FEW_PASSES {
            // In a long chain, the second half acts on the first only through what the second subtracts.
            let (first, second) = passes.split_at(passes.len() / 2);
            let cuts: Vec<usize> = second.iter().filter(|pass| !adds(pass)).flatten().copied().collect();
            let remains = self.checked(self.apply(first)?.difference(&self.union(&cuts)?))?;
            return self.checked(remains.union(&self.apply(second)?));
        }
        passes.iter().try_fold(Manifold::empty(), |whole, pass| {
            let brushes = self.union(pass)?;
            self.checked(if adds(pass) { whole.union(&brushes) } else { whole.difference(&brushes) })
        })
    }
}

/// The surface of what `brushes` leave solid, in an order that depends only on the brushes. `tree` holds their bounds.
pub fn surface(
    brushes: &[Brush],
    tree: &BoxTree,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<Triangle>, SolveError> {
    let whole = Solver { brushes, tree, is_cancelled }.apply(&passes(brushes, tree))?;
    let mut triangles = Vec::new();
    for part in whole.decompose() {
        let (mesh, first) = (part.get_mesh_gl64(-1), triangles.len());
        let corner = |index: u64| DVec3::from(mesh.get_vert_pos(index as usize));
        let faces = mesh.tri_verts.as_chunks().0.iter().zip(&mesh.face_id);
        triangles.extend(faces.map(|(indices, &id): (&[u64; 3], _)| Triangle {
            corners: indices.map(corner),
            source: [id as usize / FACES, id as usize % FACES],
            is_sealed: false,
        }));
        let is_sealed = volume(&triangles[first..]) < 0.0;
        triangles[first..].iter_mut().for_each(|triangle| triangle.is_sealed = is_sealed);
    }
    triangles.sort_by_key(|triangle| (triangle.source, triangle.corners.map(|at| at.to_array().map(f64::to_bits))));
    super::slivers::remove(&mut triangles, TOLERANCE);
    if triangles.is_empty() { Err(SolveError::Empty) } else { Ok(triangles) }
}

/// The volume that closed `triangles` enclose. It is negative if they face inward.
pub fn volume(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|Triangle { corners: [a, b, c], .. }| a.dot(b.cross(*c)) / 6.0).sum()
}
