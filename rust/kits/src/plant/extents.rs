//! What is known of a plant from its parameters alone: its bounds, its trunk's line, and how far it sways. Footprints and
//! collision come from nothing else.

use glam::{Vec3, Vec3Swizzles, vec3};
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Footprint, Hash, Shape, Stance, smoothstep};

use super::Plant;
use super::species::Habit;

/// The most that a leaf flutters, in metres.
pub const MOST_FLUTTER: f32 = 0.1;
/// A trunk's radius at the bottom of its buried foot, in its own radii.
pub const FLARE: f32 = 2.1;
/// How much larger than a plant's size its bounds are, to allow for stray leaf cards and coarse LODs.
const SLACK: Vec3 = vec3(1.3, 1.2, 1.3);
/// How much more than the top of the trunk the ends of limbs may sway.
const LIMB_SWAY: f32 = 0.8;
/// What is above this does not block the ground.
const HEADROOM: f32 = 2.6;

pub struct Extents {
    pub size: Vec3,
    /// The trunk's radius, above the flare.
    pub radius: f32,
    /// How far its foot is buried.
    pub depth: f32,
    /// The bounding box of every vertex, with no wind.
    pub room: Aabb,
    /// Up to here the trunk keeps to its line, and is solid.
    pub straight: f32,
    /// Where the trunk's line is at full height.
    lean: Vec3,
    habit: Habit,
    trunk: bool,
    blocks: bool,
    flex: f32,
}

impl Extents {
    pub fn new(plant: &Plant) -> Self {
        let (species, size) = (&plant.species, plant.size);
        let (narrow, trunk) = (size.x.min(size.z), species.has_trunk());
        let radius = match species.habit {
            Habit::Stump => narrow * 0.21,
            Habit::Log => (size.y * 0.58).min(narrow * 0.4),
            _ => (species.girth * size.y).min(narrow * 0.12),
        };
        let depth = match species.habit {
            Habit::Stump => radius * 1.6,
            Habit::Log => radius * 0.6,
            Habit::Mat | Habit::Litter => size.y * 0.02,
            _ if trunk => radius * 1.7 + size.y * 0.01,
            _ => (size.max_element() * 0.06).min(size.y * 0.2),
        };
        let roll = Hash::new(plant.seed as u64);
        let most_lean = if trunk { species.lean * 0.25 * narrow.min(size.y) } else { 0.0 };
        let reach = size * SLACK * vec3(0.5, 1.0, 0.5) + vec3(most_lean, 0.0, most_lean);
        let tall = if species.habit == Habit::Whorls { 0.6 } else { species.bole.max(0.2) };
        Self {
            size,
            radius,
            depth,
            room: Aabb { min: (-reach).with_y(-depth - radius * 1.5), max: reach },
            straight: size.y * tall,
            lean: bearing(roll.with(0).unit()) * most_lean * roll.with(1).between(0.45, 1.0),
            habit: species.habit,
            trunk,
            blocks: species.blocks && (trunk || matches!(species.habit, Habit::Stump | Habit::Log)),
            flex: species.flex,
        }
    }

    /// The trunk's line at that height. A palm leans from its foot and then turns up, and others bend from upright.
    pub fn axis(&self, height: f32) -> Vec3 {
        let up = (height / self.size.y).clamp(0.0, 1.0);
        let aside = if self.habit == Habit::Fronds { up * (2.0 - up) } else { up * (0.5 + 0.5 * up) };
        (self.lean * aside).with_y(height)
    }

    /// The height of a fallen log's axis.
    pub fn log_height(&self) -> f32 {
        self.radius * 0.72
    }

    /// The metres by which a point moves in a full wind. This depends only on position, so all LODs move alike and no card
    /// leaves its twig.
    pub fn sway(&self, at: Vec3) -> f32 {
        let up = (at.y / self.size.y).clamp(0.0, 1.0);
        let out = ((at - self.axis(at.y)).xz() / self.size.xz() * 2.0).length_squared().min(1.0);
        let limbs = if self.habit == Habit::Tuft { 0.0 } else { LIMB_SWAY * out * smoothstep(0.0, 0.35, up) };
        self.flex * self.size.y * (up * up + limbs)
    }

    /// The metres by which the tip of a card of that length flutters.
    pub fn flutter(&self, length: f32) -> f32 {
        (length * 0.06 * (self.flex * 30.0).min(1.0)).min(self.most_flutter())
    }

