//! Gives each impostor a slot in an atlas. The impostors of one atlas share a quad, and so share batches.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Vec3, vec3};
use strewn_geometry::impostor::{Faces, Picture, Plan};
use strewn_geometry::{Aabb, Footprint, LazyPiece, Level, Material, Mesh, Piece, Recipe, Seasons, Stance};

/// The most slots of two layers that an atlas has. `shaders/impostor.gdshader` has the same number.
pub const SLOTS: usize = 32;

/// The fewest, so that a few edits to the rules find room.
const LEAST_SLOTS: usize = 4;

/// What an impostor's shader does to it through the year.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Year {
    /// For its leaves.
    pub seasons: Seasons,
    /// Whether it gets snow and rain.
    pub has_weather: bool,
}

/// The mesh of every impostor. Its shader moves the corners.
struct Quad;

impl Recipe for Quad {
    fn footprint(&self) -> Footprint {
        Footprint {
            bounds: Aabb::around([Vec3::ZERO]),
            clear_radius: 0.0,
            block_radius: 0.0,
            sole_radius: 0.0,
            sole_depth: 0.0,
            max_sink: 0.0,
            stance: Stance::Plumb,
            tips: false,
        }
    }

    fn build(&self) -> Piece {
        let mut mesh = Mesh::default();
        mesh.push_face(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| vec3(x, y, 0.0)), Vec3::ONE);
        mesh.colors.clear();
        Piece { levels: Level::series([mesh], []), shapes: Vec::new(), material: Material::Plain }
    }
}

/// A mesh like that of every impostor.
pub fn quad() -> Arc<LazyPiece> {
    LazyPiece::new(Quad)
}

struct Atlas {
    quad: Arc<LazyPiece>,
    slots: usize,
    /// A bit for each slot that is in use.
    used: AtomicU32,
}

/// One variant's impostor. Its slot is freed when this is dropped.
pub struct Impostor {
    atlas: Arc<Atlas>,
    /// Its place in its atlas.
    pub slot: usize,
    /// A bit for each slot that it takes.
    slots: u32,
    /// Which LODs it replaces.
    pub plan: Plan,
    /// As its piece's materials have it.
    pub year: Year,
    /// Only the main thread locks this.
    picture: Mutex<Arc<Picture>>,
}

impl Impostor {
    /// The mesh that draws it, which also stands for its atlas.
    pub fn quad(&self) -> &Arc<LazyPiece> {
        &self.atlas.quad
    }

    /// How many slots its atlas has.
    pub fn atlas_slots(&self) -> usize {
        self.atlas.slots
    }

    /// Its latest bake.
    pub fn picture(&self) -> Arc<Picture> {
        self.picture.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether it must shade itself to look like the mesh before it. A plant's LODs are fitted to a flat caster.
    pub fn shades_itself(&self) -> bool {
        self.plan.mesh_casts && self.picture().faces != Faces::Plant
    }

    /// Whether `picture` has no more layers than it has room for.
    pub(crate) fn fits(&self, picture: &Picture) -> bool {
        picture.layers().count() <= self.slots.count_ones() as usize * 2
    }

    pub(crate) fn set_picture(&self, picture: Picture) {
        *self.picture.lock().unwrap_or_else(PoisonError::into_inner) = picture.into();
    }
}

impl Drop for Impostor {
    fn drop(&mut self) {
        self.atlas.used.fetch_and(!self.slots, Relaxed);
    }
}

/// One scatter's atlases. Each goes with its last impostor.
#[derive(Default)]
pub(crate) struct Atlases(Vec<Weak<Atlas>>);

impl Atlases {
    /// Puts `picture` in the first run of free slots that holds it. A new atlas has room for the `missing` impostors.
    pub fn add(&mut self, picture: Picture, plan: Plan, year: Year, missing: usize) -> Impostor {
        self.0.retain(|atlas| atlas.strong_count() > 0);
        let count = picture.layers().count() / 2;
        let run = (1 << count) - 1;
        let with_room = |atlas: Arc<Atlas>| {
            let used = atlas.used.load(Relaxed);
            (0..=atlas.slots - count).find(|slot| used & run << slot == 0).map(|slot| (atlas, slot))
        };
        let (atlas, slot) = self.0.iter().filter_map(Weak::upgrade).find_map(with_room).unwrap_or_else(|| {
            // Some take two slots, and if this one does, the others are likely to.
            let slots = (missing * (count + 2) / 2).clamp(LEAST_SLOTS, SLOTS);
            let atlas = Arc::new(Atlas { quad: quad(), slots, used: AtomicU32::new(0) });
            self.0.push(Arc::downgrade(&atlas));
            (atlas, 0)
        });
        atlas.used.fetch_or(run << slot, Relaxed);
        Impostor { atlas, slot, slots: run << slot, plan, year, picture: Mutex::new(picture.into()) }
    }
}
