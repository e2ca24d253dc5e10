//! Gives each track the planner that suits whom it follows.

use strewn_runtime::{Task, Work};

use super::collision_planner::CollisionPlanner;
use super::context::StreamContext;
use super::quadtree::Quadtree;
use super::track::Track;
use super::{Follows, Viewers};
use crate::camera::Camera;

pub(super) enum Planner {
    Cameras(Quadtree),
    Sources(CollisionPlanner),
}

impl Planner {
    pub fn new(follows: Follows) -> Self {
        match follows {
            Follows::Cameras => Self::Cameras(Quadtree::default()),
            Follows::Sources => Self::Sources(CollisionPlanner::default()),
        }
    }

    /// Makes every viewer due.
    pub fn invalidate(&mut self) {
        match self {
            Self::Cameras(quadtree) => quadtree.invalidate(),
            Self::Sources(planner) => planner.invalidate(),
        }
    }

    /// Whether any of `cameras` has jumped away from where it was last planned for.
    pub fn has_lost(&self, cameras: &[Camera]) -> bool {
        matches!(self, Self::Cameras(quadtree) if !quadtree.is_planned_within(cameras, super::spec::CAMERA_LEAD))
    }

    /// Whether [`Self::due`] has any step.
    pub fn is_due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> bool {
        !track.is_retired
            && match self {
                Self::Cameras(quadtree) => quadtree.due(track, &viewers.cameras).is_some(),
                Self::Sources(planner) => planner.is_due(track, viewers),
            }
    }

    /// The planning steps that are due, most urgent first, each with the id to give to [`Self::plan`].
    pub fn due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> impl Iterator<Item = (u64, Work)> + use<P, H> {
        let due = match self {
            _ if track.is_retired => Vec::new(),
            Self::Cameras(quadtree) => {
                quadtree.due(track, &viewers.cameras).map(|cells| (0, cells)).into_iter().collect()
            }
            Self::Sources(planner) => planner.due(track, viewers),
        };
        due.into_iter().map(|(viewer, cells)| (viewer, Work(Task::Plan, cells)))
    }

    pub fn plan<P: Send + 'static, H>(
        &mut self,
        track: &mut Track<P, H>,
        viewer: u64,
        viewers: &Viewers,
        context: &mut StreamContext<H>,
    ) {
        match self {
            Self::Cameras(quadtree) => quadtree.plan(track, &viewers.cameras, context),
            Self::Sources(planner) => planner.plan(track, viewer, viewers.sources.get(&viewer).copied(), context),
        }
    }
}
