//! The protocol of an object's two lock bits, and of the queue in which threads sleep for it.
//!
//! `LOCKED` is taken by compare-and-swap. A thread that must sleep sets `CONTENDED` while it holds the queue, and an
//! owner that finds that bit takes the queue to release the lock. It clears the bit and wakes one thread, the *heir*,
//! which sets the bit again when it goes back to sleep, or takes the lock while others sleep. So no wake-up is lost,
//! and until the heir runs, other threads lock and unlock at full speed.

mod sleepers;
pub mod unmounted;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use rvm_abi::layout::object::{CONTENDED, LOCKED};

use super::sync::PAUSES;
use super::{Contender, Ref, Root, Status, Thread};
use sleepers::{Sleeper, State};
pub use sleepers::{Sleepers, Ticket};

#[inline]
pub fn try_acquire(object: Ref) -> bool {
    let status = object.status().load(Relaxed);
    status & LOCKED == 0 && object.status().compare_exchange(status, status | LOCKED, Acquire, Relaxed).is_ok()
}

/// Each attempt takes the object's cache line from the owner, so they are few and ever further apart.
pub fn spin_to_acquire(object: Ref) -> bool {
    for &pauses in PAUSES {
        for _ in 0..pauses {
            std::hint::spin_loop();
        }
        if try_acquire(object) {
            return true;
        }
    }
    false
}

/// Returns where the object is afterwards.
#[cold]
pub fn acquire_contended(thread: &Thread, object: Ref) -> Ref {
    if spin_to_acquire(object) {
        return object;
    }
    let object = thread.root(object);
    thread.set_blocked_on(Some(object.load()));
    sleep_to_acquire(thread, &object);
    finish_acquiring(thread, object.load());
    object.load()
}

fn sleep_to_acquire(thread: &Thread, object: &Root<'_>) {
    thread.with_status(Status::Blocked, || {
        loop {
            sleep_until_released(thread, object);
            if try_acquire(object.load()) || spin_to_acquire(object.load()) {
                break;
            }
        }
    });
}

/// A thread that has slept may be the heir, and must then see that its release wakes the next.
fn finish_acquiring(thread: &Thread, object: Ref) {
    let hash = thread.identity_hash(object);
    if thread.sleepers(hash).first(hash, State::Blocked, object).is_some() {
        object.status().fetch_or(CONTENDED, Relaxed);
    }
    thread.set_blocked_on(None);
}

/// Has the owner, if there is one, take the queue when it releases the lock.
fn flag_if_locked(object: Ref) -> bool {
    let flag = |status: u32| (status & LOCKED != 0).then_some(status | CONTENDED);
    object.status().fetch_update(Relaxed, Relaxed, flag).is_ok()
}

fn sleep_until_released(thread: &Thread, object: &Root<'_>) {
    let hash = thread.identity_hash(object.load());
    let mut sleepers = thread.sleepers(hash);
    if flag_if_locked(object.load()) {
        let ticket = sleepers.add(hash, State::Blocked, Sleeper::Thread(thread.as_static()));
        drop(sleepers);
        thread.await_signal(None);
        sleep_until_heir(thread, hash, ticket);
    }
}

fn sleep_until_heir(thread: &Thread, hash: i32, ticket: Ticket) {
    while thread.sleepers(hash).remove(hash, State::Heir, ticket).is_none() {
        thread.await_signal(None);
    }
}

#[inline]
pub fn release(thread: &Thread, object: Ref) {
    let clear = |status: u32| (status & CONTENDED == 0).then_some(status & !LOCKED);
    if object.status().fetch_update(Release, Relaxed, clear).is_err() {
        release_and_wake(thread, object);
    }
}

/// The heir competes for the lock like any other thread. While one is on its way, waking more would only add rivals.
#[cold]
fn release_and_wake(thread: &Thread, object: Ref) {
    let hash = thread.identity_hash(object);
    let mut sleepers = thread.sleepers(hash);
    let mut choose_heir = |blocked: State, heir: State| match sleepers.first(hash, heir, object) {
        Some(_) => None,
        None => sleepers.advance(hash, object, blocked),
    };
    let heirs = (choose_heir(State::Blocked, State::Heir), choose_heir(State::Unmounted, State::UnmountedHeir));
    object.status().fetch_and(!(LOCKED | CONTENDED), Release);
    // Only the queue keeps a contender from running and being freed.
    if let Some(Sleeper::Unmounted(heir)) = heirs.1 {
        heir.wake();
    }
    drop(sleepers);
    if let Some(Sleeper::Thread(heir)) = heirs.0 {
        heir.signal.unpark();
    }
}

/// Releases the lock, sleeps, and takes the lock again. Returns whether the thread was notified.
pub fn wait(thread: &Thread, object: Ref, status: Status, deadline: Option<Instant>) -> bool {
    let hash = thread.identity_hash(object);
    let object = thread.root(object);
    thread.set_blocked_on(Some(object.load()));
    let ticket = thread.sleepers(hash).add(hash, State::Waiting, Sleeper::Thread(thread.as_static()));
    let was_notified = thread.with_status(status, || {
        // Only now, or this status could overwrite the one that a notifier sets.
        release(thread, object.load());
        sleep_until_notified(thread, hash, ticket, deadline)
    });
    if !try_acquire(object.load()) && !spin_to_acquire(object.load()) {
        sleep_to_acquire(thread, &object);
    }
    finish_acquiring(thread, object.load());
    was_notified
}

/// A notified thread sleeps on until it is the heir. Returns false if the thread gave up before it was notified.
fn sleep_until_notified(thread: &Thread, hash: i32, ticket: Ticket, deadline: Option<Instant>) -> bool {
    loop {
        let mut sleepers = thread.sleepers(hash);
        if !sleepers.contains(hash, State::Waiting, ticket) {
            break;
        }
        if thread.should_stop_waiting(deadline) {
            sleepers.remove(hash, State::Waiting, ticket);
            return false;
        }
        drop(sleepers);
        thread.await_signal(deadline);
    }
    sleep_until_heir(thread, hash, ticket);
    true
}

/// The waiters join the queue for the lock, and wake when it is free.
pub fn notify(thread: &Thread, object: Ref, all: bool) {
    let hash = thread.identity_hash(object);
    let mut sleepers = thread.sleepers(hash);
    while let Some(waiter) = sleepers.advance(hash, object, State::Waiting) {
        match waiter {
            Sleeper::Thread(waiter) => waiter.set_status(Status::Blocked),
            Sleeper::Unmounted(waiter) => waiter.notify(),
        }
        object.status().fetch_or(CONTENDED, Relaxed);
        if !all {
            break;
        }
    }
}
