//! Finds the cameras that see a node.

use std::cell::RefCell;

use godot::classes::sub_viewport::UpdateMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Camera3D, Control, EditorInterface, Engine, SubViewport, Viewport, Window};
use godot::prelude::*;
use strewn_scatter::camera::{Camera, OrthogonalView};
use strewn_scatter::camera_tracker::CameraView;

use crate::servers::Anchor;
use crate::{convert, scheduler};

/// World metres in one metre of the space under `transform`, along its longest axis.
pub fn scale_of(transform: &Transform3D) -> f32 {
    let basis = transform.basis;
    basis.col_a().length().max(basis.col_b().length()).max(basis.col_c().length())
}

/// The most cameras that one node streams for.
const MOST_CAMERAS: usize = 8;
/// While a world has only one camera, others are searched for once in this many frames. A search costs a tenth of a frame's streaming.
const SEARCH_FRAMES: u64 = 8;
/// Cameras in this group are left out.
const IGNORED_GROUP: &str = "strewn_ignore";

/// What streaming needs to know of one camera.
#[derive(Clone, Copy)]
pub struct SeenCamera {
    pub id: InstanceId,
    /// Global.
    pub transform: Transform3D,
    /// Whether its picture is smoothed or scaled up over time.
    pub has_motion_vectors: bool,
    /// How its projection scales x and y.
    scales: [f32; 2],
    /// The far plane's distance, for an orthogonal camera.
    orthogonal_far: Option<f32>,
    cull_mask: u32,
    is_in_own_viewport: bool,
}

impl SeenCamera {
    fn read(viewport: &Gd<Viewport>, is_in_own_viewport: bool) -> Option<Self> {
        let camera = viewport.get_camera_3d().filter(|camera| !camera.is_in_group(IGNORED_GROUP))?;
        let temporal = [Scaling3DMode::FSR2, Scaling3DMode::METALFX_TEMPORAL];
        let has_motion_vectors = viewport.is_using_taa() || temporal.contains(&viewport.get_scaling_3d_mode());
        let (id, cull_mask, (transform, scales, orthogonal_far)) =
            (camera.instance_id(), camera.get_cull_mask(), Default::default());
        Some(
            Self { id, transform, has_motion_vectors, scales, orthogonal_far, cull_mask, is_in_own_viewport }
                .moved_to(&camera),
        )
    }

    /// With the transform and the projection that `camera` has now.
    fn moved_to(self, camera: &Gd<Camera3D>) -> Self {
        let projection = camera.get_camera_projection();
        Self {
            transform: camera.get_camera_transform(),
            scales: [projection.cols[0].x, projection.cols[1].y],
            orthogonal_far: projection.is_orthogonal().then(|| camera.get_far()),
            ..self
        }
    }
}

/// The cameras of one viewport's world, which all nodes share while they take their turns.
struct Cache {
    viewport: InstanceId,
    cameras: Vec<SeenCamera>,
    /// The frames in which the cameras were last read, and last searched for.
    read_in: u64,
    searched_in: u64,
}

thread_local!(static CACHE: RefCell<Option<Cache>> = const { RefCell::new(None) });

impl Cache {
    /// None if the cameras must be searched for again.
    fn updated(mut self, viewport: &Gd<Viewport>, frame: u64) -> Option<Self> {
        if self.viewport == viewport.instance_id() && self.read_in != frame {
            let [only] = &mut self.cameras[..] else { return None };
            let is_same =
                |camera: &Gd<Camera3D>| camera.instance_id() == only.id && frame < self.searched_in + SEARCH_FRAMES;
            (*only, self.read_in) = (only.moved_to(&viewport.get_camera_3d().filter(is_same)?), frame);
        }
        (self.viewport == viewport.instance_id()).then_some(self)
    }
}

/// The active cameras that see `node`'s world on any of `render_layers`. The camera of the node's own viewport is first. If no
/// camera sees those layers, it is the only one.
pub fn cameras(node: &Gd<Node3D>, render_layers: u32) -> Vec<SeenCamera> {
    if Engine::singleton().is_editor_hint() && node.is_part_of_edited_scene() {
        let viewports =
            (0..4).filter_map(|index| EditorInterface::singleton().get_editor_viewport_3d_ex().idx(index).done());
        let is_open = |viewport: &Gd<SubViewport>| {
            viewport
                .get_parent()
                .and_then(|own| own.try_cast::<Control>().ok())
                .is_some_and(|own| own.is_visible_in_tree())
        };
        let open = viewports.enumerate().filter(|(index, viewport)| *index == 0 || is_open(viewport));
        return open.filter_map(|(_, viewport)| SeenCamera::read(&viewport.upcast(), true)).collect();
    }
    node.get_viewport().map(|own| cameras_from(&own, render_layers)).unwrap_or_default()
}

