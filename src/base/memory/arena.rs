//! Bump allocation from chunks, all freed together.

use std::ops::Range;

use parking_lot::Mutex;

use super::{Ptr, Slice, pages};

/// Chunk sizes are this times a power of two. It is also the size of a card, so no card spans two chunks.
const SMALLEST_CHUNK: usize = 512;
const LARGEST_SHARED_CHUNK: usize = 256 << 10;
const SIZE_CLASSES: usize = 22;

/// Hands out the chunks of one region. Free chunks are zeroed, but for the link in their header.
pub struct ChunkPool(Mutex<Pool>);

struct Pool {
    /// Where a chunk comes from if none of its size is free.
    unused: Range<usize>,
    high_water: usize,
    free: [u32; SIZE_CLASSES],
    in_use: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct ChunkHeader {
    next: u32,
    size: u32,
}

impl ChunkHeader {
    fn of(chunk: u32) -> *mut Self {
        chunk as usize as *mut Self
    }
}

impl ChunkPool {
    /// # Safety
    /// `region` must be reserved, zeroed, below 4 GB, and used for nothing else.
    pub unsafe fn new(region: Range<usize>) -> Self {
        Self(Mutex::new(Pool { high_water: region.start, unused: region, free: [0; SIZE_CLASSES], in_use: 0 }))
    }

    /// The end of the part of the region that has ever been used.
    pub fn high_water(&self) -> usize {
        self.0.lock().high_water
    }

    pub fn bytes_in_use(&self) -> usize {
        self.0.lock().in_use
    }

    /// What chunks of any sizes are sure to find.
    pub fn bytes_available(&self) -> usize {
        self.0.lock().unused.len()
    }

    /// Joins free chunks that touch, and makes the longest stretch available to chunks of any size.
    pub fn defragment(&self) {
        let mut pool = self.0.lock();
        let mut stretches = vec![pool.unused.clone()];
        for class in 0..SIZE_CLASSES {
            while let Some(chunk) = pool.pop_free(class) {
                stretches.push(chunk as usize..chunk as usize + (SMALLEST_CHUNK << class));
            }
        }
        stretches.sort_unstable_by_key(|stretch| (stretch.start, stretch.end));
        stretches.dedup_by(|next, joined| {
            let touches = joined.end == next.start;
            if touches {
                joined.end = next.end;
            }
            touches
        });
        stretches.sort_unstable_by_key(Range::len);
        pool.unused = stretches.pop().expect("there is at least the old one");
        for mut rest in stretches {
            while !rest.is_empty() {
                let class = size_class(rest.len());
                // SAFETY: the stretch is free, and so zeroed.
                unsafe { pool.push_free(class, rest.start as u32) };
                rest.start += SMALLEST_CHUNK << class;
            }
        }
    }

    fn take(&self, size: usize, next: u32) -> u32 {
        let mut pool = self.0.lock();
        pool.in_use += size;
        let chunk = pool.pop_free(size_class(size)).unwrap_or_else(|| {
            assert!(size <= pool.unused.len(), "class metadata has used up even its reserve");
            pool.unused.start += size;
            (pool.unused.start - size) as u32
        });
        pool.high_water = pool.high_water.max(chunk as usize + size);
        // SAFETY: the chunk is now ours alone.
        unsafe { ChunkHeader::of(chunk).write(ChunkHeader { next, size: size as u32 }) };
        chunk
    }

    /// # Safety
    /// The chunk must have come from this pool, and be out of use.
    unsafe fn give_back(&self, chunk: Range<usize>) {
        let mut pool = self.0.lock();
        pool.in_use -= chunk.len();
        // SAFETY: the caller has finished with the chunk.
        unsafe {
            pages::release(chunk.clone());
            pool.push_free(size_class(chunk.len()), chunk.start as u32);
        }
    }
}

impl Pool {
    /// The chunk comes wholly zeroed.
    fn pop_free(&mut self, class: usize) -> Option<u32> {
        let chunk = Some(self.free[class]).filter(|&chunk| chunk != 0)?;
        // SAFETY: a free chunk's header links it to the next.
        self.free[class] = unsafe { std::mem::take(&mut (*ChunkHeader::of(chunk)).next) };
        Some(chunk)
    }

