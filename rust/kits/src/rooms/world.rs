//! A world file: structures, the interiors that they have, and the actors in those.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use schemars::JsonSchema;
use serde::Deserialize;
use strewn_geometry::Limit;
use strewn_geometry::names;

use super::brush::rotation;
use super::design::{limits, within};
use super::{Design, shipped};
use crate::assembly::PartError;

/// The most interiors, and the most actors.
const MOST: usize = 4096;
const PLACE: Limit = Limit::new(-1e6, 1e6);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct StructureEntry {
    name: String,
    model: String,
    position: [f64; 3],
    turn: [f32; 3],
    interiors: Vec<InteriorEntry>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct InteriorEntry {
    name: String,
    design: String,
    position: [f64; 3],
    turn: [f32; 3],
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ActorEntry {
    name: String,
    model: String,
    structure: Option<String>,
    interior: Option<String>,
    position: [f64; 3],
    turn: [f32; 3],
}

/// A world as it is written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorldFile {
    designs: BTreeMap<String, Design>,
    structures: Vec<StructureEntry>,
    actors: Vec<ActorEntry>,
}

/// A structure, an interior or an actor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thing {
    /// Its own.
    pub name: String,
    /// Whatever the game makes of it. For an interior, the name of its design.
    pub model: String,
    /// That which it is in, if any.
    pub structure: String,
    /// The same.
    pub interior: String,
    /// In the world's space.
    pub place: DAffine3,
}

/// A world that has been checked.
#[derive(Debug, Default, PartialEq)]
pub struct World {
    /// In the file's order.
    pub structures: Vec<Thing>,
    /// Each with its design, which others may share.
    pub interiors: Vec<(Thing, Arc<Design>)>,
    /// In the file's order.
    pub actors: Vec<Thing>,
}

/// `outer` is what it is in, and `taken` has the names of those beside it.
fn thing(
    name: &str,
    model: &str,
    (position, turn): ([f64; 3], [f32; 3]),
    outer: &Thing,
    taken: &mut BTreeSet<String>,
) -> Result<Thing, String> {
    within(&[("position", PLACE, &position.map(|own| own as f32)), ("turn", limits::TURN, &turn)])?;
    if name.trim().is_empty() || !taken.insert(name.trim().to_lowercase()) {
        return Err(format!("name cannot be {name:?}: each needs one of its own"));
    }
    let place = outer.place * DAffine3::from_rotation_translation(rotation(turn), DVec3::from(position));
    Ok(Thing { name: name.trim().into(), model: model.into(), place, ..outer.clone() })
}

impl WorldFile {
    /// Checks it, and works out where everything is.
    pub fn placed(self) -> Result<World, PartError> {
        let at = |path: String| move |problem: String| PartError { path, problem };
        if self.structures.len().max(self.actors.len()).max(self.structures.iter().map(|own| own.interiors.len()).sum())
            > MOST
        {
            return Err(at("the world".into())(format!("it can have at most {MOST} structures, interiors and actors")));
        }
        let mut designs = Vec::new();
        for (name, design) in self.designs {
            design.check().map_err(|error| at(format!("designs.{name}.{}", error.path))(error.problem))?;
            designs.push((name, Arc::new(design)));
        }
        designs.extend(shipped().iter().map(|(name, design)| (name.to_string(), design.clone())));

        let (mut world, [mut structures, mut actors]) = (World::default(), [BTreeSet::new(), BTreeSet::new()]);
        for (index, own) in self.structures.iter().enumerate() {
            let structure = thing(&own.name, &own.model, (own.position, own.turn), &Thing::default(), &mut structures);
            let structure = structure.map_err(at(format!("structures[{index}]")))?;
            let (outer, mut taken) =
                (Thing { structure: structure.name.clone(), ..structure.clone() }, BTreeSet::new());
            for (number, own) in own.interiors.iter().enumerate() {
                let design = names::find(
                    "design",
                    &own.design,
                    designs.iter().map(|(name, design)| (name.as_str(), design.clone())),
                );
                let interior = design.map_err(|error| error.to_string()).and_then(|design| {
                    let interior = thing(&own.name, &own.design, (own.position, own.turn), &outer, &mut taken)?;
                    Ok((Thing { interior: interior.name.clone(), ..interior }, design))
                });
                world.interiors.push(interior.map_err(at(format!("structures[{index}].interiors[{number}]")))?);
            }
            world.structures.push(outer);
        }
        for (index, own) in self.actors.iter().enumerate() {
            let actor = world
                .host(own)
                .and_then(|outer| thing(&own.name, &own.model, (own.position, own.turn), &outer, &mut actors));
            world.actors.push(actor.map_err(at(format!("actors[{index}]")))?);
        }
        Ok(world)
    }
}

impl World {
    /// What an actor is in.
    fn host(&self, actor: &ActorEntry) -> Result<Thing, String> {
        let find = |field, name, all: Vec<&Thing>| {
            names::find(field, name, all.into_iter().map(|own| (own.name.as_str(), own)))
                .cloned()
                .map_err(|error| error.to_string())
        };
        let structure = actor
            .structure
            .as_ref()
            .map(|name| find("structure", name, self.structures.iter().collect()))
            .transpose()?;
        match (&actor.interior, structure) {
            (None, structure) => Ok(structure.unwrap_or_default()),
            (Some(_), None) => Err("an actor in an interior must name its structure too".into()),
            (Some(name), Some(outer)) => find(
                "interior",
                name,
                self.interiors.iter().map(|own| &own.0).filter(|own| own.structure == outer.name).collect(),
            ),
        }
    }
}
