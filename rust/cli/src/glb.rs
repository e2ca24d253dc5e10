//! Reads the triangles of anyone's binary glTF file. Nothing outside the file is opened.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Primitive, Semantic};
use strewn_geometry::Mesh;

const MOST_BYTES: u64 = 1 << 29;
/// Over the whole file, counting a mesh each time that it is shown.
const MOST_TRIANGLES: usize = 2_000_000;

/// Meshes that are seen together: all those of one scene, or one that is in no scene.
#[derive(Default)]
pub struct Model {
    pub mesh: Mesh,
    /// The first triangle and the quoted name of each.
    names: Vec<(usize, String)>,
}

impl Model {
    pub fn name_at(&self, triangle: usize) -> &str {
        self.names.iter().rfind(|(first, _)| *first <= triangle).map_or("", |(_, name)| name)
    }
}

struct Reader<'a> {
    blob: &'a [u8],
    /// How many more vertices and indices may be read.
    allowance: usize,
}

impl<'a> Reader<'a> {
    /// The bytes of each element, with bounds checks. The `gltf` crate's own readers trust the file's counts.
    fn elements(&mut self, accessor: &Accessor) -> Result<Vec<&'a [u8]>> {
        self.spend(accessor.count())?;
        let view = accessor
            .view()
            .filter(|_| accessor.sparse().is_none())
            .context("sparse and compressed meshes are not read")?;
        ensure!(matches!(view.buffer().source(), gltf::buffer::Source::Bin), "its data is in another file");
        let stride = view.stride().unwrap_or(accessor.size());
        let bytes =
            self.blob.get(view.offset()..).and_then(|bytes| bytes.get(..view.length())?.get(accessor.offset()..));
        let element = |index: usize| bytes?.get(index * stride..)?.get(..accessor.size());
        (0..accessor.count()).map(element).collect::<Option<_>>().context("its data is cut short")
    }

    fn spend(&mut self, count: usize) -> Result<()> {
        self.allowance =
            self.allowance.checked_sub(count).with_context(|| format!("a file may have {MOST_TRIANGLES} triangles"))?;
        Ok(())
    }

    fn primitive(&mut self, primitive: &Primitive, place: Mat4) -> Result<Mesh> {
        let points = primitive.get(&Semantic::Positions).context("it has no positions")?;
        ensure!(
            (points.data_type(), points.dimensions()) == (DataType::F32, Dimensions::Vec3),
            "its positions are not floats"
        );
        let point = |bytes: &[u8]| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])));
        let positions: Vec<Vec3> =
            self.elements(&points)?.into_iter().map(|bytes| place.transform_point3(point(bytes))).collect();
        let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        let indices: Vec<u32> = match primitive.indices() {
            Some(indices) => self.elements(&indices)?.into_iter().map(index).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        ensure!(indices.iter().all(|&index| (index as usize) < positions.len()), "an index is past its vertices");
        let runs = indices.windows(3);
        let mut triangles: Vec<[u32; 3]> = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.into(),
            Mode::TriangleFan => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
            Mode::TriangleStrip => {
                runs.enumerate().map(|(number, run)| [run[0], run[1 + number % 2], run[2 - number % 2]]).collect()
            }
            _ => Vec::new(),
        };
        if place.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let extras: Option<serde_json::Value> =
            primitive.extras().as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
        let sheets = extras.and_then(|mut extras| Some(extras.get_mut(strewn_geometry::gltf::SHEETS)?.take()));
        let sheets: Vec<[usize; 2]> =
            sheets.map_or(Ok(Vec::new()), serde_json::from_value).context("its sheets are not pairs of numbers")?;
        let sheets: Vec<_> =
            sheets.into_iter().map(|[first, end]| first.min(triangles.len())..end.min(triangles.len())).collect();
        self.spend(sheets.iter().map(|sheet| sheet.len() / 16).sum())?;
        Ok(Mesh { positions, triangles, sheets, ..Mesh::default() })
    }

    fn add(&mut self, model: &mut Model, mesh: &gltf::Mesh, place: Mat4) -> Result<()> {
        let name = mesh.name().map_or_else(|| mesh.index().to_string(), |name| format!("{name:?}"));
        model.names.push((model.mesh.triangles.len(), name.clone()));
        mesh.primitives().try_for_each(|primitive| {
            self.spend(1)?;
            self.primitive(&primitive, place)
                .map(|part| model.mesh.append(part))
                .with_context(|| format!("mesh {name}"))
        })
    }

    fn models(&mut self, document: &Document) -> Result<Vec<Model>> {
        let (mut models, mut shown) = (Vec::new(), vec![false; document.meshes().len()]);
        for scene in document.scenes() {
            let (mut model, mut seen) = (Model::default(), std::collections::BTreeSet::new());
            let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
            waiting.reverse();
            while let Some((node, parent)) = waiting.pop() {
                ensure!(seen.insert(node.index()), "node {} is in its scene twice", node.index());
                self.spend(1)?;
                let place = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
                if let Some(mesh) = node.mesh() {
                    shown[mesh.index()] = true;
                    self.add(&mut model, &mesh, place)?;
                }
                waiting.extend(node.children().map(|child| (child, place)));
            }
            models.push(model);
        }
        for mesh in document.meshes().filter(|mesh| !shown[mesh.index()]) {
            let mut model = Model::default();
            self.add(&mut model, &mesh, Mat4::IDENTITY)?;
            models.push(model);
        }
        Ok(models)
    }
}

/// The JSON and the binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let Some(body) = bytes.strip_prefix(b"glTF\x02\0\0\0").and_then(|rest| rest.get(4..)) else {
        bail!("it is not a binary glTF 2.0 file. Export the model as .glb")
    };
    fn chunk(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
        let length = bytes.first_chunk().map(|&length| u32::from_le_bytes(length) as usize);
        length.and_then(|length| bytes.get(8..)?.split_at_checked(length)).context("it is cut short")
    }
    let (json, rest) = chunk(body)?;
    Ok((json, if rest.is_empty() { rest } else { chunk(rest)?.0 }))
}

pub fn read(path: &Path) -> Result<Vec<Model>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is too large: a file may have {MOST_BYTES} bytes");
    let (json, blob) = chunks(&bytes)?;
    let mut root = gltf::json::Root::from_slice(json).context("its JSON is not glTF")?;
    // Materials do not matter here, and the library refuses the extensions that they need.
    root.extensions_required.clear();
    // The `gltf` crate's validator follows these indices without checking them.
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    ensure!(
        attributes.all(|accessor| accessor.value() < root.accessors.len()),
        "a mesh names an accessor that it lacks"
    );
    let document = Document::from_json(root).context("it is not valid glTF")?;
    let models = Reader { blob, allowance: MOST_TRIANGLES * 6 }.models(&document)?;
    let triangles: usize = models.iter().map(|model| model.mesh.triangles.len()).sum();
    ensure!(
        (1..=MOST_TRIANGLES).contains(&triangles),
        "it has {triangles} triangles, and must have from 1 to {MOST_TRIANGLES}"
    );
    Ok(models)
}
