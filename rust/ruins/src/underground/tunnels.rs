//! Carves the routes, fills the envelopes and drives the transit line. Each straight is a step, and is culled by itself.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::halls::bays;
use super::later::TRANSIT;
use super::network::CHIMNEY;
use super::{Plan, Route, System};
use crate::field::{Primitive, Term};
use crate::writer::{ProgramWriter, block, drum, facing, rod};
use crate::{Era, Material};

/// How far ribs stand out from a tunnel's wall.
const RIB: f32 = 1.6;

/// A vault over the floor from one point to another, and its frame, in which x runs along it.
fn straight(from: Vec3, to: Vec3, [wide, high]: [f32; 2], crown: f32) -> (Term, Affine3A) {
    let (run, half) = ((to - from).xz(), [wide * 0.5, high * 0.5]);
    let form = Primitive::Vault {
        half_length: run.length() * 0.5,
        half,
        crown: crown * half[0],
        slope: (to.y - from.y) / run.length(),
    };
    let frame = facing(from.midpoint(to) + Vec3::Y * half[1], run.normalize_or(Vec2::X));
    (Term::from(form).placed(frame), frame)
}

/// A round vault with ribs.
fn ribbed(writer: &mut ProgramWriter, material: Material, [from, to]: [Vec3; 2], [wide, high]: [f32; 2]) {
    writer.cut(material, [straight(from, to, [wide - RIB * 2.0, high - RIB], 1.0).0]);
    let (whole, frame) = straight(from, to, [wide, high], 1.0);
    writer.cut(material, [whole, bays(writer, from.xz().distance(to.xz()), 24.0).placed(frame)]);
}

fn dig(writer: &mut ProgramWriter, route: &Route) {
    let rules = route.system.rules();
    let (section @ [wide, _], material) = (rules.section.map(|own| writer.meshable(own)), rules.material);
    for ends in route.path.windows(2) {
        let [from, to] = [ends[0], ends[1]].map(Vec3::from);
        let lift = Vec3::Y * wide * 0.5;
        match route.system {
            _ if from.xz() == to.xz() => {
                let (low, high) = (from.y.min(to.y), from.y.max(to.y));
                if high > 0.0 {
                    let (radius, wall) = (wide * 0.5, writer.meshable(3.0));
                    let collar = drum(radius + wall + high * 0.1, [high - CHIMNEY - 22.0, high], 0.1);
                    writer.add(Material::Concrete, [collar.moved(to.x, 0.0, to.z)]);
                }
                writer.cut(material, [drum(wide * 0.5, [low, high + wide], 0.0).moved(to.x, 0.0, to.z)]);
            }
            System::Coolant => writer.cut(material, [rod(from + lift, to + lift, wide * 0.5)]),
            System::Freight => ribbed(writer, material, [from, to], section),
            System::Ventilation => writer.cut(material, [straight(from, to, section, 1.0).0]),
            System::Power | System::Maintenance => writer.cut(material, [straight(from, to, section, 0.0).0]),
        }
    }
}

pub fn carve(writer: &mut ProgramWriter, plan: &mut Plan) {
    let begin = |writer: &mut ProgramWriter, era, kind: &str, purpose: &str, pointer: String| {
        let feature = writer.begin(era, kind, purpose, Affine3A::IDENTITY);
        feature.plan = Some(pointer);
        feature.id
    };
    // Each envelope is filled after the routes that it seals, and before their bypasses.
    let mut routes = plan.routes.iter_mut().enumerate().peekable();
    for (index, envelope) in plan.envelopes.iter_mut().map(Some).chain([None]).enumerate() {
        let is_older = |route: &Route| {
            envelope.as_ref().is_none_or(|own| route.bypasses.is_none_or(|sealed| !own.seals.contains(&sealed)))
        };
        while let Some((number, route)) = routes.next_if(|(_, route)| is_older(route)) {
            route.feature = begin(writer, route.era, route.system.name(), &route.purpose, format!("/routes/{number}"));
            dig(writer, route);
        }
        let Some(envelope) = envelope else { break };
        let purpose = "A machine that was put where the old works were densest, and the fill round it";
        envelope.feature = begin(writer, Era::Machines, "envelope", purpose, format!("/envelopes/{index}"));
        let [low, high] = envelope.bounds.map(Vec3::from);
        let (middle, size) = (low.midpoint(high), high - low);
        let fill = block(size.x, size.y, size.z);
        writer.add(Material::Backfill, [fill.moved(middle.x, middle.y, middle.z)]);
    }
    for (index, line) in plan.transit.iter_mut().enumerate() {
        line.feature = begin(
            writer,
            Era::Transit,
            "transit",
            "A line that was driven through the older complexes",
            format!("/transit/{index}"),
        );
        ribbed(writer, Material::Transit, line.path.map(Vec3::from), TRANSIT);
    }
}
