//! What an agent may ask for.

use super::abi::{Error, Out, Status, require};
use super::agents::{Phase, phase};
use super::environment::Env;
use crate::execution::debugging::EventKind;
use crate::objects::jdk;
use crate::objects::thread::{is_debuggable, make_debuggable};

/// The bits of a `jvmtiCapabilities`, for those that rvm has.
pub mod can {
    pub const TAG_OBJECTS: u64 = 1 << 0;
    pub const WATCH_WRITES: u64 = 1 << 1;
    pub const WATCH_READS: u64 = 1 << 2;
    pub const GET_BYTECODES: u64 = 1 << 3;
    pub const GET_SYNTHETIC: u64 = 1 << 4;
    pub const GET_OWNED_MONITORS: u64 = 1 << 5;
    pub const GET_CONTENDED_MONITOR: u64 = 1 << 6;
    pub const GET_MONITOR_USAGE: u64 = 1 << 7;
    pub const POP_FRAME: u64 = 1 << 8;
    pub const REDEFINE: u64 = 1 << 9;
    pub const SIGNAL_THREAD: u64 = 1 << 10;
    pub const GET_SOURCE_FILE: u64 = 1 << 11;
    pub const GET_LINES: u64 = 1 << 12;
    pub const GET_DEBUG_EXTENSION: u64 = 1 << 13;
    pub const ACCESS_LOCALS: u64 = 1 << 14;
    pub const KEEP_METHOD_ORDER: u64 = 1 << 15;
    pub const STEP: u64 = 1 << 16;
    pub const SEE_EXCEPTIONS: u64 = 1 << 17;
    pub const SEE_FRAME_POPS: u64 = 1 << 18;
    pub const BREAK: u64 = 1 << 19;
    pub const SUSPEND: u64 = 1 << 20;
    pub const REDEFINE_ANY: u64 = 1 << 21;
    pub const GET_OWN_CPU_TIME: u64 = 1 << 22;
    pub const GET_CPU_TIME: u64 = 1 << 23;
    pub const SEE_ENTRIES: u64 = 1 << 24;
    pub const SEE_EXITS: u64 = 1 << 25;
    pub const SEE_ALL_CLASS_FILES: u64 = 1 << 26;
    pub const SEE_MONITORS: u64 = 1 << 28;
    pub const SEE_COLLECTIONS: u64 = 1 << 31;
    pub const SEE_OBJECTS_FREED: u64 = 1 << 32;
    pub const FORCE_RETURN: u64 = 1 << 33;
    pub const GET_MONITOR_DEPTHS: u64 = 1 << 34;
    pub const GET_CONSTANT_POOL: u64 = 1 << 35;
    pub const SET_NATIVE_PREFIX: u64 = 1 << 36;
    pub const RETRANSFORM: u64 = 1 << 37;
    pub const RETRANSFORM_ANY: u64 = 1 << 38;
    pub const SUPPORT_VIRTUAL_THREADS: u64 = 1 << 44;
}
use can::*;

const AT_ANY_TIME: u64 = TAG_OBJECTS
    | GET_BYTECODES
    | GET_SYNTHETIC
    | GET_OWNED_MONITORS
    | GET_CONTENDED_MONITOR
    | GET_MONITOR_USAGE
    | REDEFINE
    | SIGNAL_THREAD
    | GET_SOURCE_FILE
    | GET_LINES
    | GET_DEBUG_EXTENSION
    | KEEP_METHOD_ORDER
    | SUSPEND
    | REDEFINE_ANY
    | GET_OWN_CPU_TIME
    | GET_CPU_TIME
    | SEE_ALL_CLASS_FILES
    | SEE_MONITORS
    | SEE_COLLECTIONS
    | SEE_OBJECTS_FREED
    | GET_MONITOR_DEPTHS
    | GET_CONSTANT_POOL
    | SET_NATIVE_PREFIX
    | RETRANSFORM
    | RETRANSFORM_ANY;

/// These change how methods are translated and compiled, and how virtual threads run. So some agent must ask for one
/// before the JDK boots.
const DEBUGGING: u64 = WATCH_WRITES
    | WATCH_READS
    | POP_FRAME
    | ACCESS_LOCALS
    | STEP
    | SEE_EXCEPTIONS
    | SEE_FRAME_POPS
    | BREAK
    | SEE_ENTRIES
    | SEE_EXITS
    | FORCE_RETURN
    | SUPPORT_VIRTUAL_THREADS;

/// A `jvmtiCapabilities`, which has the alignment of an `int`.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Capabilities {
    bits: u64,
    reserved: u64,
}

/// The capability that the event with this number needs: zero for none, or one that rvm lacks. `None` if there is no
/// such event.
pub fn needed_for_event(number: u32) -> Option<u64> {
    use EventKind::*;
    const LACKING: u64 = u64::MAX;
    let is = |kinds: &[EventKind]| kinds.iter().any(|&kind| kind as u32 == number);
    Some(match number {
        _ if is(&[Exception, ExceptionCatch]) => SEE_EXCEPTIONS,
        _ if is(&[SingleStep]) => STEP,
        _ if is(&[FramePop]) => SEE_FRAME_POPS,
        _ if is(&[Breakpoint]) => BREAK,
        _ if is(&[FieldAccess]) => WATCH_READS,
        _ if is(&[FieldModification]) => WATCH_WRITES,
        _ if is(&[MethodEntry]) => SEE_ENTRIES,
        _ if is(&[MethodExit]) => SEE_EXITS,
        _ if is(&[MonitorWait, MonitorWaited, MonitorContendedEnter, MonitorContendedEntered]) => SEE_MONITORS,
        _ if is(&[CollectionStart, CollectionFinish]) => SEE_COLLECTIONS,
        _ if is(&[ObjectFree]) => SEE_OBJECTS_FREED,
        _ if is(&[VirtualThreadStart, VirtualThreadEnd]) => SUPPORT_VIRTUAL_THREADS,
        // The life of the VM, of threads and of classes; generated code, data dumps and exhausted resources.
        50..=57 | 70 | 71 | 80 => 0,
        // Binding natives, compiled methods, and allocations.
        67..=69 | 84 | 86 => LACKING,
        _ => return None,
    })
}

fn potential() -> u64 {
    let absent = if jdk::ANY_VIRTUAL_THREAD.exists() { 0 } else { SUPPORT_VIRTUAL_THREADS };
    if phase() == Phase::OnLoad || is_debuggable() { AT_ANY_TIME | DEBUGGING & !absent } else { AT_ANY_TIME }
}

pub extern "C" fn get_potential(_: Env, result: Out<Capabilities>) -> Status {
    result.set(Capabilities { bits: potential(), reserved: 0 })
}

pub extern "C" fn get(env: Env, result: Out<Capabilities>) -> Status {
    result.set(Capabilities { bits: env.state.lock().capabilities, reserved: 0 })
}

pub extern "C" fn add(env: Env, wanted: Option<&Capabilities>) -> Status {
    require(matches!(phase(), Phase::OnLoad | Phase::Live), Error::WRONG_PHASE)?;
    let wanted = wanted.ok_or(Error::NULL_POINTER)?.bits;
    require(wanted & !potential() == 0, Error::NOT_AVAILABLE)?;
    if wanted & DEBUGGING != 0 {
        make_debuggable();
    }
    env.state.lock().capabilities |= wanted;
    Ok(())
}

pub extern "C" fn relinquish(env: Env, unwanted: Option<&Capabilities>) -> Status {
    env.state.lock().capabilities &= !unwanted.ok_or(Error::NULL_POINTER)?.bits;
    Ok(())
}
