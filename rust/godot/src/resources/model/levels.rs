//! A model's LODs, and the distances at which they swap.
//!
//! In LODs that the user does not give, leaf cards are thinned. The rest comes from the mesh's imported LODs, or else from Godot's
//! simplifier, and from vertex clustering where hard edges defeat both. Each LOD is then grown to the finest's cover.

use std::cell::OnceCell;

use glam::Vec3;
use godot::classes::ImporterMesh;
use godot::classes::base_material_3d::{CullMode, Transparency};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::prelude::*;
use strewn_geometry::impostor::{Faces, Surface as Outline};
use strewn_geometry::{Aabb, Mesh};
use strewn_kits::model::{Cards, Cover, Fit, clustered, inflate};

use super::imported_lods::{self, Lod};
use super::impostor::outline;
use super::surface::Surface;

/// One generated LOD.
struct Target {
    /// Its share of the finest LOD's triangles.
    share: f32,
    /// Its greatest error, as a share of the model's size: under two pixels where it starts.
    error: f32,
    /// Where it starts: a multiple of the model's size, plus some metres.
    start: [f32; 2],
}

const TARGETS: [Target; 4] = [
    Target { share: 0.3, error: 0.012, start: [2.2, 5.0] },
    Target { share: 0.1, error: 0.024, start: [5.0, 8.0] },
    Target { share: 0.035, error: 0.055, start: [13.0, 14.0] },
    Target { share: 0.01, error: 0.11, start: [30.0, 24.0] },
];
/// A LOD is kept only if it has no more than this share of the triangles of the LOD before.
const MOST_KEPT: f32 = 0.7;

/// One LOD, and the distance at which it ends.
pub type Level = (Vec<Surface>, f32);

fn triangles(surfaces: &[Surface]) -> f32 {
    surfaces.iter().map(|surface| surface.indices.len() as f32 / 3.0).sum()
}

/// Its leaf cards, if its material suits leaves and it has any.
pub fn cards(surface: &Surface) -> Option<Cards> {
    let suits = surface.standard().map_or(surface.material.is_some(), |standard| {
        standard.get_transparency() != Transparency::DISABLED || standard.get_cull_mode() == CullMode::DISABLED
    });
    suits.then(|| Cards::find(&surface.positions, &surface.indices))?
}

/// Makes the coarser LODs of one surface.
struct Reducer<'a> {
    surface: &'a Surface,
    cards: Option<Cards>,
    outline: Outline,
    /// None if it has cards, which the importer simplifies away.
    imported: Option<Vec<Vec<Lod>>>,
    /// Coarser indices for what is not a card, finest first. They are made only if no imported LOD suits.
    simplified: OnceCell<Vec<Lod>>,
}

impl<'a> Reducer<'a> {
    fn new(surface: &'a Surface) -> Self {
        let cards = cards(surface);
        let imported = cards.is_none().then(|| surface.lod_chains());
        Self { surface, cards, outline: outline(surface), imported, simplified: OnceCell::new() }
    }

    fn simplify(&self) -> Vec<Lod> {
        if self.solids().is_empty() {
            return Vec::new();
        }
        let (surface, mut mesh, mut arrays) = (self.surface, ImporterMesh::new_gd(), self.surface.arrays());
        arrays.set(ArrayType::INDEX.ord() as usize, &PackedArray::from(self.solids()).to_variant());
        mesh.add_surface_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(godot::obj::EngineBitfield::ord(surface.flags()))
            .done();
        mesh.generate_lods(60.0, 60.0, &VarArray::new());
        let all = (0..mesh.get_surface_lod_count(0))
            .map(|lod| (mesh.get_surface_lod_indices(0, lod).to_vec(), mesh.get_surface_lod_size(0, lod)));
        // Godot 4.4 may add vertices of its own.
        let is_own = |indices: &[i32]| {
            !indices.is_empty() && indices.iter().all(|&index| (index as usize) < surface.positions.len())
        };
        all.filter(|(indices, _)| is_own(indices)).collect()
    }

    /// The indices of what is not a card.
    fn solids(&self) -> &[i32] {
        self.cards.as_ref().map_or(&self.surface.indices, |cards| &cards.others)
    }

