//! Keeps a list of every omni and spot light in the scene tree.
//!
//! Godot signals when a node is added, but not when another node moves, so lamps are polled, a bounded number in each frame.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use godot::classes::light_3d::Param;
use godot::classes::{DisplayServer, Engine, Light3D, ProjectSettings, RenderingServer, SpotLight3D};
use godot::prelude::*;
use strewn_geometry::Aabb;
use strewn_geometry::lamps::Lamp;
use strewn_runtime::ChangeLog;

use crate::convert;

/// The most lamps that are polled in one frame.
const POLLS_A_FRAME: usize = 128;
/// The same where a mesh instance has no limit, so that only lamps with shadows matter.
const SHADOW_POLLS_A_FRAME: usize = 24;
/// The most changes that are remembered. A reader that is further behind reads every lamp again.
const MOST_CHANGES: usize = 512;

/// How many lamps the renderer in use can draw.
#[derive(Clone, Copy)]
pub struct LampLimits {
    /// The most omni lights, and the most spot lights, on one mesh instance. None if there is no such limit.
    pub per_instance: Option<usize>,
    /// The most omni lights in one picture.
    pub per_picture: usize,
}

impl LampLimits {
    pub fn get() -> Self {
        static LIMITS: OnceLock<LampLimits> = OnceLock::new();
        *LIMITS.get_or_init(|| {
            let setting = |name: &str| {
                let value = ProjectSettings::singleton().get_setting_with_override(&format!("rendering/limits/{name}"));
                value.try_to_relaxed::<i64>().unwrap_or_default().max(1) as usize
            };
            let (per_instance, per_picture) =
                match RenderingServer::singleton().get_current_rendering_method().to_string().as_str() {
                    _ if DisplayServer::singleton().get_name() == "headless" => (None, usize::MAX),
                    "mobile" => (Some(8), 256),
                    "gl_compatibility" => {
                        (Some(setting("opengl/max_lights_per_object")), setting("opengl/max_renderable_lights"))
                    }
                    _ => (None, setting("cluster_builder/max_clustered_elements")),
                };
            Self { per_instance, per_picture }
        })
    }
}

/// A light node in the tree.
struct KnownLight {
    scenario: Rid,
    /// None while it is hidden, or does not matter.
    lamp: Option<Lamp>,
}

pub struct LampRegistry {
    is_listening: bool,
    known: BTreeMap<InstanceId, KnownLight>,
    /// Lights that have entered the tree, and have not been read yet.
    added: Vec<InstanceId>,
    polled_in: u64,
    last_polled: Option<InstanceId>,
    /// The global boxes that lamps have lately left or taken.
    changes: ChangeLog<Aabb>,
}

fn locked() -> MutexGuard<'static, LampRegistry> {
    static REGISTRY: Mutex<LampRegistry> = Mutex::new(LampRegistry {
        is_listening: false,
        known: BTreeMap::new(),
        added: Vec::new(),
        polled_in: 0,
        last_polled: None,
        changes: ChangeLog::new(),
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lamp_id(node: Gd<Node>) -> Option<InstanceId> {
    let light = node.try_cast::<Light3D>().ok()?;
    (light.is_class("OmniLight3D") || light.is_class("SpotLight3D")).then(|| light.instance_id())
}

fn read_lamp(light: &Gd<Light3D>) -> Option<Lamp> {
    let has_shadows = light.has_shadow();
    let matters = (has_shadows || LampLimits::get().per_instance.is_some()) && light.is_visible_in_tree();
    let bounds = convert::bounds(matters.then(|| light.get_global_transform() * light.get_aabb())?);
    let strength = light.get_param(Param::RANGE) * light.get_param(Param::ENERGY);
    (bounds.size().is_finite() && strength.is_finite()).then(|| Lamp {
        id: light.instance_id().to_i64() as u64,
        is_spot: light.clone().try_cast::<SpotLight3D>().is_ok(),
        has_shadows,
        bounds,
        strength,
    })
}

impl LampRegistry {
    /// The registry, brought up to date. Call it only on the main thread.
    pub fn current() -> MutexGuard<'static, Self> {
        let mut own = locked();
        if !own.is_listening {
            own.listen();
        }
        for id in std::mem::take(&mut own.added) {
            // It may have come from another world.
            own.replace(id, None);
            own.poll(id);
        }
        let frame = Engine::singleton().get_process_frames();
        if std::mem::replace(&mut own.polled_in, frame) != frame {
            let most = if LampLimits::get().per_instance.is_some() { POLLS_A_FRAME } else { SHADOW_POLLS_A_FRAME };
            for _ in 0..own.known.len().min(most) {
                let later =
                    own.known.range((own.last_polled.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded));
                own.last_polled = later.chain(&own.known).next().map(|(&id, _)| id);
                own.last_polled.into_iter().for_each(|id| own.poll(id));
            }
        }
        own
    }

    /// Has the lamps under `root` read at the next update, and not only when their turn to be polled comes.
    pub fn read_again(root: &Gd<Node3D>) {
        locked().added.extend(root.get_children().iter_shared().filter_map(lamp_id));
    }

    fn listen(&mut self) {
        let Some(mut tree) = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok())
        else {
            return;
        };
        let note = |arguments: &[&Variant]| {
            let id = arguments.first().and_then(|node| lamp_id(node.try_to().ok()?));
            id.into_iter().for_each(|id| locked().added.push(id));
        };
        tree.call("connect", vslice!["node_added", Callable::from_sync_fn("strewn_node_added", note)]);
        let lights = tree.get_root().map(|root| root.find_children_ex("*").type_("Light3D").owned(false).done());
        self.added.extend(lights.iter().flat_map(Array::iter_shared).filter_map(lamp_id));
        self.is_listening = true;
    }

    fn poll(&mut self, id: InstanceId) {
        let light = Gd::<Light3D>::try_from_instance_id(id).ok().filter(|light| light.is_inside_tree());
        let new = light.and_then(|light| {
            let known = self.known.get(&id).map(|known| known.scenario);
            let scenario = known.or_else(|| Some(light.get_world_3d()?.get_scenario()))?;
            Some(KnownLight { scenario, lamp: read_lamp(&light) })
        });
        self.replace(id, new);
    }

    fn replace(&mut self, id: InstanceId, new: Option<KnownLight>) {
        let state = |known: Option<&KnownLight>| known?.lamp.map(|lamp| (lamp.bounds, lamp.has_shadows));
        let [before, after] = [state(self.known.get(&id)), state(new.as_ref())];
        match new {
            Some(new) => self.known.insert(id, new),
            None => self.known.remove(&id),
        };
        for (bounds, _) in [before, after].into_iter().flatten().filter(|_| before != after) {
            self.changes.push(bounds, MOST_CHANGES);
        }
    }

    /// Grows with each change to any lamp's box.
    pub fn revision(&self) -> u64 {
        self.changes.revision()
    }

    /// Whether any lamp may have come to the global box `region`, left it or moved in it since that revision.
    pub fn has_changed(&self, since: u64, region: Aabb) -> bool {
        self.changes.since(since).is_none_or(|mut changes| changes.any(|bounds| bounds.touches(region)))
    }

    /// The visible lamps of one world that touch the global box `region`, in order of id.
    pub fn lamps(&self, scenario: Rid, region: Aabb) -> Vec<Lamp> {
        let in_world = self.known.values().filter(|known| known.scenario == scenario);
        in_world.filter_map(|known| known.lamp).filter(|lamp| lamp.bounds.touches(region)).collect()
    }
}
