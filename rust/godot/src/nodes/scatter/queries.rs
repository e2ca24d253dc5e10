//! Turns a game's questions, which are global, into a placer's, and the answers into Godot's types.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Area, PieceId, Placed, Placer, Question};

use crate::convert;
use crate::nodes::viewers::scale_of;

/// What a game has asked for.
#[derive(Clone)]
pub enum Request {
    Piece(i64),
    /// An empty name is every layer.
    Pieces(Rect2, String),
    Faces(Rect2),
    /// With the name of the pieces that it hits although they do not block.
    Ray([Vector3; 2], String),
    Nearest(Vector3, f64, String),
    Height(Vector2),
    MapValue(String, Vector2),
    Why(Vector3),
}

/// A placer, and where its node is.
pub struct Queries {
    pub placer: Arc<Placer>,
    pub transform: Transform3D,
    /// Each text is made once and shared, for an answer may have a million pieces.
    texts: BTreeMap<String, Variant>,
}

/// An answer on its way into Godot's types.
pub struct Conversion {
    queries: Queries,
    request: Request,
    answer: Answer,
    /// How many of its pieces or faces have been done.
    done: usize,
    pieces: Array<VarDictionary>,
    corners: PackedVector3Array,
}

impl Request {
    /// Whether it is about pieces, and not only about the land.
    pub fn is_about_pieces(&self) -> bool {
        !matches!(self, Self::Height(_) | Self::MapValue(..))
    }
}

/// A position that is not finite is taken as one far outside any terrain.
fn ground_position(at: Vector2) -> DVec2 {
    if at.is_finite() { DVec2::new(at.x.into(), at.y.into()) } else { Rect::EVERYWHERE.max }
}

impl Queries {
    pub fn new(placer: Arc<Placer>, transform: Transform3D) -> Self {
        Self { placer, transform, texts: BTreeMap::new() }
    }

    fn text(&mut self, text: &str) -> Variant {
        let known = self.texts.get(text).cloned();
        known.unwrap_or_else(|| self.texts.entry(text.into()).or_insert(text.to_variant()).clone())
    }

    pub fn global(&self, placed: &Placed) -> Transform3D {
        self.transform * convert::transform(&Affine3A::from_mat3_translation(placed.basis(), placed.origin.as_vec3()))
    }

    pub fn describe(&mut self, placed: &Placed) -> VarDictionary {
        let (placer, candidate) = (self.placer.clone(), &placed.candidate);
        let entries = [
            ("id", (candidate.id.0 as i64).to_variant()),
            ("layer", self.text(&placer.layer(candidate.layer).name)),
            ("name", self.text(&placer.rule(candidate).name)),
            ("member", self.text(placer.member_name(candidate).unwrap_or_default())),
            ("variant", (candidate.variant as i64).to_variant()),
            ("transform", self.global(placed).to_variant()),
            ("radius", (candidate.radii.block * scale_of(&self.transform)).to_variant()),
            ("meat", placed.meat.to_variant()),
            ("blocking", (candidate.radii.block > 0.0).to_variant()),
        ];
        let mut piece = VarDictionary::new();
        entries.iter().for_each(|(key, value)| piece.set(&self.text(key), value));
        piece
    }

    /// From global space to the node's own.
    pub fn inverse(&self) -> Result<Transform3D, String> {
        let is_sound = self.transform.is_finite() && self.transform.basis.determinant().is_normal();
        is_sound.then(|| self.transform.affine_inverse()).ok_or_else(|| "the node is scaled to nothing".into())
    }

    pub fn local(&self, point: Vector3) -> Result<DVec3, String> {
        Ok(convert::vec3(self.inverse()? * point).as_dvec3())
    }

    /// Refuses a point that is past the edge of any terrain.
    pub fn checked_local(&self, position: Vector3) -> Result<DVec3, String> {
        let at = self.local(position)?;
        let checked = at.to_array().into_iter().try_for_each(|at| limits::GROUND_EDGE.check("position", at));
        checked.map(|()| at).map_err(|error| error.to_string())
    }

    fn known_name(&self, name: &str) -> Result<String, String> {
        let is_known = name == "*"
            || self.placer.layers().any(|layer| layer.rules.iter().any(|rule| Placer::is_named(name, layer, rule)));
        is_known.then(|| name.into()).ok_or_else(|| format!("there is no rule or layer called \"{name}\""))
    }

