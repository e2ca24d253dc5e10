//! Turns a cell into one or a few blocks of stone: cut to the surface, inset and bevelled.

use glam::DVec3;
use rustc_hash::FxHashMap;
use strewn_geometry::solids::bearing;
use strewn_geometry::{Convex, Hash, Plane, Random};

use super::Pattern;
use super::field::{Field, crossing};
use super::joints::{Cell, Grain};

/// The most faces that rays give a block.
const MOST_FACES: usize = 16;
/// The most blocks in a cell. A block is convex, so a cell needs several where the body is concave.
const MOST_BLOCKS: usize = 4;
/// The distance field is sampled at this many points along each axis of a cell.
const SAMPLES: usize = 5;

/// The distance field by the bits of a place. A cut leaves most of a block's corners where they were.
type FieldCache = FxHashMap<[u64; 3], f64>;

pub struct BlockCutter<'a> {
    pub field: &'a Field,
    pub grain: &'a Grain,
    pub hash: Hash,
    /// The size of the whole piece.
    pub size: DVec3,
    pub weathering: f64,
    pub ledges: f64,
    pub worn: f64,
    /// Whether columns keep their own sides, and are only cut across.
    pub whole_columns: bool,
}

impl BlockCutter<'_> {
    /// None if too little of the cell is in the body.
    pub fn blocks(&self, number: usize, cell: &Cell) -> Vec<Convex> {
        let mut random = Random::new(self.hash.with(number as u64));
        // In a worn body most cells are inset with the rest of their rib, and most ribs are flush.
        let dice = if f64::from(random.between(0.0, 1.0)) < self.worn * 0.85 {
            cell.rib
        } else {
            self.hash.at(number as i32, 1)
        };
        let stands_out = f64::from(dice.with(2).unit()) >= self.worn * 0.6;
        let own = if stands_out { f64::from(dice.with(3).between(self.worn as f32 * 0.3, 1.0)) } else { 0.0 };
        // A block on top that stood out further than those under it would look like a lid.
        let height = cell.space.span(DVec3::Y).0 / self.size.y;
        let own = if height > 0.3 && self.worn < 1.0 && !self.whole_columns { own.midpoint(1.0) } else { own };
        // Hard and soft beds take turns, or half the ledges would be too slight to see.
        let softness = f64::from(self.hash.at(cell.bed as i32, 2).between(0.3, 1.0)) * (cell.bed % 2) as f64;
        let (own_share, bed_share) = match self.grain.pattern {
            Pattern::Layers => (0.55 - 0.3 * self.worn, 0.7),
            _ => (1.0 - 0.5 * self.worn, 0.5 * self.worn),
        };
        // A worn bed is eaten back on one side only, for a ledge all round looks like a mason's moulding.
        let weather = bearing(self.hash.at(cell.bed as i32, 3).unit()).as_dvec3();
        let inset = |normal: DVec3| {
            own * own_share + softness * bed_share * (1.0 - self.worn + self.worn * normal.dot(weather).max(0.0))
        };
        let tilt = Random::new(dice).offset(0.1).as_dvec3()
            * self.ledges
            * own
            * (self.size.min_element() * 2.0 / self.size).min(DVec3::ONE);

        // A narrow cell that was set far in would be a slot.
        let deepest = cell.space.thickness() * 0.45 / self.worn.max(0.4);
        let (mut blocks, mut samples) = (Vec::new(), self.samples(&cell.space));
        let mut known = FieldCache::default();
        while blocks.len() < MOST_BLOCKS
            && let Some(&(heart, distance)) = samples.iter().min_by(|a, b| a.1.total_cmp(&b.1))
            && distance < -self.scale(self.field.normal(heart)) * if blocks.is_empty() { 0.05 } else { 0.14 }
        {
            let mut block = cell.space.clone();
            let mut faces = if self.whole_columns { self.ends(&block, heart, &mut random) } else { Vec::new() };
            faces.iter().for_each(|&end| block.cut(end));
            while faces.len() < MOST_FACES
                && let Some(face) = self.next_face(&block, heart, &samples, &mut known)
            {
                block.cut(face);
                faces.push(face);
            }
            let reach = if self.whole_columns { self.scale(self.grain.bed) } else { 0.0 };
            samples.retain(|&(at, distance)| distance > 0.0 || faces.iter().any(|face| face.height(at) > reach));
            for face in &mut faces {
                let depth = (self.scale(face.normal) * 0.3 * self.ledges * inset(face.normal))
                    .min(-face.height(heart) * (0.95 - 0.35 * self.worn))
                    .min(deepest);
                *face = Plane::through(heart - face.normal * (face.height(heart) + depth), face.normal + tilt);
                block.cut(*face);
            }
            // A thin scale on the outside would stand up like a fin. Without it, the joint behind is the face.
            let thinnest =
                self.grain.cell().min_element().min(self.size.min_element() * 0.7) * (0.45 - 0.2 * self.worn);
            let (low, high) = block.span(self.field.normal(heart));
            if block.is_empty()
                || (!self.whole_columns
                    && distance > -thinnest * 0.75
                    && block.thickness() < thinnest
                    && high - low < thinnest * 2.0)
            {
                continue;
            }
            if f64::from(random.between(0.0, 1.0)) >= self.worn {
                self.wear(&mut block, &faces, heart, &mut random);
            }
            blocks.push(block);
        }
        blocks.retain(|block| !block.is_empty());
        blocks
    }

    /// The length against which steps and flaws facing `normal` are measured.
    fn scale(&self, normal: DVec3) -> f64 {
        let cell = self.grain.cell();
        (cell.x.min(cell.z) * 0.6 + cell.min_element() * 0.4).min((self.size * normal).length() * 0.45)
    }

    /// Points spread through the cell, and the distance field at each.
    fn samples(&self, space: &Convex) -> Vec<(DVec3, f64)> {
        let (middle, share) = (space.middle(), |step: usize, count: usize| (step as f64 + 0.5) / count as f64);
        let places: Vec<DVec3> = if self.whole_columns {
            let ((low, high), count) = (space.span(self.grain.bed), SAMPLES * 4);
            (0..count)
                .map(|step| {
                    middle + self.grain.bed * (low + (high - low) * share(step, count) - middle.dot(self.grain.bed))
                })
                .collect()
        } else {
            let bounds = space.bounds();
            let grid = (0..SAMPLES.pow(3))
                .map(|index| [1, SAMPLES, SAMPLES * SAMPLES].map(|stride| share(index / stride % SAMPLES, SAMPLES)));
            let grid = grid.map(|shares| bounds.min.as_dvec3() + bounds.size().as_dvec3() * DVec3::from(shares));
            grid.chain(space.corners().map(|corner| middle.lerp(corner, 0.75))).collect()
        };
        places.into_iter().filter(|&at| space.contains(at)).map(|at| (at, self.field.distance(at))).collect()
    }

    /// The planes across a column where its axis leaves the body.
    fn ends(&self, column: &Convex, heart: DVec3, random: &mut Random) -> Vec<Plane> {
        let end = |way: DVec3| {
            let far = heart + way * (column.span(way).1 - heart.dot(way));
            let hit = Some(crossing(|at| self.field.distance(at), heart, far))
                .filter(|&hit| self.field.distance(hit) > 0.0)?;
            let slip = (f64::from(random.between(-0.7, 0.7)) * self.scale(way)).max(-0.7 * hit.distance(heart));
            Some(Plane::through(hit + way * slip, way + self.field.normal(hit) * 0.12 + random.offset(0.14).as_dvec3()))
        };
        [self.grain.bed, -self.grain.bed].into_iter().filter_map(end).collect()
    }

    /// Shoots a ray at the part of `block` that stands furthest out of the body, if that is too far, and returns the
    /// plane that it hits.
    fn next_face(
        &self,
        block: &Convex,
        heart: DVec3,
        samples: &[(DVec3, f64)],
        known: &mut FieldCache,
    ) -> Option<Plane> {
        let edges = block.edges().map(|([from, to], _)| from.midpoint(to));
        let within = samples.iter().copied().filter(|&(at, distance)| distance > 0.0 && block.contains(at));
        let mut distance =
            |at: DVec3| *known.entry(at.to_array().map(f64::to_bits)).or_insert_with(|| self.field.distance(at));
        let scored = block.corners().chain(edges).map(|at| (at, distance(at))).chain(within);
        let (proud, distance) = scored.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, distance)| *distance > 0.0)?;
        let hit = crossing(|at| self.field.distance(at), heart, proud);
        let normal = self.field.normal(hit);
        let slack =
            if self.whole_columns { 1.5 - self.worn } else { (0.2 - 0.13 * self.weathering) * (1.0 - 0.7 * self.worn) };
        if distance < slack * self.scale(normal) {
            return None;
        }
        // Stone breaks along its own planes where one is near enough, the more so the fresher it is.
        let least_cosine = 0.86 + 0.12 * self.weathering + 0.14 * self.worn;
        let own = self.grain.planes().into_iter().map(|own| own * own.dot(normal).signum());
        let own = own
            .filter(|own| own.dot(normal) > least_cosine && (hit.y > 0.0 || !self.field.has_skirt()))
            .map(|own| Plane::through(hit, own));
        let mut faces = own.chain([Plane::through(hit, normal), Plane::through(hit, proud - heart)]);
        faces.find(|face| face.height(proud) > distance * 0.3 && face.height(heart) < 0.0)
    }

    /// Bevels the block's sharp outer edges, which opens the joints between blocks.
    fn wear(&self, block: &mut Convex, faces: &[Plane], heart: DVec3, random: &mut Random) {
        let shallow =
            |&end: &DVec3| !self.whole_columns && self.field.distance(end) > -0.2 * self.grain.cell().min_element();
        let exposed = |(ends, planes): &([DVec3; 2], [Plane; 2])| {
            planes.iter().any(|plane| faces.contains(plane)) || ends.iter().all(shallow)
        };
        let edges: Vec<_> = block.edges().filter(exposed).collect();
        for ([from, to], [a, b]) in edges {
            let normal = (a.normal * f64::from(random.between(0.6, 1.4)) + b.normal).normalize_or(a.normal);
            let scale = self.scale(normal).min(self.grain.cell().min_element());
            let depths = [(); 2].map(|()| scale * self.weathering * f64::from(random.between(0.0, 0.17)));
            let depth = depths[0].midpoint(depths[1]);
            let sharp = a.normal.dot(b.normal) < 0.6 && from.distance(to) > scale * 0.35;
            if sharp && depth > scale * 0.02 && (from.y.max(to.y) > 0.0 || !self.field.has_skirt()) {
                let lean = (to - from) * (depths[1] - depths[0]) / from.distance_squared(to);
                let bevel = Plane::through(from.midpoint(to) - normal * depth, normal + lean);
                if bevel.height(heart) < 0.0 {
                    block.cut(bevel);
                }
            }
        }
    }
}
