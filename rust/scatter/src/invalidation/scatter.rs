//! Keeps a scatter's placer in step with its land, rules, keep-outs and the game's changes, and tells a streamer what differs.

use std::sync::Arc;

use glam::DVec2;
use strewn_geometry::Rect;

use super::history::{History, WorldChange};
use super::{ALL_TRACKS, invalidate_areas};
use crate::batching::Tints;
use crate::changes::{Changes, Delta, Edit, Editor};
use crate::impostors::Impostors;
use crate::parts::{Part, body_track, layer_tracks, layers_of};
use crate::place::{EditedPlace, HandEdits, KeepOut, KeepOutIndex, Land, Placed, Placer};
use crate::rules::Rules;
use crate::stream::{Backend, Follows, Restart, Rings, Streamer, TrackSpec};
use crate::terrain::Revision;

/// What a placer is made from.
pub struct PlacerInputs<'a> {
    /// None while the terrain or the maps cannot be used.
    pub land: Option<Land>,
    /// How the land's terrain differs from the last one.
    pub revision: Revision,
    /// None while there are no valid rules. They must have passed [`Rules::check`].
    pub rules: Option<&'a Rules>,
    /// Whether the rules, the seed or the density may differ from the last ones.
    pub has_new_rules: bool,
    /// The world seed.
    pub seed: u64,
    /// Slots for each site.
    pub density: f64,
}

/// How a scatter is drawn.
#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    /// Its cells.
    pub rings: &'a Rings,
    /// See [`layer_tracks`].
    pub quality: f32,
    /// See [`layer_tracks`].
    pub impostors: Option<&'a Arc<Impostors>>,
    /// See [`layer_tracks`].
    pub has_occluders: bool,
}

/// What has changed since the streamer was last told.
#[derive(Default)]
struct Dirty {
    /// Where the ground, a map or the loaded changes differ.
    areas: Vec<Rect>,
    /// Each keep-out that has changed, as it was and as it is.
    keep_outs: Vec<Arc<KeepOut>>,
    /// Where pieces have been removed or planted, each with its layer's key.
    pieces: Vec<(u8, DVec2)>,
}

/// One scatter's world.
#[derive(Default)]
pub struct ScatterState {
    placer: Option<Arc<Placer>>,
    /// The game's changes, while there is no placer to hold them.
    unbound_changes: Changes,
    /// The edits that no delta has held yet.
    unsent: Vec<Edit>,
    keep_outs: KeepOutIndex,
    hand_edits: Arc<HandEdits>,
    history: History,
    dirty: Dirty,
    /// The streamer has the current placer and settings.
    is_applied: bool,
    /// The content hashes of the tracks that are drawn.
    drawn_hashes: Vec<u64>,
}

impl ScatterState {
    /// None until the terrain, the maps and the rules can all be used.
    pub fn placer(&self) -> Option<&Arc<Placer>> {
        self.placer.as_ref()
    }

    /// Takes new inputs. If only areas of the land differ, the rules are not bound again.
    pub fn update(&mut self, inputs: PlacerInputs) {
        let changed_areas = match (&self.placer, &inputs.land, &inputs.revision) {
            (Some(old), Some(land), Revision::Parts(areas)) if land.is_like(old.land()) => {
                let maps = land.maps.iter().zip(old.land().maps.iter());
                Some(areas.iter().copied().chain(maps.flat_map(|(new, old)| new.differences(old))).collect())
            }
            _ => None,
        };
        match (self.placer.as_mut().filter(|_| changed_areas.is_some() && !inputs.has_new_rules), &inputs.land) {
            (Some(placer), Some(land)) => Arc::make_mut(placer).set_land(land.clone()),
            _ => self.bind_rules(inputs),
        }
        self.note_areas(changed_areas.unwrap_or_else(|| vec![Rect::EVERYWHERE]));
    }

