//! The two routines that move values between memory and the registers of the C calling convention.

use std::arch::naked_asm;

/// The integer registers by their numbers, the low halves of the first eight vector registers, and three addresses.
#[repr(C)]
pub struct Registers(pub [u64; 21]);

impl Registers {
    pub const FIRST_VECTOR: usize = 10;
    /// Those for integer arguments, in order.
    pub const WORDS: &[usize] =
        if cfg!(target_arch = "x86_64") { &[7, 6, 2, 1, 8, 9] } else { &[0, 1, 2, 3, 4, 5, 6, 7] };
    /// The one that tells a variadic function how many vector registers may hold arguments.
    pub const VECTOR_COUNT: Option<usize> = if cfg!(target_arch = "x86_64") { Some(0) } else { None };
    pub const FUNCTION: usize = 18;
    /// For a result that takes several registers.
    pub const RETURN_BUFFER: usize = 19;
    pub const ERRNO_BUFFER: usize = 20;
}

/// Calls the function with these registers and words on the stack, and stores the registers that may hold its result.
///
/// # Safety
/// The function must take such arguments. `words` must be even.
#[unsafe(naked)]
pub unsafe extern "C" fn call(registers: &mut Registers, stack: *const u64, words: usize) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rdi",
        "push rdi",
        "test rdx, rdx",
        "jz 3f",
        "2:",
        "push qword ptr [rsi + 8 * rdx - 8]",
        "dec rdx",
        "jnz 2b",
        "3:",
        "mov r11, rdi",
        "movq xmm0, [r11 + 80]",
        "movq xmm1, [r11 + 88]",
        "movq xmm2, [r11 + 96]",
        "movq xmm3, [r11 + 104]",
        "movq xmm4, [r11 + 112]",
        "movq xmm5, [r11 + 120]",
        "movq xmm6, [r11 + 128]",
        "movq xmm7, [r11 + 136]",
        "mov rax, [r11]",
        "mov rcx, [r11 + 8]",
        "mov rdx, [r11 + 16]",
        "mov rsi, [r11 + 48]",
        "mov rdi, [r11 + 56]",
        "mov r8, [r11 + 64]",
        "mov r9, [r11 + 72]",
        "call [r11 + 144]",
        "mov r11, [rbp - 8]",
        "mov [r11], rax",
        "mov [r11 + 16], rdx",
        "movq [r11 + 80], xmm0",
        "movq [r11 + 88], xmm1",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-32]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 32",
        ".cfi_offset x29, -32",
        ".cfi_offset x30, -24",
        "str x0, [x29, #16]",
        "add x1, x1, x2, lsl #3",
        "cbz x2, 3f",
        "2:",
        "ldp x3, x4, [x1, #-16]!",
        "stp x3, x4, [sp, #-16]!",
        "subs x2, x2, #2",
        "b.ne 2b",
        "3:",
        "mov x9, x0",
        "ldp d0, d1, [x9, #80]",
        "ldp d2, d3, [x9, #96]",
        "ldp d4, d5, [x9, #112]",
        "ldp d6, d7, [x9, #128]",
        "ldp x0, x1, [x9]",
        "ldp x2, x3, [x9, #16]",
        "ldp x4, x5, [x9, #32]",
        "ldp x6, x7, [x9, #48]",
        "ldr x8, [x9, #64]",
        "ldr x9, [x9, #144]",
        "blr x9",
        "ldr x9, [x29, #16]",
        "stp x0, x1, [x9]",
        "stp d0, d1, [x9, #80]",
        "stp d2, d3, [x9, #96]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #32",
        ".cfi_def_cfa sp, 0",
        "ret",
        ".cfi_endproc",
    );
}

/// Where each thunk goes, with its upcall in `r10` or `x17`. Passes that, the registers and the address of the arguments
/// on the stack to `upcalls::dispatch`, and returns whatever that leaves in the registers.
#[unsafe(naked)]
pub unsafe extern "C" fn receive() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "sub rsp, 168",
        ".cfi_def_cfa_offset 176",
        "mov [rsp], rax", "mov [rsp + 8], rcx", "mov [rsp + 16], rdx", "mov [rsp + 48], rsi",
        "mov [rsp + 56], rdi", "mov [rsp + 64], r8", "mov [rsp + 72], r9",
        "movq [rsp + 80], xmm0", "movq [rsp + 88], xmm1", "movq [rsp + 96], xmm2", "movq [rsp + 104], xmm3",
        "movq [rsp + 112], xmm4", "movq [rsp + 120], xmm5", "movq [rsp + 128], xmm6", "movq [rsp + 136], xmm7",
        "mov rdi, r10",
        "mov rsi, rsp",
        "lea rdx, [rsp + 176]",
        "call {dispatch}",
        "mov rax, [rsp]", "mov rdx, [rsp + 16]", "movq xmm0, [rsp + 80]", "movq xmm1, [rsp + 88]",
        "add rsp, 168",
        ".cfi_def_cfa_offset 8",
        "ret",
        ".cfi_endproc",
        dispatch = sym super::upcalls::dispatch,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-192]!",
        ".cfi_def_cfa_offset 192",
        ".cfi_offset x29, -192",
        ".cfi_offset x30, -184",
        "mov x29, sp",
        "stp x0, x1, [sp, #16]", "stp x2, x3, [sp, #32]", "stp x4, x5, [sp, #48]", "stp x6, x7, [sp, #64]",
        "str x8, [sp, #80]",
        "stp d0, d1, [sp, #96]", "stp d2, d3, [sp, #112]", "stp d4, d5, [sp, #128]", "stp d6, d7, [sp, #144]",
        "mov x0, x17",
        "add x1, sp, #16",
        "add x2, sp, #192",
        "bl {dispatch}",
        "ldp x0, x1, [sp, #16]", "ldp d0, d1, [sp, #96]", "ldp d2, d3, [sp, #112]",
        "ldp x29, x30, [sp], #192",
        ".cfi_def_cfa_offset 0",
        "ret",
        ".cfi_endproc",
        dispatch = sym super::upcalls::dispatch,
    );
}
