//! Signals: those that Java code handles through `jdk.internal.misc.Signal`, and those that the VM does.
//!
//! A handler only counts its signal and wakes the dispatcher. That is the process's first thread, which has nothing
//! else to do, and becomes a Java thread only when a signal arrives.

mod crash;
pub mod dump;
mod mapped_files;

use std::cell::UnsafeCell;
use std::ffi::c_int;
use std::io::Write;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Once, OnceLock};
use std::time::Duration;

use libc::{SIG_IGN, sighandler_t};
use rvm_macros::native;

pub use crash::die;

use crate::base::calendar;
use crate::base::config::config;
use crate::base::output::note;
use crate::execution::runtime::threads;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::thread::stacks::on_vm_stack;
use crate::objects::thread::{FAULTS, Thread, unblock};

/// How `Signal.handle0` names the VM's handler. Its other small values are `SIG_DFL` and `SIG_IGN`.
const JAVA_HANDLER: i64 = 2;
const RESERVED: [c_int; 4] = [libc::SIGQUIT, libc::SIGSEGV, libc::SIGILL, libc::SIGFPE];
/// If one of these is ignored when the VM starts, as under `nohup`, it stays ignored.
const TERMINATING: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];
/// The names of Linux's signals, from number 1.
const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
    "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO",
    "PWR", "SYS",
];

static PENDING: [AtomicU32; NAMES.len() + 1] = [const { AtomicU32::new(0) }; NAMES.len() + 1];
static ARRIVALS: Semaphore = Semaphore(UnsafeCell::new(MaybeUninit::uninit()));

static DISPATCHER: OnceLock<&'static dyn Dispatcher> = OnceLock::new();

/// What else the dispatching thread does.
pub trait Dispatcher: Sync {
    /// Whether this `SIGQUIT` was meant for something other than a thread dump.
    fn takes_quit(&self, thread: &Thread) -> bool;
}

pub fn dispatch_for(dispatcher: &'static dyn Dispatcher) {
    DISPATCHER.get_or_init(|| dispatcher);
}

/// The one way to wake a thread that a signal handler may use.
struct Semaphore(UnsafeCell<MaybeUninit<libc::sem_t>>);

// SAFETY: a POSIX semaphore is made to be shared.
unsafe impl Sync for Semaphore {}

impl Semaphore {
    fn raw(&self) -> *mut libc::sem_t {
        self.0.get().cast()
    }
}

/// Sets up the signals that need no Java code. Call it before any other function of this module.
pub fn install() {
    extern "C" fn carry_on(_: c_int) {}
    // SAFETY: no handler or thread uses the semaphore yet.
    unsafe { libc::sem_init(ARRIVALS.raw(), 0, 0) };
    // The write that raises one of these fails with an error instead. An empty handler is used because child
    // processes would inherit `SIG_IGN`.
    swap_handler(libc::SIGPIPE, Some(carry_on as *const () as sighandler_t));
    swap_handler(libc::SIGXFSZ, Some(carry_on as *const () as sighandler_t));
    crash::report_crashes();
    // A process inherits its parent's mask, and every later thread inherits this one's.
    unblock(FAULTS.into_iter().chain(TERMINATING).chain([libc::SIGQUIT]));
}

/// Returns the handler that a signal had, or `None` if the system refuses.
fn swap_handler(signal: c_int, handler: Option<sighandler_t>) -> Option<sighandler_t> {
    // SAFETY: all zeroes is a valid action. The handler is one of this module's, or one that the signal had.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let new = handler.map(|handler| libc::sigaction { sa_sigaction: handler, sa_flags: libc::SA_RESTART, ..old });
        let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        (libc::sigaction(signal, new, &raw mut old) == 0).then_some(old.sa_sigaction)
    }
}

extern "C" fn record(signal: c_int) {
    if let Some(count) = PENDING.get(signal as usize) {
        count.fetch_add(1, SeqCst);
        // SAFETY: `install` has set up the semaphore, and posting is async-signal-safe.
        unsafe { libc::sem_post(ARRIVALS.raw()) };
    }
}

