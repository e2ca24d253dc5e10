//! Refuses a list of parts that is wrong or past its limits, for any seed.

use strewn_geometry::Limit;

use super::number::{Number, Pair, Triple};
use super::{Part, Scope, limits};

/// What is wrong with a list of parts, and where.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct PartError {
    /// Such as `parts[2].parts[0]`.
    pub path: String,
    /// What is wrong there.
    pub problem: String,
}

const KINDS: &str = "box, stone, beam, tube, lathe, slab, cloth, passage, parts, one_of and use";

/// Checks `parts`, and whatever they use.
pub fn check(parts: &[Part], scope: Scope) -> Result<(), PartError> {
    let mut count = 0;
    list(parts, "parts", scope, (1, 1), &mut count)
}

/// Checks `parts` at a nesting `depth`, where `copies` of each part are made.
fn list(
    parts: &[Part],
    name: &str,
    scope: Scope,
    (depth, copies): (usize, usize),
    count: &mut usize,
) -> Result<(), PartError> {
    for (index, part) in parts.iter().enumerate() {
        let here = |problem: String| PartError { path: format!("{name}[{index}]"), problem };
        let within = |inner: PartError| PartError { path: format!("{name}[{index}].{}", inner.path), ..inner };
        part.check_fields().map_err(here)?;
        let repeat = part.repeat.map_or(1, |repeat| (repeat.range()[1] as usize).max(1));
        let copies = copies * repeat * part.mirror.map_or(1, |mirror| mirror.signs().len());
        *count += copies;
        if *count > limits::PARTS {
            return Err(here(format!("with every repeat and mirror there are over {} parts", limits::PARTS)));
        } else if depth > limits::DEPTH {
            return Err(here(format!(
                "groups and uses nest over {} deep. An assembly cannot use itself",
                limits::DEPTH
            )));
        }
        let deeper = (depth + 1, copies);
        for (name, inner) in [("parts", &part.parts), ("one_of", &part.one_of)] {
            list(inner.as_deref().unwrap_or_default(), name, scope, deeper, count).map_err(within)?;
        }
        if let Some(name) = &part.r#use {
            let (inner, scope, _) = scope.find(name).map_err(|error| here(error.to_string()))?;
            list(inner, name, scope, deeper, count).map_err(within)?;
        }
    }
    Ok(())
}

fn numbers(field: &str, limit: Limit, all: impl IntoIterator<Item = Number>) -> Result<(), String> {
    all.into_iter().map(Number::range).try_for_each(|[least, most]| {
        for end in [least, most].into_iter().filter(|&end| !(limit.min as f32..=limit.max as f32).contains(&end)) {
            limit.check_single(field, end).map_err(|error| error.to_string())?;
        }
        if least > most {
            Err(format!("{field} has the range [{least}, {most}], whose least is above its most"))
        } else {
            Ok(())
        }
    })
}

fn plain(field: &str, limit: Limit, all: impl IntoIterator<Item = f32>) -> Result<(), String> {
    numbers(field, limit, all.into_iter().map(Number::Fixed))
}

fn points<const N: usize>(field: &str, least: f64, all: &Option<Vec<[Number; N]>>) -> Result<(), String> {
    let limit = Limit { min: least, ..limits::POINTS };
    plain(&format!("the number of points in {field}"), limit, all.iter().map(|all| all.len() as f32))?;
    numbers(field, limits::PLACE, all.iter().flatten().flatten().copied())
}

