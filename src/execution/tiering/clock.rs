//! The thread that notices when a run turns out to be long, and then keeps asking where its time goes. Compiled code
//! counts nothing, and the shortest runs end before the thread starts.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use super::ahead;
use crate::base::config::config;
use crate::base::counters::CLASSES_LOADED;
use crate::objects::thread::THREADS;

/// When to start the clock. With `QUIET`, no shorter run could gain from the optimiser.
pub const FIRST_TICK: Duration = Duration::from_millis(10);
const INTERVAL: Duration = Duration::from_micros(500);
/// The clock slows down to this while it finds only optimised code, or nothing running.
const LONGEST_INTERVAL: Duration = Duration::from_millis(32);
/// A program that is still loading classes is starting up, and its hot methods will soon be others. So until the run has
/// lasted `STARTING`, a new class stops the ticks for `QUIET`.
const STARTING: Duration = Duration::from_secs(1);
const QUIET: Duration = Duration::from_millis(12);
/// A run that lasts this long has time to compile for itself what the start-up cache compiled provisionally.
const LONG_RUN: Duration = Duration::from_millis(400);
/// The same where the optimiser takes the hottest methods, so that less is gained by compiling the rest again.
const LONG_OPTIMISED_RUN: Duration = Duration::from_millis(1500);

/// About how many milliseconds the program has been found running.
static BUSY_MILLIS: AtomicU32 = AtomicU32::new(0);
static HAS_FOUND_WORK: AtomicBool = AtomicBool::new(false);

pub fn start() {
    if config().jit_threshold.is_some() {
        // Without the thread, the code is only slower.
        _ = std::thread::Builder::new().name("rvm clock".into()).spawn(run);
    }
}

fn run() {
    if config().optimiser.as_ref().is_none_or(|optimiser| optimiser.threshold.is_some()) {
        std::thread::sleep(LONG_RUN);
        return ahead::retire_provisional();
    }
    let (started, mut is_long) = (Instant::now(), false);
    let (mut interval, mut busy) = (INTERVAL, Duration::ZERO);
    let mut classes = 0;
    loop {
        if !is_long && started.elapsed() >= LONG_OPTIMISED_RUN {
            is_long = true;
            ahead::retire_provisional();
        }
        if started.elapsed() < STARTING && classes != CLASSES_LOADED.get() {
            classes = CLASSES_LOADED.get();
            std::thread::sleep(QUIET);
            continue;
        }
        if tick() {
            busy += interval;
            BUSY_MILLIS.store(busy.as_millis().try_into().unwrap_or(u32::MAX), Relaxed);
        }
        std::thread::sleep(interval);
        interval = if HAS_FOUND_WORK.swap(false, Relaxed) {
            INTERVAL
        } else {
            (interval + interval / 16).min(LONGEST_INTERVAL)
        };
    }
}

/// Returns whether any thread is running.
fn tick() -> bool {
    THREADS.lock().attached.iter().filter(|thread| !thread.is_safe()).inspect(|thread| thread.request_tick()).count()
        > 0
}

pub(super) fn busy_millis() -> u32 {
    BUSY_MILLIS.load(Relaxed)
}

/// A tick has found code that could be faster.
pub(super) fn keep_pace() {
    HAS_FOUND_WORK.store(true, Relaxed);
}
