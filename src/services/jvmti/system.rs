//! Memory, properties, class paths, clocks and the like.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::abi::{self, CText, Error, Out, Status, c_array, c_text, error_name, give_array, non_negative, require};
use super::agents::{Phase, phase};
use super::capabilities::can;
use super::environment::{self, Env};
use super::threads;
use crate::base::config::config;
use crate::execution::loading::boot_path;
use crate::execution::runtime::Throws;
use crate::objects::thread::Thread;
use crate::services::instrument;
use crate::services::jni::env::Text;
use crate::services::jni::references::Object;
use crate::services::jni::table::FUNCTIONS;
use crate::services::natives::platform::{clocks, properties};

/// What agents have added to the class path before there was a loader for it.
static EARLY_CLASS_PATH: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub extern "C" fn allocate(_: Env, size: i64, result: Out<*mut u8>) -> Status {
    require(!result.is_null(), Error::NULL_POINTER)?;
    result.set(abi::allocate(non_negative(size)?)?)
}

pub extern "C" fn deallocate(_: Env, block: *mut libc::c_void) -> Status {
    // SAFETY: the block is null, or came from `abi::allocate`.
    unsafe { libc::free(block) };
    Ok(())
}

pub extern "C" fn get_version(_: Env, result: Out<i32>) -> Status {
    result.set(environment::version())
}

pub extern "C" fn get_error_name(_: Env, number: u32, result: Out<CText>) -> Status {
    result.set(c_text(error_name(number).ok_or(Error::ILLEGAL_ARGUMENT)?.as_bytes())?)
}

pub extern "C" fn get_location_format(_: Env, result: Out<i32>) -> Status {
    const BYTECODE_OFFSETS: i32 = 1;
    result.set(BYTECODE_OFFSETS)
}

pub extern "C" fn get_processors(_: Env, result: Out<i32>) -> Status {
    result.set(config().processors as i32)
}

/// Logs are chosen on the command line alone.
pub extern "C" fn set_verbose(_: Env, _flag: i32, is_on: bool) -> Status {
    require(!is_on, Error::NOT_AVAILABLE)
}

pub extern "C" fn get_jni_functions(_: Env, result: Out<*mut *const ()>) -> Status {
    result.set(c_array(FUNCTIONS.0.to_vec())?)
}

/// There are none, whether functions or events.
pub extern "C" fn get_extensions(_: Env, count: Out<i32>, array: Out<*mut u8>) -> Status {
    give_array(Vec::new(), &count, &array)
}

pub extern "C" fn set_extension_callback(_: Env) -> Status {
    Err(Error::ILLEGAL_ARGUMENT)
}

fn os_text(text: &Text) -> Result<OsString, Error> {
    Ok(OsStr::from_bytes(text.get().ok_or(Error::NULL_POINTER)?.to_bytes()).into())
}

pub extern "C" fn get_properties(_: Env, count: Out<i32>, array: Out<*mut CText>) -> Status {
    let mut names: Vec<OsString> = properties::before_boot().into_iter().map(|(name, _)| name).collect();
    names.sort();
    names.dedup();
    give_array(names.iter().map(|name| c_text(name.as_bytes())).collect::<Result<_, _>>()?, &count, &array)
}

pub extern "C" fn get_property(_: Env, name: Text, result: Out<CText>) -> Status {
    let name = os_text(&name)?;
    let (_, value) =
        properties::before_boot().into_iter().rfind(|(other, _)| *other == name).ok_or(Error::NOT_AVAILABLE)?;
    result.set(c_text(value.as_bytes())?)
}

/// A null value only asks whether the property can be set.
pub extern "C" fn set_property(_: Env, name: Text, value: Text) -> Status {
    require(phase() == Phase::OnLoad, Error::WRONG_PHASE)?;
    properties::FROM_AGENTS.lock().push((os_text(&name)?, os_text(&value)?));
    Ok(())
}