impl Part {
    fn check_fields(&self) -> Result<(), String> {
        self.check_kind()?;
        let triples = |field, limit, triple: &Option<Triple>| numbers(field, limit, triple.iter().flatten().copied());
        for (field, size) in [("box", &self.r#box), ("stone", &self.stone), ("passage", &self.passage)] {
            triples(field, limits::SIZE, size)?;
        }
        for (field, place) in [("at", &self.at), ("to", &self.to), ("bow", &self.bow)] {
            triples(field, limits::PLACE, place)?;
        }
        triples("turn", limits::TURN, &self.turn)?;
        points("beam", 2.0, &self.beam).and(points("tube", 2.0, &self.tube))?;
        points("lathe", 2.0, &self.lathe).and(points("slab", 3.0, &self.slab))?;
        numbers("a radius in lathe", limits::SIZE_OR_NONE, self.lathe.iter().flatten().map(|point| point[0]))?;
        numbers("cloth", limits::PLACE, self.cloth.into_iter().flatten().flatten())?;
        numbers("scale", limits::SCALE, self.scale.iter().flat_map(|scale| scale.numbers().iter().copied()))?;
        numbers("size", limits::SIZE, self.size.into_iter().flatten())?;
        numbers("radius", limits::SIZE, self.radius).and(numbers("depth", limits::SIZE, self.depth))?;
        numbers("repeat", limits::REPEAT, self.repeat).and(numbers("shade", limits::FACTOR, self.shade))?;
        plain("wobble", Limit::new(0.0, 180.0), self.wobble).and(plain("arc", limits::TURN, self.arc))?;
        plain("bevel", limits::SIZE_OR_NONE, self.bevel).and(plain("rough", limits::SHARE, self.rough))?;
        plain("chance", limits::SHARE, self.chance)?;
        plain("taper", limits::FACTOR, self.taper.into_iter().flat_map(Pair::each))?;
        plain("sides", limits::SIDES, self.sides.map(|sides| sides as f32))?;
        plain("levels", limits::LEVEL, self.levels.iter().flatten().map(|&level| level as f32))?;
        for (field, shares) in [("nails", &self.nails), ("bands", &self.bands), ("lashings", &self.lashings)] {
            plain(&format!("the number of {field}"), limits::FITTINGS, shares.iter().map(|all| all.len() as f32))?;
            plain(field, limits::SHARE, shares.iter().flatten().copied())?;
        }
        Ok(())
    }

    /// A part must be of exactly one kind, and have no field that means nothing for that kind.
    fn check_kind(&self) -> Result<(), String> {
        let kinds = [
            ("box", self.r#box.is_some()),
            ("stone", self.stone.is_some()),
            ("beam", self.beam.is_some()),
            ("tube", self.tube.is_some()),
            ("lathe", self.lathe.is_some()),
            ("slab", self.slab.is_some()),
            ("cloth", self.cloth.is_some()),
            ("passage", self.passage.is_some()),
            ("parts", self.parts.is_some()),
            ("one_of", self.one_of.is_some()),
            ("use", self.r#use.is_some()),
        ];
        let mut given = kinds.into_iter().filter_map(|(kind, is_given)| is_given.then_some(kind));
        let (Some(kind), None) = (given.next(), given.next()) else {
            return Err(format!("it must have just one of {KINDS}"));
        };
        let has_fittings = self.nails.is_some() || self.bands.is_some() || self.lashings.is_some();
        let options: [(&str, bool, &[&str]); 10] = [
            ("size", self.size.is_some(), &["beam"]),
            ("radius", self.radius.is_some(), &["tube"]),
            ("depth", self.depth.is_some(), &["slab"]),
            ("taper", self.taper.is_some(), &["box", "beam", "tube"]),
            ("sides", self.sides.is_some(), &["tube", "lathe", "stone"]),
            ("bow", self.bow.is_some(), &["beam", "tube", "cloth"]),
            ("bevel", self.bevel.is_some(), &["box", "beam", "slab"]),
            ("rough", self.rough.is_some(), &["box", "stone", "beam", "tube", "lathe", "slab", "cloth"]),
            ("variant", self.variant.is_some(), &["use"]),
            ("nails, bands or lashings", has_fittings, &["box", "beam", "tube", "lathe"]),
        ];
        if let Some((field, _, kinds)) = options.iter().find(|(_, is_given, kinds)| *is_given && !kinds.contains(&kind))
        {
            return Err(format!("a {kind} cannot have {field}: that is for {}", kinds.join(", ")));
        } else if let Some((field, ..)) = options[..3].iter().find(|(_, is_given, kinds)| !is_given && kinds[0] == kind)
        {
            return Err(format!("a {kind} needs its {field}"));
        } else if self.repeat.is_none() && (self.to.is_some() || self.arc.is_some()) {
            return Err("to and arc need a repeat".into());
        }
        Ok(())
    }
}
