//! Starting, attaching and ending threads.

use std::ffi::CString;
use std::io;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use memmap2::MmapOptions;
use parking_lot::{Condvar, Mutex};
use rvm_abi::layout::FrameShape;

use super::stacks::{VmStack, on_vm_stack};
use super::{CURRENT, Status, Thread, native, safepoint};
use crate::base::config::config;
use crate::base::memory::pages;
use crate::objects::heap::Ref;
use crate::objects::jdk;

/// Native stack kept for what the VM and C libraries do below the last Java frame.
const NATIVE_RESERVE: usize = 256 << 10;
const SMALLEST_STACK: usize = 64 << 10;
/// An attached thread's stack counts up to this, or `-Xss` if that is more. The process's first thread may have no limit.
const LARGEST_ATTACHED_STACK: usize = 128 << 20;
/// What frames may use beyond the limit of the Java stack. Optimised code checks only the start of a frame, and may
/// call more that checks nothing, and grows when it is deoptimised.
const STACK_MARGIN: usize = 6 * FrameShape::HEADROOM;

pub static THREADS: Mutex<ThreadList> =
    Mutex::new(ThreadList { attached: Vec::new(), spare: Vec::new(), started: 0, peak: 0 });
static THREAD_ENDED: Condvar = Condvar::new();

pub struct ThreadList {
    pub attached: Vec<&'static Thread>,
    spare: Vec<&'static Thread>,
    pub started: u64,
    pub peak: usize,
}

/// The stacks of a thread for which `java` would reserve `requested` bytes. Untouched pages cost nothing.
#[derive(Clone, Copy)]
struct StackSizes {
    requested: usize,
    java: usize,
    native: usize,
}

impl StackSizes {
    fn for_request(requested: usize) -> Self {
        let requested = requested.clamp(SMALLEST_STACK, usize::MAX / 16);
        let java = 2 * requested;
        Self { requested, java, native: 6 * java + NATIVE_RESERVE }
    }

    /// Compiled frames are not checked against the native stack, but take at most twice their size there.
    fn unchecked_native(self) -> usize {
        2 * self.java + NATIVE_RESERVE
    }
}

