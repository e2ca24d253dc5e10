//! Content hashes, which tell what an edit to the rules has changed. They last for one run, and are never stored.
//!
//! They leave out the land, the keep-outs and a game's changes, which invalidate cells by area. They leave out tints too, which
//! change no cell.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use strewn_geometry::{Footprint, LazyPiece};

use super::forest::TreeRule;
use super::site::Lattice;
use crate::rules::{Band, Layer, Patch, Rule, View};

/// The hashes of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerHashes {
    /// Decides which pieces there are, and where.
    pub placement: u64,
    /// That, and which recipes they are built from.
    pub pieces: u64,
    /// That, and how far and with which LODs they are drawn.
    pub drawing: u64,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A sum, so that reordering rules changes no hash.
fn over_rules(layer: &Layer, each: impl Fn(&Rule) -> u64) -> u64 {
    layer.rules.iter().fold(0, |sum: u64, rule| sum.wrapping_add(hash((rule.key, each(rule)))))
}

fn footprint(piece: &Arc<LazyPiece>) -> u64 {
    let Footprint { bounds, clear_radius, block_radius, sole_radius, sole_depth, max_sink, stance, tips } =
        piece.footprint;
    let sizes = [clear_radius, block_radius, sole_radius, sole_depth, max_sink].map(f32::to_bits);
    hash(([bounds.min, bounds.max].map(|corner| corner.to_array().map(f32::to_bits)), sizes, stance as u8, tips))
}

/// The hash of what other layers can feel of `rule`, and the hash of the rest of its placement.
fn rule_hashes(rule: &Rule) -> [u64; 2] {
    // Every field is named, so that a new one cannot be forgotten.
    let Rule {
        key: _,
        generation,
        is_key_permanent,
        name,
        variants,
        identities: _,
        chance,
        biomes,
        slope,
        height,
        // The placer has put it into `height`.
        above_sea: _,
        maps,
        near,
        patch,
        scale,
        scale_map,
        tint_map,
        floats,
        tilt_degrees,
        tip,
        sink,
        tints: _,
        meat,
        announced,
        announce_radius,
        remains,
        // It matters only when the clock is set.
        regrow_time: _,
        grows_on,
        climb,
        steepest,
        stance,
        view_distance: _,
        material: _,
    } = rule;
    let band = |band: &Band| [band.min, band.max, band.softness].map(f32::to_bits);
    let maps: Vec<_> = maps.iter().map(|(name, own)| (name, band(own))).collect();
    let patch = patch.map(|Patch { seed, size, cover, softness, inverted }| {
        (seed, size.to_bits(), [cover, softness].map(f32::to_bits), inverted)
    });
    let (footprints, numbers) =
        (variants.iter().map(footprint).collect::<Vec<_>>(), [*chance, *tip, scale[0], scale[1]]);
    let members = variants.iter().flat_map(|piece| &piece.members);
    let members: Vec<_> =
        members.map(|own| (&own.name, [own.at.x, own.at.y, own.turn, own.scale].map(f32::to_bits))).collect();
    let near: Vec<_> = near.iter().map(|(name, range)| (name, range.map(f32::to_bits))).collect();
    let pose = ([tilt_degrees, sink, meat].map(|number| number.to_bits()), stance.map(|stance| stance as u8));
    let others = (remains, grows_on, [announce_radius, climb, steepest].map(|number| number.to_bits()));
    [
        hash((numbers.map(f32::to_bits), biomes, band(slope), band(height), maps, near, patch, scale_map, footprints)),
        hash((generation, is_key_permanent, name, announced, pose, members, tint_map, floats, others)),
    ]
}

/// The hashes of each of `lattices`, which are coarsest first.
pub(super) fn layer_hashes(
    lattices: &[Lattice],
    trees: &[TreeRule],
    seed: u64,
    density: f64,
    gap: f32,
) -> Arc<[LayerHashes]> {
    let forest = hash(Vec::from_iter(trees.iter().map(|tree| (rule_hashes(&tree.rule)[0], tree.depth.to_bits()))));
    let mut candidates: Vec<u64> = Vec::new();
    for Lattice { layer, conditions, near, .. } in lattices {
        let reads_forest = conditions.iter().flat_map(|own| own.inputs()).any(|input| input.is_of_forest());
        // Whether a piece stands depends on its layer and on all that are coarser.
        let anchors = near.iter().flatten().map(|near| near.layer).max().map(|last| {
            let rest = lattices[..=last]
                .iter()
                .map(|own| (&own.layer.name, over_rules(&own.layer, |rule| rule_hashes(rule)[1])));
            hash((&candidates[..=last], gap.to_bits(), rest.collect::<Vec<_>>()))
        });
        let rules = over_rules(layer, |rule| rule_hashes(rule)[0]);
        candidates.push(hash((layer.key, layer.spacing.to_bits(), rules, reads_forest.then_some(forest), anchors)));
    }
    let hashes = |own @ Lattice { layer, rank, .. }: &Lattice| {
        // Candidates displace finer layers whether or not they survive, so a rival's own rivals do not matter.
        let displaces = |rival: &&Lattice| rival.rank == *rank || own.widest.separation(rival.widest, gap) > 0.0;
        let rivals: Vec<u64> =
            lattices[..=*rank].iter().filter(displaces).map(|rival| candidates[rival.rank]).collect();
        let gap = (own.widest.block > 0.0).then_some(gap.to_bits());
        let placement =
            hash((seed, density.to_bits(), gap, rivals, &layer.name, over_rules(layer, |rule| rule_hashes(rule)[1])));
        let recipes = over_rules(layer, |rule| hash(rule.variants.iter().map(Arc::as_ptr).collect::<Vec<_>>()));
        let View { distance, thin_distance, far_share, far_variants, shadows } = layer.view;
        let view = ([distance, thin_distance, far_share].map(f32::to_bits), far_variants, shadows);
        let limits = over_rules(layer, |rule| hash((rule.view_distance.map(f32::to_bits), rule.material)));
        LayerHashes { placement, pieces: hash((placement, recipes)), drawing: hash((placement, recipes, view, limits)) }
    };
    let all: Vec<LayerHashes> = lattices.iter().map(hashes).collect();
    let with_hosts = |(own, lattice): (&LayerHashes, &Lattice)| {
        let rules = lattice
            .on_meshes
            .iter()
            .map(|own| (rule_hashes(&own.rule), Vec::from_iter(own.hosts.iter().map(|host| all[host.0].pieces))));
        let on_host = lattice.on_meshes.iter().filter(|own| own.rule.grows_on.is_empty());
        let pieces = on_host.fold(own.pieces, |all, own| hash((all, rule_hashes(&own.rule))));
        LayerHashes { pieces, drawing: hash((own.drawing, rules.collect::<Vec<_>>())), ..*own }
    };
    all.iter().zip(lattices).map(with_hosts).collect()
}
