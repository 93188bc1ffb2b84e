//! Surviving an access to a mapped file beyond its end, which another process can cut short at any time.
//!
//! As on HotSpot, the instruction is skipped, and the thread throws an `InternalError` a little later: at its next call.

use rvm_jit::Interrupted;

use crate::execution::loading::image::image;
use crate::objects::thread::Thread;

/// Returns whether the fault was such an access, by Java code or by the VM on its behalf.
///
/// # Safety
/// The arguments must be those that the kernel passed to the running signal handler.
pub unsafe fn recover(info: &libc::siginfo_t, context: &mut libc::ucontext_t) -> bool {
    let Some(thread) = Thread::current() else { return false };
    let is_past_the_end = info.si_signo == libc::SIGBUS && info.si_code == libc::BUS_ADRERR;
    if !is_past_the_end || thread.is_safe() {
        return false;
    }
    // SAFETY: a bus error carries an address.
    let accessed = unsafe { info.si_addr() }.cast_const().cast();
    // The VM cannot run on without the JDK's module image.
    if image().bytes.as_ptr_range().contains(&accessed) {
        return false;
    }
    let address = Interrupted::of(context).address;
    // SAFETY: the thread was running the instruction there.
    Interrupted::resume_at(context, address + unsafe { instruction_length(address) });
    thread.note_memory_fault();
    true
}

/// # Safety
/// `address` must be that of an instruction.
#[cfg(target_arch = "x86_64")]
unsafe fn instruction_length(address: usize) -> usize {
    use iced_x86::{Decoder, DecoderOptions};
    const LONGEST: usize = 15;
    // SAFETY: the decoder reads no further than the instruction goes.
    Decoder::new(64, unsafe { std::slice::from_raw_parts(address as *const u8, LONGEST) }, DecoderOptions::NONE)
        .decode()
        .len()
}

#[cfg(target_arch = "aarch64")]
unsafe fn instruction_length(_address: usize) -> usize {
    size_of::<u32>()
}
