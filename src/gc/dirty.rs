//! The marked cards of one young collection, which its threads share out.
//!
//! They are listed and cleaned before anything is copied, each with the words that were occupied then. So no thread
//! cleans a card that another has marked again, or meets an object that another is promoting into a hole.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::ALIGNMENT;

use super::grey::prefetch;
use crate::objects::heap::old::OldSpace;
use crate::objects::heap::spaces::is_pinned;
use crate::objects::heap::{Ref, cards, objects_from};
use crate::objects::metadata::{PINNED, registry};

const BATCH: usize = 64;
const CACHE_LINE: usize = 64;

pub struct DirtyCards {
    cards: Vec<DirtyCard>,
    claimed: AtomicUsize,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct DirtyCard {
    index: u32,
    /// Not used for a card of pinned objects.
    occupied: u64,
}

impl DirtyCards {
    /// The world must be stopped.
    pub fn take(old: &OldSpace) -> Self {
        let mut dirty = Vec::new();
        let index = |card: &Range<usize>| (card.start / cards::SIZE) as u32;
        let pinned = PINNED.start..registry().pinned_pool().high_water();
        cards::drain(pinned, |card| dirty.push(DirtyCard { index: index(&card), occupied: 0 }));
        cards::drain(old.range(), |card| {
            dirty.push(DirtyCard { index: index(&card), occupied: old.occupied_on(card) })
        });
        Self { cards: dirty, claimed: AtomicUsize::new(0) }
    }

    /// The bytes that they cover.
    pub fn size(&self) -> usize {
        self.cards.len() * cards::SIZE
    }

    pub fn claim(&self) -> Option<&[DirtyCard]> {
        self.cards.chunks(BATCH).nth(self.claimed.fetch_add(1, Relaxed))
    }
}

impl DirtyCard {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        let start = self.index as usize * cards::SIZE;
        start..start + cards::SIZE
    }

    #[inline(always)]
    pub fn prefetch(self) {
        let Range { start, end } = self.range();
        prefetch(cards::first_object_table(&self.range()).start);
        // The first object usually starts just before the card.
        (start - CACHE_LINE..end).step_by(CACHE_LINE).for_each(prefetch);
    }

    /// Visits each object that lies wholly or partly on the card.
    #[inline(always)]
    pub fn for_each_object(self, mut visit: impl FnMut(Ref)) {
        let Range { start, end } = self.range();
        if is_pinned(start) {
            if let Some(first) = cards::first_object(start) {
                // SAFETY: pinned objects lie end to end.
                unsafe { objects_from(first.address(), end) }.for_each(visit);
            }
            return;
        }
        let mut address = start;
        while address < end {
            let rest = self.occupied >> ((address - start) / ALIGNMENT);
            if rest == 0 {
                return;
            }
            address += rest.trailing_zeros() as usize * ALIGNMENT;
            let object = if address == start {
                cards::first_object(start).expect("an occupied card has a first object")
            } else {
                // SAFETY: an occupied word that follows a hole or an object starts an object.
                unsafe { Ref::at(address) }
            };
            visit(object);
            address = object.address() + object.size();
        }
    }
}
