//! A group is placed as one, and each of its members is a piece.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, Vec3, Vec3Swizzles};
use strewn_geometry::{Aabb, LazyPiece, Recipe, Rect};
use strewn_kits::prop::{Prop, Registry};
use strewn_scatter::place::{KeepOut, Placed, Placer};
use strewn_scatter::rules::Rule;
use strewn_scatter::terrain::Terrain;
use strewn_tests::{hills, only, placer, plain};

use crate::around;
use crate::props::shipped;

fn farms(terrain: &Arc<Terrain>) -> Placer {
    let variants = vec![LazyPiece::new(shipped("farmstead")), LazyPiece::new(shipped("camp"))];
    let rule = Rule { key: 1, variants, chance: 0.8, scale: [0.9, 1.2], tilt_degrees: 0.0, ..Rule::default() };
    placer(&only(64.0, vec![rule]), terrain, 5, 1.0)
}

fn by_group(pieces: &[Placed]) -> BTreeMap<u64, Vec<Placed>> {
    let groups = pieces.chunk_by(|a, b| a.candidate.id.0 / 32 == b.candidate.id.0 / 32);
    groups.map(|own| (own[0].candidate.id.0 / 32, own.to_vec())).collect()
}

/// Those that are wholly inside what was asked for.
fn whole(world: &Placer) -> Vec<Vec<Placed>> {
    let groups = by_group(&around(world, DVec2::ZERO, 240.0)).into_values();
    groups.filter(|own| own.iter().any(|piece| piece.candidate.at.abs().max_element() < 200.0)).collect()
}

#[test]
fn scattered_members_stand_as_they_do_in_the_group_built_whole() {
    let world = farms(&plain());
    assert!(whole(&world).len() > 15);
    for group in whole(&world) {
        let first = group[0];
        let name = if world.member_name(&first.candidate) == Some("cottage") { "farmstead" } else { "camp" };
        let (own, members) = (shipped(name), shipped(name).members());
        assert_eq!(group.len(), members.len());
        let middles = |piece: &Placed| {
            let shapes = world.piece(&piece.candidate).shapes().iter();
            let middles = shapes.map(|shape| shape.corners().iter().sum::<Vec3>() / shape.corners().len() as f32);
            middles.map(|at| (piece.origin - first.origin).as_vec3() + piece.basis() * at).collect::<Vec<_>>()
        };
        // From the first member's space to the group's, and so to that of the whole.
        let turn = glam::Quat::from_rotation_y(members[0].turn * std::f32::consts::TAU) * first.turn.inverse();
        let back = |at: Vec3| (turn * at * members[0].scale / first.candidate.scale).xz() + members[0].at;
        for (at, shape) in group.iter().flat_map(middles).zip(own.shapes()) {
            let expected = shape.corners().iter().sum::<Vec3>().xz() / shape.corners().len() as f32;
            assert!(back(at).distance(expected) < 0.03, "{name}: {} is not {expected}", back(at));
        }
    }
}

#[test]
fn members_are_the_same_however_the_ground_is_cut_up_and_each_is_on_the_ground() {
    let (terrain, world) = (hills(3, 12.0), farms(&hills(3, 12.0)));
    let all = around(&world, DVec2::ZERO, 160.0);
    let cells = (0..400).map(|index| DVec2::new(f64::from(index % 20), f64::from(index / 20)) * 16.0 - 152.0);
    let mut parts: Vec<Placed> = cells.flat_map(|centre| around(&world, centre, 8.0)).collect();
    parts.sort_by_key(|piece| piece.candidate.id);
    assert!(all.len() > 80 && parts == all);
    for piece in all {
        let under = f64::from(terrain.height_if_read(piece.candidate.at).unwrap()) - piece.origin.y;
        assert!((-1e-3..1.5).contains(&under), "{under}");
        assert_eq!(world.find(piece.candidate.id), Some(piece));
    }
}

#[test]
fn a_member_is_removed_alone_and_a_keep_out_takes_the_whole_group() {
    let mut world = farms(&plain());
    let (all, group) = (around(&world, DVec2::ZERO, 240.0), whole(&world).swap_remove(3));
    let without = |gone: &[Placed]| all.iter().copied().filter(|own| !gone.contains(own)).collect::<Vec<_>>();
    assert_eq!(world.remove(group[2].candidate.id), Some(group[2]));
    assert!(around(&world, DVec2::ZERO, 240.0) == without(&group[2..3]));

    let spot = KeepOut::line(&[group[group.len() - 1].candidate.at], 0.5);
    assert!(group.iter().all(|piece| world.feels(&spot, 0, Rect::around(piece.candidate.at, 0.1))));
    world.set_keep_outs(vec![Arc::new(spot)]);
    assert!(around(&world, DVec2::ZERO, 240.0) == without(&group));
}

#[test]
fn groups_share_their_members_meshes() {
    let [farm, camp] = ["farmstead", "camp"].map(|name| shipped(name).members());
    let barrels = farm.iter().chain(&camp).filter(|member| member.name == "barrel");
    let pieces: Vec<_> = barrels.map(|member| Arc::as_ptr(&member.piece)).collect();
    assert!(pieces.len() == 4 && pieces.iter().collect::<BTreeSet<_>>().len() == 1);
}

#[test]
fn no_shipped_group_has_a_member_in_a_doorway_and_each_passes_the_audit() {
    for entry in Registry::get().entries.iter().filter(|entry| entry.design.group) {
        for prop in (0..3).map(|seed| Prop { seed, ..shipped(&entry.name) }) {
            let piece = prop.build();
            for level in &piece.levels {
                assert_eq!(strewn_geometry::audit::audit(&level.mesh), [], "{} {}", entry.name, prop.seed);
            }
            let is_blocked = |passage: &Aabb| {
                let middle = Aabb::around([passage.centre()]).grown(0.3);
                piece.levels[0].mesh.faces().any(|face| strewn_geometry::triangle::enters(face, middle))
            };
            assert!(!prop.passages().iter().any(is_blocked), "{}", entry.name);
        }
    }
}
