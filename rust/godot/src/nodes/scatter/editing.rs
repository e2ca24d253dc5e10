//! The methods of `StrewnScatter3D` that remove and plant, and the rebuilding of the cells that they touch.

use godot::classes::RigidBody3D;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_geometry::VariantState;
use strewn_geometry::names;
use strewn_scatter::changes::{Planted, VariantIndex};
use strewn_scatter::history::WorldChange;
use strewn_scatter::loose_body::LooseBody;
use strewn_scatter::place::{PieceId, Placed, Placer, Question};

use super::StrewnScatter3D;
use crate::convert;
use crate::nodes::driver::Streaming;
use crate::nodes::keep_out_registry;
use crate::scheduler::later_with;
use crate::upload::StrewnPiece;
use crate::upload::rigid_body::{self, Appearance};

#[godot_api(secondary)]
impl StrewnScatter3D {
    /// Takes a piece out of the world, and says whether there was one. Nothing grows in its place. Queries know at
    /// once, and drawing and collision by the next frame.
    #[func]
    fn remove_piece(&mut self, id: i64) -> bool {
        self.edit_piece("remove_piece", id, Placer::remove).is_some()
    }

    /// Undoes `remove_piece`, and says whether the piece is back. A planted piece must be planted again.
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
        let inverse = self.queries().map_or(Ok(Transform3D::IDENTITY), |queries| queries.inverse());
        let inverse_origin = inverse.as_ref().ok().map(|&inverse| convert::vec3(inverse * transform.origin).as_dvec3());
        let inverse_origin = inverse_origin.filter(|at| at.is_finite());
        let plant = |placer: &mut Placer| {
            let (index, planted) =
                planted(placer, [layer, name].map(|name| name.to_string()), inverse? * transform, variant)?;
            placer.plant(index, planted).map(Some)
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
        let (transform, placer) = (self.queries().ok()?.global(&placed), self.placer.as_ref()?);
        let piece = placer.piece(&placed.candidate);
        let loose = LooseBody::new(piece, &placed, placer.terrain())
            .scaled(transform.basis.col_a().length() / placed.candidate.scale);
        let shown = piece.in_state(VariantState::meat(placed.meat));
        let uploaded = StrewnPiece::shared(shown);
        self.taken_uploads.insert(shown, 0, uploaded.clone());
        let appearance = Appearance {
            tint: Vector4::from_array(placed.tint.extend(placed.meat.min(1.0)).to_array()),
            material_override: self.material_override.clone(),
            render_layers: self.render_layers.0,
        };
        let mut body = rigid_body::make(&uploaded.bind(), &loose, transform, &appearance);
        body.set_collision_layer(if piece.shapes().is_empty() { 0 } else { self.collision_layer.0 });
        body.set_collision_mask(self.collision_mask.0);
        Some(body)
    }
}

fn planted(
    placer: &Placer,
    [layer, name]: [String; 2],
    transform: Transform3D,
    variant: i64,
) -> Result<(VariantIndex, Planted), String> {
    let text = |error: names::UnknownName| error.to_string();
    let layer = names::find("layer", &layer, placer.layers().map(|own| own.name.as_str()).zip(0..)).map_err(text)?;
    let rules = &placer.layer(layer).rules;
    let rule = names::find("name", &name, rules.iter().map(|own| own.name.as_str()).zip(0..)).map_err(text)?;
    let variants = placer.layer(layer).rules[rule].variants.len();
    if !(0..variants as i64).contains(&variant) {
        return Err(format!("variant cannot be {variant}: the rule has {variants}"));
    }
    if !transform.is_finite() || !transform.basis.determinant().is_normal() {
        return Err(format!("transform cannot be {transform}: it must be finite, with a scale"));
    }
    let (scale, turn, origin) = convert::affine(&transform).to_scale_rotation_translation();
    if scale.min_element() < scale.max_element() * 0.99 {
        return Err(format!("its scale cannot be {scale}: it must be the same on each axis"));
    }
    let (origin, turn) = (origin.into(), turn.normalize().into());
    Ok((VariantIndex { layer, rule, variant: variant as usize }, Planted { origin, turn, scale: scale.x }))
}

impl StrewnScatter3D {
    fn edit_piece(
        &mut self,
        method: &str,
        id: i64,
        change: fn(&mut Placer, PieceId) -> Option<Placed>,
    ) -> Option<Placed> {
        let id = PieceId(id as u64);
        keep_out_registry::catch_up();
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
        let changed = self.ready_for(question.as_ref()).and_then(change);
        self.publish();
        let placed = self.conclude(method, changed)?;
        if self.dirty.pieces.is_empty() {
            // Before the next physics tick, and even in a pause.
            later_with::<Self>(self.node().instance_id(), |mut this| {
                let mut this = this.bind_mut();
                if this.driver.in_world {
                    this.catch_up();
                }
            });
        }
        self.dirty.pieces.push((self.placer.as_ref()?.layer(placed.candidate.layer).key, placed.candidate.at));
        self.dirty.tracks = true;
        self.history.push(WorldChange::Area(Rect::around(placed.candidate.at, 0.01)));
        Some(placed)
    }
}
