//! One build of a settlement: plan it on a worker, have the ground take its lanes and pads, and then stand its props on that.
//!
//! It is planned again once the ground has them, so the plan that is shown is for the snapshot that it stands on.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, DVec2, Vec3, Vec3Swizzles};
use godot::classes::{Curve3D, Path3D};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_land::settlement::{self, Fence, Lane, Plan, Settings, Site, Surface, limits};
use strewn_runtime::{Frame, JobHandle, Task, Work};
use strewn_scatter::place::KeepOut;
use strewn_scatter::terrain::Terrain;
use strewn_scatter::terrain::earthworks::{Crossing, Design, PadKind, RoadStyle, RoadSurface};

use super::smoke;
use crate::nodes::builder::{BuildError, Children, result_of};
use crate::nodes::earthworks::{ROAD_GROUP, Sketch, Sketches, relative_transform};
use crate::nodes::fence::StrewnFence3D;
use crate::nodes::merging::{self, Merging};
use crate::nodes::viewers::scale_of;
use crate::nodes::{GroundSampler, StrewnPiece3D, registry};
use crate::resources::StrewnProp;
use crate::upload::cache;
use crate::{background, convert, scheduler};

#[derive(Clone, PartialEq)]
pub struct Look {
    pub biome: GString,
    pub smoke: bool,
    pub collision_layer: u32,
}

/// Everything that a settlement shows, in its own space.
#[derive(PartialEq)]
pub struct Layout {
    pub plan: Plan,
    look: Look,
    /// One for each of the plan's pieces.
    pub transforms: Vec<Transform3D>,
    /// Those that smoke.
    chimneys: Vec<Vec3>,
    /// The ground under each metre of its fences, whose merged meshes do not follow the ground by themselves.
    fence_heights: Vec<f32>,
    pub doors: Vec<Vector3>,
    pub entrances: Vec<Vector3>,
}

enum Phase {
    Reading,
    Planning(JobHandle<Plan>),
    LayingOut(Plan),
    Adding(Arc<Layout>),
}

pub struct SettlementBuild {
    node: InstanceId,
    /// With the transform from the settlement's space to the ground's.
    ground: (GroundSampler, Transform3D),
    settings: Settings,
    look: Look,
    sketches: Arc<Mutex<Vec<Sketch>>>,
    shown: Option<Arc<Layout>>,
    phase: Phase,
    added: Vec<Gd<Node3D>>,
    /// None if it shows no new meshes.
    pub merging: Option<Merging>,
}

/// The ground that a settlement depends on. `transform` is to the ground's space.
pub fn area(transform: Transform3D, radius: f64) -> Rect {
    Rect::around(convert::ground_point(transform.origin), (radius + limits::MARGIN) * f64::from(scale_of(&transform)))
}

/// A terrain, seen from a settlement's space.
struct LocalTerrain {
    terrain: Arc<Terrain>,
    to_ground: Affine3A,
}

impl LocalTerrain {
    /// The height of what `read` finds above or below `at`.
    fn height(&self, at: DVec2, read: impl Fn(&Terrain, DVec2) -> Option<f32>) -> Option<f32> {
        let place = self.to_ground.transform_point3(Vec3::new(at.x as f32, 0.0, at.y as f32));
        let height =
            read(&self.terrain, place.xz().as_dvec2().map(KeepOut::rounded)).filter(|height| !height.is_nan())?;
        Some(self.to_ground.inverse().transform_point3(place.with_y(height)).y)
    }

    fn plan(&self, settings: &Settings, roads: &[Vec<DVec2>]) -> Plan {
        let water = |terrain: &Terrain, at: DVec2| {
            let sea = terrain.layout().sea_level.filter(|&sea| terrain.unshaped_height(at) < sea);
            sea.or_else(|| terrain.nearby(at)?.water(at).filter(|water| water.edge < 1.0).map(|water| water.level))
        };
        let height = |at| self.height(at, |terrain, at| Some(terrain.unshaped_height(at)));
        settlement::plan(settings, &Site { height: &height, water_level: &|at| self.height(at, water), roads })
    }
}

/// The centre lines of the roads in the world of `node` that come within `reach`, in its own space.
fn roads_near(node: &Gd<Node3D>, reach: f64) -> Vec<Vec<DVec2>> {
    let lines =
        node.get_tree().get_nodes_in_group(ROAD_GROUP).iter_shared().collect::<Vec<_>>().into_iter().flat_map(|road| {
            let road = road.cast::<Node3D>();
            let transform = relative_transform(&road, node).filter(|_| road.get_world_3d() == node.get_world_3d());
            let sketches = road.try_dynify::<dyn Sketches>().map(|road| road.dyn_bind().sketches()).unwrap_or_default();
            let designs = sketches.into_iter().filter_map(move |sketch| sketch.design(transform?).ok());
            designs.flat_map(|design: Design| design.centre_lines(Rect::around(DVec2::ZERO, reach)))
        });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by_key(|line| [line[0], line[line.len() - 1]].map(|end| end.to_array().map(f64::to_bits)));
    lines
}

