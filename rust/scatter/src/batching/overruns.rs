//! The editor's warnings about rules that need too many draw calls or triangles.

use glam::DVec3;

use super::{DrawCost, Summary, worst_case_cost};

/// The worst that has been seen since the rules or the budget last changed.
#[derive(Default)]
pub struct Overruns {
    /// For draw calls and for triangles: the figure, and its warning.
    worst: [Option<(usize, String)>; 2],
}

impl Overruns {
    /// One for each budget that has been exceeded.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.worst.iter().flatten().map(|(_, warning)| warning.clone())
    }

    /// Estimates what `batches` cost from `eye`, in a node with that `scale`. `budgets` are draw calls and triangles, and 0 is no
    /// limit. `layer_name` names the layer with a key.
    pub fn check<'a>(
        &mut self,
        batches: &[&Summary],
        (eye, scale): (DVec3, f32),
        budgets: [usize; 2],
        layer_name: impl Fn(u8) -> &'a str,
    ) {
        for ((Measure { cost, property, advice, text }, budget), worst) in
            MEASURES.iter().zip(budgets).zip(&mut self.worst)
        {
            let layers = worst_case_cost(batches.iter().copied(), eye, scale, *cost);
            let total: usize = layers.values().map(cost).sum();
            let Some((&key, most)) = layers.iter().max_by_key(|(_, load)| cost(load)) else { continue };
            if budget > 0 && total > worst.as_ref().map_or(budget, |(worst, _)| *worst) {
                let warning = format!(
                    "Seen from ({:.0}, {:.0}), the rules need about {} with the sun's shadows, and {property} allows {}. \
                     The layer \"{}\" takes {}. {advice}.",
                    eye.x,
                    eye.z,
                    text(total),
                    text(budget),
                    layer_name(key),
                    text(cost(most)),
                );
                *worst = Some((total, warning));
            }
        }
    }
}

/// What one kind of overrun is counted in, and how to mend it.
struct Measure {
    cost: fn(&DrawCost) -> usize,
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
