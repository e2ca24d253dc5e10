//! The solved geometry of a design.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use strewn_geometry::{Aabb, Footprint, Level, Mesh, Piece, Recipe, Stance};

use super::booleans::{self, Triangle};
use super::box_tree::BoxTree;
use super::{Brush, Design, Material, Operation, SolveError};

/// Boxes in the trees are this many metres larger, which covers rounding to single precision.
const MARGIN: f32 = 1e-3;

/// All that is solid in a design.
pub struct Shell {
    /// The design that was solved.
    pub design: Arc<Design>,
    /// The solid volume, in cubic metres.
    pub volume: f64,
    /// The same as [`Design::bounds`].
    pub bounds: Aabb,
    /// The component indices of the rooms whose air is shut off from the outside.
    pub unreachable: BTreeSet<usize>,
    pub(super) brushes: Vec<Brush>,
    pub(super) brush_tree: BoxTree,
    pub(super) triangles: Vec<Triangle>,
    pub(super) triangle_tree: BoxTree,
}

impl PartialEq for Shell {
    fn eq(&self, other: &Self) -> bool {
        self.design == other.design
    }
}

impl std::fmt::Debug for Shell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.design.fmt(out)
    }
}

impl Shell {
    /// Solves a design that has passed its check. This is slow, so it polls `is_cancelled`.
    pub fn solve(design: Arc<Design>, is_cancelled: &dyn Fn() -> bool) -> Result<Self, SolveError> {
        let brushes = design.brushes();
        let brush_tree = BoxTree::new(brushes.iter().map(|brush| brush.bounds().grown(MARGIN)));
        let triangles = booleans::surface(&brushes, &brush_tree, is_cancelled)?;
        let bounds_of = |triangle: &Triangle| Aabb::around(triangle.corners.map(|at| at.as_vec3()));
        let is_room =
            |brush: &&Brush| !brush.is_solid && design.components[brush.component].operation == Operation::Room;
        let sealed =
            triangles.iter().filter(|triangle| triangle.is_sealed).map(|triangle| &brushes[triangle.source[0]]);
        Ok(Self {
            volume: booleans::volume(&triangles),
            bounds: design.bounds(),
            unreachable: sealed.filter(is_room).map(|brush| brush.component).collect(),
            triangle_tree: BoxTree::new(triangles.iter().map(bounds_of)),
            design,
            brushes,
            brush_tree,
            triangles,
        })
    }

    /// The names of the [`Self::unreachable`] rooms.
    pub fn unreachable_names(&self) -> impl Iterator<Item = &String> {
        self.unreachable.iter().map(|&index| &self.design.components[index].name)
    }

    /// A mesh for each of the design's `material_names`. Some may be empty.
    pub fn surfaces(&self) -> Vec<Mesh> {
        self.surfaces_of(0..self.triangles.len())
    }

    /// The same, with only the triangles that have these indices.
    pub fn surfaces_of(&self, triangles: impl IntoIterator<Item = usize>) -> Vec<Mesh> {
        let colors = self.design.materials.values().map(|material| material.color).chain([Material::default().color]);
        let colors: Vec<Vec3> =
            colors.map(|color| Vec3::from([0, 1, 2].map(|channel| f32::from(color.0[channel]) / 255.0))).collect();
        let mut meshes = vec![Mesh::default(); colors.len()];
        for Triangle { corners, source: [brush, face], .. } in triangles.into_iter().map(|index| &self.triangles[index])
        {
            let (brush, face) = (&self.brushes[*brush], &self.brushes[*brush].faces[*face]);
            let normal = brush.normal(face).as_vec3() * if brush.is_solid { 1.0 } else { -1.0 };
            let mesh = &mut meshes[face.material];
            let triangle = corners.map(|at| mesh.push_vertex(at.as_vec3(), normal, colors[face.material]));
            mesh.triangles.push(triangle);
        }
        meshes
    }

    /// Splits the triangle indices into compact chunks of at most `most`, as a k-d tree does, so each can be uploaded in one step.
    pub fn chunks(&self, most: usize) -> Vec<Vec<usize>> {
        let centre = |index: usize| self.triangles[index].corners.iter().sum::<glam::DVec3>().as_vec3();
        let (mut chunks, mut pending) = (Vec::new(), vec![(0..self.triangles.len()).collect::<Vec<_>>()]);
        while let Some(mut chunk) = pending.pop() {
            if chunk.len() <= most.max(1) {
                chunks.push(chunk);
                continue;
            }
            let (axis, half) = (Aabb::around(chunk.iter().copied().map(centre)).size().max_position(), chunk.len() / 2);
            chunk.select_nth_unstable_by(half, |&a, &b| centre(a)[axis].total_cmp(&centre(b)[axis]).then(a.cmp(&b)));
            pending.extend([chunk.split_off(half), chunk]);
        }
        chunks
    }
}

/// As a piece, a shell has one LOD, each material's plain colour, and no collision.
impl Recipe for Shell {
    fn footprint(&self) -> Footprint {
        let bounds = self.bounds.grown(1e-3);
        let radius = bounds.min.abs().max(bounds.max.abs()).with_y(0.0).length();
        Footprint {
            bounds,
            clear_radius: radius,
            block_radius: 0.0,
            sole_radius: radius,
            sole_depth: self.design.wall,
            max_sink: 0.0,
            stance: Stance::Plumb,
            tips: false,
        }
    }

    fn build(&self) -> Piece {
        let mut mesh = Mesh::default();
        self.surfaces().into_iter().for_each(|surface| mesh.append(surface));
        Piece { levels: Level::series([mesh], []), shapes: Vec::new(), material: strewn_geometry::Material::Plain }
    }
}