fn next_signal() -> c_int {
    loop {
        // SAFETY: `install` has set up the semaphore.
        unsafe { libc::sem_wait(ARRIVALS.raw()) };
        let take = |count: &AtomicU32| count.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1)).is_ok();
        if let Some(signal) = PENDING.iter().position(take) {
            return signal as c_int;
        }
    }
}

/// Returns after `time`, or as soon as a signal is pending.
pub fn await_signal(time: Duration) {
    let deadline = calendar::since_epoch() + time;
    let deadline = libc::timespec { tv_sec: deadline.as_secs() as _, tv_nsec: deadline.subsec_nanos().into() };
    // SAFETY: `install` has set up the semaphore.
    unsafe {
        if libc::sem_timedwait(ARRIVALS.raw(), &raw const deadline) == 0 {
            libc::sem_post(ARRIVALS.raw());
        }
    }
}

/// Handles signals for as long as the process lives.
pub fn dispatch() -> ! {
    loop {
        let signal = next_signal();
        let thread = match Thread::current() {
            Some(thread) => {
                thread.resume_running();
                Some(thread)
            }
            None => threads::attach(Some("Signal Dispatcher"), true, threads::system_thread_group),
        };
        let Some(thread) = thread else {
            note!("there is no memory to handle SIG{}", NAMES[signal as usize - 1]);
            continue;
        };
        on_vm_stack(|| deliver(thread, signal));
        thread.become_safe();
    }
}

fn deliver(thread: &Thread, signal: c_int) {
    if signal == libc::SIGQUIT {
        if DISPATCHER.get().is_some_and(|dispatcher| dispatcher.takes_quit(thread)) {
            return;
        }
        thread.take_exception();
        let text = dump::all_threads(thread, false);
        _ = thread.blocking(|| std::io::stdout().write_all(text.as_bytes()));
    } else if jdk::jni::signal::DISPATCH.call(thread, &[signal.into()]).is_err()
        && let Some(exception) = thread.take_exception()
    {
        note!("{} occurred while handling SIG{}", exception.class(), NAMES[signal as usize - 1]);
    }
}

fn stays_ignored(signal: c_int) -> bool {
    TERMINATING.contains(&signal) && swap_handler(signal, None) == Some(SIG_IGN)
}

#[native("jdk/internal/misc/Signal.findSignal0(Ljava/lang/String;)I")]
fn find_signal(_: &Thread, name: Ref) -> i32 {
    match name.to_text().as_str() {
        "IOT" => libc::SIGIOT,
        "CLD" => libc::SIGCHLD,
        "POLL" => libc::SIGPOLL,
        name => NAMES.iter().position(|known| *known == name).map_or(-1, |index| index as i32 + 1),
    }
}

/// Returns the previous handler, or -1 if the signal cannot be handled.
#[native("jdk/internal/misc/Signal.handle0(IJ)J")]
fn handle(_: &Thread, signal: i32, handler: i64) -> i64 {
    static READY: Once = Once::new();
    let ours = record as *const () as sighandler_t;
    // Once the JDK asks for a signal, it has booted far enough to have its threads dumped.
    if !config().reduce_signal_usage {
        READY.call_once(|| _ = swap_handler(libc::SIGQUIT, Some(ours)));
    }
    if RESERVED.contains(&signal) || (config().reduce_signal_usage && TERMINATING.contains(&signal)) {
        -1
    } else if stays_ignored(signal) {
        SIG_IGN as i64
    } else {
        let new = if handler == JAVA_HANDLER { ours } else { handler as sighandler_t };
        match swap_handler(signal, Some(new)) {
            None => -1,
            Some(old) if old == ours => JAVA_HANDLER,
            Some(old) => old as i64,
        }
    }
}

#[native("jdk/internal/misc/Signal.raise0(I)V")]
fn raise(_: &Thread, signal: i32) {
    // SAFETY: raising a signal has no preconditions.
    unsafe { libc::raise(signal) };
}
