//! A picture of the plan: from above, over the shaded land, and from the south.

use font8x8::legacy::BASIC_LEGACY;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::underground::grammar::Use;
use crate::underground::{Status, System};
use crate::{HEIGHTS, Material, World};

const WIDTH: usize = 1000;
/// The height in pixels of the view from the south, and the greatest world height that the view shows.
const SECTION: usize = 260;
const SECTION_TOP: f32 = 130.0;
const LEGEND: usize = 24;
const PAPER: Vec3 = Vec3::new(0.09, 0.1, 0.12);
const INK: Vec3 = Vec3::splat(0.95);

struct Canvas(Vec<Vec3>);

impl Canvas {
    /// Paints each pixel from `low` to `high`, with the opacity that `cover` gives for the pixel's centre.
    fn paint(&mut self, [low, high]: [Vec2; 2], color: Vec3, cover: impl Fn(Vec2) -> f32) {
        let rows = low.y as usize..(high.y.ceil() as usize).min(self.0.len() / WIDTH);
        for (x, y) in rows.flat_map(|y| (low.x as usize..(high.x.ceil() as usize).min(WIDTH)).map(move |x| (x, y))) {
            let pixel = &mut self.0[y * WIDTH + x];
            *pixel = pixel.lerp(color, cover(Vec2::new(x as f32, y as f32) + 0.5).clamp(0.0, 1.0));
        }
    }

    fn fill(&mut self, [one, other]: [Vec2; 2], color: Vec3, cover: f32) {
        self.paint([one.min(other), one.max(other)], color, |_| cover);
    }

    fn line(&mut self, [from, to]: [Vec2; 2], radius: f32, color: Vec3, is_dashed: bool) {
        let (way, length) = (to - from).normalize_and_length();
        self.paint([from.min(to) - radius - 1.0, from.max(to) + radius + 1.0], color, |at| {
            let along = (at - from).dot(way).clamp(0.0, length);
            (radius + 0.5 - at.distance(from + way * along)) * f32::from(!is_dashed || along % 10.0 < 5.0)
        });
    }

    fn label(&mut self, corner: Vec2, text: &str) {
        let corner = corner.round();
        self.fill([corner - 2.0, corner + Vec2::new(text.len() as f32 * 8.0, 8.0) + 2.0], PAPER, 0.75);
        for (index, letter) in text.bytes().enumerate() {
            let low = corner + Vec2::X * index as f32 * 8.0;
            let rows = BASIC_LEGACY[usize::from(letter) % BASIC_LEGACY.len()];
            self.paint([low, low + 8.0], INK, |at| {
                f32::from(rows[(at.y - low.y) as usize] >> (at.x - low.x) as usize & 1)
            });
        }
    }

    fn into_png(self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, (self.0.len() / WIDTH) as u32);
        encoder.set_color(png::ColorType::Rgb);
        let bytes: Vec<u8> =
            self.0.iter().flat_map(|color| color.to_array().map(|own| (own * 255.0 + 0.5) as u8)).collect();
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&bytes)).expect("memory takes any write");
        file
    }
}

fn ink(material: Material) -> Vec3 {
    let color = Vec3::from(material.color());
    (color * color / (color * color).max_element()).lerp(INK, 0.1)
}

/// The bytes of a PNG file. North is -z, and is up.
pub fn picture(world: &World) -> Vec<u8> {
    let (size, plan, mut canvas) =
        (world.config.size, &world.plan, Canvas(vec![PAPER; WIDTH * (WIDTH + SECTION + LEGEND)]));
    let scale = WIDTH as f32 / size;
    let above = |at: Vec3| (at.xz() + size * 0.5) * scale;
    let south = |at: Vec3| {
        Vec2::new(above(at).x, WIDTH as f32 + SECTION as f32 * (SECTION_TOP - at.y) / (SECTION_TOP - HEIGHTS[0]))
    };
    let height = |x: usize, z: usize| world.land.height(Vec2::new(x as f32, z as f32) / scale - size * 0.5);
    let heights: Vec<_> = (0..WIDTH * WIDTH).map(|index| height(index % WIDTH, index / WIDTH)).collect();
    for (index, &own) in heights.iter().enumerate() {
        let lit = (own - heights[index - usize::from(index % WIDTH > 0)]) * scale;
        canvas.0[index] = Vec3::new(0.25, 0.22, 0.2) * (0.8 + own * 0.004 + lit.clamp(-1.0, 1.0) * 0.3);
    }
    for x in 0..WIDTH {
        let [top, bottom] = [heights[WIDTH * WIDTH / 2 + x], HEIGHTS[0]].map(|y| south(Vec3::Y * y).y);
        canvas.fill([Vec2::new(x as f32, top), Vec2::new(x as f32 + 1.0, bottom)], Vec3::new(0.2, 0.18, 0.16), 1.0);
    }

    for view in [&above as &dyn Fn(Vec3) -> Vec2, &south] {
        for feature in
            world.features.iter().filter(|own| own.plan.as_ref().is_some_and(|pointer| pointer.starts_with("/sites")))
        {
            let (color, cover) = match feature.kind.as_str() {
                "cells" => (ink(Material::Backrooms), 0.22),
                kind if kind == Use::ReactorHall.name() => (ink(Material::Core), 0.3),
                _ => (INK, if feature.parent.is_some() { 0.2 } else { 0.1 }),
            };
            canvas.fill(feature.bounds.map(|at| view(glam::IVec3::from(at).as_vec3())), color, cover);
        }
        for line in &plan.transit {
            canvas.line(line.path.map(|at| view(at.into())), 3.0, INK, false);
        }
        for route in &plan.routes {
            let (rules, is_sealed) = (route.system.rules(), route.status == Status::Sealed);
            let radius = (rules.section[0] * 0.2 * scale).clamp(0.8, 3.0);
            route.path.windows(2).for_each(|ends| {
                canvas.line([view(ends[0].into()), view(ends[1].into())], radius, ink(rules.material), is_sealed)
            });
        }
        plan.envelopes
            .iter()
            .for_each(|own| canvas.fill(own.bounds.map(|at| view(at.into())), Vec3::new(1.0, 0.2, 0.6), 0.5));
    }
    plan.sites.iter().for_each(|site| {
        canvas.label(above(site.position.into()) - Vec2::new(site.name.len() as f32 * 4.0, 4.0), &site.name)
    });
    canvas.label(Vec2::splat(8.0), &format!("{size} m, seed {}, north up", world.config.seed));
    canvas.label(Vec2::new(8.0, WIDTH as f32 + 8.0), "from the south");

    let systems = System::ALL.map(|system| (system.name(), ink(system.rules().material), false));
    let mut at = Vec2::new(12.0, (WIDTH + SECTION + LEGEND / 2) as f32);
    for (name, color, is_dashed) in systems.into_iter().chain([
        ("transit", INK, false),
        ("sealed", INK, true),
        ("envelope", Vec3::new(1.0, 0.2, 0.6), false),
    ]) {
        canvas.line([at, at + Vec2::X * 24.0], 2.0, color, is_dashed);
        canvas.label(at + Vec2::new(33.0, -4.0), name);
        at.x += name.len() as f32 * 8.0 + 52.0;
    }
    canvas.into_png()
}
