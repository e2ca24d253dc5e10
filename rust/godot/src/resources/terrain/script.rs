//! `StrewnScriptTerrain`.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::{Engine, Script};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_macros::properties;
use strewn_runtime::{Task, Work};
use strewn_scatter::limits;
use strewn_scatter::terrain::{Fill, Layout, Sampling, Square, Terrain};

use super::{TerrainError, TerrainResource, TerrainSource};
use crate::convert;

/// About how many calls one step makes.
const CALLS: usize = 16;
const MOST_NAMES: usize = 64;

/// Ground from a script. Extend it, and override `_sample_height`.
///
/// The script is called on the main thread, within the frame budget, once for each sample that is needed. Make it a
/// `@tool` for the editor's preview. When its answers change, call `invalidate`, or `emit_changed` for all of them.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnScriptTerrain {
    /// The ground's size in X and Z. It is centred on the origin.
    #[property(default = Vector2::new(1024.0, 1024.0), range = limits::TERRAIN_SIZE, step = 0.01, hide_slider, suffix = "m")]
    size: Vector2,

    /// The distance between samples, one of which is at the origin. Half of it makes four times the calls.
    #[property(default = 2.0, range = limits::SAMPLE_SPACING, step = 0.01, exp, suffix = "m")]
    spacing: f64,

    /// The names of its biomes, whose weights `_sample_map` gives. They should add up to 1.
    #[property]
    biomes: PackedStringArray,

    /// The names of its maps, whose values `_sample_map` gives.
    #[property]
    maps: PackedStringArray,

    /// Whether there is a sea.
    #[export_group(name = "Sea", prefix = "sea_")]
    #[property]
    sea_enabled: bool,

    /// Nothing is placed below this height, if there is a sea.
    #[property(range = limits::HEIGHT, step = 0.001, hide_slider, suffix = "m")]
    sea_level: f64,

    base: Base<Resource>,
}

#[godot_api]
impl StrewnScriptTerrain {
    /// Emitted by `invalidate`.
    #[signal]
    fn invalidated(rect: Rect2);

    /// Samples `rect` again, and rebuilds only what is over it.
    #[func(gd_self)]
    fn invalidate(this: Gd<Self>, rect: Rect2) {
        super::invalidate(this.upcast(), rect);
    }

    /// The height at an X and Z, or NAN for a hole.
    #[func(virtual, gd_self)]
    fn sample_height(_this: Gd<Self>, _position: Vector2) -> f64 {
        f64::NAN
    }

    /// The value of one of its `biomes` or `maps` at an X and Z, from 0 to 1.
    #[func(virtual, gd_self)]
    fn sample_map(_this: Gd<Self>, _map: GString, _position: Vector2) -> f64 {
        0.0
    }
}

#[godot_dyn]
impl TerrainResource for StrewnScriptTerrain {
    fn source(&self) -> Box<dyn TerrainSource> {
        let methods = ["_sample_height", "_sample_map"].map(StringName::from);
        Box::new(ScriptSource {
            terrain: self.to_gd(),
            methods,
            names: Vec::new(),
            area: Rect::EVERYWHERE,
            started: Vec::new(),
        })
    }
}

struct ScriptSource {
    terrain: Gd<StrewnScriptTerrain>,
    /// For heights, and for maps.
    methods: [StringName; 2],
    /// Biomes, then maps.
    names: Vec<Variant>,
    area: Rect,
    /// Tiles that are partly sampled. There are several if a more urgent tile has interrupted one.
    started: Vec<Sampling>,
}

