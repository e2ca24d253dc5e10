//! Lays out a camp, a farm, a village or a harbour from the built-in props.
//!
//! The method follows Emilien and others, "Procedural generation of villages on arbitrary terrains" (2012): sites are
//! scored, and lanes and houses grow together.
//!
//! 1. A green with a lane round it goes on level ground near the middle (`green`).
//! 2. Least-cost paths join the green to the roads or to the rim (`access`), and to the jetties (`harbour`).
//! 3. Places along the lanes are taken best first, for a new lane, a building or a field (`growth`).
//! 4. Clutter goes against walls, in yards, on the green and along the verges (`clutter`).
//!
//! Everything claims a rectangle of ground (`claims`). Lanes, and a walkway from each door to its lane, are claimed before
//! anything can stand on them, so every door can be reached.

mod access;
mod claims;
mod clutter;
mod draft;
mod fields;
mod green;
mod ground;
mod growth;
mod harbour;
mod kinds;
pub mod limits;
mod lots;
mod outline;
mod plan;
mod streets;

pub use plan::{Fence, Field, Kind, Lane, Pad, PlacedProp, Plan, Settings, Site, Surface};

/// Plans a settlement. The same settings and site give the same bits on every system.
///
/// The site is sampled only within [`limits::MARGIN`] of the radius. Steep, wet or missing ground gives a smaller plan. With
/// no room for a building, or a radius outside [`limits::RADIUS`], the plan is empty.
pub fn plan(settings: &Settings, site: &Site) -> Plan {
    if limits::RADIUS.check("radius", settings.radius).is_err() {
        return Plan::default();
    }
    let mut draft = draft::Draft::new(settings, site);
    streets::add_roads(&mut draft, site.roads);
    let Some(green) = green::lay_out(&mut draft) else { return Plan::default() };
    let paths = access::Paths::from(&draft, green.at);
    access::join(&mut draft, &paths);
    if draft.style.jetties > 0 {
        harbour::add_jetties(&mut draft, &paths);
    }
    green::furnish(&mut draft, &green);
    growth::grow(&mut draft, &green);
    streets::trim(&mut draft);
    clutter::line_verges(&mut draft, green.at);
    if draft.plan.doors.is_empty() { Plan::default() } else { draft.plan }
}
