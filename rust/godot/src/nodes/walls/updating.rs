//! Reads the node's properties, and brings its display up to date in each frame.

use std::sync::Arc;

use godot::classes::node::InternalMode;
use godot::prelude::*;
use strewn_kits::assembly::{Hex, Role};
use strewn_kits::wall::{Style, Wall};
use strewn_runtime::{Frame, Task, Work};
use strewn_tiles::Player;
use strewn_walls::{Settings, Source};

use super::StrewnWalls3D;
use super::display::Display;
use crate::nodes::builder::{BuildError, BuiltFrom, emit_built, result_of};
use crate::nodes::ground_sampler::GroundSampler;
use crate::nodes::local_ground::LocalGround;
use crate::nodes::{StrewnPad3D, discard, static_batch};
use crate::resources::{Watch, read_palette, read_sheet, read_wall_style};
use crate::{background, convert, scheduler};

/// Metres of level ground past the middle of the outermost tiles.
const PAD_MARGIN: f32 = 3.0;

/// A recipe of any form for each player.
pub type Recipes = Vec<Wall>;

fn has_built_in_style(recipe: &Wall) -> bool {
    Style::all().iter().any(|(_, style)| Arc::ptr_eq(style, &recipe.style))
}

/// Refuses a user's style from which some piece cannot be built. That is slow, so a worker does it.
fn checked(recipes: Recipes) -> Result<Recipes, String> {
    for (index, recipe) in recipes.iter().enumerate() {
        if !has_built_in_style(recipe) && recipes[..index].iter().all(|earlier| earlier.style != recipe.style) {
            recipe.check_all().map_err(|error| error.to_string())?;
        }
    }
    Ok(recipes)
}

impl StrewnWalls3D {
    /// The ground that the walls stand on, if they have any.
    pub fn ground_sampler(&mut self) -> Result<Option<GroundSampler>, String> {
        let (node, is_edited) = (self.base().clone(), self.is_edited());
        self.finder.find(&node, self.follow_ground.then_some(&self.ground), is_edited)
    }

    /// Whether all that is left to show waits for a terrain that cannot be read.
    pub fn has_failed(&self) -> bool {
        self.display.as_ref().is_some_and(|display| display.walls.is_idle() && display.walls.is_waiting_for_terrain())
    }

    /// See [`Display::tiles`].
    pub fn shown_tiles(&self) -> Vec<(Wall, Vec<glam::Affine3A>)> {
        self.display.as_ref().map(Display::tiles).unwrap_or_default()
    }

    /// The nodes that draw those tiles.
    pub fn batch_roots(&self) -> Vec<Gd<Node3D>> {
        let ids = self.display.iter().flat_map(|display| &display.nodes.batches);
        ids.filter_map(|&id| Gd::try_from_instance_id(id).ok()).collect()
    }

    fn read_recipes(&mut self) -> Result<Recipes, String> {
        let watch = self.watch.insert(Watch::default());
        watch.add_array(&self.palette);
        let sheet = read_sheet(self.trim_sheet.as_ref(), watch)?;
        let default_style = read_wall_style(&self.style, &self.source)?;
        let recipe = |player| {
            let entry = self.player_styles.get(player).filter(|entry| !entry.strip_edges().is_empty());
            let style = entry.map_or(Ok(default_style.clone()), |entry| {
                read_wall_style(&entry, &if entry.contains("{") { entry.clone() } else { GString::new() })
            });
            let wall = Wall::new(style.map_err(|error| format!("player_styles[{player}]: {error}"))?);
            let color = self.player_colors.get(player).map(|color| Hex([color.r8(), color.g8(), color.b8(), 255]));
            let dye = color.map(|color| (Role::Dye.name().into(), color)).into_iter().collect();
            let palette = read_palette(wall.palette, &self.palette)?.with(&dye).map_err(|error| error.to_string())?;
            Ok(Wall { sheet: sheet.clone(), palette, ..wall })
        };
        (0..Player::COUNT).map(recipe).collect()
    }

    /// The recipes of the last edit, once they have been checked. None if there has been no edit.
    fn new_recipes(&mut self, frame: &mut Frame) -> Result<Option<Recipes>, BuildError> {
        if self.style_check.is_none() && self.is_edited() {
            let recipes = frame.spend(Work(Task::Read, 1), || self.read_recipes())??;
            if recipes.iter().all(has_built_in_style) {
                return Ok(Some(recipes));
            }
            self.style_check = Some(background::submit(move |_| checked(recipes)));
        }
        let Some(outcome) = self.style_check.as_ref().map(result_of) else { return Ok(None) };
        self.style_check.take_if(|_| !matches!(outcome, Err(BuildError::Waiting)));
        Ok(Some(outcome??))
    }

