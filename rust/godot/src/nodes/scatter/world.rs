//! Keeps a scatter node's placer in step with its terrain, maps, rules and keep-outs.

use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_scatter::history::WorldChange;
use strewn_scatter::place::{KeepOut, Land, Placer};

use super::StrewnScatter3D;
use super::setup::read_rules;
use crate::nodes::driver::Streaming;
use crate::nodes::terrain_binding::Revision;
use crate::resources::read_maps;

impl StrewnScatter3D {
    pub(super) fn is_placer_outdated(&self) -> bool {
        self.valid_rules.is_outdated()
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
        let moved = self.keep_outs.update(&node);
        self.note_keep_outs(moved);

        let changed_areas = match (&self.placer, &land, revision) {
            (Some(old), Some(land), Revision::Parts(areas)) if land.is_like(old.land()) => {
                let repainted =
                    land.maps.iter().zip(old.land().maps.iter()).flat_map(|(new, old)| new.differences(old));
                Some(areas.into_iter().chain(repainted).collect())
            }
            _ => None,
        };
        match (self.placer.as_mut().filter(|_| changed_areas.is_some() && !has_new_rules), land) {
            (Some(placer), Some(land)) => {
                Arc::make_mut(placer).set_land(land);
                Arc::make_mut(placer).set_keep_outs(self.keep_outs.all());
            }
            (_, land) => self.bind_rules(land),
        }
        self.note_areas(changed_areas.unwrap_or_else(|| vec![Rect::EVERYWHERE]));
        let of_placer = self
            .placer
            .iter()
            .flat_map(|placer| placer.warnings().map(str::to_owned).chain(self.keep_outs.problems(placer)));
        self.placer_problems = self.valid_rules.problems().chain(self.valid_maps.problems()).chain(of_placer).collect();
        self.report_problems();
        self.publish();
    }

    pub(super) fn read_detached_keep_outs(&mut self) -> Result<(), String> {
        let moved = self.keep_outs.update_detached(&self.node())?;
        if let Some(placer) = self.placer.as_mut().filter(|_| !moved.is_empty()) {
            Arc::make_mut(placer).set_keep_outs(self.keep_outs.all());
            self.note_keep_outs(moved);
        }
        Ok(())
    }

    /// There is none until the maps have been good once, since without them the world would be another.
    fn read_land(&mut self) -> Option<Land> {
        let terrain = self.driver.terrain.terrain().cloned();
        let area = terrain.as_ref().map_or(Rect::EVERYWHERE, |terrain| terrain.layout().area);
        self.valid_maps.is_stale |= self.placer.as_ref().is_none_or(|placer| placer.terrain().layout().area != area);
        let unusable = |error| format!("The maps cannot be used: {error}.");
        self.valid_maps.update(|watch| {
            watch.add_array(&self.maps);
            read_maps(&self.maps, area, watch).map_err(unusable)
        });
        Some(Land { terrain: terrain?, maps: self.valid_maps.value.clone()? })
    }

    /// Has the cells over `areas` rebuilt, and answers about them checked.
    pub(super) fn note_areas(&mut self, areas: Vec<Rect>) {
        areas.iter().for_each(|&area| self.history.push(WorldChange::Area(area)));
        self.dirty.areas.extend(areas);
        self.dirty.tracks = true;
    }

    fn note_keep_outs(&mut self, moved: Vec<Arc<KeepOut>>) {
        moved.iter().for_each(|keep_out| self.history.push(WorldChange::KeepOut(keep_out.clone())));
        self.dirty.keep_outs.extend(moved);
        self.dirty.tracks = true;
    }

    /// Makes the placer anew, and files the changes under its rules.
    fn bind_rules(&mut self, land: Option<Land>) {
        let mut old = self.placer.take().map(Arc::unwrap_or_clone);
        if let Some(old) = &mut old {
            old.file_removals();
            self.unbound_changes = old.changes().clone();
            self.unbound_changes.unbind();
        }
        self.taken_uploads.forget_unused();
        let Some((rules, land)) = self.valid_rules.value.as_ref().zip(land) else { return };
        let mut placer =
            Placer::new(rules, land, self.world_seed as u64, self.density).expect("the rules were checked");
        placer.set_keep_outs(self.keep_outs.all());
        placer.bind_changes(std::mem::take(&mut self.unbound_changes));
        // Any edit may wake changes or make them dormant, and no content hash shows that.
        if old.as_ref().is_some_and(|old| old.changes().counts() != placer.changes().counts()) {
            self.note_areas(vec![Rect::EVERYWHERE]);
        } else if old.is_none_or(|old| !old.places_like(&placer)) {
            self.history.push(WorldChange::Area(Rect::EVERYWHERE));
        }
        self.placer = Some(Arc::new(placer));
    }

    pub(super) fn report_problems(&mut self) {
        let own =
            self.placer_problems.iter().cloned().chain(self.valid_rings.problems()).chain(self.overruns.warnings());
        let problems: Vec<String> = self.driver.terrain.problems().into_iter().chain(own).collect();
        self.problems.report(&self.node(), &problems);
    }
}
