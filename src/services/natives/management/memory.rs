//! The memory, memory-pool and garbage-collector beans. A bean is known by its name.

use std::ops::Range;

use rvm_macros::native;

use super::runtime::millis_since_start;
use crate::base::config::config;
use crate::base::counters::{self, Timings};
use crate::execution::loading;
use crate::execution::runtime::{self, Throws};
use crate::gc::history::{self, Collection, HISTORY, Size, Sizes};
use crate::objects::heap::spaces::SPACES;
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::management::{
    EXTENDED_COLLECTOR, MANAGER_BEAN, MEMORY_USAGE, POOL_BEAN, collector, extended_collector, gc_info, manager, memory,
    memory_usage, pool,
};
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

/// The heap's spaces come first, named as monitoring tools expect of a generational collector.
pub(super) const POOLS: [&str; 5] = ["Eden Space", "Survivor Space", "Tenured Gen", "Metaspace", "CodeCache"];
pub(super) const HEAP_POOLS: usize = 3;
pub(super) const OLD: usize = 2;
const METASPACE: usize = 3;
/// Each manager, and the pools that it looks after. The collectors come first, in the order of `gc::Kind`.
pub(super) const MANAGERS: [(&str, Range<usize>); 4] =
    [("Young", 0..OLD), ("Full", 0..HEAP_POOLS), ("Metaspace Manager", 3..4), ("CodeCacheManager", 4..5)];
const COLLECTORS: [&Timings; 2] = [&counters::YOUNG_PAUSES, &counters::FULL_PAUSES];
/// For a size that is not defined, and a threshold that is not supported.
const NONE: i64 = -1;

pub(super) fn pool_index(bean: Ref) -> usize {
    let name = bean.get(&pool::NAME).map(Ref::to_text);
    POOLS.iter().position(|known| name.as_deref() == Some(known)).expect("the VM names every pool")
}

pub(super) fn manager_index(bean: Ref) -> usize {
    let name = bean.get(&manager::NAME).map(Ref::to_text);
    MANAGERS.iter().position(|(known, _)| name.as_deref() == Some(known)).expect("the VM names every manager")
}

fn last_collection(collector: usize) -> Option<Collection> {
    let history = HISTORY.lock();
    if collector == 0 { history.last_young } else { history.last_full }
}

pub(super) fn current_sizes() -> Sizes {
    history::sizes(&SPACES.lock())
}

fn new_usage(thread: &Thread, initial: i64, Size { used, committed }: Size, max: Option<usize>) -> Throws<Ref> {
    let max = max.map_or(NONE, |max| max.max(committed) as i64);
    memory_usage::NEW.construct(thread, &[initial, used as i64, committed as i64, max].map(Into::into))
}

pub(super) fn new_pool_usage(thread: &Thread, pool: usize, size: Size) -> Throws<Ref> {
    let max = match pool {
        OLD => Some(config().max_heap),
        METASPACE => config().max_metaspace.filter(|&size| i64::try_from(size).is_ok()),
        _ => None,
    };
    new_usage(thread, NONE, size, max)
}

#[native("sun/management/MemoryImpl.getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;")]
fn total_usage(thread: &Thread, _this: Ref, heap: bool) -> Throws<Ref> {
    if heap {
        let spaces = SPACES.lock();
        let size = Size::new(spaces.used(), spaces.capacity());
        drop(spaces);
        new_usage(thread, config().initial_heap as i64, size, Some(config().max_heap))
    } else {
        let used = current_sizes()[HEAP_POOLS..].iter().map(|size| size.used).sum();
        new_usage(thread, NONE, Size::new(used, 0), None)
    }
}

#[native("sun/management/MemoryImpl.getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;")]
fn new_pools(thread: &Thread) -> Throws<Ref> {
    runtime::new_array_with(thread, POOL_BEAN.load(thread)?, POOLS.iter().enumerate(), |(index, name)| {
        let name = runtime::new_string(thread, name)?;
        // As on `java`, a young space has no usage threshold, since it is always filling up.
        let [usage, collection] =
            [index >= OLD, index < HEAP_POOLS].map(|is_supported| if is_supported { 0 } else { NONE });
        pool::NEW.construct(thread, &[name.into(), (index < HEAP_POOLS).into(), usage.into(), collection.into()])
    })
}

#[native("sun/management/MemoryImpl.getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;")]
fn new_managers(thread: &Thread) -> Throws<Ref> {
    // The program may have been started without the module `jdk.management`.
    let extended = loading::find(thread, registry().boot_loader(), EXTENDED_COLLECTOR.name.as_bytes())?.is_some();
    let collector = if extended { &extended_collector::NEW } else { &collector::NEW };
    runtime::new_array_with(thread, MANAGER_BEAN.load(thread)?, MANAGERS.iter().enumerate(), |(index, (name, _))| {
        let constructor = if index < COLLECTORS.len() { collector } else { &manager::NEW };
        constructor.construct(thread, &[runtime::new_string(thread, name)?.into()])
    })
}

/// Some of the beans in the array that the JDK keeps.
fn select(thread: &Thread, beans: Option<Ref>, wanted: impl Fn(usize) -> bool) -> Throws<Ref> {
    let beans = runtime::non_null(thread, beans)?;
    let chosen = beans.references().enumerate().filter(|(index, _)| wanted(*index)).map(|(_, bean)| bean);
    runtime::new_array_holding(thread, beans.class().element().expect("an array"), chosen)
}

