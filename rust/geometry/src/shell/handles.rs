//! Removes a handle (a through-hole) from a shell that is being simplified, once the handle has shrunk to a loop of three
//! edges.
//!
//! The shell is cut along the loop and both sides are capped, which plugs a small hole or breaks a thin bridge.

use glam::DVec3;

use super::Simplifier;

impl Simplifier<'_> {
    /// Cuts a handle whose loop includes this edge, if there is one. The shell stays in one part.
    pub(super) fn cut_handle(&mut self, [a, b]: [u32; 2]) {
        let shared: Vec<u32> = self.ring(a).filter(|&near| self.ring(b).any(|other| other == near)).collect();
        let is_face = |c: u32| {
            self.fans[c as usize]
                .iter()
                .any(|&index| [a, b].iter().all(|end| self.shell.triangles[index].contains(end)))
        };
        let Some(c) = shared.into_iter().find(|&c| !is_face(c)) else { return };

        let (mut shell, ring) = (self.shell.clone(), [a, b, c]);
        let first = shell.points.len() as u32;
        let mut moved = Vec::new();
        for (place, point) in ring.into_iter().enumerate() {
            // Round the point from the loop's next edge to its last, which is the loop's left side.
            let (fan, last) = (&self.fans[point as usize], ring[(place + 2) % 3]);
            let after = |from: u32| fan.iter().copied().find(|&index| self.turned(index, point)[1] == from);
            let next = |&index: &usize| Some(self.turned(index, point)[2]).filter(|&to| to != last).and_then(after);
            let left: Vec<usize> = std::iter::successors(after(ring[(place + 1) % 3]), next).take(fan.len()).collect();
            for &index in &left {
                shell.triangles[index] =
                    shell.triangles[index].map(|old| if old == point { first + place as u32 } else { old });
            }
            // The two sides are moved apart, or they would still share their corners.
            let at = shell.points[point as usize];
            let [kept, copy] = [false, true].map(|side| {
                let faces = fan.iter().filter(|index| left.contains(index) == side);
                let pull: DVec3 =
                    faces.map(|&index| (self.face(index).iter().sum::<DVec3>() / 3.0 - at).normalize_or_zero()).sum();
                at + pull.normalize_or_zero() * self.sliver
            });
            shell.points[point as usize] = kept;
            shell.points.push(copy);
            moved.extend(fan.iter().copied());
        }
        moved.extend([shell.triangles.len(), shell.triangles.len() + 1]);
        shell.triangles.extend([ring, [first + 2, first + 1, first]]);

        let alive = |index: &usize| self.alive.get(*index).is_none_or(|&alive| alive);
        let living =
            (0..shell.triangles.len()).filter(alive).map(|index| shell.triangles[index].map(|point| point as usize));
        let allowed = moved
            .iter()
            .all(|&index| (self.rules.allows)(shell.triangles[index].map(|point| shell.points[point as usize])));
        if !allowed || !crate::groups::is_connected(shell.points.len(), living) {
            return;
        }
        self.fans = shell.fans();
        self.fans.iter_mut().for_each(|fan| fan.retain(alive));
        for point in ring.map(|point| point as usize) {
            self.quadrics.push(self.quadrics[point]);
            self.ages.push(0);
            self.ages[point] += 1;
        }
        self.alive.extend([true; 2]);
        (self.shell, self.count, self.handles) = (shell, self.count + 2, self.handles - 1);
    }
}
