//! Packs a cell's pieces into MultiMesh buffers: one batch for each variant and level.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use strewn_geometry::{Aabb, Finish, LazyPiece, Mesh};

use super::swap::{end_distance, spans};
use super::{Lens, Part, Span};
use crate::place::{Candidate, Choice, Field, Placed};
use crate::stream::{Built, Cancel, Cell, Follows, Footing, Rings, TrackSpec};

/// Three rows of a transform, a colour, and the shader's near, far, end and stain.
pub const FLOATS_PER_INSTANCE: usize = 20;
/// The most instances in one batch. In memory that is new to the process, twice as many took 1.9 ms to stand up.
pub const MAX_BATCH: usize = 1024;

/// Within this many metres, no quality setting hides a blocking piece.
const ALWAYS_SEEN: f32 = 100.0;

/// Instances of one level of one variant.
#[derive(Clone)]
pub struct Batch {
    /// Where it belongs.
    pub cell: Cell,
    /// The variant.
    pub piece: Arc<LazyPiece>,
    /// Which of its levels.
    pub level: usize,
    /// What the instances are relative to, so that they keep their precision far from the world's origin.
    pub origin: DVec3,
    /// How many instances there are.
    pub count: usize,
    /// The instances, padded with zeros to one of a few sizes so that a pool can reuse the MultiMesh.
    pub buffer: Vec<f32>,
    /// Holds every vertex of every instance.
    pub bounds: Aabb,
    /// The eye's distances from the centre of `bounds`, in world metres, outside which no instance shows.
    pub visible: [f32; 2],
    /// Whether it is seen, casts shadows, or both.
    pub role: Role,
}

/// What a batch is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The eye and shadows.
    Both,
    /// The eye alone.
    Seen,
    /// Shadows alone: those of its own level, and of any that leave theirs to it.
    Shadow,
}

impl Batch {
    /// What each instance shows.
    pub fn mesh(&self) -> &Mesh {
        &self.piece.get().levels[self.level].mesh
    }

    /// How many instances the buffer has room for.
    pub fn capacity(&self) -> usize {
        self.buffer.len() / FLOATS_PER_INSTANCE
    }
}

/// The next of 8, 12, 16, 24, 32 and so on.
fn capacity_for(count: usize) -> usize {
    let power = count.max(8).next_power_of_two();
    if power > 8 && count <= power / 4 * 3 { power / 4 * 3 } else { power }
}

struct Instance {
    transform: Affine3A,
    tint: Vec3,
    stain: f32,
    span: Span,
}

/// One layer as it is drawn.
struct Drawing {
    field: Arc<Field>,
    layer: usize,
    rings: Rings,
    lens: Lens,
}

/// A track for each layer of `field` that is drawn.
pub fn layer_tracks(field: &Arc<Field>, rings: &Rings, lens: Lens) -> Vec<TrackSpec<Part>> {
    let drawn = field.layers().enumerate().filter(|(_, layer)| layer.view.distance > 0.0);
    drawn
        .map(|(index, layer)| {
            let whole = rings.up_to(layer.view.distance.into());
            let rings = whole.up_to((whole.reach() * f64::from(lens.range_share())).max(ALWAYS_SEEN.into()));
            let drawing = Drawing { field: field.clone(), layer: index, rings: whole, lens };
            TrackSpec {
                key: layer.key.into(),
                follows: Follows::Eye,
                rings,
                // The shader measures to pivots, which are inside the cell.
                overhang: 0.0,
                extent: field.terrain().extent(),
                footing: Some(Footing { terrain: field.terrain().clone(), margin: field.margin(index), share: 0.0 }),
                build: Arc::new(move |cell, cancel| drawing.build(cell, cancel)),
            }
        })
        .collect()
}

impl Drawing {
    fn end(&self, candidate: &Candidate) -> f32 {
        let limit = self.field.rule(candidate).view_distance.unwrap_or(f32::INFINITY).min(self.rings.reach() as f32);
        let full = end_distance(candidate, &self.field.layer(self.layer).view, limit);
        let end = full * self.lens.range_share();
        if candidate.radii.block > 0.0 {
            // What blocks stays in sight for as far as it is likely to be solid.
            return end.max(ALWAYS_SEEN.min(full));
        }
        let is_thinned =
            candidate.id.address().is_some() && candidate.choose(Choice::Quality).unit() >= self.lens.quality;
        if is_thinned { 0.0 } else { end }
    }

