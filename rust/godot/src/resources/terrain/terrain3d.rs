//! Reads a Terrain3D. It is called by name, since a project need not have it, and only on the main thread, since it has
//! no locks.

use std::sync::Arc;

use glam::IVec2;
use godot::builtin::math::ApproxEq;
use godot::classes::{EditorInterface, Engine, Image, image::Format};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::stream::{Task, Work};
use strewn_scatter::terrain::{AutoShader, Fill, Layout, Square, TILE_QUADS, Terrain, WINDOW_SIDE, Window};

use super::adapter::StrewnTerrain3DAdapter;
use super::{Link, Trouble};
use crate::resources::Watch;

const MOST_TEXTURES: usize = 32;

/// All that is read of a Terrain3D apart from its pixels. It has no signal for most of this.
#[derive(PartialEq)]
struct Settings {
    data: InstanceId,
    spacing: f64,
    region_size: i32,
    auto: Option<AutoShader>,
    is_at_origin: bool,
}

pub(super) struct Terrain3DLink {
    adapter: Gd<StrewnTerrain3DAdapter>,
    path: NodePath,
    sea_level: Option<f32>,
    /// Where it was last found.
    terrain: Option<InstanceId>,
    settings: Option<Settings>,
    regions: Vec<IVec2>,
    /// As they were given, and as rules know them.
    names: PackedStringArray,
    textures: Vec<String>,
    watch: Watch,
}

fn get<T: FromGodot>(object: &Gd<Object>, method: &str, arguments: &[Variant]) -> Option<T> {
    object.clone().try_call(method, arguments).ok()?.try_to_relaxed().ok()
}

fn is_terrain(node: &Gd<Node>) -> bool {
    node.has_method("get_vertex_spacing") && node.has_method("get_data")
}

fn auto_shader(terrain: &Gd<Object>) -> Option<AutoShader> {
    let material =
        get::<Gd<Object>>(terrain, "get_material", &[]).filter(|own| get(own, "get_auto_shader", &[]) == Some(true))?;
    // What is saved, since get_shader_param asks the renderer, and on a server that knows nothing.
    let saved: AnyDictionary = material.get("_shader_parameters").try_to().ok()?;
    let number =
        |name: &str, default: f32| saved.get(name).and_then(|own| own.try_to_relaxed().ok()).unwrap_or(default);
    Some(AutoShader {
        textures: [number("auto_base_texture", 0.0), number("auto_overlay_texture", 1.0)].map(|id| id as u32),
        slope: number("auto_slope", 1.0),
        height_reduction: number("auto_height_reduction", 0.1),
    })
}

fn texture_names(terrain: &Gd<Object>) -> PackedStringArray {
    let list = get::<Gd<Object>>(terrain, "get_assets", &[])
        .and_then(|assets| get::<AnyArray>(&assets, "get_texture_list", &[]));
    let name =
        |texture: Variant| texture.try_to().ok().and_then(|texture| get(&texture, "get_name", &[])).unwrap_or_default();
    list.map(|list| list.iter_shared().map(name).collect()).unwrap_or_default()
}

impl Terrain3DLink {
    pub fn new(adapter: Gd<StrewnTerrain3DAdapter>, path: NodePath, sea_level: Option<f32>) -> Self {
        let (terrain, settings, regions, names, textures, watch) = Default::default();
        Self { adapter, path, sea_level, terrain, settings, regions, names, textures, watch }
    }