fn flat(at: DVec2, height: f32) -> Vector3 {
    Vector3::new(at.x as f32, height, at.y as f32)
}

fn placed(at: DVec2, height: f32, turn: f32) -> Transform3D {
    convert::transform(&Affine3A::from_rotation_translation(
        glam::Quat::from_rotation_y(turn),
        convert::vec3(flat(at, height)),
    ))
}

fn sketches_of(plan: &Plan) -> Vec<Sketch> {
    let lane = |Lane { points, width, surface }: &Lane| {
        let point = |index: usize| flat(points[index.clamp(1, points.len()) - 1], 0.0);
        let segment = |index: usize| {
            let [before, from, to, after] = [0, 1, 2, 3].map(|offset| point(index + offset));
            [from, from + (to - before) / 6.0, to - (after - from) / 6.0, to]
        };
        let surface = match surface {
            Surface::Trail => RoadSurface::Trail,
            Surface::Track => RoadSurface::Track,
            Surface::Cobbles => RoadSurface::Cobbles,
        };
        Sketch::Road(
            (0..points.len() - 1).map(segment).collect(),
            RoadStyle { width: *width, surface, crossing: Crossing::Ford },
        )
    };
    let rectangle = |transform, size: DVec2, bank, kind| Sketch::Pad {
        transform,
        size: Vector2::new(size.x as f32, size.y as f32),
        bank,
        kind,
    };
    let pads =
        plan.pads.iter().map(|pad| rectangle(placed(pad.at, pad.height, pad.turn), pad.size, pad.bank, PadKind::Level));
    let fields =
        plan.fields.iter().map(|field| rectangle(placed(field.at, 0.0, field.turn), field.size, 0.0, PadKind::Field));
    plan.lanes.iter().map(lane).chain(pads).chain(fields).collect()
}

impl SettlementBuild {
    pub fn start(
        node: &Gd<Node3D>,
        ground: (GroundSampler, Transform3D),
        settings: Settings,
        look: Look,
        sketches: Arc<Mutex<Vec<Sketch>>>,
        shown: Option<Arc<Layout>>,
    ) -> Result<Self, String> {
        ground.0.check_readable(area(ground.1, settings.radius))?;
        Ok(Self {
            node: node.instance_id(),
            ground,
            settings,
            look,
            sketches,
            shown,
            phase: Phase::Reading,
            added: Vec::new(),
            merging: None,
        })
    }

    fn local_terrain(&self) -> LocalTerrain {
        LocalTerrain { terrain: self.ground.0.terrain().clone(), to_ground: convert::affine(&self.ground.1) }
    }

    /// Takes the ground's newest snapshot, and reads it.
    fn read_ground(&mut self, frame: &mut Frame) -> Result<(), BuildError> {
        let ground = self.ground.0.node().map(|node| GroundSampler::of(node.upcast())).transpose()?.flatten();
        self.ground.0 = ground.ok_or_else(|| "Its ground has gone".to_owned())?;
        self.ground.0.is_current().then_some(()).ok_or(BuildError::Waiting)?;
        self.ground.0.read_within(area(self.ground.1, self.settings.radius), frame)
    }

    pub fn advance(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Phase::Reading = self.phase {
            self.read_ground(frame)?;
            let node = Gd::<Node3D>::try_from_instance_id(self.node).ok().filter(|node| node.is_inside_tree());
            let roads = roads_near(&node.ok_or(BuildError::Waiting)?, self.settings.radius + limits::MARGIN);
            let (terrain, settings) = (self.local_terrain(), self.settings);
            self.phase = Phase::Planning(background::submit(move |_| terrain.plan(&settings, &roads)));
        }
        if let Phase::Planning(job) = &self.phase {
            let plan = result_of(job)?;
            let new = sketches_of(&plan);
            if new != std::mem::replace(&mut *self.sketches.lock().unwrap_or_else(PoisonError::into_inner), new.clone())
            {
                registry::touch(self.node);
                self.phase = Phase::Reading;
                return Err(BuildError::Waiting);
            }
            self.phase = Phase::LayingOut(plan);
        }
        if let Phase::LayingOut(plan) = &self.phase {
            let plan = plan.clone();
            let layout = frame.spend(Work(Task::Sample, plan.pieces.len() * 16), || self.lay_out(plan))?;
            children.is_unchanged = self.shown.as_deref() == Some(&layout);
            self.phase = Phase::Adding(layout.into());
        }
        let Phase::Adding(layout) = &self.phase else { unreachable!("each phase leads to the next") };
        let (layout, count) = (layout.clone(), layout.plan.pieces.len());
        // Props and fences have builds of their own. The smoke comes after them.
        let built_count = count + layout.plan.fences.len();
        let total = built_count + usize::from(!layout.chimneys.is_empty());
        while !children.is_unchanged && self.added.len() < total {
            frame.spend(Work(Task::Nodes, 4), || {
                let index = self.added.len();
                let child = if index < count {
                    self.prop(&layout, index)
                } else if let Some(fence) = layout.plan.fences.get(index - count) {
                    self.fence(fence)
                } else {
                    smoke::above(&layout.chimneys)
                };
                children.add(child.clone());
                self.added.push(child);
            })?;
        }
        self.added.iter().take(built_count).rev().all(merging::is_done).then_some(()).ok_or(BuildError::Waiting)?;
        if children.is_unchanged || !scheduler::is_drawing() {
            Ok(())
        } else {
            self.merge(built_count, children, frame)
        }
    }

