//! Rasterises a LOD from the side and from above, small and in software, to compare its silhouette and colour with
//! another's.

use glam::{Mat2, Mat3, Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Mesh, to_linear, triangle};

use super::picture::Picture;

/// Pixels along each side of a view.
const SIDE: usize = 56;
/// The number of side views. They are evenly spread for both two and three crossed cards.
const BEARINGS: usize = 4;
/// The metres that a pixel spans for each metre of distance, at 720 lines and a field of view of 75 degrees.
const PIXEL: f32 = 0.00213;
/// From the side, leaf cards shade each other more than masses do. This is half of the darkening that a sun with shadows
/// gives.
const SPRAY_SHADE: f32 = 0.91;

/// How a LOD looks from one direction.
#[derive(Clone, Copy, Default)]
pub struct Silhouette {
    /// In pixels.
    pub area: f32,
    /// The mean of the square root of linear light, which approximates perceived brightness.
    pub color: Vec3,
}

/// From the side, on average, and from above.
pub type Silhouettes = [Silhouette; 2];

/// The brightness of a surface under a sky and a sun at any bearing. `facing` points to the camera. As in the shader, a
/// normal that interpolation has shortened is lengthened towards the camera, which rounds a mass.
fn brightness(normal: Vec3, facing: Vec3) -> f32 {
    let normal = (normal + facing * (1.0 - normal.length()) * 1.4).normalize_or(facing);
    0.72 + 0.33 * normal.y
}

/// The fraction of the picture that a pixel spans on a face, as the shader finds it. `flat` is in pixels.
fn span(flat: [Vec2; 3], uvs: [Vec2; 3]) -> f32 {
    let sides = |[a, b, c]: [Vec2; 3]| Mat2::from_cols(b - a, c - a);
    let steps = sides(uvs) * sides(flat).inverse();
    (steps.determinant().abs().sqrt() * steps.x_axis.length().max(steps.y_axis.length())).sqrt()
}

fn draw(mesh: &Mesh, colors: &[Vec3], picture: &Picture, view: Mat3, room: Aabb, distance: f32) -> (f32, Vec3) {
    let half = view.abs() * (room.size() * 0.5);
    let scale = (SIDE as f32 * 0.5 / half.xy()).extend(1.0);
    let flat: Vec<Vec3> =
        mesh.positions.iter().map(|&at| view * (at - room.centre()) * scale + SIDE as f32 * 0.5).collect();
    // The depth, colour and normal at each pixel.
    let mut pixels = vec![(f32::MIN, Vec3::ZERO, Vec3::ZERO); SIDE * SIDE];
    // Nearest first, so that few pixels are read twice.
    let mut faces: Vec<_> = mesh.triangles.iter().map(|triangle| triangle.map(|index| index as usize)).collect();
    faces.sort_by(|a, b| flat[b[0]].z.total_cmp(&flat[a[0]].z));
    for corners in faces {
        let [a, b, c] = corners.map(|index| flat[index]);
        let (ab, ac) = ((b - a).xy(), (c - a).xy());
        let inverse = ab.perp_dot(ac).recip();
        let uvs = corners.map(|index| mesh.uvs[index]);
        let is_spray = uvs[0].y < 0.375;
        // The shader fades a card that is edge on.
        let facing = triangle::doubled_area(corners.map(|index| mesh.positions[index])).normalize_or_zero();
        if uvs[0].y < 0.5 && facing.dot(view.row(2)).abs() < if is_spray { 0.09 } else { 0.14 } {
            continue;
        }
        let sample = picture.samples().reader(span([a, b, c].map(|at| at.xy() / (scale.xy() * distance * PIXEL)), uvs));
        let shade = if is_spray && view.row(2).y < 0.5 { SPRAY_SHADE } else { 1.0 };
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
                && let Some(color) = sample(uvs[0] * u + uvs[1] * v + uvs[2] * w)
                && blend(&mesh.positions).y >= 0.0
            {
                *pixel = (depth, color * blend(colors) * shade, blend(&mesh.normals));
            }
        }
    }
    let drawn = pixels.iter().filter(|pixel| pixel.0 > f32::MIN);
    drawn.fold((0.0, Vec3::ZERO), |(area, sum), &(_, color, normal)| {
        (area + 1.0, sum + (color * brightness(normal, view.row(2))).map(f32::sqrt))
    })
}

/// Measures the part of `mesh` that is above the ground, from `distance`. `room` frames the views, and must be the same for
/// LODs that are compared.
pub fn of(mesh: &Mesh, picture: &Picture, room: Aabb, distance: f32) -> Silhouettes {
    let colors: Vec<Vec3> = mesh.colors.iter().map(|color| color.map(to_linear)).collect();
    let sight = |views: &[[Vec3; 2]]| {
        let drawn = views.iter().map(|&[right, up]| {
            draw(mesh, &colors, picture, Mat3::from_cols(right, up, right.cross(up)).transpose(), room, distance)
        });
        let (area, sum) = drawn.fold((0.0, Vec3::ZERO), |all, one| (all.0 + one.0, all.1 + one.1));
        Silhouette { area: area / views.len() as f32, color: sum / area.max(1.0) }
    };
    let sides: [_; BEARINGS] = std::array::from_fn(|index| [bearing(0.02 + index as f32 * 0.375), Vec3::Y]);
    [sight(&sides), sight(&[[Vec3::X, Vec3::NEG_Z], [bearing(0.11), bearing(0.36)]])]
}
