//! A model's triangles, lines or points that share a material, in the model's own space.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use glam::{Affine3A, Mat4, Vec2, Vec3};
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{BaseMaterial3D, Material, base_material_3d::Flags};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use strewn_geometry::{Mesh, triangle};

use super::imported_lods::{Imported, Lod};
use super::materials::uses_node_space;
use super::primitive::{Primitive, listed};
use crate::convert;
use crate::upload::materials::Usage;

/// A node whose surfaces are drawn as a [sub-mesh](crate::upload::sub_meshes).
#[derive(Clone, PartialEq)]
pub struct OwnNode {
    /// From the space that its materials expect to the model's.
    pub transform: Affine3A,
    /// Its instance uniforms, by name.
    pub uniforms: VarDictionary,
}

/// One surface of one of the user's meshes.
pub struct Source {
    pub arrays: VarArray,
    pub kind: PrimitiveType,
    pub format: u64,
    pub lods: Imported,
}

#[derive(Clone, Default)]
pub struct Surface {
    pub material: Option<Gd<Material>>,
    /// The nodes that it was joined from. Those that can be drawn with the model's root count as one, which is None.
    pub nodes: Vec<Option<OwnNode>>,
    /// For each vertex, an index into `nodes`.
    node_indices: Vec<u8>,
    pub primitive: Primitive,
    pub positions: Vec<Vec3>,
    normals: Vec<Vector3>,
    tangents: Vec<[f32; 4]>,
    colors: Vec<Color>,
    uvs: [Vec<Vector2>; 2],
    /// `CUSTOM0` to `CUSTOM3`. Each is empty, or has a value for each vertex. For a material that [`uses_node_space`], the first three
    /// are the rows of the transform of each vertex's node.
    customs: [Vec<[f32; 4]>; 4],
    /// Of its triangles, in Godot's clockwise winding.
    pub indices: Vec<i32>,
    /// Of its lines or its points.
    other_indices: Vec<i32>,
    added: Vec<Added>,
}

/// One of the surfaces that a [`Surface`] was joined from.
#[derive(Clone)]
struct Added {
    vertices: Range<usize>,
    indices: Range<usize>,
    is_mirrored: bool,
    scale: f32,
    lods: Imported,
}

/// A surface's own `indices`, as those of its `vertices` among all. Triangles with any other vertex are left out.
fn placed(indices: &[i32], vertices: &Range<usize>, is_mirrored: bool) -> Vec<i32> {
    let own = 0..vertices.len() as i32;
    let triangles = indices.as_chunks::<3>().0.iter().filter(|corners| corners.iter().all(|index| own.contains(index)));
    let triangles = triangles.map(|&corners| if is_mirrored { convert::flipped(corners) } else { corners });
    triangles.flatten().map(|index| index + vertices.start as i32).collect()
}

fn column<T: godot::meta::PackedElement>(arrays: &VarArray, kind: ArrayType) -> Vec<T> {
    let column = arrays.get(kind.ord() as usize).and_then(|column| column.try_to::<PackedArray<T>>().ok());
    column.map(|column| column.to_vec()).unwrap_or_default()
}

/// Where a surface's format has the format of a custom channel.
fn custom_shift(channel: usize) -> u64 {
    ArrayFormat::CUSTOM_BASE.ord() + ArrayFormat::CUSTOM_BITS.ord() * channel as u64
}

/// What a shader reads from one custom channel.
fn custom_channel(arrays: &VarArray, format: u64, channel: usize) -> Vec<[f32; 4]> {
    let kind = ArrayType::from_ord(ArrayType::CUSTOM0.ord() + channel as i32);
    let bytes = PackedByteArray::from(column::<u8>(arrays, kind));
    let halves = || (0..bytes.len() / 2).map(|index| bytes.decode_half(index * 2).unwrap_or_default()).collect();
    let (values, width): (Vec<f32>, _) = match format >> custom_shift(channel) & ArrayFormat::CUSTOM_MASK.ord() {
        0 => (bytes.as_slice().iter().map(|&byte| f32::from(byte) / 255.0).collect(), 4),
        1 => (bytes.as_slice().iter().map(|&byte| f32::from(byte.cast_signed()) / 127.0).collect(), 4),
        2 => (halves(), 2),
        3 => (halves(), 4),
        floats => (column(arrays, kind), floats as usize - 3),
    };
    let padded = |own: &[f32]| std::array::from_fn(|index| own.get(index).copied().unwrap_or(f32::from(index == 3)));
    values.chunks_exact(width).map(padded).collect()
}

