//! Bakes ambient occlusion into vertex colours: under eaves, between stones and indoors.
//!
//! Surface area is summed into a coarse grid, which is blurred. A vertex samples the grid far enough along its normal that
//! its own face does not count.

use glam::{IVec3, Vec2, Vec3, Vec3A, Vec4};
use strewn_geometry::{Mesh, lerp, smoothstep};

use super::painter::is_plain;

/// Grid cells along the longest side.
const CELLS: f32 = 24.0;
/// The weights of the blur, in ninths.
const BLUR: [f32; 5] = [1.0, 2.0, 3.0, 2.0, 1.0];
/// How many cells in front of a vertex the grid is sampled.
const REACH: f32 = 2.7;
/// Room for the blur on each side.
const MARGIN: i32 = 3;
/// What full occlusion multiplies an sRGB colour by.
const DARKEST: Vec3 = Vec3::new(0.72, 0.73, 0.77);

struct Grid {
    origin: Vec3,
    cells_in_a_metre: f32,
    size: IVec3,
    /// The area of surface in each cell.
    cover: Vec<f32>,
}

impl Grid {
    fn of(mesh: &Mesh) -> Self {
        let bounds = mesh.bounds();
        let cells_in_a_metre = CELLS / bounds.size().max_element().max(0.01);
        let size = (bounds.size() * cells_in_a_metre).as_ivec3().clamp(IVec3::ZERO, IVec3::splat(CELLS as i32));
        let (origin, size) = (bounds.min - MARGIN as f32 / cells_in_a_metre, size + 2 * MARGIN + 1);
        let mut grid = Self { origin, cells_in_a_metre, size, cover: vec![0.0; size.element_product() as usize] };
        for own in mesh.triangles.iter().filter(|own| is_plain(mesh.alphas[own[0] as usize])) {
            let [a, b, c] = own.map(|index| grid.place(mesh.positions[index as usize]));
            let area = (b - a).cross(c - a).length() / 2.0;
            let (count, mut shares) = ((area * 0.5) as usize + 1, Vec2::splat(0.33));
            for _ in 0..count {
                let own = if shares.element_sum() > 1.0 { 1.0 - shares } else { shares };
                let index = grid.index(a + (b - a) * own.x + (c - a) * own.y);
                grid.cover[index] = (grid.cover[index] + area / count as f32).min(2.0);
                // Steps from the plastic number spread any count evenly.
                shares = (shares + Vec2::new(0.754_877_7, 0.569_840_3)).map(|own| own - f32::from(own >= 1.0));
            }
        }
        grid.blur();
        grid
    }

    fn place(&self, at: Vec3) -> Vec3A {
        Vec3A::from(at - self.origin) * self.cells_in_a_metre
    }

    fn steps(&self) -> IVec3 {
        IVec3::new(1, self.size.x, self.size.x * self.size.y)
    }

    /// The nearest place that has a cell on every side.
    fn inside(&self, place: Vec3A) -> Vec3A {
        place.max(Vec3A::ZERO).min(self.size.as_vec3a() - 1.001)
    }

    fn index(&self, place: Vec3A) -> usize {
        self.inside(place).floor().dot(self.steps().as_vec3a()) as u32 as usize
    }

    fn blur(&mut self) {
        let mut blurred = vec![0.0; self.cover.len()];
        for step in self.steps().to_array().map(|step| step as usize) {
            blurred.fill(0.0);
            for (tap, weight) in BLUR.into_iter().enumerate() {
                let pairs = blurred[2 * step..].iter_mut().zip(&self.cover[tap * step..]);
                pairs.for_each(|(sum, cover)| *sum += cover * (weight / 9.0));
            }
            std::mem::swap(&mut self.cover, &mut blurred);
        }
    }

    fn read(&self, place: Vec3A) -> f32 {
        let place = self.inside(place - 0.5);
        let (first, share, [_, row, layer]) =
            (self.index(place), place - place.floor(), self.steps().to_array().map(|step| step as usize));
        let own = &self.cover[first..=first + layer + row + 1];
        let square = |at: usize| Vec4::new(own[at], own[at + 1], own[at + row], own[at + row + 1]);
        let level = square(0).lerp(square(layer), share.z);
        lerp(lerp(level.x, level.y, share.x), lerp(level.z, level.w, share.x), share.y)
    }
}

/// Every LOD is occluded by the middle LOD, so that they match. Parts that spin or glow neither cast nor receive occlusion.
pub fn bake_occlusion(levels: &mut [Mesh]) {
    let Some(grid) = levels.get(levels.len() / 2).filter(|mesh| !mesh.triangles.is_empty()).map(Grid::of) else {
        return;
    };
    for mesh in levels {
        let vertices = mesh.positions.iter().zip(&mesh.normals).zip(&mesh.alphas).zip(&mut mesh.colors);
        for (((&at, &normal), _), color) in vertices.filter(|((_, cue), _)| is_plain(**cue)) {
            *color *= Vec3::ONE
                .lerp(DARKEST, smoothstep(0.03, 0.36, grid.read(grid.place(at) + Vec3A::from(normal) * REACH)));
        }
    }
}
