//! The same protocol for a virtual thread that sleeps without a carrier. It is woken by being scheduled, which may also
//! happen for no reason.
//!
//! Such threads have a line and an heir of their own. Their heir cannot run until a carrier is free, and every carrier
//! may be asleep on this very monitor.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::CONTENDED;

use super::super::{Contender, Thread};
use super::sleepers::{Sleeper, State};
use super::{flag_if_locked, release, try_acquire};

/// Joins the waiters, and releases the lock.
pub fn wait(carrier: &Thread, contender: &'static Contender) {
    let hash = carrier.identity_hash(contender.monitor());
    contender.ticket.set(Some(carrier.sleepers(hash).add(hash, State::Waiting, Sleeper::Unmounted(contender))));
    release(carrier, contender.monitor());
}

/// Returns whether the thread has the lock. If it has not, it will be woken.
pub fn acquire_or_queue(carrier: &Thread, contender: &'static Contender) -> bool {
    let object = contender.monitor();
    let hash = carrier.identity_hash(object);
    let mut sleepers = carrier.sleepers(hash);
    if let Some(ticket) = contender.ticket.get() {
        if sleepers.contains(hash, State::Unmounted, ticket) {
            return false;
        }
        // A thread that is still waiting has timed out, or has been interrupted.
        sleepers.remove(hash, State::Waiting, ticket);
        sleepers.remove(hash, State::UnmountedHeir, ticket);
    }
    while !try_acquire(object) {
        if flag_if_locked(object) {
            contender.ticket.set(Some(sleepers.add(hash, State::Unmounted, Sleeper::Unmounted(contender))));
            return false;
        }
    }
    if sleepers.first(hash, State::Unmounted, object).is_some() {
        object.status().fetch_or(CONTENDED, Relaxed);
    }
    true
}
