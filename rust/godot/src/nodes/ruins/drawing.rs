//! Puts each view of a world on the rendering server: out of sight, a mesh at a time, and then all at once.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use strewn_geometry::Mesh;
use strewn_ruins::World;
use strewn_ruins::mesh::Part;
use strewn_ruins::stream::Relay;
use strewn_runtime::{Frame, JobHandle, OutOfTime, Priority, Task, Work};
use strewn_scatter::stream::LampPacer;

use super::streamer::{FrameContext, Viewers};
use crate::servers::meshes::{self, Held, Owned};
use crate::servers::{Anchor, LampWatch};

/// A new view is made when the eye has moved by this share of the detail distance.
const SLACK: f32 = 0.12;

/// A part's mesh reaches into its neighbours' cells, which may be coarser, by at most this many of its own voxels.
const OVERHANG: f32 = 4.0;

/// One mesh of a part.
struct Drawn {
    instance: Owned,
    _mesh: Held,
    triangles: usize,
}

impl Drawn {
    fn place(&self, anchor: &Anchor, material: Option<&Gd<Material>>) {
        let (mut server, instance) = (RenderingServer::singleton(), self.instance.0);
        server.instance_set_scenario(instance, anchor.scenario);
        server.instance_set_transform(instance, anchor.transform);
        server.instance_set_layer_mask(instance, anchor.render_layers);
        server.instance_geometry_set_material_override(instance, material.map_or(Rid::Invalid, |own| own.get_rid()));
    }

    fn show(&self, is_shown: bool) {
        RenderingServer::singleton().instance_set_visible(self.instance.0, is_shown);
    }
}

/// The cameras and the detail distance of a view.
type Aim = (Vec<Vec3>, f32);

#[derive(Default)]
pub struct Drawing {
    relay: Relay<Vec<Drawn>>,
    /// That of the latest view, whether it is shown yet or not.
    aim: Option<Aim>,
    choosing: Option<JobHandle<Vec<Part>>>,
    unordered: VecDeque<Part>,
    ordered: VecDeque<(Part, JobHandle<Vec<Mesh>>)>,
    /// The part that is being uploaded, with the meshes that are left, and those that are done.
    uploading: Option<(Part, Vec<Mesh>, Vec<Drawn>)>,

    hidden: Vec<Drawn>,
    material: Option<Gd<Material>>,
    /// The lamps that the latest view is split for.
    lamps: LampWatch,
    lamp_pacer: LampPacer,
    /// The lamps changed in this frame, so `settled` must come again.
    has_new_lamps: bool,
}

impl Drawing {
    fn each(&self) -> impl Iterator<Item = &Drawn> {
        self.relay.all().chain(self.uploading.iter().map(|(.., done)| done)).flatten()
    }

    pub fn clear(&mut self) {
        let Self { relay, uploading, mut hidden, material, .. } = std::mem::take(self);
        let all = relay.into_all().chain(uploading.map(|(.., done)| done)).flatten();
        hidden.extend(all.inspect(|drawn| drawn.show(false)));
        *self = Self { hidden, material, ..Self::default() };
    }

    pub fn follow(&self, anchor: &Anchor) {
        self.each().for_each(|drawn| drawn.place(anchor, self.material.as_ref()));
        self.relay.shown().flat_map(|(_, own)| own).for_each(|drawn| drawn.show(anchor.visible));
    }

    pub fn paint(&mut self, material: Option<Gd<Material>>, anchor: &Anchor) {
        if self.material != material {
            // The old one lives until nothing is drawn with it.
            let _old = std::mem::replace(&mut self.material, material);
            self.follow(anchor);
        }
    }

    /// The view to make next, if the last will not do. The first is coarse all over, so that something shows soon.
    fn next_aim(&self, viewers: &Viewers) -> Option<Aim> {
        viewers.eyes.first()?;
        let Some((last, distance)) = &self.aim else { return Some((Vec::new(), viewers.detail_distance)) };
        let is_near = |(last, eye): (&Vec3, &Vec3)| last.distance(*eye) < distance * SLACK;
        let will_do = *distance == viewers.detail_distance
            && last.len() == viewers.eyes.len()
            && last.iter().zip(&viewers.eyes).all(is_near);
        (!will_do).then(|| (viewers.eyes.clone(), viewers.detail_distance))
    }

    fn is_busy(&self) -> bool {
        self.choosing.is_some() || self.relay.is_busy()
    }

    pub fn is_settled(&self, viewers: &Viewers, anchor: &Anchor) -> bool {
        let is_outdated =
            || self.aim.is_some() && !self.lamp_pacer.is_resting() && self.lamps.is_outdated(anchor.into());
        !self.is_busy() && self.next_aim(viewers).is_none() && !self.has_new_lamps && !is_outdated()
    }

