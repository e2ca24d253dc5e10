//! Pieces that grow on meshes: on a land's [`Host`](crate::hosts::Host), or on the pieces of other rules.
//!
//! It has the same steps as on the ground. Rules claim sites, a candidate loses to any conflicting one of higher priority, and the
//! survivors are turned to the surface. So any rectangle can be placed by itself.

use std::cell::LazyCell;
use std::f32::consts::TAU;

use glam::{DVec3, Quat, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use strewn_geometry::solids::bearing;
use strewn_geometry::{Aabb, Hash, LazyPiece, Noise, Rect, Stance, lerp};
use strewn_runtime::Cancel;

use super::site::following;
use super::{Candidate, Choice, NoiseCache, Patches, PieceId, Placed, Placer};
use crate::hosts::{Columns, Face, Site, rect_under, sites};
use crate::rules::{Layer, Radii, Rule};

/// The maps that a mesh has.
const MAPS: [&str; 5] = ["shelter", "red", "green", "blue", "alpha"];
/// Metres from a site to the points at which its shelter and its ground are looked for.
const PROBE: f32 = 0.5;
/// The width of one runner of a climber, as a share of its height, and the least in metres.
const RUNNER_WIDTH: [f32; 2] = [0.45, 2.5];
/// How far a plant that stands upright leans away from a wall.
const LEAN: f32 = 0.45;
/// An id has this many bits under its layer key, which is 0 here.
const ID_BITS: u32 = 47;

/// A rule that grows on meshes. Its place in its layer is taken by a copy that claims no ground.
pub(super) struct MeshRule {
    index: usize,
    pub rule: Rule,
    /// The layer and the index of each rule that it grows on.
    pub hosts: Vec<(usize, usize)>,
    patches: Option<Patches>,
    noise: Noise,
}

/// For each of `layers`, the rules that grow on meshes. With a host, all do.
pub(super) fn take_rules(layers: &mut [Layer], has_host: bool, seed: u64) -> Vec<Vec<MeshRule>> {
    let all = layers
        .iter()
        .enumerate()
        .flat_map(|(layer, own)| own.rules.iter().zip(0..).map(move |(rule, index)| (rule, (layer, index))));
    let hosts: Vec<_> =
        all.filter(|(rule, _)| rule.grows_on.is_empty()).map(|(rule, at)| (rule.name.clone(), at)).collect();
    let take = |(index, own): (usize, &mut Rule)| {
        let (rule, (biomes, maps, near, scale_map, tint_map)) = (own.clone(), Default::default());
        *own = Rule { chance: 0.0, biomes, maps, near, scale_map, tint_map, ..rule.clone() };
        let hosts =
            hosts.iter().filter(|(name, _)| !name.is_empty() && *name == rule.grows_on).map(|&(_, at)| at).collect();
        let (world, salt) = (Hash::new(seed), rule.key.into());
        MeshRule {
            index,
            hosts,
            patches: rule.patch.map(|patch| Patches::new(patch, world)),
            noise: Noise::new(world.with(salt)),
            rule,
        }
    };
    let of_layer = |layer: &mut Layer| {
        layer.rules.iter_mut().enumerate().filter(|(_, rule)| has_host || !rule.grows_on.is_empty()).map(take).collect()
    };
    layers.iter_mut().map(of_layer).collect()
}

/// Some triangles, and what is round them. Positions are relative to `origin`.
struct Surface<'a, F> {
    faces: &'a [Face],
    columns: LazyCell<Columns, F>,
    origin: DVec3,
    hash: Hash,
    /// The height of a terrain under a point.
    ground: &'a dyn Fn(Vec3) -> Option<f32>,
    /// Where the ground is taken to be with no terrain and no floor.
    bottom: f32,
}

