//! Keeps a road's bridges in step with the road and its ground. An edit looks for bridges again only where the ground changed.

use glam::DVec3;
use godot::classes::node::InternalMode;
use godot::classes::{Curve3D, Path3D};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_land::bridges::{Bridges, style_source};
use strewn_runtime::{Frame, JobHandle, Task, Work as FrameWork};
use strewn_scatter::terrain::earthworks::{Crossing, Earthworks, Line, Work};

use super::sketch::{Sketch, relative_transform};
use crate::nodes::builder::{self, BuildError, result_of};
use crate::nodes::fence::StrewnFence3D;
use crate::nodes::{GroundSampler, discard, merging, registry};
use crate::{background, convert};

/// So that reading ground for them costs a frame little, however long the road is.
const SPANS_IN_A_JOB: usize = 64;

/// What a bridge's node was made from.
#[derive(Clone, PartialEq)]
struct Deck {
    /// In the road's space.
    points: PackedVector3Array,
    style: String,
    collision_layer: u32,
}

#[derive(Default)]
pub struct RoadBridges {
    /// The road's count of edits when it was last read.
    read_at: Option<u64>,
    sketch: Option<Sketch>,
    collision_layer: u32,
    /// The road alone, in the ground's space, and the transform that took it there.
    road: (Work, Earthworks, Option<Transform3D>),
    is_road_outdated: bool,
    ground: Option<GroundSampler>,
    /// Where the ground or the road has changed.
    outdated: Vec<Rect>,
    /// The spans that are still to be searched.
    unsearched: Vec<Rect>,
    job: Option<JobHandle<Vec<Line>>>,
    found: Bridges,
    /// The decks that are still to be made, if the shown ones are outdated.
    wanted: Option<Vec<Deck>>,
    shown: Vec<(Deck, Gd<StrewnFence3D>)>,
    /// Old bridges, which stay until the new ones have been built.
    replaced: Vec<Gd<StrewnFence3D>>,
}

impl RoadBridges {
    pub fn is_edited(&self, node: &Gd<Node3D>) -> bool {
        self.read_at != registry::edits_of(node.instance_id())
    }

    pub fn set_road(&mut self, node: &Gd<Node3D>, sketch: Option<Sketch>, collision_layer: u32) {
        (self.read_at, self.collision_layer) = (registry::edits_of(node.instance_id()), collision_layer);
        (self.sketch, self.is_road_outdated) = (sketch, true);
    }

    pub fn is_busy(&self) -> bool {
        self.is_road_outdated
            || !self.outdated.is_empty()
            || self.job.is_some()
            || self.wanted.is_some()
            || !self.replaced.is_empty()
    }

    pub fn is_built(&self, node: &Gd<Node3D>) -> bool {
        let is_current = self.ground.as_ref().is_none_or(GroundSampler::is_current);
        !self.is_edited(node) && self.read_at.is_some() && is_current && !self.is_busy() && self.are_shown_built()
    }

    /// Whether a bridge is being found or built.
    pub fn is_building(&self) -> bool {
        // A freed fence cannot be cloned.
        let mut fences = self.shown.iter().map(|(_, fence)| fence).filter(|fence| fence.is_instance_valid());
        self.job.is_some() || !fences.all(|fence| merging::is_done(&fence.clone().upcast()))
    }

    fn are_shown_built(&self) -> bool {
        self.shown.iter().all(|(_, fence)| !fence.is_instance_valid() || builder::is_built(fence))
    }

    pub fn decks(&self) -> impl Iterator<Item = PackedVector3Array> {
        self.shown.iter().map(|(deck, _)| deck.points.clone())
    }

    pub fn update(&mut self, node: &Gd<Node3D>, ground: Option<GroundSampler>, frame: &mut Frame) {
        // The ground takes an edit to the road in its own turn.
        if ground.as_ref().is_none_or(GroundSampler::is_current) {
            self.follow(node, ground);
            _ = self.advance(node, frame);
        }
    }

    fn follow(&mut self, node: &Gd<Node3D>, ground: Option<GroundSampler>) {
        let transform = ground.as_ref().and_then(|ground| relative_transform(node, &ground.node()?));
        let changed = match (&ground, &self.ground) {
            (Some(new), Some(old)) => new.terrain().changes_since(old.terrain()).areas(),
            (None, None) => Vec::new(),
            _ => vec![Rect::EVERYWHERE],
        };
        if std::mem::take(&mut self.is_road_outdated) || transform != self.road.2 {
            let design =
                self.sketch.as_ref().zip(transform).and_then(|(sketch, transform)| sketch.design(transform).ok());
            let (work, works, _) = &mut self.road;
            let old = works.clone();
            work.update(design.as_ref(), works);
            self.outdated.extend(works.changed_bounds(&old));
            (self.road.2, self.wanted) = (transform, Some(Vec::new()));
        }
        self.outdated.extend(changed.into_iter().filter(|&area| self.road.1.touches(area)));
        self.ground = ground;
    }

