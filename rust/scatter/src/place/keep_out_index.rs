//! All the keep-outs of one scatter, indexed by position, and the areas that an edit to them invalidates.

use std::sync::Arc;

use imbl::OrdMap;
use strewn_geometry::Rect;

use super::KeepOut;
use crate::spatial_index::SpatialIndex;

/// A set of keep-outs. A copy is cheap, and neither an edit nor a lookup costs by the keep-outs elsewhere.
#[derive(Clone, Default)]
pub struct KeepOutIndex {
    areas: SpatialIndex<Arc<KeepOut>>,
    /// How many keep-outs name each layer.
    layer_uses: OrdMap<String, usize>,
}

impl From<Vec<Arc<KeepOut>>> for KeepOutIndex {
    fn from(areas: Vec<Arc<KeepOut>>) -> Self {
        let mut index = Self::default();
        areas.iter().for_each(|area| index.insert(area));
        index
    }
}

/// Unique for as long as the index holds the keep-out.
fn id_of(area: &Arc<KeepOut>) -> u64 {
    Arc::as_ptr(area).addr() as u64
}

impl KeepOutIndex {
    fn insert(&mut self, area: &Arc<KeepOut>) {
        self.areas.insert(id_of(area), area.bounds(), area.clone());
        area.layers.iter().for_each(|name| *self.layer_uses.entry(name.clone()).or_insert(0) += 1);
    }

    fn remove(&mut self, area: &Arc<KeepOut>) {
        self.areas.remove(id_of(area), area.bounds());
        for name in &area.layers {
            if let Some(uses @ 2..) = self.layer_uses.remove(name) {
                self.layer_uses.insert(name.clone(), uses - 1);
            }
        }
    }

    /// Replaces the keep-outs of one owner, such as the segments of a road, and returns the areas whose cells must be
    /// rebuilt. `current` is the owner's list as the last call left it, and starts empty.
    pub fn replace(&mut self, current: &mut Vec<Arc<KeepOut>>, new: Vec<Arc<KeepOut>>) -> Vec<Arc<KeepOut>> {
        let (mut added, count) = (Vec::new(), new.len());
        let mut old: Vec<_> = current.drain(..).map(Some).collect();
        for (index, area) in new.into_iter().enumerate() {
            let is_same = |old: &Arc<KeepOut>| Arc::ptr_eq(old, &area) || *old == area;
            let unchanged = take_unchanged(&mut old, [index, count], is_same);
            added.extend(unchanged.is_none().then(|| area.clone()));
            current.push(unchanged.unwrap_or(area));
        }
        let removed: Vec<_> = old.into_iter().flatten().collect();
        removed.iter().for_each(|area| self.remove(area));
        added.iter().for_each(|area| self.insert(area));
        match (&removed[..], &added[..]) {
            ([old], [new]) => old.difference(new).map(|difference| vec![Arc::new(difference)]),
            _ => None,
        }
        .unwrap_or_else(|| [removed, added].concat())
    }

    /// The keep-outs whose bounds, soft border included, touch `rect`.
    pub fn near(&self, rect: Rect) -> impl Iterator<Item = &KeepOut> + use<'_> {
        self.areas.touching(rect).into_iter().map(|area| &**area)
    }

    /// Every layer name that some keep-out uses, in order.
    pub fn layer_names(&self) -> impl Iterator<Item = &String> {
        self.layer_uses.keys()
    }
}

/// Takes the entry of `old` that matches entry `index` of a new list of `count`, if one is the same distance from either
/// end. That finds every unchanged entry after any edits in place, or after one run of insertions or removals.
pub fn take_unchanged<T>(old: &mut [Option<T>], [index, count]: [usize; 2], is_same: impl Fn(&T) -> bool) -> Option<T> {
    let places = [Some(index), (index + old.len()).checked_sub(count)];
    places.into_iter().flatten().find_map(|place| old.get_mut(place)?.take_if(|entry| is_same(entry)))
}
