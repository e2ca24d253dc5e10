//! What stands on the land: three eras of megastructures, each heedless of the last, and then their ruin.

mod catastrophes;
mod collapse;
mod founders;
mod spanners;
mod stackers;
mod survey;

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, Random};

use self::survey::Survey;
use crate::mason::Mason;

/// Where a structure has shed its stone.
#[derive(Clone, Copy)]
struct Fall {
    at: Vec2,
    radius: f32,
    /// The structure's feature.
    from: u32,
}

/// What the eras share as they build.
struct Site<'a> {
    mason: &'a mut Mason,
    survey: Survey,
    falls: Vec<Fall>,
    /// Points inside thick structures, high above the ground, that a catastrophe could strike.
    targets: Vec<Vec3>,
}

impl Site<'_> {
    /// Notes that the feature in hand has shed stone there.
    fn shed(&mut self, at: Vec3, radius: f32) {
        let from = self.mason.surface(crate::Material::Rubble).feature;
        self.falls.push(Fall { at: Vec2::new(at.x, at.z), radius, from });
    }
}

/// Writes it all, keeping clear of the heads of the underground's shafts where it can.
pub fn build(mason: &mut Mason, seed: Hash, size: f32, shaft_heads: &[Vec2]) {
    let survey = Survey::new(Random::new(seed), size, shaft_heads);
    let mut site = Site { mason, survey, falls: Vec::new(), targets: Vec::new() };
    // Nothing that could not span the rift is built where it will open.
    let rift = site.survey.rift();
    founders::build(&mut site);
    spanners::build(&mut site);
    stackers::build(&mut site);
    collapse::write(&mut site);
    catastrophes::write(&mut site, &rift);
}
