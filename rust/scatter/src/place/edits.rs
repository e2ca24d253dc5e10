//! A placer's removals, plantings and keep-outs, which apply after all other placement.

use glam::{DVec2, Quat, Vec3};
use strewn_geometry::names;
use strewn_geometry::{Hash, Rect};

use super::site::{Lattice, Slot};
use super::{Candidate, Choice, KeepOut, KeepOutIndex, PieceId, Placed, Placer};
use crate::changes::{Changes, EditKind, OtherSeed, Planted, Removal, VariantIndex};
use crate::rules::Radii;

/// Metres that a blocking piece keeps from a road or a pad.
const BLOCKING_VERGE: f32 = 0.8;

impl Placer {
    /// Looks a variant up by the names of its layer and its rule. An error lists what there is.
    pub fn find_variant(&self, layer: &str, name: &str, variant: i64) -> Result<VariantIndex, String> {
        let text = |error: names::UnknownName| error.to_string();
        let layer = names::find("layer", layer, self.layers().map(|own| own.name.as_str()).zip(0..)).map_err(text)?;
        let rules = &self.layer(layer).rules;
        let rule: usize =
            names::find("name", name, rules.iter().map(|own| own.name.as_str()).zip(0..)).map_err(text)?;
        let count = rules[rule].variants.len();
        let index = usize::try_from(variant).ok().filter(|&index| index < count);
        Ok(VariantIndex {
            layer,
            rule,
            variant: index.ok_or_else(|| format!("variant cannot be {variant}: the rule has {count}"))?,
        })
    }

    /// What has been removed and planted.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Replaces the changes, if the new ones belong to this seed.
    pub fn set_changes(&mut self, changes: Changes) -> Result<(), OtherSeed> {
        changes.check_seed(self.seed).map(|()| self.bind_changes(changes))
    }

    /// Replaces the changes. Those for another seed, or for rules that the placer lacks, are kept dormant.
    pub fn bind_changes(&mut self, mut changes: Changes) {
        changes.bind(self.seed, &self.layers().collect::<Vec<_>>());
        self.changes = changes;
    }

    /// Replaces the keep-outs. They do not affect planted pieces.
    pub fn set_keep_outs(&mut self, keep_outs: impl Into<KeepOutIndex>) {
        self.keep_outs = keep_outs.into();
    }

    pub(super) fn removal(&self, layer: usize, rule: usize, id: PieceId) -> Removal {
        (id, self.lattices[layer].member_hash(rule, id))
    }

    #[inline]
    pub(super) fn is_removed(&self, &Candidate { layer, rule, id, .. }: &Candidate) -> bool {
        self.changes.is_removed(layer, rule, id, || self.removal(layer, rule, id).1)
            || self.changes.is_unfiled(layer, id) && self.lattices[layer].may_date_from_version_1(rule)
    }

    fn unfiled_removals(&self) -> impl Iterator<Item = (PieceId, &Lattice, Slot)> {
        let ids = (0..self.lattices.len()).flat_map(|layer| self.changes.unfiled_removals(layer));
        ids.filter_map(|id| self.slot_of(id).map(|(lattice, slot)| (id, lattice, slot)))
    }

    /// The ground that the claim of `slot` depends on.
    fn claim_area(&self, lattice: &Lattice, slot: &Slot) -> Rect {
        let is_local = lattice.map_reach == 0.0 && lattice.near.iter().all(Vec::is_empty);
        Rect::around(slot.at, if is_local { 0.0 } else { self.margin(lattice.rank) })
    }

    /// Where [`Self::file_removals`] needs ground.
    pub fn unfiled_places(&self) -> impl Iterator<Item = Rect> {
        self.unfiled_removals().map(|(_, lattice, slot)| self.claim_area(lattice, &slot))
    }

    /// Files each removal from version 1 of the format under the rule that claims its slot, so that it never takes away
    /// a later rule's piece. A removal waits if its ground has not been read.
    pub fn file_removals(&mut self) {
        let read =
            self.unfiled_removals().filter(|(_, lattice, slot)| self.terrain().is_read(self.claim_area(lattice, slot)));
        let owners = read.filter_map(|(id, lattice, slot)| {
            let claimant = self.claim(lattice, slot).map(|own| own.rule);
            let rule = claimant.filter(|&rule| lattice.may_date_from_version_1(rule));
            let rule = rule.or_else(|| lattice.likeliest_old_rule(slot))?;
            Some((lattice.rank, rule, self.removal(lattice.rank, rule, id)))
        });
        for (layer, rule, removal) in owners.collect::<Vec<_>>() {
            self.changes.restore(layer, rule, removal);
            self.changes.remove(layer, rule, removal);
        }
    }

    /// Adds a piece, whatever is there already.
    pub fn plant(&mut self, index: VariantIndex, planted: Planted) -> Result<Placed, String> {
        if !self.terrain().extent().contains(planted.at()) {
            return Err(format!("its place cannot be {}: it must be over the terrain", planted.at()));
        }
        let serial = self.changes.next_serial(self.editor.author);
        let id = self.changes.plant(index, serial, planted)?;
        self.note_edit(index.layer, index.rule, EditKind::Plant(index.variant as u8, serial, planted));
        Ok(self.grown(id, index, planted))
    }

