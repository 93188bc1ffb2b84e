//! Calling Java methods from Rust.

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::FrameShape;
use rvm_classfile::Kind;
use smallvec::SmallVec;

use super::{Thrown, Throws, new_instance, throw};
use crate::execution::interpreter;
use crate::execution::loading::lookup;
use crate::objects::heap::{Ref, Slot, Value};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{Thread, argument_places};

#[inline]
pub fn outcome(result: Throws<Slot>) -> Outcome {
    match result {
        Ok(value) => Outcome { value: value.0, status: Status::Returned },
        Err(Thrown) => Outcome { value: 0, status: Status::Threw },
    }
}

/// Runs exactly this method, without initialising its class. A receiver comes first, and is not null.
pub fn call(thread: &Thread, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
    let mut index = 0;
    for argument in arguments {
        thread.frame_pointer().set_slot(FrameShape::argument(index), argument.slot);
        index += argument.kind.slots();
    }
    debug_assert_eq!(index, method.argument_slots(), "arguments of {method}");
    interpreter::invoke(thread, method)
}

/// Initialises the method's class, and calls it.
pub fn call_static(thread: &Thread, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
    if method.class.is_initialized() {
        return call(thread, method, arguments);
    }
    let mut arguments = SmallVec::<[Value; 8]>::from(arguments);
    preserving(thread, &mut arguments, || method.class.initialize(thread))?;
    call(thread, method, &arguments)
}

/// Calls the method that the receiver, the first argument, selects.
pub fn call_virtual(thread: &Thread, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
    let Some(receiver) = arguments[0].slot.get::<Option<Ref>>() else { throw!(thread, NULL_POINTER) };
    // Selection collects garbage only if it fails.
    call(thread, lookup::select(thread, receiver.class(), method)?, arguments)
}

/// Initialises the constructor's class, and makes an instance. The arguments leave out the receiver.
pub fn construct(thread: &Thread, constructor: MethodRef, arguments: &[Value]) -> Throws<Ref> {
    let class = constructor.class;
    let mut arguments = SmallVec::<[Value; 8]>::from(arguments);
    let object = thread.root(preserving(thread, &mut arguments, || {
        class.initialize(thread).and_then(|()| new_instance(thread, class))
    })?);
    arguments.insert(0, (*object).into());
    call(thread, constructor, &arguments)?;
    Ok(*object)
}

/// Keeps the references among `values` up to date while `action` runs.
pub fn preserving<R>(thread: &Thread, values: &mut [Value], action: impl FnOnce() -> R) -> R {
    let is_reference = |value: &&mut Value| value.kind == Kind::Reference;
    let roots: SmallVec<[_; 8]> =
        values.iter_mut().filter(is_reference).map(|value| thread.root(value.slot.get::<Option<Ref>>())).collect();
    let result = action();
    values.iter_mut().filter(is_reference).zip(roots).for_each(|(value, root)| value.slot = Slot::of(*root));
    result
}

/// Runs `action` while the arguments of a call that has yet to start lie above the newest frame, where the
/// collector cannot see them and another call would overwrite them.
pub fn preserving_arguments<R>(
    thread: &Thread,
    descriptor: &[u8],
    has_receiver: bool,
    action: impl FnOnce() -> R,
) -> R {
    let frame = thread.frame_pointer();
    let places = || argument_places(descriptor, has_receiver);
    let mut values: SmallVec<[Value; 8]> =
        places().map(|(offset, kind)| Value { kind, slot: frame.slot(offset) }).collect();
    let result = preserving(thread, &mut values, action);
    places().zip(values).for_each(|((offset, _), value)| frame.set_slot(offset, value.slot));
    result
}
