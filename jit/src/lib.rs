//! The template JIT, and what the optimiser shares with it: the macro-assembler, the stubs and the code space.
//!
//! It knows none of the VM's types: it asks through [`host::Host`], and its code calls back through `Helper`s.

pub mod aarch64;
pub mod host;
pub mod intrinsics;
pub mod masm;
pub mod profile;
pub mod sequences;
pub mod stubs;
pub mod x64;

mod bit_set;
mod buffer;
mod code_space;
mod coherence;
mod compiler;
mod interrupted;
mod templates;
mod vectors;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use code_space::{Annotation, CodeSpace, Compiled, Inlining, Installed};
pub use compiler::Compiler;
pub use interrupted::Interrupted;
pub use stubs::{INTERPRET_STUB, NATIVE_STUB, REGISTER_STUB, Stubs};

/// The back end for the CPU that is running.
#[cfg(target_arch = "x86_64")]
pub type HostAssembler = x64::X64;
#[cfg(target_arch = "aarch64")]
pub type HostAssembler = aarch64::Aarch64;

static EXTENSIONS_ALLOWED: AtomicBool = AtomicBool::new(true);

/// With `false`, code uses only the baseline instruction set. Must be called before any code is generated.
pub fn allow_cpu_extensions(allowed: bool) {
    EXTENSIONS_ALLOWED.store(allowed, Relaxed);
}

/// Whether code may use the instructions that only newer CPUs have. Code made with them runs nowhere else.
pub fn has_cpu_extensions() -> bool {
    #[cfg(target_arch = "x86_64")]
    let detect = x64::has_extensions;
    #[cfg(target_arch = "aarch64")]
    let detect = || std::arch::is_aarch64_feature_detected!("lse");
    EXTENSIONS_ALLOWED.load(Relaxed) && detect()
}
