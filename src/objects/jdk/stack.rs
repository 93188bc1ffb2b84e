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
    const UNKNOWN_LINE: i32 = -1;
    const NATIVE_LINE: i32 = -2;
});
known!(FRAME_INFO = "java/lang/StackFrameInfo", frame_info {
    field MEMBER_NAME: Option<Ref> = "memberName";
    field BCI: i32 = "bci";
});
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
});
known!(PROTECTION_DOMAIN = "java/security/ProtectionDomain");
known!(SCOPED_MEMORY_ACCESS = "jdk/internal/misc/ScopedMemoryAccess");
