//! Primitives, noise, the order of steps, and culling.

use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use proptest::prelude::*;
use strewn_geometry::Aabb;
use strewn_ruins::Material;
use strewn_ruins::field::{Cells, Land, Operation, Primitive, Roughness, Step, Surface, Tape, Term, Violation};

use super::{FINE, QUICK};
use crate::cases;

fn step(operation: Operation, feature: u32, term: impl Into<Term>) -> Step {
    Step::new(operation, Surface { material: Material::Rock, feature }, vec![term.into()])
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

fn ball(radius: f32, x: f32) -> Term {
    Term::from(Primitive::Rod { half_length: 0.0, radius }).moved(x, 0.0, 0.0)
}

/// From the outline of a rectangle, by its nearest point.
fn from_rectangle(at: Vec2, half: Vec2) -> f32 {
    let outside = at.distance(at.clamp(-half, half));
    if outside > 0.0 { outside } else { -(half - at.abs()).min_element() }
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn primitives_give_exact_distances_wherever_they_are_put(at in point(14.0), place in point(300.0), turn in 0.0..6.0_f32) {
        let half = vec3(9.0, 4.0, 6.0);
        let outside = at.distance(at.clamp(-half, half));
        let forms = [
            (Primitive::Block { half, batter: 0.0 }, if outside > 0.0 { outside } else { -(half - at.abs()).min_element() }),
            (Primitive::Drum { radius: 7.0, half_height: 5.0, batter: 0.0 }, from_rectangle(vec2(at.xz().length(), at.y), vec2(7.0, 5.0))),
            (Primitive::Ring { radius: 9.0, half: [3.0, 5.0], round: 0.0 }, from_rectangle(vec2(at.xz().length() - 9.0, at.y), vec2(3.0, 5.0))),
            (Primitive::Ring { radius: 9.0, half: [3.0; 2], round: 3.0 }, at.distance(at.with_y(0.0).normalize() * 9.0) - 3.0),
            (Primitive::Rod { half_length: 5.0, radius: 4.0 }, at.distance(Vec3::X * at.x.clamp(-5.0, 5.0)) - 4.0),
            (Primitive::Below, at.y),
        ];
        let frame = glam::Affine3A::from_rotation_translation(Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), turn), place);
        for (form, expected) in forms {
            let steps = [step(Operation::Union, 0, Term::from(form).placed(frame))];
            let probe = Tape::of(&steps).probe(frame.transform_point3(at));
            prop_assert!((probe.value - expected).abs() < 1e-3, "{form:?}: {} is not {expected}", probe.value);
            let foot = frame.transform_point3(at) - probe.gradient * probe.value;
            prop_assert!(Tape::of(&steps).value(foot).abs() < 2e-3, "{form:?}: its gradient misses its surface");
        }
    }

    #[test]
    fn noise_depends_on_its_seed_and_place_alone_and_keeps_its_depth(at in point(2000.0), seed: u32, is_blocky: bool) {
        let rough = Roughness { seed, depth: 3.0, scale: Vec3::splat(0.1), is_blocky };
        let (value, other) = (rough.value(at), Roughness { seed: seed ^ 1, ..rough });
        prop_assert!(value.abs() <= 3.0 && value != other.value(at));
        prop_assert_eq!(value.to_bits(), rough.value(at).to_bits());
        let height = Land { seed, least_wavelength: 5.0 }.height(at.xz());
        prop_assert!((strewn_ruins::field::LAND_HEIGHTS[0]..strewn_ruins::field::LAND_HEIGHTS[1]).contains(&height));
    }
}

proptest! {
    #![proptest_config(cases(3000))]

    /// Boxes are put on features, where most steps meet, and are culled twice, as the mesher does.
    #[test]
    fn culling_changes_no_value_within_the_band(
        is_fine: bool, feature: prop::sample::Index, within in point(0.5), side in 2.0..90.0_f32, band in 0.0..8.0_f32,
        samples in prop::collection::vec(point(0.5), 24),
    ) {
        let world = if is_fine { &*FINE } else { &*QUICK };
        let [low, high] = feature.get(&world.features).bounds.map(|corner| IVec3::from(corner).as_vec3());
        let middle = low.midpoint(high) + (high - low) * within;
        let (region, whole) = (Aabb::around([middle]).grown(side * 0.5), world.tape());
        let (tape, has_surface) = whole.culled(region.grown(20.0), band + 3.0).0.culled(region, band);
        let sign = whole.value(middle) < 0.0;
        for at in samples.into_iter().map(|own| middle + own * side) {
            prop_assert_eq!(tape.value(at), whole.value(at).clamp(-band, band));
            prop_assert!(has_surface || sign == (whole.value(at) < 0.0));
        }
    }
}

