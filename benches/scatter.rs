//! What a worker spends on a cell. Run with `cargo bench -p strewn-benches`.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, Throughput};
use glam::{DVec2, UVec2};
use strewn_geometry::{Footprint, Hash, LazyPiece, Noise, Piece, Recipe, Rect};
use strewn_kits::stand_in::Kind;
use strewn_runtime::Cancel;
use strewn_scatter::parts::layer_tracks;
use strewn_scatter::rules::{Band, Patch, Rule, Rules};
use strewn_scatter::stream::Cell;
use strewn_scatter::terrain::Island;
use strewn_tests::{ground, hills, layer, placer, rings, rule, stand_ins, woodland};

/// Three layers of three variants, by height, slope and patch, which fill about a quarter of their sites. Unless it is
/// `spaced`, no piece keeps any ground clear.
fn plain_rules(spaced: bool) -> Rules {
    let layers = [(6.0, Kind::Tree), (3.0, Kind::Shrub), (1.5, Kind::Clutter)].into_iter().zip(1..);
    let layers = layers.map(|((spacing, kind), key)| {
        let variants = (0..3).map(|_| {
            let own = stand_ins(kind)[0].footprint;
            LazyPiece::new(Bare(if spaced { own } else { Footprint { clear_radius: 0.0, block_radius: 0.0, ..own } }))
        });
        let only = Rule {
            variants: variants.collect(),
            height: Band { min: -25.0, max: 25.0, softness: 8.0 },
            slope: Band { max: 40.0, softness: 15.0, ..Band::ANY },
            patch: Some(Patch { seed: 1, size: 50.0, cover: 0.55, softness: 0.8, inverted: false }),
            tilt_degrees: 0.0,
            ..rule(1, kind, 0.48)
        };
        layer(key, "", spacing, 100.0, vec![only])
    });
    Rules { gap: 2.4, layers: layers.collect() }
}

/// A footprint that is never built.
struct Bare(Footprint);

impl Recipe for Bare {
    fn footprint(&self) -> Footprint {
        self.0
    }

    fn build(&self) -> Piece {
        unreachable!("placement reads only the footprint")
    }
}

/// A square kilometre in cells of 64 m, on ground with a sample every 2 m.
fn square_kilometre(criterion: &mut Criterion) {
    let noise = Noise::new(Hash::new(1));
    let terrain = ground(DVec2::splat(1088.0), UVec2::splat(545), None, |at| 25.0 * noise.fractal(at / 250.0, 3));
    let mut group = criterion.benchmark_group("place a square kilometre");
    for (title, spaced) in [("unspaced", false), ("spaced", true)] {
        let field = placer(&plain_rules(spaced), &terrain, 1, 1.0);
        let cells = (0..256)
            .map(|cell| Rect::around(DVec2::new(f64::from(cell % 16), f64::from(cell / 16)) * 64.0 - 480.0, 32.0));
        let place = || -> usize {
            let layers = |rect| (0..3).map(move |layer| (layer, rect));
            cells
                .clone()
                .flat_map(layers)
                .map(|(layer, rect)| field.place(layer, rect, &Cancel::default(), |_| true).len())
                .sum()
        };
        group.throughput(Throughput::Elements(
            field.layers().map(|layer| (1024.0 / layer.spacing) as u64).map(|n| n * n).sum(),
        ));
        group.bench_function(format!("{title}, {} pieces", place()), |bencher| bencher.iter(place));
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    square_kilometre(&mut criterion);
    let field = Arc::new(placer(&woodland(), &hills(1, 20.0), 1, 1.0));

    let mut group = criterion.benchmark_group("place 256 m square");
    for (index, layer) in field.layers().enumerate() {
        group.throughput(Throughput::Elements((256.0 / layer.spacing * (256.0 / layer.spacing)) as u64));
        let rect = Rect::around(DVec2::ZERO, 128.0);
        group.bench_function(&layer.name, |bencher| {
            bencher.iter(|| field.place(index, rect, &Cancel::default(), |_| true))
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("build a cell of trees");
    let trees = layer_tracks(&field, &rings(), 1.0, None, false).swap_remove(1);
    for ring in 0..=trees.rings.last() {
        let cell = Cell { ring, x: 0, z: 0 };
        group
            .bench_function(format!("ring {ring}"), |bencher| bencher.iter(|| (trees.build)(cell, &Cancel::default())));
    }
    group.finish();

    criterion.bench_function("first read of a 256 m island tile", |bencher| {
        bencher.iter(|| Island::default().into_terrain().height(black_box(DVec2::new(-1500.0, -1500.0))));
    });
    let bytes = strewn_tests::felled(100_000).changes().to_bytes();
    criterion.bench_function(&format!("load 100,000 removals of {} bytes", bytes.len()), |bencher| {
        bencher.iter(|| strewn_scatter::changes::Changes::from_bytes(black_box(&bytes)));
    });
    criterion.final_summary();
}
