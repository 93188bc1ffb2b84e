//! Who holds and who wants the monitors of objects.

use super::abi::{Error, Out, Status, c_array, give_array, local_references};
use super::capabilities::can;
use super::environment::Env;
use super::threads::still;
use crate::execution::debugging::owned_monitors;
use crate::objects::jdk;
use crate::objects::thread::{self, Thread};
use crate::services::jni::references::Object;

pub extern "C" fn get_owned(env: Env, target: Object, count: Out<i32>, array: Out<*mut Object>) -> Status {
    env.with(can::GET_OWNED_MONITORS)?.run(|thread| {
        still(thread, target, |target| {
            let objects = owned_monitors(target).into_iter().map(|(object, _)| object);
            give_array(local_references(thread, objects), &count, &array)
        })
    })
}

#[repr(C)]
pub struct DepthInfo {
    monitor: Object,
    depth: i32,
}

pub extern "C" fn get_owned_depths(env: Env, target: Object, count: Out<i32>, array: Out<*mut DepthInfo>) -> Status {
    env.with(can::GET_MONITOR_DEPTHS)?.run(|thread| {
        still(thread, target, |target| {
            let infos = owned_monitors(target).into_iter().map(|(object, depth)| DepthInfo {
                monitor: Object::local(thread, object),
                depth: depth.map_or(-1, |depth| depth as i32),
            });
            give_array(infos.collect(), &count, &array)
        })
    })
}

fn is_blocked(thread: &Thread) -> bool {
    thread.object().is_some_and(|object| object.get(&jdk::thread::STATUS) == thread::Status::Blocked as i32)
}

pub extern "C" fn get_contended(env: Env, target: Object, result: Out<Object>) -> Status {
    // From JDK 23, a thread that waits to be notified does not count.
    let counts_waiting = crate::base::config::config().feature_release < 23;
    env.with(can::GET_CONTENDED_MONITOR)?.run(|thread| {
        still(thread, target, |target| {
            result.set(Object::local(thread, target.blocked_on().filter(|_| counts_waiting || is_blocked(target))))
        })
    })
}

#[repr(C)]
pub struct Usage {
    owner: Object,
    entries: i32,
    entering_count: i32,
    entering: *mut Object,
    waiting_count: i32,
    waiting: *mut Object,
}

pub extern "C" fn get_usage(env: Env, object: Object, result: Out<Usage>) -> Status {
    env.with(can::GET_MONITOR_USAGE)?.run(|thread| {
        thread.stop_the_world(|world| {
            let object = object.get().ok_or(Error::INVALID_OBJECT)?;
            let (sleepers, others): (Vec<&Thread>, Vec<&Thread>) =
                world.threads.iter().partition(|other| other.blocked_on() == Some(object));
            let owner = others.into_iter().find(|other| other.holds_lock(object));
            let those = |are_blocked: bool| {
                let chosen = sleepers.iter().filter(|sleeper| is_blocked(sleeper) == are_blocked);
                local_references(thread, chosen.filter_map(|sleeper| sleeper.object()))
            };
            let (entering, waiting) = (those(true), those(false));
            result.set(Usage {
                owner: Object::local(thread, owner.and_then(Thread::object)),
                entries: owner.map_or(0, |owner| owner.lock_history().filter(|&other| other == object).count() as i32),
                entering_count: entering.len() as i32,
                entering: c_array(entering)?,
                waiting_count: waiting.len() as i32,
                waiting: c_array(waiting)?,
            })
        })
    })
}
