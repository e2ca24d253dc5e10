//! Reads a Terrain3D: by method name, since a project need not have the addon, and on the main thread, since it has
//! no locks.

mod calls;
mod material;
mod textures;

use std::collections::HashSet;
use std::sync::Arc;

use glam::IVec2;
use godot::builtin::math::ApproxEq;
use godot::classes::{Image, image::Format};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Task, Work};
use strewn_scatter::terrain::{
    Diagonal, Fill, Layout, Regions, Shading, Square, TILE_QUADS, Terrain, WINDOW_SIDE, Window,
};

use super::adapter::StrewnTerrain3DAdapter;
use super::{TerrainError, TerrainSource};
use crate::resources::Watch;
use calls::{call, get, part, require_signal};
use textures::{Assets, Textures};

const AREA_SIGNAL: &str = "maps_edited";
const CHANGE_SIGNALS: [&str; 2] = ["height_maps_changed", "control_maps_changed"];

/// All that is read of a Terrain3D apart from its pixels. Terrain3D has no signal for most of this.
#[derive(PartialEq)]
struct Settings {
    data: InstanceId,
    spacing: f64,
    regions: Arc<Regions>,
    shading: Shading,
    assets: Assets,
    is_at_origin: bool,
}

impl Settings {
    /// Whether a region that both have is the same ground in both.
    fn draws_like(&self, other: &Self) -> bool {
        let look = |own: &Self| (own.data, own.spacing, own.regions.size, own.regions.border, own.shading);
        look(self) == look(other)
    }

    /// The ground that is changed by each region which `other` lacks.
    fn added_to(&self, other: &Self) -> impl Iterator<Item = Rect> {
        let known: HashSet<_> = other.regions.locations.iter().collect();
        let added = self.regions.locations.iter().filter(move |location| !known.contains(location));
        added.map(|&location| self.regions.affected_by(location, self.spacing))
    }
}

/// The Terrain3D that a node finds, and whether that node is at the origin.
type Viewpoint = (Result<InstanceId, TerrainError>, bool);

pub(super) struct Terrain3DSource {
    adapter: Gd<StrewnTerrain3DAdapter>,
    path: NodePath,
    sea_level: Option<f32>,
    /// The Terrain3D that was last found.
    terrain: Option<InstanceId>,
    settings: Option<Settings>,
    /// Why there are no settings.
    error: Option<TerrainError>,
    /// What [`Self::viewpoint`] gave at the last layout.
    viewpoint: Option<Viewpoint>,
    textures: Textures,
    watch: Watch,
}

fn is_terrain(node: &Gd<Node>) -> bool {
    node.is_class("Terrain3D") || node.has_method("get_vertex_spacing") && node.has_method("get_data")
}

fn is_at_origin(node: &Gd<Node3D>) -> bool {
    !node.is_inside_tree() || node.get_global_transform().approx_eq(&Transform3D::IDENTITY)
}

impl Terrain3DSource {
    pub fn new(adapter: Gd<StrewnTerrain3DAdapter>, path: NodePath, sea_level: Option<f32>) -> Self {
        let (terrain, settings, error, viewpoint, textures, watch) = Default::default();
        Self { adapter, path, sea_level, terrain, settings, error, viewpoint, textures, watch }
    }

    fn viewpoint(&self, node: &Gd<Node3D>) -> Viewpoint {
        (self.find(node, None).map(|terrain| terrain.instance_id()), is_at_origin(node))
    }

