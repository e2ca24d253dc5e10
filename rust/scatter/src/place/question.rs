//! Questions about a placer whose ground may not have been read yet. Any thread can ask one.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use strewn_geometry::Rect;
use strewn_runtime::Cancel;

use super::rays::Stretch;
use super::{Area, Hit, PieceId, Placed, Placer, QueryTooLarge, Verdict};
use crate::rules::{Layer, Rule, bounding_radius};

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
    /// The same, with the pieces that do not block and that have a [name](Placer::is_named).
    Pick([DVec3; 2], String),
    /// The piece with a [name](Placer::is_named) whose pivot is nearest to a point, within a radius.
    Nearest(DVec3, f64, String),
    /// The first thing between two points, through any piece.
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
    /// Whether `name` is that of `rule` or of its `layer`, or is "*".
    pub fn is_named(name: &str, layer: &Layer, rule: &Rule) -> bool {
        name == "*" || layer.name == name || rule.name == name
    }

    fn named_in(&self, name: &str, rect: Rect, cancel: &Cancel) -> impl Iterator<Item = Placed> {
        let layers = self
            .layers()
            .enumerate()
            .filter(move |(_, layer)| layer.rules.iter().any(|rule| Self::is_named(name, layer, rule)));
        layers.flat_map(move |(index, layer)| {
            self.place(index, rect, cancel, |own| Self::is_named(name, layer, self.rule(own)))
        })
    }

    /// The bounding radius of the largest piece with that name that does not block.
    fn named_reach(&self, name: &str) -> f64 {
        let rules =
            self.layers().flat_map(|layer| layer.rules.iter().filter(move |rule| Self::is_named(name, layer, rule)));
        let radii = rules.flat_map(|rule| {
            let passable = rule.variants.iter().filter(|piece| piece.footprint.block_radius == 0.0);
            passable.map(|piece| bounding_radius(piece) * rule.scale[1].max(self.largest_planted_scale()))
        });
        radii.fold(0.0, f32::max).into()
    }

    fn with_margins(&self, rect: Rect) -> Rect {
        rect.grown(self.margins.iter().copied().fold(0.0, f64::max))
    }

    /// A rectangle that holds the pivot of every piece that the answer to `question` can depend on.
    pub fn area_of(&self, question: &Question) -> Rect {
        let with_overhang = |rect| self.blocking_round(rect).map(|(_, near)| near).fold(rect, Rect::union);
        match *question {
            Question::Pieces(rect, _) => rect,
            Question::Faces(area) => with_overhang(area.cover),
            Question::Ray([from, to]) => with_overhang(Rect::around(from.xz(), 0.0).union(Rect::around(to.xz(), 0.0))),
            Question::Pick(ends, ref name) => self.area_of(&Question::Ray(ends)).grown(self.named_reach(name)),
            _ => Rect::EVERYWHERE,
        }
    }

    /// Whether `question` takes only a few milliseconds.
    pub fn is_small(&self, question: &Question) -> bool {
        let slots = |rect: Rect| self.lattices.iter().map(|lattice| lattice.slots_in(rect)).sum::<f64>();
        match *question {
            Question::Ray([from, to]) | Question::Pick([from, to], _) => from.xz().distance(to.xz()) < SMALL_RAY,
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
                let planted = self.planted(id).map(|(_, planted)| Rect::around(planted.at(), 0.0));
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
            Question::Pick([from, to], ref name) => {
                let mut hit_in = |stretch: Stretch| {
                    let reach = self.named_reach(name);
                    need(under_blocking(stretch.rect).union(self.with_margins(stretch.rect.grown(reach))))?;
                    let named = self
                        .named_in(name, stretch.rect.grown(reach), cancel)
                        .filter(|own| own.candidate.radii.block == 0.0);
                    let hits = named
                        .filter_map(|placed| self.hit_on_bounds(placed, stretch))
                        .chain(self.hit_in(stretch, true));
                    Ok(hits.min_by(|a, b| a.at.distance(from).total_cmp(&b.at.distance(from))))
                };
                let mut stretches = Stretch::all(from, to).take_while(|_| !cancel.is_set());
                Answer::Ray(stretches.find_map(|stretch| hit_in(stretch).transpose()).transpose()?)
            }
            Question::Nearest(at, radius, ref name) => {
                let (rect, away) = (Rect::around(at.xz(), radius), |own: &Placed| own.origin.distance(at));
                need(self.with_margins(rect))?;
                let near = self.named_in(name, rect, cancel).filter(|own| away(own) <= radius);
                Answer::Piece(near.min_by(|a, b| away(a).total_cmp(&away(b))))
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
