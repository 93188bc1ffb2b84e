//! Suspending and stopping another thread, for `Thread` on JDK 17 and for debuggers.

use crate::execution::runtime::{Throws, throw_object};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::thread::{Request, Thread};

/// After a poll: stays here while the thread is suspended, and throws if it has been stopped.
#[inline]
pub fn attend(thread: &Thread) -> Throws<()> {
    thread.pause_if_suspended();
    throw_if_stopped(thread)
}

#[inline]
pub fn throw_if_stopped(thread: &Thread) -> Throws<()> {
    match thread.is_asked_to(Request::Stop).then(|| thread.take_stop()).flatten() {
        Some(exception) => Err(throw_object(thread, exception)),
        None => Ok(()),
    }
}

/// Suspends these threads together. For each, returns whether it was running, or `None` if it is not alive. The calling
/// thread may be among them, and stays at its next pause.
pub fn suspend(thread: &Thread, objects: &[Ref]) -> Vec<Option<bool>> {
    let ask = |&object: &Ref| Thread::if_alive(object, |target| (target, target.ask_to(Request::Suspend)));
    let asked: Vec<_> = objects.iter().map(ask).collect();
    for (target, _) in asked.iter().flatten() {
        thread.await_suspension(target);
    }
    asked.into_iter().map(|target| target.map(|(_, was_running)| was_running)).collect()
}

/// Returns whether the thread was suspended, or `None` if it is not alive.
pub fn resume(object: Ref) -> Option<bool> {
    Thread::if_alive(object, Thread::end_suspension)
}

/// Has a thread throw `exception`, and interrupts it in case it is waiting. Returns whether it is alive.
pub fn stop(object: Ref, exception: Ref) -> bool {
    let stop = |target: &Thread| {
        target.ask_to_stop(exception);
        object.set(&jdk::thread::INTERRUPTED, true);
        target.interrupt();
    };
    Thread::if_alive(object, stop).is_some()
}