    /// The positions of all vertices, and the indices of what is not a card.
    fn reduced_solids(&self, target: &Target, bounds: Aabb) -> (Vec<Vec3>, Vec<i32>) {
        let (error, wanted) = (bounds.size().max_element() * target.error, self.solids().len() as f32 * target.share);
        let imported = self.imported.as_ref().map(|chains| imported_lods::joined(chains, error, target.share));
        let simplified = || {
            let lods = self.simplified.get_or_init(|| self.simplify());
            imported_lods::pick(lods, error, wanted).unwrap_or(self.solids()).to_vec()
        };
        let mut indices = imported.filter(|own| own.len() as f32 <= wanted * 1.5).unwrap_or_else(simplified);
        let mut positions = self.surface.positions.clone();
        if indices.len() as f32 > wanted * 1.5 {
            let (moved, kept) = clustered(&positions, self.solids(), error * 1.5);
            if !kept.is_empty() && kept.len() < indices.len() {
                kept.iter().for_each(|&index| positions[index as usize] = moved[index as usize]);
                indices = kept;
            }
        }
        (positions, indices)
    }

    /// What [`Cover`] needs of `reduced`, which is a LOD of this surface.
    fn outline(&self, reduced: &Surface) -> Outline {
        // Which of a few one-sided cards face a view is luck, and would have most LODs refused.
        let faces = if self.cards.is_some() { Faces::Both } else { self.outline.faces };
        Outline { faces, mesh: Mesh { colors: Vec::new(), ..reduced.to_mesh() }.into(), ..self.outline.clone() }
    }
}

/// None if it has over `most` triangles, or cannot have the finest LOD's `cover`. A crown gets that from its cards, and any other model by being inflated.
fn generated(reducers: &[Reducer], target: &Target, bounds: Aabb, cover: &Cover, most: f32) -> Option<Vec<Surface>> {
    let solids: Vec<_> = reducers.iter().map(|own| own.reduced_solids(target, bounds)).collect();
    let is_foliage = reducers.iter().any(|own| own.cards.is_some());
    let grown = |fit: Fit| {
        reducers.iter().zip(solids.iter().cloned()).map(move |(own, (mut positions, mut indices))| {
            if let Some(cards) = &own.cards {
                indices.extend(cards.thinned(&mut positions, target.share, fit, bounds));
            }
            let mut part = own.surface.part(&positions, &indices);
            if !is_foliage && fit.growth > 0.0 {
                let distance = bounds.size().max_element() * target.error * fit.growth / 2.0;
                inflate(&mut part.positions, &part.indices, distance, bounds);
            }
            part
        })
    };
    (triangles(&grown(Fit::default()).collect::<Vec<_>>()) <= most).then_some(())?;
    let outlines = |fit| reducers.iter().zip(grown(fit)).map(|(own, part)| own.outline(&part)).collect();
    Some(grown(cover.fit(outlines)?).collect())
}

/// The `given` LODs, or if there is only one, that and those that are made from it. `reaches` has any distances that are given.
pub fn all(mut given: Vec<Vec<Surface>>, mut reaches: Vec<f32>, bounds: Aabb) -> Vec<Level> {
    let size = bounds.size().max_element();
    while reaches.len() + 1 < given.len() {
        reaches.push(reaches.last().map_or(size * 3.0 + 12.0, |last| last * 2.6));
    }
    if let [finest] = &given[..] {
        let (reducers, mut made) = (finest.iter().map(Reducer::new).collect::<Vec<_>>(), Vec::<Vec<Surface>>::new());
        let cover = Cover::of(&reducers.iter().map(|own| own.outline(own.surface)).collect::<Vec<_>>());
        for target in &TARGETS {
            let most = triangles(made.last().unwrap_or(finest)) * MOST_KEPT;
            if let Some(level) = generated(&reducers, target, bounds, &cover, most) {
                made.push(level);
                reaches.push(size * target.start[0] + target.start[1]);
            }
        }
        given.append(&mut made);
    }
    given.into_iter().zip(reaches.into_iter().chain([f32::INFINITY])).collect()
}
