//! One node's view of the lamps round it.

use std::sync::Arc;

use glam::Vec3;
use godot::prelude::*;
use strewn_geometry::Aabb;
use strewn_geometry::lamps::Lamps;

use super::Anchor;
use super::lamp_registry::{LampLimits, LampRegistry};
use crate::convert;

/// Where a node is, and where it draws.
#[derive(Clone, Copy, PartialEq)]
pub struct LampQuery {
    pub scenario: Rid,
    /// Global, and invertible.
    pub transform: Transform3D,
    /// In the node's own space. With None, every lamp in its world counts.
    pub bounds: Option<Aabb>,
    /// Whether lamps with shadows count, however few they are.
    pub wants_shadows: bool,
}

impl From<&Anchor> for LampQuery {
    fn from(anchor: &Anchor) -> Self {
        Self { scenario: anchor.scenario, transform: anchor.transform, bounds: None, wants_shadows: false }
    }
}

#[derive(Default)]
pub struct LampWatch {
    lamps: Arc<Lamps>,
    /// The last query, and the registry's revision at that time.
    asked: Option<(LampQuery, u64)>,
}

impl LampWatch {
    /// The lamps as they were at the last update.
    pub fn lamps(&self) -> &Arc<Lamps> {
        &self.lamps
    }

    /// The registry's revision, and the new lamps if they have changed. None if there is no need to watch.
    fn look(&self, query: LampQuery) -> Option<(u64, Option<Lamps>)> {
        let limit = LampLimits::get().per_instance.or(query.wants_shadows.then_some(usize::MAX));
        let limit = limit.filter(|_| LampLimits::get().per_picture < usize::MAX && godot::init::is_main_thread())?;
        let (registry, node) = (LampRegistry::current(), convert::affine(&query.transform));
        let everywhere = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
        let region = query.bounds.map_or(everywhere, |bounds| bounds.transformed(&node));
        let is_current = self.asked.is_some_and(|(old, since)| old == query && !registry.has_changed(since, region));
        let new = (!is_current).then(|| {
            let mut lamps = registry.lamps(query.scenario, region);
            lamps.iter_mut().for_each(|lamp| lamp.has_shadows &= query.wants_shadows);
            self.lamps.updated(node, &lamps, limit)
        });
        Some((registry.revision(), new.flatten()))
    }

    /// Whether [`Self::update`] would find a change.
    pub fn is_outdated(&self, query: LampQuery) -> bool {
        self.look(query).is_some_and(|(_, new)| new.is_some())
    }

    /// Catches up with the scene. If the lamps have changed enough to matter, it gives the old ones.
    pub fn update(&mut self, query: LampQuery) -> Option<Arc<Lamps>> {
        let (revision, new) = self.look(query)?;
        self.asked = Some((query, revision));
        Some(std::mem::replace(&mut self.lamps, new?.into()))
    }
}
