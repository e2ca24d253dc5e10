//! Keeps the ground's tracks in step with its terrain, its colours and the lamps.

use std::sync::Arc;

use glam::{DVec2, Vec3};
use strewn_geometry::lamps::Lamps;
use strewn_geometry::{Aabb, Rect};

use super::{ALL_TRACKS, invalidate_areas};
use crate::limits;
use crate::maps::Palette;
use crate::parts::{
    CHUNK_TRACK, Part, caster_track, chunk_track, floor_track, split_chunks, water_track, with_ground_occluders,
};
use crate::quality::Quality;
use crate::stream::{Backend, Follows, Restart, Streamer, TrackSpec};
use crate::terrain::{Revision, Terrain};

/// How the ground is drawn.
#[derive(Clone)]
pub struct GroundLook {
    /// Its colours.
    pub palette: Palette,
    /// In metres.
    pub view_distance: f64,
    /// Sets the distances at which its mesh gets coarser.
    pub quality: Quality,
    /// Whether each chunk has an occluder.
    pub has_occluders: bool,
    /// The tracks of the pages that its shader reads. Their keys are not those of the chunks, their shadow casters or the water.
    pub pages: Vec<TrackSpec<Part>>,
}

/// What the ground's tracks were last made from.
#[derive(Default)]
pub struct GroundState {
    terrain: Option<Arc<Terrain>>,
    look: Option<GroundLook>,
    lamps: Arc<Lamps>,
}

impl GroundState {
    /// Switches to `terrain`, which differs from the last one by `revision`. With no `look`, the ground is solid but not drawn.
    /// A change of colour rebuilds no collision.
    pub fn update<B: Backend<Part = Part>>(
        &mut self,
        streamer: &mut Streamer<B>,
        terrain: Option<Arc<Terrain>>,
        revision: Revision,
        look: Option<GroundLook>,
    ) {
        let extent = |terrain: &Option<Arc<Terrain>>| terrain.as_ref().map(|terrain| terrain.extent());
        let reshaped = match revision {
            // Cells are counted from the terrain's corner.
            Revision::Parts(areas) if extent(&self.terrain) == extent(&terrain) => areas,
            _ => vec![Rect::EVERYWHERE],
        };
        let recolored = look.as_ref().zip(self.look.as_ref()).map(|(new, old)| new.palette.differences(&old.palette));
        (self.terrain, self.look) = (terrain, look);
        streamer.set_tracks(Follows::Sources, self.terrain.iter().map(floor_track).collect());
        self.set_drawn_track(streamer);
        invalidate_areas(streamer, ALL_TRACKS, &reshaped);
        invalidate_areas(streamer, &[Follows::Cameras], &recolored.unwrap_or_default());
    }

    /// Splits chunks for these `lamps`. Only the chunks that the change affects are rebuilt.
    pub fn set_lamps<B: Backend<Part = Part>>(&mut self, streamer: &mut Streamer<B>, lamps: Arc<Lamps>) {
        let old = std::mem::replace(&mut self.lamps, lamps);
        let changes = self.lamps.changes_since(&old);
        self.set_drawn_track(streamer);
        streamer.invalidate(Restart::Once, |spec, rect| {
            let corner = |at: DVec2, height: f64| Vec3::new(at.x as f32, height as f32, at.y as f32);
            let [min, max] = [corner(rect.min, limits::HEIGHT.min), corner(rect.max, limits::HEIGHT.max)];
            (spec.follows, spec.key) == (Follows::Cameras, CHUNK_TRACK) && changes.affect(Aabb { min, max })
        });
    }

    fn set_drawn_track<B: Backend<Part = Part>>(&self, streamer: &mut Streamer<B>) {
        let tracks = self.terrain.as_ref().zip(self.look.clone()).map(|(terrain, look)| {
            let mut chunks = chunk_track(terrain, look.palette, look.view_distance, look.quality);
            if look.has_occluders {
                chunks = with_ground_occluders(chunks, terrain.layout().diagonal);
            }
            let chunks = split_chunks(chunks, &self.lamps);
            let water = terrain.has_water(Rect::EVERYWHERE).then(|| water_track(terrain, look.view_distance));
            let casters =
                terrain.is_reshaped(Rect::EVERYWHERE).then(|| caster_track(terrain, look.view_distance, look.quality));
            [chunks].into_iter().chain(casters).chain(water).chain(look.pages).collect()
        });
        streamer.set_tracks(Follows::Cameras, tracks.unwrap_or_default());
    }
}
