//! A rock's signed distance field: masses, cut by planes and smoothly joined, less the scars and the holes. Negative is
//! inside.
//!
//! Only the sign is exact. The values are about right near the surface.

use glam::{DVec2, DVec3, Vec3Swizzles};
use strewn_geometry::{Plane, Random};

use super::Form;
use super::form::{Collision, Mass};

struct Lump {
    centre: DVec3,
    radii: DVec3,
    square: f64,
    taper: f64,
    /// How far it moves along x and z for each metre up.
    lean: DVec3,
    /// How far it rises for each metre along x.
    roll: f64,
    cuts: Vec<Plane>,
}

/// A norm that is a circle's at a `square` of 0, and a squircle's at 1.
fn squarish(at: DVec3, square: f64) -> f64 {
    let round = at.length();
    round + ((at * at).length().sqrt() - round) * square
}

fn melt(a: f64, b: f64, reach: f64) -> f64 {
    let nearness = (reach - (a - b).abs()).max(0.0) / reach;
    a.min(b) - nearness * nearness * reach * 0.25
}

impl Lump {
    fn uncut(&self, at: DVec3) -> f64 {
        let from = at - self.centre;
        let within = (from - self.lean * from.y - DVec3::Y * (self.roll * from.x)) / self.radii;
        let width = 1.0 - self.taper * within.y.clamp(-1.0, 1.0);
        let within = within / DVec3::new(width, 1.0, width) + 1e-9;
        (squarish(within, self.square) - 1.0)
            * (within.length_squared() / (within / self.radii).length_squared()).sqrt()
    }

    /// None if its cuts alone show that the distance is over `most`, which is the cheaper test.
    fn distance_within(&self, at: DVec3, most: f64) -> Option<f64> {
        let cut =
            self.cuts.iter().map(|cut| cut.height(at)).fold(f64::MIN, |most, own| if own > most { own } else { most });
        (cut <= most).then(|| self.uncut(at).max(cut))
    }

    /// Cuts the mass with a plane that faces `normal`. The depth is a fraction `depth` of the radius there, or of `reach` if
    /// that is less.
    fn cut(&mut self, normal: DVec3, depth: f64, reach: f64) {
        let way = (normal * self.radii).normalize() * self.radii;
        let edge = crossing(|at| self.uncut(at), self.centre, self.centre + way * 2.0);
        self.cuts.push(Plane::through(
            edge.move_towards(self.centre, edge.distance(self.centre).min(reach) * depth),
            normal,
        ));
    }
}

/// The first place between `inside` and `outside` where `field` is zero.
pub fn crossing(field: impl Fn(DVec3) -> f64, inside: DVec3, outside: DVec3) -> DVec3 {
    let at = |share: f64| inside.lerp(outside, share);
    let mut high = (1..5).map(|step| f64::from(step) * 0.2).find(|&share| field(at(share)) > 0.0).unwrap_or(1.0);
    let mut low = high - 0.2;
    for _ in 0..7 {
        let middle = (low + high) * 0.5;
        *(if field(at(middle)) > 0.0 { &mut high } else { &mut low }) = middle;
    }
    at(high)
}

struct Opening {
    /// The place of its widest part.
    centre: DVec2,
    radii: DVec2,
    lean: f64,
}

pub struct Field {
    lumps: Vec<Lump>,
    openings: Vec<Opening>,
    /// The centre and radius of each ball that has been scooped out.
    scars: Vec<(DVec3, f64)>,
    melt: f64,
    skirted: bool,
    /// The heights at which it is cut off flat.
    flats: [f64; 2],
}

