//! A layer's slots, and what a rule puts in one that it claims.
//!
//! Each rule rolls its own number for the slot and claims it if the roll is under its weight there. Of several
//! claims, the one with the least roll over weight wins. So no rule's roll depends on any other rule.

use std::ops::RangeInclusive;

use glam::{DVec2, IVec2};
use strewn_geometry::{Hash, Rect, lerp};

use super::conditions::Conditions;
use super::groups::Groups;
use super::near::{Anchors, Near};
use super::on_meshes::MeshRule;
use super::patches::NoiseCache;
use super::{Address, Candidate, Choice, Land, Pose, SITE_REACH};
use crate::rules::{Layer, Radii, Rule, bounding_radius};
use crate::terrain::Spot;

/// A layer bound to a terrain, a seed and a density.
pub(super) struct Lattice {
    pub layer: Layer,
    /// The layer's index in the placer. A lower rank wins conflicts.
    pub rank: usize,
    /// The largest radii of any piece.
    pub widest: Radii,
    /// The largest of those and of any piece's sole radius.
    pub max_radius: f64,
    /// The bounding radius of a blocking piece round its pivot: as scattered, and at a scale of 1.
    pub overhang: [f32; 2],
    /// How far from a pivot the ground is sampled to snap the piece to the ground.
    pub snap_reach: f64,
    /// How far a member of a group can be from its slot. Zero if the layer has no groups.
    pub spread: f64,
    /// One for each rule.
    pub groups: Vec<Groups>,
    pub warnings: Vec<String>,
    hash: Hash,
    density: f64,
    sites_per_metre: f64,
    /// The salt of each rule, and the bits of a roll that is just over its chance.
    chances: Vec<(Hash, u64)>,
    /// For each variant of each rule: upright, and then each way in which it may be tipped.
    poses: Vec<Vec<Vec<Pose>>>,
    /// One for each rule.
    pub conditions: Vec<Conditions>,
    /// The entries of each rule's `near`.
    pub near: Vec<Vec<Near>>,
    /// How far from a slot the ground matters to the maps that its rules read.
    pub map_reach: f64,
    /// For each rule, the rule whose pieces take the place of its removed ones.
    pub remains: Vec<Option<usize>>,
    /// Its rules that grow on meshes.
    pub on_meshes: Vec<MeshRule>,
    /// The bounding radius of the largest piece that they grow on.
    pub host_reach: f64,
}

/// A share from 0 to 1 that is mostly a map's `value`, and a little of a `roll` so that neighbours differ.
#[inline(always)]
pub(super) fn following(value: f32, roll: Hash) -> f32 {
    lerp(value, roll.unit(), 0.25)
}

/// A slot that the density admits.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub at: DVec2,
    pub site: IVec2,
    number: u8,
    threshold: f64,
    hash: Hash,
}

impl Slot {
    /// A rule claims the slot if this roll is under the rule's weight there.
    #[inline]
    pub fn roll(&self, rule: &Conditions) -> f32 {
        self.hash.rolled(rule.salt).unit()
    }
}

