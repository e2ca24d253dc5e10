//! Reads a scatter node's terrain, maps, rules and keep-outs, and reports what is wrong with them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::hosts::Host;
use strewn_scatter::invalidation::{PlacerInputs, ScatterState};
use strewn_scatter::place::{Land, Placer};
use strewn_scatter::rules::Rules;

use super::StrewnScatter3D;
use crate::nodes::driver::Streaming;
use crate::resources::{StrewnRules, Watch, read_maps};

fn read_rules(rules: Option<&Gd<StrewnRules>>, watch: &mut Watch) -> Result<Rules, String> {
    let mut rules =
        rules.ok_or("It has no rules. Set rules, for a start to res://addons/strewn/presets/temperate.tres.")?.clone();
    watch.add(&rules);
    let read = rules.bind_mut().read(watch);
    let checked = read.and_then(|rules| rules.check().map(|()| rules).map_err(|error| error.to_string()));
    checked.map_err(|error| format!("The rules cannot be used: {error}."))
}

impl StrewnScatter3D {
    /// The placer as it was last read.
    pub fn placer(&self) -> Option<&Arc<Placer>> {
        self.state.placer()
    }

    /// Has it grow on `host`, over a `terrain` that only gives its extent.
    pub fn set_host(&mut self, host: Option<(Arc<dyn Host>, Gd<Resource>)>) {
        let (host, terrain) = host.unzip();
        (self.host, self.is_hosted) = (host, true);
        self.set_terrain(terrain);
    }

    /// Whether it grows on meshes, and not on its terrain.
    pub fn has_host(&self) -> bool {
        self.host.is_some()
    }

    /// Its world, with every edit so far.
    pub fn current_state(&mut self) -> &ScatterState {
        self.update_placer();
        &self.state
    }

    pub(super) fn is_placer_outdated(&self) -> bool {
        self.valid_rules.is_outdated()
            || self.valid_maps.is_outdated()
            || self.driver.borders.is_outdated()
            || self.driver.terrain.is_outdated(&self.node())
            || self.keep_outs.are_outdated(&self.node())
    }

    /// Reads whatever has changed. Where an edit has made something invalid, its last valid state stays.
    pub(super) fn update_placer(&mut self) {
        if !self.is_placer_outdated() {
            return;
        }
        // Rules and maps that were edited together must be read together, whichever of them was polled first.
        Watch::recheck_arrays();
        let node = self.node();
        let revision = self.driver.terrain.update(&node);
        let land = self.read_land();
        let has_new_rules = self.valid_rules.update(|watch| read_rules(self.rules.as_ref(), watch));
        self.valid_rules.value.take_if(|_| self.rules.is_none());
        let moved = self.keep_outs.update(&node);
        self.state.set_keep_outs(self.keep_outs.all(), moved);
        let (rules, seed, density) = (self.valid_rules.value.as_ref(), self.world_seed as u64, self.density);
        let is_first = self.state.placer().is_none();
        self.state.update(PlacerInputs { land, revision, rules, has_new_rules, seed, density });
        if is_first {
            self.state.regrow(self.clock, self.author > 0);
        }
        if has_new_rules {
            self.taken_uploads.forget_unused();
        }
        let warnings = |placer: &Arc<Placer>| {
            // A keep-out's layers are meant for the scatter on the ground.
            let of_keep_outs = if self.has_host() { Vec::new() } else { self.keep_outs.problems(placer) };
            placer.warnings().map(str::to_owned).chain(of_keep_outs).collect::<Vec<_>>()
        };
        let of_placer = self.placer().into_iter().flat_map(warnings);
        self.placer_problems = self
            .valid_rules
            .problems()
            .chain(self.valid_maps.problems())
            .chain(self.driver.borders.problems())
            .chain(of_placer)
            .collect();
        self.report_problems();
        self.publish();
    }

    pub(super) fn read_detached_keep_outs(&mut self) -> Result<(), String> {
        let moved = self.keep_outs.update_detached(&self.node())?;
        self.state.set_keep_outs(self.keep_outs.all(), moved);
        Ok(())
    }

    /// None until the maps have been valid once, since without them other pieces would be placed.
    fn read_land(&mut self) -> Option<Land> {
        let terrain = self.driver.terrain.terrain().cloned();
        let area = terrain.as_ref().map_or(Rect::EVERYWHERE, |terrain| terrain.layout().area);
        self.valid_maps.is_stale |= self.placer().is_none_or(|placer| placer.terrain().layout().area != area);
        self.valid_maps.is_stale |= self.driver.update_borders();
        self.valid_maps.update(|watch| {
            watch.add_array(&self.maps);
            let own =
                read_maps(&self.maps, area, watch).map_err(|error| format!("The maps cannot be used: {error}."))?;
            Ok(self.driver.borders.scatter_maps().chain(own).collect())
        });
        let maps = self.valid_maps.value.clone()?;
        Some(Land { host: self.host.clone(), ..Land::new(terrain?, maps) })
    }

    /// Gives its maps and its pieces to the ground and the grass on the same terrain.
    pub(super) fn contribute(&self) {
        self.contribution.publish(&self.node(), &self.driver, |own| {
            let (old, revision) =
                (std::mem::replace(&mut own.maps, self.valid_maps.value.clone()), own.pieces.revision());
            own.pieces.update(&self.state, self.driver.servers.anchor().visible);
            own.pieces.revision() != revision || old.as_ref().map(Arc::as_ptr) != own.maps.as_ref().map(Arc::as_ptr)
        });
    }

    pub(super) fn report_problems(&mut self) {
        if self.is_hosted && self.host.is_none() {
            return;
        }
        let own =
            self.placer_problems.iter().cloned().chain(self.valid_rings.problems()).chain(self.overruns.warnings());
        let problems = self.driver.problems(own);
        self.problems.report(&self.node(), &problems);
    }
}
