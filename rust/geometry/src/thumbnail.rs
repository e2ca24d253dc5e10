//! Draws a small picture of a piece without a renderer, so that it can be done on any thread.

use glam::{EulerRot, Mat3, Vec3, Vec3Swizzles};

use crate::{Aabb, Image, Material, Piece};

/// Samples along the side of a pixel.
const SAMPLES: usize = 2;
/// Towards the light, as the camera sees it.
const LIGHT: Vec3 = Vec3::new(-0.53, 0.66, 0.53);

/// What is above the ground, from a little above and to the right, as `size` rows of sRGB and alpha.
pub fn draw(piece: &Piece, size: usize) -> Vec<u8> {
    let (mesh, side) = (&piece.levels[0].mesh, size * SAMPLES);
    let view = Mat3::from_euler(EulerRot::XYZ, 0.3, -0.4, 0.0);
    let seen = Aabb::around(mesh.positions.iter().map(|at| view * at.with_y(at.y.max(0.0))));
    let scale = Vec3::new(1.0, -1.0, 1.0) * side as f32 * 0.92 / seen.size().xy().max_element();

    let (mut samples, mut depths) = (vec![None; side * side], vec![f32::MIN; side * side]);
    for (triangle, face) in mesh.triangles.iter().zip(mesh.faces()) {
        let flat = face.map(|corner| (view * corner - seen.centre()) * scale + side as f32 * 0.5);
        let bounds = Aabb::around(flat);
        let [min, max] = [bounds.min, bounds.max].map(|at| at.xy().as_uvec2().min([side as u32 - 1; 2].into()));
        for (row, column) in (min.y..=max.y).flat_map(|row| (min.x..=max.x).map(move |column| (row, column))) {
            let (index, centre) =
                (row as usize * side + column as usize, Vec3::new(column as f32 + 0.5, row as f32 + 0.5, 0.0));
            let Some((depth, weights)) = crate::triangle::hit(flat, centre, Vec3::Z) else { continue };
            let blend = |value: &dyn Fn(usize) -> Vec3| {
                (0..3).map(|corner| value(triangle[corner] as usize) * weights[corner]).sum::<Vec3>()
            };
            if depth <= depths[index] || blend(&|at| mesh.positions[at]).y < 0.0 {
                continue;
            }
            let texel = |image: &Image| {
                let texel = (blend(&|at| mesh.uvs[at].extend(0.0)).fract_gl() * (image.size as f32 - 0.01)).as_uvec3();
                let bytes = image.texel(texel.x as usize, texel.y as usize);
                (Vec3::from([bytes[0], bytes[1], bytes[2]].map(f32::from)) / 255.0, bytes[3])
            };
            let color = match &piece.material {
                Material::Plain | Material::External { .. } => blend(&|at| mesh.colors[at]),
                Material::Mapped(maps) => texel(&maps.color).0,
                Material::Cutout(picture) if texel(picture).1 < 128 => continue,
                Material::Cutout(picture) | Material::Trimmed(picture) => {
                    texel(picture).0 * blend(&|at| mesh.colors[at])
                }
            };
            let lit = (view * blend(&|at| mesh.normals[at])).normalize_or_zero().dot(LIGHT).max(0.0);
            (samples[index], depths[index]) = (Some(color * (0.65 + 0.75 * lit)), depth);
        }
    }
    let pixel = |index: usize| {
        let corner = index / size * SAMPLES * side + index % size * SAMPLES;
        let covered =
            (0..SAMPLES * SAMPLES).filter_map(|sample| samples[corner + sample / SAMPLES * side + sample % SAMPLES]);
        let sum = covered.map(|color: Vec3| color.extend(1.0)).sum::<glam::Vec4>();
        (sum / sum.w.max(1.0))
            .with_w(sum.w / (SAMPLES * SAMPLES) as f32)
            .to_array()
            .map(|channel| (channel * 255.0) as u8)
    };
    (0..size * size).flat_map(pixel).collect()
}
