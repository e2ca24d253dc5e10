//! Finds the leaf cards in a model's surface, and thins them for its coarser LODs.
//!
//! Cards are sorted into groups of neighbours. One card of each group stays, and grows to the group's whole area. The cards are
//! then drawn together until the crown is as wide as it was. So its cover and its outline both stay.

use std::collections::HashMap;

use glam::{Mat3, Vec3};
use strewn_geometry::groups::connected;
use strewn_geometry::{Aabb, triangle};

use super::Fit;

/// A part with more triangles is no card.
const MOST_TRIANGLES: usize = 96;
/// At least this share of a card's edges are on its border.
const LEAST_BORDER: f32 = 0.3;
/// Fewer cards are not foliage, and no LOD keeps fewer.
const LEAST_CARDS: usize = 10;
/// If more than this share of the cards face one of three ways, they are windows or tiles.
const MOST_ALIGNED: f32 = 0.8;
/// A card grows no longer than this share of the model. It grows wider instead.
const LONGEST: f32 = 0.45;
/// Cards are drawn together by no more than this.
const LEAST_SPREAD: f32 = 0.55;
/// To keep a crown's cover, the area of its cards is multiplied or divided by up to this.
const MOST_GAIN: f32 = 3.0;
/// And their level extent by up to this, at the cost of their height.
const MOST_WIDENING: f32 = 1.3;

struct Card {
    /// Three for each triangle.
    indices: Vec<i32>,
    area: f32,
    centre: Vec3,
    /// From one end to the other.
    length: Vec3,
}

/// The leaf cards of one surface.
pub struct Cards {
    cards: Vec<Card>,
    /// The indices of the triangles that are in no card.
    pub others: Vec<i32>,
}

fn faces<'a>(positions: &'a [Vec3], indices: &'a [i32]) -> impl Iterator<Item = [Vec3; 3]> + Clone + 'a {
    indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| positions[index as usize]))
}

/// The total area of `faces`, their centre, and their variance along each axis.
fn moments(faces: impl Iterator<Item = [Vec3; 3]>) -> (f32, Vec3, Vec3) {
    let (area, sum, squares) = faces.fold((1e-12, Vec3::ZERO, Vec3::ZERO), |(area, sum, squares), [a, b, c]| {
        let (own, all) = (triangle::doubled_area([a, b, c]).length() / 2.0, a + b + c);
        (area + own, sum + all * own / 3.0, squares + (a * a + b * b + c * c + all * all) * own / 12.0)
    });
    (area, sum / area, (squares / area - sum * sum / (area * area)).max(Vec3::ZERO))
}

fn is_open(triangles: impl Iterator<Item = [usize; 3]>) -> bool {
    let mut uses = HashMap::<_, usize>::new();
    for [a, b, c] in triangles {
        [[a, b], [b, c], [c, a]].into_iter().for_each(|[a, b]| *uses.entry([a.min(b), a.max(b)]).or_default() += 1);
    }
    uses.values().filter(|&&count| count == 1).count() as f32 >= uses.len() as f32 * LEAST_BORDER
}

impl Card {
    fn new(positions: &[Vec3], indices: Vec<i32>) -> Self {
        let (area, centre, _) = moments(faces(positions, &indices));
        let points = indices.iter().map(|&index| positions[index as usize]);
        let farthest = |from: Vec3| points.clone().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        let end = farthest(centre).unwrap_or(centre);
        Self { length: farthest(end).unwrap_or(end) - end, indices, area, centre }
    }
}

