//! The old space: which parts hold objects, and which can be given to new ones.
//!
//! It starts *dense*, with objects end to end, and a compaction makes it so again. Parallel promotion and concurrent
//! marking leave holes, and then a bitmap says which words are occupied. When marking ends, the marks become that
//! bitmap, so dead objects vanish at once and nothing ever reads one. Sweeping only searches the bitmap, and lists the
//! stretches that are worth filling.

use std::collections::BTreeSet;
use std::ops::Range;

use super::bitmap::Bitmap;
use super::spaces::OLD;
use super::{Ref, cards, objects_from};
use crate::base::memory::pages;

/// A hole of this size is listed alone, as an *extent*. Smaller ones are listed in stretches of up to `STRETCH` bytes.
const EXTENT: usize = 32 << 10;
const STRETCH: usize = 64 << 10;
const SMALLEST_HOLE: usize = 16;
/// A stretch is listed if this many bytes of it are free, and at least one byte in `SPARSEST`.
const LEAST_FREE: usize = 256;
const SPARSEST: usize = 16;
/// What one step of sweeping covers, and how many steps an allocation takes before it lengthens the space instead.
const SWEEP_STEP: usize = 512 << 10;
const STEPS_PER_ALLOCATION: usize = 2;
/// Memory goes back to the system in whole huge pages, this many in a step.
const CHUNK: usize = 2 << 20;
const CHUNKS_PER_STEP: usize = 16;
/// From this length the bitmaps are worth huge pages.
const HUGE_BITMAPS: usize = 128 << 20;

/// Some holes, with the objects between them. The order of the fields makes a set of them give the best fit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stretch {
    pub largest_hole: usize,
    pub start: usize,
    pub end: usize,
    free: usize,
}

impl Stretch {
    fn of(hole: Range<usize>) -> Self {
        Self { largest_hole: hole.len(), start: hole.start, end: hole.end, free: hole.len() }
    }

    fn first_with(largest_hole: usize) -> Self {
        Self { largest_hole, ..Self::default() }
    }

    pub fn is_one_hole(self) -> bool {
        self.largest_hole == self.end - self.start
    }

    /// Adds a hole that lies after the others.
    #[inline]
    pub fn extend(&mut self, hole: Range<usize>) {
        if hole.len() < SMALLEST_HOLE {
            return;
        }
        if self.free == 0 {
            self.start = hole.start;
        }
        self.end = hole.end;
        self.free += hole.len();
        self.largest_hole = self.largest_hole.max(hole.len());
    }
}

pub struct OldSpace {
    /// Beyond this, the space is zeroed.
    end: usize,
    /// The bytes in objects that are not known to be dead.
    len: usize,
    /// `None` while the space is dense.
    occupied: Option<Bitmap>,
    /// While the space is being marked.
    marks: Option<Bitmap>,
    /// The bitmap that is not in use still has the bits of the last cycle.
    has_stale_bits: bool,
    free: BTreeSet<Stretch>,
    unswept: Range<usize>,
    /// For each chunk, whether the system has it. Those past the vector's end are resident.
    is_returned: Vec<bool>,
    returned_chunks: usize,
    /// Sweeping returns free chunks until the footprint is down to this.
    retained: usize,
}

