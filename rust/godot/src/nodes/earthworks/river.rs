//! `StrewnRiver3D`.

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use strewn_macros::properties;
use strewn_scatter::limits;

use super::sketch::{Registration, Sketch, Sketches};
use crate::nodes::registry;
use crate::scheduler;

/// A river along its curve, or a pond or a lake inside a closed curve.
///
/// It acts on every terrain in its world, and a `StrewnGround3D` draws its water. The curve's heights do not matter. A river runs
/// toward its lower end, and cuts through any rise on the way. A lake fills to the lowest ground on its curve.
/// On a Terrain3D, meshes or ruins it only clears the scatter, and moves no ground. For a Terrain3D, select its scatter and press
/// Write Heights.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct StrewnRiver3D {
    /// From bank to bank. A wider river is deeper. A lake ignores it.
    #[property(default = 6.0, range = limits::ROAD_WIDTH, step = 0.01, suffix = "m")]
    width: f64,

    /// While this is off, it does nothing.
    #[property(default = true)]
    enabled: bool,

    registration: Registration,
    base: Base<Path3D>,
}

#[godot_api]
impl StrewnRiver3D {}

#[godot_api]
impl IPath3D for StrewnRiver3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            let mut path = self.base().clone();
            self.registration.listen(&mut path);
            scheduler::notified(what, &self.to_gd(), |this, _| Registration::report(this, |own| &mut own.registration));
        }
        if registry::handles(what) {
            Registration::notified(what, &mut self.base_mut().clone().upcast());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.registration.problems.warnings(&self.base().clone().upcast())
    }
}

impl StrewnRiver3D {
    fn edited(&mut self, _property: &str) {
        Registration::edited(self.base().instance_id());
    }
}

#[godot_dyn]
impl Sketches for StrewnRiver3D {
    fn sketches(&self) -> Vec<Sketch> {
        let (controls, is_closed) =
            (Sketch::controls(&self.base()), self.base().get_curve().is_some_and(|own| own.is_closed()));
        match (self.enabled && !controls.is_empty(), is_closed) {
            (false, _) => Vec::new(),
            (true, false) => vec![Sketch::River(controls, self.width as f32)],
            (true, true) => vec![Sketch::Lake(controls)],
        }
    }
}
