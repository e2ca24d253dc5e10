//! What a navigation mesh is baked from, and which tiles of it are wanted.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, IVec2, Vec3};
use strewn_geometry::{Aabb, Rect};
use strewn_runtime::Cancel;

use crate::hosts::{Face, rect_under};
use crate::place::{Answer, Area, Placer, Question, Refusal};
use crate::stream::Source as Agent;
use crate::terrain::Terrain;

/// Ground that is deeper than this under the sea is not walked on.
const WADING_DEPTH: f32 = 0.5;
/// The most triangles that the ground may give one bake.
const MOST_FACES: usize = 4_000_000;

/// Something to walk on or round. A transform leads from its space to the world's.
#[derive(Clone)]
pub enum Source {
    /// A terrain, with its roads and pads.
    Ground(Arc<Terrain>, Affine3A),
    /// A scatter's blocking pieces.
    Pieces(Arc<Placer>, Affine3A),
    /// Any other triangles, in the world's space.
    Faces(Arc<[[Vec3; 3]]>),
}

/// Why a source has given no triangles.
#[derive(Debug, PartialEq)]
pub enum Unavailable {
    /// The main thread must first read this ground, in the source's space.
    Unread(Rect),
    /// There would be too many.
    TooLarge(String),
}

/// The rectangle that holds the world's `rect`, in the space of something level that has that `transform`.
pub fn local_area(rect: Rect, transform: &Affine3A) -> Area {
    let corners = [rect.min, rect.max].map(|at| Vec3::new(at.x as f32, transform.translation.y, at.y as f32));
    Area { rect, transform: *transform, cover: rect_under(Aabb::around(corners).transformed(&transform.inverse())) }
}

impl Source {
    /// Its triangles that may be over the world's `rect`, in the world's space, anticlockwise from outside.
    pub fn faces(&self, rect: Rect) -> Result<Vec<[Vec3; 3]>, Unavailable> {
        let (faces, transform) = match self {
            Self::Faces(all) => {
                return Ok(all.iter().copied().filter(|&face| Face::plain(face).is_over(rect)).collect());
            }
            Self::Ground(terrain, transform) => {
                let cover = local_area(rect, transform).cover;
                let needed = cover.grown(terrain.step().max_element() * 2.0);
                terrain.is_read(needed).then_some(()).ok_or(Unavailable::Unread(needed))?;
                let deepest = terrain.layout().sea_level.map_or(f32::MIN, |sea| sea - WADING_DEPTH);
                let dry =
                    terrain.faces(cover, DVec3::ZERO, |_, _| true).filter(|face| face.iter().any(|at| at.y > deepest));
                let faces: Vec<_> = dry.take(MOST_FACES + 1).collect();
                let refusal =
                    || Unavailable::TooLarge(format!("the ground there has more than {MOST_FACES} triangles"));
                (Some(faces).filter(|faces| faces.len() <= MOST_FACES).ok_or_else(refusal)?, transform)
            }
            Self::Pieces(placer, transform) => {
                match placer.answer(&Question::Faces(local_area(rect, transform)), &Cancel::default(), Err) {
                    Ok(Answer::Faces(faces)) => (faces, transform),
                    Ok(_) => unreachable!("it answers what was asked"),
                    Err(Refusal::Unread(rect)) => return Err(Unavailable::Unread(rect)),
                    Err(Refusal::TooLarge(error)) => return Err(Unavailable::TooLarge(error.to_string())),
                }
            }
        };
        Ok(faces.into_iter().map(|face| face.map(|at| transform.transform_point3(at))).collect())
    }
}

/// A grid of square tiles over the world's x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiling {
    /// Metres along a side.
    pub size: f64,
}

impl Tiling {
    /// The ground that a tile covers.
    pub fn rect(self, tile: [i32; 2]) -> Rect {
        let min = IVec2::from(tile).as_dvec2() * self.size;
        Rect { min, max: min + self.size }
    }

    /// The tiles that are within the reach of any of `agents`, nearest first. One that `is_held` stays for half a tile more.
    pub fn wanted(self, agents: &[Agent], is_held: impl Fn([i32; 2]) -> bool) -> Vec<[i32; 2]> {
        let mut all = Vec::new();
        for &Agent { at, reach } in agents.iter().filter(|agent| agent.at.abs().max_element() < 1e6) {
            let [low, high] = [-1.0, 1.0]
                .map(|side| ((at + DVec2::splat(side * (reach + self.size / 2.0))) / self.size).floor().as_ivec2());
            let tiles = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| [x, z]));
            let tiles = tiles.map(|tile| (self.rect(tile).distance(at), tile));
            all.extend(tiles.filter(|&(away, tile)| away <= reach + if is_held(tile) { self.size / 2.0 } else { 0.0 }));
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = BTreeSet::new();
        all.into_iter().map(|(_, tile)| tile).filter(|&tile| seen.insert(tile)).collect()
    }
}
