//! Side tables with a bit for each word of the old space. One word of a table covers one card.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::ALIGNMENT;

use super::spaces::{EDEN, OLD};
use super::{Ref, cards};
use crate::base::memory::pages::{self, GRANULE};

const BITS: usize = u64::BITS as usize;
const TABLE_SIZE: usize = (EDEN - OLD) / cards::SIZE * size_of::<u64>();
pub const TABLES: Range<usize> = cards::FIRST_OBJECTS.end..cards::FIRST_OBJECTS.end + 2 * TABLE_SIZE;
const _: () = assert!(BITS * ALIGNMENT == cards::SIZE && TABLE_SIZE.is_multiple_of(GRANULE));

/// The methods that set bits take `SHARED`, which says whether another thread may be setting some too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bitmap {
    table: usize,
}

#[inline(always)]
fn bit_index(address: usize) -> usize {
    address / ALIGNMENT % BITS
}

impl Bitmap {
    pub(super) const FIRST: Self = Self { table: TABLES.start };

    pub(super) fn other(self) -> Self {
        Self { table: if self == Self::FIRST { TABLES.start + TABLE_SIZE } else { TABLES.start } }
    }

    #[inline(always)]
    fn word(self, address: usize) -> &'static AtomicU64 {
        let index = address.wrapping_sub(OLD) / cards::SIZE;
        assert!(index < TABLE_SIZE / size_of::<u64>());
        // SAFETY: the word is in the table, which stays reserved and is only accessed atomically.
        unsafe { &*(self.table as *const AtomicU64).add(index) }
    }

    /// The bits of the card that `address` is on.
    #[inline(always)]
    pub fn card(self, address: usize) -> u64 {
        self.word(address).load(Relaxed)
    }

    /// How many bits of its card are set before that of `address`.
    #[inline(always)]
    pub fn count_on_card_before(self, address: usize) -> u32 {
        (self.card(address) & !(u64::MAX << bit_index(address))).count_ones()
    }

    #[inline(always)]
    pub fn contains(self, address: usize) -> bool {
        self.card(address) >> bit_index(address) & 1 != 0
    }

    /// Sets one bit. Returns true to only one caller, the one that set it.
    #[inline(always)]
    pub fn claim<const SHARED: bool>(self, address: usize) -> bool {
        let (word, bit) = (self.word(address), 1 << bit_index(address));
        let bits = word.load(Relaxed);
        if bits & bit != 0 {
            return false;
        }
        if SHARED {
            return word.fetch_or(bit, Relaxed) & bit == 0;
        }
        word.store(bits | bit, Relaxed);
        true
    }

    #[inline(always)]
    pub fn insert<const SHARED: bool>(self, range: Range<usize>) {
        let mut address = range.start;
        while address < range.end {
            let count = ((range.end - address) / ALIGNMENT).min(BITS - bit_index(address));
            let (word, bits) = (self.word(address), u64::MAX >> (BITS - count) << bit_index(address));
            if SHARED && count < BITS {
                word.fetch_or(bits, Relaxed);
            } else {
                word.store(word.load(Relaxed) | bits, Relaxed);
            }
            address += count * ALIGNMENT;
        }
    }

    /// The first address of `range` whose bit is `wanted`, or else the range's end.
    #[inline(always)]
    pub fn find(self, wanted: bool, range: Range<usize>) -> usize {
        let mut address = range.start;
        while address < range.end {
            let bits = if wanted { self.card(address) } else { !self.card(address) } >> bit_index(address);
            if bits != 0 {
                return range.end.min(address + bits.trailing_zeros() as usize * ALIGNMENT);
            }
            address = (address + 1).next_multiple_of(cards::SIZE);
        }
        range.end
    }

    /// The first run of `wanted` bits in `range`.
    #[inline(always)]
    pub fn run(self, wanted: bool, range: Range<usize>) -> Option<Range<usize>> {
        let start = self.find(wanted, range.clone());
        (start < range.end).then(|| start..self.find(!wanted, start..range.end))
    }

    /// The objects that start in `range`.
    ///
    /// # Safety
    /// The bits must cover whole objects, which stay as they are until each has been returned. `range` must not start
    /// inside one.
    #[inline(always)]
    pub unsafe fn objects(self, mut range: Range<usize>) -> impl Iterator<Item = Ref> {
        std::iter::from_fn(move || {
            let address = self.find(true, range.clone());
            // SAFETY: the first bit after an object starts another.
            let object = (address < range.end).then(|| unsafe { Ref::at(address) })?;
            range.start = address + object.size();
            Some(object)
        })
    }

    fn part_below(self, end: usize) -> Range<usize> {
        assert!((OLD..=EDEN).contains(&end));
        self.table..self.table + ((end - OLD).div_ceil(cards::SIZE) * size_of::<u64>()).next_multiple_of(GRANULE)
    }

    /// Clears the table, which has no bits at or above `end`, and returns its pages.
    pub(super) fn clear(self, end: usize) {
        // SAFETY: the range is part of the table, whose users accept any bits.
        unsafe { pages::discard(self.part_below(end)) };
    }

    pub(super) fn prefer_huge_pages(self, end: usize) {
        pages::prefer_huge(self.part_below(end));
    }
}
