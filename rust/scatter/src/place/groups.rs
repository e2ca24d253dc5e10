//! Groups, such as a camp. A group claims its slot, is spaced and is kept out as a whole, and then becomes its members. Each
//! member has its own id, and is snapped to the ground by itself.

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::solids::bearing;

use super::site::Lattice;
use super::{Candidate, PieceId, Placer};
use crate::changes::VariantIdentity;
use crate::rules::{Layer, Radii, Rule};

/// A member's place in its group.
struct MemberPlacement {
    variant: usize,
    at: DVec2,
    turn: f32,
    scale: f32,
}

/// The groups of one rule.
#[derive(Default)]
pub(super) struct Groups {
    /// The members of each variant that a slot can pick. A variant that is not a group has none.
    placements: Vec<Vec<MemberPlacement>>,
    /// The names of the remaining variants, which are the members' pieces.
    names: Vec<String>,
}

impl Groups {
    /// Appends the piece of each group member to the rule's variants.
    pub fn expand(rule: &mut Rule) -> Self {
        let (mut groups, own) = (Self::default(), rule.variants.clone());
        for group in &own {
            let placements = group.members.iter().map(|member| {
                let known = rule.variants.iter().skip(own.len()).position(|piece| Arc::ptr_eq(piece, &member.piece));
                let number = known.unwrap_or_else(|| {
                    rule.variants.push(member.piece.clone());
                    rule.identities.push(VariantIdentity::of_member(&member.name, &member.piece.footprint));
                    groups.names.push(member.name.clone());
                    groups.names.len() - 1
                });
                MemberPlacement {
                    variant: own.len() + number,
                    at: member.at.as_dvec2(),
                    turn: member.turn,
                    scale: member.scale,
                }
            });
            groups.placements.push(placements.collect());
        }
        groups
    }

    /// How many variants a slot picks from.
    #[inline(always)]
    pub fn choices(&self) -> usize {
        self.placements.len()
    }
}

impl Layer {
    /// How far a member's pivot can be from its group's, and the most that a member is scaled by in its group.
    pub(super) fn spread(&self) -> (f64, f32) {
        let members = self.rules.iter().flat_map(|rule| {
            let members = rule.variants.iter().flat_map(|piece| &piece.members);
            members.map(|member| (f64::from(member.at.length() * rule.scale[1]) + 0.01, member.scale))
        });
        members.fold((0.0, 1.0), |most, own| (most.0.max(own.0), most.1.max(own.1)))
    }
}

impl Lattice {
    /// A hash of the name and position of the member that has `id` when `rule` claims its slot, or 0 if it is no member.
    /// A member's number alone would name something else after an update to the rule's groups.
    pub fn member_hash(&self, rule: usize, id: PieceId) -> u32 {
        let groups = &self.groups[rule];
        let hash = id.address().filter(|address| address.member > 0 && groups.choices() > 0).and_then(|address| {
            let group = self.candidate(self.slot(address.site, address.slot)?, rule, None);
            let placement = groups.placements[group.variant].get(usize::from(address.member) - 1)?;
            let [x, z] = placement.at.to_array().map(f64::to_le_bytes);
            Some(crc32fast::hash(&[groups.names[placement.variant - groups.choices()].as_bytes(), &x, &z].concat()))
        });
        hash.unwrap_or(0)
    }
}

impl Placer {
    /// The members of `group`, or if it is no group, itself.
    pub(super) fn members(&self, group: Candidate) -> impl Iterator<Item = Candidate> {
        let (placements, direction) =
            (&self.lattices[group.layer].groups[group.rule].placements[group.variant], bearing(group.turn - 0.5));
        let members = placements.iter().zip(1..).map(move |(placement, number)| {
            let (footprint, scale) =
                (&self.rule(&group).variants[placement.variant].footprint, group.scale * placement.scale);
            Candidate {
                id: PieceId(group.id.0 + number),
                at: group.at
                    + DVec2::new(direction.x.into(), direction.z.into()).rotate(placement.at) * f64::from(group.scale),
                variant: placement.variant,
                scale,
                turn: (group.turn + placement.turn).rem_euclid(1.0),
                radii: Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale },
                hash: group.hash.with(number),
                ..group
            }
        });
        members.chain(placements.is_empty().then_some(group))
    }

    /// The name of `candidate`, if it is a member of a group.
    pub fn member_name(&self, candidate: &Candidate) -> Option<&str> {
        let groups = &self.lattices[candidate.layer].groups[candidate.rule];
        Some(&groups.names[candidate.variant.checked_sub(groups.choices())?])
    }
}
