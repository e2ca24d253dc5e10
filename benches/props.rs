//! What one thread spends on a prop. Run with `cargo bench -p strewn-benches --bench props`.

use std::hint::black_box;
use std::time::Instant;

use strewn_geometry::Recipe;
use strewn_kits::prop::{Prop, Registry};
use strewn_kits::trim::Sheet;

const SEEDS: i64 = 41;

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

fn main() {
    println!("Reading the registry: {:.1} ms", milliseconds(Registry::get));
    println!("Painting the trim sheet, with its mips: {:.0} ms", milliseconds(|| Sheet::built_in().image().size));
    let singles = Registry::get().entries.iter().filter(|entry| !entry.design.group);
    let medians = singles.map(|entry| {
        let build = |seed| milliseconds(|| Prop { seed, ..Prop::new(entry.design.clone()) }.build());
        let mut times: Vec<f64> = (0..SEEDS).map(build).collect();
        times.sort_by(f64::total_cmp);
        (times[times.len() / 2], &entry.name)
    });
    let mut medians: Vec<_> = medians.collect();
    medians.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("Three levels and collision, as the median of {SEEDS} seeds, for {} props:", medians.len());
    for (time, name) in medians[..5].iter().chain([&medians[medians.len() / 2], &medians[medians.len() - 1]]) {
        println!("{time:8.3} ms  {name}");
    }
}
