//! The methods of `StrewnScatter3D` for growing back, for clearing small plants, and for other players' edits.

use glam::Vec3Swizzles;
use godot::global::Error;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_macros::thread_guard;
use strewn_scatter::changes::Delta;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Placed, Question};

use super::StrewnScatter3D;
use crate::convert;

#[thread_guard]
#[godot_api(secondary)]
impl StrewnScatter3D {
    /// All that has been removed, restored and planted here since the last call, for other players' `apply_delta`. It is empty if
    /// there is nothing, or while `author` is 0.
    #[func]
    fn take_delta(&mut self) -> PackedByteArray {
        self.state.take_delta(self.world_seed as u64).map(|delta| delta.to_bytes().into()).unwrap_or_default()
    }

    /// Makes the edits that another player's `take_delta` gave. Deltas may come in any order, and more than once. Bytes that are
    /// damaged, or from other rules or another seed, are refused with an error, and nothing changes.
    #[func]
    fn apply_delta(&mut self, bytes: PackedByteArray) -> Error {
        let applied = match Delta::from_bytes(bytes.as_slice()) {
            _ if bytes.is_empty() => Ok(()),
            Ok(delta) => {
                self.edit_state(None, |state| state.apply_delta(&delta)).map_err(|why| (Error::ERR_INVALID_DATA, why))
            }
            Err(error) => Err((convert::error_code(&error), error.to_string())),
        };
        self.regrow();
        applied.err().map_or(Error::OK, |(code, why)| {
            godot_error!("StrewnScatter3D.apply_delta: the edits are refused, because {why}.");
            code
        })
    }

    /// Removes the leafy plants that do not block, within `radius` metres of a global `position`, and up to `height` metres tall.
    /// It gives their number.
    #[func]
    fn remove_plants(&mut self, position: Vector3, radius: f64, #[opt(default = 2.0)] height: f64) -> i64 {
        let ids = self.plants_near(position, radius, height as f32);
        self.conclude("remove_plants", ids).into_iter().filter(|&id| self.remove_piece(id)).count() as i64
    }
}

impl StrewnScatter3D {
    fn plants_near(&mut self, position: Vector3, radius: f64, height: f32) -> Result<Vec<i64>, String> {
        limits::SEARCH_RADIUS.check("radius", radius).map_err(|error| error.to_string())?;
        let queries = self.finished_queries()?;
        let (at, scale) = (queries.checked_local(position)?.xz(), crate::nodes::viewers::scale_of(&queries.transform));
        let (placer, radius) = (&queries.placer, radius / f64::from(scale));
        let answer = self.answer_now(placer, &Question::Pieces(Rect::around(at, radius), None), limits::QUERY_TILES)?;
        let is_cut = |Placed { candidate, .. }: &Placed| {
            let piece = placer.piece(candidate);
            let is_low = || piece.recipe().height() * candidate.scale * scale <= height;
            candidate.at.distance(at) < radius && candidate.radii.block == 0.0 && piece.recipe().is_leafy() && is_low()
        };
        let Answer::Pieces(near) = answer else { unreachable!("it answers what was asked") };
        Ok(near.into_iter().filter(is_cut).map(|own| own.candidate.id.0 as i64).collect())
    }

    /// Call when the clock has been set, or a delta has come.
    pub(super) fn regrow(&mut self) {
        self.update_placer();
        let (clock, is_shared) = (self.clock, self.author > 0);
        if self.placer().is_some_and(|placer| placer.due_to_regrow(clock).next().is_some()) {
            drop(self.edit_state(None, |state| {
                state.regrow(clock, is_shared);
                Ok(())
            }));
        }
    }
}
