//! `Thread`.

use std::time::Duration;

use rvm_macros::native;

use super::object::timeout;
use crate::execution::debugging::requests;
use crate::execution::runtime::{self, Throws, threads, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, exceptions};
use crate::objects::thread::{THREADS, Thread};

#[native("java/lang/Thread.currentThread()Ljava/lang/Thread;")]
fn current(thread: &Thread) -> Option<Ref> {
    thread.current_object()
}

#[native("java/lang/Thread.currentCarrierThread()Ljava/lang/Thread;" since 21)]
fn carrier(thread: &Thread) -> Option<Ref> {
    thread.object()
}

#[native("java/lang/Thread.setCurrentThread(Ljava/lang/Thread;)V" since 21)]
fn set_current(thread: &Thread, _carrier: Ref, current: Ref) {
    thread.set_current_object(Some(current));
}

#[native("java/lang/Thread.start0()V")]
fn start(thread: &Thread, this: Ref) -> Throws<()> {
    threads::start(thread, this)
}

/// Native only in the first updates of JDK 17.
#[native("java/lang/Thread.isAlive()Z" before 21)]
fn is_alive(_: &Thread, this: Ref) -> bool {
    Thread::of_object(this).is_some()
}

#[native("java/lang/Thread.yield()V" before 21, "java/lang/Thread.yield0()V" since 21)]
fn give_way(thread: &Thread) {
    thread.blocking(std::thread::yield_now);
}

#[native("java/lang/Thread.sleep(J)V" before 21)]
fn sleep_millis(thread: &Thread, millis: i64) -> Throws<()> {
    sleep(thread, timeout(thread, millis)?)
}

#[native("java/lang/Thread.sleep0(J)V" since 21 before 25, "java/lang/Thread.sleepNanos0(J)V" since 25)]
fn sleep_nanos(thread: &Thread, nanos: i64) -> Throws<()> {
    let Ok(nanos) = u64::try_from(nanos) else {
        throw!(thread, ILLEGAL_ARGUMENT, "nanosecond timeout value out of range")
    };
    sleep(thread, Duration::from_nanos(nanos))
}

fn sleep(thread: &Thread, duration: Duration) -> Throws<()> {
    thread
        .sleep(duration)
        .map_err(|_| runtime::throw_known(thread, &exceptions::INTERRUPTED, Some("sleep interrupted")))
}

#[native("java/lang/Thread.holdsLock(Ljava/lang/Object;)Z")]
fn holds_lock(thread: &Thread, object: Ref) -> bool {
    thread.holds_lock(object)
}

#[native("java/lang/Thread.interrupt0()V")]
fn interrupt(_: &Thread, this: Ref) {
    if let Some(target) = Thread::of_object(this) {
        target.interrupt();
    }
}

/// Only Windows has such an event.
#[native("java/lang/Thread.clearInterruptEvent()V")]
fn clear_interrupt_event(_: &Thread) {}

/// Java's priorities do not reach Linux's scheduler, under `java` either.
#[native("java/lang/Thread.setPriority0(I)V")]
fn set_priority(_: &Thread, _this: Ref, _priority: i32) {}

/// As under `java`, a thread can rename only itself.
#[native("java/lang/Thread.setNativeName(Ljava/lang/String;)V")]
fn set_native_name(thread: &Thread, this: Ref, name: Ref) {
    if thread.object() == Some(this) {
        thread.set_os_name(&name.to_text());
    }
}

#[native(
    "java/lang/Thread.getThreads()[Ljava/lang/Thread;",
    "sun/management/ThreadImpl.getThreads()[Ljava/lang/Thread;"
)]
fn all(thread: &Thread) -> Throws<Ref> {
    let mut objects: Vec<_> = THREADS.lock().attached.iter().filter_map(|other| other.published_object()).collect();
    objects.retain(|&object| !jdk::is_virtual_thread(object));
    runtime::new_array_holding(thread, jdk::THREAD.get(), objects)
}

#[native("java/lang/Thread.stop0(Ljava/lang/Object;)V" before 21)]
fn stop(thread: &Thread, this: Ref, exception: Ref) -> Throws<()> {
    if thread.object() == Some(this) {
        return Err(runtime::throw_object(thread, exception));
    }
    if !requests::stop(this, exception) {
        this.set(&jdk::thread::STILLBORN, true);
    }
    Ok(())
}

#[native("java/lang/Thread.suspend0()V" before 21)]
fn suspend(thread: &Thread, this: Ref) {
    requests::suspend(thread, &[this]);
    thread.pause_if_suspended();
}

#[native("java/lang/Thread.resume0()V" before 21)]
fn resume(_: &Thread, this: Ref) {
    requests::resume(this);
}

#[native("java/lang/Thread.getNextThreadIdOffset()J" since 21)]
fn next_id_address(_: &Thread) -> i64 {
    threads::NEXT_ID.as_ptr() as i64
}

#[native("java/lang/Thread.scopedValueCache()[Ljava/lang/Object;" since 21)]
fn scoped_value_cache(thread: &Thread) -> Option<Ref> {
    thread.current_object()?.get(&jdk::thread::SCOPED_VALUE_CACHE)
}

#[native("java/lang/Thread.setScopedValueCache([Ljava/lang/Object;)V" since 21)]
fn set_scoped_value_cache(thread: &Thread, cache: Option<Ref>) -> Throws<()> {
    runtime::non_null(thread, thread.current_object())?.set(&jdk::thread::SCOPED_VALUE_CACHE, cache);
    Ok(())
}
