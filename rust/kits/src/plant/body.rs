//! A plant before it has a mesh: limbs, and cards of leaves.

use glam::{Vec2, Vec3};

use super::picture::{FOOT, Row, Tile};

/// A point on a limb's axis.
#[derive(Clone, Copy)]
pub struct Knot {
    pub at: Vec3,
    /// Zero at a pointed tip.
    pub radius: f32,
    /// How far every second vertex of the ring stands out, for buttress roots.
    pub fluting: f32,
}

impl Knot {
    pub fn new(at: Vec3, radius: f32) -> Self {
        Self { at, radius, fluting: 0.0 }
    }
}

/// The region of the atlas that a limb shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Skin {
    Row(Row),
    /// A tile, projected from the limb's tip, as on a mushroom's cap.
    Tile(Tile),
}

/// One closed solid: a trunk, a branch from fork to tip, or anything else that is round.
#[derive(Clone)]
pub struct Limb {
    /// Two or more, from its foot.
    pub knots: Vec<Knot>,
    /// The parent limb, which comes earlier. This limb starts on the parent's axis.
    pub parent: Option<usize>,
    pub skin: Skin,
    /// The atlas row on the flat ends, if they are meant to be seen.
    pub ends: Option<Row>,
    /// The sides of the thickest ring. Thinner rings have fewer.
    pub sides: usize,
    /// Multiplies the limb's priority when the triangle budget is shared out.
    pub worth: f32,
    /// Multiplies the priority of the limb's bends and swellings.
    pub detail: f32,
    pub tint: Vec3,
    /// Multiplies how much of its row's pattern goes on a metre.
    pub pattern_scale: f32,
    /// How green the upper side is.
    pub moss: f32,
}

impl Limb {
    pub fn new(knots: Vec<Knot>, parent: Option<usize>, bark: Row, sides: usize) -> Self {
        let skin = Skin::Row(bark);
        Self {
            knots,
            parent,
            skin,
            ends: None,
            sides,
            worth: 1.0,
            detail: 1.0,
            tint: Vec3::ONE,
            pattern_scale: 1.0,
            moss: 0.0,
        }
    }

    pub fn length(&self) -> f32 {
        self.knots.windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum()
    }

    /// The knot at a fraction of the limb's length, and the limb's direction there.
    pub fn along(&self, share: f32) -> (Knot, Vec3) {
        let mut left = share * self.length();
        for (index, pair) in self.knots.windows(2).enumerate() {
            let (direction, length) = (pair[1].at - pair[0].at).normalize_and_length();
            if left < length || index + 2 == self.knots.len() {
                let share = (left / length).min(1.0);
                let radius = strewn_geometry::lerp(pair[0].radius, pair[1].radius, share);
                let at = if share < 0.9999 { pair[0].at.lerp(pair[1].at, share) } else { pair[1].at };
                return (Knot::new(at, radius), direction);
            }
            left -= length;
        }
        unreachable!("a limb has two knots")
    }
}

/// A leaf card, which shows one tile of the atlas.
#[derive(Clone, Copy)]
pub struct Card {
    pub tile: Tile,
    /// Where the tile's twig starts.
    pub foot: Vec3,
    /// From the tile's bottom to its top, before the card arches.
    pub along: Vec3,
    /// From the tile's left to its right.
    pub across: Vec3,
    /// Radians by which the card bends away from its [`Self::face`], over its length.
    pub arch: f32,
    /// How far the edges droop below the middle line, as a fraction of their distance from that line.
    pub fold: f32,
    /// The point from which the normals radiate. With none, the card is lit as a ball of its own.
    pub heart: Option<Vec3>,
    pub tint: Vec3,
}

impl Card {
    /// A flat card of that length and width, which faces as nearly as it can towards `facing`.
    pub fn new(tile: Tile, foot: Vec3, direction: Vec3, facing: Vec3, [length, width]: [f32; 2]) -> Self {
        let direction = direction.normalize_or(Vec3::Y);
        let across = direction.cross(facing).try_normalize().unwrap_or_else(|| direction.any_orthonormal_vector());
        let (along, across) = (direction * length, across * width);
        Self { tile, foot, along, across, arch: 0.0, fold: 0.0, heart: None, tint: Vec3::ONE }
    }

    /// A flat card that is centred on `centre`.
    pub fn centred(tile: Tile, centre: Vec3, along: Vec3, across: Vec3, tint: Vec3) -> Self {
        let foot = centre - along * (FOOT.y - 0.5);
        Self { tile, foot, along, across, arch: 0.0, fold: 0.0, heart: None, tint }
    }

    pub fn face(&self) -> Vec3 {
        self.across.cross(self.along).normalize_or(Vec3::Y)
    }

    /// The point that is that fraction of the tile's length from its foot.
    pub fn spine(&self, run: f32) -> Vec3 {
        if self.arch.abs() < 0.01 {
            return self.foot + self.along * run;
        }
        let (sin, cos) = libm::sincosf(self.arch * run);
        self.foot + (self.along * sin - self.face() * self.along.length() * (1.0 - cos)) / self.arch
    }

    /// The point that shows a place in the tile.
    pub fn point(&self, within: Vec2) -> Vec3 {
        let aside = self.across * (within.x - FOOT.x);
        self.spine(FOOT.y - within.y) + aside - self.face() * aside.length() * self.fold
    }

    pub fn centre(&self) -> Vec3 {
        self.spine(0.55)
    }

    /// The same from foot to tip, with no arch or fold.
    pub fn flattened(&self) -> Self {
        let bulge = self.spine(0.5) - self.foot.midpoint(self.spine(1.0));
        Self { along: self.spine(1.0) - self.foot + bulge, arch: 0.0, fold: 0.0, ..*self }
    }
}

#[derive(Clone, Default)]
pub struct Body {
    pub limbs: Vec<Limb>,
    pub cards: Vec<Card>,
}
