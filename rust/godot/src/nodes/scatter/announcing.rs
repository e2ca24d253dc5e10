//! Emits `piece_neared` and `piece_left`.

use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Question};
use strewn_scatter::proximity::{AnnouncedPiece, ProximityEvent};

use super::StrewnScatter3D;
use crate::nodes::piece_clearing::while_attaching;

impl StrewnScatter3D {
    /// Emits the pending events with the node unborrowed, so that a handler may do anything.
    pub(super) fn announce(mut this: Gd<Self>) {
        if !this.bind().driver.in_world || this.bind_mut().driver.waits_for_solid_ground() {
            return;
        }
        // Events that handlers cause wait for the next frame.
        let most = this.bind().driver.servers.proximity.pending();
        for _ in 0..most {
            let Some(mut own) = this.is_instance_valid().then(|| this.bind_mut()).filter(|own| own.driver.in_world)
            else {
                return;
            };
            let (signal, argument) = match own.driver.servers.proximity.next_event() {
                None => return,
                Some(ProximityEvent::Left(id)) => ("piece_left", (id.0 as i64).to_variant()),
                Some(ProximityEvent::Entered(piece)) => {
                    // If the piece has been removed or changed meanwhile, the game never hears of it.
                    let Some(described) = own.describe_if_there(piece) else { continue };
                    own.driver.servers.proximity.confirm(piece);
                    ("piece_neared", described.to_variant())
                }
            };
            drop(own);
            while_attaching(|| _ = this.clone().upcast::<Node3D>().emit_signal(signal, &[argument]));
        }
    }

    fn describe_if_there(&mut self, piece: AnnouncedPiece) -> Option<VarDictionary> {
        let mut queries = self.queries().ok()?;
        let answer = self.answer_now(&queries.placer, &Question::Piece(piece.id), limits::QUERY_TILES);
        let Ok(Answer::Piece(Some(placed))) = answer else { return None };
        (AnnouncedPiece::new(&queries.placer, &placed) == piece).then(|| queries.describe(&placed))
    }

    /// Every near piece leaves as the node leaves the tree, and is announced again if the node comes back.
    pub(super) fn dismiss_pieces(&mut self) {
        self.driver.servers.proximity.restart();
        while let Some(id) = self.driver.servers.proximity.next_leave() {
            self.base_mut().emit_signal("piece_left", vslice![id.0 as i64]);
        }
    }
}
