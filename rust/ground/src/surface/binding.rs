//! Gives each material and each kind of grass a slot, and binds their rules, their regions and their brush maps to the land.

use glam::Vec3;
use strewn_geometry::Hash;
use strewn_scatter::maps::brush;
use strewn_scatter::place::Input;
use strewn_scatter::rules::Mask;

use super::layers::Layer;
use super::{GrassStyle, GroundStyle, Surface};
use crate::grass::{self, GrassKind};
use crate::limits;
use crate::materials::{self, Material, MaterialRule};
use crate::textures::Kind;

/// The name of the grass whose paint leaves the ground bare.
const NO_GRASS: &str = "none";

impl Surface {
    fn map_named(&self, name: &str) -> Option<usize> {
        self.inputs.land.maps.iter().position(|map| map.name == name)
    }

    /// The index of each brush map whose name has that `prefix`, with the rest of its name.
    fn brush_maps(&self, prefix: &str) -> Vec<(usize, String)> {
        let maps = self.inputs.land.maps.iter().enumerate();
        maps.filter_map(|(index, map)| Some((index, map.name.strip_prefix(prefix)?.to_owned()))).collect()
    }

    fn layer(&mut self, slot: usize, strength: f32, mask: &Mask, seed: u64, brush: Option<usize>) -> Layer {
        Layer { slot, strength, mask: self.names.bind(mask, Hash::new(seed)), brush }
    }

    pub(super) fn bind_materials(&mut self) {
        let style = self.inputs.ground.clone();
        self.material_layers.own = self.material_layers_of(&style);
        let mut known = style.rules.clone();
        for region in self.inputs.regions.clone() {
            if let Some((map, style)) = self.map_named(&region.map).zip(region.ground) {
                let layers = self.material_layers_of(&style);
                self.material_layers.regions.push((map, layers));
                known.extend(style.rules.iter().cloned());
            }
        }
        for (map, name) in self.brush_maps(brush::GROUND) {
            let users = known.iter().map(|rule| &rule.material).find(|own| own.name == name).cloned();
            let material = users.or_else(|| Some(Material::new(Kind::named(&name).ok()?, Default::default())));
            if let Some(slot) = material.and_then(|material| self.material_slot(&material)) {
                self.material_layers.painted.push((map, Some(slot)));
            }
        }
        let cliff_tint = style.cliff_color / GroundStyle::default().cliff_color;
        let color = |own: &Material| {
            own.pattern.mean_color() * own.tint * if own.pattern.kind.is_bedrock() { cliff_tint } else { Vec3::ONE }
        };
        self.colors = self.materials.iter().map(color).collect();
    }

    /// None once there is no slot left.
    fn material_slot(&mut self, material: &Material) -> Option<usize> {
        let slot = self.materials.iter().position(|known| known == material).unwrap_or(self.materials.len());
        if slot == limits::MATERIALS {
            let name = &material.name;
            self.ground_problems.push(format!(
                "It has more than {slot} different materials, with the built-in ones, so \"{name}\" is left out."
            ));
            return None;
        }
        self.materials.extend((slot == self.materials.len()).then(|| material.clone()));
        Some(slot)
    }

    /// The built-in rules that apply to this land, with `style`'s replacements.
    fn built_in_materials(&self, style: &GroundStyle) -> Vec<MaterialRule> {
        let mut rules = materials::built_in_rules(self.inputs.land.terrain.layout(), style.cliff_slope);
        rules.retain(|rule| rule.mask.as_ref().is_some_and(|mask| self.names.missing(mask).is_none()));
        // A user's own map of that name is painted with dirt, but a real road has its own marks.
        let has_own_roads = !matches!(self.inputs.land.input("road"), Some(Input::Derived(_)));
        rules.retain(|rule| has_own_roads || rule.mask.as_ref().is_none_or(|mask| !mask.maps.contains_key("road")));
        let kinds: Vec<_> = rules.iter().map(|rule| rule.material.pattern.kind).collect();
        for replacement in style.rules.iter().filter(|rule| rule.mask.is_none()) {
            for (rule, _) in
                rules.iter_mut().zip(&kinds).filter(|(_, kind)| **kind == replacement.material.pattern.kind)
            {
                (rule.material, rule.strength) = (replacement.material.clone(), rule.strength * replacement.strength);
            }
        }
        rules
    }

