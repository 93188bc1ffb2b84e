//! The old space gets room in proportion to what survives in it. While it is small, a full collection compacts it. A
//! large one is marked by a cycle, which starts early enough to end before that room is used up.
//!
//! Only these find that an old object has died. A program that makes nothing but young garbage never fills the old
//! space, so it gets one periodically, to clear weak references and run cleaners.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::eden;
use crate::base::config::config;
use crate::gc::Cause;
use crate::gc::cycle::{self, Outcome};
use crate::objects::heap::spaces::Spaces;
use crate::objects::metadata::registry;

/// Up to this size, compacting the old space takes no longer than a young collection may.
const SMALL: usize = 64 << 20;
const LEAST_HEADROOM: usize = 8 << 20;
/// An old space that is costly to collect may double, until its headroom is this.
const GENEROUS_HEADROOM: usize = 192 << 20;
const COSTLY_PAUSE: Duration = Duration::from_millis(50);
const LEAST_METADATA_HEADROOM: usize = 16 << 20;
/// What each pause spends on marking once the program has outrun the marker: at first, and when the heap is nearly full.
const ASSISTANCE: RangeInclusive<Duration> = Duration::from_millis(15)..=Duration::from_millis(150);
/// A periodic collection waits for this much allocation since the old space was last collected,
const PERIODIC_ALLOCATION: usize = 64 << 20;
/// and for this many times its own expected cost. The factor doubles each time, so the cost falls from 3% to 0.4%.
const PERIODIC_SPACING: RangeInclusive<u32> = 32..=256;
/// The cost expected for each MB of the old space, until one has been measured.
const FIRST_COST_PER_MB: Duration = Duration::from_millis(2);
/// An idle program has processors to spare.
const IDLE_SPACING: u32 = 8;

static POLICY: Mutex<Policy> = Mutex::new(Policy {
    goal: 0,
    trigger: 0,
    least_room: 0,
    metadata_limit: 0,
    live: 0,
    last_ended: None,
    last_cost: Duration::ZERO,
    allocated_by_last: 0,
    cost_per_mb: FIRST_COST_PER_MB,
    periodic_spacing: *PERIODIC_SPACING.start(),
    is_idle_cycle: false,
});

struct Policy {
    /// The size by which the old space should have been collected, and the size at which that starts.
    goal: usize,
    trigger: usize,
    /// With less room than this in the heap, only compaction helps.
    least_room: usize,
    metadata_limit: usize,
    /// These four are of the last collection of the old space.
    live: usize,
    last_ended: Option<Instant>,
    last_cost: Duration,
    allocated_by_last: usize,
    cost_per_mb: Duration,
    periodic_spacing: u32,
    is_idle_cycle: bool,
}

pub(super) fn initialize(spaces: &mut Spaces) {
    let mut policy = POLICY.lock();
    policy.last_ended = Some(Instant::now());
    policy.set_limits(spaces, spaces.old.len(), 0, None);
}

pub fn is_small(spaces: &Spaces) -> bool {
    spaces.old.len() <= SMALL
}

/// Rounded up, so never zero.
fn megabytes(spaces: &Spaces) -> u32 {
    (spaces.old.len() >> 20) as u32 + 1
}

fn metadata_in_use() -> usize {
    registry().metadata_pool().bytes_in_use()
}

pub fn metadata_has_grown() -> bool {
    metadata_in_use() > POLICY.lock().metadata_limit
}

/// The least time that an idle program goes without a collection.
pub fn idle_interval() -> Duration {
    POLICY.lock().last_cost * IDLE_SPACING
}

/// Whether the old space is due to be collected. If so, the caller must see to that.
pub fn claim_old_collection(spaces: &Spaces) -> bool {
    let mut policy = POLICY.lock();
    // The few survivors of a large heap may be scattered over all its pages.
    let is_sparse = is_small(spaces) && spaces.old.footprint() > policy.goal + SMALL;
    if spaces.old.len() > policy.trigger || is_sparse {
        return true;
    }
    let interval = policy.cost_per_mb * megabytes(spaces) * policy.periodic_spacing;
    let is_due = eden::allocated() - policy.allocated_by_last >= PERIODIC_ALLOCATION
        && policy.last_ended.is_some_and(|ended| ended.elapsed() >= interval);
    if is_due {
        policy.periodic_spacing = (policy.periodic_spacing * 2).min(*PERIODIC_SPACING.end());
    }
    is_due
}

