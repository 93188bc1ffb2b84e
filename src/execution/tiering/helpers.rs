//! The VM's side of each [`Helper`] that compiled code calls.

use rvm_abi::calls::{Helper, HelperFn, Outcome, Poll, Status, Trap};
use rvm_abi::layout::{Context, FrameShape, Position, SafepointKind, map};
use rvm_classfile::{FieldType, Instruction, InvokeKind};

use super::{invalidation, leaving, optimising};
use crate::base::memory::Ptr;
use crate::execution::interpreter;
use crate::execution::loading::resolve;
use crate::execution::runtime::slow_path::{self, Operands};
use crate::execution::runtime::{self, Thrown, Throws, call_site, monitors, outcome};
use crate::gc;
use crate::objects::heap::{Ref, Slot, cards, copy};
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::{Frame, Thread};

pub fn install() {
    for helper in Helper::ALL {
        // SAFETY: the table is reserved memory, and no compiled code is running yet.
        unsafe { (map::HELPERS as *mut HelperFn).add(helper as usize).write(function(helper)) };
    }
}

/// Wraps a closure over the thread and the three arguments.
macro_rules! helper {
    (|$thread:pat_param, $arguments:pat_param| $body:expr) => {{
        unsafe extern "C" fn entry(context: &Context, a: u64, b: u64, c: u64) -> Outcome {
            // SAFETY: compiled code passes its thread's context, and keeps the contract that `Helper` states.
            unsafe {
                let ($thread, $arguments) = (Thread::of(context), [a, b, c]);
                $body
            }
        }
        entry
    }};
}

/// # Safety
/// The address must be that of a `T`.
unsafe fn metadata<T>(address: u64) -> Ptr<T> {
    // SAFETY: the caller vouches for it.
    unsafe { Ptr::at(address as u32) }
}

fn done(result: Throws<()>) -> Outcome {
    outcome(result.map(|()| Slot(0)))
}

fn function(helper: Helper) -> HelperFn {
    match helper {
        Helper::Invoke => helper!(|thread, [method, ..]| outcome(interpreter::invoke(thread, metadata(method)))),
        Helper::Poll => helper!(|thread, [kind, ..]| {
            gc::poll(thread);
            if let Some(outcome) = leaving::attend_requests(thread) {
                return outcome;
            }
            if thread.top_frame().position().is_stale() {
                return done(Ok(()));
            }
            let entry = optimising::attend_poll(thread, Poll::ALL[kind as u32 as usize]);
            entry.map_or(done(Ok(())), |entry| Outcome { value: entry as u64, status: Status::Transfer })
        }),
        Helper::Attend => helper!(|thread, _| optimising::attend(thread)),
        Helper::Deoptimise => helper!(|thread, [result, ..]| optimising::leave_after_call(thread, Slot(result))),
        Helper::Perform => helper!(|thread, _| outcome(perform(thread))),
        Helper::IsSubtype => helper!(|_, [pair, ..]| {
            let (class, wanted): (ClassRef, ClassRef) = (metadata(pair >> 32), metadata(pair));
            outcome(Ok(Slot::of(class.is_subtype_of(wanted))))
        }),
        Helper::CopyPrimitives => helper!(|_, [from, to, len]| {
            // Elements as wide as the alignment allows are made of whole real ones.
            let widest = [FieldType::Byte, FieldType::Char, FieldType::Int, FieldType::Long]
                [(from | to | len | 8).trailing_zeros() as usize];
            copy::elements(widest, from as usize, to as usize, len as usize);
            done(Ok(()))
        }),
        Helper::CopyReferences => helper!(|_, [from, to, len]| {
            copy::elements(FieldType::Reference, from as usize, to as usize, len as usize);
            cards::mark_range(to as usize..(to + len) as usize);
            done(Ok(()))
        }),
        Helper::Step => helper!(|thread, [depth, ..]| done(step(thread, depth as u16))),
        Helper::StepUnresolved => {
            helper!(|thread, [depth, ..]| take_over(thread).unwrap_or_else(|| done(step(thread, depth as u16))))
        }
        Helper::Select => helper!(|thread, _| select(thread)),
        Helper::SelectUnresolved => helper!(|thread, [depth, ..]| take_over(thread).unwrap_or_else(|| {
            pass_arguments(thread.top_frame(), depth as u16);
            select_unresolved(thread)
        })),
        Helper::Trap => helper!(|thread, [trap, b, c]| done(Err(match Trap::ALL[trap as u32 as usize] {
            Trap::NullPointer => runtime::throw_null_pointer(thread),
            Trap::IndexOutOfBounds => runtime::throw_out_of_bounds(thread, b as i32, c as u32 as usize),
            Trap::DivisionByZero => runtime::throw_division_by_zero(thread),
            Trap::ClassCast => match current_instruction(&thread.top_frame()) {
                Instruction::Invoke(kind @ (InvokeKind::Special | InvokeKind::Interface), _) => {
                    call_site::refuse_receiver(thread, metadata(b), metadata(c), kind == InvokeKind::Special)
                }
                _ => runtime::throw_class_cast(thread, metadata(b), metadata(c)),
            },
        }))),
        Helper::FindHandler => {
            helper!(|thread, _| outcome(
                runtime::find_handler(thread, thread.top_frame()).map(|index| Slot(index as u64)).ok_or(Thrown)
            ))
        }
        Helper::Resume => helper!(|thread, [outermost, ..]| resume(thread, metadata(outermost))),
        Helper::Abandon => helper!(|thread, _| {
            super::count_miss(thread.top_frame().method);
            finish_frame(thread)
        }),
        Helper::Leave => helper!(|thread, [result, ..]| invalidation::leave(thread, Slot(result))),
        Helper::LockFrame => helper!(|thread, _| {
            let object = thread.frame_pointer().get::<Option<Ref>>(FrameShape::LOCK).expect("an object to lock");
            runtime::continuations::lock(thread, object);
            done(Ok(()))
        }),
        Helper::UnlockFrame => {
            helper!(|thread, [result, ..]| outcome(
                interpreter::unlock_frame(thread, thread.frame_pointer()).map(|()| Slot(result))
            ))
        }
        Helper::FloatRemainder => {
            helper!(|_, [x, y, _]| outcome(Ok(Slot::of(Slot(x).get::<f32>() % Slot(y).get::<f32>()))))
        }
        Helper::DoubleRemainder => {
            helper!(|_, [x, y, _]| outcome(Ok(Slot::of(remainder(Slot(x).get(), Slot(y).get())))))
        }
    }
}

