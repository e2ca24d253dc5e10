//! What a walls node shows: a view of its walls and one of its preview, with the nodes of both.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, IVec2};
use godot::prelude::*;
use strewn_kits::wall::Wall;
use strewn_runtime::Frame;
use strewn_walls::{Ground, Part, Settings, Source, View, tile_centre};

use super::backend::{Nodes, PartNode};
use crate::nodes::local_ground::{FoundGround, changed_areas};

/// What the walls stand on. With no ground they are level.
struct WallGround(FoundGround);

impl Ground for WallGround {
    fn is_read(&self, tile: IVec2) -> bool {
        self.0.iter().flatten().all(|ground| ground.is_read(tile_centre(tile)))
    }

    fn height(&mut self, tile: IVec2) -> Result<Option<f32>, String> {
        let ground = self.0.as_mut().map_err(|reason| reason.clone())?;
        ground.as_mut().map_or(Ok(Some(0.0)), |ground| ground.height(tile_centre(tile)))
    }
}

pub struct Display {
    pub walls: View<PartNode>,
    pub preview: View<PartNode>,
    /// None until the node's styles have been read.
    pub settings: Option<Arc<Settings>>,
    /// Whether `walls` is catching up with edits to its tiles, and not only with their ground or style.
    pub has_edits: bool,
    ground: WallGround,
    pub nodes: Nodes,
}

impl Display {
    pub fn new(parent: InstanceId) -> Self {
        let (walls, preview) = Default::default();
        Self {
            walls,
            preview,
            settings: None,
            has_edits: false,
            ground: WallGround(Ok(None)),
            nodes: Nodes::new(parent),
        }
    }

    pub fn set_settings(&mut self, settings: Settings) {
        if self.settings.as_deref() != Some(&settings) {
            self.nodes.pieces.retain(|&key, _| settings.uses(key) || self.walls.needs(key) || self.preview.needs(key));
            self.settings = Some(settings.into());
            self.invalidate_all();
        }
    }

    pub fn set_ground(&mut self, ground: FoundGround) {
        match changed_areas(&self.ground.0, &ground) {
            None => self.invalidate_all(),
            Some(areas) if areas.is_empty() => {}
            Some(areas) => {
                [&mut self.walls, &mut self.preview].into_iter().for_each(|view| view.invalidate_ground(&areas))
            }
        }
        self.ground = WallGround(ground);
    }

    fn invalidate_all(&mut self) {
        self.walls.invalidate_all();
        self.preview.invalidate_all();
    }

    pub fn is_current(&self) -> bool {
        self.walls.is_idle() && self.preview.is_idle() && !self.walls.is_waiting_for_terrain()
    }

    /// Catches up within the budget, and animates for `seconds`. Scripts may run.
    pub fn update(&mut self, walls: &Source, preview: &Source, seconds: f32, frame: &mut Frame) {
        let mut views = [(&mut self.preview, preview), (&mut self.walls, walls)];
        // They take turns to go first, so that a preview in motion does not hold up the walls.
        views.rotate_left(godot::classes::Engine::singleton().get_process_frames() as usize % 2);
        for (view, source) in views {
            // What does not fit in this frame goes on in the next.
            _ = view.advance(source, &mut self.ground, &mut self.nodes, frame);
        }
        self.nodes.children.split(frame);
        self.nodes.animate(&walls.walls, seconds);
    }

    /// The recipe of each kind of tile that is shown, with where it stands.
    pub fn tiles(&self) -> Vec<(Wall, Vec<Affine3A>)> {
        let mut kinds = BTreeMap::<_, Vec<Affine3A>>::new();
        for part in self.walls.parts() {
            if let Part::Batch { piece, transforms, .. } = part {
                kinds.entry(*piece).or_default().extend(transforms);
            }
        }
        let recipe = |key| self.settings.as_ref()?.recipe(key).filter(|_| self.nodes.piece(key).is_some());
        kinds.into_iter().filter_map(|(key, places)| Some((recipe(key)?, places))).collect()
    }

    pub fn stats(&self) -> VarDictionary {
        let stats = self.walls.stats();
        vdict! {
            "tiles" => stats.tiles as i64,
            "tiles_without_ground" => stats.tiles_without_ground as i64,
            "batches" => stats.batches as i64,
            "preview_batches" => self.preview.stats().batches as i64,
            "shards" => self.nodes.shards.len() as i64,
            "pieces" => self.nodes.pieces.len() as i64,
            "tiles_redrawn" => stats.tiles_redrawn as i64,
        }
    }
}