    fn advance(&mut self, node: &Gd<Node3D>, frame: &mut Frame) -> Result<(), BuildError> {
        if let Some(job) = &self.job {
            let lines = result_of(job);
            if let Err(BuildError::Waiting) = lines {
                return Err(BuildError::Waiting);
            }
            self.found.extend(lines.unwrap_or_default());
            self.job = None;
        }
        let is_bridged = matches!(self.sketch, Some(Sketch::Road(_, style)) if style.crossing == Crossing::Bridge);
        let (ground, areas) = (self.ground.as_ref().filter(|_| is_bridged), std::mem::take(&mut self.outdated));
        if !areas.is_empty() {
            self.wanted = Some(Vec::new());
            self.unsearched
                .extend(ground.into_iter().flat_map(|own| self.found.outdate(own.terrain(), &self.road.1, &areas)));
        }
        match ground {
            None => (self.found, self.unsearched) = Default::default(),
            Some(ground) if !self.unsearched.is_empty() => {
                let first = self.unsearched.len().saturating_sub(SPANS_IN_A_JOB);
                self.unsearched[first..].iter().try_for_each(|&span| ground.read_within(span, frame))?;
                let (terrain, road, spans) =
                    (ground.terrain().clone(), self.road.1.clone(), self.unsearched.split_off(first));
                let search =
                    move |_: &_| spans.into_iter().flat_map(|span| terrain.bridge_lines(&road, span)).collect();
                self.job = Some(background::submit(search));
                return Err(BuildError::Waiting);
            }
            Some(_) => {}
        }
        self.show(node, frame)?;
        if self.are_shown_built() {
            self.replaced.drain(..).filter(Gd::is_instance_valid).for_each(discard);
        }
        Ok(())
    }

    fn show(&mut self, node: &Gd<Node3D>, frame: &mut Frame) -> Result<(), BuildError> {
        if self.wanted.as_ref().is_some_and(Vec::is_empty) {
            let mut wanted = self.wanted_decks();
            for (deck, fence) in std::mem::take(&mut self.shown) {
                match wanted.iter().position(|own| *own == deck) {
                    Some(index) => self.shown.push((wanted.swap_remove(index), fence)),
                    None => self.replaced.push(fence),
                }
            }
            self.wanted = Some(wanted);
        }
        while let Some(deck) = self.wanted.as_ref().and_then(|wanted| wanted.last()).cloned() {
            let fence = frame.spend(FrameWork(Task::Nodes, 2 + deck.points.len() / 8), || add_fence(node, &deck))?;
            self.shown.push((deck, fence));
            self.wanted.iter_mut().for_each(|wanted| drop(wanted.pop()));
        }
        self.wanted = None;
        Ok(())
    }

    fn wanted_decks(&self) -> Vec<Deck> {
        let (Some(Sketch::Road(_, style)), Some(transform)) = (&self.sketch, self.road.2) else { return Vec::new() };
        let local = |at: DVec3| transform.affine_inverse() * convert::vector3(at.as_vec3());
        let deck = |points: Vec<DVec3>| Deck {
            points: points.into_iter().map(local).collect(),
            style: style_source(*style),
            collision_layer: self.collision_layer,
        };
        self.found.decks().into_iter().map(deck).collect()
    }
}

fn add_fence(parent: &Gd<Node3D>, deck: &Deck) -> Gd<StrewnFence3D> {
    let (mut fence, mut curve) = (StrewnFence3D::new_alloc(), Curve3D::new_gd());
    deck.points.as_slice().iter().for_each(|&point| curve.add_point(point));
    fence.clone().upcast::<Path3D>().set_curve(&curve);
    fence.set("source", &deck.style.to_variant());
    fence.set("follow_ground", &false.to_variant());
    fence.set("keep_scatter_out", &false.to_variant());
    fence.set("collision_layer", &deck.collision_layer.to_variant());
    parent.clone().add_child_ex(&fence).internal(InternalMode::FRONT).done();
    fence
}
