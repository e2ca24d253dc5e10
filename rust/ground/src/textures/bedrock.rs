//! Bedrock with the beds, joints and colours of a stone family. Down the texture is down a cliff.

use glam::{Vec2, Vec3};
use strewn_geometry::{Hash, lerp, smoothstep};
use strewn_kits::rock::{Family, Pattern};

use super::canvas::{Canvas, Voronoi};

/// The tops of the family's beds from 0 to 1, stretched so that a whole number of them fills `width` metres.
fn bed_tops(family: &Family, width: f32) -> Vec<f32> {
    let mut tops = vec![0.0];
    for thickness in family.bed_thicknesses.iter().cycle() {
        let top = tops[tops.len() - 1] + thickness.max(0.25);
        tops.push(top);
        if top >= width {
            break;
        }
    }
    let total = tops[tops.len() - 1];
    tops.into_iter().map(|top| top / total).collect()
}

pub(super) fn paint(canvas: &mut Canvas, family: &Family, hash: Hash) {
    let noise = |size: [f32; 2], octaves, salt| canvas.noise(size, octaves, hash.with(salt));
    let [warp_x, warp_y, masses, lichen] = [1, 2, 3, 4].map(|salt| noise([2.6, 2.2], 6, salt));
    let (rough, bands, streaks) = (noise([0.3, 0.35], 4, 5), noise([5.0, 0.22], 3, 6), noise([0.5, 5.0], 4, 7));
    let (spacing, tops) = (family.joints[0].spacing.clamp(0.5, 3.0), bed_tops(family, canvas.width));
    // The shape of the blocks, and how far each bed stands out as a whole.
    let (block, layering) = match family.pattern {
        Pattern::Blocks => (Vec2::new(1.5, 2.3), 0.05),
        Pattern::Layers => (Vec2::new(1.6, 0.7), 1.0),
        Pattern::Columns => (Vec2::new(1.0, 6.0), 0.1),
        Pattern::Rubble => (Vec2::new(1.5, 1.3), 0.0),
    };
    // Blocks, the faces that have broken off them, and chips.
    let fractures = [(1.0, 0.3), (0.4, 0.1), (0.15, 0.028)].map(|(scale, depth)| {
        let size = block.lerp(Vec2::new(1.5, 1.2), (1.0 - scale) * 0.7) * spacing * scale;
        (Voronoi::new(canvas.width / size, 1.0, hash.with(10 + (scale * 100.0) as u64)), depth)
    });
    let [main, second, stain, growth] =
        [family.color, family.second_color, family.stain_color, family.lichen_color].map(Vec3::from);
    for index in 0..canvas.heights.len() {
        let at = canvas.position(index) + Vec2::new(warp_x[index], warp_y[index]) * 0.22 / canvas.width;
        let down = at.y.rem_euclid(1.0).min(0.999_99);
        let bed = tops.partition_point(|&top| top <= down) - 1;
        let (own, to_parting) =
            (hash.with(100 + bed as u64), (down - tops[bed]).min(tops[bed + 1] - down) * canvas.width);
        let ledge = smoothstep(0.0, 0.12, to_parting)
            * (0.04 + own.unit() * 0.22 * family.ledges)
            * (1.0 + 0.7 * masses[index]);
        let mut height =
            masses[index] * 0.25 + ledge * layering + rough[index] * 0.02 + bands[index] * 0.025 * family.banding;
        let (mut tone, mut light) = (0.5 + masses[index] * 0.45 + own.with(1).between(-0.5, 0.5) * layering, 1.0);
        for (order, (cells, depth)) in fractures.iter().enumerate() {
            let cell = cells.cell(at);
            let slope = Vec2::new(cell.hash.with(2).between(-0.9, 0.9), cell.hash.with(3).between(-1.1, 0.7));
            // Joints open and close along their length, or the rock would look like paving.
            let openness = smoothstep(-0.2, 0.6, [lichen[index], warp_y[index], warp_x[index]][order]);
            let crack = smoothstep(lerp(0.02, 0.07, family.weathering), 0.0, cell.edge) * openness;
            let rounding = smoothstep(-0.04, lerp(0.02, 0.14, family.weathering), cell.edge);
            height += depth
                * ((cell.hash.with(4).between(-0.5, 0.5) * family.ledges + slope.dot(cell.offset)) * rounding
                    - crack * 0.4);
            tone += cell.hash.with(5).between(-0.8, 0.8) * depth;
            light *= (1.0 + cell.hash.with(6).between(-0.06, 0.06)) * (1.0 - crack * depth.sqrt() * 0.6);
        }
        let speck =
            hash.with(1000 + index as u64).between(-1.0, 1.0) * lerp(0.02, 0.07, family.speckle.max(family.pits));
        let color = main
            .lerp(second, tone.clamp(0.0, 1.0))
            .lerp(stain, smoothstep(0.1, 0.9, streaks[index] + masses[index] * 0.3) * 0.55);
        let grown = smoothstep(0.3, 0.5, rough[index] * 0.6 - lichen[index] * 0.7) * family.lichen;
        canvas.colors[index] = color.lerp(growth * 1.08, grown)
            * light
            * (1.0 + speck + rough[index] * 0.07 + bands[index] * 0.1 * family.banding);
        canvas.heights[index] = height;
    }
}
