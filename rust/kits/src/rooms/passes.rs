//! Groups brushes into few passes, each of which only adds or only subtracts.
//!
//! A pass costs as much as the whole shell. So a design that lists each room with its door and its pillar would cost by the square
//! of its size, if its order were kept. Two brushes can change places if they are of one kind, or do not touch.

use super::Brush;
use super::box_tree::BoxTree;

/// Up to this many passes are cheap enough to apply as they are written.
pub const FEW_PASSES: usize = 8;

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
