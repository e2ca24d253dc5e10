//! `StrewnLandscape`.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_land::landscape::{Landscape, Settings, limits};
use strewn_macros::properties;
use strewn_runtime::{Cancel, Costs, Frame, JobHandle};
use strewn_scatter::terrain::{LatestTerrain, Square, Terrain};

use super::{TerrainError, TerrainResource, TerrainSource, source_of};
use crate::properties::Passes;
use crate::resources::Watch;
use crate::{background, convert, scheduler};

/// Every terrain but a landscape, which could be its own source.
const SOURCE_CLASSES: &str = "StrewnHeightmap,StrewnValley,StrewnIsland,StrewnScriptTerrain,StrewnTerrain3DAdapter,StrewnMeshTerrain,StrewnRuins";
/// The most tiles that are read on the main thread.
const MOST_READ_TILES: usize = 1024;

/// A terrain that erodes another, and finds its rivers and lakes.
///
/// It has its source's sea, biomes and maps, and adds the maps `flow`, `wetness`, `scree` and `cliff`. The work is done on a
/// worker thread, and cached on disk. A method that needs the result blocks until it is there.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnLandscape {
    /// Any other terrain. It is never changed. A Terrain3D or meshes are found from the first node that has this landscape.
    #[property(check = Passes(is_source), hint = RESOURCE_TYPE(SOURCE_CLASSES))]
    source: Option<Gd<Resource>>,

    /// Changes the gullies, cliffs, meanders and lakes.
    #[property]
    seed: i64,

    /// How strongly the ground is eroded. At 0 only the water is found, as for a real survey.
    #[property(default = 0.7, range = limits::EROSION, step = 0.01)]
    erosion: f64,

    /// How small a stream still counts as a river. At 0 there are none.
    #[property(default = 0.5, range = limits::RIVERS, step = 0.01)]
    river_density: f64,

    /// How many lakes and ponds there are. At 0 there are none. With no erosion, only hollows that exist hold one.
    #[property(default = 0.5, range = limits::LAKES, step = 0.01)]
    lake_density: f64,

    /// How much of the steep ground and the coast is cliff.
    #[property(default = 0.6, range = limits::CLIFFS, step = 0.01)]
    cliffs: f64,

    state: Mutex<State>,
    base: Base<Resource>,
}

fn is_source(source: &Option<Gd<Resource>>) -> Result<(), String> {
    let other = source.as_ref().filter(|source| !SOURCE_CLASSES.split(',').any(|class| source.is_class(class)));
    other.map_or(Ok(()), |other| {
        Err(format!("source cannot be a {}: it must be one of {SOURCE_CLASSES}", other.get_class()))
    })
}

/// One erosion, which any thread may do or wait for.
struct Erosion {
    source: Arc<Terrain>,
    settings: Settings,
    /// It holds None if it was cancelled.
    landscape: OnceLock<Option<Arc<Landscape>>>,
    snapshot: LatestTerrain,
    /// The bits of the share of the work that is done.
    progress: AtomicU32,
}

impl Erosion {
    fn finish(&self, cancel: &Cancel) -> Option<&Arc<Landscape>> {
        let (cache, report) =
            (strewn_geometry::textures::cache(), |share: f32| self.progress.store(share.to_bits(), Relaxed));
        let erode = || Landscape::with_progress(&self.source, &self.settings, cache, cancel, &report);
        self.landscape.get_or_init(erode).as_ref()
    }

    fn terrain(&self) -> Option<Arc<Terrain>> {
        let landscape = self.landscape.get()?.as_ref()?;
        self.snapshot.get_or_build(|| Ok::<_, Infallible>(landscape.terrain())).ok()
    }
}

/// Ground that only the main thread can read: a script's, a Terrain3D's or that of meshes.
struct Reading {
    source: Box<dyn TerrainSource>,
    terrain: Arc<Terrain>,
    unread: Vec<Square>,
    costs: Costs,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// It is taken out while the script runs.
    Reading(Option<Box<Reading>>),
    Eroding(Arc<Erosion>, #[allow(dead_code, reason = "dropping it cancels the job")] JobHandle<()>),
    Failed(TerrainError),
}

#[derive(Default)]
struct State {
    stage: Stage,
    /// On the source.
    watch: Watch,
    /// The node from which a source finds its ground in the scene.
    host: Option<InstanceId>,
    /// A source that has been read or has failed, which is asked whether the scene has changed since.
    polled: Option<Box<dyn TerrainSource>>,
    /// Goes up whenever it starts again.
    starts: u64,
}

impl State {
    /// None on other threads, which may not read the scene.
    fn host(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.host.filter(|_| godot::init::is_main_thread())?).ok()
    }
}

