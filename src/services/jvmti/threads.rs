//! Threads and their groups.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::abi::{CText, Error, In, Out, Status, c_text, give_array, local_references, require};
use super::capabilities::can;
use super::environment::Env;
use super::events;
use crate::base::config::config;
use crate::execution::debugging::{Event, post, requests, thread_id};
use crate::execution::runtime::threads;
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, thread_group};
use crate::objects::thread::{self, Request, THREADS, Thread, World};
use crate::services::jni::references::Object;

const SUSPENDED: i32 = 0x10_0000;
const INTERRUPTED: i32 = 0x20_0000;
const IN_NATIVE: i32 = 0x40_0000;

/// While all are suspended, so is each new one.
static VIRTUAL_THREADS_ARE_SUSPENDED: AtomicBool = AtomicBool::new(false);

/// The `java.lang.Thread` that a `jthread` stands for. Null is the current one.
pub fn object_of(thread: &Thread, given: Object) -> Result<Ref, Error> {
    let object = if given.bits() == 0 { thread.object() } else { given.get() };
    let object = object.filter(|object| jdk::THREAD.is_supertype_of(object.class())).ok_or(Error::INVALID_THREAD)?;
    // A virtual thread that runs on a continuation has no state that the VM knows.
    let has_state = !jdk::thread::HOLDER.exists() || object.get(&jdk::thread::HOLDER).is_some();
    require(has_state, Error::UNSUPPORTED_OPERATION).map(|()| object)
}

pub fn alive(thread: &Thread, given: Object) -> Result<&'static Thread, Error> {
    Thread::of_object(object_of(thread, given)?).ok_or(Error::THREAD_NOT_ALIVE)
}

/// Runs `action` on a live thread, with the world stopped.
pub fn stopped<R>(
    thread: &Thread,
    given: Object,
    action: impl FnOnce(&World, &Thread) -> Result<R, Error>,
) -> Result<R, Error> {
    thread.stop_the_world(|world| action(world, alive(thread, given)?))
}

/// Runs `action` while a live thread's frames and locks stay as they are.
pub fn still<R>(thread: &Thread, given: Object, action: impl FnOnce(&Thread) -> Result<R, Error>) -> Result<R, Error> {
    if alive(thread, given)? == thread { action(thread) } else { stopped(thread, given, |_, target| action(target)) }
}

fn live_threads(are_virtual: bool) -> Vec<Ref> {
    let threads = THREADS.lock();
    let objects = threads.attached.iter().filter_map(|thread| thread.published_object());
    objects
        .filter(|&object| jdk::is_virtual_thread(object) == are_virtual && Thread::of_object(object).is_some())
        .collect()
}

pub fn platform_threads() -> Vec<Ref> {
    live_threads(false)
}

pub fn state_of(thread: &Thread, object: Ref) -> i32 {
    let mut state = object.get(&jdk::thread::STATUS);
    if let Some(target) = Thread::of_object(object) {
        let is_suspended = target.is_asked_to(Request::Suspend);
        let is_outside = state == thread::Status::Runnable as i32 && target != thread && target.is_safe();
        state |= if is_suspended { SUSPENDED } else { i32::from(is_outside) * IN_NATIVE };
        state |= i32::from(object.get(&jdk::thread::INTERRUPTED)) * INTERRUPTED;
    }
    state
}

pub extern "C" fn get_state(env: Env, given: Object, result: Out<i32>) -> Status {
    env.run(|thread| result.set(state_of(thread, object_of(thread, given)?)))
}

pub extern "C" fn get_current(env: Env, result: Out<Object>) -> Status {
    env.run(|thread| result.set(Object::local(thread, thread.object())))
}

pub extern "C" fn get_all(env: Env, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| give_array(local_references(thread, platform_threads()), &count, &array))
}

#[repr(C)]
pub struct ThreadInfo {
    name: CText,
    priority: i32,
    is_daemon: bool,
    group: Object,
    context_loader: Object,
}

fn name_text(name: Option<Ref>) -> Result<CText, Error> {
    c_text(&name.map(Ref::to_utf8).unwrap_or_default())
}

