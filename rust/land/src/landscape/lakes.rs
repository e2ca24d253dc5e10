//! Picks the hollows that hold lakes, and traces their outlines by marching squares.

use glam::{DVec2, IVec2};
use strewn_geometry::lerp;

use super::drainage::Drainage;
use super::grid::Grid;
use super::{Lake, Settings};

/// Metres from a lake's surface up to the pass that it spills over.
const FREEBOARD: f32 = 0.4;
const LEAST_NODES: usize = 6;
const MOST_LAKES: usize = 256;

pub struct Lakes {
    pub lakes: Vec<Lake>,
    /// The index of the lake over each node.
    pub of_node: Vec<Option<u16>>,
}

pub fn find(ground: &Grid, drainage: &Drainage, settings: &Settings) -> Lakes {
    let mut found = Lakes { lakes: Vec::new(), of_node: vec![None; ground.values.len()] };
    if settings.lakes == 0.0 {
        return found;
    }
    // Sampling dams a narrow valley, by more on a coarser grid.
    let dams = if settings.erodes() { 0.0 } else { 0.12 * ground.cell() as f32 };
    let least_depth = (2.0 + dams) * lerp(1.5, 0.5, settings.lakes);
    let depth = |node: usize| drainage.filled[node] - ground.values[node];
    let mut deep: Vec<_> =
        drainage.upstream().map(|(node, _)| node).filter(|&node| depth(node) > least_depth).collect();
    deep.sort_by(|&a, &b| depth(b).total_cmp(&depth(a)));

    let mut is_seen = vec![false; ground.values.len()];
    for deepest in deep {
        if is_seen[deepest] || found.lakes.len() == MOST_LAKES {
            continue;
        }
        let level = drainage.filled[deepest] - FREEBOARD;
        let mut nodes = vec![deepest];
        is_seen[deepest] = true;
        let mut visited = 0;
        while let Some(&node) = nodes.get(visited) {
            visited += 1;
            for next in ground.neighbours().map(|(offset, _)| node.wrapping_add(offset)) {
                if !is_seen[next] && ground.values[next] < level && !drainage.is_outlet(next) {
                    is_seen[next] = true;
                    nodes.push(next);
                }
            }
        }
        if nodes.len() >= LEAST_NODES {
            let index = Some(found.lakes.len() as u16);
            nodes.iter().for_each(|&node| found.of_node[node] = index);
            let first = nodes.iter().copied().fold(deepest, usize::min);
            let outline = trace(ground, first, level, settings.erodes(), |node| found.of_node[node] == index);
            found.lakes.push(Lake { level, outline: if settings.erodes() { cut_corners(&outline) } else { outline } });
        }
    }
    found
}

impl Lakes {
    /// Raises `heights` wherever `ground` has a hollow with no lake.
    pub fn fill_other_hollows(&self, drainage: &Drainage, ground: &Grid, heights: &mut Grid) {
        for (node, _) in drainage.upstream().filter(|&(node, _)| self.of_node[node].is_none()) {
            heights.values[node] += (drainage.filled[node] - FREEBOARD - ground.values[node]).max(0.0);
        }
    }
}

/// Walks round the outside of the nodes that are `inside`, starting from the first of them in row order. Each point is
/// on a different edge of the grid, between a wet node and a dry one, so the outline cannot cross itself.
fn trace(ground: &Grid, first: usize, level: f32, is_tight: bool, inside: impl Fn(usize) -> bool) -> Vec<DVec2> {
    let index = |at: IVec2| at.y as usize * ground.width + at.x as usize;
    let start = (IVec2::new((first % ground.width) as i32, (first / ground.width) as i32), IVec2::NEG_Y);
    let ((mut wet, mut outward), mut outline) = (start, Vec::new());
    loop {
        let [from, to] = [wet, wet + outward].map(index);
        let waterline = (level - ground.values[from]) / (ground.values[to] - ground.values[from]).max(1e-3);
        // Where tiles do not shape the shore, only the dry node is known to be above the water.
        let share = if is_tight { (waterline + 0.2).clamp(0.3, 0.95) } else { 0.98 };
        outline.push(ground.position(from).lerp(ground.position(to), share.into()));
        let ahead = outward.perp();
        (wet, outward) = if inside(index(wet + ahead + outward)) {
            (wet + ahead + outward, -ahead)
        } else if inside(index(wet + ahead)) {
            (wet + ahead, outward)
        } else {
            (wet, ahead)
        };
        if (wet, outward) == start {
            return outline;
        }
    }
}

/// One round of Chaikin's algorithm.
fn cut_corners(outline: &[DVec2]) -> Vec<DVec2> {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    edges.flat_map(|(from, &to)| [from.lerp(to, 0.25), from.lerp(to, 0.75)]).collect()
}
