//! The pixels of a heightmap. They stay in the format that they came in, and edits are copy-on-write blocks over that.

use std::sync::Arc;

use glam::UVec2;
use imbl::OrdMap;
use strewn_geometry::OutOfRange;

use super::HeightmapError;
use super::tile_cache::grid_range;
use crate::limits;

/// Pixels along a side of an edited block.
const BLOCK: u32 = 64;

/// Decodes the pixels from an index onwards into a slice. NaN is a hole.
pub(super) type Decoder = Arc<dyn Fn(usize, &mut [f32]) + Send + Sync>;

/// A decoder that calls `value` with each index.
pub(super) fn decoder(value: impl Fn(usize) -> f32 + Send + Sync + 'static) -> Decoder {
    Arc::new(move |first, out| out.iter_mut().zip(first..).for_each(|(out, index)| *out = value(index)))
}

/// Calls `visit` with the number and the values of each row.
pub(super) fn for_each_row(size: UVec2, decoder: &Decoder, mut visit: impl FnMut(u32, &[f32])) {
    let mut row = vec![0.0; size.x as usize];
    for z in 0..size.y {
        decoder((z * size.x) as usize, &mut row);
        visit(z, &row);
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelRect {
    /// The first column and row.
    pub corner: UVec2,
    /// Columns and rows.
    pub size: UVec2,
}

impl PixelRect {
    /// All of an image of `size`.
    pub fn all(size: UVec2) -> Self {
        Self { corner: UVec2::ZERO, size }
    }

    /// The index of each pixel, in rows, in an image that is `width` pixels wide.
    pub fn indices(self, width: u32) -> impl Iterator<Item = usize> {
        let starts = (0..self.size.y).map(move |row| ((self.corner.y + row) * width) as usize + self.corner.x as usize);
        starts.flat_map(move |first| first..first + self.size.x as usize)
    }
}

/// Checked pixel values, in rows from -z to +z. NaN is a hole. A copy is cheap.
#[derive(Clone)]
pub struct Pixels {
    size: UVec2,
    original: Decoder,
    /// Replace the original pixels, by block column and row.
    edited: OrdMap<[u32; 2], Arc<Vec<f32>>>,
    /// No value is outside these two. An edit only widens them.
    pub(super) range: [f32; 2],
    /// The same, before any patch.
    pub(super) original_range: [f32; 2],
}

/// Widens `range` to hold `row`, which starts at the pixel `first`. An infinite value is refused.
fn check_row(range: &mut [f32; 2], first: UVec2, row: &[f32]) -> Result<(), HeightmapError> {
    *range = row.iter().fold(*range, |[low, high], &value| [low.min(value), high.max(value)]);
    if range[0] == f32::NEG_INFINITY || range[1] == f32::INFINITY {
        let infinite = (first.x..).zip(row).find(|(_, value)| value.is_infinite());
        infinite.map_or(Ok(()), |(x, &value)| Err(HeightmapError::NotFinite { pixel: first.with_x(x), value }))?;
    }
    Ok(())
}

impl Pixels {
    /// Refuses an image that is too small or too large, before any work is spent on it.
    pub fn check_size(size: UVec2) -> Result<(), OutOfRange> {
        limits::HEIGHTMAP_PIXELS.check("the width in pixels", size.x.into())?;
        limits::HEIGHTMAP_PIXELS.check("the height in pixels", size.y.into())
    }

    /// Takes the first `size.x * size.y` of `values`, which must have that many.
    pub fn new(size: UVec2, values: impl IntoIterator<Item = f32>) -> Result<Arc<Self>, HeightmapError> {
        Self::check_size(size)?;
        Self::from_rows(size, values.into_iter().take(size.element_product() as usize).collect())
    }

    /// Like [`Self::new`], with no copy. `values` must have exactly `size.x * size.y`.
    pub fn from_rows(size: UVec2, values: Vec<f32>) -> Result<Arc<Self>, HeightmapError> {
        Self::check_size(size)?;
        assert_eq!(values.len(), size.element_product() as usize, "one value for each pixel");
        Self::from_decoder(size, decoder(move |index| values[index]))
    }

    pub(super) fn from_decoder(size: UVec2, original: Decoder) -> Result<Arc<Self>, HeightmapError> {
        Self::check_size(size)?;
        let (mut range, mut checked) = ([f32::INFINITY, f32::NEG_INFINITY], Ok(()));
        for_each_row(size, &original, |z, row| {
            if checked.is_ok() {
                checked = check_row(&mut range, UVec2::new(0, z), row);
            }
        });
        checked?;
        if range[0] > range[1] {
            return Err(HeightmapError::NoGround);
        }
        Ok(Arc::new(Self { size, original, edited: OrdMap::new(), range, original_range: range }))
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Decodes every pixel.
    pub fn values(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.size.element_product() as usize];
        values.chunks_mut(self.size.x as usize).zip(0..).for_each(|(row, z)| self.read_row(UVec2::new(0, z), row));
        values
    }

    /// Fills `out` from the pixel `first` towards +x. Past the last column or row, the edge pixels repeat.
    pub(super) fn read_row(&self, first: UVec2, out: &mut [f32]) {
        let first = first.min(self.size - 1);
        let end = self.size.x.min(first.x + out.len() as u32);
        let (inside, outside) = out.split_at_mut((end - first.x) as usize);
        (self.original)((first.y * self.size.x + first.x) as usize, inside);
        for column in first.x / BLOCK..end.div_ceil(BLOCK) {
            let Some(block) = self.edited.get(&[column, first.y / BLOCK]) else { continue };
            for x in first.x.max(column * BLOCK)..end.min((column + 1) * BLOCK) {
                inside[(x - first.x) as usize] = block[(first.y % BLOCK * BLOCK + x % BLOCK) as usize];
            }
        }
        outside.fill(inside[inside.len() - 1]);
    }

    /// A copy in which `rect`, which must be inside the image, has these `values` in rows. It costs by the size of `rect`.
    pub fn with_patch(&self, rect: PixelRect, values: &[f32]) -> Result<Arc<Self>, HeightmapError> {
        let (mut patched, first, last) = (self.clone(), rect.corner, rect.corner + rect.size - 1);
        for (row, z) in values.chunks(rect.size.x as usize).zip(first.y..) {
            check_row(&mut patched.range, first.with_y(z), row)?;
        }
        for key in grid_range([first / BLOCK, last / BLOCK]) {
            let (corner, mut block) = (key * BLOCK, vec![0.0; (BLOCK * BLOCK) as usize]);
            block.chunks_mut(BLOCK as usize).zip(corner.y..).for_each(|(row, z)| self.read_row(corner.with_y(z), row));
            for pixel in grid_range([first.max(corner), last.min(corner + (BLOCK - 1))]) {
                let (to, from) = (pixel - corner, pixel - first);
                block[(to.y * BLOCK + to.x) as usize] = values[(from.y * rect.size.x + from.x) as usize];
            }
            patched.edited.insert(key.to_array(), Arc::new(block));
        }
        Ok(Arc::new(patched))
    }
}
