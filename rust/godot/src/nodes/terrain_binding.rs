//! One node's hold on its terrain: the last good snapshot, what has changed since, and the reading of its tiles.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use strewn_geometry::Rect;
use strewn_runtime::{Costs, Frame};
use strewn_scatter::limits;
use strewn_scatter::terrain::{Square, TILE_QUADS, Terrain};

use crate::resources::{Link, Trouble, Watch, link_to};

/// For how many frames a game waits in silence for ground that the scene may yet supply.
const PATIENCE: u32 = 120;

/// How much of the ground has changed.
pub enum Revision {
    /// These parts, which may be none.
    Parts(Vec<Rect>),
    /// All of it, and perhaps its names too.
    Whole,
}

struct Reading {
    link: Box<dyn Link>,
    costs: Costs,
    /// Why no more tiles can be read, until the terrain changes.
    fault: Option<String>,
}

#[derive(Default)]
pub struct TerrainBinding {
    resource: Option<Gd<Resource>>,
    watch: Watch,
    is_current: bool,
    reading: Option<Rc<RefCell<Reading>>>,
    terrain: Option<Arc<Terrain>>,
    trouble: Option<Trouble>,
    frames_late: u32,
}

impl TerrainBinding {
    /// Starts again from `resource` at the next update.
    pub fn set_resource(&mut self, resource: Option<Gd<Resource>>) {
        (self.resource, self.is_current) = (resource, false);
    }

    /// The last good one.
    pub fn terrain(&self) -> Option<&Arc<Terrain>> {
        self.terrain.as_ref()
    }

    /// Whether it is too soon to say that there is no ground.
    pub fn is_waiting(&self) -> bool {
        matches!(self.trouble, Some(Trouble::Late(_)))
            && self.frames_late < PATIENCE
            && !Engine::singleton().is_editor_hint()
    }

    /// Whether it has no ground yet, and soon may.
    pub fn is_coming(&self) -> bool {
        self.terrain.is_none() && (!self.is_current || self.is_waiting())
    }

    /// Call once in each frame.
    pub fn tick(&mut self) {
        self.frames_late += u32::from(self.is_waiting());
    }

    /// Why the resource cannot be used, however soon it is.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_ref().map(|(Trouble::Late(text) | Trouble::Wrong(text))| text.as_str())
    }

    /// Why no more tiles can be read.
    pub fn fault(&self) -> Option<String> {
        self.reading.as_ref()?.try_borrow().ok()?.fault.clone()
    }

    /// What to tell the user.
    pub fn problems(&self) -> Vec<String> {
        let reading = self.reading.as_ref().and_then(|reading| reading.try_borrow().ok());
        match self.trouble() {
            Some(_) if self.is_waiting() => Vec::new(),
            Some(text) => vec![text.to_owned()],
            None => reading
                .iter()
                .flat_map(|own| own.fault.iter().map(|fault| format!("{fault}.")).chain(own.link.warning()))
                .collect(),
        }
    }

    pub fn is_outdated(&self, node: &Gd<Node3D>) -> bool {
        // It is borrowed while the terrain's own script runs, and nothing may change under that.
        let Ok(reading) = self.reading.as_ref().map(|reading| reading.try_borrow()).transpose() else { return false };
        !self.is_current
            || self.watch.has_changed()
            || self.watch.has_areas()
            || reading.is_some_and(|own| godot::init::is_main_thread() && own.link.has_changed(node))
    }

    /// Catches up with the resource and the scene. If they have been spoiled, the last good terrain stays.
    pub fn update(&mut self, node: &Gd<Node3D>) -> Revision {
        if !self.is_outdated(node) {
            return Revision::Parts(Vec::new());
        }
        let is_new = !std::mem::replace(&mut self.is_current, true) || self.watch.has_changed();
        if is_new {
            self.relink();
        }
        let Some(reading) = self.reading.clone() else {
            let text = "It has no ground. Set terrain, for a start to a StrewnHeightmap or a StrewnIsland.";
            (self.terrain, self.trouble) = (None, Some(Trouble::Wrong(text.into())));
            return Revision::Whole;
        };
        let (mut reading, mut touched) = (reading.borrow_mut(), self.watch.take_areas());
        let laid = reading.link.lay_out(node, &mut touched);
        let was_good = self.trouble.take().is_none() && !is_new;
        reading.fault = None;
        match laid {
            Ok(new) => {
                self.frames_late = 0;
                let Some(old) = self.terrain.replace(new.clone()).filter(|old| was_good && old.is_like(&new)) else {
                    return Revision::Whole;
                };
                new.inherit(&old, &touched);
                Revision::Parts(touched.into_iter().map(|rect| new.felt_round(rect)).collect())
            }
            Err(trouble) => {
                self.trouble = Some(trouble);
                reading.fault = self.trouble().map(|text| text.trim_end_matches('.').to_owned());
                Revision::Parts(Vec::new())
            }
        }
    }

    fn relink(&mut self) {
        self.watch = Watch::default();
        if let Some(resource) = &self.resource {
            self.watch.add(resource);
            self.watch.add_areas(&resource.clone().upcast(), "invalidated");
        }
        let link = self.resource.as_ref().and_then(link_to);
        self.reading = link.map(|link| Rc::new(RefCell::new(Reading { link, costs: Costs::default(), fault: None })));
    }

    /// What reads tiles. It can be used while the node is not borrowed, which it must be, since it may call a script.
    pub fn reader(&self) -> Option<Reader> {
        let terrain = self.terrain.clone().filter(|terrain| terrain.is_supplied() && godot::init::is_main_thread())?;
        Some(Reader { terrain, reading: self.reading.clone()?, tiles_left: limits::QUERY_TILES })
    }
}

