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
use rvm_classfile::FieldType;

use super::Contender;
use crate::objects::heap::{Place, Ref, RootSlot, Slot, Stored, cards};
use crate::objects::jdk::KnownField;
use crate::objects::jdk::continuations::{continuation, stack_chunk};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::{FramePointer, Frames};

const SLOT: usize = FrameShape::SLOT as usize;

/// A view of a `StackChunk`. Like a `Ref`, it does not survive a collection.
pub struct Chunk {
    object: Ref,
    words: Ref,
    references: Ref,
    /// The length of `words`.
    capacity: usize,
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
    /// The code of the optimised frame that ends here, and what rebuilding the frame would need.
    Site(FramePointer),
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

/// Every switch uses these fields several times, so the object's class goes unchecked.
///
/// # Safety
/// The object must be a `StackChunk`.
#[inline(always)]
unsafe fn field<T: Stored>(object: Ref, field: &KnownField<T>) -> Place {
    // SAFETY: the caller vouches for it.
    unsafe { object.place(field.offset(), T::TYPE) }
}

impl Chunk {
    /// `None` unless the continuation has yielded, and is not done.
    #[inline(always)]
    pub fn of(continuation: Ref) -> Option<Self> {
        let object = continuation::TAIL.place_in(continuation).load::<Option<Ref>>()?;
        // SAFETY: the field holds a `StackChunk`, whose words are an array.
        unsafe {
            let words = field(object, &stack_chunk::WORDS).load::<Option<Ref>>()?;
            Some(Self {
                object,
                words,
                references: field(object, &stack_chunk::REFERENCES).load::<Option<Ref>>()?,
                capacity: words.length_unchecked(),
                frame_bytes: field(object, &stack_chunk::FRAME_BYTES).load::<i32>() as usize,
                activations: field(object, &stack_chunk::ACTIVATIONS).load::<i32>() as usize,
            })
        }
    }

    /// Makes `object`, a new `StackChunk`, the continuation's, with these arrays and whatever its last one held.
    pub fn replace(continuation: Ref, object: Ref, words: Ref, references: Ref) -> Self {
        object.set(&stack_chunk::WORDS, words);
        object.set(&stack_chunk::REFERENCES, references);
        let mut chunk = Self { object, words, references, capacity: words.length(), frame_bytes: 0, activations: 0 };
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
        self.capacity
    }

    #[inline]
    pub fn has_room_for(&self, total: Extent) -> bool {
        total.words() <= self.capacity && (total.references == 0 || self.reference(total.references - 1).is_some())
    }

    #[inline]
    fn start(&self) -> usize {
        self.words.address() + ARRAY_ELEMENTS
    }

    #[inline]
    fn record(&self, index: usize) -> *mut Record {
        ((self.start() + self.capacity * SLOT) as *mut Record).wrapping_sub(index + 1)
    }

    #[inline(always)]
    fn reference(&self, index: usize) -> Option<Place> {
        // SAFETY: it is an array of references.
        unsafe { self.references.element_as(FieldType::Reference, index) }
    }

    /// Leaves the write barrier to the caller, since one serves a whole yield, and null needs none.
    #[inline(always)]
    fn set_reference(&self, index: usize, object: Option<Ref>) {
        self.reference(index).expect("room for the reference").redirect(object);
    }

    #[inline(always)]
    fn save(&self) {
        // SAFETY: it is a `StackChunk`.
        unsafe {
            field(self.object, &stack_chunk::FRAME_BYTES).store(self.frame_bytes as i32);
            field(self.object, &stack_chunk::ACTIVATIONS).store(self.activations as i32);
        }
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
        let first = self.used().references;
        let mut index = first;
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
                    self.set_reference(index, Some(object));
                    index += 1;
                }
                let record = Record { return_address: piece.return_address, references_end: index as u32, first_link };
                self.record(self.activations).write(record);
            }
            self.frame_bytes += slots * SLOT;
            self.activations += 1;
        }
        for lock in locks {
            self.set_reference(index, Some(lock));
            index += 1;
        }
        let address = |index: usize| self.references.address() + ARRAY_ELEMENTS + index * FieldType::Reference.size();
        cards::mark_range(address(first)..address(index));
        self.save();
    }

    /// The entries of the lock stack, oldest first, of a continuation that is not running.
    #[inline]
    pub fn locks(&self) -> impl Iterator<Item = Ref> {
        (self.used().references..).map_while(|index| self.reference(index)?.load())
    }

    #[inline]
    pub fn take_locks(&self, mut receive: impl FnMut(Ref)) {
        for (index, lock) in (self.used().references..).zip(self.locks()) {
            receive(lock);
            self.set_reference(index, None);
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
                slot.write(self.reference(link.index()).expect("a link that `push` has made").read(false).slot());
                number = link.next();
            }
            for index in self.used().references..record.references_end as usize {
                self.set_reference(index, None);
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
        unsafe { (field(self.object, &stack_chunk::CONTENDER).load::<i64>() as *const Contender).as_ref() }
    }

    pub fn set_contender(&self, contender: Option<&'static Contender>) {
        self.object.set(&stack_chunk::CONTENDER, contender.map_or(0, |contender| std::ptr::from_ref(contender) as i64));
    }
}
