//! How each tile looks and slopes, which depends only on the tile and its neighbours.

use glam::IVec2;
use strewn_geometry::Hash;

use super::{Structure, Walls, is_in_bounds};

/// North, east, south and west. A mask has a bit for each: 1, 2, 4 and 8.
pub const SIDES: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

/// What hangs on a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each name says it")]
pub enum Decoration {
    Plain,
    Banner,
    Lantern,
    Plaque,
}

/// What stands on a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A wall.
    Wall,
    /// Either end of a gate. A post is joined to its doorway.
    Post,
    /// Either tile between a gate's posts.
    Doorway,
}

/// For each end of a piece, the two tiles whose ground heights are averaged there. The end at the least X or Z is first.
///
/// A straight wall slopes to meet its neighbours. Every other piece is level.
pub type HeightSamples = [[IVec2; 2]; 2];

/// All that decides how a tile is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Appearance {
    /// What stands on the tile.
    pub role: Role,
    /// Its owner and progress.
    pub structure: Structure,
    /// From 1.
    pub tier: u8,
    /// The sides on which the tile joins a neighbour.
    pub mask: u8,
    /// The sides on which a neighbour has been destroyed.
    pub broken: u8,
    /// What hangs on the wall.
    pub decoration: Decoration,
    /// Whether a symmetrical piece is turned half round, for variety.
    pub is_flipped: bool,
    /// Where its heights come from.
    pub height_samples: HeightSamples,
}

/// The tiles that a drag covers: along the longer axis, and then along the other. Empty if an end is out of bounds.
pub fn line(from: IVec2, to: IVec2) -> Vec<IVec2> {
    if !(is_in_bounds(from) && is_in_bounds(to)) {
        return Vec::new();
    }
    let corner = if (to - from).abs().max_position() == 0 { from.with_x(to.x) } else { from.with_y(to.y) };
    let leg = |from: IVec2, to: IVec2| {
        (0..(to - from).abs().max_element()).map(move |step| from + (to - from).signum() * step)
    };
    leg(from, corner).chain(leg(corner, to)).chain([to]).collect()
}

impl Walls {
    /// An edit can change the appearance of tiles up to this far away: its neighbours' shape, and their neighbours' slope.
    pub const INFLUENCE: i32 = 2;

    fn role(&self, tile: IVec2) -> Role {
        let part = |doorway: [IVec2; 2]| if doorway.contains(&tile) { Role::Doorway } else { Role::Post };
        self.gate(tile).map_or(Role::Wall, |gate| part(gate.doorway()))
    }

    /// The masks of a tile's joined sides and of its broken sides.
    fn sides(&self, tile: IVec2) -> Option<[u8; 2]> {
        let (owner, role) = (self.structure(tile)?.owner, self.role(tile));
        let joins = |other: IVec2| match [role, self.role(other)].contains(&Role::Doorway) {
            true => self.gate(tile) == self.gate(other),
            false => self.structure(other).is_some_and(|structure| structure.owner == owner),
        };
        let mask = (0..4).filter(|&side| joins(tile + SIDES[side])).map(|side| 1 << side).sum::<u8>();
        let of_a_post = || self.gate(tile).and_then(|gate| Some(gate.broken_sides[gate.post(tile)?]));
        let broken = self.walls.get(&tile.to_array()).map(|wall| wall.broken_sides).or_else(of_a_post);
        Some([mask, broken.unwrap_or_default() & !mask & 15])
    }

    /// The axis along which the wall on `tile` runs, if the wall is straight.
    fn straight_axis(&self, tile: IVec2) -> Option<IVec2> {
        let [mask, broken] = self.sides(tile).filter(|_| self.role(tile) == Role::Wall)?;
        [(10, IVec2::X), (5, IVec2::Y)].into_iter().find(|&(sides, _)| sides == mask | broken).map(|(_, axis)| axis)
    }

    fn height_samples(&self, tile: IVec2, mask: u8) -> HeightSamples {
        let level = |tile: IVec2| self.gate(tile).map_or([tile; 2], |gate| gate.doorway());
        let Some(axis) = self.straight_axis(tile) else { return [level(tile); 2] };
        let is_joined = |step| SIDES.iter().position(|&side| side == step).is_some_and(|side| mask & 1 << side != 0);
        [-axis, axis].map(|step| match is_joined(step) {
            true if self.straight_axis(tile + step).is_some() => [tile, tile + step],
            true => level(tile + step),
            false => [tile; 2],
        })
    }

    /// None if the tile is empty.
    pub fn appearance(&self, tile: IVec2) -> Option<Appearance> {
        let (structure, [mask, broken], role) = (self.structure(tile)?, self.sides(tile)?, self.role(tile));
        let hash = Hash::new(0x77A1).at(tile.x, tile.y);
        let decoration = match (role, hash.index(20)) {
            (Role::Post, _) if structure.is_finished() => Decoration::Lantern,
            _ if broken != 0 || !structure.is_finished() => Decoration::Plain,
            (Role::Wall, _) if mask.count_ones() == 1 => Decoration::Banner,
            (Role::Doorway, _) | (_, 6..) => Decoration::Plain,
            // A crossing has no free face to hang anything on.
            _ if mask == 15 => Decoration::Plain,
            (_, 0..3) => Decoration::Banner,
            (_, 3..5) => Decoration::Lantern,
            (_, 5) => Decoration::Plaque,
        };
        let (tier, height_samples) = (self.tier(structure.owner), self.height_samples(tile, mask));
        let is_flipped = hash.with(1).index(2) == 1;
        Some(Appearance { role, structure, tier, mask, broken, decoration, is_flipped, height_samples })
    }
}
