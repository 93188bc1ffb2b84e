//! Taking back the code that has inlined a method, and passing a method's calls on to another.
//!
//! Template code records nothing for this but its callees. Invalid code is overwritten, so that whatever returns to it
//! runs on to a call of [`leave`]. Its frames are marked *stale*. At a safepoint they hold every live value, and their
//! headers say how the interpreter should carry on.

use std::sync::atomic::Ordering::{Relaxed, Release};

use hashbrown::HashSet;
use parking_lot::Mutex;
use rvm_abi::calls::Outcome;
use rvm_abi::layout::SafepointKind;
use rvm_classfile::{Flow, Instruction};

use super::{CompiledMethod, History, history, jit, optimising, set_entry_unless_optimised};
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::Ptr;
use crate::execution::interpreter;
use crate::gc::frame_maps;
use crate::objects::heap::Slot;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Activation, Frame, FramePointer, Thread, World};

static INVALID: Mutex<Vec<InvalidCode>> = Mutex::new(Vec::new());

/// The code of one method, which is freed when none of these frames is stale.
struct InvalidCode {
    /// The address and length of each version.
    places: Vec<(usize, usize)>,
    frames: Vec<FramePointer>,
}

/// Has every call of `method` run `replacement`, which the caller keeps loaded. Its own frames carry on. The world must
/// be stopped, and the method's users must have been invalidated.
pub fn redirect(method: MethodRef, replacement: MethodRef) {
    let _one_at_a_time = jit().backend.lock();
    method.replace_by(replacement);
    method.header.register_entry.store(jit().stubs.forward_from_registers, Release);
    method.header.entry.store(jit().stubs.forward as usize, Release);
}

/// Drops the code of both tiers that has inlined any of these methods or used an intrinsic for one, and retires their
/// own optimised code. The caller must have `gc::hold_classes`, so that the optimiser is not making more.
pub fn invalidate_users(world: &World, methods: &[MethodRef]) {
    let methods: HashSet<MethodRef> = methods.iter().copied().collect();
    optimising::invalidate_users(world, &methods);
    let is_user = |code: Ptr<CompiledMethod>| code.inlined.iter().any(|callee| methods.contains(callee));
    let users: HashSet<MethodRef> = (super::leaving::all_methods())
        .filter(|method| method.prepared().get().is_some_and(|prepared| prepared.tiers.all_code().any(is_user)))
        .collect();
    invalidate(world, &users);
}

/// Drops the methods' template code. Each frame that is running it goes to the interpreter when control returns to it.
pub(super) fn invalidate(world: &World, methods: &HashSet<MethodRef>) {
    let frames = mark_stale(world, methods);
    let mut backend = jit().backend.lock();
    if let Some(compiler) = &mut backend.compiler {
        compiler.forget_methods();
    }
    for &method in methods {
        tracing::info!(target: "jit", %method, "invalidated template code of {method}");
        let places: Vec<_> =
            history(&method).versions().map(|code| (code.address as usize, code.len as usize)).collect();
        let own: Vec<_> = frames.iter().filter(|frame| frame.method == method).map(|frame| frame.pointer).collect();
        for &(address, len) in places.iter().filter(|_| !own.is_empty()) {
            backend.space.patch(address, len, [(0, jit().stubs.invalid_code(len))].into_iter());
        }
        if !history(&method).was_frozen.load(Relaxed) {
            INVALID.lock().push(InvalidCode { places, frames: own });
        }
        history(&method).clear();
        method.header.countdown.store(config().jit_threshold.unwrap_or(0), Relaxed);
        set_entry_unless_optimised(method, rvm_jit::INTERPRET_STUB);
    }
}

impl History {
    fn all_code(&self) -> impl Iterator<Item = Ptr<CompiledMethod>> + use<> {
        self.versions().chain(self.cached.load().map(|cached| cached.code))
    }

    fn clear(&self) {
        self.newest.store(None);
        self.current.store(None);
        self.cached.store(None);
        self.misses_left.store(0, Relaxed);
    }
}

