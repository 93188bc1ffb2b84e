//! The card table, which remembers where old and pinned objects may refer to young or unmarked ones, and beside it the
//! first object on each card, so that one card can be scanned alone.

use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::map::{CARD_SHIFT, CARDS, HEAP};
use rvm_abi::layout::object::REFERENCE_SHIFT;

use super::Ref;
use crate::base::memory::pages;

pub const SIZE: usize = 1 << CARD_SHIFT;
const COUNT: usize = HEAP.end / SIZE;
pub const TABLE: Range<usize> = CARDS..CARDS + COUNT;
pub const FIRST_OBJECTS: Range<usize> = HEAP.end..HEAP.end + COUNT * size_of::<u32>();
const _: () = assert!(TABLE.end <= HEAP.start);

#[inline]
fn card(address: usize) -> &'static AtomicU8 {
    assert!(address < HEAP.end);
    // SAFETY: the table has a byte for every address that can hold a reference.
    unsafe { &*((CARDS + address / SIZE) as *const AtomicU8) }
}

fn first_object_entry(address: usize) -> *mut u32 {
    assert!(address <= HEAP.end);
    (FIRST_OBJECTS.start as *mut u32).wrapping_add(address / SIZE)
}

/// The part of the table of first objects that covers `range`.
pub fn first_object_table(range: &Range<usize>) -> Range<usize> {
    first_object_entry(range.start) as usize..first_object_entry(range.end.next_multiple_of(SIZE)) as usize
}

/// The write barrier.
#[inline]
pub fn mark(address: usize) {
    card(address).store(1, Relaxed);
}

#[inline]
pub fn mark_range(range: Range<usize>) {
    if !super::spaces::is_young(range.start) {
        for index in range.start / SIZE..range.end.div_ceil(SIZE) {
            mark(index * SIZE);
        }
    }
}

pub fn is_marked(address: usize) -> bool {
    card(address).load(Relaxed) != 0
}

/// Cleans each marked card of `range`, and visits the addresses that it covers. The world must be stopped.
pub fn drain(range: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
    const GROUP: usize = 64;
    assert!(range.end <= HEAP.end);
    for group in (range.start..range.end).step_by(GROUP * SIZE) {
        // SAFETY: the table extends well past any space, and no other thread is writing it.
        let cards = unsafe { ((CARDS + group / SIZE) as *const [u64; GROUP / 8]).read_unaligned() };
        if cards.iter().fold(0, |any, word| any | word) != 0 {
            for start in (group..range.end.min(group + GROUP * SIZE)).step_by(SIZE).filter(|&start| is_marked(start)) {
                card(start).store(0, Relaxed);
                visit(start..range.end.min(start + SIZE));
            }
        }
    }
}

/// Notes an old or pinned object as the first on each card that begins inside it.
///
/// # Safety
/// The object must be there before any of those cards is scanned, and no other thread may be using their entries.
#[inline]
pub unsafe fn record_object(extent: Range<usize>) {
    for start in (extent.start.next_multiple_of(SIZE)..extent.end).step_by(SIZE) {
        set_first_object(start, extent.start);
    }
}

pub(super) fn set_first_object(card: usize, object: usize) {
    // SAFETY: the table has an entry for every card, and only the card's allocator writes it.
    unsafe { first_object_entry(card).write((object >> REFERENCE_SHIFT) as u32) };
}

pub fn first_object(card: usize) -> Option<Ref> {
    // SAFETY: an entry is zero or an object's compressed address.
    unsafe { Ref::new((first_object_entry(card).read() as usize) << REFERENCE_SHIFT) }
}

/// Forgets all about a range that holds no objects any more. The world must be stopped.
///
/// # Safety
/// Nothing in the range may be used again.
pub unsafe fn forget(range: Range<usize>) {
    let end = range.end.next_multiple_of(SIZE);
    // SAFETY: these are the range's own entries in the two tables.
    unsafe {
        pages::release(CARDS + range.start / SIZE..CARDS + end / SIZE);
        pages::release(first_object_table(&range));
    }
}
