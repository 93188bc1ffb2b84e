//! Watching the VM work. The rest of the VM calls the functions here as things happen; each costs a test of a flag,
//! or nothing, while its view is off.
//!
//! A view never runs Java code, allocates an object or resolves a reference, so it cannot change what the program does.

pub mod collections;
mod disassembly;
mod dump;
pub mod failures;
pub mod files;
mod output;
mod patterns;
mod perf_map;
mod recording;
mod report;
mod sampler;
pub mod stats;
mod trace;
pub mod xlog;

pub use disassembly::instruction_length;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rvm_jit::Compiled;

use crate::config::Views;
use crate::loading::Origin;
use crate::memory::Ptr;
use crate::metadata::{ClassRef, MethodRef, StorageRef};
use crate::runtime::inline_cache::{State, VirtualSite};
use crate::thread::{Frame, Thread};
use crate::vm;
use output::note;
pub use output::printable;
use recording::Activity;
pub use report::data_element;

/// The log opens a little before the other views, so that it shows the main class being loaded.
static PAST_BOOT: AtomicBool = AtomicBool::new(false);
static WATCHING: AtomicBool = AtomicBool::new(false);

/// A method's new machine code, and where it now lies.
pub struct Compilation {
    pub method: MethodRef,
    pub trigger: &'static str,
    pub time: Duration,
    pub address: usize,
    pub compiled: Compiled,
}

fn views() -> &'static Views {
    &vm::config().views
}

pub fn is_past_boot() -> bool {
    PAST_BOOT.load(Relaxed)
}

fn is_watching() -> bool {
    WATCHING.load(Relaxed)
}

pub fn vm_starts() {
    LazyLock::force(&stats::STARTED);
    xlog::vm_starts();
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

/// The world is stopped.
pub fn vm_exits(status: i32) {
    trace::finish();
    disassembly::finish();
    report::write(status);
    if vm::config().stats {
        stats::lines().iter().for_each(|line| note!("{line}"));
    }
}

/// The thread is at a safepoint poll.
pub fn polled(thread: &Thread) {
    sampler::attend(thread, None);
}

pub fn class_defined(class: ClassRef, origin: Origin<'_>) {
    stats::CLASSES_LOADED.add(1);
    if !class.loader.is_boot() {
        PAST_BOOT.store(true, Relaxed);
    }
    let source = match origin {
        Origin::BootPath => "the boot path",
        Origin::Cache(_) => "the cache",
        Origin::Location(location) => location,
        Origin::Generated | Origin::Vm => {
            dump::save(class);
            "generated code"
        }
    };
    tracing::info!(target: "class", %class, source, "loaded {class} from {source}");
    xlog::class_defined(class, source);
    sampler::finished(Activity::Loading);
}

/// These classes are about to be unloaded. The world is stopped.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    recording::with(|recording| recording.forget(is_dead));
}

/// The inline cache of a call has changed state, on seeing the last of `receivers`.
pub fn cache_changed(
    (method, bci): (MethodRef, u16),
    site: Ptr<VirtualSite>,
    receivers: impl Iterator<Item = (ClassRef, MethodRef)>,
) {
    let all = std::cell::LazyCell::new(|| Vec::from_iter(receivers));
    let classes = || Vec::from_iter(all.iter().map(|(class, _)| class.to_string())).join(", ");
    let state = || state_name(site.state());
    tracing::info!(
        target: "ic", %method, bci, state = state(), receivers = classes(),
        "{method}@{bci} is {} calling {}: {}", state(), site.resolved, classes()
    );
    if recording::is_on() && site.state() == State::Megamorphic {
        recording::with(|recording| recording.add_overflow((method, bci), &all));
    }
}

fn state_name(state: State) -> &'static str {
    match state {
        State::Empty => "empty",
        State::Monomorphic => "monomorphic",
        State::Polymorphic => "polymorphic",
        State::Megamorphic => "megamorphic",
    }
}

/// Whether [`method_compiled`] needs to know what each stretch of code is for.
pub fn wants_annotations() -> bool {
    views().report.is_some() || !views().disassemble.is_empty()
}

pub fn method_compiled(compilation: Compilation) {
    if views().perf_map {
        perf_map::add(&compilation);
    }
    disassembly::print_if_asked(&compilation);
    sampler::finished(Activity::Compiling);
    if views().report.is_some() {
        recording::with(|recording| recording.add_compilation(compilation));
    }
}

/// `sizes` are the bytes in use before and after, and the heap's capacity.
pub fn collected(full: bool, reason: &'static str, pause: Duration, sizes: [usize; 3]) {
    sampler::finished(Activity::Collecting);
    xlog::collected(full, reason, pause, sizes);
    recording::with(|recording| recording.add_collection(full, reason, pause, sizes));
}

/// A traced method is never compiled or inlined, and calls [`trace_step`] before each bytecode.
#[inline]
pub fn is_traced(method: MethodRef) -> bool {
    is_tracing() && patterns::TRACED.include(method)
}

#[inline]
fn is_tracing() -> bool {
    !views().trace.is_empty()
}

#[inline(never)]
pub fn trace_step(thread: &Thread, frame: Frame) {
    trace::step(thread, frame);
}

/// The call that `frame` is making has had to ask the VM for its target.
#[inline]
pub fn trace_call(thread: &Thread, frame: Frame, target: MethodRef) {
    if is_tracing() {
        trace::call(thread, frame, target);
    }
}

/// The pending exception has reached `frame`, which has this entry of its exception table for it, or none.
#[inline]
pub fn trace_exception(thread: &Thread, frame: Frame, handler: Option<usize>) {
    if is_tracing() {
        trace::exception(thread, frame, handler);
    }
}
