//! What users may set. Input past a limit is refused, so that no setting can hang the game or exhaust its memory.

use strewn_geometry::Limit;

/// A chance, a share or a map value.
pub const UNIT: Limit = Limit::new(0.0, 1.0);
/// Slots admitted a site.
pub const DENSITY: Limit = Limit::new(0.0, 4.0);
/// A layer's key. An id has six bits for it; zero is "not given yet" in a resource and "planted" in an id.
pub const LAYER_KEY: Limit = Limit::new(0.0, 63.0);
/// A rule's key. Zero is "not given yet".
pub const RULE_KEY: Limit = Limit::new(0.0, 1e9);
/// Metres between sites. At the least spacing, an id's site numbers still span the largest terrain.
pub const SPACING: Limit = Limit::new(0.25, 4096.0);
/// Metres between blocking pieces.
pub const GAP: Limit = Limit::new(0.0, 32.0);
/// A piece's scale.
pub const SCALE: Limit = Limit::new(0.01, 100.0);
/// A slope or its soft edge, in degrees. A ceiling has 180.
pub const SLOPE: Limit = Limit::new(0.0, 180.0);
/// The slopes that a terrain can have.
pub const GROUND_SLOPE: Limit = Limit::new(0.0, 90.0);
/// A lean, in degrees.
pub const TILT: Limit = Limit::new(0.0, 45.0);
/// A height, or a scale or offset of heights.
pub const HEIGHT: Limit = Limit::new(-100_000.0, 100_000.0);
/// The soft edge of a band of heights.
pub const HEIGHT_SOFTNESS: Limit = Limit::new(0.0, 10_000.0);
/// Metres across a patch of noise.
pub const PATCH_SIZE: Limit = Limit::new(1.0, 100_000.0);
/// A stage of the meat.
pub const MEAT: Limit = Limit::new(0.0, 3.0);
/// A channel of a tint.
pub const TINT: Limit = Limit::new(0.0, 8.0);
/// How far pieces are drawn. Zero is "nowhere" for a layer and "as the layer" for a rule.
pub const VIEW_DISTANCE: Limit = Limit::new(0.0, 16_384.0);
/// How far the ground is drawn.
pub const GROUND_DISTANCE: Limit = Limit::new(1.0, 500_000.0);
/// Variants of one rule.
pub const VARIANTS: Limit = Limit::new(0.0, 64.0);
/// Rules of one layer.
pub const RULES: Limit = Limit::new(0.0, 1024.0);
/// Metres along a side of a terrain.
pub const TERRAIN_SIZE: Limit = Limit::new(1.0, 250_000.0);
/// Pixels along a side of a heightmap.
pub const HEIGHTMAP_PIXELS: Limit = Limit::new(2.0, 16_385.0);
/// Metres between the samples of ground that is read from a scene or a script.
pub const SAMPLE_SPACING: Limit = Limit::new(0.05, 1000.0);
/// Where such ground may end.
pub const GROUND_EDGE: Limit = Limit::new(-TERRAIN_SIZE.max / 2.0, TERRAIN_SIZE.max / 2.0);
/// Its samples along a side.
pub const GROUND_SAMPLES: Limit = Limit::new(1.0, 32_768.0);
/// Metres along a side of a painted texel.
pub const TEXEL_SIZE: Limit = Limit::new(0.125, 256.0);
/// Metres along a side of the nearest ring's cells.
pub const CELL_SIZE: Limit = Limit::new(16.0, 256.0);
/// How many rings there are.
pub const RINGS: Limit = Limit::new(1.0, 6.0);
/// A ring's range, in its own cells.
pub const RING_CELLS: Limit = Limit::new(1.0, 16.0);
/// A multiplier on the distances at which levels swap.
pub const LEVEL_BIAS: Limit = Limit::new(0.01, 100.0);
/// Milliseconds a frame.
pub const FRAME_BUDGET: Limit = Limit::new(0.05, 10_000.0);
/// Worker threads of one node.
pub const WORKERS: Limit = Limit::new(1.0, 64.0);
/// A keep-out's size, width or soft edge.
pub const KEEP_OUT_SIZE: Limit = Limit::new(0.0, 100_000.0);
/// A multiplier on the island's hills or mountains.
pub const RELIEF: Limit = Limit::new(0.0, 3.0);
/// Metres along a side of a valley.
pub const VALLEY_SIZE: Limit = Limit::new(256.0, 16_384.0);
/// The height of the island's headlands.
pub const HEADLANDS: Limit = Limit::new(0.0, 200.0);
/// Metres in a rule's `near`.
pub const NEAR_DISTANCE: Limit = Limit::new(0.0, 64.0);
/// The same, in the spacings of the rule's layer.
pub const NEAR_SITES: f64 = 64.0;
/// The layers whose rules use `near`.
pub const NEAR_LAYERS: Limit = Limit::new(0.0, 5.0);
/// Metres across a road or a river.
pub const ROAD_WIDTH: Limit = Limit::new(0.5, 64.0);
/// Metres along the curve of a road, a river or a shore, measured through its handles.
pub const CURVE_LENGTH: Limit = Limit::new(0.0, 100_000.0);
/// The points of such a curve.
pub const CURVE_POINTS: Limit = Limit::new(0.0, 20_000.0);
/// Where such a curve, or a pad, may be.
pub const CURVE_PLACE: Limit = Limit::new(-1e6, 1e6);
/// Metres along a side of a pad.
pub const PAD_SIZE: Limit = Limit::new(0.1, 1000.0);
/// Metres across a pad's bank.
pub const PAD_BANK: Limit = Limit::new(0.0, 24.0);
/// Metres along a ray.
pub const RAY_LENGTH: Limit = Limit::new(0.0, 20_000.0);
/// The graphics quality.
pub const QUALITY: Limit = Limit::new(0.1, 2.0);
/// A time on a game's clock, or a span of it.
pub const CLOCK: Limit = Limit::new(0.0, 1e15);
/// A player's number in deltas. Zero is "no other players".
pub const AUTHOR: Limit = Limit::new(0.0, 64.0);
/// Metres round a place, in which the nearest piece is looked for, or a piece is announced.
pub const SEARCH_RADIUS: Limit = Limit::new(0.0, 256.0);
/// How high a plant climbs.
pub const CLIMB: Limit = Limit::new(0.0, 500.0);
/// Metres from the bottom of the meshes that pieces grow on to their top.
pub const HOST_HEIGHT: Limit = Limit::new(0.0, 4000.0);
/// Metres along a side of a navigation tile.
pub const NAVIGATION_TILE: Limit = Limit::new(8.0, 256.0);
/// Metres round an agent that have navigation.
pub const NAVIGATION_RADIUS: Limit = Limit::new(0.0, 256.0);
/// Metres along a side of what is given to one of Godot's bakes.
pub const BAKED_SIDE: Limit = Limit::new(0.0, 1024.0);
/// Metres round a collision source.
pub const COLLISION_RADIUS: Limit = Limit::new(0.0, 1024.0);

