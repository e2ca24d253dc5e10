//! Bakes the impostors of a scatter's variants as its cells ask for them.
//!
//! A cell never waits for an impostor. It is drawn with meshes, and is rebuilt once all the bakes in progress have finished.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};
use strewn_geometry::impostor::capture::Capture;
use strewn_geometry::impostor::{self, Picture, Plan, Shaded, Source, Surface};
use strewn_geometry::{Hash, LazyPiece, Rect, Seasons};
use strewn_runtime::{JobHandle, JobQueue, Priority};

use crate::impostors::{Atlases, Entry, Impostor, Impostors, Key, Year};
use crate::stream::{Backend, Follows, Restart, Streamer};

/// Freed pieces and edited materials are looked for once in this many updates.
const SWEEP_UPDATES: u32 = 16;

/// What the engine knows of a material override. A piece that is drawn with one is rendered for its impostor.
#[derive(Clone, Copy, Default)]
pub struct OverrideSource {
    /// None if no impostor can show it.
    pub shaded: Option<Shaded>,
    /// Changes with each edit.
    pub revision: u64,
}

/// A piece that the engine must render before its impostor can be baked.
pub struct CaptureRequest {
    /// It holds the id of the material override, if there is one.
    pub key: Key,
    /// The piece.
    pub piece: Weak<LazyPiece>,
    /// Its last LOD before the impostor is the one to render.
    pub plan: Plan,
    /// What is known of its materials.
    pub shaded: Shaded,
    /// False after an edit, or with a picture from the disk cache. A game may make edits without end, so nothing waits for those.
    is_first: bool,
}

/// What a job gives.
enum Bake {
    /// None if no impostor would look like the piece.
    Done(Option<Picture>),
    /// What the disk cache has for a model with its own shaders. Their look can depend on anything, so it is rendered anyway.
    Cached(Shaded, Option<Picture>),
}

/// Runs one scatter's bakes.
#[derive(Default)]
pub struct Baker {
    /// For the jobs that build cells.
    pub shared: Arc<Impostors>,
    /// The impostors that have been baked again after an edit to a material. Whoever uploads them takes them out.
    pub rebaked: Vec<Arc<Impostor>>,
    captures: VecDeque<CaptureRequest>,
    jobs: FxHashMap<Key, JobHandle<Bake>>,
    /// A piece has lost its impostor after an edit, or has got it back, so any cell may be outdated.
    has_changed_pieces: bool,
    /// The ids of the material overrides that are in use.
    materials: FxHashSet<i64>,
    /// The impostors that the rules may need, and that have no slot yet.
    missing: FxHashSet<Key>,
    atlases: Atlases,
    updates: u32,
}

/// `shaded` for the mesh of `piece` that is rendered, since one material override draws many.
fn for_mesh(shaded: Shaded, piece: &LazyPiece, plan: Plan) -> Shaded {
    let mesh = &piece.get().levels[plan.levels - 1].mesh;
    let numbers = || mesh.positions.iter().chain(&mesh.colors).flat_map(|own| own.to_array());
    let with_mesh = |key| numbers().fold(Hash::new(key), |all, number| all.with(number.to_bits().into())).bits();
    let sway = if shaded.has_mesh_sway { impostor::top_sway([mesh]) } else { shaded.sway };
    Shaded { cache_key: shaded.cache_key.map(with_mesh), sway, ..shaded }
}

impl Baker {
    /// Sets the id of the scatter's own material override, for the cells that are given [`Self::shared`] from now on.
    pub fn set_material(&mut self, material: Option<i64>) {
        Arc::make_mut(&mut self.shared).material = material;
    }

    /// Call with the `pieces` that are drawn, each with its rule's material override. Impostors under any other are freed.
    pub fn set_pieces(&mut self, pieces: &[(Arc<LazyPiece>, Option<i64>)]) {
        let material_of = |own: &Option<i64>| own.or(self.shared.material);
        let possible = pieces.iter().filter(|(piece, _)| Plan::is_possible(piece));
        self.missing = possible.map(|(piece, material)| (Arc::as_ptr(piece).addr(), material_of(material))).collect();
        self.materials = pieces.iter().filter_map(|(_, material)| material_of(material)).collect();
        self.shared.has_requests.store(true, SeqCst);
    }

    /// Whether some piece is drawn with the material override of that `id`.
    pub fn uses_material(&self, id: i64) -> bool {
        self.materials.contains(&id)
    }

    /// Call in each frame, after streaming. `overrides` takes a material's id. Returns whether there is more to do, apart from
    /// captures.
    pub fn update<B: Backend>(
        &mut self,
        streamer: &mut Streamer<B>,
        mut overrides: impl FnMut(i64) -> OverrideSource,
    ) -> bool {
        self.updates = (self.updates + 1) % SWEEP_UPDATES;
        let is_busy = !self.jobs.is_empty() || self.shared.has_requests.load(SeqCst);
        let shared = self.shared.clone();
        // A worker may have been preempted with the lock.
        let Some(mut table) = (is_busy || self.updates == 0).then(|| shared.table.try_lock().ok()).flatten() else {
            return is_busy;
        };
        shared.has_requests.store(false, SeqCst);
        self.missing.retain(|key| table.entries.get(key).is_none_or(|entry| entry.impostor.is_none()));
        let (mut gone, jobs) = (Vec::new(), streamer.jobs());
        for (key, entry) in &mut table.entries {
            match entry.piece.upgrade().filter(|_| key.1.is_none_or(|id| self.uses_material(id))) {
                Some(piece) => self.advance(*key, entry, piece, key.1.map(&mut overrides), jobs),
                None => gone.push(*key),
            }
        }
        for key in gone {
            self.captures.retain(|own| own.key != key);
            jobs.drop_on_worker((table.entries.remove(&key), self.jobs.remove(&key)));
        }
        jobs.flush();
        if std::mem::take(&mut self.has_changed_pieces) {
            streamer.invalidate(Restart::Once, |spec, _| spec.follows == Follows::Cameras);
        }
        if self.jobs.is_empty() && !self.has_first_captures() && !table.waiting.is_empty() {
            let key = |layer: u32, cell: Rect| (layer, [cell.min.x, cell.min.y, cell.max.x].map(f64::to_bits));
            let waiting: FxHashSet<_> = table.waiting.drain(..).map(|(layer, cell)| key(layer.into(), cell)).collect();
            streamer.invalidate(Restart::ForImpostors, |spec, rect| {
                spec.follows == Follows::Cameras && waiting.contains(&key(spec.key, rect))
            });
        }
        is_busy || !self.jobs.is_empty() || !self.rebaked.is_empty()
    }