/// How long this pause should spend on marking, to keep a cycle from falling further behind.
pub fn assistance(spaces: &Spaces, cause: Cause, needed: usize) -> Duration {
    let goal = POLICY.lock().goal;
    let excess = (spaces.old.len() + needed).saturating_sub(goal);
    if !cycle::is_marking() || excess == 0 && !matches!(cause, Cause::Metadata { .. } | Cause::Marking) {
        return Duration::ZERO;
    }
    let urgency = (excess as f64 / spaces.max_heap.saturating_sub(goal).max(1) as f64).min(1.0);
    *ASSISTANCE.start() + (*ASSISTANCE.end() - *ASSISTANCE.start()).mul_f64(urgency)
}

/// After a young collection, lets what caused it go ahead. Returns false if the heap has no room for that.
pub fn make_room(spaces: &mut Spaces, cause: Cause, needed: usize) -> bool {
    let mut policy = POLICY.lock();
    let has_room = |spaces: &Spaces| spaces.room() >= needed + policy.least_room;
    if !has_room(spaces) {
        spaces.old.retain(0);
    }
    // An object this large should take the place of dead ones, and costs more to fill than the sweep does.
    if !has_room(spaces) || needed > spaces.old.footprint() / 8 {
        while spaces.old.sweep() {}
    }
    if !has_room(spaces) {
        return false;
    }
    eden::resize(spaces, needed);
    match cause {
        Cause::Allocation { large: true, .. } => {
            spaces.old_capacity = spaces.old_capacity.max(spaces.old.len() + needed)
        }
        Cause::Metadata { .. } => {
            policy.metadata_limit = policy.metadata_limit.max(metadata_in_use() + LEAST_METADATA_HEADROOM)
        }
        Cause::Idle => spaces.release_young_spaces(),
        _ => {}
    }
    true
}

pub fn before_marking(cause: Cause) {
    POLICY.lock().is_idle_cycle = cause == Cause::Idle;
}

pub fn after_marking(spaces: &mut Spaces, outcome: &Outcome) {
    let mut policy = POLICY.lock();
    let live = spaces.old.len() - outcome.promoted;
    policy.note_collection(spaces, live, 0, outcome.took);
    policy.set_limits(spaces, live, 0, Some(outcome.promoted));
    spaces.old.retain(if policy.is_idle_cycle { 0 } else { policy.goal });
}

/// Returns whether `needed` more bytes fit, with enough left over for the program to make progress.
pub fn after_full(spaces: &mut Spaces, cause: Cause, needed: usize, started: Instant) -> bool {
    let fits = spaces.old.len() + needed + spaces.max_heap / 64 <= spaces.max_heap;
    let (mut policy, granted) = (POLICY.lock(), if fits { needed } else { 0 });
    policy.note_collection(spaces, spaces.old.len(), needed, started.elapsed());
    policy.set_limits(spaces, spaces.old.len() + granted, granted, None);
    eden::resize(spaces, granted);
    if cause == Cause::Idle {
        spaces.release_young_spaces();
    }
    fits
}

impl Policy {
    fn note_collection(&mut self, spaces: &mut Spaces, live: usize, needed: usize, cost: Duration) {
        let largest = needed.max(std::mem::take(&mut spaces.largest_tenured));
        if live <= self.live + largest {
            eden::admit_temporaries(spaces, largest);
        }
        self.live = live;
        self.last_ended = Some(Instant::now());
        self.last_cost = cost;
        self.allocated_by_last = eden::allocated();
        self.cost_per_mb = cost / megabytes(spaces);
    }

    /// `needed` is about to be allocated. `promoted` is what arrived during the marking, if that was concurrent.
    fn set_limits(&mut self, spaces: &mut Spaces, live: usize, needed: usize, promoted: Option<usize>) {
        let used = spaces.old.len() + needed;
        let free = spaces.max_heap.saturating_sub(used);
        let share = if self.last_cost > COSTLY_PAUSE || live > SMALL { live } else { live * 2 / 3 };
        let wanted = share.min(GENEROUS_HEADROOM).max(live * 2 / 5).max(LEAST_HEADROOM);
        let headroom =
            (wanted - (used - live).min(wanted / 2)).max(config().initial_heap.saturating_sub(used)).min(free / 2);
        self.goal = used + headroom;
        let lead = promoted.map_or(headroom / 2, |promoted| (promoted * 3 / 2).clamp(headroom / 8, headroom / 4 * 3));
        self.trigger = (self.goal - lead).max(SMALL).min(self.goal);
        self.least_room = (spaces.max_heap / 32).min(free / 2);
        spaces.old_capacity = self.goal;
        // Unloading takes a collection of the old space, whose cost follows the heap.
        self.metadata_limit = metadata_in_use() + (metadata_in_use().max(live) / 2).max(LEAST_METADATA_HEADROOM);
    }
}
