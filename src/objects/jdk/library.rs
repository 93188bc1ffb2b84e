//! What natives know of the rest of the class library.

use super::known;

known!(BUFFER = "java/nio/Buffer", buffer {
    field ADDRESS: i64 = "address";
    field CAPACITY: i32 = "capacity";
});
known!(DIRECT_BYTE_BUFFER = "java/nio/DirectByteBuffer", direct_byte_buffer {
    method NEW = "<init>" "(JI)V", before 21;
    method NEW_WITH_LONG_CAPACITY = "<init>" "(JJ)V", since 21;
});
known!(ASSERTION_DIRECTIVES = "java/lang/AssertionStatusDirectives", assertion_directives {
    field CLASSES: Option<Ref> = "classes";
    field CLASS_ENABLED: Option<Ref> = "classEnabled";
    field PACKAGES: Option<Ref> = "packages";
    field PACKAGE_ENABLED: Option<Ref> = "packageEnabled";
    field DEFAULT: bool = "deflt";
});
known!(PROPERTIES = "java/util/Properties", properties {
    method SET = "setProperty" "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;";
});

known!(VERSION_PROPS = "java/lang/VersionProps", version_props {
    field VERSION: Option<Ref> = "java_version";
    field DATE: Option<Ref> = "java_version_date";
    field BUILD: Option<Ref> = "java_runtime_version";
});
known!(LAUNCHER_REPORTS = "sun/launcher/LauncherHelper", launcher_reports {
    method SHOW_SETTINGS = "showSettings" "(ZLjava/lang/String;JJJ)V";
    method LIST_MODULES = "listModules" "()V";
    method DESCRIBE_MODULE = "describeModule" "(Ljava/lang/String;)V";
});
known!(FLAG = "com/sun/management/internal/Flag", flag {
    method NEW = "<init>" "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V";
});
known!(FLAG_ORIGIN = "com/sun/management/VMOption$Origin", flag_origin {
    method VALUE_OF = "valueOf" "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;";
});

/// The flags of `ClassLoader.defineClass0`.
pub mod class_option {
    pub const NESTMATE: i32 = 1;
    pub const HIDDEN: i32 = 2;
    pub const STRONG: i32 = 4;
}

/// How the names start of the methods in which a loader looks for a class.
pub const LOADER_SEARCH_PREFIXES: [&[u8]; 2] = [b"findClass", b"loadClass"];
