//! The methods of `StrewnScatter3D` that ask about pieces, and the signals that tell of them.

use std::sync::Arc;

use godot::prelude::*;
use strewn_runtime::Cancel;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Placer, Question, Refusal};

use super::StrewnScatter3D;
use super::queries::{Asked, Queries};
use crate::nodes::driver::Streaming;
use crate::nodes::piece_clearing::while_attaching;
use crate::nodes::{keep_out_registry, place_of};

#[godot_api(secondary)]
impl StrewnScatter3D {
    /// The pieces whose pivots are over a global rectangle of X and Z, streamed or not, as `get_piece` gives them.
    /// With a `layer` name, only that layer's. It blocks, and refuses more than 8 million slots or a million pieces.
    #[func]
    fn get_pieces_in_rect(&mut self, rect: Rect2, #[opt(default = "")] layer: GString) -> Array<VarDictionary> {
        keep_out_registry::catch_up();
        self.ask("get_pieces_in_rect", Asked::Pieces(rect, layer.to_string()))
    }

    /// The piece with that id, or an empty dictionary. It has `id`, `layer` and `name` (its layer's and rule's),
    /// `variant`, `member` (of a group), `transform` (global), `blocking`, `radius` (of the circle round the ground that it blocks), and `meat`
    /// (the stage that the terrain gives it, from 0 to 3).
    #[func]
    fn get_piece(&mut self, id: i64) -> VarDictionary {
        keep_out_registry::catch_up();
        self.ask("get_piece", Asked::Piece(id))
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
        keep_out_registry::catch_up();
        self.ask("cast_ray", Asked::Ray([from, to]))
    }

    /// The triangles of the collision of every piece that reaches into a global rectangle of X and Z, solid now or
    /// not. To bake navigation round them, give them to `NavigationMeshSourceGeometryData3D.add_faces`.
    #[func]
    fn get_blocking_faces(&mut self, rect: Rect2) -> PackedVector3Array {
        keep_out_registry::catch_up();
        self.ask("get_blocking_faces", Asked::Faces(rect))
    }

    /// `get_pieces_in_rect` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn get_pieces_in_rect_async(&mut self, rect: Rect2, #[opt(default = "")] layer: GString) -> Signal {
        self.ask_later("get_pieces_in_rect_async", Asked::Pieces(rect, layer.to_string()))
    }

    /// `cast_ray` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn cast_ray_async(&mut self, from: Vector3, to: Vector3) -> Signal {
        self.ask_later("cast_ray_async", Asked::Ray([from, to]))
    }

    /// `get_blocking_faces` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn get_blocking_faces_async(&mut self, rect: Rect2) -> Signal {
        self.ask_later("get_blocking_faces_async", Asked::Faces(rect))
    }

    /// Why each layer has a piece at a global `position`, or has none at its nearest site. Each entry has `layer`,
    /// `position`, `outcome` (a word), `reason` (a sentence), `piece` and `rules`. Each of those has `name`, `weight`,
    /// `roll` (it claims the site if this is under its weight) and `hindrance` (what lowers its weight most).
    #[func]
    pub fn explain(&mut self, position: Vector3) -> Array<VarDictionary> {
        keep_out_registry::catch_up();
        self.ask("explain", Asked::Why(position))
    }

    /// The height of its terrain at an X and Z, all in the node's own space, or NAN where there is no ground. It works
    /// for every kind of terrain, and blocks to read any that it needs.
    #[func]
    fn get_ground_height(&mut self, position: Vector2) -> f64 {
        let height = if position.is_finite() { self.try_ask(Asked::Height(position)) } else { Ok(f64::NAN) };
        self.conclude("get_ground_height", height.map(Some)).unwrap_or(f64::NAN)
    }

    /// Where its terrain may have ground, in the node's own X and Z. It is empty until the terrain and rules can be used.
    #[func]
    fn get_terrain_rect(&mut self) -> Rect2 {
        self.queries().map(|queries| crate::convert::rect2(queries.placer.terrain().layout().area)).unwrap_or_default()
    }

    /// Why the last query or edit that blocks failed, or "" if it did not. An empty answer is true only if this is "".
    #[func]
    fn get_query_error(&self) -> GString {
        self.query_error.clone()
    }
}

