//! `StrewnModel`.

mod imported_lods;
mod impostor;
mod levels;
pub mod material_edits;
mod materials;
mod meshes;
mod overrides;
mod primitive;
mod scene;
mod shaded;
mod shapes;
mod surface;

use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::ArrayMesh;
use godot::prelude::*;
use strewn_geometry::impostor::Plan;
use strewn_geometry::names::names_of;
use strewn_geometry::{Aabb, LazyPiece, LeafCycle, Level, Limit, Material, Piece, Seasons, Shape, Stance};
use strewn_kits::model::{Collision, Model, SharedSource};
use strewn_kits::plant::limits::{FLEX, MONTH, UNIT};
use strewn_macros::properties;

use super::recipe::{RecipeSource, builders};
use super::{Watch, elements};
use crate::properties::{CoreField, Passes};
use crate::untyped_properties::List;
use impostor::ImpostorSource;
use materials::Converter;
pub(super) use materials::material_override;
pub use overrides::Overrides;

/// The most levels that may be given.
const MOST_LEVELS: usize = scene::MOST_LEVELS - 1;

/// Your own Mesh or PackedScene, to scatter as a variant of a `StrewnRule`.
///
/// Its origin is where it meets the ground. Its meshes are joined, and mostly cost one draw call for each material.
#[properties]
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct StrewnModel {
    /// A Mesh, or a scene, of which the visible MeshInstance3D nodes and the CollisionShape3D nodes are used.
    #[property(check = Passes(is_source), hint = RESOURCE_TYPE("Mesh,PackedScene"))]
    source: Option<Gd<Resource>>,

    /// Multiplies its size.
    #[property(default = 1.0, range = Limit::new(0.001, 1000.0), step = 0.001, exp)]
    scale: f64,

    /// Its levels of detail (LODs): up to five coarser Meshes or scenes, nearest first. With none, its scene's own are used, or else they are made from it.
    #[property(hint = TYPE_STRING("24/17:Mesh,PackedScene"))]
    levels: List,

    /// One of the `COLLISION_` constants.
    #[property(choices = [Own, None, Hull, Trunk])]
    collision: i64,

    /// Whether it lies along the slope, as a rock does, or stands upright.
    #[property]
    lying: bool,

    /// The share of its height by which its top moves in a full wind. Only standard materials are moved.
    #[property(range = FLEX, step = 0.001)]
    flex: f64,

    /// What a `StrewnSeason` does to its green parts, as for a `StrewnSpecies`. Only standard materials follow it.
    #[export_group(name = "Seasons")]
    #[property(default = "evergreen".into(), names = names_of(LeafCycle::NAMED))]
    leaf_cycle: GString,

    /// The colour that its leaves turn.
    #[property(default = Color::from_rgb(0.86, 0.56, 0.14), check = UNIT, hint = COLOR_NO_ALPHA)]
    autumn_color: Color,

    /// The colour of its blossom, or black for none.
    #[property(default = Color::BLACK, check = UNIT, hint = COLOR_NO_ALPHA)]
    blossom_color: Color,

    /// The first and the last month of its blossom or its flowers, from 1 to 12. A 0 is the usual one.
    #[property(range = MONTH, step = 1.0)]
    months: Vector2i,

    last: Mutex<Option<Reading>>,
    base: Base<Resource>,
}

fn is_source(source: &Option<Gd<Resource>>) -> Result<(), String> {
    source.iter().try_for_each(scene::check)
}

/// All of a reading that placement and batches depend on, apart from the resource's own properties.
#[derive(Clone, PartialEq)]
struct Geometry {
    /// A hash of each LOD's vertex positions and triangles.
    levels: Vec<u64>,
    shapes: Vec<Shape>,
    /// Whether every material can swap LODs for each instance.
    swaps: bool,
    /// Whether an impostor can be baked from its materials.
    has_impostor: bool,
}

/// What a reading keeps from the last if the geometry is the same.
#[derive(Clone)]
struct Built {
    piece: Arc<LazyPiece>,
    /// The piece has only their ids.
    meshes: Vec<Gd<ArrayMesh>>,
    impostor: SharedSource,
}

