//! Shares one frame budget among all nodes, by round robin.
//!
//! Every awake client has a turn in every frame, but the first busy client may use up the budget. So that client goes last in
//! the next frame. Clients are grouped by class, and the groups rotate in the same way. So a thousand single pieces
//! together get the same share as one scatter.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A client's place in the order, and its key.
type Turn<K> = (u64, K);

/// The frame's budget in microseconds while no client states one.
const DEFAULT_BUDGET: f64 = 1500.0;

/// Why a client that has no step to run still needs turns now and then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Postponed {
    /// It waits for a worker, or for room in the budget.
    Busy,
    /// It is idle, but polls for a change that nothing signals.
    Polling,
    /// It is idle, but polls the cameras. It has its own queue, so that thousands of others that poll do not delay it.
    FollowingCameras,
}

/// The most [`Postponed`] clients of each kind that are woken in a frame.
const WOKEN_IN_A_FRAME: [usize; 3] = [32, 4, 32];
/// Within that limit, a client that follows the cameras has a turn once in this many frames.
const CAMERA_POLL_FRAMES: usize = 8;

struct Client<G, T> {
    /// Whether it is in each queue of postponed clients.
    is_postponed: [bool; 3],
    group: G,
    /// Its place in its group's order. Less is sooner.
    place: u64,
    data: T,
}

/// Clients with keys `K`, in groups `G`. Each holds a `T`, such as the function that runs its turn.
pub struct Scheduler<K, G, T> {
    clients: BTreeMap<K, Client<G, T>>,
    /// Each group's awake clients, by place. The groups are in order.
    groups: Vec<(G, BTreeSet<(u64, K)>)>,
    budgets: BTreeMap<K, f64>,
    places: u64,
    postponed: [VecDeque<K>; 3],
    /// The groups in which a client has run a step in this frame.
    served: Vec<G>,
}

impl<K: Copy + Ord, G: Copy + Eq, T> Default for Scheduler<K, G, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Copy + Ord, G: Copy + Eq, T> Scheduler<K, G, T> {
    /// With no clients.
    pub const fn new() -> Self {
        Self {
            clients: BTreeMap::new(),
            groups: Vec::new(),
            budgets: BTreeMap::new(),
            places: 0,
            postponed: [const { VecDeque::new() }; 3],
            served: Vec::new(),
        }
    }

    /// Adds an awake client, in place of any with the same `key`.
    pub fn add(&mut self, key: K, group: G, data: T) {
        self.sleep(key);
        if self.groups.iter().all(|(known, _)| *known != group) {
            self.groups.push((group, BTreeSet::new()));
        }
        self.places += 1;
        self.clients.insert(key, Client { is_postponed: [false; 3], group, place: self.places, data });
        self.wake(key);
    }

    /// Removes a client and its budget.
    pub fn remove(&mut self, key: K) {
        self.sleep(key);
        self.clients.remove(&key);
        self.budgets.remove(&key);
    }

    fn awake_set(&mut self, key: K) -> Option<(&mut BTreeSet<Turn<K>>, Turn<K>)> {
        let client = self.clients.get(&key)?;
        let (_, awake) = self.groups.iter_mut().find(|(group, _)| *group == client.group)?;
        Some((awake, (client.place, key)))
    }

    /// Stops a client's turns until [`Self::wake`]. A sleeping client costs nothing in a frame.
    pub fn sleep(&mut self, key: K) {
        self.awake_set(key).map(|(awake, entry)| awake.remove(&entry));
    }

    /// Gives a client turns again, from the next frame.
    pub fn wake(&mut self, key: K) {
        self.awake_set(key).map(|(awake, entry)| awake.insert(entry));
    }

    /// Puts a client to sleep until its turn in a queue comes, or until [`Self::wake`]. A few clients still have a turn in every
    /// frame, and thousands cost no more than a few.
    pub fn postpone(&mut self, key: K, reason: Postponed) {
        self.sleep(key);
        if let Some(client) = self.clients.get_mut(&key)
            && !std::mem::replace(&mut client.is_postponed[reason as usize], true)
        {
            self.postponed[reason as usize].push_back(key);
        }
    }

    /// Limits what a client spends in a frame, in microseconds.
    pub fn set_budget(&mut self, key: K, budget: f64) {
        if self.clients.contains_key(&key) {
            self.budgets.insert(key, budget);
        }
    }

    /// Starts a frame. It fills `order` with the awake clients, and returns the budget of the whole frame: the largest that
    /// any client has set.
    pub fn begin_frame(&mut self, order: &mut Vec<K>) -> f64 {
        if let Some(first) = self.served.first().and_then(|first| self.groups.iter().position(|own| own.0 == *first)) {
            self.groups[first..].rotate_left(1);
        }
        self.served.clear();
        let (mut counts, cameras) = (WOKEN_IN_A_FRAME, Postponed::FollowingCameras as usize);
        counts[cameras] = counts[cameras].min(self.postponed[cameras].len().div_ceil(CAMERA_POLL_FRAMES));
        for (queue, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let Some(key) = self.postponed[queue].pop_front() else { break };
                self.clients.entry(key).and_modify(|client| client.is_postponed[queue] = false);
                self.wake(key);
            }
        }
        order.clear();
        order.extend(self.groups.iter().flat_map(|(_, awake)| awake).map(|&(_, key)| key));
        self.budgets.values().copied().reduce(f64::max).unwrap_or(DEFAULT_BUDGET)
    }

    /// A client's data and its own budget, unless it has been removed.
    pub fn turn_of(&self, key: K) -> Option<(&T, f64)> {
        Some((&self.clients.get(&key)?.data, self.budgets.get(&key).copied().unwrap_or(f64::INFINITY)))
    }

    /// Notes that a client has run a step in this frame.
    pub fn note_served(&mut self, key: K) {
        let Some(group) = self.clients.get(&key).map(|client| client.group) else { return };
        if self.served.contains(&group) {
            return;
        }
        self.served.push(group);
        let was_awake = self.awake_set(key).is_some_and(|(awake, entry)| awake.remove(&entry));
        self.places += 1;
        self.clients.entry(key).and_modify(|client| client.place = self.places);
        if was_awake {
            self.wake(key);
        }
    }
}