/// The blend of `skin` at each of `count` vertices, or nothing if they have no weights.
fn poses(arrays: &VarArray, count: usize, skin: &[Affine3A]) -> Vec<Affine3A> {
    let (bones, weights) = (column::<i32>(arrays, ArrayType::BONES), column::<f32>(arrays, ArrayType::WEIGHTS));
    let Some(each) = weights.len().checked_div(count).filter(|&each| each > 0 && !skin.is_empty()) else {
        return Vec::new();
    };
    let blend = |(bones, weights): (&[i32], &[f32])| {
        let weighted = |(&bone, &weight): (&i32, &f32)| Some(Mat4::from(*skin.get(bone as usize)?) * weight);
        Affine3A::from_mat4(bones.iter().zip(weights).filter_map(weighted).fold(Mat4::ZERO, |sum, own| sum + own))
    };
    bones.chunks(each).zip(weights.chunks(each)).map(blend).collect()
}

impl Surface {
    pub fn new(material: Option<Gd<Material>>) -> Self {
        Self { material, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.indices.is_empty() && self.other_indices.is_empty()
    }

    /// Its material, if that is a standard or an ORM one.
    pub fn standard(&self) -> Option<Gd<BaseMaterial3D>> {
        self.material.clone()?.try_cast().ok()
    }

    /// Adds a surface of `node`, which is posed by `skin`, and then moved by `transform`. Missing attributes get defaults.
    pub fn add(&mut self, source: &Source, node: Option<OwnNode>, skin: &[Affine3A], transform: &Affine3A) {
        let Source { arrays, kind, format, lods } = source;
        let (first, positions) = (self.positions.len(), column::<Vector3>(arrays, ArrayType::VERTEX));
        let (count, mirror) = (first + positions.len(), transform.matrix3.determinant().signum());
        let node_index = self.nodes.iter().position(|own| *own == node).unwrap_or(self.nodes.len());
        self.nodes.extend((node_index == self.nodes.len()).then_some(node));
        self.node_indices.resize(count, node_index as u8);
        let poses = poses(arrays, positions.len(), skin);
        let place = |vertex: usize| poses.get(vertex).map_or(*transform, |pose| *transform * *pose);
        let moved = |(vertex, at)| place(vertex).transform_point3(convert::vec3(at));
        self.positions.extend(positions.into_iter().enumerate().map(moved));
        let turned = |(vertex, normal)| {
            convert::vector3(
                (place(vertex).matrix3.inverse().transpose() * convert::vec3(normal)).normalize_or(Vec3::Y),
            )
        };
        // Godot lights a mesh that has none by this one.
        let normals = column(arrays, ArrayType::NORMAL).into_iter().chain(std::iter::repeat(Vector3::BACK));
        self.normals.extend(normals.take(count - first).enumerate().map(turned));
        for (vertex, &[x, y, z, sign]) in column::<f32>(arrays, ArrayType::TANGENT).as_chunks().0.iter().enumerate() {
            let tangent = place(vertex).transform_vector3(Vec3::new(x, y, z)).normalize_or(Vec3::X);
            self.tangents.push(tangent.extend(sign * mirror).to_array());
        }
        self.tangents.resize(count, [1.0, 0.0, 0.0, 1.0]);
        let needs_node = self.standard().is_some_and(|own| uses_node_space(&own));
        for (channel, all) in self.customs.iter_mut().enumerate() {
            let own = if needs_node && channel < 3 {
                vec![Mat4::from(*transform).row(channel).to_array(); count - first]
            } else {
                custom_channel(arrays, *format, channel)
            };
            if !own.is_empty() || !all.is_empty() {
                all.resize(first, [0.0; 4]);
                all.extend(own);
                all.resize(count, [0.0; 4]);
            }
        }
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
        let given = column::<i32>(arrays, ArrayType::INDEX);
        let own = 0..(count - first) as i32;
        let given = listed(*kind, if given.is_empty() { own.clone().collect() } else { given });
        if self.primitive != Primitive::Triangles {
            let whole =
                given.chunks_exact(self.primitive.corners()).filter(|all| all.iter().all(|at| own.contains(at)));
            return self.other_indices.extend(whole.flatten().map(|index| index + first as i32));
        }
        let (vertices, is_mirrored, start, axes) = (first..count, mirror < 0.0, self.indices.len(), place(0).matrix3);
        self.indices.extend(placed(&given, &vertices, is_mirrored));
        let scale = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        self.added.push(Added { vertices, indices: start..self.indices.len(), is_mirrored, scale, lods: lods.clone() });
    }

    /// For each surface that was added, its share of `indices` and then its imported LODs.
    pub fn lod_chains(&self) -> Vec<Vec<Lod>> {
        let chain = |own: &Added| {
            let coarser = |(indices, error): &Lod| (placed(indices, &own.vertices, own.is_mirrored), error * own.scale);
            [(self.indices[own.indices.clone()].to_vec(), 0.0)]
                .into_iter()
                .chain(own.lods.iter().map(coarser))
                .collect()
        };
        self.added.iter().map(chain).collect()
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
            (ArrayType::TANGENT, PackedArray::from(self.tangents.as_flattened()).to_variant()),
            (ArrayType::COLOR, PackedArray::from(&self.colors[..]).to_variant()),
            (ArrayType::TEX_UV, PackedArray::from(&self.uvs[0][..]).to_variant()),
            (ArrayType::TEX_UV2, PackedArray::from(&self.uvs[1][..]).to_variant()),
            (ArrayType::INDEX, PackedArray::from([&self.indices[..], &self.other_indices].concat()).to_variant()),
        ] {
            arrays.set(kind.ord() as usize, &column);
        }
        for (channel, values) in self.customs.iter().enumerate().filter(|(_, values)| !values.is_empty()) {
            let column = PackedArray::from(values.as_flattened()).to_variant();
            arrays.set(ArrayType::CUSTOM0.ord() as usize + channel, &column);
        }
        arrays
    }

