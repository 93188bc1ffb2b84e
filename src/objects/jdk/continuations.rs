//! Continuations, and the virtual threads that run on them.

use super::known;
use crate::objects::heap::Ref;

known!(CONTINUATION = "jdk/internal/vm/Continuation", continuation {
    field SCOPE: Option<Ref> = "scope";
    /// A `StackChunk`, from the first yield until the continuation is done.
    field TAIL: Option<Ref> = "tail";
    method ENTER = "enter" "(Ljdk/internal/vm/Continuation;Z)V";
}, since 21);
known!(STACK_CHUNK = "jdk/internal/vm/StackChunk", stack_chunk {
    injected WORDS: Option<Ref> = 0;
    injected REFERENCES: Option<Ref> = 1;
    injected CONTENDER: i64 = 2;
    /// The JDK takes a chunk for empty when this equals `bottom`, which stays zero.
    field ACTIVATIONS: i32 = "sp";
    field FRAME_BYTES: i32 = "size";
}, since 21);
known!(VIRTUAL_THREAD = "java/lang/VirtualThread", virtual_thread {
    field CONTINUATION: Option<Ref> = "cont";
    volatile CARRIER: Option<Ref> = "carrierThread";
    volatile STATE: i32 = "state";
    volatile IS_NOTIFIED: bool = "notified", since 25;
    /// Whether it is in the list, linked by `NEXT`, of those that the JDK is to schedule again.
    volatile IS_LISTED: bool = "onWaitingList", since 25;
    volatile NEXT: Option<Ref> = "next", since 25;
    /// For `Object.wait`, in milliseconds.
    field TIMEOUT: i64 = "timeout", since 25;
}, since 21);

/// Values of `VirtualThread.state`. In one that ends in "ing", the thread has yet to leave its carrier.
pub mod state {
    pub const NEW: i32 = 0;
    pub const RUNNING: i32 = 2;
    pub const PARKED: i32 = 4;
    pub const TIMED_PARKED: i32 = 7;
    pub const BLOCKING: i32 = 12;
    pub const BLOCKED: i32 = 13;
    pub const WAITING: i32 = 15;
    pub const WAIT: i32 = 16;
    pub const TIMED_WAITING: i32 = 17;
    pub const TIMED_WAIT: i32 = 18;
    pub const TERMINATED: i32 = 99;
    /// Added to another state while some thread reads the frames.
    pub const SUSPENDED: i32 = 1 << 8;
}

/// Whether a `java.lang.Thread` is a virtual one that has no OS thread of its own.
pub fn runs_on_continuation(thread: Ref) -> bool {
    VIRTUAL_THREAD.is_supertype_of(thread.class())
}
