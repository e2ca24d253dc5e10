//! What stands in for a piece from afar: impostors, and thinned leaf cards.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use proptest::prelude::*;
use serde_json::json;
use strewn_geometry::impostor::{self, Cylinder, FRAME_SIDE, FRAMES, Faces, Pbr, Plan, SIDE, Surface, View};
use strewn_geometry::{Aabb, Hash, LazyPiece, Mesh, Random, to_linear};
use strewn_kits::model::{Cards, Cover, Fit, inflate};
use strewn_kits::prop::Prop;
use strewn_tests::plant;

/// The pixels that `surfaces` cover, in a view that is `side` across.
fn covered(surfaces: &[Surface], view: &View, side: usize) -> Vec<Vec3> {
    let samples = impostor::render(surfaces, view, side).into_iter().enumerate();
    samples
        .filter_map(|(index, own)| own.map(|_| Vec3::new((index % side) as f32, (index / side) as f32, 0.0)))
        .collect()
}

#[test]
fn trees_have_impostors_and_small_plants_have_none() {
    let large = ["oak", "spruce", "birch", "saguaro"];
    for name in large.into_iter().chain(["fern", "fallen_log"]) {
        let piece = LazyPiece::new(plant(name, 1));
        let plan = Plan::of(&piece);
        assert_eq!(plan.is_some(), large.contains(&name), "{name}");
        assert!(plan.is_none_or(|plan| plan.start > piece.get().levels[0].reach), "{name} starts too near");
    }
}

#[test]
fn what_spins_in_the_lod_that_an_impostor_replaces_stays_a_mesh() {
    for (levels, spins) in [([0, 1], true), ([0, 2], false)] {
        let sail = json!({"box": [3, 3, 0.1], "at": [0, 6, 1.2], "motion": "spin", "levels": levels});
        let design = serde_json::from_value(json!({"parts": [{"box": [2, 8, 2]}, sail]})).unwrap();
        let plan = Plan::of(&LazyPiece::new(Prop::new(Arc::new(design)))).unwrap();
        assert_eq!((plan.levels, plan.spins), (2, spins));
    }
}

#[test]
fn each_mip_of_an_impostor_covers_what_its_mesh_does() {
    for name in ["oak", "birch", "spruce"] {
        let piece = LazyPiece::new(plant(name, 1));
        let surfaces = Surface::all_of(&piece, Plan::of(&piece).unwrap());
        let picture = impostor::bake(&surfaces, piece.footprint.tips);
        assert!(picture.images.iter().map(|image| image.bytes.len()).sum::<usize>() <= 3 << 20);
        let frame = |index: usize| View::of_frame(index % FRAMES, index / FRAMES, picture.bounds);
        let area: usize = (0..FRAMES * FRAMES).map(|index| covered(&surfaces, &frame(index), FRAME_SIDE).len()).sum();
        for side in [SIDE, SIDE / 2, SIDE / 4] {
            let solid = picture.images[0].decoded_mip(side).iter().filter(|texel| texel[3] >= 128).count();
            let ratio = (solid * (SIDE / side).pow(2)) as f32 / area as f32;
            assert!((0.9..1.1).contains(&ratio), "{ratio} for {name} at {side}");
        }
    }
}

/// What a bilinear filter reads at 16 places in each texel of one frame of `mip`.
fn filtered(mip: &[[u8; 4]], frame: usize) -> impl Iterator<Item = Vec4> {
    let (width, side) = (mip.len().isqrt(), mip.len().isqrt() / FRAMES);
    let corner = (frame / FRAMES * width + frame % FRAMES) * side;
    let texel = move |x: usize, y: usize| Vec4::from(mip[corner + y * width + x].map(f32::from)) / 255.0;
    (0..(side - 1).pow(2) * 16).map(move |at| {
        let (x, y) = (at / 16 % (side - 1), at / 16 / (side - 1));
        let [across, down] = [at % 4, at / 4 % 4].map(|step| (step as f32 + 0.5) / 4.0);
        let line = |y| texel(x, y).lerp(texel(x + 1, y), across);
        line(y).lerp(line(y + 1), down)
    })
}

