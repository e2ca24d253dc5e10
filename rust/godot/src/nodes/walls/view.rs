//! The nodes that show the walls. Edits wait until all their pieces are built, and then show together.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use godot::classes::base_material_3d::Transparency;
use godot::classes::node::InternalMode;
use godot::classes::{Material, StandardMaterial3D};
use godot::prelude::*;
use strewn_geometry::Hash;
use strewn_kits::wall::{self, Form, Ornament, SHARDS, Wall};
use strewn_tiles::Block;

use super::batches::{Batches, SQUARE, square};
use super::bodies::Bodies;
use super::clearing::Clearing;
use super::debris::Debris;
use super::doors::{Door, DoorState};
use super::factory::{Factory, Key};
use super::heights::{Ground, Heights, NoHeight};
use super::plan::Plan;
use crate::convert;
use crate::nodes::discard;
use crate::upload::StrewnPiece;

/// What it takes from the node's properties.
#[derive(PartialEq)]
pub struct Settings {
    /// For each player, any of their pieces.
    pub recipes: Vec<Wall>,
    pub collision_layer: u32,
    pub clearance: f32,
}

struct Shown {
    plan: Plan,
    piece: Option<Gd<StrewnPiece>>,
    /// Level, and sheared.
    places: [Transform3D; 2],
}

impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        (self.plan.owner, &self.piece, self.places) == (other.plan.owner, &other.piece, other.places)
    }
}

#[derive(Default)]
pub struct View {
    root: Option<Gd<Node3D>>,
    settings: Option<Settings>,
    ground: Ground,
    /// Waiting tiles whose terrain may still have to be read.
    unread: Vec<IVec2>,
    /// Tiles that could not be given a height. What was shown there before stays.
    unplaced: BTreeMap<[i32; 2], NoHeight>,
    /// Whether any of those is waiting for a terrain that cannot be read.
    is_held_up: bool,
    factory: Factory,
    waiting: BTreeMap<[i32; 2], Option<Plan>>,
    waiting_ghosts: Option<Vec<Plan>>,
    waiting_shards: Vec<(Key, Transform3D)>,
    shown: BTreeMap<[i32; 2], Shown>,
    batches: Batches,
    ghosts: Batches,
    ghost_material: Option<Gd<Material>>,
    bodies: Bodies,
    doors: BTreeMap<[i32; 2], Door>,
    clearing: Clearing,
    debris: Debris,
    tiles_redrawn: usize,
}

fn ghost_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_transparency(Transparency::ALPHA_DEPTH_PRE_PASS);
    material.set_albedo(Color::from_rgba(0.35, 0.8, 0.55, 0.55));
    material.upcast()
}

impl View {
    pub fn has_settings(&self) -> bool {
        self.settings.is_some()
    }

    /// Says whether they are new.
    pub fn set_settings(&mut self, settings: Settings) -> bool {
        let is_new = self.settings.as_ref() != Some(&settings);
        if is_new {
            (self.factory, self.settings) = (Factory::new(&settings.recipes), Some(settings));
            self.waiting_ghosts.iter().flatten().for_each(|plan| _ = self.factory.ask(plan.owner, plan.form));
        }
        is_new
    }

    /// Says whether it is new.
    pub fn stand_on(&mut self, ground: Ground) -> bool {
        std::mem::replace(&mut self.ground, ground) != self.ground
    }

    /// Why some tiles are not shown.
    pub fn ground_trouble(&self) -> Option<String> {
        self.unplaced.first_key_value().map(|(&tile, why)| why.describe(tile.into()))
    }

    /// Has what is shown on those tiles fall, when it is taken away.
    pub fn fell(&mut self, tiles: Vec<IVec2>) {
        for Shown { plan, places, .. } in tiles.iter().filter_map(|tile| self.shown.get(&tile.to_array())) {
            let shards = (0..SHARDS).map(|shard| Form { shard: Some(shard), ornament: Ornament::None, ..plan.form });
            self.waiting_shards.extend(shards.map(|form| (self.factory.ask(plan.owner, form), places[0])));
            let leaves = plan
                .leaf()
                .into_iter()
                .flat_map(|form| wall::leaves(0.0).map(|place| (form, convert::transform(&place))));
            self.waiting_shards
                .extend(leaves.map(|(form, place)| (self.factory.ask(plan.owner, form), places[0] * place)));
        }
    }

