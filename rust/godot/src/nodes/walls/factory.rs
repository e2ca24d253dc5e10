//! Builds each piece once, on a worker, for the walls, their preview and their debris.

use std::collections::BTreeMap;

use godot::prelude::*;
use strewn_geometry::LazyPiece;
use strewn_kits::wall::{Form, Wall};
use strewn_tiles::Player;

use crate::background::Job;
use crate::upload::StrewnPiece;

/// The pieces that are uploaded in one frame.
const AT_ONCE: usize = 4;

/// The first player whose walls look the same, and a form.
pub type Key = (usize, Form);

enum Stage {
    Building(Job),
    /// None if there is nothing in it.
    Done(Option<Gd<StrewnPiece>>),
}

#[derive(Default)]
pub struct Factory {
    /// For each player, any of their pieces, and the first player who has the same.
    recipes: Vec<(Wall, usize)>,
    pieces: BTreeMap<Key, Stage>,
}

impl Factory {
    pub fn new(recipes: &[Wall]) -> Self {
        let first = |own: &Wall| recipes.iter().position(|other| other == own).unwrap_or_default();
        Self { recipes: recipes.iter().map(|own| (own.clone(), first(own))).collect(), pieces: BTreeMap::new() }
    }

    /// Starts building it, if that has not been done.
    pub fn ask(&mut self, owner: Player, form: Form) -> Key {
        let (wall, first) = &self.recipes[owner.index()];
        self.pieces.entry((*first, form)).or_insert_with(|| {
            let job = Some(Wall { form, ..wall.clone() })
                .filter(|wall| !wall.is_empty())
                .map(|wall| Job::start(LazyPiece::new(wall)));
            job.map_or(Stage::Done(None), Stage::Building)
        });
        (*first, form)
    }

    /// Uploads a few that are ready, and says whether all are done.
    pub fn advance(&mut self) -> bool {
        let (mut uploads, mut is_done) = (0, true);
        for stage in self.pieces.values_mut() {
            let Stage::Building(job) = stage else { continue };
            match (uploads < AT_ONCE).then(|| job.outcome()).flatten() {
                Some(outcome) => {
                    let outcome = outcome.inspect_err(|error| godot_error!("StrewnWalls3D: {error}."));
                    (*stage, uploads) =
                        (Stage::Done(outcome.ok().map(|()| StrewnPiece::upload(&job.piece))), uploads + 1);
                }
                None => is_done = false,
            }
        }
        is_done
    }

    /// None until it is done.
    pub fn get(&self, key: Key) -> Option<Gd<StrewnPiece>> {
        if let Stage::Done(piece) = self.pieces.get(&key)? { piece.clone() } else { None }
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }
}
