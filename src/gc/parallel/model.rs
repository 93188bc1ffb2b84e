//! The protocols of the collector's threads, run under many seeded schedules.
//!
//! Their own source is compiled again here, over shuttle's primitives.
#![allow(clippy::duplicate_mod, reason = "the second copy has other imports")]

#[path = "baton.rs"]
mod baton;
#[path = "frontier.rs"]
mod frontier;
#[path = "gang.rs"]
mod gang;
#[path = "pool.rs"]
mod pool;
#[path = "../../objects/thread/model/sync.rs"]
#[allow(dead_code, reason = "these protocols need only part of it")]
mod sync;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use shuttle::scheduler::RandomScheduler;
use shuttle::sync::atomic::{AtomicBool, AtomicUsize};
use shuttle::sync::mpsc::channel;
use shuttle::thread::{scope, spawn, yield_now};

use baton::Baton;
use frontier::Frontier;
use gang::Gang;
use pool::Pool;

const SCHEDULES: usize = 2000;
/// Of the binary tree that the workers trace. Node `n` has the children `2n` and `2n + 1`.
const NODES: usize = 15;

fn explore(scenario: impl Fn() + Send + Sync + 'static) {
    shuttle::Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), shuttle::Config::new()).run(scenario);
}

/// Runs `work` on three threads, and returns all that they give.
fn on_three_threads(work: impl Fn() -> Vec<usize> + Sync) -> Vec<usize> {
    scope(|scope| [(); 3].map(|()| scope.spawn(&work)).into_iter().flat_map(|thread| thread.join().unwrap()).collect())
}

/// Returns the nodes that this worker has visited.
fn trace(pool: &Pool<usize>, should_stop: impl Fn() -> bool) -> Vec<usize> {
    let mut visited = Vec::new();
    pool.join();
    while let Some(mut stack) = pool.take() {
        while let Some(node) = stack.pop() {
            visited.push(node);
            stack.extend([2 * node, 2 * node + 1].into_iter().filter(|&child| child <= NODES));
            if should_stop() {
                pool.abandon(stack);
                return visited;
            }
            pool.share(&mut stack);
        }
    }
    visited
}

fn assert_each_node_once(mut visited: Vec<usize>) {
    visited.sort_unstable();
    assert_eq!(visited, Vec::from_iter(1..=NODES));
}

#[test]
fn a_shared_trace_ends_having_visited_each_node_once() {
    explore(|| {
        let pool = Pool::new(vec![vec![1]]);
        assert_each_node_once(on_three_threads(|| trace(&pool, || false)));
        assert!(pool.leftovers().is_empty());
    });
}

#[test]
fn an_abandoned_trace_loses_nothing() {
    explore(|| {
        let (pool, steps) = (Pool::new(vec![vec![1]]), AtomicUsize::new(0));
        let mut visited = on_three_threads(|| trace(&pool, || steps.fetch_add(1, SeqCst) >= NODES / 2));
        visited.extend(trace(&Pool::new(pool.leftovers()), || false));
        assert_each_node_once(visited);
    });
}

#[test]
fn no_helper_runs_a_job_once_its_leader_has_returned() {
    explore(|| {
        let gang = Arc::new(Gang::new());
        let helpers = [gang.clone(), gang.clone()].map(|gang| spawn(move || gang.help()));
        let mut helped = 0;
        // A helper that misses one job takes part in a later one.
        while helped < helpers.len() {
            let (entered, left) = (AtomicUsize::new(0), AtomicUsize::new(0));
            gang.run(1, &|is_leader| {
                if is_leader {
                    yield_now();
                } else {
                    entered.fetch_add(1, SeqCst);
                    left.fetch_add(1, SeqCst);
                }
            });
            let count = left.load(SeqCst);
            assert!(count <= 1 && entered.load(SeqCst) == count);
            helped += count;
        }
        helpers.into_iter().for_each(|helper| helper.join().unwrap());
    });
}

#[test]
fn a_pause_gets_the_baton_and_the_marker_gets_it_back() {
    explore(|| {
        // The state is the number of the latest pause, and that of the last one that the marker has seen.
        let (baton, (seen, sightings)) = (Arc::new(Baton::new((0, 0))), channel());
        let marker = spawn({
            let baton = baton.clone();
            move || {
                let mut latest = 0;
                while latest < 3 {
                    latest = baton.borrow(
                        |state| state.0 > state.1,
                        |state| {
                            state.1 = state.0;
                            seen.send(state.0).unwrap();
                            // Like marking, this would go on for ever if no pause asked.
                            while state.0 < 3 && !baton.is_wanted() {
                                yield_now();
                            }
                            state.0
                        },
                    );
                }
            }
        });
        for pause in 1..=3 {
            baton.seize(|state| state.0 = pause);
            assert_eq!(sightings.recv().unwrap(), pause);
        }
        marker.join().unwrap();
    });
}

#[test]
fn a_task_goes_on_only_once_those_that_it_waits_for_have_finished() {
    explore(|| {
        const TASKS: usize = 6;
        let (tasks, is_finished) = (Frontier::new(TASKS), [(); TASKS].map(|()| AtomicBool::new(false)));
        let mut done = on_three_threads(|| {
            let mut done = Vec::new();
            while let Some(task) = tasks.claim() {
                let earlier = task - task % 2;
                tasks.wait_for(earlier);
                assert!(is_finished[..earlier].iter().all(|flag| flag.load(SeqCst)));
                is_finished[task].store(true, SeqCst);
                tasks.finish(task);
                done.push(task);
            }
            done
        });
        done.sort_unstable();
        assert_eq!(done, Vec::from_iter(0..TASKS));
    });
}
