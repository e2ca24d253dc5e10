//! The picture that all flora shares.

use std::sync::Arc;

use glam::{UVec2, Vec2, vec2};
use strewn_geometry::{Image, Material, Recipe};
use strewn_kits::plant::Plant;
use strewn_kits::plant::picture::{CUT_OFF, Picture, Row, Tile};
use strewn_tests::plant;

fn alpha(image: &Image, side: usize, texel: UVec2) -> f32 {
    image.mip(side)[(texel.y as usize * side + texel.x as usize) * 4 + 3].into()
}

/// The share of a tile that is drawn, in the mip where it has that side: by its texels, and filtered as it is shown.
fn coverage(image: &Image, tile: u32, side: u32) -> [f32; 2] {
    let corner = UVec2::new(tile % 8, tile / 8) * side;
    let texel = |at: Vec2| alpha(image, side as usize * 8, corner + at.as_uvec2().min(UVec2::splat(side - 1)));
    let places =
        || (0..256 * 256).map(|index| (vec2((index % 256) as f32, (index / 256) as f32) + 0.5) / 256.0 * side as f32);
    let filtered = |at: Vec2| {
        let at = (at - 0.5).max(Vec2::ZERO);
        let weighted = |step: Vec2| texel(at + step) * (Vec2::ONE - step - at.fract()).abs().element_product();
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(weighted).iter().sum::<f32>()
    };
    let share = |alpha: &dyn Fn(Vec2) -> f32| places().filter(|&at| alpha(at) >= 127.5).count() as f32 / 65536.0;
    [share(&texel), share(&filtered)]
}

#[test]
fn each_tile_keeps_its_coverage_down_the_mip_chain() {
    let picture = Picture::built_in();
    assert_eq!(picture.image().size, 2048);
    for (tile, (name, _)) in (0..).zip(Tile::NAMED) {
        let full = coverage(picture.image(), tile, 256);
        assert!(full[0] > 0.07, "{name} covers {full:?}");
        // The shader reads none smaller.
        for side in [128, 64, 32, 16, 8] {
            let mip = coverage(picture.image(), tile, side);
            assert!(
                (0..2).all(|way| (mip[way] / full[way] - 1.0).abs() < 0.1),
                "{name} has {mip:?} of {full:?} at {side} px"
            );
        }
    }
}

#[test]
fn rows_are_opaque_and_patterned_across_and_lighter_upwards() {
    let image = Picture::built_in().image().clone();
    for side in [2048, 64, 16] {
        assert!(image.mip(side)[side * side * 2..].chunks(4).all(|texel| texel[3] == 255));
    }
    for (name, row) in Row::NAMED {
        let line = |light| (0..2048).map(move |x| (x, (row.uv(0.0, light).y * 2048.0) as usize));
        let [dark, lit] =
            [0.0, 1.0].map(|light| line(light).map(|(x, y)| f32::from(image.rgb(x, y)[0])).collect::<Vec<_>>());
        assert!(dark.iter().zip(&lit).all(|(dark, lit)| *dark < lit * 0.6), "{name}");
        assert!(lit.iter().any(|a| lit.iter().any(|b| *a > b * 1.15)), "{name} is plain");
    }
}

#[test]
fn a_card_is_trimmed_to_its_leaves_and_cuts_none() {
    for (name, tile) in Tile::NAMED {
        let (picture, number) = (Picture::built_in_with(tile), tile.slot() as u32);
        let quad = picture.outline(tile).quad;
        let inside =
            |at: Vec2| (0..4).all(|side| (quad[(side + 1) % 4] - quad[side]).perp_dot(at - quad[side]) <= 1e-4);
        for texel in (0..256 * 256).map(|index| UVec2::new(index % 256, index / 256)) {
            let drawn =
                alpha(picture.image(), 2048, UVec2::new(number % 8, number / 8) * 256 + texel) >= CUT_OFF.into();
            assert!(!drawn || inside((texel.as_vec2() + 0.5) / 256.0), "{name} is cut at {texel}");
        }
    }
    let quad = Picture::built_in().outline(Tile::Broad).quad;
    let area = (quad[2] - quad[0]).perp_dot(quad[3] - quad[1]).abs() / 2.0;
    assert!(area < 0.8, "the broad tree's card has {area} of its tile");
}

#[test]
fn a_given_picture_is_shown_trims_its_cards_and_is_shared() {
    // A narrow blue stripe up the middle of each tile.
    let striped: Vec<u8> =
        (0..256 * 256).flat_map(|at| [0, 0, 255, if (13..19).contains(&(at % 32)) { 255 } else { 0 }]).collect();
    let picture = Picture::given([256; 2], &striped).unwrap();
    assert!(Arc::ptr_eq(&picture, &Picture::given([256; 2], &striped).unwrap()));
    let piece = Plant { picture, ..plant("birch", 0) }.build();
    let (Material::Cutout(image), mesh) = (&piece.material, &piece.levels[0].mesh) else { panic!("it is cut out") };
    assert_eq!((image.size, image.rgb(16, 16)), (256, [0, 0, 255]));
    assert!(mesh.uvs.iter().filter(|uv| uv.y < 0.5).all(|uv| ((uv.x * 8.0).fract() - 0.5).abs() < 0.15));

    for blank in [0, 255] {
        let plant =
            Plant { picture: Picture::given([256; 2], &vec![blank; 256 * 256 * 4]).unwrap(), ..plant("birch", 0) };
        assert!(plant.build().levels.iter().all(|level| strewn_geometry::audit::audit(&level.mesh).is_empty()));
    }
    let error = Picture::given([300, 256], &striped).unwrap_err().to_string();
    assert!(error.starts_with("picture cannot be 300 by 256"), "{error}");
}