    /// The flags that say what [`Self::arrays`] has in its custom channels.
    pub fn flags(&self) -> ArrayFormat {
        let used = (0..self.customs.len()).filter(|&channel| !self.customs[channel].is_empty());
        ArrayFormat::from_ord(
            used.map(|channel| (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << custom_shift(channel)).sum(),
        )
    }

    /// With these `positions`, the triangles of these `indices`, and only the vertices that those use.
    pub fn part(&self, positions: &[Vec3], indices: &[i32]) -> Self {
        let (mut used, mut places) = (Vec::new(), vec![None; positions.len()]);
        let mut place = |&index: &i32| {
            *places[index as usize].get_or_insert_with(|| {
                used.push(index as usize);
                used.len() as i32 - 1
            })
        };
        let indices = indices.iter().map(&mut place).collect();
        Self { indices, ..self.vertices(positions, &used) }
    }

    /// Only the `used` vertices, in that order, with these `positions` and no indices.
    fn vertices(&self, positions: &[Vec3], used: &[usize]) -> Self {
        fn picked<T: Copy>(values: &[T], used: &[usize]) -> Vec<T> {
            used.iter().filter_map(|&index| values.get(index).copied()).collect()
        }
        Self {
            material: self.material.clone(),
            nodes: self.nodes.clone(),
            node_indices: picked(&self.node_indices, used),
            primitive: self.primitive,
            positions: picked(positions, used),
            normals: picked(&self.normals, used),
            tangents: picked(&self.tangents, used),
            colors: picked(&self.colors, used),
            uvs: self.uvs.each_ref().map(|uvs| picked(uvs, used)),
            customs: self.customs.each_ref().map(|values| picked(values, used)),
            ..Self::default()
        }
    }

    /// What each of its nodes draws, which in a coarse LOD may be nothing. Vertices keep their order, since a shader can read it.
    pub fn split_by_node(&self) -> impl Iterator<Item = (&Option<OwnNode>, Self)> {
        self.nodes.iter().zip(0..).map(|(node, node_index)| {
            let is_own = |vertex: &usize| self.node_indices[*vertex] == node_index;
            let kept = [&self.indices, &self.other_indices].map(|all| {
                let primitives = all.chunks(self.primitive.corners()).filter(|own| is_own(&(own[0] as usize)));
                Vec::from_iter(primitives.flatten().map(|&index| index as usize))
            });
            // Simplifying may have joined a triangle to another node's vertex.
            let mut used = Vec::from_iter((0..self.positions.len()).filter(is_own).chain(kept.concat()));
            used.sort_unstable();
            used.dedup();
            let place = |vertex: &usize| used.partition_point(|own| own < vertex) as i32;
            let [indices, other_indices] = kept.map(|own| own.iter().map(place).collect());
            (node, Self { indices, other_indices, ..self.vertices(&self.positions, &used) })
        })
    }

    /// The surface that looks like this one when it is drawn with that `transform`.
    pub fn in_space_of(&self, transform: &Affine3A, usage: Usage) -> Self {
        let (mut own, inverse, mirror) = (self.clone(), transform.inverse(), transform.matrix3.determinant().signum());
        let is_node = usage == Usage::Standalone;
        // A billboard ignores the transform's axes.
        let is_billboard = self.standard().is_some_and(|own| own.get("billboard_mode").booleanize());
        let for_normals = if is_node || is_billboard { transform.matrix3.transpose() } else { inverse.matrix3 };
        own.positions.iter_mut().for_each(|at| *at = inverse.transform_point3(*at));
        for normal in &mut own.normals {
            *normal = convert::vector3((for_normals * convert::vec3(*normal)).normalize_or(Vec3::Y));
        }
        for tangent in &mut own.tangents {
            let turned = inverse.transform_vector3(Vec3::from_slice(tangent)).normalize_or(Vec3::X);
            *tangent = turned.extend(tangent[3] * mirror).to_array();
        }
        if is_node && mirror < 0.0 {
            own.indices.as_chunks_mut().0.iter_mut().for_each(|corners| *corners = convert::flipped(*corners));
        }
        own
    }

    /// For the core, with sRGB vertex colours.
    pub fn to_mesh(&self) -> Mesh {
        let is_srgb = self.standard().is_none_or(|standard| standard.get_flag(Flags::SRGB_VERTEX_COLOR));
        let color = |color: &Color| convert::rgb(if is_srgb { *color } else { color.linear_to_srgb() });
        let triangles = self.indices.as_chunks::<3>().0.iter();
        Mesh {
            positions: self.positions.clone(),
            normals: self.normals.iter().copied().map(convert::vec3).collect(),
            colors: self.colors.iter().map(color).collect(),
            uvs: self.uvs[0].iter().map(|uv| Vec2::new(uv.x, uv.y)).collect(),
            triangles: triangles.map(|corners| convert::flipped(corners.map(|index| index as u32))).collect(),
            ..Mesh::default()
        }
    }
}

/// The share of the area of `surfaces` whose material `matches`.
pub fn area_share(surfaces: &[Surface], matches: impl Fn(&Gd<Material>) -> bool) -> f32 {
    let area = |own: &Surface| {
        let faces = own.indices.as_chunks::<3>().0.iter().map(|face| face.map(|index| own.positions[index as usize]));
        faces.map(|face| triangle::doubled_area(face).length()).sum::<f32>()
    };
    let matching = surfaces.iter().filter(|own| own.material.as_ref().is_some_and(&matches));
    matching.map(area).sum::<f32>() / surfaces.iter().map(area).sum::<f32>().max(1e-9)
}

/// A hash of the vertex positions, the indices and the nodes of one LOD.
pub fn geometry_hash(surfaces: &[Surface]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for surface in surfaces {
        surface.positions.iter().for_each(|position| position.to_array().map(f32::to_bits).hash(&mut hasher));
        (&surface.indices, &surface.other_indices).hash(&mut hasher);
        for OwnNode { transform, uniforms } in surface.nodes.iter().flatten() {
            (transform.to_cols_array().map(f32::to_bits), uniforms.hash_u32()).hash(&mut hasher);
        }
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
