//! A plant's four LODs, all from one body.
//!
//! LOD 1 keeps some of the leaf cards, enlarged. LODs 2 and 3 replace them with foliage masses. Each LOD is then rasterised
//! from the side and from above, and fitted to the LOD before, at the distance where the two swap.

use glam::{Vec2, Vec3, vec2};
use strewn_geometry::{DiskCache, Mesh};

use super::allocation::Allocation;
use super::attach::attach;
use super::body::{Body, Card};
use super::builder::Builder;
use super::extents::Extents;
use super::fit::{Fit, fitted};
use super::grow::{self, GrowthContext};
use super::meat::{self, MeatForm, Stain};
use super::mesher::Mesher;
use super::occlusion::Occlusion;
use super::prune::prune;
use super::species::{Habit, Species};
use super::{Plant, limits, masses, silhouette};

/// Leans each spray's normals out from its own group as well, so that each bough has a light side and a dark one.
fn round_boughs(cards: &mut [Card], count: usize) {
    for group in masses::groups(cards, count) {
        let centre = group.iter().map(|&index| cards[index].centre()).sum::<Vec3>() / group.len() as f32;
        group
            .into_iter()
            .for_each(|index| cards[index].heart = cards[index].heart.map(|heart| heart.lerp(centre, 0.42)));
    }
}

/// The body, and how the finest LOD's `budget` is divided. `kept` is the fraction of the cards that the meat leaves.
fn body(
    plant: &Plant,
    extents: &Extents,
    (species, kept): (&Species, f32),
    form: Option<MeatForm>,
) -> (Body, Allocation) {
    let (budget, seed) = (plant.budgets[0] as usize, plant.hash());
    // More fronds would make another plant, so they are cut more finely instead.
    let most = if species.habit == Habit::Fronds { 1.3 } else { f32::INFINITY };
    let cards = species.cards as f32 * (budget as f32 / species.budgets[0] as f32).min(most);
    let cards = cards.round().clamp(if species.is_woody() { 0.0 } else { 3.0 }, limits::CARDS.max as f32);
    let mut allocation = Allocation::new(species, 0, budget, cards as usize);
    let mut body =
        grow::body(&GrowthContext { species, extents, seed, cards: allocation.cards, wood_budget: allocation.wood });
    if plant.meat >= 2.0 {
        let (growths, wood) = (meat::budget(budget, allocation.wood), allocation.wood);
        allocation =
            Allocation::new(species, 0, budget - growths, (body.cards.len() as f32 * kept * 0.85).ceil() as usize);
        allocation.wood += growths;
        let centres: Vec<Vec3> = body.cards.iter().map(Card::centre).collect();
        body.cards = masses::spread(&centres, allocation.cards).into_iter().map(|index| body.cards[index]).collect();
        meat::add_growths(
            &mut body,
            species,
            extents,
            form,
            growths.max(allocation.wood.saturating_sub(wood)),
            seed.with(101),
        );
    }
    if species.habit == Habit::Crown && allocation.cores > 0 {
        round_boughs(&mut body.cards, allocation.cores);
    }
    (body, allocation)
}

/// What makes the LODs of `plant`, and how the finest one's budget is divided.
pub fn builder<'a>(plant: &'a Plant, extents: &'a Extents) -> (Builder<'a>, Allocation) {
    let form = (plant.meat >= 3.0).then(|| plant.meat_form.chosen(plant.seed));
    let (species, kept) = form.map_or((plant.species, 1.0), |form| form.changed(&plant.species));
    let (body, finest) = body(plant, extents, (&species, kept), form);
    let (shade, stain) = (Occlusion::new(&body, extents), Stain::new(&body, &species, extents, plant.hash().with(100)));
    let mesher = Mesher { extents, picture: &plant.picture, shade, stain, bark_tint: species.bark_tint.into() };
    (Builder { species, body, mesher }, finest)
}

/// Gives a LOD its sway and its stain, once its vertices are where they will stay.
pub fn finish(mesh: &mut Mesh, plant: &Plant, extents: &Extents) {
    mesh.seasons = Some(plant.species.seasons());
    for (&at, sway) in mesh.positions.iter().zip(&mut mesh.sways) {
        *sway = if at.y > 0.0 { vec2(extents.sway(at), sway.y) } else { Vec2::ZERO };
    }
    // Stage 3 has colours of its own.
    if plant.meat >= 3.0 { mesh.alphas.fill(0.0) } else { meat::stain(mesh, plant.meat.min(1.0)) }
}

pub fn meshes(plant: &Plant, extents: &Extents, cache: Option<&DiskCache>) -> Vec<Mesh> {
    let (builder, finest) = builder(plant, extents);
    let (species, cards) = (builder.species, builder.body.cards.len());
    let mut meshes = vec![builder.of_cards(0, finest)(&Fit::NONE)];
    let mut budget = plant.budgets[0] as usize;
    for level in 1..plant.budgets.len() {
        budget = budget.min(plant.budgets[level] as usize);
        let look = |mesh: &Mesh| silhouette::of(mesh, &plant.picture, extents.room, plant.reach(level - 1));
        let (name, before) = (format!("LOD {level}"), || &meshes[level - 1]);
        let key = (plant, &name[..], cache);
        meshes.push(match species.mass.filter(|_| level > 1 && cards > 0) {
            Some(tile) => fitted(key, builder.of_masses(budget, tile), look, before),
            None => fitted(key, builder.of_cards(level, Allocation::new(&species, level, budget, cards)), look, before),
        });
    }
    for mesh in &mut meshes {
        attach(mesh);
        prune(mesh);
        finish(mesh, plant, extents);
    }
    meshes
}
