//! Renders a model with its own materials, or a piece with a material override, one shot in each frame, for [`Capture`] to make its impostor from.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use glam::Vec3;
use godot::classes::environment::{AmbientSource, BgMode, ReflectionSource};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::{LightParam, ViewportMsaa, ViewportUpdateMode};
use godot::classes::{
    ArrayMesh, Engine, Environment, Material, MultiMesh, ProjectSettings, QuadMesh, RenderingServer, StreamPeerBuffer,
};
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_geometry::impostor::Cylinder;
use strewn_geometry::impostor::capture::{CELL_SIDE, Capture, FRAMES_A_SHOT, PASSES, Pass, SHOTS, TINT};
use strewn_runtime::{Frame, OutOfTime, Task, Work};
use strewn_scatter::impostor_baker::CaptureRequest;
use strewn_scatter::impostors::Key;

use super::CaptureMaterials;
use crate::convert;
use crate::upload::materials::Usage;
use crate::upload::meshes::MeshUpload;
use crate::upload::sub_meshes::{self, SubMesh};
use crate::upload::{Look, Progress};

/// Holds every shot, whatever a shader does to the vertices.
const EVERYWHERE: Aabb = Aabb::new(Vector3::splat(-1e5), Vector3::splat(2e5));

/// One pass's viewport, which has a scenario of its own. All are drawn in the same frame, so wind has not moved between them.
struct PassView {
    viewport: Rid,
    /// On the rendering device, if there is one.
    texture: Rid,
    /// The light's instance, and the direction to it in the camera's space.
    light: Option<(Rid, Vec3)>,
}

/// One mesh, once for each frame of a shot.
struct Copies {
    /// From the mesh's space to the piece's.
    transform: Transform3D,
    /// Untinted and tinted.
    multimeshes: [Gd<MultiMesh>; 2],
}

impl Copies {
    fn of(sub_mesh: &SubMesh) -> Self {
        let multimeshes = [Color::WHITE, Color::from_rgb(TINT, TINT, TINT)].map(|color| {
            let mut copies = MultiMesh::new_gd();
            copies.set_transform_format(TransformFormat::TRANSFORM_3D);
            copies.set_use_colors(true);
            copies.set_use_custom_data(true);
            copies.set_mesh(sub_mesh.mesh(Usage::Instanced));
            copies.set_instance_count(FRAMES_A_SHOT as i32);
            (0..FRAMES_A_SHOT as i32).for_each(|index| copies.set_instance_color(index, color));
            copies
        });
        Self { transform: sub_mesh.transform, multimeshes }
    }
}

/// The capture of one piece, in progress.
pub struct ImpostorCapture {
    pub key: Key,
    /// It keeps the piece's address from being used again.
    _piece: Weak<LazyPiece>,
    mesh: MeshUpload,
    material_override: Option<Gd<Material>>,
    /// Whether any of its materials may be metal.
    has_metal: bool,
    /// A copy of a model's mesh, to take the capture's materials, since a MultiMesh cannot override single surfaces.
    spare_mesh: Option<Gd<ArrayMesh>>,
    capture: Option<Capture>,
    /// The second is for the gloss pass, and shaders tell it by its cull mask.
    cameras: [Rid; 2],
    copies: Vec<Copies>,
    /// Drawn over the depth pass.
    quad: Gd<QuadMesh>,
    /// Without ambient light, and with it.
    environments: [Gd<Environment>; 2],
    views: Vec<PassView>,
    /// Freed from the last to the first.
    owned: Vec<Rid>,
    shots_started: usize,
    /// The latest shot has been set up, and has not been downloaded.
    is_staged: bool,
    /// The count of drawn frames at the last call of [`Self::advance`].
    frames_drawn: Option<i32>,
    /// Godot has drawn no frame since the call before that, as in a minimised window.
    pub is_stalled: bool,
    /// Each shot's passes, which are empty until they arrive.
    downloads: VecDeque<[Gd<StreamPeerBuffer>; PASSES.len()]>,
}

/// Has the pixels of a view's `texture` put in a new buffer. Only Compatibility waits for the video card.
fn download(texture: Rid) -> Gd<StreamPeerBuffer> {
    let (mut server, mut buffer) = (RenderingServer::singleton(), StreamPeerBuffer::new_gd());
    if let Some(device) = crate::upload::worker::rendering_device() {
        // Godot may call this from its render thread, and after the library has been unloaded, so it is none of our code.
        let deliver = Callable::from_variant_method(&buffer.callable("set_data_array").to_variant(), "call_deferred");
        let request = vslice![texture, 0, deliver];
        server.call_on_render_thread(&device.callable("texture_get_data_async").bind(request));
    } else {
        buffer.set_data_array(&server.texture_2d_get(texture).map_or_else(|| [0].into(), |image| image.get_data()));
    }
    buffer
}

