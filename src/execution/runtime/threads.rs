//! The Java side of starting and ending threads: their objects, their groups and uncaught exceptions.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{LazyLock, OnceLock};

use super::{Thrown, Throws, monitors, new_instance, new_string, non_null, throw_out_of_memory};
use crate::base::config::config;
use crate::base::output;
use crate::execution::debugging::{Event, post};
use crate::execution::hooks;
use crate::gc;
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk;
use crate::objects::thread::stacks::{VmStack, on_vm_stack};
use crate::objects::thread::{self, Status, Thread};

static MAIN_GROUP: OnceLock<RootSlot> = OnceLock::new();
/// The id of the next thread, which from JDK 21 Java code takes from here by its address.
pub static NEXT_ID: LazyLock<AtomicI64> = LazyLock::new(|| AtomicI64::new(jdk::release().first_thread_id));

pub fn main_thread_group() -> Ref {
    MAIN_GROUP.get().and_then(|group| group.get()).expect("made at boot")
}

pub fn set_main_thread_group(group: Ref) {
    MAIN_GROUP.get_or_init(|| GLOBALS.lock().add(Some(group)));
}

pub fn system_thread_group() -> Ref {
    main_thread_group().get(&jdk::thread_group::PARENT).expect("the main group's parent")
}

/// `Thread.start`.
pub fn start(parent: &Thread, object: Ref) -> Throws<()> {
    if hooks::cache().postpones_thread(object) {
        return Ok(());
    }
    let requested = usize::try_from(object.get(&jdk::thread::STACK_SIZE)).ok().filter(|&size| size > 0);
    let stack_size = requested.unwrap_or(config().stack_size);
    thread::spawn(stack_size, Some(object), object.get(&jdk::thread::DAEMON), run).map_err(|_| refuse_thread(parent))
}

fn refuse_thread(parent: &Thread) -> Thrown {
    throw_out_of_memory(
        parent,
        "unable to create native thread: possibly out of memory or process/resource limits reached",
    )
}

fn run(thread: &'static Thread) {
    post(thread, Event::ThreadStart);
    let is_stillborn = |object: &Ref| jdk::thread::STILLBORN.exists() && object.get(&jdk::thread::STILLBORN);
    if let Some(object) = thread.object().filter(|object| !is_stillborn(object)) {
        if let Some(name) = object.get(&jdk::thread::NAME) {
            thread.set_os_name(&name.to_text());
        }
        // An exception stays pending, for `detach` to report.
        _ = jdk::thread::RUN.call(thread, &[object.into()]);
    }
    detach(thread);
}

/// Starts a daemon of the VM's own, in the system thread group.
pub fn start_service(thread: &Thread, name: &'static str, body: fn(&Thread)) -> Throws<()> {
    let run = move |thread: &'static Thread| {
        thread.set_os_name(name);
        let joined =
            create_object(thread, system_thread_group(), name).and_then(|()| join_group(thread, system_thread_group()));
        if joined.is_ok() {
            body(thread);
        }
        detach(thread);
    };
    thread::spawn(config().stack_size, None, true, run).map_err(|_| refuse_thread(thread))
}

/// Gives an attached thread its `java.lang.Thread`, whose constructor expects to find it already current.
pub fn create_object(thread: &Thread, group: Ref, name: &str) -> Throws<()> {
    let group = thread.root(group);
    let name = thread.root(new_string(thread, name)?);
    let object = thread.root(new_instance(thread, jdk::THREAD.initialized(thread)?)?);
    // The constructor makes another, but the thread must have somewhere to keep its status until then.
    if jdk::thread::HOLDER.exists() {
        object.set(&jdk::thread::HOLDER, new_instance(thread, jdk::THREAD_FIELD_HOLDER.initialized(thread)?)?);
    }
    object.set(&jdk::thread::PRIORITY, jdk::thread::NORMAL_PRIORITY);
    thread.is_attaching.store(true, SeqCst);
    thread.bind_object(object.load());
    jdk::thread::NEW.call(thread, &[object.load().into(), group.load().into(), name.load().into()])?;
    object.set(&jdk::thread::DAEMON, thread.daemon.load(Relaxed));
    object.set(&jdk::thread::STATUS, Status::Runnable as i32);
    thread.is_attaching.store(false, SeqCst);
    post(thread, Event::ThreadStart);
    Ok(())
}

