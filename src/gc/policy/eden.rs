//! The eden starts small enough to stay in cache, and grows only while collecting it takes a noticeable share of the
//! time. It shrinks when so much survives that pauses get long, and as the old space fills the heap.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::pages;
use crate::gc::parallel;
use crate::gc::young::{Promotion, Survival};
use crate::objects::heap::spaces::{EDEN, OLD, Spaces};
use crate::objects::thread::World;

const SMALL_EDEN: usize = 2 << 20;
/// The eden may always grow to this.
const MODEST_EDEN: usize = 16 << 20;
/// The same, once young collections have taken this long in all. Only then do they use more than one thread.
const GENEROUS_EDEN: usize = 64 << 20;
const GENEROUS_AFTER: Duration = Duration::from_millis(60);
/// Beyond that it grows to half of the old space, as far as there are processors to copy it.
const EDEN_PER_PROCESSOR: usize = 32 << 20;
const LARGEST_EDEN: usize = 256 << 20;
const EDEN_PER_STACK_BYTE: usize = 8;
/// Shares of the time spent in young collections, above which the eden grows and below which it shrinks.
const GROW_ABOVE: f64 = 0.04;
const SHRINK_BELOW: f64 = 0.002;
/// The share is taken over this many, so that a short job, whose first objects mostly survive, keeps a small eden.
const WINDOW: u32 = 8;
/// The eden does not grow if copying would then take longer than this, and shrinks if it does take longer.
const PAUSE_GOAL: Duration = Duration::from_millis(50);
/// By either point the whole heap is worth huge pages, though each space may waste most of one.
const COLLECTIONS_BEFORE_HUGE_PAGES: u64 = 32;
const OLD_BEFORE_HUGE_PAGES: usize = 32 << 20;
/// Once aging has proved to be a waste, it is tried again after this many young collections.
const PROMOTIONS_WITHOUT_AGING: u32 = 8;
/// Of objects to copy and cards to scan.
const BYTES_PER_WORKER: usize = 512 << 10;
/// However little survived last time, this fraction of the eden may.
const LEAST_EXPECTED_SURVIVAL: usize = 32;

static POLICY: Mutex<Policy> = Mutex::new(Policy {
    size: SMALL_EDEN,
    size_with_bulky: 0,
    window: Window::starting(None),
    immediate_promotions: 0,
    last_copied: 0,
    allocated: 0,
    has_huge_pages: false,
});

struct Policy {
    /// The size that the eden should have, if the heap has room for it.
    size: usize,
    /// The same, for a program that makes large temporary arrays. Only they may use the difference.
    size_with_bulky: usize,
    window: Window,
    /// The young collections that will still skip the survivor space.
    immediate_promotions: u32,
    last_copied: usize,
    /// Since the VM started.
    allocated: usize,
    has_huge_pages: bool,
}

/// The young collections since the size was last considered.
struct Window {
    start: Option<Instant>,
    collections: u32,
    paused: Duration,
    /// Of those in which much survived.
    longest_copying: Duration,
    /// Of the objects that caused them.
    largest_object: usize,
}

impl Window {
    const fn starting(start: Option<Instant>) -> Self {
        Self { start, collections: 0, paused: Duration::ZERO, longest_copying: Duration::ZERO, largest_object: 0 }
    }
}

pub(super) fn initialize(spaces: &mut Spaces) {
    POLICY.lock().window.start = Some(Instant::now());
    resize(spaces, 0);
    // A tiny program never gets this far into the eden, and so never pays for a huge page.
    pages::prefer_huge(EDEN + SMALL_EDEN..EDEN + LARGEST_EDEN);
}

/// For a program that is known to get that far.
pub fn expect_full_eden() {
    pages::prefer_huge(EDEN..EDEN + SMALL_EDEN);
}

pub fn next_promotion() -> Promotion {
    let mut policy = POLICY.lock();
    if policy.immediate_promotions == 0 {
        return Promotion::AfterAging;
    }
    policy.immediate_promotions -= 1;
    Promotion::Immediate
}

fn is_long_run() -> bool {
    counters::YOUNG_PAUSES.total() >= GENEROUS_AFTER
}

/// How many threads should run the next young collection, which has `card_bytes` to scan.
pub fn young_workers(spaces: &Spaces, card_bytes: usize) -> usize {
    let young = spaces.eden.len() + spaces.survivors.len();
    let expected = POLICY.lock().last_copied.clamp(young / LEAST_EXPECTED_SURVIVAL, young) + card_bytes;
    parallel::workers_for(if is_long_run() { expected } else { 0 }, BYTES_PER_WORKER)
}

