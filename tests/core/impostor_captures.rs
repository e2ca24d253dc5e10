//! Impostors from rendered pictures. A ray-traced ball stands in for the engine.

use glam::{Vec2, Vec3};
use proptest::prelude::*;
use strewn_geometry::impostor::capture::{CELL_SIDE, Capture, FRAMES_A_SHOT, PASSES, Pass, SHOTS, Shot, TINT};
use strewn_geometry::impostor::{Cylinder, FRAME_SIDE, FRAMES, Picture, Plan, SIDE, View};
use strewn_geometry::{to_byte, to_linear, to_srgb};

/// It has `albedo` on its +X side, and a quarter of that on the other.
#[derive(Clone, Copy, Debug)]
struct Ball {
    centre: Vec3,
    radius: f32,
    albedo: Vec3,
    backlight: Vec3,
    reflectance: f32,
    /// Of its upper half.
    emission: f32,
    takes_tint: bool,
}

const PLAN: Plan = Plan { levels: 1, start: 50.0, is_foliage: false, mesh_casts: false, spins: false };
const PLAIN: Ball = Ball {
    centre: Vec3::new(1.0, 3.0, -2.0),
    radius: 2.0,
    albedo: Vec3::new(0.3, 0.5, 0.2),
    backlight: Vec3::ZERO,
    reflectance: 0.04,
    emission: 0.0,
    takes_tint: true,
};

impl Ball {
    fn pixel(&self, shot: &Shot, pass: Pass, index: usize) -> [u8; 4] {
        let (x, y) = (index % (CELL_SIDE * FRAMES_A_SHOT), index / (CELL_SIDE * FRAMES_A_SHOT));
        let place =
            (Vec2::new(x as f32, y as f32) + 0.5) / CELL_SIDE as f32 - Vec2::new(FRAMES_A_SHOT as f32, 1.0) / 2.0;
        let to_view = shot.camera.inverse() * shot.instances[x / CELL_SIDE];
        let centre = to_view.transform_point3(self.centre);
        let across = (place * Vec2::new(1.0, -1.0) * shot.height - centre.truncate()) / self.radius;
        if across.length() >= 1.0 {
            return [0; 4];
        }
        let normal = across.extend((1.0 - across.length_squared()).sqrt());
        let own = to_view.inverse().transform_vector3(normal);
        let albedo = self.albedo * if own.x > 0.0 { 1.0 } else { 0.25 };
        let lit =
            pass.to_light().map_or(Vec3::ZERO, |light| self.backlight.lerp(Vec3::ONE, normal.dot(light).max(0.0)));
        let color = match pass {
            Pass::Depth => Vec3::ZERO,
            Pass::Ambient => albedo,
            Pass::Specular => albedo * lit + self.reflectance / 4.0,
            Pass::Tinted if self.takes_tint => albedo * lit * to_linear(TINT),
            _ => albedo * lit,
        };
        let depth = (shot.planes[1] + centre.z + normal.z * self.radius) / (shot.planes[1] - shot.planes[0]);
        let color = (color + self.emission * f32::from(own.y > 0.0)).map(to_srgb);
        if pass == Pass::Depth { Vec3::splat(depth) } else { color }.extend(1.0).to_array().map(to_byte)
    }

    /// Its mesh is smaller than it is drawn, as when a shader moves the vertices.
    fn baked(&self) -> Option<Picture> {
        let mesh =
            Cylinder { centre: self.centre, radius: self.radius * 0.8, half_height: self.radius * 0.8, stretch: 1.0 };
        let mut capture = Capture::new(mesh, PLAN);
        for number in 0..SHOTS {
            let (shot, pixels) = (capture.shot(number), 0..CELL_SIDE * CELL_SIDE * FRAMES_A_SHOT);
            assert!(shot.instances.iter().all(|own| own.matrix3.y_axis == Vec3::Y.into()), "a copy is not upright");
            let passes = PASSES.map(|pass| pixels.clone().flat_map(|index| self.pixel(&shot, pass, index)).collect());
            assert_eq!(capture.add(passes), number + 1 == SHOTS);
        }
        capture.bake(Default::default())
    }
}

#[test]
fn a_mirror_a_dark_metal_and_an_unseen_model_have_none() {
    let metal = Ball { albedo: Vec3::ZERO, reflectance: 0.1, ..PLAIN };
    assert!([Ball { reflectance: 0.5, ..PLAIN }, metal].iter().all(|ball| ball.baked().is_none()));
    let mut unseen = Capture::new(Cylinder::around([Vec3::ONE].into_iter()), PLAN);
    while !unseen.add(Default::default()) {}
    assert!(unseen.bake(Default::default()).is_none());
}

#[test]
fn a_lamp_has_an_image_of_where_it_glows() {
    assert!(PLAIN.baked().unwrap().pbr_images.is_none());
    let [emission, _] = Ball { emission: 0.3, ..PLAIN }.baked().unwrap().pbr_images.unwrap();
    // The first frame is from the horizon.
    let glow = |row: usize| to_linear(f32::from(emission.bytes[(row * SIDE + FRAME_SIDE / 2) * 4]) / 255.0);
    assert!((glow(FRAME_SIDE / 4) - 0.3).abs() < 0.02 && glow(FRAME_SIDE * 3 / 4) < 0.01);
}

proptest! {
    #![proptest_config(crate::cases(2))]

    #[test]
    fn every_frame_has_the_albedo_and_the_normal_that_were_lit(red in 0.0..0.7_f32, x in -9.0..9.0_f32, takes_tint: bool) {
        let ball = Ball { centre: PLAIN.centre.with_x(x), backlight: Vec3::new(red, 0.4, 0.0), takes_tint, ..PLAIN };
        let picture = ball.baked().unwrap();
        prop_assert!(picture.bounds.centre.distance(ball.centre) < 0.1 && (2.0..2.3).contains(&picture.bounds.radius));
        prop_assert!(picture.backlight.distance(ball.backlight) < 0.03 && (picture.specular - 0.5).abs() < 0.06);
        prop_assert!((picture.tint_power - f32::from(takes_tint)).abs() < 0.03);
        for frame in 0..FRAMES * FRAMES {
            let (column, row) = (frame % FRAMES, frame / FRAMES);
            let middle = (row * SIDE + column) * FRAME_SIDE + (SIDE + 1) * FRAME_SIDE / 2;
            let [color, normal] = picture.images.each_ref().map(|image| Vec3::from([0, 1, 2].map(|own| f32::from(image.bytes[middle * 4 + own]) / 255.0)));
            let direction = View::of_frame(column, row, picture.bounds).direction;
            prop_assert!((normal * 2.0 - 1.0).distance(direction) < 0.12, "{normal} in frame {frame}");
            let albedo = ball.albedo * if direction.x > 0.0 { 1.0 } else { 0.25 };
            prop_assert!(direction.x.abs() < 0.15 || color.map(to_linear).distance(albedo) < 0.03, "{color} in frame {frame}");
        }
    }
}
