//! Stack traces, local variables, and ending a frame early.

use rvm_classfile::{Kind, access, descriptor};

use super::abi::{Error, In, Out, Status, allocate, local_references, non_negative, require};
use super::capabilities::can;
use super::environment::Env;
use super::members::MethodId;
use super::threads::{self, still, stopped};
use crate::execution::debugging;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::{Frame, Request, Thread};
use crate::services::jni::env::Passed;
use crate::services::jni::references::Object;

#[repr(C)]
pub struct FrameInfo {
    method: MethodId,
    location: i64,
}

impl FrameInfo {
    fn of(frame: Frame) -> Self {
        let location = if frame.method.is(access::NATIVE) { -1 } else { frame.bci().into() };
        Self { method: MethodId::of(frame.method), location }
    }
}

pub extern "C" fn count(env: Env, target: Object, result: Out<i32>) -> Status {
    env.run(|thread| result.set(still(thread, target, |target| Ok(target.frames().count()))? as i32))
}

pub extern "C" fn get_location(env: Env, target: Object, depth: i32, method: Out<MethodId>, at: Out<i64>) -> Status {
    let find =
        |target: &Thread| target.frames().nth(non_negative(depth)?).map(FrameInfo::of).ok_or(Error::NO_MORE_FRAMES);
    env.run(|thread| {
        let frame = still(thread, target, find)?;
        method.set(frame.method)?;
        at.set(frame.location)
    })
}

/// A negative `start` counts from the oldest frame.
pub extern "C" fn get_trace(
    env: Env,
    target: Object,
    start: i32,
    most: i32,
    buffer: Out<FrameInfo>,
    count: Out<i32>,
) -> Status {
    let collect = |target: &Thread| -> Result<Vec<FrameInfo>, Error> {
        let first =
            if start < 0 { non_negative(target.frames().count() as i64 + i64::from(start))? } else { start as usize };
        require(start <= 0 || target.frames().nth(first).is_some(), Error::ILLEGAL_ARGUMENT)?;
        Ok(target.frames().skip(first).take(non_negative(most)?).map(FrameInfo::of).collect())
    };
    env.run(|thread| {
        let frames = still(thread, target, collect)?;
        count.set(frames.len() as i32)?;
        // SAFETY: the buffer has room for `most`.
        unsafe { buffer.fill(frames) }
    })
}

#[repr(C)]
pub struct StackInfo {
    thread: Object,
    state: i32,
    frames: *mut FrameInfo,
    count: i32,
}

/// The world must be stopped. The frames lie after the records, since C code frees just one block.
fn give_traces(thread: &Thread, targets: &[Object], most: i32, result: &Out<*mut StackInfo>) -> Status {
    let (most, mut traces) = (non_negative(most)?, Vec::new());
    require(!result.is_null(), Error::NULL_POINTER)?;
    for &target in targets {
        let frames: Vec<FrameInfo> = match threads::alive(thread, target) {
            Ok(target) => target.frames().take(most).map(FrameInfo::of).collect(),
            Err(Error::THREAD_NOT_ALIVE) => Vec::new(),
            Err(error) => return Err(error),
        };
        traces.push((target, threads::state_of(thread, target.get().ok_or(Error::INVALID_THREAD)?), frames));
    }
    let total: usize = traces.iter().map(|(.., frames)| size_of_val(&**frames)).sum();
    let records = allocate(traces.len() * size_of::<StackInfo>() + total)?.cast::<StackInfo>();
    let mut next = records.wrapping_add(traces.len()).cast::<FrameInfo>();
    for (index, (thread, state, frames)) in traces.into_iter().enumerate() {
        // SAFETY: the block has room for each record and each frame.
        unsafe {
            records.add(index).write(StackInfo { thread, state, frames: next, count: frames.len() as i32 });
            next.copy_from_nonoverlapping(frames.as_ptr(), frames.len());
            next = next.add(frames.len());
        }
    }
    result.set(records)
}

pub extern "C" fn get_all_traces(env: Env, most: i32, result: Out<*mut StackInfo>, count: Out<i32>) -> Status {
    env.run(|thread| {
        thread.stop_the_world(|_| {
            let targets = local_references(thread, threads::platform_threads());
            count.set(targets.len() as i32)?;
            give_traces(thread, &targets, most, &result)
        })
    })
}

pub extern "C" fn get_traces(
    env: Env,
    count: i32,
    targets: In<Object>,
    most: i32,
    result: Out<*mut StackInfo>,
) -> Status {
    // SAFETY: the array has that length.
    let targets = unsafe { targets.slice(count) }?;
    env.run(|thread| thread.stop_the_world(|_| give_traces(thread, targets, most, &result)))
}

fn local_at(depth: i32, slot: i32) -> Result<(usize, u16), Error> {
    Ok((non_negative(depth)?, slot.try_into().map_err(|_| Error::INVALID_SLOT)?))
}

