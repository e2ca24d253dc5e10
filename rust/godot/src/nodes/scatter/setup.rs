//! Reads a scatter node's rules and maps, and says what is wrong with them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::rules::Rules;

use crate::nodes::last_valid::LastValid;
use crate::resources::{StrewnRules, Watch};

pub type LastValidMaps = LastValid<Arc<[strewn_scatter::maps::Map]>>;

pub fn read_rules(rules: Option<&Gd<StrewnRules>>, watch: &mut Watch) -> Result<Rules, String> {
    let mut rules =
        rules.ok_or("It has no rules. Set rules, for a start to res://addons/strewn/presets/temperate.tres.")?.clone();
    watch.add(&rules);
    let read = rules.bind_mut().read(watch);
    let checked = read.and_then(|rules| rules.check().map(|()| rules).map_err(|error| error.to_string()));
    checked.map_err(|error| format!("The rules cannot be used: {error}."))
}
