//! The young collection. It copies what the roots and marked cards reach, depth first, so its pause is in
//! proportion to the young objects that are alive.
//!
//! The header of an object that has been copied is the address of the copy, plus one. When several threads copy, the
//! one that stores that header makes the copy. The others need only its address, so they never wait for it.
//!
//! While the old space is being marked, this is also the marker's barrier. It *shades*, or marks, each old object that
//! it finds in a promoted object or on the marked card of a marked one.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::dirty::{DirtyCard, DirtyCards};
use super::grey::{BETWEEN_CHECKS, Grey, prefetch};
use super::mark::{Findings, Marker, Marking};
use super::parallel::pool::Pool;
use super::references::{self, Discovered, Tracer, referent_of};
use super::{parallel, policy, roots, stress};
use crate::base::memory::pages;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::old::OldSpace;
use crate::objects::heap::promotion::PromotionBuffer;
use crate::objects::heap::spaces::{SURVIVORS, Spaces, YOUNG_SPACE, is_pinned, is_young};
use crate::objects::heap::{Place, Ref, cards};
use crate::objects::metadata::{ClassRef, Shape};
use crate::objects::thread::World;

const FORWARDED: usize = 1;
/// What a thread takes of the survivor space at a time.
const SURVIVOR_BUFFER: usize = 16 << 10;
/// How far ahead of the card that is being scanned one is fetched.
const CARDS_AHEAD: usize = 3;

/// Where the eden's survivors go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promotion {
    /// To the survivor space, while it has room.
    AfterAging,
    /// To the old space.
    Immediate,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct Survival {
    pub allocated: usize,
    /// What the survivor space held, and how much of that has survived again.
    pub aged: usize,
    pub survived_twice: usize,
    pub copied: usize,
}

/// What the threads of one collection share.
struct Collection<'a> {
    old: Mutex<&'a mut OldSpace>,
    /// The part of the new survivor space that may be filled, and the end of what threads have taken of it.
    survivors: Range<usize>,
    survivors_taken: AtomicUsize,
    cards: DirtyCards,
    marking: Option<&'a Marking>,
}

/// One thread's part. `SHARED` says whether others are at work too.
struct Scavenger<'a, 'b, const SHARED: bool> {
    collection: &'a Collection<'b>,
    survivor_space: usize,
    survivor_buffer: Range<usize>,
    promotion_buffer: PromotionBuffer<'a, 'b>,
    survived_twice: usize,
    unscanned: Vec<Grey>,
    discovered: Discovered,
    marker: Option<Marker<SHARED>>,
}

struct Harvest {
    promoted: usize,
    survived_twice: usize,
    discovered: Discovered,
    findings: Option<Findings>,
}

pub fn collect(
    world: &World,
    spaces: &mut Spaces,
    promotion: Promotion,
    mut marking: Option<&mut Marking>,
) -> Survival {
    let mut survival = Survival { allocated: spaces.eden.len(), aged: spaces.survivors.len(), ..Survival::default() };
    let start = SURVIVORS[usize::from(spaces.survivors.start == SURVIVORS[0])];
    let room = if promotion == Promotion::AfterAging { spaces.survivor_capacity() } else { 0 };
    let cards = DirtyCards::take(&spaces.old);
    let workers = policy::young_workers(spaces, cards.size());
    if workers > 1 {
        spaces.old.allow_holes();
    }
    let collection = Collection {
        old: Mutex::new(&mut spaces.old),
        survivors: start..start + room,
        survivors_taken: AtomicUsize::new(start),
        cards,
        marking: marking.as_deref(),
    };
    let harvests = collection.run(world, workers);
    let survivors = start..collection.survivors_taken.into_inner();

    survival.copied = survivors.len();
    for harvest in harvests {
        survival.copied += harvest.promoted;
        survival.survived_twice += harvest.survived_twice;
        if let (Some(marking), Some(findings)) = (&mut marking, harvest.findings) {
            marking.promoted += harvest.promoted;
            marking.absorb(findings);
        }
    }
    let vacated = std::mem::replace(&mut spaces.survivors, survivors);
    if stress::is_checking() {
        for space in [spaces.eden.clone(), vacated] {
            // SAFETY: nothing live is left in either. A stale reference now finds no object.
            unsafe { pages::zero(space) };
        }
    }
    spaces.empty_eden();
    survival
}

