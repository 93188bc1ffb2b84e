//! Starting an OS thread.
//!
//! `std::thread` has the new thread map a stack for signal handlers, and aborts the process if it cannot. Here that
//! stack is part of the Java stack's mapping, so every failure comes back to the caller.

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;

/// For the report of a crash, which may be an overflow of the stack proper.
pub const SIGNAL_STACK: usize = 64 << 10;

/// Runs `body(state)` on a detached thread, or hands the state back with the error.
pub fn spawn<T, F>(stack_size: usize, state: T, body: F) -> Result<(), (io::Error, T)>
where
    T: Send + 'static,
    F: FnOnce(T) + Send + 'static,
{
    let task = Box::into_raw(Box::new((state, body)));
    // SAFETY: the attributes are initialised by the first call and destroyed by the last. The box belongs to the new
    // thread if there is one, and is taken back otherwise.
    unsafe {
        let (mut attributes, mut thread) = std::mem::zeroed();
        libc::pthread_attr_init(&raw mut attributes);
        libc::pthread_attr_setdetachstate(&raw mut attributes, libc::PTHREAD_CREATE_DETACHED);
        libc::pthread_attr_setstacksize(&raw mut attributes, stack_size);
        let error = libc::pthread_create(&raw mut thread, &raw const attributes, start::<T, F>, task.cast());
        libc::pthread_attr_destroy(&raw mut attributes);
        if error != 0 {
            let (state, _) = *Box::from_raw(task);
            return Err((io::Error::from_raw_os_error(error), state));
        }
    }
    Ok(())
}

extern "C" fn start<T, F: FnOnce(T)>(task: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` passes a box of this type.
    let (state, body) = *unsafe { Box::from_raw(task.cast::<(T, F)>()) };
    body(state);
    std::ptr::null_mut()
}

/// # Safety
/// The [`SIGNAL_STACK`] bytes at `address` must be kept for this while the calling thread can fault.
pub unsafe fn use_signal_stack(address: usize) {
    let stack = libc::stack_t { ss_sp: address as *mut c_void, ss_flags: 0, ss_size: SIGNAL_STACK };
    // SAFETY: the caller vouches for the range.
    unsafe { libc::sigaltstack(&raw const stack, std::ptr::null_mut()) };
}

/// The calling thread's stack.
pub fn stack_bounds() -> Range<usize> {
    let (mut low, mut size, mut attributes) = (std::ptr::null_mut(), 0, MaybeUninit::zeroed());
    // SAFETY: the attributes are initialised by the first call and destroyed by the last.
    unsafe {
        libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut low, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    low as usize..low as usize + size
}

pub const FAULTS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

pub fn unblock(signals: impl IntoIterator<Item = c_int>) {
    let mut set = MaybeUninit::uninit();
    // SAFETY: the first call initialises the set.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, set.as_ptr(), std::ptr::null_mut());
    }
}
