//! Colours and heights on a square that wraps at its edges, and noise that tiles in the same way.

use glam::{IVec2, Vec2, Vec3};
use strewn_geometry::{Hash, lerp, smoothstep, to_linear, to_srgb};

pub(super) struct Canvas {
    /// Texels along a side, a power of two.
    pub size: usize,
    /// Metres along a side.
    pub width: f32,
    /// In sRGB.
    pub colors: Vec<Vec3>,
    /// In metres.
    pub heights: Vec<f32>,
}

/// One octave of value noise from -1 to 1, with that many `cells` across and down.
fn add_octave(field: &mut [f32], size: usize, cells: [usize; 2], strength: f32, hash: Hash) {
    let lattice: Vec<f32> =
        (0..cells[0] * cells[1]).map(|index| hash.with(index as u64).between(-strength, strength)).collect();
    let locate = |axis: usize, texel: usize| {
        let at = texel as f32 * cells[axis] as f32 / size as f32 + hash.with(u64::MAX - axis as u64).unit();
        ([0, 1].map(|step| (at as usize + step) % cells[axis]), smoothstep(0.0, 1.0, at.fract()))
    };
    let columns: Vec<_> = (0..size).map(|x| locate(0, x)).collect();
    for (y, row) in field.chunks_mut(size).enumerate() {
        let ([top, bottom], down) = locate(1, y);
        let line: Vec<f32> =
            (0..cells[0]).map(|x| lerp(lattice[top * cells[0] + x], lattice[bottom * cells[0] + x], down)).collect();
        row.iter_mut()
            .zip(&columns)
            .for_each(|(value, &([left, right], across))| *value += lerp(line[left], line[right], across));
    }
}

/// Fractal noise of about -1 to 1. Each octave has twice the `cells` of the last, and `falloff` times its strength.
fn fractal(size: usize, cells: [usize; 2], octaves: u32, falloff: f32, hash: Hash) -> Vec<f32> {
    let (mut field, mut strength) = (vec![0.0; size * size], (1.0 - falloff * falloff).sqrt());
    for octave in 0..octaves {
        // One more than double, so that no two octaves share their lattice lines.
        let cells = cells.map(|cells| ((cells << octave) + octave as usize).clamp(1, size));
        add_octave(&mut field, size, cells, strength, hash.with(octave.into()));
        strength *= falloff;
    }
    field
}

/// RGBA8 texels with four independent tiling noises, from which shaders take variation.
pub fn variation_texels(size: usize) -> Vec<u8> {
    let channels = [(4, 3), (6, 5), (10, 5), (5, 4)]
        .map(|(cells, octaves)| fractal(size, [cells; 2], octaves, 0.62, Hash::new(cells as u64)));
    (0..size * size * 4).map(|index| (channels[index % 4][index / 4] * 110.0 + 128.0) as u8).collect()
}

/// The Voronoi cell that holds a point.
pub(super) struct VoronoiCell {
    pub hash: Hash,
    /// From the cell's site to the point, in cells.
    pub offset: Vec2,
    /// About how far the point is from the cell's edge, in cells.
    pub edge: f32,
}

/// A Voronoi diagram that tiles.
pub(super) struct Voronoi {
    cells: IVec2,
    sites: Vec<(Hash, Vec2)>,
}

impl Voronoi {
    /// At a `jitter` of 0 the sites are laid like bricks, and at 1 anywhere in their squares.
    pub fn new(cells: Vec2, jitter: f32, hash: Hash) -> Self {
        let cells = cells.round().as_ivec2().clamp(IVec2::ONE, IVec2::splat(256));
        let site = |index: i32| {
            let own = hash.with(index as u64);
            let regular = Vec2::new(0.25 + 0.5 * (index / cells.x % 2) as f32, 0.5);
            (own, regular.lerp(Vec2::new(own.with(0).unit(), own.with(1).unit()), jitter))
        };
        Self { cells, sites: (0..cells.element_product()).map(site).collect() }
    }