    fn find(&self, node: &Gd<Node3D>) -> Result<Gd<Object>, Trouble> {
        let found = if self.path.is_empty() {
            let last = self.terrain.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
            let lineage = std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent());
            let mut near = lineage.flat_map(|node| node.get_children().iter_shared().chain([node]).collect::<Vec<_>>());
            last.filter(|last| last.is_inside_tree()).or_else(|| near.find(is_terrain))
        } else {
            node.get_node_or_null(&self.path)
        };
        match found {
            Some(found) if is_terrain(&found) => Ok(found.upcast()),
            Some(other) => Err(Trouble::Wrong(format!("node is a {}: it must be a Terrain3D", other.get_class()))),
            None if self.path.is_empty() => {
                Err(Trouble::Late("there is no Terrain3D beside this node. Set the adapter's node".into()))
            }
            None => Err(Trouble::Late(format!("there is no node at \"{}\"", self.path))),
        }
    }

    /// The Terrain3D, its settings and its regions.
    fn look(&self, node: &Gd<Node3D>) -> Result<(Gd<Object>, Settings, Vec<IVec2>), Trouble> {
        let terrain = self.find(node)?;
        let late = |what: &str| Trouble::Late(format!("the Terrain3D has no {what}"));
        let data: Gd<Object> = get(&terrain, "get_data", &[]).ok_or_else(|| late("data"))?;
        let places = get::<AnyArray>(&data, "get_region_locations", &[]).filter(|places| !places.is_empty());
        let places = places.ok_or_else(|| late("regions. Set its data_directory, or add one"))?;
        let regions =
            places.iter_shared().filter_map(|place| place.try_to().ok()).map(|Vector2i { x, y }| IVec2::new(x, y));
        let settings = Settings {
            data: data.instance_id(),
            spacing: get(&terrain, "get_vertex_spacing", &[])
                .filter(|spacing: &f64| !spacing.is_nan())
                .unwrap_or_default(),
            region_size: get(&terrain, "get_region_size", &[]).unwrap_or_default(),
            auto: auto_shader(&terrain),
            is_at_origin: !node.is_inside_tree() || node.get_global_transform().approx_eq(&Transform3D::IDENTITY),
        };
        Ok((terrain, settings, regions.collect()))
    }

    /// Terrain3D's own names in the editor, and in a game the adapter's, unless there are none.
    fn names(&self, terrain: &Gd<Object>) -> PackedStringArray {
        let (kept, in_editor) = (self.adapter.bind().texture_names.clone(), Engine::singleton().is_editor_hint());
        let own = (in_editor || kept.is_empty()).then(|| texture_names(terrain));
        own.filter(|names| !names.is_empty()).unwrap_or(kept)
    }

    /// A texture with no name of its own goes by its id.
    fn name_textures(&mut self, terrain: &Gd<Object>) {
        self.names = self.names(terrain);
        if Engine::singleton().is_editor_hint() && self.names != self.adapter.bind().texture_names {
            self.adapter.bind_mut().texture_names = self.names.clone();
            // So that an adapter in a file of its own is saved. Godot has this from 4.6.
            let mut editor = Some(EditorInterface::singleton()).filter(|editor| editor.has_method("set_object_edited"));
            editor.iter_mut().for_each(|editor| drop(editor.call("set_object_edited", vslice![self.adapter, true])));
        }
        self.textures.clear();
        for (id, name) in self.names.as_slice().iter().enumerate().take(MOST_TEXTURES) {
            let own = Some(name.to_string()).filter(|name| !name.is_empty() && !self.textures.contains(name));
            self.textures.push(own.unwrap_or_else(|| format!("texture_{id}")));
        }
    }

    fn ground(&mut self, node: &Gd<Node3D>, touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble> {
        let (old_settings, old_regions) = (self.settings.take(), std::mem::take(&mut self.regions));
        let (terrain, settings, regions) = self.look(node)?;
        let side = f64::from(settings.region_size) * settings.spacing;
        let rect = |region: &IVec2| Rect { min: region.as_dvec2() * side, max: (region.as_dvec2() + 1.0) * side };
        touched.extend(self.watch.take_areas());

        // Its own tools say where they have worked, but a script's update_maps does not.
        if old_settings.as_ref() != Some(&settings) || self.watch.has_changed() && touched.is_empty() {
            touched.push(Rect::EVERYWHERE);
        }
        touched.extend(regions.iter().filter(|region| !old_regions.contains(region)).map(rect));
        touched.extend(old_regions.iter().filter(|region| !regions.contains(region)).map(rect));
        self.watch = Watch::default();
        let data = Gd::from_instance_id(settings.data);
        self.watch.add_areas(&data, "maps_edited");
        ["height_maps_changed", "control_maps_changed"].iter().for_each(|signal| self.watch.add_signal(&data, signal));
        self.name_textures(&terrain);

        let (area, size, spacing) =
            (regions.iter().map(rect).reduce(Rect::union), settings.region_size, settings.spacing);
        (self.terrain, self.settings, self.regions) = (Some(terrain.instance_id()), Some(settings), regions);
        if size <= 0 || size % TILE_QUADS as i32 != 0 {
            return Err(Trouble::Wrong(format!("region_size cannot be {size}: it must be a multiple of {TILE_QUADS}")));
        }
        let layout = Layout::covering(area.unwrap_or(Rect::EVERYWHERE), spacing);
        let mut layout = layout.map_err(|error| Trouble::Wrong(error.to_string()))?;
        (layout.biomes, layout.sea_level) = (self.textures.clone(), self.sea_level);
        Ok(Arc::new(Terrain::supplied(layout)))
    }

    /// Copies the part of `window` that one region holds.
    fn copy(settings: &Settings, place: IVec2, first: IVec2, window: &mut Window) -> Option<()> {
        let (data, size) = (Gd::try_from_instance_id(settings.data).ok()?, settings.region_size);
        let region: Gd<Object> = get(&data, "get_region", vslice![Vector2i::new(place.x, place.y)])?;
        // The bytes are shared with the image, not copied.
        let pixels = |method| {
            let image = get::<Gd<Image>>(&region, method, &[])?;
            (image.get_format() == Format::RF && image.get_size() == Vector2i::splat(size)).then(|| image.get_data())
        };
        let (heights, controls) = (pixels("get_height_map")?, pixels("get_control_map")?);
        let [heights, controls] = [&heights, &controls].map(|bytes| bytes.as_slice().as_chunks::<4>().0);
        let corner = place * size - first;
        let [low, high] = [corner, corner + size].map(|end| end.clamp(IVec2::ZERO, IVec2::splat(WINDOW_SIDE as i32)));
        for z in low.y..high.y {
            for x in low.x..high.x {
                let (from, to) =
                    (((z - corner.y) * size + x - corner.x) as usize, z as usize * WINDOW_SIDE + x as usize);
                window.heights[to] = f32::from_ne_bytes(*heights.get(from)?);
                window.controls[to] = u32::from_ne_bytes(*controls.get(from)?);
            }
        }
        Some(())
    }
}

