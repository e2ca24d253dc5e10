//! Carves a site: its gallery, and its lots or its cells.

use glam::{Affine3A, UVec3, Vec3};
use strewn_geometry::Aabb;

use super::grammar::{Lot, SPINE, Use};
use super::sites::{GALLERY, Kind, Site};
use super::stairs;
use crate::Era::Works;
use crate::Material::{self, Backrooms, Coolant, Core, Hall, Machine};
use crate::field::{Cells, Primitive, Term};
use crate::writer::{ProgramWriter, ball, below, block, drum, pier, ring, vault};
use crate::zone::Zone;

/// Quarters are meshed with the voxel halved this many times.
const QUARTERS_LEVELS: u8 = 2;

/// A vault along x that stands on the floor.
fn passage(long: f32, wide: f32, high: f32) -> Term {
    vault(long, wide, high, 1.0).moved(0.0, high * 0.5, 0.0)
}

/// A box of air that stands on the floor.
fn room([long, deep]: [f32; 2], high: f32) -> Term {
    block(long, high, deep).moved(0.0, high * 0.5, 0.0)
}

/// Bays of about `pitch` along x, with a rib between each two.
pub fn bays(writer: &ProgramWriter, long: f32, pitch: f32) -> Term {
    let (rib, count) = (writer.meshable(3.0), (long / pitch).round().max(1.0));
    block(long / count - rib, 400.0, 400.0).repeated(Vec3::X * long / count, UVec3::new(count as u32, 1, 1))
}

fn purpose(lot: Use) -> &'static str {
    match lot {
        Use::Spine => "Joins every lot of a complex to its gallery",
        Use::ReactorHall => "Contains a reactor",
        Use::Exchange => "Where freight changed from one line to another",
        Use::Cistern => "Holds the coolant that drains to the reservoir",
        Use::Hall => "A hall of machines",
        Use::Quarters => "Where the small folk who tended the reactor lived",
        Use::StairShaft => "The way down from the surface",
        Use::ServiceBlock | Use::Corridor | Use::Room => "Stores and workshops",
    }
}

pub fn carve(writer: &mut ProgramWriter, index: usize, site: &mut Site, zones: &mut Vec<Zone>) {
    let (frame, [long, deep]) = (site.frame(), site.size);
    let feature = writer.begin(
        Works,
        site.kind.name(),
        format!("The gallery round {}, where its routes meet it", site.name),
        frame,
    );
    (feature.plan, site.feature) = (Some(format!("/sites/{index}")), feature.id);
    let wide = writer.meshable(GALLERY);
    for (turn, long, apart) in [(0.0, long, deep), (90.0, deep, long)] {
        for side in [-0.5, 0.5] {
            writer.cut(Hall, [passage(long, wide, wide).moved(0.0, 0.0, side * apart).turned(Vec3::Y, turn)]);
        }
    }
    if let (Kind::Backrooms, Some(cells)) = (site.kind, site.cells) {
        return backrooms(writer, index, site, cells);
    }
    let lots = site.layout.iter().flat_map(|layout| &layout.lots).cloned().collect::<Vec<_>>();
    for (number, lot) in lots.iter().enumerate() {
        let own = frame * Affine3A::from_translation(Vec3::new(lot.at[0], 0.0, lot.at[1]));
        let feature = writer.begin(Works, lot.purpose.name(), purpose(lot.purpose), own);
        (feature.parent, feature.plan) = (Some(site.feature), Some(format!("/sites/{index}/layout/lots/{number}")));
        // From the middle of the lot to the middle of the spine, along z.
        let to_spine = lots[0].at[1] - lot.at[1];
        let doorway = |writer: &mut ProgramWriter, wide: f32, high: f32| {
            let door = passage(to_spine.abs(), writer.meshable(wide), writer.meshable(high));
            writer.cut(Hall, [door.turned(Vec3::Y, 90.0).moved(0.0, 0.0, to_spine * 0.5)]);
        };
        match lot.purpose {
            Use::Spine => {
                writer.cut(
                    Hall,
                    [passage(long, SPINE - 4.0, 22.0), room([long + wide, deep], 99.0).moved(0.0, -9.0, 0.0)],
                );
                writer.cut(Hall, [passage(long, SPINE, 25.0), bays(writer, lot.size[0], 22.0)]);
            }
            Use::ReactorHall => {
                doorway(writer, 14.0, 20.0);
                reactor(writer, lot.size[0] * 0.5);
            }
            Use::StairShaft => {
                doorway(writer, 8.0, 9.0);
                let inward = frame.transform_point3(Vec3::new(lots[1].at[0], 0.0, lots[0].at[1]));
                let into_lot = frame.transform_vector3(Vec3::Z * (lots[1].at[1] - lots[0].at[1]).signum());
                site.way_in = stairs::carve(writer, own, to_spine)
                    .into_iter()
                    .chain([inward, inward + into_lot * 30.0])
                    .map(Into::into)
                    .collect();
            }
            Use::Quarters => {
                let usual = writer.least;
                writer.least /= f32::from(1u8 << QUARTERS_LEVELS);
                rooms(writer, lot, to_spine, [3.2, 1.2, 2.3]);
                writer.least = usual;
                let half = Vec3::new(lot.size[0] * 0.5, 0.0, to_spine.abs() - SPINE * 0.5 + 2.0);
                zones.push(Zone {
                    bounds: Aabb { min: -half, max: half.with_y(4.0) }.transformed(&own),
                    levels: QUARTERS_LEVELS,
                });
            }
            Use::ServiceBlock => rooms(writer, lot, to_spine, [9.0, 4.0, 5.0]),
            _ => {
                doorway(writer, 12.0, 16.0);
                hypostyle(writer, lot);
            }
        }
    }
}

