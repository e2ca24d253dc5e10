//! Takes out the cards and twigs that the audit would name.
//!
//! A plant is squeezed into its stated size. With extreme numbers, that flattens some cards into one plane or one line,
//! and can part a twig from its limb.

use strewn_geometry::Mesh;
use strewn_geometry::audit::{Fault, Finding, audit};
use strewn_geometry::groups::connected;

/// Removes faulty cards and floating wood, and then whatever only they supported.
pub fn prune(mesh: &mut Mesh) {
    loop {
        let mut is_kept = vec![true; mesh.triangles.len()];
        for Finding { fault, triangle, .. } in audit(mesh) {
            match (fault, mesh.sheets.iter().find(|sheet| sheet.contains(&triangle))) {
                (Fault::Degenerate, Some(_)) => is_kept[triangle] = false,
                (_, Some(sheet)) => is_kept[sheet.clone()].fill(false),
                (Fault::Floating, None) => limb_of(mesh, triangle).into_iter().for_each(|own| is_kept[own] = false),
                (_, None) => {}
            }
        }
        if !(is_kept.contains(&false) && is_kept.contains(&true)) {
            return;
        }
        retain(mesh, &is_kept);
    }
}

/// The triangles that are joined to `triangle`. A limb's seam and ends have vertices of their own, so places are compared.
fn limb_of(mesh: &Mesh, triangle: usize) -> Vec<usize> {
    let mut points = std::collections::HashMap::new();
    let point_of: Vec<usize> = (mesh.positions.iter().enumerate())
        .map(|(vertex, at)| *points.entry(at.to_array().map(f32::to_bits)).or_insert(vertex))
        .collect();
    let corners = mesh.triangles.iter().map(|corners| corners.map(|corner| point_of[corner as usize]));
    connected(point_of.len(), corners).into_iter().find(|limb| limb.contains(&triangle)).unwrap_or_default()
}

/// Keeps the triangles that `is_kept` marks. Their vertices stay where they are.
fn retain(mesh: &mut Mesh, is_kept: &[bool]) {
    let mut kept_before = vec![0];
    is_kept.iter().for_each(|&kept| kept_before.push(kept_before[kept_before.len() - 1] + usize::from(kept)));
    mesh.sheets.iter_mut().for_each(|sheet| *sheet = kept_before[sheet.start]..kept_before[sheet.end]);
    mesh.sheets.retain(|sheet| !sheet.is_empty());
    mesh.triangles = mesh.triangles.iter().zip(is_kept).filter(|(_, kept)| **kept).map(|(own, _)| *own).collect();
}
