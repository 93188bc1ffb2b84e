//! rvm, a Java virtual machine. [`embed`] runs it inside a Rust program.
//!
//! The layers are listed from the lowest up, and each imports only from those before it. ARCHITECTURE.md has the map.

// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]

mod base;

mod objects;

mod gc;

mod execution;

mod services;

mod addons;

mod lifecycle;

pub mod embed;

#[cfg(test)]
mod tests;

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
