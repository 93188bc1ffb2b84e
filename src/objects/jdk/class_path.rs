//! The JDK's built-in loaders, and the jars and folders that the application loader has opened.

use super::known;

known!(BUILTIN_LOADER = "jdk/internal/loader/BuiltinClassLoader", builtin_loader {
    field CLASS_PATH: Option<Ref> = "ucp";
    method LOAD_CLASS_OR_NULL = "loadClassOrNull" "(Ljava/lang/String;Z)Ljava/lang/Class;";
    const DEFINE_CLASS: &[u8] = b"defineClass";
});
known!(URL_CLASS_PATH = "jdk/internal/loader/URLClassPath", url_class_path {
    /// An `ArrayList` of the entries that have been opened, in the order of search.
    field OPENED: Option<Ref> = "loaders";
    method NEW = "<init>" "(Ljava/lang/String;Z)V";
});
known!(ARRAY_LIST = "java/util/ArrayList", array_list {
    field ELEMENTS: Option<Ref> = "elementData";
    field SIZE: i32 = "size";
});

known!(ENTRY = "jdk/internal/loader/URLClassPath$Loader", entry {
    field URL: Option<Ref> = "base";
    method GET_RESOURCE = "getResource" "(Ljava/lang/String;Z)Ljdk/internal/loader/Resource;", before 25;
    method GET_UNCHECKED_RESOURCE = "getResource" "(Ljava/lang/String;)Ljdk/internal/loader/Resource;", since 25;
});
known!(FOLDER_ENTRY = "jdk/internal/loader/URLClassPath$FileLoader", folder_entry {
    field FOLDER: Option<Ref> = "dir";
});
known!(JAR_ENTRY = "jdk/internal/loader/URLClassPath$JarLoader", jar_entry {
    field JAR: Option<Ref> = "jar";
    field URL: Option<Ref> = "csu";
    field INDEX: Option<Ref> = "index", before 21;
});
known!(FILE = "java/io/File", file {
    field PATH: Option<Ref> = "path";
});

// The way from a jar to its file descriptor.
known!(ZIP_FILE = "java/util/zip/ZipFile", zip_file {
    field RESOURCE: Option<Ref> = "res";
});
known!(ZIP_RESOURCE = "java/util/zip/ZipFile$CleanableResource", zip_resource {
    field SOURCE: Option<Ref> = "zsrc";
});
known!(ZIP_SOURCE = "java/util/zip/ZipFile$Source", zip_source {
    field FILE: Option<Ref> = "zfile";
});
known!(RANDOM_ACCESS_FILE = "java/io/RandomAccessFile", random_access_file {
    field DESCRIPTOR: Option<Ref> = "fd";
});
known!(FILE_DESCRIPTOR = "java/io/FileDescriptor", file_descriptor {
    field NUMBER: i32 = "fd";
});

/// How the URL starts of a class in the JDK's own modules.
pub const JDK_LOCATION: &str = "jrt:/";
/// How the names start of the properties that `--patch-module` sets.
pub const PATCH_PROPERTIES: &str = "jdk.module.patch.";
