//! Jetties that run out from the shore, with their boats and the clutter of a quay.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::access::Paths;
use super::claims::{Area, Claim, Frame, heading};
use super::clutter;
use super::draft::Draft;
use super::kinds::Cluster;

/// The length of one `jetty` prop, and the height of its deck over its origin.
const SPAN: f64 = 5.05;
const DECK: f64 = 0.56;
/// The least and the most metres from the water up to the deck. Any higher, and the piles would end in the air.
const FREEBOARD: [f64; 2] = [0.3, 1.8];
/// The least metres between two jetties.
const APART: f64 = 14.0;
/// The depth in which a boat floats.
const DRAUGHT: f64 = 0.25;
/// What stands on the shore on each side of a jetty.
const QUAYS: &[Cluster] = &[
    &["lobster_pots", "barrel", "net_frame"],
    &["crate", "barrel", "rope_coil", "anchor"],
    &["mooring_post", "fish_rack", "basket"],
    &["capstan", "crate", "sacks"],
];

struct Jetty {
    /// Its landward end, facing the water.
    foot: Frame,
    deck: f64,
    spans: u32,
}

/// The jetty that could start near `at`.
fn survey(draft: &Draft, at: DVec2, most_spans: u32) -> Option<Jetty> {
    let rays = (0..16).map(|ray| heading(f64::from(ray) * TAU / 16.0));
    let front = rays.filter(|&ray| draft.ground.water(at + ray * 8.0).is_some()).sum::<DVec2>().try_normalize()?;
    let shore =
        (2..14).map(|step| f64::from(step) * 0.5).find(|&own| draft.ground.water(at + front * own).is_some())?;
    let (foot, water) =
        (Frame { at, front }.moved(0.0, (shore - 3.0).max(0.0)), draft.ground.water(at + front * shore)?);
    let deck = (draft.ground.height(foot.at)? + 0.06).max(water + FREEBOARD[0]);
    let is_afloat = |span: &u32| {
        let end = foot.moved(0.0, f64::from(*span) * SPAN);
        [end, end.moved(0.0, 4.0)].iter().all(|own| draft.ground.water(own.at).is_some())
    };
    let spans = (1..=most_spans).take_while(is_afloat).count() as u32;
    (spans > 1 && deck < water + FREEBOARD[1]).then_some(Jetty { foot, deck, spans })
}

/// Builds jetties on the shore that is nearest the green, each with a lane to it.
pub fn add_jetties(draft: &mut Draft, paths: &Paths) {
    let (mut points, mut built): (Vec<_>, Vec<Frame>) = (paths.points().collect(), Vec::new());
    points.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (most, mut spans) = (if draft.radius < 30.0 { 1 } else { draft.style.jetties }, draft.roll(3.0, 5.0) as u32);
    for (at, _) in points {
        let is_apart = built.len() < most && built.iter().all(|own| own.at.distance(at) > APART);
        let Some(jetty) = is_apart.then(|| survey(draft, at, spans)).flatten() else { continue };
        let area =
            Area::strip(jetty.foot.moved(0.0, 2.0).at, jetty.foot.moved(0.0, f64::from(jetty.spans) * SPAN).at, 7.0);
        if !draft.claims.is_free(area, Claim::OBSTACLES) || !paths.add_lane(draft, at, draft.style.main_street) {
            continue;
        }
        let lane =
            draft.streets.last_mut().filter(|own| own.points.last() == Some(&at) && at.distance(jetty.foot.at) > 1.0);
        lane.into_iter().for_each(|lane| {
            lane.points.push(jetty.foot.at);
            lane.needed += 1;
        });
        draft.claims.add(Area::strip(at, jetty.foot.at, 0.0).grown(2.0), Claim::Walkway);
        draft.claims.add(area, Claim::Solid);
        build(draft, &jetty);
        built.push(jetty.foot);
        spans = 2 + u32::from(draft.chance(0.6));
    }
    let first = draft.roll(0.0, QUAYS.len() as f64) as usize;
    for (number, (foot, side)) in built.iter().flat_map(|foot| [(foot, -5.5), (foot, 5.5)]).enumerate() {
        let quay = foot.moved(side, 0.8).turned(PI);
        clutter::add_row(draft, QUAYS[(first + number) % QUAYS.len()], quay, 4.0, None);
    }
}

fn build(draft: &mut Draft, &Jetty { foot, deck, spans }: &Jetty) {
    for span in 0..spans {
        let (middle, outline) = (foot.moved(0.0, (f64::from(span) + 0.5) * SPAN), draft.outline("jetty", 2));
        draft.add_piece(&outline, middle, Some(deck - DECK));
        let side = if span % 2 == 0 { 2.3 } else { -2.3 };
        let berth = middle.moved(side, draft.roll(-0.4, 0.4)).turned(draft.roll(-0.15, 0.15));
        let floats = |z: f64| draft.ground.depth(berth.moved(0.0, z).at).is_some_and(|depth| depth > DRAUGHT);
        if floats(-1.5) && floats(1.5) && (span + 1 == spans || draft.chance(0.7)) {
            let outline = draft.outline("rowboat", 2);
            draft.add_piece(&outline, berth, draft.ground.water(berth.at).map(|level| level - 0.03));
        }
    }
    let end = foot.moved(0.0, f64::from(spans) * SPAN);
    for (piece, x, z) in [("barrel", 0.35, -0.95), ("lantern", -0.5, -0.7)] {
        let outline = draft.outline(piece, 1);
        draft.add_piece(&outline, end.moved(x, z), Some(deck));
    }
}