pub struct Reader {
    terrain: Arc<Terrain>,
    reading: Rc<RefCell<Reading>>,
    /// Of those that it may read outside the budget.
    tiles_left: usize,
}

/// Why reading stopped short.
pub enum Halt {
    OutOfTime,
    Fault(String),
}

impl Reader {
    /// One that reads no more than that many tiles outside the budget.
    pub fn up_to(self, tiles_left: usize) -> Self {
        Self { tiles_left, ..self }
    }

    /// Reads the ground under `rect`, however long that takes.
    pub fn read_now(&mut self, rect: Rect) -> Result<(), String> {
        self.tiles_left = self.tiles_left.checked_sub(self.terrain.unread(rect).count()).ok_or_else(|| {
            let side = self.terrain.step().x * TILE_QUADS as f64 * (limits::QUERY_TILES as f64).sqrt();
            format!("more than {side:.0} m square of ground is still to be read. Ask for less, or use the _async form")
        })?;
        self.terrain.unread(rect).try_for_each(|square| {
            while !self.step(square, |reading| Ok(reading.link.read(square))).map_err(|halt| match halt {
                Halt::Fault(fault) => fault,
                Halt::OutOfTime => unreachable!("it has no budget"),
            })? {}
            Ok(())
        })
    }

    /// Reads the ground under `rect`, while there is time in `frame` and it `goes_on`. Says whether any was unread.
    pub fn read_within(&self, rect: Rect, frame: &mut Frame, goes_on: fn(&Frame) -> bool) -> Result<bool, Halt> {
        let steps = frame.steps();
        for square in self.terrain.unread(rect) {
            while !self.step(square, |Reading { link, costs, .. }| {
                let mut read = Ok(None);
                let is_done =
                    goes_on(frame) && frame.spend_with(costs, link.work(square), || read = link.read(square)).is_ok();
                is_done.then_some(read).ok_or(Halt::OutOfTime)
            })? {}
        }
        Ok(frame.steps() > steps)
    }

    /// Says whether that step finished the tile.
    fn step(
        &self,
        square: Square,
        read: impl FnOnce(&mut Reading) -> Result<Result<Option<strewn_scatter::terrain::Fill>, String>, Halt>,
    ) -> Result<bool, Halt> {
        let again = |_| Halt::Fault("the ground's own script cannot ask about ground that is still to be read".into());
        let mut reading = self.reading.try_borrow_mut().map_err(again)?;
        reading.fault.clone().map_or(Ok(()), |fault| Err(Halt::Fault(fault)))?;
        let fill = read(&mut reading)?.map_err(|fault| Halt::Fault(reading.fault.insert(fault).clone()))?;
        Ok(fill.map(|fill| self.terrain.supply(square, fill)).is_some())
    }
}
