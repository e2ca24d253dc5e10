//! Groups, such as a camp. A group claims its slot, is spaced and is kept out as one, and then becomes its members. Each of
//! those has its own id, and stands on the ground by itself.

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::solids::bearing;

use super::site::Lattice;
use super::{Candidate, PieceId, Placer};
use crate::changes::VariantIdentity;
use crate::rules::{Layer, Radii, Rule};

/// A member's place in its group.
struct Seat {
    variant: usize,
    at: DVec2,
    turn: f32,
    scale: f32,
}

/// The groups of one rule.
#[derive(Default)]
pub(super) struct Groups {
    /// For each variant that a slot can pick, its members. Most have none.
    seats: Vec<Vec<Seat>>,
    /// For each variant after those, which is a member, its name.
    names: Vec<String>,
}

impl Groups {
    /// Adds the pieces of the members of the rule's groups to its variants, after its own.
    pub fn seat(rule: &mut Rule) -> Self {
        let (mut groups, own) = (Self::default(), rule.variants.clone());
        for group in &own {
            let seats = group.members.iter().map(|member| {
                let known = rule.variants.iter().skip(own.len()).position(|piece| Arc::ptr_eq(piece, &member.piece));
                let number = known.unwrap_or_else(|| {
                    rule.variants.push(member.piece.clone());
                    rule.identities.push(VariantIdentity::of_member(&member.name, &member.piece.footprint));
                    groups.names.push(member.name.clone());
                    groups.names.len() - 1
                });
                Seat { variant: own.len() + number, at: member.at.as_dvec2(), turn: member.turn, scale: member.scale }
            });
            groups.seats.push(seats.collect());
        }
        groups
    }

    /// How many variants a slot picks from.
    #[inline(always)]
    pub fn choices(&self) -> usize {
        self.seats.len()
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
    /// A hash of the name and seat of the member that has `id` when `rule` claims its slot, or 0 if it is no member.
    /// A member's number alone would name something else after an update to the rule's groups.
    pub fn member_hash(&self, rule: usize, id: PieceId) -> u32 {
        let groups = &self.groups[rule];
        let hash = id.address().filter(|address| address.member > 0 && groups.choices() > 0).and_then(|address| {
            let group = self.candidate(self.slot(address.site, address.slot)?, rule);
            let seat = groups.seats[group.variant].get(usize::from(address.member) - 1)?;
            let [x, z] = seat.at.to_array().map(f64::to_le_bytes);
            Some(crc32fast::hash(&[groups.names[seat.variant - groups.choices()].as_bytes(), &x, &z].concat()))
        });
        hash.unwrap_or(0)
    }
}

impl Placer {
    /// The members of `group`, or if it is no group, itself.
    pub(super) fn members(&self, group: Candidate) -> impl Iterator<Item = Candidate> {
        let (seats, way) =
            (&self.lattices[group.layer].groups[group.rule].seats[group.variant], bearing(group.turn - 0.5));
        let members = seats.iter().zip(1..).map(move |(seat, number)| {
            let (footprint, scale) = (&self.rule(&group).variants[seat.variant].footprint, group.scale * seat.scale);
            Candidate {
                id: PieceId(group.id.0 + number),
                at: group.at + DVec2::new(way.x.into(), way.z.into()).rotate(seat.at) * f64::from(group.scale),
                variant: seat.variant,
                scale,
                turn: (group.turn + seat.turn).rem_euclid(1.0),
                radii: Radii { clear: footprint.clear_radius * scale, block: footprint.block_radius * scale },
                hash: group.hash.with(number),
                ..group
            }
        });
        members.chain(seats.is_empty().then_some(group))
    }

    /// What `candidate` is, if it is a member of a group.
    pub fn member_name(&self, candidate: &Candidate) -> Option<&str> {
        let groups = &self.lattices[candidate.layer].groups[candidate.rule];
        Some(&groups.names[candidate.variant.checked_sub(groups.choices())?])
    }
}
