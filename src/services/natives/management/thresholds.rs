//! The memory pools' usage thresholds, which a thread watches once the first has been set.
//!
//! A usage threshold notifies when a pool rises to it, and not again until the pool has been below it. A collection
//! threshold notifies after each collection that leaves its pool at or above it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rvm_macros::native;

use super::memory::{HEAP_POOLS, OLD, POOLS, current_sizes, new_pool_usage, pool_index};
use crate::execution::runtime::{Throws, threads};
use crate::gc::history::{HISTORY, Size, Sizes};
use crate::gc::{self, Kind, Summary};
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::management::sensor;
use crate::objects::metadata::StorageRef;
use crate::objects::thread::Thread;

/// Pools also grow between collections.
const CHECK_EVERY: Duration = Duration::from_millis(100);

static THREAD_STARTED: AtomicBool = AtomicBool::new(false);
static WATCH: Mutex<Watch> =
    Mutex::new(Watch { usage: [Threshold::NONE; _], collection: [Threshold::NONE; _], changes: VecDeque::new() });
static CHANGED: Condvar = Condvar::new();

struct Watch {
    usage: [Threshold; POOLS.len()],
    collection: [Threshold; POOLS.len()],
    changes: VecDeque<Change>,
}

struct Threshold {
    /// Zero if there is none.
    bytes: usize,
    /// The JDK's object, which counts the crossings and sends the notifications.
    sensor: Option<RootSlot>,
    is_exceeded: bool,
}

/// What a sensor has yet to be told.
struct Change {
    sensor: RootSlot,
    pool: usize,
    /// `None` if the pool has fallen below the threshold.
    exceeded_at: Option<Size>,
}

impl Threshold {
    const NONE: Self = Self { bytes: 0, sensor: None, is_exceeded: false };

    fn compare(&mut self, pool: usize, size: Size, repeats: bool) -> Option<Change> {
        let sensor = self.sensor?;
        let is_exceeded = self.bytes != 0 && size.used >= self.bytes;
        let was_exceeded = std::mem::replace(&mut self.is_exceeded, is_exceeded);
        let change = Change { sensor, pool, exceeded_at: is_exceeded.then_some(size) };
        (is_exceeded != was_exceeded || is_exceeded && repeats).then_some(change)
    }
}

impl Watch {
    fn compare_usage(&mut self, sizes: Sizes) {
        for (pool, threshold) in self.usage.iter_mut().enumerate() {
            self.changes.extend(threshold.compare(pool, sizes[pool], false));
        }
    }

    fn compare_collected(&mut self, pools: Range<usize>, sizes: Sizes) {
        for pool in pools {
            self.changes.extend(self.collection[pool].compare(pool, sizes[pool], true));
        }
    }
}

struct Collections;

impl gc::Listener for Collections {
    fn unloading(&self, _: &dyn Fn(StorageRef) -> bool) {}

    fn collected(&self, summary: &Summary) {
        let history = HISTORY.lock();
        let Some(last) = (if matches!(summary.kind, Kind::Full) { history.last_full } else { history.last_young })
        else {
            return;
        };
        let collected_old = history.last_of_old.is_some_and(|collection| collection.ended == last.ended);
        let mut watch = WATCH.lock();
        watch.compare_usage(last.before);
        watch.compare_usage(last.after);
        watch.compare_collected(0..if collected_old { HEAP_POOLS } else { OLD }, last.after);
        CHANGED.notify_one();
    }
}

#[native("sun/management/MemoryPoolImpl.setPoolUsageSensor(Lsun/management/Sensor;)V")]
fn set_usage_sensor(thread: &Thread, this: Ref, sensor: Ref) -> Throws<()> {
    let (pool, sensor) = (pool_index(this), GLOBALS.lock().add(Some(sensor)));
    WATCH.lock().usage[pool].sensor = Some(sensor);
    start_watching(thread)
}

#[native("sun/management/MemoryPoolImpl.setPoolCollectionSensor(Lsun/management/Sensor;)V")]
fn set_collection_sensor(thread: &Thread, this: Ref, sensor: Ref) -> Throws<()> {
    let (pool, sensor) = (pool_index(this), GLOBALS.lock().add(Some(sensor)));
    WATCH.lock().collection[pool].sensor = Some(sensor);
    start_watching(thread)
}

#[native("sun/management/MemoryPoolImpl.setUsageThreshold0(JJ)V")]
fn set_usage_threshold(_: &Thread, this: Ref, _current: i64, bytes: i64) {
    let (sizes, mut watch) = (current_sizes(), WATCH.lock());
    watch.usage[pool_index(this)].bytes = bytes as usize;
    watch.compare_usage(sizes);
    CHANGED.notify_one();
}

#[native("sun/management/MemoryPoolImpl.setCollectionThreshold0(JJ)V")]
fn set_collection_threshold(_: &Thread, this: Ref, _current: i64, bytes: i64) {
    WATCH.lock().collection[pool_index(this)].bytes = bytes as usize;
}

fn start_watching(thread: &Thread) -> Throws<()> {
    if !THREAD_STARTED.swap(true, Relaxed) {
        threads::start_service(thread, "Low Memory Detector", watch)
            .inspect_err(|_| THREAD_STARTED.store(false, Relaxed))?;
        gc::listen(&Collections);
    }
    Ok(())
}

fn watch(thread: &Thread) {
    loop {
        // No collection comes between the reading and the comparison, since this thread is running.
        let sizes = current_sizes();
        WATCH.lock().compare_usage(sizes);
        let change = thread.blocking(|| {
            let mut watch = WATCH.lock();
            if watch.changes.is_empty() {
                CHANGED.wait_for(&mut watch, CHECK_EVERY);
            }
            watch.changes.pop_front()
        });
        // A listener that throws or a full heap costs only the one notification.
        if change.is_some_and(|change| tell(thread, change).is_err()) {
            thread.take_exception();
        }
    }
}

fn tell(thread: &Thread, Change { sensor, pool, exceeded_at }: Change) -> Throws<()> {
    match exceeded_at {
        Some(size) => {
            let usage = new_pool_usage(thread, pool, size)?;
            sensor::TRIGGER.call(thread, &[sensor.get().into(), 1.into(), usage.into()])
        }
        None => sensor::CLEAR.call(thread, &[sensor.get().into()]),
    }
    .map(drop)
}