    fn material_layers_of(&mut self, style: &GroundStyle) -> Vec<Layer> {
        let masks = style.rules.iter().enumerate().filter_map(|(index, rule)| Some((index, rule.mask.as_ref()?)));
        let missing =
            masks.filter_map(|(index, mask)| Some(format!("materials[{index}] {}", self.names.missing(mask)?)));
        self.ground_problems.extend(missing.collect::<Vec<_>>());
        let (soil, built_in) = (materials::bare_soil(), self.built_in_materials(style));
        let rules = [&soil].into_iter().chain(&built_in).chain(&style.rules);
        let rules: Vec<_> = rules.filter(|rule| rule.mask.is_some() && rule.strength > 0.0).collect();
        let brushes: Vec<_> =
            rules.iter().map(|rule| self.map_named(&format!("{}{}", brush::GROUND, rule.material.name))).collect();
        // What is under a material that covers everything needs no textures.
        let covers = |(rule, brush): (&&MaterialRule, &Option<usize>)| {
            rule.strength == 1.0 && rule.mask == Some(Mask::default()) && brush.is_none()
        };
        let bottom = rules.iter().zip(&brushes).rposition(covers).unwrap_or(0);
        let layer = |(index, rule): (usize, &&MaterialRule)| {
            let (slot, brush) = (self.material_slot(&rule.material)?, brushes[index].filter(|_| index > bottom));
            Some(self.layer(slot, rule.strength, rule.mask.as_ref()?, style.seed, brush))
        };
        rules.iter().enumerate().skip(bottom).filter_map(layer).collect()
    }

    pub(super) fn bind_grass(&mut self) {
        let Some(style) = self.inputs.grass.clone() else { return };
        self.grass_layers.own = self.grass_layers_of(&style);
        for region in self.inputs.regions.clone() {
            let layers = region.grass.map(|style| self.grass_layers_of(&style)).unwrap_or_default();
            self.grass_layers.regions.extend(self.map_named(&region.map).map(|map| (map, layers)));
        }
        for (map, name) in self.brush_maps(brush::GRASS) {
            let known = self.kind_names.iter().position(|own| *own == name);
            let slot = known.or_else(|| self.grass_slot(&name, GrassKind::named(&name).ok()?));
            self.grass_layers.painted.extend((slot.is_some() || name == NO_GRASS).then_some((map, slot)));
        }
        self.kinds.extend((self.kinds.len() < limits::GRASS_KINDS).then_some(grass::STUBBLE));
    }

    /// None once there is no slot left.
    fn grass_slot(&mut self, name: &str, kind: GrassKind) -> Option<usize> {
        let is_it = |(own, known): (&String, &GrassKind)| own == name && *known == kind;
        let slot = self.kind_names.iter().zip(&self.kinds).position(is_it).unwrap_or(self.kinds.len());
        if slot == limits::GRASS_KINDS {
            self.grass_problems.push(format!("It has more than {slot} different kinds, so \"{name}\" is left out."));
            return None;
        } else if slot == self.kinds.len() {
            self.kinds.push(kind);
            self.kind_names.push(name.into());
        }
        Some(slot)
    }

    fn grass_layers_of(&mut self, style: &GrassStyle) -> Vec<Layer> {
        let mut rules = style.rules.clone();
        if rules.is_empty() {
            rules.extend(grass::built_in_rules().into_iter().filter(|rule| self.names.missing(&rule.mask).is_none()));
        }
        let layer = |(index, rule): (usize, &grass::GrassRule)| {
            self.grass_problems
                .extend(self.names.missing(&rule.mask).map(|problem| format!("rules[{index}] {problem}")));
            let (slot, brush) =
                (self.grass_slot(&rule.name, rule.kind)?, self.map_named(&format!("{}{}", brush::GRASS, rule.name)));
            Some(self.layer(slot, rule.strength, &rule.mask, style.seed, brush))
        };
        rules.iter().enumerate().filter_map(layer).collect()
    }
}