#[test]
fn thin_lamps_give_as_much_light_on_an_impostor() {
    // A floor, with a lamp along 15% of each of its boards.
    let strips = |from: f32, to: f32| {
        let strip =
            |at: i32| [[from, 0.0], [to, 0.0], [to, 8.0], [from, 8.0]].map(|[x, z]| Vec3::new(at as f32 + x, 0.0, z));
        let indices = Vec::from_iter((0..8).flat_map(|card| [0, 1, 2, 0, 2, 3].map(|corner| card * 4 + corner)));
        surface(&Vec::from_iter((0..8).flat_map(strip)), &indices)
    };
    let lamps =
        strips(0.0, 0.15).map(|own| Surface { pbr: Some(Pbr { constant_emission: Vec3::ONE, ..Pbr::MATT }), ..own });
    let picture = impostor::bake(&[lamps, strips(0.15, 1.0)].concat(), false);
    let mip = picture.pbr_images.unwrap()[0].decoded_mip(SIDE / 2);
    let shown = Vec::from_iter((0..FRAMES * FRAMES).flat_map(|frame| filtered(&mip, frame)).filter(|own| own.w > 0.5));
    let mean = shown.iter().map(|own| to_linear(own.x)).sum::<f32>() / shown.len() as f32;
    assert!((mean / 0.15 - 1.0).abs() < 0.1, "{mean}");
}

#[test]
fn each_frame_of_a_fence_covers_what_its_slats_do() {
    // Thinner than a texel of the smaller mips, and closing up when seen along the fence.
    let slat = |at: i32| {
        [[0.0, 0.0], [0.07, 0.0], [0.07, 3.0], [0.0, 3.0]].map(|[x, y]| Vec3::new(at as f32 * 0.23 + x - 3.5, y, 0.0))
    };
    let mut positions = Vec::from_iter((0..30).flat_map(slat));
    // A board as deep as the fence is long, which shows only from above.
    positions.extend([[-3.5, -3.5], [3.5, -3.5], [3.5, -1.0], [-3.5, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z)));
    let indices = Vec::from_iter((0..31).flat_map(|card| [0, 1, 2, 0, 2, 3].map(|corner| card * 4 + corner)));
    let surfaces = surface(&positions, &indices);
    let picture = impostor::bake(&surfaces, false);
    let (side, mip) = (FRAME_SIDE / 2, picture.images[0].decoded_mip(SIDE / 2));
    let errors = (0..FRAMES * FRAMES).filter_map(|frame| {
        let (column, row) = (frame % FRAMES, frame / FRAMES);
        let area = covered(&surfaces, &View::of_frame(column, row, picture.bounds), side * 8).len() as f32 / 64.0;
        // As the shader dithers it.
        let shown = filtered(&mip, frame).map(|own| ((own.w - 0.35) / 0.3).clamp(0.0, 1.0)).sum::<f32>() / 16.0;
        (area > 30.0).then_some((shown / area - 1.0).abs())
    });
    let errors = Vec::from_iter(errors);
    assert!(errors.len() > FRAMES * FRAMES / 2 && errors.iter().all(|&error| error < 0.2), "{errors:.2?}");
}

/// `count` square cards in an ellipsoid of those `radii`. They face any way, unless they all have one `normal`.
fn crown(seed: u64, count: usize, radii: Vec3, normal: Option<Vec3>) -> (Vec<Vec3>, Vec<i32>) {
    let (mut random, half) = (Random::new(Hash::new(seed)), (radii.x * radii.y / count as f32).sqrt() * 1.2);
    let positions = (0..count).flat_map(|_| {
        let centre =
            random.offset(1.0).normalize() * (1.0 - random.between(0.0, 1.0) * random.between(0.0, 1.0)) * radii
                + Vec3::Y * 20.0;
        let (across, along) = normal.unwrap_or_else(|| random.offset(1.0).normalize()).any_orthonormal_pair();
        [across + along, across - along, -across - along, along - across].map(|corner| centre + corner * half)
    });
    (
        positions.collect(),
        (0..count as i32).flat_map(|card| [0, 1, 2, 0, 2, 3].map(|corner| card * 4 + corner)).collect(),
    )
}

