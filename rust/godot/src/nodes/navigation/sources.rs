//! The scatters and the grounds of a world, as a navigation node last saw them.

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::Frame;
use strewn_scatter::navigation::{Source, local_area};
use strewn_scatter::place::Question;

use crate::convert;
use crate::nodes::builder::BuildError;
use crate::nodes::driver::GROUND_GROUP;
use crate::nodes::{GroundSampler, StrewnScatter3D};

/// Whether a scatter or a ground node has collision on any of the layers in `mask`.
pub fn is_on(node: &Gd<Node3D>, mask: u32) -> bool {
    node.get("collision_layer").try_to::<u32>().is_ok_and(|layers| layers & mask != 0)
}

/// None unless `node` is a scatter that is enabled and has a world.
pub fn pieces_of(node: &Gd<Node3D>) -> Option<Source> {
    let mut scatter = node.clone().try_cast::<StrewnScatter3D>().ok().filter(|own| own.get("enabled").booleanize())?;
    let placer = scatter.bind_mut().current_state().placer()?.clone();
    Some(Source::Pieces(placer, convert::affine(&node.get_global_transform())))
}

struct Node {
    node: Gd<Node3D>,
    sampler: GroundSampler,
    /// Whether its terrain is walked on. Of several nodes with one terrain, only the first's is.
    has_ground: bool,
    /// A scatter's, with its revision.
    pieces: Option<(Source, u64)>,
}

#[derive(Default)]
pub struct Sources {
    nodes: Vec<Node>,
    /// Some node's terrain is still being built.
    pub is_waiting: bool,
}

impl Sources {
    /// Reads those in the world of `own` that are on the layers in `mask`.
    pub fn read(own: &Gd<Node3D>, mask: u32) -> Self {
        let all = own.get_tree().get_nodes_in_group(GROUND_GROUP);
        let all = all
            .iter_shared()
            .map(Gd::cast::<Node3D>)
            .filter(|node| node.get_world_3d() == own.get_world_3d() && is_on(node, mask));
        let mut sources = Self::default();
        for node in all {
            let (pieces, mut scatter) = (pieces_of(&node), node.clone().try_cast::<StrewnScatter3D>().ok());
            let Ok(Some(sampler)) = GroundSampler::of(node.clone().upcast()) else {
                sources.is_waiting |= GroundSampler::is_coming(node.upcast());
                continue;
            };
            let is_same = |other: &Node| {
                other.node.get("terrain") == node.get("terrain") && other.sampler.transform() == sampler.transform()
            };
            let has_ground = !sources.nodes.iter().any(is_same);
            let pieces = pieces.zip(scatter.as_mut().map(|own| own.bind_mut().current_state().revision()));
            sources.nodes.push(Node { node, sampler, has_ground, pieces });
        }
        sources
    }

    /// A test for whether what is over a global rectangle may differ from what `old` had.
    pub fn changes_since(&self, old: &Self) -> impl Fn(Rect) -> bool {
        let pairs = || self.nodes.iter().zip(&old.nodes);
        let are_same = self.nodes.len() == old.nodes.len()
            && pairs().all(|(new, old)| {
                new.node.instance_id_unchecked() == old.node.instance_id_unchecked()
                    && new.pieces.is_some() == old.pieces.is_some()
            });
        let reshaped = pairs()
            .map(|(new, old)| new.sampler.changes_since(&old.sampler))
            .collect::<Option<Vec<_>>>()
            .filter(|_| are_same);
        let edited = pairs().filter_map(|(new, old)| Some((new, new.pieces.as_ref()?, old.pieces.as_ref()?.1)));
        let edited: Vec<_> = edited.filter(|(_, (_, new), old)| new != old).collect();
        move |rect| {
            let is_edited = |&(own, (source, _), revision): &(&Node, &(Source, u64), u64)| {
                let Source::Pieces(placer, transform) = source else { return false };
                let area = placer.area_of(&Question::Faces(local_area(rect, transform)));
                own.node.clone().cast::<StrewnScatter3D>().bind_mut().current_state().has_changed(revision, area)
            };
            let is_reshaped = |areas: &Vec<Vec<Aabb>>| {
                areas.iter().flatten().any(|&own| convert::shadow(own).grown(8.0).clipped(rect).is_some())
            };
            reshaped.as_ref().is_none_or(is_reshaped) || edited.iter().any(is_edited)
        }
    }

    /// Each, with the index of its node.
    pub fn all(&self) -> Vec<(usize, Source)> {
        let of_node = |(index, own): (usize, &Node)| {
            let ground = own
                .has_ground
                .then(|| Source::Ground(own.sampler.terrain().clone(), convert::affine(&own.sampler.transform())));
            ground.into_iter().chain(own.pieces.clone().map(|(pieces, _)| pieces)).map(move |source| (index, source))
        };
        self.nodes.iter().enumerate().flat_map(of_node).collect()
    }

    /// Reads the ground in `rect` of the node with that `index`, as far as `frame` has time.
    pub fn read_ground(&self, index: usize, rect: Rect, frame: &mut Frame) -> Result<(), BuildError> {
        self.nodes.get(index).map_or(Ok(()), |own| own.sampler.read_within(rect, frame))
    }
}
