//! The template JIT, and the layouts that it shares with the rest of the VM.
//!
//! It knows none of the VM's types: it asks through [`host::Host`], and its code calls back through [`abi::Helper`].

pub mod aarch64;
pub mod abi;
pub mod host;
pub mod layout;
pub mod masm;
pub mod x64;

mod buffer;
mod code_space;
mod coherence;
mod compiler;
mod interrupted;
mod stubs;
mod templates;
mod window;

pub use code_space::{Annotation, CodeSpace, Compiled, Installed};
pub use compiler::Compiler;
pub use interrupted::Interrupted;
pub use stubs::{INTERPRET_STUB, NATIVE_STUB, Stubs};

/// The back end for the CPU that is running.
#[cfg(target_arch = "x86_64")]
pub type HostAssembler = x64::X64;
#[cfg(target_arch = "aarch64")]
pub type HostAssembler = aarch64::Aarch64;

/// Differs between two CPUs if code compiled on one might not run on the other.
pub fn cpu_features() -> u32 {
    #[cfg(target_arch = "x86_64")]
    return x64::has_extensions().into();
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("lse").into();
}
