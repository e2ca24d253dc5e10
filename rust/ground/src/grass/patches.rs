//! Picks the patches of grass round the cameras: the leaves of a quadtree, each drawn with its LOD's mesh.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use strewn_geometry::Rect;
use strewn_scatter::camera::{Camera, Projection};
use strewn_scatter::stream::Cell;

use crate::page_table::PageTable;

/// Metres across a patch of ring 0. Each further ring's patches are twice as wide.
pub const TILE: f64 = 8.0;
/// No camera is nearer than this to a patch of each LOD.
pub const LOD_STARTS: [f64; 4] = [0.0, 8.5, 19.0, 40.0];
/// Patches are picked again once a camera is this far from where they were picked for.
pub const STRIDE: f64 = 1.25;

/// The ground under a patch.
pub fn rect_of(patch: Cell) -> Rect {
    let (corner, size) = (IVec2::new(patch.x, patch.z).as_dvec2(), TILE * f64::from(1 << patch.ring));
    Rect { min: corner * size, max: (corner + 1.0) * size }
}

/// Whether the patches that were picked for the cameras `then` still do.
pub fn still_serve(then: &[Camera], now: &[Camera]) -> bool {
    let is_near = |(then, now): (&Camera, &Camera)| then.difference(now).max(then.at.distance(now.at)) < STRIDE;
    then.len() == now.len() && then.iter().zip(now).all(is_near)
}

/// The cameras to pick for next. Each is ahead of the camera `now`, on its way from `then`, so that the patches serve for longer.
pub fn ahead(then: &[Camera], now: &[Camera]) -> Vec<Camera> {
    if still_serve(then, now) {
        return then.into();
    }
    let lead = |(index, now): (usize, &Camera)| {
        let step = then.get(index).map(|then| now.at - then.at).filter(|step| step.length() < STRIDE * 3.0);
        let step = step.filter(|_| matches!(now.projection, Projection::Perspective { .. })).unwrap_or_default();
        Camera { at: now.at + step.clamp_length_max(STRIDE * 0.9), ..*now }
    };
    now.iter().enumerate().map(lead).collect()
}

/// Whether any page that `cameras` have grass on has come or gone since that `revision` of [`PageTable::grass_changes`].
pub fn have_changed(cameras: &[Camera], reach: f64, pages: &PageTable, revision: u64) -> bool {
    let is_near = |page: &Cell| {
        let rect = rect_of(Cell { ring: 2, ..*page });
        cameras.iter().any(|camera| camera.distance_to(rect) < reach + STRIDE)
    };
    pages.grass_changes().since(revision).is_none_or(|mut changed| changed.any(is_near))
}

fn distance(camera: &Camera, rect: Rect, [low, high]: [f32; 2]) -> f64 {
    let level = camera.distance_to(rect);
    match camera.projection {
        Projection::Perspective { .. } => {
            DVec2::new(level, camera.at.y - camera.at.y.clamp(low.into(), high.into())).length()
        }
        Projection::Orthogonal { .. } => level,
    }
}

/// How a patch is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// Its ring, or the next LOD if it is far enough away.
    pub lod: u8,
    /// The lowest and the highest ground under its grass.
    pub heights: [f32; 2],
}

/// Each patch that has grass within `reach` of a camera.
pub fn pick(cameras: &[Camera], reach: f64, pages: &PageTable) -> FxHashMap<Cell, Picked> {
    let ring = LOD_STARTS.len() as u8 - 1;
    let roots = |camera: &Camera| {
        let (at, radius): (DVec3, f64) = (camera.at, camera.radius_within(reach + STRIDE).unwrap_or(0.0));
        let [low, high] = [-radius, radius]
            .map(|side| ((at.xz() + side).clamp_length_max(1e7) / (TILE * f64::from(1 << ring))).floor().as_ivec2());
        (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| Cell { ring, x, z }))
    };
    let (mut open, mut picked) = (Vec::with_capacity(64), FxHashMap::with_capacity_and_hasher(100, Default::default()));
    open.extend(cameras.iter().flat_map(roots));
    open.sort();
    open.dedup();
    while let Some(patch) = open.pop() {
        let Some(heights) = pages.grass_heights(patch) else { continue };
        let nearest =
            cameras.iter().map(|camera| distance(camera, rect_of(patch), heights)).fold(f64::INFINITY, f64::min)
                - STRIDE;
        if patch.ring > 0 && nearest < LOD_STARTS[usize::from(patch.ring)] {
            open.extend(patch.children());
        } else if nearest < reach {
            let is_far = LOD_STARTS.get(usize::from(patch.ring) + 1).is_some_and(|&start| nearest >= start);
            picked.insert(patch, Picked { lod: patch.ring + u8::from(is_far), heights });
        }
    }
    picked
}
