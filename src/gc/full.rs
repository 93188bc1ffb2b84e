//! The full collection, of a heap whose young spaces are empty: mark, unload classes, and slide what is live down.
//!
//! The bitmap has a bit for every word of a live object, so an object's new address is a count of the bits before
//! it. No header is disturbed, and one pass both updates and moves. Threads take the pieces of that pass in order, and
//! a piece moves once those that lay where it is going have moved.

use std::ops::Range;

use rvm_abi::layout::object::ALIGNMENT;

use super::mark::Marking;
use super::parallel::frontier::Frontier;
use super::references::referent_of;
use super::{parallel, roots};
use crate::objects::heap::bitmap::Bitmap;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::spaces::{OLD, Spaces};
use crate::objects::heap::{Place, Ref, cards};
use crate::objects::metadata::{Shape, registry};
use crate::objects::thread::World;

const BYTES_PER_WORKER: usize = 16 << 20;
/// Small enough to be still in the cache when it is moved.
const PIECE: usize = 512 << 10;

pub fn collect(world: &World, spaces: &mut Spaces, clear_soft: bool) {
    let workers = parallel::workers_for(spaces.old.len(), BYTES_PER_WORKER);
    // SAFETY: the world is stopped, and nothing here allocates.
    let live = unsafe { spaces.old.start_compaction() };
    let mut marking = Marking::new(world, live, clear_soft);
    marking.mark_roots(world);
    marking.trace_all(world, workers, &|| false);
    marking.conclude(world);

    let plan = Plan::new(live, spaces.old.range());
    roots::update(world, |object| plan.destination(object));
    roots::sweep_weak(|object| Some(plan.destination(object)));
    CONSTANTS.lock().sweep(|object| Some(plan.destination(object)));
    INTERNED.lock().sweep_old(|string| live.contains(string.address()).then(|| plan.destination(string)));
    for object in registry().storages().flat_map(|storage| storage.pinned_objects()) {
        plan.update_fields(object);
    }
    plan.compact(workers);
    // SAFETY: every live object has been moved, and every reference updated.
    unsafe { spaces.old.finish_compaction(plan.new_address(plan.end) - OLD) };
}

struct Plan {
    live: Bitmap,
    end: usize,
    /// The number of live words before each card.
    before: Vec<u32>,
    /// Nothing below this address moves.
    settled: usize,
}

impl Plan {
    fn new(live: Bitmap, space: Range<usize>) -> Self {
        let mut before = Vec::with_capacity(space.len() / cards::SIZE + 1);
        let mut total = 0;
        for card in (space.start..=space.end).step_by(cards::SIZE) {
            before.push(total);
            total += live.card(card).count_ones();
        }
        Self { live, end: space.end, before, settled: live.find(false, space) }
    }

    #[inline]
    fn new_address(&self, address: usize) -> usize {
        let words = self.before[(address - OLD) / cards::SIZE] + self.live.count_on_card_before(address);
        OLD + words as usize * ALIGNMENT
    }

    #[inline]
    fn destination(&self, object: Ref) -> Ref {
        if object.address() < self.settled {
            return object;
        }
        // SAFETY: the object will be there before anything follows the reference.
        unsafe { Ref::at(self.new_address(object.address())) }
    }

    #[inline]
    fn update_fields(&self, object: Ref) {
        let update = |place: Place| {
            if let Some(target) = place.load::<Option<Ref>>().filter(|target| target.address() >= self.settled) {
                place.redirect(Some(self.destination(target)));
            }
        };
        object.for_each_reference(update);
        if matches!(object.class().shape, Shape::Reference(_)) {
            update(referent_of(object));
        }
    }

    /// The start of this card, or the end of a live object that straddles that.
    fn boundary_at(&self, card: usize) -> usize {
        match self.live.contains(card).then(|| cards::first_object(card)).flatten() {
            Some(object) if object.address() < card => object.address() + object.size(),
            _ => card,
        }
    }

    fn compact(&self, workers: usize) {
        let mut bounds: Vec<usize> = (OLD..self.end).step_by(PIECE).map(|card| self.boundary_at(card)).collect();
        bounds.push(self.end);
        bounds.dedup();
        let pieces = Frontier::new(bounds.len() - 1);
        parallel::run(workers, |_| {
            while let Some(index) = pieces.claim() {
                let piece = bounds[index]..bounds[index + 1];
                self.update_piece(piece.clone());
                let new_end = self.new_address(piece.end);
                pieces.wait_for(bounds[..index].partition_point(|&start| start < new_end));
                // SAFETY: every earlier piece that starts below where this one will end has moved.
                unsafe { self.move_piece(piece) };
                pieces.finish(index);
            }
        });
    }

    fn update_piece(&self, piece: Range<usize>) {
        let mut destination = self.new_address(piece.start);
        // SAFETY: the piece starts between objects, and nothing overwrites it until it has moved.
        for object in unsafe { self.live.objects(piece) } {
            let size = object.size();
            self.update_fields(object);
            if destination != object.address() {
                // SAFETY: the object will be there, and no other thread records one on the cards that start inside it.
                unsafe { cards::record_object(destination..destination + size) };
            }
            destination += size;
        }
    }

    /// # Safety
    /// Nothing outside the piece may still be needed where it is going.
    unsafe fn move_piece(&self, piece: Range<usize>) {
        let mut rest = piece.start.max(self.settled)..piece.end;
        let mut destination = self.new_address(rest.start);
        while let Some(run) = self.live.run(true, rest.clone()) {
            // SAFETY: the caller vouches for other pieces, and the earlier runs of this one have moved.
            unsafe { std::ptr::copy(run.start as *const u8, destination as *mut u8, run.len()) };
            destination += run.len();
            rest.start = run.end;
        }
    }
}
