//! How each tile looks and stands, which follows from the tile and its neighbours alone.

use glam::IVec2;
use strewn_geometry::Hash;

use super::{Walls, Works, is_in_reach};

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

/// What a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A wall.
    Wall,
    /// Either end of a gate. It is joined to its doorway.
    Post,
    /// Between those.
    Doorway,
}

/// The heights at a tile's two ends, each as two tiles whose grounds are averaged. The end at the least X or Z is first.
///
/// A straight wall slopes to meet its neighbours, and all else is level.
pub type Seat = [[IVec2; 2]; 2];

/// All that decides how a tile is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight {
    /// What it is.
    pub role: Role,
    /// Whose it is, and how far it has been built.
    pub works: Works,
    /// From 1.
    pub tier: u8,
    /// The sides on which it joins a neighbour.
    pub mask: u8,
    /// The other sides, on which it has a broken shoulder.
    pub broken: u8,
    /// What hangs on it.
    pub decoration: Decoration,
    /// Whether it is turned half round, if that would change nothing but its details.
    pub is_flipped: bool,
    /// How it stands.
    pub seat: Seat,
}

/// The tiles that a drag covers: along the longer way, and then along the other. It is empty if an end is too far out.
pub fn line(from: IVec2, to: IVec2) -> Vec<IVec2> {
    if !(is_in_reach(from) && is_in_reach(to)) {
        return Vec::new();
    }
    let corner = if (to - from).abs().max_position() == 0 { from.with_x(to.x) } else { from.with_y(to.y) };
    let leg = |from: IVec2, to: IVec2| {
        (0..(to - from).abs().max_element()).map(move |step| from + (to - from).signum() * step)
    };
    leg(from, corner).chain(leg(corner, to)).chain([to]).collect()
}

impl Walls {
    fn role(&self, tile: IVec2) -> Role {
        let part = |doorway: [IVec2; 2]| if doorway.contains(&tile) { Role::Doorway } else { Role::Post };
        self.gate(tile).map_or(Role::Wall, |gate| part(gate.doorway()))
    }

    /// Its joins and its broken shoulders.
    fn sides(&self, tile: IVec2) -> Option<[u8; 2]> {
        let owner = self.works(tile)?.owner;
        let joins = |other: IVec2| match [self.role(tile), self.role(other)].contains(&Role::Doorway) {
            true => self.gate(tile) == self.gate(other),
            false => self.works(other).is_some_and(|works| works.owner == owner),
        };
        let mask = (0..4).filter(|&side| joins(tile + SIDES[side])).map(|side| 1 << side).sum::<u8>();
        let of_a_post = || self.gate(tile).and_then(|gate| Some(gate.shoulders[gate.post(tile)?]));
        let shoulders = self.walls.get(&tile.to_array()).map(|wall| wall.shoulders).or_else(of_a_post);
        Some([mask, shoulders.unwrap_or_default() & !mask & 15])
    }

    /// The way in which it runs, if it is a straight wall.
    fn run(&self, tile: IVec2) -> Option<IVec2> {
        let [mask, broken] = self.sides(tile).filter(|_| self.role(tile) == Role::Wall)?;
        [(10, IVec2::X), (5, IVec2::Y)].into_iter().find(|&(own, _)| own == mask | broken).map(|(_, way)| way)
    }

    fn seat(&self, tile: IVec2, mask: u8) -> Seat {
        let level = |tile: IVec2| self.gate(tile).map_or([tile; 2], |gate| gate.doorway());
        let Some(way) = self.run(tile) else { return [level(tile); 2] };
        [-way, way].map(|step| match SIDES.iter().position(|&side| side == step).filter(|side| mask & 1 << side != 0) {
            Some(_) if self.run(tile + step).is_some() => [tile, tile + step],
            Some(_) => level(tile + step),
            None => [tile; 2],
        })
    }

    /// None if nothing is there.
    pub fn sight(&self, tile: IVec2) -> Option<Sight> {
        let (works, [mask, broken], role) = (self.works(tile)?, self.sides(tile)?, self.role(tile));
        let hash = Hash::new(0x77A1).at(tile.x, tile.y);
        let decoration = match (role, hash.index(20)) {
            (Role::Post, _) if works.is_finished() => Decoration::Lantern,
            _ if broken != 0 || !works.is_finished() => Decoration::Plain,
            (Role::Wall, _) if mask.count_ones() == 1 => Decoration::Banner,
            // A cross has no face to hang anything on.
            (Role::Doorway, _) | (_, 6..) => Decoration::Plain,
            _ if mask == 15 => Decoration::Plain,
            (_, 0..3) => Decoration::Banner,
            (_, 3..5) => Decoration::Lantern,
            (_, 5) => Decoration::Plaque,
        };
        let (tier, seat) = (self.tier(works.owner), self.seat(tile, mask));
        Some(Sight { role, works, tier, mask, broken, decoration, is_flipped: hash.with(1).index(2) == 1, seat })
    }

    /// The tiles whose sight may change with `tile`: its neighbours for their shape, and theirs for their slope.
    pub fn affected(tile: IVec2) -> impl Iterator<Item = IVec2> {
        (-2..=2_i32).flat_map(move |x| (x.abs() - 2..=2 - x.abs()).map(move |z| tile + IVec2::new(x, z)))
    }
}
