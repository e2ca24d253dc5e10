//! Meshes a loft, with UVs that lay each face along one strip of the trim sheet.

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, Mesh, triangle};

use super::loft::{Loft, girth};
use super::painter::VertexPainter;
use crate::trim::Strip;

/// A face's corner.
#[derive(Clone, Copy)]
pub struct Corner {
    pub at: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

/// How the faces between two lines of a loft lie on their strip.
#[derive(Clone, Copy, Default)]
struct Band {
    /// The fraction of the way down the strip at each line.
    downs: [f32; 2],
    /// Repeats of the strip in a metre.
    density: f32,
    /// The same for all the bands of one plank or one course.
    number: usize,
}

/// A line of points around a loft or along it.
struct Line {
    points: Vec<Vec3>,
    /// For each point, whether it is a corner.
    is_sharp: Vec<bool>,
}

impl Line {
    fn new(points: Vec<Vec3>, is_loop: bool, smooth_degrees: f32) -> Self {
        let least = libm::cosf(smooth_degrees.to_radians());
        let way = |step: usize| (points[step + 1] - points[step]).normalize_or_zero();
        let steps = points.len() - 1;
        let is_sharp = |index: usize| {
            !is_loop && index.is_multiple_of(steps) || way((index + steps - 1) % steps).dot(way(index % steps)) < least
        };
        Self { is_sharp: (0..=steps).map(is_sharp).collect(), points }
    }

    fn width(&self, step: usize) -> f32 {
        self.points[step].distance(self.points[step + 1])
    }

    /// A band for each segment. A smooth stretch is divided into whole bands, and a narrow one takes the strip's edge.
    fn bands(&self, strip: Strip) -> Vec<Band> {
        // A rope that was turned over would twist the other way.
        let (natural, has_top) = (strip.width(), strip != Strip::Rope);
        let steps: Vec<usize> = (0..self.points.len() - 1).collect();
        let mut bands = Vec::with_capacity(steps.len());
        for stretch in steps.chunk_by(|_, &next| !self.is_sharp[next]) {
            let whole: f32 = stretch.iter().map(|&step| self.width(step)).sum();
            let count = ((whole / natural + 0.4) as usize).clamp(1, stretch.len());
            let band_of = |step: usize| (step - stretch[0]) * count / stretch.len();
            for own in stretch.chunk_by(|&a, &b| band_of(a) == band_of(b)) {
                let width = own.iter().map(|&step| self.width(step)).sum::<f32>().max(1e-6);
                let (top, share) = if width < natural * 0.34 { (0.05, width / natural * 1.5) } else { (0.0, 1.0) };
                let rises = has_top && self.points[own[own.len() - 1] + 1].y > self.points[own[0]].y;
                let density = 1.0 / (16.0 * (width / share).clamp(natural * 0.4, natural * 2.0));
                own.iter().fold(0.0, |gone, &step| {
                    let ends = [gone, gone + self.width(step) / width];
                    let downs = ends.map(|end| top + share * if rises { 1.0 - end } else { end });
                    bands.push(Band { downs, density, number: own[0] });
                    ends[1]
                });
            }
        }
        bands
    }
}

/// Adds a triangle or a quad, less any half that has no area.
pub fn add_face(mesh: &mut Mesh, corners: &[Corner], painter: &VertexPainter, tone: f32) {
    let first = mesh.positions.len() as u32;
    let is_whole = |[a, b, c]: [usize; 3]| {
        corners[a].at != corners[b].at && corners[b].at != corners[c].at && corners[c].at != corners[a].at
    };
    let count = mesh.triangles.len();
    let fan = (2..corners.len()).map(|next| [0, next - 1, next]).filter(|&triangle| is_whole(triangle));
    mesh.triangles.extend(fan.map(|triangle| triangle.map(|corner| first + corner as u32)));
    if mesh.triangles.len() > count {
        corners.iter().for_each(|corner| painter.add_vertex(mesh, corner, tone));
    }
}

impl Loft {
    /// Reverses the loft if it is inside out.
    fn face_outward(&mut self) {
        let (around, origin) = (self.around(), self.points[0]);
        let cone = |corners: [Vec3; 3]| (corners[0] - origin).dot(triangle::doubled_area(corners));
        let rings: Vec<&[Vec3]> = self.rings().collect();
        let quads = rings.windows(2).flat_map(|pair| {
            (0..around).map(move |side| {
                [pair[0][side], pair[0][(side + 1) % around], pair[1][(side + 1) % around], pair[1][side]]
            })
        });
        let walls: f32 = quads.map(|[a, b, c, d]| cone([a, b, c]) + cone([a, c, d])).sum();
        let cap = |ring: &[Vec3]| (super::loft::centre(ring) - origin).dot(super::loft::axis(ring));
        if walls + cap(rings[rings.len() - 1]) - cap(rings[0]) < 0.0 {
            self.points.chunks_exact_mut(around).for_each(<[Vec3]>::reverse);
            self.rows.reverse();
        }
    }

