//! `StrewnKeepOut3D`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::Engine;
use godot::classes::Path3D;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use strewn_macros::{properties, thread_guard};
use strewn_scatter::limits;
use strewn_scatter::place::KeepOut;

use super::curve_segments::{AreaSettings, CurveSegments};
use super::place_of;
use super::problems::Problems;
use super::registry;
use super::viewers::scale_of;
use crate::convert;

/// Ground that scattered pieces keep off, at any height, for every `StrewnScatter3D` in its world.
///
/// Nothing changes outside its soft edge, and moving it rebuilds only the cells that it touches.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnKeepOut3D {
    /// One of the `SHAPE_` constants. Each reads only its own size.
    #[property(choices = [Box, Circle, Polygon, Path])]
    shape: i64,

    /// A box's size in X and Z.
    #[property(default = Vector2::new(10.0, 10.0), range = limits::KEEP_OUT_SIZE, step = 0.01, hide_slider, suffix = "m")]
    size: Vector2,

    /// A circle's radius.
    #[property(default = 5.0, range = limits::KEEP_OUT_SIZE, step = 0.01, hide_slider, suffix = "m")]
    radius: f64,

    /// A polygon's corners in X and Z.
    #[property]
    polygon: PackedVector2Array,

    /// A path's whole width.
    #[property(default = 4.0, range = limits::KEEP_OUT_SIZE, step = 0.01, hide_slider, suffix = "m")]
    width: f64,

    /// How far outside it pieces are thinned.
    #[property(range = limits::KEEP_OUT_SIZE, step = 0.01, hide_slider, suffix = "m")]
    softness: f64,

    /// The names of the layers that keep off it, and "grass" for a `StrewnGrass3D`. With none, all do, and so does the grass.
    #[property]
    layers: PackedStringArray,

    /// While this is off, it does nothing.
    #[property(default = true)]
    enabled: bool,

    /// The parent, if it is a path, and the handler of its `curve_changed`.
    listening: Option<(Gd<Path3D>, Callable)>,
    segments: Mutex<CurveSegments>,
    problems: Problems,
    check_is_due: bool,
    /// A wall, a fence or a room stands on it.
    is_occupied: bool,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnKeepOut3D {
    /// A rectangle of `size`.
    #[constant]
    const SHAPE_BOX: i64 = 0;
    /// A circle of `radius`.
    #[constant]
    const SHAPE_CIRCLE: i64 = 1;
    /// What `polygon` encloses.
    #[constant]
    pub const SHAPE_POLYGON: i64 = 2;
    /// A road of `width` along the curve of its parent, which is a Path3D.
    #[constant]
    pub const SHAPE_PATH: i64 = 3;
}

