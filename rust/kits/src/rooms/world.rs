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
pub struct Entity {
    /// Its name.
    pub name: String,
    /// Whatever the game makes of it. For an interior, the name of its design.
    pub model: String,
    /// The name of the structure that it is in, if any.
    pub structure: String,
    /// The name of the interior that it is in, if any.
    pub interior: String,
    /// In the world's space.
    pub transform: DAffine3,
}

/// A world that has been checked.
#[derive(Debug, Default, PartialEq)]
pub struct World {
    /// In the file's order.
    pub structures: Vec<Entity>,
    /// Each with its design, which others may share.
    pub interiors: Vec<(Entity, Arc<Design>)>,
    /// In the file's order.
    pub actors: Vec<Entity>,
}

/// Places an entity in `outer`. `taken` has the names of its siblings.
fn entity(
    name: &str,
    model: &str,
    (position, turn): ([f64; 3], [f32; 3]),
    outer: &Entity,
    taken: &mut BTreeSet<String>,
) -> Result<Entity, String> {
    within(&[("position", PLACE, &position.map(|own| own as f32)), ("turn", limits::TURN, &turn)])?;
    if name.trim().is_empty() || !taken.insert(name.trim().to_lowercase()) {
        return Err(format!("name cannot be {name:?}: each needs one of its own"));
    }
    let transform = outer.transform * DAffine3::from_rotation_translation(rotation(turn), DVec3::from(position));
    Ok(Entity { name: name.trim().into(), model: model.into(), transform, ..outer.clone() })
}

impl WorldFile {
    /// Checks the file, and works out where everything is.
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
            let structure =
                entity(&own.name, &own.model, (own.position, own.turn), &Entity::default(), &mut structures);
            let structure = structure.map_err(at(format!("structures[{index}]")))?;
            let (outer, mut taken) =
                (Entity { structure: structure.name.clone(), ..structure.clone() }, BTreeSet::new());
            for (number, own) in own.interiors.iter().enumerate() {
                let design = names::find(
                    "design",
                    &own.design,
                    designs.iter().map(|(name, design)| (name.as_str(), design.clone())),
                );
                let interior = design.map_err(|error| error.to_string()).and_then(|design| {
                    let interior = entity(&own.name, &own.design, (own.position, own.turn), &outer, &mut taken)?;
                    Ok((Entity { interior: interior.name.clone(), ..interior }, design))
                });
                world.interiors.push(interior.map_err(at(format!("structures[{index}].interiors[{number}]")))?);
            }
            world.structures.push(outer);
        }
        let hosts = Hosts::new(&world);
        let actors = self.actors.iter().enumerate().map(|(index, own)| {
            let actor = hosts
                .of(own)
                .and_then(|outer| entity(&own.name, &own.model, (own.position, own.turn), &outer, &mut actors));
            actor.map_err(at(format!("actors[{index}]")))
        });
        Ok(World { actors: actors.collect::<Result<_, _>>()?, ..world })
    }
}

/// Finds the structure or the interior that an actor starts in.
struct Hosts<'a> {
    world: &'a World,
    /// By the lower-case names of a structure, and of an interior in it.
    by_name: BTreeMap<(String, Option<String>), &'a Entity>,
}

impl<'a> Hosts<'a> {
    fn new(world: &'a World) -> Self {
        let structures = world.structures.iter().map(|host| ((host.name.to_lowercase(), None), host));
        let interiors = world
            .interiors
            .iter()
            .map(|(host, _)| ((host.structure.to_lowercase(), Some(host.name.to_lowercase())), host));
        Self { world, by_name: structures.chain(interiors).collect() }
    }

    fn of(&self, actor: &ActorEntry) -> Result<Entity, String> {
        let key = |name: &String| name.trim().to_lowercase();
        let Some(structure) = &actor.structure else {
            let refusal = || Err("an actor in an interior must name its structure too".into());
            return if actor.interior.is_some() { refusal() } else { Ok(Entity::default()) };
        };
        if let Some(&host) = self.by_name.get(&(key(structure), actor.interior.as_ref().map(key))) {
            return Ok(host.clone());
        }
        // The search is slow, and its error suggests the nearest name.
        let named = |host: &'a Entity| (host.name.as_str(), host);
        let host = names::find("structure", structure, self.world.structures.iter().map(named)).and_then(|outer| {
            let interiors =
                self.world.interiors.iter().map(|(host, _)| host).filter(|host| host.structure == outer.name);
            actor.interior.as_ref().map_or(Ok(outer), |name| names::find("interior", name, interiors.map(named)))
        });
        host.cloned().map_err(|error| error.to_string())
    }
}
