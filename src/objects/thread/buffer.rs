//! A thread's allocation buffer: a zeroed part of the eden, from which it takes objects without a lock.

use std::ops::{Range, RangeInclusive};

use super::Thread;

/// Buffers start small, so that a thousand quiet threads do not use up the eden, and grow to a size that is still in
/// the cache after it has been zeroed.
const SIZES: RangeInclusive<usize> = 1 << 10..=32 << 10;

/// A larger object would waste too much of a buffer.
pub const LARGEST_BUFFERED: usize = *SIZES.end() / 4;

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

    pub fn next_buffer_size(&self) -> usize {
        self.buffer_size.get().max(*SIZES.start())
    }

    /// # Safety
    /// The range must be zeroed memory in the eden that nothing else uses.
    pub unsafe fn set_buffer(&self, free: Range<usize>) {
        self.buffer_size.set((self.next_buffer_size() * 2).min(*SIZES.end()));
        self.context.allocation_top.set(free.start);
        self.context.allocation_end.set(free.end);
    }

    /// Before a collection. The next buffer is a quarter of the size, in case the thread has gone quiet.
    pub fn drop_buffer(&self) {
        self.context.allocation_top.set(0);
        self.context.allocation_end.set(0);
        self.buffer_size.set(self.buffer_size.get() / 32 * 8);
    }
}
