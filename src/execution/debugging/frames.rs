//! What a debugger wants of a thread's frames: to hear when one is popped, or to have the newest end early.
//!
//! A frame is known by its *height*, the number of frames up to and including it, which deoptimising does not change.

use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_classfile::{FieldType, Flow, Instruction, InvokeKind, Kind};

use super::Owner;
use super::locals::{Deferred, Saved};
use crate::execution::tiering::leaving;
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk;
use crate::objects::thread::{Frame, Request, Thread, World, argument_offsets};

/// By thread id.
static STATES: LazyLock<Mutex<HashMap<i64, State>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub(super) struct State {
    frame_pops: Vec<(usize, Owner)>,
    redirection: Option<(usize, Redirection)>,
    /// The exception that has been reported as thrown, and has not been caught.
    reported: Option<Saved>,
    hides_steps: bool,
    pub(super) deferred: Deferred,
}

/// What a frame does in place of its next instruction.
pub enum Redirection {
    Return(Saved),
    /// It returns, and its caller makes the call again.
    Pop,
    Repeat {
        bci: u16,
        arguments: Vec<Saved>,
    },
}

#[derive(Clone, Copy)]
pub enum Refusal {
    NoSuchFrame,
    /// The frame, or its caller, is not that of a Java method.
    Opaque,
    InvalidSlot,
    TypeMismatch,
    Duplicate,
}

/// The id of the `java.lang.Thread` that is running, or zero before there is one.
pub fn thread_id(thread: &Thread) -> i64 {
    thread.object().map_or(0, |object| object.get(&jdk::thread::ID))
}

pub(super) fn with_state<R>(thread: &Thread, action: impl FnOnce(&mut State) -> R) -> R {
    action(STATES.lock().entry(thread_id(thread)).or_default())
}

/// As `with_state`, for a thread that has one.
pub(super) fn with_known_state<R>(thread: &Thread, action: impl FnOnce(&mut State) -> R) -> Option<R> {
    STATES.lock().get_mut(&thread_id(thread)).map(action)
}

/// The current thread is ending.
pub fn forget_thread(thread: &Thread) {
    STATES.lock().remove(&thread_id(thread));
}

pub(super) fn height(thread: &Thread) -> usize {
    thread.frames().count()
}

pub(super) fn java_frame(thread: &Thread, depth: usize) -> Result<Frame, Refusal> {
    let frame = thread.frames().nth(depth).ok_or(Refusal::NoSuchFrame)?;
    if frame.method.runs_natively() { Err(Refusal::Opaque) } else { Ok(frame) }
}

/// Has the thread run only in the interpreter, and stop at each probe.
pub fn observe(world: &World, target: &Thread) {
    if target.ask_to(Request::Observe) {
        leaving::evict(world, target, |_| true);
    }
}

pub fn end_observation(target: &Thread) {
    target.withdraw(Request::Observe);
}

/// Runs `action` with no steps reported.
pub fn hiding_steps<R>(thread: &Thread, action: impl FnOnce() -> R) -> R {
    let before = with_state(thread, |state| std::mem::replace(&mut state.hides_steps, true));
    let result = action();
    with_state(thread, |state| state.hides_steps = before);
    result
}

pub fn reports_steps(thread: &Thread) -> bool {
    thread.is_asked_to(Request::Observe) && with_known_state(thread, |state| state.hides_steps) != Some(true)
}

/// Notes the exception that is unwinding the stack, or that none is. Returns whether it is a new one.
pub fn is_first_report(thread: &Thread, exception: Option<Ref>) -> bool {
    let swap = |state: &mut State| {
        let before = std::mem::replace(&mut state.reported, exception.map(|object| Saved::new(object.into())));
        before.and_then(|saved| saved.load().get::<Option<Ref>>()) != exception
    };
    with_state(thread, swap)
}

pub fn notify_frame_pop(world: &World, target: &Thread, depth: usize, owner: Owner) -> Result<(), Refusal> {
    let frame = java_frame(target, depth)?;
    let request = (height(target) - depth, owner);
    if with_state(target, |state| state.frame_pops.contains(&request)) {
        return Err(Refusal::Duplicate);
    }
    with_state(target, |state| state.frame_pops.push(request));
    frame.method.prepared().load().expect("a running method").arm_return_probes();
    leaving::evict(world, target, |other| other.pointer == frame.pointer);
    Ok(())
}

