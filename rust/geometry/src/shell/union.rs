//! The exact surface of a union of convex solids.
//!
//! Each face is clipped by itself. Its visible region is bounded by its own edges and by the lines where other solids pass
//! through it, less any parts of those lines that lie inside a third solid. A vertex is identified by the three planes that
//! meet there, so faces join up with no distance test. No four planes may meet at a point, so every plane is first moved
//! inwards by a tiny random amount.

use glam::DVec3;
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::Shell;
use crate::{Aabb, Convex, Hash, Plane};

/// The most that a plane is moved, as a fraction of its solid's least size.
const PERTURBATION: f64 = 1e-5;

/// A convex polygon: each corner, and the plane along the side that leaves it.
type Ring = Vec<(DVec3, u32)>;

/// A stretch of the line where a face meets the plane `side`, with the face on its left.
#[derive(Clone, Copy)]
struct Border {
    side: u32,
    /// Each end, and the third plane that defines that end.
    ends: [(DVec3, u32); 2],
}

fn borders(ring: &Ring) -> impl Iterator<Item = Border> {
    (0..ring.len()).map(|index| {
        let [before, here, next] = [ring.len() - 1, 0, 1].map(|step| ring[(index + step) % ring.len()]);
        Border { side: here.1, ends: [(here.0, before.1), next] }
    })
}

/// The part of `ring` that is behind the planes with these indices.
fn clipped(ring: &Ring, numbers: std::ops::Range<u32>, planes: &[Plane]) -> Ring {
    // The planes that cut it, unless one leaves nothing.
    let mut cutting = Vec::new();
    for number in numbers {
        let outside = ring.iter().filter(|corner| planes[number as usize].height(corner.0) > 0.0).count();
        if outside == ring.len() {
            return Ring::new();
        }
        cutting.extend((outside > 0).then_some(number));
    }
    let (mut ring, mut next) = (ring.clone(), Ring::with_capacity(ring.len() + 4));
    for number in cutting {
        if ring.iter().all(|corner| planes[number as usize].height(corner.0) <= 0.0) {
            continue;
        }
        next.clear();
        for (index, &(from, side)) in ring.iter().enumerate() {
            let to = ring.get(index + 1).unwrap_or(&ring[0]).0;
            let [start, end] = [from, to].map(|at| planes[number as usize].height(at));
            if start <= 0.0 {
                next.push((from, side));
            }
            if (start <= 0.0) != (end <= 0.0) {
                next.push((from.lerp(to, start / (start - end)), if start <= 0.0 { number } else { side }));
            }
        }
        std::mem::swap(&mut ring, &mut next);
    }
    ring
}

impl Border {
    /// The parts of the border before and after the solid that these planes bound, or None if it misses that solid.
    #[inline(always)]
    fn outside(self, bounds: &[u32], planes: &[Plane]) -> Option<[Option<Self>; 2]> {
        let [start, end] = self.ends;
        let (mut enters, mut leaves) = ((0.0, None), (1.0, None));
        for &number in bounds {
            let [from, to] = [start.0, end.0].map(|at| planes[number as usize].height(at));
            let share = || from / (from - to);
            match (from > 0.0, to > 0.0) {
                (true, true) => return None,
                (true, false) if share() > enters.0 => enters = (share(), Some(number)),
                (false, true) if share() < leaves.0 => leaves = (share(), Some(number)),
                _ => {}
            }
        }
        if enters.0 >= leaves.0 {
            return None;
        }
        let [enters, leaves] = [enters, leaves].map(|(share, number)| Some((start.0.lerp(end.0, share), number?)));
        Some([enters.map(|at| Self { ends: [start, at], ..self }), leaves.map(|at| Self { ends: [at, end], ..self })])
    }
}

fn around(corners: &[(DVec3, u32)]) -> Aabb {
    Aabb::around(corners.iter().map(|corner| corner.0.as_vec3()))
}

/// The borders of the part of `ring` that is outside `covers`. Each cover lies within `ring`.
fn uncovered(ring: &Ring, covers: &[Ring], planes: &[Plane]) -> Vec<Border> {
    let foreign = |side: &u32| ring.iter().all(|own| own.1 != *side);
    let own = borders(ring).map(|border| (border, usize::MAX));
    let risen = covers.iter().enumerate().flat_map(|(index, cover)| {
        let inner = borders(cover).filter(|border| foreign(&border.side));
        inner.map(move |Border { side, ends: [from, to] }| (Border { side, ends: [to, from] }, index))
    });
    let bounds: Vec<Vec<u32>> =
        covers.iter().map(|cover| cover.iter().map(|corner| corner.1).filter(foreign).collect()).collect();
    // Far more than any rounding, so that only a border which would miss a cover anyway is not tested against it.
    let margin = around(ring).size().max_element() * 0.01 + around(ring).max.abs().max_element() * 1e-4;
    let boxes: Vec<Aabb> = covers.iter().map(|cover| around(cover).grown(margin)).collect();
    // Each part that waits has the first cover that it has not met yet.
    let (mut left, mut waiting) = (Vec::new(), Vec::new());
    for (border, source) in own.chain(risen) {
        waiting.push((border, 0));
        let reach = around(&border.ends);
        'parts: while let Some((mut part, first)) = waiting.pop() {
            for index in (first..covers.len()).filter(|&index| boxes[index].touches(reach) && index != source) {
                let Some([before, after]) = part.outside(&bounds[index], planes) else { continue };
                waiting.extend(after.map(|after| (after, index + 1)));
                let Some(before) = before else { continue 'parts };
                part = before;
            }
            left.push(part);
        }
    }
    left
}

