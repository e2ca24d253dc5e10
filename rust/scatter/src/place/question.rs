//! Questions about a placer whose ground may not have been read yet. Any thread can ask one.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::rays::Stretch;
use super::{Area, Hit, PieceId, Placed, Placer, QueryTooLarge, Verdict};
use crate::rules::Layer;

/// The level length in metres, and the number of slots, up to which a query is small.
const SMALL_RAY: f64 = 2000.0;
const SMALL_SLOTS: f64 = 50_000.0;

/// What can be asked.
#[derive(Clone, Debug)]
pub enum Question {
    /// The piece with an id.
    Piece(PieceId),
    /// The pieces in a rectangle, of the layers with a name or of all.
    Pieces(Rect, Option<String>),
    /// The triangles of what blocks in an area.
    Faces(Area),
    /// The first thing between two points.
    Ray([DVec3; 2]),
    /// The same, through any piece.
    Ground([DVec3; 2]),
    /// The height of the ground at a place.
    Height(DVec2),
    /// The same, with all the ground in a rectangle read.
    HeightAmid(DVec2, Rect),
    /// What each layer did nearest to a place.
    Why(DVec2),
}

/// What each [`Question`] gives.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each is named after its question")]
pub enum Answer {
    Piece(Option<Placed>),
    Pieces(Vec<Placed>),
    Faces(Vec<[Vec3; 3]>),
    Ray(Option<Hit>),
    Height(Option<f32>),
    Why(Vec<Verdict>),
}

/// Why there is no answer.
#[derive(Debug)]
pub enum Refusal<E> {
    /// Too much was asked.
    TooLarge(QueryTooLarge),
    /// What the reader of the ground said.
    Unread(E),
}

impl Placer {
    /// A rectangle that holds the pivot of every piece that the answer to `question` can depend on.
    pub fn area_of(&self, question: &Question) -> Rect {
        let with_overhang = |rect| self.blocking_round(rect).map(|(_, near)| near).fold(rect, Rect::union);
        match *question {
            Question::Pieces(rect, _) => rect,
            Question::Faces(area) => with_overhang(area.cover),
            Question::Ray([from, to]) => with_overhang(Rect::around(from.xz(), 0.0).union(Rect::around(to.xz(), 0.0))),
            _ => Rect::EVERYWHERE,
        }
    }

    /// Whether `question` takes only a few milliseconds.
    pub fn is_small(&self, question: &Question) -> bool {
        let slots = |rect: Rect| self.lattices.iter().map(|lattice| lattice.slots_in(rect)).sum::<f64>();
        match *question {
            Question::Ray([from, to]) => from.xz().distance(to.xz()) < SMALL_RAY,
            _ => slots(self.area_of(question)) < SMALL_SLOTS,
        }
    }
    /// Calls `read` with any ground that it needs and that has not been supplied, and then answers.
    ///
    /// After `cancel` the answer is incomplete.
    pub fn answer<E>(
        &self,
        question: &Question,
        cancel: &Cancel,
        mut read: impl FnMut(Rect) -> Result<(), E>,
    ) -> Result<Answer, Refusal<E>> {
        let mut need = |rect| if self.terrain().is_read(rect) { Ok(()) } else { read(rect).map_err(Refusal::Unread) };
        let under_blocking = |rect: Rect| {
            let own = self.blocking_round(rect).map(|(layer, near)| near.grown(self.margin(layer)));
            own.fold(rect.grown(self.terrain().step().max_element() * 2.0), Rect::union)
        };
        Ok(match *question {
            Question::Piece(id) => {
                let planted = self.changes.planted(id).map(|(_, planted)| Rect::around(planted.at(), 0.0));
                let scattered = self.home_of(id).map(|(layer, home)| home.grown(self.margin(layer)));
                planted.or(scattered).map(need).transpose()?;
                Answer::Piece(self.find(id))
            }
            Question::Pieces(rect, ref name) => {
                let wanted = |layer: &Layer| name.as_ref().is_none_or(|name| layer.name == *name);
                self.check_slots(rect, |lattice| wanted(&lattice.layer)).map_err(Refusal::TooLarge)?;
                let layers = self.layers().enumerate().filter(|(_, layer)| wanted(layer));
                need(rect.grown(layers.map(|(layer, _)| self.margin(layer)).fold(0.0, f64::max)))?;
                Answer::Pieces(self.query_unless(cancel, rect, wanted).map_err(Refusal::TooLarge)?)
            }
            Question::Faces(area) => {
                self.check_slots(area.cover, |lattice| lattice.widest.block > 0.0).map_err(Refusal::TooLarge)?;
                need(under_blocking(area.cover))?;
                Answer::Faces(self.blocking_faces(area).map_err(Refusal::TooLarge)?)
            }
            Question::Ray([from, to]) | Question::Ground([from, to]) => {
                let pieces = matches!(question, Question::Ray(_));
                let stretches = Stretch::all(from, to).take_while(|_| !cancel.is_set());
                let mut hits =
                    stretches.map(|stretch| need(under_blocking(stretch.rect)).map(|()| self.hit_in(stretch, pieces)));
                Answer::Ray(hits.find_map(Result::transpose).transpose()?)
            }
            Question::Height(at) => {
                need(Rect::around(at, 0.0))?;
                Answer::Height(self.terrain().height(at))
            }
            Question::HeightAmid(at, rect) => {
                need(rect)?;
                Answer::Height(self.terrain().height(at))
            }
            Question::Why(at) => {
                let verdicts = (0..self.lattices.len()).map(|layer| self.explain(layer, at, &mut need));
                Answer::Why(verdicts.collect::<Result<_, _>>()?)
            }
        })
    }
}
