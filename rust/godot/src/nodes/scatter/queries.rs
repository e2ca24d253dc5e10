//! Answers questions about pieces in global space, streamed or not.

use std::collections::BTreeMap;

use glam::{Affine3A, DVec2};
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::limits;
use strewn_scatter::place::{Field, PieceId, Placed};

use crate::convert;
use crate::nodes::viewers::scale_of;

/// A field, and where its node is.
pub struct Queries<'a> {
    field: &'a Field,
    transform: Transform3D,
    /// Each text is made once and shared, for an answer may have a million pieces.
    texts: BTreeMap<&'a str, Variant>,
}

fn check_rect(rect: Rect2) -> Result<(), String> {
    if !rect.is_finite() || rect.size.x < 0.0 || rect.size.y < 0.0 {
        return Err(format!("rect cannot be {rect}: it must be finite, with no negative size"));
    }
    Ok(())
}

impl<'a> Queries<'a> {
    pub fn new(field: &'a Field, transform: Transform3D) -> Self {
        Self { field, transform, texts: BTreeMap::new() }
    }

    fn text(&mut self, text: &'a str) -> Variant {
        self.texts.entry(text).or_insert_with(|| text.to_variant()).clone()
    }

    pub fn global(&self, placed: &Placed) -> Transform3D {
        self.transform * convert::transform(&Affine3A::from_mat3_translation(placed.basis, placed.origin.as_vec3()))
    }

    fn describe(&mut self, placed: &Placed) -> VarDictionary {
        let (field, candidate) = (self.field, &placed.candidate);
        let entries = [
            ("id", (candidate.id.0 as i64).to_variant()),
            ("layer", self.text(&field.layer(candidate.layer).name)),
            ("name", self.text(&field.rule(candidate).name)),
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

    pub fn piece(&mut self, id: PieceId) -> Option<VarDictionary> {
        self.field.find(id).map(|placed| self.describe(&placed))
    }

    /// The pieces whose pivots are over `rect`, from the layer called `layer`, or from all if that is empty.
    pub fn in_rect(&mut self, rect: Rect2, layer: &str) -> Result<Array<VarDictionary>, String> {
        check_rect(rect)?;
        if !layer.is_empty() && self.field.layers().all(|known| known.name != layer) {
            let known: Vec<_> = self.field.layers().map(|known| known.name.as_str()).collect();
            return Err(format!("there is no layer \"{layer}\". The rules have: {}", known.join(", ")));
        }
        let Some(local) = self.local_cover(rect) else { return Ok(Array::new()) };
        let mut pieces = self
            .field
            .query(local, |known| layer.is_empty() || known.name == layer)
            .map_err(|error| error.to_string())?;
        pieces.retain(|placed| {
            let pivot = self.global(placed).origin;
            rect.contains_point(Vector2::new(pivot.x, pivot.z))
        });
        Ok(pieces.iter().map(|placed| self.describe(placed)).collect())
    }

    /// From global space to the node's own.
    pub fn inverse(&self) -> Result<Transform3D, String> {
        let is_sound = self.transform.is_finite() && self.transform.basis.determinant().is_normal();
        is_sound.then(|| self.transform.affine_inverse()).ok_or_else(|| "the node is scaled to nothing".into())
    }

    /// The `position`, `normal` and `piece` of the first thing between two global points, or nothing.
    pub fn cast(&mut self, from: Vector3, to: Vector3) -> Result<VarDictionary, String> {
        let inverse = self.inverse()?;
        let [from, to] = [from, to].map(|end| convert::vec3(inverse * end).as_dvec3());
        limits::RAY_LENGTH.check("the ray's length", from.distance(to)).map_err(|error| error.to_string())?;
        Ok(self.field.cast(from, to).map_or_else(VarDictionary::new, |hit| {
            vdict! {
                "position" => self.transform * convert::vector3(hit.at.as_vec3()),
                "normal" => (self.transform.basis * convert::vector3(hit.normal)).normalized_or_zero(),
                "piece" => &hit.piece.map(|placed| self.describe(&placed)).unwrap_or_default(),
            }
        }))
    }

    /// The global corners of the triangles of what blocks in and round `rect`, in Godot's order.
    pub fn blocking_faces(&self, rect: Rect2) -> Result<PackedVector3Array, String> {
        check_rect(rect)?;
        let faces = self.local_cover(rect).map(|local| self.field.blocking_faces(local)).transpose();
        let corners = faces.map_err(|error| error.to_string())?.into_iter().flatten().flat_map(convert::flipped);
        Ok(corners.map(|corner| self.transform * convert::vector3(corner)).collect())
    }

    /// A rectangle of the node's own ground that holds every pivot over the global `rect`, however the node is turned.
    fn local_cover(&self, rect: Rect2) -> Option<Rect> {
        let terrain = self.field.terrain();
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
        Some(Rect { min: convert::ground_point(local.position), max: convert::ground_point(local.end()) }.grown(0.25))
    }
}
