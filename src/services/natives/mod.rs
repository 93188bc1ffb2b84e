//! The JDK's methods that are written in Rust: those that belong to the VM, and a few hot ones that it
//! replaces. Each is a typed function, bound by `#[native]` where it is defined. Any other native method is
//! found in a C library, through `jni`.

pub mod binding;
mod foreign;
mod intrinsics;
mod lang;
pub mod management;
pub mod platform;
pub mod reflect;
pub mod signals;
pub mod stack;
mod unsafe_memory;
mod unsafe_runtime;

pub use platform::{clocks, new_direct_buffer, new_platform_string};
