//! One part, as it is written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strewn_geometry::names::named;

use super::number::{Number, Pair, Scale, Triple};
use super::palette::Color;
use crate::trim::Strip;

named! {
    /// The axes that change sign.
    Mirror, "mirror": X "x", Z "z", Both "xz"
}

named! {
    /// Which way a strip runs.
    Grain, "grain": X "x", Y "y", Z "z", Round "round"
}

named! {
    /// What the shader does with a part. It sways more the farther along its Y it is, and spins about its Z, which must be level.
    Motion, "motion": Sway "sway", Spin "spin", Glow "glow", Flame "flame"
}

/// A shape, a group or a use, and how it is placed and finished.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a part, such as {\"box\": [1, 1, 1]}")]
pub struct Part {
    /// A chamfered box of this width, height and depth, which stands on its origin.
    pub(super) r#box: Option<Triple>,
    /// A rounded, uneven lump of this size, which stands on its origin.
    pub(super) stone: Option<Triple>,
    /// A square section of `size`, swept through these points.
    pub(super) beam: Option<Vec<Triple>>,
    /// A round section of `radius`, swept through these points. If the last is the first, it is a loop.
    pub(super) tube: Option<Vec<Triple>>,
    /// A profile of [radius, height] turned about Y. If the last point is the first, it is a ring.
    pub(super) lathe: Option<Vec<[Number; 2]>>,
    /// An outline of [x, y], given a `depth` along Z.
    pub(super) slab: Option<Vec<[Number; 2]>>,
    /// A pleated sheet between four corners: the two that it hangs from, then round to the others.
    pub(super) cloth: Option<[Triple; 4]>,
    /// A box of this size that is declared clear, such as a doorway. It draws nothing.
    pub(super) passage: Option<Triple>,
    /// A group. Its parts are placed within it, and take its look and levels unless they have their own.
    pub(super) parts: Option<Vec<Part>>,
    /// A group of which the seed picks one part.
    pub(super) one_of: Option<Vec<Part>>,
    /// The name of an assembly, or of a built-in prop.
    pub(super) r#use: Option<String>,
    /// Where its origin is, in metres.
    pub(super) at: Option<Triple>,
    /// Degrees about X, Y and Z, applied as Godot does: Z, then X, then Y.
    pub(super) turn: Option<Triple>,
    /// Multiplies its size.
    pub(super) scale: Option<Scale>,
    /// Each copy is turned by up to this many degrees more about each axis.
    pub(super) wobble: Option<f32>,
    /// How many copies there are: in a row with `to`, and otherwise round the Y axis of its group.
    pub(super) repeat: Option<Number>,
    /// Where the last copy of a row is.
    pub(super) to: Option<Triple>,
    /// The degrees from the first copy of a ring to the last. Without it they go all round.
    pub(super) arc: Option<f32>,
    /// Adds its mirror image in X, in Z or in both, with ranges drawn anew.
    pub(super) mirror: Option<Mirror>,
    /// The chance that each copy is there.
    pub(super) chance: Option<f32>,
    /// The levels of detail that show it, from 0 to 2. With none it is only solid.
    pub(super) levels: Option<Vec<u32>>,
    /// Whether it has collision. A group has one box round all of it.
    pub(super) solid: Option<bool>,
    /// In a group of props, this one's seed.
    pub(super) variant: Option<i64>,
    /// A beam's section. The second number is along Z, or along Y if it runs along Z.
    pub(super) size: Option<[Number; 2]>,
    /// A tube's radius.
    pub(super) radius: Option<Number>,
    /// A slab's thickness.
    pub(super) depth: Option<Number>,
    /// Multiplies the top of a box, or the end of a beam or a tube. At 0 it is a point, and [0, 1] is a gable.
    pub(super) taper: Option<Pair>,
    /// The sides of a tube or a lathe. Up to 6 are flat, and stay at every level. A stone that has them is smooth.
    pub(super) sides: Option<u32>,
    /// How far the middle of a beam, a tube or a cloth is moved, as when it sags.
    pub(super) bow: Option<Triple>,
    /// The width of a box's, a beam's or a slab's chamfers, in place of one that suits its size.
    pub(super) bevel: Option<f32>,
    /// How far its points are knocked about, in metres.
    pub(super) rough: Option<f32>,
    /// The strip of the trim sheet that it shows. That sets its colour too, unless it gives one.
    pub(super) strip: Option<Strip>,
    /// A colour of the biome's palette, or one such as "#a03020".
    pub(super) color: Option<Color>,
    /// Multiplies its colour.
    pub(super) shade: Option<Number>,
    /// The axis along which its strip runs, or "round" for level courses.
    pub(super) grain: Option<Grain>,
    /// How it moves in the shader, from this part's origin.
    pub(super) motion: Option<Motion>,
    /// Rows of nails in its front, at these shares of its length.
    pub(super) nails: Option<Vec<f32>>,
    /// Riveted iron hoops or straps round it, at these shares of its length.
    pub(super) bands: Option<Vec<f32>>,
    /// Turns of rope round it, at these shares of its length.
    pub(super) lashings: Option<Vec<f32>>,
    /// Whether it goes with the bands and lashings when a level is over budget.
    pub(super) hardware: Option<bool>,
}
