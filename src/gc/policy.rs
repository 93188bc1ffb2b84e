//! How large the spaces may be. The eden starts small enough to stay in cache and grows only while collecting it
//! takes a noticeable share of the time; the old space gets room in proportion to what survives in it.
//!
//! Only a full collection finds that an old object has died. A program that makes nothing but young garbage never
//! fills the old space, so it gets a periodic one, to clear weak references and run cleaners.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rvm_abi::layout::map;

use super::young::Promotion;
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::pages;
use crate::objects::heap::spaces::{EDEN, OLD, SPACES, Spaces};
use crate::objects::metadata::registry;

const SMALL_EDEN: usize = 2 << 20;
/// The eden may always grow to this, and beyond it to half of the old space.
const MODEST_EDEN: usize = 16 << 20;
/// The same, once young collections have taken this long in all.
const GENEROUS_EDEN: usize = 64 << 20;
const GENEROUS_AFTER: Duration = Duration::from_millis(60);
const LARGEST_EDEN: usize = 256 << 20;
const LEAST_OLD_HEADROOM: usize = 8 << 20;
const LEAST_METADATA_HEADROOM: usize = 16 << 20;
/// Shares of the time spent in young collections, above which the eden grows and below which it shrinks.
const GROW_ABOVE: f64 = 0.04;
const SHRINK_BELOW: f64 = 0.002;
/// The share is taken over this many, so that a short job, whose first objects mostly survive, keeps a small eden.
const WINDOW: u32 = 8;
/// By then the whole heap is worth huge pages, though each space may waste most of one.
const COLLECTIONS_BEFORE_HUGE_PAGES: u64 = 32;
/// A full collection that takes this long is worth more memory to put off.
const COSTLY_PAUSE: Duration = Duration::from_millis(50);
/// A periodic full collection waits for this much allocation since the last full one,
const PERIODIC_ALLOCATION: usize = 64 << 20;
/// and for this many times its own expected pause. The factor doubles each time, so the cost falls from 3% to 0.4%.
const PERIODIC_SPACING: RangeInclusive<u32> = 32..=256;
/// The pause expected for each MB of the old space, until one has been measured.
const FIRST_PAUSE_PER_MB: Duration = Duration::from_millis(2);

/// Once aging has proved to be a waste, it is tried again after this many young collections.
const PROMOTIONS_WITHOUT_AGING: u32 = 8;

static POLICY: Mutex<Policy> = Mutex::new(Policy {
    eden: SMALL_EDEN,
    window_start: None,
    collections: 0,
    immediate_promotions: 0,
    paused: Duration::ZERO,
    metadata_limit: 0,
    last_full: None,
    allocated_since_full: 0,
    pause_per_mb: FIRST_PAUSE_PER_MB,
    periodic_spacing: *PERIODIC_SPACING.start(),
});

struct Policy {
    /// The size that the eden should have, if the heap has room for it.
    eden: usize,
    /// The young collections since the size was last considered.
    window_start: Option<Instant>,
    collections: u32,
    paused: Duration,
    metadata_limit: usize,
    /// The young collections that will still skip the survivor space.
    immediate_promotions: u32,
    /// When the last full collection ended, or the VM started.
    last_full: Option<Instant>,
    allocated_since_full: usize,
    pause_per_mb: Duration,
    periodic_spacing: u32,
}

pub fn initialize() {
    let (mut spaces, mut policy) = (SPACES.lock(), POLICY.lock());
    spaces.max_heap = config().max_heap.min(pages::data_limit().unwrap_or(usize::MAX));
    policy.window_start = Some(Instant::now());
    policy.last_full = policy.window_start;
    size_spaces(&mut spaces, &mut policy, 0, false);
    // A tiny program never gets this far into the eden, and so never pays for a huge page.
    pages::prefer_huge(EDEN + SMALL_EDEN..EDEN + LARGEST_EDEN);
}

pub fn next_promotion() -> Promotion {
    let mut policy = POLICY.lock();
    if policy.immediate_promotions == 0 {
        return Promotion::AfterAging;
    }
    policy.immediate_promotions -= 1;
    Promotion::Immediate
}