/// The model as it was last read.
struct Reading {
    geometry: Geometry,
    built: Built,
    /// The materials of its sources, and their shaders.
    materials: Vec<Gd<Resource>>,
    _impostor: Arc<ImpostorSource>,
    /// For the engine to render its impostor with.
    _spare_mesh: Option<Gd<ArrayMesh>>,
    watch: Watch,
}

#[godot_api]
impl StrewnModel {
    /// The shapes in its scene. With none, it does not block.
    #[constant]
    const COLLISION_OWN: i64 = 0;
    /// It does not block.
    #[constant]
    const COLLISION_NONE: i64 = 1;
    /// One convex shape round all of it.
    #[constant]
    const COLLISION_HULL: i64 = 2;
    /// A post as wide as its foot, and half as tall as it is.
    #[constant]
    const COLLISION_TRUNK: i64 = 3;
}

builders!(StrewnModel);

impl StrewnModel {
    fn edited(&mut self, _property: &str) {
        self.last = Mutex::default();
        self.base_mut().emit_changed();
    }

    fn seasons(&self) -> Seasons {
        let cycle: Option<LeafCycle> = self.leaf_cycle.to_core();
        let [autumn_color, blossom_color] = [self.autumn_color, self.blossom_color].map(|own| own.to_core());
        Seasons { cycle: cycle.unwrap_or_default(), autumn_color, blossom_color, months: self.months.to_core() }
    }

    /// Its source, and then its given levels.
    fn sources(&self) -> Result<Vec<Gd<Resource>>, String> {
        let source = self.source.clone().ok_or("the StrewnModel has no source. Set that to a Mesh or a PackedScene")?;
        let levels: Vec<Gd<Resource>> = elements("levels", &self.levels, "a Mesh or a PackedScene")?;
        if levels.len() > MOST_LEVELS {
            return Err(format!("levels cannot have {} entries: it may have up to {MOST_LEVELS}", levels.len()));
        }
        Ok([source].into_iter().chain(levels).collect())
    }

