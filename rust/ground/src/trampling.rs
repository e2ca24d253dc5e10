//! Where plants have been pushed aside, and where snow has tracks. `shaders/trampling.gdshaderinc` reads its texture.
//!
//! Only trodden blocks are stored. A window of them round each camera is copied into one texture, so the cost of drawing and of
//! the upload does not depend on how many tramplers there are.

use std::collections::VecDeque;

use glam::{DVec2, IVec2, Vec2};
use rustc_hash::FxHashMap;
use strewn_geometry::{smoothstep, to_byte};

/// Metres along a side of a texel.
pub const TEXEL: f64 = 0.2;
/// Texels along a side of a window.
pub const WINDOW: usize = 256;
/// The most cameras that have windows.
pub const MOST_WINDOWS: usize = 4;
/// The most stamps in one frame. More tramplers than this take turns, so the main thread's cost has a ceiling too.
pub const MOST_STAMPS: usize = 64;
/// Texels along a side of a block.
const SIDE: usize = 16;
/// Blocks along a side of a window.
const BLOCKS: i32 = (WINDOW / SIDE) as i32;
/// The oldest tracks go once there are this many blocks of them. That is 8 MB, and about 20 km of trail.
const MOST_TRACKED_BLOCKS: usize = 8192;
/// The direction of the push along x and z, how flat it is, and how deep the track is.
type Texel = [u8; 4];
const UNTRODDEN: Texel = [128, 128, 0, 0];

/// The circle that one trampler presses in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    /// Its x and z in the world.
    pub at: DVec2,
    /// In metres.
    pub radius: f32,
    /// The seconds in which what it has flattened rises again.
    pub rise_time: f32,
}

/// How a block's plants are rising.
struct Rising {
    steps_per_second: f32,
    /// The part of a step that is left over.
    carry: f32,
}

/// All that has been trodden.
#[derive(Default)]
pub struct Trampling {
    blocks: FxHashMap<IVec2, Box<[Texel; SIDE * SIDE]>>,
    rising: FxHashMap<IVec2, Rising>,
    /// The blocks that have tracks, oldest first.
    tracked: VecDeque<IVec2>,
    /// The first block of each window.
    windows: Vec<IVec2>,
}

fn block_at(at: DVec2) -> IVec2 {
    (at / (TEXEL * SIDE as f64)).floor().as_ivec2()
}

fn has_tracks(block: &[Texel; SIDE * SIDE]) -> bool {
    block.iter().any(|texel| texel[3] > 0)
}

impl Trampling {
    /// Moves on by `seconds`, with `stamps` on the ground. Returns whether [`Self::texels`] has changed.
    pub fn advance(&mut self, seconds: f32, stamps: &[Stamp], cameras: &[DVec2], is_snowy: bool) -> bool {
        let windows: Vec<_> = cameras
            .iter()
            .take(MOST_WINDOWS)
            .map(|&at| block_at(at).saturating_sub(IVec2::splat(BLOCKS / 2)))
            .collect();
        let mut has_changed = std::mem::replace(&mut self.windows, windows) != self.windows && !self.blocks.is_empty();
        while self.tracked.len() > if is_snowy { MOST_TRACKED_BLOCKS } else { 0 } {
            let key = self.tracked.pop_front().unwrap_or_default();
            self.blocks.get_mut(&key).into_iter().flat_map(|block| block.iter_mut()).for_each(|texel| texel[3] = 0);
            self.rising.entry(key).or_insert(Rising { steps_per_second: 255.0, carry: 0.0 });
            has_changed = true;
        }
        has_changed |= self.rise(seconds);
        stamps.iter().fold(has_changed, |has_changed, stamp| self.press(stamp, is_snowy) | has_changed)
    }