impl<F: FnOnce() -> Columns> Surface<'_, F> {
    fn value(&self, map: &str, site: &Site) -> Option<f32> {
        let Some(channel) = MAPS.iter().position(|&own| own == map)?.checked_sub(1) else {
            let probes = [0.0, 0.25, 0.5, 0.75]
                .map(|turn| site.at + site.normal * 0.05 + bearing(turn).reject_from_normalized(site.normal) * PROBE);
            let covered = probes
                .into_iter()
                .filter(|&at| self.columns.is_covered(at + site.normal * PROBE * site.normal.y.max(0.0)));
            return Some(if site.normal.y < -0.2 { 1.0 } else { covered.count() as f32 / 4.0 });
        };
        Some(site.color[channel])
    }

    fn height_above_ground(&self, site: &Site) -> f32 {
        let beside = site.at + site.normal.with_y(0.0) * PROBE + Vec3::Y * 0.05;
        site.at.y - (self.ground)(beside).or_else(|| self.columns.floor(beside)).unwrap_or(self.bottom)
    }
}

impl MeshRule {
    pub fn warnings(&self, layer: &Layer) -> impl Iterator<Item = String> {
        let (Rule { grows_on, maps, scale_map, tint_map, biomes, near, .. }, title) =
            (&self.rule, layer.rule_title(&self.rule.name));
        let names = maps.keys().chain([scale_map, tint_map]).chain(biomes).chain(near.keys());
        let unknown = names.filter(|name| !name.is_empty() && !MAPS.contains(&name.as_str())).map(|name| {
            format!(
                "The {title} grows on meshes, which have no \"{name}\". They have the maps {}, and no biomes or near.",
                MAPS.join(", ")
            )
        });
        let is_lost = !grows_on.is_empty() && self.hosts.is_empty();
        let lost = is_lost
            .then(|| format!("The {title} grows on \"{grows_on}\", but no rule of that name has pieces of its own."));
        unknown.chain(lost).collect::<Vec<_>>().into_iter()
    }

    /// Its weight at `site`, or 0 as soon as that is sure to be under `roll`.
    fn weight(&self, surface: &Surface<impl FnOnce() -> Columns>, site: &Site, roll: f32) -> f32 {
        let (rule, at) = (&self.rule, surface.origin + site.at.as_dvec3());
        let slope = libm::acosf(site.normal.y.clamp(-1.0, 1.0)).to_degrees();
        let mut weight = rule.chance
            * rule.slope.weight(slope)
            * rule.height.weight(at.y as f32)
            * f32::from(slope <= rule.steepest + 0.1);
        let mut weigh = |factor: &dyn Fn() -> f32| weight = if weight > roll { weight * factor() } else { 0.0 };
        // Patches are slanted, so that a wall has blotches and not stripes. A climber's stay nearly upright.
        let wander = glam::DVec2::new(libm::sin(at.y * 0.9), libm::cos(at.y * 0.7)) * 0.45;
        let place = at.xz() + if rule.climb > 0.0 { wander } else { glam::DVec2::new(0.7, -0.6) * at.y };
        let share = || self.patches.map_or(1.0, |patches| patches.share(place, &mut NoiseCache::default()));
        if rule.climb > 0.0 {
            weigh(&|| {
                let vigour = self.noise.even(place / f64::from((rule.climb * RUNNER_WIDTH[0]).max(RUNNER_WIDTH[1])));
                let top = rule.climb * lerp(0.12, 1.0, vigour * vigour) * share();
                f32::from(top > 0.0 && (-0.3..top).contains(&surface.height_above_ground(site)))
            });
        } else {
            weigh(&share);
        }
        rule.maps.iter().for_each(|(name, band)| weigh(&|| band.weight(surface.value(name, site).unwrap_or(0.0))));
        weight
    }
}

/// The triangles of a piece that others can grow on: its wood or stone, and not its leaves.
fn solid_faces(piece: &LazyPiece) -> impl Iterator<Item = [Vec3; 3]> {
    let mesh = &piece.get().levels[0].mesh;
    let mut is_sheet = vec![false; mesh.triangles.len()];
    mesh.sheets.iter().for_each(|sheet| is_sheet[sheet.clone()].fill(true));
    let has_solids = is_sheet.contains(&false);
    mesh.faces().zip(is_sheet).filter(move |&(_, is_sheet)| !is_sheet || !has_solids).map(|(face, _)| face)
}

