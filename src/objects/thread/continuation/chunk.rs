//! A continuation's frozen frames, in two ordinary arrays, so that the collector needs to know nothing of them.
//!
//! ```text
//!  long[]    | frames, oldest first ->        <- a record for each activation |
//!  Object[]  | what each activation refers to, oldest first | locks held | nulls |
//! ```
//!
//! The frames are as they were on the stack, except that a slot with a reference holds a [`Link`] instead.

use std::ops::Range;

use rvm_abi::layout::FrameShape;
use rvm_abi::layout::object::ARRAY_ELEMENTS;

use super::Contender;
use crate::objects::heap::{Ref, RootSlot, Slot};
use crate::objects::jdk::continuations::{continuation, stack_chunk};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::{FramePointer, Frames, OptimisedFrame};

const SLOT: usize = FrameShape::SLOT as usize;

/// A view of a `StackChunk`. Like a `Ref`, it does not survive a collection.
pub struct Chunk {
    object: Ref,
    words: Ref,
    references: Ref,
    frame_bytes: usize,
    activations: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Record {
    /// Zero for a frame of the interpreter or of a native method.
    return_address: u32,
    /// The index after the activation's references.
    references_end: u32,
    first_link: u32,
}

/// The index of an object among the references, and the slot with the activation's next link. Slots count from one.
/// It is odd, which no address is.
#[derive(Clone, Copy)]
struct Link(u64);

impl Link {
    fn new(index: usize, next: u32) -> Self {
        Self((index as u64) << 32 | u64::from(next) << 1 | 1)
    }

    fn of(slot: Slot) -> Option<Self> {
        (slot.0 & 1 != 0).then_some(Self(slot.0))
    }

    fn index(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn next(self) -> u32 {
        self.0 as u32 >> 1
    }
}

/// What a slot of a frozen frame would hold on the stack, if it is one for a reference.
pub fn follow_link(references: Ref, slot: Slot) -> Slot {
    let object = Link::of(slot).and_then(|link| references.element(link.index()));
    object.map_or(slot, |object| Slot::of(object.load::<Option<Ref>>()))
}

/// An activation that is to be frozen.
pub struct Piece {
    pub start: FramePointer,
    pub end: FramePointer,
    pub return_address: u32,
    /// Its part of a list of [`Kept`].
    pub kept: Range<usize>,
}

/// Something that a frozen activation must keep alive.
#[derive(Clone, Copy)]
pub enum Kept {
    /// One of its slots.
    Slot(RootSlot),
    Class(ClassRef),
    /// The code of an optimised frame, and what rebuilding the frame would need.
    Site(OptimisedFrame),
}

/// An amount of what a chunk holds.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub frame_bytes: usize,
    pub activations: usize,
    pub references: usize,
}

impl Extent {
    pub fn words(self) -> usize {
        (self.frame_bytes + self.activations * size_of::<Record>()).div_ceil(SLOT)
    }
}

/// Where a walk finds frozen frames.
pub struct Frozen {
    pub frames: Range<usize>,
    pub references: Ref,
}

impl Chunk {
    /// `None` unless the continuation has yielded, and is not done.
    #[inline]
    pub fn of(continuation: Ref) -> Option<Self> {
        let object = continuation.get(&continuation::TAIL)?;
        Some(Self {
            object,
            words: object.get(&stack_chunk::WORDS)?,
            references: object.get(&stack_chunk::REFERENCES)?,
            frame_bytes: object.get(&stack_chunk::FRAME_BYTES) as usize,
            activations: object.get(&stack_chunk::ACTIVATIONS) as usize,
        })
    }

    /// Makes `object`, a new `StackChunk`, the continuation's, with these arrays and whatever its last one held.
    pub fn replace(continuation: Ref, object: Ref, words: Ref, references: Ref) -> Self {
        object.set(&stack_chunk::WORDS, words);
        object.set(&stack_chunk::REFERENCES, references);
        let mut chunk = Self { object, words, references, frame_bytes: 0, activations: 0 };
        if let Some(old) = Self::of(continuation) {
            let used = old.used();
            assert!(chunk.has_room_for(used));
            (chunk.frame_bytes, chunk.activations) = (used.frame_bytes, used.activations);
            old.words.copy_elements(0..used.frame_bytes / SLOT, words, 0);
            old.references.copy_elements(0..used.references, references, 0);
            for index in 0..used.activations {
                // SAFETY: both chunks have room for that record.
                unsafe { chunk.record(index).write(old.record(index).read()) };
            }
        }
        chunk.save();
        continuation.set(&continuation::TAIL, object);
        chunk
    }

    /// Without the locks.
    #[inline]
    pub fn used(&self) -> Extent {
        // SAFETY: it is one of the records.
        let newest = self.activations.checked_sub(1).map(|index| unsafe { self.record(index).read() });
        let references = newest.map_or(0, |record| record.references_end as usize);
        Extent { frame_bytes: self.frame_bytes, activations: self.activations, references }
    }

    #[inline]
    pub fn capacity_in_words(&self) -> usize {
        self.words.length()
    }

