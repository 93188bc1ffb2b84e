//! Methods that are not hot yet, but are worth compiling along with the next one that is.
//!
//! A method has repaid its compilation after about a hundred calls. The compiler is a fifth faster when it does many
//! in a row, since its code and branch history then stay in the CPU, so they wait for company.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::base::config::{DEFAULT_JIT_THRESHOLD, config};
use crate::objects::metadata::{MethodRef, StorageRef};

/// The interpreter reports each call at which a method's countdown is one more than a multiple of this.
pub const REPORT_PERIOD: u32 = 128;
/// The first such countdown.
const WARM: u32 = DEFAULT_JIT_THRESHOLD / REPORT_PERIOD * REPORT_PERIOD + 1;

static WAITING: Mutex<Vec<MethodRef>> = Mutex::new(Vec::new());

/// Counts a call that found this many `left`.
pub(super) fn count(method: MethodRef, left: u32) {
    method.header.countdown.store(left - 1, Relaxed);
    if left == WARM && config().compiles_warm_methods {
        WAITING.lock().push(method);
    }
}

/// The caller must not reach a safepoint while it has them.
pub(super) fn take() -> Vec<MethodRef> {
    let mut methods = std::mem::take(&mut *WAITING.lock());
    // Racing threads may each have added one. In this order, the methods of a class are neighbours too.
    methods.sort_unstable_by_key(|method| method.address());
    methods.dedup();
    methods
}

pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    WAITING.lock().retain(|method| !is_dead(method.class.storage));
}