/// Splits `cards` into `count` groups of neighbours.
fn groups<'a, 'b>(cards: &'a mut [&'b Card], count: usize, all: &mut Vec<&'a [&'b Card]>) {
    if count <= 1 {
        return all.push(cards);
    }
    let axis = Aabb::around(cards.iter().map(|card| card.centre)).size().max_position();
    let cut = cards.len() * (count / 2) / count;
    cards.select_nth_unstable_by(cut, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (first, second) = cards.split_at_mut(cut);
    groups(first, count / 2, all);
    groups(second, count - count / 2, all);
}

impl Cards {
    /// None unless the triangles of `indices` have many small, open parts that face all ways.
    pub fn find(positions: &[Vec3], indices: &[i32]) -> Option<Self> {
        // A flat-shaded card has separate vertices in one place.
        let mut points = HashMap::new();
        let point_of: Vec<usize> = (positions.iter().enumerate())
            .map(|(vertex, at)| *points.entry(at.to_array().map(f32::to_bits)).or_insert(vertex))
            .collect();
        let triangles = indices.as_chunks::<3>().0;
        let welded = |triangle: usize| triangles[triangle].map(|index| point_of[index as usize]);
        let (mut cards, mut others) = (Vec::new(), Vec::new());
        for part in connected(positions.len(), (0..triangles.len()).map(welded)) {
            let own = part.iter().flat_map(|&triangle| triangles[triangle]);
            if part.len() <= MOST_TRIANGLES && is_open(part.iter().copied().map(welded)) {
                cards.push(Card::new(positions, own.collect()));
            } else {
                others.extend(own);
            }
        }
        let mut ways = HashMap::<_, usize>::new();
        for face in cards.iter().filter_map(|card| faces(positions, &card.indices).next()) {
            let way = (triangle::doubled_area(face).normalize_or_zero().abs() * 12.0).round().as_ivec3();
            *ways.entry(way.to_array()).or_default() += 1;
        }
        let mut counts: Vec<usize> = ways.into_values().collect();
        counts.sort_unstable();
        let aligned = counts.iter().rev().take(3).sum::<usize>() as f32;
        (cards.len() >= LEAST_CARDS && aligned <= cards.len() as f32 * MOST_ALIGNED).then_some(Self { cards, others })
    }

    /// The indices of about that `share` of the cards. Their `positions` are moved, and stay inside `bounds`. With the default
    /// `fit` they have the area of all the cards.
    pub fn thinned(&self, positions: &mut [Vec3], share: f32, fit: Fit, bounds: Aabb) -> Vec<i32> {
        let gain = libm::powf(MOST_GAIN, fit.growth);
        let widening = libm::powf(MOST_WIDENING, fit.flattening);
        let flatten = Mat3::from_diagonal(Vec3::new(widening, 1.0 / (widening * widening), widening));
        let all = self.cards.iter().flat_map(|card| faces(positions, &card.indices));
        let (_, middle, variance) = moments(all);
        let (mut cards, mut grouped): (Vec<&Card>, _) = (self.cards.iter().collect(), Vec::new());
        let count = ((cards.len() as f32 * share) as usize).clamp(LEAST_CARDS, cards.len());
        groups(&mut cards, count, &mut grouped);

        // Each kept card, its new centre, and its growth.
        let kept = grouped.iter().map(|group| {
            let area: f32 = group.iter().map(|card| card.area).sum();
            let centre = group.iter().map(|card| card.centre * card.area).sum::<Vec3>() / area;
            let misfit = |card: &Card| card.centre.distance(centre) / card.area.sqrt();
            let card = *group.iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).expect("no group is empty");
            let (along, length) = card.length.normalize_and_length();
            let longer =
                (area * gain / card.area).sqrt().min((bounds.size().max_element() * LONGEST / length).max(1.0));
            let wider = area * gain / card.area / longer;
            let stretch = Mat3::from_cols(along * along.x, along * along.y, along * along.z) * (longer - wider);
            (card, centre, flatten * (Mat3::IDENTITY * wider + stretch))
        });
        let kept: Vec<(&Card, Vec3, Mat3)> = kept.collect();
        let variance_with = |spread: f32| {
            let moved = kept.iter().flat_map(|&(card, centre, growth)| {
                let place = move |at: Vec3| (centre - middle) * spread + growth * (at - card.centre);
                faces(positions, &card.indices).map(move |face| face.map(place))
            });
            moments(moved).2
        };
        let (own, whole) = (variance_with(0.0), variance_with(1.0));
        let squared = (variance - own) / (whole - own).max(Vec3::splat(1e-9));
        let spread = squared.clamp(Vec3::splat(LEAST_SPREAD * LEAST_SPREAD), Vec3::ONE).map(f32::sqrt);

        for &(card, centre, growth) in &kept {
            let place =
                |&index: &i32| middle + (centre - middle) * spread + growth * (positions[index as usize] - card.centre);
            let moved: Vec<Vec3> = card.indices.iter().map(place).collect();
            let own = Aabb::around(moved.iter().copied());
            let inwards = (bounds.min - own.min).max(Vec3::ZERO) + (bounds.max - own.max).min(Vec3::ZERO);
            for (&index, at) in card.indices.iter().zip(moved) {
                positions[index as usize] = (at + inwards).clamp(bounds.min, bounds.max);
            }
        }
        kept.iter().flat_map(|(card, ..)| &card.indices).copied().collect()
    }
}
