//! What JNI and signal handling know of the JDK.

use super::known;

known!(CLASS_LOADER = "java/lang/ClassLoader", class_loader {
    method FIND_NATIVE = "findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", before 25;
    /// It also takes the class and the Java name, to warn of a module that has not been granted native access.
    method FIND_RESTRICTED_NATIVE = "findNative"
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J", since 25;
    method GET_SYSTEM = "getSystemClassLoader" "()Ljava/lang/ClassLoader;";
});
known!(NATIVE_LIBRARIES = "jdk/internal/loader/NativeLibraries", native_libraries {
    method GET_FROM_CLASS = "getFromClass" "()Ljava/lang/Class;";
});
known!(DIRECT_BUFFER = "sun/nio/ch/DirectBuffer");
known!(SIGNAL = "jdk/internal/misc/Signal", signal {
    method DISPATCH = "dispatch" "(I)V";
});
known!(THREAD = "java/lang/Thread", thread {
    method NEXT_NUMBER = "nextThreadNum" "()I", before 21;
    method NEXT_NAME = "genThreadName" "()Ljava/lang/String;", since 21;
});
