//! The methods of `StrewnScatter3D` that remove and plant.

use godot::classes::RigidBody3D;
use godot::prelude::*;
use strewn_geometry::VariantState;
use strewn_macros::thread_guard;
use strewn_scatter::changes::{Editor, Planted};
use strewn_scatter::invalidation::ScatterState;
use strewn_scatter::loose_body::LooseBody;
use strewn_scatter::place::{PieceId, Placed, Placer, Question};

use super::StrewnScatter3D;
use crate::convert;
use crate::nodes::driver::Streaming;
use crate::nodes::registry;
use crate::scheduler::later_with;
use crate::upload::StrewnPiece;
use crate::upload::rigid_body::{self, Appearance};

#[thread_guard]
#[godot_api(secondary)]
impl StrewnScatter3D {
    /// Takes a piece out of the world, and says whether there was one. Only its rule's `remains` take its place. Queries know at
    /// once, and drawing and collision by the next frame.
    #[func]
    pub(super) fn remove_piece(&mut self, id: i64) -> bool {
        self.edit_piece("remove_piece", id, Placer::remove).is_some()
    }

    /// Undoes `remove_piece`, and says whether the piece is back. A planted piece must be planted again, unless its rule has
    /// `remains` or a `regrow_time`.
    #[func]
    fn restore_piece(&mut self, id: i64) -> bool {
        self.edit_piece("restore_piece", id, Placer::restore).is_some()
    }

    /// Adds a piece of the rule called `name` in `layer`, exactly at a global `transform`, whatever is there. It gives
    /// the new piece's id, or 0 after an error.
    #[func]
    fn plant_piece(
        &mut self,
        layer: GString,
        name: GString,
        transform: Transform3D,
        #[opt(default = 0)] variant: i64,
    ) -> i64 {
        let inverse = self.finished_queries().map_or(Ok(Transform3D::IDENTITY), |queries| queries.inverse());
        let inverse_origin = inverse.as_ref().ok().map(|&inverse| convert::vec3(inverse * transform.origin).as_dvec3());
        let inverse_origin = inverse_origin.filter(|at| at.is_finite());
        let plant = |placer: &mut Placer| {
            let local = inverse? * transform;
            if !local.is_finite() || !local.basis.determinant().is_normal() {
                return Err(format!("transform cannot be {local}: it must be finite, with a scale"));
            }
            let index = placer.find_variant(&layer.to_string(), &name.to_string(), variant)?;
            placer.plant(index, Planted::from_transform(&convert::affine(&local))?).map(Some)
        };
        let origin = inverse_origin.map(|at| Question::Height(glam::DVec2::new(at.x, at.z)));
        self.edit("plant_piece", origin, plant).map_or(0, |placed| placed.candidate.id.0 as i64)
    }

    /// Removes a piece, and gives it as a frozen RigidBody3D, or null if there is none. The body has the piece's meshes
    /// and tint, a fitting mass, and shapes that start above the ground. Its transform is global. Add it to the tree,
    /// and tween it or unfreeze it. An unfrozen tree topples. A piece that did not block is on no collision layer.
    #[func]
    fn take_piece(&mut self, id: i64) -> Option<Gd<RigidBody3D>> {
        let placed = self.edit_piece("take_piece", id, Placer::remove)?;
        let (transform, placer) = (self.queries().ok()?.global(&placed), self.placer()?.clone());
        let piece = placer.piece(&placed.candidate);
        let loose = LooseBody::new(piece, &placed, placer.terrain())
            .scaled(transform.basis.col_a().length() / placed.candidate.scale);
        let shown = piece.in_state(VariantState::meat(placed.meat));
        let mut upload = |piece| {
            let uploaded = StrewnPiece::shared(piece);
            self.taken_uploads.insert(piece, 0, uploaded.clone());
            uploaded
        };
        // A close-up has been built if a camera has been near such a tree.
        let (uploaded, close_up) = (upload(shown), shown.close_up().filter(|own| own.if_built().is_some()).map(upload));
        let given = placer.rule(&placed.candidate).material.and_then(|own| convert::object(own.id));
        let appearance = Appearance {
            tint: Vector4::from_array(placed.tint.extend(placed.meat.min(1.0)).to_array()),
            material_override: given.or_else(|| self.material_override.clone()),
            render_layers: self.render_layers.0,
        };
        let mut body = rigid_body::make(&uploaded.bind(), close_up.as_ref(), &loose, transform, &appearance);
        body.set_collision_layer(if piece.shapes().is_empty() { 0 } else { self.collision_layer.0 });
        body.set_collision_mask(self.collision_mask.0);
        Some(body)
    }
}

impl StrewnScatter3D {
    fn edit_piece(
        &mut self,
        method: &str,
        id: i64,
        change: fn(&mut Placer, PieceId) -> Option<Placed>,
    ) -> Option<Placed> {
        let id = PieceId(id as u64);
        registry::catch_up();
        if !self.node().is_inside_tree() {
            // Removing a piece that walls will clear does no harm.
            drop(self.read_detached_keep_outs());
        }
        self.edit(method, Some(Question::Piece(id)), |placer| Ok(change(placer, id)))
    }

    /// `change` gives the piece that it changed, if any. It may sample the ground that `question` needs. A failure is
    /// reported under the name of `method`.
    fn edit(
        &mut self,
        method: &str,
        question: Option<Question>,
        change: impl FnOnce(&mut Placer) -> Result<Option<Placed>, String>,
    ) -> Option<Placed> {
        let editor = Editor { author: self.author as u8, clock: self.clock, edits: Vec::new() };
        let changed = self.edit_state(question, |state| state.edit_piece(editor, change));
        self.conclude(method, changed)
    }

    /// Has the cells of the pieces that `change` edits rebuilt at once.
    pub(super) fn edit_state<T>(
        &mut self,
        question: Option<Question>,
        change: impl FnOnce(&mut ScatterState) -> Result<T, String>,
    ) -> Result<T, String> {
        let is_first = !self.state.has_edited_pieces();
        let changed = self.prepare_edit(question.as_ref()).and_then(|()| change(&mut self.state));
        self.publish();
        if is_first && self.state.has_edited_pieces() {
            // Before the next physics tick, and even in a pause.
            later_with::<Self>(self.node().instance_id(), |mut this| {
                let mut this = this.bind_mut();
                if this.driver.in_world {
                    this.catch_up();
                }
            });
        }
        changed
    }
}
