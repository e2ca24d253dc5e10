//! The pieces that ship.

use glam::vec3;
use strewn_geometry::Limit;

use super::form::{Collision, Form, Hole, Mass};

const fn mass(centre: [f64; 3], radii: [f64; 3], square: f64, taper: f64) -> Mass {
    Mass { centre, radii, square, taper }
}

const BOULDER: Form = Form {
    name: "boulder",
    size: vec3(2.2, 1.4, 1.8),
    sizes: Limit::new(0.2, 12.0),
    budgets: [300, 70, 24],
    least_budget: 12,
    texture_size: 512,
    sunk: Some(0.3),
    masses: &[mass([0.0, 0.5, 0.0], [1.0, 0.5, 1.0], 0.3, 0.24)],
    holes: &[],
    blocks: [4.0, 7.0],
    cuts: (17, 0.28),
    scars: 0,
    ledges: 1.0,
    worn: 0.3,
    level_beds: None,
    prisms: false,
    collision: Collision::Hulls([1, 1]),
};

const OUTCROP: Form = Form {
    name: "outcrop",
    size: vec3(8.0, 3.4, 5.5),
    sizes: Limit::new(1.0, 40.0),
    budgets: [1000, 300, 48],
    least_budget: 24,
    texture_size: 1024,
    sunk: None,
    masses: &[
        mass([-0.36, 0.1, -0.1], [0.56, 0.92, 0.78], 0.8, 0.2),
        mass([0.2, 0.0, 0.1], [0.55, 0.62, 0.88], 0.8, 0.15),
        mass([0.66, 0.0, -0.15], [0.34, 0.32, 0.6], 0.7, 0.1),
    ],
    blocks: [16.0, 34.0],
    cuts: (14, 0.22),
    worn: 0.2,
    collision: Collision::Hulls([3, 1]),
    ..BOULDER
};

const SPAN: Form = Form {
    sizes: Limit::new(2.0, 40.0),
    budgets: [1500, 500, 120],
    least_budget: 64,
    blocks: [45.0, 70.0],
    cuts: (22, 0.16),
    scars: 14,
    ledges: 0.9,
    worn: 1.0,
    level_beds: Some(2.6),
    collision: Collision::Hulls([3, 1]),
    ..OUTCROP
};

