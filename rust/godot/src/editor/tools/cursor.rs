//! A ring on the ground at the pointer, and a tint around it that shows a map's values.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{ImmediateMesh, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;
use strewn_geometry::smoothstep;
use strewn_geometry::solids::bearing;
use strewn_scatter::maps::Map;

use crate::nodes::StrewnScatter3D;

const RING_POINTS: usize = 64;
/// Quads from the middle of the tint to its edge.
const TINT_QUADS: i32 = 20;
/// How far the tint reaches, in radii.
const TINT_REACH: f64 = 3.0;

pub struct Cursor {
    node: Gd<MeshInstance3D>,
    mesh: Gd<ImmediateMesh>,
    shown: Option<Shown>,
}

struct Shown {
    at: DVec2,
    radius: f64,
    map: Option<String>,
    maps: Arc<[Map]>,
}

impl Cursor {
    pub fn new(parent: &mut Gd<Node>) -> Self {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        material.set_cull_mode(CullMode::DISABLED);
        for flag in [Flags::DISABLE_DEPTH_TEST, Flags::ALBEDO_FROM_VERTEX_COLOR, Flags::DISABLE_FOG] {
            material.set_flag(flag, true);
        }
        let (mut node, mesh) = (MeshInstance3D::new_alloc(), ImmediateMesh::new_gd());
        node.set_name("StrewnCursor");
        node.set_mesh(&mesh);
        node.set_material_override(&material);
        node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        parent.add_child(&node);
        Self { node, mesh, shown: None }
    }

    pub fn free(mut self) {
        self.node.queue_free();
    }

    pub fn hide(&mut self) {
        self.node.hide();
        self.shown = None;
    }

    /// Redraws the cursor if the maps have changed, as on undo.
    pub fn follow(&mut self, scatter: &Gd<StrewnScatter3D>) {
        let is_old = |shown: &mut Shown| {
            scatter.bind().placer().is_some_and(|placer| !Arc::ptr_eq(&placer.land().maps, &shown.maps))
        };
        if let Some(Shown { at, radius, map, .. }) = self.shown.take_if(is_old) {
            self.show(scatter, at, radius, map);
        }
    }

    /// `at` is in the scatter's own space.
    pub fn show(&mut self, scatter: &Gd<StrewnScatter3D>, at: DVec2, radius: f64, map: Option<String>) {
        self.node.show();
        self.node.set_global_transform(scatter.get_global_transform());
        self.mesh.clear_surfaces();
        let scatter = scatter.bind();
        let Some(land) = scatter.placer().map(|placer| placer.land()) else { return };
        self.shown = Some(Shown { at, radius, map: map.clone(), maps: land.maps.clone() });
        let point = |at: DVec2| Some(Vector3::new(at.x as f32, land.terrain.height_if_read(at)?, at.y as f32));
        if let Some(map) = land.maps.iter().find(|own| Some(&own.name) == map.as_ref()) {
            let corner = |x: i32, z: i32| {
                let offset = DVec2::new(x.into(), z.into()) / f64::from(TINT_QUADS);
                let place = at + offset * radius * TINT_REACH;
                let alpha = 0.5 * map.value(place) * smoothstep(1.0, 0.8, offset.length() as f32);
                Some((point(place)?, Color::from_rgba(1.0, 0.35, 0.1, alpha)))
            };
            let quads = (-TINT_QUADS..TINT_QUADS).flat_map(|z| (-TINT_QUADS..TINT_QUADS).map(move |x| (x, z)));
            let quads = quads.filter_map(|(x, z)| {
                Some([corner(x, z)?, corner(x + 1, z)?, corner(x, z + 1)?, corner(x + 1, z + 1)?])
            });
            self.add(PrimitiveType::TRIANGLES, quads.flat_map(|[a, b, c, d]| [a, b, c, c, b, d]).collect());
        }
        let rim = |number: usize| {
            let out = bearing(number as f32 / RING_POINTS as f32).as_dvec3() * radius;
            Some((point(at + DVec2::new(out.x, out.z))?, Color::MAGENTA))
        };
        self.add(
            PrimitiveType::LINES,
            (0..RING_POINTS).filter_map(|n| Some([rim(n)?, rim(n + 1)?])).flatten().collect(),
        );
    }

    fn add(&mut self, kind: PrimitiveType, vertices: Vec<(Vector3, Color)>) {
        if vertices.is_empty() {
            return;
        }
        self.mesh.surface_begin(kind);
        for (position, color) in vertices {
            self.mesh.surface_set_color(color);
            self.mesh.surface_add_vertex(position);
        }
        self.mesh.surface_end();
    }
}