/// The farthest that a layer may be drawn, in its own spacings.
pub const VIEW_SITES: f64 = 1024.0;
/// The farthest that a piece may push others of its layer, in that layer's spacings.
pub const APRON_SITES: f64 = 32.0;
/// The most slots that one query may look at.
pub const QUERY_SLOTS: usize = 8_000_000;
/// The most pieces that one query may give. Godot takes about a kilobyte for each.
pub const QUERY_PIECES: usize = 1_000_000;
/// The most pieces that a game may have planted at one time.
pub const PLANTED_PIECES: usize = 1_000_000;
/// The most corners or segments that one keep-out may have.
pub const KEEP_OUT_POINTS: usize = 100_000;
/// The most tiles of ground that the main thread may read for one call that blocks.
pub const QUERY_TILES: usize = 1024;
/// The most texels from the middle of a dab of paint to its edge.
pub const BRUSH_TEXELS: f64 = 512.0;
/// The draw calls that the editor warns above. Zero is never.
pub const BUDGET_DRAW_CALLS: Limit = Limit::new(0.0, 100_000.0);
/// The same for millions of triangles.
pub const BUDGET_TRIANGLES: Limit = Limit::new(0.0, 1000.0);
/// The different members of all the groups of one rule. With its variants, they are numbered in a byte.
pub const MEMBERS: Limit = Limit::new(0.0, 192.0);
