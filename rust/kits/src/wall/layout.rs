//! Lays out the parts of a style for one piece.

use super::{ALONG_X, Form, Ornament, POST, STAGES, STEPS, Section, TILE, Tier, Wall, leaves, sides, turned};
use crate::assembly::{Layout, Part, Scope};
use glam::{Affine3A, Vec3};
use strewn_geometry::{Aabb, Hash};

/// A distance beyond any part.
const FAR: f32 = 1e4;

type List = fn(&Tier) -> &Option<Vec<Part>>;

/// A transform that maps X from -1..1 to `from..to`.
fn squeezed([from, to]: [f32; 2]) -> Affine3A {
    Affine3A::from_translation(Vec3::X * from.midpoint(to)) * Affine3A::from_scale(Vec3::ONE.with_x((to - from) / 2.0))
}

fn below(height: f32) -> Aabb {
    Aabb { min: Vec3::splat(-FAR), max: Vec3::splat(FAR).with_y(height) }
}

impl Wall {
    fn add<'a>(&'a self, layout: &mut Layout<'a>, list: List, place: Affine3A, roll: [i32; 2]) {
        let parts = self.style.at(self.form.tier, list).map_or(&[][..], Vec::as_slice);
        layout.add(parts, self.style.scope(), place, Hash::new(self.seed as u64).at(roll[0], roll[1]));
    }

    fn add_shoulder<'a>(&'a self, layout: &mut Layout<'a>, place: Affine3A, side: i32) {
        let (height, back) = (self.size(|own| &own.height), place.inverse());
        for (number, [from, to, share]) in (10..).zip(STEPS) {
            let first = layout.len();
            self.add(layout, |own| &own.body, place * squeezed([from, to]), [number, side]);
            layout.crop(first, |_| below(height * share));
        }
        let first = layout.len();
        self.add(layout, |own| &own.trim, place, [2, side]);
        let step =
            |at: Vec3| STEPS.into_iter().rfind(|step| step[0] <= back.transform_point3(at).x).unwrap_or(STEPS[0]);
        layout.crop(first, |middle| below(height * step(middle)[2]));
        layout.add(&Scope::shipped().shared["wall_rubble"], Scope::shipped(), place, Hash::new(side as u64));
    }

    fn add_tile<'a>(&'a self, layout: &mut Layout<'a>, form: Form, place: Affine3A) {
        let (form, turns) = form.unturned();
        let (place, scale) = (place * turned(turns), if form.section == Section::Post { POST } else { 1.0 });
        let is_run = form.is_straight() && form.broken == 0;
        if is_run {
            self.add(layout, |own| &own.body, place, [0, 0]);
        } else if !form.is_straight() {
            self.add(layout, |own| &own.pier, place * Affine3A::from_scale(Vec3::splat(scale)), [3, 0]);
        }
        for (side, turn) in sides(form.mask) {
            if !is_run {
                self.add(layout, |own| &own.body, place * turn * squeezed([0.0, 1.0]), [1, side]);
            }
            self.add(layout, |own| &own.trim, place * turn, [2, side]);
        }
        sides(form.broken).for_each(|(side, turn)| self.add_shoulder(layout, place * turn, side));

        let ornament: List = match form.ornament {
            Ornament::None if is_run => return self.add(layout, |own| &own.middle, place, [4, 0]),
            Ornament::None => return,
            Ornament::Banner => |own| &own.banner,
            Ornament::Lantern => |own| &own.lantern,
            Ornament::Plaque => |own| &own.plaque,
        };
        let width =
            if form.is_straight() { self.size(|own| &own.thickness) } else { self.size(|own| &own.pier_width) * scale };
        let mount =
            Affine3A::from_translation(Vec3::new(width / 2.0, self.size(|own| &own.ornament_height) * scale, 0.0));
        for (side, turn) in sides(!(form.mask | form.broken)) {
            self.add(layout, ornament, place * turn * mount * turned(1), [5, side]);
        }
    }

    /// As if it were finished, and not a shard.
    pub(super) fn whole(&self) -> Layout<'_> {
        let (mut layout, section) = (Layout::default(), self.form.section);
        match section {
            Section::Tile | Section::Post => self.add_tile(&mut layout, self.form, Affine3A::IDENTITY),
            Section::Frame | Section::Gate => self.add(&mut layout, |own| &own.frame, Affine3A::IDENTITY, [6, 0]),
            Section::Leaf => self.add(&mut layout, |own| &own.leaf, Affine3A::IDENTITY, [7, 0]),
        }
        for (leaf, (place, post)) in leaves(0.0).into_iter().zip(self.posts()).filter(|_| section == Section::Gate) {
            self.add(&mut layout, |own| &own.leaf, leaf, [7, 0]);
            self.add_tile(&mut layout, post, place);
        }
        layout
    }

    /// A gate's two posts. The mask says which of the gate's ends are joined.
    pub(super) fn posts(&self) -> [(Affine3A, Form); 2] {
        [(-1.5, 2), (1.5, 8)].map(|(tiles, inner)| {
            let form = Form { section: Section::Post, mask: self.form.mask & ALONG_X | inner, broken: 0, ..self.form };
            (Affine3A::from_translation(Vec3::X * tiles * TILE), form)
        })
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        let mut layout = self.whole();
        let top = Aabb::around(layout.corners()).max.y;
        if self.form.stage < STAGES {
            layout.crop(0, |_| below(top * f32::from(self.form.stage) / f32::from(STAGES)));
        }
        if let Some(shard) = self.form.shard {
            let (row, [x, z]) = (f32::from(shard / 4), [shard & 1, shard >> 1 & 1].map(|half| f32::from(half) * FAR));
            let high = if shard / 4 == 2 { FAR } else { top * (row + 1.0) / 3.0 };
            layout.crop(0, |_| Aabb { min: Vec3::new(x - FAR, top * row / 3.0, z - FAR), max: Vec3::new(x, high, z) });
        }
        layout
    }
}
