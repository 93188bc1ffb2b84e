//! The safepoint and monitor protocols, run under many seeded schedules.
//!
//! The protocols' own source is compiled again here, over shuttle's primitives and a minimal thread and object. Shuttle
//! explores interleavings, and treats every atomic as sequentially consistent.
#![allow(clippy::duplicate_mod, reason = "the second copy has other imports")]

#[path = "../contention/mod.rs"]
mod contention;
#[path = "../rendezvous.rs"]
mod rendezvous;
mod sync;

use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use shuttle::scheduler::RandomScheduler;
use shuttle::sync::atomic::{AtomicBool, AtomicU32};
use shuttle::sync::{Condvar, Mutex, MutexGuard};
use shuttle::thread::spawn;

use super::Status;
use contention::Sleepers;
use rendezvous::Rendezvous;

const SCHEDULES: usize = 3000;

shuttle::lazy_static! {
    static ref SLEEPERS: Mutex<Sleepers> = Mutex::new(Sleepers::new());
}

fn explore(scenario: impl Fn() + Send + Sync + 'static) {
    shuttle::Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), shuttle::Config::new()).run(scenario);
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

#[derive(Default)]
struct Object {
    status: AtomicU32,
    /// Guarded by the lock. Its loads and stores are separate steps, so that a race loses an update.
    count: AtomicU32,
}

#[derive(Clone, Copy)]
struct Ref(&'static Object);

struct Root<'t>(Ref, std::marker::PhantomData<&'t Thread>);

#[derive(Default)]
struct Signal {
    permit: Mutex<bool>,
    granted: Condvar,
}

#[derive(Default)]
struct Thread {
    signal: Signal,
    blocked_on: std::sync::Mutex<Option<Ref>>,
    interrupted: AtomicBool,
}

/// A virtual thread, whose scheduler is the signal.
struct Contender {
    monitor: Ref,
    ticket: std::cell::Cell<Option<contention::Ticket>>,
    signal: Signal,
}

// SAFETY: only its own thread uses the ticket.
unsafe impl Sync for Contender {}

impl Contender {
    fn new(monitor: Ref) -> &'static Self {
        leak(Self { monitor, ticket: None.into(), signal: Signal::default() })
    }

    fn monitor(&self) -> Ref {
        self.monitor
    }

    fn notify(&self) {}

    fn wake(&self) {
        self.signal.unpark();
    }

    fn acquire(&'static self, carrier: &Thread) {
        while !contention::unmounted::acquire_or_queue(carrier, self) {
            self.signal.park();
        }
    }
}

impl PartialEq for Ref {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl PartialEq for Thread {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Ref {
    fn status(&self) -> &AtomicU32 {
        &self.0.status
    }
}

impl Root<'_> {
    fn load(&self) -> Ref {
        self.0
    }
}

impl Signal {
    fn park(&self) {
        let permit = self.permit.lock().unwrap();
        *self.granted.wait_while(permit, |permit| !*permit).unwrap() = false;
    }

    fn unpark(&self) {
        *self.permit.lock().unwrap() = true;
        self.granted.notify_one();
    }
}

impl Thread {
    fn as_static(&self) -> &'static Self {
        // SAFETY: each thread here is leaked.
        unsafe { &*std::ptr::from_ref(self) }
    }

    fn root(&self, object: Ref) -> Root<'_> {
        Root(object, std::marker::PhantomData)
    }

    fn blocked_on(&self) -> Option<Ref> {
        *self.blocked_on.lock().unwrap()
    }

    fn set_blocked_on(&self, object: Option<Ref>) {
        *self.blocked_on.lock().unwrap() = object;
    }

    fn set_status(&self, _: Status) {}

    fn with_status<R>(&self, _: Status, action: impl FnOnce() -> R) -> R {
        action()
    }

    /// All objects collide, which is the hardest case.
    fn identity_hash(&self, _: Ref) -> i32 {
        1
    }

    fn sleepers(&self, _: i32) -> MutexGuard<'static, Sleepers> {
        SLEEPERS.lock().unwrap()
    }

    fn should_stop_waiting(&self, _: Option<Instant>) -> bool {
        self.interrupted.load(SeqCst)
    }

    fn await_signal(&self, _: Option<Instant>) {
        self.signal.park();
    }

    fn synchronized<R>(&self, object: Ref, action: impl FnOnce() -> R) -> R {
        if !contention::try_acquire(object) {
            contention::acquire_contended(self, object);
        }
        let result = action();
        contention::release(self, object);
        result
    }
}

fn increment(count: &AtomicU32) {
    count.store(count.load(SeqCst) + 1, SeqCst);
}

#[test]
fn a_lock_excludes_and_wakes_every_sleeper() {
    explore(|| {
        let object = Ref(leak(Object::default()));
        let work = move || {
            let thread = leak(Thread::default());
            for _ in 0..2 {
                thread.synchronized(object, || increment(&object.0.count));
            }
        };
        for worker in [spawn(work), spawn(work), spawn(work)] {
            worker.join().unwrap();
        }
        assert_eq!((object.0.count.load(SeqCst), object.status().load(SeqCst)), (6, 0));
    });
}