    /// Takes up any change to the lamps, and returns whether parts that are shown must be made again.
    fn follow_lamps(&mut self, world: &World, anchor: &Anchor) -> bool {
        let Some(old) = self.lamps.update(anchor.into()) else { return false };
        self.has_new_lamps = true;
        let changes = self.lamps.lamps().changes_since(&old);
        self.relay.invalidate(|&Part { chunk, .. }| {
            changes.affect(world.lattice.bounds(chunk).grown(world.lattice.voxel(chunk.level) * OVERHANG))
        })
    }

    /// Starts on a new view if the eye has moved, or else on the same view if the lamps have changed.
    fn start_view(&mut self, viewers: &Viewers, context: &mut FrameContext) {
        if let Some(aim) = self.next_aim(viewers) {
            let (eyes, distance) = aim.clone();
            self.follow_lamps(context.world, context.anchor);
            let world = context.world.clone();
            (self.aim, self.choosing) =
                (Some(aim), Some(context.jobs.submit(Priority::drawing(0), move |_| world.view(&eyes, distance))));
        } else if self.lamp_pacer.is_due(|| true) {
            let is_affected = self.follow_lamps(context.world, context.anchor);
            self.lamp_pacer.looked(self.has_new_lamps);
            if is_affected {
                let view: Vec<Part> = self.relay.shown().map(|(&part, _)| part).collect();
                self.unordered = self.relay.aim(&view).into();
            }
        }
    }

    pub fn update(&mut self, viewers: &Viewers, context: &mut FrameContext) -> Result<(), OutOfTime> {
        self.has_new_lamps = false;
        if !self.is_busy() {
            self.start_view(viewers, context);
        }
        if let Some(view) = self.choosing.as_ref().and_then(|job| context.take(job)) {
            (self.choosing, self.unordered) = (None, self.relay.aim(&view).into());
        }
        // Few are in hand at once, which bounds both this loop and the memory of meshes that wait.
        while let Some(part) = self.unordered.pop_front_if(|_| self.ordered.len() < 48) {
            let (world, lamps) = (context.world.clone(), self.lamps.lamps().clone());

            let job = context.jobs.submit(Priority::PIECE, move |_| {
                let meshes = world.mesh(&world.tape(), part, true).meshes(&world);
                meshes.into_iter().flat_map(|mesh| lamps.split_mesh(mesh)).collect()
            });
            self.ordered.push_back((part, job));
        }
        while self.upload(context)? {}
        if let Some(count) = self.relay.ready() {
            let gone = context.frame.spend(Work(Task::Show, count), || {
                let gone = self.relay.swap(|new| new.iter().for_each(|drawn| drawn.show(context.anchor.visible)));
                gone.into_iter().flatten().inspect(|drawn| drawn.show(false)).collect::<Vec<_>>()
            });
            self.hidden.extend(gone?);
        }
        Ok(())
    }

    /// Takes one step, and says whether there was one to take.
    fn upload(&mut self, context: &mut FrameContext) -> Result<bool, OutOfTime> {
        let Some((part, meshes, done)) = &mut self.uploading else {
            let Some(meshes) = self.ordered.front().and_then(|(_, job)| context.take(job)) else {
                return Ok(false);
            };
            self.uploading = self.ordered.pop_front().map(|(part, _)| (part, meshes, Vec::new()));
            return Ok(true);
        };
        if let Some(mesh) = meshes.last() {
            done.push(context.frame.spend(Work(Task::Mesh, mesh.positions.len()), || {
                let (held, mut server) = (meshes::surface(mesh, None), RenderingServer::singleton());
                let instance = Owned(server.instance_create());
                server.instance_set_base(instance.0, held.rid());
                let drawn = Drawn { instance, _mesh: held, triangles: mesh.triangles.len() };
                drawn.show(false);
                drawn.place(context.anchor, self.material.as_ref());
                drawn
            })?);
            context.jobs.discard(meshes.pop());
        } else {
            self.relay.deliver(*part, std::mem::take(done));
            self.uploading = None;
        }
        Ok(true)
    }

    /// Frees what is no longer shown.
    pub fn free(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        (0..self.hidden.len()).try_for_each(|_| frame.spend(Work(Task::Free, 0), || drop(self.hidden.pop())))
    }

    pub fn stats(&self, world: Option<&World>) -> VarDictionary {
        let (shown, mut levels) = (|| self.relay.shown().filter(|(_, own)| !own.is_empty()), BTreeMap::new());
        shown().for_each(|(part, _)| *levels.entry(part.chunk.level).or_insert(0) += 1);
        let mut voxels = VarDictionary::new();
        for (world, (level, count)) in world.iter().flat_map(|world| levels.iter().map(move |each| (world, each))) {
            voxels.set(world.lattice.voxel(*level), *count);
        }
        vdict! {
            "chunks" => shown().count() as i64,
            "meshes" => shown().map(|(_, own)| own.len() as i64).sum::<i64>(),
            "triangles" => shown().flat_map(|(_, own)| own).map(|drawn| drawn.triangles as i64).sum::<i64>(),
            "voxels" => &voxels,
        }
    }
}
