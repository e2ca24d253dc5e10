//! What the scripts in the addon's `editor` folder need of the library, beyond its public methods.

use godot::classes::Camera3D;
use godot::classes::image::Format;
use godot::prelude::*;
use strewn_ground::surface::{DERIVED_MAPS, Surface};
use strewn_runtime::JobHandle;
use strewn_scatter::place::{Land, PieceId};

use super::coverage::{LEVELS, SIDE, Subject};
use super::spot::Spot;
use crate::nodes::{StrewnGrass3D, StrewnGround3D, StrewnRoad3D, StrewnScatter3D, StrewnSettlement3D};
use crate::resources::StrewnPaint;
use crate::upload::textures::image_of;
use crate::{background, convert};

/// What is sampled, round which centre, and at which step.
type Request = (Subject, Vector2, f64);

#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
pub struct StrewnEditorBridge {
    /// The last request, and its job until that has been taken.
    coverage: Option<(Request, Option<JobHandle<Vec<u8>>>)>,
}

fn surface_of(node: &Gd<Node>) -> Option<std::sync::Arc<Surface>> {
    let of_ground = node.clone().try_cast::<StrewnGround3D>().ok().and_then(|own| own.bind().surface());
    of_ground.or_else(|| node.clone().try_cast::<StrewnGrass3D>().ok()?.bind().surface())
}

fn subject(node: &Gd<Node>, what: &Variant) -> Option<Subject> {
    let Ok(scatter) = node.clone().try_cast::<StrewnScatter3D>() else {
        return Some(Subject::Cover(surface_of(node)?, what.to_string(), node.is_class("StrewnGrass3D")));
    };
    let placer = scatter.bind().placer()?.clone();
    Some(match what.try_to::<Vector2i>() {
        Ok(keys) => Subject::Rule(placer, [keys.x as u32, keys.y as u32]),
        Err(_) => Subject::Map(placer, what.to_string()),
    })
}

#[godot_api]
impl StrewnEditorBridge {
    /// Where a ray meets the ground of `scatter`, or with `pieces`, the pivot of the blocking piece that it meets. Null if nowhere.
    #[func]
    fn point_at(mut scatter: Gd<StrewnScatter3D>, from: Vector3, to: Vector3, pieces: bool) -> Variant {
        let point = scatter.bind_mut().point_at([from, to], pieces);
        point.map(|own| own.to_variant()).unwrap_or_default()
    }

    /// The point under the `pointer` of the ground that is nearest to `node`, or else of the plane at its height. Null if none.
    #[func]
    fn ground_under(node: Gd<Node3D>, camera: Gd<Camera3D>, pointer: Vector2) -> Variant {
        let ground = crate::nodes::GroundSampler::nearest(node.clone().upcast());
        Spot::on_the_ground_of(&node, ground, &camera, pointer).map(|own| own.to_variant()).unwrap_or_default()
    }

    /// The ground's point above or below a global `position`, if it has been built and read. This never waits.
    #[func]
    fn ground_at(node: Gd<Node>, position: Vector3) -> Variant {
        let ground = crate::nodes::GroundSampler::nearest(node).filter(|own| own.is_current());
        ground.and_then(|own| own.under_if_read(position)).map(|own| own.to_variant()).unwrap_or_default()
    }

    /// The keys of the layer and the rule of a piece, and its variant. They are 0 for a member of a group, which has no variant.
    #[func]
    fn keys_of(scatter: Gd<StrewnScatter3D>, id: i64) -> Vector3i {
        let keys = scatter.bind().placer().and_then(|placer| {
            let own =
                placer.find(PieceId(id as u64)).filter(|own| placer.member_name(&own.candidate).is_none())?.candidate;
            Some(Vector3i::new(placer.layer(own.layer).key.into(), placer.rule(&own).key as i32, own.variant as i32))
        });
        keys.unwrap_or_default()
    }

    /// What `StrewnPaint._restore` takes.
    #[func]
    fn state_of(paint: Gd<StrewnPaint>) -> Variant {
        paint.bind().state().to_variant()
    }

    #[func]
    fn can_write_heights(mut scatter: Gd<StrewnScatter3D>) -> bool {
        scatter.bind_mut().terrain_binding(false).terrain3d_to_reshape().is_some()
    }