#[test]
fn locks_with_the_same_hash_wake_their_own_sleepers() {
    explore(|| {
        let objects = [(); 2].map(|()| Ref(leak(Object::default())));
        let workers = [0, 0, 0, 1, 1].map(|index| {
            let object = objects[index];
            spawn(move || leak(Thread::default()).synchronized(object, || increment(&object.0.count)))
        });
        for worker in workers {
            worker.join().unwrap();
        }
        assert_eq!(objects.map(|object| (object.0.count.load(SeqCst), object.status().load(SeqCst))), [(3, 0), (2, 0)]);
    });
}

#[test]
fn each_heir_passes_a_broadcast_on() {
    explore(|| {
        let object = Ref(leak(Object::default()));
        // A barrier: the last thread to arrive notifies the rest.
        let arrive = move || {
            let thread = leak(Thread::default());
            thread.synchronized(object, || {
                increment(&object.0.count);
                if object.0.count.load(SeqCst) == 4 {
                    contention::notify(thread, object, true);
                } else {
                    assert!(contention::wait(thread, object, Status::Waiting, None));
                }
            });
            thread.synchronized(object, || increment(&object.0.count));
        };
        for worker in [(); 4].map(|()| spawn(arrive)) {
            worker.join().unwrap();
        }
        assert_eq!((object.0.count.load(SeqCst), object.status().load(SeqCst)), (8, 0));
    });
}

#[test]
fn threads_with_and_without_carriers_wake_each_other() {
    explore(|| {
        let object = Ref(leak(Object::default()));
        // A barrier, as above.
        let arrive = move |unmounts: bool| {
            let (thread, waiter) = (leak(Thread::default()), Contender::new(object));
            if unmounts {
                Contender::new(object).acquire(thread);
            } else if !contention::try_acquire(object) {
                contention::acquire_contended(thread, object);
            }
            increment(&object.0.count);
            if object.0.count.load(SeqCst) == 4 {
                contention::notify(thread, object, true);
            } else if unmounts {
                contention::unmounted::wait(thread, waiter);
                waiter.signal.park();
                waiter.acquire(thread);
            } else {
                contention::wait(thread, object, Status::Waiting, None);
            }
            increment(&object.0.count);
            contention::release(thread, object);
        };
        for worker in [true, false, true, false].map(|unmounts| spawn(move || arrive(unmounts))) {
            worker.join().unwrap();
        }
        assert_eq!((object.0.count.load(SeqCst), object.status().load(SeqCst)), (8, 0));
    });
}

#[test]
fn an_interrupted_waiter_does_not_swallow_a_notification() {
    explore(|| {
        let object = Ref(leak(Object::default()));
        let [impatient, patient, notifier] = [(); 3].map(|()| leak(Thread::default()));
        let wait_once = move |thread: &'static Thread| {
            thread.synchronized(object, || {
                increment(&object.0.count);
                contention::wait(thread, object, Status::Waiting, None)
            })
        };
        let waiters = [spawn(move || wait_once(impatient)), spawn(move || wait_once(patient))];
        while notifier.synchronized(object, || object.0.count.load(SeqCst)) < 2 {
            shuttle::thread::yield_now();
        }
        spawn(move || {
            impatient.interrupted.store(true, SeqCst);
            impatient.signal.unpark();
        });
        notifier.synchronized(object, || contention::notify(notifier, object, false));
        let [first, second] = waiters;
        // If the first thread says that it missed the notification, the second must have it.
        if first.join().unwrap() {
            notifier.synchronized(object, || contention::notify(notifier, object, true));
        }
        assert!(second.join().unwrap());
    });
}

#[test]
fn no_thread_touches_objects_while_the_world_is_stopped() {
    explore(|| {
        let (rendezvous, touches) = (leak(Rendezvous::new()), leak(AtomicU32::new(0)));
        let flags = [(); 2].map(|()| leak(AtomicBool::new(true)));
        let mutators = flags.map(|safe| {
            spawn(move || {
                for _ in 0..2 {
                    if !rendezvous.try_resume(safe) {
                        rendezvous.wait_while_stopped(safe);
                    }
                    touches.fetch_add(1, SeqCst);
                    rendezvous.wait_while_stopped(safe);
                    touches.fetch_add(1, SeqCst);
                    rendezvous.become_safe(safe);
                }
            })
        });
        for _ in 0..2 {
            rendezvous.stop_others(|| flags.iter().all(|safe| safe.load(SeqCst)).then_some(()));
            let before = touches.load(SeqCst);
            shuttle::thread::yield_now();
            assert_eq!(touches.load(SeqCst), before);
            rendezvous.resume_others();
        }
        for mutator in mutators {
            mutator.join().unwrap();
        }
        assert_eq!(touches.load(SeqCst), 8);
    });
}
