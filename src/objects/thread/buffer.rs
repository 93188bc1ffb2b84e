//! A thread's allocation buffer: a zeroed part of the eden, from which it takes objects without a lock.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::{THREADS, Thread};

/// Buffers start small, so that a thousand quiet threads do not use up the eden, and grow to a size that is still in
/// the cache after it has been zeroed.
const SIZES: RangeInclusive<usize> = 1 << 10..=32 << 10;

/// A larger object would waste too much of a buffer.
pub const LARGEST_BUFFERED: usize = *SIZES.end() / 4;

static ALLOCATED_BY_ENDED: AtomicU64 = AtomicU64::new(0);

/// The bytes that all threads have allocated, including those that have ended.
pub fn allocated_by_all() -> u64 {
    let threads = THREADS.lock();
    threads.attached.iter().map(|thread| thread.allocated_bytes()).sum::<u64>() + ALLOCATED_BY_ENDED.load(Relaxed)
}

impl Thread {
    /// The address of `size` zeroed bytes, if the buffer has them.
    #[inline]
    pub fn take_from_buffer(&self, size: usize) -> Option<usize> {
        let top = self.context.allocation_top.get();
        if size > self.context.allocation_end.get() - top {
            return None;
        }
        self.context.allocation_top.set(top + size);
        Some(top)
    }

    /// What `take_from_buffer` would take from.
    #[inline]
    pub fn free_buffer(&self) -> Range<usize> {
        self.context.allocation_top.get()..self.context.allocation_end.get()
    }

    pub fn next_buffer_size(&self) -> usize {
        self.buffer_size.get().max(*SIZES.start())
    }

    /// # Safety
    /// The range must be zeroed memory in the eden that nothing else uses.
    pub unsafe fn set_buffer(&self, free: Range<usize>) {
        self.allocated.store(self.allocated_bytes() + free.len() as u64, Relaxed);
        self.buffer_size.set((self.next_buffer_size() * 2).min(*SIZES.end()));
        self.context.allocation_top.set(free.start);
        self.context.allocation_end.set(free.end);
    }

    /// Before a collection. The next buffer is a quarter of the size, in case the thread has gone quiet.
    pub fn drop_buffer(&self) {
        self.allocated.store(self.allocated_bytes(), Relaxed);
        self.context.allocation_top.set(0);
        self.context.allocation_end.set(0);
        self.buffer_size.set(self.buffer_size.get() / 32 * 8);
    }

    /// When the thread ends.
    pub(super) fn retire_buffer(&self) {
        self.drop_buffer();
        self.buffer_size.set(0);
        ALLOCATED_BY_ENDED.fetch_add(self.allocated.swap(0, Relaxed), Relaxed);
    }

    /// Counts an object that did not come from the buffer.
    pub fn count_allocation(&self, size: usize) {
        self.allocated.fetch_add(size as u64, Relaxed);
    }

    /// Another thread may ask, and then be out by a buffer's size.
    pub fn allocated_bytes(&self) -> u64 {
        let [top, end] = [&self.context.allocation_top, &self.context.allocation_end].map(|word| {
            // SAFETY: the word is aligned, and its owner writes it whole.
            unsafe { AtomicUsize::from_ptr(word.as_ptr()) }.load(Relaxed)
        });
        self.allocated.load(Relaxed).saturating_sub(end.saturating_sub(top).min(*SIZES.end()) as u64)
    }
}
