//! How a LOD's triangle budget is divided between leaf cards, dark inner cards and wood.

use super::mesher::Subdivision;
use super::picture::Tile;
use super::species::{Habit, Species};

/// Sprays in each group that has dark cards inside it.
const GROUP: usize = 16;

#[derive(Clone, Copy)]
pub struct Allocation {
    pub cut: Subdivision,
    pub cards: usize,
    /// Sets of dark cards.
    pub cores: usize,
    /// Triangles.
    pub wood: usize,
}

/// The ways to subdivide a card, best first: the segments, and whether the card is folded. A flat card is the last resort.
fn cuts(species: &Species, level: usize) -> &'static [(usize, bool)] {
    match (species.habit, level) {
        (Habit::Fronds, 0) if species.has_trunk() => &[(8, true), (5, true), (3, true), (3, false)],
        (Habit::Fronds, 0) => &[(6, false), (3, false), (2, false)],
        (Habit::Fronds, 1) => &[(3, false), (2, false)],
        (_, 0) if species.weeps() => &[(3, false), (2, false)],
        (_, 1) if species.weeps() => &[(2, false)],
        _ => &[],
    }
}

impl Allocation {
    /// With as many as `wanted` cards, if `budget` has room for them.
    pub fn new(species: &Species, level: usize, budget: usize, wanted: usize) -> Self {
        let least_wood = match species.habit {
            _ if species.is_solid() => budget,
            Habit::Hedge if level == 0 => budget / 30,
            _ if species.is_woody() => (budget / 4).max(4),
            _ => 0,
        };
        let room = budget - least_wood;
        // A coarser LOD keeps only about a third of them.
        let count = if level == 0 { wanted } else { wanted / 3 };
        let mut cuts = cuts(species, level).iter().map(|&(segments, folded)| Subdivision { segments, folded });
        let cut = cuts.find(|cut| cut.triangles() * count.max(1) <= room).unwrap_or(Subdivision::FLAT);
        let cores = match (species.habit, species.mass) {
            (_, None | Some(Tile::Thicket)) => 0,
            (Habit::Hedge, _) => usize::from(room >= 20) + usize::from(room >= 200),
            (Habit::Crown | Habit::Whorls, Some(Tile::Cone)) => usize::from(room >= 30),
            (Habit::Crown | Habit::Whorls, _) => (wanted / GROUP).min(room / 30),
            _ => 0,
        };
        // A hedge's are the faces of a box, which has two ends as well.
        let dark = cores * 6 + if species.habit == Habit::Hedge && cores > 0 { 4 } else { 0 };
        let cards = ((room - dark) / cut.triangles()).min(wanted);
        Self { cut, cards, cores, wood: budget - dark - cards * cut.triangles() }
    }
}
