//! The four quads round a vertex as one formula, which gives several heights at a time with no lookup or branch.
//!
//! The compiler turns its loop into SIMD. It has only sums, products and comparisons, so the bits are the same without.

use glam::Vec2;

/// The lesser, by a comparison that means the same on every processor.
#[inline(always)]
pub(crate) fn least(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[inline(always)]
fn above_zero(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// The ground within one quad of a vertex.
pub struct Neighbourhood {
    /// The place that offsets are from, in quads from the vertex.
    from: Vec2,
    quads_per_metre: Vec2,
    middle: f32,
    /// To the next vertex towards +x, -x, +z and -z.
    rises: [f32; 4],
    /// How far each corner is off the plane of those beside it: +x +z, -x -z, +x -z and -x +z.
    twists: [f32; 4],
}

impl Neighbourhood {
    /// `rows` are the heights of three rows of three vertices.
    #[inline(always)]
    pub(super) fn new(rows: [[f32; 3]; 3], from: Vec2, quads_per_metre: Vec2) -> Self {
        let [[north_west, north, north_east], [west, middle, east], [south_west, south, south_east]] = rows;
        let twist = |corner: f32, a: f32, b: f32| (corner - a) - (b - middle);
        Self {
            from,
            quads_per_metre,
            middle,
            rises: [east, west, south, north].map(|height| height - middle),
            twists: [
                twist(south_east, east, south),
                twist(north_west, west, north),
                twist(north_east, east, north),
                twist(south_west, west, south),
            ],
        }
    }

    /// At offsets in metres.
    #[inline(always)]
    pub fn heights_at<const N: usize>(&self, x: [f32; N], z: [f32; N]) -> [f32; N] {
        let (Self { rises, twists, .. }, mut heights) = (self, [0.0; N]);
        for lane in 0..N {
            let (x, z) =
                (self.from.x + x[lane] * self.quads_per_metre.x, self.from.y + z[lane] * self.quads_per_metre.y);
            let (east, south) = (above_zero(x), above_zero(z));
            let (west, north) = (east - x, south - z);
            let planes = (rises[0] * east + rises[1] * west) + (rises[2] * south + rises[3] * north);
            // Two quads are split across from the vertex, and two through it.
            let across = twists[0] * above_zero((x + z) - 1.0) + twists[1] * above_zero(-1.0 - (x + z));
            let through = twists[2] * least(east, north) + twists[3] * least(west, south);
            heights[lane] = self.middle + (planes + (across + through));
        }
        heights
    }
}
