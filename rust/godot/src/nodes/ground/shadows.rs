//! Keeps a ground's map of far shadows in step with its terrain and the sun. One job runs at a time, so a sun that moves in every
//! frame only makes the shadows lag.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::ImageTexture;
use godot::classes::image::Format;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_ground::far_shadows::{Relief, SIDE};
use strewn_ground::surface::Surface;
use strewn_runtime::{Frame, JobHandle, JobQueue, Priority, Task, Work};

use crate::upload::landscape::{Sun, SunUniforms};
use crate::upload::textures::image_of;

/// The sun may turn by this many radians before the map is made again.
const SUN_TOLERANCE: f32 = 0.002;

/// Gives the relief back, with the map's texels.
type SweepJob = JobHandle<(Relief, Vec<u8>)>;

/// What is left to do.
pub enum Progress {
    Done,
    Busy,
    /// The terrain's tiles under this must be read first.
    Unread(Rect),
}

#[derive(Default)]
pub struct FarShadows {
    /// None while a job has it.
    relief: Option<Relief>,
    /// Holds the ground that has changed since the relief was sampled.
    pub outdated: Option<Rect>,
    /// The direction to the sun in the node's own space: for the latest job, and in the last frame.
    to_sun: [Vec3; 2],
    /// With whether it samples the ground.
    job: Option<(SweepJob, bool)>,
    finished: Option<(Rect, Vec<u8>)>,
    shown: Option<(Rect, Gd<ImageTexture>)>,
}

impl FarShadows {
    /// Call in each frame while there is a sun, with the `area` to map.
    pub fn advance(
        &mut self,
        area: Rect,
        to_sun: Vec3,
        surface: &Arc<Surface>,
        jobs: &mut JobQueue,
        frame: &mut Frame,
    ) -> Progress {
        if let Some(result) = self.job.as_ref().and_then(|(job, _)| job.take()) {
            // After a job has panicked, the relief stays flat until the next edit.
            let (relief, texels) = result.unwrap_or_else(|_| (Relief::new(area), Vec::new()));
            (self.job, self.finished, self.relief) =
                (None, (!texels.is_empty()).then_some((relief.area, texels)), Some(relief));
        }
        if let Some(bytes) = self.finished.as_ref().map(|(_, texels)| texels.len()) {
            _ = frame.spend(Work(Task::Map, bytes / 1024), || self.show(jobs));
        }
        let is_sun_moving = std::mem::replace(&mut self.to_sun[1], to_sun) != to_sun;
        if self.job.is_none() && self.finished.is_none() {
            if self.relief.as_ref().is_none_or(|relief| relief.area != area) {
                (self.relief, self.outdated) = (Some(Relief::new(area)), Some(area));
            }
            self.outdated = self.outdated.and_then(|outdated| outdated.clipped(area));
            let needed = self.relief.as_ref().zip(self.outdated).map(|(relief, rect)| relief.ground_for(surface, rect));
            if let Some(needed) = needed.filter(|&needed| !surface.inputs().land.terrain.is_read(needed)) {
                return Progress::Unread(needed);
            }
            let is_due = self.outdated.is_some() || self.to_sun[0].distance(to_sun) > SUN_TOLERANCE;
            if let Some(mut relief) = self.relief.take_if(|_| is_due) {
                let (outdated, surface) = (self.outdated.take(), surface.clone());
                let job = jobs.submit(Priority::drawing(512), move |cancel| {
                    outdated.into_iter().for_each(|rect| relief.resample(&surface, rect, cancel));
                    let texels = relief.shadows(to_sun);
                    (relief, texels)
                });
                (self.job, self.to_sun[0]) = (Some((job, outdated.is_some())), to_sun);
                jobs.flush();
            }
        }
        // A sun that never stops must not keep the node from settling.
        let is_busy =
            self.finished.is_some() || self.job.as_ref().is_some_and(|&(_, samples)| samples || !is_sun_moving);
        if is_busy { Progress::Busy } else { Progress::Done }
    }

    fn show(&mut self, jobs: &mut JobQueue) {
        let Some((area, texels)) = self.finished.take() else { return };
        let image = image_of([SIDE; 2], Format::RGH, false, &texels);
        self.shown.iter_mut().for_each(|(_, texture)| texture.update(&image));
        let texture = self.shown.take().map(|(_, texture)| texture).or_else(|| ImageTexture::create_from_image(&image));
        self.shown = texture.map(|texture| (area, texture));
        jobs.drop_on_worker(texels);
    }

    /// For a node whose space `to_ground` takes global points to.
    pub fn uniforms(&self, sun: Sun, to_ground: Transform3D) -> SunUniforms {
        let Some((area, texture)) = &self.shown else { return SunUniforms::default() };
        let texel = area.size().x / (SIDE - 1) as f64;
        let (scale, corner) = ((1.0 / (texel * SIDE as f64)) as f32, (area.min - texel / 2.0).as_vec2());
        let to_map = Transform3D::IDENTITY
            .translated(Vector3::new(-corner.x, 0.0, -corner.y))
            .scaled(Vector3::new(scale, 1.0, scale));
        SunUniforms {
            far_shadows: Some(texture.get_rid()),
            to_far_shadows: to_map * to_ground,
            sun: Vector3::new(0.5 + texel as f32 * 0.2, sun.shadow_distance, sun.cloud_shadows),
        }
    }
}
