//! Threads that join in a job if they wake in time. The leader never waits for one that has not started.

use super::sync::{Condvar, Mutex};

type Job<'a> = &'a (dyn Fn(bool) + Sync);

pub struct Gang {
    state: Mutex<State>,
    posted: Condvar,
    left: Condvar,
}

struct State {
    job: Option<Job<'static>>,
    vacancies: usize,
    /// The helpers that are running the job.
    inside: usize,
}

/// Withdraws the job when dropped, and waits for those who are running it.
struct Posting<'a>(&'a Gang);

impl Gang {
    pub const fn new() -> Self {
        let state = Mutex::new(State { job: None, vacancies: 0, inside: 0 });
        Self { state, posted: Condvar::new(), left: Condvar::new() }
    }

    /// Calls `job(true)`, while up to `helpers` other threads call `job(false)`.
    pub fn run(&self, helpers: usize, job: Job<'_>) {
        let mut state = self.state.lock();
        assert!(state.job.is_none(), "the gang has two leaders");
        // SAFETY: dropping the posting ends every use of the job, even if this thread unwinds.
        state.job = Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) });
        state.vacancies = helpers;
        drop(state);
        let _posting = Posting(self);
        for _ in 0..helpers {
            self.posted.notify_one();
        }
        job(true);
    }

    /// Waits for a job with a vacancy, and runs it.
    pub fn help(&self) {
        let mut state = self.state.lock();
        while state.vacancies == 0 {
            self.posted.wait(&mut state);
        }
        state.vacancies -= 1;
        state.inside += 1;
        let job = state.job.expect("a vacancy is for a job");
        drop(state);
        job(false);
        self.state.lock().inside -= 1;
        self.left.notify_one();
    }
}

impl Drop for Posting<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.vacancies = 0;
        while state.inside > 0 {
            self.0.left.wait(&mut state);
        }
        state.job = None;
    }
}