/// Once the VM is running, it must be a file.
fn path_entry(entry: &Text) -> Result<PathBuf, Error> {
    let path = PathBuf::from(os_text(entry)?);
    require(matches!(phase(), Phase::OnLoad | Phase::Live), Error::WRONG_PHASE)?;
    require(phase() == Phase::OnLoad || path.is_file(), Error::ILLEGAL_ARGUMENT).map(|()| path)
}

pub extern "C" fn add_to_boot_path(_: Env, entry: Text) -> Status {
    path_entry(&entry).map(boot_path::append)
}

pub extern "C" fn add_to_class_path(env: Env, entry: Text) -> Status {
    let path = path_entry(&entry)?;
    if phase() == Phase::OnLoad {
        EARLY_CLASS_PATH.lock().push(path);
        return Ok(());
    }
    env.run(|thread| instrument::append_to_system_path(thread, &path).map_err(|_| Error::CLASS_LOADER_UNSUPPORTED))
}

pub fn complete_class_path(thread: &Thread) -> Throws<()> {
    let entries = std::mem::take(&mut *EARLY_CLASS_PATH.lock());
    entries.iter().try_for_each(|path| instrument::append_to_system_path(thread, path))
}

#[repr(C)]
pub struct TimerInfo {
    largest: u64,
    may_skip: [bool; 2],
    kind: i32,
    reserved: [i64; 2],
}

pub extern "C" fn get_timer(_: Env, result: Out<TimerInfo>) -> Status {
    const ELAPSED: i32 = 32;
    result.set(TimerInfo { largest: u64::MAX, may_skip: [false; 2], kind: ELAPSED, reserved: [0; 2] })
}

pub extern "C" fn get_cpu_timer(_: Env, result: Out<TimerInfo>) -> Status {
    const TOTAL_CPU: i32 = 31;
    result.set(TimerInfo { largest: u64::MAX, may_skip: [false; 2], kind: TOTAL_CPU, reserved: [0; 2] })
}

pub extern "C" fn get_time(_: Env, result: Out<i64>) -> Status {
    result.set(clocks::nanos(libc::CLOCK_MONOTONIC))
}

pub extern "C" fn get_own_cpu_time(env: Env, result: Out<i64>) -> Status {
    env.with(can::GET_OWN_CPU_TIME).or_else(|_| env.with(can::GET_CPU_TIME))?;
    result.set(clocks::nanos(libc::CLOCK_THREAD_CPUTIME_ID))
}

pub extern "C" fn get_cpu_time(env: Env, target: Object, result: Out<i64>) -> Status {
    env.with(can::GET_CPU_TIME)?.run(|thread| {
        let time = Thread::if_alive(threads::object_of(thread, target)?, |target| {
            let (os_thread, mut clock) = (target.os_thread.load(Relaxed) as libc::pthread_t, 0);
            // SAFETY: the thread is alive, and the call writes only `clock`.
            let has_clock = os_thread != 0 && unsafe { libc::pthread_getcpuclockid(os_thread, &raw mut clock) } == 0;
            if has_clock { clocks::nanos(clock) } else { 0 }
        });
        result.set(time.ok_or(Error::THREAD_NOT_ALIVE)?)
    })
}

pub extern "C" fn set_native_prefix(env: Env, prefix: Text) -> Status {
    store_prefixes(env, prefix.get().is_some().then_some(prefix).as_slice())
}

pub extern "C" fn set_native_prefixes(env: Env, count: i32, prefixes: abi::In<Text>) -> Status {
    // SAFETY: the array has that length.
    store_prefixes(env, unsafe { prefixes.slice(count) }?)
}

fn store_prefixes(env: Env, prefixes: &[Text]) -> Status {
    let prefixes = prefixes.iter().map(|prefix| prefix.bytes().to_vec()).collect();
    crate::execution::redefinition::set_native_prefixes(env.with(can::SET_NATIVE_PREFIX)?.owner().0, prefixes);
    Ok(())
}
