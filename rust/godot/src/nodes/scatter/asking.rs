//! The methods of `StrewnScatter3D` that ask about pieces. Any thread may call those that block.

use std::cell::RefCell;

use godot::prelude::*;
use strewn_macros::thread_guard;
use strewn_runtime::Cancel;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Placer, Question, Refusal};

use super::StrewnScatter3D;
use super::queries::{Queries, Request};
use super::threads::SharedWorld;
use crate::nodes::driver::Streaming;
use crate::nodes::{place_of, registry};
use crate::resources::Watch;
use crate::servers::piece_at_hit;

#[thread_guard]
#[godot_api(secondary)]
impl StrewnScatter3D {
    /// The pieces whose pivots are over a global rectangle of X and Z, streamed or not, as `get_piece` gives them.
    /// With a `layer` name, only that layer's. It blocks, and refuses more than 8 million slots or a million pieces.
    #[any_thread]
    #[func(gd_self)]
    pub fn get_pieces_in_rect(
        this: Gd<Self>,
        rect: Rect2,
        #[opt(default = "")] layer: GString,
    ) -> Array<VarDictionary> {
        Self::ask(this, "get_pieces_in_rect", Request::Pieces(rect, layer.to_string()))
    }

    /// The piece with that id, or an empty dictionary. It has `id`, `layer` and `name` (its layer's and rule's),
    /// `variant`, `member` (of a group), `transform` (global), `blocking`, `radius` (of the circle round the ground that it blocks), and `meat`
    /// (the stage that the terrain gives it, from 0 to 3).
    #[any_thread]
    #[func(gd_self)]
    fn get_piece(this: Gd<Self>, id: i64) -> VarDictionary {
        Self::ask(this, "get_piece", Request::Piece(id))
    }

    /// The piece that a ray or a body hit, from the hit's `rid` and `shape`, or an empty dictionary.
    #[any_thread]
    #[func(gd_self)]
    fn get_piece_at_hit(this: Gd<Self>, body: Rid, shape: i64) -> VarDictionary {
        let id = usize::try_from(shape).ok().and_then(|shape| piece_at_hit(this.instance_id_unchecked(), body, shape));
        id.map(|id| Self::get_piece(this, id.0 as i64)).unwrap_or_default()
    }

    /// Casts a ray of up to 20 km between two global points, against the terrain and the pieces that block, solid now
    /// or not. It gives `position`, `normal` and `piece`, which is empty for the ground, or an empty dictionary. It `also` hits the
    /// pieces that do not block of the rule or the layer with that name, or with "*", of all.
    #[any_thread]
    #[func(gd_self)]
    fn cast_ray(this: Gd<Self>, from: Vector3, to: Vector3, #[opt(default = "")] also: GString) -> VarDictionary {
        Self::ask(this, "cast_ray", Request::Ray([from, to], also.to_string()))
    }

    /// The piece whose pivot is nearest to a global `position`, within `radius` metres, whether or not it blocks. With a `name`, it
    /// is of the rule or the layer with that name. It gives what `get_piece` does.
    #[any_thread]
    #[func(gd_self)]
    fn get_nearest_piece(
        this: Gd<Self>,
        position: Vector3,
        radius: f64,
        #[opt(default = "*")] name: GString,
    ) -> VarDictionary {
        Self::ask(this, "get_nearest_piece", Request::Nearest(position, radius, name.to_string()))
    }

    /// The triangles of the collision of every piece that reaches into a global rectangle of X and Z, solid now or
    /// not. To bake navigation round them, give them to `NavigationMeshSourceGeometryData3D.add_faces`.
    #[any_thread]
    #[func(gd_self)]
    fn get_blocking_faces(this: Gd<Self>, rect: Rect2) -> PackedVector3Array {
        Self::ask(this, "get_blocking_faces", Request::Faces(rect))
    }