pub(super) fn refusal_text(refusal: Refusal<String>) -> String {
    match refusal {
        Refusal::TooLarge(error) => error.to_string(),
        Refusal::Unread(why) => format!("the ground cannot be read: {why}"),
    }
}

impl StrewnScatter3D {
    pub(super) fn queries(&mut self) -> Result<Queries, String> {
        self.update_placer();
        self.queries_as_read()
    }

    pub(super) fn queries_as_read(&self) -> Result<Queries, String> {
        let placer = self.placer.clone().ok_or_else(|| {
            let why = self.driver.terrain.trouble().unwrap_or("its rules or its maps cannot be used");
            format!("there is no world to ask: {}", why.trim_end_matches('.'))
        })?;
        Ok(Queries::new(placer, place_of(&self.node())))
    }

    /// Blocks, and reads whatever ground the question needs.
    pub(super) fn answer_now(&mut self, placer: &Placer, question: &Question, tiles: usize) -> Result<Answer, String> {
        let mut reader = self.driver.terrain.reader().map(|reader| reader.up_to(tiles));
        // The terrain's script may call this node.
        let _unborrowed = reader.is_some().then(|| self.base_mut());
        let read = |rect| reader.as_mut().ok_or("only the main thread can read it")?.read_now(rect);
        placer.answer(question, &Cancel::default(), read).map_err(refusal_text)
    }

    /// The placer, for editing, with the ground that `question` needs.
    pub(super) fn ready_for(&mut self, question: Option<&Question>) -> Result<&mut Placer, String> {
        let placer = self.queries()?.placer;
        if let Some(question) = question.filter(|_| placer.terrain().is_supplied()) {
            self.answer_now(&placer, question, limits::QUERY_TILES)?;
        }
        drop(placer);
        // It is not updated again, or what the terrain's script has just invalidated would be unread.
        self.placer.as_mut().map(Arc::make_mut).ok_or_else(|| "its rules have been taken away".into())
    }

    /// A failure is reported under the name of `method`, and gives an empty answer.
    pub(super) fn conclude<T: Default>(&mut self, method: &str, outcome: Result<T, String>) -> T {
        self.query_error = outcome.as_ref().err().map(GString::from).unwrap_or_default();
        outcome.map_err(|error| godot_error!("StrewnScatter3D.{method}: {error}.")).unwrap_or_default()
    }

    fn try_ask<T: FromGodot>(&mut self, asked: Asked) -> Result<T, String> {
        if !self.node().is_inside_tree() && !matches!(asked, Asked::Height(_)) {
            self.read_detached_keep_outs()?;
        }
        let queries = self.queries()?;
        let answer = self.answer_now(&queries.placer, &queries.question(&asked)?, limits::QUERY_TILES)?;
        Ok(queries.tell(asked, answer).advance(usize::MAX).expect("it had no limit").to())
    }

    fn ask<T: Default + FromGodot>(&mut self, method: &str, asked: Asked) -> T {
        let answer = self.try_ask(asked);
        self.conclude(method, answer)
    }

    /// Emits what there is to tell, with the node unborrowed, so that a handler may do anything.
    pub(super) fn announce(mut this: Gd<Self>) {
        if this.bind_mut().driver.waits_for_solid_ground() {
            return;
        }
        // What handlers bring about waits for the next frame.
        let most = this.bind().driver.servers.roll.most_news();
        for _ in 0..most {
            if !this.is_instance_valid() {
                return;
            }
            let Some((id, is_near)) = this.bind_mut().driver.servers.roll.next_news() else { return };
            let piece =
                is_near.then(|| this.bind_mut().try_ask::<VarDictionary>(Asked::Piece(id.0 as i64)).ok()).flatten();
            let piece = piece.filter(|piece| !piece.is_empty());
            let mut node = this.clone().upcast::<Node3D>();
            match piece {
                Some(piece) => while_attaching(|| _ = node.emit_signal("piece_neared", vslice![piece])),
                // It has been removed meanwhile, so the game never hears of it.
                None if is_near => this.bind_mut().driver.servers.roll.untell(id),
                None => drop(node.emit_signal("piece_left", vslice![id.0 as i64])),
            }
        }
    }
}