pub extern "C" fn get_info(env: Env, given: Object, result: Out<ThreadInfo>) -> Status {
    env.run(|thread| {
        let object = object_of(thread, given)?;
        let has_ended = object.get(&jdk::thread::STATUS) == thread::Status::Terminated as i32;
        result.set(ThreadInfo {
            name: name_text(object.get(&jdk::thread::NAME))?,
            priority: object.get(&jdk::thread::PRIORITY),
            is_daemon: object.get(&jdk::thread::DAEMON),
            group: Object::local(thread, object.get(&jdk::thread::GROUP).filter(|_| !has_ended)),
            context_loader: Object::local(thread, object.get(&jdk::thread::CONTEXT_LOADER)),
        })
    })
}

fn suspend_each(thread: &Thread, given: &[Object]) -> Vec<Status> {
    let objects: Vec<_> = given.iter().map(|&given| object_of(thread, given)).collect();
    let valid: Vec<Ref> = objects.iter().flatten().copied().collect();
    let mut outcomes = requests::suspend(thread, &valid).into_iter();
    thread.pause_if_suspended();
    let mut next_status =
        |_| require(outcomes.next().flatten().ok_or(Error::THREAD_NOT_ALIVE)?, Error::THREAD_SUSPENDED);
    objects.into_iter().map(|object| object.and_then(&mut next_status)).collect()
}

fn resume_one(thread: &Thread, given: Object) -> Status {
    require(requests::resume(object_of(thread, given)?).ok_or(Error::THREAD_NOT_ALIVE)?, Error::THREAD_NOT_SUSPENDED)
}

pub extern "C" fn suspend(env: Env, given: Object) -> Status {
    env.with(can::SUSPEND)?.run(|thread| suspend_each(thread, &[given])[0])
}

pub extern "C" fn resume(env: Env, given: Object) -> Status {
    env.with(can::SUSPEND)?.run(|thread| resume_one(thread, given))
}

pub extern "C" fn suspend_list(env: Env, count: i32, given: In<Object>, results: Out<Status>) -> Status {
    // SAFETY: both arrays have that length.
    env.with(can::SUSPEND)?.run(|thread| unsafe { results.fill(suspend_each(thread, given.slice(count)?)) })
}

pub extern "C" fn resume_list(env: Env, count: i32, given: In<Object>, results: Out<Status>) -> Status {
    // SAFETY: both arrays have that length.
    env.with(can::SUSPEND)?
        .run(|thread| unsafe { results.fill(given.slice(count)?.iter().map(|&one| resume_one(thread, one))) })
}

pub extern "C" fn switch_virtual_threads<const SUSPENDS: bool>(env: Env, count: i32, exceptions: In<Object>) -> Status {
    env.with(can::SUSPEND | can::SUPPORT_VIRTUAL_THREADS)?.run(|thread| {
        // SAFETY: the array has that length.
        let exceptions = unsafe { exceptions.slice(count) }?;
        VIRTUAL_THREADS_ARE_SUSPENDED.store(SUSPENDS, SeqCst);
        let mut objects = live_threads(true);
        objects.retain(|&object| exceptions.iter().all(|other| other.get() != Some(object)));
        if SUSPENDS {
            requests::suspend(thread, &objects);
            thread.pause_if_suspended();
        } else {
            for object in objects {
                requests::resume(object);
            }
        }
        Ok(())
    })
}

pub fn virtual_thread_starts(thread: &Thread) {
    if VIRTUAL_THREADS_ARE_SUSPENDED.load(SeqCst) {
        thread.ask_to(Request::Suspend);
        // They may have been resumed meanwhile.
        if !VIRTUAL_THREADS_ARE_SUSPENDED.load(SeqCst) {
            thread.end_suspension();
        }
    }
}

pub extern "C" fn stop(env: Env, given: Object, exception: Object) -> Status {
    env.with(can::SIGNAL_THREAD)?.run(|thread| {
        let exception = exception.get().filter(|object| jdk::THROWABLE.is_supertype_of(object.class()));
        let is_alive = requests::stop(object_of(thread, given)?, exception.ok_or(Error::INVALID_OBJECT)?);
        require(is_alive, Error::THREAD_NOT_ALIVE)
    })
}

