//! The collector's threads, and how they work together. No thread is started until there is work for it.

pub mod baton;
pub mod frontier;
mod gang;
#[cfg(test)]
mod model;
pub mod pool;

/// What the protocols synchronise with. `model` compiles the same files over a scheduler's.
mod sync {
    pub use std::sync::atomic::AtomicBool;

    pub use parking_lot::{Condvar, Mutex};
}

use parking_lot::Mutex;

use crate::base::config::config;
use gang::Gang;

/// Nothing that these threads run is recursive.
const STACK_SIZE: usize = 256 << 10;

static GANG: Gang = Gang::new();
static HELPERS: Mutex<usize> = Mutex::new(0);

/// How many threads should share `work`, if each is to have at least `least`.
pub fn workers_for(work: usize, least: usize) -> usize {
    if super::stress::is_always_marking() {
        return config().processors.max(2);
    }
    (work / least).clamp(1, config().processors)
}

/// Returns whether the system allowed it.
pub fn spawn(name: &str, body: fn()) -> bool {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(body).is_ok()
}

/// Runs `job` on this thread, for which its argument is true, and on up to `workers - 1` others. Any of those may be
/// left out, so each run must take whatever work there is. Only the holder of the cycle's baton may call this.
pub fn run<R: Send>(workers: usize, job: impl Fn(bool) -> R + Sync) -> Vec<R> {
    if workers == 1 {
        return vec![job(true)];
    }
    let mut helpers = HELPERS.lock();
    while *helpers < workers - 1 && spawn("rvm collector", help) {
        *helpers += 1;
    }
    let results = Mutex::new(Vec::new());
    GANG.run(workers - 1, &|is_leader| {
        let result = job(is_leader);
        results.lock().push(result);
    });
    results.into_inner()
}

fn help() {
    loop {
        GANG.help();
    }
}
