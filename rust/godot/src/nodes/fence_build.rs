//! One build of a fence: sample the ground, lay the fence out on a worker, and then add its stretches as they are built.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use godot::classes::{Curve3D, GeometryInstance3D, Path3D, StaticBody3D};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe, Rect};
use strewn_kits::prop::fence::{self, Fence, RunError, Stretch};
use strewn_runtime::{Frame, JobHandle, Task, Work};

use super::StrewnKeepOut3D;
use super::builder::{BuildError, Children, PieceJob, result_of};
use super::local_ground::LocalGround;
use super::splitting::Group;
use crate::upload::StrewnPiece;
use crate::{background, convert};

/// The width of the strip that scatter keeps off, in metres.
const CLEARED_WIDTH: f64 = 1.0;
/// A long fence has several keep-outs, so that each is made in one step.
const SPANS_IN_A_KEEP_OUT: usize = 48;

/// The feet of a fence's posts, and its stretches.
type Layout = Result<(Vec<Vector3>, Vec<Stretch>), String>;

/// The snapshot of the posts' feet.
pub struct Posts(pub Vec<Vector3>);

impl Posts {
    /// Whether the fence may have sampled the ground in `area`. A curve strays from a span by less than the span's length.
    pub fn are_near(&self, area: Rect) -> bool {
        let is_near = |span: &[Vector3]| {
            area.distance(convert::ground_point(span[0])) <= f64::from(span[0].distance_to(span[1])) * 2.0
        };
        self.0.windows(2).any(is_near)
    }
}

enum Phase {
    /// The points whose ground is needed, and the heights so far.
    Sampling(Vec<DVec3>, Vec<f64>),
    LayingOut(JobHandle<Layout>),
    Adding(VecDeque<(Stretch, PieceJob)>),
}

pub struct FenceBuild {
    fence: Fence,
    line: Vec<DVec3>,
    /// With none, the posts stand on the line.
    ground: Option<LocalGround>,
    collision_layer: u32,
    phase: Phase,
    /// The first post that has no keep-out yet. None if scatter may grow on the fence.
    cleared_to: Option<usize>,
    pub posts: Vec<Vector3>,
    pub stretches: Arc<[Stretch]>,
}

impl FenceBuild {
    pub fn start(
        (fence, line): (Fence, Vec<DVec3>),
        ground: Option<LocalGround>,
        collision_layer: u32,
        keeps_scatter_out: bool,
    ) -> Result<Self, String> {
        let points = fence::sample_points(&line, fence.style.length).map_err(|error| error.to_string())?;
        let (phase, cleared_to) = (Phase::Sampling(points, Vec::new()), keeps_scatter_out.then_some(0));
        Ok(Self {
            fence,
            line,
            ground,
            collision_layer,
            phase,
            cleared_to,
            posts: Vec::new(),
            stretches: Arc::default(),
        })
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Phase::Sampling(points, heights) = &mut self.phase {
            while let Some(&point) = points.get(heights.len()) {
                heights.push(self.ground.as_mut().map_or(Ok(point.y), |ground| height_under(ground, point, frame))?);
            }
            let (fence, line, heights) = (self.fence.clone(), std::mem::take(&mut self.line), std::mem::take(heights));
            self.phase = Phase::LayingOut(background::submit(move |_| lay_out(&fence, &line, heights)));
        }
        if let Phase::LayingOut(job) = &self.phase {
            let (posts, stretches) = result_of(job)??;
            self.stretches = stretches.as_slice().into();
            let start = |stretch: Stretch| (stretch.clone(), PieceJob::start(move || Some(LazyPiece::new(stretch))));
            (self.posts, self.phase) = (posts, Phase::Adding(stretches.into_iter().map(start).collect()));
        }
        while let Phase::Adding(stretches) = &mut self.phase
            && let Some((stretch, job)) = stretches.front_mut()
        {
            if let Some(piece) = job.advance(frame)? {
                let work = Work(Task::Nodes, super::piece_view::node_count(&piece.bind()));
                frame.spend(work, || add_stretch(children, stretch.clone(), &piece.bind(), self.collision_layer))?;
            }
            stretches.pop_front();
        }
        while let Some(first) = self.cleared_to.filter(|first| first + 1 < self.posts.len()) {
            let posts = &self.posts[first..self.posts.len().min(first + SPANS_IN_A_KEEP_OUT + 1)];
            frame.spend(Work(Task::Nodes, 3 + posts.len() / 8), || children.add(keep_out(posts)))?;
            self.cleared_to = Some(first + SPANS_IN_A_KEEP_OUT);
        }
        Ok(())
    }
}

fn height_under(ground: &mut LocalGround, point: DVec3, frame: &mut Frame) -> Result<f64, BuildError> {
    let point = point.as_vec3();
    let height =
        frame.spend(Work(Task::Sample, if ground.is_read(point) { 1 } else { 4096 }), || ground.height(point))?;
    let no_ground = || RunError::NoGround(convert::ground_point(ground.to_global(point)));
    let height = height.map_err(RunError::Unread).and_then(|height| height.ok_or_else(no_ground));
    Ok(height.map_err(|error| error.to_string())?.into())
}

/// `heights` has the ground under each of the line's sample points.
fn lay_out(fence: &Fence, line: &[DVec3], heights: Vec<f64>) -> Layout {
    let mut heights = heights.into_iter();
    let posts = fence::posts(line, fence.style.length, |at| Ok(heights.next().unwrap_or(at.y)));
    let posts = posts.map_err(|error| error.to_string())?;
    let stretches = fence.stretches(&posts).map_err(|error| error.to_string())?;
    Ok((posts.iter().map(|post| convert::vector3(post.at.as_vec3())).collect(), stretches))
}

fn add_stretch(children: &mut Children, stretch: Stretch, piece: &StrewnPiece, collision_layer: u32) {
    let mut root = piece.instantiate();
    root.set_position(convert::vector3(stretch.origin.as_vec3()));
    root.try_get_node_as::<StaticBody3D>("Body").iter_mut().for_each(|body| body.set_collision_layer(collision_layer));
    children.splitter.insert(root.instance_id(), || {
        let lod = |level| root.try_get_node_as::<GeometryInstance3D>(&format!("Lod{level}"));
        let lods = (0..piece.meshes.len()).map(lod).collect::<Option<_>>()?;
        let make = move || stretch.build().levels.into_iter().map(|level| level.mesh).collect();
        Some(Group::of_meshes(lods, convert::affine(&root.get_transform()), convert::bounds(piece.bounds), make))
    });
    children.add(root);
}

/// A keep-out along `posts`, under the path that it follows.
fn keep_out(posts: &[Vector3]) -> Gd<Path3D> {
    let (mut curve, mut path) = (Curve3D::new_gd(), Path3D::new_alloc());
    posts.iter().for_each(|&post| curve.add_point(post));
    path.set_curve(&curve);
    let mut keep_out = StrewnKeepOut3D::occupied();
    keep_out.set("shape", &StrewnKeepOut3D::SHAPE_PATH.to_variant());
    keep_out.set("width", &CLEARED_WIDTH.to_variant());
    path.add_child(&keep_out);
    path
}