/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn select(thread: &Thread) -> Outcome {
    // SAFETY: the caller vouches for it.
    unsafe {
        outcome(call_site::link_and_select(thread, thread.top_frame()).map(|target| Slot(target.address().into())))
    }
}

/// If linking has seen the code invalidated, it can no longer make the call, so that is made here.
///
/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn select_unresolved(thread: &Thread) -> Outcome {
    // SAFETY: the caller vouches for it.
    unsafe {
        let selected = select(thread);
        if selected.status != Status::Returned || !thread.top_frame().position().is_stale() {
            return selected;
        }
        let result = interpreter::invoke(thread, metadata(selected.value));
        invalidation::leave(thread, result.unwrap_or(Slot(0)))
    }
}

/// Counts a visit to a site that was unresolved when compiled. If that has the method compiled afresh, a frame that
/// may loop for long should go back to the interpreter, and from there into the new code.
fn should_leave(thread: &Thread, method: MethodRef) -> bool {
    super::count_miss(method) && super::has_loops(method) && thread.has_native_stack()
}

/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn take_over(thread: &Thread) -> Option<Outcome> {
    // SAFETY: the caller vouches for it.
    unsafe { should_leave(thread, thread.top_frame().method).then(|| finish_frame(thread)) }
}

/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn finish_frame(thread: &Thread) -> Outcome {
    thread.drop_return_address();
    // SAFETY: the caller vouches for it.
    unsafe {
        match interpreter::resume(thread) {
            Ok(value) => Outcome { value: value.0, status: Status::FrameReturned },
            Err(Thrown) => Outcome { value: 0, status: Status::FrameThrew },
        }
    }
}

/// Finishes an inlined frame in the interpreter, and if its code should be left, the frames around it too.
///
/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn resume(thread: &Thread, outermost: MethodRef) -> Outcome {
    // SAFETY: the caller vouches for it.
    unsafe {
        let leaving = should_leave(thread, outermost);
        let result = interpreter::resume(thread);
        if leaving || thread.top_frame().position().is_stale() {
            return invalidation::leave(thread, result.unwrap_or(Slot(0)));
        }
        outcome(result)
    }
}

