//! Reads the tiles of a terrain that only the main thread can read: a script, meshes or a Terrain3D.

use std::rc::Rc;
use std::sync::Arc;

use strewn_geometry::Rect;
use strewn_runtime::Frame;
use strewn_scatter::limits;
use strewn_scatter::terrain::{Fill, Square, TILE_QUADS, Terrain};

use super::shared_terrain::{SharedTerrain, TerrainState};

/// Supplies tiles to one snapshot.
pub struct Reader {
    terrain: Arc<Terrain>,
    shared: Rc<SharedTerrain>,
    /// How many more tiles may be read outside the frame budget.
    tiles_left: usize,
}

/// Why reading stopped short.
pub enum ReadError {
    OutOfTime,
    Fault(String),
}

impl Reader {
    pub fn new(terrain: Arc<Terrain>, shared: Rc<SharedTerrain>) -> Self {
        Self { terrain, shared, tiles_left: limits::QUERY_TILES }
    }

    /// Sets how many tiles may be read outside the frame budget.
    pub fn up_to(self, tiles_left: usize) -> Self {
        Self { tiles_left, ..self }
    }

    /// Reads the ground under `rect`, however long that takes.
    pub fn read_now(&mut self, rect: Rect) -> Result<(), String> {
        self.tiles_left = self.tiles_left.checked_sub(self.terrain.unread(rect).count()).ok_or_else(|| {
            let side = self.terrain.step().x * TILE_QUADS as f64 * (limits::QUERY_TILES as f64).sqrt();
            format!("more than {side:.0} m square of ground is still to be read. Ask for less, or use the _async form")
        })?;
        match self.read_tiles(rect, |state, square| Some(state.source.read(square))) {
            Err(ReadError::Fault(fault)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Reads the ground under `rect`, while `frame` has time and `goes_on` is true. Returns whether any was unread.
    pub fn read_within(&self, rect: Rect, frame: &mut Frame, goes_on: fn(&Frame) -> bool) -> Result<bool, ReadError> {
        let steps = frame.steps();
        self.read_tiles(rect, |TerrainState { source, read_costs, .. }, square| {
            let mut read = None;
            if goes_on(frame) {
                frame.spend_with(read_costs, source.work(square), || read = Some(source.read(square))).ok()?;
            }
            read
        })?;
        Ok(frame.steps() > steps)
    }

    /// `step` takes one step in reading a tile, or returns None if there is no time.
    fn read_tiles(
        &self,
        rect: Rect,
        mut step: impl FnMut(&mut TerrainState, Square) -> Option<Result<Option<Fill>, String>>,
    ) -> Result<(), ReadError> {
        let reentered =
            |_| ReadError::Fault("the ground's own script cannot ask about ground that is still to be read".into());
        for square in self.terrain.unread(rect) {
            let state = &mut *self.shared.state.try_borrow_mut().map_err(reentered)?;
            let fill = loop {
                state.fault.clone().map_or(Ok(()), |fault| Err(ReadError::Fault(fault)))?;
                match step(state, square).ok_or(ReadError::OutOfTime)? {
                    Ok(Some(fill)) => break fill,
                    unfinished => state.fault = unfinished.err(),
                }
            };
            self.terrain.supply(square, fill);
        }
        Ok(())
    }
}
