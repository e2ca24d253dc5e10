//! The keep-outs in a node's world, in that node's own space.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
use strewn_ground::surface::GRASS_LAYER;
use strewn_scatter::place::{KeepOut, KeepOutIndex, Placer};

use super::{StrewnKeepOut3D, StrewnPiece3D, place_of, registry};

/// These make their keep-outs as they build, which they do only in the tree.
const BUILDERS: [&str; 5] =
    ["StrewnFence3D", "StrewnInteriors3D", "StrewnRooms3D", "StrewnSettlement3D", "StrewnWalls3D"];

#[derive(Default)]
pub struct KeepOuts {
    reader: registry::Reader<false>,
    /// Only the nodes that clear some ground.
    by_node: BTreeMap<InstanceId, Vec<Arc<KeepOut>>>,
    index: KeepOutIndex,
}

/// The ground that `node` keeps clear, in the space that `inverse` takes global points to.
fn areas(node: Gd<Node3D>, inverse: Transform3D) -> Vec<Arc<KeepOut>> {
    match node.try_cast::<StrewnKeepOut3D>() {
        Ok(keep_out) => keep_out.bind().areas(inverse),
        Err(other) => {
            let piece = other.try_cast::<StrewnPiece3D>().ok();
            piece.and_then(|piece| piece.bind().area(inverse)).map(Arc::new).into_iter().collect()
        }
    }
}

impl KeepOuts {
    /// Out of the tree, only [`Self::update_detached`] changes them.
    pub fn are_outdated(&self, node: &Gd<Node3D>) -> bool {
        self.reader.is_outdated(node, self.by_node.is_empty())
    }

    /// Reads these nodes again for `node`, and returns the areas that have changed.
    fn reread(&mut self, node: &Gd<Node3D>, changes: registry::Changes) -> Vec<Arc<KeepOut>> {
        let transform = (!changes.is_empty()).then(|| place_of(node)).filter(|own| own.basis.determinant().is_normal());
        let reread = |(id, source): (InstanceId, Option<Gd<Node3D>>)| {
            let new = source.zip(transform).map(|(source, transform)| areas(source, transform.affine_inverse()));
            let mut areas = self.by_node.remove(&id).unwrap_or_default();
            let changed = self.index.replace(&mut areas, new.unwrap_or_default());
            self.by_node.extend((!areas.is_empty()).then_some((id, areas)));
            changed
        };
        changes.into_iter().flat_map(reread).collect()
    }

    /// Reads the keep-outs that have changed, and returns the areas whose cells must be rebuilt.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Vec<Arc<KeepOut>> {
        let changes = self.reader.changes(node, self.by_node.keys().copied());
        self.reread(node, changes)
    }

    /// The same for a node that is out of the tree. It reads those that share its topmost ancestor, and keeps those
    /// that it left behind in the tree.
    pub fn update_detached(&mut self, node: &Gd<Node3D>) -> Result<Vec<Arc<KeepOut>>, String> {
        let clears = |own: &Gd<Node3D>| own.get("keep_scatter_out") != false.to_variant();
        if let Some(builder) = registry::detached_neighbours(node, &BUILDERS).into_iter().find(clears) {
            return Err(format!(
                "the scatter is out of the scene tree, where the {} \"{}\" cannot clear its ground. Add the scene to the tree first",
                builder.get_class(),
                builder.get_name()
            ));
        }
        let neighbours = registry::detached_neighbours(node, &["StrewnKeepOut3D", "StrewnPiece3D"]);
        let changes = self.reader.detached_changes(neighbours, self.by_node.keys().copied());
        Ok(self.reread(node, changes))
    }

    pub fn all(&self) -> KeepOutIndex {
        self.index.clone()
    }

    pub fn problems(&self, placer: &Placer) -> Vec<String> {
        let unknown = self
            .index
            .layer_names()
            .filter(|name| *name != GRASS_LAYER && placer.layers().all(|layer| layer.name != **name));
        let known = || placer.layers().map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = |name| {
            format!("A StrewnKeepOut3D names the layer \"{name}\", which these rules lack. They have: {}.", known())
        };
        unknown.map(problem).collect()
    }
}
