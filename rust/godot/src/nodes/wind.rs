//! `StrewnWind`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::DVec2;
use godot::classes::notify::NodeNotification;
use godot::classes::{INode, ShaderMaterial};
use godot::prelude::*;
use strewn_geometry::Limit;
use strewn_geometry::solids::bearing;
use strewn_kits::plant::limits::UNIT;
use strewn_macros::{properties, thread_guard};

use crate::properties::Passes;
use crate::untyped_properties::List;
use crate::upload::wind::{self, Wind};

/// The gusts, and the seconds, after which `wind.gdshaderinc` repeats.
const PERIODS: [f64; 2] = [8.0, 20.0];

/// The wind nodes in the tree. The last to enter is the active one.
fn present() -> MutexGuard<'static, Vec<InstanceId>> {
    static PRESENT: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
    PRESENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The wind on every plant, scattered or single. Without one there is a breeze towards +X.
///
/// Its numbers can be changed or tweened at any time. If there are several, the last to enter the tree blows, in
/// every world. Plants hold still while it is paused.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct StrewnWind {
    /// Where it blows to, anticlockwise from +X as seen from above.
    #[property(range = Limit::new(-360.0, 360.0), step = 0.1, degrees)]
    bearing: f64,

    /// 0 is still air, and 1 bends each plant as far as its species can.
    #[property(default = 0.5, range = UNIT, step = 0.01)]
    strength: f64,

    /// 0 is steady. At 1 it dies away between gusts.
    #[property(default = 0.7, range = UNIT, step = 0.01)]
    gustiness: f64,

    /// The distance from one gust to the next. Unlike the rest, a change to it shows as a jump.
    #[property(default = 40.0, range = Limit::new(1.0, 1000.0), step = 0.1, exp, suffix = "m")]
    gust_size: f64,

    /// How fast gusts travel across the world.
    #[property(default = 8.0, range = Limit::new(0.0, 100.0), step = 0.1, suffix = "m/s")]
    speed: f64,

    /// Other materials to blow on: a baked plant's, or any whose shader includes `res://addons/strewn/shaders/wind.gdshaderinc`.
    #[property(check = Passes(are_materials), hint = TYPE_STRING("24/17:ShaderMaterial"))]
    materials: List,

    gusts: DVec2,
    seconds: f64,
    /// See [`Wind::clock_time`].
    clock_time: Option<f32>,
    /// The wind that was last applied, and the materials that it was applied to.
    applied: Option<(Wind, Vec<Gd<ShaderMaterial>>)>,
    base: Base<Node>,
}

/// An empty slot is allowed, since the inspector adds one before it is filled.
fn are_materials(list: &List) -> Result<(), String> {
    let is_wrong = |(_, own): &(usize, Variant)| own.try_to::<Option<Gd<ShaderMaterial>>>().is_err();
    let wrong = list.0.iter_shared().enumerate().find(is_wrong);
    wrong.map_or(Ok(()), |(index, own)| Err(format!("materials[{index}] cannot be {own}: it must be a ShaderMaterial")))
}

#[thread_guard]
#[godot_api]
impl StrewnWind {
    /// Moves the wind on by that many seconds, as it does by itself in each frame that it is not paused.
    #[func]
    fn advance(&mut self, seconds: f64) {
        if let Err(error) = Limit::new(-1e6, 1e6).check("seconds", seconds) {
            return godot_error!("StrewnWind.advance: {error}.");
        }
        let travel = crate::convert::dvec2(self.direction()) * self.speed / self.gust_size * seconds;
        self.gusts = (self.gusts + travel).rem_euclid(DVec2::splat(PERIODS[0]));
        self.seconds = (self.seconds + seconds).rem_euclid(PERIODS[1]);
        self.blow();
    }
}

#[godot_api]
impl INode for StrewnWind {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if !super::borders::is_in_region(&self.base()) => {
                present().push(self.base().instance_id());
                // Internal, so that a script's own `_process` neither replaces nor stops it.
                self.base_mut().set_process_internal(true);
                self.blow();
            }
            NodeNotification::EXIT_TREE => {
                self.clock_time = None;
                self.apply(Wind::BREEZE, Vec::new());
                present().retain(|&other| other != self.base().instance_id());
            }
            NodeNotification::INTERNAL_PROCESS => {
                self.clock_time = Some(crate::shader_time::of_this_frame() as f32);
                self.advance(self.base().get_process_delta_time());
            }
            NodeNotification::PAUSED => {
                self.clock_time = None;
                self.blow();
            }
            _ => {}
        }
    }
}

impl StrewnWind {
    fn edited(&mut self, _property: &str) {
        self.blow();
    }

    fn direction(&self) -> Vector2 {
        let towards = bearing(self.bearing as f32 / 360.0);
        Vector2::new(towards.x, towards.z)
    }

    fn blow(&mut self) {
        let [strength, gustiness, gust_size, speed] =
            [self.strength, self.gustiness, self.gust_size, self.speed].map(|number| number as f32);
        let clock = Vector4::new(self.gusts.x as f32, self.gusts.y as f32, self.seconds as f32, 1.0);
        if self.base().is_inside_tree() {
            let materials = self.materials.0.iter_shared().filter_map(|element| element.try_to().ok()).collect();
            let (direction, clock_time) = (self.direction(), self.clock_time);
            self.apply(Wind { direction, strength, gustiness, gust_size, speed, clock, clock_time }, materials);
        }
    }

    /// Publishes this node's wind if it is the active one, and applies the active wind to `materials`.
    fn apply(&mut self, own: Wind, mut materials: Vec<Gd<ShaderMaterial>>) {
        if present().last() == Some(&self.base().instance_id()) {
            wind::set(own);
        }
        let (wind, (old, mut known)) = (wind::current(), self.applied.take().unwrap_or((own, Vec::new())));
        materials.iter_mut().for_each(|material| wind.blow_on(material, known.contains(material).then_some(&old)));
        // Materials that have left the list get the default breeze, or they would freeze.
        known.retain(|material| !materials.contains(material));
        known.iter_mut().for_each(|material| Wind::BREEZE.blow_on(material, None));
        self.applied = Some((wind, materials));
    }
}
