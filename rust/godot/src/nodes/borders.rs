//! Where a node's world is, when several worlds share one terrain.
//!
//! A `StrewnWorld3D` that is a child of another is a region of that host. Each region's scatter keeps to its border, and the
//! host's ground and grass draw the materials and the grass of all.

use std::sync::Arc;

use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_scatter::maps::{Map, brush};

use super::last_valid::LastValid;
use crate::resources::{StrewnMap, Watch};

/// What a host world tells each node in it.
#[derive(Clone, Default, PartialEq)]
pub struct Membership {
    pub host: Option<InstanceId>,
    /// The index of the node's region. None for the host's own nodes.
    pub region: Option<usize>,
    /// Of every region. Each is laid over those before it.
    pub borders: Vec<Option<Gd<StrewnMap>>>,
}

#[derive(Default)]
pub struct Borders {
    membership: Membership,
    /// One for each region, and the area that they were read for.
    maps: LastValid<Vec<Arc<Map>>>,
    area: Option<Rect>,
}

impl Borders {
    pub fn set(&mut self, membership: Membership) {
        self.maps.is_stale |= std::mem::replace(&mut self.membership, membership) != self.membership;
    }

    pub fn host(&self) -> Option<InstanceId> {
        self.membership.host
    }

    pub fn is_in_region(&self) -> bool {
        self.membership.region.is_some()
    }

    pub fn is_outdated(&self) -> bool {
        self.maps.is_outdated()
    }

    /// Reads the maps over a terrain with that `area`, if they are outdated, and returns whether it did.
    pub fn update(&mut self, area: Rect) -> bool {
        self.maps.is_stale |= self.area.replace(area) != Some(area);
        let read = |map: &Option<Gd<StrewnMap>>, watch: &mut Watch| {
            let Some(mut map) = map.clone() else { return Ok(Arc::default()) };
            watch.add(&map);
            let read = map.bind_mut().read(area, watch);
            read.map(Arc::new).map_err(|error| format!("A world's border cannot be used: {error}."))
        };
        self.maps.update(|watch| self.membership.borders.iter().map(|map| read(map, watch)).collect())
    }

    /// The index and the map of the node's region.
    pub fn region(&self) -> Option<(usize, Arc<Map>)> {
        let index = self.membership.region?;
        Some((index, self.maps.value.as_ref().and_then(|maps| maps.get(index).cloned()).unwrap_or_default()))
    }

    /// Brush maps that keep a scatter to its own region, and out of those that are laid over it.
    pub fn scatter_maps(&self) -> impl Iterator<Item = Map> {
        let named = |name: String, map: &Map| Map { name, ..map.clone() };
        let own = self.region().map(|(_, map)| named(brush::ONLY.into(), &map));
        let over = self.maps.value.iter().flatten().enumerate().skip(self.membership.region.map_or(0, |own| own + 1));
        own.into_iter().chain(over.map(move |(index, map)| named(format!("{}/world/{index}", brush::CLEAR), map)))
    }

    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.maps.problems()
    }
}

/// Whether `node` is a child of a world that is a region of another.
pub fn is_in_region(node: &Gd<Node>) -> bool {
    let mut ancestors = std::iter::successors(node.get_parent(), |own| own.get_parent());
    (0..2).all(|_| ancestors.next().is_some_and(|own| own.is_class("StrewnWorld3D")))
}