impl ScriptSource {
    fn check_script(&self) -> Result<(), String> {
        let script = self.terrain.get("script").try_to::<Gd<Script>>();
        let script = script.map_err(|_| "it has no script. Extend it, and override _sample_height")?;
        if Engine::singleton().is_editor_hint() && !script.is_tool() {
            return Err("its script does not run in the editor, so there is no preview. Put @tool at its top".into());
        }
        let scripts = || std::iter::successors(Some(script.clone()), |script| script.get_base_script());
        let defined: Vec<Variant> = scripts()
            .flat_map(|script| script.get_script_method_list().iter_shared().collect::<Vec<_>>())
            .map(|method| method.get_or_nil("name"))
            .collect();
        let needed = &self.methods[..1 + usize::from(!self.names.is_empty())];
        let missing = needed.iter().find(|&method| !defined.iter().any(|name| name.to_string() == method.to_string()));
        missing.map_or(Ok(()), |method| Err(format!("its script must override {method}")))
    }

    /// The script is called with nothing of ours borrowed, so it may use its own properties and methods.
    fn number(terrain: &mut Gd<Resource>, method: &StringName, arguments: &[Variant]) -> Result<f64, String> {
        let answer = terrain.try_call(method, arguments).map_err(|_| format!("{method} cannot be called"))?;
        let number = answer.try_to::<f64>().or_else(|_| answer.try_to::<i64>().map(|whole| whole as f64));
        number.map_err(|_| format!("{method} gave {answer}: it must give a float"))
    }
}

impl TerrainSource for ScriptSource {
    fn lay_out(&mut self, _node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        let wrong = |error: String| TerrainError::Invalid(format!("StrewnScriptTerrain: {error}."));
        let own = self.terrain.bind();
        let [biomes, maps] =
            [&own.biomes, &own.maps].map(|names| names.as_slice().iter().map(GString::to_string).collect::<Vec<_>>());
        self.names = biomes.iter().chain(&maps).map(ToGodot::to_variant).collect();
        if self.names.len() > MOST_NAMES {
            return Err(wrong(format!("it has {} biomes and maps: it may have up to {MOST_NAMES}", self.names.len())));
        }
        self.check_script().map_err(wrong)?;
        self.area = Rect { min: convert::dvec2(own.size) * -0.5, max: convert::dvec2(own.size) * 0.5 };
        let is_edited = |tile: Rect| edited.iter().any(|rect| rect.grown(own.spacing).clipped(tile).is_some());
        self.started.retain(|sampling| !is_edited(sampling.square.rect()));
        let mut layout = Layout::covering(self.area, own.spacing).map_err(|error| wrong(error.to_string()))?;
        (layout.biomes, layout.maps, layout.sea_level) =
            (biomes, maps, own.sea_enabled.then_some(own.sea_level as f32));
        Ok(Arc::new(Terrain::supplied(layout)))
    }

    fn work(&self, _square: Square) -> Work {
        Work(Task::Sample, CALLS.max(1 + self.names.len()))
    }

    fn read(&mut self, square: Square) -> Result<Option<Fill>, String> {
        let place = self.started.iter().position(|sampling| sampling.square == square).unwrap_or_else(|| {
            self.started.push(Sampling::new(square, self.names.len()));
            self.started.len() - 1
        });
        let (mut terrain, [of_height, of_map]) = (self.terrain.clone().upcast(), &self.methods);
        let area = self.area.grown(1e-3);
        let sample = |at: DVec2, values: &mut [f32]| {
            let position = Vector2::new(at.x as f32, at.y as f32).to_variant();
            let failed = |error: String| format!("StrewnScriptTerrain: at {position}, {error}");
            let height = Self::number(&mut terrain, of_height, std::slice::from_ref(&position)).map_err(failed)?;
            if !height.is_nan() {
                limits::HEIGHT.check("the height", height).map_err(|error| failed(error.to_string()))?;
                for (name, value) in self.names.iter().zip(values) {
                    *value =
                        Self::number(&mut terrain, of_map, &[name.clone(), position.clone()]).map_err(failed)? as f32;
                }
            }
            Ok::<_, String>(height as f32)
        };
        let fill = self.started[place].advance((CALLS / (1 + self.names.len())).max(1), area, sample)?;
        Ok(fill.inspect(|_| drop(self.started.swap_remove(place))))
    }
}
