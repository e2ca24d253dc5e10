//! Foliage masses: crossed cards that replace groups of leaf cards. Dark ones fill a crown, and far LODs have nothing else.

use glam::{Vec2, Vec3, Vec3Swizzles};
use strewn_geometry::Aabb;
use strewn_geometry::solids::bearing;

use super::body::Card;
use super::picture::{Picture, Tile};

/// `count` of `points` that are well spread: each is the farthest from those before it.
pub fn spread(points: &[Vec3], count: usize) -> Vec<usize> {
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let mut gaps: Vec<f32> = points.iter().map(|point| point.distance_squared(middle) + 1e6).collect();
    let next = |_| {
        let farthest = (0..gaps.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))?;
        gaps.iter_mut().zip(points).for_each(|(gap, point)| *gap = gap.min(point.distance_squared(points[farthest])));
        gaps[farthest] = -1.0;
        Some(farthest)
    };
    (0..count.min(points.len())).filter_map(next).collect()
}

/// The indices of `cards`, in up to `count` clusters (Lloyd's algorithm).
pub fn groups(cards: &[Card], count: usize) -> Vec<Vec<usize>> {
    let points: Vec<Vec3> = cards.iter().map(Card::centre).collect();
    let mut centres: Vec<Vec3> = spread(&points, count).into_iter().map(|index| points[index]).collect();
    let mut groups = Vec::new();
    for _ in 0..5 {
        groups = vec![Vec::new(); centres.len()];
        for (index, point) in points.iter().enumerate() {
            let distance = |group: &usize| centres[*group].distance_squared(*point).to_bits();
            (0..centres.len()).min_by_key(distance).into_iter().for_each(|group| groups[group].push(index));
        }
        groups.retain(|group| !group.is_empty());
        centres = groups
            .iter()
            .map(|group| group.iter().map(|&index| points[index]).sum::<Vec3>() / group.len() as f32)
            .collect();
    }
    groups
}

/// What `mass` looks like from above.
pub fn from_above(mass: Tile) -> Tile {
    match mass {
        Tile::Cone | Tile::Curtain => Tile::Clump,
        Tile::Sward => Tile::Airy,
        _ => mass,
    }
}

/// Whether the tile shows a whole plant, and not one clump of many.
pub fn is_whole(mass: Tile) -> bool {
    matches!(mass, Tile::Cone | Tile::Curtain | Tile::Star | Tile::Thicket | Tile::Sward | Tile::Block)
}

/// The sprays that one set of crossed cards stands in for.
pub struct Mass {
    /// The middle and tip of each.
    points: Vec<Vec3>,
    pub centre: Vec3,
    /// Their mean colour, in sRGB.
    color: Vec3,
    /// The rotation of the cards, so that no two masses have coplanar cards.
    turn: f32,
}

impl Mass {
    pub fn new(cards: &[Card], group: &[usize], picture: &Picture) -> Self {
        let members = || group.iter().map(|&index| &cards[index]);
        let outline = |card: &Card| {
            [card.spine(0.1), card.spine(0.92), card.centre() + card.across * 0.33, card.centre() - card.across * 0.33]
        };
        let points: Vec<Vec3> = members().flat_map(outline).collect();
        let color =
            members().map(|card| card.tint * picture.outline(card.tile).color).sum::<Vec3>() / group.len() as f32;
        Self {
            centre: points.iter().sum::<Vec3>() / points.len() as f32,
            points,
            color,
            turn: (group[0] + 1) as f32 * 0.137,
        }
    }

    /// How far its middle is from its centre along `axis`, and its length.
    fn extent(&self, axis: Vec3) -> (Vec3, Vec3) {
        let along = || self.points.iter().map(|&point| (point - self.centre).dot(axis));
        let (low, high) = (along().fold(0.0, f32::min), along().fold(0.0, f32::max));
        let least = Aabb::around(self.points.iter().copied()).size().max_element() * 0.15;
        (axis * (low + high) / 2.0, axis * (high - low).max(least))
    }

    fn card(&self, tile: Tile, axes: [Vec3; 2], scale: Vec2, picture: &Picture) -> Card {
        let [(aside, across), (up, along)] = axes.map(|axis| self.extent(axis));
        let tint = self.color / picture.outline(tile).color;
        Card::centred(tile, self.centre + aside + up, along * scale.y, across * scale.x, tint)
    }

    /// `count` upright cards, evenly turned, that are `scale` times its width and height.
    pub fn uprights(&self, tile: Tile, count: usize, scale: Vec2, picture: &Picture) -> impl Iterator<Item = Card> {
        // Every other one is seen from behind, so that the tile does not repeat.
        let across = move |index: usize| bearing(self.turn + index as f32 * (0.5 + 0.5 / count as f32));
        (0..count).map(move |index| self.card(tile, [across(index), Vec3::Y], scale, picture))
    }

    /// An almost horizontal card. It is almost aligned with the plant's bounds, whose corners it may need.
    pub fn lid(&self, tile: Tile, scale: f32, picture: &Picture) -> Card {
        let across = bearing((self.turn * 4.0).round() / 4.0 + 0.01);
        let along = (Vec3::Y.cross(across) + Vec3::Y * (0.02 + 0.03 * self.turn.fract())).normalize();
        self.card(from_above(tile), [across, along], Vec2::splat(scale), picture)
    }

    /// The faces of a box of `size` that stands on the ground, in `lengths` parts along X.
    pub fn boxed(&self, tile: Tile, size: Vec3, lengths: usize, picture: &Picture) -> Vec<Card> {
        let tint = self.color / picture.outline(tile).color;
        let face = |out: Vec3, aside: Vec3, along: Vec3, across: Vec3| {
            let centre = Vec3::Y * size.y * 0.5 + out * size * 0.5 + aside;
            // They overlap, since a tile's edge is ragged.
            Card {
                heart: Some(centre - out * size.xz().length() * 2.0),
                ..Card::centred(tile, centre, along * 1.08, across * 1.08, tint)
            }
        };
        let part = Vec3::X * size.x / lengths as f32;
        let parts = (0..lengths).flat_map(|index| {
            let (aside, inset) =
                (part * (index as f32 + 0.5) - Vec3::X * size.x * 0.5, 1.0 - 0.02 * (index % 2) as f32);
            [(Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::Y), (Vec3::NEG_Z, Vec3::Y)]
                .map(|(out, along)| face(out * inset, aside, along * size, part))
        });
        parts.chain([Vec3::X, Vec3::NEG_X].map(|out| face(out, Vec3::ZERO, Vec3::Y * size, Vec3::Z * size))).collect()
    }
}