impl Thread {
    /// Lists a new thread, which is safe until it resumes.
    fn register(sizes: StackSizes, object: Option<Ref>, daemon: bool) -> io::Result<&'static Self> {
        let stack = MmapOptions::new()
            .len(sizes.java + STACK_MARGIN + native::SIGNAL_STACK)
            .no_reserve_swap()
            .stack()
            .map_anon()?;
        let mut list = THREADS.lock();
        let thread = list.spare.pop().unwrap_or_else(|| Box::leak(Box::default()));
        let base = stack.as_ptr() as usize;
        thread.stack.replace(Some(stack));
        thread.stack_base.set(base);
        thread.stack_limit.set(base + sizes.java);
        thread.context.stack_limit.store(base + sizes.java, Relaxed);
        thread.context.frame.set(base);
        thread.set_object(object);
        thread.resize_lock_stack(0);
        thread.daemon.store(daemon, Relaxed);
        thread.forget_previous_thread();
        thread.safe.store(true, SeqCst);
        list.started += 1;
        thread.seed_identity_hashes(list.started as u32);
        list.attached.push(thread);
        list.peak = list.peak.max(list.attached.len());
        Ok(thread)
    }

    /// Clears what a reused record may still hold.
    fn forget_previous_thread(&self) {
        self.parker.take_permit();
        self.signal.take_permit();
        self.context.exception.set(0);
        self.set_blocked_on(None);
        self.frame_locks.borrow_mut().clear();
        self.defining.borrow_mut().clear();
        self.memory_fault.store(false, Relaxed);
        self.is_attaching.store(false, Relaxed);
        self.unsampled.store(0, Relaxed);
        self.times_blocked.store(0, Relaxed);
        self.times_waited.store(0, Relaxed);
        self.os_thread.store(0, Relaxed);
    }

    /// As on `java`, a thread's identity hashes are the same in each run.
    pub fn seed_identity_hashes(&self, stream: u32) {
        self.random.store(stream.wrapping_add(0x5bd1_e995).wrapping_mul(0x9e37_79b9) | 1, Relaxed);
    }

    /// Makes the main thread's hashes independent of how many the boot took, which the start-up cache changes.
    pub fn restart_identity_hashes(&self) {
        self.seed_identity_hashes(0);
    }

    /// Makes this the calling OS thread's record, and starts running.
    fn take_over(&'static self, native_stack_limit: usize) {
        CURRENT.set(Some(self));
        self.native_stack_limit.set(native_stack_limit);
        // SAFETY: `pthread_self` has no preconditions.
        self.os_thread.store(unsafe { libc::pthread_self() } as usize, Relaxed);
        self.resume_running();
    }

    fn spawn(&'static self, sizes: StackSizes, body: impl FnOnce(&'static Self) + Send + 'static) -> io::Result<()> {
        let mut run = move |native_stack_low: usize| {
            // SAFETY: `register` has mapped it, and unmapping it is the last thing that the thread does.
            unsafe { native::use_signal_stack(self.stack_limit.get() + STACK_MARGIN) };
            self.take_over(native_stack_low + sizes.unchecked_native());
            body(self);
        };
        // The system charges a thread's own stack in full, against the machine's memory and `ulimit -d`. Where that
        // matters, the thread's own stack is only as large as on `java`, and is refused only when it would be there.
        if pages::data_limit().is_none() {
            match native::spawn(sizes.native, run, |run| run(native::stack_bounds().start)) {
                Ok(()) => return Ok(()),
                Err((_, refused)) => run = refused,
            }
        }
        let stack = VmStack::map(sizes.native)?;
        let started = native::spawn(sizes.requested + NATIVE_RESERVE, (run, stack), |(run, stack)| {
            let low = stack.low();
            stack.install(native::stack_bounds());
            on_vm_stack(|| run(low));
            VmStack::uninstall();
        });
        started.map_err(|(error, _)| error)
    }

    /// Names the calling OS thread for `top`, `perf` and debuggers, unless C code started it. The kernel keeps 15 bytes.
    pub fn set_os_name(&self, name: &str) {
        if !self.jni.attached_by_c.get()
            && let Ok(name) = CString::new(name)
        {
            // SAFETY: the name is a C string.
            unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
        }
    }

    /// Ties a `java.lang.Thread` to this record, which makes it alive.
    pub fn bind_object(&self, object: Ref) {
        self.set_object(Some(object));
        object.set(&jdk::thread::EETOP, std::ptr::from_ref(self) as i64);
        object.set(&jdk::thread::STATUS, Status::Runnable as i32);
    }

    pub fn unbind_object(&self) {
        self.set_object(None);
    }

    /// Gives up the calling thread's record.
    pub fn retire(&'static self) {
        self.jni.locals.borrow_mut().clear(self);
        self.jni.attached_by_c.set(false);
        CURRENT.set(None);
        self.unregister();
    }

    fn unregister(&'static self) {
        let stack = self.stack.take();
        let mut list = THREADS.lock();
        self.retire_buffer();
        list.attached.retain(|thread| *thread != self);
        self.forget_requests();
        list.spare.push(self);
        drop((list, stack));
        THREAD_ENDED.notify_all();
        safepoint::RENDEZVOUS.announce_arrival();
    }
}

/// Runs `body` on a new thread, which is `object` if that is given.
pub fn spawn(
    stack_size: usize,
    object: Option<Ref>,
    daemon: bool,
    body: impl FnOnce(&'static Thread) + Send + 'static,
) -> io::Result<()> {
    let sizes = StackSizes::for_request(stack_size);
    let thread = Thread::register(sizes, object, daemon)?;
    if let Some(object) = object {
        thread.bind_object(object);
    }
    let started = thread.spawn(sizes, body);
    if started.is_err() {
        if let Some(object) = object {
            object.set(&jdk::thread::EETOP, 0);
            object.set(&jdk::thread::STATUS, 0);
        }
        thread.unregister();
    }
    started
}

/// Attaches the calling OS thread, which C code started. It is running, and has no `java.lang.Thread` yet. It may
/// call Java code only through [`on_vm_stack`], and must uninstall its [`VmStack`] once it has detached.
pub fn attach(daemon: bool) -> io::Result<&'static Thread> {
    let own_stack = native::stack_bounds();
    let largest = LARGEST_ATTACHED_STACK.max(config().stack_size);
    let sizes = StackSizes::for_request(own_stack.len().min(largest));
    let stack = VmStack::map(sizes.native)?;
    let thread = Thread::register(sizes, None, daemon)?;
    thread.jni.attached_by_c.set(true);
    // Whoever started the thread may have blocked them, and a blocked fault kills the process unheard.
    native::unblock(native::FAULTS);
    thread.take_over(stack.low() + sizes.unchecked_native());
    stack.install(own_stack);
    Ok(thread)
}

/// Blocks until `thread` is the last that is not a daemon.
pub fn wait_for_non_daemons(thread: &Thread) {
    let others_remain =
        |list: &mut ThreadList| list.attached.iter().any(|other| *other != thread && !other.daemon.load(Relaxed));
    thread.blocking(|| THREAD_ENDED.wait_while(&mut THREADS.lock(), others_remain));
}
