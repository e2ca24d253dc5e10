//! Turns a list of parts and a seed into solids. Each random choice is hashed from the part's path in the list, so all LODs
//! agree.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{Affine3A, EulerRot, Mat3, Vec3};
use strewn_geometry::names::{self, UnknownName};
use strewn_geometry::{Aabb, Hash, Shape};

use super::forms::Form;
use super::number::draw;
use super::palette::Color;
use super::part::{Mirror, Motion};
use super::solid::{Inherited, Solid, cuboid};
use super::{Part, PartError, Role, limits};

/// Assemblies, by name.
pub type Library = BTreeMap<String, Vec<Part>>;

/// Where the name in a `use` is looked up.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// A recipe's own assemblies. Built-in assemblies cannot use these.
    pub own: Option<&'a Library>,
    /// The built-in assemblies.
    pub shared: &'a Library,
    /// The built-in props.
    pub props: &'a Library,
}

impl<'a> Scope<'a> {
    /// With the built-in assemblies, and nothing else.
    pub fn shipped() -> Self {
        static NONE: Library = Library::new();
        static SHARED: LazyLock<Library> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../props/assemblies.json")).expect("the shipped assemblies")
        });
        Self { own: None, shared: &SHARED, props: &NONE }
    }

    /// Looks up `name`. Returns its parts, the scope for the names in them, and the canonical name if it is a prop's.
    pub(super) fn find(self, name: &str) -> Result<(&'a [Part], Self, Option<&'a str>), UnknownName> {
        let shipped = Self { own: None, ..self };
        let libraries = self.own.map(|own| (own, self, false)).into_iter();
        let libraries = libraries.chain([(self.shared, shipped, false), (self.props, shipped, true)]);
        let found = |(name, parts): (&'a String, &'a Vec<Part>), scope, is_prop: bool| {
            (&parts[..], scope, is_prop.then_some(&name[..]))
        };
        let key = name.trim().to_lowercase();
        let exact =
            libraries.clone().find_map(|(all, scope, is_prop)| Some(found(all.get_key_value(&key)?, scope, is_prop)));
        let each = libraries
            .flat_map(|(all, scope, is_prop)| all.iter().map(move |own| (&own.0[..], found(own, scope, is_prop))));
        exact.map_or_else(|| names::find("use", name, each), Ok)
    }
}

/// A prop that a group uses.
#[derive(Clone, Copy)]
pub struct Used<'a> {
    /// The prop's name.
    pub name: &'a str,
    /// The prop's seed.
    pub variant: i64,
    /// The prop's transform in the group.
    pub place: Affine3A,
}

/// The solids that one seed makes of a list of parts.
#[derive(Default)]
pub struct Layout<'a> {
    pub(super) solids: Vec<Solid<'a>>,
    /// The collision shapes.
    pub shapes: Vec<Shape>,
    /// The boxes that are declared clear.
    pub passages: Vec<Aabb>,
    /// The members, if this is a group of props. Their solids are not in `solids`.
    pub used: Vec<Used<'a>>,
    is_group: bool,
    has_tilted_spin: bool,
}

/// The random choices for one copy of a part.
#[derive(Clone, Copy)]
enum Choice {
    Repeat,
    Chance,
    At,
    To,
    Turn,
    Wobble,
    Scale,
    Shade,
    Pick,
    Form,
    Inner,
}

impl Mirror {
    pub(super) fn signs(self) -> &'static [[f32; 3]] {
        match self {
            Self::X => &[[1.0; 3], [-1.0, 1.0, 1.0]],
            Self::Z => &[[1.0; 3], [1.0, 1.0, -1.0]],
            Self::Both => &[[1.0; 3], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]],
        }
    }
}

fn turned(degrees: Vec3) -> Mat3 {
    let Vec3 { x, y, z } = degrees * (std::f32::consts::PI / 180.0);
    if degrees == Vec3::ZERO { Mat3::IDENTITY } else { Mat3::from_euler(EulerRot::YXZ, y, x, z) }
}