    fn update_settings(&mut self, display: &mut Display, frame: &mut Frame) {
        let recipes = match self.new_recipes(frame) {
            Ok(None) | Err(BuildError::Waiting) => return,
            Ok(Some(recipes)) => {
                self.style_problem = None;
                recipes
            }
            Err(BuildError::Failed(reason)) => {
                self.style_problem = Some(reason);
                // The last good recipes stay. With none, the plain style keeps the walls solid.
                let plain = Style::named(&self.style.to_string()).ok().filter(|_| display.settings.is_none());
                plain.map(|style| vec![Wall::new(style); Player::COUNT]).unwrap_or_default()
            }
        };
        let mut settings: Settings = display.settings.as_deref().cloned().unwrap_or_default();
        settings.set_recipes(&recipes);
        (settings.collision_layer, settings.clearance) = (self.collision_layer.0, self.clearance as f32);
        settings.is_drawn = scheduler::is_drawing();
        display.set_settings(settings);
    }

    /// Passes all edits on to `display`, and returns what its walls and its preview should show. None while it must wait.
    fn prepare(&mut self, display: &mut Display, frame: &mut Frame) -> Option<[Source; 2]> {
        let (node, sampler) = (self.base().clone(), self.ground_sampler());
        self.set_caught_up(self.has_caught_up && !self.is_edited());
        (!self.finder.is_coming()).then_some(())?;
        self.ground_problem = sampler.as_ref().err().cloned().or_else(|| display.walls.ground_problem());
        display.set_ground(sampler.map(|sampler| LocalGround::new(&node, sampler?)));
        self.update_settings(display, frame);
        let problems = self.all_problems();
        self.problems.report(&node, &problems);
        if !self.dirty.is_empty() || self.level_ground != self.pad.is_some() {
            self.update_pad();
        }
        display.has_edits |= !self.dirty.is_empty();
        display.walls.invalidate(std::mem::take(&mut self.dirty));
        display.preview.invalidate(std::mem::take(&mut self.dirty_preview));
        self.set_caught_up(self.has_caught_up && display.is_current());
        self.read_grid_alliances();
        let settings = display.settings.clone()?;
        let walls = Source { walls: self.walls.clone(), settings: settings.clone(), preview: None };
        Some([walls, Source { settings, ..self.preview.clone() }])
    }

    /// It looks at every wall, which is why `level_ground` is for small sets of them.
    fn update_pad(&mut self) {
        let tiles = self.level_ground.then(|| self.walls.tiles().map(strewn_walls::tile_centre));
        let bounds = strewn_geometry::Aabb::around(tiles.into_iter().flatten());
        let bounds = (bounds.min.x <= bounds.max.x).then(|| convert::aabb(bounds).grow(PAD_MARGIN));
        if bounds != self.pad.map(|(_, bounds)| bounds) {
            let old = self.pad.take().and_then(|(pad, _)| Gd::<Node>::try_from_instance_id(pad).ok());
            // Removing a child notifies this node.
            let unborrowed = self.base_mut();
            old.into_iter().for_each(discard);
            drop(unborrowed);
            self.pad = bounds.map(|bounds| {
                let pad = StrewnPad3D::under(bounds, 0.0);
                self.base_mut().add_child_ex(&pad).internal(InternalMode::BACK).done();
                (pad.instance_id(), bounds)
            });
        }
    }

    pub(super) fn set_caught_up(&mut self, has_caught_up: bool) {
        if std::mem::replace(&mut self.has_caught_up, has_caught_up) != has_caught_up {
            let is_edited = self.watch.as_ref().filter(|_| has_caught_up).map(Watch::flag).unwrap_or_default();
            self.snapshots.publish(self.base().instance_id(), BuiltFrom(is_edited));
        }
    }

    /// The display is taken out of the node while it works, since scripts may then run and call the node.
    pub(super) fn update(mut this: Gd<Self>, frame: &mut Frame) {
        let id = this.instance_id();
        let mut display = this.bind_mut().display.take().unwrap_or_else(|| Display::new(id));
        let sources = this.bind_mut().prepare(&mut display, frame);
        if let Some([walls, preview]) = &sources {
            let seconds = if this.can_process() { this.get_process_delta_time().min(0.1) as f32 } else { 0.0 };
            display.update(walls, preview, seconds, frame);
        }
        if !this.is_instance_valid() {
            return;
        }
        if std::mem::take(&mut display.nodes.has_new_batches) {
            // Walls that are being built or fought over would have a whole town merged again and again.
            let notify = if display.has_edits { static_batch::member_is_dynamic } else { static_batch::member_edited };
            notify(&this.clone().upcast());
        }
        display.has_edits &= !display.walls.is_idle();
        let mut node = this.bind_mut();
        let has_no_edits = node.dirty.is_empty() && node.dirty_preview.is_empty() && node.style_check.is_none();
        let is_current = sources.is_some() && has_no_edits && !node.is_edited() && display.is_current();
        let has_just_caught_up = is_current && !node.has_caught_up;
        node.set_caught_up(is_current);
        node.display = Some(display);
        if has_just_caught_up {
            emit_built(id);
        }
    }
}