    /// A planted piece.
    pub(super) fn grown(&self, id: PieceId, index: VariantIndex, planted: Planted) -> Placed {
        let VariantIndex { layer, rule, variant } = index;
        let own = &self.layer(layer).rules[rule];
        let (footprint, scale) = (&own.variants[variant].footprint, planted.scale);
        let radii = Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale };
        let candidate = Candidate {
            id,
            at: planted.at(),
            layer,
            rule,
            variant,
            scale,
            turn: 0.0,
            radii,
            threshold: 0.0,
            hash: Hash::new(id.0),
        };
        Placed {
            candidate,
            origin: Vec3::from(planted.origin).as_dvec3(),
            turn: Quat::from_array(planted.turn),
            tint: own.tints[0].midpoint(own.tints[1]),
            tint_share: 0.5,
            meat: self
                .meat_map
                .and_then(|_| self.terrain().spot(candidate.at))
                .map_or(0.0, |spot| self.meat(&candidate, &spot)),
        }
    }

    pub(super) fn planted_in(&self, layer: usize, rect: Rect) -> impl Iterator<Item = Placed> {
        (self.placed_by_hand_in(layer, rect).into_iter().chain(self.changes.planted_in(layer, rect)))
            .filter_map(|(id, index, planted)| self.planted_or_remains(id, index, planted))
    }

    /// Whether `keep_out` can affect the pieces of `layer` whose pivots are in `rect`.
    pub fn feels(&self, keep_out: &KeepOut, layer: usize, rect: Rect) -> bool {
        let own = &self.lattices[layer];
        // Through `near`, a piece depends on whether the pieces of coarser layers are kept out.
        if self.lattices[..=layer].iter().any(|rival| rival.near.iter().any(|near| !near.is_empty())) {
            let radius = self.lattices[..=layer].iter().map(|rival| rival.max_radius).fold(0.0, f64::max);
            return keep_out.clipped(rect.grown(self.margin(layer)), radius).is_some();
        }
        keep_out.applies_to(&own.layer.name) && keep_out.clipped(rect.grown(own.spread), own.max_radius).is_some()
    }

    /// How far from its pivot a piece takes up the ground.
    pub(super) fn ground_radius(&self, candidate: &Candidate) -> f32 {
        let sole = self.piece(candidate).footprint.sole_radius * candidate.scale;
        sole.max(candidate.radii.clear).max(candidate.radii.block)
    }

    /// Whether a road, water or a pad removes `candidate`. A piece that floats is removed by dry land instead.
    pub(super) fn is_cleared(&self, candidate: &Candidate) -> bool {
        let verge = if candidate.radii.block > 0.0 { BLOCKING_VERGE } else { 0.0 };
        let (lattice, at) = (&self.lattices[candidate.layer], candidate.at);
        match self.terrain().nearby(at) {
            Some(_) => self.is_cleared_at(lattice, candidate.rule, at, [self.ground_radius(candidate), verge]),
            None => self.rule(candidate).floats,
        }
    }

    /// The same for a piece of `rule` with that `radius`, which keeps a `verge` from roads and pads.
    pub(super) fn is_cleared_at(&self, lattice: &Lattice, rule: usize, at: DVec2, [radius, verge]: [f32; 2]) -> bool {
        let floats = lattice.layer.rules[rule].floats;
        let Some(nearby) = self.terrain().nearby(at) else { return floats };
        let [wants_road, wants_water] = lattice.conditions[rule].wants;
        let is_wet = |reach: f32| nearby.water(at).is_some_and(|water| water.edge < reach);
        !wants_road && nearby.road(at).is_some_and(|road| road.edge < radius + verge)
            || nearby.pad(at).is_some_and(|pad| pad.edge < radius + verge)
            || if floats { !is_wet(-radius - 0.5) } else { !wants_water && is_wet(radius / 2.0) }
    }

    /// A test for whether a keep-out or earthworks remove a candidate of `layer` in `rect`.
    pub(super) fn kept_out(&self, layer: usize, rect: Rect) -> impl Fn(&Candidate) -> bool {
        let Lattice { layer, max_radius, .. } = &self.lattices[layer];
        let near = self.keep_outs.near(rect.grown(*max_radius)).filter(|keep_out| keep_out.applies_to(&layer.name));
        let parts: Vec<_> = near.filter_map(|keep_out| keep_out.clipped(rect, *max_radius)).collect();
        move |candidate| {
            self.is_cleared(candidate)
                || parts.iter().any(|part| {
                    let radius = self.ground_radius(candidate);
                    let is_level = |[low, high]: [f32; 2]| {
                        self.terrain().height(candidate.at).is_some_and(|ground| (low..=high).contains(&ground))
                    };
                    !part.keep_out.exempts(candidate, self.rule(candidate).announced)
                        && candidate.choose(Choice::KeepOut).unit() >= part.keep_chance(candidate.at, radius.into())
                        && part.keep_out.heights.is_none_or(is_level)
                })
        }
    }
}
