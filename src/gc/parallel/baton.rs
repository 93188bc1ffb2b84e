//! State that a background thread works on for long stretches, and gives up promptly when a pause needs it.

use std::sync::atomic::Ordering::Relaxed;

use super::sync::{AtomicBool, Condvar, Mutex};

pub struct Baton<T> {
    state: Mutex<T>,
    is_wanted: AtomicBool,
    released: Condvar,
}

impl<T> Baton<T> {
    pub const fn new(state: T) -> Self {
        Self { state: Mutex::new(state), is_wanted: AtomicBool::new(false), released: Condvar::new() }
    }

    /// For a pause. There is only one at a time.
    pub fn seize<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        self.is_wanted.store(true, Relaxed);
        let mut state = self.state.lock();
        let result = action(&mut state);
        self.is_wanted.store(false, Relaxed);
        drop(state);
        self.released.notify_one();
        result
    }

    /// For the background thread. Waits until there is work, and `action` must return soon after `is_wanted`.
    pub fn borrow<R>(&self, has_work: impl Fn(&T) -> bool, action: impl FnOnce(&mut T) -> R) -> R {
        let mut state = self.state.lock();
        while self.is_wanted() || !has_work(&state) {
            self.released.wait(&mut state);
        }
        action(&mut state)
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }
}