    /// Adds the loft's faces to `mesh`. The points must be in their final positions.
    pub fn skin(mut self, mesh: &mut Mesh, strip: Strip, painter: &VertexPainter, hash: Hash) {
        let (around, count) = (self.around(), self.stations.len());
        if self.is_loop {
            self.points.copy_within(..around, (count - 1) * around);
        }
        self.face_outward();
        let at = |ring: usize, side: usize| self.points[ring * around + side % around];
        let widest = self.rings().max_by(|a, b| girth(a).total_cmp(&girth(b))).unwrap_or_default();
        let round = Line::new(widest.iter().chain(&widest[..1]).copied().collect(), true, self.smooth_degrees[0]);
        let along = Line::new((0..count).map(|ring| at(ring, 0)).collect(), self.is_loop, self.smooth_degrees[1]);
        let bands = if self.is_coursed { &along } else { &round }.bands(strip);
        let normal =
            |(ring, side)| (at(ring + 1, side + 1) - at(ring, side)).cross(at(ring + 1, side) - at(ring, side + 1));
        let quads = || (0..count - 1).flat_map(|ring| (0..around).map(move |side| (ring, side)));
        let normals: Vec<Vec3> = quads().map(|quad| normal(quad).normalize_or_zero()).collect();

        // How far along its band each quad starts.
        let mut gone = vec![0.0; bands.len()];
        for (ring, side) in quads() {
            let steps = [[0, 0], [0, 1], [1, 1], [1, 0]];
            let points = steps.map(|[up, on]| at(ring + up, side + on));
            let (index, [from, to]) = match self.is_coursed {
                true => (ring, [points[0].midpoint(points[3]), points[1].midpoint(points[2])]),
                false => (side, [points[0].midpoint(points[1]), points[3].midpoint(points[2])]),
            };
            let (band, way) = (bands[index], (to - from).normalize_or_zero());
            let own = hash.with(band.number as u64);
            let corners = [0, 1, 2, 3].map(|corner| {
                let [up, on] = steps[corner];
                let rings = if along.is_sharp[ring + up] {
                    [ring; 2]
                } else {
                    [ring, (ring + count - 2 + up * 2) % (count - 1)]
                };
                let sides =
                    if round.is_sharp[side + on] { [side; 2] } else { [side, (side + around - 1 + on * 2) % around] };
                let normal = rings.iter().flat_map(|ring| sides.map(|side| normals[ring * around + side])).sum();
                let u = own.unit() + (gone[index] + (points[corner] - from).dot(way)) * band.density;
                Corner {
                    at: points[corner],
                    normal,
                    uv: Vec2::new(u, strip.v(band.downs[if self.is_coursed { up } else { on }])),
                }
            });
            gone[index] += from.distance(to);
            let is_worn = round.width(side).min(along.width(ring)) < self.bevel * 2.0;
            let variety = if strip == Strip::Plank && !self.is_coursed { own.with(1).between(0.88, 1.1) } else { 1.0 };
            add_face(mesh, &corners, painter, variety * if is_worn { 1.22 } else { 1.0 });
        }
        if !self.is_loop {
            self.add_caps(mesh, strip, painter, hash);
        }
    }
}
