//! What a debugger needs of running code: events, breakpoints, and frames that it can read and change.
//!
//! It all rests on the interpreter. In a debuggable VM each bytecode starts with a probe, and compiled frames keep their
//! locals, so any of them can be handed to the interpreter. A method or a frame leaves compiled code only when something
//! is wanted of it. `services::jvmti` is the client.

mod frames;
mod locals;
mod monitors;
mod points;
pub mod requests;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use frames::{
    Redirection, Refusal, cancel_frame_pops, end_observation, force_return, forget_thread, has_frame_pop, hiding_steps,
    is_first_report, notify_frame_pop, observe, pop_frame, reports_steps, take_frame_pops, take_redirection, thread_id,
};
pub use locals::{Saved, frames_rebuilt, get_local, set_local, take_objects};
pub use monitors::{monitors_entered, owned_monitors};
pub use points::{Point, add_point, forget_points, owners_of, probe_flags, remove_points};

use crate::execution::runtime::backtrace::Location;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef};
use crate::objects::thread::{self, Contention, Thread};

static AGENTS: OnceLock<Deliver> = OnceLock::new();
/// The kinds of event that some agent wants of some thread.
static WANTED: AtomicU64 = AtomicU64::new(0);

/// Takes an event to the agent that owns its cause, or to every agent. It may run Java code.
pub type Deliver = fn(&Thread, Event, Option<Owner>);

/// The agent that has asked for something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owner(pub usize);

/// The numbers are JVMTI's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    VmInit = 50,
    VmDeath,
    ThreadStart,
    ThreadEnd,
    ClassFileLoad,
    ClassLoad,
    ClassPrepare,
    VmStart,
    Exception,
    ExceptionCatch,
    SingleStep,
    FramePop,
    Breakpoint,
    FieldAccess,
    FieldModification,
    MethodEntry,
    MethodExit,
    DataDumpRequest = 71,
    MonitorWait = 73,
    MonitorWaited,
    MonitorContendedEnter,
    MonitorContendedEntered,
    CollectionStart = 81,
    CollectionFinish,
    ObjectFree,
    VirtualThreadStart = 87,
    VirtualThreadEnd,
}

impl EventKind {
    /// This kind in a set of them.
    pub const fn bit(self) -> u64 {
        1 << (self as u32 - Self::VmInit as u32)
    }
}

/// Something that the current thread is doing. Its references are raw.
#[derive(Clone, Copy)]
pub enum Event {
    VmStart,
    VmInit,
    VmDeath,
    ThreadStart,
    ThreadEnd,
    ClassLoad(ClassRef),
    ClassPrepare(ClassRef),
    Exception {
        at: Location,
        exception: Ref,
        handler: Option<Location>,
    },
    ExceptionCatch {
        at: Location,
        exception: Ref,
    },
    SingleStep(Location),
    Breakpoint(Location),
    FieldAccess {
        at: Location,
        field: FieldRef,
        holder: Option<Ref>,
    },
    FieldModification {
        at: Location,
        field: FieldRef,
        holder: Option<Ref>,
        value: JavaValue,
    },
    MethodEntry(MethodRef),
    /// It has no result if it throws.
    MethodExit {
        method: MethodRef,
        result: Option<JavaValue>,
    },
    FramePop {
        method: MethodRef,
        throws: bool,
    },
    MonitorWait {
        object: Ref,
        millis: i64,
    },
    MonitorWaited {
        object: Ref,
        has_timed_out: bool,
    },
    MonitorContendedEnter(Ref),
    MonitorContendedEntered(Ref),
}

impl Event {
    #[inline]
    pub fn kind(&self) -> EventKind {
        match self {
            Self::VmStart => EventKind::VmStart,
            Self::VmInit => EventKind::VmInit,
            Self::VmDeath => EventKind::VmDeath,
            Self::ThreadStart => EventKind::ThreadStart,
            Self::ThreadEnd => EventKind::ThreadEnd,
            Self::ClassLoad(_) => EventKind::ClassLoad,
            Self::ClassPrepare(_) => EventKind::ClassPrepare,
            Self::Exception { .. } => EventKind::Exception,
            Self::ExceptionCatch { .. } => EventKind::ExceptionCatch,
            Self::SingleStep(_) => EventKind::SingleStep,
            Self::Breakpoint(_) => EventKind::Breakpoint,
            Self::FieldAccess { .. } => EventKind::FieldAccess,
            Self::FieldModification { .. } => EventKind::FieldModification,
            Self::MethodEntry(_) => EventKind::MethodEntry,
            Self::MethodExit { .. } => EventKind::MethodExit,
            Self::FramePop { .. } => EventKind::FramePop,
            Self::MonitorWait { .. } => EventKind::MonitorWait,
            Self::MonitorWaited { .. } => EventKind::MonitorWaited,
            Self::MonitorContendedEnter(_) => EventKind::MonitorContendedEnter,
            Self::MonitorContendedEntered(_) => EventKind::MonitorContendedEntered,
        }
    }
}

pub fn install(deliver: Deliver) {
    AGENTS.get_or_init(|| deliver);
    thread::observe_contention(|thread, object, stage| match stage {
        Contention::Begins => post(thread, Event::MonitorContendedEnter(object)),
        Contention::Ends => post(thread, Event::MonitorContendedEntered(object)),
    });
}

/// `kinds` is a set of [`EventKind::bit`]s.
pub fn set_wanted(kinds: u64) {
    WANTED.store(kinds, Relaxed);
}

#[inline]
pub fn is_wanted(kind: EventKind) -> bool {
    WANTED.load(Relaxed) & kind.bit() != 0
}

/// Tells the agents that want to know. This may collect garbage. A pending exception stays pending.
#[inline]
pub fn post(thread: &Thread, event: Event) {
    post_to(thread, event, None);
}

#[inline]
pub fn post_to(thread: &Thread, event: Event, owner: Option<Owner>) {
    if is_wanted(event.kind())
        && let Some(deliver) = AGENTS.get()
    {
        deliver(thread, event, owner);
    }
}
