//! Local work must not cost by the state elsewhere. Allocated bytes stand in for time, since they are the same on every run.

use std::sync::Arc;

use glam::{DVec2, dvec2};
use proptest::prelude::*;
use strewn_geometry::Rect;
use strewn_kits::stand_in::Kind;
use strewn_scatter::changes::{Planted, VariantIndex};
use strewn_scatter::maps::{Dab, Paint};
use strewn_scatter::place::{KeepOut, KeepOutIndex, Placer};
use strewn_scatter::spatial_index::SpatialIndex;
use strewn_tests::{only, placer, plain, rule, woodland};

use crate::{around, cases};

/// Asserts that `edit`, on a copy of `state(n)`, allocates at most twice as much with 20 times the state.
fn assert_local<T: Clone>(state: impl Fn(u32) -> T, edit: impl Fn(&T, &mut T)) {
    let [small, large] = [500, 10_000].map(|count| {
        let state = state(count);
        allocation_counter::measure(|| edit(&state, &mut state.clone())).bytes_total
    });
    assert!(large <= small * 2, "{small} bytes became {large}");
}

fn grid(count: u32, spacing: f64) -> impl Iterator<Item = DVec2> {
    (0..count).map(move |index| dvec2((index % 100).into(), (index / 100).into()) * spacing)
}

fn any_rect(reach: f64) -> impl Strategy<Value = Rect> {
    let size = || prop_oneof![Just(0.0), 0.0..20.0, 0.0..reach];
    (-reach..reach, -reach..reach, size(), size())
        .prop_map(|(x, z, w, d)| Rect { min: dvec2(x, z), max: dvec2(x + w, z + d) })
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn the_index_finds_what_a_scan_finds(mut items in prop::collection::vec(any_rect(400.0), 300), query in any_rect(400.0)) {
        items.push(Rect::EVERYWHERE);
        let mut index = SpatialIndex::default();
        (0..).zip(&items).for_each(|(id, &bounds)| index.insert(id, bounds, id));
        (0..).zip(&items).skip(1).step_by(3).for_each(|(id, &bounds)| index.remove(id, bounds));
        let mut found: Vec<u64> = index.touching(query).into_iter().copied().collect();
        found.sort();
        let touches = |bounds: &Rect| bounds.min.cmple(query.max).all() && bounds.max.cmpge(query.min).all();
        let scanned = (0..).zip(&items).filter(|(id, bounds)| id % 3 != 1 && touches(bounds));
        prop_assert_eq!(found, scanned.map(|(id, _)| id).collect::<Vec<u64>>());
    }

    #[test]
    fn a_stroke_among_much_paint_differs_exactly_where_it_was_made(strokes in prop::collection::vec((0..2000_usize, any::<bool>()), 1..20)) {
        let places: Vec<_> = grid(2000, 32.0).map(|at| at + 16.0).collect();
        let mut old = Paint::new(1.0);
        places.iter().step_by(5).for_each(|&at| old.dab(dab(at, Some(1.0))).unwrap());
        let mut new = old.clone();
        strokes.iter().for_each(|&(place, erases)| new.dab(dab(places[place], (!erases).then_some(0.5))).unwrap());
        let differences = new.differences(&old);
        for at in places {
            prop_assert_eq!(differences.iter().any(|rect| rect.contains(at)), new.over(0.0, at) != old.over(0.0, at));
        }
    }
}

fn dab(at: DVec2, value: Option<f32>) -> Dab {
    Dab { at, radius: 2.0, softness: 0.0, strength: 1.0, value }
}

#[test]
fn a_stroke_does_not_cost_by_other_paint() {
    let painted = |count| {
        let mut paint = Paint::new(1.0);
        grid(count, 32.0).for_each(|at| paint.dab(dab(at + 16.0, Some(1.0))).unwrap());
        paint
    };
    assert_local(painted, |old, new| {
        new.dab(dab(dvec2(48.0, 48.0), Some(0.5))).unwrap();
        assert_eq!(new.differences(old).len(), 1);
    });
}

#[test]
fn moving_a_keep_out_does_not_cost_by_the_others() {
    let circle = |at| Arc::new(KeepOut::line(&[at], 3.0));
    let index = |count| KeepOutIndex::from(grid(count, 20.0).map(circle).collect::<Vec<_>>());
    assert_local(index, |_, index| {
        let mut own = Vec::new();
        [5.0, 8.0].into_iter().for_each(|x| _ = index.replace(&mut own, vec![circle(dvec2(x, 0.0))]));
        assert_eq!(index.near(Rect::around(dvec2(4.0, 0.0), 2.0)).count(), 2);
    });
}

#[test]
fn planting_and_removing_do_not_cost_by_earlier_changes() {
    let plant = |world: &mut Placer, at: DVec2| {
        let planted = Planted { origin: [at.x as f32, 0.0, at.y as f32], turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 };
        world.plant(VariantIndex { layer: 0, rule: 0, variant: 0 }, planted).unwrap()
    };
    let planted = |count| {
        let mut world = placer(&woodland(), &plain(), 1, 1.0);
        grid(count, 2.0).for_each(|at| _ = plant(&mut world, at));
        world
    };
    assert_local(planted, |_, world| _ = plant(world, DVec2::ONE));

    let felled = |count| {
        let mut world = placer(&only(2.0, vec![rule(1, Kind::Clutter, 1.0)]), &plain(), 1, 1.0);
        let mut ids = around(&world, DVec2::ZERO, 130.0).into_iter().map(|piece| piece.candidate.id);
        let first = ids.next().unwrap();
        assert_eq!(ids.take(count as usize).filter_map(|id| world.remove(id)).count(), count as usize);
        (world, first)
    };
    assert_local(felled, |_, (world, id)| assert!(world.remove(*id).is_some()));
}

#[test]
fn a_query_in_many_blocks_is_complete_and_in_order() {
    let (world, rect) = (placer(&woodland(), &plain(), 1, 4.0), Rect::around(dvec2(3.0, 7.0), 220.0));
    let whole = (0..4).flat_map(|layer| world.place(layer, rect, &Default::default(), |_| true));
    assert!(world.query(rect, |_| true).unwrap() == whole.collect::<Vec<_>>());
}

#[test]
fn a_query_with_too_many_pieces_is_refused_soon_after_the_limit() {
    let world = placer(&only(0.25, vec![rule(1, Kind::Clutter, 1.0)]), &plain(), 1, 1.0);
    let refusal = world.query(Rect::around(DVec2::ZERO, 350.0), |_| true).unwrap_err().to_string();
    let count: usize = refusal.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!(refusal.contains("pieces") && (1_000_000..1_140_000).contains(&count), "{refusal}");
}
