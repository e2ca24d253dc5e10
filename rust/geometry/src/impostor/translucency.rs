//! The mean of the `BACKLIGHT` in `shaders/flora.gdshader`. An impostor has one value for its leaves and its wood alike.

use glam::{Vec2, Vec3};

use super::{Cylinder, Scene, Surface, View};
use crate::{Mesh, to_linear, to_srgb};

/// What comes through the brightest leaves.
const BACKLIGHT: Vec3 = Vec3::new(0.55, 0.55, 0.25);
/// The columns and rows of the frames that are measured: two on the horizon, and one from above.
const MEASURED: [[usize; 2]; 3] = [[0, 0], [7, 1], [2, 4]];
/// Samples along each side of those.
const SIDE: usize = 48;

/// Each part of `plant` counts by how much of it shows, and how bright it is. None comes through wood.
pub(super) fn mean_backlight(plant: &Surface) -> Vec3 {
    let through = |(color, uv): (&Vec3, &Vec2)| {
        let share = if uv.y < 0.5 { (to_linear(color.y) * 2.0).min(1.0) } else { 0.0 };
        color.map(|channel| to_srgb(to_linear(channel) * share))
    };
    let colors = plant.mesh.colors.iter().zip(&plant.mesh.uvs).map(through).collect();
    let backlit = Surface { mesh: Mesh { colors, ..Mesh::clone(&plant.mesh) }.into(), ..plant.clone() };
    BACKLIGHT * brightness(&backlit) / brightness(plant).max(1e-6)
}

fn brightness(surface: &Surface) -> f32 {
    let (scene, bounds) = (Scene::new(std::slice::from_ref(surface)), Cylinder::around(surface.mesh.faces().flatten()));
    let render = |[column, row]: [usize; 2]| scene.render(&View::of_frame(column, row, bounds), SIDE, 1);
    MEASURED.into_iter().flat_map(render).flatten().map(|sample| sample.color.element_sum()).sum()
}
