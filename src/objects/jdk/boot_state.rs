//! What the JDK remembers of its surroundings by the end of its second initialisation phase: all that the start-up
//! cache must set again in each run.

use super::{KnownClass, Releases, known};

known!(VM = "jdk/internal/misc/VM", vm {
    volatile INIT_LEVEL: i32 = "initLevel";
    field SAVED_PROPERTIES: Option<Ref> = "savedProps";
    const MODULE_SYSTEM_READY: i32 = 2;
});
known!(CHARSET = "java/nio/charset/Charset", charset {
    volatile DEFAULT: Option<Ref> = "defaultCharset";
});
known!(TERMINATOR = "java/lang/Terminator", terminator {
    field HANDLER: Option<Ref> = "handler";
});
known!(SYSTEM = "java/lang/System", system {
    field PROPERTIES: Option<Ref> = "props";
    method CLEAR_PROPERTY = "clearProperty" "(Ljava/lang/String;)Ljava/lang/String;";
});
known!(THREAD_GROUP = "java/lang/ThreadGroup", thread_group {
    /// The exact opposite of `add`.
    method FORGET = "threadStartFailed" "(Ljava/lang/Thread;)V", before 21;
});
known!(CLASS_LOADERS = "jdk/internal/loader/ClassLoaders", class_loaders {
    field APPLICATION: Option<Ref> = "APP_LOADER";
});
macro_rules! classes {
    ($($name:literal $($bound:ident $number:literal)?),* $(,)?) => {
        &[$({
            static CLASS: KnownClass = KnownClass::new($name).only_in(Releases::ALL$(.$bound($number))?);
            &CLASS
        }),*]
    };
}

/// Classes whose static initialisers are safe to run again, and set up C code, take a seed or an address, or
/// count processors.
pub static BEFORE_PHASE_1: &[&KnownClass] = classes![
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/lang/Thread$ThreadIdentifiers" since 21,
    "java/util/ImmutableCollections",
    "java/util/concurrent/ConcurrentHashMap",
    "jdk/internal/misc/Signal",
];
/// As above, for those that read properties.
pub static AFTER_PHASE_1: &[&KnownClass] =
    classes!["jdk/internal/util/StaticProperty", "java/io/UnixFileSystem", "java/io/File"];
/// The classes whose C functions the boot may call: those above, and those with no state.
pub const CALLS_C_AT_BOOT: &[&str] = &[
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/io/UnixFileSystem",
    "jdk/internal/util/SystemProps$Raw",
];
/// Classes that remember the surroundings and cannot be made to forget.
pub static NEVER_IN_IMAGE: &[&KnownClass] = classes![
    "java/util/Locale",
    "java/util/TimeZone",
    "java/util/Random",
    "java/util/concurrent/ThreadLocalRandom",
    "java/util/concurrent/ForkJoinPool",
    "java/lang/ProcessEnvironment",
    "sun/nio/fs/DefaultFileSystemProvider",
    "jdk/internal/perf/Perf",
];
/// Classes that are always initialised in an image. They depend on nothing but properties of their own.
pub static READ_OWN_PROPERTIES: &[&KnownClass] =
    classes!["java/lang/invoke/MethodHandleStatics", "java/lang/invoke/StringConcatFactory"];