    fn build(&self, cell: Cell, cancel: &Cancel) -> Built<Part> {
        let view = &self.field.layer(self.layer).view;
        let (rect, inner) = (self.rings.rect(cell), self.rings.inner(cell.ring) as f32);
        let origin = DVec3::new(rect.min.x, 0.0, rect.min.y);
        let variants =
            if view.far_variants > 0 && inner >= view.thin_distance { view.far_variants } else { usize::MAX };
        let pieces = self.field.place(self.layer, rect, cancel, |candidate| self.end(candidate) > inner);

        // Keyed by the piece's address, so that rules which share a variant share its batches.
        let mut groups = BTreeMap::new();
        for placed in &pieces {
            // At stage 3, another variant may have another form and colour. A planted piece cannot be seated anew.
            let variant = placed.candidate.variant
                % if placed.meat < 3.0 && placed.candidate.id.address().is_some() { variants } else { usize::MAX };
            let understudy =
                (variant != placed.candidate.variant).then(|| self.field.seat(placed.candidate.as_variant(variant)));
            let Placed { candidate, origin: pivot, basis, tint, meat } = understudy.flatten().unwrap_or(*placed);
            // Growths cannot be seen past the first ring, so stage 2 costs no batches there.
            let piece = self.field.piece(&candidate).with_meat(if cell.ring > 0 && meat < 3.0 { 0.0 } else { meat });
            let (built, transform) = (piece.get(), Affine3A::from_mat3_translation(basis, (pivot - origin).as_vec3()));
            let mut add = |level, role, span| {
                let group = groups.entry((Arc::as_ptr(piece), level, role)).or_insert((piece, Vec::new()));
                group.1.push(Instance { transform, tint, stain: meat.min(1.0), span });
            };
            if swaps_by_cell(piece) {
                let (whole, roles) = (Span::whole(self.end(&candidate), self.lens), [Role::Seen, Role::Both]);
                (0..built.levels.len()).for_each(|level| add(level, roles[usize::from(view.shadows)], whole));
                continue;
            }
            // The level that casts for those so far, and all of their spans.
            let mut casting: Option<(usize, Span)> = None;
            spans(&candidate, &built.levels, self.lens, [inner, self.end(&candidate)], |level, span| {
                let both = view.shadows && built.casts_alone(level);
                add(level, if both { Role::Both } else { Role::Seen }, span);
                let caster = built.levels[level].shadow.filter(|_| view.shadows && !both);
                casting
                    .take_if(|(last, _)| Some(*last) != caster)
                    .into_iter()
                    .for_each(|(last, span)| add(last, Role::Shadow, span));
                casting = caster
                    .map(|caster| (caster, Span { near: casting.map_or(span.near, |(_, all)| all.near), ..span }));
            });
            casting.into_iter().for_each(|(last, span)| add(last, Role::Shadow, span));
        }
        let batches = groups.iter().flat_map(|(&(_, level, role), (piece, instances))| {
            instances.chunks(MAX_BATCH).map(move |instances| {
                let bounds = bounds(piece, instances);
                let mut visible = visible(instances, bounds.centre(), self.lens.node_scale);
                if swaps_by_cell(piece) {
                    // Its levels have the same instances, so their ranges are measured to one point.
                    let slack = bounds.size().length() * 0.25;
                    let reach = |level: usize| {
                        (piece.get().levels[level].reach * self.lens.detail + slack) * self.lens.node_scale
                    };
                    visible =
                        [level.checked_sub(1).map_or(0.0, reach), reach(level)].map(|range| range.min(visible[1]));
                }
                Part::Batch(Batch {
                    cell,
                    piece: Arc::clone(piece),
                    level,
                    origin,
                    count: instances.len(),
                    buffer: pack(instances),
                    bounds,
                    visible,
                    role,
                })
            })
        });
        let batches =
            batches.filter(|part| !matches!(part, Part::Batch(batch) if batch.visible[0] >= batch.visible[1]));
        Built { parts: batches.collect(), pieces: pieces.len() }
    }
}

fn swaps_by_cell(piece: &LazyPiece) -> bool {
    matches!(piece.get().finish, Finish::Given { swaps: false, .. })
}

fn bounds(piece: &LazyPiece, instances: &[Instance]) -> Aabb {
    // A piece shrinks towards its pivot as it eases out.
    let own = piece.footprint.bounds.union(Aabb::around([Vec3::ZERO]));
    instances.iter().fold(Aabb::EMPTY, |all, instance| all.union(own.transformed(&instance.transform))).grown(0.01)
}

fn visible(instances: &[Instance], centre: Vec3, node_scale: f32) -> [f32; 2] {
    let [from, to] = instances.iter().fold([f32::INFINITY, 0.0], |[from, to], Instance { transform, span, .. }| {
        // Half a metre covers the engine's rounding, far from the origin.
        let offset = centre.distance(transform.translation.into()) * node_scale + 0.5;
        [from.min(span.near - offset), to.max(span.far.min(span.end) + offset)]
    });
    [from.max(0.0), to]
}

fn pack(instances: &[Instance]) -> Vec<f32> {
    let length = capacity_for(instances.len()) * FLOATS_PER_INSTANCE;
    let mut buffer = Vec::with_capacity(length);
    for Instance { transform, tint, stain, span } in instances {
        for row in 0..3 {
            buffer.extend(transform.matrix3.row(row).extend(transform.translation[row]).to_array());
        }
        buffer.extend([tint.x, tint.y, tint.z, 1.0, span.near, span.far, span.end, *stain]);
    }
    buffer.resize(length, 0.0);
    buffer
}
