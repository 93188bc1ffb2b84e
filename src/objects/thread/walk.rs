//! Walking a thread's frames, through those that its continuations have frozen.

use rvm_abi::sites::SiteTable;

use super::continuation::{Chunk, Frozen, Mount};
use super::{Activation, Frame, FramePointer, OptimisedFrame, Thread};

/// A walk down a stack. In a continuation, it does not survive a collection.
#[derive(Clone)]
pub struct Frames {
    /// Where the present run of frames starts.
    base: usize,
    /// The end of the next activation.
    next: FramePointer,
    /// The activation before that, if it is optimised and has more frames, and the index of the next one's record.
    inlined: Option<(FramePointer, &'static SiteTable, u32)>,
    /// The continuation that the run belongs to.
    mount: Option<&'static Mount<'static>>,
    /// The address of the run's array of references, if it is frozen, and otherwise zero.
    references: usize,
    /// The continuation with which the walk ends, unless it goes to the base of the stack.
    last: Option<&'static Mount<'static>>,
    stack_base: usize,
}

impl Frames {
    #[inline]
    fn on_stack(thread: &Thread, next: FramePointer, mount: Option<&'static Mount<'static>>) -> Self {
        let stack_base = thread.stack_base.get();
        let base = mount.map_or(stack_base, |mount| mount.base.address());
        Self { base, next, inlined: None, mount, references: 0, last: None, stack_base }
    }

    pub(super) fn frozen(Frozen { frames, references }: Frozen) -> Self {
        let (base, next, references) = (frames.start, FramePointer::at(frames.end), references.address());
        Self { base, next, inlined: None, mount: None, references, last: None, stack_base: 0 }
    }

    /// Ends the walk with that continuation's frames.
    pub fn through(self, last: Option<&'static Mount<'static>>) -> Self {
        Self { last, ..self }
    }

    /// Moves on to the next run of frames, if there is one.
    #[cold]
    fn descend(&mut self, mount: &'static Mount<'static>) -> bool {
        if self.references == 0
            && let Some(chunk) = Chunk::of(mount.continuation())
        {
            let Frozen { frames, references } = chunk.frozen();
            (self.base, self.next) = (frames.start, FramePointer::at(frames.end));
            self.references = references.address();
            return true;
        }
        if self.last.is_some_and(|last| std::ptr::eq(last, mount)) {
            return false;
        }
        self.base = mount.parent.map_or(self.stack_base, |parent| parent.base.address());
        (self.next, self.mount, self.references) = (mount.entering_frame(), mount.parent, 0);
        true
    }
}

impl Iterator for Frames {
    type Item = Frame;

    #[inline(always)]
    fn next(&mut self) -> Option<Frame> {
        let (pointer, table, index) = match self.inlined {
            Some(inlined) => inlined,
            None => {
                while self.next.address() <= self.base {
                    if !self.descend(self.mount?) {
                        return None;
                    }
                }
                // SAFETY: frames lie end to end, from the base to the newest.
                match unsafe { self.next.activation() } {
                    Activation::Plain(frame) => {
                        self.next = frame.caller();
                        return Some(frame.frozen_with(self.references));
                    }
                    Activation::Optimised(outer) => {
                        (std::mem::replace(&mut self.next, outer.base), &outer.code.table, outer.site.frame)
                    }
                }
            }
        };
        let record = &table.frames[index as usize];
        self.inlined = record.caller.map(|caller| (pointer, table, caller));
        Some(Frame::within(pointer, record).frozen_with(self.references))
    }
}

impl Thread {
    /// The newest frame: a native's own, or that of a helper's caller.
    #[inline]
    pub fn top_frame(&self) -> Frame {
        self.frames().next().expect("the thread has a frame")
    }

    /// The same, found more quickly.
    ///
    /// # Safety
    /// The caller must be the native that has the newest frame.
    #[inline]
    pub unsafe fn native_frame(&self) -> Frame {
        // SAFETY: a native's frame is never optimised code's.
        unsafe { self.frame_pointer().frame() }
    }

    /// The thread's frames, newest first, with those of a virtual thread that it carries. Another thread must stop the
    /// world to ask.
    #[inline]
    pub fn frames(&self) -> Frames {
        Frames::on_stack(self, self.frame_pointer(), self.mount())
    }

    /// The frames of what Java code knows as the current thread: those of a virtual thread, without its carrier's.
    #[inline]
    pub fn current_frames(&self) -> Frames {
        self.frames().through(self.virtual_mount())
    }

    /// The frames of the platform thread, without those of a virtual thread that it carries.
    pub fn platform_frames(&self) -> Frames {
        let Some(mount) = self.virtual_mount() else { return self.frames() };
        Frames::on_stack(self, mount.entering_frame(), mount.parent)
    }

    /// What lies on the stack, newest first: one item for each frame of optimised code, and none for a frozen frame.
    pub fn activations(&self) -> impl Iterator<Item = Activation> + use<> {
        let base = self.stack_base.get();
        // SAFETY: frames lie end to end, from the base to the newest.
        let at = move |pointer: FramePointer| (pointer.address() > base).then(|| unsafe { pointer.activation() });
        std::iter::successors(at(self.frame_pointer()), move |activation| match activation {
            Activation::Plain(frame) => at(frame.caller()),
            Activation::Optimised(frame) => at(frame.base),
        })
    }

    pub fn optimised_frames(&self) -> impl Iterator<Item = OptimisedFrame> + use<> {
        self.activations().filter_map(|activation| match activation {
            Activation::Plain(_) => None,
            Activation::Optimised(frame) => Some(frame),
        })
    }
}