    fn most_flutter(&self) -> f32 {
        if self.flex > 0.0 { MOST_FLUTTER.min(self.size.y * 0.1) } else { 0.0 }
    }

    /// Eases a point that is near or outside the bounds back inside them.
    pub fn confine(&self, at: Vec3) -> Vec3 {
        self.eased(at, 1.0).clamp(self.room.min, self.room.max)
    }

    /// The same for a limb's axis, but further in, to where [`Self::confine`] moves nothing. Otherwise the limb would be
    /// bent away from its twigs.
    pub fn confine_axis(&self, at: Vec3) -> Vec3 {
        let eased = self.eased(at, 2.0);
        if at.y < 0.0 { eased.with_y(at.y) } else { eased }
    }

    /// `margins` is how far inside the bounds the easing starts. The easing ends one margin farther out.
    fn eased(&self, at: Vec3, margins: f32) -> Vec3 {
        let (half, offset) = (self.room.size() * 0.5, at - self.room.centre());
        let soft = (half * 0.08).min(half.with_y(self.radius * 1.5));
        let past = (offset.abs() - (half - soft * margins)).max(Vec3::ZERO);
        // The easing never quite flattens, so no two cards end up in one plane.
        let eased = (offset.abs() - past + soft * past / (past + soft)) * offset.signum() + self.room.centre();
        Vec3::select(past.cmpgt(Vec3::ZERO), eased, at)
    }

    /// The points of the one collision hull, if the plant blocks.
    fn hull(&self) -> Vec<Vec3> {
        let ring = |centre: Vec3, radius: f32| (0..8).map(move |side| centre + bearing(side as f32 / 8.0) * radius);
        let post = |rings: &[(f32, f32)]| {
            rings.iter().flat_map(|&(height, girth)| ring(self.axis(height), self.radius * girth)).collect()
        };
        match self.habit {
            _ if !self.blocks => Vec::new(),
            Habit::Stump => post(&[(-self.depth, 1.25), (self.size.y, 1.05)]),
            Habit::Log => {
                let end = |x: f32| ring(Vec3::ZERO, self.radius).map(move |at| vec3(x, at.x + self.log_height(), at.z));
                [-0.5, 0.5].into_iter().flat_map(|side| end(side * self.size.x)).collect()
            }
            _ => post(&[(-self.depth, 1.2), (self.straight * 0.5, 1.05), (self.straight, 0.95)]),
        }
    }

    pub fn shapes(&self) -> Vec<Shape> {
        Some(self.hull()).filter(|hull| !hull.is_empty()).map(Shape::Hull).into_iter().collect()
    }

    pub fn footprint(&self) -> Footprint {
        let (narrow, wide) = (self.size.x.min(self.size.z), self.size.x.max(self.size.z));
        let block_radius = match self.habit {
            _ if !self.blocks => 0.0,
            Habit::Log => glam::vec2(self.size.x * 0.5, self.radius).length(),
            Habit::Stump => self.radius * 1.25,
            _ => self.radius * 1.2 + self.axis(self.straight.min(HEADROOM)).xz().length(),
        };
        let lying = !self.trunk
            && matches!(
                self.habit,
                Habit::Tuft | Habit::Fronds | Habit::Log | Habit::Caps | Habit::Mat | Habit::Litter
            );
        let (clear_radius, sole_radius) = match self.habit {
            Habit::Tuft | Habit::Mat | Habit::Litter => (0.0, narrow * 0.35),
            Habit::Stump => (narrow * 0.35, self.radius * FLARE),
            Habit::Log | Habit::Hedge => (wide * 0.45, wide * 0.35),
            _ if self.trunk => (self.radius * 1.6, self.radius * FLARE),
            _ => (narrow * 0.2, narrow * 0.12),
        };
        Footprint {
            bounds: self.room.grown(self.flex * self.size.y * (1.0 + LIMB_SWAY) + self.most_flutter()),
            clear_radius,
            block_radius,
            sole_radius,
            sole_depth: self.depth,
            max_sink: self.size.y
                * match self.habit {
                    Habit::Mat | Habit::Litter => 0.0,
                    _ if self.trunk => 0.012,
                    _ => 0.1,
                },
            stance: if lying { Stance::Lying } else { Stance::Plumb },
            tips: false,
        }
    }
}