pub extern "C" fn interrupt(env: Env, given: Object) -> Status {
    env.with(can::SIGNAL_THREAD)?.run(|thread| {
        let target = alive(thread, given)?;
        object_of(thread, given)?.set(&jdk::thread::INTERRUPTED, true);
        target.interrupt();
        Ok(())
    })
}

pub extern "C" fn run_agent_thread(env: Env, given: Object, function: usize, argument: u64, priority: i32) -> Status {
    env.run(|thread| {
        let object = object_of(thread, given)?;
        require(given.bits() != 0 && object.get(&jdk::thread::STATUS) == 0, Error::INVALID_THREAD)?;
        require(function != 0, Error::NULL_POINTER)?;
        require((1..=10).contains(&priority), Error::INVALID_PRIORITY)?;
        object.set(&jdk::thread::PRIORITY, priority);
        object.set(&jdk::thread::DAEMON, true);
        let name = object.get(&jdk::thread::NAME).map(Ref::to_text).unwrap_or_default();
        let body = move |thread: &'static Thread| {
            thread.set_os_name(&name);
            post(thread, Event::ThreadStart);
            events::in_scope(thread, || events::call_back(thread, env, function, &[argument]));
            threads::detach(thread);
        };
        thread::spawn(config().stack_size, Some(object), true, body).map_err(|_| Error::OUT_OF_MEMORY)
    })
}

pub extern "C" fn get_storage(env: Env, given: Object, result: Out<usize>) -> Status {
    env.run(|thread| {
        let id = thread_id(alive(thread, given)?);
        result.set(env.state.lock().threads.get(&id).map_or(0, |state| state.storage))
    })
}

pub extern "C" fn set_storage(env: Env, given: Object, data: usize) -> Status {
    env.run(|thread| {
        let id = thread_id(alive(thread, given)?);
        env.state.lock().threads.entry(id).or_default().storage = data;
        Ok(())
    })
}

fn group_of(given: Object) -> Result<Ref, Error> {
    given.get().filter(|object| jdk::THREAD_GROUP.is_supertype_of(object.class())).ok_or(Error::INVALID_THREAD_GROUP)
}

pub extern "C" fn get_top_groups(env: Env, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.run(|thread| give_array(local_references(thread, [threads::system_thread_group()]), &count, &array))
}

#[repr(C)]
pub struct GroupInfo {
    parent: Object,
    name: CText,
    max_priority: i32,
    is_daemon: bool,
}

pub extern "C" fn get_group_info(env: Env, given: Object, result: Out<GroupInfo>) -> Status {
    env.run(|thread| {
        let group = group_of(given)?;
        result.set(GroupInfo {
            parent: Object::local(thread, group.get(&thread_group::PARENT)),
            name: name_text(group.get(&thread_group::NAME))?,
            max_priority: group.get(&thread_group::MAX_PRIORITY),
            is_daemon: group.get(&thread_group::DAEMON),
        })
    })
}

pub extern "C" fn get_group_children(
    env: Env,
    given: Object,
    thread_count: Out<i32>,
    thread_array: Out<*mut Object>,
    group_count: Out<i32>,
    group_array: Out<*mut Object>,
) -> Status {
    env.run(|thread| {
        let group = group_of(given)?;
        let members = platform_threads().into_iter().filter(|member| member.get(&jdk::thread::GROUP) == Some(group));
        give_array(local_references(thread, members), &thread_count, &thread_array)?;
        let elements = |array: Option<Ref>| array.into_iter().flat_map(Ref::references).flatten();
        let weak = thread_group::WEAK_GROUPS.exists().then(|| group.get(&thread_group::WEAK_GROUPS)).flatten();
        let weak = elements(weak).filter_map(|reference| reference.get(&jdk::reference::REFERENT));
        let groups = elements(group.get(&thread_group::GROUPS)).chain(weak);
        give_array(local_references(thread, groups), &group_count, &group_array)
    })
}
