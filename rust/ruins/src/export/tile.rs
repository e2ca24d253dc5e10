//! One column of the world as a binary glTF 2.0 file, in the world's own coordinates.

use glam::IVec3;
use serde_json::{Value, json};
use strewn_geometry::gltf::Buffer;
use strewn_geometry::{Aabb, Mesh, to_linear};

use crate::mesh::{BASE, Chunk, Patch};
use crate::{Material, World};

/// The LODs that are written. Each has twice the voxel size of the last.
pub const LODS: [u8; 2] = [0, 1];
/// A tile is as wide as a chunk of this level.
const LEVEL: u8 = BASE + 1;

/// A column of the world, by its index in x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile(pub [i32; 2]);

/// A file, and how many triangles it has.
pub struct Written {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// The triangle count of all its primitives.
    pub triangles: usize,
}

impl Tile {
    /// Every tile that holds some of the world.
    pub fn all(world: &World) -> Vec<Self> {
        let counts = world.lattice.chunk_counts(LEVEL);
        (0..counts.x).flat_map(|x| (0..counts.z).map(move |z| Self([x, z]))).collect()
    }

    /// The tile's file name at a LOD.
    pub fn file_name(self, lod: u8) -> String {
        format!("tile_{:03}_{:03}_lod{lod}.glb", self.0[0], self.0[1])
    }

    /// The box of the tile's cells. Triangles may reach two cells further.
    pub fn bounds(self, world: &World) -> Aabb {
        let chunk =
            |y: i32| world.lattice.bounds(Chunk { level: LEVEL, at: IVec3::new(self.0[0], y, self.0[1]).into() });
        chunk(0).union(chunk(world.lattice.chunk_counts(LEVEL).y - 1))
    }

    /// The meshes of the tile's chunks, one at a time.
    pub fn patches(self, world: &World, lod: u8, simplifies: bool) -> impl Iterator<Item = Patch> {
        let (bounds, voxel) = (self.bounds(world), world.lattice.voxel(BASE + lod));
        let tape = world.tape().culled(bounds.grown(voxel), voxel).0;
        world.parts_in(bounds.grown(-voxel), lod).into_iter().map(move |part| world.mesh(&tape, part, simplifies))
    }

    /// Meshes the tile and makes its file, which has a primitive for each material.
    pub fn write(self, world: &World, lod: u8, simplifies: bool) -> Written {
        let mut meshes = Material::ALL.map(|_| (Mesh::default(), Vec::new()));
        for patch in self.patches(world, lod, simplifies) {
            let (corners, triangles) = patch.compacted(patch.triangles.iter().copied());
            let place = |corner: &crate::mesh::Corner| {
                let (mesh, features) = &mut meshes[corner.surface.material as usize];
                mesh.positions.push(patch.points[corner.point as usize]);
                mesh.normals.push(corner.normal);
                features.push([corner.surface.feature as f32]);
                features.len() as u32 - 1
            };
            let places: Vec<_> = corners.iter().map(place).collect();
            for triangle in triangles {
                let material = corners[triangle[0] as usize].surface.material;
                meshes[material as usize].0.triangles.push(triangle.map(|corner| places[corner as usize]));
            }
        }

        let (mut buffer, mut primitives, mut materials, mut triangles) = (Buffer::default(), Vec::new(), Vec::new(), 0);
        for (material, (mesh, features)) in Material::ALL.into_iter().zip(meshes).filter(|(_, own)| !own.1.is_empty()) {
            let mut primitive = buffer.primitive(&mesh);
            primitive["attributes"]["_FEATURE_ID"] = buffer.vectors(features.into_iter()).into();
            primitive["material"] = materials.len().into();
            let [red, green, blue] = material.color().map(to_linear);
            let look =
                json!({"baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": 1.0});
            materials.push(json!({"name": material.name(), "pbrMetallicRoughness": look}));
            primitives.push(primitive);
            triangles += mesh.triangles.len();
        }
        let name = self.file_name(lod).replace(".glb", "");
        let mut root = json!({"asset": {"version": "2.0", "generator": "Strewn"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": name}]});
        // glTF allows no empty list.
        if triangles > 0 {
            root["nodes"][0]["mesh"] = 0.into();
            root["meshes"] = json!([{"name": name, "primitives": primitives}]);
            root["materials"] = Value::from(materials);
        }
        Written { bytes: buffer.into_file(root), triangles }
    }
}
