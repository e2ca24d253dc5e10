//! Reads a scatter's `placed_pieces` and `erased_pieces`.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
use strewn_scatter::changes::Planted;
use strewn_scatter::place::{HandEdits, HandPiece, PieceId};

use super::StrewnScatter3D;
use crate::convert;
use crate::untyped_properties::Table;

fn read_piece(fields: &Variant) -> Result<HandPiece, String> {
    let fields: AnyDictionary = fields.try_to().map_err(|_| "it must be a Dictionary")?;
    let number = |key: &str| {
        let value = fields.get(key).and_then(|own| own.try_to::<u32>().ok());
        value.ok_or_else(|| format!("its {key} must be a whole number from 0"))
    };
    let transform = fields.get("transform").and_then(|own| own.try_to::<Transform3D>().ok());
    let transform = transform.filter(|own| own.is_finite() && own.basis.determinant().is_normal());
    Ok(HandPiece {
        layer: u8::try_from(number("layer")?).map_err(|_| "its layer must be a layer's key")?,
        rule: number("rule")?,
        variant: number("variant")? as usize,
        pose: Planted::from_transform(&convert::affine(
            &transform.ok_or("its transform must be finite, with a scale")?,
        ))?,
    })
}

fn read(placed: &Table, erased: &PackedInt64Array) -> Result<HandEdits, String> {
    let entry = |(id, fields): (Variant, Variant)| {
        let number: i64 = id.try_to().map_err(|_| format!("placed_pieces has the key {id}: each key must be an id"))?;
        Ok((PieceId(number as u64), read_piece(&fields).map_err(|error| format!("placed_pieces[{id}]: {error}"))?))
    };
    let placed = placed.0.iter_shared().map(entry).collect::<Result<BTreeMap<_, _>, String>>()?;
    HandEdits::new(erased.as_slice().iter().map(|&id| PieceId(id as u64)).collect(), placed)
}

pub(super) fn check(placed: &Table) -> Result<(), String> {
    read(placed, &PackedInt64Array::new()).map(drop)
}

impl StrewnScatter3D {
    pub(super) fn apply_hand_edits(&mut self) {
        match read(&self.placed_pieces, &self.erased_pieces) {
            Ok(edits) => self.state.set_hand_edits(Arc::new(edits)),
            Err(error) => godot_error!("StrewnScatter3D: {error}."),
        }
        self.publish();
    }
}
