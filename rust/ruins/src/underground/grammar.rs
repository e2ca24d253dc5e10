//! Lays out a complex from the top down, before anything is solid.
//!
//! A spine splits the site into two strips, and each strip is split along the spine into lots. A service block's lot is
//! split again, into a corridor and rooms. The search backtracks through every side and size for each demand, and then
//! through the spine's other places. If nothing fits, the last optional demand is dropped and it starts again.

use serde::Serialize;
use strewn_geometry::named;

named! {
    /// What a part of a complex is for.
    Use, "use": Spine "spine", ReactorHall "reactor_hall", Exchange "exchange", Cistern "cistern", Hall "hall",
    ServiceBlock "service_block", Quarters "quarters", StairShaft "stair_shaft", Corridor "corridor", Room "room"
}

/// The width of a spine.
pub const SPINE: f32 = 18.0;
/// Where the spine may lie, as shares of the depth that is left for the strips, in the order in which they are tried.
const SPINE_PLACES: [f32; 3] = [0.5, 0.6, 0.7];

/// A request for one building lot in a complex.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// What the lot is for.
    pub purpose: Use,
    /// Its length along the spine and its depth, in order of preference.
    pub sizes: &'static [[f32; 2]],
    /// Whether the complex is of any use without the lot.
    pub is_optional: bool,
}

/// A building lot: a rectangle of a site's floor, measured from the site's centre, with x along the spine.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lot {
    /// What it is for.
    #[serde(rename = "use")]
    pub purpose: Use,
    /// Its centre.
    pub at: [f32; 2],
    /// Its length and depth.
    pub size: [f32; 2],
    /// The smaller lots that it is split into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Lot>,
}

/// A demand that was not met.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dropped {
    /// What it was for.
    #[serde(rename = "use")]
    pub purpose: Use,
    /// Why it did not fit.
    pub reason: String,
}

/// The outcome of the search.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Layout {
    /// The spine, and then the lots of the demands that were met, in order. Empty if a required demand was not met.
    pub lots: Vec<Lot>,
    /// How many times the search backtracked.
    pub backtracks: u32,
    /// The demands that were dropped, in the order of dropping.
    pub dropped: Vec<Dropped>,
}

struct Search<'a> {
    demands: &'a [Demand],
    length: f32,
    wall: f32,
    /// The depth of the strip on the -z side and on the +z side, and how much of each one's length is taken.
    depths: [f32; 2],
    taken: [f32; 2],
    /// A side, a start and a size for each demand so far.
    chosen: Vec<(usize, f32, [f32; 2])>,
    backtracks: u32,
}

impl Search<'_> {
    fn finish(&mut self) -> bool {
        let Some(demand) = self.demands.get(self.chosen.len()) else { return true };
        let emptier = usize::from(self.taken[1] < self.taken[0]);
        for (&size, side) in demand.sizes.iter().flat_map(|size| [(size, emptier), (size, 1 - emptier)]) {
            let start = self.taken[side];
            if start + size[0] <= self.length && size[1] <= self.depths[side] {
                self.taken[side] += size[0] + self.wall;
                self.chosen.push((side, start, size));
                if self.finish() {
                    return true;
                }
                self.chosen.pop();
                (self.taken[side], self.backtracks) = (start, self.backtracks + 1);
            }
        }
        false
    }
}

/// A corridor along z through the middle of a lot, with a row of rooms on each side.
fn split_into_rooms(lot: &Lot, corridor: f32, wall: f32, room: f32) -> Vec<Lot> {
    let ([x, z], [long, deep]) = (lot.at, lot.size);
    let (count, wide) = (((deep + wall) / (room + wall)).floor().max(1.0), (long - corridor) * 0.5 - wall);
    let pitch = (deep + wall) / count;
    let part = |purpose, at, size| Lot { purpose, at, size, parts: Vec::new() };
    let rooms = (0..count as usize).flat_map(|row| {
        let along = z + (row as f32 - (count - 1.0) * 0.5) * pitch;
        [-1.0, 1.0].map(|side| part(Use::Room, [x + side * (long - wide) * 0.5, along], [wide, pitch - wall]))
    });
    std::iter::once(part(Use::Corridor, lot.at, [corridor, deep])).chain(rooms).collect()
}

/// Fits `demands` into a floor of that length and depth. No wall is thinner than `least`, or a quarter of it in quarters.
pub fn allocate([length, depth]: [f32; 2], demands: &[Demand], least: f32) -> Layout {
    let (mut layout, mut demands, wall) = (Layout::default(), demands.to_vec(), least.max(4.0));
    let strips = depth - SPINE - wall * 2.0;
    loop {
        for share in SPINE_PLACES {
            let depths = [strips * share, strips * (1.0 - share)];
            let mut search =
                Search { demands: &demands, length, wall, depths, taken: [0.0; 2], chosen: Vec::new(), backtracks: 0 };
            let fits = search.finish();
            layout.backtracks += search.backtracks + u32::from(!fits);
            if !fits {
                continue;
            }
            let spine = (share - 0.5) * strips;
            layout.lots.push(Lot { purpose: Use::Spine, at: [0.0, spine], size: [length, SPINE], parts: Vec::new() });
            for (demand, &(side, start, size)) in demands.iter().zip(&search.chosen) {
                let x = start + (size[0] - search.taken[side] + wall) * 0.5;
                let z = spine + (side as f32 * 2.0 - 1.0) * ((SPINE + size[1]) * 0.5 + wall);
                let mut lot = Lot { purpose: demand.purpose, at: [x, z], size, parts: Vec::new() };
                lot.parts = match lot.purpose {
                    Use::ServiceBlock => split_into_rooms(&lot, least.max(6.0), wall, least.max(10.0) + 2.0),
                    Use::Quarters => split_into_rooms(&lot, 2.6, (least / 4.0).max(0.6), 4.0),
                    _ => Vec::new(),
                };
                layout.lots.push(lot);
            }
            return layout;
        }
        let Some(last) = demands.iter().rposition(|demand| demand.is_optional) else { return layout };
        let Demand { purpose, sizes, .. } = demands.remove(last);
        let [long, deep] = sizes.last().copied().unwrap_or_default();
        let reason = format!(
            "No place for the spine leaves {long} by {deep} m of a floor of {length} by {depth} m, beside {} other lots",
            demands.len()
        );
        layout.dropped.push(Dropped { purpose, reason });
    }
}