#[godot_api]
impl StrewnLandscape {
    /// The height at an X and Z, with the beds of its rivers and lakes, or NAN where there is no ground.
    #[func]
    fn get_height(&self, position: Vector2) -> f64 {
        let terrain = self.finished("get_height").and_then(|erosion| erosion.terrain());
        terrain.and_then(|terrain| terrain.height(convert::dvec2(position))).map_or(f64::NAN, f64::from)
    }

    /// The surface of each river, from source to mouth. A river comes before its tributaries.
    #[func]
    fn get_rivers(&self) -> Array<PackedVector3Array> {
        self.lines("get_rivers", |landscape| {
            let rivers = landscape.rivers().iter();
            rivers
                .map(|river| river.points.iter().map(|point| surface_point(point.at, point.level)).collect())
                .collect()
        })
    }

    /// The shore of each lake and pond, at the height of its surface.
    #[func]
    fn get_lakes(&self) -> Array<PackedVector3Array> {
        self.lines("get_lakes", |landscape| {
            let lakes = landscape.lakes().iter();
            lakes.map(|lake| lake.outline.iter().map(|&at| surface_point(at, lake.level)).collect()).collect()
        })
    }

    /// Whether its methods would return at once. If not, this starts the work.
    #[func]
    fn is_built(&self) -> bool {
        !matches!(self.snapshot(), Err(TerrainError::Building(_)))
    }
}

fn surface_point(at: glam::DVec2, level: f32) -> Vector3 {
    Vector3::new(at.x as f32, level, at.y as f32)
}

impl StrewnLandscape {
    fn edited(&mut self, _property: &str) {
        self.state().stage = Stage::Idle;
        self.base_mut().emit_changed();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lines(&self, method: &str, read: fn(&Landscape) -> Array<PackedVector3Array>) -> Array<PackedVector3Array> {
        self.finished(method).and_then(|erosion| Some(read(erosion.landscape.get()?.as_ref()?))).unwrap_or_default()
    }

    fn needs_start(state: &State) -> bool {
        matches!(state.stage, Stage::Idle) || state.watch.has_changed() || state.watch.has_areas()
    }

    /// The state, once the work has started for the properties and the source as they are now.
    fn started(&self) -> MutexGuard<'_, State> {
        let mut state = self.state();
        if Self::needs_start(&state) {
            (state.watch, state.polled, state.starts) = (Watch::default(), None, state.starts + 1);
            state.stage = self.start(&mut state).unwrap_or_else(Stage::Failed);
        }
        state
    }

    fn start(&self, state: &mut State) -> Result<Stage, TerrainError> {
        let invalid = |text: &str| TerrainError::Invalid(format!("StrewnLandscape: {text}."));
        let resource =
            self.source.as_ref().ok_or_else(|| invalid("it has no source. Set one, such as a StrewnIsland"))?;
        state.watch.add(resource);
        state.watch.add_areas(&resource.clone().upcast(), "invalidated");
        let (mut source, stand_in) = (source_of(resource).expect("the property was checked"), Node3D::new_alloc());
        let terrain = source.lay_out(state.host().as_ref().unwrap_or(&stand_in), &mut Vec::new());
        stand_in.free();
        let unread = terrain.iter().flat_map(|terrain| terrain.unread(Rect::EVERYWHERE));
        let unread: Vec<Square> = unread.take(MOST_READ_TILES + 1).collect();
        if let (Ok(terrain), 1..=MOST_READ_TILES) = (terrain.clone(), unread.len()) {
            scheduler::add(&self.to_gd(), |this, frame| this.bind().read(Some(frame)));
            return Ok(Stage::Reading(Some(Reading { source, terrain, unread, costs: Costs::default() }.into())));
        }
        state.polled = Some(source);
        if !unread.is_empty() {
            return Err(invalid("its source has more than 2048 by 2048 samples. Raise the source's spacing"));
        }
        Ok(self.erode(terrain?))
    }

    /// Has the work start again if the source's ground in the scene has changed. `node` has this landscape.
    fn poll_scene(&self, node: &Gd<Node3D>) {
        if !godot::init::is_main_thread() {
            return;
        }
        let mut state = self.state();
        let last = state.host().filter(|host| host.is_inside_tree() || host == node);
        let host = last.as_ref().unwrap_or(node);
        state.host = Some(host.instance_id());
        let has_changed = |source: &dyn TerrainSource| last.is_none() && !source.fits(host) || source.has_changed(host);
        if host.is_inside_tree() && state.polled.as_deref().is_some_and(has_changed) {
            (state.stage, state.polled) = (Stage::Idle, None);
        }
    }

