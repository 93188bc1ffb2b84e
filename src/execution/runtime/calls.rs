//! Calling Java methods from Rust.

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::FrameShape;
use rvm_classfile::{FieldType, Kind};
use smallvec::SmallVec;

use super::{Thrown, Throws, new_instance, throw};
use crate::execution::interpreter;
use crate::execution::loading::lookup;
use crate::objects::heap::{JavaValue, Ref, Slot};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Thread, argument_offsets};

#[inline]
pub fn outcome(result: Throws<Slot>) -> Outcome {
    match result {
        Ok(value) => Outcome { value: value.0, status: Status::Returned },
        Err(Thrown) => Outcome { value: 0, status: Status::Threw },
    }
}

/// Runs exactly this method, without initialising its class. A receiver comes first, and is not null. A `void` method
/// returns an `int` of no meaning.
pub fn call(thread: &Thread, method: MethodRef, arguments: &[JavaValue]) -> Throws<JavaValue> {
    let slots: u16 = arguments.iter().map(|argument| argument.kind().slots()).sum();
    assert_eq!(slots, method.argument_slots(), "arguments of {method}");
    debug_assert!(
        argument_offsets(method.descriptor(), !method.is_static())
            .map(|(_, kind)| kind)
            .eq(arguments.iter().map(|argument| argument.kind())),
        "arguments of {method}"
    );
    let mut index = 0;
    for argument in arguments {
        // SAFETY: the headroom above the newest frame has room for any method's arguments.
        unsafe { thread.frame_pointer().set_slot(FrameShape::argument(index), argument.slot()) };
        index += argument.kind().slots();
    }
    let kind = method.summary().result.map_or(Kind::Int, FieldType::kind);
    // SAFETY: the arguments are in place, and verified code returns what its descriptor says.
    unsafe { thread.pinning(|| interpreter::invoke(thread, method)).map(|result| JavaValue::from_slot(kind, result)) }
}

/// Initialises the method's class, and calls it.
pub fn call_static(thread: &Thread, method: MethodRef, arguments: &[JavaValue]) -> Throws<JavaValue> {
    if method.class.is_initialized() {
        return call(thread, method, arguments);
    }
    let mut arguments = SmallVec::<[JavaValue; 8]>::from(arguments);
    preserving(thread, &mut arguments, || method.class.initialize(thread))?;
    call(thread, method, &arguments)
}

/// Calls the method that the receiver, the first argument, selects.
pub fn call_virtual(thread: &Thread, method: MethodRef, arguments: &[JavaValue]) -> Throws<JavaValue> {
    let Some(receiver) = arguments[0].get::<Option<Ref>>() else { throw!(thread, NULL_POINTER) };
    // Selection collects garbage only if it fails.
    call(thread, lookup::select(thread, receiver.class(), method)?, arguments)
}

/// Initialises the constructor's class, and makes an instance. The arguments leave out the receiver.
pub fn construct(thread: &Thread, constructor: MethodRef, arguments: &[JavaValue]) -> Throws<Ref> {
    let class = constructor.class;
    let mut arguments = SmallVec::<[JavaValue; 8]>::from(arguments);
    let object = thread.root(preserving(thread, &mut arguments, || {
        class.initialize(thread).and_then(|()| new_instance(thread, class))
    })?);
    arguments.insert(0, object.load().into());
    call(thread, constructor, &arguments)?;
    Ok(object.load())
}

/// Keeps the references among `values` up to date while `action` runs.
pub fn preserving<R>(thread: &Thread, values: &mut [JavaValue], action: impl FnOnce() -> R) -> R {
    let references = values.iter().filter(|value| value.is_reference());
    let roots: SmallVec<[_; 8]> = references.map(|value| thread.root(value.get::<Option<Ref>>())).collect();
    let result = action();
    for (value, root) in values.iter_mut().filter(|value| value.is_reference()).zip(roots) {
        *value = root.load().into();
    }
    result
}

/// Runs `action` while the arguments of a call that has yet to start lie above the newest frame, where the
/// collector cannot see them and another call would overwrite them.
///
/// # Safety
/// The arguments must be there, and match the descriptor.
pub unsafe fn preserving_arguments<R>(
    thread: &Thread,
    descriptor: &[u8],
    has_receiver: bool,
    action: impl FnOnce() -> R,
) -> R {
    let frame = thread.frame_pointer();
    let offsets = || argument_offsets(descriptor, has_receiver);
    // SAFETY: the caller vouches for the slots.
    let mut values: SmallVec<[JavaValue; 8]> =
        offsets().map(|(offset, kind)| unsafe { frame.value(offset, kind) }).collect();
    let result = preserving(thread, &mut values, action);
    for ((offset, _), value) in offsets().zip(values) {
        // SAFETY: each value goes back where it came from.
        unsafe { frame.set_slot(offset, value.slot()) };
    }
    result
}
