//! What a scatter's batches cost: a list of them for the trial, and the editor's warning about rules that cost too much.

use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use strewn_scatter::batching::{FLOATS_PER_INSTANCE, Load, Role, Span, Summary, worst_load};

use super::StrewnScatter3D;
use crate::convert;
use crate::nodes::viewers;

/// The worst that the editor's camera has seen since the rules or the budget last changed.
#[derive(Default)]
pub struct Overruns {
    /// For draw calls and for triangles: the figure, and its warning.
    worst: [Option<(usize, String)>; 2],
    /// The view has been weighed since it came to rest.
    is_weighed: bool,
}

impl Overruns {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.worst.iter().flatten().map(|(_, warning)| warning.clone())
    }
}

/// What one kind of overrun is counted in, and how to mend it.
struct Measure {
    cost: fn(&Load) -> usize,
    property: &'static str,
    advice: &'static str,
    text: fn(usize) -> String,
}

const MEASURES: [Measure; 2] = [
    Measure {
        cost: |load| load.draw_calls,
        property: "budget_draw_calls",
        advice: "Give it fewer variants, set its far_variants to 1, or turn its shadows off",
        text: |count| format!("{count} draw calls"),
    },
    Measure {
        cost: |load| load.triangles,
        property: "budget_million_triangles",
        advice: "Lower its pieces' budgets or chances, or shorten its view_distance",
        text: |count| format!("{:.2} million triangles", count as f64 / 1e6),
    },
];

#[godot_api(secondary)]
impl StrewnScatter3D {
    /// One dictionary for each batch that is shown, for profiling. It reads them back from the video card, which is slow.
    ///
    /// Each has its `layer`'s name, the nearest `ring` that it draws from, its `level`, a number for its `variant`, whether
    /// it is `seen`, `casts` shadows and is a `cutout`, the `triangles` in its mesh, its `instances`, and how many of those
    /// are `showing` and not collapsed. `instance` and `multimesh` are its RIDs, which last until the node's next frame.
    #[func]
    fn get_batches(&self) -> Array<VarDictionary> {
        let describe = |(batch, [instance, multimesh]): (&Summary, [Rid; 2])| {
            vdict! {
                "layer" => self.layer_name(batch.layer),
                "ring" => batch.ring,
                "level" => batch.level as i64,
                "variant" => batch.variant as i64,
                "seen" => batch.role != Role::Shadow,
                "casts" => batch.role != Role::Seen,
                "cutout" => batch.is_cutout,
                "triangles" => batch.triangles as i64,
                "instances" => batch.instances as i64,
                "showing" => self.showing(batch, multimesh) as i64,
                "instance" => instance,
                "multimesh" => multimesh,
            }
        };
        self.driver.servers.drawing.batches().map(describe).collect()
    }
}

impl StrewnScatter3D {
    fn layer_name(&self, key: u8) -> &str {
        let mut layers = self.placer.iter().flat_map(|placer| placer.layers());
        layers.find(|layer| layer.key == key).map_or("", |layer| &layer.name)
    }

    fn showing(&self, batch: &Summary, multimesh: Rid) -> usize {
        let (eye, basis) = (self.driver.local_eye().unwrap_or_default(), self.driver.servers.anchor().transform.basis);
        let eye = convert::vector3((eye - batch.origin).as_vec3());
        let shows = |floats: &&[f32]| {
            let distance = (basis * (Vector3::new(floats[3], floats[7], floats[11]) - eye)).length();
            Span { near: floats[16], far: floats[17], end: floats[18] }.shows(distance)
        };
        let buffer = RenderingServer::singleton().multimesh_get_buffer(multimesh);
        buffer.as_slice().chunks(FLOATS_PER_INSTANCE).take(batch.instances).filter(shows).count()
    }

    /// In the editor, each time that the view comes to rest, estimates what it costs.
    pub(super) fn weigh_the_view(&mut self) {
        let was_weighed = std::mem::replace(&mut self.overruns.is_weighed, self.driver.is_at_rest());
        if was_weighed || !self.overruns.is_weighed || !Engine::singleton().is_editor_hint() {
            return;
        }
        let Some(eye) = self.driver.local_eye() else { return };
        let budgets = [self.budget_draw_calls as usize, (self.budget_million_triangles * 1e6) as usize];
        for (index, (measure, budget)) in
            MEASURES.iter().zip(budgets).enumerate().filter(|(_, (_, budget))| *budget > 0)
        {
            let batches = self.driver.servers.drawing.batches().map(|(batch, _)| batch);
            let layers =
                worst_load(batches, eye, viewers::scale_of(&self.driver.servers.anchor().transform), measure.cost);
            let total: usize = layers.values().map(measure.cost).sum();
            let Some((&key, most)) = layers.iter().max_by_key(|(_, load)| (measure.cost)(load)) else { continue };
            if total > self.overruns.worst[index].as_ref().map_or(budget, |(worst, _)| *worst) {
                let Measure { cost, property, advice, text } = measure;
                let warning = format!(
                    "Seen from ({:.0}, {:.0}), the rules need about {} with the sun's shadows, and {property} allows {}. \
                     The layer \"{}\" takes {}. {advice}.",
                    eye.x,
                    eye.z,
                    text(total),
                    text(budget),
                    self.layer_name(key),
                    text(cost(most)),
                );
                self.overruns.worst[index] = Some((total, warning));
            }
        }
    }
}