impl Field {
    /// For a piece of `size` whose foot is at `foot`, in a stone that splits perpendicular to `planes`.
    pub fn new(form: &Form, size: DVec3, foot: f64, planes: &[DVec3], random: &mut Random) -> Self {
        let unit = DVec3::new(size.x * 0.5, size.y - foot, size.z * 0.5);
        // An arch must keep its legs beside its hole.
        let (stray, reach) = if form.holes.is_empty() { (1.0, f64::MAX) } else { (0.45, size.z * 0.75) };
        let mut lump = |&Mass { centre, radii, square, taper }: &Mass| {
            let radii = DVec3::from(radii) * unit * (1.0 + random.offset(0.12).as_dvec3() * stray);
            let shift = random.offset(0.22).as_dvec3().with_y(0.0) * radii * stray;
            let lean = random.offset(0.25).as_dvec3().with_y(0.0) * (radii / radii.y).min(DVec3::ONE) * stray;
            let centre = DVec3::from(centre) * unit + shift + DVec3::Y * foot;
            let roll = f64::from(random.between(-0.2, 0.2)) * (radii.y / radii.x).min(1.5) * form.scars.min(1) as f64;
            let mut lump = Lump { centre, radii, square, taper, lean, roll, cuts: Vec::new() };
            let (count, deepest) = form.cuts;
            let mut own = planes.iter().flat_map(|&normal| [normal, -normal]);
            let turn = random.between(0.0, 1.0);
            for index in 0..count {
                // The rest are fresh breaks, spread around it by the golden angle.
                let rise = f64::from(random.between(-0.45, 0.95));
                let round = strewn_geometry::solids::bearing(turn + index as f32 * 0.382).as_dvec3();
                let fresh = (round * (1.0 - rise * rise).sqrt() + DVec3::Y * rise) / radii;
                let own = own.next().map(|own| own + random.offset(0.14).as_dvec3() * radii.min_element() / radii);
                // Deep cuts along the family's planes alone would leave a box.
                let share = if own.is_some() { random.between(0.25, 0.7) } else { random.between(0.4, 1.0) };
                lump.cut(own.unwrap_or(fresh).normalize(), deepest * f64::from(share), reach);
            }
            lump
        };
        let lumps = form.masses.iter().map(&mut lump).collect();
        let openings = form.holes.iter().map(|hole| {
            let clear = DVec2::new(f64::from(hole.clear[0]) * 0.5, hole.clear[1].into()) * size.xy()
                / form.size.xy().as_dvec2();
            let (reach, waist) = (clear * DVec2::from(hole.wider), clear.y * 0.45);
            let lean = f64::from(random.between(-0.35, 0.35)) * (reach.x / reach.y).min(1.0);
            Opening { centre: DVec2::new(hole.x * unit.x, waist), radii: reach - DVec2::Y * waist, lean }
        });
        let flats = if form.collision == Collision::Box { [foot, size.y] } else { [f64::MIN, f64::MAX] };
        let (openings, melt) = (openings.collect(), size.min_element() * 0.16);
        let mut field = Self { lumps, openings, scars: Vec::new(), melt, skirted: form.sunk.is_none(), flats };
        for _ in 0..form.scars {
            field.scars.extend(field.scar(size, random));
        }
        field
    }

    /// A shallow scoop where a ray from outside meets the body, if it does.
    fn scar(&self, size: DVec3, random: &mut Random) -> Option<(DVec3, f64)> {
        let aim = (random.offset(0.45).as_dvec3().with_z(0.0) + DVec3::Y * 0.6) * size;
        let from =
            aim + (random.offset(1.0).as_dvec3() * DVec3::new(0.8, 0.5, 1.0)).normalize_or(DVec3::Z) * size.length();
        let radius = (size.y * size.z).sqrt() * f64::from(random.between(0.2, 0.42));
        let hit = (self.distance(aim) < 0.0).then(|| crossing(|at| self.distance(at), aim, from))?;
        // No deeper than a fraction of the stone behind it, so that nothing thin is eaten through.
        let normal = self.normal(hit);
        let behind =
            crossing(|at| self.distance(at), hit - normal * self.melt * 0.3, hit - normal * size.z).distance(hit);
        let depth = (radius * 0.36).min(behind * 0.2);
        (behind > size.z * 0.4).then_some((hit + normal * (radius - depth), radius))
    }

    pub fn has_skirt(&self) -> bool {
        self.skirted
    }

    pub fn distance(&self, at: DVec3) -> f64 {
        let below = if self.skirted { at.y.min(0.0) } else { 0.0 };
        let joined = self.lumps.iter().fold(None, |body: Option<f64>, lump| {
            // From farther than the melt reaches, a lump changes nothing.
            let own =
                lump.distance_within(at - DVec3::Y * below, body.map_or(f64::MAX, |body| body + self.melt * 1.01));
            body.into_iter().chain(own).reduce(|a, b| melt(a, b, self.melt))
        });
        let body = joined.unwrap_or(1.0);
        let body = self.scars.iter().fold(body, |body, (centre, radius)| body.max(radius - centre.distance(at)));
        self.openings.iter().fold(body.max(self.flats[0] - at.y).max(at.y - self.flats[1]), |body, opening| {
            let from = at.xy() - opening.centre;
            let rise = from.y.max(-0.3 * opening.radii.y);
            let within = DVec2::new(from.x - rise.max(0.0) * opening.lean, rise) / opening.radii + 1e-9;
            let hole = (within.length() - 1.0) * within.length() / (within / opening.radii).length();
            -melt(-body, hole, self.melt * 1.2)
        })
    }

    /// The outward normal at `at`.
    pub fn normal(&self, at: DVec3) -> DVec3 {
        let (step, here) = (self.melt * 1e-4, self.distance(at));
        DVec3::from(DVec3::AXES.map(|axis| self.distance(at + axis * step) - here)).normalize_or(DVec3::Y)
    }
}
