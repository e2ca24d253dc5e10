//! What one thread spends on a rock. Run with `cargo bench -p strewn-benches --bench rocks`.

use std::time::Duration;

use criterion::Criterion;
use strewn_geometry::Recipe;
use strewn_kits::rock::{FAMILIES, FORMS};
use strewn_tests::rock;

/// Each figure is the mean over this many seeds, taken in turn.
const SEEDS: i64 = 10;

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let mut criterion = criterion.measurement_time(Duration::from_secs(3)).configure_from_args();

    for (family, _) in FAMILIES {
        let boulders: Vec<_> =
            (0..SEEDS).map(|seed| rock("boulder", family, seed)).map(|rock| (rock.meshes(), rock)).collect();
        let mut next = boulders.iter().cycle();
        criterion.bench_function(&format!("boulder's three meshes/{family}"), |bencher| {
            bencher.iter(|| next.next().map(|(_, rock)| rock.meshes()))
        });
        criterion.bench_function(&format!("boulder's 512 px maps/{family}"), |bencher| {
            bencher.iter(|| next.next().map(|(meshes, rock)| rock.maps(meshes)))
        });
    }
    for form in &FORMS {
        let mut seeds = (0..SEEDS).cycle();
        criterion.bench_function(&format!("whole piece in granite/{}", form.name), |bencher| {
            bencher.iter(|| seeds.next().map(|seed| rock(form.name, "granite", seed).build()))
        });
    }
    criterion.final_summary();
}
