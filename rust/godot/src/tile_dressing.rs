//! `StrewnTileDressing`. This resource makes nodes, so it sits above both `resources` and `nodes`.

use std::sync::Arc;

use glam::IVec2;
use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_macros::properties;
use strewn_tiles::{Choice, Dressing, Grid, Moves, Placement, Symmetry, limits};

use crate::nodes::StrewnBatches3D;
use crate::resources::{RECIPE_CLASSES, Watch, elements, read_recipe};
use crate::untyped_properties::List;
use crate::upload::{StrewnPiece, crowds};

/// Dresses a bounded tile map with props, the same for every player and on every machine.
///
/// Each choice is a hash of `world_seed` and a tile, so it draws no random numbers. No prop lengthens the way between two
/// `landmarks`, or shuts any tile off. Tile (0, 0) has its least corner at the origin. Each mask has one entry for each tile, row
/// after row along X, or is empty.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnTileDressing {
    /// Tiles along X and along Z.
    #[property(default = Vector2i::splat(64), range = limits::SIDE, step = 1.0)]
    size: Vector2i,

    /// The width of a tile.
    #[property(default = 2.0, range = limits::TILE_SIZE, step = 0.01, suffix = "m")]
    tile_size: f64,

    /// Each seed gives another dressing.
    #[property]
    world_seed: i64,

    /// One of the `SYMMETRY_` constants. The dressing has it even where the map does not.
    #[property(choices = [None, MirrorX, MirrorZ, MirrorBoth, MirrorDiagonal, HalfTurn, QuarterTurns])]
    symmetry: i64,

    /// What may be placed: any recipes. Each takes the square of tiles that holds the ground that it keeps clear, and blocks that
    /// square if it has collision.
    #[property(hint = TYPE_STRING(&format!("24/17:{RECIPE_CLASSES}")))]
    props: List,

    /// How likely each of `props` is. Any that has no entry has 1.
    #[property]
    weights: PackedFloat32Array,

    /// The share of tiles that try for a prop. Those that are crowded out get none.
    #[property(default = 0.03, range = limits::DENSITY, step = 0.001)]
    density: f64,

    /// A mask that is not 0 where units cannot go, such as water, cliffs and trees.
    #[export_group(name = "Map")]
    #[property]
    blocked: PackedByteArray,

    /// A mask that is not 0 where no prop may stand, such as round starts and mines, and on bridges and ramps.
    #[property]
    keep_out: PackedByteArray,

    /// The height of each tile, in metres. A prop stands only on tiles of one height.
    #[property]
    heights: PackedFloat32Array,

    /// The open tiles between which every shortest path must stay as long as it is, such as starts and mines.
    #[property(hint = TYPE_STRING("6:"))]
    landmarks: List,

    /// Whether those paths may go diagonally, at the root of two a step and not across the corner of a blocked tile.
    #[property(default = true)]
    diagonal_moves: bool,

    base: Base<Resource>,
}

#[godot_api]
impl StrewnTileDressing {
    /// Each tile is dressed by itself.
    #[constant]
    const SYMMETRY_NONE: i64 = 0;
    /// Left and right are alike.
    #[constant]
    const SYMMETRY_MIRROR_X: i64 = 1;
    /// Near and far are alike.
    #[constant]
    const SYMMETRY_MIRROR_Z: i64 = 2;
    /// Both of those, for four players.
    #[constant]
    const SYMMETRY_MIRROR_BOTH: i64 = 3;
    /// Alike across the diagonal from tile (0, 0). The map must be square.
    #[constant]
    const SYMMETRY_MIRROR_DIAGONAL: i64 = 4;
    /// Alike after half a turn.
    #[constant]
    const SYMMETRY_HALF_TURN: i64 = 5;
    /// Alike after each quarter turn, for four players. The map must be square.
    #[constant]
    const SYMMETRY_QUARTER_TURNS: i64 = 6;

    /// Gives `pieces`, each `{prop, tiles, transform, blocking}`, and `blocking`, a mask of the tiles that they block. `prop` is a
    /// place in `props`, and `tiles` is a Rect2i. It builds no mesh. After an error it is empty.
    #[func]
    fn dress(&self) -> VarDictionary {
        let Some((dressing, placements, _)) = self.dressed("dress") else { return VarDictionary::new() };
        let piece = |own: &Placement| {
            let tiles =
                Rect2i::new(Vector2i::new(own.block.corner.x, own.block.corner.y), Vector2i::splat(own.block.side));
            vdict! {
                "prop" => own.choice as i64,
                "tiles" => tiles,
                "transform" => self.transform(&dressing, own),
                "blocking" => dressing.choices[own.choice].blocks,
            }
        };
        let blocking: PackedByteArray =
            dressing.blocking(&placements).values().iter().map(|&own| u8::from(own)).collect();
        vdict! { "pieces" => &placements.iter().map(piece).collect::<Array<VarDictionary>>(), "blocking" => &blocking }
    }

