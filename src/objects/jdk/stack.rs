//! What the JDK makes of a thread's frames: stack traces, stack walks and access-control contexts.

use super::known;

known!(ELEMENT = "java/lang/StackTraceElement", element {
    field CLASS: Option<Ref> = "declaringClassObject";
    field LOADER_NAME: Option<Ref> = "classLoaderName";
    field MODULE_NAME: Option<Ref> = "moduleName";
    field MODULE_VERSION: Option<Ref> = "moduleVersion";
    field CLASS_NAME: Option<Ref> = "declaringClass";
    field METHOD_NAME: Option<Ref> = "methodName";
    field FILE_NAME: Option<Ref> = "fileName";
    field LINE: i32 = "lineNumber";
    /// Decides which of their loaders and versions the elements show.
    method FORMAT = "of" "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;", since 21;
    const UNKNOWN_LINE: i32 = -1;
    const NATIVE_LINE: i32 = -2;
});
known!(FRAME_INFO = "java/lang/StackFrameInfo", frame_info {
    /// Injected. It keeps the method's version of its class loaded.
    field ANCHOR: Option<Ref> = "anchor", before 25;
    field MEMBER_NAME: Option<Ref> = "memberName", before 25;
    field NAME: Option<Ref> = "name", since 25;
    field TYPE: Option<Ref> = "type", since 25;
    field BCI: i32 = "bci";
});
known!(CLASS_FRAME_INFO = "java/lang/ClassFrameInfo", class_frame_info {
    /// A class, or in a `StackFrameInfo` a `ResolvedMethodName`.
    field SUBJECT: Option<Ref> = "classOrMemberName";
    /// Those of a `MemberName`, below some of the walker's own.
    field FLAGS: i32 = "flags";
    const MEMBER_FLAGS: i32 = 0xFF_FFFF;
}, since 25);
known!(THREAD_SNAPSHOT = "jdk/internal/vm/ThreadSnapshot", thread_snapshot {
    field NAME: Option<Ref> = "name";
    field STATUS: i32 = "threadStatus";
    field CARRIER: Option<Ref> = "carrierThread";
    field TRACE: Option<Ref> = "stackTrace";
    field LOCKS: Option<Ref> = "locks";
    field BLOCKER: Option<Ref> = "blockerObject";
    field BLOCKER_KIND: i32 = "blockerTypeOrdinal";
    const PARKED: i32 = 0;
    const ENTERING: i32 = 1;
    const WAITING: i32 = 2;
}, since 25);
known!(HELD_LOCK = "jdk/internal/vm/ThreadSnapshot$ThreadLock", held_lock {
    field DEPTH: i32 = "depth";
    field OBJECT: Option<Ref> = "obj";
}, since 25);
known!(STACK_WALKER = "java/lang/StackWalker");
known!(WALK = "java/lang/StackStreamFactory$AbstractStackWalker", walk {
    method CONSUME = "doStackWalk" "(JIIII)Ljava/lang/Object;";
    const CLASSES_ONLY: i64 = 0x2;
    const FINDS_CALLER: i64 = 0x4;
    const SHOWS_HIDDEN: i64 = 0x20;
    const LIVE_FRAMES: i64 = 0x100;
});
known!(ACCESS_CONTROLLER = "java/security/AccessController", access_controller {
    /// Both overloads take the action, the context and the caller, and keep the last two alive.
    const EXECUTE_PRIVILEGED: &[u8] = b"executePrivileged";
    const CONTEXT_LOCAL: u16 = 1;
    const CALLER_LOCAL: u16 = 2;
});
known!(ACCESS_CONTEXT = "java/security/AccessControlContext", access_context {
    field DOMAINS: Option<Ref> = "context";
    field PRIVILEGED_CONTEXT: Option<Ref> = "privilegedContext";
    field IS_PRIVILEGED: bool = "isPrivileged";
    field IS_AUTHORIZED: bool = "isAuthorized";
}, before 25);
known!(PROTECTION_DOMAIN = "java/security/ProtectionDomain");
known!(SCOPED_MEMORY_ACCESS = "jdk/internal/misc/ScopedMemoryAccess");
