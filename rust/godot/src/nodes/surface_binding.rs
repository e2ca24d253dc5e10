//! One node's surface: what it is made from, which comes from every node on the same terrain, and the pages that follow it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_ground::cuts::Cuts;
use strewn_ground::page_table::centre_for;
use strewn_ground::surface::{
    GrassStyle, GroundStyle, Inputs, PageContents, Region, Surface, page_tracks, shows_pieces,
};
use strewn_scatter::invalidation::PieceFeed;
use strewn_scatter::maps::{Map, brush};
use strewn_scatter::parts::{CASTER_TRACK, CHUNK_TRACK, Part, WATER_TRACK};
use strewn_scatter::place::Land;
use strewn_scatter::stream::{Restart, TrackSpec};

use super::driver::Driver;
use super::keep_outs::KeepOuts;
use crate::upload::landscape::PageUniforms;

/// A node's `StrewnWorld3D` and its scenario. Two worlds may share a terrain, and must not mark each other's ground.
type Home = (Option<InstanceId>, u64);

fn home_of(driver: &Driver) -> Home {
    (driver.borders.host(), driver.servers.anchor().scenario.to_u64())
}

/// What one node gives the other nodes on its terrain.
#[derive(Default)]
pub struct Contribution {
    /// Goes up with each edit.
    version: u64,
    home: Home,
    /// The index and the border of its node's region.
    region: Option<(usize, Arc<Map>)>,
    pub maps: Option<Arc<[Map]>>,
    pub pieces: PieceFeed,
    pub ground: Option<Arc<GroundStyle>>,
    /// With the distance to which it is drawn.
    pub grass: Option<(Arc<GrassStyle>, f32)>,
    pub cuts: Cuts,
}

/// The other nodes see it for as long as its own node holds this.
#[derive(Default)]
pub struct SharedContribution(Arc<Mutex<Contribution>>);

/// Each node's, oldest node first.
pub type Contributions = BTreeMap<InstanceId, Weak<Mutex<Contribution>>>;

fn lock(contribution: &Mutex<Contribution>) -> MutexGuard<'_, Contribution> {
    contribution.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedContribution {
    /// Edits the contribution of `node`, and lists it on the node's terrain. `edit` returns whether it has changed anything.
    pub fn publish(&self, node: &Gd<Node3D>, driver: &Driver, edit: impl FnOnce(&mut Contribution) -> bool) {
        let mut own = lock(&self.0);
        let address =
            |region: &Option<(usize, Arc<Map>)>| region.as_ref().map(|(index, map)| (*index, Arc::as_ptr(map)));
        let is_moved = address(&std::mem::replace(&mut own.region, driver.borders.region())) != address(&own.region);
        own.version += u64::from(edit(&mut own) | replace(&mut own.home, home_of(driver)) | is_moved);
        driver.terrain.with_contributions(|all| {
            all.retain(|_, other| other.strong_count() > 0);
            all.insert(node.instance_id(), Arc::downgrade(&self.0));
        });
    }
}

#[derive(Default)]
pub struct SurfaceBinding {
    /// None while there is no terrain.
    pub surface: Option<Arc<Surface>>,
    /// How far the grass on this terrain is drawn, or 0.
    pub grass_distance: f32,
    /// Holds the ground whose height or forest has changed, until the far shadows take it. Single pieces do not count.
    pub reshaped: Option<Rect>,
    keep_outs: KeepOuts,
    /// The version of each contribution, and the revision of its pieces, when they were last read.
    read: Vec<(InstanceId, u64, u64)>,
    /// The areas whose pages are still to be invalidated.
    changed: Vec<Rect>,
    /// The same for areas in which only pieces or keep-outs have changed.
    marked: Vec<Rect>,
}

impl SurfaceBinding {
    pub fn is_outdated(&self, node: &Gd<Node3D>, driver: &Driver) -> bool {
        let has_changed = |all: &mut Contributions| {
            let versions = all.iter().filter_map(|(&id, own)| Some((id, lock(&*own.upgrade()?).version)));
            !versions.eq(self.read.iter().map(|&(id, version, _)| (id, version)))
        };
        driver.terrain.with_contributions(has_changed).unwrap_or(false) || self.keep_outs.are_outdated(node)
    }

