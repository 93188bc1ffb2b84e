//! What each thread is doing and which locks it holds, read while the world is stopped: for thread dumps and
//! the management beans.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::FrameShape;
use rvm_classfile::{Instruction, Kind, access};
use rvm_macros::native;

use super::Trace;
use super::trace::is_shown;
use crate::execution::runtime::native_table::JNI_INDEX;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Handle, Ref, Root};
use crate::objects::jdk;
use crate::objects::jdk::continuations::{runs_on_continuation, state, virtual_thread};
use crate::objects::jdk::management::{OWNABLE_SYNCHRONIZER, ownable_synchronizer};
use crate::objects::jdk::stack::{HELD_LOCK, THREAD_SNAPSHOT, element, held_lock, thread_snapshot};
use crate::objects::thread::continuation::Chunk;
use crate::objects::thread::{Frame, Frames, Status, Thread, World};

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
    /// Each monitor held, with the position in the trace of the method that locked it, unless C code did. As in
    /// `java`'s dumps, that includes one which the thread has released to wait on it.
    pub monitors: Vec<(Root<'t>, Option<usize>)>,
    /// The virtual thread that it carries.
    pub carried: Option<Box<Snapshot<'t>>>,
}

/// What a thread is doing, apart from its frames.
struct Activity {
    status: i32,
    /// The one that it is entering or waiting on.
    monitor: Option<Ref>,
    /// The entries of its lock stack, oldest first.
    locks: Vec<Ref>,
}

impl<'t> Snapshot<'t> {
    /// Every live thread whose `java.lang.Thread` is `wanted`.
    pub fn take(observer: &'t Thread, wanted: impl Fn(Ref) -> bool) -> Vec<Self> {
        observer.stop_the_world(|world| {
            let mut snapshots = Vec::new();
            for thread in world.threads.iter() {
                if let Some(object) = thread.published_object()
                    && wanted(object)
                {
                    snapshots.push(Self::of(observer, world, thread, object));
                }
            }
            snapshots
        })
    }

    /// Of a platform thread, or of the virtual thread that it carries.
    fn of(observer: &'t Thread, world: &World, thread: &Thread, object: Ref) -> Self {
        let (is_virtual, mount) = (thread.object() != Some(object), thread.virtual_mount());
        let mut locks: Vec<Ref> = thread.lock_history().collect();
        let virtual_locks = locks.split_off(mount.map_or(locks.len(), |mount| mount.outer_locks.min(locks.len())));
        let carrier_status = thread.object().map_or(0, |carrier| carrier.get(&jdk::thread::STATUS));
        let activity = match (mount, is_virtual) {
            (None, _) => Activity { status: carrier_status, monitor: thread.blocked_on(), locks },
            (Some(_), true) => Activity { status: carrier_status, monitor: thread.blocked_on(), locks: virtual_locks },
            (Some(_), false) => Activity { status: Status::Waiting as i32, monitor: None, locks },
        };
        let frames = if is_virtual { thread.current_frames() } else { thread.platform_frames() };
        let carried = thread.current_object().filter(|_| mount.is_some() && !is_virtual);
        Self {
            times_blocked: thread.times_blocked.load(Relaxed),
            times_waited: thread.times_waited.load(Relaxed),
            carried: carried.map(|carried| Box::new(Self::of(observer, world, thread, carried))),
            ..Self::new(observer, world, object, Some(frames), activity)
        }
    }

