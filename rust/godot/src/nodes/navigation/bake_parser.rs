//! Gives Godot's own navigation bakes the ground and the blocking pieces, which have no nodes for it to read.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::Vec3Swizzles;
use godot::prelude::*;
use strewn_scatter::limits;
use strewn_scatter::navigation::{Source, Unavailable};

use super::{add_faces, server, sources};
use crate::convert;
use crate::nodes::GroundSampler;
use crate::nodes::driver::GROUND_GROUP;

/// The value of `geometry_parsed_geometry_type` for static colliders alone.
const STATIC_COLLIDERS: i64 = 1;

struct Parser(Rid);

impl Drop for Parser {
    fn drop(&mut self) {
        server().into_iter().for_each(|mut server| _ = server.call("free_rid", vslice![self.0]));
    }
}

/// The parser is registered while any node holds this.
pub struct BakeParser {
    _parser: Arc<Parser>,
}

impl BakeParser {
    /// None in a game that was built without navigation.
    pub fn shared() -> Option<Self> {
        static SHARED: Mutex<Weak<Parser>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let parser = shared.upgrade().or_else(|| {
            let mut server = server()?;
            let parser = server.call("source_geometry_parser_create", &[]).to();
            let callback = Callable::from_sync_fn("strewn_navigation", |arguments| {
                let Ok(node) = arguments[2].try_to::<Gd<Node3D>>() else { return };
                if let Err(error) = parse(&arguments[0].to(), &mut arguments[1].to(), &node) {
                    godot_warn!(
                        "{} \"{}\" is left out of the navigation mesh: {error}.",
                        node.get_class(),
                        node.get_name()
                    );
                }
            });
            server.call("source_geometry_parser_set_callback", vslice![parser, callback]);
            Some(Arc::new(Parser(parser)))
        })?;
        *shared = Arc::downgrade(&parser);
        Some(Self { _parser: parser })
    }
}

/// The global box of `mesh`'s filter, if it has one. That is in the space of the region that is being baked.
fn filter(mesh: &Gd<Resource>, node: &Gd<Node3D>) -> Option<Aabb> {
    let mut bounds = Some(mesh.get("filter_baking_aabb").to::<Aabb>()).filter(|own| own.has_volume())?;
    bounds.position += mesh.get("filter_baking_aabb_offset").to::<Vector3>();
    let regions = node.get_tree().get_root()?.find_children_ex("*").type_("NavigationRegion3D").owned(false).done();
    let region = regions.iter_shared().find(|own| own.get("navigation_mesh") == mesh.to_variant());
    Some(region.map_or(bounds, |region| region.cast::<Node3D>().get_global_transform() * bounds))
}

fn parse(mesh: &Gd<Resource>, geometry: &mut Gd<Resource>, node: &Gd<Node3D>) -> Result<(), String> {
    let is_solid = mesh.get("geometry_parsed_geometry_type").to::<i64>() == STATIC_COLLIDERS;
    let mask = if is_solid { mesh.get("geometry_collision_mask").to() } else { u32::MAX };
    if !node.is_in_group(GROUND_GROUP) || !node.is_inside_tree() || is_solid && !sources::is_on(node, mask) {
        return Ok(());
    }
    GroundSampler::catch_up(node.clone().upcast());
    let Some(mut sampler) = GroundSampler::of(node.clone().upcast())? else { return Ok(()) };
    let (area, transform) = (sampler.terrain().layout().area, sampler.transform());
    let whole = Aabb::new(
        convert::vector3(area.min.extend(0.0).as_vec3().xzy()),
        convert::vector3(area.size().extend(0.0).as_vec3().xzy()),
    );
    let whole = convert::shadow(transform * whole);
    let Some(rect) = filter(mesh, node).map_or(Some(whole), |filter| convert::shadow(filter).grown(1.0).clipped(whole))
    else {
        return Ok(());
    };
    if rect.size().max_element() > limits::BAKED_SIDE.max + 2.0 {
        return Err(format!(
            "it is more than {} m across. Set the mesh's filter_baking_aabb, or use a StrewnNavigation3D",
            limits::BAKED_SIDE.max
        ));
    }
    let ground = || Some(Source::Ground(sampler.terrain().clone(), convert::affine(&transform)));
    let source = if node.is_class("StrewnGround3D") { ground() } else { sources::pieces_of(node) };
    let Some(source) = source else { return Ok(()) };
    let mut faces = source.faces(rect);
    if let Err(Unavailable::Unread(unread)) = faces {
        faces = sampler.read_now(unread).map(|()| source.faces(rect))?;
    }
    match faces {
        Ok(faces) => add_faces(geometry, &faces),
        Err(Unavailable::TooLarge(error)) => return Err(error),
        Err(Unavailable::Unread(_)) => return Err("its ground cannot be read".into()),
    }
    Ok(())
}