impl Placer {
    fn mesh_rules(&self, layer: usize, host: Option<(usize, usize)>) -> Vec<&MeshRule> {
        let all =
            self.lattices[layer].on_meshes.iter().filter(|own| own.rule.chance > 0.0 && !own.rule.variants.is_empty());
        all.filter(|own| host.map_or(own.rule.grows_on.is_empty(), |host| own.hosts.contains(&host))).collect()
    }

    /// How far from a piece of `layer` a rival can be.
    fn apron(&self, layer: usize) -> f64 {
        let own = self.lattices[layer].widest;
        self.lattices[..=layer].iter().map(|rival| own.separation(rival.widest, self.gap)).fold(0.0, f64::max)
    }

    /// The pieces of `layer` on the land's host, if it has one, whose pivots are in `rect`.
    pub(super) fn on_host(&self, layer: usize, rect: Rect, cancel: &Cancel) -> Vec<Placed> {
        let Some(host) = self.land.host.as_ref().filter(|_| !self.mesh_rules(layer, None).is_empty()) else {
            return Vec::new();
        };
        let faces = &host.faces(rect.grown(self.apron(layer) + f64::from(PROBE) * 2.0));
        let (columns, ground) = (LazyCell::new(|| Columns::new(faces)), &|at| host.ground(at));
        let surface = Surface {
            faces,
            columns,
            origin: DVec3::ZERO,
            hash: Hash::new(self.seed),
            ground,
            bottom: host.bounds().min.y,
        };
        self.grow(layer, None, &surface, rect, cancel)
    }

    /// The pieces of `layer` that grow on pieces whose pivots are in `rect`. It builds those, and what is buried has none.
    pub fn children(&self, layer: usize, rect: Rect, cancel: &Cancel) -> Vec<Placed> {
        let layers: std::collections::BTreeSet<_> = self.host_layers(layer).collect();
        let is_host = |own: &Candidate| !self.mesh_rules(layer, Some((own.layer, own.rule))).is_empty();
        let hosts = layers.into_iter().flat_map(|host| self.place(host, rect, cancel, is_host));
        let children = |host: Placed| {
            let Placed { candidate, origin, .. } = host;
            let faces: Vec<_> =
                solid_faces(self.piece(&candidate)).map(|face| Face::plain(face.map(|at| host.basis() * at))).collect();
            let ground = |at: Vec3| {
                let height = self
                    .terrain()
                    .height_if_read(origin.xz() + at.xz().as_dvec2())
                    .filter(|_| self.land.host.is_none());
                Some(height.map_or(0.0, |height| height - origin.y as f32))
            };
            let (columns, hash) = (LazyCell::new(|| Columns::new(&faces)), Hash::new(self.seed).with(candidate.id.0));
            let surface = Surface { faces: &faces, columns, origin, hash, ground: &ground, bottom: 0.0 };
            let whole = rect_under(Aabb::around(faces.iter().flat_map(|face| face.corners))).grown(0.01);
            let mut grown = self.grow(layer, Some((candidate.layer, candidate.rule)), &surface, whole, cancel);
            grown.retain(|own| ground((own.origin - origin).as_vec3()) < Some((own.origin.y - origin.y) as f32));
            grown
        };
        hosts.take_while(|_| !cancel.is_set()).flat_map(children).collect()
    }

