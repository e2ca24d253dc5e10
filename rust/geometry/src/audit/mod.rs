//! Validates a mesh.
//!
//! Vertices at exactly the same position are one point, and triangles that share an edge are one part. Each part must be
//! closed and face outward, unless it is a sheet (open on purpose, such as a leaf). No face may be degenerate or lie on
//! another. Each part must reach the ground at y = 0, directly or through other parts. Solids may intersect each other.
//! Self-intersection is not checked.

mod contact;

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;

use crate::groups::Links;
use crate::{Aabb, Mesh, triangle};

/// A triangle is degenerate if it is thinner than this fraction of its length.
const THINNEST: f32 = 1e-5;

/// What can be wrong with a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Fault {
    #[error("has a vertex that is missing, or is not a finite number")]
    Unreadable,
    #[error("has a degenerate face")]
    Degenerate,
    #[error("has coincident faces")]
    Coincident,
    #[error("is open")]
    Open,
    #[error("is inverted")]
    Inverted,
    #[error("is floating")]
    Floating,
}

/// One fault of one part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// What is wrong.
    pub fault: Fault,
    /// The part's number, from 1, in order of first triangle.
    pub part: usize,
    /// A triangle that has the fault.
    pub triangle: usize,
    /// That triangle's middle.
    pub at: Vec3,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { fault, part, at, .. } = self;
        write!(out, "part {part} {fault}, near ({:.3}, {:.3}, {:.3})", at.x, at.y, at.z)
    }
}

/// A mesh, sorted into parts.
struct Parts {
    faces: Vec<[Vec3; 3]>,
    /// The part of each face, from 0.
    owners: Vec<usize>,
    /// The faces of each part.
    members: Vec<Vec<usize>>,
    /// Whether each part is a sheet.
    sheets: Vec<bool>,
}

/// Each fault of each part, once. Empty if the mesh is valid.
pub fn audit(mesh: &Mesh) -> Vec<Finding> {
    let readable =
        |&index: &u32| mesh.positions.get(index as usize).is_some_and(|at| at.abs().cmplt(Vec3::splat(1e9)).all());
    if let Some(triangle) = mesh.triangles.iter().position(|triangle| !triangle.iter().all(readable)) {
        return vec![Finding { fault: Fault::Unreadable, part: 1, triangle, at: Vec3::ZERO }];
    }
    let faces: Vec<[Vec3; 3]> = mesh.faces().collect();
    let mut in_sheet = vec![false; faces.len()];
    mesh.sheets
        .iter()
        .for_each(|sheet| in_sheet.iter_mut().take(sheet.end).skip(sheet.start).for_each(|marked| *marked = true));

    let (mut links, mut faults) = (Links::new(faces.len()), Vec::new());
    for run in edges(&faces, &in_sheet).chunk_by(|a, b| a.0 == b.0) {
        let (((is_sheet, _), _, first), forward) = (run[0], run.iter().filter(|edge| edge.1).count());
        run.iter().for_each(|edge| links.link(first, edge.2));
        if !is_sheet && forward * 2 != run.len() {
            faults.push((if run.len() % 2 == 1 { Fault::Open } else { Fault::Inverted }, first));
        }
    }
    let mut parts = Parts { owners: Vec::new(), members: Vec::new(), sheets: Vec::new(), faces };
    for (index, &is_sheet) in in_sheet.iter().enumerate() {
        let owner = parts.owners.get(links.root(index)).copied().unwrap_or_else(|| {
            parts.members.push(Vec::new());
            parts.sheets.push(is_sheet);
            parts.members.len() - 1
        });
        parts.owners.push(owner);
        parts.members[owner].push(index);
    }

    // An open part has no inside.
    let mut closed: Vec<bool> = parts.sheets.iter().map(|is_sheet| !is_sheet).collect();
    faults.iter().for_each(|&(_, index)| closed[parts.owners[index]] = false);
    let inverted =
        parts.members.iter().zip(closed).filter(|&(members, closed)| closed && volume(&parts.faces, members) <= 0.0);
    faults.extend(inverted.map(|(members, _)| (Fault::Inverted, members[0])));
    faults.extend(
        (0..parts.faces.len())
            .filter(|&index| is_degenerate(parts.faces[index]))
            .map(|index| (Fault::Degenerate, index)),
    );
    faults.extend(contact::faults(&parts));

    let mut findings = BTreeMap::new();
    for (fault, triangle) in faults {
        let (part, at) = (parts.owners[triangle] + 1, parts.faces[triangle].iter().sum::<Vec3>() / 3.0);
        findings.entry((part, fault)).or_insert(Finding { fault, part, triangle, at });
    }
    findings.into_values().collect()
}

/// The indices of the `faces` of one solid that are degenerate or coincident.
pub(crate) fn flawed_faces(faces: Vec<[Vec3; 3]>) -> Vec<usize> {
    let degenerate: Vec<usize> = (0..faces.len()).filter(|&index| is_degenerate(faces[index])).collect();
    let parts =
        Parts { owners: vec![0; faces.len()], members: vec![(0..faces.len()).collect()], sheets: vec![false], faces };
    let coincident = contact::faults(&parts).into_iter().filter(|(fault, _)| *fault == Fault::Coincident);
    coincident.map(|(_, index)| index).chain(degenerate).collect()
}

/// An edge's key, whether the edge runs forward, and its face.
type Edge = ((bool, [[u32; 3]; 2]), bool, usize);

/// Sorted, so that the faces along one edge are together. A sheet's edges are never a solid's.
fn edges(faces: &[[Vec3; 3]], in_sheet: &[bool]) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(faces.len() * 3);
    for (index, face) in faces.iter().enumerate() {
        // Adding zero makes -0 into 0.
        let [a, b, c] = face.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        let sides = [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to);
        edges.extend(sides.map(|(from, to)| ((in_sheet[index], [from.min(to), from.max(to)]), from < to, index)));
    }
    edges.sort_unstable();
    edges
}

fn volume(faces: &[[Vec3; 3]], members: &[usize]) -> f64 {
    let origin = faces[members[0]][0].as_dvec3();
    let cones = members.iter().map(|&index| faces[index].map(|corner| corner.as_dvec3() - origin));
    cones.map(|[a, b, c]| a.dot(b.cross(c))).sum()
}

fn is_degenerate(face: [Vec3; 3]) -> bool {
    triangle::doubled_area(face).length() <= Aabb::around(face).size().length_squared() * THINNEST
}
