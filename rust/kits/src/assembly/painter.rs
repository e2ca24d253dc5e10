//! Paints a solid's vertices: colour from the palette, and motion codes for `prop.gdshader`.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use strewn_geometry::{Aabb, Hash, Mesh, lerp, smoothstep};

use super::palette::Color;
use super::part::Motion;
use super::skin::Corner;
use super::solid::{Inherited, MOST_SWAY};
use super::{Palette, Role};
use crate::trim::Strip;

/// Vertex alpha is a motion code. A byte under [`STILL`] means spinning, about an axis whose bearing is that many steps.
/// Half a turn has this many steps.
const BEARINGS: f32 = 120.0;
/// The code of a vertex that stays still, or sways.
const STILL: f32 = 128.0;
const GLOWS: f32 = 192.0;
const BURNS: f32 = 254.0;

/// Whether a vertex with that motion code stays still or sways.
pub fn is_plain(cue: f32) -> bool {
    ((cue + 1.0) * 127.5 - STILL).abs() < 1.0
}

/// Whether a vertex with that motion code spins.
pub fn spins(cue: f32) -> bool {
    (cue + 1.0) * 127.5 < STILL - 1.0
}

/// The inputs that all the solids of one piece are painted with.
pub struct PaintContext<'a> {
    pub palette: &'a Palette,
    /// Colours grow lighter from the ground up to this height.
    pub height: f32,
    /// The height of the ground under a place.
    pub ground: &'a dyn Fn(Vec3) -> f32,
    /// The sRGB gain that makes up for the trim sheet's mean brightness.
    pub gain: f32,
}

#[derive(Clone, Copy)]
pub struct VertexPainter<'a> {
    setting: &'a PaintContext<'a>,
    color: Vec3,
    /// The motion, with the transforms to and from the space of the part that moves.
    motion: Option<(Motion, Affine3A, Affine3A)>,
    bounds: Aabb,
    is_cloth: bool,
    /// The colours of the growth at the foot and the cover on top, each with its amount.
    weather: [(Vec3A, f32); 2],
}

impl<'a> VertexPainter<'a> {
    pub fn new(setting: &'a PaintContext, look: &Inherited, bounds: Aabb, is_cloth: bool, hash: Hash) -> Self {
        let (tone, warmth) = (hash.with(1).between(0.9, 1.08) * look.shade, hash.with(2).between(-0.025, 0.025));
        let is_metal = matches!(look.strip, Strip::Metal | Strip::Riveted);
        let weathers = hash.with(3).between(0.5, 1.0) * if is_metal { 0.6 } else { 1.0 };
        Self {
            setting,
            color: setting.palette.get(look.color).0 * tone * Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth),
            motion: look.motion.map(|(motion, place)| (motion, place, place.inverse())),
            bounds,
            is_cloth,
            weather: [Role::Growth, Role::Cover]
                .map(|role| setting.palette.get(Color::Role(role)))
                .map(|(color, share)| (color.into(), share * weathers)),
        }
    }

    /// For the end of a timber, or of a log, which is paler.
    pub fn sawn(&self, is_log: bool) -> Self {
        let (sawn, bark) = [Role::Sawn, Role::Bark].map(|role| self.setting.palette.get(Color::Role(role)).0).into();
        let darkness = (self.color.element_sum() / Vec3::element_sum(bark).max(0.01)).min(1.0);
        Self { color: if is_log { sawn * darkness } else { self.color * 1.05 }, ..*self }
    }

    fn weathered(&self, at: Vec3, normal: Vec3, tone: f32) -> Vec3A {
        let height = at.y - (self.setting.ground)(at);
        let light = lerp(0.88, 1.11, smoothstep(-0.1, self.setting.height, height)) * (1.0 + 0.12 * normal.y.min(0.0));
        let [(growth, grown), (cover, covered)] = self.weather;
        let mut own = Vec3A::from(self.color) * tone;
        if height < 0.5 {
            own = own.lerp(growth, grown * smoothstep(0.5, 0.0, height));
        }
        own *= light;
        if covered > 0.0 { own.lerp(cover, covered * smoothstep(0.3, 0.85, normal.y)) } else { own }
    }

    pub fn add_vertex(&self, mesh: &mut Mesh, &Corner { at, normal, uv }: &Corner, tone: f32) {
        let normal = normal.normalize_or(Vec3::Y);
        let (mut color, mut sway, mut cue) = (self.weathered(at, normal, tone), Vec2::ZERO, STILL);
        match self.motion {
            None => {}
            Some((Motion::Sway, place, back)) => {
                let reach = (back.transform_point3(at).y * place.y_axis.length()).abs();
                let flutter = if self.is_cloth { (reach * 0.06).min(0.06) } else { 0.0 };
                sway = Vec2::new((0.16 * reach * reach.min(1.0).sqrt()).min(MOST_SWAY - flutter), flutter);
            }
            Some((Motion::Spin, hub, _)) => {
                let turns = libm::atan2f(hub.z_axis.x, hub.z_axis.z) / std::f32::consts::PI;
                cue = (turns * BEARINGS).round().rem_euclid(BEARINGS);
                let (sin, cos) = libm::sincosf(cue / BEARINGS * std::f32::consts::PI);
                sway = Vec2::new(hub.translation.x * cos - hub.translation.z * sin, hub.translation.y);
            }
            Some((Motion::Glow, ..)) => {
                // A glowing part is unlit, so its facets and its heat are painted.
                let rise = (at.y - self.bounds.min.y) / self.bounds.size().y.max(1e-3);
                let facet = 0.9 + 0.16 * normal.dot(Vec3::new(0.8, 0.5, 0.33));
                (color, cue) = (Vec3A::from(self.color.lerp(self.color * self.color, 0.7 - rise * 0.9) * facet), GLOWS);
            }
            Some((Motion::Flame, ..)) => {
                let (rise, height) = (at.y - self.bounds.min.y, self.bounds.size().y.max(1e-3));
                color = (self.color * Vec3::new(1.1, 1.25, 1.1).lerp(Vec3::new(1.0, 0.5, 0.3), rise / height)).into();
                (sway, cue) = (Vec2::new(0.0, (rise * rise / height * 0.22).min(MOST_SWAY)), BURNS);
            }
        }
        let gain = if cue > STILL { 1.0 } else { self.setting.gain };
        mesh.positions.push(at);
        mesh.normals.push(normal);
        mesh.colors.push((color * gain).clamp(Vec3A::ZERO, Vec3A::ONE).into());
        mesh.uvs.push(uv);
        mesh.sways.push(sway);
        mesh.alphas.push((cue + 0.25) / 127.5 - 1.0);
    }
}
