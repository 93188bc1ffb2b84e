//! What the VM knows of the foreign function API.

use super::known;

known!(ENTRY_POINT = "jdk/internal/foreign/abi/NativeEntryPoint", entry_point {
    /// Whatever the VM has made for it.
    field STUB: i64 = "downcallStubAddress";
}, since 21);
known!(STORAGE = "jdk/internal/foreign/abi/VMStorage", storage {
    field TYPE: i8 = "type";
    /// Of a place on the stack.
    field SIZE: i16 = "segmentMaskOrSize";
    /// A register's number, an offset on the stack, or which placeholder it is.
    field INDEX: i32 = "indexOrOffset";
    const INTEGER: i8 = 0;
    const VECTOR: i8 = 1;
    const STACK: i8 = if cfg!(target_arch = "x86_64") { 3 } else { 2 };
    /// The last type is that of these placeholders, for values that the VM uses itself.
    const TARGET_ADDRESS: i32 = 0;
    const RETURN_BUFFER: i32 = 1;
    /// The bytes that a register of each type takes in a return buffer.
    const INTEGER_SIZE: usize = 8;
    const VECTOR_SIZE: usize = 16;
}, since 21);
known!(UPCALL_REGISTERS = "jdk/internal/foreign/abi/UpcallLinker$CallRegs", upcall_registers {
    field ARGUMENTS: Option<Ref> = "argRegs";
    field RESULTS: Option<Ref> = "retRegs";
}, since 21);
known!(SHARED_UTILS = "jdk/internal/foreign/abi/SharedUtils", shared_utils {
    /// Prints the exception, and ends the process.
    method HANDLE_UNCAUGHT = "handleUncaughtException" "(Ljava/lang/Throwable;)V";
}, since 21);

pub const LINK_TO_NATIVE: &[u8] = b"linkToNative";
/// The start of the names of the classes, one for each signature, whose native method stands in for `linkToNative`.
pub const DOWNCALL_CLASS_PREFIX: &str = "java/lang/invoke/MethodHandle$linkToNative_";
