//! The styles and options with which walls are shown.

use std::collections::BTreeMap;

use strewn_kits::wall::{Form, Wall};
use strewn_tiles::Player;

/// Names one built piece. Players whose walls look the same share their keys, and so their batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceKey {
    recipe_id: u64,
    /// Which piece of the style.
    pub form: Form,
}

impl PieceKey {
    pub(crate) fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }
}

/// All that decides how walls are shown, apart from their state and the ground.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// The physics layers of bodies.
    pub collision_layer: u32,
    /// Metres from a tile within which nothing is scattered.
    pub clearance: f32,
    /// If false, the walls are solid but have no batches or shards.
    pub is_drawn: bool,
    recipes: BTreeMap<u64, Wall>,
    ids_by_player: [u64; Player::COUNT],
    last_id: u64,
}

impl Settings {
    /// Takes a recipe of any form for each player. An unchanged recipe keeps its keys, so its pieces are not built again.
    pub fn set_recipes(&mut self, by_player: &[Wall]) {
        for (id, recipe) in self.ids_by_player.iter_mut().zip(by_player) {
            *id = self.recipes.iter().find(|(_, known)| *known == recipe).map_or(self.last_id + 1, |(&id, _)| id);
            self.last_id = self.last_id.max(*id);
            self.recipes.entry(*id).or_insert_with(|| recipe.clone());
        }
        self.recipes.retain(|id, _| self.ids_by_player.contains(id));
    }

    /// Whether `key` belongs to one of the current recipes.
    pub fn uses(&self, key: PieceKey) -> bool {
        self.recipes.contains_key(&key.recipe_id)
    }

    /// The recipe of a piece, if these settings use its key.
    pub fn recipe(&self, key: PieceKey) -> Option<Wall> {
        self.recipes.get(&key.recipe_id).map(|recipe| Wall { form: key.form, ..recipe.clone() })
    }

    pub(crate) fn key(&self, owner: Player, form: Form) -> PieceKey {
        PieceKey { recipe_id: self.ids_by_player[owner.index()], form }
    }
}
