//! Makes an impostor from pictures that the engine has rendered, for a model whose look only its shaders know.
//!
//! Not every renderer gives out a material's albedo and normal. So each frame is rendered under a white light from each of six sides.
//! The difference between opposite lights gives the normal, and what is left under the dimmer of the two is the backlight.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::{Cylinder, FRAMES, Faces, MOSTLY_GLASS, Picture, Plan, SIDE, Sample, Shaded, View, images};
use crate::{Hash, textures, to_linear};

/// Pixels along each side of a rendered frame.
pub const CELL_SIDE: usize = 96;
/// How many frames are rendered side by side. The grid is symmetrical, so each angle over the horizon has a multiple of this.
pub const FRAMES_A_SHOT: usize = 4;
/// How many shots make a capture.
pub const SHOTS: usize = FRAMES * FRAMES / FRAMES_A_SHOT;
/// The grey with which [`Pass::Tinted`] finds how the shaders use an instance's colour.
pub const TINT: f32 = 0.5;
/// Leaves room for a shader that moves vertices outwards.
const MARGIN: f32 = 1.25;
/// A model whose emission has a greater standard deviation gets an image of it.
const MOST_UNEVEN_GLOW: f32 = 0.02;
/// Metal that the gloss pass does not report has no diffuse light to find its normals from. A standard material reflects at most 0.16 unless it is metal.
const MOST_REFLECTANCE: f32 = 0.18;
/// A dark metal reflects less than that, and is told by its lack of diffuse light. It may cover this share of a model.
const MOST_METAL: f32 = 0.1;

/// One of the pictures that are rendered of each shot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    /// Only the diffuse light from this direction, in the camera's space.
    Diffuse(Vec3),
    /// All the light from behind the camera.
    Specular,
    /// No light.
    Unlit,
    /// The depth buffer in grey, which is white at the near plane.
    Depth,
    /// The diffuse light from behind the camera, on instances whose colour is [`TINT`].
    Tinted,
    /// Only white ambient light.
    Ambient,
    /// No light. A material that may be metal is not, in any pass, and here has its metallic in red and its smoothness in green.
    Gloss,
}

impl Pass {
    /// The direction to its light in the camera's space, if it has one.
    pub fn to_light(self) -> Option<Vec3> {
        match self {
            Self::Diffuse(direction) => Some(direction),
            Self::Specular | Self::Tinted => Some(Vec3::Z),
            Self::Unlit | Self::Depth | Self::Ambient | Self::Gloss => None,
        }
    }
}

/// In the order in which [`Capture::add`] takes them.
pub const PASSES: [Pass; 12] = [
    Pass::Diffuse(Vec3::X),
    Pass::Diffuse(Vec3::NEG_X),
    Pass::Diffuse(Vec3::Y),
    Pass::Diffuse(Vec3::NEG_Y),
    Pass::Diffuse(Vec3::Z),
    Pass::Diffuse(Vec3::NEG_Z),
    Pass::Specular,
    Pass::Unlit,
    Pass::Depth,
    Pass::Tinted,
    Pass::Ambient,
    Pass::Gloss,
];
const HEADLIGHT: usize = 4;
const SPECULAR: usize = 6;
const UNLIT: usize = 7;
const DEPTH: usize = 8;
const TINTED: usize = 9;
const AMBIENT: usize = 10;
const GLOSS: usize = 11;

/// A row of upright copies of the model before an orthogonal camera. Shaders that tell up from down get the right answer.
pub struct Shot {
    /// From left to right.
    pub instances: [Affine3A; FRAMES_A_SHOT],
    /// It looks along its -Z.
    pub camera: Affine3A,
    /// Metres from the bottom of the picture to the top.
    pub height: f32,
    /// The near and the far plane.
    pub planes: [f32; 2],
}

/// The pictures of one model so far.
pub struct Capture {
    /// Round its mesh.
    bounds: Cylinder,
    plan: Plan,
    /// The frames' numbers, from the lowest view to the highest.
    order: Vec<usize>,
    shots: Vec<[Vec<u8>; PASSES.len()]>,
}

/// What one pixel of the passes says of the model. Colours are in linear light.
#[derive(Clone, Copy)]
struct Pixel {
    /// In the model's space.
    position: Vec3,
    normal: Vec3,
    albedo: Vec3,
    /// The albedo times the backlight.
    transmitted: Vec3,
    reflected: Vec3,
    emitted: Vec3,
    /// As a [`Sample`]'s.
    gloss: Vec3,
    /// Under the light behind the camera, untinted and tinted.
    lit: [Vec3; 2],
}