    pub fn question(&self, request: &Request) -> Result<Question, String> {
        // No ground is this far out.
        let cover = |rect: Rect2| {
            convert::checked_rect(rect)
                .map(|_| self.local_cover(rect).unwrap_or(Rect::around(Rect::EVERYWHERE.max, 0.0)))
        };
        Ok(match request {
            &Request::Piece(id) => Question::Piece(PieceId(id as u64)),
            Request::Pieces(rect, layer) => {
                let rect = cover(*rect)?;
                if !layer.is_empty() && self.placer.layers().all(|known| known.name != *layer) {
                    let known: Vec<_> = self.placer.layers().map(|known| known.name.as_str()).collect();
                    return Err(format!("there is no layer \"{layer}\". The rules have: {}", known.join(", ")));
                }
                Question::Pieces(rect, Some(layer.clone()).filter(|layer| !layer.is_empty()))
            }
            &Request::Faces(rect) => Question::Faces(Area {
                cover: cover(rect)?,
                rect: convert::checked_rect(rect)?,
                transform: convert::affine(&self.transform),
            }),
            &Request::Nearest(position, radius, ref name) => {
                limits::SEARCH_RADIUS.check("radius", radius).map_err(|error| error.to_string())?;
                let radius = (radius / f64::from(scale_of(&self.transform))).min(limits::SEARCH_RADIUS.max);
                Question::Nearest(self.checked_local(position)?, radius, self.known_name(name)?)
            }
            &Request::Ray([from, to], ref name) => {
                let [from, to] = [self.local(from)?, self.local(to)?];
                limits::RAY_LENGTH.check("the ray's length", from.distance(to)).map_err(|error| error.to_string())?;
                if name.is_empty() {
                    Question::Ray([from, to])
                } else {
                    Question::Pick([from, to], self.known_name(name)?)
                }
            }
            &Request::Height(at) => Question::Height(ground_position(at)),
            Request::MapValue(name, at) => {
                self.placer.land().value_at(name, Rect::EVERYWHERE.max).map_err(|error| error.to_string())?;
                let reach = self.placer.land().input(name).map_or(0.0, |input| input.reach(self.placer.terrain()));
                Question::HeightAmid(ground_position(*at), Rect::around(ground_position(*at), reach))
            }
            &Request::Why(position) => {
                let at = self.checked_local(position)?;
                Question::Why(DVec2::new(at.x, at.z))
            }
        })
    }

    pub fn convert(self, request: Request, answer: Answer) -> Conversion {
        Conversion { queries: self, request, answer, done: 0, pieces: Array::new(), corners: PackedVector3Array::new() }
    }

    /// A rectangle of the node's own ground that holds every pivot over the global `rect`, however the node is turned.
    fn local_cover(&self, rect: Rect2) -> Option<Rect> {
        let terrain = self.placer.terrain();
        let (extent, [low, high]) = (terrain.extent(), terrain.layout().heights);
        let corner = |at: DVec2, height: f32| Vector3::new(at.x as f32, height, at.y as f32);
        // Pivots may be sunk below the lowest ground.
        let ground =
            self.transform * Aabb::from_position_end(corner(extent.min, low - 100.0), corner(extent.max, high));
        let shadow =
            Rect2::new(Vector2::new(ground.position.x, ground.position.z), Vector2::new(ground.size.x, ground.size.z));
        let rect = rect.intersect(shadow).filter(|_| self.transform.basis.determinant().is_normal())?;
        let column = Aabb::new(
            Vector3::new(rect.position.x, ground.position.y, rect.position.y),
            Vector3::new(rect.size.x, ground.size.y, rect.size.y),
        );
        let local = self.transform.affine_inverse() * column;
        // The margin covers rounding in the transforms.
        Some(convert::shadow(local).grown(0.25))
    }
}

impl Conversion {
    /// Converts all of it at once.
    pub fn finish(mut self) -> Variant {
        self.advance(usize::MAX).expect("it had no limit")
    }
    /// Does about `values` more of it, and gives it after the last.
    pub fn advance(&mut self, values: usize) -> Option<Variant> {
        let Self { queries, done, .. } = self;
        let mut next = |count: usize, each: usize| {
            let range = *done..count.min(done.saturating_add(values.div_ceil(each)));
            *done = range.end;
            range
        };
        match &self.answer {
            Answer::Piece(piece) => {
                Some(piece.map(|placed| queries.describe(&placed)).unwrap_or_default().to_variant())
            }
            Answer::Pieces(all) => {
                let Request::Pieces(rect, _) = self.request else { unreachable!("it answers what was asked") };
                for placed in &all[next(all.len(), 8)] {
                    let pivot = queries.global(placed).origin;
                    if rect.contains_point(Vector2::new(pivot.x, pivot.z)) {
                        self.pieces.push(&queries.describe(placed));
                    }
                }
                (self.done == all.len()).then(|| self.pieces.to_variant())
            }
            Answer::Faces(all) => {
                let corners = all[next(all.len(), 1)].iter().copied().flat_map(convert::flipped);
                self.corners
                    .extend_array(&corners.map(|corner| queries.transform * convert::vector3(corner)).collect());
                (self.done == all.len()).then(|| self.corners.to_variant())
            }
            Answer::Ray(hit) => {
                let described = hit.map(|hit| {
                    vdict! {
                        "position" => queries.transform * convert::vector3(hit.at.as_vec3()),
                        "normal" => (queries.transform.basis * convert::vector3(hit.normal)).normalized_or_zero(),
                        "piece" => &hit.piece.map(|placed| queries.describe(&placed)).unwrap_or_default(),
                    }
                });
                Some(described.unwrap_or_else(VarDictionary::new).to_variant())
            }
            Answer::Height(height) => {
                let value = match &self.request {
                    Request::MapValue(name, at) => queries.placer.land().value_at(name, ground_position(*at)).ok(),
                    _ => *height,
                };
                Some(value.unwrap_or(f32::NAN).to_variant())
            }
            Answer::Why(verdicts) => {
                let reasons = verdicts.iter().map(|verdict| super::reasons::describe(queries, verdict));
                Some(reasons.collect::<Array<VarDictionary>>().to_variant())
            }
        }
    }
}