    /// With no path, the `last` Terrain3D that was found is used again, which saves a search.
    fn find(&self, node: &Gd<Node3D>, last: Option<InstanceId>) -> Result<Gd<Object>, TerrainError> {
        let found = if self.path.is_empty() {
            let last = last.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
            let lineage = std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent());
            let mut near = lineage.flat_map(|node| node.get_children().iter_shared().chain([node]).collect::<Vec<_>>());
            last.filter(|last| last.is_inside_tree()).or_else(|| near.find(is_terrain))
        } else {
            node.get_node_or_null(&self.path)
        };
        match found {
            Some(found) if is_terrain(&found) => Ok(found.upcast()),
            Some(other) => {
                Err(TerrainError::Invalid(format!("node is a {}: it must be a Terrain3D", other.get_class())))
            }
            None if self.path.is_empty() => {
                Err(TerrainError::Pending("there is no Terrain3D beside this node. Set the adapter's node".into()))
            }
            None => Err(TerrainError::Pending(format!("there is no node at \"{}\"", self.path))),
        }
    }

    /// The Terrain3D and its settings.
    fn read_settings(&self, node: &Gd<Node3D>) -> Result<(Gd<Object>, Settings), TerrainError> {
        let terrain = self.find(node, self.terrain)?;
        let data = part(&terrain, "data")?;
        let locations: AnyArray = get(&data, "get_region_locations")?;
        if locations.is_empty() {
            return Err(TerrainError::Pending(
                "the Terrain3D has no regions. Set its data_directory, or add one".into(),
            ));
        }
        let location = |given: Variant| match given.try_to() {
            Ok(Vector2i { x, y }) => Ok(IVec2::new(x, y)),
            Err(_) => Err(calls::unsupported(&data, &format!("has a region at {given}"))),
        };
        let locations = locations.iter_shared().map(location).collect::<Result<_, _>>()?;
        CHANGE_SIGNALS.iter().chain([&AREA_SIGNAL]).try_for_each(|signal| require_signal(&data, signal))?;
        let (shading, border) = material::read(&part(&terrain, "material")?, self.textures.heights())?;
        let (size, spacing): (i32, f64) = (get(&terrain, "get_region_size")?, get(&terrain, "get_vertex_spacing")?);
        if size <= 0 || size % TILE_QUADS as i32 != 0 {
            return Err(TerrainError::Invalid(format!(
                "region_size cannot be {size}: it must be a multiple of {TILE_QUADS}"
            )));
        }
        let allowed = strewn_scatter::limits::SAMPLE_SPACING.check("vertex_spacing", spacing);
        allowed.map_err(|error| TerrainError::Invalid(error.to_string()))?;
        let settings = Settings {
            data: data.instance_id(),
            spacing,
            regions: Regions { locations, size, border }.into(),
            shading,
            assets: textures::assets(&terrain, &self.adapter.bind())?,
            is_at_origin: is_at_origin(node),
        };
        Ok((terrain, settings))
    }

    fn ground(&mut self, node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        let (old, watch, found) = (self.settings.take(), std::mem::take(&mut self.watch), self.read_settings(node));
        (self.error, self.viewpoint) = (found.as_ref().err().cloned(), Some(self.viewpoint(node)));
        let (terrain, mut settings) = found?;
        self.textures.update(&settings.assets, &mut self.adapter);
        settings.shading.texture_heights = self.textures.heights();

        edited.extend(watch.take_areas());
        // Terrain3D's editor tools report the edited area, but a script's update_maps does not.
        let is_located = !(watch.has_changed() && edited.is_empty());
        match old.filter(|old| is_located && old.draws_like(&settings)) {
            Some(old) => edited.extend(settings.added_to(&old).chain(old.added_to(&settings))),
            None => edited.push(Rect::EVERYWHERE),
        }
        let data = Gd::from_instance_id(settings.data);
        self.watch.add_areas(&data, AREA_SIGNAL);
        CHANGE_SIGNALS.iter().for_each(|signal| self.watch.add_signal(&data, signal));

        let rects = settings.regions.locations.iter().map(|&at| settings.regions.rect(at, settings.spacing));
        let layout = Layout::covering(rects.reduce(Rect::union).unwrap_or(Rect::EVERYWHERE), settings.spacing);
        (self.terrain, self.settings) = (Some(terrain.instance_id()), Some(settings));
        let mut layout = layout.map_err(|error| TerrainError::Invalid(error.to_string()))?;
        (layout.biomes, layout.sea_level) = (self.textures.names.clone(), self.sea_level);
        layout.diagonal = Diagonal::Main;
        Ok(Arc::new(Terrain::supplied(layout)))
    }

    /// Copies the part of `window` that the region at `place` holds.
    fn copy(data: &Gd<Object>, size: i32, place: IVec2, first: IVec2, window: &mut Window) -> Result<(), TerrainError> {
        let bare =
            || TerrainError::Invalid(format!("the region at {place} has no height and control maps of its size"));
        let region: Option<Gd<Object>> = call(data, "get_region", vslice![Vector2i::new(place.x, place.y)])?;
        let region = region.ok_or_else(bare)?;
        // The bytes are shared with the image, not copied.
        let pixels = |method| {
            let fits =
                |image: &Gd<Image>| image.get_format() == Format::RF && image.get_size() == Vector2i::splat(size);
            get::<Option<Gd<Image>>>(&region, method)?.filter(fits).map(|image| image.get_data()).ok_or_else(bare)
        };
        let (heights, controls) = (pixels("get_height_map")?, pixels("get_control_map")?);
        let [heights, controls] = [&heights, &controls].map(|bytes| bytes.as_slice().as_chunks::<4>().0);
        let corner = place * size - first;
        let [low, high] = [corner, corner + size].map(|end| end.clamp(IVec2::ZERO, IVec2::splat(WINDOW_SIDE as i32)));
        for z in low.y..high.y {
            for x in low.x..high.x {
                let (from, to) =
                    (((z - corner.y) * size + x - corner.x) as usize, z as usize * WINDOW_SIDE + x as usize);
                window.heights[to] = f32::from_ne_bytes(heights[from]);
                window.controls[to] = u32::from_ne_bytes(controls[from]);
            }
        }
        Ok(())
    }
}

