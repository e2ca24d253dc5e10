//! Turns a path over the grid into a smooth centre line with even spacing and meanders. Its two ends never move.

use std::f32::consts::TAU;

use glam::DVec2;
use strewn_geometry::{Hash, Noise, Rect, lerp, smoothstep};

use super::WaterPoint;

fn mix(from: WaterPoint, to: WaterPoint, share: f64) -> WaterPoint {
    WaterPoint {
        at: from.at + (to.at - from.at) * share,
        level: lerp(from.level, to.level, share as f32),
        width: lerp(from.width, to.width, share as f32),
    }
}

fn relaxed(points: &[WaterPoint], rounds: usize) -> Vec<WaterPoint> {
    let mut points = points.to_vec();
    for _ in 0..rounds {
        let old = points.clone();
        for (point, around) in points[1..].iter_mut().zip(old.windows(3)) {
            *point = mix(around[1], mix(around[0], around[2], 0.5), 0.5);
        }
    }
    points
}

/// `points` with the grid's steps averaged away in that many `rounds`, about `spacing` metres apart.
pub fn smoothed(points: &[WaterPoint], rounds: usize, spacing: f64) -> Vec<WaterPoint> {
    relaxed(&resampled(&relaxed(points, rounds), spacing), 4)
}

/// The same line, with its points evenly spread about `spacing` metres apart.
pub fn resampled(points: &[WaterPoint], spacing: f64) -> Vec<WaterPoint> {
    let length: f64 = points.windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum();
    let count = (length / spacing).round().max(1.0);
    let (mut result, mut walked) = (vec![points[0]], 0.0);
    for pair in points.windows(2) {
        let span = pair[0].at.distance(pair[1].at);
        while (result.len() as f64) < count && result.len() as f64 * length / count < walked + span {
            result.push(mix(pair[0], pair[1], (result.len() as f64 * length / count - walked) / span));
        }
        walked += span;
    }
    result.extend(points.last());
    result
}

/// Swings the line from side to side where it is nearly level. A wider river has longer and wider bends.
pub fn meandering(points: &[WaterPoint], seed: Hash, extent: Rect) -> Vec<WaterPoint> {
    let (noise, last) = (Noise::new(seed), points.len() - 1);
    let mut turns = 0.0;
    let swung = |index: usize| {
        let (point, before, after) = (points[index], points[index.saturating_sub(6)], points[(index + 6).min(last)]);
        let wavelength = 55.0 + 11.0 * point.width;
        let [pace, size] = [0.0, 9.5].map(|row| noise.octave(DVec2::new(f64::from(turns) * 0.8, row), 0));
        turns += point.at.distance(points[index.saturating_sub(1)].at) as f32 / wavelength * (1.0 + 0.7 * pace);
        let room = smoothstep(0.0, 10.0, index.min(last - index) as f32);
        let swing = wavelength * 0.14 * lerp(0.15, 1.0, flatness(before, after)) * (0.8 + size) * room;
        let offset = (after.at - before.at).normalize_or_zero().perp() * f64::from(swing * libm::sinf(turns * TAU));
        WaterPoint { at: (point.at + offset).clamp(extent.min, extent.max), ..point }
    };
    relaxed(&(0..=last).map(swung).collect::<Vec<_>>(), 1)
}

/// From 0 for a mountain stream to 1 for a river on a plain.
pub fn flatness(upper: WaterPoint, lower: WaterPoint) -> f32 {
    smoothstep(0.07, 0.012, (upper.level - lower.level) / (upper.at.distance(lower.at) as f32).max(1.0))
}
