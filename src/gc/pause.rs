//! What happens while the world is stopped: which collections run, and how each is reported.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::cycle::{self, CYCLE, Cycle};
use super::frame_maps::{self, Pressure};
use super::history::Sizes;
use super::onlookers::{hold_classes, hold_objects, try_hold_classes};
use super::young::{self, Promotion};
use super::{Cause, EPOCH, Kind, Summary, check, events, full, history, idle, listener, policy, references, stress};
use crate::base::counters;
use crate::objects::heap::spaces::{SPACES, Spaces};
use crate::objects::thread::World;

/// How long a pause may trace to end a marking, and may wait for the optimiser's thread to allow that.
const FINISHING_TIME: Duration = Duration::from_millis(10);
const END_OF_MARKING: &str = "end of marking";

pub struct Pause<'a> {
    world: &'a World,
    spaces: &'a mut Spaces,
    cycle: &'a mut Cycle,
    cause: Cause,
    /// The size of the object that did not fit.
    needed: usize,
}

/// The state of the heap when a collection began.
struct Start {
    time: Instant,
    used: usize,
    sizes: Sizes,
}

/// Returns false if the allocation that caused it cannot be met.
pub fn collect(world: &World, cause: Cause) -> bool {
    for thread in &world.threads {
        thread.drop_buffer();
    }
    let (needed, pressure) = match cause {
        Cause::Allocation { size, .. } => (size, Pressure::Allocation),
        _ => (0, Pressure::None),
    };
    frame_maps::set_pressure(pressure);
    CYCLE.seize(|cycle| Pause { world, spaces: &mut SPACES.lock(), cycle, cause, needed }.run())
}

impl Pause<'_> {
    fn run(&mut self) -> bool {
        let concerns_old =
            matches!(self.cause, Cause::Allocation { large: true, .. } | Cause::Metadata { .. } | Cause::Idle);
        let must_compact = match self.cause {
            Cause::Requested | Cause::Stress { full: true } | Cause::Metadata { exhausted: true } => true,
            _ => concerns_old && !cycle::is_marking() && policy::is_small(self.spaces),
        };
        if !must_compact && self.collect_young(concerns_old) {
            return true;
        }
        // Soft references that are not stale go only as the last step before an `OutOfMemoryError`.
        let is_last_step = self.cause == Cause::Metadata { exhausted: true };
        self.collect_all(is_last_step) || self.collect_all(true)
    }

    /// Also starts a cycle or takes it a step further. Returns false if a full collection must follow.
    fn collect_young(&mut self, concerns_old: bool) -> bool {
        let start = self.start();
        let assistance = policy::assistance(self.spaces, self.cause, self.needed);
        let may_finish = cycle::awaits_pause() || !assistance.is_zero();
        let classes = may_finish.then(|| try_hold_classes(FINISHING_TIME + assistance)).flatten();
        let objects = hold_objects();

        let promotion = if classes.is_some() { Promotion::Immediate } else { policy::next_promotion() };
        let copying = Instant::now();
        let survival = young::collect(self.world, self.spaces, promotion, self.cycle.marking.as_mut());
        policy::after_young(self.world, self.spaces, survival, self.needed, copying);

        let mut reason = self.cause.name();
        if classes.is_none() {
            self.cycle.advance(self.world, assistance);
        } else if let Some(outcome) = self.cycle.try_to_finish(self.world, self.spaces, FINISHING_TIME + assistance) {
            policy::after_marking(self.spaces, &outcome);
            reason = END_OF_MARKING;
        }
        let has_room = policy::make_room(self.spaces, self.cause, self.needed);
        let is_due = has_room
            && !cycle::is_marking()
            && (concerns_old && reason != END_OF_MARKING || policy::claim_old_collection(self.spaces));
        let compacts = !has_room || is_due && policy::is_small(self.spaces);
        if !compacts && (is_due || stress::is_always_marking() && !cycle::is_marking()) {
            policy::before_marking(self.cause);
            self.cycle.start(self.world, self.spaces);
            reason = if reason == END_OF_MARKING { reason } else { "start of marking" };
        }
        self.tell_listeners();
        drop((objects, classes));
        self.report(Kind::Young, reason, start);
        !compacts
    }

    /// Returns whether the allocation fits.
    fn collect_all(&mut self, clear_soft: bool) -> bool {
        let start = self.start();
        let onlookers = (hold_classes(), hold_objects());
        if clear_soft {
            frame_maps::set_pressure(Pressure::Exhaustion);
        }
        self.cycle.abandon();
        young::collect(self.world, self.spaces, Promotion::Immediate, None);
        self.spaces.release_survivor_spaces();
        full::collect(self.world, self.spaces, clear_soft);
        let fits = policy::after_full(self.spaces, self.cause, self.needed, start.time);
        if stress::is_always_marking() {
            self.cycle.start(self.world, self.spaces);
        }
        self.tell_listeners();
        drop(onlookers);
        self.report(Kind::Full, self.cause.name(), start);
        fits || self.needed == 0
    }

    fn start(&self) -> Start {
        for listener in listener::all() {
            listener.collecting();
        }
        Start { time: Instant::now(), used: self.spaces.used(), sizes: history::sizes(self.spaces) }
    }

    fn tell_listeners(&self) {
        for listener in listener::all() {
            listener.world_is_stopped(self.world);
        }
    }

    fn report(&self, kind: Kind, reason: &'static str, start: Start) {
        let spaces = &*self.spaces;
        history::record(kind, matches!(kind, Kind::Full) || reason == END_OF_MARKING, start.time, start.sizes, spaces);
        let pause = start.time.elapsed();
        let number = EPOCH.fetch_add(1, Relaxed);
        match kind {
            Kind::Young => counters::YOUNG_PAUSES.record(pause),
            Kind::Full => counters::FULL_PAUSES.record(pause),
        }
        let (before, after, capacity, pause_ms) =
            (start.used, spaces.used(), spaces.capacity(), pause.as_secs_f64() * 1e3);
        tracing::info!(
            target: "gc", ?kind, reason, before, after, capacity, pause_ms,
            "GC({number}) {kind:?} ({reason}) {}K->{}K({}K) {pause_ms:.3}ms", before >> 10, after >> 10, capacity >> 10
        );
        for listener in listener::all() {
            listener.collected(&Summary { kind, reason, pause, before, after, capacity });
        }
        if stress::is_checking() {
            check::verify(self.world, spaces, self.cycle.marking.as_ref());
        }
        idle::note_pause(self.cause, start.time);
        references::age_soft_references(spaces.max_heap.saturating_sub(after));
        references::announce();
        events::publish(kind, self.cause);
    }
}
