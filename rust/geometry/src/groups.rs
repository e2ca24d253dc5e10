//! Sorts things into groups that are linked to each other (union-find).

/// Which of some numbered things have been linked, directly or not.
pub struct Links(Vec<usize>);

impl Links {
    /// That many, with no links.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The lowest number in the group of `thing`.
    pub fn root(&mut self, mut thing: usize) -> usize {
        while self.0[thing] != thing {
            self.0[thing] = self.0[self.0[thing]];
            thing = self.0[thing];
        }
        thing
    }

    /// Joins their groups.
    pub fn link(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// The places in `triangles` of each set that shares corners, in order of first triangle.
pub fn connected(points: usize, triangles: impl Iterator<Item = [usize; 3]> + Clone) -> Vec<Vec<usize>> {
    let mut links = Links::new(points);
    for [a, b, c] in triangles.clone() {
        links.link(a, b);
        links.link(a, c);
    }
    let (mut groups, mut places) = (Vec::new(), vec![None; points]);
    for (index, [a, ..]) in triangles.enumerate() {
        let place = *places[links.root(a)].get_or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(index);
    }
    groups
}