impl Capture {
    /// For a mesh within `bounds`, as it looks where its impostor starts.
    pub fn new(bounds: Cylinder, plan: Plan) -> Self {
        let mut capture = Self { bounds, plan, order: Vec::new(), shots: Vec::new() };
        let mut order: Vec<usize> = (0..FRAMES * FRAMES).collect();
        order.sort_by(|&a, &b| capture.axes(a).z_axis.y.total_cmp(&capture.axes(b).z_axis.y));
        capture.order = order;
        capture
    }

    fn half_side(&self) -> f32 {
        Vec2::new(self.bounds.radius, self.bounds.half_height).length() * MARGIN
    }

    /// How many of its pixels make one of the screen's at the swap, along a side.
    pub fn pixel_ratio(&self) -> f32 {
        self.plan.pixel_size() * CELL_SIDE as f32 / (self.half_side() * 2.0)
    }

    /// The bias with which the model's shaders read the same mips as they do at the swap. Small mips differ in colour and in cover.
    pub fn mip_bias(&self) -> f32 {
        libm::log2f(self.pixel_ratio())
    }

    /// A frame's right, up and back, in the model's space.
    fn axes(&self, frame: usize) -> Mat3 {
        let back = View::of_frame(frame % FRAMES, frame / FRAMES, self.bounds).direction;
        let right = Vec3::Y.cross(back).normalize();
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// The scene of the shot with that number.
    pub fn shot(&self, number: usize) -> Shot {
        let (half, centre, frames) = (self.half_side(), self.bounds.centre, &self.order[number * FRAMES_A_SHOT..]);
        let turn = |frame: usize| {
            let right = self.axes(frame).x_axis;
            Mat3::from_cols(right, Vec3::Y, right.cross(Vec3::Y)).transpose()
        };
        let instances = std::array::from_fn(|column| {
            let (turn, across) = (turn(frames[column]), (column * 2 + 1) as f32 - FRAMES_A_SHOT as f32);
            Affine3A::from_mat3_translation(turn, Vec3::X * across * half - turn * centre.with_y(0.0))
        });
        let (axes, distance) = (turn(frames[0]) * self.axes(frames[0]), self.plan.start.max(half * 2.0));
        let camera = Affine3A::from_mat3_translation(axes, Vec3::Y * centre.y + axes.z_axis * distance);
        Shot { instances, camera, height: half * 2.0, planes: [distance - half, distance + half] }
    }

    /// Adds the next shot's passes, as sRGB RGBA8 over a transparent background. Returns whether that was the last.
    pub fn add(&mut self, passes: [Vec<u8>; PASSES.len()]) -> bool {
        self.shots.push(passes);
        self.shots.len() == SHOTS
    }

    /// The rows of the frame at that `place` in the order.
    fn pixels(&self, place: usize, linear: &[f32; 256]) -> Vec<Option<Pixel>> {
        let (passes, axes) = (&self.shots[place / FRAMES_A_SHOT], self.axes(self.order[place]));
        let pixel = |index: usize| {
            let (x, y) = (index % CELL_SIDE, index / CELL_SIDE);
            let offset = (y * FRAMES_A_SHOT + place % FRAMES_A_SHOT) * CELL_SIDE + x;
            let bytes = |pass: usize| passes[pass].as_chunks::<4>().0.get(offset).copied().unwrap_or_default();
            // A partly covered pixel is kept that often, so that the area stays the same.
            let alpha = f32::from(bytes(HEADLIGHT)[3]) / 255.0;
            (alpha > Hash::new(offset as u64).unit()).then_some(())?;
            let color = |pass| Vec3::from([0, 1, 2].map(|channel| linear[usize::from(bytes(pass)[channel])])) / alpha;
            let emitted = color(UNLIT);
            let pairs = [0, 2, 4].map(|pass| [pass, pass + 1].map(|pass| (color(pass) - emitted).max(Vec3::ZERO)));
            let gaps = Mat3::from_cols_array_2d(&pairs.map(|[ahead, behind]| (ahead - behind).into())).transpose();
            let transmitted = pairs.iter().map(|[ahead, behind]| ahead.min(*behind)).sum::<Vec3>() / 3.0;
            // Burley's diffuse overstates this, and a shader may darken or ignore ambient light.
            let direct = Vec3::from([0, 1, 2].map(|channel| gaps.col(channel).length())) + transmitted;
            let albedo = (color(AMBIENT) - emitted).clamp(direct * 0.8, direct);
            // What is blended writes no depth.
            let depth = Some(bytes(DEPTH)[0]).filter(|&depth| depth > 0).map_or(0.5, |depth| f32::from(depth) / 255.0);
            let across = (Vec2::new(x as f32, y as f32) + 0.5) / CELL_SIDE as f32;
            let in_view = Vec3::new(across.x, 1.0 - across.y, depth) * 2.0 - 1.0;
            let gloss = Sample::MATT + color(GLOSS).min(Vec3::ONE) * Vec3::new(1.0, -1.0, 0.0);
            Some(Pixel {
                position: self.bounds.centre + axes * in_view * self.half_side(),
                normal: axes * (gaps * Vec3::ONE).normalize_or(Vec3::Z),
                albedo,
                transmitted,
                reflected: color(SPECULAR) - color(HEADLIGHT),
                emitted,
                gloss: if bytes(GLOSS) == bytes(UNLIT) { Sample::MATT } else { gloss },
                lit: [HEADLIGHT, TINTED].map(|pass| color(pass) - emitted),
            })
        };
        (0..CELL_SIDE * CELL_SIDE).map(pixel).collect()
    }

    /// The impostor of the model. None if it is unseen, or has metal that the gloss pass misses.
    pub fn bake(&self, Shaded { sway, burley, glass, .. }: Shaded) -> Option<Picture> {
        let linear = std::array::from_fn(|byte| to_linear(byte as f32 / 255.0));
        let mut frames = vec![Vec::new(); FRAMES * FRAMES];
        self.order.iter().enumerate().for_each(|(place, &frame)| frames[frame] = self.pixels(place, &linear));
        let all = || frames.iter().flatten().flatten();
        let count = Some(all().count()).filter(|&count| count > 0)?;
        let mean = |value: fn(&Pixel) -> Vec3| all().map(value).sum::<Vec3>() / count as f32;
        let grey = |value| mean(value).element_sum() / 3.0;
        let emission = mean(|own| own.emitted);
        let glow_variance = grey(|own| own.emitted * own.emitted) - emission.length_squared() / 3.0;
        let is_lamp = glow_variance.sqrt() > MOST_UNEVEN_GLOW;
        let has_pbr = is_lamp || all().any(|own| own.gloss.x > images::LEAST_METAL);
        let is_glass = glass > MOSTLY_GLASS;
        // Under a light behind the camera, a surface of any roughness sends back about a quarter of its reflectance.
        let reflectance = grey(|own| own.reflected).max(0.0) * 4.0;
        let metal = all().filter(|own| own.reflected.element_sum() > own.albedo.element_sum() * 4.0).count();
        if reflectance > MOST_REFLECTANCE || metal as f32 > count as f32 * MOST_METAL {
            return None;
        }
        let bounds = Cylinder { stretch: self.bounds.stretch, ..Cylinder::around(all().map(|pixel| pixel.position)) };
        let samples = |frame: usize, view: &View, side: usize| {
            let to_cell = self.axes(frame).transpose() * (0.5 / self.half_side());
            let sample = |index: usize| {
                let at = view.unproject((Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32);
                let in_cell = (to_cell * (at - self.bounds.centre)).truncate() * Vec2::new(1.0, -1.0) + 0.5;
                let texel = (in_cell * CELL_SIDE as f32).as_uvec2().min([CELL_SIDE as u32 - 1; 2].into());
                let pixel = frames[frame][texel.y as usize * CELL_SIDE + texel.x as usize]?;
                let Pixel { albedo: color, normal, emitted: emission, gloss, .. } = pixel;
                let sample = Sample { color, normal, nearness: view.project(pixel.position).z, emission, gloss };
                (pixel.position.y >= view.floor()).then_some(sample)
            };
            (0..side * side).map(sample).collect()
        };
        let tinted = grey(|own| own.lit[1]).max(1e-6) / grey(|own| own.lit[0]).max(1e-6);
        Some(Picture {
            images: textures::prepare(textures::cache(), None, SIDE, || {
                images::paint(samples, bounds, images::Content::of(is_glass))
            }),
            pbr_images: has_pbr.then(|| {
                textures::prepare(textures::cache(), None, SIDE, || images::paint_pbr(samples, bounds, Vec3::ONE))
            }),
            bounds,
            sway,
            burley,
            backlight: mean(|own| own.transmitted) / (mean(|own| own.albedo) + 1e-6),
            specular: (reflectance / 0.16).sqrt(),
            emission: if has_pbr { Vec3::ONE } else { emission },
            tint_power: (libm::logf(tinted) / libm::logf(to_linear(TINT))).clamp(0.0, 1.0),
            faces: Faces::Both,
            is_glass,
            underside: None,
        })
    }
}
