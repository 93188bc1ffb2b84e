//! The report that a fault or a panic prints: where it happened, and the Java stack.
//!
//! Nothing can be trusted by then, so each line is written as soon as it is known, a second fault kills the
//! process at once, and so does an alarm if the report gets stuck on a lock.

use std::ffi::{CStr, c_int};
use std::io::{Write, stderr};
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::map;
use rvm_jit::Interrupted;

use super::{NAMES, mapped_files, swap_handler};
use crate::execution::runtime::backtrace::Location;
use crate::execution::tiering;
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::thread::{FAULTS, Thread};

const MAX_FRAMES: usize = 100;
const SECONDS_TO_REPORT: u32 = 5;

macro_rules! say {
    ($($text:tt)*) => { _ = writeln!(stderr(), $($text)*) };
}

pub fn report_crashes() {
    for signal in FAULTS {
        // The alternate signal stack is too small for recovering from a bus error.
        let stack = if signal == libc::SIGBUS { 0 } else { libc::SA_ONSTACK };
        let sa_sigaction = fault as *const () as usize;
        let sa_flags = libc::SA_SIGINFO | stack;
        // SAFETY: all zeroes is a valid action, and the handler has the signature that `SA_SIGINFO` calls for.
        unsafe {
            let action = libc::sigaction { sa_sigaction, sa_flags, ..std::mem::zeroed() };
            libc::sigaction(signal, &raw const action, std::ptr::null_mut());
        }
    }
    let describe_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        describe_panic(panic);
        if let Some(thread) = Thread::current() {
            die(Some(thread));
        }
    }));
}

extern "C" fn fault(signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    // SAFETY: only the kernel calls this handler.
    if unsafe { mapped_files::recover(info, context) } {
        return;
    }
    set_deadline();
    // SAFETY: these signals carry an address.
    say!("\nrvm: fatal SIG{} at address {:p}", NAMES[signal as usize - 1], unsafe { info.si_addr() });
    let Interrupted { address, frame } = Interrupted::of(context);
    let thread = Thread::current();
    if !map::CODE.contains(&address) {
        describe_native_code(address);
    } else if let Some(method) = tiering::method_at(address) {
        say!("in the compiled code of {method}, at {address:#x}");
        // Compiled code fills in its frame only when it calls, so the stack is shown from its caller.
        let caller = frame.wrapping_sub(method.header.frame_size.load(Relaxed) as usize);
        if let Some(thread) = thread {
            // SAFETY: the process is ending, and only the report reads the frames.
            unsafe { thread.context() }.frame.set(caller);
        }
    } else {
        say!("in a stub, at {address:#x}");
    }
    die(thread)
}

fn set_deadline() {
    swap_handler(libc::SIGALRM, Some(libc::SIG_DFL));
    // SAFETY: setting an alarm has no preconditions.
    unsafe { libc::alarm(SECONDS_TO_REPORT) };
}

fn describe_native_code(address: usize) {
    // SAFETY: `dladdr` takes any address, and gives null or a C string for each name.
    let (file, symbol, base) = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address as *const _, &raw mut found);
        let text = |name: *const libc::c_char| (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy());
        (text(found.dli_fname), text(found.dli_sname), found.dli_fbase as usize)
    };
    let file = file.unwrap_or("no library".into());
    say!("in {} ({file}+{:#x})", symbol.unwrap_or("native code".into()), address - base);
}

/// Prints the thread's stack, and aborts.
pub fn die(thread: Option<&Thread>) -> ! {
    set_deadline();
    if let Some(thread) = thread {
        let name = thread.object().and_then(|object| object.get(&jdk::thread::NAME)).map(Ref::to_text);
        say!("Java stack of thread \"{}\":", name.unwrap_or_default());
        let is_sound =
            |frame: &crate::objects::thread::Frame| map::METADATA.contains(&(frame.method.address() as usize));
        for frame in thread.frames().take_while(is_sound).take(MAX_FRAMES) {
            let tier = if frame.method.runs_natively() || frame.is_interpreted() { "" } else { ", compiled" };
            say!("\tat {}{tier}", Location { method: frame.method, bci: frame.bci() });
        }
    }
    crate::execution::runtime::failures::abort()
}
