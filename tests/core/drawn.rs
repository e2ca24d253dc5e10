//! Streams a world onto a fake stage, and says what a renderer would make of its batches.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3, Vec3Swizzles};
use strewn_scatter::batching::Lens;
use strewn_scatter::batching::{Batch, FLOATS_PER_INSTANCE, Role, Span};
use strewn_scatter::parts::{Part, body_track, layer_tracks};
use strewn_scatter::place::Placer;
use strewn_scatter::stream::{Follows, Rings, Source};

use crate::fake_backend::Rig;

/// With no threads, jobs are run after each frame.
pub fn rig_for(world: &Arc<Placer>, rings: &Rings, lens: Lens, threads: usize) -> Rig<Part> {
    let mut rig = Rig::new(threads, 1e9);
    rig.jobs_a_frame = if threads == 0 { usize::MAX } else { 0 };
    rig.streamer.set_lens(lens);
    rig.streamer.set_tracks(Follows::Cameras, layer_tracks(world, rings, 1.0, None, false));
    rig.streamer.set_tracks(Follows::Sources, vec![body_track(world)]);
    rig
}

/// Settled at the last stop of `route`, after one frame at each.
pub fn streamed(world: &Arc<Placer>, rings: &Rings, lens: Lens, threads: usize, route: &[DVec3]) -> Rig<Part> {
    let mut rig = rig_for(world, rings, lens, threads);
    for &stop in route {
        rig.viewers.cameras = vec![stop.into()];
        rig.viewers.sources = [(0, Source { at: stop.xz(), reach: 40.0 })].into();
        rig.frame();
    }
    rig.settle();
    rig
}

pub fn batches(rig: &Rig<Part>) -> impl Iterator<Item = &Batch> {
    rig.shown().filter_map(|part| if let Part::Batch(batch) = part { Some(batch) } else { None })
}

pub fn instances(batch: &Batch) -> impl Iterator<Item = (Affine3A, Span)> {
    batch.buffer.chunks(FLOATS_PER_INSTANCE).map(|floats| {
        let columns = std::array::from_fn(|index| floats[index % 3 * 4 + index / 3]);
        (Affine3A::from_cols_array(&columns), Span { near: floats[16], far: floats[17], end: floats[18] })
    })
}

/// How one piece looks from somewhere.
#[derive(Debug, Default, PartialEq)]
pub struct Look {
    /// The levels that both its batches and the shader would draw,
    pub seen: Vec<usize>,
    /// and those that would cast.
    pub casting: Vec<usize>,
    pub is_in_range: bool,
}

/// Each piece that a batch holds, by its x and z, as it looks from `eye`.
pub fn looks(rig: &Rig<Part>, eye: DVec3, lens: Lens) -> Vec<([f64; 2], Look)> {
    let mut pieces = BTreeMap::<[i64; 2], Vec<([f64; 2], Look)>>::new();
    for batch in batches(rig) {
        let away = |local: Vec3| (batch.origin + local.as_dvec3()).distance(eye) as f32 * lens.node_scale;
        let submitted = (batch.visible[0]..batch.visible[1]).contains(&away(batch.bounds.centre()));
        for (transform, span) in instances(batch) {
            let (pivot, distance) =
                ((batch.origin + transform.translation.as_dvec3()).xz(), away(transform.translation.into()));
            // Batches have different origins, so a piece's place differs a little between them.
            let squares = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
                .map(|way| (pivot + glam::DVec2::from(way) * 1e-3).floor());
            let squares = squares.map(|square| square.to_array().map(|number| number as i64));
            let is_same = |(at, _): &([f64; 2], Look)| pivot.distance((*at).into()) < 1e-3;
            let known =
                squares.into_iter().find(|square| pieces.get(square).is_some_and(|all| all.iter().any(is_same)));
            let all = pieces.entry(known.unwrap_or(squares[0])).or_default();
            let index = all.iter().position(is_same).unwrap_or(all.len());
            all.resize_with(all.len().max(index + 1), || (pivot.into(), Look::default()));
            let (look, shows) = (&mut all[index].1, submitted && span.shows(distance));
            look.seen.extend((shows && batch.role != Role::Shadow).then_some(batch.level));
            look.casting.extend((shows && batch.role != Role::Seen).then_some(batch.level));
            look.is_in_range = distance < span.end;
        }
    }
    pieces.into_values().flatten().collect()
}
