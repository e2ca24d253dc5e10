//! The four quads round a vertex as one formula, which gives heights with no lookup or branch.

use glam::Vec2;

use super::Diagonal;
use strewn_geometry::simd::Lanes;

/// For each lane, the heights of three rows of three vertices, and a place among them.
#[derive(Default)]
pub struct Vertices {
    pub(super) heights: [Lanes; 9],
    /// In quads from the middle one.
    pub(super) place: [Lanes; 2],
}

/// For each lane, the ground within one quad of a vertex.
pub struct Neighbourhoods {
    place: [Lanes; 2],
    quads_per_metre: Vec2,
    middle: Lanes,
    /// To the next vertex towards +x, -x, +z and -z.
    rises: [Lanes; 4],
    /// How far each corner is off the plane of those beside it: +x +z, -x -z, +x -z and -x +z.
    twists: [Lanes; 4],
}

impl super::Terrain {
    /// The ground round `vertices`, which are this terrain's.
    #[inline(always)]
    pub fn neighbourhoods(&self, vertices: &Vertices) -> Neighbourhoods {
        let (mut heights, mut place) = (vertices.heights, vertices.place);
        let mut quads_per_metre = self.quads_per_metre.as_vec2();
        // Mirroring the ground in x turns one diagonal into the other, so one formula serves both.
        if self.layout.diagonal == Diagonal::Main {
            heights.chunks_mut(3).for_each(<[Lanes]>::reverse);
            (place[0], quads_per_metre.x) = (-place[0], -quads_per_metre.x);
        }
        let [north_west, north, north_east, west, middle, east, south_west, south, south_east] = heights;
        let rises = [east - middle, west - middle, south - middle, north - middle];
        Neighbourhoods {
            place,
            quads_per_metre,
            middle,
            rises,
            twists: [
                south_east - east - rises[2],
                north_west - west - rises[3],
                north_east - east - rises[3],
                south_west - west - rises[2],
            ],
        }
    }
}

impl Neighbourhoods {
    /// At an offset in metres from each lane's place.
    #[inline(always)]
    pub fn heights(&self, x: Lanes, z: Lanes) -> Lanes {
        let Self { place, rises, twists, .. } = self;
        let (x, z) = (place[0] + x * self.quads_per_metre.x, place[1] + z * self.quads_per_metre.y);
        let (east, south) = (x.above_zero(), z.above_zero());
        let (west, north) = (east - x, south - z);
        let planes = (rises[0] * east + rises[1] * west) + (rises[2] * south + rises[3] * north);
        // Two quads are split across from the vertex, and two through it.
        let across = twists[0] * (x + z - 1.0).above_zero() + twists[1] * (-(x + z) - 1.0).above_zero();
        let through = twists[2] * east.least(north) + twists[3] * west.least(south);
        self.middle + (planes + (across + through))
    }
}
