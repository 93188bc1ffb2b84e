//! The young collection. It copies what the roots and marked cards reach, depth first, so its pause is in
//! proportion to the young objects that are alive.
//!
//! The header of an object that has been copied is the address of the copy, plus one.

use std::ops::Range;

use super::references::{self, Discovered, Tracer, referent_of};
use super::roots;
use crate::base::memory::pages;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::spaces::{EDEN, SURVIVORS, Spaces, is_young};
use crate::objects::heap::{Place, Ref, cards, objects_from};
use crate::objects::metadata::{PINNED, Shape, registry};
use crate::objects::thread::World;

const FORWARDED: usize = 1;

struct Scavenger<'a> {
    spaces: &'a mut Spaces,
    /// The part of the new survivor space that has been filled.
    copies: Range<usize>,
    /// Past this, survivors go straight to the old space.
    copies_limit: usize,
    survived_twice: usize,
    unscanned: Vec<Ref>,
    discovered: Discovered,
}

/// Where the eden's survivors go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promotion {
    /// To the survivor space, while it has room.
    AfterAging,
    /// To the old space.
    Immediate,
    /// To the old space, before a full collection.
    Final,
}

/// Returns the bytes that have now survived twice.
pub fn collect(world: &World, spaces: &mut Spaces, promotion: Promotion) -> usize {
    let start = SURVIVORS[usize::from(spaces.survivors.start == SURVIVORS[0])];
    let copies_limit = if promotion == Promotion::AfterAging { start + spaces.eden_capacity / 4 } else { start };
    let carded = [PINNED.start..registry().pinned_pool().high_water(), spaces.old.clone()];
    let mut scavenger = Scavenger {
        spaces,
        copies: start..start,
        copies_limit,
        survived_twice: 0,
        unscanned: Vec::new(),
        discovered: Discovered::default(),
    };

    for space in carded {
        cards::drain(space, |card| scavenger.scan_card(card));
    }
    let mut survivor = |object: Ref| if scavenger.is_condemned(object) { scavenger.evacuate(object) } else { object };
    roots::update(world, &mut survivor);
    CONSTANTS.lock().update_young(survivor);
    scavenger.drain();
    references::process(&mut scavenger);
    roots::sweep_weak(|object| scavenger.survivor(object));
    INTERNED.lock().sweep_young(|string| scavenger.survivor(string));

    let Scavenger { copies, survived_twice, .. } = scavenger;
    let vacated = std::mem::replace(&mut spaces.survivors, copies);
    if super::is_stressing() {
        for space in [spaces.eden.clone(), vacated] {
            // SAFETY: nothing live is left in either. A stale reference now finds no object.
            unsafe { pages::zero(space) };
        }
    } else if promotion == Promotion::Final {
        for space in SURVIVORS {
            // SAFETY: both survivor spaces are empty.
            unsafe { pages::release(space..space + (SURVIVORS[1] - SURVIVORS[0])) };
        }
    }
    spaces.eden = EDEN..EDEN;
    survived_twice
}

fn header(object: Ref) -> *mut usize {
    object.address() as *mut usize
}

#[inline(always)]
fn forwarded(object: Ref) -> Option<Ref> {
    // SAFETY: a header starts with a class's address, which is even, or is a copy's address plus one.
    unsafe { Some(header(object).read()).filter(|word| word & FORWARDED != 0).map(|word| Ref::at(word - FORWARDED)) }
}

impl Scavenger<'_> {
    #[inline(always)]
    fn is_condemned(&self, object: Ref) -> bool {
        is_young(object.address()) && !self.copies.contains(&object.address())
    }

    #[inline(always)]
    fn evacuate(&mut self, object: Ref) -> Ref {
        if let Some(copy) = forwarded(object) {
            return copy;
        }
        let size = object.size();
        let address = if object.address() < SURVIVORS[0] && self.copies.end + size <= self.copies_limit {
            self.copies.end += size;
            self.copies.end - size
        } else {
            self.survived_twice += if object.address() < SURVIVORS[0] { 0 } else { size };
            self.spaces.take_old(size)
        };
        // SAFETY: the destination is unused and as large as the object, and the world is stopped.
        let copy = unsafe {
            copy_words(header(object), address as *mut usize, size / size_of::<usize>());
            header(object).write(address + FORWARDED);
            Ref::at(address)
        };
        self.unscanned.push(copy);
        copy
    }

    #[inline(always)]
    fn update(&mut self, place: Place) {
        let Some(mut object) = place.load::<Option<Ref>>().filter(|object| is_young(object.address())) else { return };
        if self.is_condemned(object) {
            object = self.evacuate(object);
            place.redirect(Some(object));
        }
        if is_young(object.address()) && !is_young(place.address()) {
            cards::mark(place.address());
        }
    }

    /// An old `Reference` holds its referent strongly until a full collection.
    fn scan_card(&mut self, card: Range<usize>) {
        let Some(first) = cards::first_object(card.start) else { return };
        // SAFETY: old and pinned objects lie end to end, and none has been forwarded.
        for object in unsafe { objects_from(first.address(), card.end) } {
            object.for_each_reference_in(card.clone(), |place| self.update(place));
            if matches!(object.class().shape, Shape::Reference(_)) {
                self.update(referent_of(object));
            }
        }
    }

    fn drain(&mut self) {
        while let Some(object) = self.unscanned.pop() {
            object.for_each_reference(|place| self.update(place));
            if let Shape::Reference(kind) = object.class().shape {
                let referent = referent_of(object).load::<Option<Ref>>();
                if referent.is_some_and(|referent| is_young(referent.address()))
                    && !self.discovered.add(object, kind, false)
                {
                    self.update(referent_of(object));
                }
            }
        }
    }
}

/// Most objects are a few words, for which a call to `memcpy` costs more than the copy.
#[inline(always)]
unsafe fn copy_words(from: *const usize, to: *mut usize, words: usize) {
    // SAFETY: the caller provides two separate ranges of that many words. The halves may overlap each other.
    unsafe {
        let copy_both_ends = |count: usize| {
            to.copy_from_nonoverlapping(from, count);
            to.add(words - count).copy_from_nonoverlapping(from.add(words - count), count);
        };
        match words {
            2..=4 => copy_both_ends(2),
            5..=8 => copy_both_ends(4),
            _ => to.copy_from_nonoverlapping(from, words),
        }
    }
}

impl Tracer for Scavenger<'_> {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        if self.is_condemned(object) { forwarded(object) } else { Some(object) }
    }

    fn revive(&mut self, object: Ref) -> Ref {
        let copy = self.evacuate(object);
        self.drain();
        copy
    }

    fn discovered(&mut self) -> &mut Discovered {
        &mut self.discovered
    }
}
