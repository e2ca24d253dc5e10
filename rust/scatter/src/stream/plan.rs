//! Gives each track the planner that suits whom it follows.

use glam::Vec3Swizzles;
use strewn_runtime::{Task, Work};

use super::collision_planner::CollisionPlanner;
use super::context::StreamContext;
use super::quadtree::Quadtree;
use super::track::Track;
use super::{Follows, Viewers};

pub(super) enum Planner {
    Eye(Quadtree),
    Sources(CollisionPlanner),
}

impl Planner {
    pub fn new(follows: Follows) -> Self {
        match follows {
            Follows::Eye => Self::Eye(Quadtree::default()),
            Follows::Sources => Self::Sources(CollisionPlanner::default()),
        }
    }

    /// Makes every viewer due.
    pub fn invalidate(&mut self) {
        match self {
            Self::Eye(quadtree) => quadtree.invalidate(),
            Self::Sources(claims) => claims.invalidate(),
        }
    }

    /// Whether `eye` has jumped away from where it was last planned for.
    pub fn has_lost(&self, eye: glam::DVec3) -> bool {
        matches!(self, Self::Eye(quadtree) if quadtree.has_lost(eye.xz()))
    }

    /// The steps of planning that are due, most urgent first, each with the number to give to [`Self::plan`].
    ///
    /// With no eye, what has been drawn stays.
    pub fn due<P, H>(&self, track: &Track<P, H>, viewers: &Viewers) -> impl Iterator<Item = (u64, Work)> + use<P, H> {
        let due = match self {
            _ if track.retired => Vec::new(),
            Self::Eye(quadtree) => {
                viewers.eye.and_then(|eye| Some((0, quadtree.due(track, eye.xz())?))).into_iter().collect()
            }
            Self::Sources(claims) => claims.due(track, viewers),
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
            Self::Eye(quadtree) => viewers.eye.into_iter().for_each(|eye| quadtree.plan(track, eye.xz(), context)),
            Self::Sources(claims) => claims.plan(track, viewer, viewers.sources.get(&viewer).copied(), context),
        }
    }
}