impl Lattice {
    /// The lattice of `layers[rank]`. They are coarsest first.
    pub fn new(layers: &[Layer], rank: usize, land: &Land, seed: u64, density: f64, on_meshes: Vec<MeshRule>) -> Self {
        let mut layer = layers[rank].clone();
        // Measured before group members are added to the variants, since members are not spaced.
        let (world, widest, (spread, most_scaled)) = (Hash::new(seed), layer.widest(), layer.spread());
        let groups = layer.rules.iter_mut().map(Groups::expand).collect();
        let mut warnings = Vec::new();
        let conditions = layer.rules.iter().map(|rule| {
            Conditions::new((layer.key, rule), land, world, |kind, name, known| {
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                warnings.push(format!(
                    "The {} names the {kind} \"{name}\", which this terrain lacks, so it reads as 0. The terrain has: {known}.",
                    layer.rule_title(&rule.name)
                ));
            })
        });
        let conditions: Vec<Conditions> = conditions.collect();
        let near = layer.rules.iter().map(|rule| {
            Near::all(rule, &layers[..rank], |name| {
                warnings.push(format!(
                    "The {} is to be near \"{name}\", but no layer with a wider spacing has a rule of that name.",
                    layer.rule_title(&rule.name)
                ));
            })
        });
        let near = near.collect();
        let remains = layer.rules.iter().map(|rule| {
            let is_named = |own: &Rule| own.name == rule.remains && !own.name.is_empty() && !own.variants.is_empty();
            let found = layer.rules.iter().position(is_named);
            warnings.extend((found.is_none() && !rule.remains.is_empty()).then(|| {
                let title = layer.rule_title(&rule.name);
                format!(
                    "The {title} leaves \"{}\" behind, but its layer has no rule of that name with variants.",
                    rule.remains
                )
            }));
            found
        });
        let remains = remains.collect();
        warnings.extend(on_meshes.iter().flat_map(|own| own.warnings(&layer)));
        let hosts = on_meshes.iter().flat_map(|own| &own.hosts).map(|&(layer, rule)| &layers[layer].rules[rule]);
        let radii = hosts.flat_map(|rule| rule.variants.iter().map(|piece| bounding_radius(piece) * rule.scale[1]));
        let host_reach = radii.fold(0.0, f32::max).into();
        let map_reach =
            conditions.iter().flat_map(Conditions::inputs).map(|map| map.reach(&land.terrain)).fold(0.0, f64::max);
        let most = |(rule, own): (&Rule, &Conditions)| {
            let most = if own.brushes.can_add() { 1.0 } else { rule.chance };
            (most > 0.0 && !rule.variants.is_empty())
                .then(|| (own.salt, (f64::from(most + 1e-6) * u64::MAX as f64) as u64))
        };
        let chances = layer.rules.iter().zip(&conditions).filter_map(most);
        let poses_of = |rule: &Rule, footprint| {
            [Pose::upright(footprint)].into_iter().chain(Pose::tipped(footprint).filter(|_| rule.tip > 0.0)).collect()
        };
        let poses =
            layer.rules.iter().map(|rule| rule.variants.iter().map(|piece| poses_of(rule, &piece.footprint)).collect());
        let soles = layer
            .rules
            .iter()
            .flat_map(|rule| rule.variants.iter().map(|piece| piece.footprint.sole_radius * rule.scale[1]));
        let max_radius = soles.fold(widest.clear.max(widest.block), f32::max).into();
        let reach = |scale: &dyn Fn(&Rule) -> f32| {
            let all = layer.rules.iter().flat_map(|rule| rule.variants.iter().map(move |piece| (rule, piece)));
            let blocking = all.filter(|(_, piece)| piece.footprint.block_radius > 0.0);
            blocking.map(|(rule, piece)| bounding_radius(piece) * scale(rule)).fold(0.0, f32::max)
        };
        let overhang = [reach(&|rule| rule.scale[1] * most_scaled), reach(&|_| 1.0)];
        Self {
            snap_reach: layer.rules.iter().map(super::snap::snap_reach).fold(0.0, f64::max) * f64::from(most_scaled),
            spread,
            groups,
            chances: chances.collect(),
            poses: poses.collect(),
            sites_per_metre: 1.0 / layer.spacing,
            widest,
            max_radius,
            overhang,
            hash: world.with(layer.key.into()),
            layer,
            rank,
            warnings,
            density,
            conditions,
            near,
            map_reach,
            remains,
            on_meshes,
            host_reach,
        }
    }

    /// The weight at one place of the rule with that `index`.
    pub fn weight(&self, index: usize, land: &Land, anchors: &Anchors, spot: &Spot, at: DVec2) -> f32 {
        let (rule, conditions) = (&self.layer.rules[index], &self.conditions[index]);
        let by_near = if rule.near.is_empty() { 1.0 } else { anchors.weight(&self.near[index], at) };
        conditions.brushes.apply(&land.maps, conditions.weight(rule, land, spot, at) * by_near, at)
    }

    pub fn host_layers(&self) -> impl Iterator<Item = usize> {
        self.on_meshes.iter().flat_map(|own| &own.hosts).map(|&(layer, _)| layer)
    }

    /// How many slots of a site can be admitted.
    pub fn slots(&self) -> u8 {
        self.density.ceil() as u8
    }

    /// About how many slots there are in `rect`.
    pub fn slots_in(&self, rect: Rect) -> f64 {
        (rect.size() / self.layer.spacing + 1.0).element_product() * f64::from(self.slots())
    }

    /// The site whose square holds `at`.
    #[inline]
    pub fn site_at(&self, at: DVec2) -> IVec2 {
        // Shifted so that truncating rounds down on both sides of the origin.
        let shifted = (at * self.sites_per_metre + f64::from(SITE_REACH)).as_ivec2();
        shifted.clamp(IVec2::ZERO, IVec2::splat(2 * SITE_REACH - 1)) - SITE_REACH
    }

