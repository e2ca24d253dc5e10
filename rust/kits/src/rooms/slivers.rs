//! Removes triangles that have almost no area, by welding their shortest edge or flipping their longest. The surface stays closed.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::booleans::Triangle;

/// A sliver is thinner than this share of its length. That is a few times what the audit allows.
const THINNEST: f64 = 4e-5;
/// Flipping an edge may leave another sliver.
const ROUNDS: usize = 8;

/// The triangle with its longest edge first, if it is a sliver.
fn sliver([a, b, c]: [DVec3; 3]) -> Option<[DVec3; 3]> {
    let length = |own: &[DVec3; 3]| own[0].distance_squared(own[1]);
    let longest =
        [[a, b, c], [b, c, a], [c, a, b]].into_iter().max_by(|one, other| length(one).total_cmp(&length(other)))?;
    ((b - a).cross(c - a).length() < length(&longest) * THINNEST).then_some(longest)
}

fn bits(at: DVec3) -> [u64; 3] {
    at.to_array().map(f64::to_bits)
}

/// Welds the ends of each edge that is shorter than `shortest`.
fn weld(all: &mut Vec<Triangle>, shortest: f64) {
    let mut moves = BTreeMap::new();
    let moved = |moves: &BTreeMap<[u64; 3], DVec3>, at: DVec3| {
        std::iter::successors(Some(at), |&at| moves.get(&bits(at)).copied()).last().unwrap_or(at)
    };
    for edge in all.iter().map(|own| own.corners).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [from, to] = edge.map(|end| moved(&moves, end));
        if bits(from) != bits(to) && from.distance(to) < shortest {
            moves.insert(bits(from), to);
        }
    }
    all.iter_mut().for_each(|own| own.corners = own.corners.map(|at| moved(&moves, at)));
    all.retain(|Triangle { corners: [a, b, c], .. }| a != b && b != c && c != a);
}

pub fn remove(all: &mut Vec<Triangle>, shortest: f64) {
    weld(all, shortest);
    let key = |from: DVec3, to: DVec3| [from, to].map(bits);
    for _ in 0..ROUNDS {
        let slivers: BTreeMap<_, _> = (0..all.len())
            .filter_map(|index| sliver(all[index].corners).map(|own| (key(own[1], own[0]), (index, own[2]))))
            .collect();
        if slivers.is_empty() {
            return;
        }
        let mut changed = BTreeSet::new();
        for (other, turn) in (0..all.len()).flat_map(|index| [0, 1, 2].map(|turn| (index, turn))) {
            let [from, to, far] = [0, 1, 2].map(|step| all[other].corners[(turn + step) % 3]);
            let Some(&(index, near)) = slivers.get(&key(from, to)) else { continue };
            if near != far && !changed.contains(&index) && changed.insert(other) {
                changed.insert(index);
                all[index] = Triangle { corners: [from, near, far], ..all[other] };
                all[other].corners = [near, to, far];
            }
        }
    }
}