/// Triangulates the region to the left of `edges`, which may have holes. None if the edges cross.
fn fill(edges: &[[u32; 2]], points: &[DVec3], normal: DVec3) -> Option<Vec<[u32; 3]>> {
    let across = normal.any_orthonormal_vector();
    let (mut net, up) = (ConstrainedDelaunayTriangulation::<Point2<f64>>::new(), normal.cross(across));
    let mut handles = Vec::with_capacity(edges.len());
    for &[from, _] in edges {
        let at = points[from as usize];
        handles.push(net.insert(spade::mitigate_underflow(Point2::new(at.dot(across), at.dot(up)))).ok()?);
    }
    let handle = |point: u32| edges.iter().position(|edge| edge[0] == point).map(|index| handles[index]);
    let pairs = edges.iter().map(|&[from, to]| handle(from).zip(handle(to))).collect::<Option<Vec<_>>>()?;
    if net.num_vertices() != edges.len() || pairs.iter().any(|&(from, to)| net.try_add_constraint(from, to).len() != 1)
    {
        return None;
    }
    let mut waiting =
        pairs.iter().map(|&(from, to)| net.get_edge_from_neighbors(from, to)).collect::<Option<Vec<_>>>()?;
    let (mut triangles, mut seen) = (Vec::new(), vec![false; net.num_all_faces()]);
    while let Some(edge) = waiting.pop() {
        let face = edge.face().as_inner()?;
        if !std::mem::replace(&mut seen[face.index()], true) {
            triangles.push(face.vertices().map(|vertex| edges[vertex.index()][0]));
            waiting
                .extend(face.adjacent_edges().iter().filter(|edge| !edge.is_constraint_edge()).map(|edge| edge.rev()));
        }
    }
    Some(triangles)
}

impl Shell {
    /// The surface of the union of `solids`, which must overlap, and not just touch.
    ///
    /// None in the rare case that rounding leaves the surface open. Try again with another `salt`.
    pub fn union(solids: &[Convex], salt: Hash) -> Option<Self> {
        let (mut planes, mut rings, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for (index, solid) in (0..).zip(solids) {
            let (hair, hash) = (f64::from(solid.bounds().size().min_element()) * PERTURBATION, salt.with(index));
            let solid = solid.shrunk(|plane| hair * f64::from(hash.with(plane as u64).between(0.1, 1.0)));
            let (first, faces) = (planes.len() as u32, solid.faces());
            for (plane, ring) in faces {
                planes.push(plane);
                rings.push(ring.into_iter().map(|(at, side)| (at, first + side as u32)).collect::<Ring>());
            }
            members.push((first..planes.len() as u32, solid.bounds().grown(hair as f32)));
        }

        let (mut shell, mut named) = (Self::default(), FxHashMap::default());
        for (face, ring) in (0..).zip(&rings) {
            let bounds = around(ring);
            let near = members.iter().filter(|(numbers, other)| !numbers.contains(&face) && other.touches(bounds));
            let covers: Option<Vec<Ring>> = near
                .map(|(numbers, _)| clipped(ring, numbers.clone(), &planes))
                .filter(|cover| !cover.is_empty())
                .map(|cover| (cover != *ring).then_some(cover))
                .collect();
            // Many a face is wholly inside another solid, whose cover is the face itself.
            let Some(covers) = covers else { continue };
            let mut point = |side: u32, (at, end): (DVec3, u32)| {
                let mut name = [face, side, end];
                name.sort_unstable();
                *named.entry(name).or_insert_with(|| {
                    shell.points.push(at);
                    shell.points.len() as u32 - 1
                })
            };
            let edges: Vec<[u32; 2]> = uncovered(ring, &covers, &planes)
                .iter()
                .map(|border| border.ends.map(|end| point(border.side, end)))
                .collect();
            shell.triangles.extend(fill(&edges, &shell.points, planes[face as usize].normal)?);
        }
        shell.is_closed().then_some(shell)
    }

    /// Whether each edge is used once in each direction.
    fn is_closed(&self) -> bool {
        let mut edges: Vec<_> = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        edges.sort_unstable();
        edges.windows(2).all(|pair| pair[0] != pair[1])
            && edges.iter().all(|&[from, to]| edges.binary_search(&[to, from]).is_ok())
    }
}