    /// Whether some piece waits to be rendered for the first time.
    pub fn has_first_captures(&self) -> bool {
        self.captures.iter().any(|own| own.is_first)
    }

    /// The piece to render now.
    pub fn next_capture(&mut self) -> Option<&CaptureRequest> {
        self.captures.retain(|own| own.piece.strong_count() > 0);
        self.captures.front()
    }

    /// Bakes the finished `capture` of [`Self::next_capture`].
    pub fn finish_capture(&mut self, capture: Capture, jobs: &mut JobQueue) {
        if let Some(CaptureRequest { key, piece, plan, shaded, .. }) = self.captures.pop_front() {
            let bake = move |_: &_| {
                let Some(shaded) = piece.upgrade().map(|piece| for_mesh(shaded, &piece, plan)) else {
                    return Bake::Done(None);
                };
                let picture = capture.bake(shaded);
                shaded.cache_key.into_iter().for_each(|key| Picture::store(key, picture.as_ref()));
                Bake::Done(picture)
            };
            self.jobs.insert(key, jobs.submit(Priority::PIECE, bake));
            jobs.flush();
        }
    }

    /// A first capture goes ahead of any that only renew a picture, apart from the one in progress.
    fn request_capture(&mut self, request: CaptureRequest) {
        let renewal = (1..self.captures.len()).find(|&place| request.is_first && !self.captures[place].is_first);
        self.captures.insert(renewal.unwrap_or(self.captures.len()), request);
    }

    fn set_picture(&mut self, entry: &mut Entry, plan: Plan, picture: Option<Picture>) {
        let was_unsuitable = std::mem::replace(&mut entry.is_unsuitable, picture.is_none());
        match (picture, &entry.impostor) {
            (None, _) => self.has_changed_pieces |= entry.impostor.take().is_some(),
            (Some(picture), Some(old)) if old.fits(&picture) && old.year == entry.year => {
                old.set_picture(picture);
                self.rebaked.push(old.clone());
            }
            (Some(picture), _) => {
                let old =
                    entry.impostor.replace(self.atlases.add(picture, plan, entry.year, self.missing.len()).into());
                self.has_changed_pieces |= was_unsuitable || old.is_some();
            }
        }
    }

    /// Takes the result of the entry's job, and starts another if one is due.
    fn advance(
        &mut self,
        key: Key,
        entry: &mut Entry,
        piece: Arc<LazyPiece>,
        material: Option<OverrideSource>,
        jobs: &mut JobQueue,
    ) {
        let Some(plan) = entry.plan.filter(|_| entry.is_wanted) else { return };
        // Only the prop's own shader spins anything.
        let plan = Plan { spins: plan.spins && material.is_none(), ..plan };
        if let Some(job) = self.jobs.get(&key) {
            let Some(result) = job.take() else { return };
            self.jobs.remove(&key);
            match result.unwrap_or(Bake::Done(None)) {
                Bake::Done(picture) => self.set_picture(entry, plan, picture),
                Bake::Cached(shaded, picture) => {
                    let is_first = picture.is_none();
                    self.request_capture(CaptureRequest { key, piece: entry.piece.clone(), plan, shaded, is_first });
                    picture.into_iter().for_each(|picture| self.set_picture(entry, plan, Some(picture)));
                }
            }
        }
        let revision = Some(piece.recipe().impostor_revision() + material.map_or(0, |own| own.revision));
        if entry.baked_at == revision || self.captures.iter().any(|own| own.key == key) {
            return;
        }
        let is_first = std::mem::replace(&mut entry.baked_at, revision).is_none();
        let source = material.map_or_else(|| piece.recipe().impostor_source(), |own| own.shaded.map(Source::Shaders));
        let (has_leaf_cycle, has_weather) = match &source {
            Some(Source::Shaders(own)) => (own.has_leaf_cycle, own.has_weather),
            _ => (true, true),
        };
        let seasons = if has_leaf_cycle { piece.recipe().seasons() } else { Seasons::default() };
        entry.year = Year { seasons, has_weather };
        let job = match source {
            Some(Source::Shaders(shaded)) if is_first => jobs.submit(Priority::PIECE, move |_| {
                Bake::Cached(shaded, for_mesh(shaded, &piece, plan).cache_key.and_then(Picture::load))
            }),
            None if material.is_some() => return self.set_picture(entry, plan, None),
            Some(Source::Shaders(shaded)) => {
                return self.request_capture(CaptureRequest {
                    key,
                    piece: entry.piece.clone(),
                    plan,
                    shaded,
                    is_first,
                });
            }
            _ => jobs.submit(Priority::PIECE, move |_| {
                let surfaces = Surface::all_of(&piece, plan);
                Bake::Done((!surfaces.is_empty()).then(|| impostor::bake(&surfaces, piece.footprint.tips)))
            }),
        };
        self.jobs.insert(key, job);
    }
}
