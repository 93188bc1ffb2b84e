//! Reading and writing the frames of a Java stack, whose layout is [`FrameShape`].

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::{FrameShape, Position};

use super::Thread;
use crate::heap::{RootSlot, Slot, Stored};
use crate::interpreter::OpPointer;
use crate::memory::Ptr;
use crate::metadata::MethodRef;

/// The end of a frame. Offsets from it must come from the shape of the frame's method.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct FramePointer(usize);

impl FramePointer {
    #[inline]
    pub fn address(self) -> usize {
        self.0
    }

    #[inline]
    fn word<T>(self, offset: i32) -> *mut T {
        self.0.wrapping_add_signed(offset as isize) as *mut T
    }

    #[inline]
    pub fn slot(self, offset: i32) -> Slot {
        // SAFETY: the offset is in the frame or its headroom, both of which the stack check has covered.
        unsafe { self.word::<Slot>(offset).read() }
    }

    #[inline]
    pub fn set_slot(self, offset: i32, value: Slot) {
        // SAFETY: as for `slot`.
        unsafe { self.word::<Slot>(offset).write(value) }
    }

    /// Reads no more of the slot than the type needs, since compiled code may have written no more.
    #[inline]
    pub fn get<T: Stored>(self, offset: i32) -> T {
        // SAFETY: as for `slot`.
        let bits =
            unsafe { if size_of::<T>() <= 4 { self.word::<u32>(offset).read().into() } else { self.slot(offset).0 } };
        Slot(bits).get()
    }

    #[inline]
    pub fn set<T: Stored>(self, offset: i32, value: T) {
        self.set_slot(offset, value.to_slot());
    }

    /// A slot that the frame's reference map includes.
    #[inline]
    pub fn root(self, offset: i32) -> RootSlot {
        // SAFETY: the collector visits the slots in the map.
        unsafe { RootSlot::at(self.word::<Slot>(offset) as usize) }
    }

    #[inline]
    pub fn frame(self) -> Frame {
        // SAFETY: every frame ends with a header, which holds a method's address.
        Frame { pointer: self, method: unsafe { Ptr::at(self.word::<u32>(FrameShape::METHOD).read()) } }
    }

    #[inline]
    pub fn position(self) -> Position {
        // SAFETY: every frame ends with a header.
        Position(unsafe { self.word::<u32>(FrameShape::POSITION).read() })
    }

    #[inline]
    pub fn set_position(self, position: Position) {
        // SAFETY: as for `position`.
        unsafe { self.word::<u32>(FrameShape::POSITION).write(position.0) }
    }

    /// Where a frame of `size` bytes above this one would end.
    #[inline]
    pub fn above(self, size: u32) -> Self {
        Self(self.0 + size as usize)
    }

    /// The caller's frame, given this one's size.
    #[inline]
    pub fn below(self, size: u32) -> Self {
        Self(self.0 - size as usize)
    }

    /// Makes this the frame of `method`. The stack check must have passed.
    #[inline]
    pub fn claim(self, method: MethodRef) {
        // SAFETY: as for `position`.
        unsafe { self.word::<u32>(FrameShape::METHOD).write(method.address()) }
    }
}

/// A method's activation on a stopped stack.
#[derive(Clone, Copy)]
pub struct Frame {
    pub pointer: FramePointer,
    pub method: MethodRef,
}

impl Frame {
    /// The offset of the instruction that the frame has stopped at; zero for a native method.
    #[inline]
    pub fn bci(self) -> u16 {
        let position = self.pointer.position();
        position.as_compiled().map_or_else(|| OpPointer::stopped_at(position).bci, |(bci, _)| bci)
    }

    pub fn is_interpreted(self) -> bool {
        self.pointer.position().as_compiled().is_none()
    }

    #[inline]
    pub fn caller(self) -> FramePointer {
        self.pointer.below(self.method.header.frame_size.load(Relaxed))
    }
}

impl Thread {
    /// The newest frame, while the thread is in the VM.
    #[inline]
    pub fn frame_pointer(&self) -> FramePointer {
        FramePointer(self.context.frame.get())
    }

    #[inline]
    pub fn set_frame_pointer(&self, frame: FramePointer) {
        self.context.frame.set(frame.0);
    }

    /// The newest frame: a native's own, or that of a helper's caller.
    #[inline]
    pub fn top_frame(&self) -> Frame {
        self.frame_pointer().frame()
    }

    /// The thread's frames, newest first. Another thread must stop the world to ask.
    pub fn frames(&self) -> impl Iterator<Item = Frame> + Clone + use<> {
        let base = self.stack_base.get();
        let frame_at = move |pointer: FramePointer| (pointer.0 > base).then(|| pointer.frame());
        std::iter::successors(frame_at(self.frame_pointer()), move |frame| frame_at(frame.caller()))
    }
}
