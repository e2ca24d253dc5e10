//! Groups brushes into few passes, each of which only adds or only subtracts.
//!
//! A pass costs as much as the whole shell. So a design that lists each room with its door and its pillar would cost by the square
//! of its size, if its order were kept. Two brushes can change places if they are of one kind, or do not touch.

use std::collections::{BTreeMap, BTreeSet};

use super::Brush;
use super::box_tree::BoxTree;

/// Up to this many passes are cheap enough to apply as they are written.
pub const FEW_PASSES: usize = 8;
/// Up to this many brushes are joined one by one. Both limits keep the triangles of the built-in designs as they were released.
const FEW_BRUSHES: usize = 96;

/// The indices of each pass's brushes. Applying the passes in order gives the same solid as applying the brushes in order.
pub fn passes(brushes: &[Brush], tree: &BoxTree) -> Vec<Vec<usize>> {
    let indices: Vec<usize> = (0..brushes.len()).collect();
    let as_written: Vec<_> = indices.chunk_by(|&a, &b| brushes[a].is_solid == brushes[b].is_solid).collect();
    if as_written.len() <= FEW_PASSES {
        return as_written.into_iter().map(<[usize]>::to_vec).collect();
    }
    // Even passes add, and odd passes subtract.
    let (mut pass_of, mut passes) = (Vec::<usize>::new(), Vec::<Vec<usize>>::new());
    for (index, brush) in brushes.iter().enumerate() {
        let must_follow = |&other: &usize| other < index && brushes[other].is_solid != brush.is_solid;
        let earliest = tree.touching(brush.bounds()).filter(must_follow).map(|other| pass_of[other] + 1).max();
        let pass = earliest.unwrap_or(usize::from(!brush.is_solid));
        passes.resize_with(passes.len().max(pass + 1), Vec::new);
        passes[pass].push(index);
        pass_of.push(pass);
    }
    passes.retain(|pass| !pass.is_empty());
    passes
}

/// Sorts some `indices` of `brushes` into sets in which no two brushes touch, by greedy graph colouring.
///
/// Such a set is a solid already, with no booleans. A grid of rooms has about four sets, however large the grid is.
pub fn disjoint_sets(indices: &[usize], brushes: &[Brush], tree: &BoxTree) -> Vec<Vec<usize>> {
    if indices.len() <= FEW_BRUSHES {
        return indices.iter().map(|&index| vec![index]).collect();
    }
    let (mut set_of, mut sets) = (BTreeMap::new(), Vec::<Vec<usize>>::new());
    for &index in indices {
        let taken: BTreeSet<usize> =
            tree.touching(brushes[index].bounds()).filter_map(|other| set_of.get(&other).copied()).collect();
        let set = (0..).find(|set| !taken.contains(set)).unwrap_or_default();
        sets.resize_with(sets.len().max(set + 1), Vec::new);
        sets[set].push(index);
        set_of.insert(index, set);
    }
    sets
}
