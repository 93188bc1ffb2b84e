//! Watching the VM work. Everything here costs a test of a flag, or nothing, while it is off.

pub mod collections;
mod dump;
pub mod stats;

use crate::loading::Origin;
use crate::metadata::{ClassRef, MethodRef};
use crate::runtime::inline_cache::{State, VirtualSite};
use crate::thread::{Frame, Thread};

pub fn class_defined(class: ClassRef, origin: Origin<'_>) {
    stats::CLASSES_LOADED.add(1);
    let source = match origin {
        Origin::BootPath => "the boot path",
        Origin::Cache => "the cache",
        Origin::Location(location) => location,
        Origin::Generated | Origin::Vm => {
            dump::save(class);
            "generated code"
        }
    };
    tracing::info!(target: "class", %class, source, "loaded {class} from {source}");
}

/// The inline cache of a call has changed state, on seeing a `receiver`.
pub fn cache_changed((method, bci): (MethodRef, u16), site: &VirtualSite, receiver: ClassRef) {
    let state = || match site.state() {
        State::Empty => "empty",
        State::Monomorphic => "monomorphic",
        State::Polymorphic => "polymorphic",
        State::Megamorphic => "megamorphic",
    };
    let receivers = || {
        let earlier = site.receivers().map(|(class, _)| class).filter(|class| *class != receiver);
        earlier.chain([receiver]).map(|class| class.to_string()).collect::<Vec<_>>().join(", ")
    };
    tracing::info!(
        target: "ic", %method, bci, state = state(), receivers = receivers(),
        "{}@{} is {} calling {}: {}", method, bci, state(), site.resolved, receivers()
    );
}

pub fn is_traced(_: MethodRef) -> bool {
    false
}

pub fn trace_step(_: &Thread, _: Frame) {}

pub fn trace_exception(_: &Thread, _: Frame, _handler: Option<usize>) {}
