//! The impostors that a scatter's cells have asked for, and those that have been baked.

mod atlas;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashMap;
use strewn_geometry::impostor::Plan;
use strewn_geometry::{LazyPiece, Rect};

pub(crate) use atlas::Atlases;
pub use atlas::{Impostor, SLOTS, Year, quad};

/// What an impostor shows: a piece's address, and the id of the material override that it is drawn with.
pub type Key = (usize, Option<i64>);

pub(crate) struct Entry {
    pub piece: Weak<LazyPiece>,
    /// None if the piece has no impostor.
    pub plan: Option<Plan>,
    pub impostor: Option<Arc<Impostor>>,
    /// Whether some cell has asked for it.
    pub is_wanted: bool,
    /// Its latest bake found that no impostor would look like it.
    pub is_unsuitable: bool,
    /// The revision of its source at its latest bake.
    pub baked_at: Option<u64>,
    /// What that bake's materials do through the year.
    pub year: Year,
}

#[derive(Default)]
pub(crate) struct Table {
    pub entries: FxHashMap<Key, Entry>,
    /// The cells that were built without an impostor, each with its layer's key.
    pub waiting: Vec<(u8, Rect)>,
}

/// What the jobs that build cells share with the [`Baker`](crate::impostor_baker::Baker).
#[derive(Clone, Default)]
pub struct Impostors {
    /// The id of the scatter's material override, which draws the rules that have none.
    pub material: Option<i64>,
    pub(crate) table: Arc<Mutex<Table>>,
    pub(crate) has_requests: Arc<AtomicBool>,
}

impl Impostors {
    /// The impostor of `piece` under a rule's `material`, if it has been baked and `is_used` accepts its plan. If it is yet to
    /// be baked, it will be, and then `cell` is rebuilt.
    pub(crate) fn get(
        &self,
        piece: &Arc<LazyPiece>,
        material: Option<i64>,
        is_used: impl Fn(Plan) -> bool,
        cell: (u8, Rect),
    ) -> Option<Arc<Impostor>> {
        let key = (Arc::as_ptr(piece).addr(), material.or(self.material));
        let lock = || self.table.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().entries.get(&key).map(|entry| entry.plan);
        // An override is rendered with the piece upright, and may depend on which face is up.
        let is_tipped_override = piece.footprint.tips && key.1.is_some();
        let plan = known.unwrap_or_else(|| Plan::of(piece).filter(|_| !is_tipped_override));
        let Table { entries, waiting } = &mut *lock();
        let new = || Entry {
            piece: Arc::downgrade(piece),
            plan,
            impostor: None,
            is_wanted: false,
            is_unsuitable: false,
            baked_at: None,
            year: Year::default(),
        };
        let entry = entries.entry(key).or_insert_with(new);
        entry.plan.filter(|&plan| !entry.is_unsuitable && is_used(plan))?;
        if entry.impostor.is_none() {
            entry.is_wanted = true;
            waiting.extend((waiting.last() != Some(&cell)).then_some(cell));
            self.has_requests.store(true, SeqCst);
        }
        entry.impostor.clone()
    }
}
