//! Allocation: a bump of the thread's own buffer, or else a new buffer, or else a collection.

use std::sync::atomic::Ordering::Release;
use std::sync::atomic::fence;

use rvm_classfile::{FieldType, access};

use super::{bulk, run_out_of_memory};
use crate::base::memory::pages;
use crate::execution::runtime::{Throws, throw};
use crate::gc::{self, Cause};
use crate::objects::heap::spaces::{SPACES, Spaces};
use crate::objects::heap::{Nullable, Primitive, Ref, array_size, invalidate_references};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, Shape, StorageRef, registry};
use crate::objects::thread::{LARGEST_BUFFERED, Thread};

/// As on HotSpot, so that programs meet the limit at the same size.
const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

/// An instance with zeroed fields. The class must be initialised, or being initialised.
#[inline]
pub fn new_instance(thread: &Thread, class: ClassRef) -> Throws<Ref> {
    allocate(thread, class, class.instance_size as usize, None)
}

/// An object becomes finalisable when `Object`'s constructor has run on it (JLS §12.6.1), or when it is a clone.
/// Returns where it is afterwards.
#[cold]
pub fn register_finalizer(thread: &Thread, object: Ref) -> Throws<Ref> {
    let object = thread.root(object);
    jdk::finalizer::REGISTER.call(thread, &[object.load().into()])?;
    Ok(object.load())
}

/// An array of the array class `class`.
#[inline]
pub fn new_array(thread: &Thread, class: ClassRef, length: i32) -> Throws<Ref> {
    let Shape::Array(element) = class.shape else { unreachable!("{class} is not an array class") };
    match usize::try_from(length) {
        Ok(length @ ..=MAX_ARRAY_LENGTH) => allocate(thread, class, array_size(element, length), Some(length)),
        _ => refuse_length(thread, length),
    }
}

#[cold]
fn refuse_length(thread: &Thread, length: i32) -> Throws<Ref> {
    if length < 0 {
        throw!(thread, NEGATIVE_ARRAY_SIZE, "{length}");
    }
    Err(run_out_of_memory(thread, "Requested array size exceeds VM limit"))
}

/// An array whose elements are of class `element`.
pub fn new_array_of(thread: &Thread, element: ClassRef, length: usize) -> Throws<Ref> {
    new_array(thread, element.array_class(thread)?, i32::try_from(length).unwrap_or(i32::MAX))
}

/// A primitive array holding a copy of `values`, which must not be in the heap.
pub fn new_array_from<T: Primitive>(thread: &Thread, values: &[T]) -> Throws<Ref> {
    let array = new_array_of(thread, registry().primitive(Some(T::TYPE)), values.len())?;
    array.write_elements(0, values);
    Ok(array)
}

/// An array of `element`s, each made from an item by a function that may allocate.
pub fn new_array_with<T, R: Into<Option<Ref>>>(
    thread: &Thread,
    element: ClassRef,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut make: impl FnMut(T) -> Throws<R>,
) -> Throws<Ref> {
    let items = items.into_iter();
    let array = thread.root(new_array_of(thread, element, items.len())?);
    for (index, item) in items.enumerate() {
        let value = make(item)?.into();
        array.load().set_reference_at(index, value);
    }
    Ok(array.load())
}

/// An array of `element`s that holds these objects.
pub fn new_array_holding<T: Nullable>(
    thread: &Thread,
    element: ClassRef,
    objects: impl IntoIterator<Item = T>,
) -> Throws<Ref> {
    let roots: Vec<_> = objects.into_iter().map(|object| thread.root(object)).collect();
    new_array_with(thread, element, &roots, |root| Ok(root.load()))
}

/// `multianewarray`: an array of class `class`, with as many levels filled as there are lengths.
pub fn new_multi_array(thread: &Thread, class: ClassRef, lengths: &[i32]) -> Throws<Ref> {
    if let Some(&negative) = lengths.iter().find(|&&length| length < 0) {
        return refuse_length(thread, negative);
    }
    let array = thread.root(new_array(thread, class, lengths[0])?);
    if let (Some(element), inner @ [_, ..]) = (class.element(), &lengths[1..]) {
        for index in 0..array.load().length() {
            let row = new_multi_array(thread, element, inner)?;
            array.load().set_reference_at(index, row);
        }
    }
    Ok(array.load())
}

