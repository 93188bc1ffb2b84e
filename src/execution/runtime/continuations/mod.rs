//! Entering, yielding and resuming continuations, and leaving a carrier for the sake of a monitor.
//!
//! A yield copies the frames above the mount to the heap, and cuts the native stack back to [`enter`]. So the Rust code
//! in between may have nothing left to do but pass a result on. Where it has more, it calls Java through `runtime::call`,
//! which pins the continuation.

mod freeze;

use rvm_abi::layout::FrameShape;

use super::{Throws, monitors, throw_known, throw_stack_overflow};
use crate::execution::{interpreter, tiering};
use crate::objects::heap::{Handle, Ref, Slot};
use crate::objects::jdk::continuations::{continuation, state, virtual_thread};
use crate::objects::jdk::{self, exceptions};
use crate::objects::thread::continuation::{Chunk, Contender, Mount, Pinned};
use crate::objects::thread::{FramePointer, Thread};
use freeze::freeze;

/// What a continuation's newest frame is waiting for.
#[derive(Clone, Copy)]
enum Awaited {
    /// The result of its call.
    Result,
    /// A lock, which the thread has just taken.
    Lock,
    /// It is the frame of `Object.wait`.
    Notification { has_come: bool },
}

/// Runs the continuation until it yields or is done. Once it has yielded, it must be resumed.
pub fn enter(thread: &Thread, continuation: Handle<'_>, is_resumed: bool, is_virtual_thread: bool) -> Throws<()> {
    let start = continuation::ENTER.get(thread)?;
    super::check_native_stack(thread)?;
    thread.with_mount(continuation, is_virtual_thread, |mount| {
        let mut awaited = None;
        if is_resumed {
            awaited = prepare_to_resume(thread, mount)?;
            if awaited.is_none() {
                return Ok(());
            }
        }
        loop {
            let outer = interpreter::suspend_finishing();
            // SAFETY: the mount's is the newest frame, and the arguments are those of `enter`.
            let finished = mount.run(thread, || unsafe {
                let Some(awaited) = awaited else {
                    mount.base.set(FrameShape::argument(0), Some(continuation.load()));
                    mount.base.set(FrameShape::argument(1), false);
                    return interpreter::invoke(thread, start);
                };
                resume(thread, mount, awaited)
            });
            outer.restore();
            if let Some(result) = finished {
                // JNI may have left some.
                thread.release_locks_above(mount.outer_locks);
                return result.map(|_| ());
            }
            let contender = Chunk::of(continuation.load()).and_then(|chunk| chunk.contender());
            if contender.is_none_or(|contender| contender.is_waiting) {
                return Ok(());
            }
            // The lock for which it has yielded may be free by now.
            awaited = prepare_to_resume(thread, mount)?;
            if awaited.is_none() {
                return Ok(());
            }
        }
    })
}

/// Gives the thread the continuation's locks. `None` if one is not to be had, and the virtual thread must unmount again.
#[inline]
fn prepare_to_resume(thread: &Thread, mount: &Mount<'_>) -> Throws<Option<Awaited>> {
    let chunk = Chunk::of(mount.continuation()).expect("a continuation that has yielded");
    // Its frames have fitted a stack before, which may have had a little less beneath them.
    if !thread.has_stack_for(mount.base.above(chunk.used().frame_bytes.saturating_sub(FrameShape::HEADROOM) as u32)) {
        return Err(throw_stack_overflow(thread));
    }
    let contender = chunk.contender();
    if contender.is_some_and(|contender| !contender.try_to_acquire(thread)) {
        return Ok(None);
    }
    chunk.take_locks(|object| thread.adopt_lock(object));
    let Some(contender) = contender else { return Ok(Some(Awaited::Result)) };
    chunk.set_contender(None);
    let is_waiting = contender.is_waiting;
    if !is_waiting {
        thread.adopt_lock(contender.monitor());
    }
    // SAFETY: it has the monitor, and the chunk has let go of it.
    let has_come = unsafe { contender.finish() };
    Ok(Some(if is_waiting { Awaited::Notification { has_come } } else { Awaited::Lock }))
}

