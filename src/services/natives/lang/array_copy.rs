//! `System.arraycopy`, with HotSpot's order of checks and its messages.

use std::ops::{ControlFlow, Range};

use rvm_classfile::FieldType;
use rvm_macros::native;

use crate::execution::runtime::{Throws, bulk, throw};
use crate::objects::heap::Ref;
use crate::objects::thread::Thread;

#[native("java/lang/System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V")]
fn array_copy(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<()> {
    let fits = |array: Ref, start: i32| start >= 0 && start as usize + length as usize <= array.length();
    let alike = source.element_type().is_some_and(|ty| target.element_type() == Some(ty));
    if !(alike && length >= 0 && fits(source, from) && fits(target, to)) {
        return refuse(thread, source, from, target, to, length);
    }
    let from = from as usize..from as usize + length as usize;
    if source.class() != target.class() && !source.is_instance_of(target.class()) {
        return copy_checking_classes(thread, source, from, target, to as usize);
    }
    bulk::copy_elements(thread, source, from, target, to as usize);
    Ok(())
}

fn copy_checking_classes(thread: &Thread, source: Ref, from: Range<usize>, target: Ref, to: usize) -> Throws<()> {
    let [given, wanted] = [source, target].map(|array| array.class().element().expect("an array"));
    let copied = bulk::in_pieces(thread, [Some(source), Some(target)], from.len(), false, |arrays, piece| {
        let [source, target] = arrays.map(|array| array.expect("an array"));
        let all_fit = source.copy_instances(from.start + piece.start..from.start + piece.end, target, to + piece.start);
        if all_fit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if copied.is_continue() {
        Ok(())
    } else if wanted.is_subtype_of(given) {
        throw!(
            thread,
            ARRAY_STORE,
            "arraycopy: element type mismatch: can not cast one of the elements of {given}[] to the type of the \
             destination array, {wanted}"
        )
    } else {
        throw!(thread, ARRAY_STORE, "arraycopy: type mismatch: can not copy {given}[] into {wanted}[]")
    }
}

#[cold]
fn refuse(thread: &Thread, source: Ref, from: i32, target: Ref, to: i32, length: i32) -> Throws<()> {
    let kind = |role: &str, array: Ref| match array.element_type() {
        Some(FieldType::Reference) => Ok("object array"),
        Some(ty) => Ok(ty.name()),
        None => throw!(thread, ARRAY_STORE, "arraycopy: {role} type {} is not an array", array.class()),
    };
    let (given, wanted) = (kind("source", source)?, kind("destination", target)?);
    if given != wanted {
        throw!(thread, ARRAY_STORE, "arraycopy: type mismatch: can not copy {given}[] into {wanted}[]");
    }
    let end = |start: i32| i64::from(start) + i64::from(length);
    let (role, index, array) = if from < 0 {
        ("source", from.into(), source)
    } else if to < 0 {
        ("destination", to.into(), target)
    } else if length < 0 {
        throw!(thread, ARRAY_INDEX_OUT_OF_BOUNDS, "arraycopy: length {length} is negative")
    } else if end(from) > source.length() as i64 {
        ("last source", end(from), source)
    } else {
        ("last destination", end(to), target)
    };
    throw!(
        thread,
        ARRAY_INDEX_OUT_OF_BOUNDS,
        "arraycopy: {role} index {index} out of bounds for {given}[{}]",
        array.length()
    )
}