impl OldSpace {
    /// A space whose first `len` bytes are objects.
    pub const fn dense(len: usize) -> Self {
        Self {
            end: OLD + len,
            len,
            occupied: None,
            marks: None,
            has_stale_bits: false,
            free: BTreeSet::new(),
            unswept: OLD..OLD,
            is_returned: Vec::new(),
            returned_chunks: 0,
            retained: usize::MAX,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn range(&self) -> Range<usize> {
        OLD..self.end
    }

    /// The memory that the space takes, holes included.
    pub fn footprint(&self) -> usize {
        self.end - OLD - self.returned_chunks * CHUNK
    }

    pub(super) fn bitmaps(&self) -> (Option<Bitmap>, Option<Bitmap>) {
        (self.occupied, self.marks)
    }

    /// A bit for each word of the card that is part of an object.
    #[inline]
    pub fn occupied_on(&self, card: Range<usize>) -> u64 {
        match self.occupied {
            Some(occupied) => occupied.card(card.start),
            None => u64::MAX >> ((cards::SIZE - card.len()) / size_of::<u64>()),
        }
    }

    /// # Safety
    /// The world must be stopped while the iterator is used.
    pub unsafe fn objects(&self) -> Box<dyn Iterator<Item = Ref>> {
        // SAFETY: the space is objects from end to end, or else the bitmap covers them. Each has its header by a safepoint.
        unsafe {
            match self.occupied {
                Some(occupied) => Box::new(occupied.objects(self.range())),
                None => Box::new(objects_from(OLD, self.end)),
            }
        }
    }

    /// Zeroed memory for one object. It is not marked: marking finds it as it finds any other.
    pub fn allocate(&mut self, size: usize) -> usize {
        let extent = if size >= EXTENT { self.take_listed(size, size) } else { None };
        let start = extent.unwrap_or_else(|| self.lengthen(size)).start;
        if extent.is_some() {
            // SAFETY: the range is one hole, since no stretch of several has one so large.
            unsafe { if size < CHUNK { pages::zero(start..start + size) } else { pages::discard(start..start + size) } }
        }
        // SAFETY: the memory is the caller's, which makes the object before its next safepoint.
        unsafe { cards::record_object(start..start + size) };
        if let Some(occupied) = self.occupied {
            occupied.insert::<false>(start..start + size);
        }
        self.len += size;
        start
    }

    /// A stretch with a hole of at least `size` bytes, which the caller alone may fill.
    pub(super) fn take(&mut self, size: usize) -> Stretch {
        let wanted = size.max(STRETCH);
        self.take_listed(size, wanted).unwrap_or_else(|| self.lengthen(wanted))
    }

    /// Takes back what is left of a stretch, once `filled` bytes have been put in it.
    pub(super) fn give_back(&mut self, rest: Stretch, filled: usize) {
        self.len += filled;
        if self.occupied.is_some() {
            self.list(rest);
        } else {
            self.end = OLD + self.len;
        }
    }

    fn lengthen(&mut self, size: usize) -> Stretch {
        self.end += size;
        Stretch::of(self.end - size..self.end)
    }

    /// An extent is cut down to `wanted` bytes.
    fn take_listed(&mut self, size: usize, wanted: usize) -> Option<Stretch> {
        let mut steps = 0;
        let mut stretch = loop {
            if let Some(&stretch) = self.free.range(Stretch::first_with(size)..).next() {
                break stretch;
            }
            if self.unswept.is_empty() || steps == STEPS_PER_ALLOCATION {
                return None;
            }
            self.sweep_step();
            steps += 1;
        };
        self.free.remove(&stretch);
        if stretch.is_one_hole() && stretch.largest_hole > wanted {
            self.list(Stretch::of(stretch.start + wanted..stretch.end));
            stretch = Stretch::of(stretch.start..stretch.start + wanted);
        }
        for chunk in (stretch.start - OLD) / CHUNK..(stretch.end - OLD).div_ceil(CHUNK) {
            if self.is_returned.get_mut(chunk).is_some_and(std::mem::take) {
                self.returned_chunks -= 1;
            }
        }
        Some(stretch)
    }

    fn list(&mut self, stretch: Stretch) {
        if stretch.free >= LEAST_FREE && stretch.free * SPARSEST >= stretch.end - stretch.start {
            self.free.insert(stretch);
        }
    }

    /// Must come before several threads promote at once.
    pub fn allow_holes(&mut self) -> Bitmap {
        *self.occupied.get_or_insert_with(|| {
            Bitmap::FIRST.insert::<false>(OLD..self.end);
            Bitmap::FIRST
        })
    }

    /// Returns an empty bitmap for the marks. From here on, promotion marks what it brings.
    pub fn start_marking(&mut self) -> Bitmap {
        let marks = self.allow_holes().other();
        self.clear_stale_bits();
        if self.end - OLD >= HUGE_BITMAPS {
            marks.prefer_huge_pages(self.end);
        }
        *self.marks.insert(marks)
    }

    /// Frees all but the `live` bytes that are marked.
    ///
    /// # Safety
    /// The world must be stopped, and the marks must cover exactly the objects that may be used again.
    pub unsafe fn finish_marking(&mut self, live: usize) {
        self.occupied = Some(self.marks.take().expect("marking has started"));
        self.has_stale_bits = true;
        self.len = live;
        self.free.clear();
        self.unswept = self.range();
    }

    /// Has sweeping return free memory to the system, until the footprint is no more than `bytes`.
    pub fn retain(&mut self, bytes: usize) {
        self.retained = bytes;
    }

    /// Does a short step of the work that follows marking. Returns false if there was none left.
    pub fn sweep(&mut self) -> bool {
        if !self.unswept.is_empty() {
            self.sweep_step();
            return true;
        }
        self.clear_stale_bits();
        self.return_chunks()
    }

    fn clear_stale_bits(&mut self) {
        if std::mem::take(&mut self.has_stale_bits) {
            self.allow_holes().other().clear(self.end);
        }
    }

    fn sweep_step(&mut self) {
        let occupied = self.allow_holes();
        let stop = self.unswept.end.min(self.unswept.start + SWEEP_STEP);
        let mut stretch = Stretch::default();
        while self.unswept.start < stop {
            let start = occupied.find(false, self.unswept.start..stop);
            let end = if start < stop { occupied.find(true, start..self.unswept.end) } else { stop };
            self.unswept.start = end;
            if end - start >= EXTENT || end - stretch.start > STRETCH {
                self.list(std::mem::take(&mut stretch));
            }
            if end - start >= EXTENT { self.list(Stretch::of(start..end)) } else { stretch.extend(start..end) }
        }
        self.list(stretch);
    }

    /// Takes them from the ends of the largest extents, which are the last to be filled.
    fn return_chunks(&mut self) -> bool {
        let excess = self.footprint().saturating_sub(self.retained) / CHUNK;
        self.is_returned.resize((self.end - OLD) / CHUNK, false);
        let chunks: Vec<usize> = (self.free.range(Stretch::first_with(CHUNK)..).rev())
            .flat_map(|extent| ((extent.start - OLD).div_ceil(CHUNK)..(extent.end - OLD) / CHUNK).rev())
            .filter(|&chunk| !self.is_returned[chunk])
            .take(excess.min(CHUNKS_PER_STEP))
            .collect();
        for &chunk in &chunks {
            // SAFETY: the chunk lies in a hole that nobody has taken.
            unsafe { pages::discard(OLD + chunk * CHUNK..OLD + (chunk + 1) * CHUNK) };
            self.is_returned[chunk] = true;
        }
        self.returned_chunks += chunks.len();
        !chunks.is_empty()
    }

    /// Forgets the holes and any marks, and returns an empty bitmap.
    ///
    /// # Safety
    /// The world must be stopped, and nothing may be allocated until `finish_compaction`.
    pub unsafe fn start_compaction(&mut self) -> Bitmap {
        if let Some(occupied) = self.occupied.take() {
            occupied.clear(self.end);
            occupied.other().clear(self.end);
        }
        Bitmap::FIRST
    }

    /// # Safety
    /// The first `len` bytes must be all the objects that may be used again, end to end.
    pub unsafe fn finish_compaction(&mut self, len: usize) {
        Bitmap::FIRST.clear(self.end);
        // SAFETY: nothing is left beyond the new end.
        unsafe {
            cards::forget((OLD + len).next_multiple_of(cards::SIZE)..self.end.next_multiple_of(cards::SIZE));
            pages::discard(OLD + len..self.end);
        }
        *self = Self::dense(len);
    }
}
