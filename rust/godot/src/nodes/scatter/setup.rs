//! Reads a scatter node's resources into a [`Field`], and says what is wrong with them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::place::Field;

use crate::resources::{StrewnRules, Watch, read_terrain};

/// One reading of the resources.
#[derive(Default)]
pub struct Setup {
    /// Nothing if the resources cannot be used.
    pub field: Option<Arc<Field>>,
    pub problems: Vec<String>,
    pub watch: Watch,
}

impl Setup {
    pub fn read(terrain: Option<&Gd<Resource>>, rules: Option<&Gd<StrewnRules>>, seed: i64, density: f64) -> Self {
        let unusable = |error: String| format!("The rules cannot be used: {error}.");
        let mut watch = Watch::default();
        let terrain = read_terrain(terrain, &mut watch);
        let rules = rules
            .ok_or_else(|| {
                "It has no rules. Set rules, for a start to res://addons/strewn/presets/temperate.tres.".to_owned()
            })
            .and_then(|rules| {
                watch.add(rules);
                rules.clone().bind_mut().read(&mut watch).map_err(unusable)
            });
        let field = match (terrain, rules) {
            (Ok(terrain), Ok(rules)) => {
                Field::new(&rules, terrain, seed as u64, density).map_err(|error| vec![unusable(error.to_string())])
            }
            (terrain, rules) => Err(terrain.err().into_iter().chain(rules.err()).collect()),
        };
        match field {
            Ok(field) => {
                let problems = field.warnings().map(str::to_owned).chain(std::mem::take(&mut watch.warnings)).collect();
                Self { problems, field: Some(Arc::new(field)), watch }
            }
            Err(problems) => Self { field: None, problems, watch },
        }
    }
}
