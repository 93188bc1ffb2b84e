//! `ThreadMXBean`: counts, processor time, allocation, stacks, locks and deadlocks.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rvm_macros::native;

use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Handle, Ref, Root};
use crate::objects::jdk;
use crate::objects::jdk::management::{THREAD_INFO, thread_info};
use crate::objects::thread::{THREADS, Thread, allocated_by_all};
use crate::services::natives::clocks;
use crate::services::natives::stack::{Snapshot, deadlocks, held_synchronizers};

/// For a thread that has ended, and for a time that is not measured.
const UNKNOWN: i64 = -1;

/// The kernel always keeps the times, so this only decides whether the bean reports them.
static CPU_TIME_ENABLED: AtomicBool = AtomicBool::new(true);
/// The same for the bytes that threads allocate.
static ALLOCATED_BYTES_ENABLED: AtomicBool = AtomicBool::new(true);

fn id(object: Ref) -> i64 {
    object.get(&jdk::thread::ID)
}

/// The beans leave virtual threads out.
fn is_platform_thread(thread: &Thread) -> bool {
    thread.object().is_some_and(|object| !jdk::is_virtual_thread(object))
}

#[native("sun/management/VMManagementImpl.getTotalThreadCount()J")]
fn started(_: &Thread, _this: Ref) -> i64 {
    THREADS.lock().started as i64
}

#[native("sun/management/VMManagementImpl.getLiveThreadCount()I")]
fn live(_: &Thread, _this: Ref) -> i32 {
    THREADS.lock().attached.iter().filter(|thread| is_platform_thread(thread)).count() as i32
}

#[native("sun/management/VMManagementImpl.getDaemonThreadCount()I")]
fn daemons(_: &Thread, _this: Ref) -> i32 {
    THREADS.lock().attached.iter().filter(|thread| is_platform_thread(thread) && thread.daemon.load(Relaxed)).count()
        as i32
}

#[native("sun/management/VMManagementImpl.getPeakThreadCount()I")]
fn peak(_: &Thread, _this: Ref) -> i32 {
    THREADS.lock().peak as i32
}

#[native("sun/management/ThreadImpl.resetPeakThreadCount0()V")]
fn reset_peak(_: &Thread) {
    let mut threads = THREADS.lock();
    threads.peak = threads.attached.len();
}

#[native("sun/management/VMManagementImpl.isThreadCpuTimeEnabled()Z")]
fn is_cpu_time_enabled(_: &Thread, _this: Ref) -> bool {
    CPU_TIME_ENABLED.load(Relaxed)
}

#[native("sun/management/ThreadImpl.setThreadCpuTimeEnabled0(Z)V")]
fn enable_cpu_time(_: &Thread, enabled: bool) {
    CPU_TIME_ENABLED.store(enabled, Relaxed);
}

/// Thread zero is the current one. While a thread is listed, its OS thread has not ended.
fn measure(current: &Thread, wanted: i64, gauge: impl Fn(&Thread) -> i64) -> i64 {
    if wanted == 0 {
        return gauge(current);
    }
    let threads = THREADS.lock();
    threads
        .attached
        .iter()
        .find(|thread| thread.object().map(id) == Some(wanted))
        .map_or(UNKNOWN, |thread| gauge(thread))
}

fn measure_each(current: &Thread, ids: Ref, results: Ref, gauge: impl Fn(&Thread) -> i64) {
    let found: Vec<i64> = ids.elements::<i64>().iter().map(|&id| measure(current, id, &gauge)).collect();
    results.write_elements(0, &found);
}

/// In nanoseconds.
fn processor_time(thread: &Thread, user_only: bool) -> i64 {
    let os_thread = thread.os_thread.load(Relaxed) as libc::pthread_t;
    let mut clock = 0;
    // SAFETY: the thread is alive, and the call writes only `clock`.
    if os_thread == 0 || unsafe { libc::pthread_getcpuclockid(os_thread, &raw mut clock) } != 0 {
        return 0;
    }
    // The low two bits of a Linux CPU clock say what it counts; 1 is user time.
    clocks::nanos(if user_only { clock & !3 | 1 } else { clock })
}

#[native("sun/management/VMManagementImpl.isThreadAllocatedMemoryEnabled()Z")]
fn are_allocated_bytes_enabled(_: &Thread, _this: Ref) -> bool {
    ALLOCATED_BYTES_ENABLED.load(Relaxed)
}

#[native("sun/management/ThreadImpl.setThreadAllocatedMemoryEnabled0(Z)V")]
fn enable_allocated_bytes(_: &Thread, enabled: bool) {
    ALLOCATED_BYTES_ENABLED.store(enabled, Relaxed);
}

#[native("sun/management/ThreadImpl.getThreadAllocatedMemory0(J)J")]
fn allocated_bytes(thread: &Thread, id: i64) -> i64 {
    measure(thread, id, |thread| thread.allocated_bytes() as i64)
}

#[native("sun/management/ThreadImpl.getThreadAllocatedMemory1([J[J)V")]
fn allocated_bytes_of_each(thread: &Thread, ids: Ref, sizes: Ref) {
    measure_each(thread, ids, sizes, |thread| thread.allocated_bytes() as i64);
}

#[native("sun/management/ThreadImpl.getTotalThreadAllocatedMemory()J")]
fn allocated_bytes_of_all(_: &Thread) -> i64 {
    allocated_by_all() as i64
}