    /// Call in each frame. It says whether it has caught up. It may run the terrain's script.
    pub fn update(
        &mut self,
        node: &mut Gd<Node3D>,
        plans: Vec<(IVec2, Option<Plan>)>,
        ghosts: Option<Vec<Plan>>,
        doors: &[DoorState],
    ) -> bool {
        let mut root = self.root.clone().unwrap_or_else(|| {
            let root = Node3D::new_alloc();
            node.add_child_ex(&root).internal(InternalMode::FRONT).done();
            self.root.insert(root).clone()
        });
        for plan in plans.iter().flat_map(|(_, plan)| plan).chain(ghosts.iter().flatten()) {
            plan.leaf().into_iter().chain([plan.form]).for_each(|form| _ = self.factory.ask(plan.owner, form));
        }
        self.unread.extend(plans.iter().flat_map(|(_, plan)| plan).map(|plan| plan.tile));
        self.ground.read_ahead(&mut self.unread);
        self.waiting.extend(plans.into_iter().map(|(tile, plan)| (tile.to_array(), plan)));
        self.waiting_ghosts = ghosts.or(self.waiting_ghosts.take());
        let is_idle = self.waiting.is_empty() && self.waiting_ghosts.is_none();
        let is_done = is_idle || self.factory.advance() && self.unread.is_empty() && self.show(&mut root).is_some();
        self.batches.light(&root);
        self.ghosts.light(&root);
        if root.is_instance_valid() {
            let seconds = if node.can_process() { node.get_process_delta_time().min(0.1) as f32 } else { 0.0 };
            self.debris.update(seconds);
            for state in doors {
                self.doors.get_mut(&state.tile.to_array()).into_iter().for_each(|door| door.update(*state, seconds));
            }
        }
        is_done && !self.is_held_up
    }

    fn show(&mut self, root: &mut Gd<Node3D>) -> Option<()> {
        let mut heights = Heights::new(&mut self.ground);
        let mut placed = |plan: Plan| {
            let (places, key) = (plan.places(|tile| heights.get(tile))?, self.factory.ask(plan.owner, plan.form));
            Ok(Shown { plan, piece: self.factory.get(key), places })
        };
        let mut tiles = Vec::new();
        for (tile, plan) in std::mem::take(&mut self.waiting) {
            self.unplaced.remove(&tile);
            match plan.map(&mut placed).transpose() {
                Ok(new) => tiles.push((tile, new)),
                Err(why) => _ = self.unplaced.insert(tile, why),
            }
        }
        self.is_held_up = self.unplaced.values().any(|why| matches!(why, NoHeight::Unreadable(_)));
        let ghosts: Option<Vec<Shown>> =
            self.waiting_ghosts.take().map(|all| all.into_iter().filter_map(|plan| placed(plan).ok()).collect());
        let (layer, clearance) = self
            .settings
            .as_ref()
            .filter(|_| root.is_instance_valid())
            .map(|own| (own.collision_layer, own.clearance))?;
        let mut squares = BTreeSet::new();
        for (tile, new) in tiles {
            if self.shown.get(&tile) != new.as_ref() {
                self.replace(root, tile.into(), new, layer);
                squares.insert(square(tile.into()));
            }
        }
        self.batches.draw(root, None);
        for own in squares {
            let tiles = Block { corner: IVec2::from(own) * SQUARE, side: SQUARE }
                .tiles()
                .filter_map(|tile| self.shown.get(&tile.to_array()));
            self.clearing.update(
                root,
                own,
                tiles.flat_map(|own| own.plan.tiles()).map(|tile| tile.to_array()).collect(),
                clearance,
            );
        }
        if let Some(ghosts) = ghosts {
            self.ghosts.clear();
            ghosts.iter().for_each(|own| {
                own.piece.iter().for_each(|piece| self.ghosts.set(own.plan.tile, piece, Some(own.places[1])))
            });
            self.ghosts.draw(root, Some(self.ghost_material.get_or_insert_with(ghost_material)));
        }
        for (number, (key, place)) in (0..).zip(std::mem::take(&mut self.waiting_shards)) {
            let hash = Hash::new(number).at(place.origin.x as i32, place.origin.z as i32);
            self.factory.get(key).iter().for_each(|piece| self.debris.add(root, &piece.bind(), place, hash));
        }
        Some(())
    }

    fn replace(&mut self, root: &mut Gd<Node3D>, tile: IVec2, new: Option<Shown>, layer: u32) {
        self.tiles_redrawn += 1;
        self.shown
            .remove(&tile.to_array())
            .and_then(|old| old.piece)
            .iter()
            .for_each(|piece| self.batches.set(tile, piece, None));
        self.bodies.remove(tile);
        self.doors.remove(&tile.to_array()).into_iter().for_each(|door| discard(door.root));
        if let Some(Shown { plan, piece: Some(piece), places: [level, sheared] }) = &new {
            self.batches.set(tile, piece, Some(*sheared));
            if plan.is_doorway() {
                let leaf =
                    plan.leaf().map(|form| self.factory.ask(plan.owner, form)).and_then(|key| self.factory.get(key));
                let door = Door::new(&piece.bind(), leaf, *level, layer);
                root.add_child(&door.root);
                self.doors.insert(tile.to_array(), door);
            } else {
                self.bodies.add(root, tile, &piece.bind(), *level, layer);
            }
        }
        self.shown.extend(new.map(|new| (tile.to_array(), new)));
    }

    pub fn stats(&self) -> VarDictionary {
        vdict! {
            "tiles" => (self.shown.len() + self.doors.len()) as i64,
            "tiles_without_ground" => self.unplaced.len() as i64,
            "batches" => self.batches.count() as i64,
            "preview_batches" => self.ghosts.count() as i64,
            "shards" => self.debris.count() as i64,
            "pieces" => self.factory.count() as i64,
            "tiles_redrawn" => self.tiles_redrawn as i64,
        }
    }
}
