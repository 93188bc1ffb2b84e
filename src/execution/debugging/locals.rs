//! Reading and writing the locals of a frame in any tier, while the world is stopped.
//!
//! The interpreter and debuggable template code have each local in its slot. Optimised code has no slots to write, and
//! may have removed an object. Its code is then invalidated, and the change waits here until the frame is rebuilt.

use rvm_abi::sites::{FrameRecord, Source};
use rvm_classfile::{Flow, Kind};

use super::frames::{Refusal, height, java_frame, with_known_state, with_state};
use crate::execution::tiering::{leaving, optimising};
use crate::objects::heap::{GLOBALS, JavaValue, Ref, RootSlot, Slot};
use crate::objects::thread::{Activation, Frame, FramePointer, OptimisedFrame, Thread, World};

/// A value that lasts across collections. Only a running thread may make, read or drop one.
pub enum Saved {
    Number(Kind, Slot),
    Reference(RootSlot),
}

impl Saved {
    pub fn new(value: JavaValue) -> Self {
        if value.is_reference() {
            Self::Reference(GLOBALS.lock().add(value.get()))
        } else {
            Self::Number(value.kind(), value.slot())
        }
    }

    pub fn load(&self) -> JavaValue {
        match *self {
            Self::Number(kind, bits) => JavaValue::number(kind, bits),
            Self::Reference(slot) => slot.get().into(),
        }
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        if let Self::Reference(slot) = *self {
            GLOBALS.lock().remove(slot);
        }
    }
}

/// Changes to frames of optimised code.
#[derive(Default)]
pub(super) struct Deferred {
    /// By the frame's height and the local's index. A later one wins.
    writes: Vec<(usize, u16, Saved)>,
    /// The objects of a site, by the height of its innermost frame.
    objects: Vec<(usize, Vec<Saved>)>,
}

/// The frame at `depth`, if it has a value of this kind in that local.
fn frame_with(target: &Thread, depth: usize, index: u16, kind: Kind) -> Result<Frame, Refusal> {
    let frame = java_frame(target, depth)?;
    let body = frame.method.body().expect("Java code");
    match Flow::of(&body).frame_at(&body, frame.bci()).locals.get(usize::from(index)).copied().flatten() {
        Some(actual) if actual == kind => Ok(frame),
        Some(_) => Err(Refusal::TypeMismatch),
        None => Err(Refusal::InvalidSlot),
    }
}

/// The activation that holds the optimised frame at `depth`, the depth of its innermost frame, and the frame's record.
fn find_optimised(target: &Thread, depth: usize) -> (OptimisedFrame, usize, &'static FrameRecord) {
    let mut innermost = 0;
    for activation in target.activations() {
        let Activation::Optimised(frame) = activation else {
            innermost += 1;
            continue;
        };
        let records = || frame.code.table.frames_at(frame.site);
        if let Some(record) = records().nth(depth - innermost) {
            return (frame, innermost, record);
        }
        innermost += records().count();
    }
    unreachable!("the frame at that depth is optimised")
}

/// `thread` is the one that has stopped the world.
pub fn get_local(
    world: &World,
    thread: &Thread,
    target: &Thread,
    (depth, index): (usize, u16),
    kind: Kind,
) -> Result<JavaValue, Refusal> {
    let frame = frame_with(target, depth, index, kind)?;
    if !frame.is_optimised() {
        // SAFETY: the local holds a value of this kind.
        return Ok(unsafe { frame.pointer.value(frame.method.frame_shape().local(index), kind) });
    }
    let (top, (activation, innermost, record)) = (height(target), find_optimised(target, depth));
    with_state(target, |state| {
        let Deferred { writes, objects } = &mut state.deferred;
        if let Some((.., value)) = writes.iter().rfind(|write| (write.0, write.1) == (top - depth, index)) {
            return Ok(value.load());
        }
        let values = activation.code.table.values_in(&record.values);
        let &(_, source) = values.iter().find(|&&(slot, _)| slot == index).ok_or(Refusal::InvalidSlot)?;
        let Source::Object(number) = source else {
            // SAFETY: the site gives each local a value of its kind.
            return Ok(unsafe { JavaValue::from_slot(kind, activation.read(source).expect("not an object")) });
        };
        let position = objects.iter().position(|(height, _)| *height == top - innermost).unwrap_or_else(|| {
            leaving::evict(world, target, |other| other.pointer == frame.pointer);
            // SAFETY: the frame is stopped at its site, and each result is a reference.
            let made = unsafe {
                let made = optimising::make_objects(thread, activation);
                made.into_iter().map(|object| Saved::new(JavaValue::from_slot(Kind::Reference, object))).collect()
            };
            objects.push((top - innermost, made));
            objects.len() - 1
        });
        Ok(objects[position].1[usize::from(number)].load())
    })
}

pub fn set_local(
    world: &World,
    target: &Thread,
    (depth, index): (usize, u16),
    value: JavaValue,
) -> Result<(), Refusal> {
    let frame = frame_with(target, depth, index, value.kind())?;
    leaving::evict(world, target, |other| other.pointer == frame.pointer);
    if frame.is_optimised() {
        let height = height(target) - depth;
        with_state(target, |state| state.deferred.writes.push((height, index, Saved::new(value))));
    } else {
        // SAFETY: the local holds a value of the same kind.
        unsafe { frame.pointer.set_slot(frame.method.frame_shape().local(index), value.slot()) };
    }
    Ok(())
}

/// The objects of the newest frame, which is about to be deoptimised, if a debugger has had them made.
pub fn take_objects(thread: &Thread) -> Option<Vec<Slot>> {
    let objects = with_known_state(thread, |state| {
        let objects = &mut state.deferred.objects;
        let position = objects.iter().position(|(other, _)| *other == height(thread))?;
        Some(objects.swap_remove(position).1)
    })??;
    Some(objects.iter().map(|saved| Slot::of(saved.load().get::<Option<Ref>>())).collect())
}

/// Deoptimising has just made the frames above `base`.
pub fn frames_rebuilt(thread: &Thread, base: FramePointer) {
    with_known_state(thread, |state| {
        let writes = &mut state.deferred.writes;
        let top = if writes.is_empty() { return } else { height(thread) };
        let count = thread.frames().take_while(|frame| frame.pointer != base).count();
        for (height, index, value) in writes.extract_if(.., |(height, ..)| *height > top - count) {
            let frame = thread.frames().nth(top - height).expect("a rebuilt frame");
            // SAFETY: `set_local` has checked the local's kind, and the frame has not moved on since.
            unsafe { frame.pointer.set_slot(frame.method.frame_shape().local(index), value.load().slot()) };
        }
    });
}