/// Frames of template code and of natives, newest first on each stack.
fn compiled_frames(world: &World) -> impl Iterator<Item = Frame> {
    world.threads.iter().flat_map(|thread| thread.activations()).filter_map(|activation| match activation {
        Activation::Plain(frame) if !frame.is_interpreted() => Some(frame),
        _ => None,
    })
}

/// Marks the frames of the methods' template code, with those inlined into them. Returns the former.
fn mark_stale(world: &World, methods: &HashSet<MethodRef>) -> Vec<Frame> {
    let (mut outermost, mut group) = (Vec::new(), Vec::new());
    for frame in compiled_frames(world).filter(|frame| !frame.position().is_stale()) {
        group.push(frame);
        if frame.position().is_inlined() {
            continue;
        }
        if methods.contains(&frame.method) {
            outermost.push(frame);
            for frame in &group {
                // SAFETY: the mark changes nothing else about the position.
                unsafe { frame.pointer.set_position(frame.position().stale()) };
            }
        }
        group.clear();
    }
    outermost
}

/// Frees the invalid code that nothing can return to.
pub fn free_invalid(world: &World) {
    let mut invalid = INVALID.lock();
    if invalid.is_empty() {
        return;
    }
    let stale = compiled_frames(world).filter(|frame| frame.position().is_stale());
    let stale: HashSet<usize> = stale.map(|frame| frame.pointer.address()).collect();
    let space = &mut jit().backend.lock().space;
    for code in invalid.extract_if(.., |code| code.frames.iter().all(|frame| !stale.contains(&frame.address()))) {
        // `perf` can give an address only one name.
        for (address, len) in code.places.into_iter().filter(|_| !config().views.perf_map) {
            space.free(address, len);
        }
    }
    counters::CODE_SPACE.set(space.contents().len() as u64);
}

/// Finishes the newest frame of template code in the interpreter, with those that it is inlined into. Any pending
/// exception is thrown first. Otherwise a frame that is calling takes `result`, and any other is before its instruction.
///
/// # Safety
/// The frames must be at a safepoint, and their code must not be returned to.
pub(super) unsafe fn leave(thread: &Thread, result: Slot) -> Outcome {
    let mut frame = thread.top_frame();
    let mut result = thread.exception().is_none().then_some(result);
    loop {
        let is_inlined = frame.position().is_inlined();
        // SAFETY: the caller vouches for the frames, and an inlined one lies on top of a plain one.
        unsafe {
            hand_over(frame, result.take());
            if !is_inlined {
                return interpreter::finish(thread, frame.caller());
            }
            frame = frame.caller().frame();
        }
    }
}

/// # Safety
/// The frame must be one of template code, and `result` that of any call that it is making.
unsafe fn hand_over(frame: Frame, result: Option<Slot>) {
    let (bci, kind) = frame.position().as_compiled().expect("a frame of template code");
    let (body, shape) = (frame.method.body().expect("a compiled method"), frame.method.frame_shape());
    // The collector reads more of an interpreted frame, and compiled code has left rubbish there.
    frame_maps::clear_dead_locals(frame);
    // SAFETY: the slots are the frame's own, and the collector accepts null whatever it takes them for.
    unsafe {
        if kind == SafepointKind::Throwing {
            (0..shape.max_stack).for_each(|depth| frame.pointer.set_slot(shape.operand(depth), Slot(0)));
        }
        let Some(result) = result.filter(|_| kind == SafepointKind::Calling) else {
            return interpreter::place(frame, bci, kind != SafepointKind::Before);
        };
        let (call, next) = Instruction::decode(body.code.bytecode, bci);
        if let (popped, 1..) = call.stack_effect(body.pool) {
            let depth = Flow::of(&body).frame_at(&body, bci).stack.len() as u16;
            frame.pointer.set_slot(shape.operand(depth - popped), result);
        }
        interpreter::place(frame, next, false);
    }
}