#[test]
fn culling_leaves_few_steps_and_skips_pure_air_and_rock() {
    let cubes = (0..4000).map(|index| {
        Vec3::new(
            (index % 20) as f32 * 45.0 - 450.0,
            (index / 400) as f32 * 75.0 - 240.0,
            (index / 20 % 20) as f32 * 45.0 - 450.0,
        )
    });
    let culled: Vec<_> = cubes.map(|at| QUICK.tape().culled(Aabb::around([at]).grown(6.0), 3.0)).collect();
    let steps: usize = culled.iter().map(|(tape, _)| tape.step_count()).sum();
    assert!(QUICK.steps.len() > 800 && steps < 4000 * 2, "{steps} of {}", QUICK.steps.len());
    assert!((200..1400).contains(&culled.iter().filter(|(_, has_surface)| *has_surface).count()));
}

#[test]
fn a_ring_is_culled_from_its_own_middle_and_a_sweep_from_its_corner() {
    let diagonal =
        Term::from(Primitive::Rod { half_length: 100.0, radius: 3.0 }).turned(Vec3::Y, 45.0).moved(70.0, 0.0, 0.0);
    for term in [Primitive::Ring { radius: 100.0, half: [4.0; 2], round: 0.0 }.into(), diagonal.moved(-20.0, 0.0, 50.0)]
    {
        let (steps, region) = ([step(Operation::Union, 0, term)], Aabb::around([Vec3::ZERO]).grown(8.0));
        assert!(steps[0].bounds().touches(region));
        assert_eq!(Tape::of(&steps).culled(region, 2.0).0.step_count(), 0);
    }
}

#[test]
fn later_steps_cut_through_and_build_over_earlier_ones() {
    use Operation::{Intersect, SmoothUnion, Subtract, Union};
    let (first, hole) = (step(Union, 1, ball(10.0, 0.0)), step(Subtract, 2, ball(5.0, 10.0)));
    let at = |steps: &[Step], x: f32, y: f32| {
        let probe = Tape::of(steps).probe(vec3(x, y, 0.0));
        (probe.value, probe.surface.unwrap().feature)
    };
    assert_eq!(at(&[first.clone(), hole.clone()], 7.0, 0.0), (2.0, 2));
    assert_eq!(at(&[hole, first.clone()], 7.0, 0.0), (-3.0, 1));
    assert_eq!(at(&[first.clone(), step(Intersect, 3, ball(10.0, 12.0))], 0.0, 0.0), (2.0, 3));
    let [sharp, smooth] =
        [Union, SmoothUnion(6.0)].map(|own| at(&[first.clone(), step(own, 4, ball(10.0, 16.0))], 8.0, 7.0).0);
    assert!(sharp > 0.0 && smooth < 0.0, "the fillet fills the crease");
}

#[test]
fn about_one_cell_in_25_breaks_the_rule_and_the_field_shows_how() {
    let cells = Cells { seed: 9, count: IVec3::new(40, 5, 40), room: [12.0, 6.5], door: [4.0, 5.0], wall: 3.0 };
    let (steps, [across, up], mut broken) =
        ([step(Operation::Union, 0, Primitive::Cells(cells))], cells.pitch(), [0; 3]);
    for cell in strewn_ruins::underground::grid::Block(IVec3::ZERO, cells.count - 1).cells() {
        let (middle, own) = ((cell.as_vec3() + 0.5) * vec3(across, up, across), cells.violation(cell));
        let is_air = |x: f32, y: f32| Tape::of(&steps).value(middle + vec3(x, y, 0.0)) < 0.0;
        let has_shaft = cells.violation(cell.with_y(0)) == Some(Violation::Shaft);
        assert!(is_air(0.0, 0.0));
        assert_eq!(is_air(across * 0.5, -1.0), own != Some(Violation::MissingDoor));
        assert_eq!(is_air(4.0, up * 0.5), own == Some(Violation::DoubleHeight));
        assert_eq!(is_air(0.0, up * 0.5), has_shaft || own == Some(Violation::DoubleHeight));
        own.into_iter().for_each(|own| broken[own as usize] += 1);
    }
    assert!((280..360).contains(&broken.iter().sum()) && broken.iter().all(|&count| count > 15), "{broken:?}");
}
