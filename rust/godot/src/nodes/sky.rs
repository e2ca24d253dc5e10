//! `StrewnSky3D`.

use godot::classes::notify::NodeNotification;
use godot::classes::rendering_server::FogVolumeShape;
use godot::classes::{Environment, IWorldEnvironment, RenderingServer, ShaderMaterial, WorldEnvironment};
use godot::prelude::*;
use strewn_geometry::{Limit, smoothstep};
use strewn_macros::{properties, thread_guard};

use crate::scheduler::DrawHook;
use crate::servers::meshes::OwnedRid;
use crate::upload::Look;
use crate::upload::landscape::{self, Landscape};

/// A WorldEnvironment that turns on the effects which only Forward+ has, so that one scene suits every renderer with no warning.
///
/// Set their numbers in the `environment` as usual, but leave them turned off there.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = WorldEnvironment)]
pub struct StrewnSky3D {
    /// Turns on SSAO, for shade between blades and under leaves.
    #[property(default = true)]
    ambient_occlusion: bool,

    /// The density of volumetric fog under the trees of a `StrewnGround3D`, for shafts of light and depth in the woods. At 0,
    /// volumetric fog is not turned on.
    #[property(default = 0.003, range = Limit::new(0.0, 1.0), step = 0.001, exp)]
    forest_mist: f64,

    /// The camera's height at which depth fog has thinned most, as haze does over high ground. At 0 it never thins. It needs Godot 4.5.
    #[property(default = 1000.0, range = Limit::new(0.0, 100_000.0), step = 1.0, exp, suffix = "m")]
    haze_height: f64,

    before_draw: Option<DrawHook>,
    mist: Option<Mist>,
    /// The environment whose effects have been turned on.
    applied_to: Option<Gd<Environment>>,
    base: Base<WorldEnvironment>,
}

/// A fog volume as large as the world. Fields are freed in this order, users before what they use.
struct Mist {
    _instance: OwnedRid,
    _volume: OwnedRid,
    material: Gd<ShaderMaterial>,
    scenario: Rid,
    /// What the material was last given.
    uniforms: Option<(Landscape, f64)>,
}

impl Mist {
    fn new(scenario: Rid) -> Self {
        let (mut server, material) = (RenderingServer::singleton(), Look::Mist.material());
        let volume = OwnedRid(server.fog_volume_create());
        server.fog_volume_set_shape(volume.0, FogVolumeShape::WORLD);
        server.fog_volume_set_material(volume.0, material.get_rid());
        let instance = OwnedRid(server.instance_create2(volume.0, scenario));
        server.instance_set_ignore_culling(instance.0, true);
        Self { _instance: instance, _volume: volume, material, scenario, uniforms: None }
    }

    fn update(&mut self, density: f64) {
        let landscape = landscape::ground_in(self.scenario).unwrap_or_default();
        if self.uniforms.replace((landscape, density)) != self.uniforms {
            landscape.apply(&self.material);
            self.material.set_shader_parameter("density", &density.to_variant());
        }
    }
}

#[thread_guard]
#[godot_api]
impl StrewnSky3D {}

#[godot_api]
impl IWorldEnvironment for StrewnSky3D {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            // An environment signals no edit, and each edit overwrites what the server was given, so this is done in every frame.
            NodeNotification::ENTER_TREE if crate::upload::worker::has_renderer() => {
                self.before_draw =
                    Some(DrawHook::new::<Self>(DrawHook::BEFORE, self.base().instance_id(), |mut this| {
                        this.bind_mut().apply()
                    }));
            }
            NodeNotification::EXIT_TREE => {
                (self.before_draw, self.mist) = (None, None);
                self.applied_to.take().iter().for_each(restore);
            }
            _ => {}
        }
    }
}

fn is_forward_plus() -> bool {
    RenderingServer::singleton().get_current_rendering_method() == "forward_plus"
}

fn restore(own: &Gd<Environment>) {
    thin_haze(own, 0.0);
    if is_forward_plus() {
        turn_on(own, false, false);
    }
}

/// Steepens the fog's curve by a `share` of the most. Its far end stays, which hides the edge of the sea.
fn thin_haze(own: &Gd<Environment>, share: f32) {
    const MOST_STEEPENING: f32 = 1.15;
    let curve = own.get_fog_depth_curve() * (1.0 + MOST_STEEPENING * share);
    // Scripts have this method only since Godot 4.5.
    let (mut server, method) = (RenderingServer::singleton(), "environment_set_fog_depth");
    if server.has_method(method) {
        server.call(method, vslice![own.get_rid(), curve, own.get_fog_depth_begin(), own.get_fog_depth_end()]);
    }
}

/// Changes only the server, so that the resource, and a scene that is saved, stay as they are.
fn turn_on(own: &Gd<Environment>, ssao: bool, fog: bool) {
    let mut server = RenderingServer::singleton();
    server.environment_set_ssao(
        own.get_rid(),
        ssao || own.is_ssao_enabled(),
        own.get_ssao_radius(),
        own.get_ssao_intensity(),
        own.get_ssao_power(),
        own.get_ssao_detail(),
        own.get_ssao_horizon(),
        own.get_ssao_sharpness(),
        own.get_ssao_direct_light_affect(),
        own.get_ssao_ao_channel_affect(),
    );
    server.environment_set_volumetric_fog(
        own.get_rid(),
        fog || own.is_volumetric_fog_enabled(),
        own.get_volumetric_fog_density(),
        own.get_volumetric_fog_albedo(),
        own.get_volumetric_fog_emission(),
        own.get_volumetric_fog_emission_energy(),
        own.get_volumetric_fog_anisotropy(),
        own.get_volumetric_fog_length(),
        own.get_volumetric_fog_detail_spread(),
        own.get_volumetric_fog_gi_inject(),
        own.is_volumetric_fog_temporal_reprojection_enabled(),
        own.get_volumetric_fog_temporal_reprojection_amount(),
        own.get_volumetric_fog_ambient_inject(),
        own.get_volumetric_fog_sky_affect(),
    );
}

impl StrewnSky3D {
    fn edited(&mut self, _property: &str) {}

    fn apply(&mut self) {
        let environment = self.base().get_environment();
        let replaced =
            std::mem::replace(&mut self.applied_to, environment).filter(|old| Some(old) != self.applied_to.as_ref());
        replaced.iter().for_each(restore);
        let camera = self.base().get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let height = camera
            .filter(|_| self.haze_height > 0.0)
            .map_or(0.0, |own| own.get_global_position().y / self.haze_height as f32);
        self.applied_to.iter().for_each(|own| thin_haze(own, smoothstep(0.4, 1.0, height)));
        if !is_forward_plus() {
            return;
        }
        self.applied_to.iter().for_each(|own| turn_on(own, self.ambient_occlusion, self.forest_mist > 0.0));
        if self.mist.is_none() {
            let world = self.base().get_viewport().and_then(|viewport| viewport.find_world_3d());
            self.mist = world.map(|world| Mist::new(world.get_scenario()));
        }
        self.mist.iter_mut().for_each(|mist| mist.update(self.forest_mist));
    }
}
