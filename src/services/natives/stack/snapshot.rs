//! What each thread is doing and which locks it holds, read while the world is stopped: for thread dumps and
//! the management beans.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::FrameShape;
use rvm_classfile::{Instruction, Kind, access};

use super::Trace;
use crate::execution::runtime::native_table::JNI_INDEX;
use crate::objects::heap::{Ref, Root};
use crate::objects::jdk;
use crate::objects::jdk::management::{OWNABLE_SYNCHRONIZER, ownable_synchronizer};
use crate::objects::thread::{Frame, Status, Thread, World};

/// One thread at one moment. Its objects are rooted in the observer.
pub struct Snapshot<'t> {
    pub object: Root<'t>,
    pub status: i32,
    pub in_native: bool,
    pub times_blocked: u64,
    pub times_waited: u64,
    pub trace: Trace<'t>,
    /// The monitor that the thread is entering or waiting on, or the object for which it has parked.
    pub blocker: Root<'t, Option<Ref>>,
    /// The `java.lang.Thread` that holds the blocker.
    pub owner: Root<'t, Option<Ref>>,
    /// Each monitor held, with the position in the trace of the method that locked it, unless C code did.
    pub monitors: Vec<(Root<'t>, Option<usize>)>,
}

impl<'t> Snapshot<'t> {
    /// Every live thread whose `java.lang.Thread` is `wanted`.
    pub fn take(observer: &'t Thread, wanted: impl Fn(Ref) -> bool) -> Vec<Self> {
        observer.stop_the_world(|world| {
            let live = world.threads.iter().filter_map(|thread| Some((*thread, thread.object()?)));
            live.filter(|(_, object)| wanted(*object))
                .map(|(thread, object)| Self::of(observer, world, thread, object))
                .collect()
        })
    }

    fn of(observer: &'t Thread, world: &World, thread: &Thread, object: Ref) -> Self {
        let status = object.get(&jdk::thread::STATUS);
        let frames: Vec<Frame> = thread.frames().collect();
        let is_parked = [Status::Parked, Status::ParkedTimed].iter().any(|parked| *parked as i32 == status);
        let parked_for = object.get(&jdk::thread::PARK_BLOCKER).filter(|_| is_parked);
        let owner = match (thread.blocked_on(), parked_for) {
            (Some(monitor), _) => world
                .threads
                .iter()
                .find(|other| other.holds_lock(monitor) && other.blocked_on() != Some(monitor))
                .and_then(|other| other.object()),
            (None, blocker) => blocker.and_then(synchronizer_owner),
        };
        // A thread that is waiting on a monitor still lists it, but has released it.
        let monitors = thread.held_locks().into_iter().rev().filter(|monitor| Some(*monitor) != thread.blocked_on());
        Self {
            object: observer.root(object),
            status,
            in_native: status == Status::Runnable as i32
                && frames.first().is_some_and(|frame| frame.method.header.native.load(Relaxed) == JNI_INDEX),
            times_blocked: thread.times_blocked.load(Relaxed),
            times_waited: thread.times_waited.load(Relaxed),
            blocker: observer.root(thread.blocked_on().or(parked_for)),
            owner: observer.root(owner),
            monitors: monitors
                .map(|monitor| (observer.root(monitor), frames.iter().rposition(|frame| has_locked(*frame, monitor))))
                .collect(),
            trace: Trace::capture(observer, thread, usize::MAX),
        }
    }

    pub fn is(&self, status: Status) -> bool {
        self.status == status as i32
    }

    pub fn is_parked(&self) -> bool {
        self.is(Status::Parked) || self.is(Status::ParkedTimed)
    }
}

/// The thread that holds a `java.util.concurrent` lock.
pub fn synchronizer_owner(object: Ref) -> Option<Ref> {
    OWNABLE_SYNCHRONIZER.is_supertype_of(object.class()).then(|| object.get(&ownable_synchronizer::OWNER))?
}

/// Lock stacks do not say which frame took a lock, but a `synchronized` block shows it: the handler that covers
/// the block starts by unlocking a local variable.
fn has_locked(frame: Frame, monitor: Ref) -> bool {
    let (method, shape) = (frame.method, frame.method.frame_shape());
    // SAFETY: the offsets come from the shape of the frame, and the bits are only compared.
    let holds = |offset: i32| unsafe { frame.pointer.slot(offset) }.0 == monitor.address() as u64;
    let Some(code) = method.code().filter(|_| !method.runs_natively()) else {
        let is_owner = if method.is_static() { monitor == method.class.mirror() } else { holds(shape.local(0)) };
        return method.is(access::SYNCHRONIZED) && is_owner;
    };
    let unlocks = |start: u16| {
        let mut handler =
            code.instructions().skip_while(|(bci, _)| *bci < start).map(|(_, instruction)| instruction).take(3);
        let mut previous = Instruction::Nop;
        handler.any(|next| {
            let loaded = std::mem::replace(&mut previous, next);
            next == Instruction::MonitorExit
                && matches!(loaded, Instruction::Load(Kind::Reference, local) if holds(shape.local(local)))
        })
    };
    shape.synchronized && holds(FrameShape::LOCK)
        || code.handlers().any(|handler| handler.covers(frame.bci()) && unlocks(handler.handler))
}

/// The positions in `threads` of each cycle of threads that are waiting for one another's locks.
pub fn deadlocks(threads: &[Snapshot<'_>], monitors_only: bool) -> Vec<Vec<usize>> {
    let positions: hashbrown::HashMap<Ref, usize> =
        threads.iter().map(|thread| thread.object.load()).zip(0..).collect();
    let next = |index: &usize| {
        let thread = &threads[*index];
        let waits = thread.is(Status::Blocked) || thread.is_parked() && !monitors_only;
        positions.get(&thread.owner.load().filter(|_| waits)?).copied()
    };
    let mut seen = vec![false; threads.len()];
    let cycle_from = |first: usize| {
        let unseen = |index: &usize| !std::mem::replace(&mut seen[*index], true);
        let mut path: Vec<usize> = std::iter::successors(Some(first), next).take_while(unseen).collect();
        let end = next(path.last()?)?;
        Some(path.split_off(path.iter().position(|index| *index == end)?))
    };
    (0..threads.len()).filter_map(cycle_from).collect()
}
