//! Crowns made of solid clumps, for trees and shrubs.

use glam::Vec3;
use strewn_geometry::solids::{bearing, icosahedron, spindle};
use strewn_geometry::{Mesh, lerp, smoothstep};

use super::BuildContext;

/// An ellipsoid of leaves.
#[derive(Clone, Copy)]
pub(super) struct Crown {
    /// The height of its centre.
    pub height: f32,
    pub radius: f32,
    /// From its centre to its top.
    pub rise: f32,
    pub color: Vec3,
}

impl Crown {
    /// No clump reaches farther from the centre than this many radii.
    pub const OVERGROWTH: f32 = 1.45;

    fn reach(&self) -> Vec3 {
        Vec3::new(self.radius, self.rise, self.radius)
    }

    /// The middle of clump `index` of `count`, on a spiral from the top down.
    pub fn spot(&self, index: usize, count: usize, depth: f32) -> Vec3 {
        let up = 1.0 - 1.7 * (index as f32 + 0.4) / count as f32;
        Vec3::Y * self.height
            + (bearing(index as f32 * 0.382) * (1.0 - up * up).sqrt() + Vec3::Y * up) * self.reach() * depth
    }

    /// `count` clumps of 20 triangles, sized to cover the crown between them.
    pub fn clumps(&self, count: usize, context: &mut BuildContext) -> Mesh {
        let size = (2.15 / (count as f32).sqrt()).min(0.62);
        let mut mesh = Mesh::default();
        for index in 0..count {
            let centre = self.spot(index, count, (1.0 - 0.72 * size) * context.random.between(0.78, 1.16));
            let reach = self.reach().min(Vec3::splat(self.radius * 1.3)) * size * context.random.between(0.8, 1.15);
            let turn = glam::Quat::from_scaled_axis(context.random.offset(2.0));
            let color = context.vary(context.painted(self.color), 0.1);
            let mut clump = icosahedron(|corner| centre + (turn * corner + context.random.offset(0.13)) * reach, color);
            clump.shade(|_, normal, color| (turn * normal, color));
            mesh.append(clump);
        }
        self.light(mesh)
    }

    /// The whole crown as one lump, with two triangles a side.
    pub fn lump(&self, sides: usize, context: &BuildContext) -> Mesh {
        let centre = Vec3::Y * self.height;
        let ring: Vec<_> = (0..sides)
            .map(|side| {
                centre + (bearing(side as f32 / sides as f32) * 1.2 + Vec3::Y * [0.3, -0.2][side % 2]) * self.reach()
            })
            .collect();
        self.light(spindle(
            &ring,
            centre + Vec3::Y * self.rise * 1.15,
            centre - Vec3::Y * self.rise,
            context.painted(self.color),
        ))
    }

    /// Leans normals out from the centre, so that the crown is lit as one mass, and darkens its inside and underside.
    pub fn light(&self, mut mesh: Mesh) -> Mesh {
        mesh.shade(|position, normal, color| {
            let out = (position - Vec3::Y * self.height) / self.reach();
            let open = smoothstep(0.35, 1.05, out.length()) * lerp(0.55, 1.0, smoothstep(-0.9, 0.7, out.y));
            let sunned = Vec3::new(1.16, 1.1, 0.95);
            (normal + out * 0.9 + Vec3::Y * 0.3, color * Vec3::new(0.5, 0.56, 0.6).lerp(sunned, open))
        });
        mesh
    }
}
