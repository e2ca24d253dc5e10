//! Lists the collision shapes of a cell's blocking pieces, from every layer, for one static body, and the
//! pieces there that are announced.

use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3};
use strewn_geometry::{Hash, LazyPiece, Rect, Shape};
use strewn_runtime::Cancel;

use super::Part;
use crate::limits;
use crate::place::{PieceId, Placer};
use crate::proximity::AnnouncedPiece;
use crate::stream::{Built, Follows, Rings, TerrainDependency, TrackSpec};

/// The side of a collision cell, whatever the rings are.
const CELL: f64 = 64.0;
/// The most shapes on one body, which is about what Jolt takes in half a millisecond. A fuller cell gets more bodies.
const MAX_SHAPES: usize = 512;

/// No layer has this key, so it tells the collision track from those that draw.
const BODY_KEY: u32 = 0;

/// One shape of one piece.
#[derive(Clone)]
pub struct Collider {
    /// Whose it is.
    pub id: PieceId,
    /// The variant.
    pub piece: Arc<LazyPiece>,
    /// Which of its shapes.
    pub shape: usize,
    /// Relative to the body. Its scale is uniform.
    pub transform: Affine3A,
}

/// The collision of one cell.
#[derive(Clone)]
pub struct Body {
    /// What the shapes are relative to.
    pub origin: DVec3,
    /// In the order of a hit's shape index.
    pub colliders: Vec<Collider>,
}

/// The layers that the cells of the track with that key are made from.
pub fn layers_of(placer: &Placer, key: u32) -> impl Iterator<Item = usize> {
    let own = (0..placer.layers().len()).filter(move |&index| {
        let layer = placer.layer(index);
        key == u32::from(layer.key) || key == BODY_KEY && (layer.announces() || layer.widest().block > 0.0)
    });
    own.flat_map(move |layer| placer.host_layers(layer).filter(move |_| key != BODY_KEY).chain([layer]))
}

/// The track that keeps `placer` solid round the collision sources.
pub fn body_track(placer: &Arc<Placer>) -> TrackSpec<Part> {
    let rings =
        Rings { origin: DVec2::ZERO, near_cell: DVec2::splat(CELL), ranges: vec![limits::COLLISION_RADIUS.max] };
    let (placer, cells) = (placer.clone(), rings.clone());
    TrackSpec {
        key: BODY_KEY,
        follows: Follows::Sources,
        content: layers_of(&placer, BODY_KEY)
            .fold(Hash::new(0), |all, layer| all.with(placer.hashes(layer).pieces))
            .bits(),
        rings,
        overhang: placer.layers().map(|layer| layer.widest().block).fold(0.0, f32::max).into(),
        can_split: None,
        delay: 0.0,
        extent: placer.terrain().extent(),
        dependency: Some(TerrainDependency {
            terrain: placer.terrain().clone(),
            margin: layers_of(&placer, BODY_KEY).map(|layer| placer.margin(layer)).fold(0.0, f64::max),
            margin_per_width: 0.0,
        }),
        build: Arc::new(move |cell, cancel| build(&placer, cells.rect(cell), cancel)),
    }
}

fn build(placer: &Placer, rect: Rect, cancel: &Cancel) -> Built<Part> {
    let origin = DVec3::new(rect.min.x, 0.0, rect.min.y);
    let (mut colliders, mut pieces) = (Vec::new(), 0);
    for (layer, _) in placer.layers().enumerate().filter(|(_, layer)| layer.widest().block > 0.0) {
        for placed in placer.place(layer, rect, cancel, |candidate| candidate.radii.block > 0.0) {
            let piece = placer.piece(&placed.candidate);
            let whole = Affine3A::from_mat3_translation(placed.basis(), (placed.origin - origin).as_vec3());
            colliders.extend(piece.shapes().iter().enumerate().map(|(index, shape)| Collider {
                id: placed.candidate.id,
                piece: piece.clone(),
                shape: index,
                transform: whole * shape.place(),
            }));
            pieces += 1;
        }
    }
    let bodies =
        colliders.chunks(MAX_SHAPES).map(|colliders| Part::Body(Body { origin, colliders: colliders.to_vec() }));
    let announcing = placer.layers().enumerate().filter(|(_, layer)| layer.announces());
    let announced = announcing
        .flat_map(|(layer, _)| placer.place(layer, rect, cancel, |candidate| placer.rule(candidate).announced));
    let announced: Vec<_> = announced.map(|placed| AnnouncedPiece::new(placer, &placed)).collect();
    let digest = announced
        .iter()
        .fold(colliders.iter().fold(Hash::new(0), digest), |all, own| all.with(own.id.0).with(own.hash));
    let parts = bodies.chain(announced.chunks(MAX_SHAPES).map(|pieces| Part::Announced(pieces.into()))).collect();
    Built { pieces, digest: Some(digest.bits()), ..Built::of(parts) }
}

/// Goes by the shape's own numbers, so that an edit which only recolours a recipe leaves its bodies alone.
fn digest(all: Hash, Collider { id, piece, shape, transform }: &Collider) -> Hash {
    let points = match &piece.shapes()[*shape] {
        Shape::Cuboid { size, .. } => std::slice::from_ref(size),
        Shape::Hull(points) => points,
        Shape::Concave(faces) => faces.as_flattened(),
    };
    let numbers = points.iter().flat_map(|point| point.to_array()).chain(transform.to_cols_array());
    numbers.fold(all.with(id.0), |all, number| all.with(number.to_bits().into()))
}
