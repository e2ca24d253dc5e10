//! One tile while it is painted, and the two brushes: a stroke and a leaf. Lengths are in units of [`SIDE`], and y is down.

use glam::{Vec2, Vec3, Vec4, vec2};
use strewn_geometry::{Hash, Random, lerp};

/// Units along a tile's side.
pub const SIDE: usize = 128;
/// Texels in one unit.
pub const SCALE: usize = 2;
/// Texels along a tile's side.
pub const TEXELS: usize = SIDE * SCALE;
/// Nothing is painted nearer the edge than this.
const MARGIN: f32 = 2.0;

/// The outline of a leaf.
#[derive(Clone, Copy)]
pub enum Blade {
    /// Widest near the stalk, and pointed.
    Ovate,
    /// Widest in the middle.
    Oval,
    /// Widest near the tip, with round lobes.
    Lobed,
    /// With sharp teeth.
    Toothed,
    /// Nearly a disc.
    Round,
    /// Five pointed lobes from one stalk.
    Palmate,
}

impl Blade {
    /// The fraction of its full width that it has at that fraction of its length.
    fn width(self, along: f32) -> f32 {
        let arc = |at: f32| 4.0 * at * (1.0 - at);
        let wave = |count: f32| ((along * count).fract() * 2.0 - 1.0).abs();
        match self {
            Self::Ovate | Self::Palmate => arc(lerp(along.sqrt(), along, 0.35)),
            Self::Oval => lerp(arc(along), arc(along).sqrt(), 0.4),
            Self::Lobed => arc(along * lerp(along, 1.0, 0.55)).sqrt() * (1.0 - 0.5 * wave(3.0) * wave(3.0)),
            Self::Toothed => arc(lerp(along.sqrt(), along, 0.6)) * (0.62 + 0.45 * wave(4.0)),
            Self::Round => arc(along).sqrt(),
        }
    }
}

/// The unit vector that is `turn` radians clockwise from straight up.
pub fn heading(turn: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(turn);
    vec2(sin, -cos)
}

pub struct Canvas {
    /// In sRGB, times their alpha.
    texels: Vec<Vec4>,
    pub random: Random,
}

impl Canvas {
    pub fn new(seed: Hash) -> Self {
        Self { texels: vec![Vec4::ZERO; TEXELS * TEXELS], random: Random::new(seed) }
    }

    /// Whether something that reaches `reach` from `at` would be whole.
    pub fn holds(at: Vec2, reach: f32) -> bool {
        at.min_element() >= MARGIN + reach && at.max_element() <= SIDE as f32 - MARGIN - reach
    }

    /// `color`, up to a fraction `spread` lighter or darker.
    pub fn vary(&mut self, color: Vec3, spread: f32) -> Vec3 {
        color * self.random.between(1.0 - spread, 1.0 + spread)
    }