impl Collection<'_> {
    fn run(&self, world: &World, workers: usize) -> Vec<Harvest> {
        let mut last = Scavenger::<false>::new(self);
        let mut harvests = Vec::new();
        if workers == 1 {
            last.scan_roots(world);
            last.scan_cards(None);
        } else {
            let pool = Pool::new(Vec::new());
            harvests = parallel::run(workers, |is_leader| {
                pool.join();
                let mut scavenger = Scavenger::<true>::new(self);
                if is_leader {
                    scavenger.scan_roots(world);
                }
                scavenger.scan_cards(Some(&pool));
                while let Some(batch) = pool.take() {
                    scavenger.unscanned = batch;
                    scavenger.drain(Some(&pool));
                }
                scavenger.finish()
            });
        }
        for harvest in &mut harvests {
            last.discovered.append(std::mem::take(&mut harvest.discovered));
        }
        references::process(&mut last);
        roots::sweep_weak(|object| last.survivor(object));
        INTERNED.lock().sweep_young(|string| last.survivor(string));
        harvests.push(last.finish());
        harvests
    }
}

#[inline(always)]
fn header(object: Ref) -> &'static AtomicUsize {
    // SAFETY: an object starts with a word, and during the collection nothing reads a condemned one's in parts.
    unsafe { &*(object.address() as *const AtomicUsize) }
}

#[inline(always)]
fn forwarded(header: usize) -> Option<Ref> {
    // SAFETY: a header starts with a class's address, which is even, or is a copy's address plus one.
    (header & FORWARDED != 0).then(|| unsafe { Ref::at(header - FORWARDED) })
}

impl<'a, 'b, const SHARED: bool> Scavenger<'a, 'b, SHARED> {
    fn new(collection: &'a Collection<'b>) -> Self {
        Self {
            collection,
            survivor_space: collection.survivors.start,
            survivor_buffer: 0..0,
            promotion_buffer: PromotionBuffer::new(&collection.old),
            survived_twice: 0,
            unscanned: Vec::new(),
            discovered: Discovered::default(),
            marker: collection.marking.map(Marking::marker),
        }
    }

    fn finish(self) -> Harvest {
        let Range { start, end } = self.survivor_buffer;
        _ = self.collection.survivors_taken.compare_exchange(end, start, Relaxed, Relaxed);
        Harvest {
            promoted: self.promotion_buffer.finish(),
            survived_twice: self.survived_twice,
            discovered: self.discovered,
            findings: self.marker.map(Marker::into_findings),
        }
    }

    #[inline(always)]
    fn is_condemned(&self, object: Ref) -> bool {
        is_young(object.address()) && object.address().wrapping_sub(self.survivor_space) >= YOUNG_SPACE
    }

    #[inline(always)]
    fn has_survivor_room(&mut self, size: usize) -> bool {
        size <= self.survivor_buffer.len()
            || self.collection.survivors_taken.load(Relaxed) + size <= self.collection.survivors.end
                && self.refill_survivor_buffer(size)
    }

    #[cold]
    fn refill_survivor_buffer(&mut self, size: usize) -> bool {
        let limit = self.collection.survivors.end;
        let end_from = |start: usize| (start + size <= limit).then(|| limit.min(start + size.max(SURVIVOR_BUFFER)));
        let Ok(start) = self.collection.survivors_taken.fetch_update(Relaxed, Relaxed, end_from) else { return false };
        if start != self.survivor_buffer.end {
            self.survivor_buffer.start = start;
        }
        self.survivor_buffer.end = end_from(start).expect("it has just been taken");
        true
    }

    #[inline(always)]
    fn evacuate(&mut self, object: Ref) -> Ref {
        let original = header(object).load(Relaxed);
        if let Some(copy) = forwarded(original) {
            return copy;
        }
        // SAFETY: the header's low half is the object's class, and forwarding leaves an array's length alone.
        let size = unsafe { object.size_as(ClassRef::at(original as u32)) };
        let is_new = object.address() < SURVIVORS[0];
        let stays_young = is_new && self.has_survivor_room(size);
        let address = if stays_young {
            self.survivor_buffer.start += size;
            self.survivor_buffer.start - size
        } else {
            self.promotion_buffer.take(size)
        };
        if !SHARED {
            header(object).store(address + FORWARDED, Relaxed);
        } else if let Err(winner) = header(object).compare_exchange(original, address + FORWARDED, Relaxed, Relaxed) {
            if stays_young {
                self.survivor_buffer.start -= size
            } else {
                self.promotion_buffer.undo(size)
            }
            return forwarded(winner).expect("only forwarding changes a header");
        }
        self.survived_twice += if is_new { 0 } else { size };
        // SAFETY: the destination is this thread's and as large as the object, whose words nothing else writes.
        let copy = unsafe {
            copy_words(object.address() as *const usize, address as *mut usize, size / size_of::<usize>());
            (address as *mut usize).write(original);
            if !stays_young {
                cards::record_object(address..address + size);
            }
            Ref::at(address)
        };
        self.unscanned.push(Grey::new(copy));
        copy
    }

