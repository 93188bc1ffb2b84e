//! Monitor operations as Java code sees them, with their exceptions.

use std::time::{Duration, Instant};

use super::{Thrown, Throws, continuations, non_null, throw_known, throw_stack_overflow};
use crate::execution::debugging::{Event, post};
use crate::gc;
use crate::objects::heap::Ref;
use crate::objects::jdk::exceptions;
use crate::objects::thread::Thread;
use crate::objects::thread::monitor::Refusal;

/// `monitorenter`, which unlike a synchronized method is not bounded by the frames that the stack holds.
#[inline]
pub fn enter(thread: &Thread, object: Option<Ref>) -> Throws<()> {
    thread.lock(lockable(thread, object)?);
    Ok(())
}

/// As `enter`, but a virtual thread may unmount.
///
/// # Safety
/// As for [`continuations::lock`].
#[inline]
pub unsafe fn enter_for_frame(thread: &Thread, object: Option<Ref>) -> Throws<()> {
    // SAFETY: the caller vouches for it.
    unsafe { continuations::lock(thread, lockable(thread, object)?) };
    Ok(())
}

#[inline]
fn lockable(thread: &Thread, object: Option<Ref>) -> Throws<Ref> {
    let object = non_null(thread, object)?;
    if thread.has_room_to_lock() { Ok(object) } else { Err(throw_stack_overflow(thread)) }
}

#[inline]
pub fn exit(thread: &Thread, object: Ref) -> Throws<()> {
    thread.unlock(object).map_err(|refusal| refuse(thread, refusal))
}

/// Runs `action` holding the object's lock.
pub fn synchronized<R>(thread: &Thread, object: Ref, action: impl FnOnce() -> Throws<R>) -> Throws<R> {
    let object = thread.root(object);
    thread.lock(object.load());
    let result = action();
    exit(thread, object.load()).and(result)
}

pub fn wait(thread: &Thread, object: Ref, timeout: Option<Duration>) -> Throws<()> {
    let object = thread.root(object);
    gc::may_collect(thread);
    if thread.holds_lock(object.load()) {
        let millis = timeout.map_or(0, |timeout| timeout.as_millis() as i64);
        post(thread, Event::MonitorWait { object: object.load(), millis });
    }
    let started = timeout.map(|timeout| (Instant::now(), timeout));
    let result = thread.wait(object.load(), timeout);
    if result != Err(Refusal::NotOwner) {
        let has_timed_out = started.is_some_and(|(started, timeout)| started.elapsed() >= timeout);
        post(thread, Event::MonitorWaited { object: object.load(), has_timed_out });
    }
    result.map_err(|refusal| refuse(thread, refusal))
}

pub fn notify(thread: &Thread, object: Ref, all: bool) -> Throws<()> {
    thread.notify(object, all).map_err(|refusal| refuse(thread, refusal))
}

#[cold]
fn refuse(thread: &Thread, refusal: Refusal) -> Thrown {
    match refusal {
        Refusal::NotOwner => {
            throw_known(thread, &exceptions::ILLEGAL_MONITOR_STATE, Some("current thread is not owner"))
        }
        Refusal::Interrupted => throw_known(thread, &exceptions::INTERRUPTED, None),
    }
}
