//! Soft, weak, final and phantom references: clearing them, and handing them to the JDK's reference handler.

use std::sync::LazyLock;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::grey::Noted;
use super::{cycle, idle};
use crate::base::config::config;
use crate::base::counters;
use crate::objects::heap::{GLOBALS, Place, Ref, RootSlot};
use crate::objects::jdk::reference::{DISCOVERED, NEXT, REFERENT};
use crate::objects::jdk::{SOFT_REFERENCE, soft_reference};
use crate::objects::metadata::ReferenceKind;
use crate::objects::thread::Thread;

/// The head of the list of references to be enqueued, which are linked through `discovered`.
static PENDING: LazyLock<Mutex<RootSlot>> = LazyLock::new(|| Mutex::new(GLOBALS.lock().add(None)));
static ARRIVED: Condvar = Condvar::new();
/// A soft reference that was last used before this time, by `SoftReference.clock`, is treated as a weak one.
static STALE_BEFORE: AtomicI64 = AtomicI64::new(0);

pub fn take_pending() -> Option<Ref> {
    let head = PENDING.lock();
    let taken = head.get();
    head.set(None);
    taken
}

pub fn has_pending() -> bool {
    PENDING.lock().get().is_some()
}

/// The reference handler also runs the collections that no allocation asks for.
pub fn wait_for_pending(thread: &Thread) {
    while !has_pending() {
        idle::collect_if_due(thread);
        thread.blocking(|| {
            let mut head = PENDING.lock();
            if head.get().is_none() {
                ARRIVED.wait_for(&mut head, idle::next_check());
            }
        });
    }
}

pub(super) fn announce() {
    if has_pending() || cycle::is_marking() {
        ARRIVED.notify_all();
    }
}

/// Applies `-XX:SoftRefLRUPolicyMSPerMB`, after a collection that has left `free` bytes of the largest heap.
pub(super) fn age_soft_references(free: usize) {
    let Some(millis_per_mb) = config().soft_reference_millis_per_mb else { return };
    let Some(class) = SOFT_REFERENCE.find() else { return };
    let now = counters::STARTED.elapsed().as_millis() as i64;
    class.mirror().set(&soft_reference::CLOCK, now);
    let lifetime = i64::try_from(millis_per_mb.saturating_mul(free >> 20)).unwrap_or(i64::MAX);
    STALE_BEFORE.store(now - lifetime, Relaxed);
}

fn is_stale(soft: Ref) -> bool {
    soft.get(&soft_reference::TIMESTAMP) < STALE_BEFORE.load(Relaxed)
}

pub(super) fn referent_of(reference: Ref) -> Place {
    REFERENT.place_in(reference)
}

/// What reference processing needs of a collection in progress.
pub(super) trait Tracer {
    /// Where the object is now, if it has been found alive.
    fn survivor(&self, object: Ref) -> Option<Ref>;
    /// Makes the object, and all that it reaches, alive. Returns where it is now.
    fn revive(&mut self, object: Ref) -> Ref;
    fn discovered(&mut self) -> &mut Discovered;
}

/// The live references whose referents the trace has not followed, by kind. A cycle may find one twice.
#[derive(Default)]
pub(super) struct Discovered([Vec<Noted>; 4]);

impl Discovered {
    /// Takes charge of a reference, or returns false if its referent should be traced like any field.
    pub fn add(&mut self, reference: Ref, kind: ReferenceKind, clear_soft: bool) -> bool {
        let is_weak = match kind {
            ReferenceKind::Soft => clear_soft || is_stale(reference),
            // Once enqueued, it keeps its referent for the finalizer.
            ReferenceKind::Final => reference.get(&NEXT).is_none(),
            ReferenceKind::Weak | ReferenceKind::Phantom => true,
        };
        if is_weak {
            self.push(reference, kind);
        }
        is_weak
    }

    pub fn push(&mut self, reference: Ref, kind: ReferenceKind) {
        self.0[kind as usize].push(Noted::new(reference));
    }

    pub fn pop(&mut self) -> Option<(Ref, ReferenceKind)> {
        use ReferenceKind::{Final, Phantom, Soft, Weak};
        [Soft, Weak, Final, Phantom].into_iter().find_map(|kind| Some((self.0[kind as usize].pop()?.get(), kind)))
    }

    pub fn append(&mut self, other: Self) {
        for (references, mut more) in self.0.iter_mut().zip(other.0) {
            references.append(&mut more);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }
}

/// Runs once everything strongly reachable has been traced.
pub(super) fn process(tracer: &mut impl Tracer) {
    use ReferenceKind::{Final, Phantom, Soft, Weak};
    clear_dead(tracer, &[Soft, Weak]);
    // All are judged before any is revived, so that objects which reach each other are finalized together.
    while !tracer.discovered().0[Final as usize].is_empty() {
        for (reference, referent) in take_dead(tracer, Final) {
            referent_of(reference).store(Some(tracer.revive(referent)));
            if reference.get(&NEXT).is_none() {
                reference.set(&NEXT, reference);
                enqueue(reference);
            }
        }
    }
    clear_dead(tracer, &[Soft, Weak, Phantom]);
}

fn clear_dead(tracer: &mut impl Tracer, kinds: &[ReferenceKind]) {
    for &kind in kinds {
        for (reference, _) in take_dead(tracer, kind) {
            if referent_of(reference).load::<Option<Ref>>().is_some() {
                referent_of(reference).redirect(None);
                enqueue(reference);
            }
        }
    }
}

/// Brings the references of one kind up to date, and returns those whose referents have died.
fn take_dead(tracer: &mut impl Tracer, kind: ReferenceKind) -> Vec<(Ref, Ref)> {
    let references = std::mem::take(&mut tracer.discovered().0[kind as usize]);
    let judge = |reference: Ref| {
        let referent = referent_of(reference).load::<Option<Ref>>()?;
        match tracer.survivor(referent) {
            Some(moved) if moved != referent => referent_of(reference).store(Some(moved)),
            Some(_) => {}
            None => return Some((reference, referent)),
        }
        None
    };
    references.into_iter().map(Noted::get).filter_map(judge).collect()
}

fn enqueue(reference: Ref) {
    let head = PENDING.lock();
    reference.set(&DISCOVERED, head.get());
    head.set(Some(reference));
}