pub extern "C" fn get_local<T: Passed>(env: Env, target: Object, depth: i32, slot: i32, result: Out<T>) -> Status {
    env.with(can::ACCESS_LOCALS)?.run(|thread| {
        stopped(thread, target, |world, target| {
            let value = debugging::get_local(world, thread, target, local_at(depth, slot)?, T::TYPE.kind())?;
            result.set(T::from_java(thread, value))
        })
    })
}

pub extern "C" fn get_receiver(env: Env, target: Object, depth: i32, result: Out<Object>) -> Status {
    env.with(can::ACCESS_LOCALS)?.run(|thread| {
        stopped(thread, target, |world, target| {
            let frame = target.frames().nth(non_negative(depth)?).ok_or(Error::NO_MORE_FRAMES)?;
            require(!frame.method.is_static(), Error::INVALID_SLOT)?;
            let receiver = if frame.method.runs_natively() {
                // SAFETY: a native method's frame holds its arguments.
                unsafe { frame.caller().value(0, Kind::Reference) }
            } else {
                debugging::get_local(world, thread, target, local_at(depth, 0)?, Kind::Reference)?
            };
            result.set(Object::from_java(thread, receiver))
        })
    })
}

/// Whether an instance of `class` may go where the type with this descriptor is declared. No class is loaded to tell.
fn conforms(class: ClassRef, declared: &[u8]) -> bool {
    match (declared, class.element()) {
        ([b'[', element @ ..], Some(actual)) => conforms(actual, element),
        _ => class.lineage().chain(class.all_interfaces()).any(|supertype| supertype.descriptor() == declared),
    }
}

fn require_conforming(value: JavaValue, declared: Option<&[u8]>) -> Status {
    let object = value.is_reference().then(|| value.get::<Option<Ref>>()).flatten();
    require(
        object.zip(declared).is_none_or(|(object, declared)| conforms(object.class(), declared)),
        Error::TYPE_MISMATCH,
    )
}

pub extern "C" fn set_local<T: Passed>(env: Env, target: Object, depth: i32, slot: i32, value: T) -> Status {
    env.with(can::ACCESS_LOCALS)?.run(|thread| {
        stopped(thread, target, |world, target| {
            let (depth, slot) = local_at(depth, slot)?;
            let frame = target.frames().nth(depth).ok_or(Error::NO_MORE_FRAMES)?;
            let (method, pool) = (frame.method, frame.method.class.pool());
            let variable = method.code().and_then(|code| code.local_variable(pool, slot, frame.bci()));
            require_conforming(value.to_java(), variable.map(|(_, declared)| declared))?;
            Ok(debugging::set_local(world, target, (depth, slot), value.to_java())?)
        })
    })
}

fn require_suspended(thread: &Thread, target: &Thread) -> Status {
    require(target == thread || target.is_asked_to(Request::Suspend), Error::THREAD_NOT_SUSPENDED)
}

pub extern "C" fn notify_pop(env: Env, target: Object, depth: i32) -> Status {
    env.with(can::SEE_FRAME_POPS)?.run(|thread| {
        stopped(thread, target, |world, target| {
            require_suspended(thread, target)?;
            Ok(debugging::notify_frame_pop(world, target, non_negative(depth)?, env.owner())?)
        })
    })
}

pub extern "C" fn cancel_pops(env: Env, target: Object) -> Status {
    env.with(can::SEE_FRAME_POPS)?.run(|thread| {
        let target = threads::alive(thread, target)?;
        require_suspended(thread, target)?;
        debugging::cancel_frame_pops(target, env.owner());
        Ok(())
    })
}

pub extern "C" fn pop(env: Env, target: Object) -> Status {
    env.with(can::POP_FRAME)?.run(|thread| {
        stopped(thread, target, |world, target| {
            require_suspended(thread, target)?;
            Ok(debugging::pop_frame(world, target)?)
        })
    })
}

fn return_early(env: Env, target: Object, value: impl FnOnce() -> Option<JavaValue>) -> Status {
    env.with(can::FORCE_RETURN)?.run(|thread| {
        stopped(thread, target, |world, target| {
            require_suspended(thread, target)?;
            let (value, method) = (value(), target.frames().next().ok_or(Error::NO_MORE_FRAMES)?.method);
            if let Some(value) = value {
                require_conforming(value, Some(descriptor::result(method.descriptor())))?;
            }
            Ok(debugging::force_return(world, target, value)?)
        })
    })
}

pub extern "C" fn force_return<T: Passed>(env: Env, target: Object, value: T) -> Status {
    return_early(env, target, || Some(value.to_java()))
}

pub extern "C" fn force_void_return(env: Env, target: Object) -> Status {
    return_early(env, target, || None)
}
