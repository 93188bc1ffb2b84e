//! What Java code calls in the VM: natives written in Rust, and above them JNI.

pub mod diagnostics;
pub mod instrument;
pub mod jni;
pub mod jvmti;
pub mod natives;
