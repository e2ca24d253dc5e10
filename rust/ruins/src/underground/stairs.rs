//! A stair shaft: a ramp that winds round an open well, from a paved head on the surface down to a complex.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::Material::{Concrete, Hall};
use crate::field::{Primitive, Term};
use crate::writer::{ProgramWriter, below, drum, pier, ring};

const RADIUS: f32 = 22.0;
const WELL: f32 = 9.0;
const HEAD: f32 = 40.0;
/// How far round from its door the ramp leaves the floor, in turns. The ramp above is then well over the door.
const START: f32 = 0.1;

/// Carves a shaft in the current feature, whose transform is `frame`, with its door towards `to_spine` along z. Returns the
/// walking path down, as far as the spine.
pub fn carve(writer: &mut ProgramWriter, frame: Affine3A, to_spine: f32) -> Vec<Vec3> {
    let foot = Vec3::from(frame.translation);
    let (top, slab) = (writer.ground(foot.xz()).y.round() - foot.y, writer.meshable(3.0));
    let (pitch, start) = (slab + writer.meshable(9.0) + 3.0, START + 0.25 * to_spine.signum());

    writer.cut(Concrete, [drum(HEAD - top * 0.5, [top, top + 70.0], -0.5)]);
    writer.add(Concrete, [drum(HEAD + top * 0.4, [-foot.y - 8.0, top], 0.4)]);
    let posts = pier(writer.meshable(6.0) + 1.0, 60.0, writer.meshable(6.0) + 1.0, 0.02).around(8, HEAD - 5.0).moved(
        0.0,
        top + 20.0,
        0.0,
    );
    let scar = writer.scar("The posts that marked it have snapped");
    let left = writer.ragged(top + 27.0, 17.0, 30.0, scar);
    writer.add(Concrete, [posts, left]);

    writer.cut(Hall, [drum(RADIUS, [0.0, top + 5.0], 0.0)]);
    let helix = Term::from(Primitive::Helix { pitch, half_height: slab * 0.5, well: WELL }).moved(
        0.0,
        -start * pitch - slab * 0.5,
        0.0,
    );
    let band = ring(WELL.midpoint(RADIUS + 2.0), RADIUS + 2.0 - WELL, top + 10.0).moved(0.0, top * 0.5, 0.0);
    writer.add(Hall, [band, helix, below(top)]);

    let on_ramp = |turns: f32, radius: f32| {
        let at = Vec2::from_angle((start + turns) * TAU) * radius;
        Vec3::new(at.x, (turns * pitch).clamp(0.0, top), at.y)
    };
    // The path comes in between two posts, and goes round the rim to where the ramp is level with the rim.
    let landing = top / pitch + 0.02;
    let gap = ((start + landing) * 8.0).floor() / 8.0 + 1.0 / 16.0 - start;
    let head = [on_ramp(gap, HEAD - 2.0), on_ramp(gap, RADIUS + 4.0), on_ramp(landing, RADIUS + 4.0)];
    let down = (0..).map(|step| landing - step as f32 / 16.0).take_while(|&turns| turns > -START);
    let ramp = down.chain([-START]).map(|turns| on_ramp(turns, WELL.midpoint(RADIUS)));
    let way = head.map(|at| at.with_y(top)).into_iter().chain(ramp);
    way.chain([Vec3::Z * to_spine]).map(|at| frame.transform_point3(at)).collect()
}
