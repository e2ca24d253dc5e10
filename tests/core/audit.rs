//! The audit, on meshes that are broken on purpose.

use glam::{Affine3A, Quat, Vec3, vec3};
use proptest::prelude::*;
use strewn_geometry::Mesh;
use strewn_geometry::audit::{Fault, audit};
use strewn_geometry::solids::{cuboid, icosahedron, tube};
use strewn_tests::rock;

fn cube(side: f32, centre: Vec3) -> Mesh {
    cuboid(Vec3::splat(side), Affine3A::from_translation(centre), Vec3::ONE)
}

/// A cube on the ground, with its top at y = 1, and then `others`.
fn plinth_and(others: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut mesh = cube(2.0, Vec3::ZERO);
    others.into_iter().for_each(|other| mesh.append(other));
    mesh
}

fn card(foot: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.push_face(&[foot, foot + vec3(0.3, 0.6, 0.0), foot + vec3(-0.3, 0.6, 0.1)], Vec3::ONE);
    mesh
}

fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    mesh
}

fn faults(mesh: &Mesh) -> Vec<(usize, Fault)> {
    audit(mesh).iter().map(|finding| (finding.part, finding.fault)).collect()
}

#[test]
fn sound_solids_pass_however_they_touch() {
    let turned = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.7), vec3(0.0, 1.0, 0.0));
    let cases = [
        ("resting", cube(0.5, vec3(0.1, 1.25, 0.2))),
        ("sunk in", cube(0.5, vec3(0.1, 1.1, 0.2))),
        ("wholly inside", cube(0.2, vec3(0.0, 0.5, 0.0))),
        ("crossing with no corner inside", cuboid(vec3(9.0, 0.1, 0.1), turned, Vec3::ONE)),
        ("on the ground alone", icosahedron(|corner| corner + Vec3::X * 9.0, Vec3::ONE)),
        ("a branch", tube(&[(Vec3::Y * 0.5, 0.2), (vec3(1.0, 2.0, 0.0), 0.1), (Vec3::splat(3.0), 0.1)], 5, Vec3::ONE)),
    ];
    for (how, other) in cases {
        assert_eq!(faults(&plinth_and([other])), [], "{how}");
    }
}

#[test]
fn an_inverted_part_is_named_though_the_whole_has_a_positive_volume() {
    assert_eq!(faults(&plinth_and([inside_out(cube(0.5, Vec3::Y * 1.1))])), [(2, Fault::Inverted)]);
}

#[test]
fn parts_that_only_touch_each_other_float() {
    let mesh = plinth_and([cube(0.5, Vec3::Y * 1.3), cube(0.4, Vec3::Y * 1.6), cube(0.3, Vec3::X * 1.1)]);
    assert_eq!(faults(&mesh), [(2, Fault::Floating), (3, Fault::Floating)]);
    assert_eq!(faults(&cube(1.0, Vec3::Y)), [(1, Fault::Floating)]);
}

#[test]
fn a_part_in_the_opening_of_an_arch_floats() {
    let mut arch = rock("arch", "granite", 1).meshes().swap_remove(0);
    arch.append(cube(0.3, Vec3::Y * 1.5));
    assert_eq!(faults(&arch), [(2, Fault::Floating)]);
}

#[test]
fn a_card_must_be_marked_as_a_sheet_and_attached() {
    assert_eq!(faults(&plinth_and([card(Vec3::Y)])), [(2, Fault::Open)]);
    assert_eq!(faults(&plinth_and([card(Vec3::Y).into_sheet()])), []);
    assert_eq!(faults(&plinth_and([card(Vec3::Y * 1.1).into_sheet()])), [(2, Fault::Floating)]);
    assert_eq!(faults(&plinth_and([card(Vec3::Y), inside_out(card(Vec3::Y))].map(Mesh::into_sheet))), []);
    assert_eq!(faults(&plinth_and([card(Vec3::Y), card(Vec3::Y)].map(Mesh::into_sheet))), [(2, Fault::Coincident)]);
}

#[test]
fn flush_faces_and_repeated_solids_coincide() {
    assert_eq!(faults(&plinth_and([cube(0.5, vec3(0.1, 0.75, 0.2))])), [(2, Fault::Coincident)]);
    assert_eq!(faults(&plinth_and([cube(2.0, Vec3::ZERO)])), [(1, Fault::Coincident)]);
}

#[test]
fn a_face_with_no_area_is_degenerate_though_the_solid_is_closed() {
    let mut mesh = icosahedron(|corner| corner, Vec3::ONE);
    let [a, b, c] = mesh.triangles.swap_remove(0);
    let middle = mesh.push_vertex(mesh.positions[a as usize].midpoint(mesh.positions[b as usize]), Vec3::Y, Vec3::ONE);
    mesh.triangles.extend([[a, middle, c], [middle, b, c], [a, b, middle]]);
    assert!(faults(&mesh).contains(&(1, Fault::Degenerate)) && !faults(&mesh).contains(&(1, Fault::Open)));
}

#[test]
fn what_cannot_be_read_is_a_fault_and_not_a_panic() {
    let (mut poisoned, mut short) = (plinth_and([]), plinth_and([]));
    poisoned.positions[3].y = f32::NAN;
    short.positions.pop();
    assert_eq!([faults(&poisoned), faults(&short)], [[(1, Fault::Unreadable)]; 2]);
}

proptest! {
    #![proptest_config(crate::cases(24))]

    #[test]
    fn any_one_face_of_a_rock_is_missed_if_lost_or_turned(seed in 0..1000i64, place: prop::sample::Index) {
        let sound = rock("boulder", "limestone", seed).meshes().swap_remove(0);
        let (mut holed, mut turned, index) = (sound.clone(), sound.clone(), place.index(sound.triangles.len()));
        holed.triangles.remove(index);
        turned.triangles[index].reverse();
        prop_assert_eq!(faults(&holed), [(1, Fault::Open)]);
        prop_assert_eq!(faults(&turned), [(1, Fault::Inverted)]);
    }
}