    /// `at` is from 0 to 1 across the canvas.
    pub fn cell(&self, at: Vec2) -> VoronoiCell {
        let at = at * self.cells.as_vec2();
        let (home, mut nearest, mut second) =
            (at.floor().as_ivec2(), (self.sites[0].0, Vec2::splat(9.0)), Vec2::splat(9.0));
        for square in (0..9).map(|index| home + IVec2::new(index % 3 - 1, index / 3 - 1)) {
            let wrapped = square.rem_euclid(self.cells);
            let (hash, site) = self.sites[(wrapped.y * self.cells.x + wrapped.x) as usize];
            let offset = at - square.as_vec2() - site;
            if offset.length_squared() < nearest.1.length_squared() {
                (second, nearest) = (nearest.1, (hash, offset));
            } else if offset.length_squared() < second.length_squared() {
                second = offset;
            }
        }
        let edge = (second + nearest.1).dot((second - nearest.1).normalize_or_zero()) * 0.5;
        VoronoiCell { hash: nearest.0, offset: nearest.1, edge }
    }
}

impl Canvas {
    pub fn new(size: usize, width: f32) -> Self {
        Self { size, width, colors: vec![Vec3::ONE; size * size], heights: vec![0.0; size * size] }
    }

    /// Metres across a texel.
    pub fn texel(&self) -> f32 {
        self.width / self.size as f32
    }

    pub fn index(&self, x: i32, y: i32) -> usize {
        (y as usize & (self.size - 1)) * self.size + (x as usize & (self.size - 1))
    }

    /// A texel's position, from 0 to 1.
    pub fn position(&self, index: usize) -> Vec2 {
        Vec2::new((index % self.size) as f32, (index / self.size) as f32) / self.size as f32
    }

    /// Fractal noise whose largest features are about `size` metres across and down.
    pub fn noise(&self, size: [f32; 2], octaves: u32, hash: Hash) -> Vec<f32> {
        fractal(self.size, size.map(|size| (self.width / size).round() as usize), octaves, 0.6, hash)
    }

    /// A box blur of the heights.
    fn blurred_heights(&self, radius: i32) -> Vec<f32> {
        // Each pass blurs the rows, and transposes.
        let pass = |field: &[f32]| {
            let mut blurred = vec![0.0; field.len()];
            for y in 0..self.size as i32 {
                let mut sum: f32 = (-radius..=radius).map(|x| field[self.index(x, y)]).sum();
                for x in 0..self.size as i32 {
                    blurred[self.index(y, x)] = sum / (radius * 2 + 1) as f32;
                    sum += field[self.index(x + radius + 1, y)] - field[self.index(x - radius, y)];
                }
            }
            blurred
        };
        pass(&pass(&self.heights))
    }

    /// Darkens what is below its surroundings, to a half at `depth` metres, and lightens what stands out a little.
    pub fn shade_cavities(&mut self, depth: f32) {
        let [near, far] = [128, 40].map(|share| self.blurred_heights((self.size / share).max(1) as i32));
        for (index, color) in self.colors.iter_mut().enumerate() {
            let above = (self.heights[index] - near[index].midpoint(far[index])) / depth;
            *color *= if above < 0.0 { 1.0 / (1.0 - above) } else { 1.0 + above.min(1.0) * 0.15 };
        }
    }

    /// Scales each channel so that the mean, in linear light, is the sRGB colour `mean`.
    pub fn scale_colors_to(&mut self, mean: Vec3) {
        // The sRGB curve is not a pure power, so one step falls a little short.
        for _ in 0..2 {
            // A few texels at even steps could all miss the joints of a regular pattern.
            let samples = self.colors.iter().step_by((self.colors.len() >> 16) | 1);
            let current = samples.clone().map(|color| color.map(to_linear)).sum::<Vec3>() / samples.len() as f32;
            let gain = mean / current.map(to_srgb).max(Vec3::splat(1e-3));
            self.colors.iter_mut().for_each(|color| *color = (*color * gain).clamp(Vec3::ZERO, Vec3::ONE));
        }
    }
}
