//! Objects and their tags.

mod graph;
pub mod legacy;
pub mod walk;

use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::{Condvar, Mutex};
use rvm_abi::layout::object::HASH_SHIFT;
use smallvec::SmallVec;

use super::abi::{Error, In, Out, Status, c_array, local_references, require};
use super::capabilities::can;
use super::environment::{Env, environments};
use super::events;
use crate::base::config::config;
use crate::execution::debugging::EventKind;
use crate::gc;
use crate::objects::heap::{Ref, RootSlot, WEAK_GLOBALS};
use crate::objects::thread::{self, Thread};
use crate::services::jni::references::Object;

/// The tags of objects that have been collected, for agents that have yet to be told.
static FREED: Mutex<Vec<(Env, i64)>> = Mutex::new(Vec::new());
static HAS_FREED: Condvar = Condvar::new();

/// Weak roots and their tags, by identity hash, which does not change when an object moves.
#[derive(Default)]
pub struct Tags(HashMap<u32, SmallVec<[(RootSlot, i64); 1]>>);

impl Tags {
    /// Zero for none.
    fn get(&self, object: Ref) -> i64 {
        let rivals = self.0.get(&(object.status().load(Relaxed) >> HASH_SHIFT));
        rivals.into_iter().flatten().find(|(slot, _)| slot.get() == Some(object)).map_or(0, |&(_, tag)| tag)
    }

    fn set(&mut self, thread: &Thread, object: Ref, tag: i64) {
        if self.get(object) == tag {
            return;
        }
        let hash = thread.identity_hash(object) as u32;
        let rivals = self.0.entry(hash).or_default();
        if let Some(index) = rivals.iter().position(|(slot, _)| slot.get() == Some(object)) {
            WEAK_GLOBALS.lock().remove(rivals.swap_remove(index).0);
        }
        if tag != 0 {
            rivals.push((WEAK_GLOBALS.lock().add(Some(object)), tag));
        } else if rivals.is_empty() {
            self.0.remove(&hash);
        }
    }

    /// Removes those that `is_unwanted` picks, and returns their tags.
    fn remove(&mut self, is_unwanted: impl Fn(RootSlot) -> bool) -> Vec<i64> {
        let mut removed = Vec::new();
        self.0.retain(|_, rivals| {
            while let Some(index) = rivals.iter().position(|&(slot, _)| is_unwanted(slot)) {
                let (slot, tag) = rivals.swap_remove(index);
                WEAK_GLOBALS.lock().remove(slot);
                removed.push(tag);
            }
            !rivals.is_empty()
        });
        removed
    }

    pub fn clear(&mut self) {
        self.remove(|_| true);
    }
}

/// After a collection.
pub fn sweep_tags() {
    for env in environments() {
        let freed = env.tags.lock().remove(|slot| slot.get().is_none());
        if env.state.lock().callback(EventKind::ObjectFree, 0).is_some() {
            FREED.lock().extend(freed.into_iter().map(|tag| (env, tag)));
            HAS_FREED.notify_one();
        }
    }
}

/// The events come from a thread of the VM's, since `libjdwp` uses JNI in them.
pub fn start_reporting_freed() {
    static STARTED: Once = Once::new();
    let serve = |thread: &'static Thread| {
        thread.set_os_name("rvm JVMTI tags");
        loop {
            thread.blocking(|| HAS_FREED.wait_while(&mut FREED.lock(), |freed| freed.is_empty()));
            report_freed(thread);
        }
    };
    // Without the thread, the events come when the VM exits.
    STARTED.call_once(|| _ = thread::spawn(config().stack_size, None, true, serve));
}

/// Returns once every object that has been collected so far has been reported.
pub fn report_freed(thread: &Thread) {
    static REPORTING: Mutex<()> = Mutex::new(());
    let report = || {
        let _in_order = REPORTING.lock();
        let freed = std::mem::take(&mut *FREED.lock());
        for (env, tag) in freed {
            let function = env.state.lock().callback(EventKind::ObjectFree, 0);
            if let Some(function) = function {
                events::call(env, function, &[tag as u64]);
            }
        }
    };
    events::in_scope(thread, || thread.blocking(report));
}

fn object_of(given: Object) -> Result<Ref, Error> {
    given.get().ok_or(Error::INVALID_OBJECT)
}

pub extern "C" fn get_tag(env: Env, object: Object, result: Out<i64>) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|_| result.set(env.tags.lock().get(object_of(object)?)))
}

pub extern "C" fn set_tag(env: Env, object: Object, tag: i64) -> Status {
    env.with(can::TAG_OBJECTS)?.run(|thread| {
        env.tags.lock().set(thread, object_of(object)?, tag);
        Ok(())
    })
}

pub extern "C" fn get_tagged(
    env: Env,
    wanted_count: i32,
    wanted: In<i64>,
    count: Out<i32>,
    objects: Out<*mut Object>,
    tags: Out<*mut i64>,
) -> Status {
    // SAFETY: the array has that length.
    let wanted = unsafe { wanted.slice(wanted_count) }?;
    require(!wanted.contains(&0), Error::ILLEGAL_ARGUMENT)?;
    env.with(can::TAG_OBJECTS)?.run(|thread| {
        let all = env.tags.lock();
        let found = all.0.values().flatten().filter(|(_, tag)| wanted.contains(tag));
        let (found, found_tags): (Vec<Ref>, Vec<i64>) =
            found.filter_map(|&(slot, tag)| Some((slot.get()?, tag))).unzip();
        count.set(found.len() as i32)?;
        objects.offer(|| c_array(local_references(thread, found)))?;
        tags.offer(|| c_array(found_tags))
    })
}

pub extern "C" fn collect(env: Env) -> Status {
    env.run(|thread| {
        gc::collect(thread, gc::Cause::Requested);
        Ok(())
    })
}

pub extern "C" fn get_hash(env: Env, object: Object, result: Out<i32>) -> Status {
    env.run(|thread| result.set(thread.identity_hash(object_of(object)?)))
}

pub extern "C" fn get_size(env: Env, object: Object, result: Out<i64>) -> Status {
    env.run(|_| result.set(object_of(object)?.size() as i64))
}