#[native("sun/management/ThreadImpl.getThreadTotalCpuTime0(J)J")]
fn total_time(thread: &Thread, id: i64) -> i64 {
    measure(thread, id, |thread| processor_time(thread, false))
}

#[native("sun/management/ThreadImpl.getThreadUserCpuTime0(J)J")]
fn user_time(thread: &Thread, id: i64) -> i64 {
    measure(thread, id, |thread| processor_time(thread, true))
}

#[native("sun/management/ThreadImpl.getThreadTotalCpuTime1([J[J)V")]
fn total_times(thread: &Thread, ids: Ref, times: Ref) {
    measure_each(thread, ids, times, |thread| processor_time(thread, false));
}

#[native("sun/management/ThreadImpl.getThreadUserCpuTime1([J[J)V")]
fn user_times(thread: &Thread, ids: Ref, times: Ref) {
    measure_each(thread, ids, times, |thread| processor_time(thread, true));
}

#[native("sun/management/ThreadImpl.getThreadInfo1([JI[Ljava/lang/management/ThreadInfo;)V")]
fn fill_infos(thread: &Thread, ids: Ref, depth: i32, target: Handle<'_>) -> Throws<()> {
    let infos = infos(thread, Some(ids), false, false, depth)?;
    infos.copy_elements(0..infos.length(), target.load(), 0);
    Ok(())
}

/// No `ids` means every thread, and a negative `depth` means every frame.
#[native("sun/management/ThreadImpl.dumpThreads0([JZZI)[Ljava/lang/management/ThreadInfo;")]
fn infos(thread: &Thread, ids: Option<Ref>, monitors: bool, synchronizers: bool, depth: i32) -> Throws<Ref> {
    let ids = ids.map(|ids| ids.elements::<i64>().to_vec());
    if ids.iter().flatten().any(|id| *id <= 0) {
        throw!(thread, ILLEGAL_ARGUMENT, "Invalid thread ID entry");
    }
    let wanted: Option<HashSet<i64>> = ids.as_ref().map(|ids| ids.iter().copied().collect());
    let locks = if synchronizers { held_synchronizers(thread) } else { HashMap::new() };
    let mut snapshots = Snapshot::take(thread, |object| {
        !jdk::is_virtual_thread(object) && wanted.as_ref().is_none_or(|ids| ids.contains(&id(object)))
    });
    for snapshot in &mut snapshots {
        snapshot.trace.locations.truncate(depth as u32 as usize);
        let len = snapshot.trace.locations.len();
        snapshot.forget_released_monitor();
        snapshot.monitors.retain(|(_, frame)| monitors && frame.is_none_or(|frame| frame < len));
    }
    let ids = ids.unwrap_or_else(|| snapshots.iter().map(|snapshot| id(snapshot.object.load())).collect());
    let by_id: HashMap<i64, _> = snapshots.iter().map(|snapshot| (id(snapshot.object.load()), snapshot)).collect();
    runtime::new_array_with(thread, THREAD_INFO.load(thread)?, ids, |id| {
        let locks = locks.get(&id).map_or(&[][..], Vec::as_slice);
        by_id.get(&id).map(|snapshot| new_info(thread, snapshot, locks)).transpose()
    })
}

fn new_info(thread: &Thread, snapshot: &Snapshot<'_>, synchronizers: &[Root<'_>]) -> Throws<Ref> {
    let Snapshot { object, blocker, owner, monitors, .. } = snapshot;
    let trace = thread.root(snapshot.trace.to_elements(thread)?);
    let depths: Vec<i32> = monitors.iter().map(|(_, frame)| frame.map_or(-1, |frame| frame as i32)).collect();
    let depths = thread.root(runtime::new_array_from(thread, &depths)?);
    let monitors =
        thread.root(runtime::new_array_with(thread, jdk::OBJECT.get(), monitors, |(monitor, _)| Ok(monitor.load()))?);
    let synchronizers = runtime::new_array_with(thread, jdk::OBJECT.get(), synchronizers, |lock| Ok(lock.load()))?;
    let status = snapshot.status | if snapshot.in_native { thread_info::IN_NATIVE } else { 0 };
    let identity = [object.load().into(), status.into(), blocker.load().into(), owner.load().into()];
    let counts = [snapshot.times_blocked as i64, UNKNOWN, snapshot.times_waited as i64, UNKNOWN].map(Into::into);
    let stack = [trace.load(), monitors.load(), depths.load(), synchronizers].map(Into::into);
    thread_info::NEW.construct(thread, [identity, counts, stack].as_flattened())
}

/// Null if there are none.
fn deadlocked(thread: &Thread, monitors_only: bool) -> Throws<Option<Ref>> {
    let snapshots = Snapshot::take(thread, |_| true);
    let members = deadlocks(&snapshots, monitors_only).concat();
    if members.is_empty() {
        return Ok(None);
    }
    runtime::new_array_with(thread, jdk::THREAD.get(), &members, |index| Ok(snapshots[*index].object.load())).map(Some)
}

#[native("sun/management/ThreadImpl.findMonitorDeadlockedThreads0()[Ljava/lang/Thread;")]
fn deadlocked_on_monitors(thread: &Thread) -> Throws<Option<Ref>> {
    deadlocked(thread, true)
}

#[native("sun/management/ThreadImpl.findDeadlockedThreads0()[Ljava/lang/Thread;")]
fn deadlocked_on_any_locks(thread: &Thread) -> Throws<Option<Ref>> {
    deadlocked(thread, false)
}
