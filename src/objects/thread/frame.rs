//! Reading and writing the frames of a Java stack, whose layout is [`FrameShape`].

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::REFERENCE_SHIFT;
use rvm_abi::layout::{FrameShape, Position};
use rvm_abi::sites::FrameRecord;
use rvm_classfile::{FieldType, Kind, descriptor};

use super::continuation::follow_link;
use super::{OptimisedFrame, Thread};
use crate::base::memory::Ptr;
use crate::objects::heap::{JavaValue, Ref, RootSlot, Slot, Stored};
use crate::objects::metadata::MethodRef;

/// The end of a frame. Offsets from it must come from the shape of the frame's method.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct FramePointer(usize);

impl FramePointer {
    #[inline]
    pub(super) fn at(address: usize) -> Self {
        Self(address)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0
    }

    #[inline]
    fn word<T>(self, offset: i32) -> *mut T {
        self.0.wrapping_add_signed(offset as isize) as *mut T
    }

    /// # Safety
    /// `offset` must be in the frame or its headroom.
    #[inline]
    pub unsafe fn slot(self, offset: i32) -> Slot {
        // SAFETY: the caller vouches for it.
        unsafe { self.word::<Slot>(offset).read() }
    }

    /// # Safety
    /// As for `slot`, and the value must be of the type that the frame's code expects there.
    #[inline]
    pub unsafe fn set_slot(self, offset: i32, value: Slot) {
        // SAFETY: the caller vouches for it.
        unsafe { self.word::<Slot>(offset).write(value) }
    }

    /// Reads no more of the slot than the type needs, since compiled code may have written no more.
    ///
    /// # Safety
    /// As for `slot`, and the slot must hold a `T`.
    #[inline]
    pub unsafe fn get<T: Stored>(self, offset: i32) -> T {
        // SAFETY: the caller vouches for it.
        unsafe {
            let slot = if T::TYPE.size() <= 4 && T::TYPE != FieldType::Reference {
                Slot(self.word::<u32>(offset).read().into())
            } else {
                self.slot(offset)
            };
            T::from_slot(slot)
        }
    }

    /// # Safety
    /// As for `set_slot`.
    #[inline]
    pub unsafe fn set<T: Stored>(self, offset: i32, value: T) {
        // SAFETY: the caller vouches for it.
        unsafe { self.set_slot(offset, value.to_slot()) };
    }

    /// A slot that the frame's reference map includes.
    ///
    /// # Safety
    /// The slot must be in the frame's reference map for as long as the result is used.
    #[inline]
    pub unsafe fn root(self, offset: i32) -> RootSlot {
        // SAFETY: the caller vouches for it.
        unsafe { RootSlot::at(self.word::<Slot>(offset) as usize) }
    }

    /// # Safety
    /// A frame must end here.
    #[inline]
    pub unsafe fn activation(self) -> Activation {
        // SAFETY: the caller vouches for it.
        unsafe {
            OptimisedFrame::at(self, self.position())
                .map_or_else(|| Activation::Plain(self.frame()), Activation::Optimised)
        }
    }

    /// Where the frames start that one call has pushed: a frame of compiled code with all that it has inlined, or any other.
    ///
    /// # Safety
    /// A frame must end here.
    #[inline]
    pub unsafe fn start_of_activation(mut self) -> Self {
        loop {
            // SAFETY: the caller vouches for the first, and an inlined frame lies on top of another.
            match unsafe { self.activation() } {
                Activation::Optimised(frame) => return frame.base,
                Activation::Plain(frame) if frame.is_interpreted() || !frame.position().is_inlined() => {
                    return frame.caller();
                }
                Activation::Plain(frame) => self = frame.caller(),
            }
        }
    }

    /// # Safety
    /// A frame must end here, and not one of optimised code.
    #[inline]
    pub unsafe fn frame(self) -> Frame {
        // SAFETY: the caller vouches for it.
        let method = unsafe { Ptr::at(self.word::<u32>(FrameShape::METHOD).read()) };
        Frame { pointer: self, method, record: None, references: 0 }
    }

    /// # Safety
    /// A frame must end here.
    #[inline]
    pub unsafe fn position(self) -> Position {
        // SAFETY: the caller vouches for it.
        Position(unsafe { self.word::<u32>(FrameShape::POSITION).read() })
    }

    /// # Safety
    /// A frame must end here, and its slots must be as its method has them at that position.
    #[inline]
    pub unsafe fn set_position(self, position: Position) {
        // SAFETY: the caller vouches for it.
        unsafe { self.word::<u32>(FrameShape::POSITION).write(position.0) }
    }

    /// Where a frame of `size` bytes above this one would end.
    #[inline]
    pub fn above(self, size: u32) -> Self {
        Self(self.0 + size as usize)
    }

    /// # Safety
    /// As for `slot`, and the slot must hold a value of this kind.
    #[inline]
    pub unsafe fn value(self, offset: i32, kind: Kind) -> JavaValue {
        // SAFETY: the caller vouches for it.
        unsafe { JavaValue::from_slot(kind, self.slot(offset)) }
    }

    /// The caller's frame, given this one's size.
    #[inline]
    pub fn below(self, size: u32) -> Self {
        Self(self.0 - size as usize)
    }

    /// Makes this the frame of `method`.
    ///
    /// # Safety
    /// The stack check must have passed, and no live frame may end here.
    #[inline]
    pub unsafe fn claim(self, method: MethodRef) {
        // SAFETY: the caller vouches for it.
        unsafe { self.word::<u32>(FrameShape::METHOD).write(method.address()) }
    }
}

