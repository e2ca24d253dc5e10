//! Terrain3D's pixels give the surface and the textures that it draws.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, dvec2};
use proptest::prelude::*;
use strewn_geometry::{Hash, Rect};
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::parts::{Palette, Part, chunk_track};
use strewn_scatter::quality::Quality;
use strewn_scatter::stream::Cell;
use strewn_scatter::terrain::{AutoShader, Border, Diagonal, Layout, Regions, Shading, Terrain, WINDOW_SIDE, Window};
use strewn_tests::{only, placer, rule};

use crate::{around, cases};

const AUTO: u32 = 1;
const HOLE: u32 = 4;
const SPACING: f64 = 2.0;
const NAMES: [&str; 3] = ["rock", "grass", "road"];
/// The defaults of Terrain3D 1.0.
const SHADING: Shading = Shading { power: 36.0, has_smooth_slope: false, auto: None, texture_heights: [0.5; 32] };
const AUTO_SHADER: AutoShader = AutoShader { textures: [0, 1], slope: 1.0, height_reduction: 0.0 };

fn paint(base: u32, overlay: u32, blend: u32) -> u32 {
    base << 27 | overlay << 22 | blend << 14
}

/// Two by two regions of 64 pixels round the origin. `pixel` gives each one's height and control word.
fn terrain(shading: Shading, border: Border, pixel: impl Fn(IVec2) -> (f32, u32)) -> Arc<Terrain> {
    let locations = [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(IVec2::from).into();
    let regions = Arc::new(Regions { locations, size: 64, border });
    let mut layout = Layout::covering(Rect::around(DVec2::ZERO, 64.0 * SPACING), SPACING).unwrap();
    (layout.biomes, layout.diagonal) = (NAMES.map(String::from).into(), Diagonal::Main);
    let (terrain, side) = (Terrain::supplied(layout), WINDOW_SIDE as i32);
    for square in terrain.unread(Rect::EVERYWHERE) {
        let places = (0..side * side).map(|index| square.first + IVec2::new(index % side, index / side));
        let (heights, controls) =
            places.map(|at| if at.max_element() < 64 { pixel(at) } else { (f32::NAN, 0) }).unzip();
        terrain.supply(square, Window { heights, controls }.into_fill(square, regions.clone(), shading, NAMES.len()));
    }
    terrain.into()
}

fn shares(terrain: &Terrain, at: DVec2) -> [f32; 3] {
    NAMES.map(|name| terrain.spot(at).unwrap().value(terrain.biome(name).unwrap()))
}

fn percents(terrain: &Terrain, at: DVec2) -> [f32; 3] {
    shares(terrain, at).map(|share| (share * 100.0).round())
}

/// Ground whose quads are all far from flat.
fn rough(seed: u64, pixel: IVec2) -> f32 {
    Hash::new(seed).at(pixel.x, pixel.y).unit()
}

/// The height and the gradient of the triangle that Terrain3D draws at `at`.
fn drawn(seed: u64, at: DVec2) -> (f64, DVec2) {
    let (first, within) = ((at / SPACING).floor().as_ivec2(), (at / SPACING).fract_gl());
    let height = |x, z| f64::from(rough(seed, first + IVec2::new(x, z)));
    let rise = if within.x > within.y {
        dvec2(height(1, 0) - height(0, 0), height(1, 1) - height(1, 0))
    } else {
        dvec2(height(1, 1) - height(0, 1), height(0, 1) - height(0, 0))
    };
    (height(0, 0) + rise.dot(within), rise / SPACING)
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn heights_slopes_and_rays_follow_its_triangles(seed: u64) {
        let ground = terrain(SHADING, Border::Unchanged, |pixel| (rough(seed, pixel), 0));
        let world = placer(&only(500.0, vec![rule(1, Kind::Clutter, 1.0)]), &ground, seed, 1.0);
        for index in 0..500 {
            let at = DVec2::from([0, 1].map(|axis| Hash::new(seed).at(index, axis).between(-120.0, 120.0).into()));
            let ((height, gradient), spot) = (drawn(seed, at), ground.spot(at).unwrap());
            prop_assert!((f64::from(spot.height()) - height).abs() < 1e-4);
            prop_assert!((f64::from(spot.gradient_squared()) - gradient.length_squared()).abs() < 1e-4);
            let hit = world.cast(DVec3::new(at.x, 9.0, at.y), DVec3::new(at.x, -9.0, at.y)).unwrap();
            prop_assert!((hit.at.y - height).abs() < 1e-3);
        }
    }

    #[test]
    fn small_and_wide_pieces_are_seated_on_its_triangles(seed: u64) {
        let ground = terrain(SHADING, Border::Unchanged, |pixel| (rough(seed, pixel), 0));
        for (kind, spacing) in [(Kind::Clutter, 1.0), (Kind::Rock, 6.0)] {
            let rules = only(spacing, vec![rule(1, kind, 1.0)]);
            let pieces = around(&placer(&rules, &ground, seed, 1.0), DVec2::ZERO, 30.0);
            prop_assert!(pieces.len() > 30);
            for piece in pieces {
                let footprint = rules.layers[0].rules[0].variants[piece.candidate.variant].footprint;
                let gap = |local: glam::Vec3| {
                    let at = piece.origin + (piece.basis() * local).as_dvec3();
                    at.y - drawn(seed, at.xz()).0
                };
                let rim = (0..8).map(|step| strewn_geometry::solids::bearing(step as f32 / 8.0) * footprint.sole_radius);
                let highest = rim.map(|at| gap(at.with_y(-footprint.sole_depth))).fold(f64::MIN, f64::max);
                prop_assert!(highest < 0.03, "a rim floats by {highest}");
                prop_assert!(piece.origin.y < drawn(seed, piece.origin.xz()).0 + 1e-3 || footprint.tips);
            }
        }
    }

    #[test]
    fn drawn_ground_is_its_surface_nearby_and_never_below_it(seed: u64) {
        let ground = terrain(SHADING, Border::Unchanged, |pixel| (rough(seed, pixel), 0));
        let track = chunk_track(&ground, Palette::default(), 16_000.0, Quality(1.0));
        for ring in 0..2 {
            let parts = (track.build)(Cell { ring, x: 0, z: 0 }, &Cancel::default()).parts;
            let [Part::Chunk(chunk)] = &parts[..] else { panic!("no chunk") };
            for [a, b, c] in chunk.mesh.faces().filter(|[a, b, c]| (b - a).cross(c - a).y > 0.0) {
                for point in [(a + b + c) / 3.0, a * 0.48 + b * 0.04 + c * 0.48, a * 0.48 + b * 0.48 + c * 0.04] {
                    let at = chunk.origin + point.as_dvec3();
                    let lift = at.y - drawn(seed, at.xz()).0;
                    prop_assert!(lift > -1e-3 && (ring > 0 || lift < 1e-3), "ring {ring} is lifted by {lift}");
                }
            }
        }
    }

    #[test]
    fn the_shares_of_any_paint_add_up_to_one(seed: u64, power in 4.0..=64.0_f32, has_smooth_slope: bool) {
        let texture_heights = std::array::from_fn(|id| Hash::new(seed).with(id as u64).index(3) as f32 / 2.0);
        let shading = Shading { power, has_smooth_slope, auto: Some(AUTO_SHADER), texture_heights };
        let ground = terrain(shading, Border::Unchanged, |pixel| {
            let pick = |salt, count| Hash::new(seed).at(pixel.x, pixel.y).with(salt).index(count);
            let control = paint(pick(0, 3) as u32, pick(1, 3) as u32, [0, 1, 90, 128, 255][pick(2, 5)]);
            (rough(seed, pixel) * 5.0, control | pick(3, 2) as u32)
        });
        for at in (0..6400).map(|index| dvec2(f64::from(index % 80), f64::from(index / 80)) * 0.25 - 10.0) {
            let shares = shares(&ground, at);
            prop_assert!(shares.iter().all(|share| *share >= 0.0) && (shares.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn a_blend_is_sharpened_by_the_power_and_won_by_the_higher_texture() {
    let at_vertex = |shading, blend| {
        percents(&terrain(shading, Border::Unchanged, |_| (0.0, paint(2, 1, blend))), DVec2::splat(20.0))
    };
    assert_eq!(at_vertex(SHADING, 51), [0.0, 0.0, 100.0]);
    // The scores are 1 + 0.4 + 0.5 and 1 + 0.6 + 0.5.
    assert_eq!(at_vertex(SHADING, 102), [0.0, 3.0, 97.0]);
    assert_eq!(at_vertex(Shading { power: 4.0, ..SHADING }, 102), [0.0, 40.0, 60.0]);
    let mut tall_grass = SHADING;
    tall_grass.texture_heights[1] = 0.9;
    assert_eq!(at_vertex(tall_grass, 102), [0.0, 96.0, 4.0]);
    assert_eq!(at_vertex(tall_grass, 0), [0.0, 0.0, 100.0]);
}

#[test]
fn a_painted_edge_is_sharp_within_its_quad() {
    let ground = terrain(SHADING, Border::Unchanged, |pixel| (0.0, paint(if pixel.x > 0 { 2 } else { 1 }, 0, 0)));
    assert_eq!([0.6, 1.0, 1.4].map(|x| percents(&ground, dvec2(x, 5.0))[2]), [0.0, 50.0, 100.0]);
}

#[test]
fn the_autoshader_draws_rock_on_steep_and_on_high_ground() {
    let at_slope = |auto, control, degrees: f32, height: f32| {
        let rise = libm::tanf(degrees.to_radians()) * SPACING as f32;
        let ground =
            terrain(Shading { auto, ..SHADING }, Border::Unchanged, |at| (height + at.x as f32 * rise, control));
        percents(&ground, DVec2::ZERO)
    };
    let (auto, road) = (Some(AUTO_SHADER), paint(2, 0, 0));
    assert_eq!(at_slope(auto, road | AUTO, 30.0, 0.0), [0.0, 100.0, 0.0]);
    // The paint is even at 41.4 degrees, but a slope also lowers the overlay's height.
    assert_eq!(at_slope(auto, road | AUTO, 41.4, 0.0), [90.0, 10.0, 0.0]);
    assert_eq!(at_slope(auto, road | AUTO, 50.0, 0.0), [100.0, 0.0, 0.0]);
    let thinning = Some(AutoShader { height_reduction: 0.1, ..AUTO_SHADER });
    assert_eq!([200.0, 800.0].map(|height| at_slope(thinning, AUTO, 0.0, height)[0]), [0.0, 100.0]);
    assert_eq!([at_slope(auto, road, 30.0, 0.0), at_slope(None, road | AUTO, 30.0, 0.0)], [[0.0, 0.0, 100.0]; 2]);
    assert_eq!(at_slope(None, paint(31, 0, 0), 0.0, 0.0), [0.0; 3]);
}

#[test]
fn holes_and_the_world_background_shape_the_ground() {
    let plateau = |border| terrain(SHADING, border, |pixel| (50.0, if pixel == IVec2::splat(9) { HOLE } else { 0 }));
    let heights = |border, places: [(f64, f64); 4]| {
        places.map(|pixel| plateau(border).height(DVec2::from(pixel) * SPACING).map(f32::round))
    };
    let places = [(9.5, 8.5), (0.0, -64.0), (0.0, -63.0), (0.0, -58.0)];
    assert_eq!(heights(Border::Unchanged, places), [None, Some(50.0), Some(50.0), Some(50.0)]);
    let eased = Border::Eased { ground_level: 10.0, region_blend: 0.25 };
    assert_eq!(heights(eased, places), [None, Some(10.0), Some(50.0), Some(50.0)]);
    let wide = Border::Eased { ground_level: 10.0, region_blend: 1.0 };
    assert_eq!(
        heights(wide, [(0.0, -64.0), (0.0, -56.0), (0.0, -33.0), (0.0, 0.0)])[1..],
        [28.0, 50.0, 50.0].map(Some)
    );
    let corners = [(-63.5, -63.5), (-55.0, -55.0), (0.0, -63.5), (62.0, 62.0)];
    assert_eq!(heights(Border::Noise { region_blend: 0.33 }, corners), [None, Some(50.0), Some(50.0), None]);
}