impl ImpostorCapture {
    /// The cost of [`Self::new`].
    pub const CREATION: Work = Work(Task::Nodes, 8);

    pub fn new(piece: &Arc<LazyPiece>, request: &CaptureRequest, materials: &mut CaptureMaterials) -> Self {
        let &CaptureRequest { key, plan, shaded, .. } = request;
        let (level, mut quad) = (plan.levels - 1, QuadMesh::new_gd());
        let mut depth = Look::ImpostorDepth.material();
        depth.set_render_priority(Material::RENDER_PRIORITY_MAX);
        quad.set_material(&depth);
        let environments = [AmbientSource::DISABLED, AmbientSource::COLOR].map(|ambient| {
            let mut environment = Environment::new_gd();
            environment.set_background(BgMode::COLOR);
            environment.set_ambient_source(ambient);
            environment.set_ambient_light_color(Color::WHITE);
            environment.set_reflection_source(ReflectionSource::DISABLED);
            environment
        });
        let bounds = Cylinder::around(piece.get().levels[level].mesh.positions.iter().copied());
        let cameras = [u32::MAX, 1].map(|mask| {
            let camera = RenderingServer::singleton().camera_create();
            RenderingServer::singleton().camera_set_cull_mask(camera, mask);
            camera
        });
        let (capture, material_override) = (Capture::new(bounds, plan), key.1.and_then(convert::object));
        let (material_override, has_metal) =
            material_override.map(|own| materials.copy(&own, capture.pixel_ratio())).unzip();
        let (copies, views, shots_started, is_staged, frames_drawn, is_stalled, downloads) = Default::default();
        Self {
            key,
            _piece: Arc::downgrade(piece),
            mesh: MeshUpload::start(piece, level, Usage::Instanced),
            material_override,
            has_metal: has_metal.unwrap_or_default(),
            spare_mesh: shaded.spare_mesh.and_then(convert::object),
            capture: Some(capture),
            cameras,
            copies,
            quad,
            environments,
            views,
            owned: cameras.into(),
            shots_started,
            is_staged,
            frames_drawn,
            is_stalled,
            downloads,
        }
    }

    fn own(&mut self, rid: Rid) -> Rid {
        self.owned.push(rid);
        rid
    }

    fn set_mesh(&mut self, piece: &LazyPiece, materials: &mut CaptureMaterials) {
        let (mesh, ratio) = (self.mesh.finish(piece), self.capture.as_ref().map_or(0.0, Capture::pixel_ratio));
        let Some(spare) = &self.spare_mesh else { return self.copies.push(Copies::of(&SubMesh::whole(mesh))) };
        let mut made = BTreeMap::new();
        for (original, spare) in sub_meshes::drawn_for(mesh).iter().zip(&sub_meshes::drawn_for(spare)) {
            let (original, mut mesh) = (original.mesh(Usage::Instanced), spare.mesh(Usage::Instanced).clone());
            for surface in 0..original.get_surface_count().min(mesh.get_surface_count()) {
                let copy = |own: Gd<Material>| {
                    made.entry(own.instance_id()).or_insert_with(|| materials.copy(&own, ratio)).0.clone()
                };
                mesh.surface_set_material(surface, original.surface_get_material(surface).map(copy).as_ref());
            }
            self.copies.push(Copies::of(spare));
        }
        self.has_metal |= made.values().any(|&(_, is_metal)| is_metal);
    }

