//! Paints the small tile of grit that is repeated over a rock, to keep it sharp from closer than its maps do.

use glam::{IVec2, Vec2, Vec3};
use strewn_geometry::{Channels, Detail, Hash, Image, lerp, smoothstep};

use super::packed;
use crate::rock::Rock;

const SIZE: usize = 128;
/// How many of its texels lie along one of the main maps'.
const FINER: usize = 4;
/// The size in texels of each layer of grit, and its height.
const LAYERS: [(usize, f32); 4] = [(16, 1.0), (8, 0.9), (4, 0.6), (2, 0.35)];

/// Value noise from -1 to 1 that wraps around the tile, with features `step` texels across.
fn layer(hash: Hash, step: usize) -> impl Iterator<Item = f32> {
    let count = SIZE / step;
    let knots: Vec<f32> = (0..count * count).map(|index| hash.with(index as u64).between(-1.0, 1.0)).collect();
    // The two knots and the blend for each row or column. They are shifted, so that no two layers line up.
    let line = |shift: usize| {
        (shift..SIZE + shift).map(move |at| {
            (at / step % count, (at / step + 1) % count, smoothstep(0.0, step as f32, (at % step) as f32))
        })
    };
    let (columns, mut values): (Vec<_>, _) = (line(step * 2 / 3).collect(), Vec::with_capacity(SIZE * SIZE));
    for (upper, lower, down) in line(step / 3) {
        let (upper, lower) = (&knots[upper * count..], &knots[lower * count..]);
        values.extend(columns.iter().map(|&(left, right, across)| {
            lerp(lerp(upper[left], upper[right], across), lerp(lower[left], lower[right], across), down)
        }));
    }
    values.into_iter()
}

pub fn paint(rock: &Rock) -> Detail {
    let mut heights = vec![0.0; SIZE * SIZE];
    for (step, height) in LAYERS {
        // Folded, for sharp little crests.
        heights
            .iter_mut()
            .zip(layer(rock.hash().with(step as u64), step))
            .for_each(|(sum, value)| *sum += (value * 0.6 - value.abs() + 0.4) * height);
    }
    let height =
        |at: IVec2| heights[at.y.rem_euclid(SIZE as i32) as usize * SIZE + at.x.rem_euclid(SIZE as i32) as usize];
    let (family, surface) = (&rock.family, rock.surface);
    let texel = |(index, fleck): (usize, f32)| {
        let at = IVec2::new((index % SIZE) as i32, (index / SIZE) as i32);
        let slope =
            Vec2::new(height(at - IVec2::X) - height(at + IVec2::X), height(at + IVec2::Y) - height(at - IVec2::Y));
        let normal = (slope * surface.relief * (0.4 + 0.4 * family.pits)).extend(1.0).normalize();
        let shade = Detail::NEUTRAL + surface.grain * (height(at) * 0.13 + fleck * (0.1 + 0.3 * family.speckle));
        (packed(Vec3::splat(shade)).to_le_bytes(), packed(normal * 0.5 + 0.5).to_le_bytes())
    };
    let (colors, normals) = layer(rock.hash(), 2).enumerate().map(texel).unzip();
    let mut color = Image::from_islands(colors, Channels::Color);
    color.bytes.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = (Detail::SHARE * 255.0) as u8);
    Detail {
        color: color.into(),
        normal: Image::from_islands(normals, Channels::Normal).into(),
        repeats: (rock.texture_size as usize * FINER / SIZE) as f32,
    }
}