/// `needed` is the size of the object that did not fit.
pub fn after_young(world: &World, spaces: &Spaces, survival: Survival, needed: usize, started: Instant) {
    let (policy, pause) = (&mut *POLICY.lock(), started.elapsed());
    policy.allocated += survival.allocated;
    policy.last_copied = survival.copied;
    // If much survives once and most of that again, as while a program builds up its data, it is copied twice for nothing.
    if survival.aged > policy.size.min(spaces.eden_capacity) / 16 && survival.survived_twice > survival.aged / 3 * 2 {
        policy.immediate_promotions = PROMOTIONS_WITHOUT_AGING;
    }
    if !policy.has_huge_pages
        && (counters::YOUNG_PAUSES.count.get() >= COLLECTIONS_BEFORE_HUGE_PAGES
            || spaces.old.len() > OLD_BEFORE_HUGE_PAGES)
    {
        policy.has_huge_pages = true;
        pages::prefer_huge(OLD..rvm_abi::layout::map::HEAP.end);
        // SAFETY: the eden is empty. Its first pages come back as one huge one.
        unsafe { pages::discard(EDEN..EDEN + SMALL_EDEN) };
    }
    // A smaller eden does nothing for a pause that is spent on roots.
    if survival.copied > policy.size / 8 {
        policy.window.longest_copying = policy.window.longest_copying.max(pause);
        if pause > PAUSE_GOAL && policy.size > MODEST_EDEN {
            policy.size = (policy.size / 4 * 3).next_multiple_of(SMALL_EDEN).max(MODEST_EDEN);
        }
    }
    policy.window.paused += pause;
    policy.window.largest_object = policy.window.largest_object.max(needed);
    policy.window.collections += 1;
    if policy.window.collections == WINDOW {
        policy.reconsider(world, spaces);
    }
}

impl Policy {
    fn reconsider(&mut self, world: &World, spaces: &Spaces) {
        let window = std::mem::replace(&mut self.window, Window::starting(Some(Instant::now())));
        let share = window.start.map_or(0.0, |start| window.paused.div_duration_f64(start.elapsed()));
        if share > GROW_ABOVE {
            // Every collection scans every frame.
            let stacks: usize = world.threads.iter().map(|thread| thread.stack_in_use()).sum();
            let largest = (spaces.old.len() / 2)
                .min(config().processors * EDEN_PER_PROCESSOR)
                .max(stacks * EDEN_PER_STACK_BYTE)
                .clamp(if is_long_run() { GENEROUS_EDEN } else { MODEST_EDEN }, LARGEST_EDEN);
            let wanted: f64 = if share > 8.0 * GROW_ABOVE { 4.0 } else { 2.0 };
            let factor = wanted.min(PAUSE_GOAL.div_duration_f64(window.longest_copying)).max(1.0);
            self.size = ((self.size as f64 * factor) as usize).min(largest) / SMALL_EDEN * SMALL_EDEN;
        } else if share < SHRINK_BELOW {
            let least = eden_for(window.largest_object);
            for size in [&mut self.size, &mut self.size_with_bulky] {
                *size = (*size / 2).max(least).min(*size);
            }
        }
    }
}

/// An eden in which objects of this size are not large.
fn eden_for(size: usize) -> usize {
    (4 * size).next_multiple_of(SMALL_EDEN).clamp(SMALL_EDEN, LARGEST_EDEN)
}

/// Large objects that keep dying at once belong in the eden.
pub(super) fn admit_temporaries(spaces: &Spaces, size: usize) {
    if size > spaces.eden_capacity / 2 && size <= LARGEST_EDEN / 2 {
        let mut policy = POLICY.lock();
        policy.size_with_bulky = policy.size_with_bulky.max(eden_for(size));
    }
}

/// The bytes that young collections have found in the eden.
pub(super) fn allocated() -> usize {
    POLICY.lock().allocated
}

/// Gives the eden its size, as far as that leaves the old space room for `needed` more bytes.
pub(super) fn resize(spaces: &mut Spaces, needed: usize) {
    let (policy, largest) = (POLICY.lock(), spaces.largest_eden_beside(needed));
    spaces.resize_eden(policy.size.min(largest), policy.size.max(policy.size_with_bulky).min(largest));
}
