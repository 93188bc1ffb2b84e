//! Sharing out a trace, and finding that it has ended.
//!
//! Each worker has a stack of its own, which needs no synchronisation. One that runs out says so, and another gives
//! up the older half of its stack, where the largest pieces of work usually are.

use std::sync::atomic::Ordering::Relaxed;

use super::sync::{AtomicBool, Condvar, Mutex};

pub struct Pool<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    /// A worker is waiting, and there is nothing for it.
    is_wanted: AtomicBool,
}

struct State<T> {
    batches: Vec<Vec<T>>,
    /// The workers that have work, and so may make more.
    busy: usize,
    waiting: usize,
    is_abandoned: bool,
}

impl<T> Pool<T> {
    pub fn new(batches: Vec<Vec<T>>) -> Self {
        let state = Mutex::new(State { batches, busy: 0, waiting: 0, is_abandoned: false });
        Self { state, changed: Condvar::new(), is_wanted: AtomicBool::new(false) }
    }

    /// A worker starts with this, and ends when `take` gives it nothing, or with `abandon`.
    pub fn join(&self) {
        self.state.lock().busy += 1;
    }

    /// Workers call this often, so that others need not wait long.
    #[inline]
    pub fn share(&self, stack: &mut Vec<T>) {
        if stack.len() > 1 && self.is_wanted.load(Relaxed) {
            self.give(stack.drain(..stack.len() / 2).collect());
        }
    }

    #[cold]
    fn give(&self, batch: Vec<T>) {
        let mut state = self.state.lock();
        state.batches.push(batch);
        self.is_wanted.store(state.waiting > state.batches.len(), Relaxed);
        drop(state);
        self.changed.notify_one();
    }

    /// For a worker whose stack is empty. `None` means that the trace has ended.
    pub fn take(&self) -> Option<Vec<T>> {
        let mut state = self.state.lock();
        state.busy -= 1;
        while !state.is_abandoned {
            if let Some(batch) = state.batches.pop() {
                state.busy += 1;
                return Some(batch);
            }
            if state.busy == 0 {
                self.changed.notify_all();
                break;
            }
            state.waiting += 1;
            self.is_wanted.store(true, Relaxed);
            self.changed.wait(&mut state);
            state.waiting -= 1;
        }
        None
    }

    /// Ends the trace early, and keeps what this worker has not done.
    pub fn abandon(&self, stack: Vec<T>) {
        let mut state = self.state.lock();
        if !stack.is_empty() {
            state.batches.push(stack);
        }
        state.is_abandoned = true;
        drop(state);
        self.changed.notify_all();
    }

    /// What is left, once every worker has ended.
    pub fn leftovers(&self) -> Vec<Vec<T>> {
        std::mem::take(&mut self.state.lock().batches)
    }
}
