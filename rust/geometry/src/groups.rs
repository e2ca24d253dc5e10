//! Union-find, and the connected parts of a mesh.

/// Disjoint sets of indices.
pub struct Links(Vec<usize>);

impl Links {
    /// `count` sets of one index each.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The lowest index in the set that holds `thing`.
    #[inline]
    pub fn root(&mut self, mut thing: usize) -> usize {
        while self.0[thing] != thing {
            self.0[thing] = self.0[self.0[thing]];
            thing = self.0[thing];
        }
        thing
    }

    /// Merges the sets of `a` and `b`.
    #[inline]
    pub fn link(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

fn linked(points: usize, triangles: impl Iterator<Item = [usize; 3]>) -> Links {
    let mut links = Links::new(points);
    for [a, b, c] in triangles {
        links.link(a, b);
        links.link(a, c);
    }
    links
}

/// Whether `triangles` are in no more than one part.
pub fn is_connected(points: usize, triangles: impl Iterator<Item = [usize; 3]> + Clone) -> bool {
    let mut links = linked(points, triangles.clone());
    let mut roots = triangles.map(|[a, ..]| links.root(a));
    roots.next().is_none_or(|first| roots.all(|root| root == first))
}

/// The indices into `triangles` of each connected part, in order of first triangle.
pub fn connected(points: usize, triangles: impl Iterator<Item = [usize; 3]> + Clone) -> Vec<Vec<usize>> {
    let mut links = linked(points, triangles.clone());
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
