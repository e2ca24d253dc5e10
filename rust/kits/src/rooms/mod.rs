//! Interiors, from a list of shapes that are hollowed, added and subtracted.
//!
//! A design becomes convex brushes (`brush`), and those a closed shell with real walls (`booleans`). The shell's one set of triangles is
//! what is drawn, what physics has, and what bodies are tested against with no engine (`space`).

mod booleans;
mod brush;
mod design;
mod slivers;
mod space;
mod world;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use glam::{DVec3, Vec3};
use strewn_geometry::{Aabb, Footprint, Level, Mesh, Piece, Recipe, Stance};

pub use booleans::SolveError;
pub use brush::Brush;
pub use design::{Component, DEFAULT_MATERIAL, Design, MOST_COMPONENTS, Material, Operation, Primitive, limits};
pub use space::Capsule;
pub use world::{Thing, World, WorldFile};

use booleans::Triangle;

macro_rules! designs {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../rooms/", $name, ".json")))),+]
    };
}

/// The designs in `rust/kits/rooms`.
pub fn shipped() -> &'static [(&'static str, Arc<Design>)] {
    static ALL: LazyLock<Vec<(&str, Arc<Design>)>> = LazyLock::new(|| {
        let read = |text| serde_json::from_str::<Design>(text).map(Arc::new);
        let files = designs!("hangar", "office", "well", "refinery", "home", "shop");
        files.map(|(name, text)| (name, read(text).unwrap_or_else(|error| panic!("{name}: {error}")))).into()
    });
    &ALL
}

/// All that is solid in a design.
pub struct Shell {
    /// What it is made from.
    pub design: Arc<Design>,
    brushes: Vec<Brush>,
    triangles: Vec<Triangle>,
}

impl PartialEq for Shell {
    fn eq(&self, other: &Self) -> bool {
        self.design == other.design
    }
}

impl std::fmt::Debug for Shell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.design.fmt(out)
    }
}

impl Design {
    /// They hold all that is solid, and follow each component's turn.
    pub fn bounds(&self) -> Aabb {
        self.brushes().iter().filter(|own| own.is_solid).map(Brush::bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    /// The corners of each solid that is not wholly within a larger, or of all together if there are over `most`.
    pub fn outlines(&self, most: usize) -> Vec<Vec<DVec3>> {
        let mut solids: Vec<Brush> = self.brushes().into_iter().filter(|own| own.is_solid).collect();
        solids.sort_by(|a, b| b.bounds().size().element_product().total_cmp(&a.bounds().size().element_product()));
        let mut kept: Vec<&Brush> = Vec::new();
        for own in &solids {
            if kept.len() > most {
                return vec![solids.iter().flat_map(|own| own.corners.clone()).collect()];
            } else if !kept.iter().any(|larger| own.corners.iter().all(|&at| larger.contains(at))) {
                kept.push(own);
            }
        }
        kept.into_iter().map(|own| own.corners.clone()).collect()
    }
}

impl Shell {
    /// For a design that has passed its check. It is slow, and asks now and then whether it is still wanted.
    pub fn solve(design: Arc<Design>, is_cancelled: &dyn Fn() -> bool) -> Result<Self, SolveError> {
        let brushes = design.brushes();
        Ok(Self { triangles: booleans::surface(&brushes, is_cancelled)?, brushes, design })
    }

    /// That of what is solid, in cubic metres.
    pub fn volume(&self) -> f64 {
        booleans::volume(&self.triangles)
    }

    /// The rooms that have air which is shut off from the outside, as places among the components.
    pub fn unreachable(&self) -> BTreeSet<usize> {
        let sealed = self.triangles.iter().filter(|own| own.is_sealed).map(|own| &self.brushes[own.source[0]]);
        let rooms =
            sealed.filter(|own| !own.is_solid && self.design.components[own.component].operation == Operation::Room);
        rooms.map(|own| own.component).collect()
    }

    /// A mesh for each of the design's `material_names`. Some may be empty.
    pub fn surfaces(&self) -> Vec<Mesh> {
        let colors = self.design.materials.values().map(|own| own.color).chain([Material::default().color]);
        let colors: Vec<Vec3> =
            colors.map(|own| Vec3::from([0, 1, 2].map(|part| f32::from(own.0[part]) / 255.0))).collect();
        let mut all = vec![Mesh::default(); colors.len()];
        for Triangle { corners, source: [brush, face], .. } in &self.triangles {
            let (brush, face) = (&self.brushes[*brush], &self.brushes[*brush].faces[*face]);
            let (mesh, normal) =
                (&mut all[face.material], brush.normal(face).as_vec3() * if brush.is_solid { 1.0 } else { -1.0 });
            let triangle = corners.map(|at| mesh.push_vertex(at.as_vec3(), normal, colors[face.material]));
            mesh.triangles.push(triangle);
        }
        all
    }
}

/// As a piece it has one level, each material's plain colour, and no collision.
impl Recipe for Shell {
    fn footprint(&self) -> Footprint {
        let bounds = self.design.bounds().grown(1e-3);
        let radius = bounds.min.abs().max(bounds.max.abs()).with_y(0.0).length();
        let (sole_depth, stance) = (self.design.wall, Stance::Plumb);
        Footprint {
            bounds,
            clear_radius: radius,
            block_radius: 0.0,
            sole_radius: radius,
            sole_depth,
            max_sink: 0.0,
            stance,
            tips: false,
        }
    }

    fn build(&self) -> Piece {
        let mut mesh = Mesh::default();
        self.surfaces().into_iter().for_each(|own| mesh.append(own));
        Piece { levels: Level::series([mesh], []), shapes: Vec::new(), material: strewn_geometry::Material::Plain }
    }
}

/// The names of the built-in designs.
pub fn names() -> impl Iterator<Item = &'static str> {
    shipped().iter().map(|(name, _)| *name)
}
