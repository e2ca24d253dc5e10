//! Builds a rock's blocks, fits them to the rock's extents, and joins them into one surface.
//!
//! Deeply inset blocks can separate a leg from its arch. Such a body is generated again, with less variation each time. Thin
//! plates cannot hold a shape at all, so later attempts also even out the family's spacings. Every attempt keeps the
//! family's own planes and pattern.

use glam::DVec3;
use strewn_geometry::{Aabb, Convex, Hash, Random, Shell, lerp};

use super::blocks::BlockCutter;
use super::extents::Extents;
use super::field::Field;
use super::fit;
use super::joints::{Grain, Splitter};
use super::{Pattern, Rock};

/// Attempts over which the variation is reduced. The built-in families hardly ever need more.
const CALMING_ATTEMPTS: u32 = 6;
/// Further attempts over which the spacings are evened out. Beds of 2 cm with joints 50 m apart need about four.
const EVENING_ATTEMPTS: u32 = 6;
/// All the attempts. The rest differ only in their random choices.
const ATTEMPTS: u32 = 48;
/// The least section of an arch's crown, as a fraction of its height times its depth.
const CROWN: f64 = 0.05;
/// A piece is generated within this factor of its usual proportions, and stretched the rest of the way.
const DISTORTION: f64 = 2.2;

pub struct Body {
    /// The blocks that are part of the surface.
    pub blocks: Vec<Convex>,
    pub skin: Shell,
}

impl Body {
    pub fn new(rock: &Rock) -> Self {
        let extents = Extents::new(rock);
        let attempt = |attempt: u32| {
            let calm = (f64::from(attempt) / f64::from(CALMING_ATTEMPTS - 1)).min(1.0);
            let evenness = f64::from(attempt.saturating_sub(CALMING_ATTEMPTS - 1)) / f64::from(EVENING_ATTEMPTS);
            let hash = rock.hash().with(attempt.into());
            let blocks = blocks(rock, &extents, hash, calm, evenness.min(1.0));
            Self::join(fit::fitted(blocks, drawn_size(rock), rock, &extents), rock, &extents, hash, calm)
        };
        (0..ATTEMPTS).find_map(attempt).unwrap_or_else(|| Self::plain(rock, &extents))
    }

    /// None unless the blocks form one body that has most of the rock's size, and spans each passage with no thin neck.
    fn join(mut blocks: Vec<Convex>, rock: &Rock, extents: &Extents, salt: Hash, calm: f64) -> Option<Self> {
        let skin = Shell::union(&blocks, salt)?.parts().into_iter().max_by(|a, b| a.volume().total_cmp(&b.volume()))?;
        let near = f64::from(extents.radius) * 1e-3;
        let mut points = skin.points.clone();
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        let is_on_skin = |corner: DVec3| {
            let from = &points[points.partition_point(|point| point.x < corner.x - near * 2.0)..];
            let mut beside = from.iter().take_while(|point| point.x < corner.x + near * 2.0);
            beside.any(|point| point.distance_squared(corner) < near * near)
        };
        blocks.retain(|block| block.corners().any(is_on_skin));
        let fills = fit::shown(&blocks, extents).size().cmpge(rock.size * 0.8).all();
        let feet = || skin.points.iter().map(|point| point.as_vec3()).filter(|point| extents.is_on_sole(*point));
        let astride =
            |passage: &Aabb| feet().any(|foot| foot.x < passage.min.x) && feet().any(|foot| foot.x > passage.max.x);
        let stands = extents.lying || (feet().count() > 0 && extents.passages.iter().all(astride));
        let least_crown = CROWN * (1.0 - 0.7 * calm) * f64::from(rock.size.y * rock.size.z);
        let across = |passage: &Aabb| {
            (0..=8).map(|step| lerp(passage.min.x, passage.max.x, step as f32 / 8.0)).collect::<Vec<_>>()
        };
        let crowned = extents.passages.iter().flat_map(across).all(|x| section(&skin, x.into()) > least_crown);
        (fills && stands && crowned).then_some(Self { blocks, skin })
    }

