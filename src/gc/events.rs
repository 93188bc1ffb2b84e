//! A queue of finished collections, which is filled only while a management bean has listeners for them.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::{Cause, Kind};
use crate::base::counters;
use crate::gc::history::{Collection, HISTORY};
use crate::objects::thread::Thread;

static WANTED: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
static QUEUE: Mutex<VecDeque<Event>> = Mutex::new(VecDeque::new());
static ARRIVED: Condvar = Condvar::new();

pub struct Event {
    pub kind: Kind,
    pub cause: Cause,
    /// Among the collections of its kind, from one.
    pub number: u64,
    pub collection: Collection,
}

pub fn set_wanted(kind: Kind, wanted: bool) {
    WANTED[kind as usize].store(wanted, Relaxed);
}

/// Queues the collection that has just been recorded.
pub(super) fn publish(kind: Kind, cause: Cause) {
    if !WANTED[kind as usize].load(Relaxed) {
        return;
    }
    let (pauses, last) = match kind {
        Kind::Young => (&counters::YOUNG_PAUSES, HISTORY.lock().last_young),
        Kind::Full => (&counters::FULL_PAUSES, HISTORY.lock().last_full),
    };
    if let Some(collection) = last {
        QUEUE.lock().push_back(Event { kind, cause, number: pauses.count.get(), collection });
        ARRIVED.notify_one();
    }
}

/// Waits for the next event.
pub fn next(thread: &Thread) -> Event {
    thread.blocking(|| {
        let mut queue = QUEUE.lock();
        loop {
            if let Some(event) = queue.pop_front() {
                return event;
            }
            ARRIVED.wait(&mut queue);
        }
    })
}