    /// Makes the surface again. The node's own `ground` or `grass` goes before any other node's. Call it after the terrain's
    /// update, whose own changes are the caller's to invalidate.
    pub fn update(
        &mut self,
        node: &Gd<Node3D>,
        driver: &Driver,
        mut ground: Option<Arc<GroundStyle>>,
        mut grass: Option<Arc<GrassStyle>>,
    ) {
        let (old, mut maps, mut placers) = (std::mem::take(&mut self.read), Vec::new(), Vec::new());
        self.marked.extend(self.keep_outs.update(node).iter().map(|keep_out| keep_out.bounds().grown(4.0)));
        self.grass_distance = 0.0;
        let (home, mut cuts, mut regions) =
            (home_of(driver), Cuts::default(), BTreeMap::<usize, (Arc<Map>, Region)>::new());
        for (id, other) in driver.terrain.with_contributions(|all| all.clone()).unwrap_or_default() {
            let Some(other) = other.upgrade() else { continue };
            let other = lock(&other);
            let then = old.iter().find(|(known, ..)| *known == id).map_or(0, |&(.., revision)| revision);

            self.read.push((id, other.version, other.pieces.revision()));
            maps.extend(other.maps.iter().filter(|_| other.home.0 == home.0).flat_map(|maps| maps.iter().cloned()));
            if other.home != home {
                continue;
            }
            self.marked.extend(other.pieces.areas_since(then));
            placers.extend(other.pieces.placer().cloned());
            if let Some((index, border)) = &other.region {
                let (_, region) = regions.entry(*index).or_insert_with(|| (border.clone(), Region::default()));
                region.ground = region.ground.take().or(other.ground.clone());
                region.grass = region.grass.take().or(other.grass.clone().map(|(style, _)| style));
                continue;
            }
            ground = ground.or(other.ground.clone());
            if id == node.instance_id() && other.grass.is_some() || cuts.is_empty() {
                cuts = other.cuts.clone();
            }
            if let Some((style, distance)) = &other.grass {
                (grass, self.grass_distance) = (grass.or(Some(style.clone())), self.grass_distance.max(*distance));
            }
        }
        let named = |(index, (border, region)): (usize, (Arc<Map>, Region))| {
            let name = format!("{}world/{index}", brush::PREFIX);
            maps.push(Map { name: name.clone(), ..Map::clone(&border) });
            Region { map: name, ..region }
        };
        let regions = regions.into_iter().map(named).collect();
        let surface = driver.terrain.terrain().map(|terrain| {
            let land = Land::new(terrain.clone(), maps.into());
            Arc::new(Surface::new(Inputs {
                land,
                ground: ground.unwrap_or_default(),
                grass,
                regions,
                placers,
                keep_outs: self.keep_outs.all(),
                cuts,
            }))
        });
        let [styled, reshaped] = match surface.as_ref().zip(self.surface.as_ref()) {
            Some((new, old)) if !self.marked.contains(&Rect::EVERYWHERE) => {
                [new.differences(old), new.reshaped_since(old)]
            }
            _ => [vec![Rect::EVERYWHERE], Vec::new()],
        };
        self.reshaped = styled.iter().chain(&reshaped).copied().chain(self.reshaped).reduce(Rect::union);
        self.changed.extend(styled);
        self.surface = surface;
    }

    /// Some of the surface's problems. There are none until the node has settled, since the scatter that has a map may not have
    /// read it yet.
    pub fn problems(&self, driver: &Driver, pick: fn(&Surface) -> &[String]) -> impl Iterator<Item = String> {
        let surface = self.surface.as_deref().filter(|_| driver.has_rested && !driver.borders.is_in_region());
        surface.into_iter().flat_map(pick).cloned()
    }

    /// The tracks of its pages, out to `distance`.
    pub fn tracks(&self, driver: &mut Driver, contents: PageContents, distance: f64) -> Vec<TrackSpec<Part>> {
        let tracks =
            self.surface.iter().flat_map(|surface| page_tracks(surface, contents, distance)).collect::<Vec<_>>();
        driver.servers.pages.expected = tracks.iter().map(TrackSpec::most_cells).sum();
        tracks
    }

    /// Rebuilds the pages that the last update has changed. Call it once the streamer has the new tracks.
    pub fn invalidate(&mut self, driver: &mut Driver) {
        let (changed, marked) = (std::mem::take(&mut self.changed), std::mem::take(&mut self.marked));
        if !changed.is_empty() || !marked.is_empty() {
            let margin = self.surface.as_ref().map_or(0.0, |surface| surface.piece_margin());
            let touches = |areas: &[Rect], rect: Rect| areas.iter().any(|&area| rect.clipped(area).is_some());
            driver.streamer.invalidate(Restart::Once, |spec, rect| {
                let is_marked = shows_pieces(rect) && touches(&marked, rect.grown(margin + rect.size().x / 32.0));
                ![CASTER_TRACK, CHUNK_TRACK, WATER_TRACK].contains(&spec.key)
                    && (is_marked || touches(&changed, spec.ground_under(rect)))
            });
        }
    }
}

/// Writes a node's page table for its cameras, and gives the uniforms that read it.
pub fn page_uniforms(driver: &mut Driver) -> PageUniforms {
    let Driver { servers, viewers, .. } = driver;
    servers.pages.write_table(viewers.cameras.iter().map(|camera| centre_for(glam::Vec3Swizzles::xz(camera.at))));
    PageUniforms { textures: servers.pages.textures(), to_ground: servers.anchor().to_local }
}

/// Sets `field`, and returns whether that has changed it.
pub fn replace<T: PartialEq>(field: &mut T, value: T) -> bool {
    std::mem::replace(field, value) != *field
}