    /// The last resort, which no known recipe reaches: boxes that fill the extents around its passages.
    fn plain(rock: &Rock, extents: &Extents) -> Self {
        let (min, max) = (extents.bounds.min.as_dvec3(), extents.bounds.max.as_dvec3());
        let spare = rock.size * 0.03;
        let jambs = extents
            .passages
            .iter()
            .flat_map(|passage| [passage.min.x - spare.x, passage.max.x + spare.x].map(f64::from));
        let sides: Vec<f64> = [min.x].into_iter().chain(jambs).chain([max.x]).collect();
        let legs = sides.chunks(2).map(|side| Convex::cuboid(min.with_x(side[0]), max.with_x(side[1])));
        let lintel = extents.passages.iter().map(|passage| f64::from(passage.max.y + spare.y)).reduce(f64::max);
        let blocks = fit::trimmed(
            legs.chain(lintel.map(|height| Convex::cuboid(min.with_y(height), max))).collect(),
            rock,
            extents,
        );
        let skin = (0..100).find_map(|salt| Shell::union(&blocks, Hash::new(salt))).unwrap_or_default();
        Self { blocks, skin }
    }
}

/// The area of the cut through `skin` at `x`.
fn section(skin: &Shell, x: f64) -> f64 {
    let swept = skin.faces().filter_map(|[a, b, c]| {
        let crossing = |rising: bool| {
            let (from, to) = [(a, b), (b, c), (c, a)]
                .into_iter()
                .find(|(from, to)| (from.x < x) == rising && (to.x < x) != rising)?;
            Some(from.lerp(to, (x - from.x) / (to.x - from.x)))
        };
        Some(crossing(true)?.cross(crossing(false)?).x)
    });
    swept.sum::<f64>().abs() * 0.5
}

/// The size at which a rock is generated, before it is stretched.
fn drawn_size(rock: &Rock) -> DVec3 {
    let ratios = (rock.size / rock.form.size).as_dvec3();
    let middle = ratios.element_sum() - ratios.min_element() - ratios.max_element();
    let distortion = if rock.form.holes.is_empty() { DISTORTION } else { DISTORTION.sqrt() };
    ratios.clamp(DVec3::splat(middle / distortion), DVec3::splat(middle * distortion)) * rock.form.size.as_dvec3()
}

fn blocks(rock: &Rock, extents: &Extents, hash: Hash, calm: f64, evenness: f64) -> Vec<Convex> {
    let (form, size, mut random) = (rock.form, drawn_size(rock), Random::new(hash));
    let foot = if extents.lying { -f64::from(extents.depth() / rock.size.y) * size.y } else { 0.0 };
    let whole_size = size - DVec3::Y * foot;
    let mut grain = Grain::new(rock);
    grain.even_out(evenness);
    let whole_columns = grain.pattern == Pattern::Columns && !extents.lying;
    if form.prisms {
        grain.thicknesses = vec![size.y * 100.0];
    }
    let more =
        if (whole_columns && !form.prisms) || (grain.pattern == Pattern::Rubble && !extents.lying) { 1.6 } else { 1.0 };
    grain.fit(whole_size, form.blocks.map(|count| count * more));
    let field = Field::new(form, size, foot, &grain.planes(), &mut random);

    let bottom = if extents.lying { foot - whole_size.y * 0.25 } else { -size.y * fit::HEM * 1.5 };
    let reach = (size * 0.6).with_y(size.y + whole_size.y * 0.25);
    let whole = Convex::cuboid((-reach).with_y(bottom), reach);
    let mut splitter =
        Splitter { grain: &grain, field: &field, random: &mut random, overlap: 0.05 + 0.15 * calm, worn: form.worn };
    let cells = splitter.cells(whole, hash, form.blocks[1] * more);
    let cutter = BlockCutter {
        field: &field,
        grain: &grain,
        hash,
        size: whole_size,
        weathering: f64::from(rock.family.weathering) * (1.0 - 0.5 * calm),
        ledges: f64::from(rock.family.ledges) * form.ledges * (1.0 - 0.8 * calm),
        worn: form.worn,
        whole_columns: whole_columns && calm < 0.7,
    };
    cells.into_iter().enumerate().flat_map(|(number, cell)| cutter.blocks(number, &cell)).collect()
}
