//! What the core of the VM knows of `java.lang` and the JDK's boot sequence.

use rvm_classfile::FieldType;

use super::known::injected_offset;
use super::{KnownClass, KnownMethod, known};
use crate::base::memory::Ptr;
use crate::objects::heap::Ref;
use crate::objects::metadata::{ClassRef, Loader, LoaderRef, ReferenceKind, Shape};

known!(OBJECT = "java/lang/Object", object {
    method NEW = "<init>" "()V";
    method FINALIZE = "finalize" "()V";
    method TO_STRING = "toString" "()Ljava/lang/String;";
    method GET_CLASS = "getClass" "()Ljava/lang/Class;";
});
known!(CLONEABLE = "java/lang/Cloneable");
known!(SERIALIZABLE = "java/io/Serializable");
known!(STRING = "java/lang/String", string {
    field VALUE: Option<Ref> = "value";
    field CODER: i8 = "coder";
    method DECODE = "<init>" "([BLjava/lang/String;)V";
    const LATIN1: i8 = 0;
    const UTF16: i8 = 1;
});
known!(STRING_UTF16 = "java/lang/StringUTF16", string_utf16 {
    method NEW_BYTES = "newBytesFor" "(I)[B";
});
known!(CLASS = "java/lang/Class", class {
    injected METADATA: i32 = 0;
    injected PROTECTION_DOMAIN: Option<Ref> = 1;
    injected SIGNERS: Option<Ref> = 2;
    field NAME: Option<Ref> = "name";
    field MODULE: Option<Ref> = "module";
    field LOADER: Option<Ref> = "classLoader";
    field CLASS_DATA: Option<Ref> = "classData";
    field COMPONENT_TYPE: Option<Ref> = "componentType";
    method SIMPLE_NAME = "getSimpleName" "()Ljava/lang/String;";
    method CAST = "cast" "(Ljava/lang/Object;)Ljava/lang/Object;";
});
known!(CLASS_LOADER = "java/lang/ClassLoader", class_loader {
    injected METADATA: i32 = 0;
    field PARENT: Option<Ref> = "parent";
    field NAME: Option<Ref> = "name";
    field NAME_AND_ID: Option<Ref> = "nameAndId";
    field UNNAMED_MODULE: Option<Ref> = "unnamedModule";
    field PARALLEL_LOCK_MAP: Option<Ref> = "parallelLockMap";
    method LOAD_CLASS = "loadClass" "(Ljava/lang/String;)Ljava/lang/Class;";
    method CHECK_PACKAGE_ACCESS = "checkPackageAccess" "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V";
});
known!(PLATFORM_CLASS_LOADER = "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
known!(APP_CLASS_LOADER = "jdk/internal/loader/ClassLoaders$AppClassLoader");
known!(MAGIC_ACCESSOR = "jdk/internal/reflect/MagicAccessorImpl");
known!(DELEGATING_CLASS_LOADER = "jdk/internal/reflect/DelegatingClassLoader");
known!(MODULE = "java/lang/Module", module {
    injected METADATA: i32 = 0;
    field NAME: Option<Ref> = "name";
    field LOADER: Option<Ref> = "loader";
});
known!(THREAD = "java/lang/Thread", thread {
    volatile NAME: Option<Ref> = "name";
    field PRIORITY: i32 = "priority";
    field DAEMON: bool = "daemon";
    field GROUP: Option<Ref> = "group";
    field STACK_SIZE: i64 = "stackSize";
    field ID: i64 = "tid";
    field INHERITED_CONTEXT: Option<Ref> = "inheritedAccessControlContext";
    volatile INTERRUPTED: bool = "interrupted";
    volatile EETOP: i64 = "eetop";
    volatile STATUS: i32 = "threadStatus";
    volatile PARK_BLOCKER: Option<Ref> = "parkBlocker";
    method NEW = "<init>" "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    method RUN = "run" "()V";
    method EXIT = "exit" "()V";
    method DISPATCH_UNCAUGHT = "dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
    const NORMAL_PRIORITY: i32 = 5;
});
known!(THREAD_GROUP = "java/lang/ThreadGroup", thread_group {
    field PARENT: Option<Ref> = "parent";
    method NEW_SYSTEM = "<init>" "()V";
    method NEW_CHILD = "<init>" "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
    method ADD = "add" "(Ljava/lang/Thread;)V";
});
known!(THROWABLE = "java/lang/Throwable", throwable {
    field BACKTRACE: Option<Ref> = "backtrace";
    field MESSAGE: Option<Ref> = "detailMessage";
    field CAUSE: Option<Ref> = "cause";
    field DEPTH: i32 = "depth";
    method FILL_IN_STACK_TRACE = "fillInStackTrace" "()Ljava/lang/Throwable;";
    method PRINT_STACK_TRACE = "printStackTrace" "()V";
});
known!(REFERENCE = "java/lang/ref/Reference", reference {
    field REFERENT: Option<Ref> = "referent";
    field NEXT: Option<Ref> = "next";
    field DISCOVERED: Option<Ref> = "discovered";
});
known!(SOFT_REFERENCE = "java/lang/ref/SoftReference", soft_reference {
    field CLOCK: i64 = "clock";
    field TIMESTAMP: i64 = "timestamp";
});
known!(FINALIZER = "java/lang/ref/Finalizer", finalizer {
    method REGISTER = "register" "(Ljava/lang/Object;)V";
});
known!(SYSTEM = "java/lang/System", system {
    field IN: Option<Ref> = "in";
    field OUT: Option<Ref> = "out";
    field ERR: Option<Ref> = "err";
    volatile SECURITY: Option<Ref> = "security";
    method INIT_PHASE_1 = "initPhase1" "()V";
    method INIT_PHASE_2 = "initPhase2" "(ZZ)I";
    method INIT_PHASE_3 = "initPhase3" "()V";
});
known!(SHUTDOWN = "java/lang/Shutdown", shutdown {
    method SHUTDOWN = "shutdown" "()V";
});
known!(UNSAFE_CONSTANTS = "jdk/internal/misc/UnsafeConstants", unsafe_constants {
    field ADDRESS_SIZE: i32 = "ADDRESS_SIZE0";
    field PAGE_SIZE: i32 = "PAGE_SIZE";
    field UNALIGNED_ACCESS: bool = "UNALIGNED_ACCESS";
});
known!(LAUNCHER_HELPER = "sun/launcher/LauncherHelper", launcher_helper {
    method CHECK_AND_LOAD_MAIN = "checkAndLoadMain" "(ZILjava/lang/String;)Ljava/lang/Class;";
    method MAKE_PLATFORM_STRING = "makePlatformString" "(Z[B)Ljava/lang/String;";
    const MODE_CLASS: i32 = 1;
    const MODE_JAR: i32 = 2;
    const MODE_MODULE: i32 = 3;
    const MODE_SOURCE: i32 = 4;
    const SOURCE_LAUNCHER: &str = "jdk.compiler/com.sun.tools.javac.launcher.Main";
});

/// Where static fields start in a mirror: the size of a `java.lang.Class`, needed before that is loaded.
pub const MIRROR_STATICS_OFFSET: u32 = 80;

/// The 4-byte fields that the VM puts first in instances of a class, hidden from Java code.
pub fn injected_fields(class: &[u8]) -> &'static [FieldType] {
    use FieldType::{Int, Reference};
    match class {
        b"java/lang/Class" => &[Int, Reference, Reference],
        b"java/lang/ClassLoader" | b"java/lang/Module" | b"java/lang/invoke/MemberName" => &[Int],
        _ => &[],
    }
}

