//! Taking methods and frames out of compiled code, for a debugger or for an exception from another thread.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use rvm_abi::calls::Outcome;

use super::{history, invalidation, optimising};
use crate::base::config::config;
use crate::execution::debugging::requests;
use crate::gc;
use crate::objects::heap::Slot;
use crate::objects::metadata::{MethodRef, registry};
use crate::objects::thread::{Frame, Thread, World};

static INTERPRETS_EXCEPTIONS: AtomicBool = AtomicBool::new(false);

/// Whether compiled code leaves every exception to the interpreter, which reports it.
pub fn interprets_exceptions() -> bool {
    INTERPRETS_EXCEPTIONS.load(Relaxed)
}

/// It lasts for the rest of the run, since a debugger asks and stops asking at every step.
pub fn interpret_exceptions(thread: &Thread) {
    if interprets_exceptions() {
        return;
    }
    thread.stop_the_world(|world| {
        let _no_compilation = gc::hold_classes();
        INTERPRETS_EXCEPTIONS.store(true, Relaxed);
        optimising::invalidate_for_debugger(world, |_, _| true);
        let is_compiled =
            |method: &MethodRef| method.prepared().get().is_some_and(|it| it.tiers.newest.load().is_some());
        invalidation::invalidate(world, &all_methods().filter(is_compiled).collect());
    });
}

/// Those of redefined classes' versions included.
pub fn all_methods() -> impl Iterator<Item = MethodRef> {
    let classes = registry().storages().flat_map(|storage| storage.classes().chain(storage.unlisted_classes()));
    classes.flat_map(|class| class.methods.pointers())
}

/// Whether the method must run in the interpreter alone.
pub fn is_held(method: MethodRef) -> bool {
    method.prepared().get().is_some_and(|prepared| prepared.tiers.is_held.load(Relaxed))
}

/// Takes a prepared method out of compiled code, wherever it is running or inlined, or lets it go back.
pub fn set_held(world: &World, method: MethodRef, held: bool) {
    if held == is_held(method) {
        return;
    }
    let _no_compilation = gc::hold_classes();
    history(&method).is_held.store(held, Relaxed);
    if held {
        optimising::invalidate_for_debugger(world, |_, methods| methods.contains(&method));
        invalidation::invalidate(world, &HashSet::from([method]));
    } else {
        method.arm_counters(config().jit_threshold.unwrap_or(0));
    }
}

/// Has these frames of a thread carry on in the interpreter. Their methods will be compiled again.
pub fn evict(world: &World, thread: &Thread, is_wanted: impl Fn(Frame) -> bool) {
    let (mut optimised, mut templates) = (Vec::new(), HashSet::new());
    for frame in thread.frames().filter(|&frame| is_wanted(frame) && !frame.is_interpreted()) {
        match frame.position().as_optimised() {
            Some((number, _)) => optimised.push(number),
            None if frame.method.runs_natively() || frame.position().is_stale() => {}
            None => _ = templates.insert(frame.method),
        }
    }
    if !optimised.is_empty() {
        optimising::invalidate_for_debugger(world, |number, _| optimised.contains(&number));
    }
    if !templates.is_empty() {
        invalidation::invalidate(world, &templates);
    }
}

/// Ends a poll of template code. Returns the helper's outcome if the thread has been stopped.
///
/// # Safety
/// The newest frame must be an outermost one of template code, before an instruction.
pub(super) unsafe fn attend_requests(thread: &Thread) -> Option<Outcome> {
    // SAFETY: the caller vouches for it.
    requests::attend(thread).is_err().then(|| unsafe { invalidation::leave(thread, Slot(0)) })
}
