//! Estimates of what main-thread steps cost, in microseconds. They start from a table and follow measured times.

/// A kind of step. The cost of each kind is learnt separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Work out which cells or tiles are wanted. Units are cells.
    Plan,
    /// Submit a job. Units are the items copied into it.
    Submit,
    /// Read resources into plain data. Units are resources.
    Read,
    /// Call a terrain's script. Units are calls.
    Sample,
    /// Copy terrain out of the scene. Units are vertices.
    Copy,
    /// Convert part of a query's result to Godot's types. Units are values.
    Convert,
    /// Upload a mesh. Units are vertices.
    Mesh,
    /// Upload a texture with its mips. Units are kilobytes.
    Map,
    /// Make a convex collision shape. Units are points.
    Shape,
    /// Make a concave collision shape and its body. Units are triangles.
    Trimesh,
    /// Allocate and fill a batch. Units are instances.
    Batch,
    /// Fill a pooled batch. Units are instances.
    Refill,
    /// Add shapes to a body. Units are shapes.
    Body,
    /// Make a tile of ground collision. Units are heights.
    Floor,
    /// Make scene nodes, or add them to the tree. Units are nodes.
    Nodes,
    /// Show and hide batches. Units are batches.
    Show,
    /// Move bodies in and out of the physics space. Units are shapes.
    Enter,
    /// Have small viewports drawn with this frame. Units are viewports.
    Render,
    /// Ask for what those have drawn.
    Download,
    /// Return a batch to its pool.
    Recycle,
    /// Free a batch, a mesh or a body.
    Free,
}

/// A step's kind, and its size in that kind's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work(pub Task, pub usize);

impl Work {
    /// The cost before anything has been measured: Godot 4.6 on a slow server core.
    pub fn guess(self) -> f64 {
        let (fixed, each) = match self.0 {
            Task::Plan => (3.0, 0.6),
            Task::Submit => (3.0, 0.05),
            Task::Read => (20.0, 5.0),
            Task::Sample => (1.0, 1.0),
            Task::Copy => (20.0, 0.01),
            Task::Convert => (2.0, 0.3),
            Task::Mesh => (60.0, 0.06),
            Task::Map => (60.0, 0.2),
            Task::Shape | Task::Trimesh => (20.0, 3.0),
            // Most of this is page faults in new memory.
            Task::Batch => (20.0, 0.25),
            Task::Refill => (8.0, 0.04),
            Task::Body => (15.0, 0.8),
            Task::Floor => (40.0, 0.02),
            Task::Nodes => (10.0, 15.0),
            Task::Show => (2.0, 1.5),
            Task::Enter => (25.0, 1.0),
            Task::Render => (10.0, 2.0),
            Task::Download => (100.0, 0.0),
            Task::Recycle => (3.0, 0.0),
            Task::Free => (15.0, 0.2),
        };
        fixed + each * self.1 as f64
    }

    /// What the renderer pays later in the frame for a step that took `cost`.
    pub(crate) fn deferred_cost(self, cost: f64) -> f64 {
        match self.0 {
            Task::Batch | Task::Refill => cost.min(Self(Task::Refill, self.1).guess()),
            Task::Show => cost,
            Task::Render => 50.0 * self.1 as f64,
            Task::Free => 60.0,
            _ => 0.0,
        }
    }
}

/// Each class of sizes is four times as large as the one before.
const SIZE_CLASSES: usize = 8;

/// The ratio of measured cost to [`Work::guess`] on this machine.
///
/// Each size class has its own ratio, because renderers differ in how much of their cost is fixed.
#[derive(Default)]
pub struct Costs([[Option<f64>; SIZE_CLASSES]; Task::Free as usize + 1]);

impl Costs {
    fn class(work: Work) -> usize {
        (work.1.max(1).ilog2() as usize / 2).min(SIZE_CLASSES - 1)
    }

    /// A size class that has not been measured uses the nearest class that has.
    fn factor(&self, work: Work) -> f64 {
        let seen = self.0[work.0 as usize].iter().enumerate().filter_map(|(class, factor)| Some((class, (*factor)?)));
        seen.min_by_key(|(class, _)| class.abs_diff(Self::class(work))).map_or(1.0, |(_, factor)| factor)
    }

    pub(crate) fn estimate(&self, work: Work) -> f64 {
        work.guess() * self.factor(work)
    }

    /// The ratio rises faster than it falls. One step can at most double it, since the thread may have been preempted.
    pub(crate) fn learn(&mut self, work: Work, took: f64) {
        let factor = self.factor(work);
        let seen = (took / work.guess()).clamp(0.25, factor * 5.0);
        let learnt = factor + (seen - factor) * if seen > factor { 0.25 } else { 0.1 };
        self.0[work.0 as usize][Self::class(work)] = Some(learnt);
    }
}
