//! A field's changes and keep-outs, which have the last word on what it holds.

use std::sync::Arc;

use glam::{Quat, Vec3};
use strewn_geometry::{Hash, Rect};

use super::{Candidate, Choice, Field, KeepOut, PieceId, Placed};
use crate::changes::{Changes, OtherWorld, Planted};
use crate::rules::Radii;

impl Field {
    /// What has been removed and planted.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Replaces them, if the new ones are of this world.
    pub fn set_changes(&mut self, changes: Changes) -> Result<(), OtherWorld> {
        changes.fit(self).map(|()| self.changes = changes)
    }

    /// Replaces the ground that scattered pieces keep off. Planted ones stay.
    pub fn set_keep_outs(&mut self, keep_outs: Vec<Arc<KeepOut>>) {
        self.keep_outs = keep_outs.into();
    }

    /// Takes a piece away, and gives what it was.
    pub fn remove(&mut self, id: PieceId) -> Option<Placed> {
        self.find(id).inspect(|placed| self.changes.remove(id, self.lattices[placed.candidate.layer].layer.spacing))
    }

    /// Undoes a removal, if there was one, and gives the piece if it is in the world again.
    pub fn restore(&mut self, id: PieceId) -> Option<Placed> {
        self.changes.restore(id).then(|| self.find(id)).flatten()
    }

    /// Adds a piece, whatever is there already.
    pub fn plant(&mut self, planted: Planted) -> Result<Placed, String> {
        if !self.terrain().extent().contains(planted.at()) {
            return Err(format!("its place cannot be {}: it must be over the terrain", planted.at()));
        }
        self.grown(PieceId(0), &planted).ok_or("its rule has no variants")?;
        let id = self.changes.plant(planted)?;
        Ok(self.grown(id, &planted).expect("it was grown above"))
    }

    /// A planted piece, unless its rule has gone.
    pub(super) fn grown(&self, id: PieceId, planted: &Planted) -> Option<Placed> {
        let layer = self.layers().position(|layer| layer.key == planted.layer_key)?;
        let rules = &self.layer(layer).rules;
        let rule = rules.iter().position(|rule| rule.key == planted.rule_key)?;
        let variant = usize::from(planted.variant).checked_rem(rules[rule].variants.len())?;
        let (footprint, scale) = (&rules[rule].variants[variant].footprint, planted.scale);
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
        Some(Placed {
            candidate,
            origin: Vec3::from(planted.origin).as_dvec3(),
            turn: Quat::from_array(planted.turn),
            tint: rules[rule].tints[0].midpoint(rules[rule].tints[1]),
            meat: self
                .meat_map
                .and_then(|_| self.terrain().spot(candidate.at))
                .map_or(0.0, |spot| self.meat(&candidate, &spot)),
        })
    }

    pub(super) fn planted_in(&self, layer: usize, rect: Rect) -> impl Iterator<Item = Placed> {
        let own = self.changes.planted_in(rect).filter(move |(_, planted)| planted.layer_key == self.layer(layer).key);
        own.filter_map(|(id, planted)| self.grown(id, planted))
    }

    /// Whether `keep_out` can matter to the pieces of `layer` whose pivots are in `rect`.
    pub fn feels(&self, keep_out: &KeepOut, layer: usize, rect: Rect) -> bool {
        let own = &self.lattices[layer];
        keep_out.binds(&own.layer.name) && keep_out.part_in(rect.grown(own.spread), own.broadest).is_some()
    }

    /// What says whether keep-outs take a candidate of `layer` in `rect`.
    pub(super) fn kept_out(&self, layer: usize, rect: Rect) -> impl Fn(&Candidate) -> bool {
        let binding = self.keep_outs.iter().filter(|keep_out| keep_out.binds(&self.layer(layer).name));
        let parts: Vec<_> =
            binding.filter_map(|keep_out| keep_out.part_in(rect, self.lattices[layer].broadest)).collect();
        move |candidate| {
            parts.iter().any(|part| {
                let sole = self.piece(candidate).footprint.sole_radius * candidate.scale;
                let radius = sole.max(candidate.radii.clear).max(candidate.radii.block);
                candidate.choose(Choice::KeepOut).unit() >= part.share(candidate.at, radius.into())
            })
        }
    }
}
