//! `StrewnSun3D`.

use godot::classes::light_3d::Param;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{DirectionalLight3D, IDirectionalLight3D};
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::limits::UNIT;

use crate::scheduler::{self, DrawHook};
use crate::upload::landscape::{self, Sun};

/// The Compatibility renderer adds a light that has shadows after tone mapping, which makes it far brighter. This share of the
/// energy gives the shipped skies about the exposure that they have on the other renderers.
const COMPATIBILITY_ENERGY: f32 = 0.24;

/// A directional light whose shadows reach the horizon, and which is as bright on every renderer.
///
/// Turn on `shadow_enabled`. A textured `StrewnGround3D` in its world then draws the shadows of hills, far forests and clouds, on
/// itself, its grass and its scattered pieces. It may be moved in every frame. If there are several, the last to enter the tree counts.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = DirectionalLight3D)]
pub struct StrewnSun3D {
    /// How dark the drifting shadows of clouds are. At 0 there are none.
    #[property(default = 0.6, range = UNIT, step = 0.01)]
    cloud_shadows: f64,

    hooks: Vec<DrawHook>,
    /// The energy that the user set, while a frame is drawn with less.
    true_energy: Option<f32>,
    base: Base<DirectionalLight3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnSun3D {}

#[godot_api]
impl IDirectionalLight3D for StrewnSun3D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_WORLD => {
                // A light's own properties signal no change, so they are polled.
                scheduler::add_node(&self.to_gd(), |this, _| this.bind().publish());
                if crate::upload::worker::rendering_device().is_none() {
                    let id = self.base().instance_id();
                    self.hooks = vec![
                        DrawHook::new::<Self>(DrawHook::BEFORE, id, |mut this| this.bind_mut().dim()),
                        DrawHook::new::<Self>(DrawHook::AFTER, id, |mut this| this.bind_mut().restore()),
                    ];
                }
            }
            Notification::EXIT_WORLD => {
                scheduler::remove(self.base().instance_id());
                landscape::set_sun(self.base().instance_id(), Rid::Invalid, None);
                self.hooks.clear();
                self.restore();
            }
            _ => {}
        }
    }
}

impl StrewnSun3D {
    fn edited(&mut self, _property: &str) {}

    fn publish(&self) {
        let light = self.base();
        let to_sun = light
            .get_global_basis()
            .col_c()
            .try_normalized()
            .filter(|_| light.is_visible_in_tree() && light.has_shadow());
        let shadow_distance = light.get_param(Param::SHADOW_MAX_DISTANCE).max(1.0);
        let sun = to_sun.map(|to_sun| Sun { to_sun, shadow_distance, cloud_shadows: self.cloud_shadows as f32 });
        landscape::set_sun(
            light.instance_id(),
            light.get_world_3d().map_or(Rid::Invalid, |world| world.get_scenario()),
            sun,
        );
    }

    /// A light's RID is hidden, so the property itself is changed. That lasts only while the frame is drawn, so scripts and saved
    /// scenes have the true energy.
    fn dim(&mut self) {
        self.restore();
        if self.base().has_shadow() {
            let energy = self.base().get_param(Param::ENERGY);
            self.true_energy = Some(energy);
            self.base_mut().set_param(Param::ENERGY, energy * COMPATIBILITY_ENERGY);
        }
    }

    fn restore(&mut self) {
        // Another handler of the same signal may have set a new energy already.
        let is_dimmed = |energy: &f32| self.base().get_param(Param::ENERGY) == energy * COMPATIBILITY_ENERGY;
        if let Some(energy) = self.true_energy.filter(is_dimmed) {
            self.base_mut().set_param(Param::ENERGY, energy);
        }
        self.true_energy = None;
    }
}
