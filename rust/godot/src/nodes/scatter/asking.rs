//! The methods of `StrewnScatter3D` that ask about pieces, and the signals that tell of them.

use godot::prelude::*;
use strewn_scatter::place::PieceId;

use super::StrewnScatter3D;
use super::queries::Queries;
use crate::nodes::keep_out;

#[godot_api(secondary)]
impl StrewnScatter3D {
    /// The pieces whose pivots are over a global rectangle of X and Z, streamed or not, as `get_piece` gives them.
    /// With a `layer` name, only that layer's. It blocks, and refuses more than 8 million slots or a million pieces.
    #[func]
    fn get_pieces_in_rect(&mut self, rect: Rect2, #[opt(default = "")] layer: GString) -> Array<VarDictionary> {
        keep_out::catch_up();
        self.ask("get_pieces_in_rect", |queries| queries.in_rect(rect, &layer.to_string()))
    }

    /// The piece with that id, or an empty dictionary. It has `id`, `layer` and `name` (its layer's and rule's),
    /// `variant`, `transform` (global), `blocking`, `radius` (of the circle round the ground that it blocks), and `meat`
    /// (the stage that the terrain gives it, from 0 to 3).
    #[func]
    fn get_piece(&mut self, id: i64) -> VarDictionary {
        self.ask("get_piece", |queries| Ok(queries.piece(PieceId(id as u64)).unwrap_or_default()))
    }

    /// The piece that a ray or a body hit, from the hit's `rid` and `shape`, or an empty dictionary.
    #[func]
    fn get_piece_at_hit(&mut self, body: Rid, shape: i64) -> VarDictionary {
        let id = usize::try_from(shape).ok().and_then(|shape| self.driver.servers.bodies.piece_at(body, shape));
        id.map(|id| self.get_piece(id.0 as i64)).unwrap_or_default()
    }

    /// Casts a ray of up to 20 km between two global points, against the terrain and the pieces that block, solid now
    /// or not. It gives `position`, `normal` and `piece`, which is empty for the ground, or an empty dictionary.
    #[func]
    fn cast_ray(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        keep_out::catch_up();
        self.ask("cast_ray", |queries| queries.cast(from, to))
    }

    /// The triangles of the collision of every piece that may reach into a global rectangle of X and Z, solid now or
    /// not. To bake navigation round them, give them to `NavigationMeshSourceGeometryData3D.add_faces`.
    #[func]
    fn get_blocking_faces(&mut self, rect: Rect2) -> PackedVector3Array {
        keep_out::catch_up();
        self.ask("get_blocking_faces", |queries| queries.blocking_faces(rect))
    }
}

/// Why a method that needs the world has none.
pub(super) const NO_WORLD: &str =
    "there is no world to ask, since the terrain or the rules are missing or cannot be used";

impl StrewnScatter3D {
    /// A failure is reported under the name of `method`, and gives an empty answer.
    pub(super) fn ask<T: Default>(&mut self, method: &str, ask: impl FnOnce(&mut Queries) -> Result<T, String>) -> T {
        let answer = self.queries().ok_or_else(|| NO_WORLD.to_owned()).and_then(|mut queries| ask(&mut queries));
        answer.map_err(|error| godot_error!("StrewnScatter3D.{method}: {error}.")).unwrap_or_default()
    }

    /// Emits what there is to tell, with the node unborrowed, so that a handler may do anything.
    pub(super) fn announce(mut this: Gd<Self>) {
        // What handlers bring about waits for the next frame.
        let most = this.bind().driver.servers.roll.most_news();
        for _ in 0..most {
            if !this.is_instance_valid() {
                return;
            }
            let Some((id, is_near)) = this.bind_mut().driver.servers.roll.next_news() else { return };
            let piece = is_near.then(|| this.bind_mut().queries()?.piece(id)).flatten();
            let mut node = this.clone().upcast::<Node3D>();
            match piece {
                Some(piece) => drop(node.emit_signal("piece_neared", vslice![piece])),
                // It has been removed meanwhile, so the game never hears of it.
                None if is_near => this.bind_mut().driver.servers.roll.untell(id),
                None => drop(node.emit_signal("piece_left", vslice![id.0 as i64])),
            }
        }
    }
}
