//! Where one thread of a young collection puts the objects that it promotes: in the holes of the old space, one after
//! another, so that objects which are copied together stay together.

use std::ops::Range;

use parking_lot::Mutex;

use super::bitmap::Bitmap;
use super::old::{OldSpace, Stretch};

/// A larger object that does not fit the present hole goes elsewhere, so that it does not make small ones skip holes.
const SMALL: usize = 128;

/// It must be finished before the collection is.
pub struct PromotionBuffer<'a, 'b> {
    space: &'a Mutex<&'b mut OldSpace>,
    occupied: Option<Bitmap>,
    marks: Option<Bitmap>,
    /// The usual one, and one for what does not fit that.
    cursors: [Cursor; 2],
    /// The cursor that gave the latest address.
    latest: usize,
    promoted: usize,
}

/// A pass over the holes of one stretch.
#[derive(Default)]
struct Cursor {
    /// What is left of the present hole.
    free: Range<usize>,
    /// The objects from here up to `free` are not in the bitmaps yet.
    filled_from: usize,
    /// The rest of the stretch.
    unvisited: Range<usize>,
    largest_hole: usize,
    skipped: Stretch,
    filled: usize,
}

impl<'a, 'b> PromotionBuffer<'a, 'b> {
    pub fn new(space: &'a Mutex<&'b mut OldSpace>) -> Self {
        let (occupied, marks) = space.lock().bitmaps();
        Self { space, occupied, marks, cursors: Default::default(), latest: 0, promoted: 0 }
    }

    /// Memory that is not zeroed.
    #[inline(always)]
    pub fn take(&mut self, size: usize) -> usize {
        self.latest = if size <= self.cursors[0].free.len() { 0 } else { self.find_hole(size) };
        let free = &mut self.cursors[self.latest & 1].free;
        free.start += size;
        free.start - size
    }

    /// Takes back the latest `take`, which has not been written.
    pub fn undo(&mut self, size: usize) {
        self.cursors[self.latest].free.start -= size;
    }

    /// Returns the cursor whose present hole has room.
    #[inline(never)]
    fn find_hole(&mut self, size: usize) -> usize {
        let usual = &self.cursors[0];
        let suits_usual = size <= SMALL && (size <= usual.largest_hole || usual.unvisited.is_empty());
        // A dense space has only its end to offer.
        let index = if suits_usual || self.occupied.is_none() { 0 } else { 1 };
        while self.cursors[index].free.len() < size {
            if !self.next_hole(index) {
                let mut space = self.space.lock();
                self.give_back(index, &mut space);
                self.cursors[index] = Cursor::over(space.take(size));
            }
        }
        index
    }

    /// Leaves the present hole. Returns false if it was the stretch's last.
    fn next_hole(&mut self, index: usize) -> bool {
        let cursor = &mut self.cursors[index];
        let filled = cursor.filled_from..cursor.free.start;
        cursor.filled += filled.len();
        for bitmap in [self.occupied, self.marks].into_iter().flatten() {
            bitmap.insert::<true>(filled.clone());
        }
        cursor.skipped.extend(cursor.free.clone());
        let hole = self.occupied.and_then(|occupied| occupied.run(false, cursor.unvisited.clone()));
        cursor.free = hole.unwrap_or(cursor.unvisited.end..cursor.unvisited.end);
        cursor.filled_from = cursor.free.start;
        cursor.unvisited.start = cursor.free.end;
        !cursor.free.is_empty()
    }

    fn give_back(&mut self, index: usize, space: &mut OldSpace) {
        let Cursor { skipped, filled, .. } = std::mem::take(&mut self.cursors[index]);
        self.promoted += filled;
        space.give_back(skipped, filled);
    }

    /// Returns the bytes that have been promoted.
    pub fn finish(mut self) -> usize {
        for index in 0..self.cursors.len() {
            while self.next_hole(index) {}
            self.give_back(index, &mut self.space.lock());
        }
        self.promoted
    }
}

impl Cursor {
    fn over(stretch: Stretch) -> Self {
        let Stretch { start, end, largest_hole, .. } = stretch;
        let known_free = if stretch.is_one_hole() { end } else { start };
        Self {
            free: start..known_free,
            filled_from: start,
            unvisited: known_free..end,
            largest_hole,
            ..Self::default()
        }
    }
}