fn surface(positions: &[Vec3], indices: &[i32]) -> [Surface; 1] {
    let triangles = indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index as u32)).collect();
    let mesh =
        Mesh { positions: positions.into(), normals: vec![Vec3::Y; positions.len()], triangles, ..Mesh::default() };
    [Surface { faces: Faces::Both, ..Surface::plain(mesh) }]
}

#[test]
fn windows_are_not_taken_for_leaves() {
    let (positions, indices) = crown(1, 200, Vec3::ONE, Some(Vec3::Z));
    assert!(Cards::find(&positions, &indices).is_none());
}

#[test]
fn a_shrunken_solid_is_inflated_to_its_cover_and_a_speck_is_refused() {
    let corners = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y];
    let indices: Vec<i32> = (0..4).flat_map(|side| [side, (side + 1) % 4, 4, (side + 1) % 4, side, 5]).collect();
    let sized = |radius: f32| corners.map(|at| at * radius + Vec3::Y);
    let cover = Cover::of(&surface(&sized(1.0), &indices));
    let growth_of = |radius| {
        cover
            .fit(|Fit { growth, .. }| {
                let mut positions = sized(radius);
                inflate(&mut positions, &indices, growth * 0.4, Aabb::around(sized(1.0)).grown(1.0));
                surface(&positions, &indices).into()
            })
            .map(|fit| fit.growth)
    };
    assert_eq!([1.0, 0.8, 0.2].map(growth_of), [Some(0.0), Some(0.5), None]);
}

#[test]
fn a_lod_that_is_too_small_only_from_above_is_flattened() {
    let (positions, indices) = crown(2, 600, Vec3::splat(2.5), None);
    let cover = Cover::of(&surface(&positions, &indices));
    let lod = |fit: Fit| {
        let (width, middle) = (0.88 + fit.flattening * 0.2, Vec3::Y * 20.0);
        let scale = Vec3::new(width, 1.0 / width, width) * (1.0 + fit.growth * 0.2);
        surface(&positions.iter().map(|&at| middle + (at - middle) * scale).collect::<Vec<_>>(), &indices).into()
    };
    assert!(cover.fit(lod).is_some_and(|fit| fit.flattening > 0.2));
}

proptest! {
    #![proptest_config(crate::cases(12))]

    #[test]
    fn thinned_cards_keep_a_crowns_cover_and_outline(seed: u64, height in 1.5..6.0_f32, share in 0.06..0.5_f32) {
        let (positions, indices) = crown(seed, 1500, Vec3::new(2.5, height, 2.5), None);
        let (bounds, mut moved) = (Cylinder::around(positions.iter().copied()), positions.clone());
        let cards = Cards::find(&positions, &indices).unwrap();
        let kept = cards.thinned(&mut moved, share, Fit::default(), Aabb::around(positions.iter().copied()));
        prop_assert!(kept.len() as f32 <= indices.len() as f32 * share);
        for direction in [Vec3::X, Vec3::Z, Vec3::new(0.6, 0.8, 0.0)] {
            let view = View::from(direction, bounds);
            let [before, after] = [surface(&positions, &indices), surface(&moved, &kept)].map(|own| covered(&own, &view, 96));
            let cover = after.len() as f32 / before.len() as f32;
            let outline = Aabb::around(after).size().truncate() / Aabb::around(before).size().truncate();
            prop_assert!([cover, outline.x, outline.y].iter().all(|ratio| (0.85..1.15).contains(ratio)), "{cover}, {outline}");
        }
    }
}
