//! Every class, field and method of the JDK that the VM knows by name. Supporting another JDK starts here.

mod lang;
mod threads;

pub mod boot_state;
pub mod ciphers;
pub mod class_path;
pub mod constancy;
pub mod continuations;
pub mod debugging;
pub mod diagnostics;
pub mod digests;
pub mod exceptions;
pub mod foreign;
pub mod instrument;
pub mod invoke;
pub mod jni;
pub mod known;
pub mod library;
pub mod management;
pub mod reflect;
pub mod releases;
pub mod stack;

pub(crate) use known::known;
pub use known::{KnownClass, KnownField, KnownMethod};
pub use lang::*;
pub use releases::{Releases, release};
pub use threads::*;