/// Lists a thread that Java code did not start in its group, if groups keep lists.
fn join_group(thread: &Thread, group: Ref) -> Throws<()> {
    if jdk::thread_group::ADD.exists() {
        jdk::thread_group::ADD.call(thread, &[group.into(), thread.object().into()])?;
    }
    Ok(())
}

/// The name of the next thread that is given none.
fn next_name(thread: &Thread) -> Throws<Ref> {
    if jdk::jni::thread::NEXT_NAME.exists() {
        return non_null(thread, jdk::jni::thread::NEXT_NAME.call(thread, &[])?.get());
    }
    let number: i32 = jdk::jni::thread::NEXT_NUMBER.call(thread, &[])?.get();
    new_string(thread, &format!("Thread-{number}"))
}

/// A stack overflow or a full heap can stop Java code from undoing a scoped value's binding. With none recorded, the
/// JDK looks for them on the stack.
pub fn forget_scoped_values(thread: &Thread) {
    if jdk::thread::SCOPED_VALUE_BINDINGS.exists()
        && let Some(object) = thread.current_object()
    {
        object.set(&jdk::thread::SCOPED_VALUE_BINDINGS, None);
        object.set(&jdk::thread::SCOPED_VALUE_CACHE, None);
    }
}

/// Ends the thread as Java sees it: reports an uncaught exception, and wakes those who joined it.
pub fn finish(thread: &Thread) {
    thread.take_stop();
    let uncaught = thread.take_exception();
    let Some(object) = thread.object().map(|object| thread.root(object)) else { return };
    if let Some(exception) = uncaught
        && jdk::thread::DISPATCH_UNCAUGHT.call(thread, &[object.load().into(), exception.into()]).is_err()
        && let Some(second) = thread.take_exception()
    {
        let name = object.get(&jdk::thread::NAME).map(Ref::to_text).unwrap_or_default();
        output::print(&format!(
            "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{name}\"\n",
            second.class()
        ));
    }
    // Nothing can be done about a failure here, and `java` ignores one too.
    _ = jdk::thread::EXIT.call(thread, &[object.load().into()]);
    thread.take_exception();
    post(thread, Event::ThreadEnd);
    thread.release_locks_above(0);
    _ = monitors::synchronized(thread, object.load(), || {
        object.set(&jdk::thread::STATUS, Status::Terminated as i32);
        object.set(&jdk::thread::EETOP, 0);
        monitors::notify(thread, object.load(), true)
    });
    thread.unbind_object();
}

/// Finishes the calling thread and gives up its record.
pub fn detach(thread: &'static Thread) {
    while thread.holds_critical_array() {
        gc::leave_critical_region(thread);
    }
    finish(thread);
    thread.retire();
}

/// Makes the calling OS thread a running Java thread, unless memory is short. It calls Java through [`on_vm_stack`].
pub fn attach(name: Option<&str>, daemon: bool, group: impl FnOnce() -> Ref) -> Option<&'static Thread> {
    let thread = thread::attach(daemon).ok()?;

    let introduce = || -> Throws<()> {
        let group = thread.root(group());
        create_object(thread, group.load(), name.unwrap_or_default())?;
        if name.is_none() {
            let name = next_name(thread)?;
            non_null(thread, thread.object())?.set(&jdk::thread::NAME, name);
        }
        join_group(thread, group.load())
    };
    if on_vm_stack(introduce).is_err() {
        thread.take_exception();
        detach_attached(thread);
        return None;
    }
    Some(thread)
}

/// Undoes [`attach`].
pub fn detach_attached(thread: &'static Thread) {
    on_vm_stack(|| detach(thread));
    VmStack::uninstall();
}
