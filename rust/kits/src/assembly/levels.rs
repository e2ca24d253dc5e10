//! Builds a layout's LODs, each within its budget if that can be done.

use glam::{Affine3A, Quat, Vec3};
use strewn_geometry::{Aabb, Hash, Mesh, to_srgb};

use super::forms::Tessellation;
use super::loft::Loft;
use super::painter::{PaintContext, VertexPainter};
use super::part::Grain;
use super::solid::{Inherited, Solid};
use super::{Layout, Palette};
use crate::trim::{MEAN, Strip};

/// The number of LODs.
pub const LEVELS: usize = 3;
/// A cropped region keeps this fraction of its depth. At 0, faces would coincide and the solid would not stay closed.
const PRESSED: f32 = 0.004;

/// The meshes of one LOD, grouped by which are dropped first when the LOD is over budget.
#[derive(Default)]
struct LodParts {
    body: Mesh,
    /// Bands, lashings and parts that are marked as hardware.
    fittings: Mesh,
    /// Nails and rivets.
    studs: Mesh,
}

/// A transform that grows a solid by up to 3 mm on each side and rotates it very slightly, to avoid z-fighting.
fn uneven(bounds: Aabb, hash: Hash) -> Affine3A {
    let rolls = |purpose, low, high| Vec3::from([0, 1, 2].map(|axis| hash.at(purpose, axis).between(low, high)));
    let size = bounds.size().max(Vec3::splat(0.004));
    let turn = Quat::from_scaled_axis(rolls(1, -0.001, 0.001) / size.max_element());
    let scale = 1.0 + rolls(2, 0.002, 0.006) / size;
    Affine3A::from_scale_rotation_translation(scale, turn, bounds.centre())
        * Affine3A::from_translation(-bounds.centre())
}

/// Lowers a solid that was written as touching the ground, if roughness or fewer sides have lifted it off.
fn settled(place: Affine3A, solid: &Solid, loft: &Loft, setting: &PaintContext) -> Affine3A {
    let height = |at: Vec3| at.y - (setting.ground)(at);
    let gap = loft.points.iter().map(|&at| height(place.transform_point3(at))).fold(f32::MAX, f32::min);
    let is_lifted = (0.0..0.06).contains(&gap) && solid.corners().any(|corner| height(corner) < 0.001);
    if is_lifted { Affine3A::from_translation(Vec3::NEG_Y * (gap + 0.002)) * place } else { place }
}

impl LodParts {
    fn add(&mut self, solid: &Solid, level: usize, tessellation: Tessellation, setting: &PaintContext) {
        let (mut loft, part) = (solid.loft(tessellation), solid.part);
        let rough = |loft: &mut Loft| part.rough.into_iter().for_each(|reach| loft.roughen(reach, solid.hash));
        let (strip, mut body) = (solid.look.strip, loft.clone());
        body.cut(
            strip.width() * [1.0, 1.0, 5.0][tessellation.level],
            if tessellation.level == 0 { strip.lap() } else { 0.0 },
        );
        if tessellation.level == 0 && matches!(strip, Strip::Plank | Strip::Wicker) {
            let way = solid.look.grain.filter(|&grain| grain != Grain::Round).map(|grain| Vec3::AXES[grain as usize]);
            body.cut_caps(strip.width(), way);
        }
        rough(&mut body);
        let place = solid.place * uneven(Aabb::around(loft.points.iter().copied()), solid.hash);
        let place = settled(place, solid, &body, setting);
        let skin = |mut loft: Loft, mesh: &mut Mesh, look: Inherited, hash: Hash| {
            loft.points.iter_mut().for_each(|point| *point = place.transform_point3(*point));
            let painter =
                VertexPainter::new(setting, &look, Aabb::around(loft.points.iter().copied()), loft.is_cloth, hash);
            let first = mesh.positions.len();
            loft.skin(mesh, look.strip, &painter, hash);
            if let Some(crop) = solid.crop {
                mesh.positions[first..]
                    .iter_mut()
                    .for_each(|at| *at = at.max(crop.min).min(crop.max).lerp(*at, PRESSED));
            }
        };

        let stations = |all: &Option<Vec<f32>>, last: usize| all.clone().filter(|_| level <= last).unwrap_or_default();
        let sleeves = [(&part.bands, Strip::Riveted), (&part.lashings, Strip::Rope)];
        let sleeves: Vec<_> = sleeves
            .into_iter()
            .flat_map(|(all, strip)| stations(all, 1).into_iter().map(move |at| (at, strip)))
            .collect();
        let (nails, mut host) = (stations(&part.nails, 0), None);
        if solid.crop.is_none() && !(sleeves.is_empty() && nails.is_empty()) {
            rough(&mut loft);
            host = Some(loft);
        }
        let iron = Inherited { shade: solid.look.shade * 1.15, ..solid.look.made_of(Strip::Metal) };
        for (host, (number, (station, strip))) in host.iter().cycle().zip(sleeves.into_iter().enumerate()) {
            // Overlapping bands differ in thickness, so that they do not z-fight.
            let Some(mut sleeve) = host.sleeve(station, strip, [1.0, 1.3, 0.75][number % 3]) else { continue };
            let (hash, has_rivets) = (solid.hash.at(number as i32, 5), strip == Strip::Riveted && level == 0);
            for rivet in if has_rivets { sleeve.rivets() } else { Vec::new() } {
                skin(rivet, &mut self.studs, iron, hash);
            }
            sleeve.cut(if level == 0 && strip == Strip::Rope { strip.width() } else { f32::MAX }, 0.0);
            // Painted rivets would not be under the real ones.
            skin(sleeve, &mut self.fittings, solid.look.made_of(if has_rivets { Strip::Metal } else { strip }), hash);
        }
        for nail in host.iter().flat_map(|host| nails.iter().flat_map(|&station| host.nails(station))) {
            skin(nail, &mut self.studs, iron, solid.hash);
        }
        skin(body, if solid.look.is_hardware { &mut self.fittings } else { &mut self.body }, solid.look, solid.hash);
    }
}

/// Over budget, a LOD loses its nails and rivets, then its other hardware, and then is tessellated like the next LOD. If
/// that is not enough, the LOD stays over budget. `ground` gives the height of the ground under a position.
pub fn levels(
    layout: &Layout,
    palette: &Palette,
    budgets: [u32; LEVELS],
    size: Vec3,
    ground: &dyn Fn(Vec3) -> f32,
) -> [Mesh; LEVELS] {
    let setting = PaintContext { palette, height: size.y.clamp(0.3, 2.2), ground, gain: 1.0 / to_srgb(MEAN) };
    std::array::from_fn(|level| {
        let mut mesh = Mesh::default();
        for made_as in level..LEVELS {
            let (tessellation, mut tiers) = (
                Tessellation { level: made_as, tolerance: size.max_element() * [0.0, 0.012, 0.035][made_as] },
                LodParts::default(),
            );
            let shown = layout.solids.iter().filter(|solid| solid.look.is_in(level));
            shown.for_each(|solid| tiers.add(solid, level, tessellation, &setting));
            let room = |mesh: &Mesh| (budgets[level] as usize).checked_sub(mesh.triangles.len());
            mesh = tiers.body;
            for hardware in [tiers.fittings, tiers.studs] {
                if made_as > level || room(&mesh) < Some(hardware.triangles.len()) {
                    break;
                }
                mesh.append(hardware);
            }
            if room(&mesh).is_some() {
                break;
            }
        }
        mesh
    })
}
