//! The spacing rule: a candidate loses to any conflicting candidate of higher priority (Matérn's second process).
//!
//! Losers still push others away, so a verdict needs one apron of candidates and never a chain of them.

use glam::IVec2;
use strewn_geometry::Rect;

use super::site::Lattice;
use super::{Candidate, Field};
use crate::stream::Cancel;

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
    fn gather(field: &Field, lattice: &'a Lattice, rect: Rect, cancel: &Cancel) -> Option<Self> {
        // The margin covers rounding in a position that is on the edge of its site.
        let rect = rect.grown(1e-3).clipped(field.terrain().extent().grown(1e-3))?;
        let (first, last) = (lattice.site_at(rect.min), lattice.site_at(rect.max));
        let (mut samples, mut lucky) = (lattice.samples_for(rect), Vec::new());
        let size = last - first + 1;
        let mut starts = vec![0; size.element_product() as usize + 1];
        let mut candidates = Vec::with_capacity(starts.len() / 2);
        for z in first.y..=last.y {
            if cancel.is_set() {
                return None;
            }
            for slot in lattice.hopefuls(z, first.x..=last.x, &mut lucky) {
                // No ground is sampled outside the rectangle, however wide a site is.
                if rect.contains(slot.at)
                    && let Some(candidate) = lattice.candidate(&field.land, slot, &mut samples)
                {
                    candidates.push(candidate);
                    starts[((z - first.y) * size.x + slot.site.x - first.x) as usize + 1] += 1;
                }
            }
        }
        (1..starts.len()).for_each(|site| starts[site] += starts[site - 1]);
        Some(Self { lattice, first, last, candidates, starts })
    }

    #[inline]
    fn victor_over(&self, candidate: &Candidate, gap: f32) -> Option<&Candidate> {
        let reach = candidate.radii.separation(self.lattice.widest, gap) + 1e-3;
        let [low, high] = [candidate.at - reach, candidate.at + reach]
            .map(|corner| self.lattice.site_at(corner).clamp(self.first, self.last) - self.first);
        let width = self.last.x - self.first.x + 1;
        (low.y..=high.y).find_map(|row| {
            let [start, end] = [low.x, high.x + 1].map(|x| self.starts[(row * width + x) as usize] as usize);
            self.candidates[start..end].iter().find(|rival| {
                let separation = candidate.radii.separation(rival.radii, gap);
                rival.at.distance_squared(candidate.at) < separation * separation
                    && (rival.layer, rival.threshold, rival.id) < (candidate.layer, candidate.threshold, candidate.id)
            })
        })
    }
}

/// The candidates of `layer` in `rect` that `wanted` accepts and that nothing defeats.
pub(super) fn survivors(
    field: &Field,
    layer: usize,
    rect: Rect,
    cancel: &Cancel,
    wanted: impl Fn(&Candidate) -> bool,
) -> Vec<Candidate> {
    let lattice = &field.lattices[layer];
    let apron = |rival: &Lattice| lattice.widest.separation(rival.widest, field.gap);
    let gather = |rival| Block::gather(field, rival, rect.grown(apron(rival)), cancel);
    let Some(own) = gather(lattice).filter(|own| !own.candidates.is_empty()) else { return Vec::new() };
    let coarser: Vec<Block> =
        field.lattices[..layer].iter().filter(|rival| apron(rival) > 0.0).filter_map(gather).collect();
    let rivals: Vec<&Block> = coarser
        .iter()
        .chain([&own])
        .filter(|block| apron(block.lattice) > 0.0 && !block.candidates.is_empty())
        .collect();
    let mut standing = Vec::with_capacity(own.candidates.len());
    for candidate in own.candidates.iter().take_while(|_| !cancel.is_set()) {
        if rect.contains(candidate.at)
            && wanted(candidate)
            && !rivals.iter().any(|block| block.victor_over(candidate, field.gap).is_some())
        {
            standing.push(*candidate);
        }
    }
    standing
}

/// A candidate that defeats this one, if any does.
pub(super) fn victor_over(field: &Field, candidate: &Candidate) -> Option<Candidate> {
    field.lattices[..=candidate.layer].iter().find_map(|rival| {
        let near = Rect::around(candidate.at, candidate.radii.separation(rival.widest, field.gap));
        Block::gather(field, rival, near, &Cancel::default())?.victor_over(candidate, field.gap).copied()
    })
}