impl Part {
    /// Where copy `number` of `count` is in its group.
    fn place(&self, [number, count]: [usize; 2], hash: Hash) -> Affine3A {
        let roll = |roll: Choice| hash.with(roll as u64);
        let triple = |triple: &Option<_>, own| triple.as_ref().map(|triple| draw(triple, roll(own)));
        let wobble = Vec3::from_array([0, 1, 2].map(|axis| roll(Choice::Wobble).with(axis).between(-1.0, 1.0)));
        let turn =
            turned(triple(&self.turn, Choice::Turn).unwrap_or_default() + wobble * self.wobble.unwrap_or_default());
        let own = turn * Mat3::from_diagonal(self.scale.map_or(Vec3::ONE, |scale| scale.draw(roll(Choice::Scale))));
        let (at, share) = (triple(&self.at, Choice::At).unwrap_or_default(), number as f32 / (count.max(2) - 1) as f32);
        match triple(&self.to, Choice::To) {
            Some(to) => Affine3A::from_mat3_translation(own, at + (to - at) * share),
            None => {
                let round = turned(Vec3::Y * self.arc.map_or(360.0 * number as f32 / count as f32, |arc| arc * share));
                Affine3A::from_mat3_translation(round * own, round * at)
            }
        }
    }

    fn look(&self, outer: Inherited, place: Affine3A, hash: Hash) -> Inherited {
        let levels = self.levels.as_ref().map(|levels| levels.iter().fold(0, |mask, level| mask | 1 << level));
        Inherited {
            strip: self.strip.unwrap_or(outer.strip),
            color: self.color.or(self.strip.map(|strip| Color::Role(Role::of(strip)))).unwrap_or(outer.color),
            shade: outer.shade * self.shade.map_or(1.0, |shade| shade.draw(hash.with(Choice::Shade as u64))),
            grain: self.grain.or(outer.grain),
            motion: self.motion.map(|motion| (motion, place)).or(outer.motion),
            levels: outer.levels & levels.unwrap_or(u8::MAX),
            is_hardware: self.hardware.unwrap_or(outer.is_hardware),
        }
    }
}

impl<'a> Layout<'a> {
    /// For `parts` that have passed their [check](super::check). In a group, the props that they use are kept apart.
    pub fn of(parts: &'a [Part], scope: Scope<'a>, seed: Hash, is_group: bool) -> Self {
        let mut layout = Self { is_group, ..Self::default() };
        layout.add(parts, scope, Affine3A::IDENTITY, seed);
        Self { is_group: false, ..layout }
    }

    /// Adds all of `parts`, at `place`.
    pub fn add(&mut self, parts: &'a [Part], scope: Scope<'a>, place: Affine3A, seed: Hash) {
        self.list(parts, scope, (place, Inherited::PLAIN), seed);
    }

    /// Crops each solid from index `first` on, to the box that `limits` gives for the solid's centre. Solids stay closed.
    pub fn crop(&mut self, first: usize, limits: impl Fn(Vec3) -> Aabb) {
        let kept: Vec<_> = self.solids.drain(first..).filter_map(|solid| solid.cropped(&limits)).collect();
        self.solids.extend(kept);
    }

    /// Refuses what only a seed shows to be wrong.
    pub fn check(&self) -> Result<(), PartError> {
        let refuse = |problem: String| Err(PartError { path: "parts".into(), problem });
        let (bounds, most) = (self.bounds(), limits::PLACE.max as f32);
        let is_near = |at: Vec3| at.abs().cmple(Vec3::splat(most)).all();
        if self.solids.iter().map(Solid::ring_points).sum::<usize>() > limits::RING_POINTS {
            refuse(format!(
                "they have over {} points in all. Give them fewer sides, points or fittings",
                limits::RING_POINTS
            ))
        } else if let Some(problem) = self.solids.iter().find_map(|solid| solid.form.problem()) {
            refuse(problem.into())
        } else if !(self.solids.is_empty() || is_near(bounds.min) && is_near(bounds.max))
            || !self.used.iter().all(|used| is_near(used.place.translation.into()))
        {
            refuse(format!("they reach over {most} m from the origin"))
        } else if self.has_tilted_spin {
            refuse("what spins turns about its own Z axis, which must be level".into())
        } else {
            Ok(())
        }
    }

