//! Surviving an access to a mapped file beyond its end, which another process can cut short at any time.
//!
//! As on HotSpot, the instruction is skipped, and the thread throws an `InternalError` a little later: at its next call.

use rvm_jit::Interrupted;

use crate::execution::loading::image::image;
use crate::objects::thread::Thread;

/// Returns whether the fault was such an access, by Java code or by the VM on its behalf.
pub fn recover(info: &libc::siginfo_t, context: &mut libc::ucontext_t) -> bool {
    // SAFETY: a bus error carries an address.
    let is_the_programs = || !image().bytes.as_ptr_range().contains(&unsafe { info.si_addr() }.cast_const().cast());
    let is_past_the_end = (info.si_signo, info.si_code) == (libc::SIGBUS, libc::BUS_ADRERR);
    let Some(thread) = Thread::current().filter(|thread| is_past_the_end && !thread.is_safe() && is_the_programs())
    else {
        return false;
    };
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