    fn rise(&mut self, seconds: f32) -> bool {
        let mut has_changed = false;
        self.rising.retain(|key, Rising { steps_per_second, carry }| {
            let Some(block) = self.blocks.get_mut(key) else { return false };
            let steps = *carry + *steps_per_second * seconds;
            (*carry, has_changed) = (steps.fract(), has_changed || steps >= 1.0);
            block.iter_mut().for_each(|texel| texel[2] = texel[2].saturating_sub(steps as u8));
            let is_flat = block.iter().any(|texel| texel[2] > 0);
            if !is_flat && !has_tracks(block) {
                self.blocks.remove(key);
            }
            is_flat
        });
        has_changed
    }

    fn is_in_a_window(&self, key: IVec2) -> bool {
        self.windows.iter().any(|&first| key.wrapping_sub(first).as_uvec2().max_element() < BLOCKS as u32)
    }

    /// Returns whether that has changed a window.
    fn press(&mut self, &Stamp { at, radius, rise_time }: &Stamp, is_snowy: bool) -> bool {
        // Plants lean away from beyond its edge.
        let (reach, mut has_changed) = (radius + 0.35, false);
        let [low, high] = [-reach, reach].map(|side| block_at(at + f64::from(side)));
        for key in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
            let is_seen = self.is_in_a_window(key);
            if !is_seen && !is_snowy {
                continue;
            }
            let block = self.blocks.entry(key).or_insert_with(|| Box::new([UNTRODDEN; SIDE * SIDE]));
            let (had_tracks, centre) = (has_tracks(block), (at / TEXEL - key.as_dvec2() * SIDE as f64 - 0.5).as_vec2());
            let [first, end] = [-reach, reach]
                .map(|side| (centre + side / TEXEL as f32).ceil().as_uvec2().min([SIDE as u32; 2].into()));
            for (x, z) in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| (x, z))) {
                let (way, away) = ((Vec2::new(x as f32, z as f32) - centre) * TEXEL as f32).normalize_and_length();
                let (texel, flatness) =
                    (&mut block[z as usize * SIDE + x as usize], to_byte(smoothstep(reach, radius * 0.6, away)));
                let old = *texel;
                if flatness > old[2] {
                    *texel = [to_byte(way.x * 0.5 + 0.5), to_byte(way.y * 0.5 + 0.5), flatness, old[3]];
                }
                texel[3] = old[3].max(to_byte(smoothstep(radius + 0.15, radius * 0.4, away) * f32::from(is_snowy)));
                has_changed |= is_seen && *texel != old;
            }
            self.tracked.extend((!had_tracks && has_tracks(block)).then_some(key));
            self.rising.entry(key).or_insert(Rising { steps_per_second: 0.0, carry: 0.0 }).steps_per_second =
                255.0 / rise_time;
        }
        has_changed
    }

    /// Whether nothing is trodden.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// RGBA8 rows of [`WINDOW`] texels. The first has the count of windows, and then each one's first block as two 16-bit numbers.
    /// The windows follow.
    pub fn texels(&self) -> Vec<u8> {
        let mut texels = vec![UNTRODDEN; WINDOW * (1 + WINDOW * self.windows.len())];
        texels[0] = [self.windows.len() as u8, 0, 0, 0];
        for (number, &first) in self.windows.iter().enumerate() {
            let [[x_high, x_low], [z_high, z_low]] = first.to_array().map(|own| (own as u16).to_be_bytes());
            texels[1 + number] = [x_high, x_low, z_high, z_low];
            for offset in (0..BLOCKS * BLOCKS).map(|index| IVec2::new(index % BLOCKS, index / BLOCKS)) {
                let rows =
                    self.blocks.get(&first.wrapping_add(offset)).into_iter().flat_map(|block| block.chunks(SIDE));
                for (z, row) in (1 + number * WINDOW + offset.y as usize * SIDE..).zip(rows) {
                    texels[z * WINDOW + offset.x as usize * SIDE..][..SIDE].copy_from_slice(row);
                }
            }
        }
        texels.into_flattened()
    }
}
