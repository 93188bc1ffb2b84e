//! Finding out where time goes.
//!
//! A clock thread charges each running thread for the time since its last tick, and asks it for a sample. The thread
//! records its own stack at its next safepoint, so none waits for another. A thread that is blocked or in C code is not
//! charged.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::recording::{self, Activity};
use crate::base::memory::hash;
use crate::base::output::note;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::thread::{THREADS, Thread};

/// The mean time between ticks is a thousandth of the run so far, which is about a slice of the timeline, within these
/// bounds in microseconds.
const SHORTEST_INTERVAL: u64 = 1000;
const LONGEST_INTERVAL: u64 = 4000;
const SHORTEST_SLICE_NANOS: u64 = 100_000;

/// Microseconds since the program started.
static LAST_TICK: AtomicU64 = AtomicU64::new(0);

/// `began` is the uptime at which the program started.
pub fn start(began: u64) {
    crate::objects::thread::set_sampler(|thread| attend(thread, None));
    if let Err(error) = std::thread::Builder::new().name("rvm sampler".into()).spawn(move || tick(began)) {
        note!("cannot start the sampler: {error}");
    }
}

/// Has the kernel wake this thread on time. Otherwise a tick waits to share a sleeping program's wake-up, or for a busy
/// thread to leave the core, and so never finds brief work under way. A refusal only makes the samples less even.
fn ask_for_prompt_wake_ups() {
    // SAFETY: this option takes a number of nanoseconds, and no pointer.
    unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong) };

    // Since Linux 6.12, a thread with a shorter time slice preempts one with a longer.
    let size = size_of::<libc::sched_attr>();
    // SAFETY: the structure holds only integers, and the kernel reads or writes at most `size` bytes of it.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size, 0) == 0 {
            attributes.sched_runtime = SHORTEST_SLICE_NANOS;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}

fn tick(began: u64) {
    ask_for_prompt_wake_ups();
    loop {
        let last = LAST_TICK.load(Relaxed);
        let interval = (last / 1000).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        // At a fixed interval, the ticks could fall into step with a program that sleeps and works by turns.
        let jitter = u64::from(hash(&last.to_le_bytes())) % interval;
        std::thread::sleep(Duration::from_micros(interval / 2 + jitter));
        let now = recording::uptime() - began;
        let micros = (now - LAST_TICK.swap(now, Relaxed)) as u32;
        let threads = THREADS.lock();
        for thread in &threads.attached {
            if !thread.is_safe() {
                thread.request_sample(micros);
            }
        }
    }
}

/// Records the thread's stack if it has been asked to, with the VM's own `work` on top.
pub fn attend(thread: &Thread, work: Option<Activity>) {
    if let Some(micros) = thread.take_sample_request() {
        let end = LAST_TICK.load(Relaxed);
        let name = thread.object().and_then(|object| object.get(&jdk::thread::NAME));
        let name = name.map_or_else(|| "[attaching]".into(), Ref::to_text);
        recording::with(|recording| recording.add_sample(name, thread.frames(), work, end, micros));
    }
}

/// The VM's own work has no polls, so the ticks that fell within it are charged to it when it ends.
pub fn finished(work: Activity) {
    if recording::is_on()
        && let Some(thread) = Thread::current()
    {
        attend(thread, Some(work));
    }
}
