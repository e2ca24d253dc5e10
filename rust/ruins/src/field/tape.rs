//! Evaluates a program, and culls it for a box.
//!
//! A tape clamps its values to a narrow band round the surface. Culling drops only what cannot change a clamped value, so every tape
//! that covers a point gives the same bits there. Seams depend on that.

use glam::Vec3;
use strewn_geometry::Aabb;

use super::numbers::{Dual, Interval, Number, Real};
use super::term::LastHeight;
use super::{Operation, Step, Surface, Term};

/// Deep in the air or in the rock.
const FAR: f32 = 1e9;
/// Each interval is widened by this, to cover rounding.
const MARGIN: f32 = 0.03;
/// Of two surfaces that are as near as this, the older is the one that shows.
const TIE: f32 = 0.005;
/// A smooth union reaches this many times its blend.
const BLEND_REACH: f32 = 1.25;

/// A smooth union's surface shows where it is within all but this share of its blend.
const FILLET: f32 = 0.2;

/// The field at one point.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// The approximate distance to the surface. It is negative in a solid.
    pub value: f32,
    /// Its exact gradient.
    pub gradient: Vec3,
    /// The nearest surface, if one is within the band.
    pub surface: Option<Surface>,
}

/// The steps and terms that matter in some box.
#[derive(Clone)]
pub struct Tape<'a> {
    /// The value before the first step.
    start: f32,
    band: f32,
    /// Each with its range of `terms`.
    steps: Vec<(&'a Step, [u32; 2])>,
    terms: Vec<&'a Term>,
    last_height: LastHeight,
}

fn blend_of(step: &Step) -> f32 {
    if let Operation::SmoothUnion(blend) = step.operation { blend } else { 0.0 }
}

impl<'a> Tape<'a> {
    fn empty(start: f32, band: f32) -> Self {
        Self { start, band, steps: Vec::new(), terms: Vec::new(), last_height: [f32::NAN; 3].into() }
    }

    /// The whole of a program, with no band.
    pub fn of(steps: &'a [Step]) -> Self {
        let mut tape = Self::empty(FAR, FAR);
        for step in steps {
            let first = tape.terms.len() as u32;
            tape.terms.extend(&step.terms);
            tape.steps.push((step, [first, tape.terms.len() as u32]));
        }
        tape
    }

    /// How many steps are left.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    fn terms_in(&self, [first, end]: [u32; 2]) -> &[&'a Term] {
        &self.terms[first as usize..end as usize]
    }

    /// Culls the tape for a smaller `region`, with a `band` that is no wider. Also returns whether a surface may cross the region.
    pub fn culled(&self, region: Aabb, band: f32) -> (Self, bool) {
        let (mut tape, intervals) = self.near(region, band);
        // From the oldest step on, each is compared with all that came before.
        let mut all = Interval::from(tape.start);
        for ((step, terms), own) in std::mem::take(&mut tape.steps).into_iter().zip(intervals).rev() {
            let (adds, blend) = (!matches!(step.operation, Operation::Subtract | Operation::Intersect), blend_of(step));
            let own = if step.operation == Operation::Subtract { -own } else { own };
            let (is_under, is_over) = (own.1 + blend < all.0, own.0 - blend > all.1);
            if if adds { is_over } else { is_under } {
                continue;
            } else if is_under || is_over {
                tape.steps.clear();
                tape.start = if adds { FAR } else { -FAR };
            }
            all = if adds { all.lesser(own) - Interval(0.0, blend * 0.25) } else { all.greater(own) };
            tape.steps.push((step, terms));
        }
        (tape, all.0 < 0.0 && all.1 >= 0.0)
    }

    /// The steps that come within the band, by box and then by shape, from the newest back, with the interval of each.
    fn near(&self, region: Aabb, band: f32) -> (Self, Vec<Interval>) {
        let (mut tape, mut intervals, mut own) = (Self::empty(self.start, band), Vec::new(), Vec::new());
        let mut reach = band;
        for &(step, terms) in self.steps.iter().rev() {
            let wanted = reach + blend_of(step) * BLEND_REACH;
            own.clear();
            let is_near = region.grown(wanted * step.growth + MARGIN).touches(step.bounds)
                && self.terms_in(terms).iter().all(|&term| {
                    let interval = term.interval(region) + Interval::around(0.0, MARGIN);
                    own.push((term, interval));
                    interval.0 <= wanted
                });
            let whole = own.iter().fold(Interval::from(-FAR), |all, (_, interval)| all.greater(*interval));
            match (step.operation, is_near, whole.1 < -wanted) {
                (Operation::Intersect, false, _) | (Operation::Subtract, true, true) => tape.start = FAR,
                (Operation::Intersect, true, true) | (_, false, _) => continue,
                (_, true, true) => tape.start = -FAR,
                (_, true, false) => {
                    own.retain(|(_, interval)| interval.1 >= whole.0.max(-wanted));
                    let first = tape.terms.len() as u32;
                    tape.terms.extend(own.iter().map(|(term, _)| *term));
                    tape.steps.push((step, [first, tape.terms.len() as u32]));
                    intervals.push(own.iter().fold(Interval::from(-FAR), |all, (_, interval)| all.greater(*interval)));
                    reach = wanted;
                    continue;
                }
            }
            break;
        }
        (tape, intervals)
    }

    #[inline(always)]
    fn run<T: Real>(&self, at: [T; 3]) -> (T, Option<Surface>) {
        let (mut all, mut surface) = (T::from(self.start), None);
        for &(step, terms) in &self.steps {
            let (mut own, mut face) = (T::from(-FAR), None);
            for term in self.terms_in(terms) {
                let value = term.at(at, &self.last_height);
                if value.value() > own.value() + TIE {
                    face = term.surface;
                }
                own = own.greater(value);
            }
            let (before, sharp) = match step.operation {
                Operation::Union | Operation::SmoothUnion(_) => (all, all.lesser(own)),
                Operation::Subtract => (all, all.greater(-own)),
                Operation::Intersect => (all, all.greater(own)),
            };
            if (sharp.value() - before.value()).abs() > TIE {
                surface = face.or(Some(step.surface));
            }
            all = sharp;
            if let Operation::SmoothUnion(blend) = step.operation {
                let near = (-(before - own).size() + blend).greater(0.0.into());
                all = all - near * near * (0.25 / blend);
                // The fillet is the new step's, so that sand climbs a wall, and the wall does not seem to melt.
                surface = if near.value() > blend * FILLET { face.or(Some(step.surface)) } else { surface };
            }
        }
        (all, surface)
    }

    /// The field at a point of its region, clamped to the band.
    pub fn value(&self, at: Vec3) -> f32 {
        self.run(at.to_array()).0.greater(-self.band).lesser(self.band)
    }

    /// The field at a point, with its gradient and its surface.
    pub fn probe(&self, at: Vec3) -> Probe {
        match self.run(Dual::point(at)) {
            (Dual(value, gradient), surface) if value.abs() < self.band => Probe { value, gradient, surface },
            (Dual(value, _), _) => Probe { value: self.band.copysign(value), gradient: Vec3::ZERO, surface: None },
        }
    }
}