/// If much survives once and most of that survives again, as while a program builds up its data, it is copied twice
/// for nothing.
pub fn after_aging(spaces: &Spaces, aged: usize, survived_twice: usize) {
    if aged > spaces.eden_capacity / 16 && survived_twice > aged / 3 * 2 {
        POLICY.lock().immediate_promotions = PROMOTIONS_WITHOUT_AGING;
    }
}

pub fn after_young(spaces: &mut Spaces, allocated: usize, started: Instant) {
    let mut policy = POLICY.lock();
    policy.allocated_since_full += allocated;
    policy.paused += started.elapsed();
    policy.collections += 1;
    if counters::YOUNG_PAUSES.count.get() == COLLECTIONS_BEFORE_HUGE_PAGES {
        pages::prefer_huge(OLD..map::HEAP.end);
        // SAFETY: the eden is empty. Its first pages come back as one huge one.
        unsafe { pages::release(EDEN..EDEN + SMALL_EDEN) };
    }
    if policy.collections == WINDOW {
        let share = policy.window_start.map_or(0.0, |start| policy.paused.div_duration_f64(start.elapsed()));
        if share > GROW_ABOVE {
            let allowed = if counters::YOUNG_PAUSES.total() < GENEROUS_AFTER { MODEST_EDEN } else { GENEROUS_EDEN };
            let largest = (spaces.old.len() / 2).clamp(allowed, LARGEST_EDEN).next_multiple_of(SMALL_EDEN);
            policy.eden = (policy.eden * if share > 8.0 * GROW_ABOVE { 4 } else { 2 }).min(largest);
        } else if share < SHRINK_BELOW {
            policy.eden = (policy.eden / 2).max(SMALL_EDEN);
        }
        (policy.window_start, policy.paused, policy.collections) = (Some(Instant::now()), Duration::ZERO, 0);
    }
    let room = spaces.max_heap.saturating_sub(spaces.old_capacity.max(spaces.old.len()) + spaces.survivors.len());
    spaces.resize_eden(policy.eden.min(room) / 8 * 8);
}

/// Whether a periodic full collection is due. If so, the caller must run it.
pub fn claim_periodic_full(spaces: &Spaces) -> bool {
    let mut policy = POLICY.lock();
    let interval = policy.pause_per_mb * old_megabytes(spaces) * policy.periodic_spacing;
    let is_due = policy.allocated_since_full >= PERIODIC_ALLOCATION
        && policy.last_full.is_some_and(|ended| ended.elapsed() >= interval);
    if is_due {
        policy.periodic_spacing = (policy.periodic_spacing * 2).min(*PERIODIC_SPACING.end());
    }
    is_due
}

/// Rounded up, so never zero.
fn old_megabytes(spaces: &Spaces) -> u32 {
    (spaces.old.len() >> 20) as u32 + 1
}

/// Returns whether `needed` more bytes fit, with enough left over for the program to make progress.
pub fn after_full(spaces: &mut Spaces, needed: usize, started: Instant) -> bool {
    let fits = spaces.old.len() + needed + spaces.max_heap / 64 <= spaces.max_heap;
    let (mut policy, pause) = (POLICY.lock(), started.elapsed());
    policy.last_full = Some(started + pause);
    policy.allocated_since_full = 0;
    policy.pause_per_mb = pause / old_megabytes(spaces);
    size_spaces(spaces, &mut policy, if fits { needed } else { 0 }, pause > COSTLY_PAUSE);
    fits
}

fn size_spaces(spaces: &mut Spaces, policy: &mut Policy, needed: usize, costly: bool) {
    let live = spaces.old.len() + needed;
    let free = spaces.max_heap.saturating_sub(live);
    let headroom = (if costly { live } else { live * 2 / 3 })
        .max(LEAST_OLD_HEADROOM)
        .max(config().initial_heap.saturating_sub(live));
    spaces.old_capacity = live + headroom.min(free / 2);
    spaces.resize_eden(policy.eden.min(free / 3) / 8 * 8);
    let metadata = registry().metadata_pool().bytes_in_use();
    policy.metadata_limit = metadata + (metadata / 2).max(LEAST_METADATA_HEADROOM);
}

pub fn metadata_has_grown() -> bool {
    registry().metadata_pool().bytes_in_use() > POLICY.lock().metadata_limit
}