    /// Makes a new placer, and files the game's changes under its rules.
    fn bind_rules(&mut self, PlacerInputs { land, rules, seed, density, .. }: PlacerInputs) {
        let mut old = self.placer.take().map(Arc::unwrap_or_clone);
        if let Some(old) = &mut old {
            old.file_removals();
            self.unbound_changes = old.changes().clone();
            self.unbound_changes.unbind();
        }
        let Some((rules, land)) = rules.zip(land) else { return };
        let mut placer = Placer::new(rules, land, seed, density).expect("the rules were checked");
        placer.set_keep_outs(self.keep_outs.clone());
        placer.set_hand_edits(self.hand_edits.clone());
        placer.bind_changes(std::mem::take(&mut self.unbound_changes));
        // Any edit may wake changes or make them dormant, and no content hash shows that.
        if old.as_ref().is_some_and(|old| old.changes().counts() != placer.changes().counts()) {
            self.note_areas(vec![Rect::EVERYWHERE]);
        } else if old.is_none_or(|old| !old.has_same_pieces(&placer)) {
            self.history.push(WorldChange::Area(Rect::EVERYWHERE));
        }
        self.placer = Some(Arc::new(placer));
    }

    /// Switches to `all`, which differs from the last index by the `changed` keep-outs.
    pub fn set_keep_outs(&mut self, all: KeepOutIndex, changed: Vec<Arc<KeepOut>>) {
        if changed.is_empty() {
            return;
        }
        self.placer.iter_mut().for_each(|placer| Arc::make_mut(placer).set_keep_outs(all.clone()));
        changed.iter().for_each(|keep_out| self.history.push(WorldChange::KeepOut(keep_out.clone())));
        self.dirty.keep_outs.extend(changed);
        (self.keep_outs, self.is_applied) = (all, false);
    }

    /// Switches to `edits`. Only the cells of the pieces that differ are rebuilt.
    pub fn set_hand_edits(&mut self, edits: Arc<HandEdits>) {
        self.hand_edits = edits.clone();
        let places = self.placer.as_mut().map(|placer| Arc::make_mut(placer).set_hand_edits(edits));
        self.note_edits(places.unwrap_or_default());
    }

    fn note_areas(&mut self, areas: Vec<Rect>) {
        areas.iter().for_each(|&area| self.history.push(WorldChange::Area(area)));
        self.dirty.areas.extend(areas);
        self.is_applied = false;
    }

    /// Removes, restores or plants one piece as `editor`. `change` returns the piece that it has changed, if any.
    pub fn edit_piece(
        &mut self,
        editor: Editor,
        change: impl FnOnce(&mut Placer) -> Result<Option<Placed>, String>,
    ) -> Result<Option<Placed>, String> {
        let placer = self.placer.as_mut().map(Arc::make_mut).ok_or("its rules have been taken away")?;
        placer.editor = editor;
        let changed = change(placer)?;
        self.unsent.append(&mut placer.editor.edits);
        self.note_edits(changed.map(|own| (own.candidate.layer, Rect::around(own.candidate.at, 0.01))));
        Ok(changed)
    }

    fn note_edits(&mut self, places: impl IntoIterator<Item = EditedPlace>) {
        let Some(placer) = &self.placer else { return };
        for (layer, rect) in places {
            // A member of a group is somewhere in its rectangle, which a few cells may share.
            match rect.size().x {
                0.1.. => self.dirty.areas.push(rect),
                _ => self.dirty.pieces.push((placer.layer(layer).key, rect.min.midpoint(rect.max))),
            }
            self.history.push(WorldChange::Area(rect));
            self.is_applied = false;
        }
    }

    /// Brings back the removed pieces whose time has come by `clock`.
    pub fn regrow(&mut self, clock: f64, is_shared: bool) {
        let placer = self.placer.as_mut().filter(|placer| placer.due_to_regrow(clock).next().is_some());
        let places = placer.map(|placer| Arc::make_mut(placer).regrow(clock, is_shared));
        self.note_edits(places.unwrap_or_default());
    }

    /// The edits since the last call, if there are any.
    pub fn take_delta(&mut self, seed: u64) -> Option<Delta> {
        (!self.unsent.is_empty()).then(|| Delta { seed, edits: std::mem::take(&mut self.unsent) })
    }

    /// See [`Placer::apply`].
    pub fn apply_delta(&mut self, delta: &Delta) -> Result<(), String> {
        let places =
            self.placer.as_mut().map(Arc::make_mut).ok_or("there is no world to apply them to")?.apply(delta)?;
        self.note_edits(places);
        Ok(())
    }

