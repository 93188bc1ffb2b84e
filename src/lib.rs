//! rvm, a Java virtual machine.
//!
//! The modules are listed from the lowest layer up; ARCHITECTURE.md has the map.

pub mod config;

pub mod memory;

pub mod heap;
pub mod jdk;
pub mod metadata;
pub mod thread;

pub mod gc;
pub mod invoke;
pub mod loading;
pub mod runtime;

pub mod interpreter;
pub mod jni;
pub mod natives;
pub mod tiering;

pub mod cache;
pub mod inspect;
pub mod vm;

pub mod embed;
pub mod launcher;