/// The viewport of a node in a game, which stays the same while the node is in the tree.
pub fn game_viewport(node: &Gd<Node3D>) -> Option<Gd<Viewport>> {
    node.get_viewport().filter(|_| !Engine::singleton().is_editor_hint())
}

/// Whether a node on `render_layers` should have occluders. Godot's have no layers, so they would hide things behind a node that is not seen.
pub fn wants_occluders(viewport: &Gd<Viewport>, render_layers: u32) -> bool {
    viewport.is_using_occlusion_culling()
        && viewport.get_camera_3d().is_none_or(|camera| camera.get_cull_mask() & render_layers != 0)
}

/// [`cameras`], for a node that is in the viewport `own`.
pub fn cameras_from(own: &Gd<Viewport>, render_layers: u32) -> Vec<SeenCamera> {
    CACHE.with_borrow_mut(|cache| {
        let frame = scheduler::current_frame();
        let known = cache.take().zip(frame).and_then(|(known, frame)| known.updated(own, frame)).unwrap_or_else(|| {
            let (cameras, frame) = (cameras_in_world_of(own), frame.unwrap_or_default());
            Cache { viewport: own.instance_id(), cameras, read_in: frame, searched_in: frame }
        });
        let all = &known.cameras;
        let sees = |camera: &&SeenCamera| camera.cull_mask & render_layers != 0;
        let mut seeing: Vec<_> = all.iter().filter(sees).take(MOST_CAMERAS).copied().collect();
        seeing.extend(all.first().filter(|camera| seeing.is_empty() && camera.is_in_own_viewport));
        *cache = frame.map(|_| known);
        seeing
    })
}

fn cameras_in_world_of(own: &Gd<Viewport>) -> Vec<SeenCamera> {
    // Godot keeps every viewport that is in the tree in this group.
    let all = own.get_tree().get_nodes_in_group("_viewports");
    let others = all.iter_shared().filter(|other| other.instance_id() != own.instance_id());
    let others = others.filter_map(|other| other.try_cast::<Viewport>().ok()).filter_map(|other| {
        SeenCamera::read(&other, false).filter(|_| is_rendered(&other) && other.find_world_3d() == own.find_world_3d())
    });
    SeenCamera::read(own, true).into_iter().chain(others).collect()
}

fn is_rendered(viewport: &Gd<Viewport>) -> bool {
    !viewport.is_3d_disabled()
        && match viewport.clone().try_cast::<SubViewport>() {
            Ok(viewport) => viewport.get_update_mode() != UpdateMode::DISABLED,
            Err(other) => other.try_cast::<Window>().is_ok_and(|window| window.is_visible()),
        }
}

/// [`cameras`], or none while nothing is drawn.
pub fn drawn_cameras(node: &Gd<Node3D>, render_layers: u32) -> Vec<SeenCamera> {
    if scheduler::is_drawing() { cameras(node, render_layers) } else { Vec::new() }
}

/// `cameras` in the space of a node.
pub fn views(cameras: &[SeenCamera], anchor: &Anchor) -> Vec<CameraView> {
    let view = |camera: &SeenCamera| {
        let (Transform3D { basis, origin }, [x_scale, y_scale]) = (anchor.to_local * camera.transform, camera.scales);
        let depth = basis.col_c() * -camera.orthogonal_far.unwrap_or_default();
        let [origin, right, up, depth] =
            [origin, basis.col_a() / x_scale, basis.col_b() / y_scale, depth].map(|own| convert::vec3(own).as_dvec3());
        if camera.orthogonal_far.is_some() && (origin + right + up + depth).is_finite() {
            return Some(CameraView::Orthogonal(
                camera.id.to_i64() as u64,
                OrthogonalView { origin, right, up, depth },
            ));
        }
        origin.is_finite().then(|| CameraView::Perspective(Camera::perspective(origin, y_scale)))
    };
    cameras.iter().filter_map(view).collect()
}
