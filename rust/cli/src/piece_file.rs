//! The JSON file that goes with a piece's GLB. docs/export.md gives its format.

use serde_json::{Value, json};
use strewn_geometry::{Aabb, Level, Piece, Shape, Stance};
use strewn_kits::recipe::{AnyRecipe, Draft, written};

const FORMAT: &str = "strewn_piece";
const VERSION: u32 = 1;

/// Whether a file that was given as a recipe is really a piece file.
pub fn is_one(file: &Draft) -> bool {
    file.0.get("format").is_some_and(|format| format == FORMAT)
}

fn aabb(bounds: Aabb) -> Value {
    json!({"min": written(&bounds.min.to_array()), "max": written(&bounds.max.to_array())})
}

fn shape(shape: &Shape) -> Value {
    match shape {
        Shape::Cuboid { size, place } => {
            let (_, rotation, centre) = place.to_scale_rotation_translation();
            json!({"shape": "box", "size": written(&size.to_array()), "position": written(&centre.to_array()), "rotation": written(&rotation.to_array())})
        }
        Shape::Concave(_) => unreachable!("only a user's model has one, and the command reads none"),
        Shape::Hull(points) => {
            json!({"shape": "hull", "points": points.iter().map(|point| written(&point.to_array())).collect::<Value>()})
        }
    }
}

/// The rectangle round the ground under each shape that a walker would meet, so an arch has one for each foot.
fn blocked(shapes: &[Shape]) -> Value {
    let bounds = shapes.iter().map(|shape| match shape {
        Shape::Cuboid { size, place } => Aabb { min: -*size * 0.5, max: *size * 0.5 }.transformed(place),
        _ => Aabb::around(shape.corners()),
    });
    let feet = bounds.filter(|bounds| bounds.min.y <= 0.0);
    feet.map(|Aabb { min, max }| json!({"min": written(&[min.x, min.z]), "max": written(&[max.x, max.z])})).collect()
}

pub fn describe(any: &AnyRecipe, piece: &Piece, name: &str) -> Value {
    let recipe = any.recipe();
    let (footprint, budgets) = (recipe.footprint(), recipe.budgets());
    let level = |(number, level): (usize, &Level)| json!({"mesh": format!("lod{number}"), "triangles": level.mesh.triangles.len(), "budget": budgets.get(number), "reach": written(&level.reach), "shadow": level.shadow});
    json!({
        "format": FORMAT,
        "version": VERSION,
        "name": name,
        "recipe": any.to_json(),
        "pivot": [0.0, 0.0, 0.0],
        "stance": if footprint.stance == Stance::Plumb { "plumb" } else { "lying" },
        "tips": footprint.tips,
        "max_sink": written(&footprint.max_sink),
        "footprint": {
            "bounds": aabb(footprint.bounds),
            "clear_radius": written(&footprint.clear_radius),
            "block_radius": written(&footprint.block_radius),
            "blocked": blocked(&piece.shapes),
            "passages": recipe.passages().into_iter().map(aabb).collect::<Value>(),
            "sole_radius": written(&footprint.sole_radius),
            "sole_depth": written(&footprint.sole_depth),
        },
        "levels": piece.levels.iter().enumerate().map(level).collect::<Value>(),
        "collision": piece.shapes.iter().map(shape).collect::<Value>(),
    })
}
