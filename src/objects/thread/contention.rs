//! The protocol of an object's two lock bits, and of the queue in which threads sleep for it.
//!
//! `LOCKED` is taken by compare-and-swap. A thread that must sleep sets `CONTENDED` while it holds the queue, and an
//! owner that finds that bit takes the queue to release the lock. So no wake-up is lost.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use rvm_abi::layout::object::{CONTENDED, LOCKED};

use super::sync::SPINS;
use super::{Ref, Root, Status, Thread};

pub struct Sleeper {
    thread: &'static Thread,
    /// In `Object.wait`, and not yet notified; otherwise it only wants the lock.
    waiting: bool,
}

impl Sleeper {
    fn is_waiting_on(&self, object: Ref) -> bool {
        self.waiting && self.thread.blocked_on() == Some(object)
    }

    fn wants_lock_of(&self, object: Ref) -> bool {
        !self.waiting && self.thread.blocked_on() == Some(object)
    }
}

#[inline]
pub fn try_acquire(object: Ref) -> bool {
    let status = object.status().load(Relaxed);
    status & LOCKED == 0 && object.status().compare_exchange(status, status | LOCKED, Acquire, Relaxed).is_ok()
}

fn spin_to_acquire(object: Ref) -> bool {
    for _ in 0..SPINS {
        if try_acquire(object) {
            return true;
        }
        std::hint::spin_loop();
    }
    false
}

/// Returns where the object is afterwards.
#[cold]
pub fn acquire_contended(thread: &Thread, object: Ref) -> Ref {
    let object = thread.root(object);
    if !spin_to_acquire(object.load()) {
        thread.set_blocked_on(Some(object.load()));
        thread.with_status(Status::Blocked, || {
            while !spin_to_acquire(object.load()) {
                sleep_until_released(thread, &object);
            }
        });
        thread.set_blocked_on(None);
    }
    object.load()
}

fn sleep_until_released(thread: &Thread, object: &Root<'_>) {
    let mut queue = thread.queue_of(object.load());
    let flag = |status: u32| (status & LOCKED != 0).then_some(status | CONTENDED);
    if object.load().status().fetch_update(Relaxed, Relaxed, flag).is_err() {
        return;
    }
    queue.push_back(Sleeper { thread: thread.as_static(), waiting: false });
    while queue.iter().any(|sleeper| sleeper.thread == thread) {
        drop(queue);
        thread.await_signal(None);
        queue = thread.queue_of(object.load());
    }
}

#[inline]
pub fn release(thread: &Thread, object: Ref) {
    let clear = |status: u32| (status & CONTENDED == 0).then_some(status & !LOCKED);
    if object.status().fetch_update(Release, Relaxed, clear).is_err() {
        release_and_wake(thread, object);
    }
}

/// The woken thread competes for the lock like any other, and flags it again if it loses.
#[cold]
fn release_and_wake(thread: &Thread, object: Ref) {
    let mut queue = thread.queue_of(object);
    let next = queue.iter().position(|sleeper| sleeper.wants_lock_of(object)).and_then(|index| queue.remove(index));
    let has_more = queue.iter().any(|sleeper| sleeper.wants_lock_of(object));
    object.status().fetch_and(if has_more { !LOCKED } else { !(LOCKED | CONTENDED) }, Release);
    drop(queue);
    if let Some(sleeper) = next {
        sleeper.thread.signal.unpark();
    }
}

/// Releases the lock, sleeps, and takes the lock again. Returns whether the thread was notified.
pub fn wait(thread: &Thread, object: Ref, status: Status, deadline: Option<Instant>) -> bool {
    let object = thread.root(object);
    thread.set_blocked_on(Some(object.load()));
    thread.queue_of(object.load()).push_back(Sleeper { thread: thread.as_static(), waiting: true });
    let was_notified = thread.with_status(status, || {
        // Only now, or this status could overwrite the one that a notifier sets.
        release(thread, object.load());
        sleep_until_dequeued(thread, &object, deadline)
    });
    if !try_acquire(object.load()) {
        acquire_contended(thread, object.load());
    }
    thread.set_blocked_on(None);
    was_notified
}

/// Returns false if the thread gave up before it was notified.
fn sleep_until_dequeued(thread: &Thread, object: &Root<'_>, deadline: Option<Instant>) -> bool {
    loop {
        let mut queue = thread.queue_of(object.load());
        let Some(index) = queue.iter().position(|sleeper| sleeper.thread == thread) else { return true };
        let is_waiting = queue[index].waiting;
        if is_waiting && thread.should_stop_waiting(deadline) {
            queue.remove(index);
            return false;
        }
        drop(queue);
        thread.await_signal(if is_waiting { deadline } else { None });
    }
}

/// The waiters join the queue for the lock, and wake when it is free.
pub fn notify(thread: &Thread, object: Ref, all: bool) {
    for sleeper in thread.queue_of(object).iter_mut() {
        if !sleeper.is_waiting_on(object) {
            continue;
        }
        sleeper.waiting = false;
        sleeper.thread.set_status(Status::Blocked);
        object.status().fetch_or(CONTENDED, Relaxed);
        if !all {
            break;
        }
    }
}