    /// Keeps the `last` piece if the geometry is the same, so that an edit to a material places nothing again.
    fn read(&self, last: Option<(Geometry, Built)>, sources: &[Gd<Resource>]) -> Result<Reading, String> {
        // Another thread would wait for the main one, which may be waiting for this model.
        if !godot::init::is_main_thread() {
            return Err(
                "a model can be read only on the main thread. Call build_async there, in place of a thread".into()
            );
        }
        let (mut watch, scale) = (Watch::default(), Transform3D::IDENTITY.scaled(Vector3::splat(self.scale as f32)));
        sources.iter().for_each(|source| watch.add(source));
        let mut contents: Vec<_> = sources.iter().map(|source| scene::read(source, scale)).collect::<Result<_, _>>()?;
        let own = if self.collision == Self::COLLISION_OWN { &contents[0].shapes[..] } else { &[] };
        let (shapes, uniforms) = (shapes::convert(own)?, contents[0].instance_uniforms.clone());
        let (mut given, reaches): (Vec<Vec<_>>, _) = match &mut contents[..] {
            [only] => (std::mem::take(&mut only.levels), std::mem::take(&mut only.reaches)),
            all => (all.iter_mut().map(|content| content.levels.swap_remove(0)).collect(), Vec::new()),
        };
        // Lines and points are not measured, and are in every LOD that is generated.
        let lines = given.iter_mut().map(|level| level.extract_if(.., |own| own.indices.is_empty()).collect());
        let lines: Vec<Vec<_>> = lines.collect();
        let bounds = Aabb::around(given[0].iter().flat_map(|surface| surface.positions.iter().copied()));
        let is_foliage = given[0].iter().any(|surface| levels::cards(surface).is_some());
        let mut levels = levels::all(given, reaches, bounds);
        let mut core = Level::series(levels.iter().map(|own| surface::joined(&own.0)), levels.iter().map(|own| own.1));
        levels.iter_mut().zip(lines.iter().cycle()).for_each(|(level, lines)| level.0.extend_from_slice(lines));

        let (sway, impostor) = (self.flex as f32 * bounds.max.y.max(0.0), Arc::new(ImpostorSource::default()));
        let mut converter = Converter::new(
            Vector2::new(bounds.max.y.max(1e-3), sway),
            self.scale as f32,
            self.seasons(),
            Arc::downgrade(&impostor),
        );
        let surfaces = || levels.iter().flat_map(|(surfaces, _)| surfaces);
        surfaces().for_each(|surface| drop(converter.convert(surface.material.as_ref())));
        let materials: Vec<_> =
            surfaces().flat_map(|surface| &surface.material).flat_map(materials::with_shader).collect();
        materials.iter().for_each(|material| watch.add(material));
        // The sun draws a caster up to four times, so foliage has its shadow cast by a coarser LOD.
        let coarsest = core.len() - 1;
        for level in (0..coarsest).filter(|_| is_foliage) {
            core[level].shadow = Some(coarsest.min(level + 1 + usize::from(level > 0)));
        }
        let plan = Plan::for_levels(&core, is_foliage);
        let baked = &levels[plan.levels - 1].0;
        let has_impostor = crate::scheduler::is_drawing() && impostor::can_bake(baked);
        let hashes = levels.iter().map(|(surfaces, _)| surface::geometry_hash(surfaces)).collect();
        let geometry = Geometry { levels: hashes, shapes, swaps: converter.all_swap(), has_impostor };

        let mut built = match last {
            Some((old, built)) if old == geometry => built,
            _ => self.new_piece(core, &geometry, is_foliage, sway),
        };
        let mut spare_mesh = (has_impostor && impostor::is_rendered(baked)).then(ArrayMesh::new_gd);
        let all = built.meshes.iter_mut().zip(levels.iter().map(|(surfaces, _)| surfaces));
        for (mesh, surfaces) in all.chain(spare_mesh.iter_mut().zip([baked])) {
            meshes::fill(mesh, surfaces, &uniforms, &mut converter);
        }
        if has_impostor {
            let sway = if geometry.swaps { sway } else { 0.0 };
            let shaded = spare_mesh.as_ref().map(|mesh| shaded::of_model(baked, sway, mesh));
            impostor.set(built.impostor.clone(), baked, plan, sway, shaded);
        }
        Ok(Reading { geometry, built, materials, _impostor: impostor, _spare_mesh: spare_mesh, watch })
    }

    /// A piece, and an empty mesh for each of its LODs.
    fn new_piece(&self, levels: Vec<Level>, geometry: &Geometry, is_foliage: bool, sway: f32) -> Built {
        let meshes: Vec<_> = levels.iter().map(|_| ArrayMesh::new_gd()).collect();
        let ids = meshes.iter().map(|mesh| mesh.instance_id().to_i64()).collect();
        let material = Material::External { meshes: ids, swaps: geometry.swaps, is_foliage };
        let collision = [Collision::Own, Collision::None, Collision::Hull, Collision::Trunk][self.collision as usize];
        let stance = if self.lying { Stance::Lying } else { Stance::Plumb };
        let mut model =
            Model::new(Piece { levels, shapes: geometry.shapes.clone(), material }, collision, stance, sway);
        model.seasons = self.seasons();
        Built { impostor: model.impostor.clone(), piece: LazyPiece::new(model), meshes }
    }
}

#[godot_dyn]
impl RecipeSource for StrewnModel {
    fn piece(&self, watch: &mut Watch) -> Result<Arc<LazyPiece>, String> {
        let sources = self.sources()?;
        sources.iter().for_each(|source| watch.add(source));
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if last().as_ref().is_none_or(|last| last.watch.has_changed()) {
            let old = last().as_ref().map(|old| (old.geometry.clone(), old.built.clone()));
            let reading = self.read(old, &sources)?;
            *last() = Some(reading);
        }
        let last = last();
        let reading = last.as_ref().ok_or("the model was edited while it was being read")?;
        reading.materials.iter().for_each(|material| watch.add(material));
        Ok(reading.built.piece.clone())
    }
}
