//! A plant's four levels, all from one body.
//!
//! Level 1 keeps some of the cards, enlarged. Levels 2 and 3 put masses in their place. Each is then drawn from the side
//! and from above, and fitted to the one before, at the distance where they swap.

use glam::{Vec2, Vec3, vec2};
use strewn_geometry::Mesh;

use super::attach::attach;
use super::body::{Body, Card};
use super::builder::Builder;
use super::fit::{Fit, fitted};
use super::frame::Frame;
use super::grow::{self, Plot};
use super::meat::{self, MeatForm, Stain};
use super::prune::prune;
use super::sculpt::Sculptor;
use super::shade::Shade;
use super::shares::Shares;
use super::species::{Habit, Species};
use super::{Plant, likeness, limits, masses};

/// Leans each spray's normals out from its own group as well, so that each bough has a light side and a dark one.
fn round_boughs(cards: &mut [Card], count: usize) {
    for group in masses::groups(cards, count) {
        let centre = group.iter().map(|&index| cards[index].centre()).sum::<Vec3>() / group.len() as f32;
        group
            .into_iter()
            .for_each(|index| cards[index].heart = cards[index].heart.map(|heart| heart.lerp(centre, 0.42)));
    }
}

/// The body, and how the finest level's `budget` is shared out. `kept` is the share of its cards that meat leaves it.
fn body(plant: &Plant, frame: &Frame, (species, kept): (&Species, f32), form: Option<MeatForm>) -> (Body, Shares) {
    let (budget, seed) = (plant.budgets[0] as usize, plant.hash());
    // More fronds would make another plant, so they are cut more finely instead.
    let most = if species.habit == Habit::Fronds { 1.3 } else { f32::INFINITY };
    let cards = species.cards as f32 * (budget as f32 / species.budgets[0] as f32).min(most);
    let cards = cards.round().clamp(if species.is_woody() { 0.0 } else { 3.0 }, limits::CARDS.max as f32);
    let mut shares = Shares::new(species, 0, budget, cards as usize);
    let mut body = grow::body(&Plot { species, frame, seed, cards: shares.cards, wood_budget: shares.wood });
    if plant.meat >= 2.0 {
        let (growths, wood) = (meat::budget(budget, shares.wood), shares.wood);
        shares = Shares::new(species, 0, budget - growths, (body.cards.len() as f32 * kept * 0.85).ceil() as usize);
        shares.wood += growths;
        let centres: Vec<Vec3> = body.cards.iter().map(Card::centre).collect();
        body.cards = masses::spread(&centres, shares.cards).into_iter().map(|index| body.cards[index]).collect();
        meat::add_growths(
            &mut body,
            species,
            frame,
            form,
            growths.max(shares.wood.saturating_sub(wood)),
            seed.with(101),
        );
    }
    if species.habit == Habit::Crown && shares.cores > 0 {
        round_boughs(&mut body.cards, shares.cores);
    }
    (body, shares)
}

pub fn meshes(plant: &Plant, frame: &Frame) -> Vec<Mesh> {
    let form = (plant.meat >= 3.0).then(|| plant.meat_form.chosen(plant.seed));
    let (species, kept) = form.map_or((plant.species, 1.0), |form| form.changed(&plant.species));
    let (body, finest) = body(plant, frame, (&species, kept), form);
    let (shade, stain) = (Shade::new(&body, frame), Stain::new(&body, &species, frame, plant.hash().with(100)));
    let sculptor = Sculptor { frame, picture: &plant.picture, shade, stain, bark_tint: species.bark_tint.into() };
    let (cards, builder) = (body.cards.len(), Builder { species, body, sculptor });

    let mut meshes = vec![builder.of_cards(0, finest)(&Fit::NONE)];
    let mut budget = plant.budgets[0] as usize;
    for level in 1..plant.budgets.len() {
        budget = budget.min(plant.budgets[level] as usize);
        let look = |mesh: &Mesh| likeness::of(mesh, &plant.picture, frame.room, plant.reach(level - 1));
        let wanted = look(&meshes[level - 1]);
        meshes.push(match species.mass.filter(|_| level > 1 && cards > 0) {
            Some(tile) => fitted(builder.of_masses(budget, tile), look, &wanted),
            None => fitted(builder.of_cards(level, Shares::new(&species, level, budget, cards)), look, &wanted),
        });
    }
    for mesh in &mut meshes {
        attach(mesh);
        prune(mesh);
        for (&at, sway) in mesh.positions.iter().zip(&mut mesh.sways) {
            *sway = if at.y > 0.0 { vec2(frame.sway(at), sway.y) } else { Vec2::ZERO };
        }
        match form {
            // Stage 3 has colours of its own.
            Some(_) => mesh.cues.fill(0.0),
            None => meat::stain(mesh, plant.meat.min(1.0)),
        }
    }
    meshes
}
