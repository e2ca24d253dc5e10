//! Picks the LODs that each instance needs, for all cameras at once.
//!
//! At each LOD boundary, a camera is surely inside, surely outside, or may cross before the next rebuild. If all cameras are on
//! one side, the instance gets only that side's LOD, at every distance. Otherwise it gets both, and the shader picks by the
//! distance from whichever camera is being rendered. So an instance shows one LOD from anywhere, or two while they dissolve.
//!
//! The shader cannot tell cameras apart. So where they disagree on a boundary's distance, the finer choice wins.

use glam::{Vec3, Vec3Swizzles};

use super::anchors::{CameraAnchors, LodAnchors, margin_at};
use super::batch::{DISSOLVE_FROM, FOREVER, to_half};
use super::{InstanceGroup, Lens, LodDraw, MAX_LEVELS, PackedInstance, Span};
use crate::camera::{Camera, Projection};

/// One camera's anchors, relative to one group.
enum Observer {
    Perspective { places: [Vec3; MAX_LEVELS], margins: [f32; MAX_LEVELS], zoom: f32 },
    Orthogonal { camera: Camera, place: Vec3, margin: f64 },
}

/// Where a camera is with respect to one LOD boundary of one instance.
enum Side {
    Outside,
    /// Inside wherever the shader is told that the boundary is.
    Always,
    /// With the boundary's distance in the node's metres.
    Inside(f32),
    Crossing(f32),
}

#[inline]
fn square(value: f32) -> f32 {
    value * value
}

impl Observer {
    fn new(anchors: &CameraAnchors, group: &InstanceGroup) -> Self {
        let camera = anchors.camera;
        match camera.projection {
            Projection::Perspective { zoom } => Self::Perspective {
                places: anchors.all.map(|anchor| (anchor.at - group.origin).as_vec3()),
                margins: std::array::from_fn(|band| {
                    if group.lods.overlaps_at(band) { anchors.all[band].margin as f32 } else { 0.0 }
                }),
                zoom,
            },
            Projection::Orthogonal { distance, .. } => {
                Self::Orthogonal { camera, place: (camera.at - group.origin).as_vec3(), margin: margin_at(distance) }
            }
        }
    }

    /// Whether `instance` may be within `distance` before the anchor of that `band` moves.
    #[inline]
    fn may_be_within(&self, instance: &PackedInstance, band: usize, distance: f32) -> bool {
        match self {
            Self::Perspective { places, margins, .. } => {
                instance.at.distance_squared(places[band]) < square(distance + margins[band])
            }
            Self::Orthogonal { camera, place, margin } => {
                camera.apparent(f64::from(instance.at.xz().distance(place.xz())) - margin) < distance.into()
            }
        }
    }

    /// `boundary` is before any zoom. The next LOD is needed from the share `overlap` of it.
    #[inline]
    fn side(&self, instance: &PackedInstance, band: usize, boundary: f32, overlap: f32) -> Side {
        let Self::Perspective { places, margins, zoom } = self else {
            return if self.may_be_within(instance, band, boundary) { Side::Always } else { Side::Outside };
        };
        let (boundary, squared) = (boundary * zoom, instance.at.distance_squared(places[band]));
        if boundary >= instance.end || squared < square((boundary * overlap - margins[band]).max(0.0)) {
            Side::Inside(boundary)
        } else if squared < square(boundary + margins[band]) {
            Side::Crossing(boundary)
        } else {
            Side::Outside
        }
    }
}

impl InstanceGroup {
    /// Whether any of its pieces may be in that `band` or a nearer one.
    pub(super) fn comes_within(&self, band: usize, anchors: &LodAnchors, lens: Lens) -> bool {
        let Some(reach) = self.lods.reaches.get(band).map(|reach| reach * self.lod_scales[1] * lens.lod_bias) else {
            return true;
        };
        anchors.0.iter().any(|CameraAnchors { camera, all, .. }| match camera.projection {
            Projection::Perspective { zoom } => {
                self.distances(all[band].at)[0] < reach * zoom + all[band].margin as f32 + 0.01
            }
            Projection::Orthogonal { distance, .. } => {
                camera.apparent(self.level_distance(camera.at) - margin_at(distance) - 0.01) < reach.into()
            }
        })
    }

    /// How many bands, from the nearest, hold all of its pieces.
    pub(super) fn bands_used(&self, anchors: &LodAnchors, lens: Lens) -> usize {
        let may_pass = |(band, reach): (usize, &f32)| {
            anchors.0.iter().any(|CameraAnchors { camera, all, .. }| {
                let Projection::Perspective { zoom } = camera.projection else { return true };
                let farthest = self.distances(all[band].at)[1] + all[band].margin as f32;
                farthest >= reach * self.lod_scales[0] * lens.lod_bias * zoom * (DISSOLVE_FROM - 0.01)
            })
        };
        self.lods.reaches.iter().enumerate().rposition(may_pass).map_or(1, |last| last + 2)
    }

    /// Calls `take` with each instance, the index of each draw that it needs and that starts within `bands`, and its span there.
    #[inline]
    pub(super) fn select<'a>(
        &'a self,
        anchors: &LodAnchors,
        lens: Lens,
        bands: usize,
        mut take: impl FnMut(&'a PackedInstance, usize, Span),
    ) {
        let observers: Vec<_> = anchors.0.iter().map(|own| Observer::new(own, self)).collect();
        let (reaches, mut seeing) = (&self.lods.reaches, Vec::with_capacity(observers.len()));
        for (index, instance) in self.instances.iter().enumerate() {
            seeing.clear();
            seeing.extend(observers.iter().filter(|own| own.may_be_within(instance, reaches.len(), instance.end)));
            if seeing.is_empty() {
                continue;
            }
            // Band `n` runs from edge `n` to the next, in world metres. No edge is past a later one, so bands never overlap.
            let mut edges = [0.0; MAX_LEVELS + 1];
            edges[reaches.len() + 1] = FOREVER;
            for (band, reach) in reaches.iter().enumerate().rev() {
                let Some(edge) = self.edge(&seeing, instance, band, reach * instance.lod_scale * lens.lod_bias) else {
                    break;
                };
                edges[band + 1] = to_half(edge * lens.node_scale).min(edges[band + 2]);
            }
            let never_fades = seeing.iter().any(|own| matches!(own, Observer::Orthogonal { .. }));
            let end = if never_fades { FOREVER } else { to_half(instance.end * lens.node_scale) };
            for (number, LodDraw { bands: [first, last], is_proxy, .. }) in self.lods.draws.iter().enumerate() {
                let span = Span { near: edges[*first], far: edges[last + 1], end };
                if span.near < span.far && *first < bands {
                    take(if *is_proxy { &self.proxies[index] } else { instance }, number, span);
                }
            }
        }
    }

    /// The distance at which the shader should leave that `band`. It is None if no camera can be inside.
    #[inline]
    fn edge(&self, seeing: &[&Observer], instance: &PackedInstance, band: usize, boundary: f32) -> Option<f32> {
        let overlap = if self.lods.overlaps_at(band) { DISSOLVE_FROM } else { 1.0 };
        let (mut edge, mut are_all_inside) = (0.0_f32, true);
        for observer in seeing {
            match observer.side(instance, band, boundary, overlap) {
                Side::Always => return Some(f32::INFINITY),
                Side::Inside(own) => edge = edge.max(own),
                Side::Crossing(own) => (edge, are_all_inside) = (edge.max(own), false),
                Side::Outside => are_all_inside = false,
            }
        }
        (edge > 0.0).then_some(if are_all_inside || !self.lods.overlaps_at(band) { f32::INFINITY } else { edge })
    }
}