    /// `None` unless the virtual thread is alive.
    fn of_virtual(observer: &'t Thread, world: &World, object: Ref) -> Option<Self> {
        if let Some(carrier) = Thread::carrying(object) {
            return Some(Self::of(observer, world, carrier, object));
        }
        let status = match object.get(&virtual_thread::STATE) & !state::SUSPENDED {
            state::NEW | state::TERMINATED => return None,
            state::PARKED => Status::Parked,
            state::TIMED_PARKED => Status::ParkedTimed,
            state::BLOCKING | state::BLOCKED => Status::Blocked,
            state::WAIT => Status::Waiting,
            state::TIMED_WAIT => Status::WaitingTimed,
            _ => Status::Runnable,
        };
        let chunk = Chunk::of(object.get(&virtual_thread::CONTINUATION)?);
        let monitor = chunk.as_ref().and_then(Chunk::contender).map(|contender| contender.monitor());
        let activity =
            Activity { status: status as i32, monitor, locks: chunk.iter().flat_map(Chunk::locks).collect() };
        Some(Self::new(observer, world, object, chunk.map(|chunk| chunk.frames()), activity))
    }

    fn new(observer: &'t Thread, world: &World, object: Ref, walk: Option<Frames>, activity: Activity) -> Self {
        let Activity { status, monitor, mut locks } = activity;
        let frames: Vec<Frame> = walk.into_iter().flatten().collect();
        let is_parked = status == Status::Parked as i32 || status == Status::ParkedTimed as i32;
        let parked_for = if is_parked { object.get(&jdk::thread::PARK_BLOCKER) } else { None };
        let owner = match (monitor, parked_for) {
            (Some(monitor), _) => world
                .threads
                .iter()
                .find(|other| other.holds_lock(monitor) && other.blocked_on() != Some(monitor))
                .and_then(|other| other.object()),
            (None, blocker) => blocker.and_then(synchronizer_owner),
        };
        let mut seen = hashbrown::HashSet::new();
        locks.retain(|&lock| seen.insert(lock));
        let with_frame = |lock: Ref| (observer.root(lock), frames.iter().rposition(|frame| has_locked(*frame, lock)));
        Self {
            object: observer.root(object),
            status,
            in_native: status == Status::Runnable as i32
                && frames.first().is_some_and(|frame| frame.method.header.native.load(Relaxed) == JNI_INDEX),
            times_blocked: 0,
            times_waited: 0,
            blocker: observer.root(monitor.or(parked_for)),
            owner: observer.root(owner),
            monitors: locks.into_iter().rev().map(with_frame).collect(),
            trace: Trace::capture(observer, frames.iter().copied()),
            carried: None,
        }
    }

    pub fn forget_released_monitor(&mut self) {
        if !self.is_parked() {
            let blocker = self.blocker.load();
            self.monitors.retain(|(monitor, _)| Some(monitor.load()) != blocker);
        }
    }

    pub fn is(&self, status: Status) -> bool {
        self.status == status as i32
    }

    pub fn is_parked(&self) -> bool {
        self.is(Status::Parked) || self.is(Status::ParkedTimed)
    }
}

/// For the JDK's own thread dumps. Null for a thread that is not alive.
#[native("jdk/internal/vm/ThreadSnapshot.create(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;" since 25)]
fn snapshot_object(thread: &Thread, target: Handle<'_>) -> Throws<Option<Ref>> {
    let snapshot = if runs_on_continuation(target.load()) {
        thread.stop_the_world(|world| Snapshot::of_virtual(thread, world, target.load()))
    } else {
        Snapshot::take(thread, |object| object == target.load()).pop()
    };
    let Some(mut snapshot) = snapshot else { return Ok(None) };
    let carrier =
        thread.root(runs_on_continuation(target.load()).then(|| target.get(&virtual_thread::CARRIER)).flatten());
    let frames = snapshot.trace.locations.clone();
    snapshot.trace.locations.retain(|&location| is_shown(location));
    let lock_class = HELD_LOCK.initialized(thread)?;
    let locks = runtime::new_array_with(thread, lock_class, &snapshot.monitors, |(monitor, position)| {
        let shown_above = |position: usize| frames[..position].iter().filter(|&&frame| is_shown(frame)).count() as i32;
        let lock = runtime::new_instance(thread, lock_class)?;
        lock.set(&held_lock::DEPTH, position.map_or(-1, shown_above));
        lock.set(&held_lock::OBJECT, monitor.load());
        Ok(lock)
    });
    let locks = thread.root(locks?);
    let trace = thread.root(snapshot.trace.to_elements(thread)?);
    element::FORMAT.call(thread, &[trace.load().into()])?;
    let blocker_kind = if snapshot.is_parked() {
        thread_snapshot::PARKED
    } else if snapshot.is(Status::Blocked) {
        thread_snapshot::ENTERING
    } else {
        thread_snapshot::WAITING
    };
    let object = runtime::new_instance(thread, THREAD_SNAPSHOT.initialized(thread)?)?;
    object.set(&thread_snapshot::NAME, target.get(&jdk::thread::NAME));
    object.set(&thread_snapshot::STATUS, snapshot.status);
    object.set(&thread_snapshot::CARRIER, carrier.load());
    object.set(&thread_snapshot::TRACE, trace.load());
    object.set(&thread_snapshot::LOCKS, locks.load());
    object.set(&thread_snapshot::BLOCKER, snapshot.blocker.load());
    object.set(&thread_snapshot::BLOCKER_KIND, blocker_kind);
    Ok(Some(object))
}

