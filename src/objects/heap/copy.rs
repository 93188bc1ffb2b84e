//! Copying memory that other threads may be reading or writing, without tearing an element (JLS §17.6, §17.7).
//!
//! `memmove` may split its work at any byte. Here every access starts and ends between elements, and the processor
//! splits a vector access only at aligned addresses, which are between elements too. The vector accesses are written
//! in assembly so that the compiler cannot turn the loops back into `memmove`.

use std::arch::asm;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64};

use arch::Narrow;
use rvm_abi::layout::object::{ARRAY_ELEMENTS, REFERENCE_SHIFT};
use rvm_classfile::FieldType;

use super::{Place, Ref, cards};

/// From about here glibc uses `rep movsb`. On some CPUs that is twenty times slower between arrays that lie just over a
/// whole number of pages apart, as two buffers allocated in a row do.
const LONG_BYTE_COPY: usize = 2048;

/// Copies `len` bytes of elements of type `ty`. The ranges may overlap.
///
/// # Safety
/// Both ranges must be valid, and must be whole, aligned elements.
#[inline]
pub unsafe fn elements(ty: FieldType, from: usize, to: usize, len: usize) {
    macro_rules! singly {
        ($atomic:ty) => {{
            let step = size_of::<$atomic>();
            for done in (0..len).step_by(step) {
                let offset = if to <= from { done } else { len - step - done };
                let value = (*((from + offset) as *const $atomic)).load(Relaxed);
                (*((to + offset) as *const $atomic)).store(value, Relaxed);
            }
        }};
    }
    // SAFETY: the caller vouches for the ranges, and each arm stays within them.
    unsafe {
        match ty.size() {
            1 if len < LONG_BYTE_COPY => std::ptr::copy(from as *const u8, to as *mut u8, len),
            _ if len > 4 * size_of::<Narrow>() => arch::copy_long(from, to, len),
            _ if len >= size_of::<Narrow>() => copy_vectors::<Narrow>(from, to, len),
            2 => singly!(AtomicU16),
            4 => singly!(AtomicU32),
            _ => singly!(AtomicU64),
        }
    }
}

impl Ref {
    /// Copies references to another array, up to the first that does not fit it. Returns whether all did.
    pub fn copy_instances(self, from: Range<usize>, target: Self, to: usize) -> bool {
        let wanted = target.class().element().expect("an array");
        assert!([self, target].map(Self::element_type) == [Some(FieldType::Reference); 2]);
        assert!(from.end <= self.length() && to + from.len() <= target.length());
        let at = |array: Self, index: usize| array.address() + ARRAY_ELEMENTS + index * size_of::<u32>();
        let (mut fitting, mut copied) = (wanted, 0);
        for index in from.clone() {
            // SAFETY: the range was just checked. It is read once, since another thread may replace it after the test.
            let element: Option<Self> = unsafe { Place::at(at(self, index), FieldType::Reference) }.load();
            if let Some(class) = element.map(Self::class).filter(|&class| class != fitting) {
                if !class.is_subtype_of(wanted) {
                    break;
                }
                fitting = class;
            }
            let compressed = (element.map_or(0, Self::address) >> REFERENCE_SHIFT) as u32;
            // SAFETY: as above, and the cards are marked before the next collection point.
            unsafe { AtomicU32::from_ptr(at(target, to + copied) as *mut u32) }.store(compressed, Relaxed);
            copied += 1;
        }
        cards::mark_range(at(target, to)..at(target, to + copied));
        copied == from.len()
    }
}

/// A vector register. The addresses must be valid for its size, and need not be aligned.
trait Vector: Copy {
    unsafe fn load(address: usize) -> Self;
    unsafe fn store(self, address: usize);
}

