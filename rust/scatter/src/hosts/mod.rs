//! Meshes that pieces grow on, at any angle.

mod columns;
mod meshes;
mod sites;

use glam::{DVec2, Vec3, Vec4};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use strewn_geometry::{Aabb, Rect};

pub(crate) use columns::Columns;
pub use meshes::{MeshHost, PackedSurface};
pub(crate) use sites::{Site, sites};

/// The rectangle that holds `bounds`, from above.
pub(crate) fn rect_under(Aabb { min, max }: Aabb) -> Rect {
    let [min, max] = [min, max].map(|at| DVec2::new(at.x.into(), at.z.into()));
    Rect { min, max }
}

/// An R-tree of things by their rectangles.
type Index<T> = RTree<GeomWithData<Rectangle<[f64; 2]>, T>>;

fn entry<T>(rect: Rect, data: T) -> GeomWithData<Rectangle<[f64; 2]>, T> {
    GeomWithData::new(Rectangle::from_corners(rect.min.into(), rect.max.into()), data)
}

/// One triangle.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: [Vec3; 3],
    /// Their vertex colours.
    pub colors: [[u8; 4]; 3],
}

impl Face {
    /// With white corners.
    pub fn plain(corners: [Vec3; 3]) -> Self {
        Self { corners, colors: [[255; 4]; 3] }
    }

    /// The rectangle that holds it, from above.
    pub fn rect(&self) -> Rect {
        rect_under(Aabb::around(self.corners))
    }

    /// Whether it may be over `rect`.
    pub fn is_over(&self, rect: Rect) -> bool {
        let own = self.rect();
        own.min.cmple(rect.max).all() && own.max.cmpge(rect.min).all()
    }

    fn color(&self, weights: Vec3) -> Vec4 {
        let [a, b, c] = self.colors.map(|own| Vec4::from_array(own.map(f32::from)) / 255.0);
        a * weights.x + b * weights.y + c * weights.z
    }
}

/// Gives its triangles to any thread. They never change.
pub trait Host: Send + Sync {
    /// Holds them all.
    fn bounds(&self) -> Aabb;

    /// Those that may be over `rect`, at any height.
    fn faces(&self, rect: Rect) -> Vec<Face>;

    /// The height at `at` of a terrain that it stands on, if there is one.
    fn ground(&self, _at: Vec3) -> Option<f32> {
        None
    }
}

/// A host that stands on a terrain, from which its climbers start.
pub struct OnTerrain {
    /// What gives the faces.
    pub host: std::sync::Arc<dyn Host>,
    /// Its ground under the host must have been read.
    pub terrain: std::sync::Arc<crate::terrain::Terrain>,
    /// From the host's space to the terrain's.
    pub to_terrain: glam::Affine3A,
}

impl Host for OnTerrain {
    fn bounds(&self) -> Aabb {
        self.host.bounds()
    }

    fn faces(&self, rect: Rect) -> Vec<Face> {
        self.host.faces(rect)
    }

    fn ground(&self, at: Vec3) -> Option<f32> {
        let own = self.to_terrain.transform_point3(at);
        let height = self.terrain.height_if_read(glam::DVec2::new(own.x.into(), own.z.into()))?;
        Some(self.to_terrain.inverse().transform_point3(own.with_y(height)).y)
    }
}
