//! What the editor's tools ask of a scatter. Places are global.

use glam::Vec3Swizzles;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::limits;
use strewn_scatter::place::{Answer, Question};

use super::StrewnScatter3D;
use crate::convert;
use crate::nodes::terrain_binding::TerrainBinding;

/// The most tiles of ground that one move of the pointer reads, so that hovering never stalls.
const HOVER_TILES: usize = 16;
/// Metres round the ground under the pointer within which a crown may be in the way.
const CROWN_REACH: f64 = 60.0;

impl StrewnScatter3D {
    /// Where a ray meets the ground, or with `pieces`, the pivot of the first blocking piece that it seems to meet.
    pub fn point_at(&mut self, ray: [Vector3; 2], pieces: bool) -> Option<Vector3> {
        let queries = self.queries().ok()?;
        let (placer, ends) = (&queries.placer, [queries.local(ray[0]).ok()?, queries.local(ray[1]).ok()?]);
        limits::RAY_LENGTH.check("", ends[0].distance(ends[1])).ok()?;
        let (question, tiles) =
            if pieces { (Question::Ray(ends), limits::QUERY_TILES) } else { (Question::Ground(ends), HOVER_TILES) };
        let Ok(Answer::Ray(Some(hit))) = self.answer_now(placer, &question, tiles) else { return None };
        let mut piece = hit.piece;
        if pieces && piece.is_none() {
            let near = Question::Pieces(Rect::around(hit.at.xz(), CROWN_REACH), None);
            let Ok(Answer::Pieces(near)) = self.answer_now(placer, &near, tiles) else { return None };
            let blocking = near.into_iter().filter(|own| own.candidate.radii.block > 0.0);
            let met = blocking.filter_map(|own| Some((placer.passes_through(&own, [ends[0], hit.at])?, own)));
            piece = met.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, own)| own);
        }
        Some(queries.transform * convert::vector3(piece.map_or(hit.at, |piece| piece.origin).as_vec3()))
    }

    /// Puts each of `points` on the ground, where that has been read.
    pub fn drape(&mut self, points: &mut [Vector3]) {
        let Ok(queries) = self.queries() else { return };
        for point in points {
            let Ok(at) = queries.local(*point) else { return };
            let ground = queries.placer.terrain().height_if_read(at.xz());
            *point = ground.map_or(*point, |y| queries.transform * convert::vector3(at.as_vec3().with_y(y)));
        }
    }
}

impl StrewnScatter3D {
    /// Its terrain, with every edit so far if it `catches_up`.
    pub fn terrain_binding(&mut self, catches_up: bool) -> &TerrainBinding {
        if catches_up {
            self.update_placer();
        }
        &self.driver.terrain
    }
}
