//! What JNI and signal handling know of the JDK.

use super::known;

known!(CLASS_LOADER = "java/lang/ClassLoader", class_loader {
    method FIND_NATIVE = "findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
    method GET_SYSTEM = "getSystemClassLoader" "()Ljava/lang/ClassLoader;";
});
known!(NATIVE_LIBRARIES = "jdk/internal/loader/NativeLibraries", native_libraries {
    method GET_FROM_CLASS = "getFromClass" "()Ljava/lang/Class;";
});
known!(BUFFER = "java/nio/Buffer", buffer {
    field ADDRESS: i64 = "address";
    field CAPACITY: i32 = "capacity";
});
known!(DIRECT_BUFFER = "sun/nio/ch/DirectBuffer");
known!(DIRECT_BYTE_BUFFER = "java/nio/DirectByteBuffer", direct_byte_buffer {
    method NEW = "<init>" "(JI)V";
});
known!(SIGNAL = "jdk/internal/misc/Signal", signal {
    method DISPATCH = "dispatch" "(I)V";
});
known!(CLASS = "java/lang/Class", class {
    method FIELDS = "getDeclaredFields0" "(Z)[Ljava/lang/reflect/Field;";
    method METHODS = "getDeclaredMethods0" "(Z)[Ljava/lang/reflect/Method;";
    method CONSTRUCTORS = "getDeclaredConstructors0" "(Z)[Ljava/lang/reflect/Constructor;";
});
known!(FIELD = "java/lang/reflect/Field", field {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
});
known!(METHOD = "java/lang/reflect/Method", method {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
});
known!(CONSTRUCTOR = "java/lang/reflect/Constructor", constructor {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
});
known!(THREAD = "java/lang/Thread", thread {
    method NEXT_NUMBER = "nextThreadNum" "()I";
});
