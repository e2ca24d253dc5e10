//! The patches of grass that a game has mown or burnt, as a sparse bitmap. So a mower that calls in every frame costs by its area.

use glam::{DVec2, IVec2};
use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use strewn_geometry::Rect;
use strewn_geometry::envelope::{Envelope, EnvelopeError};

const ENVELOPE: Envelope = Envelope { signature: b"STREWNGR", version: 1, maker: "StrewnGrass3D.save_changes" };
/// Metres between texels, as in the finest pages. Saves depend on it.
const TEXEL: f64 = 0.5;
/// Texels along a side of a block.
const SIDE: i32 = 32;

/// What has been done to the grass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// It is stubble.
    Mown,
    /// It has gone, and the ground is black.
    Burnt,
}

/// The rows of bits of what is mown, and of what is burnt. Saves hold these.
type Block = [[u32; SIDE as usize]; 2];

/// Every mown and burnt patch. A copy is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cuts(OrdMap<[i32; 2], Block>);

impl Cuts {
    /// Whether nothing has been cut.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Cuts a disc, or with None lets it grow again. Mowing leaves what is burnt as it is.
    pub fn set(&mut self, centre: DVec2, radius: f64, cut: Option<Cut>) {
        let [low, high] =
            [-radius, radius].map(|side| ((centre + side) / TEXEL).round().as_ivec2().div_euclid(IVec2::splat(SIDE)));
        for key in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| [x, z])) {
            let old = self.0.get(&key).copied().unwrap_or_default();
            let (first, [mut mown, mut burnt]) = (IVec2::from(key).as_dvec2() * f64::from(SIDE), old);
            for (z, (mown, burnt)) in (0..).zip(mown.iter_mut().zip(&mut burnt)) {
                let is_inside = |x: &i32| ((first + IVec2::new(*x, z).as_dvec2()) * TEXEL).distance(centre) < radius;
                let bits = (0..SIDE).filter(is_inside).fold(0, |bits, x| bits | 1 << x);
                (*mown, *burnt) = match cut {
                    None => (*mown & !bits, *burnt & !bits),
                    Some(Cut::Mown) => (*mown | bits & !*burnt, *burnt),
                    Some(Cut::Burnt) => (*mown & !bits, *burnt | bits),
                };
            }
            match [mown, burnt] {
                new if new == old => {}
                new if new == Block::default() => _ = self.0.remove(&key),
                new => _ = self.0.insert(key, new),
            }
        }
    }

    /// What has been done at the texel that is nearest to `at`.
    pub fn at(&self, at: DVec2) -> Option<Cut> {
        let (texel, side) = ((at / TEXEL).round().as_ivec2(), IVec2::splat(SIDE));
        let (block, within) = (self.0.get(&texel.div_euclid(side).to_array())?, texel.rem_euclid(side));
        let is_set = |cut: &Cut| block[*cut as usize][within.y as usize] >> within.x & 1 == 1;
        [Cut::Burnt, Cut::Mown].into_iter().find(is_set)
    }

    /// Rectangles round all that differs from `old`.
    pub fn differences(&self, old: &Self) -> Vec<Rect> {
        let rect = |item| {
            let (DiffItem::Add(key, _) | DiffItem::Remove(key, _) | DiffItem::Update { new: (key, _), .. }) = item;
            let centre = (IVec2::from_slice(key as &[i32; 2]).as_dvec2() + 0.5) * f64::from(SIDE) * TEXEL;
            Rect::around(centre, f64::from(SIDE / 2 + 1) * TEXEL)
        };
        old.0.diff(&self.0).map(rect).collect()
    }

    /// For a saved game.
    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.write(&self.0.iter().collect::<Vec<_>>())
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        Ok(Self(ENVELOPE.read::<Vec<([i32; 2], Block)>>(bytes)?.into_iter().collect()))
    }
}
