//! Space colonisation (Runions, Lane and Prusinkiewicz, 2007), and radii by the pipe model (Shinozaki, 1964).
//!
//! Each attractor pulls on one node, and is removed when wood comes near it. An attractor picks the node with the least sum
//! of distance and a fraction of the path to the root. That makes limbs fork low and leave their parent at a sharp angle.

use glam::Vec3;
use strewn_geometry::Random;

/// Bounds the work, whatever the numbers.
const MOST_ROUNDS: usize = 160;
const MOST_CHILDREN: usize = 2;
/// A limb's radius to this power is the sum of its children's.
const PIPE_EXPONENT: f32 = 2.25;

pub struct Node {
    pub at: Vec3,
    pub parent: Option<usize>,
    /// The length of wood from the root.
    run: f32,
    /// How many more children the node may have.
    buds: usize,
    direction: Vec3,
}

/// Parents come before their children.
#[derive(Default)]
pub struct Skeleton(pub Vec<Node>);

pub struct Growth {
    /// From one node to the next.
    pub step: f32,
    /// The weight of the path to the root in an attractor's cost. Under 1.
    pub path_weight: f32,
    /// How far each step strays, as a fraction of its length.
    pub wander: f32,
}

impl Skeleton {
    /// Adds a node and returns its index. Nothing grows from a node that is not `fertile`.
    pub fn add(&mut self, at: Vec3, parent: Option<usize>, fertile: bool) -> usize {
        let (direction, length) =
            parent.map_or((Vec3::Y, 0.0), |parent| (at - self.0[parent].at).normalize_and_length());
        let run = parent.map_or(0.0, |parent| self.0[parent].run + length);
        parent.into_iter().for_each(|parent| self.0[parent].buds = self.0[parent].buds.saturating_sub(1));
        self.0.push(Node { at, parent, run, buds: if fertile { MOST_CHILDREN } else { 0 }, direction });
        self.0.len() - 1
    }

    pub fn colonise(&mut self, attractors: Vec<Vec3>, growth: &Growth, random: &mut Random) {
        // Each attractor has its best node, its cost there, and how many nodes it has tested.
        let mut attractors: Vec<_> = attractors.into_iter().map(|at| (at, 0, f32::MAX, 0)).collect();
        for _ in 0..MOST_ROUNDS {
            attractors.retain_mut(|(at, chosen, least, seen)| {
                if self.0[*chosen].buds == 0 {
                    (*least, *seen) = (f32::MAX, 0);
                }
                for (index, node) in self.0.iter().enumerate().skip(std::mem::replace(seen, self.0.len())) {
                    let distance = node.at.distance(*at);
                    if distance < growth.step * 0.9 {
                        return false;
                    }
                    if node.buds > 0 && distance + node.run * growth.path_weight < *least {
                        (*chosen, *least) = (index, distance + node.run * growth.path_weight);
                    }
                }
                *least < f32::MAX
            });
            attractors.sort_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
            for pulling in attractors.chunk_by(|a, b| a.1 == b.1) {
                let (parent, node) = (pulling[0].1, &self.0[pulling[0].1]);
                let towards = |attractor: &(Vec3, usize, f32, usize)| (attractor.0 - node.at).normalize();
                // Pulls from opposite sides would cancel, so a node follows only the attractors close to its nearest one.
                let pull: Vec3 = pulling.iter().map(towards).filter(|pull| pull.dot(towards(&pulling[0])) > 0.45).sum();
                // Wood that feeds many attractors will be thick, and wanders less.
                let wander = growth.wander * (0.45 + 0.55 / (pulling.len() as f32).sqrt());
                let direction =
                    (pull.normalize() + node.direction * 0.35 + random.offset(wander)).normalize_or(Vec3::Y);
                self.add(node.at + direction * growth.step, Some(parent), true);
            }
            if attractors.is_empty() {
                break;
            }
        }
    }

    /// Each node's radius, where the thickest root's is 1.
    pub fn radii(&self) -> Vec<f32> {
        let mut fed = vec![1.0_f32; self.0.len()];
        for (index, node) in self.0.iter().enumerate().rev() {
            node.parent.into_iter().for_each(|parent| fed[parent] += fed[index]);
        }
        let most = fed.iter().copied().fold(1.0, f32::max);
        fed.iter().map(|fed| libm::powf(fed / most, PIPE_EXPONENT.recip())).collect()
    }

    /// The nodes of each limb and the limb that it forks from. At a fork the thickest child carries the limb on, and
    /// each other starts a limb of its own at that node.
    pub fn chains(&self, radii: &[f32]) -> Vec<(Vec<usize>, Option<usize>)> {
        let mut heirs: Vec<Option<usize>> = vec![None; self.0.len()];
        for (index, parent) in self.0.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?))) {
            heirs[parent] = Some(heirs[parent].filter(|&heir| radii[heir] >= radii[index]).unwrap_or(index));
        }
        let (mut chains, mut owners) = (Vec::<(Vec<usize>, _)>::new(), Vec::<usize>::new());
        for (index, node) in self.0.iter().enumerate() {
            let owner = node.parent.filter(|&parent| heirs[parent] == Some(index)).map(|parent| owners[parent]);
            owners.push(owner.unwrap_or_else(|| {
                chains.push((node.parent.into_iter().collect(), node.parent.map(|parent| owners[parent])));
                chains.len() - 1
            }));
            chains[owners[index]].0.push(index);
        }
        chains
    }
}
