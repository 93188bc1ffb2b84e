//! Replacing a frame of optimised code by the interpreter's frames that it stands for, and finishing those.
//!
//! Nothing here collects garbage or can fail: objects that do not fit the thread's buffer go past the heap's limit, and
//! the stack has a margin for the frames.

use rvm_abi::calls::Outcome;
use rvm_abi::layout::FrameShape;

use rvm_abi::sites::{FrameRecord, ObjectOrigin, ObjectRecord, Resume, Source};
use rvm_classfile::Instruction;
use smallvec::SmallVec;

use super::trust;
use crate::base::memory::Ptr;
use crate::execution::{debugging, interpreter, runtime};
use crate::objects::heap::{JavaValue, Ref, Slot, array_size};
use crate::objects::metadata::{ClassRef, MethodRef};
use crate::objects::thread::{OptimisedFrame, Thread, is_debuggable};

/// `result` is that of the call under way, if there is one and it has not thrown.
///
/// # Safety
/// The frame must be the thread's newest, and its code must not be returned to.
pub unsafe fn deoptimise(thread: &Thread, frame: OptimisedFrame, result: Slot) -> Outcome {
    // SAFETY: the caller vouches for the frame, and its site says what each value is.
    unsafe {
        // A yield may discard this frame, so nothing is left to drop.
        rebuild(thread, frame, &lock_objects(thread, frame), result);
        if is_debuggable() {
            debugging::frames_rebuilt(thread, frame.base);
        }
        interpreter::finish(thread, frame.base)
    }
}

fn value_of(frame: OptimisedFrame, objects: &[Slot], source: Source) -> Slot {
    match source {
        Source::Object(index) => objects[usize::from(index)],
        _ => frame.read(source).expect("only an object can have been removed"),
    }
}

/// The site's objects, with the locks that escape analysis spared.
unsafe fn lock_objects(thread: &Thread, frame: OptimisedFrame) -> Vec<Slot> {
    let made = if is_debuggable() { debugging::take_objects(thread) } else { None };
    // SAFETY: the caller vouches for the frame, and each result is an object.
    unsafe {
        let objects = made.unwrap_or_else(|| make_objects(thread, frame));
        for (record, object) in frame.code.table.objects_at(frame.site).iter().zip(&objects) {
            (0..record.locks).for_each(|_| thread.lock(Ref::at(object.0 as usize)));
        }
        objects
    }
}

/// Allocates and fills in the objects that escape analysis removed.
///
/// # Safety
/// The frame must be stopped at its site, and its code must not be returned to.
pub unsafe fn make_objects(thread: &Thread, frame: OptimisedFrame) -> Vec<Slot> {
    let table = &frame.code.table;
    let (records, mut new) = (table.objects_at(frame.site), Vec::new());
    // SAFETY: the site names classes that are loaded, and gives each field a value of its type.
    unsafe {
        let mut make = |record: &ObjectRecord| {
            let (class, length) = match record.origin {
                ObjectOrigin::Existing(source) => return value_of(frame, &[], source),
                ObjectOrigin::Instance { class } | ObjectOrigin::Box { class } => (Ptr::at(class), None),
                ObjectOrigin::Array { class, length } => (Ptr::at(class), Some(usize::from(length))),
            };
            if let ObjectOrigin::Box { .. } = record.origin
                && let Some(cached) =
                    trust::cached_box(class, value_of(frame, &[], table.values_in(&record.values)[0].1))
            {
                return Slot::of(Some(cached));
            }
            let object = allocate(thread, class, length);
            new.push((object, record.values.clone()));
            Slot::of(Some(object))
        };
        let objects: Vec<Slot> = records.iter().map(&mut make).collect();
        for (object, values) in new {
            let fields = trust::instance_fields(object.class()).unwrap_or_default();
            for (index, &(offset, source)) in table.values_in(&values).iter().enumerate() {
                let ty = object.element_type().unwrap_or_else(|| fields[index].1);

                object
                    .place(offset.into(), ty)
                    .write(false, JavaValue::from_slot(ty.kind(), value_of(frame, &objects, source)));
            }
        }
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        objects
    }
}

fn allocate(thread: &Thread, class: ClassRef, length: Option<usize>) -> Ref {
    let element = class.element().and_then(|element| element.field_type());
    let size =
        element.zip(length).map_or(class.instance_size as usize, |(element, length)| array_size(element, length));
    match thread.take_from_buffer(size) {
        // SAFETY: the buffer is zeroed.
        Some(address) => unsafe { Ref::initialize(address, class, length) },
        None => runtime::new_tenured(class, length),
    }
}

unsafe fn rebuild(thread: &Thread, frame: OptimisedFrame, objects: &[Slot], result: Slot) {
    let (table, resume) = (&frame.code.table, frame.site.resume);
    let mut records: SmallVec<[&FrameRecord; 8]> = table.frames_at(frame.site).collect();
    records.reverse();
    // The new frames overwrite the old one.
    let sources = records.iter().flat_map(|record| table.values_in(&record.values));
    let mut values =
        sources.map(|&(_, source)| value_of(frame, objects, source)).collect::<SmallVec<[Slot; 32]>>().into_iter();
    let mut end = frame.base;
    for (index, record) in records.iter().enumerate() {
        // SAFETY: the method is loaded, the stack's margin has room for its frame, and the site gives each live slot a
        // value of its type. The others are null, which the collector accepts whatever it takes them for.
        unsafe {
            let (method, start): (MethodRef, _) = (Ptr::at(record.method), end);
            let shape = method.frame_shape();
            end = start.above(shape.size() as u32);
            (0..shape.size()).step_by(FrameShape::SLOT as usize).for_each(|offset| start.set_slot(offset, Slot(0)));
            for (&(slot, _), value) in table.values_in(&record.values).iter().zip(&mut values) {
                start.set_slot(FrameShape::argument(slot), value);
            }
            end.claim(method);
            if record.skipped_lock {
                thread.lock(end.get::<Option<Ref>>(FrameShape::LOCK).expect("a synchronized method's object"));
            }
            let (bci, is_calling) = match resume {
                _ if index + 1 < records.len() => (record.bci, true),
                Resume::Throwing => {
                    thread.set_exception(end.get::<Option<Ref>>(shape.operand(0)).expect("an exception"));
                    (record.bci, true)
                }
                Resume::Calling if thread.exception().is_none() => {
                    let (call, next) =
                        Instruction::decode(method.code().expect("a compiled method").bytecode, record.bci);
                    if call.stack_effect(method.class.pool()).1 > 0 {
                        end.set_slot(shape.operand(record.depth), result);
                    }
                    (next, false)
                }
                _ => (record.bci, resume == Resume::Calling),
            };
            interpreter::place(end.frame(), bci, is_calling);
            thread.set_frame_pointer(end);
        }
    }
}
