//! A keep-out's curve, cached by segment, so that moving one point of a long road costs only the two segments beside it.

use std::sync::Arc;

use godot::classes::Curve3D;
use godot::prelude::*;
use strewn_scatter::place::{KeepOut, take_unchanged};

/// The curve between two of its points.
struct Segment {
    /// The start, its out handle, the end's in handle, and the end.
    controls: [Vector3; 4],
    /// The tessellated line.
    points: Vec<Vector3>,
    is_finite: bool,
    area: Option<Arc<KeepOut>>,
}

/// What a segment's area depends on, apart from its points.
#[derive(PartialEq)]
pub struct AreaSettings {
    /// From the curve's space to the scatter's.
    pub transform: Transform3D,
    pub radius: f64,
    pub softness: f64,
    pub layers: Vec<String>,
    pub is_occupied: bool,
}

#[derive(Default)]
pub struct CurveSegments {
    segments: Vec<Segment>,
    /// What the cached areas were made with.
    settings: Option<AreaSettings>,
}

/// Gives the same points as tessellating the whole curve, since Godot does each segment by itself.
fn tessellate([start, start_out, end_in, end]: [Vector3; 4]) -> Vec<Vector3> {
    let mut curve = Curve3D::new_gd();
    curve.add_point_ex(start).out(start_out).done();
    curve.add_point_ex(end).in_(end_in).done();
    curve.tessellate_ex().tolerance_degrees(2.0).done().to_vec()
}

/// For each segment: its start, its out handle, its end's in handle, and its end.
pub fn controls_of(curve: &Gd<Curve3D>) -> Vec<[Vector3; 4]> {
    // The stored form gives every point in one call: its in handle, its out handle and its position.
    let data = curve.get("_data").try_to::<VarDictionary>().unwrap_or_default();
    let data = data.get_or_nil("points").try_to::<PackedVector3Array>().unwrap_or_default();
    match data.as_slice().as_chunks::<3>().0 {
        &[[.., only]] => vec![[only, Vector3::ZERO, Vector3::ZERO, only]],
        points => {
            let ends = points.iter().skip(1).chain(points.first().filter(|_| curve.is_closed()));
            points.iter().zip(ends).map(|(&[_, out, start], &[end_in, _, end])| [start, out, end_in, end]).collect()
        }
    }
}

impl CurveSegments {
    /// Tessellates the segments of `curve` that have changed.
    pub fn update(&mut self, curve: Option<Gd<Curve3D>>) {
        let all = curve.as_ref().map(controls_of).unwrap_or_default();
        let mut old: Vec<_> = self.segments.drain(..).map(Some).collect();
        self.segments.extend(all.iter().enumerate().map(|(index, &controls)| {
            let unchanged = take_unchanged(&mut old, [index, all.len()], |old| old.controls == controls);
            unchanged.unwrap_or_else(|| {
                let points = tessellate(controls);
                Segment { controls, is_finite: points.iter().all(|point| point.is_finite()), points, area: None }
            })
        }));
    }

    /// How many points the line has. None if any is not finite.
    pub fn point_count(&self) -> Option<usize> {
        self.segments.iter().try_fold(1, |count, own| own.is_finite.then(|| count + own.points.len() - 1))
    }

    /// The whole line.
    pub fn points(&self) -> Vec<Vector3> {
        let starts = self.segments.iter().flat_map(|segment| &segment.points[..segment.points.len() - 1]);
        starts.chain(self.segments.last().and_then(|last| last.points.last())).copied().collect()
    }

    /// A keep-out for each segment. Those that have not changed since the last call are the same objects.
    pub fn areas(&mut self, settings: AreaSettings) -> Vec<Arc<KeepOut>> {
        if self.settings.as_ref() != Some(&settings) {
            self.segments.iter_mut().for_each(|segment| segment.area = None);
        }
        let settings = &*self.settings.insert(settings);
        let area = |Segment { points, area, .. }: &mut Segment| {
            area.get_or_insert_with(|| settings.area(points, KeepOut::line)).clone()
        };
        self.segments.iter_mut().map(area).collect()
    }
}

impl AreaSettings {
    /// The keep-out that `shape` makes of the transformed `points` and the radius.
    pub fn area(&self, points: &[Vector3], shape: fn(&[glam::DVec2], f64) -> KeepOut) -> Arc<KeepOut> {
        let flat = |&point: &Vector3| crate::convert::ground_point(self.transform * point).map(KeepOut::rounded);
        let mut area = shape(&points.iter().map(flat).collect::<Vec<_>>(), self.radius);
        (area.softness, area.layers, area.is_occupied) = (self.softness, self.layers.clone(), self.is_occupied);
        Arc::new(area)
    }
}
