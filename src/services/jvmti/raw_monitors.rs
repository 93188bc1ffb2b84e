//! Agents' own re-entrant locks. Any OS thread may use one, in any phase, and it stays safe while it does.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::abi::{Error, Out, Status, require};
use super::environment::Env;
use crate::objects::thread::{Parker, Request, Thread};
use crate::services::jni::env::Text;

#[derive(Default)]
pub struct RawMonitor {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    owner: Option<ThreadId>,
    entries: usize,
    /// Those that have not been notified.
    waiters: VecDeque<Arc<Waiter>>,
}

/// A Java thread sleeps where an interrupt will wake it.
enum Waiter {
    Java(&'static Thread),
    Foreign(Parker),
}

impl Waiter {
    fn parker(&self) -> &Parker {
        match self {
            Self::Java(thread) => &thread.signal,
            Self::Foreign(parker) => parker,
        }
    }
}

/// The calling thread, unless it is not Java's or is collecting garbage.
fn java_thread() -> Option<&'static Thread> {
    Thread::current().filter(|thread| thread.is_safe())
}

impl RawMonitor {
    /// A suspended thread must not take the monitor, or the thread that would resume it might never get in.
    fn acquire(&self, entries: usize) {
        loop {
            let mut state = self.state.lock();
            self.released.wait_while(&mut state, |state| state.owner.is_some());
            let Some(suspended) = java_thread().filter(|thread| thread.is_asked_to(Request::Suspend)) else {
                (state.owner, state.entries) = (Some(std::thread::current().id()), entries);
                return;
            };
            drop(state);
            self.released.notify_one();
            suspended.sleep_while_suspended();
        }
    }

    fn owned(&self) -> Result<parking_lot::MutexGuard<'_, State>, Error> {
        let state = self.state.lock();
        require(state.owner == Some(std::thread::current().id()), Error::NOT_MONITOR_OWNER).map(|()| state)
    }
}

pub extern "C" fn create(_: Env, name: Text, result: Out<*mut RawMonitor>) -> Status {
    require(name.get().is_some() && !result.is_null(), Error::NULL_POINTER)?;
    result.set(Box::into_raw(Box::default()))
}

pub extern "C" fn destroy(_: Env, monitor: Option<&mut RawMonitor>) -> Status {
    let monitor = monitor.ok_or(Error::INVALID_MONITOR)?;
    let is_free = monitor.state.lock().owner.is_none();
    require(is_free || monitor.owned().is_ok(), Error::NOT_MONITOR_OWNER)?;
    // SAFETY: `create` made the box, and the agent does not use it again.
    drop(unsafe { Box::from_raw(monitor) });
    Ok(())
}

pub extern "C" fn enter(_: Env, monitor: Option<&RawMonitor>) -> Status {
    let monitor = monitor.ok_or(Error::INVALID_MONITOR)?;
    match monitor.owned() {
        Ok(mut state) => state.entries += 1,
        Err(_) => monitor.acquire(1),
    }
    Ok(())
}

pub extern "C" fn exit(_: Env, monitor: Option<&RawMonitor>) -> Status {
    let monitor = monitor.ok_or(Error::INVALID_MONITOR)?;
    let mut state = monitor.owned()?;
    state.entries -= 1;
    if state.entries == 0 {
        state.owner = None;
        monitor.released.notify_one();
    }
    Ok(())
}

pub extern "C" fn wait(_: Env, monitor: Option<&RawMonitor>, millis: i64) -> Status {
    let monitor = monitor.ok_or(Error::INVALID_MONITOR)?;
    let deadline = (millis > 0).then(|| Instant::now().checked_add(Duration::from_millis(millis as u64))).flatten();
    let waiter = Arc::new(java_thread().map_or_else(|| Waiter::Foreign(Parker::default()), Waiter::Java));
    let mut state = monitor.owned()?;
    let entries = state.entries;
    state.waiters.push_back(waiter.clone());
    state.owner = None;
    monitor.released.notify_one();
    drop(state);

    let is_this = |other: &Arc<Waiter>| Arc::ptr_eq(other, &waiter);
    let mut is_interrupted = false;
    while monitor.state.lock().waiters.iter().any(is_this) {
        is_interrupted = java_thread().is_some_and(take_interrupt);
        if is_interrupted || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            monitor.state.lock().waiters.retain(|other| !is_this(other));
            break;
        }
        waiter.parker().park(deadline);
    }
    monitor.acquire(entries);
    require(!is_interrupted, Error::INTERRUPT)
}

fn take_interrupt(thread: &Thread) -> bool {
    thread.resume_running();
    let is_interrupted = thread.take_interrupt();
    thread.become_safe();
    is_interrupted
}

pub extern "C" fn notify<const ALL: bool>(_: Env, monitor: Option<&RawMonitor>) -> Status {
    let mut state = monitor.ok_or(Error::INVALID_MONITOR)?.owned()?;
    let count = if ALL { state.waiters.len() } else { state.waiters.len().min(1) };
    for waiter in state.waiters.drain(..count) {
        waiter.parker().unpark();
    }
    Ok(())
}