/// Pointed vaults that cross, on the piers that are left between them.
fn hypostyle(writer: &mut ProgramWriter, lot: &Lot) {
    let (material, high, span): (Material, f32, f32) = match lot.purpose {
        Use::Cistern => (Coolant, 44.0, 17.0),
        Use::Exchange => (Material::Freight, 34.0, 20.0),
        _ => (Hall, 30.0, 15.0),
    };
    let (pier_wide, [long, deep]) = (writer.meshable(5.0), lot.size);
    // An odd number along the spine, so that the doorway leads into an aisle.
    let counts = [
        (((long + pier_wide) / (span + pier_wide)) as u32 - 1) | 1,
        ((deep + pier_wide) / (span + pier_wide)).round() as u32,
    ];
    for (turn, across, count) in [(90.0, long, counts[0]), (0.0, deep, counts[1])] {
        let pitch = (across + pier_wide) / count as f32;
        let aisles = vault(400.0, pitch - pier_wide, high, 1.5).repeated(Vec3::Z * pitch, UVec3::new(1, 1, count));
        writer.cut(
            material,
            [
                aisles.turned(Vec3::Y, turn).moved(0.0, high * 0.5, 0.0),
                room(lot.size, high * 2.0).moved(0.0, -4.0, 0.0),
            ],
        );
    }
    if lot.purpose == Use::Hall {
        let pitch = (long + pier_wide) / counts[0] as f32;
        let engines = drum(writer.meshable(7.0) * 0.5 + 0.5, [-2.0, 12.0], 0.0)
            .repeated(Vec3::X * pitch * 2.0, UVec3::new(2, 1, 1));
        writer.add(Machine, [engines]);
    }
}

/// A corridor from the spine, with a door to each room. It takes the height of a room, and the width and height of a door.
fn rooms(writer: &mut ProgramWriter, lot: &Lot, to_spine: f32, sizes: [f32; 3]) {
    let [high, door_wide, door_high] = sizes.map(|own| writer.meshable(own));
    for part in &lot.parts {
        let [x, z] = [0, 1].map(|axis| part.at[axis] - lot.at[axis]);
        writer.cut(Hall, [room(part.size, high).moved(x, 0.0, z)]);
        let way = match part.purpose {
            Use::Corridor => room([part.size[0], to_spine.abs()], high).moved(0.0, 0.0, to_spine * 0.5),
            _ => room([x.abs(), door_wide], door_high).moved(x * 0.5, 0.0, z),
        };
        writer.cut(Hall, [way]);
    }
}

/// A ribbed drum under a dome, round a core that stands in a cage and is braced against the wall.
fn reactor(writer: &mut ProgramWriter, radius: f32) {
    const RIBS: u32 = 16;
    let (spring, member) = (92.0 - radius, writer.meshable(4.0));
    let ribs = || !block(radius * 1.4, 300.0, member).around(RIBS, radius * 0.6).turned(Vec3::Y, 180.0 / RIBS as f32);
    for (radius, is_ribbed) in [(radius - 7.0, false), (radius, true)] {
        for shape in [drum(radius, [0.0, spring], 0.0), ball(radius).moved(0.0, spring, 0.0)] {
            writer.cut(Hall, [shape, !below(0.0)].into_iter().chain(is_ribbed.then(ribs)));
        }
    }
    writer.add(Hall, [ring(radius - 4.0, 16.0, member).moved(0.0, spring, 0.0)]);
    writer.add(Core, [drum(12.0, [-2.0, 100.0], 0.0)]);
    writer.add(Machine, [drum(23.0, [-2.0, 9.0], 0.4)]);
    writer.add(Machine, [drum(-30.0, [72.0, 100.0], -0.6)]);
    writer.add(Machine, [pier(member + 1.0, 84.0, member, 0.0).around(6, 17.0).moved(0.0, 40.0, 0.0)]);
    writer.add(
        Machine,
        [ring(15.0, member + 3.0, member).repeated(Vec3::Y * 20.0, UVec3::new(1, 3, 1)).moved(0.0, 44.0, 0.0)],
    );
    let braces = block(radius - 16.0, member, member).around(4, radius * 0.5 + 8.0).turned(Vec3::Y, 33.75);
    writer.add(Machine, [braces.moved(0.0, 44.0, 0.0)]);
}

fn backrooms(writer: &mut ProgramWriter, index: usize, site: &Site, cells: Cells) {
    let feature =
        writer.begin(Works, "cells", "Rooms that were made by rule, for no one who is remembered", site.frame());
    (feature.parent, feature.plan) = (Some(site.feature), Some(format!("/sites/{index}")));
    let ([across, up], corner) = (cells.pitch(), Site::first_corner(&cells));
    let inside = cells.count.as_vec3() * Vec3::new(across, up, across) - cells.wall;
    writer.cut(
        Backrooms,
        [Term::from(Primitive::Cells(cells)).moved(corner.x, corner.y, corner.z), room([inside.x, inside.z], inside.y)],
    );
    // A way in from the gallery at each end of the first row.
    for side in [-1.0, 1.0] {
        let (from, to) = (inside.x * 0.5 - 2.0, site.size[0] * 0.5);
        writer.cut(
            Backrooms,
            [room([to - from, cells.door[0]], cells.door[1]).moved(
                from.midpoint(to) * side,
                0.0,
                corner.z + across * 0.5,
            )],
        );
    }
}
