//! Writes a piece as a binary glTF 2.0 file.
//!
//! The meshes are named `lod0`, `lod1` and so on, and the only scene shows `lod0`. A primitive lists the runs of its
//! triangles that are sheets in its extras, as `"strewn_sheets": [[first, past the last], ...]`. glTF has no detail
//! layer, so the maps' detail tile is left out. Sway and flutter are the second UV set.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{Image, Material, Mesh, Piece, to_linear};

/// The key of a primitive's extras that lists its sheets.
pub const SHEETS: &str = "strewn_sheets";

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

/// The binary half of a file, with its views and accessors.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let mut view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, view: usize, component: u32, kind: &str, count: usize) -> usize {
        self.accessors.push(json!({"bufferView": view, "componentType": component, "type": kind, "count": count}));
        self.accessors.len() - 1
    }

    /// Adds a vertex attribute and returns its accessor. None if `vectors` is empty.
    pub fn vectors<const N: usize>(&mut self, vectors: impl ExactSizeIterator<Item = [f32; N]>) -> Option<usize> {
        let count = Some(vectors.len()).filter(|&count| count > 0)?;
        let view = self.view(vectors.flatten().flat_map(f32::to_le_bytes), Some(VERTICES));
        Some(self.accessor(view, FLOAT, &if N == 1 { "SCALAR".into() } else { format!("VEC{N}") }, count))
    }

    /// Adds a mesh, and describes it as a primitive of the first material.
    pub fn primitive(&mut self, mesh: &Mesh) -> Value {
        let positions = self.vectors(mesh.positions.iter().map(|at| at.to_array()));
        if let Some(index) = positions {
            self.accessors[index]["min"] = json!(mesh.bounds().min.to_array());
            self.accessors[index]["max"] = json!(mesh.bounds().max.to_array());
        }
        let attributes = [
            ("POSITION", positions),
            ("NORMAL", self.vectors(mesh.normals.iter().map(|normal| normal.to_array()))),
            ("TANGENT", self.vectors(mesh.tangents.iter().map(|tangent| tangent.to_array()))),
            ("TEXCOORD_0", self.vectors(mesh.uvs.iter().map(|uv| uv.to_array()))),
            ("TEXCOORD_1", self.vectors(mesh.sways.iter().map(|sway| sway.to_array()))),
            ("COLOR_0", self.vectors(mesh.colors.iter().map(|color| color.to_array().map(to_linear)))),
        ];
        let attributes: Value = attributes.into_iter().filter_map(|(name, accessor)| Some((name, accessor?))).collect();
        let view = self.view(mesh.triangles.iter().flatten().flat_map(|index| index.to_le_bytes()), Some(INDICES));
        let indices = self.accessor(view, UNSIGNED_INT, "SCALAR", mesh.triangles.len() * 3);
        let mut primitive = json!({"attributes": attributes, "indices": indices, "material": 0});
        if !mesh.sheets.is_empty() {
            primitive["extras"] =
                json!({SHEETS: mesh.sheets.iter().map(|sheet| [sheet.start, sheet.end]).collect::<Vec<_>>()});
        }
        primitive
    }

    fn image(&mut self, name: &str, image: &Image, with_alpha: bool) -> Value {
        json!({"name": name, "mimeType": "image/png", "bufferView": self.view(image.to_png(with_alpha), None)})
    }

    /// The bytes of a GLB file with this buffer and the JSON in `root`.
    pub fn into_file(self, mut root: Value) -> Vec<u8> {
        if !self.bytes.is_empty() {
            root["accessors"] = self.accessors.into();
            root["bufferViews"] = self.views.into();
            root["buffers"] = json!([{"byteLength": self.bytes.len()}]);
        }

        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |count: usize| (count as u32).to_le_bytes();
        let binary = if self.bytes.is_empty() {
            Vec::new()
        } else {
            [&length(self.bytes.len()), b"BIN\0"].map(|own| *own).concat()
        };
        let whole = length(20 + text.len() + binary.len() + self.bytes.len());
        [b"glTF", &length(2), &whole, &length(text.len()), b"JSON", &text[..], &binary, &self.bytes].concat()
    }
}

/// The file's bytes. `name` is given to its scene and its material.
pub fn write(piece: &Piece, name: &str) -> Vec<u8> {
    write_sharing(piece, name, None)
}

/// The trim sheet or the atlas that many pieces have, and whether its alpha is used.
pub fn shared_image(material: &Material) -> Option<(&Arc<Image>, bool)> {
    match material {
        Material::Trimmed(sheet) => Some((sheet, false)),
        Material::Cutout(atlas) => Some((atlas, true)),
        Material::Plain | Material::Mapped(_) | Material::External { .. } => None,
    }
}

/// The same, without its [`shared_image`] if there is a `uri` for that.
pub fn write_sharing(piece: &Piece, name: &str, uri: Option<&str>) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let levels = piece.levels.iter().enumerate();
    let meshes: Value = levels
        .map(|(number, level)| json!({"name": format!("lod{number}"), "primitives": [buffer.primitive(&level.mesh)]}))
        .collect();
    let mut root = json!({
        "asset": {"version": "2.0", "generator": "Strewn"},
        "scene": 0,
        "scenes": [{"name": name, "nodes": [0]}],
        "nodes": [{"name": "lod0", "mesh": 0}],
        "meshes": meshes,
        "materials": [{"name": name, "pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": 1.0}}],
    });
    let material = &mut root["materials"][0];
    if let Material::Cutout(_) = piece.material {
        material["alphaMode"] = "MASK".into();
        material["alphaCutoff"] = 0.5.into();
        material["doubleSided"] = true.into();
    }
    let images = match (&piece.material, shared_image(&piece.material), uri) {
        (Material::Mapped(maps), ..) => {
            material["normalTexture"] = json!({"index": 1});
            vec![buffer.image("color", &maps.color, false), buffer.image("normal", &maps.normal, false)]
        }
        (_, Some(_), Some(uri)) => vec![json!({"name": "color", "uri": uri})],
        (_, Some((image, with_alpha)), None) => vec![buffer.image("color", image, with_alpha)],
        (_, None, _) => Vec::new(),
    };
    if !images.is_empty() {
        root["samplers"] = json!([{"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}]);
        root["textures"] = (0..images.len()).map(|source| json!({"source": source, "sampler": 0})).collect();
        root["images"] = images.into();
        root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    }
    buffer.into_file(root)
}