/// Every piece. The last six are the forms of the span.
pub static FORMS: [Form; 14] = [
    BOULDER,
    Form {
        name: "litter",
        size: vec3(0.4, 0.2, 0.3),
        sizes: Limit::new(0.1, 1.0),
        budgets: [80, 32, 12],
        least_budget: 8,
        texture_size: 256,
        blocks: [1.0, 2.0],
        cuts: (13, 0.36),
        ..BOULDER
    },
    Form {
        name: "slab",
        size: vec3(4.84, 0.23, 3.28),
        sizes: Limit::new(0.1, 12.0),
        sunk: Some(0.5),
        masses: &[mass([0.0, 0.5, 0.0], [1.0, 1.6, 1.0], 1.25, 0.0)],
        blocks: [6.0, 9.0],
        cuts: (10, 0.16),
        ledges: 1.5,
        worn: 0.0,
        level_beds: Some(1.0),
        collision: Collision::Box,
        ..BOULDER
    },
    Form {
        name: "columns",
        size: vec3(4.6, 4.2, 3.8),
        budgets: [1081, 400, 48],
        masses: &[
            mass([-0.1, 0.0, -0.1], [0.6, 1.0, 0.6], 0.3, 0.1),
            mass([0.0, 0.0, 0.0], [1.0, 0.42, 1.0], 0.0, 0.0),
        ],
        blocks: [22.0, 34.0],
        cuts: (0, 0.0),
        worn: 0.0,
        prisms: true,
        collision: Collision::Hulls([1, 2]),
        ..OUTCROP
    },
    OUTCROP,
    Form {
        name: "spire",
        size: vec3(4.4, 11.0, 3.8),
        masses: &[
            mass([0.0, 0.0, 0.0], [1.0, 0.36, 1.0], 0.3, 0.2),
            mass([-0.05, 0.4, 0.0], [0.62, 0.62, 0.62], 0.5, 0.42),
            mass([0.45, 0.22, 0.2], [0.42, 0.42, 0.44], 0.4, 0.4),
            mass([-0.5, 0.12, 0.3], [0.4, 0.3, 0.4], 0.4, 0.4),
        ],
        cuts: (16, 0.2),
        scars: 6,
        worn: 1.0,
        collision: Collision::Hulls([1, 3]),
        ..OUTCROP
    },
    Form {
        name: "stack",
        size: vec3(9.0, 13.0, 7.5),
        sizes: Limit::new(2.0, 40.0),
        budgets: [1500, 400, 64],
        masses: &[
            mass([0.1, -0.1, 0.0], [0.95, 0.42, 0.95], 0.0, 0.45),
            mass([-0.1, 0.25, 0.0], [0.66, 0.5, 0.68], 0.7, 0.0),
            mass([-0.12, 0.62, 0.0], [0.7, 0.38, 0.72], 1.2, 0.08),
            mass([0.5, 0.25, 0.3], [0.42, 0.42, 0.45], 0.9, 0.15),
        ],
        blocks: [30.0, 55.0],
        cuts: (20, 0.18),
        scars: 10,
        worn: 1.0,
        collision: Collision::Hulls([1, 3]),
        ..OUTCROP
    },
    Form {
        name: "arch",
        size: vec3(10.5, 7.2, 4.4),
        masses: &[
            mass([0.0, 0.2, 0.0], [0.84, 0.76, 0.66], 0.25, 0.05),
            mass([-0.58, 0.0, 0.0], [0.41, 0.72, 0.98], 0.3, 0.2),
            mass([0.55, -0.05, 0.0], [0.43, 0.6, 0.9], 0.1, 0.35),
            mass([-0.22, 0.72, 0.0], [0.42, 0.28, 0.68], 0.4, 0.1),
        ],
        holes: &[Hole { x: 0.0, clear: [3.0, 3.0], wider: [1.42, 1.42] }],
        ..SPAN
    },
    Form {
        name: "bridge",
        size: vec3(26.0, 9.6, 7.5),
        masses: &[
            mass([0.0, 0.72, 0.0], [0.7, 0.28, 0.62], 0.8, 0.0),
            mass([-0.62, 0.05, 0.0], [0.38, 0.95, 0.95], 0.5, 0.22),
            mass([0.62, 0.0, 0.0], [0.38, 0.86, 0.92], 0.3, 0.2),
            mass([0.0, 0.3, 0.0], [0.7, 0.55, 0.55], 1.0, 0.0),
        ],
        holes: &[Hole { x: 0.0, clear: [9.4, 4.3], wider: [1.24, 1.38] }],
        ..SPAN
    },
    Form {
        name: "sea_arch",
        size: vec3(29.0, 16.0, 10.0),
        masses: &[
            mass([-0.62, 0.25, 0.0], [0.39, 0.75, 0.95], 0.55, 0.2),
            mass([-0.05, 0.45, 0.0], [0.72, 0.45, 0.64], 0.5, 0.1),
            mass([0.6, 0.1, 0.0], [0.25, 0.66, 0.66], 0.6, 0.1),
            mass([0.64, -0.05, 0.0], [0.35, 0.5, 0.85], 0.1, 0.35),
        ],
        holes: &[Hole { x: 0.0, clear: [11.4, 6.0], wider: [1.22, 1.48] }],
        ..SPAN
    },
    Form {
        name: "keyhole",
        size: vec3(15.0, 13.0, 5.6),
        masses: &[
            mass([0.1, 0.2, 0.0], [0.72, 0.7, 0.8], 0.3, 0.12),
            mass([-0.32, 0.4, 0.0], [0.44, 0.6, 0.78], 0.25, 0.25),
            mass([-0.55, 0.0, 0.0], [0.44, 0.6, 0.98], 0.15, 0.3),
            mass([0.6, 0.0, 0.0], [0.42, 0.5, 0.95], 0.1, 0.35),
        ],
        holes: &[Hole { x: 0.0, clear: [2.4, 4.6], wider: [1.25, 1.4] }],
        ..SPAN
    },
    Form {
        name: "buttress",
        size: vec3(14.0, 13.0, 6.0),
        masses: &[
            mass([-0.6, 0.3, 0.0], [0.38, 0.7, 0.95], 0.7, 0.25),
            mass([-0.25, 0.0, 0.0], [1.16, 0.72, 0.6], 0.0, 0.16),
            mass([0.58, -0.05, 0.0], [0.42, 0.4, 0.7], 0.0, 0.4),
        ],
        holes: &[Hole { x: 0.0, clear: [3.2, 3.2], wider: [1.35, 1.6] }],
        ..SPAN
    },
    Form {
        name: "double_arch",
        size: vec3(27.0, 11.0, 7.5),
        masses: &[
            mass([-0.36, 0.1, 0.0], [0.62, 0.9, 0.85], 0.2, 0.12),
            mass([0.44, 0.05, 0.0], [0.55, 0.66, 0.8], 0.2, 0.12),
            mass([0.08, -0.05, 0.0], [0.26, 0.8, 0.98], 0.0, 0.3),
        ],
        holes: &[
            Hole { x: -0.36, clear: [4.6, 4.0], wider: [1.35, 1.42] },
            Hole { x: 0.46, clear: [3.0, 2.8], wider: [1.4, 1.35] },
        ],
        ..SPAN
    },
    Form {
        name: "tunnel",
        size: vec3(14.0, 7.0, 12.0),
        masses: &[
            mass([0.0, 0.1, 0.0], [0.8, 0.88, 0.92], 0.5, 0.15),
            mass([-0.55, 0.0, 0.1], [0.44, 0.6, 0.8], 0.6, 0.15),
            mass([0.6, 0.0, -0.1], [0.39, 0.45, 0.85], 0.6, 0.15),
        ],
        holes: &[Hole { x: 0.0, clear: [3.4, 2.8], wider: [1.3, 1.4] }],
        ..SPAN
    },
];