    /// Calls `brush` with the middle of each texel near the segment. It gives a distance outside its shape, and a colour.
    fn paint(&mut self, ends: [Vec2; 2], reach: f32, shadow: f32, brush: impl Fn(Vec2) -> (f32, Vec3)) {
        let reach = reach + if shadow > 0.0 { 2.5 } else { 1.0 };
        let [low, high] = [ends[0].min(ends[1]) - reach, ends[0].max(ends[1]) + reach]
            .map(|corner| corner.clamp(Vec2::ONE, Vec2::splat(SIDE as f32 - 1.5)) * SCALE as f32)
            .map(|corner| corner.as_uvec2());
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let (outside, color) = brush((vec2(x as f32, y as f32) + 0.5) / SCALE as f32);
                if outside > 2.5 {
                    continue;
                }
                let texel = &mut self.texels[y as usize * TEXELS + x as usize];
                let shade = 1.0 - shadow * (1.0 - outside / 2.5).min(1.0);
                // An edge is wider than a texel, so that it stays smooth when it is magnified.
                let cover = (0.5 - outside * SCALE as f32 / 1.4).clamp(0.0, 1.0);
                *texel = *texel * Vec3::splat(shade).extend(1.0) * (1.0 - cover) + color.extend(1.0) * cover;
            }
        }
    }

    /// A line whose width and colour change from one end to the other.
    pub fn stroke(&mut self, [from, to]: [Vec2; 2], widths: [f32; 2], colors: [Vec3; 2]) {
        let (along, scale) = (to - from, (to - from).length_squared().max(1e-6).recip());
        self.paint([from, to], widths[0].max(widths[1]) * 0.5, 0.0, |at| {
            let share = ((at - from).dot(along) * scale).clamp(0.0, 1.0);
            let outside = (at - from - along * share).length() - lerp(widths[0], widths[1], share) * 0.5;
            (outside, colors[0] + (colors[1] - colors[0]) * share)
        });
    }

    /// The same through several points.
    pub fn curve(&mut self, points: &[Vec2], widths: [f32; 2], colors: [Vec3; 2]) {
        for (index, pair) in points.windows(2).enumerate() {
            let shares = [index, index + 1].map(|index| index as f32 / (points.len() - 1) as f32);
            let widths = shares.map(|share| lerp(widths[0], widths[1], share * share));
            self.stroke([pair[0], pair[1]], widths, shares.map(|share| colors[0] + (colors[1] - colors[0]) * share));
        }
    }

    /// A ball, lit from above.
    pub fn berry(&mut self, centre: Vec2, radius: f32, color: Vec3) {
        if Self::holds(centre, radius) {
            self.paint([centre; 2], radius, 0.15, |at| {
                (at.distance(centre) - radius, color * (1.0 - 0.16 * ((at - centre) / radius).element_sum()))
            });
        }
    }

    /// A leaf from its stalk to its tip, folded on its midrib, which shades those under it. One that would be cut by
    /// the tile's edge is left out.
    pub fn leaf(&mut self, [stalk, tip]: [Vec2; 2], width: f32, blade: Blade, color: Vec3) {
        if !Self::holds(tip, 0.0) || !Self::holds((stalk + tip) * 0.5, width * 0.5) {
            return;
        }
        if let Blade::Palmate = blade {
            let hub = stalk.lerp(tip, 0.22);
            for (turn, share) in [(1.55, 0.62), (-1.55, 0.62), (0.75, 0.9), (-0.75, 0.9), (0.0, 1.0)] {
                let lobe = heading(turn).perp().rotate(tip - hub) * share;
                self.blade([hub - lobe * 0.15, hub + lobe], width * 0.46 * share, Blade::Ovate, color, 0.04);
            }
        } else {
            self.blade([stalk, tip], width, blade, color, 0.2);
        }
    }

    fn blade(&mut self, [stalk, tip]: [Vec2; 2], width: f32, blade: Blade, color: Vec3, shadow: f32) {
        let (along, length) = (tip - stalk).normalize_and_length();
        let fold = self.random.between(-0.11, 0.11);
        self.paint([stalk, tip], width * 0.5, shadow, |at| {
            let (run, aside) = ((at - stalk).dot(along), along.perp_dot(at - stalk));
            let share = (run / length).clamp(0.0, 1.0);
            let outside = aside.abs() - blade.width(share) * width * 0.5 + (run - share * length).abs();
            let rib = if width > 6.0 { 0.2 * (1.0 - aside.abs() * 1.6).max(0.0) } else { 0.0 };
            (outside, color * (0.88 + 0.2 * share + fold * (aside * 2.0).clamp(-1.0, 1.0) + rib))
        });
    }

    /// Points along a line that starts at `from` towards `turn`, and turns evenly by `curl` more.
    pub fn path(&mut self, from: Vec2, [turn, curl]: [f32; 2], length: f32, wander: f32) -> Vec<Vec2> {
        let steps = (length / 7.0).ceil().max(2.0) as usize;
        let mut points = vec![from];
        for step in 0..steps {
            let turn = turn + curl * step as f32 / steps as f32 + self.random.between(-wander, wander);
            let next = points[step] + heading(turn) * length / steps as f32;
            if step > 0 && !Self::holds(next, 1.0) {
                break;
            }
            points.push(next);
        }
        points
    }

    /// In rows, in sRGB with straight alpha.
    pub fn finish(&self) -> impl Iterator<Item = [u8; 4]> {
        let straight = |texel: &Vec4| (texel.truncate() / texel.w.max(1e-3)).extend(texel.w);
        self.texels.iter().map(move |texel| straight(texel).to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
    }
}

/// The point at that fraction of the way along `points`, and the turn of the line there.
pub fn along(points: &[Vec2], share: f32) -> (Vec2, f32) {
    let place = share.clamp(0.0, 1.0) * (points.len() - 1) as f32;
    let index = (place as usize).min(points.len() - 2);
    let step = points[index + 1] - points[index];
    (points[index] + step * (place - index as f32), libm::atan2f(step.x, -step.y))
}

/// How long the line through `points` is.
pub fn length(points: &[Vec2]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}
