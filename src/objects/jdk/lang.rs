//! What the core of the VM knows of `java.lang` and the JDK's boot sequence.

use rvm_classfile::FieldType;

use super::known::injected_offset;
use super::{KnownClass, KnownMethod, known, release, thread};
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
    method EQUALS = "equals" "(Ljava/lang/Object;)Z";
    method DECODE = "<init>" "([BLjava/lang/String;)V";
    const LATIN1: i8 = 0;
    const UTF16: i8 = 1;
});
known!(STRING_UTF16 = "java/lang/StringUTF16", string_utf16 {
    method NEW_BYTES = "newBytesFor" "(I)[B";
});
known!(CLASS = "java/lang/Class", class {
    injected METADATA: i32 = 0;
    field PROTECTION_DOMAIN: Option<Ref> = "protectionDomain";
    field SIGNERS: Option<Ref> = "signers";
    field MODIFIERS: u16 = "modifiers", since 25;
    field IS_PRIMITIVE: bool = "primitive", since 25;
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
    method CHECK_PACKAGE_ACCESS = "checkPackageAccess" "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V", before 25;
});
known!(PLATFORM_CLASS_LOADER = "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
known!(APP_CLASS_LOADER = "jdk/internal/loader/ClassLoaders$AppClassLoader");
known!(MAGIC_ACCESSOR = "jdk/internal/reflect/MagicAccessorImpl", before 25);
known!(DELEGATING_CLASS_LOADER = "jdk/internal/reflect/DelegatingClassLoader", before 25);
known!(MODULE = "java/lang/Module", module {
    injected METADATA: i32 = 0;
    field NAME: Option<Ref> = "name";
    field LOADER: Option<Ref> = "loader";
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
    field SECURITY: Option<Ref> = "security", before 25;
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
    field MAIN_TYPE: i32 = "mainType", since 21, before 25;
    const MAIN_WITHOUT_ARGUMENTS: i32 = 1;
    field MAIN_HAS_NO_ARGUMENTS: bool = "noArgMain", since 25;
});

/// The 4-byte fields that the VM puts first in instances of a class, hidden from Java code.
pub fn injected_fields(class: &[u8]) -> &'static [(&'static str, FieldType)] {
    use FieldType::{Int, Long, Reference};
    match class {
        b"java/lang/Class" if release().number < 25 => {
            &[("metadata", Int), ("protectionDomain", Reference), ("signers", Reference)]
        }
        b"java/lang/Thread" if thread::SCOPED_VALUE_CACHE.exists() => &[("scopedValueCache", Reference)],
        b"jdk/internal/vm/StackChunk" => &[("words", Reference), ("references", Reference), ("contender", Long)],
        b"java/lang/StackFrameInfo" if release().number < 25 => &[("anchor", Reference)],
        b"java/lang/invoke/ResolvedMethodName" => &[("metadata", Int), ("anchor", Reference)],
        b"java/lang/Class" | b"java/lang/ClassLoader" | b"java/lang/Module" | b"java/lang/invoke/MemberName" => {
            &[("metadata", Int)]
        }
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
    system::SECURITY.exists()
        && system::SECURITY.place_in(SYSTEM.get().mirror()).read(true).get::<Option<Ref>>().is_some()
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
