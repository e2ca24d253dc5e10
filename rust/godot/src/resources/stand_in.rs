//! `StrewnStandIn`.

use std::sync::{Arc, OnceLock};

use godot::prelude::*;
use strewn_geometry::{LazyPiece, Limit};
use strewn_kits::stand_in::{Kind, StandIn};
use strewn_macros::properties;
use strewn_scatter::limits;

use super::Watch;
use super::recipe::{RecipeSource, builders};
use crate::convert;

/// A plain piece that costs what a real one does, for budget trials.
///
/// At their nearest level a rock has 300 triangles, a tree 1,204 and a hut 5,016. Rocks, trunks and hut walls block.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnStandIn {
    /// Which class of piece it is: one of the `KIND_` constants.
    #[property(choices = [Rock, Tree, Hut, Shrub, Clutter])]
    kind: i64,

    /// Rocks are squat, tall or slabby; trees broad, conifer or slender; shrubs round, low or tall; clutter is grass,
    /// flowers or pebbles. Huts are timber or stone, and variant 2 is timber again.
    #[property(range = Limit::new(0.0, 2.0))]
    variant: i64,

    /// Painted over its stone, leaves, roof or petals. Its alpha says how thickly, so the default changes nothing.
    #[property(default = Color::TRANSPARENT_WHITE, check = limits::UNIT)]
    color: Color,

    piece: OnceLock<Arc<LazyPiece>>,
    base: Base<Resource>,
}

#[godot_api]
impl StrewnStandIn {
    /// A boulder, which blocks.
    #[constant]
    const KIND_ROCK: i64 = 0;
    /// A tree, whose trunk blocks.
    #[constant]
    const KIND_TREE: i64 = 1;
    /// A hut with a doorway in its +Z wall.
    #[constant]
    const KIND_HUT: i64 = 2;
    /// A shrub, which can be walked through.
    #[constant]
    const KIND_SHRUB: i64 = 3;
    /// Ground cover, which can be walked through.
    #[constant]
    const KIND_CLUTTER: i64 = 4;
}

builders!(StrewnStandIn);

impl StrewnStandIn {
    fn edited(&mut self, _property: &str) {
        self.piece.take();
        self.base_mut().emit_changed();
    }
}

#[godot_dyn]
impl RecipeSource for StrewnStandIn {
    fn piece(&self, _watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        let color = convert::rgb(self.color).extend(self.color.a);
        let recipe = StandIn { kind: Kind::ALL[self.kind as usize], variant: self.variant as usize, color };
        Ok(self.piece.get_or_init(|| LazyPiece::new(recipe)).clone())
    }
}
