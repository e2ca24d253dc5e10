//! Where water flows on a grid, by a priority flood from the outlets (Barnes, Lehman and Mulla, 2014).
//!
//! Every node drains to an outlet. In a hollow, water follows the bottom and then climbs to the lowest pass.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use strewn_geometry::Hash;

use super::grid::Grid;
use super::survey::Survey;
use super::{Feature, Settings};

const UNSEEN: u32 = u32::MAX;

/// A forest of nodes, whose roots are the outlets.
pub struct Drainage {
    /// The nodes that are not outlets. Each comes after its receiver.
    pub order: Vec<u32>,
    /// The neighbour that each node drains to. An outlet has itself.
    pub receivers: Vec<u32>,
    /// Metres to the receiver.
    pub distances: Vec<f32>,
    /// The heights with every hollow, and the sea, filled with water.
    pub filled: Vec<f32>,
    /// How many nodes drain through each, itself included.
    pub areas: Vec<f32>,
}

impl Drainage {
    /// `seed` perturbs the choice between downhill neighbours, which would otherwise give straight parallel channels.
    pub fn new(grid: &Grid, outlets: &[bool], sea_level: Option<f32>, seed: Hash) -> Self {
        let heights: Vec<f32> = grid.values.iter().map(|height| height.max(sea_level.unwrap_or(f32::MIN))).collect();
        let (count, neighbours) = (heights.len(), grid.neighbours());
        let mut receivers: Vec<u32> = (0..count).map(|node| if outlets[node] { node as u32 } else { UNSEEN }).collect();
        let (mut order, mut distances, mut filled) = (Vec::with_capacity(count), vec![1.0; count], heights.clone());
        let mut is_done = outlets.to_vec();

        // An offset from a border node may wrap to the opposite border, which is harmless as that is an outlet too.
        let touches_land =
            |node: usize| neighbours.iter().any(|(offset, _)| outlets.get(node.wrapping_add(*offset)) == Some(&false));
        let shore = (0..count).filter(|&node| outlets[node] && touches_land(node));
        let mut heap: BinaryHeap<_> = shore.map(|node| heap_key(heights[node], node)).collect();
        while let Some(Reverse(key)) = heap.pop() {
            let node = key as u32 as usize;
            let (mut steepest, rolls) = (0.0, seed.with(node as u64).bits().to_le_bytes());
            for ((offset, distance), roll) in neighbours.into_iter().zip(rolls) {
                let next = node.wrapping_add(offset);
                if receivers.get(next) == Some(&UNSEEN) {
                    (receivers[next], distances[next]) = (node as u32, distance);
                    heap.push(heap_key(heights[next], next));
                } else if !outlets[node] && is_done[next] {
                    let slope = (heights[node] - heights[next]) / distance * (200.0 + f32::from(roll));
                    if slope > steepest {
                        (steepest, receivers[node], distances[node]) = (slope, next as u32, distance);
                    }
                }
            }
            if !outlets[node] {
                is_done[node] = true;
                filled[node] = heights[node].max(filled[receivers[node] as usize]);
                order.push(node as u32);
            }
        }

        let mut areas = vec![1.0; count];
        for &node in order.iter().rev() {
            areas[receivers[node as usize] as usize] += areas[node as usize];
        }
        Self { order, receivers, distances, filled, areas }
    }

    /// The drainage that rivers and lakes are found from. Centimetres of noise make it wind over flats and terraces.
    pub fn for_water(ground: &Grid, survey: &Survey, settings: &Settings) -> Self {
        let (noise, wavelength) = (settings.noise(Feature::Routing), ground.cell() * 9.0);
        let uneven = ground.map(|node, height| height + 0.04 * noise.octave(ground.position(node) / wavelength, 0));
        Self::new(&uneven, &survey.outlets(ground), survey.sea_level, settings.hash(Feature::Routing))
    }

    pub fn is_outlet(&self, node: usize) -> bool {
        self.receivers[node] as usize == node
    }

    /// Each node that is not an outlet, with its receiver, from the outlets up.
    pub fn upstream(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.order.iter().map(|&node| (node as usize, self.receivers[node as usize] as usize))
    }
}

/// Orders by height and then by index, lowest first.
fn heap_key(height: f32, node: usize) -> Reverse<u64> {
    let bits = height.to_bits();
    let ordered = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
    Reverse(u64::from(ordered) << 32 | node as u64)
}
