//! A model's triangles that share a material, in the model's own space.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine3A, Vec3};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, BaseMaterial3D, Material, base_material_3d::Flags};
use godot::prelude::*;
use strewn_geometry::Mesh;

use super::materials::Converter;
use crate::convert;

#[derive(Clone, Default)]
pub struct Surface {
    pub material: Option<Gd<Material>>,
    pub positions: Vec<Vec3>,
    normals: Vec<Vector3>,
    tangents: Vec<f32>,
    colors: Vec<Color>,
    uvs: [Vec<Vector2>; 2],
    /// In Godot's clockwise winding.
    pub indices: Vec<i32>,
}

fn column<T: godot::meta::PackedElement>(arrays: &VarArray, kind: ArrayType) -> Vec<T> {
    let column = arrays.get(kind.ord() as usize).and_then(|column| column.try_to::<PackedArray<T>>().ok());
    column.map(|column| column.to_vec()).unwrap_or_default()
}

impl Surface {
    pub fn new(material: Option<Gd<Material>>) -> Self {
        Self { material, ..Self::default() }
    }

    /// Its material, if that is a standard or an ORM one.
    pub fn standard(&self) -> Option<Gd<BaseMaterial3D>> {
        self.material.clone()?.try_cast().ok()
    }

    /// Adds a surface's `arrays`, moved by `transform`. Missing attributes get defaults.
    pub fn add(&mut self, arrays: &VarArray, transform: &Affine3A) {
        let (first, positions) = (self.positions.len(), column::<Vector3>(arrays, ArrayType::VERTEX));
        let (count, mirror) = (first + positions.len(), transform.matrix3.determinant().signum());
        self.positions.extend(positions.into_iter().map(|at| transform.transform_point3(convert::vec3(at))));
        let for_normals = transform.matrix3.inverse().transpose();
        let turned = |normal| convert::vector3((for_normals * convert::vec3(normal)).normalize_or(Vec3::Y));
        self.normals.extend(column(arrays, ArrayType::NORMAL).into_iter().map(turned));
        self.normals.resize(count, Vector3::UP);
        for &[x, y, z, sign] in column::<f32>(arrays, ArrayType::TANGENT).as_chunks().0 {
            self.tangents.extend(
                transform.transform_vector3(Vec3::new(x, y, z)).normalize_or(Vec3::X).extend(sign * mirror).to_array(),
            );
        }
        self.tangents
            .extend([1.0, 0.0, 0.0, 1.0].into_iter().cycle().take((count * 4).saturating_sub(self.tangents.len())));
        // Scatter's tint is multiplied into the vertex colour, so vertex colours that the material ignores are left white.
        if self
            .standard()
            .map_or(self.material.is_some(), |standard| standard.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR))
        {
            self.colors.extend(column::<Color>(arrays, ArrayType::COLOR));
        }
        self.colors.resize(count, Color::WHITE);
        for (uvs, kind) in self.uvs.iter_mut().zip([ArrayType::TEX_UV, ArrayType::TEX_UV2]) {
            uvs.extend(column::<Vector2>(arrays, kind));
            uvs.resize(count, Vector2::ZERO);
        }
        let (given, own) = (column::<i32>(arrays, ArrayType::INDEX), 0..(count - first) as i32);
        let indices = if given.is_empty() { own.clone().collect() } else { given };
        let triangles =
            indices.as_chunks::<3>().0.iter().filter(|corners| corners.iter().all(|index| own.contains(index)));
        let triangles = triangles.map(|&corners| if mirror < 0.0 { convert::flipped(corners) } else { corners });
        self.indices.extend(triangles.flatten().map(|index| index + first as i32));
    }

    pub fn arrays(&self) -> VarArray {
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        for (kind, column) in [
            (
                ArrayType::VERTEX,
                self.positions.iter().copied().map(convert::vector3).collect::<PackedVector3Array>().to_variant(),
            ),
            (ArrayType::NORMAL, PackedArray::from(&self.normals[..]).to_variant()),
            (ArrayType::TANGENT, PackedArray::from(&self.tangents[..]).to_variant()),
            (ArrayType::COLOR, PackedArray::from(&self.colors[..]).to_variant()),
            (ArrayType::TEX_UV, PackedArray::from(&self.uvs[0][..]).to_variant()),
            (ArrayType::TEX_UV2, PackedArray::from(&self.uvs[1][..]).to_variant()),
            (ArrayType::INDEX, PackedArray::from(&self.indices[..]).to_variant()),
        ] {
            arrays.set(kind.ord() as usize, &column);
        }
        arrays
    }
}

/// Replaces the contents of `mesh` with the surfaces of one LOD.
pub fn fill(mesh: &mut Gd<ArrayMesh>, surfaces: &[Surface], converter: &mut Converter) {
    mesh.clear_surfaces();
    for (number, surface) in (0..).zip(surfaces) {
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &surface.arrays());
        mesh.surface_set_material(number, &converter.convert(surface.material.as_ref()));
    }
}

/// A hash of the vertex positions and the triangles of one LOD.
pub fn geometry_hash(surfaces: &[Surface]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for surface in surfaces {
        surface.positions.iter().for_each(|position| position.to_array().map(f32::to_bits).hash(&mut hasher));
        surface.indices.hash(&mut hasher);
    }
    hasher.finish()
}

/// One LOD as one mesh for the core, which measures the model and draws its thumbnail.
pub fn joined(surfaces: &[Surface]) -> Mesh {
    let mut mesh = Mesh::default();
    for surface in surfaces {
        let first = mesh.positions.len() as u32;
        let color = surface.standard().map_or(Vec3::ONE, |standard| convert::rgb(standard.get_albedo())) * 0.8;
        for (&at, &normal) in surface.positions.iter().zip(&surface.normals) {
            mesh.push_vertex(at, convert::vec3(normal), color);
        }
        let triangles = surface.indices.as_chunks::<3>().0.iter();
        mesh.triangles.extend(triangles.map(|corners| convert::flipped(corners.map(|index| first + index as u32))));
    }
    mesh
}