    /// The survivors of `layer` on `surface` that are over `rect`, in order of id.
    fn grow(
        &self,
        layer: usize,
        host: Option<(usize, usize)>,
        surface: &Surface<impl FnOnce() -> Columns>,
        rect: Rect,
        cancel: &Cancel,
    ) -> Vec<Placed> {
        let (apron, mut all) = (self.apron(layer), Vec::new());
        for rival in (0..=layer).filter(|&rival| rival == layer || apron > 0.0) {
            let (rules, Layer { spacing, key, .. }) = (self.mesh_rules(rival, host), self.layer(rival));
            for face in surface.faces.iter().take_while(|_| !rules.is_empty() && !cancel.is_set()) {
                let take = |site| all.extend(self.claim_site(rival, &rules, surface, site));
                sites(face, *spacing as f32, surface.hash.with((*key).into()), rect.grown(apron), take);
            }
        }
        // A site on an edge may be in both faces.
        all.sort_by_key(|own| (own.candidate.layer, own.candidate.id));
        all.dedup_by_key(|own| own.candidate.id);
        let cube = |placed: &Placed| (placed.origin / apron.max(0.01)).floor().as_ivec3();
        let mut grid = FxHashMap::<_, Vec<&Placed>>::default();
        all.iter().filter(|_| apron > 0.0).for_each(|placed| grid.entry(cube(placed)).or_default().push(placed));
        let loses = |own: &Placed| {
            let rank = |placed: &Placed| (placed.candidate.layer, placed.candidate.id);
            let around =
                (0..27).map(|index| cube(own).wrapping_add(glam::IVec3::new(index % 3, index / 3 % 3, index / 9) - 1));
            around.filter_map(|cube| grid.get(&cube)).flatten().any(|rival| {
                rank(rival) < rank(own)
                    && rival.origin.distance(own.origin)
                        < own.candidate.radii.separation(rival.candidate.radii, self.gap)
            })
        };
        let is_inside = |own: &Placed| rect.contains((own.origin - surface.origin).xz());
        all.iter().filter(|own| own.candidate.layer == layer && is_inside(own) && !loses(own)).copied().collect()
    }

    fn claim_site(
        &self,
        layer: usize,
        rules: &[&MeshRule],
        surface: &Surface<impl FnOnce() -> Columns>,
        site: Site,
    ) -> Option<Placed> {
        let claims = rules.iter().filter_map(|&own| {
            let roll = Choice::Claim.of(site.hash.with(own.rule.key.into())).unit();
            Some((roll / own.weight(surface, &site, roll), own)).filter(|&(odds, _)| odds < 1.0)
        });
        let (_, MeshRule { index, rule, .. }) = claims.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (roll, origin) = (|choice: Choice| choice.of(site.hash), surface.origin + site.at.as_dvec3());
        let share = |map: &str, choice| {
            surface.value(map, &site).map_or(roll(choice).unit(), |value| following(value, roll(choice)))
        };
        let (variant, scale) = (
            roll(Choice::Variant).index(rule.variants.len()),
            lerp(rule.scale[0], rule.scale[1], share(&rule.scale_map, Choice::Scale)),
        );
        let (footprint, turn, tint_share) =
            (&rule.variants[variant].footprint, roll(Choice::Turn).unit(), share(&rule.tint_map, Choice::Tint));
        let up = match rule.stance.unwrap_or(footprint.stance) {
            Stance::Lying => site.normal,
            // What would stand upright hangs from a ceiling. Only a leafy plant that does not block leans.
            Stance::Plumb => {
                let plumb = if site.normal.y < -0.5 { Vec3::NEG_Y } else { Vec3::Y };
                let leans = footprint.block_radius == 0.0 && rule.variants[variant].recipe().is_leafy();
                plumb.lerp(site.normal, if leans { LEAN } else { 0.0 }).normalize_or(plumb)
            }
        };
        let tilt = Quat::from_axis_angle(
            bearing(roll(Choice::TiltBearing).unit()),
            (rule.tilt_degrees * roll(Choice::Tilt).unit()).to_radians(),
        );
        let candidate = Candidate {
            id: PieceId((roll(Choice::Priority).bits() >> (64 - ID_BITS)).max(1)),
            at: origin.xz(),
            layer,
            rule: *index,
            variant,
            scale,
            turn,
            radii: Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale },
            threshold: 1.0,
            hash: site.hash,
        };
        let turn = (Quat::from_rotation_arc(Vec3::Y, up) * tilt * Quat::from_rotation_y(turn * TAU)).normalize();
        Some(Placed {
            candidate,
            origin,
            turn,
            tint: rule.tints[0].lerp(rule.tints[1], tint_share),
            tint_share,
            meat: 0.0,
        })
    }
}
