//! A second native stack, for a thread whose own is too small for the VM.
//!
//! The VM needs many times the native stack that `java` does (see `lifecycle`). A thread that C code started
//! does not have that much, and the system may refuse it for a thread of ours. Such a thread runs the VM and Java code
//! on a [`VmStack`], and goes back to its own stack to call C, as libraries check that they run within its bounds.

use std::arch::naked_asm;
use std::cell::Cell;
use std::io;
use std::ops::Range;

use crate::base::memory::pages::{self, GRANULE};

/// What a C function may count on, if the thread's stack is not tiny. `java` keeps about as much.
const C_RESERVE: usize = 96 << 10;

/// A mapping whose lowest pages are a guard.
pub struct VmStack(Range<usize>);

struct Stacks {
    vm_stack: Cell<Range<usize>>,
    on_vm_stack: Cell<bool>,
    on_os_stack: Cell<bool>,
    /// The stack pointer of the stack that is not in use.
    other_pointer: Cell<usize>,
    /// The part of the thread's own stack in which no C function may start.
    c_reserve: Cell<(usize, usize)>,
}

thread_local! {
    /// Both flags are false on a thread that has one stack.
    static STACKS: Stacks = const {
        Stacks {
            vm_stack: Cell::new(0..0),
            on_vm_stack: Cell::new(false),
            on_os_stack: Cell::new(false),
            other_pointer: Cell::new(0),
            c_reserve: Cell::new((0, 0)),
        }
    };
}

impl VmStack {
    pub fn map(size: usize) -> io::Result<Self> {
        pages::map_stack(size.next_multiple_of(GRANULE)).map(Self)
    }

    /// The lowest usable address.
    pub fn low(&self) -> usize {
        self.0.start + GRANULE
    }

    /// Gives the stack to the calling thread until [`VmStack::uninstall`]. `own` is the thread's own stack.
    pub fn install(self, own: Range<usize>) {
        STACKS.with(|stacks| {
            stacks.vm_stack.set(self.0.clone());
            stacks.other_pointer.set(self.0.end);
            stacks.c_reserve.set((own.start, own.start + C_RESERVE.min(own.len() / 4)));
            stacks.on_os_stack.set(true);
        });
        std::mem::forget(self);
    }

    /// Frees the calling thread's VM stack, unless it has none or has frames there.
    pub fn uninstall() {
        STACKS.with(|stacks| {
            let stack = stacks.vm_stack.take();
            if stacks.on_os_stack.get() && stacks.other_pointer.get() == stack.end {
                stacks.on_os_stack.set(false);
                drop(Self(stack));
            } else {
                stacks.vm_stack.set(stack);
            }
        });
    }
}

impl Drop for VmStack {
    fn drop(&mut self) {
        // SAFETY: `map` made the mapping, and an installed stack is dropped only when no frame is on it.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}

/// Runs `action` where it may call Java code.
#[inline]
pub fn on_vm_stack<R>(action: impl FnOnce() -> R) -> R {
    if STACKS.with(|stacks| stacks.on_os_stack.get()) { on_other_stack(action) } else { action() }
}

/// Runs `action` on the thread's own stack.
#[inline]
pub fn on_os_stack<R>(action: impl FnOnce() -> R) -> R {
    if STACKS.with(|stacks| stacks.on_vm_stack.get()) { on_other_stack(action) } else { action() }
}

/// Whether [`on_os_stack`] would have to switch.
#[inline]
pub fn is_on_vm_stack() -> bool {
    STACKS.with(|stacks| stacks.on_vm_stack.get())
}

/// Whether a C function that [`on_os_stack`] calls would have room to run.
#[inline]
pub fn has_room_for_c() -> bool {
    STACKS.with(|stacks| {
        let (low, high) = stacks.c_reserve.get();
        !stacks.on_vm_stack.get() || !(low..high).contains(&stacks.other_pointer.get())
    })
}

#[cold]
#[inline(never)]
fn on_other_stack<R>(action: impl FnOnce() -> R) -> R {
    let (mut action, mut result) = (Some(action), None);
    switch(&mut || result = action.take().map(|action| action()));
    result.expect("the action has run")
}

fn switch(mut action: &mut dyn FnMut()) {
    extern "C" fn run(action: *mut &mut dyn FnMut()) {
        // SAFETY: `switch` passes its own argument, which outlives the call.
        unsafe { (*action)() }
    }
    STACKS.with(|stacks| {
        let other_pointer = stacks.other_pointer.get();
        stacks.on_vm_stack.swap(&stacks.on_os_stack);
        // SAFETY: the pointer is the end of an unused stack, or is where the switch away from that stack left it.
        // Nothing below it is in use, and it is aligned.
        unsafe {
            call_on_stack((&raw mut action).cast(), run as *const (), other_pointer, stacks.other_pointer.as_ptr())
        };
        stacks.on_vm_stack.swap(&stacks.on_os_stack);
        stacks.other_pointer.set(other_pointer);
    });
}

/// Stores the stack pointer in `saved`, and calls `function(argument)` with `pointer` in its place.
#[unsafe(naked)]
unsafe extern "C" fn call_on_stack(argument: *mut (), function: *const (), pointer: usize, saved: *mut usize) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov [rcx], rsp",
        "mov rsp, rdx",
        "call rsi",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 16",
        ".cfi_offset x29, -16",
        ".cfi_offset x30, -8",
        "str x29, [x3]",
        "mov sp, x2",
        "blr x1",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        ".cfi_def_cfa sp, 0",
        "ret",
        ".cfi_endproc",
    );
}
