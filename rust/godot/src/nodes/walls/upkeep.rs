//! Reads the node's settings, and brings its view up to its state in each frame.

use super::StrewnWalls3D;
use super::heights::Ground;
use super::plan::Plan;
use super::view::{Settings, View};
use crate::nodes::ground_sampler::GroundSampler;
use crate::resources::{Watch, read_palette, read_sheet, read_wall_style};
use glam::IVec2;
use godot::prelude::*;
use strewn_kits::assembly::{Hex, Role};
use strewn_kits::wall::{Style, Wall};
use strewn_tiles::Player;

impl StrewnWalls3D {
    /// The ground that it stands on, if it has any.
    pub fn lay(&mut self) -> Result<Option<GroundSampler>, String> {
        let (node, is_edited) = (self.base().clone(), self.is_edited());
        self.finder.lay(&node, self.follow_ground.then_some(&self.ground), is_edited)
    }

    fn read(&mut self) -> Result<Settings, String> {
        let sheet = read_sheet(self.trim_sheet.as_ref(), self.watch.insert(Watch::default()))?;
        let usual = read_wall_style(&self.style, &self.source)?;
        let mut recipes: Vec<Wall> = Vec::new();
        for index in 0..Player::COUNT {
            let own = self.player_styles.get(index).filter(|own| !own.strip_edges().is_empty());
            let style = own.map_or(Ok(usual.clone()), |own| {
                read_wall_style(&own, &if own.contains("{") { own.clone() } else { GString::new() })
            });
            let mut wall = Wall {
                sheet: sheet.clone(),
                ..Wall::new(style.map_err(|error| format!("player_styles[{index}]: {error}"))?)
            };
            let is_shipped = Style::all().iter().any(|(_, style)| std::sync::Arc::ptr_eq(style, &wall.style));
            if !is_shipped && recipes.iter().all(|known| known.style != wall.style) {
                wall.check_all().map_err(|error| error.to_string())?;
            }
            let dye = self
                .player_colors
                .get(index)
                .map(|own| (Role::Dye.name().into(), Hex([own.r8(), own.g8(), own.b8(), 255])));
            wall.palette = read_palette(wall.palette, &self.palette)?
                .with(&dye.into_iter().collect())
                .map_err(|error| error.to_string())?;
            recipes.push(wall);
        }
        Ok(self.settings(recipes))
    }

    fn settings(&self, recipes: Vec<Wall>) -> Settings {
        Settings { recipes, collision_layer: self.collision_layer.0, clearance: self.clearance as f32 }
    }

    /// Reads what has changed into `view`, and gives the plans that it must draw. None while its ground is still to come.
    fn prepare(&mut self, view: &mut View) -> Option<Vec<(IVec2, Option<Plan>)>> {
        let (node, is_edited, lay) = (self.base().clone(), self.is_edited(), self.lay());
        (!self.finder.is_coming()).then_some(())?;
        self.troubles[1] = lay.as_ref().err().cloned().or_else(|| view.ground_trouble());
        let mut is_all_new = view.stand_on(match lay {
            Ok(None) => Ground::Level,
            // Reading is spread over frames instead.
            Ok(Some(lay)) => Ground::Terrain(node.get_global_transform(), lay.without_read_limit()),
            Err(reason) => Ground::Unreadable(reason),
        });
        if is_edited {
            let settings = self.read();
            self.troubles[0] = settings.as_ref().err().cloned();
            // If there are no last good ones, it has the plain style, so that its walls are still solid.
            let plain = || {
                Style::named(&self.style.to_string()).ok().map(|own| self.settings(vec![Wall::new(own); Player::COUNT]))
            };
            let settings = settings.ok().or_else(|| plain().filter(|_| !view.has_settings()));
            is_all_new |= settings.is_some_and(|settings| view.set_settings(settings));
        }
        let troubles = self.all_troubles();
        self.problems.report(&node, &troubles);
        if is_all_new {
            self.outdated.extend(self.walls.tiles().map(|tile| tile.to_array()));
        }
        self.is_announced &= self.outdated.is_empty() && self.preview.is_none() && !is_edited;
        view.fell(std::mem::take(&mut self.fallen));
        Some(
            std::mem::take(&mut self.outdated)
                .into_iter()
                .map(|tile| (tile.into(), Plan::of(&self.walls, tile.into())))
                .collect(),
        )
    }

    pub(super) fn catch_up(mut this: Gd<Self>) {
        let Some(mut view) = this.bind_mut().view.take() else { return };
        let plans = this.bind_mut().prepare(&mut view);
        let is_done = plans.is_some_and(|plans| {
            let preview = this.bind_mut().preview.take();
            let gates = this.bind_mut().door_states();
            view.update(&mut this.clone().upcast(), plans, preview, &gates)
        });
        if this.is_instance_valid() {
            this.bind_mut().view = Some(view);
            if is_done && !std::mem::replace(&mut this.bind_mut().is_announced, true) {
                this.emit_signal("built", &[]);
            }
        }
    }
}
