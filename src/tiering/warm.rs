//! Methods that are not hot yet, but are worth compiling along with the next one that is.
//!
//! The compiler is a seventh faster when it does many methods in a row, and so leaves the CPU's caches and predictors
//! to the program for longer. A method has repaid the cost after about a hundred calls. The threshold is higher
//! only so that a program in which nothing gets hot never starts the compiler.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::config::DEFAULT_JIT_THRESHOLD;
use crate::metadata::{MethodRef, StorageRef};
use crate::vm;

/// The interpreter reports each call at which a method's countdown is one more than a multiple of this.
pub const REPORT_PERIOD: u32 = 128;
/// The first such countdown.
const WARM: u32 = DEFAULT_JIT_THRESHOLD / REPORT_PERIOD * REPORT_PERIOD + 1;

static WAITING: Mutex<Vec<MethodRef>> = Mutex::new(Vec::new());

/// Counts a call that found this many `left`.
pub(super) fn count(method: MethodRef, left: u32) {
    method.countdown.store(left - 1, Relaxed);
    if left == WARM && vm::config().compiles_warm_methods && !vm::config().observes() {
        WAITING.lock().push(method);
    }
}

/// The caller must not reach a safepoint while it has them.
pub(super) fn take() -> Vec<MethodRef> {
    std::mem::take(&mut WAITING.lock())
}

pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    WAITING.lock().retain(|method| !is_dead(method.class.storage));
}