/// Thaws and finishes each activation in turn.
///
/// # Safety
/// The mount's must be the newest frame, and the newest frozen one must be waiting for `awaited`.
unsafe fn resume(thread: &Thread, mount: &Mount<'_>, mut awaited: Awaited) -> Throws<Slot> {
    // What `doYield` returns.
    let mut result = Ok(Slot(0));
    // SAFETY: each activation is thawed where its caller's result is due, and is popped when it has finished.
    unsafe {
        while let Some((end, return_address)) =
            Chunk::of(mount.continuation()).and_then(|mut chunk| chunk.pop(mount.base))
        {
            thread.set_frame_pointer(end);
            result = match (std::mem::replace(&mut awaited, Awaited::Result), return_address) {
                (Awaited::Notification { has_come }, _) => finish_waiting(thread, has_come),
                (Awaited::Result, 0) => interpreter::resume_after_call(thread, result),
                (Awaited::Result, _) => tiering::resume_after_call(thread, return_address, result),
                (Awaited::Lock, 0) => interpreter::resume_after_lock(thread),
                (Awaited::Lock, _) => tiering::resume_after_lock(thread, return_address),
            };
            thread.set_frame_pointer(mount.base);
        }
    }
    result
}

fn finish_waiting(thread: &Thread, is_notified: bool) -> Throws<Slot> {
    if !is_notified && thread.take_interrupt() {
        return Err(throw_known(thread, &exceptions::INTERRUPTED, None));
    }
    Ok(Slot(0))
}

/// Yields the innermost continuation, and returns only if that cannot be done.
///
/// # Safety
/// The newest frame must be that of `Continuation.doYield`, whose native has nothing to drop.
pub unsafe fn yield_now(thread: &Thread) -> Throws<Pinned> {
    let Some(mount) = thread.mount() else { return Ok(Pinned::Native) };
    if let Some(reason) = thread.pinned(mount) {
        return Ok(reason);
    }
    // SAFETY: nothing pins the continuation, and the caller vouches for the rest.
    unsafe {
        freeze(thread, mount, thread.frame_pointer().frame().caller())?;
        mount.escape()
    }
}

/// The mount of the current virtual thread, if that may leave its carrier rather than sleep for a monitor.
fn preemptible(thread: &Thread) -> Option<&'static Mount<'static>> {
    let mount = thread.mount().filter(|mount| mount.is_virtual_thread && jdk::release().unmounts_in_monitors)?;
    let is_running = thread.current_object()?.get(&virtual_thread::STATE) == state::RUNNING;
    (is_running && thread.pinned(mount).is_none()).then_some(mount)
}

/// Freezes the frames up to `top` until the thread has the monitor. Without room for them, returns where the monitor
/// is, for the thread to sleep on its carrier.
///
/// # Safety
/// As for [`freeze`].
unsafe fn freeze_for(
    thread: &Thread,
    mount: &Mount<'_>,
    top: FramePointer,
    monitor: Ref,
    is_waiting: bool,
) -> Result<&'static Contender, Ref> {
    let monitor = thread.root(monitor);
    // SAFETY: the caller vouches for it.
    let Ok(chunk) = (unsafe { freeze(thread, mount, top) }) else {
        thread.take_exception();
        return Err(monitor.load());
    };
    let contender = Contender::new(thread, monitor.load(), is_waiting);
    chunk.set_contender(Some(contender));
    Ok(contender)
}

/// Takes a lock for the newest frame. A virtual thread may unmount instead of returning, and that frame then carries on
/// through `resume_after_lock`.
///
/// # Safety
/// The frame must be at a safepoint for this alone, and the Rust code that it has called may have nothing to drop.
#[inline]
pub unsafe fn lock(thread: &Thread, object: Ref) {
    if thread.mount().is_none() {
        thread.lock(object);
    } else if !thread.try_lock(object) {
        // SAFETY: the caller vouches for it.
        unsafe { lock_contended(thread, object) };
    }
}

#[cold]
unsafe fn lock_contended(thread: &Thread, object: Ref) {
    let Some(mount) = preemptible(thread) else { return thread.lock(object) };
    // SAFETY: nothing pins the continuation, and the caller vouches for the rest.
    unsafe {
        match freeze_for(thread, mount, thread.frame_pointer(), object, false) {
            Ok(_) => mount.escape(),
            Err(object) => thread.lock(object),
        }
    }
}

/// `Object.wait`, with no limit for zero milliseconds. A virtual thread may unmount instead of returning.
///
/// # Safety
/// The newest frame must be that method's, whose native has nothing to drop.
pub unsafe fn wait(thread: &Thread, mut object: Ref, millis: u64) -> Throws<()> {
    if let Some(mount) = preemptible(thread).filter(|_| thread.holds_lock(object) && !thread.is_interrupted()) {
        // SAFETY: nothing pins the continuation, and the caller vouches for the rest.
        unsafe {
            match freeze_for(thread, mount, thread.frame_pointer(), object, true) {
                Ok(contender) => {
                    contender.begin_waiting(thread, millis as i64);
                    mount.escape()
                }
                Err(moved) => object = moved,
            }
        }
    }
    monitors::wait(thread, object, (millis != 0).then(|| std::time::Duration::from_millis(millis)))
}
