//! A concurrent cycle: the old space is marked while the program runs, and its dead objects become holes.
//!
//! Each of its pauses is a young collection, which passes on to the marker what the program has stored meanwhile. One
//! of them marks the roots and so starts the cycle. Once the marker has run out of work, the next promotes every young
//! object, marks the roots again and traces for a short while. If that gets to the end, marking is complete. If not, the
//! marker takes over again. No object moves, and no pause does work in proportion to the old space.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::mark::Marking;
use super::parallel::{self, baton::Baton};
use crate::base::config::config;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::spaces::{SPACES, Spaces};
use crate::objects::thread::World;

/// While the program runs, marking takes one processor in this many.
const PROCESSORS_PER_MARKER: usize = 4;

pub static CYCLE: Baton<Cycle> = Baton::new(Cycle { marking: None, started: None, needs_sweeping: false });
static IS_MARKING: AtomicBool = AtomicBool::new(false);
static IS_MARKER_BUSY: AtomicBool = AtomicBool::new(false);
/// Without its thread, a cycle does all its work in pauses.
static HAS_THREAD: OnceLock<bool> = OnceLock::new();

pub struct Cycle {
    pub marking: Option<Marking>,
    started: Option<Instant>,
    needs_sweeping: bool,
}

/// What a marking has found.
pub struct Outcome {
    /// The bytes that were promoted meanwhile, and are kept whether alive or not.
    pub promoted: usize,
    pub took: Duration,
}

pub fn is_marking() -> bool {
    IS_MARKING.load(Relaxed)
}

/// Whether marking cannot go on without a pause.
pub fn awaits_pause() -> bool {
    is_marking() && !IS_MARKER_BUSY.load(Relaxed)
}

impl Cycle {
    pub fn start(&mut self, world: &World, spaces: &mut Spaces) {
        let mut marking = Marking::new(world, spaces.old.start_marking(), false);
        marking.mark_roots(world);
        (self.marking, self.started) = (Some(marking), Some(Instant::now()));
        IS_MARKING.store(true, Relaxed);
        HAS_THREAD.get_or_init(|| parallel::spawn("rvm marker", work_in_background));
        self.advance(world, Duration::ZERO);
    }

    /// Before a full collection.
    pub fn abandon(&mut self) {
        self.marking = None;
        IS_MARKING.store(false, Relaxed);
    }

    /// Traces within a pause, for about `budget` at most. Returns whether nothing is left to trace.
    pub fn advance(&mut self, world: &World, budget: Duration) -> bool {
        let Some(marking) = &mut self.marking else { return false };
        let deadline = Instant::now() + budget;
        let is_done = marking.trace_all(world, parallel::workers_for(usize::MAX, 1), &|| Instant::now() >= deadline);
        IS_MARKER_BUSY.store(marking.has_concurrent_work() && HAS_THREAD.get() == Some(&true), Relaxed);
        is_done
    }

    /// Ends the marking, if `budget` is enough. The young spaces must be empty, and the classes held.
    pub fn try_to_finish(&mut self, world: &World, spaces: &mut Spaces, budget: Duration) -> Option<Outcome> {
        assert!(spaces.eden.is_empty() && spaces.survivors.is_empty());
        self.marking.as_mut()?.mark_roots(world);
        if !self.advance(world, budget) {
            return None;
        }
        let mut marking = self.marking.take()?;
        IS_MARKING.store(false, Relaxed);
        marking.conclude(world);
        INTERNED.lock().sweep_old(|string| marking.marks.contains(string.address()).then_some(string));
        // SAFETY: every object that a root reaches is black, and the weak tables have let go of the others.
        unsafe { spaces.old.finish_marking(marking.traced + marking.promoted) };
        self.needs_sweeping = true;
        Some(Outcome { promoted: marking.promoted, took: self.started?.elapsed() })
    }

    fn has_work(&self) -> bool {
        self.needs_sweeping || self.marking.as_ref().is_some_and(Marking::has_concurrent_work)
    }

    fn mark_until_wanted(&mut self) {
        let Some(marking) = &mut self.marking else { return };
        marking.trace(config().processors.div_ceil(PROCESSORS_PER_MARKER), &|| CYCLE.is_wanted());
        marking.sift_references(|| CYCLE.is_wanted());
        IS_MARKER_BUSY.store(marking.has_concurrent_work(), Relaxed);
    }
}

fn work_in_background() {
    loop {
        let needs_sweeping = CYCLE.borrow(Cycle::has_work, |cycle| {
            if !cycle.needs_sweeping {
                cycle.mark_until_wanted();
            }
            std::mem::take(&mut cycle.needs_sweeping)
        });
        if needs_sweeping {
            let mut spaces = SPACES.lock();
            while spaces.old.sweep() {
                MutexGuard::bump(&mut spaces);
            }
        }
    }
}