    /// Has merged meshes draw the first `count` children.
    fn merge(&mut self, count: usize, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        let merging = match &mut self.merging {
            Some(merging) => merging,
            None => {
                let nodes = self.added[..count].iter().filter(|node| node.is_instance_valid());
                let start = || Merging::start(nodes.map(|node| (node.clone(), node.get_transform())));
                self.merging.insert(frame.spend(Work(Task::Sample, count), start)?)
            }
        };
        merging.advance(children, frame)?;
        while let Some(&id) = merging.merged.last() {
            let node = Gd::try_from_instance_id(id).ok();
            frame.spend(Work(Task::Show, 4), || {
                node.into_iter().for_each(|mut own| merging::set_merged(&mut own, true))
            })?;
            merging.merged.pop();
        }
        Ok(())
    }

    fn lay_out(&self, plan: Plan) -> Layout {
        let terrain = self.local_terrain();
        let height = |at: DVec2| terrain.height(at, Terrain::height).unwrap_or(0.0);
        let on_ground = |points: &[DVec2]| points.iter().map(|&at| flat(at, height(at))).collect();
        let transforms: Vec<_> = plan.pieces.iter().map(|own| own.transform(height)).collect();
        let smoking = plan.pieces.iter().zip(&transforms).filter(|_| self.look.smoke && scheduler::is_drawing());
        let chimneys = smoking.filter_map(|(own, transform)| Some(transform.transform_point3(own.chimney()?)));
        let metres = |span: &[DVec2]| {
            let (from, to, count) = (span[0], span[1], span[0].distance(span[1]).ceil().max(1.0));
            (0..=count as usize).map(move |step| from.lerp(to, step as f64 / count))
        };
        Layout {
            fence_heights: plan
                .fences
                .iter()
                .flat_map(|fence| fence.points.windows(2))
                .flat_map(metres)
                .map(height)
                .collect(),
            chimneys: chimneys.collect(),
            transforms: transforms.iter().map(convert::transform).collect(),
            doors: on_ground(&plan.doors),
            entrances: on_ground(&plan.entrances),
            look: self.look.clone(),
            plan,
        }
    }

    fn prop(&self, layout: &Layout, index: usize) -> Gd<Node3D> {
        let (prop, mut node) = (&layout.plan.pieces[index], StrewnPiece3D::new_alloc());
        // Settlements share their recipes, and so their meshes.
        let key = format!("{} {} {}", prop.piece, prop.seed, self.look.biome);
        let recipe = cache::get_or_make(key.as_str(), || {
            let mut recipe = StrewnProp::new_gd();
            let mut own = recipe.bind_mut();
            (own.piece, own.seed, own.biome) = (prop.piece.into(), prop.seed, self.look.biome.clone());
            drop(own);
            recipe
        });
        node.set("recipe", &recipe.to_variant());
        node.set("collision_layer", &self.look.collision_layer.to_variant());
        node.set_transform(layout.transforms[index]);
        node.upcast()
    }

    fn fence(&self, fence: &Fence) -> Gd<Node3D> {
        let (mut node, mut curve) = (StrewnFence3D::new_alloc().upcast::<Path3D>(), Curve3D::new_gd());
        fence.points.iter().for_each(|&at| curve.add_point(flat(at, 0.0)));
        node.set_curve(&curve);
        node.set("style", &fence.style.to_variant());
        node.set("seed", &(self.settings.seed as i64).to_variant());
        node.set("biome", &self.look.biome.to_variant());
        node.set("collision_layer", &self.look.collision_layer.to_variant());
        // The path starts from the hidden root under the settlement.
        let path = Gd::<Node>::try_from_instance_id(self.node).ok().zip(self.ground.0.node());
        let path = path.map(|(own, ground)| format!("../../{}", own.get_path_to(&ground))).unwrap_or_default();
        node.set("ground", &NodePath::from(&path).to_variant());
        node.upcast()
    }

    /// What is now shown, and the ground that it stands on.
    pub fn finish(self) -> (Option<Arc<Layout>>, (GroundSampler, Transform3D)) {
        (if let Phase::Adding(layout) = self.phase { Some(layout) } else { None }, self.ground)
    }
}
