//! What stands on the land: three eras of megastructures, each of which ignores the last, and then their ruin.

mod catastrophes;
mod collapse;
mod founders;
mod plots;
mod spanners;
mod stackers;

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, Random};

use self::plots::PlotFinder;
use crate::writer::ProgramWriter;

/// Where a structure has dropped rubble.
#[derive(Clone, Copy)]
struct RubbleSource {
    at: Vec2,
    radius: f32,
    /// The structure's feature.
    from: u32,
}

/// What the eras share as they build.
struct SurfaceContext<'a> {
    writer: &'a mut ProgramWriter,
    plots: PlotFinder,
    rubble: Vec<RubbleSource>,
    /// Points inside thick structures, high above the ground, that a catastrophe could strike.
    targets: Vec<Vec3>,
}

impl SurfaceContext<'_> {
    /// Notes that the current feature has dropped rubble at a point.
    fn drop_rubble(&mut self, at: Vec3, radius: f32) {
        let from = self.writer.surface(crate::Material::Rubble).feature;
        self.rubble.push(RubbleSource { at: Vec2::new(at.x, at.z), radius, from });
    }
}

/// Writes every surface era, keeping clear of the heads of the underground's shafts where it can.
pub fn build(writer: &mut ProgramWriter, seed: Hash, size: f32, shaft_heads: &[Vec2]) {
    let plots = PlotFinder::new(Random::new(seed), size, shaft_heads);
    let mut site = SurfaceContext { writer, plots, rubble: Vec::new(), targets: Vec::new() };
    // Nothing that could not span the rift is built where it will open.
    let rift = site.plots.rift();
    founders::build(&mut site);
    spanners::build(&mut site);
    stackers::build(&mut site);
    collapse::write(&mut site);
    catastrophes::write(&mut site, &rift);
}
