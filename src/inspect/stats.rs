//! The VM's counters, and `--stats`.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::metadata::registry;
use crate::runtime::call_site::Link;
use crate::runtime::inline_cache::State;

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
pub static COMPILATIONS: Timings = Timings::new();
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

/// A line for each subject.
pub(super) fn lines() -> Vec<String> {
    let methods = registry().classes().flat_map(|class| class.methods.pointers());
    let links = methods
        .filter_map(|method| method.prepared.load())
        .flat_map(|prepared| prepared.calls())
        .filter_map(|call| call.link());
    let states: Vec<State> =
        links.filter_map(|link| if let Link::Virtual(site) = link { Some(site.state()) } else { None }).collect();
    let caches = |state: State| states.iter().filter(|other| **other == state).count();
    let ms = |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3);
    vec![
        format!("classes loaded: {}", CLASSES_LOADED.get()),
        format!("classes unloaded: {}", CLASSES_UNLOADED.get()),
        format!("methods compiled: {}", METHODS_COMPILED.get()),
        format!("bytecode compiled: {} bytes in {}", BYTECODE_COMPILED.get(), ms(COMPILATIONS.total())),
        format!("machine code: {} bytes", MACHINE_CODE.get()),
        format!("on-stack replacements: {}", LOOPS_ENTERED.get()),
        format!(
            "inline caches: {} monomorphic, {} polymorphic, {} megamorphic",
            caches(State::Monomorphic),
            caches(State::Polymorphic),
            caches(State::Megamorphic)
        ),
        format!("inline cache misses: {}", CACHE_MISSES.get()),
        format!(
            "collections: {} young, {} full, {} paused, longest {}",
            YOUNG_PAUSES.count.get(),
            FULL_PAUSES.count.get(),
            ms(YOUNG_PAUSES.total() + FULL_PAUSES.total()),
            ms(YOUNG_PAUSES.longest().max(FULL_PAUSES.longest()))
        ),
        format!("start-up cache: {}", crate::cache::summary()),
    ]
}
