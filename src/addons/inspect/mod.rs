//! Watching the VM work. The VM calls [`Inspector`] as things happen, which costs little while the views are off.
//!
//! A view never runs Java code, allocates an object or resolves a reference, so it cannot change what the program does.

mod collections;
mod decisions;
mod disassembly;
mod dump;
pub mod files;
mod history;
mod hooks;
mod patterns;
mod perf_map;
mod recording;
mod report;
mod sampler;
mod stats;
mod trace;
mod versions;
pub mod xlog;

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use hooks::Inspector;
pub use report::write_data;

use crate::base::config::{Views, config};
use crate::base::counters;
use crate::execution::runtime::inline_cache::State;
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};
use crate::objects::thread::Thread;

/// The log opens a little before the other views, so that it shows the main class being loaded.
static PAST_BOOT: AtomicBool = AtomicBool::new(false);
static WATCHING: AtomicBool = AtomicBool::new(false);

fn views() -> &'static Views {
    &config().views
}

pub fn is_past_boot() -> bool {
    PAST_BOOT.load(Relaxed)
}

fn is_watching() -> bool {
    WATCHING.load(Relaxed)
}

pub fn vm_starts() {
    LazyLock::force(&counters::STARTED);
    xlog::vm_starts();
    if views().report.is_some() {
        recording::open();
    }
    if views().include_boot {
        program_starts();
    }
}

/// The stubs have been generated, and no method has been compiled.
pub fn code_space_opens() {
    if views().perf_map {
        perf_map::start();
    }
}

pub fn program_starts() {
    PAST_BOOT.store(true, Relaxed);
    if !WATCHING.swap(true, Relaxed) && (views().report.is_some() || views().profile.is_some()) {
        sampler::start(recording::start());
    }
}

/// The program's `main` is over, and any exception that it threw is still pending.
pub fn main_ends(thread: &Thread) {
    recording::with(|recording| recording.uncaught = thread.exception().map(trace::describe_exception));
}

fn state_name(state: State) -> &'static str {
    match state {
        State::Empty => "empty",
        State::Monomorphic => "monomorphic",
        State::Polymorphic => "polymorphic",
        State::Megamorphic => "megamorphic",
    }
}
