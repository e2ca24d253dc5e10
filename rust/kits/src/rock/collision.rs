//! A few convex shapes around a rock's blocks.
//!
//! The frame is sliced into boxes, none of which holds any of a passage, and each gets the hull of the stone in it.

use glam::{Affine3A, DVec3, Vec3};
use strewn_geometry::{Aabb, Plane, Shape};

use super::Rock;
use super::body::Body;
use super::extents::Extents;
use super::form::Collision;

/// A hull has the furthest point in each of this many directions.
const DIRECTIONS: usize = 40;

pub fn shapes(rock: &Rock, body: &Body) -> Vec<Shape> {
    let extents = Extents::new(rock);
    match rock.form.collision {
        _ if !extents.blocks => Vec::new(),
        Collision::Box => {
            vec![Shape::Cuboid {
                size: extents.bounds.size(),
                place: Affine3A::from_translation(extents.bounds.centre()),
            }]
        }
        Collision::Hulls(counts) => {
            slices(&extents, counts).into_iter().filter_map(|slice| hull(body, slice)).collect()
        }
    }
}

fn slices(extents: &Extents, [along, up]: [usize; 2]) -> Vec<Aabb> {
    let Aabb { min, max } = extents.bounds;
    let slice = |[left, right]: [f32; 2], [bottom, top]: [f32; 2]| Aabb {
        min: Vec3::new(left, bottom, min.z),
        max: Vec3::new(right, top, max.z),
    };
    let part = |from: f32, to: f32, index: usize, count: usize| {
        [index, index + 1].map(|end| from + (to - from) * end as f32 / count as f32)
    };
    // The lowest slice takes in what is below the ground.
    let storeys = |top: f32, count: usize| {
        (0..count).map(move |index| part(0.0, top, index, count).map(|y| if y == 0.0 { min.y } else { y }))
    };
    if extents.passages.is_empty() {
        return (0..along)
            .flat_map(|index| storeys(max.y, up).map(move |heights| slice(part(min.x, max.x, index, along), heights)))
            .collect();
    }
    let (mut slices, mut left) = (Vec::new(), min.x);
    let shoulder = extents.passages[0].max.y * 0.85;
    let leg = |sides: [f32; 2]| [slice(sides, [min.y, shoulder]), slice(sides, [shoulder, max.y])];
    for passage in &extents.passages {
        slices.extend(leg([left, passage.min.x]));
        slices.extend(
            (0..along).map(|index| slice(part(passage.min.x, passage.max.x, index, along), [passage.max.y, max.y])),
        );
        left = passage.max.x;
    }
    slices.extend(leg([left, max.x]));
    slices
}

/// None if the stone in `slice` is too thin to matter.
fn hull(body: &Body, slice: Aabb) -> Option<Shape> {
    // Short of the slice very slightly, so that rounding cannot carry a point into a passage.
    let (min, max) = (slice.min.as_dvec3() + 1e-4, slice.max.as_dvec3() - 1e-4);
    let mut points = Vec::new();
    for mut block in body.blocks.iter().filter(|block| block.bounds().touches(slice)).cloned() {
        [DVec3::X, DVec3::Y]
            .into_iter()
            .flat_map(|axis| [Plane::through(min, -axis), Plane::through(max, axis)])
            .for_each(|wall| block.cut(wall));
        points.extend(block.corners().map(|corner| corner.as_vec3()));
    }
    let size = Aabb::around(points.iter().copied()).size();
    if !size.cmpgt(slice.size() * 0.05).all() {
        return None;
    }
    let spiral = (0..DIRECTIONS).map(|index| {
        let rise = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
        (strewn_geometry::solids::bearing(index as f32 * 0.381_966) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise)
            / size
    });
    let mut corners: Vec<Vec3> = Vec::new();
    for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(spiral) {
        let furthest = points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))?;
        if corners.iter().all(|&corner| ((corner - furthest) / size).length() > 0.04) {
            corners.push(furthest);
        }
    }
    (corners.len() >= 4).then_some(Shape::Hull(corners))
}