fn current_instruction(frame: &Frame) -> Instruction<'_> {
    Instruction::decode(frame.method.code().expect("a compiled method").bytecode, frame.bci()).0
}

/// Moves the current call's arguments from an operand stack `depth` slots deep to above the frame.
///
/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn pass_arguments(frame: Frame, depth: u16) {
    // SAFETY: the caller vouches for it.
    unsafe {
        let (shape, (slots, _)) =
            (frame.method.frame_shape(), current_instruction(&frame).stack_effect(frame.method.class.pool()));
        for index in 0..slots {
            frame
                .pointer
                .set_slot(FrameShape::argument(index), frame.pointer.slot(shape.operand(depth - slots + index)));
        }
        frame.pointer.set_position(Position::compiled(frame.bci(), SafepointKind::Calling));
    }
}

/// Performs the current instruction on an operand stack `depth` slots deep. If the code has been invalidated meanwhile,
/// the interpreter must find the frame at the next.
///
/// # Safety
/// The newest frame must be at a safepoint before that instruction.
unsafe fn step(thread: &Thread, depth: u16) -> Throws<()> {
    // SAFETY: the caller vouches for it.
    unsafe { perform_in_frame(thread, depth) }?;
    let frame = thread.top_frame();
    if frame.position().is_stale() {
        let (_, next) = Instruction::decode(frame.method.code().expect("a compiled method").bytecode, frame.bci());
        // SAFETY: the instruction's result is on the operand stack.
        unsafe { frame.pointer.set_position(frame.position().before(next)) };
    }
    Ok(())
}

/// # Safety
/// As for `step`.
unsafe fn perform_in_frame(thread: &Thread, depth: u16) -> Throws<()> {
    let frame @ Frame { pointer, method, .. } = thread.top_frame();
    let instruction = current_instruction(&frame);
    let first = method.frame_shape().operand(depth - instruction.stack_effect(method.class.pool()).0);
    let operands = Operands { frame: pointer, first, result: first };
    let slot = |index: i32| first + index * FrameShape::SLOT;
    // SAFETY: at a safepoint, compiled code has every operand in its slot.
    unsafe {
        match instruction {
            Instruction::ArrayStore(FieldType::Reference) => {
                runtime::store_element(thread, pointer.get(slot(0)), pointer.get(slot(1)), pointer.get(slot(2)))
            }
            Instruction::MonitorEnter => monitors::enter_for_frame(thread, pointer.get(first)),
            Instruction::MonitorExit => monitors::exit(thread, runtime::non_null(thread, pointer.get(first))?),
            _ if slow_path::pass_null(&instruction, operands) => Ok(()),
            _ => {
                let target = slow_path::resolve(thread, method, &instruction)?;
                slow_path::perform(thread, &instruction, target, operands)
            }
        }
    }
}

/// # Safety
/// As for the [`Helper`] that calls it.
unsafe fn perform(thread: &Thread) -> Throws<Slot> {
    let frame @ Frame { pointer, method, .. } = thread.top_frame();
    let (instruction, operand) = (current_instruction(&frame), FrameShape::argument);
    // SAFETY: the operands lie above the frame, and are read before anything can overwrite them.
    unsafe {
        if instruction == Instruction::ArrayStore(FieldType::Reference) {
            return runtime::store_element(
                thread,
                pointer.get(operand(0)),
                pointer.get(operand(1)),
                pointer.get(operand(2)),
            )
            .map(|()| Slot(0));
        }
        let lengths: Vec<i32> =
            (0..instruction.stack_effect(method.class.pool()).0).map(|index| pointer.get(operand(index))).collect();
        let class = resolve::allocated_class(thread, method.class, &instruction)?;
        runtime::new_multi_array(thread, class, &lengths).map(|array| Slot::of(Some(array)))
    }
}

/// Dynamic languages keep their integers in doubles, and dividing those is many times quicker than the general case.
fn remainder(dividend: f64, divisor: f64) -> f64 {
    const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    match [dividend, divisor]
        .map(|number| Some(number.abs() as u64).filter(|&whole| whole < EXACT && whole as f64 == number.abs()))
    {
        [Some(whole), Some(whole_divisor @ 1..)] => ((whole % whole_divisor) as f64).copysign(dividend),
        _ => dividend % divisor,
    }
}