impl TerrainSource for Terrain3DSource {
    fn can_be_reshaped(&self) -> bool {
        false
    }

    fn terrain3d_data(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.settings.as_ref()?.data).ok()
    }

    fn fits(&self, node: &Gd<Node3D>) -> bool {
        self.viewpoint == Some(self.viewpoint(node))
    }

    fn has_changed(&self, node: &Gd<Node3D>) -> bool {
        match self.read_settings(node) {
            Ok((_, settings)) => {
                self.watch.has_changed()
                    || self.watch.has_areas()
                    || self.textures.has_changed()
                    || Some(settings) != self.settings
            }
            Err(error) => self.error.as_ref() != Some(&error),
        }
    }

    fn lay_out(&mut self, node: &Gd<Node3D>, edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        self.ground(node, edited).map_err(|error| error.of("StrewnTerrain3DAdapter"))
    }

    fn warning(&self) -> Option<String> {
        if !self.settings.as_ref()?.is_at_origin {
            Some("It has been moved, but a Terrain3D cannot be, so the two do not meet. Reset its transform.".into())
        } else {
            let text = "StrewnTerrain3DAdapter: the pixels of Terrain3D's textures cannot be read, so its textures will \
                not blend as they are drawn. Set texture_heights, or save the adapter from the editor.";
            self.textures.has_unreadable().then(|| text.into())
        }
    }

    fn work(&self, _square: Square) -> Work {
        Work(Task::Copy, WINDOW_SIDE * WINDOW_SIDE)
    }

    fn read(&mut self, square: Square) -> Result<Option<Fill>, String> {
        let gone = "StrewnTerrain3DAdapter: the Terrain3D has gone";
        let Settings { data, regions, shading, .. } = self.settings.as_ref().ok_or(gone)?;
        let data = Gd::try_from_instance_id(*data).map_err(|_| gone)?;
        let [first, last] =
            [square.first, square.first + WINDOW_SIDE as i32 - 1].map(|end| end.div_euclid(IVec2::splat(regions.size)));
        let places = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        let mut window = Window::default();
        for place in places.filter(|place| regions.locations.contains(place)) {
            Self::copy(&data, regions.size, place, square.first, &mut window)
                .map_err(|error| format!("StrewnTerrain3DAdapter: {}", error.text()))?;
        }
        Ok(Some(window.into_fill(square, regions.clone(), *shading, self.textures.names.len())))
    }
}
