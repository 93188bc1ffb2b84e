//! What agents use of the JDK, and what they may change of it.

use super::{CLASS, KnownField, Releases, known};

pub static REDEFINITION_COUNT: KnownField<i32> = KnownField::new(&CLASS, "classRedefinedCount", true, Releases::ALL);

known!(MODULES = "jdk/internal/module/Modules", modules {
    method LOAD = "loadModule" "(Ljava/lang/String;)Ljava/lang/Module;";
    method ADMIT_AGENTS = "transformedByAgent" "(Ljava/lang/Module;)V";
});
known!(INSTRUMENTATION = "sun/instrument/InstrumentationImpl", instrumentation {
    method NEW = "<init>" "(JZZ)V", before 21;
    /// The last argument asks for the warning about an agent that a tool has loaded.
    method NEW_WARNING = "<init>" "(JZZZ)V", since 21;
    method CALL_PREMAIN = "loadClassAndCallPremain" "(Ljava/lang/String;Ljava/lang/String;)V";
    method CALL_AGENTMAIN = "loadClassAndCallAgentmain" "(Ljava/lang/String;Ljava/lang/String;)V";
    method TRANSFORM = "transform"
        "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B";
    const MODULE: &str = "java.instrument";
    /// A system class loader has this method if agents can add to its path.
    const APPEND_TO_PATH: [&[u8]; 2] = [b"appendToClassPathForInstrumentation", b"(Ljava/lang/String;)V"];
});
known!(CLASS_DEFINITION = "java/lang/instrument/ClassDefinition", class_definition {
    field CLASS: Option<Ref> = "mClass";
    field FILE: Option<Ref> = "mClassFile";
});
known!(UNMODIFIABLE_CLASS = "java/lang/instrument/UnmodifiableClassException");

/// How the names start of the classes whose work a shortcut does.
pub const LINKERS: &[&str] = &["java/lang/invoke/", "java/lang/runtime/", "java/lang/StringConcatHelper"];
/// The same for the classes that the VM bypasses when it knows what a built-in loader would do.
pub const LOADERS: &[&str] = &["java/lang/ClassLoader", "java/security/SecureClassLoader", "jdk/internal/loader/"];
