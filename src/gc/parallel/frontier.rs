//! Numbered tasks that are handed out in order and may finish in any, where a task can wait for earlier ones.

use super::sync::{Condvar, Mutex};

pub struct Frontier {
    state: Mutex<State>,
    advanced: Condvar,
}

struct State {
    is_finished: Vec<bool>,
    claimed: usize,
    /// Every task before this one has finished.
    frontier: usize,
}

impl Frontier {
    pub fn new(tasks: usize) -> Self {
        let state = Mutex::new(State { is_finished: vec![false; tasks], claimed: 0, frontier: 0 });
        Self { state, advanced: Condvar::new() }
    }

    pub fn claim(&self) -> Option<usize> {
        let mut state = self.state.lock();
        let task = Some(state.claimed).filter(|&task| task < state.is_finished.len())?;
        state.claimed += 1;
        Some(task)
    }

    /// Waits for the first `count` tasks, which must not include the caller's.
    pub fn wait_for(&self, count: usize) {
        let mut state = self.state.lock();
        while state.frontier < count {
            self.advanced.wait(&mut state);
        }
    }

    pub fn finish(&self, task: usize) {
        let mut state = self.state.lock();
        state.is_finished[task] = true;
        while state.is_finished.get(state.frontier) == Some(&true) {
            state.frontier += 1;
        }
        drop(state);
        self.advanced.notify_all();
    }
}
