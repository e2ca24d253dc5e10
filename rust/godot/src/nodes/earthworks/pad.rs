//! `StrewnPad3D`.

use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_macros::{properties, thread_guard};
use strewn_scatter::limits;
use strewn_scatter::terrain::earthworks::PadKind;

use super::sketch::{Registration, Sketch, Sketches};
use crate::nodes::registry;
use crate::scheduler;

/// Levels a rectangle of ground to its own height, for a building, or cuts a hole for a cave or a cellar.
///
/// It acts on every terrain in its world, and clears the scatter. It changes no source file.
/// On a Terrain3D, meshes or ruins it only clears the scatter, and moves no ground. For a Terrain3D, select its scatter and press
/// Write Heights.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StrewnPad3D {
    /// Its size in X and Z.
    #[property(default = Vector2::new(10.0, 10.0), range = limits::PAD_SIZE, step = 0.01, hide_slider, suffix = "m")]
    size: Vector2,

    /// The widest that the slope from its edge to the ground round it is. A small cut or fill needs less.
    #[property(default = 8.0, range = limits::PAD_BANK, step = 0.01, suffix = "m")]
    bank: f64,

    /// What it does: one of the `MODE_` constants.
    #[property(choices = [Level, Hole, Field])]
    mode: i64,

    /// While this is off, it does nothing.
    #[property(default = true)]
    enabled: bool,

    registration: Registration,
    base: Base<Node3D>,
}

#[thread_guard]
#[godot_api]
impl StrewnPad3D {
    /// Levels the ground to the pad's height.
    #[constant]
    const MODE_LEVEL: i64 = 0;
    /// Removes the ground and its collision, to within about a metre of its edge.
    #[constant]
    const MODE_HOLE: i64 = 1;
    /// Turns the ground to tilled soil, and keeps its height.
    #[constant]
    const MODE_FIELD: i64 = 2;
}

#[godot_api]
impl INode3D for StrewnPad3D {
    fn on_notification(&mut self, what: Notification) {
        if scheduler::handles(what) {
            scheduler::notified(what, &self.to_gd(), |this, _| Registration::report(this, |own| &mut own.registration));
        }
        if registry::handles(what) {
            Registration::notified(what, &mut self.base_mut());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.registration.problems.warnings(&self.base())
    }
}

impl StrewnPad3D {
    fn edited(&mut self, _property: &str) {
        Registration::edited(self.base().instance_id());
        self.base_mut().update_gizmos();
    }

    /// A new one that levels `bounds`, which are in its parent's space, to a `height`.
    pub fn under(bounds: Aabb, height: f32) -> Gd<Node3D> {
        let mut pad = Self::new_alloc();
        let side = |side: f32| side.clamp(limits::PAD_SIZE.min as f32 + 0.1, limits::PAD_SIZE.max as f32);
        pad.bind_mut().size = Vector2::new(side(bounds.size.x), side(bounds.size.z));
        pad.set_position(Vector3 { y: height, ..bounds.center() });
        pad.upcast()
    }

    /// The ends of lines along its edge, in its own space.
    pub fn outline(&self) -> PackedVector3Array {
        let corner = |index: usize| {
            let (x, z) = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)][index % 4];
            Vector3::new(x * self.size.x, 0.0, z * self.size.y)
        };
        (0..4).flat_map(|side| [corner(side), corner(side + 1)]).collect()
    }
}

#[godot_dyn]
impl Sketches for StrewnPad3D {
    fn sketches(&self) -> Vec<Sketch> {
        let kind = [PadKind::Level, PadKind::Hole, PadKind::Field][self.mode as usize];
        let pad = Sketch::Pad { transform: Transform3D::IDENTITY, size: self.size, bank: self.bank as f32, kind };
        self.enabled.then_some(pad).into_iter().collect()
    }
}