#[godot_api]
impl INode3D for StrewnKeepOut3D {
    fn on_notification(&mut self, what: Notification) {
        if registry::handles(what) {
            registry::notified(what, &mut self.base_mut());
        }
        match what {
            Notification::ENTER_WORLD => {
                let id = self.base().instance_id();
                self.listening = self.path().map(|mut path| {
                    let listener = Callable::from_sync_fn("strewn_curve", move |_| curve_changed(id));
                    path.call("connect", vslice!["curve_changed", listener]);
                    (path, listener)
                });
                self.edited("path");
            }
            Notification::EXIT_WORLD => {
                self.listening
                    .take()
                    .into_iter()
                    .for_each(|(mut path, listener)| path.disconnect("curve_changed", &listener));
            }
            Notification::TRANSFORM_CHANGED | Notification::LOCAL_TRANSFORM_CHANGED => {
                // Its outline lies on the ground.
                self.base_mut().update_gizmos();
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let owner = ["size", "radius", "polygon", "width"].iter().position(|&name| property.property_name == name);
        if owner.is_some_and(|shape| shape as i64 != self.shape) {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.check().err().iter().map(GString::from).collect()
    }
}

fn curve_changed(id: InstanceId) {
    Gd::<StrewnKeepOut3D>::try_from_instance_id(id).into_iter().for_each(|mut this| this.bind_mut().edited("path"));
}

impl StrewnKeepOut3D {
    /// A new one for the ground that a wall, a fence or a room stands on.
    pub fn occupied() -> Gd<Node3D> {
        let mut node = Self::new_alloc();
        node.bind_mut().is_occupied = true;
        node.upcast()
    }

    fn edited(&mut self, property: &str) {
        if property == "shape" && Engine::singleton().is_editor_hint() {
            self.base_mut().call_deferred("notify_property_list_changed", &[]);
        }
        let id = self.base().instance_id();
        registry::touch(id);
        if !self.base().is_inside_tree() || std::mem::replace(&mut self.check_is_due, true) {
            return;
        }
        // Deferred, so that a script can set several properties first.
        let check = move |_: &[&Variant]| {
            let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) else { return };
            this.bind_mut().check_is_due = false;
            let (node, problem) = (this.clone().upcast::<Node3D>(), this.bind().check().err());
            this.bind_mut().problems.report(&node, problem.filter(|_| node.is_inside_tree()).as_slice());
            node.clone().update_gizmos();
        };
        Callable::from_sync_fn("strewn_check", check).call_deferred(&[]);
    }

    fn path(&self) -> Option<Gd<Path3D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn segments(&self) -> MutexGuard<'_, CurveSegments> {
        self.segments.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads a path's curve, and says what is wrong with the shape.
    fn check(&self) -> Result<(), String> {
        let corners = self.polygon.as_slice();
        let count = match self.shape {
            Self::SHAPE_POLYGON if corners.len() < 3 => return Err("Its polygon needs three corners or more.".into()),
            Self::SHAPE_POLYGON => corners.iter().all(|corner| corner.is_finite()).then_some(corners.len()),
            Self::SHAPE_PATH => {
                let path = self.path().ok_or("Its shape is a path, so it must be the child of a Path3D.")?;
                self.segments().update(path.get_curve());
                self.segments().point_count()
            }
            _ => return Ok(()),
        };
        let is_usable = count.is_some_and(|count| count <= limits::KEEP_OUT_POINTS);
        is_usable
            .then_some(())
            .ok_or_else(|| format!("Its points must be finite, and at most {}.", limits::KEEP_OUT_POINTS))
    }

    /// The corners or the centre line, in the node's own space or a path's. Call [`Self::check`] first.
    fn points(&self) -> Vec<Vector3> {
        let flat = |corner: Vector2| Vector3::new(corner.x, 0.0, corner.y);
        match self.shape {
            Self::SHAPE_BOX => [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
                .map(|corner| flat(Vector2::from_tuple(corner) * self.size))
                .into(),
            Self::SHAPE_CIRCLE => vec![Vector3::ZERO],
            Self::SHAPE_POLYGON => self.polygon.as_slice().iter().copied().map(flat).collect(),
            _ => self.segments().points(),
        }
    }

    /// The ground that is cleared, in the space that `inverse` takes global points to. A path has an area for each segment.
    pub fn areas(&self, inverse: Transform3D) -> Vec<Arc<KeepOut>> {
        let transform = inverse * self.points_transform();
        let scaled = |metres: f64| KeepOut::rounded(metres * f64::from(scale_of(&transform)));
        let radius = scaled(if self.shape == Self::SHAPE_PATH { self.width / 2.0 } else { self.radius });
        let layers = self.layers.as_slice().iter().map(GString::to_string).collect();
        let settings =
            AreaSettings { transform, radius, softness: scaled(self.softness), layers, is_occupied: self.is_occupied };
        match self.shape {
            _ if !self.enabled || !transform.is_finite() || self.check().is_err() => Vec::new(),
            Self::SHAPE_PATH => self.segments().areas(settings),
            Self::SHAPE_CIRCLE => vec![settings.area(&self.points(), KeepOut::line)],
            _ => vec![settings.area(&self.points(), |corners, _| KeepOut::polygon(corners))],
        }
    }

    /// The global transform of the space that the points are in.
    fn points_transform(&self) -> Transform3D {
        let path = self.path().filter(|_| self.shape == Self::SHAPE_PATH);
        place_of(&path.map_or_else(|| self.base().clone(), Gd::upcast))
    }

    /// The ends of lines along its edge, in its own space.
    pub fn outline(&self) -> PackedVector3Array {
        let points = self.check().map(|()| self.points()).unwrap_or_default();
        let lines: Vec<Vec<Vector3>> = match self.shape {
            Self::SHAPE_CIRCLE => {
                let rim = |step: u8| convert::vector3(strewn_geometry::solids::bearing(f32::from(step) / 48.0));
                vec![(0..=48).map(|step| rim(step) * self.radius as f32).collect()]
            }
            Self::SHAPE_PATH if self.base().get_transform().basis.determinant().is_normal() => {
                let edge = |side: f32| {
                    let beside = |index: usize| {
                        let onward = points[(index + 1).min(points.len() - 1)] - points[index.saturating_sub(1)];
                        points[index] + onward.cross(Vector3::UP).normalized_or_zero() * side * self.width as f32
                    };
                    (0..points.len())
                        .map(|index| self.base().get_transform().affine_inverse() * beside(index))
                        .collect()
                };
                vec![edge(-0.5), edge(0.5)]
            }
            _ => vec![points.iter().chain(points.first()).copied().collect()],
        };
        lines.iter().flat_map(|line| line.windows(2)).flatten().copied().collect()
    }
}
