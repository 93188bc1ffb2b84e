//! The VM's side of the optimiser.
//!
//! [`policy`] decides which methods keep a profile, and which are then [`compile`]d, with [`answers`] from the VM.
//! [`code`] installs and retires the result, [`assumptions`] takes it back when the program changes, and
//! [`deoptimise`] hands its frames to the interpreter.

mod answers;
mod assumptions;
mod code;
mod compile;
mod deoptimise;
mod lessons;
mod policy;
mod progress;
mod sites;
#[cfg(test)]
pub mod testing;
mod trust;

use std::collections::VecDeque;
use std::sync::LazyLock;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::objects::metadata::MethodRef;
pub use answers::Speculation;
pub use assumptions::{
    admit_subclass, forget, invalidate_for_debugger, invalidate_running, invalidate_users, set_call_site_target,
};
pub use code::{free_retired, method_at};
pub use deoptimise::make_objects;
pub use lessons::{Lesson, Notes};
pub use policy::{attend_poll, loop_entry, profile_if_eager, sample};
pub use sites::{attend, finish_locking, leave_after_call};

/// It is taken after the collector's locks, and before the template compiler's.
static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct State {
    methods: HashMap<MethodRef, progress::Progress>,
    queue: VecDeque<Task>,
    code: code::Registry,
}

/// A way into a method that may have optimised code.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Task {
    method: MethodRef,
    /// Without one, the method is called.
    loop_header: Option<u16>,
}
