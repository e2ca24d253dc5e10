//! The world as one ordered program of steps over distance fields, which are evaluated and never stored.
//!
//! A step's solid is the intersection of its terms. A [`Tape`] is the program without the steps that cannot matter in
//! some box, as in Keeter, "Massively parallel rendering of complex closed-primitive implicit surfaces" (2020).

mod cells;
mod land;
mod noise;
mod numbers;
mod primitive;
mod tape;
mod term;

pub use cells::{Cells, Violation};
pub use land::{HEIGHTS as LAND_HEIGHTS, Land};
pub use noise::Roughness;
pub use primitive::Primitive;
use strewn_geometry::Aabb;
pub use tape::{Probe, Tape};
pub use term::Term;

use crate::Material;

/// What a face is made of, and the feature that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// What it is made of.
    pub material: Material,
    /// An index into the list of features.
    pub feature: u32,
}

/// What a step does with all that came before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// Adds its solid.
    Union,
    /// Adds its solid, with a fillet where the two are within that many metres.
    SmoothUnion(f32),
    /// Takes its solid away.
    Subtract,
    /// Keeps only what is in its solid.
    Intersect,
}

/// One event in the world's history.
#[derive(Clone, Debug)]
pub struct Step {
    operation: Operation,
    surface: Surface,
    terms: Vec<Term>,
    /// Its solid is within this box, and all that is within a metre of its solid is within `growth` of the box.
    bounds: Aabb,
    growth: f32,
}

impl Step {
    /// `terms` must not be empty.
    pub fn new(operation: Operation, surface: Surface, terms: Vec<Term>) -> Self {
        let everywhere = (Aabb { min: Aabb::EMPTY.max, max: Aabb::EMPTY.min }, 1.0_f32);
        let (bounds, growth) = terms.iter().filter_map(Term::bounds).fold(everywhere, |(all, most), (own, growth)| {
            (Aabb { min: all.min.max(own.min), max: all.max.min(own.max) }, most.max(growth))
        });
        Self { operation, surface, terms, bounds, growth }
    }

    /// The box round its solid, which may be infinite.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// What it does.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// Its own surface, and those of its terms.
    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        self.terms.iter().filter_map(|term| term.surface).chain([self.surface])
    }
}
