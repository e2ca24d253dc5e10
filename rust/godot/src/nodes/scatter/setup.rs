//! Reads a scatter node's rules and maps, keeps the last good ones, and says what is wrong with them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::rules::Rules;

use crate::resources::{StrewnRules, Watch};

/// The last good reading of some resources.
pub struct Kept<T> {
    pub value: Option<T>,
    problem: Option<String>,
    watch: Watch,
    /// The property has been set, or something else that the reading depends on has changed.
    pub is_stale: bool,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { value: None, problem: None, watch: Watch::default(), is_stale: true }
    }
}

impl<T> Kept<T> {
    pub fn is_outdated(&self) -> bool {
        self.is_stale || self.watch.has_changed()
    }

    /// Reads again if it is outdated, and says whether it did.
    pub fn update(&mut self, read: impl FnOnce(&mut Watch) -> Result<T, String>) -> bool {
        let is_outdated = self.is_outdated();
        if is_outdated {
            (self.watch, self.is_stale) = (Watch::default(), false);
            self.problem = read(&mut self.watch).map(|value| self.value = Some(value)).err();
        }
        is_outdated
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.problem.iter().chain(&self.watch.warnings).cloned()
    }
}

pub type KeptMaps = Kept<Arc<[strewn_scatter::maps::Map]>>;

pub fn read_rules(rules: Option<&Gd<StrewnRules>>, watch: &mut Watch) -> Result<Rules, String> {
    let mut rules =
        rules.ok_or("It has no rules. Set rules, for a start to res://addons/strewn/presets/temperate.tres.")?.clone();
    watch.add(&rules);
    let read = rules.bind_mut().read(watch);
    let checked = read.and_then(|rules| rules.check().map(|()| rules).map_err(|error| error.to_string()));
    checked.map_err(|error| format!("The rules cannot be used: {error}."))
}
