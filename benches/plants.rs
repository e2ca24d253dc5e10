//! What one thread spends on a plant. Run with `cargo bench -p strewn-benches --bench plants`.

use std::time::Duration;

use criterion::Criterion;
use strewn_geometry::Recipe;
use strewn_kits::plant::picture::Picture;
use strewn_kits::plant::shipped;
use strewn_tests::plant;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(2));
    criterion = criterion.warm_up_time(Duration::from_millis(400)).configure_from_args();
    criterion.bench_function("the picture, with its mips", |bencher| bencher.iter(|| Picture::unshared().image().size));
    for (name, _) in shipped() {
        let mut seeds = (0..10).cycle();
        criterion.bench_function(&format!("four levels with occlusion/{name}"), |bencher| {
            bencher.iter(|| seeds.next().map(|seed| plant(name, seed).build()))
        });
    }
    criterion.final_summary();
}