/// Machinery that programs often need, and whose static initialisers depend on nothing at all.
pub static PURE: &[&KnownClass] = classes![
    "java/lang/Byte$ByteCache",
    "java/lang/Character$CharacterCache",
    "java/lang/CharacterData00",
    "java/lang/Long$LongCache",
    "java/lang/Short$ShortCache",
    "java/lang/classfile/Opcode" since 25,
    "java/lang/classfile/TypeKind" since 25,
    "java/lang/constant/ConstantDescs" since 25,
    "java/lang/invoke/BoundMethodHandle",
    "java/lang/invoke/CallSite",
    "java/lang/invoke/DelegatingMethodHandle",
    "java/lang/invoke/DirectMethodHandle",
    "java/lang/invoke/InvokerBytecodeGenerator",
    "java/lang/invoke/Invokers",
    "java/lang/invoke/LambdaForm",
    "java/lang/invoke/LambdaFormEditor",
    "java/lang/invoke/MethodHandleImpl",
    "java/lang/invoke/MethodHandleImpl$ArrayAccessor",
    "java/lang/invoke/MethodHandles",
    "java/lang/invoke/MethodHandles$Lookup",
    "java/lang/invoke/MethodType",
    "java/lang/invoke/VarHandle",
    "java/lang/invoke/VarHandle$AccessMode",
    "java/lang/invoke/VarHandle$AccessType",
    "java/lang/invoke/VarHandleBooleans$FieldInstanceReadWrite" since 21,
    "java/lang/invoke/VarHandleByteArrayAsInts$ArrayHandle",
    "java/lang/invoke/VarHandleByteArrayAsLongs$ArrayHandle",
    "java/lang/invoke/VarHandleInts$FieldInstanceReadWrite",
    "java/lang/invoke/VarHandleLongs$FieldInstanceReadWrite",
    "java/lang/invoke/VarHandleReferences$Array",
    "java/lang/invoke/VarHandleReferences$FieldInstanceReadWrite",
    "java/lang/invoke/VarHandles",
    "java/lang/reflect/ProxyGenerator$PrimitiveTypeInfo",
    // Later it multiplies numbers large enough to set up the common pool.
    "java/math/BigDecimal" before 25,
    "java/math/BigInteger",
    "java/time/temporal/ChronoField",
    "java/util/Formatter",
    "java/util/concurrent/ConcurrentLinkedQueue",
    "java/util/concurrent/FutureTask",
    "java/util/concurrent/TimeUnit",
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicReference",
    "java/util/jar/Attributes$Name",
    "java/util/regex/Pattern",
    "jdk/internal/classfile/impl/RawBytecodeHelper" since 25,
    "jdk/internal/math/FDBigInteger",
    "jdk/internal/math/MathUtils" since 21,
    "sun/invoke/util/ValueConversions" since 21,
    "sun/invoke/util/Wrapper",
];

/// The primitive constants of these classes differ from run to run.
pub fn is_initialized_again(class: crate::objects::metadata::ClassRef) -> bool {
    BEFORE_PHASE_1.iter().chain(AFTER_PHASE_1).any(|known| known.find() == Some(class))
}

pub const CLASS_PATH: &str = "java.class.path";
pub const MAIN_MODULE: &str = "jdk.module.main";
pub const MODULE_PROPERTIES: &str = "jdk.module.";
/// The starts of the names of those that arrange the JDK's own modules, and name no file.
pub const GRAPH_PROPERTIES: &[&str] = &[
    MAIN_MODULE,
    "jdk.module.addmods.",
    "jdk.module.addreads.",
    "jdk.module.addexports.",
    "jdk.module.addopens.",
    "jdk.module.limitmods",
    "jdk.module.enable.native.access.",
    "jdk.module.illegal.native.access",
];
/// The starts of the names of the properties that are read only by what each run does again.
pub const REREAD_PROPERTIES: &[&str] = &[
    CLASS_PATH,
    "user.",
    "file.encoding",
    "line.separator",
    "java.io.tmpdir",
    "java.library.path",
    "jdk.serialFilter",
    "http.",
    "https.",
    "ftp.",
    "sun.java.",
    "sun.nio.MaxDirectMemorySize",
    "sun.stdout.encoding",
    "sun.stderr.encoding",
    "stdin.encoding",
    "stdout.encoding",
    "stderr.encoding",
];
/// What the builder boots with, so that an image holds nothing about its user.
pub const STAND_IN_PROPERTIES: &[(&str, &str)] = &[("user.name", "?"), ("user.home", "/"), (CLASS_PATH, "")];
/// The starts of the names of the packages in `java.base`.
pub const PACKAGE_PREFIXES: &[&str] = &["java", "jdk", "sun", "com.sun"];
