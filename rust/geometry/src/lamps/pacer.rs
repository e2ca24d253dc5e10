//! Decides when a streaming node takes up changes to the lamps.
//!
//! A node finishes with one change before it takes up the next. After a few changes in a row it rests, so that lamps which never
//! stop moving cannot keep the node from ever being settled.

/// The changes that are taken up in a row before a rest.
const MOST_IN_A_ROW: u8 = 3;
/// The frames in a rest.
const REST: u8 = 2;
/// After this many frames a node takes up the next change anyway, since other edits may keep it busy for ever.
const PATIENCE: u8 = 120;

/// The state of that decision for one node.
#[derive(Default)]
pub struct LampPacer {
    in_a_row: u8,
    rested: u8,
    waited: u8,
    was_quiet: bool,
}

impl LampPacer {
    /// Whether the node counts as settled even though the lamps have changed again.
    pub fn is_resting(&self) -> bool {
        self.in_a_row >= MOST_IN_A_ROW
    }

    /// Call once in each frame. Returns whether to look at the lamps now. `is_caught_up` says whether the last change is drawn.
    pub fn is_due(&mut self, is_caught_up: impl FnOnce() -> bool) -> bool {
        if self.in_a_row > 0 && self.waited < PATIENCE && !is_caught_up() {
            self.waited += 1;
            return false;
        }
        self.rested += u8::from(self.is_resting());
        if self.rested > REST {
            *self = Self::default();
        }
        !self.is_resting()
    }

    /// Call after each look, with whether the lamps had changed.
    pub fn looked(&mut self, found_a_change: bool) {
        // One quiet look does not end the row, since the node has not been settled for a whole frame yet.
        let was_quiet = std::mem::replace(&mut self.was_quiet, !found_a_change);
        self.in_a_row = if was_quiet && !found_a_change { 0 } else { self.in_a_row + u8::from(found_a_change) };
        self.waited = 0;
    }
}