    /// How a variant of a rule lies in the slot with that `hash`.
    #[inline(always)]
    pub fn pose(&self, rule: usize, variant: usize, hash: Hash) -> &Pose {
        let poses = &self.poses[rule][variant];
        if poses.len() == 1 || Choice::Tip.of(hash).unit() >= self.layer.rules[rule].tip {
            return &poses[0];
        }
        &poses[1 + Choice::TipFace.of(hash).index(poses.len() - 1)]
    }

    /// `index` is four times a site's x, plus a slot's number.
    #[inline(always)]
    fn hash_of(row: Hash, index: i32) -> Hash {
        row.with(index as u64)
    }

    pub fn slot(&self, site: IVec2, number: u8) -> Option<Slot> {
        let index = site.x * 4 + i32::from(number);
        self.slot_with(Self::hash_of(self.hash.with(site.y as u64), index), site.y, index)
    }

    /// The hash and the index of each slot in a row of sites for which some rule rolls under its chance, in order.
    ///
    /// Most slots are rejected here, with no further work and no branch on random data. `scratch` is
    /// a scratch buffer.
    #[inline(always)]
    pub fn slots_under_chance<'a>(
        &self,
        z: i32,
        columns: RangeInclusive<i32>,
        scratch: &'a mut Vec<(Hash, i32)>,
    ) -> &'a [(Hash, i32)] {
        let (row, slots, mut count) = (self.hash.with(z as u64), i32::from(self.slots()), 0);
        scratch.resize(columns.clone().count() * slots as usize, (row, 0));
        let (first, others) =
            self.chances.split_first().map_or(((row, 0), &[][..]), |(first, others)| (*first, others));
        for x in *columns.start()..columns.end() + 1 {
            for index in x * 4..x * 4 + slots {
                let hash = Self::hash_of(row, index);
                let rolls_under = |(salt, most): (Hash, u64)| hash.rolled(salt).bits() < most;
                scratch[count] = (hash, index);
                count += usize::from(others.iter().fold(rolls_under(first), |any, &other| any | rolls_under(other)));
            }
        }
        &scratch[..count]
    }

    /// A patch noise cache over `rect` for each rule.
    pub fn samples_for(&self, rect: Rect) -> Vec<NoiseCache> {
        let sites = self.slots_in(rect) as usize;
        let own = |conditions: &Conditions| conditions.patches.map(|patches| patches.samples_for(rect, sites));
        self.conditions.iter().map(|conditions| own(conditions).unwrap_or_default()).collect()
    }

    /// The slot with that hash and index in row `z`, if the density admits it.
    #[inline(always)]
    pub fn slot_with(&self, hash: Hash, z: i32, index: i32) -> Option<Slot> {
        let (site, number) = (IVec2::new(index >> 2, z), index as u8 & 3);
        let unit = |choice: Choice| f64::from(choice.of(hash).unit());
        let threshold = f64::from(number) + unit(Choice::Priority);
        (threshold < self.density).then(|| {
            let at = (site.as_dvec2() + DVec2::new(unit(Choice::JitterX), unit(Choice::JitterZ))) * self.layer.spacing;
            Slot { at, site, number, threshold, hash }
        })
    }

    pub fn may_date_from_version_1(&self, rule: usize) -> bool {
        self.layer.may_date_from_version_1(&self.layer.rules[rule])
    }

    /// Of the rules that may date from version 1 of saves, the one that would claim `slot` if all their conditions held.
    pub fn likeliest_old_rule(&self, slot: Slot) -> Option<usize> {
        let odds = |rule: usize| slot.roll(&self.conditions[rule]) / self.layer.rules[rule].chance.max(1e-9);
        (0..self.conditions.len())
            .filter(|&rule| self.may_date_from_version_1(rule))
            .min_by(|&a, &b| odds(a).total_cmp(&odds(b)))
    }

    /// What the rule with that `index` puts in `slot`. `size` is the value of its `scale_map`, if it has one.
    #[inline(always)]
    pub fn candidate(
        &self,
        Slot { at, site, number: slot, threshold, hash }: Slot,
        index: usize,
        size: Option<f32>,
    ) -> Candidate {
        let rule = &self.layer.rules[index];
        let variant = Choice::Variant.of(hash).index(self.groups[index].choices());
        let ([least, most], roll) = (rule.scale, Choice::Scale.of(hash));
        let scale = size.map_or(roll.between(least, most), |size| lerp(least, most, following(size, roll))).min(most);
        let footprint = &self.pose(index, variant, hash).footprint;
        Candidate {
            id: Address { layer_key: self.layer.key, site, slot, member: 0 }.id(),
            at,
            layer: self.rank,
            rule: index,
            variant,
            scale,
            turn: Choice::Turn.of(hash).unit(),
            radii: Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale },
            threshold,
            hash,
        }
    }
}
