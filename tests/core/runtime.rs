//! The job pool, and the budget that all nodes share.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::yield_now;

use proptest::prelude::*;
use strewn_runtime::{Clock, Costs, Frame, JobHandle, JobPool, Priority, Scheduler, Task, Work};

use crate::cases;
use crate::fake_backend::FakeClock;

fn wait_for<T>(job: &JobHandle<T>) -> T {
    std::iter::repeat_with(|| (yield_now(), job.take()).1).flatten().next().unwrap().unwrap()
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn jobs_of_all_queues_run_once_in_order_of_their_latest_priority(
        jobs in prop::collection::vec((0..3_usize, 0..50_u32, prop::option::of(0..50_u32), prop::bool::weighted(0.2)), 0..700),
    ) {
        let (pool, order) = (JobPool::new(0), Arc::new(Mutex::new(Vec::new())));
        let mut queues = [(); 3].map(|()| pool.queue(1));
        let mut handles = Vec::new();
        for &(queue, first, second, is_cancelled) in &jobs {
            let order = order.clone();
            let job = queues[queue].submit(Priority::drawing(first), move |_| order.lock().unwrap().push(second.unwrap_or(first)));
            second.iter().for_each(|&rank| queues[queue].reprioritize(&job, Priority::drawing(rank)));
            handles.extend((!is_cancelled).then_some(job));
        }
        while queues[0].run_next() {}
        let order = order.lock().unwrap();
        prop_assert!(order.is_sorted());
        prop_assert_eq!(order.len(), handles.len());
    }

    /// Each class has some hungry clients, whose steps are of one size.
    #[test]
    fn all_clients_together_keep_one_budget_and_none_starves(classes in prop::collection::vec((1..40_u32, 0..3000_usize), 1..6)) {
        let (mut scheduler, clock, mut costs) = (Scheduler::new(), FakeClock::default(), Costs::default());
        for (class, &(count, size)) in classes.iter().enumerate() {
            (0..count).for_each(|index| scheduler.add((class, index), class, Work(Task::Batch, size)));
        }
        let (mut order, mut spent, mut served) = (Vec::new(), vec![0.0; classes.len()], std::collections::BTreeSet::new());
        for _ in 0..400 {
            let (start, budget) = (clock.now(), scheduler.begin_frame(&mut order));
            let mut frame = Frame::begin(&clock, &mut costs, budget);
            for &key in &order {
                let (&work, own) = scheduler.turn_of(key).unwrap();
                frame.begin_turn(own);
                while frame.spend(work, || clock.advance(work.guess())).is_ok() {
                    spent[key.0] += work.guess();
                    served.insert(key);
                    scheduler.note_served(key);
                }
            }
            prop_assert!(clock.now() - start <= 1500.0);
        }
        prop_assert_eq!(served.len(), order.len());
        let total: f64 = spent.iter().sum();
        prop_assert!(spent.iter().all(|own| own * classes.len() as f64 > total / 4.0), "{spent:?}");
    }
}

#[test]
fn the_frame_has_the_largest_budget_and_each_client_its_own() {
    let (mut scheduler, mut order) = (Scheduler::new(), Vec::new());
    (0..3).for_each(|key| scheduler.add(key, (), ()));
    assert_eq!(scheduler.begin_frame(&mut order), 1500.0);
    [(0, 300.0), (1, 900.0)].into_iter().for_each(|(key, budget)| scheduler.set_budget(key, budget));
    scheduler.sleep(2);
    assert_eq!((scheduler.begin_frame(&mut order), &order[..]), (900.0, &[0, 1][..]));

    let (clock, mut costs, work) = (FakeClock::default(), Costs::default(), Work(Task::Body, 10));
    let mut frame = Frame::begin(&clock, &mut costs, 900.0);
    let ends = order.iter().map(|&key| {
        frame.begin_turn(scheduler.turn_of(key).unwrap().1);
        while frame.spend(work, || clock.advance(work.guess())).is_ok() {}
        clock.now()
    });
    let ends: Vec<f64> = ends.collect();
    assert!((200.0..300.0).contains(&ends[0]) && (600.0..900.0).contains(&ends[1]), "{ends:?}");
}

#[test]
fn a_short_job_runs_while_long_ones_hold_every_thread() {
    let (pool, started) = (JobPool::new(2), Arc::new(AtomicUsize::new(0)));
    let mut queue = pool.queue(8);
    let endless = |started: Arc<AtomicUsize>| {
        move |cancel: &strewn_runtime::Cancel| {
            started.fetch_add(1, SeqCst);
            while !cancel.is_set() {
                yield_now();
            }
        }
    };
    let _long: Vec<_> = (0..5).map(|_| queue.submit(Priority::PIECE, endless(started.clone()))).collect();
    queue.flush();
    while started.load(SeqCst) < 2 {
        yield_now();
    }
    let ray = queue.submit(Priority::SMALL_QUERY, |_| 7);
    queue.flush();
    assert_eq!((wait_for(&ray), started.load(SeqCst)), (7, 2));
}

#[test]
fn no_wake_is_lost_and_a_queue_keeps_its_limit() {
    let (pool, [running, most]) = (JobPool::new(4), [(); 2].map(|()| Arc::new(AtomicUsize::new(0))));
    let mut queue = pool.queue(2);
    for round in 0..500 {
        let job = |_| {
            let (running, most) = (running.clone(), most.clone());
            queue.submit(Priority::PIECE, move |_| {
                most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
                yield_now();
                running.fetch_sub(1, SeqCst);
            })
        };
        let jobs: Vec<_> = (0..=round % 6).map(job).collect();
        queue.flush();
        jobs.iter().for_each(wait_for);
    }
    assert!((1..=2).contains(&most.load(SeqCst)));
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_change_log_gives_every_change_since_or_says_that_it_cannot(count in 0..40_u64, capacity in 1..20_usize) {
        let mut log = strewn_runtime::ChangeLog::new();
        (0..count).for_each(|change| log.push(change, capacity));
        for since in 0..=log.revision() {
            let expected = (count - since <= capacity as u64).then(|| (since..count).rev().collect::<Vec<_>>());
            prop_assert_eq!(log.since(since).map(|changes| changes.copied().collect()), expected);
        }
    }
}
