//! Draws a level from the side and from above, small and without a renderer, to compare it with another.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Mesh, to_linear};

use super::picture::Picture;

/// Pixels along each side of a view.
const SIDE: usize = 56;
const BEARINGS: usize = 3;

/// How a level looks from one direction.
#[derive(Clone, Copy, Default)]
pub struct Sight {
    /// In pixels.
    pub area: f32,
    /// The mean, in linear light.
    pub color: Vec3,
}

/// From the side, on average, and from above.
pub type Likeness = [Sight; 2];

/// How bright a surface is under a sky and a sun at any bearing. `facing` is towards the eye. As in the shader, a
/// normal that interpolation has shortened is made up towards the eye, which rounds a mass.
fn brightness(normal: Vec3, facing: Vec3) -> f32 {
    let normal = (normal + facing * (1.0 - normal.length()) * 1.4).normalize_or(facing);
    0.72 + 0.33 * normal.y
}

fn draw(mesh: &Mesh, colors: &[Vec3], sample: &impl Fn(Vec2) -> Option<Vec3>, view: Mat3, room: Aabb) -> (f32, Vec3) {
    let half = view.abs() * (room.size() * 0.5);
    let scale = (SIDE as f32 * 0.5 / half.xy()).extend(1.0);
    let flat: Vec<Vec3> =
        mesh.positions.iter().map(|&at| view * (at - room.centre()) * scale + SIDE as f32 * 0.5).collect();
    // The depth, colour and normal at each pixel.
    let mut pixels = vec![(f32::MIN, Vec3::ZERO, Vec3::ZERO); SIDE * SIDE];
    for corners in mesh.triangles.iter().map(|triangle| triangle.map(|index| index as usize)) {
        let [a, b, c] = corners.map(|index| flat[index]);
        let (ab, ac) = ((b - a).xy(), (c - a).xy());
        let inverse = ab.perp_dot(ac).recip();
        let [low, high] =
            [a.min(b).min(c), a.max(b).max(c)].map(|at| (at.xy() + 0.5).as_uvec2().min([SIDE as u32; 2].into()));
        for (y, x) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (y, x))) {
            let from = Vec2::new(x as f32, y as f32) + 0.5 - a.xy();
            let (v, w) = (from.perp_dot(ac) * inverse, ab.perp_dot(from) * inverse);
            if !(v >= 0.0 && w >= 0.0 && v + w <= 1.0) {
                continue;
            }
            let (u, pixel) = (1.0 - v - w, &mut pixels[y as usize * SIDE + x as usize]);
            let blend = |values: &[Vec3]| values[corners[0]] * u + values[corners[1]] * v + values[corners[2]] * w;
            let depth = a.z * u + b.z * v + c.z * w;
            if depth > pixel.0
                && let Some(color) =
                    sample(mesh.uvs[corners[0]] * u + mesh.uvs[corners[1]] * v + mesh.uvs[corners[2]] * w)
                && blend(&mesh.positions).y >= 0.0
            {
                *pixel = (depth, color * blend(colors), blend(&mesh.normals));
            }
        }
    }
    let drawn = pixels.iter().filter(|pixel| pixel.0 > f32::MIN);
    drawn.fold((0.0, Vec3::ZERO), |(area, sum), &(_, color, normal)| {
        (area + 1.0, sum + color * brightness(normal, view.row(2)))
    })
}

/// Of what is above the ground. `room` frames the views, and must be the same for levels that are compared.
pub fn of(mesh: &Mesh, picture: &Picture, room: Aabb) -> Likeness {
    let (colors, sample): (Vec<Vec3>, _) =
        (mesh.colors.iter().map(|color| color.map(to_linear)).collect(), picture.sampler());
    let sight = |views: &[[Vec3; 2]]| {
        let drawn = views.iter().map(|&[right, up]| {
            draw(mesh, &colors, &sample, Mat3::from_cols(right, up, right.cross(up)).transpose(), room)
        });
        let (area, sum) = drawn.fold((0.0, Vec3::ZERO), |all, one| (all.0 + one.0, all.1 + one.1));
        Sight { area: area / views.len() as f32, color: sum / area.max(1.0) }
    };
    let sides: [_; BEARINGS] = std::array::from_fn(|index| [bearing(0.03 + index as f32 * 0.32), Vec3::Y]);
    [sight(&sides), sight(&[[Vec3::X, Vec3::NEG_Z], [bearing(0.11), bearing(0.36)]])]
}
