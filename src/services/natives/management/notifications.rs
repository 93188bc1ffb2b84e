//! Telling the listeners of the garbage-collector beans about each collection, on a thread started on demand.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{SystemTime, UNIX_EPOCH};

use rvm_macros::native;

use super::memory::{MANAGERS, manager_index, new_collection_info};
use crate::execution::runtime::{self, Throws, threads};
use crate::gc::events::{self, Event};
use crate::gc::{Cause, Kind};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::management::{extended_collector, memory};
use crate::objects::thread::Thread;

static THREAD_STARTED: AtomicBool = AtomicBool::new(false);

#[native(
    "com/sun/management/internal/GarbageCollectorExtImpl.setNotificationEnabled(Lcom/sun/management/GarbageCollectorMXBean;Z)V"
)]
fn set_enabled(thread: &Thread, _this: Ref, collector: Ref, enabled: bool) -> Throws<()> {
    let kind = if manager_index(collector) == Kind::Young as usize { Kind::Young } else { Kind::Full };
    if !THREAD_STARTED.swap(true, Relaxed)
        && let Err(thrown) = threads::start_service(thread, "Notification Thread", deliver)
    {
        THREAD_STARTED.store(false, Relaxed);
        return Err(thrown);
    }
    events::set_wanted(kind, enabled);
    Ok(())
}

fn deliver(thread: &Thread) {
    loop {
        // As on `java`, a listener that throws or a full heap costs only the one notification.
        if notify(thread, &events::next(thread)).is_err() {
            thread.take_exception();
        }
    }
}

fn notify(thread: &Thread, event: &Event) -> Throws<()> {
    let index = event.kind as usize;
    let managers = runtime::non_null(thread, memory::MANAGERS.call(thread, &[])?.get())?;
    let bean = thread.root(runtime::non_null(thread, managers.reference_at(index))?);
    let builder = extended_collector::INFO_BUILDER.call(thread, &[bean.load().into()])?.get();
    let builder = thread.root(runtime::non_null(thread, builder)?);
    let extras = thread.root(runtime::new_array_of(thread, jdk::OBJECT.get(), 0)?);
    let info = thread.root(new_collection_info(thread, builder.load(), event.number, event.collection, extras.load())?);

    // The words are HotSpot's, which metrics libraries match.
    let action = match event.kind {
        Kind::Young => "end of minor GC",
        Kind::Full => "end of major GC",
    };
    let cause = match event.cause {
        Cause::Allocation { .. } | Cause::Stress { .. } => "Allocation Failure",
        Cause::Marking => "No GC",
        Cause::Idle => "Periodic Collection",
        Cause::Requested => "System.gc()",
        Cause::Metadata { exhausted: false } => "Metadata GC Threshold",
        Cause::Metadata { exhausted: true } => "Metadata GC Clear Soft References",
    };
    let name = thread.root(runtime::new_string(thread, MANAGERS[index].0)?);
    let action = thread.root(runtime::new_string(thread, action)?);
    let cause = thread.root(runtime::new_string(thread, cause)?);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let ended = now.saturating_sub(event.collection.ended.elapsed()).as_millis() as i64;
    let arguments = [
        bean.load().into(),
        ended.into(),
        name.load().into(),
        action.load().into(),
        cause.load().into(),
        info.load().into(),
    ];
    extended_collector::NOTIFY.call(thread, &arguments).map(drop)
}
