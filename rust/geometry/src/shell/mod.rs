//! Closed manifold meshes with shared vertices: the form in which solids are joined and simplified.

mod handles;
mod simplify;
mod union;

use glam::DVec3;

pub use simplify::{Rules, Simplifier};

/// A closed surface. Every edge has two triangles, and every point is used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shell {
    /// The corners.
    pub points: Vec<DVec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Shell {
    /// Those of `points` that `triangles` use, in order of first use.
    fn gather(points: &[DVec3], triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let (mut shell, mut renamed) = (Self::default(), vec![None; points.len()]);
        for triangle in triangles {
            let triangle = triangle.map(|old| {
                *renamed[old as usize].get_or_insert_with(|| {
                    shell.points.push(points[old as usize]);
                    shell.points.len() as u32 - 1
                })
            });
            shell.triangles.push(triangle);
        }
        shell
    }

    /// The corners of each triangle.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.points[index as usize]))
    }

    /// The enclosed volume. Negative if the shell faces inward.
    pub fn volume(&self) -> f64 {
        self.faces().map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0
    }

    /// The genus: how many holes pass through the shell. The shell must be connected.
    pub fn handles(&self) -> usize {
        (self.triangles.len() / 2 + 2).saturating_sub(self.points.len()) / 2
    }

    /// For each triangle, the neighbour across each of its three edges.
    pub fn neighbours(&self) -> Vec<[usize; 3]> {
        let fans = self.fans();
        let across = |index: usize, from: u32, to: u32| {
            let sharing = |&other: &usize| other != index && self.triangles[other].contains(&to);
            fans[from as usize].iter().copied().find(sharing).unwrap_or(index)
        };
        let each = self.triangles.iter().enumerate();
        each.map(|(index, &[a, b, c])| [across(index, a, b), across(index, b, c), across(index, c, a)]).collect()
    }

    /// The triangles around each point.
    pub fn fans(&self) -> Vec<Vec<usize>> {
        let mut fans: Vec<_> = self.points.iter().map(|_| Vec::with_capacity(8)).collect();
        for (index, triangle) in self.triangles.iter().enumerate() {
            triangle.iter().for_each(|&point| fans[point as usize].push(index));
        }
        fans
    }

    /// The connected parts. The wall of an inner cavity is a part too.
    pub fn parts(&self) -> Vec<Self> {
        let groups = crate::groups::connected(
            self.points.len(),
            self.triangles.iter().map(|triangle| triangle.map(|point| point as usize)),
        );
        let part =
            |members: &Vec<usize>| Self::gather(&self.points, members.iter().map(|&index| self.triangles[index]));
        groups.iter().map(part).collect()
    }
}
