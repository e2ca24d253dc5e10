//! What each kind of settlement is made of. Names are those of built-in props and fence styles.

use super::plan::{Kind, Surface};

/// Props that stand side by side.
pub type Cluster = &'static [&'static str];

/// The clusters that may stand against a building's walls.
pub struct Clutter {
    pub front: &'static [Cluster],
    pub side: &'static [Cluster],
}

pub struct Building {
    pub piece: &'static str,
    /// The chance that it has a fenced yard, if there is room.
    pub yard_chance: f64,
    pub clutter: &'static Clutter,
}

pub struct Crop {
    /// The prop that covers the field, or `None` for a pasture.
    pub patch: Option<&'static str>,
    pub extras: Cluster,
}

#[derive(Clone, Copy)]
pub struct Paving {
    pub surface: Surface,
    pub width: f64,
}

pub struct Style {
    /// The least and the most radius of the lane round the green.
    pub green_radius: [f64; 2],
    pub centrepiece: &'static str,
    /// What stands round the green, and whether it faces the middle.
    pub green: &'static [(&'static str, bool)],
    pub ring: Paving,
    pub main_street: Paving,
    pub lane: Paving,
    /// About how many buildings, past the first two, and how many fields there are at a radius of 60 m.
    pub houses: f64,
    pub fields: f64,
    pub jetties: usize,
    /// The buildings nearest the green, those that make up the number, and those that may stand beyond them.
    pub first: &'static [Building],
    pub common: &'static [Building],
    pub outskirts: &'static [Building],
    pub fences: &'static [&'static str],
    /// What stands beside the streets, in turn.
    pub verge: Cluster,
}

impl Style {
    pub fn of(kind: Kind) -> &'static Self {
        [&CAMP, &FARM, &VILLAGE, &HARBOUR][kind as usize]
    }
}

const fn building(piece: &'static str, yard_chance: f64, clutter: &'static Clutter) -> Building {
    Building { piece, yard_chance, clutter }
}

const fn paving(surface: Surface, width: f64) -> Paving {
    Paving { surface, width }
}

const HOME: Clutter = Clutter {
    front: &[&["bench", "bucket"], &["barrel", "crate"], &["pots", "stool"], &["barrel", "basket"], &["sacks"]],
    side: &[&["woodpile", "chopping_block"], &["barrel", "barrel"], &["woodpile"], &["tool_rack", "bucket"]],
};
const INN: Clutter =
    Clutter { front: &[&["barrel", "barrel", "table", "stool"]], side: &[&["barrel", "crate", "crate", "sacks"]] };
const SMITH: Clutter =
    Clutter { front: &[&["anvil", "bucket", "grindstone"]], side: &[&["woodpile", "weapon_rack", "barrel"]] };
const STORE: Clutter = Clutter {
    front: &[&["hay_bales", "sacks"], &["sacks", "barrel"]],
    side: &[&["tool_rack", "trough"], &["hay_bales", "hay_bales"], &["woodpile", "crate"]],
};
const FISHER: Clutter = Clutter {
    front: &[&["lobster_pots", "bucket"], &["barrel", "basket"], &["bench", "rope_coil"]],
    side: &[&["net_frame", "barrel"], &["crate", "barrel"], &["woodpile"]],
};
const SOLDIER: Clutter = Clutter {
    front: &[&[]],
    side: &[&["crate", "barrel"], &["weapon_rack"], &["bedroll"], &["sacks", "bucket"], &["woodpile"]],
};

const CAMP: Style = Style {
    green_radius: [4.6, 5.4],
    centrepiece: "cook_fire",
    green: &[("log_seat", true), ("stool", true), ("log_seat", true), ("bucket", true), ("log_seat", true)],
    ring: paving(Surface::Trail, 1.6),
    main_street: paving(Surface::Trail, 2.0),
    lane: paving(Surface::Trail, 1.6),
    houses: 20.0,
    fields: 0.0,
    jetties: 0,
    first: &[building("pavilion", 0.0, &SOLDIER)],
    common: &[building("tent", 0.0, &SOLDIER)],
    outskirts: &[building("watchtower", 0.0, &SOLDIER)],
    fences: &["palisade"],
    verge: &["banner", "torch_post", "wagon", "torch_post", "training_dummy", "archery_target"],
};

const FARM: Style = Style {
    green_radius: [5.0, 6.5],
    centrepiece: "well",
    green: &[("trough", false), ("bucket", false), ("hay_bales", false)],
    ring: paving(Surface::Track, 3.0),
    main_street: paving(Surface::Track, 3.0),
    lane: paving(Surface::Trail, 2.2),
    houses: 3.0,
    fields: 7.0,
    jetties: 0,
    first: &[building("longhouse", 0.8, &HOME), building("barn", 0.0, &STORE), building("shed", 0.0, &STORE)],
    common: &[building("cottage", 0.8, &HOME), building("shed", 0.0, &STORE), building("stone_hut", 0.5, &HOME)],
    outskirts: &[building("windmill", 0.0, &STORE)],
    fences: &["wattle", "split_rail", "dry_stone"],
    verge: &["cart", "haystack", "wheelbarrow", "stook"],
};

const VILLAGE: Style = Style {
    green_radius: [5.5, 10.0],
    centrepiece: "well",
    green: &[
        ("market_stall", false),
        ("sacks", false),
        ("market_stall", false),
        ("crate", false),
        ("lamp_post", false),
        ("notice_board", false),
        ("bench", true),
        ("trough", false),
        ("stocks", false),
    ],
    ring: paving(Surface::Cobbles, 3.6),
    main_street: paving(Surface::Track, 3.4),
    lane: paving(Surface::Trail, 2.4),
    houses: 11.5,
    fields: 3.0,
    jetties: 0,
    first: &[building("inn", 0.0, &INN), building("town_house", 0.0, &HOME), building("stone_hut", 0.0, &SMITH)],
    common: &[
        building("town_house", 0.2, &HOME),
        building("cottage", 0.7, &HOME),
        building("longhouse", 0.6, &HOME),
        building("town_house", 0.3, &HOME),
        building("stone_hut", 0.6, &HOME),
        building("cottage", 0.7, &HOME),
        building("longhouse", 0.6, &HOME),
    ],
    outskirts: &[building("barn", 0.0, &STORE), building("windmill", 0.0, &STORE)],
    fences: &["wattle", "split_rail", "dry_stone", "dry_stone"],
    verge: &["cart", "lamp_post", "barrel", "wheelbarrow", "hitching_rail", "lamp_post", "barrel", "woodpile"],
};

const HARBOUR: Style = Style {
    main_street: paving(Surface::Cobbles, 3.2),
    houses: 10.5,
    fields: 1.0,
    jetties: 2,
    common: &[
        building("town_house", 0.1, &HOME),
        building("stone_hut", 0.3, &FISHER),
        building("longhouse", 0.4, &FISHER),
        building("town_house", 0.1, &FISHER),
        building("cottage", 0.5, &HOME),
        building("log_cabin", 0.3, &FISHER),
    ],
    outskirts: &[building("barn", 0.0, &FISHER), building("watchtower", 0.0, &SOLDIER)],
    ..VILLAGE
};
