//! What one thread spends on a wall's pieces, and on orders while a gate toggles. Run with
//! `cargo bench -p strewn-benches --bench walls`.

use std::hint::black_box;
use std::time::Instant;

use glam::{IVec2, ivec2};
use strewn_geometry::Recipe;
use strewn_kits::wall::{Form, Style, Wall};
use strewn_tests::tiles::country;
use strewn_tiles::Player;
use strewn_tiles::paths::{Barrier, Writer};

const TICKS: u32 = 440;

fn median_milliseconds(mut work: impl FnMut()) -> f64 {
    let mut times = [0; 15].map(|_| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// A tick, in which a far group of 16 has four orders.
fn tick_milliseconds(drops_all: bool) -> f64 {
    let (mut grid, gate, foe) = (country(), ivec2(12, 20), Player::all().nth(1));
    let group: Vec<IVec2> = (0..16).map(|unit| ivec2(150 + unit % 4, 150 + unit / 4)).collect();
    let places = (0..).map(|own| ivec2(110 + own * 37 % 80, 110 + own * 53 % 80));
    group.iter().chain(&[gate]).for_each(|&tile| grid.set_blocked(tile, false));
    let goals: Vec<IVec2> = places.filter(|&goal| grid.find_path(group[0], goal, foe).is_some()).take(4).collect();
    let all = median_milliseconds(|| {
        grid.drop_fields();
        for tick in 0..TICKS {
            grid.set_barrier(
                Writer::GAME,
                gate,
                if tick % 20 < 10 { Barrier::OpenDoor } else { Barrier::ClosedDoor(Player::default()) },
            );
            if drops_all && tick % 10 == 0 {
                grid.drop_fields();
            }
            goals.iter().for_each(|&goal| _ = black_box(grid.flow_field(&group, goal, foe)));
        }
    });
    all / f64::from(TICKS)
}

fn main() {
    let [kept, dropped] = [false, true].map(tick_milliseconds);
    println!(
        "A tick takes {kept:.4} ms, which is {:.3} of the {dropped:.4} ms if all fields are dropped",
        kept / dropped
    );
    println!("Milliseconds and triangles for a straight tile and a corner, at the first tier and the third:");
    for (name, style) in Style::all() {
        let figures = [(1, 10), (1, 3), (3, 10), (3, 3)].map(|(tier, mask)| {
            let wall = Wall { form: Form { tier, mask, ..Form::default() }, ..Wall::new(style.clone()) };
            let triangles = wall.build().levels[0].mesh.triangles.len();
            format!("{:6.2} {triangles:5}", median_milliseconds(|| _ = black_box(wall.build())))
        });
        println!("{name:>9} {}", figures.join(" "));
    }
}