    /// The number of solids.
    pub fn len(&self) -> usize {
        self.solids.len()
    }

    /// Whether there is no solid, visible or not.
    pub fn is_empty(&self) -> bool {
        self.solids.is_empty()
    }

    /// Whether that LOD would show anything.
    pub fn shows(&self, level: usize) -> bool {
        self.solids.iter().any(|solid| solid.look.is_in(level) && !solid.look.is_hardware)
    }

    /// The outermost points of every solid, as they are written.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.solids.iter().flat_map(Solid::corners)
    }

    /// The bounding box of every LOD, with room for motion.
    pub fn bounds(&self) -> Aabb {
        self.solids.iter().map(Solid::bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    fn list(&mut self, parts: &'a [Part], scope: Scope<'a>, outer: (Affine3A, Inherited), hash: Hash) {
        for (index, part) in parts.iter().enumerate() {
            let hash = hash.with(index as u64);
            let count = part.repeat.map_or(1, |repeat| {
                let [least, most] = repeat.range().map(|end| end as usize);
                least + hash.with(Choice::Repeat as u64).index(most - least + 1)
            });
            for (side, &signs) in part.mirror.map_or(&[[1.0; 3]][..], Mirror::signs).iter().enumerate() {
                for number in 0..count {
                    let hash = hash.at(side as i32 + 1, number as i32);
                    if hash.with(Choice::Chance as u64).unit() < part.chance.unwrap_or(1.0) {
                        let place = outer.0 * Affine3A::from_scale(signs.into()) * part.place([number, count], hash);
                        self.copy(part, scope, (place, part.look(outer.1, place, hash)), hash);
                    }
                }
            }
        }
    }

    fn copy(&mut self, part: &'a Part, scope: Scope<'a>, (place, look): (Affine3A, Inherited), hash: Hash) {
        let (first, inner, own) = (self.solids.len(), hash.with(Choice::Inner as u64), hash.with(Choice::Form as u64));
        self.has_tilted_spin |= part.motion == Some(Motion::Spin) && place.z_axis.normalize_or_zero().y.abs() > 0.02;
        if let Some(form) = Form::of(part, own) {
            let solid = Solid::new(form, part, place, look, own);
            self.shapes.extend((part.solid == Some(true)).then(|| solid.shape()));
            return self.solids.push(solid);
        } else if let Some(size) = part.passage.map(|size| draw(&size, own)) {
            let half = (size * 0.5).with_y(0.0);
            self.passages.push(Aabb { min: -half, max: half.with_y(size.y) }.transformed(&place));
        } else if let Some(parts) = &part.parts {
            self.list(parts, scope, (place, look), inner);
        } else if let Some(parts) = part.one_of.as_ref().filter(|parts| !parts.is_empty()) {
            self.list(&parts[hash.with(Choice::Pick as u64).index(parts.len())..][..1], scope, (place, look), inner);
        } else if let Some(Ok((parts, scope, prop))) = part.r#use.as_ref().map(|name| scope.find(name)) {
            match prop.filter(|_| self.is_group) {
                Some(name) => self.used.push(Used { name, variant: part.variant.unwrap_or_default(), place }),
                None => self.list(parts, scope, (place, look), inner),
            }
        }
        if part.solid == Some(true) && self.solids.len() > first {
            let (corners, back) = (self.solids[first..].iter().flat_map(Solid::corners), place.inverse());
            self.shapes.push(cuboid(Aabb::around(corners.map(|at| back.transform_point3(at))), &place));
        }
    }
}