    /// `get_pieces_in_rect` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn get_pieces_in_rect_async(&mut self, rect: Rect2, #[opt(default = "")] layer: GString) -> Signal {
        self.ask_later("get_pieces_in_rect_async", Request::Pieces(rect, layer.to_string()))
    }

    /// `cast_ray` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn cast_ray_async(&mut self, from: Vector3, to: Vector3, #[opt(default = "")] also: GString) -> Signal {
        self.ask_later("cast_ray_async", Request::Ray([from, to], also.to_string()))
    }

    /// `get_blocking_faces` without blocking: await the signal that it gives. The answer is null after an error.
    #[func]
    fn get_blocking_faces_async(&mut self, rect: Rect2) -> Signal {
        self.ask_later("get_blocking_faces_async", Request::Faces(rect))
    }

    /// Why each layer has a piece at a global `position`, or has none at its nearest site. Each entry has `layer`,
    /// `position`, `outcome` (a word), `reason` (a sentence), `piece` and `rules`. Each of those has `name`, `weight`,
    /// `roll` (it claims the site if this is under its weight) and `hindrance` (what lowers its weight most).
    #[any_thread]
    #[func(gd_self)]
    pub fn explain(this: Gd<Self>, position: Vector3) -> Array<VarDictionary> {
        Self::ask(this, "explain", Request::Why(position))
    }

    /// The height of its terrain at an X and Z, all in the node's own space, or NAN where there is no ground. It works
    /// for every kind of terrain, and blocks to read any that it needs.
    #[any_thread]
    #[func(gd_self)]
    fn get_ground_height(this: Gd<Self>, position: Vector2) -> f64 {
        let height: Variant = Self::ask(this, "get_ground_height", Request::Height(position));
        height.try_to().unwrap_or(f64::NAN)
    }

    /// The value, from 0 to 1, of the biome or map called `name` at an X and Z in the node's own space. It is what rules read there.
    /// An unknown name is an error, and gives 0.
    #[any_thread]
    #[func(gd_self)]
    fn get_map_value(this: Gd<Self>, name: GString, position: Vector2) -> f64 {
        Self::ask(this, "get_map_value", Request::MapValue(name.to_string(), position))
    }

    /// Where its terrain may have ground, in the node's own X and Z. It waits for a landscape, and is empty if the terrain or the rules cannot be used.
    #[any_thread]
    #[func(gd_self)]
    fn get_terrain_rect(mut this: Gd<Self>) -> Rect2 {
        let queries = SharedWorld::for_this_thread(&this)
            .map_or_else(|| this.bind_mut().finished_queries(), |shared| shared.queries());
        queries.map(|queries| crate::convert::rect2(queries.placer.terrain().layout().area)).unwrap_or_default()
    }

    /// Why this thread's last query or edit that blocks failed, or "" if it did not. An empty answer is true only if this is "".
    #[any_thread]
    #[func(gd_self)]
    fn get_query_error(this: Gd<Self>) -> GString {
        match SharedWorld::for_this_thread(&this) {
            Some(_) => THREAD_ERROR.with_borrow(|error| error.into()),
            None => this.bind().query_error.clone(),
        }
    }
}

thread_local!(static THREAD_ERROR: RefCell<String> = const { RefCell::new(String::new()) });

fn report<T: Default>(method: &str, outcome: Result<T, String>) -> T {
    outcome.map_err(|error| godot_error!("StrewnScatter3D.{method}: {error}.")).unwrap_or_default()
}

/// [`StrewnScatter3D::conclude`], for a call from another thread.
pub(super) fn conclude_on_thread<T: Default>(method: &str, outcome: Result<T, String>) -> T {
    THREAD_ERROR.set(outcome.as_ref().err().cloned().unwrap_or_default());
    report(method, outcome)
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

    /// Blocks while the terrain is being built.
    fn wait_for_terrain(&mut self) {
        self.update_placer();
        self.finish_terrain();
    }

    /// [`Self::queries`], once the terrain has been built.
    pub(super) fn finished_queries(&mut self) -> Result<Queries, String> {
        self.wait_for_terrain();
        self.queries()
    }

    pub(super) fn queries_as_read(&self) -> Result<Queries, String> {
        let placer = self.placer().cloned().ok_or_else(|| {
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

    /// Reads the ground that `question` needs, before an edit. The placer must not be updated again until that edit is made,
    /// or ground that the terrain's script has just invalidated would be unread.
    pub(super) fn prepare_edit(&mut self, question: Option<&Question>) -> Result<(), String> {
        let placer = self.finished_queries()?.placer;
        if let Some(question) = question.filter(|_| placer.terrain().is_supplied()) {
            self.answer_now(&placer, question, limits::QUERY_TILES)?;
        }
        self.shared.withdraw();
        Ok(())
    }

    /// A failure is reported under the name of `method`, and gives an empty answer.
    pub(super) fn conclude<T: Default>(&mut self, method: &str, outcome: Result<T, String>) -> T {
        self.query_error = outcome.as_ref().err().map(GString::from).unwrap_or_default();
        report(method, outcome)
    }

    /// [`Self::queries`], with every edit that `request` can depend on, even those that Godot has not signalled yet.
    pub(super) fn current_queries(&mut self, request: &Request) -> Result<Queries, String> {
        if !self.node().is_inside_tree() {
            let node = self.node();
            self.driver.terrain.read_detached_earthworks(&node);
        }
        if request.is_about_pieces() {
            Watch::recheck_arrays();
            if !self.node().is_inside_tree() {
                self.update_placer();
                self.read_detached_keep_outs()?;
            }
        }
        self.queries()
    }

    pub(super) fn try_ask(&mut self, request: Request) -> Result<Variant, String> {
        self.wait_for_terrain();
        let queries = self.current_queries(&request)?;
        let answer = self.answer_now(&queries.placer, &queries.question(&request)?, limits::QUERY_TILES)?;
        Ok(queries.convert(request, answer).finish())
    }

    fn ask<T: Default + FromGodot>(mut this: Gd<Self>, method: &str, request: Request) -> T {
        if let Some(shared) = SharedWorld::for_this_thread(&this) {
            return conclude_on_thread(method, shared.ask(request).map(|answer| answer.to()));
        }
        registry::catch_up();
        let mut this = this.bind_mut();
        let answer = this.try_ask(request).map(|answer| answer.to());
        this.conclude(method, answer)
    }
}