/// A shallow copy of any object but a mirror.
pub fn clone_object(thread: &Thread, original: Ref) -> Throws<Ref> {
    let original = thread.root(original);
    let copy = match original.load().element_type() {
        Some(_) => new_array(thread, original.load().class(), original.load().length() as i32)?,
        None => new_instance(thread, original.load().class())?,
    };
    if copy.class().is_array() && copy.length() > bulk::PIECE {
        let copy = thread.root(copy);
        bulk::copy_elements(thread, original.load(), 0..copy.load().length(), copy.load(), 0);
        return Ok(copy.load());
    }
    copy.copy_from(original.load());
    // The copy's final fields are as safe to share as the original's.
    fence(Release);
    if copy.class().has_finalizer() { register_finalizer(thread, copy) } else { Ok(copy) }
}

#[inline]
fn allocate(thread: &Thread, class: ClassRef, size: usize, length: Option<usize>) -> Throws<Ref> {
    invalidate_references();
    let address = match thread.take_from_buffer(size) {
        Some(address) => address,
        None => allocate_slowly(thread, class, size)?,
    };
    // SAFETY: the heap hands out zeroed memory.
    Ok(unsafe { Ref::initialize(address, class, length) })
}

/// Allocates in the old space, past any limit and without collecting: for the few objects that the VM
/// needs even when the heap is full, and for those that it knows will live long.
pub fn new_tenured(class: ClassRef, length: Option<usize>) -> Ref {
    assert_eq!(class.is_array(), length.is_some(), "a length for {class}");
    let element = class.element().and_then(|element| element.field_type()).unwrap_or(FieldType::Byte);
    let size = length.map_or(class.instance_size as usize, |length| array_size(element, length));
    let address = SPACES.lock().take_old(size);
    // SAFETY: the old space hands out zeroed memory.
    unsafe { Ref::initialize(address, class, length) }
}

#[inline(never)]
fn allocate_slowly(thread: &Thread, class: ClassRef, size: usize) -> Throws<usize> {
    // The class may have no other anchor until its instance exists.
    let _mirror = (!class.storage.permanent).then(|| thread.root(class.mirror()));
    gc::may_collect(thread);
    let stressed = gc::is_stressing();
    loop {
        let mut spaces = SPACES.lock();
        let epoch = gc::epoch();
        let large = is_large(&spaces, size);
        if large && spaces.can_tenure(size) || thread.holds_critical_array() {
            thread.count_allocation(size);
            return Ok(spaces.take_old(size));
        }
        // Under stress there are no buffers, so that every allocation is counted.
        let alone = stressed || size > LARGEST_BUFFERED;
        let wanted = if alone { size } else { thread.next_buffer_size() };
        if !large && let Some((taken, dirty)) = spaces.take_young(size, wanted) {
            drop(spaces);
            // SAFETY: this part of the eden is now ours alone.
            unsafe { pages::zero(dirty) };
            if !alone {
                // SAFETY: the rest of it is zeroed, and unused.
                unsafe { thread.set_buffer(taken.start + size..taken.end) };
            }
            thread.count_allocation(size);
            return Ok(taken.start);
        }
        drop(spaces);
        if !gc::collect(thread, Cause::Allocation { size, large, epoch }) {
            return Err(run_out_of_memory(thread, "Java heap space"));
        }
    }
}

/// Before `storage` gains a class, a method or a call site. `bytes` is any part that may be many megabytes long.
pub fn require_room_for_metadata(thread: &Thread, storage: StorageRef, bytes: usize) -> Throws<()> {
    if gc::make_room_for_metadata(thread, storage, bytes) {
        Ok(())
    } else {
        Err(run_out_of_memory(thread, "Metaspace"))
    }
}

/// A large object starts in the old space, where it is never copied by a young collection.
fn is_large(spaces: &Spaces, size: usize) -> bool {
    size > spaces.eden_capacity / 2
}

/// An instance whose constructor has not run, of a class that a program has chosen.
pub fn instantiate(thread: &Thread, class: ClassRef) -> Throws<Ref> {
    match class.shape {
        Shape::Mirror => throw!(thread, ILLEGAL_ACCESS_EXCEPTION, "{class}"),
        Shape::Primitive(_) => throw!(thread, INSTANTIATION_EXCEPTION),
        _ if class.is_array() || class.is(access::ABSTRACT | access::INTERFACE) => {
            throw!(thread, INSTANTIATION_EXCEPTION, "{class}")
        }
        _ => class.initialize(thread).and_then(|()| new_instance(thread, class)),
    }
}
