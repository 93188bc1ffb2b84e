//! Copying a continuation's frames from the stack to its chunk.

use rvm_classfile::FieldType;
use smallvec::SmallVec;

use crate::execution::runtime::{self, Throws, throw_stack_overflow};
use crate::execution::tiering;
use crate::gc::frame_maps;
use crate::objects::heap::{Ref, RootSlot};
use crate::objects::jdk;
use crate::objects::jdk::continuations::STACK_CHUNK;
use crate::objects::metadata::registry;
use crate::objects::thread::continuation::{Chunk, Extent, Kept, Mount, Piece};
use crate::objects::thread::{Activation, Frame, FramePointer, OptimisedFrame, Thread};

/// A chunk with more words than this is replaced once it is mostly empty.
const LARGE_CHUNK: usize = 512;

/// The activations above a mount, newest first.
#[derive(Default)]
struct Survey {
    pieces: SmallVec<[Piece; 16]>,
    kept: SmallVec<[Kept; 32]>,
}

/// Moves the frames from the mount to `top`, and their locks, to the continuation's chunk. If it throws, they stay.
///
/// # Safety
/// The mount must be the innermost, and not pinned. Only a native's frame may lie above `top`. Unless this throws, the
/// thread must escape to the mount before garbage is next collected.
#[inline]
pub unsafe fn freeze(thread: &Thread, mount: &Mount<'_>, top: FramePointer) -> Throws<Chunk> {
    let mut survey = Survey::default();
    // SAFETY: the caller vouches for it.
    unsafe { survey.take(thread, mount.base, top) };
    let chunk = Chunk::of(mount.continuation());
    let used = chunk.as_ref().map_or(Extent::default(), Chunk::used);
    // Thawing leaves the stack nearly empty, so this is what stops a recursion that yields as it goes.
    if !thread.has_stack_for(top.above(used.frame_bytes as u32)) {
        return Err(throw_stack_overflow(thread));
    }
    let total = Extent {
        frame_bytes: used.frame_bytes + (top.address() - mount.base.address()),
        activations: used.activations + survey.pieces.len(),
        references: used.references + survey.kept.len() + (thread.lock_depth() - mount.outer_locks),
    };
    let is_snug = |chunk: &Chunk| chunk.capacity_in_words() <= LARGE_CHUNK.max(4 * total.words());
    let mut chunk = match chunk {
        Some(chunk) if chunk.has_room_for(total) && is_snug(&chunk) => chunk,
        _ => new_chunk(thread, mount, total, chunk.is_some())?,
    };
    // SAFETY: the survey is of the continuation's activations, and there is room for all that it lists.
    unsafe { chunk.push(&survey.pieces, &survey.kept, object_for, thread.surrender_locks(mount.outer_locks)) };
    Ok(chunk)
}

impl Survey {
    /// # Safety
    /// As for [`freeze`].
    #[inline]
    unsafe fn take(&mut self, thread: &Thread, base: FramePointer, mut end: FramePointer) {
        // SAFETY: frames lie end to end, and one return address is taken for each activation of compiled code.
        unsafe {
            let mut next_return_address = thread.return_addresses(tiering::is_stub);
            while end != base {
                let (start, first) = (end.start_of_activation(), self.kept.len());
                let is_compiled = match end.activation() {
                    Activation::Optimised(frame) => {
                        let [live, dead] = frame.roots();
                        live.for_each(|slot| self.add_slot(slot));
                        dead.for_each(|slot| self.add_slot(slot));
                        self.kept.push(Kept::Site(end));
                        true
                    }
                    Activation::Plain(frame) => {
                        let outermost = self.add_frames(start, frame);
                        let is_compiled = !frame.is_interpreted() && !frame.method.runs_natively();
                        if is_compiled {
                            tiering::note_frozen(outermost.method);
                        }
                        is_compiled
                    }
                };
                let return_address = if is_compiled { next_return_address() } else { 0 };
                self.pieces.push(Piece { start, end, return_address, kept: first..self.kept.len() });
                end = start;
            }
        }
    }

    #[inline(always)]
    fn add_slot(&mut self, slot: RootSlot) {
        if slot.get().is_some() {
            self.kept.push(Kept::Slot(slot));
        }
    }

    /// Adds `frame` and those below it as far as `start`, and returns the last.
    ///
    /// # Safety
    /// None of them may be optimised.
    unsafe fn add_frames(&mut self, start: FramePointer, mut frame: Frame) -> Frame {
        loop {
            frame_maps::for_each_reference(frame, |slot| self.add_slot(slot));
            if !frame.method.class.storage.permanent {
                self.kept.push(Kept::Class(frame.method.class));
            }
            if frame.caller() == start {
                return frame;
            }
            // SAFETY: the caller vouches for it.
            frame = unsafe { frame.caller().frame() };
        }
    }
}

#[inline(always)]
fn object_for(kept: Kept) -> Option<Ref> {
    match kept {
        Kept::Slot(slot) => slot.get(),
        Kept::Class(class) => Some(class.anchor()),
        // SAFETY: the survey has found a frame there.
        Kept::Site(end) => match unsafe { end.activation() } {
            Activation::Optimised(frame) => Some(frame.anchor().unwrap_or_else(|| new_anchor(frame))),
            Activation::Plain(_) => unreachable!("only optimised code has sites"),
        },
    }
}

/// Never collects garbage.
#[cold]
fn new_anchor(frame: OptimisedFrame) -> Ref {
    let needed: Vec<Ref> = frame.constants().chain(frame.methods().map(|method| method.class.anchor())).collect();
    let anchor = runtime::new_tenured(jdk::object_array(), Some(needed.len()));
    for (index, object) in needed.into_iter().enumerate() {
        anchor.set_reference_at(index, object);
    }
    frame.publish_anchor(anchor)
}

/// Most continuations yield only once, or always at one depth. One that has outgrown a chunk gets room to spare.
#[inline(never)]
fn new_chunk(thread: &Thread, mount: &Mount<'_>, total: Extent, has_had_one: bool) -> Throws<Chunk> {
    let with_spare = |needed: usize| if has_had_one { needed + needed / 2 } else { needed };
    let long = registry().primitive(Some(FieldType::Long));
    let words = thread.root(runtime::new_array_of(thread, long, with_spare(total.words()))?);
    let references = thread.root(runtime::new_array(thread, jdk::object_array(), with_spare(total.references) as i32)?);
    let object = runtime::new_instance(thread, STACK_CHUNK.get())?;
    Ok(Chunk::replace(mount.continuation(), object, words.load(), references.load()))
}