impl Link for Terrain3DLink {
    fn has_changed(&self, node: &Gd<Node3D>) -> bool {
        let Ok((terrain, settings, regions)) = self.look(node) else { return self.settings.is_some() };
        self.watch.has_changed()
            || self.watch.has_areas()
            || Some(settings) != self.settings
            || regions != self.regions
            || Engine::singleton().is_editor_hint() && self.names(&terrain) != self.names
    }

    fn lay_out(&mut self, node: &Gd<Node3D>, touched: &mut Vec<Rect>) -> Result<Arc<Terrain>, Trouble> {
        self.ground(node, touched).map_err(|trouble| trouble.of("StrewnTerrain3DAdapter"))
    }

    fn warning(&self) -> Option<String> {
        let is_moved = self.settings.as_ref().is_some_and(|settings| !settings.is_at_origin);
        is_moved.then(|| {
            "It has been moved, but a Terrain3D cannot be, so the two do not meet. Reset its transform.".into()
        })
    }

    fn work(&self, _square: Square) -> Work {
        Work(Task::Copy, WINDOW_SIDE * WINDOW_SIDE)
    }

    fn read(&mut self, square: Square) -> Result<Option<Fill>, String> {
        let settings = self.settings.as_ref().ok_or("StrewnTerrain3DAdapter: the Terrain3D has gone")?;
        let [first, last] = [square.first, square.first + WINDOW_SIDE as i32 - 1]
            .map(|end| end.div_euclid(IVec2::splat(settings.region_size)));
        let places = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        let mut window = Window::default();
        for place in places.filter(|place| self.regions.contains(place)) {
            Self::copy(settings, place, square.first, &mut window).ok_or_else(|| {
                format!("StrewnTerrain3DAdapter: the region at {place} has no height and control maps of its size")
            })?;
        }
        Ok(Some(window.into_fill(square.spacing as f32, self.textures.len(), settings.auto)))
    }
}
