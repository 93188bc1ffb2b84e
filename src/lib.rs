//! rvm, a Java virtual machine. [`embed`] runs it inside a Rust program.
//!
//! The layers are listed from the lowest up, and each imports only from those before it. ARCHITECTURE.md has the map.

pub mod base;

pub mod objects;

pub mod gc;

pub mod execution;

pub mod services;

pub mod addons;

pub mod lifecycle;

pub mod embed;

use addons::cache;
use lifecycle::{launcher, vm};

/// The `rvm` command.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    if std::env::args_os().skip(1).eq([cache::BUILD_COMMAND]) {
        vm::build_image();
    }
    launcher::main(vm::run)
}
