//! How compiled code and the VM call each other.

use crate::layout::Context;

/// What a call produced. It comes back in two registers.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The result's bits, as in a frame slot.
    pub value: u64,
    pub status: Status,
}

#[repr(u64)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Returned = 0,
    /// `Context::exception` is set.
    Threw = 1,
    /// The calling code was out of date, so the helper finished its frame in the interpreter, and set
    /// `Context::frame` to the frame below. The stub returns straight to that frame.
    FrameReturned = 2,
    /// As `FrameReturned`, with an exception.
    FrameThrew = 3,
    /// Other code takes over the frame that ends at `Context::frame`. The value is the address of its loop entry.
    Transfer = 4,
}

/// Optimised code passes this many argument slots in registers, and the rest above its frame.
pub const REGISTER_ARGUMENTS: usize = 8;

pub type HelperFn = unsafe extern "C" fn(context: &Context, a: u64, b: u64, c: u64) -> Outcome;

/// A native method. Its frame has been pushed, and `arguments` is the address of its first local.
pub type NativeFn = unsafe extern "C" fn(context: &Context, arguments: usize) -> Outcome;

/// Runs the code at `target` with the frame pointer and method registers set. For a method's entry,
/// `frame` is the caller's frame pointer; for a loop's, it is the method's own. Either way the method's
/// frame has been popped on return. `Context::frame` is left undefined.
pub type EnterFn = unsafe extern "C" fn(context: &Context, frame: usize, method: usize, target: usize) -> Outcome;

/// The VM's services to compiled code. Each finds `Context::frame` set, with that frame's method and
/// position stored, may collect garbage, and leaves `Context::frame` as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// Runs method `a`, whose arguments lie above the frame. The entry of every method that is not compiled,
    /// and the way out of a prologue or native stub whose stack check fails.
    Invoke,
    /// Blocks while a safepoint is requested. `a` is the kind of [`Poll`]. At a loop, the frame holds every live value,
    /// and may be transferred to better code. Never throws.
    Poll,
    /// Performs the current instruction on the frame's operand stack, which is `a` slots deep, and leaves its
    /// result there. The slow path of field access, `ldc`, allocation, type tests, `aastore` and monitors.
    Step,
    /// As `Step`, for a site that was unresolved when compiled. The VM recompiles a method that does this
    /// often, and may then finish the frame in the interpreter. So the frame must be the outermost one.
    StepUnresolved,
    /// Returns the method that the current call runs, given the arguments above the frame; fills the inline
    /// cache, and adds an appendix argument if there is one. The safepoint is `Calling`.
    Select,
    /// As `Select`, for a site that was unresolved when compiled. The safepoint is `Before` and the frame is as
    /// for `StepUnresolved`; the helper itself copies the arguments from the operand stack, `a` slots deep.
    SelectUnresolved,
    /// Throws the [`Trap`] numbered `a`, with details in `b` and `c`.
    Trap,
    /// Returns the index in the exception table of the handler for the pending exception, which stays
    /// pending; or throws if the frame has none.
    FindHandler,
    /// Finishes an inlined frame, which holds every live value, in the interpreter, and returns its result.
    /// `a` is the method whose code it was inlined into. As with `StepUnresolved`, the VM may finish that frame too.
    /// Unlike the others, it comes back with the inlined frame popped, as a method would.
    Resume,
    /// Finishes the outermost frame, which holds every live value, in the interpreter. Never returns to it.
    Abandon,
    /// Finishes the frames of template code that has been invalidated, to which a call has returned `a`. Never returns
    /// to it.
    Leave,
    /// Locks the object in the frame's lock slot. Never throws.
    LockFrame,
    /// Unlocks the object in the frame's lock slot, without collecting garbage unless it throws. Returns `a`.
    /// A pending exception stays pending, and does not count as thrown by the helper.
    UnlockFrame,
    /// Java's `%` on the bits of floats `a` and `b`. Needs no frame.
    FloatRemainder,
    /// Java's `%` on the bits of doubles `a` and `b`. Needs no frame.
    DoubleRemainder,
    /// Does what the site of optimised code at position `a` asks, and may deoptimise its frame. Saves the registers.
    Attend,
    /// Deoptimises a frame whose call has returned `a` or has thrown. Never returns to it.
    Deoptimise,
    /// Performs the `aastore` or the allocation of an array that optimised code is at, on operands above its frame.
    Perform,
    /// Whether the class in the upper half of `a` is a subtype of that in the lower. Saves the registers, and needs no
    /// frame.
    IsSubtype,
    /// Copies `c` bytes of primitive elements from address `a` to `b`. Needs no frame.
    CopyPrimitives,
    /// The same for references, which all fit the target.
    CopyReferences,
}

/// Where template code calls [`Helper::Poll`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    Loop,
    ProfiledLoop,
    ProfiledEntry,
}

impl Poll {
    pub const ALL: [Self; 3] = [Self::Loop, Self::ProfiledLoop, Self::ProfiledEntry];
}

impl Helper {
    pub const fn saves_registers(self) -> bool {
        matches!(self, Self::Attend | Self::IsSubtype)
    }

    pub const ALL: [Self; 21] = [
        Self::Invoke,
        Self::Poll,
        Self::Step,
        Self::StepUnresolved,
        Self::Select,
        Self::SelectUnresolved,
        Self::Trap,
        Self::FindHandler,
        Self::Resume,
        Self::Abandon,
        Self::Leave,
        Self::LockFrame,
        Self::UnlockFrame,
        Self::FloatRemainder,
        Self::DoubleRemainder,
        Self::Attend,
        Self::Deoptimise,
        Self::Perform,
        Self::IsSubtype,
        Self::CopyPrimitives,
        Self::CopyReferences,
    ];
}

/// An exception that an instruction raises by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    NullPointer,
    /// Details: the index and the array's length.
    IndexOutOfBounds,
    DivisionByZero,
    /// Details: the object's class and the class it was cast to.
    ClassCast,
}

impl Trap {
    pub const ALL: [Self; 4] = [Self::NullPointer, Self::IndexOutOfBounds, Self::DivisionByZero, Self::ClassCast];
}
