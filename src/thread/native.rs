//! Starting an OS thread.
//!
//! `std::thread` has the new thread map a stack for signal handlers, and aborts the process if it cannot. Here that
//! stack is part of the Java stack's mapping, so every failure comes back to the caller.

use std::ffi::c_void;
use std::io;
use std::mem::MaybeUninit;

/// For the report of a crash, which may be an overflow of the stack proper.
pub const SIGNAL_STACK: usize = 64 << 10;

/// Runs `body` on a detached thread.
pub fn spawn<F: FnOnce() + Send + 'static>(stack_size: usize, body: F) -> io::Result<()> {
    let body = Box::into_raw(Box::new(body));
    // SAFETY: the attributes are initialised by the first call and destroyed by the last. The box belongs to the new
    // thread if there is one, and is freed here otherwise.
    unsafe {
        let (mut attributes, mut thread) = std::mem::zeroed();
        libc::pthread_attr_init(&raw mut attributes);
        libc::pthread_attr_setdetachstate(&raw mut attributes, libc::PTHREAD_CREATE_DETACHED);
        libc::pthread_attr_setstacksize(&raw mut attributes, stack_size);
        let error = libc::pthread_create(&raw mut thread, &raw const attributes, start::<F>, body.cast());
        libc::pthread_attr_destroy(&raw mut attributes);
        if error != 0 {
            drop(Box::from_raw(body));
            return Err(io::Error::from_raw_os_error(error));
        }
    }
    Ok(())
}

extern "C" fn start<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` passes a box of this type.
    let body = unsafe { Box::from_raw(body.cast::<F>()) };
    body();
    std::ptr::null_mut()
}

/// # Safety
/// The [`SIGNAL_STACK`] bytes at `address` must be kept for this while the calling thread can fault.
pub unsafe fn use_signal_stack(address: usize) {
    let stack = libc::stack_t { ss_sp: address as *mut c_void, ss_flags: 0, ss_size: SIGNAL_STACK };
    // SAFETY: the caller vouches for the range.
    unsafe { libc::sigaltstack(&raw const stack, std::ptr::null_mut()) };
}

/// The lowest address and the size of the calling thread's stack.
pub fn stack_bounds() -> (usize, usize) {
    let (mut low, mut size, mut attributes) = (std::ptr::null_mut(), 0, MaybeUninit::zeroed());
    // SAFETY: the attributes are initialised by the first call and destroyed by the last.
    unsafe {
        libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut low, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    (low as usize, size)
}