/// What really lies on the stack.
#[derive(Clone, Copy)]
pub enum Activation {
    Plain(Frame),
    Optimised(OptimisedFrame),
}

/// A method's frame at a safepoint, as the interpreter would have it. Those in optimised code share one `pointer`,
/// and have no slots below it.
#[derive(Clone, Copy)]
pub struct Frame {
    pub pointer: FramePointer,
    pub method: MethodRef,
    /// In optimised code.
    record: Option<&'static FrameRecord>,
    /// If it is frozen, the compressed address of the array that holds its references. Otherwise zero.
    references: u32,
}

impl Frame {
    #[inline]
    pub(super) fn within(pointer: FramePointer, record: &'static FrameRecord) -> Self {
        // SAFETY: the methods of a site at which a frame has stopped stay loaded.
        Self { pointer, method: unsafe { Ptr::at(record.method) }, record: Some(record), references: 0 }
    }

    #[inline]
    pub(super) fn frozen_with(self, references: usize) -> Self {
        Self { references: (references >> REFERENCE_SHIFT) as u32, ..self }
    }

    /// As `peek`, for a slot that is taken to hold a reference. Nothing else can read one in a frozen frame.
    ///
    /// # Safety
    /// As for `peek`.
    pub unsafe fn peek_reference(self, offset: i32) -> Option<Slot> {
        // SAFETY: the caller vouches for the offset, and a frozen frame is used only until the next collection.
        let (slot, references) =
            unsafe { (self.peek(offset)?, Ref::new((self.references as usize) << REFERENCE_SHIFT)) };
        Some(references.map_or(slot, |references| follow_link(references, slot)))
    }

    #[inline]
    pub fn position(self) -> Position {
        // SAFETY: this is a frame.
        unsafe { self.pointer.position() }
    }

    /// The offset of the instruction that the frame is at; zero for a native method.
    #[inline]
    pub fn bci(self) -> u16 {
        match (self.record, self.position().as_compiled()) {
            (Some(record), _) => record.bci,
            (_, Some((bci, _))) => bci,
            _ => self.op().bci,
        }
    }

    /// The bits of a slot, if the frame has kept them.
    ///
    /// # Safety
    /// The offset must come from the shape of the frame's method.
    pub unsafe fn peek(self, offset: i32) -> Option<Slot> {
        // SAFETY: the caller vouches for it.
        let Some(record) = self.record else { return Some(unsafe { self.pointer.slot(offset) }) };
        // SAFETY: this is a frame.
        let outer = unsafe { OptimisedFrame::at(self.pointer, self.position()) }?;
        let index = (self.method.frame_shape().size() + offset) / FrameShape::SLOT;
        outer.read(outer.code.table.values_in(&record.values).iter().find(|&&(slot, _)| i32::from(slot) == index)?.1)
    }

    /// The instruction that an interpreted frame is at.
    #[inline]
    pub fn op(self) -> Ptr<OpHeader> {
        assert!(self.is_interpreted());
        // SAFETY: an interpreted frame's position is the address of an instruction.
        unsafe { Ptr::at(self.position().0) }
    }

    pub fn is_interpreted(self) -> bool {
        self.position().0.is_multiple_of(2)
    }

    pub fn is_optimised(self) -> bool {
        self.record.is_some()
    }

    /// Not for a frame in optimised code.
    #[inline]
    pub fn caller(self) -> FramePointer {
        debug_assert!(!self.is_optimised());
        self.pointer.below(self.method.header.frame_size.load(Relaxed))
    }
}

impl Thread {
    /// The newest frame, while the thread is in the VM.
    #[inline]
    pub fn frame_pointer(&self) -> FramePointer {
        FramePointer(self.context.frame.get())
    }

    /// # Safety
    /// It must be the end of a frame of this thread, or the base of its stack.
    #[inline]
    pub unsafe fn set_frame_pointer(&self, frame: FramePointer) {
        self.context.frame.set(frame.0);
    }
}

/// The start of each of the interpreter's instructions, which is all that a walk of the stack needs of them.
#[repr(C)]
pub struct OpHeader {
    pub opcode: AtomicU8,
    /// Which of the lowest operand-stack slots hold nothing before this instruction, because the value that
    /// belongs there is a constant or is read from another slot.
    pub vacant: u8,
    pub bci: u16,
}

impl OpHeader {
    /// The opcodes from this one up are calls.
    pub const FIRST_CALL: u8 = 192;

    /// While this instruction runs, a call's arguments have left the operand stack.
    pub fn is_call(&self) -> bool {
        self.opcode.load(Relaxed) >= Self::FIRST_CALL
    }
}

/// How a frame's locks differ from those that it started with.
#[derive(Clone, Copy)]
pub struct FrameLock {
    pub frame: FramePointer,
    /// An object that the frame has locked. `None` if it has released the lock of its synchronized method.
    pub object: Option<RootSlot>,
}

/// The offset from the caller's frame pointer, and the kind, of each argument of a call.
pub fn argument_offsets(descriptor: &[u8], has_receiver: bool) -> impl Iterator<Item = (i32, Kind)> {
    let parameters = descriptor::parameters(descriptor).filter_map(FieldType::of).map(|ty| ty.kind());
    let receiver = has_receiver.then_some(Kind::Reference);
    let mut index = 0;
    receiver.into_iter().chain(parameters).map(move |kind| {
        let offset = FrameShape::argument(index);
        index += kind.slots();
        (offset, kind)
    })
}
