//! The entries of a trace's stack: objects that have been reached, and whose references have not been followed.

use std::ops::Range;

use rvm_abi::layout::object::{ARRAY_ELEMENTS, REFERENCE_SHIFT};
use rvm_classfile::FieldType;

use crate::objects::heap::Ref;
use crate::objects::metadata::Shape;

/// A longer array is scanned in parts, so that threads can share it, stacks stay short and marking can stop at any time.
const LONGEST_PART: usize = 512;
/// A worker attends to the others after scanning this many.
pub const BETWEEN_CHECKS: usize = 64;

/// An object that the collector has noted. Unlike a `Ref`, it may pass between threads, and outlast a pause if it is old.
#[derive(Clone, Copy, Default)]
pub struct Noted(u32);

impl Noted {
    #[inline(always)]
    pub fn new(object: Ref) -> Self {
        Self((object.address() >> REFERENCE_SHIFT) as u32)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        (self.0 as usize) << REFERENCE_SHIFT
    }

    #[inline(always)]
    pub fn get(self) -> Ref {
        // SAFETY: the collector drops its notes of an object before it moves or frees it.
        unsafe { Ref::at(self.address()) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Grey {
    pub object: Noted,
    /// Zero for an object's first visit. Otherwise 1 is the whole object, and part `n` has the halves `2n` and `2n + 1`.
    part: u32,
}

impl Grey {
    #[inline(always)]
    pub fn new(object: Ref) -> Self {
        Self { object: Noted::new(object), part: 0 }
    }

    pub fn again(object: Ref) -> Self {
        Self { object: Noted::new(object), part: 1 }
    }

    #[inline(always)]
    pub fn is_first_visit(self) -> bool {
        self.part == 0
    }

    /// The addresses to scan now. The rest of a long array goes back on the stack.
    #[inline(always)]
    pub fn window(self, stack: &mut Vec<Self>) -> Range<usize> {
        let object = self.object.get();
        if object.class().shape == Shape::Array(FieldType::Reference) && object.length() > LONGEST_PART {
            self.split(object.length(), stack)
        } else {
            0..usize::MAX
        }
    }

    #[inline(never)]
    fn split(self, length: usize, stack: &mut Vec<Self>) -> Range<usize> {
        let mut part = self.part.max(1);
        while length >> part.ilog2() > LONGEST_PART {
            stack.push(Self { part: 2 * part + 1, ..self });
            part *= 2;
        }
        let depth = part.ilog2();
        let index = part as usize - (1 << depth);
        let address =
            |index: usize| self.object.address() + ARRAY_ELEMENTS + ((length * index) >> depth) * size_of::<u32>();
        address(index)..address(index + 1)
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and changes nothing.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
