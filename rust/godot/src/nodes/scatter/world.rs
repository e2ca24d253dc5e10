//! Keeps a scatter node's placer in step with its terrain, maps, rules and keep-outs.

use std::sync::Arc;

use strewn_scatter::place::{Land, Placer};

use super::setup::read_rules;
use super::{Outdated, StrewnScatter3D};
use crate::nodes::driver::Streaming;
use crate::nodes::terrain_binding::Revision;
use crate::resources::read_maps;

impl StrewnScatter3D {
    pub(super) fn is_placer_outdated(&self) -> bool {
        self.outdated == Outdated::Placer
            || self.valid_rules.is_outdated()
            || self.valid_maps.is_outdated()
            || self.driver.terrain.is_outdated(&self.node())
            || self.keep_outs.are_outdated(&self.node())
    }

    /// Reads whatever has changed. Of anything that has been spoiled, the last good state stays.
    pub(super) fn update_placer(&mut self) {
        if !self.is_placer_outdated() {
            return;
        }
        let node = self.node();
        let revision = self.driver.terrain.update(&node);
        let land = self.read_land();
        let has_new_rules = self.valid_rules.update(|watch| read_rules(self.rules.as_ref(), watch));
        self.valid_rules.value.take_if(|_| self.rules.is_none());
        self.moved.extend(self.keep_outs.update(&node));

        let is_bound = !has_new_rules && self.outdated < Outdated::Placer;
        match (self.placer.as_mut(), land, revision) {
            (Some(placer), Some(land), Revision::Parts(parts)) if is_bound && land.is_like(placer.land()) => {
                let repainted =
                    land.maps.iter().zip(placer.land().maps.iter()).flat_map(|(new, old)| new.differences(old));
                self.reshaped.extend(parts.into_iter().chain(repainted));
                self.has_new_ground |= !Arc::ptr_eq(&land.terrain, placer.terrain());
                Arc::make_mut(placer).set_land(land);
                Arc::make_mut(placer).set_keep_outs(self.keep_outs.all());
            }
            (_, land, _) => self.bind_rules(land),
        }
        let of_placer = self
            .placer
            .iter()
            .flat_map(|placer| placer.warnings().map(str::to_owned).chain(self.keep_outs.problems(placer)));
        self.placer_problems = self.valid_rules.problems().chain(self.valid_maps.problems()).chain(of_placer).collect();
        self.report_problems();
    }

    pub(super) fn read_detached_keep_outs(&mut self) -> Result<(), String> {
        let moved = self.keep_outs.update_detached(&self.node())?;
        if let Some(placer) = self.placer.as_mut().filter(|_| !moved.is_empty()) {
            Arc::make_mut(placer).set_keep_outs(self.keep_outs.all());
            self.moved.extend(moved);
        }
        Ok(())
    }

    /// There is none until the maps have been good once, since without them the world would be another.
    fn read_land(&mut self) -> Option<Land> {
        let terrain = self.driver.terrain.terrain().cloned();
        let area = terrain.as_ref().map_or(strewn_geometry::Rect::EVERYWHERE, |terrain| terrain.layout().area);
        self.valid_maps.is_stale |= self.placer.as_ref().is_none_or(|placer| placer.terrain().layout().area != area);
        let unusable = |error| format!("The maps cannot be used: {error}.");
        self.valid_maps.update(|watch| read_maps(&self.maps, area, watch).map_err(unusable));
        Some(Land { terrain: terrain?, maps: self.valid_maps.value.clone()? })
    }

    /// Makes the placer anew, and files the changes under its rules.
    fn bind_rules(&mut self, land: Option<Land>) {
        if let Some(mut old) = self.placer.take().map(Arc::unwrap_or_clone) {
            old.file_removals();
            self.unbound_changes = old.changes().clone();
            self.unbound_changes.unbind();
        }
        self.taken_uploads.forget_unused();
        self.outdated = Outdated::Bodies;
        let Some((rules, land)) = self.valid_rules.value.as_ref().zip(land) else { return };
        let mut placer =
            Placer::new(rules, land, self.world_seed as u64, self.density).expect("the rules were checked");
        placer.set_keep_outs(self.keep_outs.all());
        placer.bind_changes(std::mem::take(&mut self.unbound_changes));
        self.driver.servers.roll.retell();
        self.placer = Some(Arc::new(placer));
    }

    pub(super) fn report_problems(&mut self) {
        let own =
            self.placer_problems.iter().cloned().chain(self.valid_rings.problems()).chain(self.overruns.warnings());
        let problems: Vec<String> = self.driver.terrain.problems().into_iter().chain(own).collect();
        self.problems.report(&self.node(), &problems);
    }
}