/// The thread that holds a `java.util.concurrent` lock.
pub fn synchronizer_owner(object: Ref) -> Option<Ref> {
    if OWNABLE_SYNCHRONIZER.is_supertype_of(object.class()) { object.get(&ownable_synchronizer::OWNER) } else { None }
}

/// Lock stacks do not say which frame took a lock, but a `synchronized` block shows it: the handler that covers
/// the block starts by unlocking a local variable.
fn has_locked(frame: Frame, monitor: Ref) -> bool {
    let method = frame.method;
    let shape = method.frame_shape();
    // SAFETY: the offsets come from the shape of the frame, and the bits are only compared.
    let holds =
        |offset: i32| unsafe { frame.peek_reference(offset) }.is_some_and(|slot| slot.0 == monitor.address() as u64);
    let code = if method.runs_natively() { None } else { method.code() };
    let Some(code) = code else {
        let is_owner = if method.is_static() { monitor == method.class.mirror() } else { holds(shape.local(0)) };
        return method.is(access::SYNCHRONIZED) && is_owner;
    };
    let unlocks = |start: u16| {
        let mut previous = Instruction::Nop;
        for (_, instruction) in code.instructions().skip_while(|(bci, _)| *bci < start).take(3) {
            if instruction == Instruction::MonitorExit
                && let Instruction::Load(Kind::Reference, local) = previous
                && holds(shape.local(local))
            {
                return true;
            }
            previous = instruction;
        }
        false
    };
    shape.synchronized && holds(FrameShape::LOCK)
        || code.handlers().any(|handler| handler.covers(frame.bci()) && unlocks(handler.handler))
}

/// The positions in `threads` of each cycle of threads that are waiting for one another's locks.
pub fn deadlocks(threads: &[Snapshot<'_>], monitors_only: bool) -> Vec<Vec<usize>> {
    let positions: hashbrown::HashMap<Ref, usize> =
        threads.iter().map(|thread| thread.object.load()).zip(0..).collect();
    let waits_for = |index: usize| {
        let thread = &threads[index];
        let waits = thread.is(Status::Blocked) || thread.is_parked() && !monitors_only;
        if !waits {
            return None;
        }
        positions.get(&thread.owner.load()?).copied()
    };
    let mut seen = vec![false; threads.len()];
    let mut cycles = Vec::new();
    for first in 0..threads.len() {
        let mut path = Vec::new();
        let mut next = Some(first);
        while let Some(index) = next
            && !seen[index]
        {
            seen[index] = true;
            path.push(index);
            next = waits_for(index);
        }
        // A path that runs into an earlier path, rather than into itself, has no new cycle.
        if let Some(start) = path.iter().position(|&index| Some(index) == next) {
            cycles.push(path.split_off(start));
        }
    }
    cycles
}