pub fn cancel_frame_pops(target: &Thread, owner: Owner) {
    with_known_state(target, |state| state.frame_pops.retain(|&(_, other)| other != owner));
}

/// Whether anybody waits for the newest frame to be popped.
pub fn has_frame_pop(thread: &Thread) -> bool {
    let highest = with_known_state(thread, |state| state.frame_pops.iter().map(|&(height, _)| height).max());
    highest.flatten().is_some_and(|highest| highest >= height(thread))
}

/// Those who wait for the newest frame to be popped.
pub fn take_frame_pops(thread: &Thread) -> Vec<Owner> {
    if !has_frame_pop(thread) {
        return Vec::new();
    }
    let top = height(thread);
    with_state(thread, |state| {
        state.frame_pops.extract_if(.., |(height, _)| *height >= top).map(|(_, owner)| owner).collect()
    })
}

/// Has the newest frame return `value`, which is `None` for `void`.
pub fn force_return(world: &World, target: &Thread, value: Option<JavaValue>) -> Result<(), Refusal> {
    let result = java_frame(target, 0)?.method.summary().result;
    if result.map(FieldType::kind) != value.map(JavaValue::kind) {
        return Err(Refusal::TypeMismatch);
    }
    let value = match (result, value) {
        (Some(FieldType::Boolean), Some(value)) => JavaValue::from(value.get::<i32>() & 1),
        (Some(FieldType::Byte), Some(value)) => JavaValue::from(value.get::<i32>() as i8),
        (Some(FieldType::Char), Some(value)) => JavaValue::from(value.get::<i32>() as u16),
        (Some(FieldType::Short), Some(value)) => JavaValue::from(value.get::<i32>() as i16),
        _ => value.unwrap_or(JavaValue::from(0)),
    };
    redirect(world, target, Redirection::Return(Saved::new(value)))
}

/// Has the newest frame's caller make its call again, with the arguments as they are now.
pub fn pop_frame(world: &World, target: &Thread) -> Result<(), Refusal> {
    let (frame, caller) = (java_frame(target, 0)?, java_frame(target, 1)?);
    let (method, pool) = (frame.method, caller.method.class.pool());
    // The VM's own calls, and those through method handles, have arguments that the instruction does not.
    let is_plain_call = match Instruction::decode(caller.method.code().expect("Java code").bytecode, caller.bci()).0 {
        Instruction::Invoke(kind, index) if kind != InvokeKind::Dynamic => {
            let member = pool.member(index);
            (member.name, member.descriptor) == (method.name(), method.descriptor())
                && kind.has_receiver() != method.is_static()
        }
        _ => false,
    };
    let body = method.body().expect("Java code");
    let kinds: Vec<Option<Kind>> = Flow::of(&body).frame_at(&body, frame.bci()).locals;
    let mut arguments = argument_offsets(method.descriptor(), !method.is_static());
    let has_arguments = arguments.all(|(offset, kind)| kinds[offset as usize / size_of::<u64>()] == Some(kind));
    if is_plain_call && has_arguments { redirect(world, target, Redirection::Pop) } else { Err(Refusal::Opaque) }
}

fn redirect(world: &World, target: &Thread, redirection: Redirection) -> Result<(), Refusal> {
    if target.is_asked_to(Request::Redirect) {
        return Err(Refusal::Duplicate);
    }
    redirection.schedule(target, height(target));
    leaving::evict(world, target, |_| true);
    Ok(())
}

impl Redirection {
    pub fn schedule(self, target: &Thread, height: usize) {
        with_state(target, |state| state.redirection = Some((height, self)));
        target.ask_to(Request::Redirect);
    }
}

/// The newest frame's, with its height.
pub fn take_redirection(thread: &Thread) -> Option<(usize, Redirection)> {
    if !thread.is_asked_to(Request::Redirect) {
        return None;
    }
    let top = height(thread);
    let taken = with_state(thread, |state| state.redirection.take_if(|(height, _)| *height == top))?;
    thread.withdraw(Request::Redirect);
    Some(taken)
}