    #[inline]
    pub fn has_room_for(&self, total: Extent) -> bool {
        total.words() <= self.words.length() && total.references <= self.references.length()
    }

    #[inline]
    fn start(&self) -> usize {
        self.words.address() + ARRAY_ELEMENTS
    }

    #[inline]
    fn record(&self, index: usize) -> *mut Record {
        ((self.start() + self.words.length() * SLOT) as *mut Record).wrapping_sub(index + 1)
    }

    #[inline]
    fn save(&self) {
        self.object.set(&stack_chunk::FRAME_BYTES, self.frame_bytes as i32);
        self.object.set(&stack_chunk::ACTIVATIONS, self.activations as i32);
    }

    /// Freezes the pieces, which are listed newest first, and the locks that they hold. `object_for` says what stands
    /// for each thing kept, and must not collect garbage.
    ///
    /// # Safety
    /// The pieces must be the continuation's activations, and list each slot that holds a reference. There must be room.
    #[inline]
    pub unsafe fn push(
        &mut self,
        pieces: &[Piece],
        kept: &[Kept],
        object_for: impl Fn(Kept) -> Option<Ref>,
        locks: impl Iterator<Item = Ref>,
    ) {
        let mut index = self.used().references;
        for piece in pieces.iter().rev() {
            let (start, copy) = (piece.start.address(), (self.start() + self.frame_bytes) as *mut Slot);
            let slots = (piece.end.address() - start) / SLOT;
            let mut first_link = 0;
            // SAFETY: the caller vouches for the frames and the room, and each slot listed is one of the piece's.
            unsafe {
                copy.copy_from_nonoverlapping(start as *const Slot, slots);
                for &item in &kept[piece.kept.clone()] {
                    let Some(object) = object_for(item) else { continue };
                    if let Kept::Slot(slot) = item {
                        let number = (slot.address() - start) / SLOT;
                        // A map may list a slot twice.
                        if Link::of(copy.add(number).read()).is_some() {
                            continue;
                        }
                        copy.add(number).write(Slot(Link::new(index, first_link).0));
                        first_link = number as u32 + 1;
                    }
                    self.references.set_reference_at(index, object);
                    index += 1;
                }
                let record = Record { return_address: piece.return_address, references_end: index as u32, first_link };
                self.record(self.activations).write(record);
            }
            self.frame_bytes += slots * SLOT;
            self.activations += 1;
        }
        for (index, lock) in (index..).zip(locks) {
            self.references.set_reference_at(index, lock);
        }
        self.save();
    }

    /// The entries of the lock stack, oldest first, of a continuation that is not running.
    #[inline]
    pub fn locks(&self) -> impl Iterator<Item = Ref> + use<> {
        let references = self.references;
        (self.used().references..references.length()).map_while(move |index| references.reference_at(index))
    }

    #[inline]
    pub fn take_locks(&self, mut receive: impl FnMut(Ref)) {
        for (index, lock) in (self.used().references..).zip(self.locks()) {
            receive(lock);
            self.references.set_reference_at(index, None);
        }
    }

    /// Thaws the newest activation, and returns its end and its return address.
    ///
    /// # Safety
    /// `base` must be the end of the thread's newest frame, with room above it. The activation must be made the newest
    /// before garbage is next collected.
    #[inline]
    pub unsafe fn pop(&mut self, base: FramePointer) -> Option<(FramePointer, u32)> {
        self.activations = self.activations.checked_sub(1)?;
        // SAFETY: `push` has written the record, the frames and their links. The caller vouches for the stack.
        unsafe {
            let (record, end) =
                (self.record(self.activations).read(), FramePointer::at(self.start() + self.frame_bytes));
            let size = end.address() - end.start_of_activation().address();
            self.frame_bytes -= size;
            let copy = base.address() as *mut Slot;
            copy.copy_from_nonoverlapping((self.start() + self.frame_bytes) as *const Slot, size / SLOT);
            let mut number = record.first_link;
            while number != 0 {
                let slot = copy.add(number as usize - 1);
                let link = Link(slot.read().0);
                slot.write(Slot::of(self.references.reference_at(link.index())));
                number = link.next();
            }
            for index in self.used().references..record.references_end as usize {
                self.references.set_reference_at(index, None);
            }
            self.save();
            Some((base.above(size as u32), record.return_address))
        }
    }

    pub(in crate::objects::thread) fn frozen(&self) -> Frozen {
        Frozen { frames: self.start()..self.start() + self.frame_bytes, references: self.references }
    }

    /// Newest first. The walk does not survive a collection.
    pub fn frames(&self) -> Frames {
        Frames::frozen(self.frozen())
    }

    /// The monitor that the continuation must get before it runs again.
    #[inline]
    pub fn contender(&self) -> Option<&'static Contender> {
        // SAFETY: only `set_contender` writes the field, and a contender is freed after it has been taken out.
        unsafe { (self.object.get(&stack_chunk::CONTENDER) as *const Contender).as_ref() }
    }

    pub fn set_contender(&self, contender: Option<&'static Contender>) {
        self.object.set(&stack_chunk::CONTENDER, contender.map_or(0, |contender| std::ptr::from_ref(contender) as i64));
    }
}