/// The shape that a class of the boot loader gives to its instances and its subclasses'.
pub fn special_shape(class: &[u8]) -> Option<Shape> {
    Some(match class.strip_prefix(b"java/lang/")? {
        b"Class" => Shape::Mirror,
        b"ClassLoader" => Shape::Loader,
        b"ref/SoftReference" => Shape::Reference(ReferenceKind::Soft),
        b"ref/WeakReference" => Shape::Reference(ReferenceKind::Weak),
        b"ref/FinalReference" => Shape::Reference(ReferenceKind::Final),
        b"ref/PhantomReference" => Shape::Reference(ReferenceKind::Phantom),
        _ => return None,
    })
}

/// Whether a class declares signature-polymorphic methods (JVMS §2.9.3).
pub fn has_polymorphic_methods(class: ClassRef) -> bool {
    matches!(class.name(), b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle")
}

pub fn has_security_manager() -> bool {
    SYSTEM.get().mirror().get(&system::SECURITY).is_some()
}

/// `System.in`, `out` and `err` are final, yet change.
pub fn has_mutable_finals(class: ClassRef) -> bool {
    SYSTEM.find() == Some(class)
}

/// `Object[]`, which the VM makes at boot.
pub fn object_array() -> ClassRef {
    OBJECT.get().array_class.load().expect("made at boot")
}

pub struct Primitive {
    pub ty: Option<FieldType>,
    pub name: &'static str,
    pub descriptor: u8,
    pub wrapper: &'static KnownClass,
    /// The wrapper's `valueOf`.
    pub value_of: &'static KnownMethod,
}

macro_rules! primitives {
    ($($ty:expr, $name:literal, $descriptor:literal, $wrapper:literal;)*) => {
        /// In the order of `FieldType`, with `void` last.
        pub static PRIMITIVES: [Primitive; 9] = [$({
            static WRAPPER: KnownClass = KnownClass::new($wrapper);
            static VALUE_OF: KnownMethod = KnownMethod::new(&WRAPPER, "valueOf", concat!("(", $descriptor, ")L", $wrapper, ";"));
            Primitive { ty: $ty, name: $name, descriptor: $descriptor.as_bytes()[0], wrapper: &WRAPPER, value_of: &VALUE_OF }
        }),*];
    };
}

primitives! {
    Some(FieldType::Boolean), "boolean", "Z", "java/lang/Boolean";
    Some(FieldType::Byte), "byte", "B", "java/lang/Byte";
    Some(FieldType::Char), "char", "C", "java/lang/Character";
    Some(FieldType::Short), "short", "S", "java/lang/Short";
    Some(FieldType::Int), "int", "I", "java/lang/Integer";
    Some(FieldType::Long), "long", "J", "java/lang/Long";
    Some(FieldType::Float), "float", "F", "java/lang/Float";
    Some(FieldType::Double), "double", "D", "java/lang/Double";
    None, "void", "V", "java/lang/Void";
}

/// The facts about a primitive type, or about `void` for `None`.
pub fn primitive(ty: Option<FieldType>) -> &'static Primitive {
    &PRIMITIVES[ty.unwrap_or(FieldType::Reference) as usize]
}

/// Where a wrapper keeps its value, which is its only instance field.
pub const WRAPPER_VALUE_OFFSET: u32 = injected_offset(0);

impl Loader {
    /// The name space of a `java.lang.ClassLoader`, if it has needed one.
    pub fn of(object: Ref) -> Option<LoaderRef> {
        let address = class_loader::METADATA.place_in(object).read(true).get::<i32>();
        // SAFETY: the VM alone writes this field, and the object keeps the loader alive.
        unsafe { Ptr::new(address as u32) }
    }
}
