//! Splits a large query into blocks, so that a query over its limit is refused as soon as the limit is passed.

use glam::DVec2;
use strewn_geometry::Rect;

use super::Placer;

/// A block with this many slots needs about 10 MB of working memory.
const BLOCK_SLOTS: f64 = 131_072.0;
/// A block is at least this many margins wide, so that little of the work is repeated at its borders.
const MIN_MARGINS: f64 = 16.0;

impl Placer {
    /// Rectangles that cover `rect` with no overlap, for placing `layer`.
    pub(super) fn blocks(&self, layer: usize, rect: Rect) -> Vec<Rect> {
        let (mut blocks, mut open) = (Vec::new(), vec![rect]);
        while let Some(rect) = open.pop() {
            let (size, middle) = (rect.size(), rect.min.midpoint(rect.max));
            if self.lattices[layer].slots_in(rect) <= BLOCK_SLOTS
                || size.max_element() < MIN_MARGINS * self.margin(layer)
            {
                blocks.push(rect);
            } else {
                let cut =
                    |corner: DVec2| if size.x > size.y { corner.with_x(middle.x) } else { corner.with_y(middle.y) };
                open.extend([Rect { min: cut(rect.min), ..rect }, Rect { max: cut(rect.max), ..rect }]);
            }
        }
        blocks
    }
}
