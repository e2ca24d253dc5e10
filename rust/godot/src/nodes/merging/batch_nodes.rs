//! The nodes that draw one static batch. Its far mesh is always there, and its squares only while a camera is near.

use std::collections::VecDeque;

use glam::Affine3A;
use godot::classes::{GeometryInstance3D, MeshInstance3D};
use godot::prelude::*;
use strewn_geometry::{LazyPiece, Recipe};
use strewn_kits::prop::merged::{Merged, StaticBatch};
use strewn_runtime::{Frame, OutOfTime, Task, Work};

use super::SEEN_UNMERGED;
use crate::convert;
use crate::nodes::builder::{BuildError, Children, PieceJob};
use crate::nodes::splitting::{Group, Splitter};
use crate::nodes::viewers;
use crate::upload::StrewnPiece;

enum Squares {
    /// Any nodes that are left are hidden, and are being freed.
    Unloaded,
    /// The squares that have no nodes yet. The others are hidden.
    Loading(VecDeque<(Merged, PieceJob)>),
    Shown,
}

/// Scripts may free any node at any time, so each use checks first.
pub struct BatchNodes {
    batch: StaticBatch,
    far_job: Option<PieceJob>,
    far_mesh: Option<Gd<MeshInstance3D>>,
    squares: Squares,
    /// Siblings of the far mesh's root.
    square_roots: Vec<Gd<Node3D>>,
    splitter: Splitter,
}

fn start(merged: &Merged) -> PieceJob {
    let merged = merged.clone();
    PieceJob::start(move || Some(LazyPiece::new(merged)))
}

fn instantiate(merged: &Merged, piece: &StrewnPiece) -> Gd<Node3D> {
    let mut root = piece.instantiate_meshes();
    root.set_position(convert::vector3(merged.origin));
    root.set_meta(SEEN_UNMERGED, &false.to_variant());
    root
}

impl BatchNodes {
    pub fn new(batch: StaticBatch) -> Self {
        let (far_job, (far_mesh, square_roots, splitter)) = (Some(start(&batch.far)), Default::default());
        Self { batch, far_job, far_mesh, squares: Squares::Unloaded, square_roots, splitter }
    }

    pub fn add_far_mesh(&mut self, children: &mut Children, frame: &mut Frame) -> Result<(), BuildError> {
        if let Some(piece) = self.far_job.as_mut().map(|job| job.advance(frame)).transpose()?.flatten() {
            frame.spend(Work(Task::Nodes, 2), || {
                let root = instantiate(&self.batch.far, &piece.bind());
                self.far_mesh = root.try_get_node_as("Lod0");
                children.add(root);
            })?;
        }
        self.far_job = None;
        Ok(())
    }

    pub fn follows_lamps(&self) -> bool {
        !self.splitter.is_empty()
    }

    /// Loads or frees the squares, and returns Ok once there is nothing left to do.
    pub fn stream(&mut self, frame: &mut Frame) -> Result<(), BuildError> {
        let Some((far_mesh, parent)) = self.far_mesh_and_parent() else { return Ok(()) };
        let has_squares = !matches!(self.squares, Squares::Unloaded);
        let centre = far_mesh.get_global_transform() * far_mesh.get_custom_aabb().center();
        let cameras = viewers::drawn_cameras(&parent, far_mesh.get_layer_mask());
        let nearest = cameras.iter().map(|camera| camera.transform.origin.distance_to(centre)).reduce(f32::min);
        let needs_squares = nearest.map_or(has_squares, |distance| self.batch.needs_squares(distance, has_squares));
        if has_squares && !needs_squares {
            self.show(false, frame)?;
        }
        if let Squares::Unloaded = self.squares {
            self.free_squares(frame)?;
            if needs_squares {
                let jobs = || self.batch.squares.iter().map(|square| (square.clone(), start(square))).collect();
                self.squares = Squares::Loading(frame.spend(Work(Task::Submit, self.batch.squares.len()), jobs)?);
            }
        }
        self.add_squares(frame)?;
        let is_split = self.splitter.update(&parent, frame);
        if let Squares::Loading(_) = self.squares {
            is_split.then_some(()).ok_or(BuildError::Waiting)?;
            self.show(true, frame)?;
        }
        Ok(())
    }

    /// The far mesh, and the parent of all the roots. None if they are not in the tree.
    fn far_mesh_and_parent(&self) -> Option<(Gd<MeshInstance3D>, Gd<Node3D>)> {
        let far_mesh = self.far_mesh.as_ref().filter(|own| own.is_instance_valid() && own.is_inside_tree())?;
        let parent = far_mesh.get_parent()?.get_parent()?.try_cast().ok()?;
        Some((far_mesh.clone(), parent))
    }

    fn add_squares(&mut self, frame: &mut Frame) -> Result<(), BuildError> {
        loop {
            let Squares::Loading(jobs) = &mut self.squares else { return Ok(()) };
            let Some((square, job)) = jobs.front_mut() else { return Ok(()) };
            let root = job.advance(frame)?.map(|piece| {
                frame.spend(Work(Task::Nodes, 5), || hidden_square(square, &piece.bind(), &mut self.splitter))
            });
            let root = root.transpose()?;
            jobs.pop_front();
            root.into_iter().for_each(|root| self.add_square(root));
        }
    }

    fn add_square(&mut self, mut root: Gd<Node3D>) {
        self.square_roots.push(root.clone());
        let Some((far_mesh, mut parent)) = self.far_mesh_and_parent() else { return root.free() };
        root.set_visibility_parent(&format!("../{}", parent.get_path_to(&far_mesh)));
        parent.add_child(&root);
    }

    /// Has the squares take over from the far mesh near by, or has it drawn at every distance.
    fn show(&mut self, has_squares: bool, frame: &mut Frame) -> Result<(), OutOfTime> {
        frame.spend(Work(Task::Show, self.square_roots.len() * 4), || {
            self.squares = if has_squares { Squares::Shown } else { Squares::Unloaded };
            for root in self.square_roots.iter_mut().filter(|root| root.is_instance_valid()) {
                root.set_visible(has_squares);
            }
            if let Some(far_mesh) = self.far_mesh.as_mut().filter(|own| own.is_instance_valid()) {
                far_mesh.set_visibility_range_begin(if has_squares { self.batch.far.start() } else { 0.0 });
            }
        })
    }

    fn free_squares(&mut self, frame: &mut Frame) -> Result<(), OutOfTime> {
        while let Some(root) = self.square_roots.last() {
            frame.spend(Work(Task::Free, 16), || {
                self.splitter.remove(root.instance_id_unchecked());
                root.is_instance_valid().then(|| root.clone().free());
            })?;
            self.square_roots.pop();
        }
        Ok(())
    }
}

/// The nodes for `square`, which `splitter` keeps split by their lamps.
fn hidden_square(square: &Merged, piece: &StrewnPiece, splitter: &mut Splitter) -> Gd<Node3D> {
    let mut root = instantiate(square, piece);
    root.hide();
    splitter.insert(root.instance_id(), || {
        let lods: Vec<Gd<GeometryInstance3D>> = root.get_children().iter_shared().map(Gd::cast).collect();
        let (place, square) = (Affine3A::from_translation(square.origin), square.clone());
        let make = move || square.build().levels.into_iter().map(|level| level.mesh).collect();
        Some(Group::of_meshes(lods, place, convert::bounds(piece.bounds), make))
    });
    root
}