    /// Whether [`Self::apply`] has cells to rebuild for [`Self::edit_piece`].
    pub fn has_edited_pieces(&self) -> bool {
        !self.dirty.pieces.is_empty()
    }

    /// The game's changes, in a world with that `seed`.
    pub fn changes(&mut self, seed: u64) -> &Changes {
        self.unbound_changes.set_seed(seed);
        self.placer.as_ref().map_or(&self.unbound_changes, |placer| placer.changes())
    }

    /// Replaces all the game's changes.
    pub fn replace_changes(&mut self, changes: Changes) {
        self.unsent.clear();
        match self.placer.as_mut() {
            Some(placer) => Arc::make_mut(placer).bind_changes(changes),
            None => self.unbound_changes = changes,
        }
        self.note_areas(vec![Rect::EVERYWHERE]);
    }

    /// See [`Placer::file_removals`].
    pub fn file_removals(&mut self) {
        self.placer.iter_mut().for_each(|placer| Arc::make_mut(placer).file_removals());
    }

    /// Goes up with each change to the pieces or the ground.
    pub fn revision(&self) -> u64 {
        self.history.revision()
    }

    /// Whether the pieces or the ground in `rect` may have changed since `revision`.
    pub fn has_changed(&self, revision: u64, rect: Rect) -> bool {
        self.placer.as_ref().is_none_or(|placer| self.history.has_changed(revision, placer, rect))
    }

    /// The areas in which the pieces or the ground may have changed since `revision`.
    pub fn areas_since(&self, revision: u64) -> Vec<Rect> {
        self.history.areas_since(revision)
    }

    /// Call when an argument of [`Self::apply`] has changed.
    pub fn note_settings(&mut self) {
        self.is_applied = false;
    }

    /// Whether [`Self::apply`] has nothing to do.
    pub fn is_applied(&self) -> bool {
        self.is_applied
    }

    /// The content hashes of the tracks that are drawn.
    pub fn drawn_hashes(&self) -> &[u64] {
        &self.drawn_hashes
    }

    /// Gives `streamer` the current tracks, whose content hashes decide which layers it rebuilds, and then invalidates the
    /// areas that have changed. Up to `cells_at_once` cells of edited pieces are rebuilt before this returns.
    pub fn apply<B: Backend<Part = Part>>(
        &mut self,
        (streamer, backend): (&mut Streamer<B>, &mut B),
        is_enabled: bool,
        drawn: Option<Drawn>,
        cells_at_once: usize,
    ) {
        let Dirty { areas, keep_outs, mut pieces } = std::mem::take(&mut self.dirty);
        let placer = self.placer.as_ref().filter(|_| is_enabled);
        let tracks = placer.zip(drawn).map(|(placer, drawn)| {
            layer_tracks(placer, drawn.rings, drawn.quality, drawn.impostors, drawn.has_occluders)
        });
        (self.drawn_hashes, self.is_applied) = (tracks.iter().flatten().map(|spec| spec.content).collect(), true);
        streamer.set_tracks(Follows::Sources, placer.map(body_track).into_iter().collect());
        streamer.set_tracks(Follows::Cameras, tracks.unwrap_or_default());
        let Some(placer) = placer else { return };
        streamer.set_tints(Tints::of(placer));
        invalidate_areas(streamer, ALL_TRACKS, &areas);
        if !keep_outs.is_empty() {
            streamer.invalidate(Restart::Once, |spec, rect| {
                let mut layers = layers_of(placer, spec.key);
                layers.any(|layer| keep_outs.iter().any(|keep_out| placer.feels(keep_out, layer, rect)))
            });
        }
        if !pieces.is_empty() {
            pieces.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
            let is_edited = |spec: &TrackSpec<Part>, rect: Rect| {
                let strip = pieces[pieces.partition_point(|(_, at)| at.x < rect.min.x)..].iter();
                let mut inside = strip.take_while(|(_, at)| at.x < rect.max.x).filter(|(_, at)| rect.contains(*at));
                inside.any(|(key, _)| layers_of(placer, spec.key).any(|layer| placer.layer(layer).key == *key))
            };
            streamer.invalidate(Restart::Always, is_edited);
            streamer.rebuild_now(backend, cells_at_once, is_edited);
        }
    }
}
