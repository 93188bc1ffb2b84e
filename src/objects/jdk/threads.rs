//! Where a `java.lang.Thread` keeps its state, and what the VM knows of virtual threads and scoped values.

use super::known::Located;
use super::{KnownField, known};
use crate::objects::heap::{Place, Ref, Stored};

known!(THREAD = "java/lang/Thread", thread {
    volatile NAME: Option<Ref> = "name";
    field ID: i64 = "tid";
    field INHERITED_CONTEXT: Option<Ref> = "inheritedAccessControlContext", before 25;
    volatile INTERRUPTED: bool = "interrupted";
    volatile EETOP: i64 = "eetop";
    volatile PARK_BLOCKER: Option<Ref> = "parkBlocker";
    field STILLBORN: bool = "stillborn", before 21;
    field CONTEXT_LOADER: Option<Ref> = "contextClassLoader";
    field HOLDER: Option<Ref> = "holder", since 21;
    field SCOPED_VALUE_BINDINGS: Option<Ref> = "scopedValueBindings", since 21;
    field SCOPED_VALUE_CACHE: Option<Ref> = "scopedValueCache", since 21;
    held PRIORITY: i32 = "priority", false;
    held DAEMON: bool = "daemon", false;
    held GROUP: Option<Ref> = "group", false;
    held STACK_SIZE: i64 = "stackSize", false;
    held STATUS: i32 = "threadStatus", true;
    method NEW = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    method RUN = "run" "()V";
    method EXIT = "exit" "()V";
    method DISPATCH_UNCAUGHT = "dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
    const NORMAL_PRIORITY: i32 = 5;
    /// The methods of `Thread` and of `ScopedValue.Carrier` that keep scoped values' bindings alive in this local.
    const RUN_WITH: &[u8] = b"runWith";
    const BINDINGS_LOCAL: u16 = 1;
});
known!(THREAD_FIELD_HOLDER = "java/lang/Thread$FieldHolder", since 21);
known!(ANY_VIRTUAL_THREAD = "java/lang/BaseVirtualThread", since 21);
known!(SCOPED_VALUE_CARRIER = "java/lang/ScopedValue$Carrier", since 21);
known!(THREAD_GROUP = "java/lang/ThreadGroup", thread_group {
    field PARENT: Option<Ref> = "parent";
    field NAME: Option<Ref> = "name";
    field MAX_PRIORITY: i32 = "maxPriority";
    field DAEMON: bool = "daemon";
    field GROUPS: Option<Ref> = "groups";
    field WEAK_GROUPS: Option<Ref> = "weaks", since 21;
    method NEW_SYSTEM = "<init>" "()V";
    method NEW_UNCHECKED = "<init>" "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V", before 25;
    method NEW_CHILD = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    /// Later groups keep no list of their threads.
    method ADD = "add" "(Ljava/lang/Thread;)V", before 21;
});

/// A field of a thread that has an OS thread. It is in the `Thread` itself, or from JDK 21 in its holder.
pub struct HeldField<T> {
    pub(super) own: KnownField<T>,
    pub(super) held: KnownField<T>,
}

impl<T: Stored> Located<T> for HeldField<T> {
    #[inline]
    fn locate(&self, object: Ref) -> Place {
        if self.own.exists() {
            self.own.place_in(object)
        } else {
            self.held.place_in(object.get(&thread::HOLDER).expect("a thread that has an OS thread has a holder"))
        }
    }

    #[inline]
    fn is_volatile(&self) -> bool {
        self.own.volatile
    }
}

/// Whether a `java.lang.Thread` is a virtual one.
pub fn is_virtual_thread(object: Ref) -> bool {
    ANY_VIRTUAL_THREAD.is_supertype_of(object.class())
}
