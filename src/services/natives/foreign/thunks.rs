//! A C function's address for each upcall.
//!
//! Thunks come in blocks. All have the same code, which reads two words that lie a fixed distance further on, so a block
//! is written once, before it becomes executable. Blocks are kept for further thunks.

use std::arch::naked_asm;

use memmap2::MmapMut;
use parking_lot::Mutex;

use super::registers;
use crate::base::memory::pages::GRANULE;

const THUNK_SIZE: usize = 16;

static THUNKS: Mutex<Thunks> = Mutex::new(Thunks { blocks: Vec::new(), free: Vec::new() });

struct Thunks {
    /// Each is a granule of code and one of data.
    blocks: Vec<MmapMut>,
    free: Vec<usize>,
}

/// Only ever copied.
#[unsafe(naked)]
unsafe extern "C" fn pattern() {
    // The displacements count from the ends of instructions of seven and six bytes.
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov r10, [rip + {data} - 7]", "jmp [rip + {data} + 8 - 13]", "int3", "int3", "int3", data = const GRANULE);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("ldr x17, #{data}", "ldr x16, #{data} + 4", "br x16", "brk #0", data = const GRANULE);
}

/// The thunk's argument, which is zero while it is free, and where it goes.
fn data_of(thunk: usize) -> *mut [usize; 2] {
    (thunk + GRANULE) as *mut [usize; 2]
}

impl Thunks {
    fn grow(&mut self) -> Option<()> {
        let mut block = MmapMut::map_anon(2 * GRANULE).ok()?;
        // SAFETY: the routine is that long.
        let code = unsafe { (pattern as *const [u8; THUNK_SIZE]).read() };
        for thunk in block[..GRANULE].chunks_exact_mut(THUNK_SIZE) {
            thunk.copy_from_slice(&code);
        }
        // SAFETY: that half of the block is never written again. The kernel brings the instruction cache up to date.
        if unsafe { libc::mprotect(block.as_mut_ptr().cast(), GRANULE, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            return None;
        }
        let start = block.as_ptr() as usize;
        self.free.extend((start..start + GRANULE).step_by(THUNK_SIZE).rev());
        self.blocks.push(block);
        Some(())
    }
}

/// A function that goes to [`registers::receive`] with `argument`, which is not zero. `None` if memory is short.
pub fn allocate(argument: usize) -> Option<usize> {
    let mut thunks = THUNKS.lock();
    if thunks.free.is_empty() {
        thunks.grow()?;
    }
    let thunk = thunks.free.pop()?;
    // SAFETY: it is a thunk, and nothing calls it yet.
    unsafe { data_of(thunk).write([argument, registers::receive as *const () as usize]) };
    Some(thunk)
}

/// Returns its argument, or `None` if this is not a thunk in use.
pub fn free(thunk: usize) -> Option<usize> {
    let mut thunks = THUNKS.lock();
    let is_in = |block: &MmapMut| thunk.wrapping_sub(block.as_ptr() as usize) < GRANULE;
    if !thunk.is_multiple_of(THUNK_SIZE) || !thunks.blocks.iter().any(is_in) {
        return None;
    }
    // SAFETY: it is a thunk.
    let [argument, _] = unsafe { data_of(thunk).replace([0; 2]) };
    if argument == 0 {
        return None;
    }
    thunks.free.push(thunk);
    Some(argument)
}
