//! UV-unwraps shells into one texture atlas, and visits the texels that they cover.
//!
//! Triangles with similar normals are grown into charts, each projected with no overlap (`charts`). The charts are packed
//! with a skyline algorithm, largest first (`pack`). Each shell has UV islands of its own.

mod charts;
mod pack;
mod texels;

use glam::{Vec2, Vec3};

pub use texels::{Coverage, MapTriangle};

use crate::{Mesh, Shell, triangle};

/// A shell, and the settings for unwrapping it.
pub struct UnwrapInput<'a> {
    /// The surface.
    pub shell: &'a Shell,
    /// Texels along a metre of a face, relative to other faces.
    pub density: &'a dyn Fn([Vec3; 3]) -> f32,
    /// Two faces get smooth normals if the cosine between them is greater than this.
    pub smooth_cosine: f32,
}

/// A mesh for each of `inputs`, with the same triangles in the same order. All share one atlas, `size` texels across.
pub fn unwrap(inputs: &[UnwrapInput], size: usize) -> Vec<Mesh> {
    let charts: Vec<_> = inputs.iter().map(charts::grow).collect();
    let mut places = pack::pack(&charts.iter().flatten().collect::<Vec<_>>(), size).into_iter();
    let mesh = |(input, charts): (&UnwrapInput, &Vec<charts::Chart>)| {
        let shell = input.shell;
        let normals = corner_normals(input);
        let mut mesh = Mesh { triangles: vec![[0; 3]; shell.triangles.len()], ..Mesh::default() };
        for (chart, place) in charts.iter().zip(&mut places) {
            let mut made: Vec<(u32, Vec3)> = Vec::new();
            let first = mesh.positions.len();
            for (&index, corner) in chart.triangles.iter().flat_map(|index| (0..3).map(move |corner| (index, corner))) {
                let vertex @ (point, normal) = (shell.triangles[index][corner], normals[index][corner]);
                let number = made.iter().position(|&other| other == vertex).unwrap_or_else(|| {
                    let position = shell.points[point as usize].as_vec3();
                    let across = chart.across * place.scale.signum();
                    // The direction of growing u along the surface, as MikkTSpace would find it.
                    let tangent = across * chart.normal.dot(normal) - chart.normal * across.dot(normal);
                    let flat = chart.flatten(position) * place.scale + place.offset;
                    mesh.positions.push(position);
                    mesh.normals.push(normal);
                    mesh.tangents.push(tangent.normalize_or(normal.any_orthonormal_vector()).extend(1.0));
                    mesh.uvs.push(Vec2::new(flat.x, 1.0 - flat.y));
                    made.push(vertex);
                    made.len() - 1
                });
                mesh.triangles[index][corner] = (first + number) as u32;
            }
        }
        mesh
    };
    inputs.iter().zip(&charts).map(mesh).collect()
}

fn faces(shell: &Shell) -> Vec<[Vec3; 3]> {
    shell.faces().map(|face| face.map(|corner| corner.as_vec3())).collect()
}

/// Normals are weighted by area, so a large face stays flat and the small faces beside it carry the curve.
fn corner_normals(input: &UnwrapInput) -> Vec<[Vec3; 3]> {
    let areas: Vec<Vec3> = faces(input.shell).into_iter().map(triangle::doubled_area).collect();
    let normals: Vec<Vec3> = areas.iter().map(|area| area.normalize_or(Vec3::Y)).collect();
    let fans = input.shell.fans();
    let corners = |(triangle, &own): (&[u32; 3], &Vec3)| {
        triangle.map(|point| {
            let alike = fans[point as usize].iter().filter(|&&other| normals[other].dot(own) > input.smooth_cosine);
            alike.map(|&other| areas[other]).sum::<Vec3>().normalize_or(own)
        })
    };
    input.shell.triangles.iter().zip(&normals).map(corners).collect()
}