#[native("sun/management/MemoryPoolImpl.getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;")]
fn managers_of(thread: &Thread, this: Ref) -> Throws<Ref> {
    let pool = pool_index(this);
    select(thread, memory::MANAGERS.call(thread, &[])?.get(), |manager| MANAGERS[manager].1.contains(&pool))
}

#[native("sun/management/MemoryManagerImpl.getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;")]
fn pools_of(thread: &Thread, this: Ref) -> Throws<Ref> {
    let manager = manager_index(this);
    select(thread, memory::POOLS.call(thread, &[])?.get(), |pool| MANAGERS[manager].1.contains(&pool))
}

#[native("sun/management/MemoryPoolImpl.getUsage0()Ljava/lang/management/MemoryUsage;")]
fn usage(thread: &Thread, this: Ref) -> Throws<Ref> {
    let pool = pool_index(this);
    new_pool_usage(thread, pool, current_sizes()[pool])
}

/// A pool shrinks only in a collection, so its peak is now or was just before one.
#[native("sun/management/MemoryPoolImpl.getPeakUsage0()Ljava/lang/management/MemoryUsage;")]
fn peak_usage(thread: &Thread, this: Ref) -> Throws<Ref> {
    let pool = pool_index(this);
    let earlier = HISTORY.lock().peaks[pool];
    new_pool_usage(thread, pool, current_sizes()[pool].max(earlier))
}

#[native("sun/management/MemoryPoolImpl.resetPeakUsage0()V")]
fn reset_peak(_: &Thread, this: Ref) {
    HISTORY.lock().peaks[pool_index(this)] = Size::ZERO;
}

/// What the pool held after it was last collected; null outside the heap.
#[native("sun/management/MemoryPoolImpl.getCollectionUsage0()Ljava/lang/management/MemoryUsage;")]
fn collection_usage(thread: &Thread, this: Ref) -> Throws<Option<Ref>> {
    let pool = pool_index(this);
    if pool >= HEAP_POOLS {
        return Ok(None);
    }
    let latest = if pool == OLD {
        HISTORY.lock().last_of_old
    } else {
        (0..COLLECTORS.len()).filter_map(last_collection).max_by_key(|collection| collection.ended)
    };
    let size = latest.map_or(Size::ZERO, |collection| collection.after[pool]);
    new_pool_usage(thread, pool, size).map(Some)
}

#[native("sun/management/GarbageCollectorImpl.getCollectionCount()J")]
fn collection_count(_: &Thread, this: Ref) -> i64 {
    COLLECTORS[manager_index(this)].count.get() as i64
}

#[native("sun/management/GarbageCollectorImpl.getCollectionTime()J")]
fn collection_time(_: &Thread, this: Ref) -> i64 {
    COLLECTORS[manager_index(this)].total().as_millis() as i64
}

/// A `GcInfo` has only the standard attributes.
#[native(
    "com/sun/management/internal/GcInfoBuilder.getNumGcExtAttributes(Ljava/lang/management/GarbageCollectorMXBean;)I"
)]
fn extra_attribute_count(_: &Thread, _this: Ref, _collector: Ref) -> i32 {
    0
}

#[native(
    "com/sun/management/internal/GcInfoBuilder.fillGcAttributeInfo(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C[Ljava/lang/String;)V"
)]
fn describe_extra_attributes(
    _: &Thread,
    _this: Ref,
    _collector: Ref,
    _count: i32,
    _names: Ref,
    _types: Ref,
    _texts: Ref,
) {
}

#[native(
    "com/sun/management/internal/GcInfoBuilder.getLastGcInfo0(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;)Lcom/sun/management/GcInfo;"
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's method has them")]
fn last_collection_info(
    thread: &Thread,
    this: Handle<'_>,
    collector: Ref,
    _extra_count: i32,
    extras: Handle<'_>,
    _extra_types: Ref,
    _before: Ref,
    _after: Ref,
) -> Throws<Option<Ref>> {
    let index = manager_index(collector);
    let Some(collection) = last_collection(index) else { return Ok(None) };
    new_collection_info(thread, this.load(), COLLECTORS[index].count.get(), collection, extras.load()).map(Some)
}

/// The `GcInfo` of a collector's `number`th collection.
pub(super) fn new_collection_info(
    thread: &Thread,
    builder: Ref,
    number: u64,
    Collection { started, ended, before, after }: Collection,
    extras: Ref,
) -> Throws<Ref> {
    let builder = thread.root(builder);
    let extras = thread.root(extras);
    let usages = |sizes: Sizes| {
        let pools = sizes.into_iter().enumerate();
        runtime::new_array_with(thread, MEMORY_USAGE.load(thread)?, pools, |(pool, size)| {
            new_pool_usage(thread, pool, size)
        })
    };
    let before = thread.root(usages(before)?);
    let after = usages(after)?;
    let arguments = [
        builder.load().into(),
        (number as i64).into(),
        millis_since_start(started).into(),
        millis_since_start(ended).into(),
        before.load().into(),
        after.into(),
        extras.load().into(),
    ];
    gc_info::NEW.construct(thread, &arguments)
}