    fn add_view(&mut self, pass: Pass) {
        let mut server = RenderingServer::singleton();
        let scenario = self.own(server.scenario_create());
        server.scenario_set_environment(scenario, self.environments[usize::from(pass == Pass::Ambient)].get_rid());
        let material = self.material_override.as_ref().map_or(Rid::Invalid, |own| own.get_rid());
        for copies in self.copies.iter().map(|own| &own.multimeshes[usize::from(pass == Pass::Tinted)]) {
            let model = server.instance_create2(copies.get_rid(), scenario);
            self.owned.push(model);
            server.instance_set_custom_aabb(model, EVERYWHERE);
            server.instance_geometry_set_material_override(model, material);
            for (name, value) in
                copies.get_mesh().into_iter().flat_map(|own| sub_meshes::instance_uniforms(&own.cast()))
            {
                server.instance_geometry_set_shader_parameter(model, &name, &value);
            }
        }
        if pass == Pass::Depth {
            let quad = self.own(server.instance_create2(self.quad.get_rid(), scenario));
            server.instance_set_custom_aabb(quad, EVERYWHERE);
        }
        let light = pass.to_light().map(|direction| {
            let light = self.own(server.directional_light_create());
            server.light_set_param(light, LightParam::SPECULAR, f32::from(pass == Pass::Specular));
            // With physical light units, this is as bright as an energy of 1 is without them.
            server.light_set_param(light, LightParam::INTENSITY, std::f32::consts::PI);
            (self.own(server.instance_create2(light, scenario)), direction)
        });
        let viewport = self.own(server.viewport_create());
        server.viewport_set_transparent_background(viewport, true);
        // MSAA would mix metal with what is beside it, and the mixture is lit as neither is.
        if server.get_current_rendering_method() == "forward_plus" && !self.has_metal {
            // With any other setting than the game's, each shader would need new pipelines.
            let samples =
                ProjectSettings::singleton().get_setting_with_override("rendering/anti_aliasing/quality/msaa_3d");
            server.viewport_set_msaa_3d(viewport, samples.try_to().unwrap_or(ViewportMsaa::DISABLED));
        }
        server.viewport_set_size(viewport, (CELL_SIDE * FRAMES_A_SHOT) as i32, CELL_SIDE as i32);
        server.viewport_set_texture_mipmap_bias(viewport, self.capture.as_ref().map_or(0.0, Capture::mip_bias));
        server.viewport_set_scenario(viewport, scenario);
        server.viewport_attach_camera(viewport, self.cameras[usize::from(pass == Pass::Gloss)]);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::DISABLED);
        server.viewport_set_active(viewport, true);
        let mut texture = server.viewport_get_texture(viewport);
        if crate::upload::worker::rendering_device().is_some() {
            texture = server.texture_get_rd_texture(texture);
        }
        self.views.push(PassView { viewport, texture, light });
    }

    /// Has the next shot rendered with this frame.
    fn stage(&mut self) {
        let Some(shot) = self.capture.as_ref().map(|capture| capture.shot(self.shots_started)) else { return };
        let (mut server, camera) = (RenderingServer::singleton(), convert::transform(&shot.camera));
        for Copies { transform, multimeshes } in &mut self.copies {
            for (index, place) in (0..).zip(shot.instances.iter().map(|own| convert::transform(own) * *transform)) {
                multimeshes.iter_mut().for_each(|own| own.set_instance_transform(index, place));
            }
        }
        for own in self.cameras {
            server.camera_set_orthogonal(own, shot.height, shot.planes[0], shot.planes[1]);
            server.camera_set_transform(own, camera);
        }
        for &PassView { viewport, light, .. } in &self.views {
            if let Some((instance, direction)) = light {
                let turn =
                    Basis::from_quaternion(Quaternion::from_rotation_arc(Vector3::BACK, convert::vector3(direction)));
                server.instance_set_transform(instance, Transform3D::new(camera.basis * turn, Vector3::ZERO));
            }
            server.viewport_set_update_mode(viewport, ViewportUpdateMode::ONCE);
        }
        (self.shots_started, self.is_staged) = (self.shots_started + 1, true);
    }

    /// Does what fits in `frame`, and gives the capture once it has every shot.
    pub fn advance(
        &mut self,
        piece: &LazyPiece,
        materials: &mut CaptureMaterials,
        frame: &mut Frame,
    ) -> Result<Option<Capture>, OutOfTime> {
        let frames_drawn = Some(Engine::singleton().get_frames_drawn());
        self.is_stalled = std::mem::replace(&mut self.frames_drawn, frames_drawn) == frames_drawn;
        // Downloads arrive only as frames are drawn, and the editor draws one only after some change.
        RenderingServer::singleton().camera_set_cull_mask(self.cameras[0], u32::MAX);
        if self.is_stalled {
            return Ok(None);
        }
        match self.mesh.progress() {
            Progress::Waiting => return Ok(None),
            Progress::Next(work) => frame.spend(work, || self.set_mesh(piece, materials))?,
            Progress::Done => {}
        }
        for &pass in &PASSES[self.views.len()..] {
            frame.spend(Work(Task::Nodes, 8), || self.add_view(pass))?;
        }
        let kilobytes = CELL_SIDE * CELL_SIDE * FRAMES_A_SHOT * 4 * PASSES.len() / 1024;
        if let Some(passes) = self.downloads.front().filter(|all| all.iter().all(|pass| pass.get_size() > 0)) {
            let passes = frame
                .spend(Work(Task::Map, kilobytes), || passes.each_ref().map(|own| own.get_data_array().to_vec()))?;
            self.downloads.pop_front();
            if self.capture.as_mut().is_some_and(|capture| capture.add(passes)) {
                return Ok(self.capture.take());
            }
        }
        if self.is_staged {
            let all = frame
                .spend(Work(Task::Download, 1), || std::array::from_fn(|pass| download(self.views[pass].texture)))?;
            self.downloads.push_back(all);
            self.is_staged = false;
        }
        if self.shots_started < SHOTS {
            frame.spend(Work(Task::Render, PASSES.len()), || self.stage())?;
        }
        Ok(None)
    }
}

impl Drop for ImpostorCapture {
    fn drop(&mut self) {
        self.owned.iter().rev().for_each(|&rid| RenderingServer::singleton().free_rid(rid));
    }
}