    /// For a place that holds the young `object`.
    #[inline(always)]
    fn update(&mut self, place: Place, mut object: Ref) {
        if self.is_condemned(object) {
            object = self.evacuate(object);
            place.redirect(Some(object));
        }
        if is_young(object.address()) && !is_young(place.address()) {
            cards::mark(place.address());
        }
    }

    /// Returns what the place holds, if that is young.
    #[inline(always)]
    fn young_or_shade(&mut self, place: Place, shades: bool) -> Option<Ref> {
        let object = place.load::<Option<Ref>>()?;
        if is_young(object.address()) {
            return Some(object);
        }
        if shades && let Some(marker) = &mut self.marker {
            marker.mark(object);
        }
        None
    }

    fn scan_roots(&mut self, world: &World) {
        let mut survivor = |object: Ref| if self.is_condemned(object) { self.evacuate(object) } else { object };
        roots::update(world, &mut survivor);
        CONSTANTS.lock().update_young(survivor);
    }

    /// The young objects of a batch are fetched together, and then each is copied along with all that it leads to.
    fn scan_cards(&mut self, pool: Option<&Pool<Grey>>) {
        self.drain(pool);
        let mut found = Vec::new();
        while let Some(batch) = self.collection.cards.claim() {
            for (index, &card) in batch.iter().enumerate() {
                if let Some(later) = batch.get(index + CARDS_AHEAD) {
                    later.prefetch();
                }
                self.scan_card(card, &mut found);
            }
            for (place, object) in found.drain(..) {
                self.update(place, object);
                self.drain(pool);
            }
        }
    }

    /// An old `Reference` holds a young referent strongly.
    fn scan_card(&mut self, card: DirtyCard, found: &mut Vec<(Place, Ref)>) {
        card.for_each_object(|object| {
            // The marker will see all of a white object, if it reaches it.
            let shades =
                self.marker.as_ref().is_some_and(|marker| is_pinned(object.address()) || marker.is_marked(object));
            let mut visit = |place: Place, shades: bool| {
                if let Some(target) = self.young_or_shade(place, shades) {
                    prefetch(target.address());
                    found.push((place, target));
                }
            };
            object.for_each_reference_in(card.range(), |place| visit(place, shades));
            if matches!(object.class().shape, Shape::Reference(_))
                && card.range().contains(&referent_of(object).address())
            {
                visit(referent_of(object), false);
                if shades && let Some(marker) = &mut self.marker {
                    marker.revisit_reference(object);
                }
            }
        });
    }

    fn drain(&mut self, pool: Option<&Pool<Grey>>) {
        let mut scanned = 0;
        while let Some(grey) = self.unscanned.pop() {
            self.scan(grey);
            scanned += 1;
            if SHARED
                && scanned % BETWEEN_CHECKS == 0
                && let Some(pool) = pool
            {
                pool.share(&mut self.unscanned);
            }
        }
    }

    #[inline(always)]
    fn scan(&mut self, grey: Grey) {
        let object = grey.object.get();
        // An object that stays young is promoted before marking ends, and shades then.
        let shades = self.marker.is_some() && !is_young(object.address());
        let window = grey.window(&mut self.unscanned);
        object.for_each_reference_in(
            window,
            #[inline(always)]
            |place| {
                if let Some(target) = self.young_or_shade(place, shades) {
                    self.update(place, target);
                }
            },
        );
        let shape = object.class().shape;
        if shades && let Some(marker) = &mut self.marker {
            marker.follow_metadata(object);
            if matches!(shape, Shape::Reference(_)) {
                marker.revisit_reference(object);
            }
        }
        if let Shape::Reference(kind) = shape
            && let Some(referent) = self.young_or_shade(referent_of(object), false)
            && !self.discovered.add(object, kind, false)
        {
            self.update(referent_of(object), referent);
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

impl Tracer for Scavenger<'_, '_, false> {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        if self.is_condemned(object) { forwarded(header(object).load(Relaxed)) } else { Some(object) }
    }

    fn revive(&mut self, object: Ref) -> Ref {
        let copy = self.evacuate(object);
        self.drain(None);
        copy
    }

    fn discovered(&mut self) -> &mut Discovered {
        &mut self.discovered
    }
}
