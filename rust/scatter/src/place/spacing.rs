//! The spacing rule: a candidate loses to any conflicting candidate of higher priority (Matérn's second process).
//!
//! A rejected candidate still rejects weaker ones. So a cell can be decided from a one-radius border, with no recursion.

use std::ops::Range;

use glam::{DVec2, IVec2};
use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::claims::Claims;
use super::site::Lattice;
use super::{Candidate, Placer};

/// About how many slots are decided at a time. This many fit in the L1 cache.
const BATCH: usize = 128;

/// One layer's candidates over a block of sites, in rows.
struct Block<'a> {
    lattice: &'a Lattice,
    first: IVec2,
    last: IVec2,
    candidates: Vec<Candidate>,
    /// Where each site's candidates start, and then where the last site's end.
    starts: Vec<u32>,
}

impl<'a> Block<'a> {
    fn gather(placer: &Placer, lattice: &'a Lattice, rect: Rect, cancel: &Cancel) -> Option<Self> {
        placer.instructions.run(
            #[inline(always)]
            || Self::gather_inline(placer, lattice, rect, cancel),
        )
    }

    #[inline(always)]
    fn gather_inline(placer: &Placer, lattice: &'a Lattice, rect: Rect, cancel: &Cancel) -> Option<Self> {
        // The margin covers rounding in a position that is on the edge of its site.
        let rect = rect.grown(1e-3).clipped(placer.terrain().extent().grown(1e-3))?;
        let (first, last) = (lattice.site_at(rect.min), lattice.site_at(rect.max));
        let (mut claims, mut scratch) = (Claims::new(placer, lattice, rect, cancel), Vec::new());
        let mut candidates = Vec::with_capacity((last - first + 1).element_product() as usize / 2);
        for z in first.y..=last.y {
            if cancel.is_set() {
                return None;
            }
            for &(hash, index) in lattice.slots_under_chance(z, first.x..=last.x, &mut scratch) {
                // No ground is sampled outside the rectangle, however wide a site is.
                if let Some(slot) = lattice.slot_with(hash, z, index).filter(|slot| rect.contains(slot.at)) {
                    claims.push(slot);
                }
            }
            if claims.len() >= BATCH || z == last.y {
                claims.decide(&mut candidates);
            }
        }
        Some(Self { lattice, first, last, candidates, starts: Vec::new() })
    }

    /// Builds `starts`, for [`Self::near`].
    fn index(&mut self) {
        let size = self.last - self.first + 1;
        self.starts = vec![0; size.element_product() as usize + 1];
        for site in self.candidates.iter().map(|candidate| candidate.id.site() - self.first) {
            self.starts[(site.y * size.x + site.x) as usize + 1] += 1;
        }
        self.starts.iter_mut().fold(0, |before, start| {
            *start += before;
            *start
        });
    }

    /// The rows of candidates that may be within `reach` of `at`, as ranges of [`Self::candidates`].
    #[inline(always)]
    fn near(&self, at: DVec2, reach: f64) -> impl Iterator<Item = Range<usize>> {
        let corner = |corner| self.lattice.site_at(corner).clamp(self.first, self.last) - self.first;
        let (low, high, width) = (corner(at - reach - 1e-3), corner(at + reach + 1e-3), self.last.x - self.first.x + 1);
        (low.y..high.y + 1).map(move |row| {
            let start = |x: i32| self.starts[(row * width + x) as usize] as usize;
            start(low.x)..start(high.x + 1)
        })
    }

    /// Clears `survives` for each candidate that loses to one of `rivals`.
    ///
    /// The outer loop is over the rivals, since a coarser layer has fewer candidates.
    fn reject_losers(&self, rivals: &Self, gap: f32, survives: &mut [bool], cancel: &Cancel) {
        let is_own = std::ptr::eq(self, rivals);
        for (number, rival) in rivals.candidates.iter().enumerate().take_while(|_| !cancel.is_set()) {
            for row in self.near(rival.at, rival.radii.separation(self.lattice.widest, gap)) {
                // Within one layer, each pair is met once.
                for index in if is_own { row.start.max(number + 1) } else { row.start }..row.end {
                    let own = &self.candidates[index];
                    if own.conflicts_with(rival, gap) {
                        survives[if rival.outranks(own) { index } else { number }] = false;
                    }
                }
            }
        }
    }
}

impl Candidate {
    #[inline(always)]
    fn conflicts_with(&self, other: &Self, gap: f32) -> bool {
        let separation = self.radii.separation(other.radii, gap);
        self.at.distance_squared(other.at) < separation * separation
    }

    #[inline(always)]
    fn outranks(&self, other: &Self) -> bool {
        (self.layer, self.threshold, self.id) < (other.layer, other.threshold, other.id)
    }
}

/// The candidates of `layer` in `rect` that `wanted` accepts and that nothing defeats.
pub(super) fn survivors(
    placer: &Placer,
    layer: usize,
    rect: Rect,
    cancel: &Cancel,
    wanted: impl Fn(&Candidate) -> bool,
) -> Vec<Candidate> {
    let lattice = &placer.lattices[layer];
    let border = |rival: &Lattice| lattice.widest.separation(rival.widest, placer.gap);
    let gather = |rival| Block::gather(placer, rival, rect.grown(border(rival)), cancel);
    let Some(mut own) = gather(lattice).filter(|own| !own.candidates.is_empty()) else { return Vec::new() };
    let coarser: Vec<Block> =
        placer.lattices[..layer].iter().filter(|rival| border(rival) > 0.0).filter_map(gather).collect();
    if !coarser.is_empty() || border(lattice) > 0.0 {
        own.index();
    }
    let mut survives: Vec<bool> = own.candidates.iter().map(|own| rect.contains(own.at) && wanted(own)).collect();
    for rivals in coarser.iter().chain([&own]).filter(|block| border(block.lattice) > 0.0) {
        own.reject_losers(rivals, placer.gap, &mut survives, cancel);
    }
    let (mut survivors, mut survives) = (own.candidates, survives.into_iter());
    survivors.retain(|_| survives.next() == Some(true));
    survivors
}

/// A candidate that `candidate` loses to, if there is one.
pub(super) fn winner_over(placer: &Placer, candidate: &Candidate) -> Option<Candidate> {
    placer.lattices[..=candidate.layer].iter().find_map(|rival| {
        let reach = candidate.radii.separation(rival.widest, placer.gap);
        let block = Block::gather(placer, rival, Rect::around(candidate.at, reach), &Cancel::default())?;
        block
            .candidates
            .into_iter()
            .find(|rival| rival.conflicts_with(candidate, placer.gap) && rival.outranks(candidate))
    })
}
