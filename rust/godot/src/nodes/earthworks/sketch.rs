//! A road, a river or a pad in its own node's space, and what the nodes that have one share.

use glam::{DVec2, Vec2};
use godot::classes::Path3D;
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use strewn_scatter::place::KeepOut;
use strewn_scatter::terrain::earthworks::{Bezier, Design, Pad, PadKind, RoadStyle};

use super::dragged_point;
use crate::convert;
use crate::nodes::curve_segments::controls_of;
use crate::nodes::problems::Problems;
use crate::nodes::viewers::scale_of;
use crate::nodes::{GroundSampler, place_of, registry};
use crate::threads::UserClass;

/// For each segment of a curve: its start, two control points and its end.
pub type Controls = Vec<[Vector3; 4]>;

#[derive(Clone, PartialEq)]
pub enum Sketch {
    Road(Controls, RoadStyle),
    River(Controls, f32),
    Lake(Controls),
    Pad { transform: Transform3D, size: Vector2, bank: f32, kind: PadKind },
}

/// A node that reshapes the ground.
pub trait Sketches {
    fn sketches(&self) -> Vec<Sketch>;
}

impl Sketch {
    /// The curve of `path`, with any point that is being dragged.
    pub fn controls(path: &Gd<Path3D>) -> Controls {
        let Some(curve) = path.get_curve() else { return Controls::new() };
        let mut segments = controls_of(&curve);
        dragged_point::apply(path.instance_id(), &mut segments, curve.is_closed());
        segments.into_iter().map(|[from, out, into, to]| [from, from + out, to + into, to]).collect()
    }

    /// The same in the space that `transform` takes it to. It is rounded, so that it has the same bits on every system.
    pub fn design(&self, transform: Transform3D) -> Result<Design, String> {
        let flat = |at: Vector3| convert::ground_point(transform * at).map(KeepOut::rounded);
        let scaled = |metres: f32| KeepOut::rounded(f64::from(metres * scale_of(&transform))) as f32;
        let curve = |controls: &Controls| controls.iter().map(|own| own.map(flat)).collect::<Vec<Bezier>>();
        let design = match *self {
            Self::Road(ref controls, style) => {
                Design::Road(curve(controls), RoadStyle { width: scaled(style.width), ..style })
            }
            Self::River(ref controls, width) => Design::River(curve(controls), scaled(width)),
            Self::Lake(ref controls) => Design::Lake(curve(controls)),
            Self::Pad { transform: own, size, bank, kind } => {
                let Transform3D { basis, origin } = transform * own;
                let [x, z] = [basis.col_a(), basis.col_c()].map(convert::ground_point);
                let size = DVec2::new(x.length(), z.length()) * convert::dvec2(size);
                Design::Pad(Pad {
                    at: flat(own.origin),
                    axis: (x.normalize_or(DVec2::X) * 16.0).map(KeepOut::rounded).normalize(),
                    size: Vec2::from(size.to_array().map(|side| KeepOut::rounded(side) as f32)),
                    height: KeepOut::rounded(origin.y.into()) as f32,
                    bank: scaled(bank),
                    kind,
                })
            }
        };
        design.check().map(|()| design).map_err(|error| error.to_string())
    }
}

/// From the space of `from` to that of `to`, unless that is scaled to nothing. Moving an ancestor of both, as for a
/// floating origin, changes no bit of it.
pub fn relative_transform(from: &Gd<Node3D>, to: &Gd<Node3D>) -> Option<Transform3D> {
    let ancestors = |node: &Gd<Node3D>| -> Vec<Gd<Node3D>> {
        let parent = |own: &Gd<Node3D>| own.get_parent().filter(|_| !own.is_set_as_top_level())?.try_cast().ok();
        std::iter::successors(Some(node.clone()), parent).collect()
    };
    let (from, to) = (ancestors(from), ancestors(to));
    let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
    let [from, to] = [from, to].map(|chain| {
        chain[..chain.len() - shared].iter().fold(Transform3D::IDENTITY, |inner, own| own.get_transform() * inner)
    });
    Some(to)
        .filter(|to| to.basis.determinant().is_normal())
        .map(|to| to.affine_inverse() * from)
        .filter(Transform3D::is_finite)
}

/// What is wrong with the sketches of `node`, which must not be borrowed, since its ground may read it.
pub fn problems_of(node: &Gd<Node3D>, sketches: &[Sketch]) -> Vec<String> {
    let ground = GroundSampler::nearest(node.clone().upcast());
    let space = ground.as_ref().and_then(|ground| relative_transform(node, &ground.node()?));
    let extent = ground.filter(|_| space.is_some()).map(|ground| ground.terrain().extent());
    let check = |sketch: &Sketch| match sketch.design(space.unwrap_or_else(|| place_of(node))) {
        Ok(design) => extent.filter(|&extent| !design.may_touch(extent)).map(|_| "it is off the terrain".to_owned()),
        Err(error) => Some(error),
    };
    sketches.iter().filter_map(check).map(|error| format!("It does nothing: {error}.")).collect()
}

/// Keeps a node in the registry, and reports its problems.
#[derive(Default)]
pub struct Registration {
    is_listening: bool,
    pub problems: Problems,
}

impl Registration {
    /// For a notification that the registry handles. `node` must not be borrowed, unless through its `base_mut`.
    pub fn notified(what: Notification, node: &mut Gd<Node3D>) {
        registry::notified(what, node);
        crate::scheduler::wake(node.instance_id());
    }

    /// Has an edit to the curve of `path` count as one to the node.
    pub fn listen(&mut self, path: &mut Gd<Path3D>) {
        if !std::mem::replace(&mut self.is_listening, true) {
            let id = path.instance_id();
            path.call(
                "connect",
                vslice!["curve_changed", Callable::from_sync_fn("strewn_curve", move |_| Self::edited(id))],
            );
        }
    }

    /// Has every land read the node again, and the node take a turn.
    pub fn edited(id: InstanceId) {
        registry::touch(id);
        crate::scheduler::wake(id);
    }

    /// Reports the problems of a node that has no other work, and lets it sleep until the next edit.
    pub fn report<T: Sketches + UserClass + Inherits<Node3D>>(mut this: Gd<T>, own: fn(&mut T) -> &mut Self) {
        let (node, sketches) = (this.clone().upcast(), this.bind().sketches());
        let problems = problems_of(&node, &sketches);
        own(&mut this.bind_mut()).problems.report(&node, &problems);
        crate::scheduler::sleep(node.instance_id());
    }
}