    fn erode(&self, source: Arc<Terrain>) -> Stage {
        let [erosion, rivers, lakes, cliffs] =
            [self.erosion, self.river_density, self.lake_density, self.cliffs].map(|own| own as f32);
        let settings = Settings { seed: self.seed as u64, erosion, rivers, lakes, cliffs };
        let (landscape, snapshot, progress) = Default::default();
        let erosion = Arc::new(Erosion { source, settings, landscape, snapshot, progress });
        let own = erosion.clone();
        Stage::Eroding(erosion, background::submit(move |cancel| _ = own.finish(cancel)))
    }

    /// Reads the source's ground, as far as `frame` has time or else to the end.
    fn read(&self, mut frame: Option<&mut Frame>) {
        let taken = if let Stage::Reading(reading) = &mut self.state().stage { reading.take() } else { None };
        let (Some(mut reading), starts) = (taken, self.state().starts) else { return };
        let Reading { source, terrain, unread, costs } = &mut *reading;
        let mut fault = None;
        while let Some(&square) = unread.last().filter(|_| fault.is_none()) {
            let mut read = None;
            match &mut frame {
                Some(frame) => _ = frame.spend_with(costs, source.work(square), || read = Some(source.read(square))),
                None => read = Some(source.read(square)),
            }
            match read {
                Some(Ok(Some(fill))) => terrain.supply(unread.pop().unwrap_or(square), fill),
                Some(unfinished) => fault = unfinished.err(),
                None => break,
            }
        }
        let stage = match fault {
            Some(fault) => Stage::Failed(TerrainError::Invalid(format!("{fault}."))),
            None if unread.is_empty() => self.erode(terrain.clone()),
            None => Stage::Reading(None),
        };
        let mut state = self.state();
        if state.starts == starts && matches!(state.stage, Stage::Reading(_)) {
            if let Stage::Reading(_) = stage {
                state.stage = Stage::Reading(Some(reading));
            } else {
                scheduler::remove(self.base().instance_id());
                (state.stage, state.polled) = (stage, Some(reading.source));
            }
        }
    }

    /// Blocks until the erosion is done.
    fn finish(&self) -> Result<Arc<Erosion>, String> {
        drop(self.started());
        if godot::init::is_main_thread() {
            self.read(None);
        }
        let erosion = match &self.state().stage {
            Stage::Eroding(erosion, _) => erosion.clone(),
            Stage::Failed(reason) => return Err(reason.text().to_owned()),
            Stage::Idle | Stage::Reading(_) => return Err("its source has not been read yet.".into()),
        };
        erosion.finish(&Cancel::default());
        Ok(erosion)
    }

    fn finished(&self, method: &str) -> Option<Arc<Erosion>> {
        self.finish().map_err(|error| godot_error!("StrewnLandscape.{method}: {error}")).ok()
    }

    fn snapshot(&self) -> Result<Arc<Terrain>, TerrainError> {
        let building = || TerrainError::Building("StrewnLandscape: it is being eroded.".into());
        match &self.started().stage {
            Stage::Eroding(erosion, _) => erosion.terrain().ok_or_else(building),
            Stage::Failed(reason) => Err(reason.clone()),
            Stage::Idle | Stage::Reading(_) => Err(building()),
        }
    }

    /// How often it has started, and whether it is done with that.
    fn status(&self) -> Option<(u64, bool)> {
        let state = self.state();
        let is_done = match &state.stage {
            Stage::Eroding(erosion, _) => erosion.landscape.get().is_some(),
            stage => matches!(stage, Stage::Failed(_)),
        };
        (!Self::needs_start(&state)).then_some((state.starts, is_done))
    }
}

#[godot_dyn]
impl TerrainResource for StrewnLandscape {
    fn source(&self) -> Box<dyn TerrainSource> {
        Box::new(LandscapeSource { landscape: self.to_gd(), laid_out_at: None })
    }
}

struct LandscapeSource {
    landscape: Gd<StrewnLandscape>,
    laid_out_at: Option<(u64, bool)>,
}

impl TerrainSource for LandscapeSource {
    fn has_changed(&self, node: &Gd<Node3D>) -> bool {
        let landscape = self.landscape.bind();
        landscape.poll_scene(node);
        landscape.status().is_none_or(|now| Some(now) != self.laid_out_at)
    }

    fn lay_out(&mut self, node: &Gd<Node3D>, _edited: &mut Vec<Rect>) -> Result<Arc<Terrain>, TerrainError> {
        let landscape = self.landscape.bind();
        landscape.poll_scene(node);
        let snapshot = landscape.snapshot();
        self.laid_out_at = Some((landscape.state().starts, !matches!(snapshot, Err(TerrainError::Building(_)))));
        snapshot
    }

    fn progress(&self) -> f32 {
        match &self.landscape.bind().state().stage {
            Stage::Eroding(erosion, _) => f32::from_bits(erosion.progress.load(Relaxed)),
            _ => 0.0,
        }
    }

    fn finish(&self) {
        _ = self.landscape.bind().finish();
    }
}
