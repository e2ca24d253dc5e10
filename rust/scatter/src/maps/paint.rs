//! A sparse paint layer over unbounded ground, stored in copy-on-write patches. A copy is cheap.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};
use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use serde::{Deserialize, Serialize};
use strewn_geometry::envelope::{Envelope, EnvelopeError};
use strewn_geometry::to_byte;
use strewn_geometry::{Limit, OutOfRange, Rect, smoothstep};

use crate::limits;

const ENVELOPE: Envelope = Envelope { signature: b"STREWNPT", version: 1, maker: "painting a map" };
/// Texels along a side of a patch.
const SIDE: i32 = 32;
const TEXELS: usize = (SIDE * SIDE) as usize;

/// The value premultiplied by alpha, and alpha.
type Texel = [u8; 2];

/// Texels at whole multiples of their size.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    texel_size: f64,
    patches: OrdMap<[i32; 2], Arc<[Texel; TEXELS]>>,
}

/// Stored paint holds these fields, in this order.
#[derive(Deserialize, Serialize)]
struct Stored {
    texel_size: f64,
    /// Each patch's rows, as runs of one texel.
    patches: BTreeMap<[i32; 2], Vec<(u16, Texel)>>,
}

/// One stamp of a brush.
#[derive(Clone, Copy, Debug)]
pub struct Dab {
    /// The centre.
    pub at: DVec2,
    /// In metres.
    pub radius: f64,
    /// The fraction of the radius over which the brush fades.
    pub softness: f32,
    /// The opacity.
    pub strength: f32,
    /// None erases.
    pub value: Option<f32>,
}

fn address(texel: IVec2) -> ([i32; 2], usize) {
    let within = texel & (SIDE - 1);
    ((texel >> SIDE.ilog2()).to_array(), (within.y * SIDE + within.x) as usize)
}

impl Paint {
    /// With nothing painted.
    pub fn new(texel_size: f64) -> Self {
        Self { texel_size, patches: OrdMap::new() }
    }

    /// Metres between texels.
    pub fn texel_size(&self) -> f64 {
        self.texel_size
    }

    /// Whether nothing is painted.
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// What shows at `at`, over a value of `under`.
    pub fn over(&self, under: f32, at: DVec2) -> f32 {
        let at = (at / self.texel_size).clamp(DVec2::splat(-1e9), DVec2::splat(1e9));
        let (low, within) = (at.floor().as_ivec2(), (at - at.floor()).as_vec2());
        let near = (address(low).0, self.patches.get(&address(low).0));
        let texel = |x, z| {
            let (key, index) = address(low + IVec2::new(x, z));
            let patch = if key == near.0 { near.1 } else { self.patches.get(&key) };
            patch.map_or(Vec2::ZERO, |patch| patch[index].map(f32::from).into())
        };
        let row = |z| texel(0, z) + (texel(1, z) - texel(0, z)) * within.x;
        let (first, second) = (row(0), row(1));
        let Vec2 { x: value, y: alpha } = (first + (second - first) * within.y) / 255.0;
        (value + under * (1.0 - alpha)).clamp(0.0, 1.0)
    }

    /// Paints, unless a number is out of range.
    pub fn dab(&mut self, dab: Dab) -> Result<(), OutOfRange> {
        dab.at.to_array().into_iter().try_for_each(|at| limits::GROUND_EDGE.check("position", at))?;
        Limit::new(0.0, limits::BRUSH_TEXELS * self.texel_size).check("radius", dab.radius)?;
        for (field, share) in
            [("value", dab.value.unwrap_or(0.0)), ("strength", dab.strength), ("softness", dab.softness)]
        {
            limits::UNIT.check_single(field, share)?;
        }
        // A brush that is finer than the texels still marks the nearest.
        let (middle, radius) = (dab.at / self.texel_size, (dab.radius / self.texel_size).max(1.0));
        let [first, last] = [(middle - radius).ceil(), (middle + radius).floor()].map(|corner| corner.as_ivec2());
        let goal = dab.value.map_or([0, 0], |value| [to_byte(value), 255]);
        let ([left, top], [right, bottom]) = (address(first).0, address(last).0);
        for key in (top..=bottom).flat_map(|z| (left..=right).map(move |x| [x, z])) {
            let mut patch = self.patches.get(&key).map_or([[0; 2]; TEXELS], |patch| **patch);
            for (index, texel) in (0..).zip(&mut patch) {
                let at = IVec2::from(key) * SIDE + IVec2::new(index % SIDE, index / SIDE);
                let inside = 1.0 - (at.as_dvec2().distance(middle) / radius) as f32;
                let share = dab.strength * smoothstep(0.0, dab.softness.max(1e-6), inside);
                *texel = [0, 1].map(|part| towards(texel[part], goal[part], share));
            }
            if patch.iter().all(|texel| *texel == [0; 2]) {
                self.patches.remove(&key);
            } else if self.patches.get(&key).is_none_or(|old| **old != patch) {
                self.patches.insert(key, Arc::new(patch));
            }
        }
        Ok(())
    }

    /// The areas where this paint may differ from `other`. Patches that the two share are not visited.
    pub fn differences(&self, other: &Self) -> Vec<Rect> {
        if self.texel_size != other.texel_size {
            let painted = |paint: &Self| paint.patches.keys().map(|&key| paint.area_of(key)).collect::<Vec<_>>();
            return [painted(self), painted(other)].concat();
        }
        let keys = self.patches.diff(&other.patches).map(|difference| match difference {
            DiffItem::Add(key, _) | DiffItem::Remove(key, _) | DiffItem::Update { new: (key, _), .. } => *key,
        });
        keys.map(|key| self.area_of(key)).collect()
    }

    /// The ground whose value depends on the patch with this key.
    fn area_of(&self, key: [i32; 2]) -> Rect {
        let side = self.texel_size * f64::from(SIDE);
        Rect::around((IVec2::from(key).as_dvec2() + 0.5) * side, side / 2.0 + self.texel_size)
    }

    /// The same paint always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let runs = |patch: &[Texel; TEXELS]| patch.chunk_by(Texel::eq).map(|run| (run.len() as u16, run[0])).collect();
        let patches = self.patches.iter().map(|(&key, patch)| (key, runs(patch))).collect();
        ENVELOPE.write(&Stored { texel_size: self.texel_size, patches })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        let Stored { texel_size, patches } = ENVELOPE.read(bytes)?;
        limits::TEXEL_SIZE
            .check("texel_size", texel_size)
            .map_err(|error| EnvelopeError::Damaged(error.to_string()))?;
        let patch = |(key, runs): ([i32; 2], Vec<(u16, Texel)>)| {
            let texels = runs.into_iter().flat_map(|(count, texel)| std::iter::repeat_n(texel, count.into()));
            let whole = <[Texel; TEXELS]>::try_from(texels.take(TEXELS + 1).collect::<Vec<_>>());
            whole
                .map(|texels| (key, Arc::new(texels)))
                .map_err(|_| EnvelopeError::Damaged("a patch is not whole".into()))
        };
        Ok(Self { texel_size, patches: patches.into_iter().map(patch).collect::<Result<_, _>>()? })
    }
}

/// Rounds towards `goal`, so that a weak brush gets there in the end.
fn towards(from: u8, goal: u8, share: f32) -> u8 {
    let step = (f32::from(from.abs_diff(goal)) * share).ceil() as u8;
    if goal > from { from + step } else { from - step }
}
