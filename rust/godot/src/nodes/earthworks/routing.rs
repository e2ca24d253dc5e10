//! The work behind a road's `route` and `route_async`.

use glam::DVec3;
use godot::classes::{Curve3D, Path3D};
use godot::prelude::*;
use strewn_land::route::Route;
use strewn_runtime::{Cancel, Frame, JobHandle};
use strewn_scatter::terrain::Terrain;

use super::{StrewnRoad3D, relative_transform};
use crate::nodes::builder::{BuildError, result_of};
use crate::nodes::{GroundSampler, registry};
use crate::replies::Pending;
use crate::{background, convert};

/// A curve over the ground, in the ground's space.
type Course = Vec<[DVec3; 4]>;

pub struct Routing {
    road: InstanceId,
    /// They are global.
    ends: [Vector3; 2],
    job: Option<JobHandle<Result<Course, String>>>,
    outcome: Option<Result<Course, String>>,
}

fn search(route: Route, terrain: &Terrain, cancel: &Cancel) -> Result<Course, String> {
    let private = terrain.with_private_cache();
    let curve = route.find(private.as_ref().unwrap_or(terrain), cancel).map_err(|error| error.to_string())?;
    let on_ground = |at: glam::DVec2, end: glam::DVec2| {
        let height = Some(terrain.unshaped_height(end)).filter(|height| !height.is_nan());
        DVec3::new(at.x, height.unwrap_or(0.0).into(), at.y)
    };
    Ok(curve
        .into_iter()
        .map(|[a, b, c, d]| [on_ground(a, a), on_ground(b, a), on_ground(c, d), on_ground(d, d)])
        .collect())
}

impl Routing {
    pub fn new(road: &Gd<StrewnRoad3D>, ends: [Vector3; 2]) -> Self {
        Self { road: road.instance_id(), ends, job: None, outcome: None }
    }

    fn road(&self) -> Result<Gd<StrewnRoad3D>, String> {
        let road = Gd::<StrewnRoad3D>::try_from_instance_id(self.road).ok().filter(|road| road.is_inside_tree());
        road.ok_or_else(|| "the road is not in the scene tree".into())
    }

    /// The search, and the ground that it is on.
    fn prepare(&self) -> Result<(Route, GroundSampler), BuildError> {
        let mut road = self.road()?;
        let ground = road.bind_mut().find_ground().ok_or(BuildError::Waiting)??;
        let ground = ground.ok_or_else(|| "no StrewnGround3D or StrewnScatter3D near it has a terrain".to_owned())?;
        ground.is_current().then_some(()).ok_or(BuildError::Waiting)?;
        let ends = self.ends.map(|end| convert::ground_point(ground.transform().affine_inverse() * end));
        let route = Route::new(ends, road.bind().max_slope_degrees()).map_err(|error| error.to_string())?;
        Ok((route, ground))
    }

    /// Does all of it now, and returns whether the road has its route.
    pub fn finish(self) -> bool {
        let course = || {
            let mut road = self.road()?;
            registry::catch_up();
            road.bind_mut().find_ground();
            let ground_node = road.bind().ground_node();
            ground_node.into_iter().for_each(GroundSampler::catch_up);
            let (route, mut ground) = self.prepare().map_err(|error| match error {
                BuildError::Failed(reason) => reason,
                BuildError::Waiting => "its ground has not been read yet".into(),
            })?;
            ground.read_now(route.area())?;
            search(route, ground.terrain(), &Cancel::default())
        };
        self.apply(course())
    }

    fn step(&mut self, frame: &mut Frame) -> Result<Course, BuildError> {
        if self.job.is_none() {
            let (route, ground) = self.prepare()?;
            ground.check_readable(route.area())?;
            ground.read_within(route.area(), frame)?;
            let terrain = ground.terrain().clone();
            self.job = Some(background::submit(move |cancel| search(route, &terrain, cancel)));
        }
        Ok(result_of(self.job.as_ref().expect("it has just been submitted"))??)
    }

    fn apply(&self, course: Result<Course, String>) -> bool {
        let applied = course.and_then(|course| {
            let road = self.road()?;
            let ground = road.bind().ground_node().and_then(|ground| ground.try_cast().ok());
            let transform = ground.and_then(|ground| relative_transform(&ground, &road.clone().upcast()));
            let transform = transform.ok_or("its ground has gone, or its scale is zero")?;
            let (mut curve, mut into) = (Curve3D::new_gd(), Vector3::ZERO);
            // The default is a baked point every 0.2 m, which the editor would draw along kilometres.
            curve.set_bake_interval(2.0);
            let course: Vec<_> =
                course.iter().map(|own| own.map(|at| transform * convert::vector3(at.as_vec3()))).collect();
            for &[from, first, second, to] in &course {
                curve.add_point_ex(from).in_(into).out(first - from).done();
                into = second - to;
            }
            curve.add_point_ex(course[course.len() - 1][3]).in_(into).done();
            road.upcast::<Path3D>().set_curve(&curve);
            Ok(())
        });
        applied.map_err(|error| godot_error!("StrewnRoad3D.route: {error}.")).is_ok()
    }
}

impl Pending for Routing {
    fn advance(&mut self, frame: &mut Frame, _is_awaited: bool) -> bool {
        if self.outcome.is_none() {
            self.outcome = match self.step(frame) {
                Ok(course) => Some(Ok(course)),
                Err(BuildError::Failed(reason)) => Some(Err(reason)),
                Err(BuildError::Waiting) => None,
            };
        }
        self.outcome.is_some()
    }

    fn take(&mut self) -> Option<Variant> {
        let outcome = self.outcome.take()?;
        Some(self.apply(outcome).to_variant())
    }
}