    #[func]
    fn write_heights(mut scatter: Gd<StrewnScatter3D>) {
        super::write_heights::write(&mut scatter).unwrap_or_else(|error| godot_error!("Write Heights: {error}."));
    }

    /// See [`StrewnScatter3D::costs`]. Each key is a Vector2i, and each value an array.
    #[func]
    fn costs(scatter: Gd<StrewnScatter3D>, toward: Vector3) -> VarDictionary {
        let entry = |([layer, rule], costs): ([u32; 2], [usize; 3])| {
            (
                Vector2i::new(layer as i32, rule as i32).to_variant(),
                PackedInt64Array::from(costs.map(|own| own as i64)).to_variant(),
            )
        };
        scatter.bind().costs(toward).into_iter().map(entry).collect()
    }

    /// How much of its work a node has done, from 0 to 1. A settlement and a road know only whether they are still building.
    #[func]
    fn progress(mut node: Gd<Node>) -> f64 {
        let of_settlement = node.clone().try_cast::<StrewnSettlement3D>().map(|own| own.bind().is_building());
        match of_settlement.or_else(|node| node.try_cast::<StrewnRoad3D>().map(|own| own.bind().is_building())) {
            Ok(is_building) => f64::from(!is_building),
            Err(_) => node.call("get_progress", &[]).try_to().unwrap_or(1.0),
        }
    }

    /// The draw calls and triangles of a ground or a grass node.
    #[func]
    fn cost(node: Gd<Node>, toward: Vector3) -> Vector2i {
        let of_ground = node.clone().try_cast::<StrewnGround3D>().map(|own| own.bind().cost(toward));
        let cost = of_ground.or_else(|node| node.try_cast::<StrewnGrass3D>().map(|own| own.bind().cost(toward)));
        cost.map(|own| Vector2i::new(own.draw_calls as i32, own.triangles as i32)).unwrap_or_default()
    }

    /// The names of the maps that the rules of a scatter, a ground or a grass node can read, or with `biomes` of the biomes alone.
    #[func]
    fn names(node: Gd<Node>, biomes: bool) -> PackedStringArray {
        let of_scatter = || Some(node.clone().try_cast::<StrewnScatter3D>().ok()?.bind().placer()?.land().clone());
        let surface = surface_of(&node);
        let land: Option<Land> = surface.as_ref().map(|own| own.inputs().land.clone()).or_else(of_scatter);
        let mut names = land
            .map(|land| if biomes { land.terrain.layout().biomes.clone() } else { land.input_names() })
            .unwrap_or_default();
        names.extend(DERIVED_MAPS.into_iter().filter(|_| surface.is_some() && !biomes).map(String::from));
        names.sort();
        names.dedup();
        names.iter().map(GString::from).collect()
    }

    /// Call in each frame. Whenever a new sampling is done, it gives its `image`, `centre` and `step`, and otherwise nothing.
    /// `what` is a scatter's rule as a Vector2i of keys, or the name of its map, of a ground's material or of a kind of grass.
    #[func]
    fn poll_coverage(&mut self, node: Gd<Node>, what: Variant, centre: Vector2, step: f64) -> VarDictionary {
        // A job is left to finish, so that a stroke or a flight still gets updates.
        if let Some(((_, centre, step), job @ Some(_))) = &mut self.coverage {
            let Some(bytes) = job.as_ref().and_then(JobHandle::take) else { return VarDictionary::new() };
            *job = None;
            let Ok(bytes) = bytes else { return VarDictionary::new() };
            let image = image_of([SIDE, SIDE * LEVELS.len()], Format::R8, false, &bytes);
            return vdict! { "image" => &image, "centre" => *centre, "step" => *step };
        }
        let request = subject(&node, &what).map(|subject| (subject, centre, step));
        if let Some(request) = request.filter(|new| self.coverage.as_ref().is_none_or(|(old, _)| old != new)) {
            let subject = request.0.clone();
            let job = background::submit(move |cancel| subject.sample(convert::dvec2(centre), step, cancel));
            self.coverage = Some((request, Some(job)));
        }
        VarDictionary::new()
    }

    /// Forgets the last request, and cancels its job.
    #[func]
    fn clear_coverage(&mut self) {
        self.coverage = None;
    }
}
