//! Calling Java methods from Rust.

use rvm_abi::calls::{Outcome, Status};
use rvm_abi::layout::FrameShape;
use rvm_classfile::{FieldType, Kind, descriptor};
use smallvec::SmallVec;

use super::{Thrown, Throws, throw};
use crate::heap::{Ref, Slot, Value};
use crate::interpreter;
use crate::loading::lookup;
use crate::metadata::MethodRef;
use crate::thread::Thread;

#[inline]
pub fn outcome(result: Throws<Slot>) -> Outcome {
    match result {
        Ok(value) => Outcome { value: value.0, status: Status::Returned },
        Err(Thrown) => Outcome { value: 0, status: Status::Threw },
    }
}

impl Thread {
    /// Runs exactly this method, without initialising its class. A receiver comes first, and is not null.
    pub fn call(&self, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
        let mut index = 0;
        for argument in arguments {
            self.frame_pointer().set_slot(FrameShape::argument(index), argument.slot);
            index += argument.kind.slots();
        }
        debug_assert_eq!(index, method.argument_slots(), "arguments of {method}");
        interpreter::invoke(self, method)
    }

    /// Initialises the method's class, and calls it.
    pub fn call_static(&self, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
        if method.class.is_initialized() {
            return self.call(method, arguments);
        }
        let mut arguments = SmallVec::<[Value; 8]>::from(arguments);
        self.preserving(&mut arguments, || method.class.initialize(self))?;
        self.call(method, &arguments)
    }

    /// Calls the method that the receiver, the first argument, selects.
    pub fn call_virtual(&self, method: MethodRef, arguments: &[Value]) -> Throws<Slot> {
        let Some(receiver) = arguments[0].slot.get::<Option<Ref>>() else { throw!(self, NULL_POINTER) };
        // Selection collects garbage only if it fails.
        self.call(lookup::select(self, receiver.class(), method)?, arguments)
    }

    /// Initialises the constructor's class, and makes an instance. The arguments leave out the receiver.
    pub fn construct(&self, constructor: MethodRef, arguments: &[Value]) -> Throws<Ref> {
        let class = constructor.class;
        let mut arguments = SmallVec::<[Value; 8]>::from(arguments);
        let object = self
            .root(self.preserving(&mut arguments, || class.initialize(self).and_then(|()| self.new_instance(class)))?);
        arguments.insert(0, (*object).into());
        self.call(constructor, &arguments)?;
        Ok(*object)
    }

    /// Keeps the references among `values` up to date while `action` runs.
    pub fn preserving<R>(&self, values: &mut [Value], action: impl FnOnce() -> R) -> R {
        let is_reference = |value: &&mut Value| value.kind == Kind::Reference;
        let roots: SmallVec<[_; 8]> =
            values.iter_mut().filter(is_reference).map(|value| self.root(value.slot.get::<Option<Ref>>())).collect();
        let result = action();
        values.iter_mut().filter(is_reference).zip(roots).for_each(|(value, root)| value.slot = Slot::of(*root));
        result
    }

    /// Runs `action` while the arguments of a call that has yet to start lie above the newest frame, where the
    /// collector cannot see them and another call would overwrite them.
    pub fn preserving_arguments<R>(&self, descriptor: &[u8], has_receiver: bool, action: impl FnOnce() -> R) -> R {
        let frame = self.frame_pointer();
        let places = || argument_places(descriptor, has_receiver);
        let mut values: SmallVec<[Value; 8]> =
            places().map(|(offset, kind)| Value { kind, slot: frame.slot(offset) }).collect();
        let result = self.preserving(&mut values, action);
        places().zip(values).for_each(|((offset, _), value)| frame.set_slot(offset, value.slot));
        result
    }
}

/// The offset from the caller's frame pointer, and the kind, of each argument of a call.
pub fn argument_places(descriptor: &[u8], has_receiver: bool) -> impl Iterator<Item = (i32, Kind)> {
    let parameters = descriptor::parameters(descriptor).filter_map(FieldType::of).map(|ty| ty.kind());
    has_receiver.then_some(Kind::Reference).into_iter().chain(parameters).scan(0, |index, kind| {
        *index += kind.slots();
        Some((FrameShape::argument(*index - kind.slots()), kind))
    })
}
