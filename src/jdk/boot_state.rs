//! What the JDK remembers of its surroundings by the end of its second initialisation phase: all that the start-up
//! cache must set again in each run.

use super::{KnownClass, known};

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
    method CLEAR_PROPERTY = "clearProperty" "(Ljava/lang/String;)Ljava/lang/String;";
});
known!(THREAD_GROUP = "java/lang/ThreadGroup", thread_group {
    /// The exact opposite of `add`.
    method FORGET = "threadStartFailed" "(Ljava/lang/Thread;)V";
});
known!(CLASS_LOADERS = "jdk/internal/loader/ClassLoaders", class_loaders {
    field PLATFORM: Option<Ref> = "PLATFORM_LOADER";
    field APPLICATION: Option<Ref> = "APP_LOADER";
});
known!(BUILTIN_LOADER = "jdk/internal/loader/BuiltinClassLoader", builtin_loader {
    field CLASS_PATH: Option<Ref> = "ucp";
    method FIND_CLASS = "findClass" "(Ljava/lang/String;)Ljava/lang/Class;";
    const DEFINE_CLASS: &[u8] = b"defineClass";
});
known!(URL_CLASS_PATH = "jdk/internal/loader/URLClassPath", url_class_path {
    method NEW = "<init>" "(Ljava/lang/String;Z)V";
});

macro_rules! classes {
    ($($name:literal),* $(,)?) => {
        &[$({
            static CLASS: KnownClass = KnownClass::new($name);
            &CLASS
        }),*]
    };
}

/// Classes whose static initialisers are safe to run again, and set up C code, take a seed or count processors.
pub static BEFORE_PHASE_1: &[&KnownClass] = classes![
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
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
/// Machinery that programs often need, and that depends on nothing but properties of its own.
pub static READY_IN_IMAGE: &[&KnownClass] = classes!["java/lang/invoke/StringConcatFactory"];

/// The primitive constants of these classes differ from run to run.
pub fn is_initialized_again(class: crate::metadata::ClassRef) -> bool {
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
];
/// What the builder boots with, so that an image holds nothing about its user.
pub const STAND_IN_PROPERTIES: &[(&str, &str)] = &[("user.name", "?"), ("user.home", "/"), (CLASS_PATH, "")];
/// A security manager is asked before a program links to a class in these.
pub const RESTRICTED_PACKAGES: &[u8] = b"sun/";
/// The starts of the names of the packages in `java.base`.
pub const PACKAGE_PREFIXES: &[&str] = &["java", "jdk", "sun", "com.sun"];
