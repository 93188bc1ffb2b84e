//! Leaving any number of native frames at once, as `longjmp` does.

use std::arch::naked_asm;
use std::cell::Cell;

/// Runs `action`, unless that passes what it finds in `exit` to [`throw`].
pub fn catch<R, F: FnOnce() -> R>(exit: &Cell<usize>, action: F) -> Option<R> {
    extern "C" fn run<R, F: FnOnce() -> R>(state: *mut (Option<F>, Option<R>)) {
        // SAFETY: `catch` passes its own state, which outlives the call.
        let (action, result) = unsafe { &mut *state };
        *result = action.take().map(|action| action());
    }
    let mut state = (Some(action), None);
    // SAFETY: the function takes such an argument.
    unsafe { call_saving_registers((&raw mut state).cast(), run::<R, F> as *const (), exit.as_ptr()) };
    state.1
}

/// Pushes the registers that a C function preserves, stores the stack pointer in `exit`, and calls `function(argument)`.
#[unsafe(naked)]
unsafe extern "C" fn call_saving_registers(argument: *mut (), function: *const (), exit: *mut usize) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "push rbp", "push rbx", "push r12", "push r13", "push r14", "push r15",
        "sub rsp, 8",
        "mov [rdx], rsp",
        "call rsi",
        "mov rdi, rsp",
        "jmp {throw}",
        throw = sym throw,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "stp x29, x30, [sp, #-160]!",
        "stp x19, x20, [sp, #16]", "stp x21, x22, [sp, #32]", "stp x23, x24, [sp, #48]",
        "stp x25, x26, [sp, #64]", "stp x27, x28, [sp, #80]",
        "stp d8, d9, [sp, #96]", "stp d10, d11, [sp, #112]", "stp d12, d13, [sp, #128]", "stp d14, d15, [sp, #144]",
        "mov x29, sp",
        "str x29, [x2]",
        "blr x1",
        "mov x0, sp",
        "b {throw}",
        throw = sym throw,
    );
}

/// Returns from the call of [`call_saving_registers`] that stored `exit`.
///
/// # Safety
/// That call must be under way on this thread, and no frame since may have anything left to drop.
#[unsafe(naked)]
pub unsafe extern "C" fn throw(exit: usize) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("lea rsp, [rdi + 8]", "pop r15", "pop r14", "pop r13", "pop r12", "pop rbx", "pop rbp", "ret");
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "mov sp, x0",
        "ldp x19, x20, [sp, #16]",
        "ldp x21, x22, [sp, #32]",
        "ldp x23, x24, [sp, #48]",
        "ldp x25, x26, [sp, #64]",
        "ldp x27, x28, [sp, #80]",
        "ldp d8, d9, [sp, #96]",
        "ldp d10, d11, [sp, #112]",
        "ldp d12, d13, [sp, #128]",
        "ldp d14, d15, [sp, #144]",
        "ldp x29, x30, [sp], #160",
        "ret",
    );
}