    /// A `StrewnBatches3D` that draws those pieces, with a MultiMeshInstance3D for each prop and level. They have no collision,
    /// since the game's own tiles do the blocking. After an error it is null.
    #[func]
    fn instantiate(&self) -> Option<Gd<Node3D>> {
        let (dressing, placements, pieces) = self.dressed("instantiate")?;
        let mut root = StrewnBatches3D::new_alloc().upcast::<Node3D>();
        root.set_name("Dressing");
        for (index, piece) in pieces.iter().enumerate() {
            let own = placements.iter().filter(|own| own.choice == index);
            let places: Vec<Transform3D> = own.map(|own| self.transform(&dressing, own)).collect();
            if !places.is_empty() {
                crowds::add(&mut root, &format!("Prop{index}"), &StrewnPiece::upload(piece).bind(), &places);
            }
        }
        Some(root)
    }
}

/// A map, its props' places, and their pieces.
type DressedMap = (Dressing, Vec<Placement>, Vec<Arc<LazyPiece>>);

impl StrewnTileDressing {
    fn grid<T: Copy + Default, U: Copy>(
        &self,
        field: &str,
        values: &[T],
        read: impl Fn(T) -> U,
    ) -> Result<Grid<U>, String> {
        let (size, mut each) = (IVec2::new(self.size.x, self.size.y), values.iter());
        if !values.is_empty() && values.len() != size.element_product() as usize {
            return Err(format!(
                "{field} has {} entries: it must have none, or {} for a map of {}",
                values.len(),
                size.element_product(),
                self.size
            ));
        }
        Ok(Grid::new(size, |_| read(each.next().copied().unwrap_or_default())))
    }

    fn read(&self) -> Result<DressedMap, String> {
        let recipe = |(index, recipe): (usize, Variant)| {
            read_recipe(recipe.try_to().ok().as_ref(), &mut Watch::detached())
                .map_err(|error| format!("props[{index}]: {error}"))
        };
        let pieces: Vec<Arc<LazyPiece>> =
            self.props.0.iter_shared().enumerate().map(recipe).collect::<Result<_, _>>()?;
        let choice = |(index, piece): (usize, &Arc<LazyPiece>)| Choice {
            side: (f64::from(piece.footprint.clear_radius.max(piece.footprint.block_radius)) * 2.0 / self.tile_size)
                .ceil()
                .max(1.0) as i32,
            blocks: piece.footprint.block_radius > 0.0,
            weight: self.weights.get(index).unwrap_or(1.0),
        };
        if let Some(height) = self.heights.as_slice().iter().find(|height| !height.is_finite()) {
            return Err(format!("heights cannot have {height}: each must be finite"));
        }
        let landmarks = elements::<Vector2i>("landmarks", &self.landmarks, "a Vector2i")?;
        let dressing = Dressing {
            open: self.grid("blocked", self.blocked.as_slice(), |own| own == 0)?,
            keep_out: self.grid("keep_out", self.keep_out.as_slice(), |own| own != 0)?,
            heights: self.grid("heights", self.heights.as_slice(), |own| own)?,
            landmarks: landmarks.into_iter().map(|tile| IVec2::new(tile.x, tile.y)).collect(),
            moves: if self.diagonal_moves { Moves::Eight } else { Moves::Four },
            symmetry: Symmetry::ALL[self.symmetry as usize],
            seed: self.world_seed as u64,
            density: self.density as f32,
            choices: pieces.iter().enumerate().map(choice).collect(),
        };
        dressing.dress().map(|placements| (dressing, placements, pieces)).map_err(|error| error.to_string())
    }

    fn dressed(&self, method: &str) -> Option<DressedMap> {
        self.read().inspect_err(|error| godot_error!("StrewnTileDressing.{method}: {error}.")).ok()
    }

    fn transform(&self, dressing: &Dressing, Placement { block, facing, .. }: &Placement) -> Transform3D {
        let (middle, front) =
            ((block.corner.as_vec2() + block.side as f32 / 2.0) * self.tile_size as f32, facing.as_vec2().normalize());
        let origin = Vector3::new(middle.x, dressing.heights.get(block.corner).unwrap_or_default(), middle.y);
        Transform3D::from_cols(
            Vector3::new(front.y, 0.0, -front.x),
            Vector3::UP,
            Vector3::new(front.x, 0.0, front.y),
            origin,
        )
    }
}
