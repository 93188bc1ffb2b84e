//! Starting, attaching and ending threads.

use std::io;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use memmap2::MmapOptions;
use parking_lot::{Condvar, Mutex};
use rvm_jit::layout::FrameShape;

use super::{CURRENT, Status, Thread, native, safepoint};
use crate::heap::Ref;
use crate::runtime::Throws;
use crate::{cache, jdk, vm};

/// Native stack kept for what the VM and C libraries do below the last Java frame.
const NATIVE_RESERVE: usize = 256 << 10;
const SMALLEST_STACK: usize = 64 << 10;
/// What frames may use beyond the limit of the Java stack.
const STACK_MARGIN: usize = 2 * FrameShape::HEADROOM;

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
    java: usize,
    native: usize,
}

impl StackSizes {
    fn for_request(requested: usize) -> Self {
        let java = 2 * requested.clamp(SMALLEST_STACK, usize::MAX / 16);
        Self { java, native: 6 * java + NATIVE_RESERVE }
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
        thread.context.thread_object.set(object.map_or(0, Ref::address));
        thread.resize_lock_stack(0);
        thread.daemon.store(daemon, Relaxed);
        thread.memory_fault.store(false, Relaxed);
        thread.times_blocked.store(0, Relaxed);
        thread.times_waited.store(0, Relaxed);
        thread.os_thread.store(0, Relaxed);
        thread.safe.store(true, SeqCst);
        list.started += 1;
        thread.random.store(vm::random_seed().wrapping_add(list.started as u32).wrapping_mul(0x9e37_79b9) | 1, Relaxed);
        list.attached.push(thread);
        list.peak = list.peak.max(list.attached.len());
        Ok(thread)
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
        let run = move || {
            // SAFETY: `register` has mapped it, and unmapping it is the last thing that the thread does.
            unsafe { native::use_signal_stack(self.stack_limit.get() + STACK_MARGIN) };
            self.take_over(native::stack_bounds().0 + sizes.unchecked_native());
            body(self);
        };
        native::spawn(sizes.native, run)
    }

    /// Ties a `java.lang.Thread` to this record, which makes it alive.
    pub fn adopt(&self, object: Ref) {
        self.context.thread_object.set(object.address());
        object.set(&jdk::thread::EETOP, std::ptr::from_ref(self) as i64);
        object.set(&jdk::thread::STATUS, Status::Runnable as i32);
    }

    /// Gives an attached thread its `java.lang.Thread`, whose constructor expects to find it already current.
    pub fn create_object(&self, group: Ref, name: &str) -> Throws<()> {
        let group = self.root(group);
        let name = self.root(self.new_string(name)?);
        let object = self.root(self.new_instance(jdk::THREAD.initialized(self)?)?);
        object.set(&jdk::thread::PRIORITY, jdk::thread::NORMAL_PRIORITY);
        self.adopt(*object);
        jdk::thread::NEW.call(self, &[(*object).into(), (*group).into(), (*name).into()])?;
        object.set(&jdk::thread::DAEMON, self.daemon.load(Relaxed));
        Ok(())
    }

    /// Ends the thread as Java sees it: reports an uncaught exception, and wakes those who joined it.
    pub fn finish(&self) {
        let uncaught = self.take_exception();
        let Some(object) = self.object().map(|object| self.root(object)) else { return };
        if let Some(exception) = uncaught
            && jdk::thread::DISPATCH_UNCAUGHT.call(self, &[(*object).into(), exception.into()]).is_err()
            && let Some(second) = self.take_exception()
        {
            let name = object.get(&jdk::thread::NAME).map(Ref::to_text).unwrap_or_default();
            eprintln!("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{name}\"", second.class());
        }
        // Nothing can be done about a failure here, and `java` ignores one too.
        _ = jdk::thread::EXIT.call(self, &[(*object).into()]);
        self.take_exception();
        self.release_all_locks();
        _ = self.synchronized(*object, || {
            object.set(&jdk::thread::STATUS, Status::Terminated as i32);
            object.set(&jdk::thread::EETOP, 0);
            self.notify(*object, true)
        });
        self.context.thread_object.set(0);
    }

    /// Finishes the calling thread and gives up its record.
    pub fn detach(&'static self) {
        self.finish();
        self.jni.reset(self);
        CURRENT.set(None);
        self.unregister();
    }

    fn unregister(&'static self) {
        self.context.allocation_top.set(0);
        self.context.allocation_end.set(0);
        self.buffer_size.set(0);
        let stack = self.stack.take();
        let mut list = THREADS.lock();
        list.attached.retain(|thread| *thread != self);
        list.spare.push(self);
        drop((list, stack));
        THREAD_ENDED.notify_all();
        safepoint::announce_arrival();
    }
}

/// Runs `body` on a new thread that has no `java.lang.Thread` yet.
pub fn spawn_main(body: impl FnOnce(&'static Thread) + Send + 'static) -> io::Result<()> {
    let sizes = StackSizes::for_request(vm::config().stack_size);
    Thread::register(sizes, None, false)?.spawn(sizes, body)
}

/// `Thread.start`.
pub fn start(parent: &Thread, object: Ref) -> Throws<()> {
    if cache::is_building() {
        cache::postpone_thread(object);
        return Ok(());
    }
    let requested = usize::try_from(object.get(&jdk::thread::STACK_SIZE)).ok().filter(|&size| size > 0);
    let sizes = StackSizes::for_request(requested.unwrap_or(vm::config().stack_size));
    let started = Thread::register(sizes, Some(object), object.get(&jdk::thread::DAEMON)).and_then(|thread| {
        thread.adopt(object);
        thread.spawn(sizes, run).inspect_err(|_| {
            object.set(&jdk::thread::EETOP, 0);
            object.set(&jdk::thread::STATUS, 0);
            thread.unregister();
        })
    });
    started.map_err(|_| {
        parent.throw_out_of_memory(
            "unable to create native thread: possibly out of memory or process/resource limits reached",
        )
    })
}

fn run(thread: &'static Thread) {
    if let Some(object) = thread.object() {
        // An exception stays pending, for `detach` to report.
        _ = jdk::thread::RUN.call(thread, &[object.into()]);
    }
    thread.detach();
}

/// Attaches the calling OS thread, which C code started. It is running, and has no `java.lang.Thread` yet.
pub fn attach(daemon: bool) -> io::Result<&'static Thread> {
    let (low, size) = native::stack_bounds();
    let java = (size / 8).min(2 * vm::config().stack_size);
    let thread = Thread::register(StackSizes { java, native: size }, None, daemon)?;
    thread.take_over(low + 2 * java + NATIVE_RESERVE.min(size / 4));
    Ok(thread)
}

/// Blocks until `thread` is the last that is not a daemon.
pub fn wait_for_non_daemons(thread: &Thread) {
    let others_remain =
        |list: &mut ThreadList| list.attached.iter().any(|other| *other != thread && !other.daemon.load(Relaxed));
    thread.blocking(|| THREAD_ENDED.wait_while(&mut THREADS.lock(), others_remain));
}
