//! The `jvmtiEnv`: one agent's connection to the VM.

use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::abi::{Error, Out, Status, require};
use super::agents::{Phase, phase};
use super::heap::Tags;
use super::{events, heap, members, table};
use crate::base::config::config;
use crate::execution::debugging::{self, Owner};
use crate::execution::runtime;
use crate::gc;
use crate::objects::metadata::StorageRef;
use crate::objects::thread::Thread;
use crate::services::jni;

const INTERFACE: i32 = 0x3000_0000;
const INTERFACE_MASK: i32 = 0x7000_0000;

static ENVIRONMENTS: boxcar::Vec<Env> = boxcar::Vec::new();

/// A `jvmtiEnv *`. An environment is never freed.
pub type Env = &'static Environment;

#[repr(C)]
pub struct Environment {
    functions: &'static table::Functions,
    is_disposed: AtomicBool,
    storage: AtomicUsize,
    pub state: Mutex<State>,
    pub tags: Mutex<Tags>,
}

#[derive(Default)]
pub struct State {
    pub capabilities: u64,
    /// By event, from the first.
    pub callbacks: Vec<usize>,
    /// The set of those enabled for every thread.
    pub events: u64,
    /// By thread id.
    pub threads: HashMap<i64, ThreadState>,
    pub transforms_classes: bool,
}

#[derive(Default)]
pub struct ThreadState {
    pub events: u64,
    pub storage: usize,
}

pub fn environments() -> impl Iterator<Item = Env> {
    ENVIRONMENTS.iter().map(|(_, env)| *env).filter(|env| !env.is_disposed.load(Relaxed))
}

/// JVMTI's version is that of the JDK.
pub fn version() -> i32 {
    INTERFACE | i32::from(config().feature_release) << 16
}

/// `GetEnv` for a version that is not JNI's. Returns the address of a new environment.
pub fn get_env(wanted: i32) -> Option<usize> {
    static FIRST: Once = Once::new();
    let is_supported = wanted & INTERFACE_MASK == INTERFACE && wanted >> 16 <= version() >> 16;
    if !is_supported || !matches!(phase(), Phase::OnLoad | Phase::Live) {
        return None;
    }
    FIRST.call_once(|| {
        debugging::install(events::deliver);
        gc::listen(&Collections);
    });
    let env = Box::leak(Box::new(Environment {
        functions: &table::FUNCTIONS,
        is_disposed: AtomicBool::new(false),
        storage: AtomicUsize::new(0),
        state: Mutex::default(),
        tags: Mutex::default(),
    }));
    ENVIRONMENTS.push(env);
    events::update_wanted();
    Some(env.owner().0)
}

impl Environment {
    pub fn owner(&self) -> Owner {
        Owner(std::ptr::from_ref(self) as usize)
    }

    pub fn has(&self, capability: u64) -> bool {
        self.state.lock().capabilities & capability == capability
    }

    /// For a function that needs this capability.
    pub fn with(&self, capability: u64) -> Result<&Self, Error> {
        require(self.has(capability), Error::MUST_POSSESS_CAPABILITY).map(|()| self)
    }

    /// Runs `action` in the VM. Any pending exception is set aside meanwhile, and none that it throws is kept.
    pub fn run(&self, action: impl FnOnce(&Thread) -> Status) -> Status {
        require(!self.is_disposed.load(Relaxed), Error::INVALID_ENVIRONMENT)?;
        require(matches!(phase(), Phase::Start | Phase::Live), Error::WRONG_PHASE)?;
        let thread = Thread::current().ok_or(Error::UNATTACHED_THREAD)?;
        jni::env::Env::of(thread).run(|thread| without_exception(thread, || action(thread)))
    }
}

pub fn without_exception<R>(thread: &Thread, action: impl FnOnce() -> R) -> R {
    let pending = thread.root(thread.take_exception());
    let result = action();
    thread.take_exception();
    if let Some(pending) = pending.load() {
        runtime::throw_object(thread, pending);
    }
    result
}

pub extern "C" fn dispose(env: Env) -> Status {
    *env.state.lock() = State::default();
    // Outside the live phase there is nothing to take back, or no need to.
    _ = env.run(|thread| {
        env.tags.lock().clear();
        thread.stop_the_world(|world| {
            debugging::remove_points(world, |_, owner| owner == env.owner());
            for target in &world.threads {
                debugging::cancel_frame_pops(target, env.owner());
            }
        });
        events::apply(thread);
        Ok(())
    });
    env.is_disposed.store(true, Relaxed);
    Ok(())
}

pub extern "C" fn get_storage(env: Env, result: Out<usize>) -> Status {
    result.set(env.storage.load(Relaxed))
}

pub extern "C" fn set_storage(env: Env, data: usize) -> Status {
    env.storage.store(data, Relaxed);
    Ok(())
}

struct Collections;

impl gc::Listener for Collections {
    fn unloading(&self, is_dead: &dyn Fn(StorageRef) -> bool) {
        debugging::forget_points(is_dead);
        members::forget_ids(is_dead);
    }

    fn collecting(&self) {
        events::deliver_bare(debugging::EventKind::CollectionStart);
    }

    fn collected(&self, _: &gc::Summary) {
        heap::sweep_tags();
        events::deliver_bare(debugging::EventKind::CollectionFinish);
    }
}
