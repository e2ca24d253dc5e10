//! What a scatter's batches cost: a list of them for the trial, and the editor's warning about rules that cost too much.

use std::collections::BTreeMap;

use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_scatter::batching::{FLOATS_PER_INSTANCE, Role, Span, Summary};
use strewn_scatter::invalidation::ScatterState;

use super::StrewnScatter3D;
use crate::convert;
use crate::nodes::viewers;

#[thread_guard]
#[godot_api(secondary)]
impl StrewnScatter3D {
    /// One dictionary for each batch that is shown, for profiling. It reads them back from the video card, which is slow.
    ///
    /// Each has its `layer`'s name, the nearest `ring` that it draws from, its `level`, a number for its `variant`, whether
    /// it is `seen`, `casts` shadows and is a `cutout` or an `impostor`, the `triangles` in its mesh, its `instances`, and how many of those
    /// are `showing` and not collapsed. `instance` and `multimesh` are its RIDs, which last until the node's next frame.
    /// Its `material` is null if its mesh has its own.
    #[func]
    fn get_batches(&self) -> Array<VarDictionary> {
        let describe = |(batch, [instance, multimesh]): (&Summary, [Rid; 2])| {
            vdict! {
                "layer" => layer_name(&self.state, batch.layer),
                "ring" => batch.ring,
                "level" => batch.level as i64,
                "variant" => batch.variant as i64,
                "seen" => batch.role != Role::Shadow,
                "casts" => batch.role != Role::Seen,
                "impostor" => batch.is_impostor,
                "cutout" => batch.is_cutout,
                "triangles" => batch.triangles as i64,
                "instances" => batch.instances as i64,
                "showing" => self.showing(batch, multimesh) as i64,
                "instance" => instance,
                "multimesh" => multimesh,
                "material" => &self.driver.servers.drawing.material_of(instance).to_variant(),
            }
        };
        self.driver.servers.drawing.batches().map(describe).collect()
    }
}

impl StrewnScatter3D {
    fn showing(&self, batch: &Summary, multimesh: Rid) -> usize {
        let (eye, basis) = (self.driver.local_eye().unwrap_or_default(), self.driver.servers.anchor().transform.basis);
        let eye = convert::vector3((eye - batch.origin).as_vec3());
        let shows = |floats: &&[f32]| {
            let distance = (basis * (Vector3::new(floats[3], floats[7], floats[11]) - eye)).length();
            Span { near: floats[16], far: floats[17], end: floats[18] }.is_drawn(distance)
        };
        let buffer = RenderingServer::singleton().multimesh_get_buffer(multimesh);
        buffer.as_slice().chunks(FLOATS_PER_INSTANCE).take(batch.instances).filter(shows).count()
    }

    /// The pieces, draw calls and triangles of each rule, by the keys of its layer and itself, for its first camera if that looks
    /// `toward` a global direction. A rule key of 0 is the whole layer.
    pub fn costs(&self, toward: Vector3) -> BTreeMap<[u32; 2], [usize; 3]> {
        let mut all = BTreeMap::<_, [usize; 3]>::new();
        for ((layer, rule), count) in self.driver.streamer.pieces_by_rule() {
            [rule, 0].into_iter().for_each(|rule| all.entry([layer.into(), rule]).or_default()[0] += count);
        }
        for ((layer, rule), cost) in self.driver.costs(self.driver.servers.drawing.summaries(), toward) {
            all.entry([layer.into(), rule.unwrap_or(0)]).or_default()[1..]
                .copy_from_slice(&[cost.draw_calls, cost.triangles]);
        }
        all
    }

    /// In the editor, estimates what the view costs each time that it settles.
    pub(super) fn check_budgets(&mut self) {
        let was_at_rest = std::mem::replace(&mut self.was_at_rest, self.driver.is_at_rest());
        let is_due = !was_at_rest && self.was_at_rest && Engine::singleton().is_editor_hint();
        let Some(eye) = self.driver.local_eye().filter(|_| is_due) else { return };
        let budgets = [self.budget_draw_calls as usize, (self.budget_million_triangles * 1e6) as usize];
        let batches: Vec<_> = self.driver.servers.drawing.batches().map(|(batch, _)| batch).collect();
        let scale = viewers::scale_of(&self.driver.servers.anchor().transform);
        self.overruns.check(&batches, (eye, scale), budgets, |key| layer_name(&self.state, key));
    }
}

fn layer_name(state: &ScatterState, key: u8) -> &str {
    let mut layers = state.placer().into_iter().flat_map(|placer| placer.layers());
    layers.find(|layer| layer.key == key).map_or("", |layer| &layer.name)
}
