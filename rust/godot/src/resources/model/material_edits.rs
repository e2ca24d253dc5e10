//! Notices edits to the materials of models. Godot emits no signal for most of them.
//!
//! Before each frame is drawn, a game compares one material with what it last was, and the editor compares them all. A new
//! colour, number or texture goes straight to the copy, and to the impostor. Any other edit needs another shader, so the material is made to
//! emit `changed`, and its models are read again. If a material is not copied, its colours, numbers and textures only concern the impostor.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use godot::builtin::ColorChannelOrder;
use godot::classes::{Engine, Material, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use super::impostor::ImpostorSource;
use super::materials::stored_properties;
use crate::upload::season;
use crate::upload::standard::{COPIED, copy_uniforms};

/// A game compares the hundred properties that are not uniforms on one visit in this many.
const VISITS_BETWEEN_FULL_CHECKS: u32 = 16;

/// Some of a material's properties, with a hash of their values.
struct Snapshot {
    names: Vec<StringName>,
    hash: u64,
}

impl Snapshot {
    fn new(material: &Gd<Material>, names: Vec<String>) -> Self {
        let mut snapshot = Self { names: names.iter().map(StringName::from).collect(), hash: 0 };
        snapshot.update(material);
        snapshot
    }

    /// Returns whether any value has changed.
    fn update(&mut self, material: &Gd<Material>) -> bool {
        let mut hasher = DefaultHasher::new();
        self.names.iter().for_each(|name| hasher.write_u32(material.get(name).hash_u32()));
        std::mem::replace(&mut self.hash, hasher.finish()) != self.hash
    }
}

/// A property of a material that is used as it is. Games animate these, and an impostor is costly to render, so only an edit that has come to rest counts.
struct CustomUniform {
    name: StringName,
    hash: u32,
    edited_at: Option<Instant>,
    /// How long an edit must stay. In a game it doubles with each edit that counts.
    rest: Duration,
}

impl CustomUniform {
    const LONGEST_REST: Duration = Duration::from_secs(32);

    fn new(material: &Gd<Material>, name: &str) -> Self {
        Self {
            name: name.into(),
            hash: Self::hash_of(&material.get(name)),
            edited_at: None,
            rest: Duration::from_secs(1),
        }
    }

    /// A slow fade of a colour rests between its steps. Vectors are ignored, since they mostly say where something is.
    fn hash_of(value: &Variant) -> u32 {
        match value.get_type() {
            VariantType::COLOR => value.to::<Color>().to_u32(ColorChannelOrder::RGBA) & 0xfcfc_fcfc,
            VariantType::BOOL | VariantType::INT | VariantType::FLOAT | VariantType::OBJECT => value.hash_u32(),
            _ => 0,
        }
    }

    /// Returns whether an edit has just come to rest.
    fn update(&mut self, material: &Gd<Material>) -> bool {
        let hash = Self::hash_of(&material.get(&self.name));
        if std::mem::replace(&mut self.hash, hash) != hash {
            self.edited_at = Some(Instant::now());
        }
        let counts = self.edited_at.take_if(|at| at.elapsed() > self.rest).is_some();
        if counts && !Engine::singleton().is_editor_hint() {
            self.rest = (self.rest * 2).min(Self::LONGEST_REST);
        }
        counts
    }
}

/// The time of year that an impostor was rendered at.
struct ImpostorYear {
    shown: f32,
    rendered_at: Option<Instant>,
}

impl ImpostorYear {
    const STEP: f32 = 0.02;
    /// A fast year must not keep the video card rendering impostors.
    const LEAST_WAIT: Duration = Duration::from_secs(10);

    /// Returns whether it is due to be rendered again.
    fn update(&mut self) -> bool {
        let (now, has_waited) = (season::year(), self.rendered_at.is_none_or(|at| at.elapsed() > Self::LEAST_WAIT));
        let is_due = has_waited && (now - self.shown).abs() > Self::STEP;
        if is_due {
            *self = Self { shown: now, rendered_at: Some(Instant::now()) };
        }
        is_due
    }
}

struct WatchedMaterial {
    original: InstanceId,
    /// None if the material is used as it is.
    copy: Option<InstanceId>,
    impostor: Weak<ImpostorSource>,
    uniforms: Snapshot,
    features: Snapshot,
    custom: Vec<CustomUniform>,
    /// None unless its shader reads the time of year.
    year: Option<ImpostorYear>,
    visits: u32,
}

impl WatchedMaterial {
    fn is_used(&self) -> bool {
        self.copy.is_some_and(InstanceId::lookup_validity) || self.impostor.strong_count() > 0
    }
}

/// In the order of their next visits.
static FOLLOWED: Mutex<VecDeque<WatchedMaterial>> = Mutex::new(VecDeque::new());

thread_local! {
    /// What is connected to `frame_pre_draw`. Models are read, and frames drawn, only on the main thread.
    static HANDLER: std::cell::RefCell<Option<Callable>> = const { std::cell::RefCell::new(None) };
}

fn followed() -> MutexGuard<'static, VecDeque<WatchedMaterial>> {
    FOLLOWED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps `copy` and `impostor` like `original`, for as long as they exist.
pub fn follow(original: &Gd<Material>, copy: Option<&Gd<ShaderMaterial>>, impostor: Weak<ImpostorSource>) {
    let is_feature = |name: &String| !COPIED.contains(&name.as_str()) && !name.starts_with("resource_");
    let is_standard = original.is_class("BaseMaterial3D");
    let (features, values) = stored_properties(original).into_iter().partition(|name| is_standard && is_feature(name));
    let (uniforms, custom) = if copy.is_some() { (values, Vec::new()) } else { (Vec::new(), values) };
    let own = WatchedMaterial {
        original: original.instance_id(),
        copy: copy.map(Gd::instance_id),
        impostor,
        uniforms: Snapshot::new(original, uniforms),
        features: Snapshot::new(original, features),
        custom: custom.iter().map(|name| CustomUniform::new(original, name)).collect(),
        year: season::reads_year(original).then(|| ImpostorYear { shown: season::year(), rendered_at: None }),
        visits: 0,
    };
    let mut all = followed();
    // A headless game draws no frames, so freed copies are dropped here too, whenever the list is about to grow.
    if all.len() == all.capacity() {
        all.retain(WatchedMaterial::is_used);
    }
    all.push_back(own);
    HANDLER.with_borrow_mut(|handler| {
        handler.get_or_insert_with(|| {
            let handler = Callable::from_fn("strewn_material_edits", |_| visit());
            // By name, as in `Watch`.
            RenderingServer::singleton().call("connect", vslice!["frame_pre_draw", handler]);
            handler
        });
    });
}

fn visit() {
    let is_editor = Engine::singleton().is_editor_hint();
    let mut due = if is_editor { followed().len() } else { 1 };
    while due > 0 {
        let Some(mut own) = followed().pop_front() else { return };
        let original = Gd::<Material>::try_from_instance_id(own.original);
        let Some(mut original) = original.ok().filter(|_| own.is_used()) else { continue };
        let custom_edits = own.custom.iter_mut().filter_map(|uniform| uniform.update(&original).then_some(())).count();
        let year_has_moved = own.year.as_mut().is_some_and(ImpostorYear::update);
        if own.uniforms.update(&original) || custom_edits > 0 || year_has_moved {
            let copy = own.copy.and_then(|copy| Gd::try_from_instance_id(copy).ok());
            copy.into_iter().for_each(|mut copy| copy_uniforms(&original.clone().cast(), &mut copy));
            own.impostor.upgrade().iter().for_each(|impostor| impostor.read_materials());
        }
        (due, own.visits) = (due - 1, (own.visits + 1) % VISITS_BETWEEN_FULL_CHECKS);
        let needs_another_shader = (is_editor || own.visits == 0) && own.features.update(&original);
        followed().push_back(own);
        if needs_another_shader {
            original.emit_changed();
        }
    }
}

/// Before the library is unloaded.
pub fn stop() {
    followed().clear();
    HANDLER.take().iter().for_each(|handler| RenderingServer::singleton().disconnect("frame_pre_draw", handler));
}
