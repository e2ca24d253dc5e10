//! What a worker spends on a cell. Run with `cargo bench -p strewn-benches`.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, Throughput};
use glam::DVec2;
use strewn_geometry::Rect;
use strewn_scatter::parts::{Lens, layer_tracks};
use strewn_scatter::stream::{Cancel, Cell};
use strewn_scatter::terrain::Island;
use strewn_tests::{field, hills, rings, woodland};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let field = Arc::new(field(&woodland(), &hills(1, 20.0), 1, 1.0));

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
    let trees = layer_tracks(&field, &rings(), Lens::PLAIN).swap_remove(1);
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
