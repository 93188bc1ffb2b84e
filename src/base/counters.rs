//! The VM's counters, which `--stats`, the management beans and the start-up cache read.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// When the VM started.
pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
pub static CLASSES_LOADED: Counter = Counter::new();
pub static CLASSES_UNLOADED: Counter = Counter::new();
/// From the start-up cache.
pub static CLASSES_ADOPTED: Counter = Counter::new();
/// Cached classes that the application loader had to read, because the image did not know their jars.
pub static CLASSES_IN_UNKNOWN_JARS: Counter = Counter::new();
/// These two are of the classes that the start-up cache could hold.
pub static METHODS_PREPARED: Counter = Counter::new();
pub static METHODS_UNLOADED: Counter = Counter::new();
pub static METHODS_COMPILED: Counter = Counter::new();
pub static BYTECODE_COMPILED: Counter = Counter::new();
pub static MACHINE_CODE: Counter = Counter::new();
/// The bytes that compiled code spans now.
pub static CODE_SPACE: Counter = Counter::new();
pub static COMPILATIONS: Timings = Timings::new();
pub static OPTIMISATIONS: Timings = Timings::new();
pub static BYTECODE_OPTIMISED: Counter = Counter::new();
pub static OPTIMISED_CODE: Counter = Counter::new();
pub static DEOPTIMISATIONS: Counter = Counter::new();
pub static LOOPS_ENTERED: Counter = Counter::new();
pub static CACHE_MISSES: Counter = Counter::new();
pub static YOUNG_PAUSES: Timings = Timings::new();
pub static FULL_PAUSES: Timings = Timings::new();

pub struct Counter(AtomicU64);

impl Counter {
    const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

pub struct Timings {
    pub count: Counter,
    total_nanos: Counter,
    longest_nanos: AtomicU64,
}

impl Timings {
    const fn new() -> Self {
        Self { count: Counter::new(), total_nanos: Counter::new(), longest_nanos: AtomicU64::new(0) }
    }

    pub fn record(&self, time: Duration) {
        self.count.add(1);
        self.total_nanos.add(time.as_nanos() as u64);
        self.longest_nanos.fetch_max(time.as_nanos() as u64, Relaxed);
    }

    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.total_nanos.get())
    }

    pub fn longest(&self) -> Duration {
        Duration::from_nanos(self.longest_nanos.load(Relaxed))
    }
}