    /// # Safety
    /// The chunk must be of that size class, zeroed and out of use.
    unsafe fn push_free(&mut self, class: usize, chunk: u32) {
        // SAFETY: the caller gives the chunk up.
        unsafe { (*ChunkHeader::of(chunk)).next = std::mem::replace(&mut self.free[class], chunk) };
    }
}

fn size_class(size: usize) -> usize {
    (size / SMALLEST_CHUNK).ilog2() as usize
}

/// Memory comes zeroed and 8-byte aligned. Destructors never run.
pub struct Arena {
    pool: Ptr<ChunkPool>,
    state: Mutex<Bump>,
}

#[derive(Default)]
struct Bump {
    free: Range<u32>,
    newest_chunk: u32,
    total: u32,
}

impl Arena {
    pub fn new(pool: Ptr<ChunkPool>) -> Self {
        Self { pool, state: Mutex::default() }
    }

    pub fn allocate(&self, size: usize) -> u32 {
        let size = size.next_multiple_of(8);
        let mut bump = self.state.lock();
        if size > bump.free.len() {
            // Chunks grow with the arena, so a loader with one small class stays small.
            let usual = (bump.total as usize / 2).clamp(SMALLEST_CHUNK, LARGEST_SHARED_CHUNK);
            let chunk_size = usual.max(size + size_of::<ChunkHeader>()).next_power_of_two();
            let chunk = self.pool.take(chunk_size, bump.newest_chunk);
            let free = chunk + size_of::<ChunkHeader>() as u32..chunk + chunk_size as u32;
            *bump = Bump { free, newest_chunk: chunk, total: bump.total + chunk_size as u32 };
        }
        bump.free.start += size as u32;
        bump.free.start - size as u32
    }

    pub fn put<T>(&self, value: T) -> Ptr<T> {
        self.put_with_prefix(0, |_| value)
    }

    /// Makes a value that knows its own address, after `prefix` zeroed bytes.
    pub fn put_with_prefix<T>(&self, prefix: usize, make: impl FnOnce(u32) -> T) -> Ptr<T> {
        const { assert!(align_of::<T>() <= 8) };
        let prefix = prefix.next_multiple_of(8);
        let address = self.allocate(prefix + size_of::<T>()) + prefix as u32;
        // SAFETY: the memory is fresh, aligned and large enough.
        unsafe {
            (address as usize as *mut T).write(make(address));
            Ptr::at(address)
        }
    }

    pub fn collect<T>(&self, values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Slice<T> {
        const { assert!(align_of::<T>() <= 8) };
        let values = values.into_iter();
        let capacity = values.len();
        if capacity == 0 {
            return Slice::EMPTY;
        }
        let address = self.allocate(capacity * size_of::<T>());
        let mut len = 0;
        for value in values.take(capacity) {
            // SAFETY: there is room for `capacity` values.
            unsafe { (address as usize as *mut T).add(len).write(value) };
            len += 1;
        }
        // SAFETY: `len` values have been written.
        unsafe { Slice::at(address, len) }
    }

    pub fn copy<T: Copy>(&self, values: &[T]) -> Slice<T> {
        self.collect(values.iter().copied())
    }

    pub fn defaults<T: Default>(&self, len: usize) -> Slice<T> {
        self.collect((0..len).map(|_| T::default()))
    }

    /// The usable part of each chunk, newest first.
    pub fn chunks(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut next = self.state.lock().newest_chunk;
        std::iter::from_fn(move || {
            let chunk = (next != 0).then_some(next)?;
            // SAFETY: the arena's chunks are linked through their headers.
            let header = unsafe { ChunkHeader::of(chunk).read() };
            next = header.next;
            Some(chunk as usize + size_of::<ChunkHeader>()..chunk as usize + header.size as usize)
        })
    }

    /// # Safety
    /// Nothing in the arena may be used again. That includes the arena itself, which may live there.
    pub unsafe fn free(arena: *const Self) {
        // SAFETY: the arena is intact until its first chunk goes.
        let (pool, chunks) = unsafe { ((*arena).pool, (*arena).chunks()) };
        for chunk in chunks {
            // SAFETY: the iterator has already read this chunk's link.
            unsafe { pool.give_back(chunk.start - size_of::<ChunkHeader>()..chunk.end) };
        }
    }
}