macro_rules! vector {
    ($ty:ty, $class:ident, $load:literal, $store:literal $(, #[$feature:meta])?) => {
        impl Vector for $ty {
            #[inline]
            $(#[$feature])?
            unsafe fn load(address: usize) -> Self {
                let value;
                // SAFETY: the caller vouches for the address.
                unsafe { asm!($load, out($class) value, in(reg) address, options(nostack, readonly, preserves_flags)) };
                value
            }

            #[inline]
            $(#[$feature])?
            unsafe fn store(self, address: usize) {
                // SAFETY: the caller vouches for the address.
                unsafe { asm!($store, in($class) self, in(reg) address, options(nostack, preserves_flags)) };
            }
        }
    };
}

/// The first and last vectors are copied as they lie, and those between with aligned stores.
///
/// # Safety
/// As for [`elements`], and `len` must be at least one vector.
#[inline(always)]
unsafe fn copy_vectors<V: Vector>(from: usize, to: usize, len: usize) {
    let size = size_of::<V>();
    // SAFETY: every offset is at most `len - size`. Each byte is loaded before any store can overwrite it, as the
    // loops move away from the overlap and the ends are loaded first.
    unsafe {
        let (first, last) = (V::load(from), V::load(from + len - size));
        if len > 2 * size {
            let (mut start, mut end) = (size - to % size, len - (to + len) % size);
            if to.wrapping_sub(from) >= len {
                while start + 4 * size <= end {
                    copy_four::<V>(from + start, to + start);
                    start += 4 * size;
                }
                while start < end {
                    V::load(from + start).store(to + start);
                    start += size;
                }
            } else {
                while start + 4 * size <= end {
                    end -= 4 * size;
                    copy_four::<V>(from + end, to + end);
                }
                while start < end {
                    end -= size;
                    V::load(from + end).store(to + end);
                }
            }
        }
        first.store(to);
        last.store(to + len - size);
    }
}

#[inline(always)]
unsafe fn copy_four<V: Vector>(from: usize, to: usize) {
    let size = size_of::<V>();
    // SAFETY: the caller provides four vectors at each address.
    unsafe {
        let (a, b, c, d) = (V::load(from), V::load(from + size), V::load(from + 2 * size), V::load(from + 3 * size));
        a.store(to);
        b.store(to + size);
        c.store(to + 2 * size);
        d.store(to + 3 * size);
    }
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::x86_64::{__m128i, __m256i, __m512i, _mm256_zeroupper};

    use super::{Vector, asm, copy_vectors};
    use crate::base::cpu;

    pub type Narrow = __m128i;
    /// From this length the lines are seldom in the cache, and a string move does not read those that it overwrites.
    const STRING_MOVE: usize = 256 << 10;
    const CACHE_LINE: usize = 64;

    vector!(__m128i, xmm_reg, "movdqu {0}, [{1}]", "movdqu [{1}], {0}");
    vector!(__m256i, ymm_reg, "vmovdqu {0}, [{1}]", "vmovdqu [{1}], {0}", #[target_feature(enable = "avx")]);
    vector!(__m512i, zmm_reg, "vmovdqu64 {0}, [{1}]", "vmovdqu64 [{1}], {0}", #[target_feature(enable = "avx512f")]);

    /// # Safety
    /// As for `elements`, and `len` must be at least a cache line.
    pub unsafe fn copy_long(from: usize, to: usize, len: usize) {
        // SAFETY: the caller vouches for the ranges, and each condition is what its callee needs.
        unsafe {
            if len >= STRING_MOVE && from.abs_diff(to) >= len {
                move_string(from, to, len);
            } else if len >= 4 * CACHE_LINE && cpu::has_fast_avx512() {
                copy_widest(from, to, len);
            } else if is_x86_feature_detected!("avx") {
                copy_wide(from, to, len);
            } else {
                copy_vectors::<Narrow>(from, to, len);
            }
        }
    }

    #[target_feature(enable = "avx")]
    unsafe fn copy_wide(from: usize, to: usize, len: usize) {
        // SAFETY: the caller vouches for the ranges, which hold at least one vector.
        unsafe { copy_vectors::<__m256i>(from, to, len) };
        _mm256_zeroupper();
    }

    #[target_feature(enable = "avx512f")]
    unsafe fn copy_widest(from: usize, to: usize, len: usize) {
        // SAFETY: the caller vouches for the ranges, which hold at least one vector.
        unsafe { copy_vectors::<__m512i>(from, to, len) };
        _mm256_zeroupper();
    }

    /// The ranges must not overlap. The instruction moves whole words, and is fastest to an aligned target.
    unsafe fn move_string(from: usize, to: usize, len: usize) {
        let (start, tail) = (CACHE_LINE - to % CACHE_LINE, len - CACHE_LINE);
        // SAFETY: the three parts lie in the caller's ranges, and the direction flag is clear between instructions.
        unsafe {
            super::copy_four::<Narrow>(from, to);
            asm!(
                "rep movsq",
                inout("rsi") from + start => _,
                inout("rdi") to + start => _,
                inout("rcx") (len - start) / size_of::<u64>() => _,
                options(nostack, preserves_flags),
            );
            super::copy_four::<Narrow>(from + tail, to + tail);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use super::{Vector, asm, copy_vectors};

    pub type Narrow = std::arch::aarch64::uint64x2_t;

    vector!(Narrow, vreg, "ldr {0:q}, [{1}]", "str {0:q}, [{1}]");

    /// # Safety
    /// As for `elements`, and `len` must be at least one vector.
    pub unsafe fn copy_long(from: usize, to: usize, len: usize) {
        // SAFETY: the caller vouches for the ranges.
        unsafe { copy_vectors::<Narrow>(from, to, len) }
    }
}
