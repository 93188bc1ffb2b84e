//! The life of an inline cache: empty, monomorphic, polymorphic, megamorphic.
//!
//! Entries are only ever added, each in one atomic word, until a class that they name is unloaded.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use parking_lot::Mutex;
use rvm_abi::layout::InlineCache;
use rvm_abi::layout::map::ZEROES;

use super::Throws;
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::Ptr;
use crate::execution::hooks;
use crate::execution::loading::{lookup, selector_count};
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef};
use crate::objects::thread::Thread;

/// Held to change any cache. It lists those that name a class which may be unloaded before they are.
static CHANGES: Mutex<Vec<(StorageRef, Ptr<VirtualSite>)>> = Mutex::new(Vec::new());

type Entries = [AtomicU64; InlineCache::OTHERS];

/// An `invokevirtual` or `invokeinterface` whose target depends on the receiver.
#[repr(C)]
pub struct VirtualSite {
    pub cache: InlineCache,
    pub resolved: MethodRef,
    /// The class or interface that the instruction names.
    pub named: ClassRef,
    /// Of the receivers that the cache has had to learn.
    pub has_several_targets: AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Empty,
    Monomorphic,
    Polymorphic,
    Megamorphic,
}

fn unpack(entry: u64) -> Option<(ClassRef, MethodRef)> {
    // SAFETY: an entry is zero, or holds a class and a method that are still loaded.
    unsafe { Ptr::new(entry as u32).map(|class| (class, Ptr::at((entry >> 32) as u32))) }
}

impl VirtualSite {
    pub fn new(named: ClassRef, resolved: MethodRef) -> Self {
        let interface =
            resolved.class.is_interface().then(|| if named.is_interface() { named } else { resolved.class });
        // A selector past the shared table of zeroes could not be looked up, so its own interface serves.
        let interface = interface
            .map(|wide| if wide.selector(resolved) < ZEROES.len() / size_of::<u32>() { wide } else { resolved.class });
        let cache = InlineCache {
            interface: interface.map_or(0, Ptr::address),
            index: interface.map_or(resolved.vtable_index, |interface| interface.selector(resolved) as u32),
            ..InlineCache::default()
        };
        Self { cache, resolved, named, has_several_targets: AtomicBool::new(false) }
    }

    /// The interface whose method table a megamorphic call uses; otherwise it uses the vtable.
    #[inline]
    pub fn interface(&self) -> Option<ClassRef> {
        // SAFETY: `new` stored zero or the address of an interface that the caller depends on.
        unsafe { Ptr::new(self.cache.interface) }
    }

    #[inline]
    fn others(&self) -> &[AtomicU64] {
        match self.cache.others.load(Acquire) {
            0 | InlineCache::MEGAMORPHIC => &[],
            // SAFETY: any other value is the address of the entries.
            address => unsafe { Ptr::<Entries>::at(address).as_ref() },
        }
    }

    fn entries(&self) -> impl Iterator<Item = &AtomicU64> {
        [&self.cache.first].into_iter().chain(self.others())
    }

    pub fn receivers(&self) -> impl Iterator<Item = (ClassRef, MethodRef)> {
        self.entries().filter_map(|entry| unpack(entry.load(Acquire)))
    }

    pub fn state(&self) -> State {
        match self.receivers().count() {
            _ if self.cache.others.load(Relaxed) == InlineCache::MEGAMORPHIC => State::Megamorphic,
            0 => State::Empty,
            1 => State::Monomorphic,
            _ => State::Polymorphic,
        }
    }

    /// The target for a receiver of this class, if it can be found without changing anything.
    #[inline]
    pub fn probe(&self, class: ClassRef) -> Option<MethodRef> {
        let hit = |entry: &AtomicU64| {
            unpack(entry.load(Acquire)).filter(|(seen, _)| *seen == class).map(|(_, target)| target)
        };
        hit(&self.cache.first).or_else(|| match (self.cache.others.load(Relaxed), self.interface()) {
            (InlineCache::MEGAMORPHIC, None) => Some(class.vtable(self.cache.index)),
            (InlineCache::MEGAMORPHIC, Some(interface)) => {
                let table = class.interface_entry(interface)?.methods.load(Acquire);
                // SAFETY: the table covers every selector, and holds methods' addresses or zero.
                unsafe { Ptr::new(self.selector_in(table).load(Acquire)) }
            }
            _ => self.others().iter().find_map(hit),
        })
    }

    /// # Safety
    /// `table` must be a method table for the site's interface.
    unsafe fn selector_in(&self, table: u32) -> &AtomicU32 {
        // SAFETY: the index is one of that interface's selectors.
        unsafe { Ptr::<AtomicU32>::at(table + self.cache.index * size_of::<u32>() as u32).as_ref() }
    }

    /// Clears the entries for some receivers. The world must be stopped.
    pub fn forget_receivers(&self, is_gone: impl Fn(ClassRef) -> bool) {
        for entry in self.entries() {
            if unpack(entry.load(Relaxed)).is_some_and(|(class, _)| is_gone(class)) {
                entry.store(0, Relaxed);
            }
        }
    }

    fn fill_table(&self, class: ClassRef, target: MethodRef) {
        let Some((interface, entry)) =
            self.interface().and_then(|interface| Some((interface, class.interface_entry(interface)?)))
        else {
            return;
        };
        if entry.methods.load(Relaxed) as usize == ZEROES.start {
            entry.methods.store(class.storage.arena.allocate(selector_count(interface) * size_of::<u32>()), Release);
        }
        // SAFETY: the table was made for this interface.
        unsafe { self.selector_in(entry.methods.load(Relaxed)) }.store(target.address(), Release);
    }
}

/// Selects through the receiver's own tables, for a call that has no site to keep a cache in.
pub fn select_by_table(thread: &Thread, class: ClassRef, resolved: MethodRef) -> Throws<MethodRef> {
    let site = VirtualSite::new(resolved.class, resolved);
    site.cache.others.store(InlineCache::MEGAMORPHIC, Relaxed);
    site.probe(class).map(Ok).unwrap_or_else(|| {
        let target = lookup::select(thread, class, resolved)?;
        let _changing = CHANGES.lock();
        site.fill_table(class, target);
        Ok(target)
    })
}

impl Ptr<VirtualSite> {
    /// Selects the target for a receiver that the cache may not know, and remembers it. `call` is the site's method and
    /// offset. Collects garbage only if it fails.
    pub fn select(self, thread: &Thread, call: (MethodRef, u16), class: ClassRef) -> Throws<MethodRef> {
        if let Some(target) = self.probe(class) {
            return Ok(target);
        }
        counters::CACHE_MISSES.add(1);
        if self.named.is_interface() {
            lookup::require_interface(thread, class, self.named)?;
        }
        let target = lookup::select(thread, class, self.resolved)?;
        if config().inline_caches {
            self.remember(call, class, target);
        }
        Ok(target)
    }

    fn remember(self, call @ (caller, _): (MethodRef, u16), class: ClassRef, target: MethodRef) {
        let storage = caller.class.storage;
        let mut mortal_sites = CHANGES.lock();
        if self.probe(class).is_some() {
            return;
        }
        let before = self.state();
        if self.receivers().next().is_some_and(|(_, first)| first != target) {
            self.has_several_targets.store(true, Relaxed);
        }
        if before != State::Empty && self.cache.others.load(Relaxed) == 0 {
            self.cache.others.store(storage.arena.put(Entries::default()).address(), Release);
        }
        // Taken now, as a megamorphic cache no longer leads to its entries.
        let receivers = self.receivers();
        match self.entries().find(|entry| entry.load(Relaxed) == 0).filter(|_| before != State::Megamorphic) {
            Some(vacant) => {
                let is_mortal = |class: ClassRef| !class.storage.outlives(storage);
                if is_mortal(class) && !self.receivers().any(|(listed, _)| is_mortal(listed)) {
                    mortal_sites.push((storage, self));
                }
                vacant.store(u64::from(target.address()) << 32 | u64::from(class.address()), Release);
            }
            None => {
                self.fill_table(class, target);
                self.give_up();
            }
        }
        if self.state() != before {
            let earlier = receivers.filter(|&(seen, _)| seen != class);
            hooks::views().inline_cache_changed(call, self, &mut earlier.chain([(class, target)]));
        }
    }

    /// For optimised code, which looks only in the tables.
    pub fn remember_in_table(self, class: ClassRef, target: MethodRef) {
        let _changing = CHANGES.lock();
        self.fill_table(class, target);
    }

    /// Makes the site megamorphic.
    pub fn give_up(self) {
        // Compiled code looks only in the tables from now on.
        for (class, target) in self.receivers() {
            self.fill_table(class, target);
        }
        self.cache.others.store(InlineCache::MEGAMORPHIC, Release);
    }
}

/// Clears the entries that name classes about to be unloaded. The world must be stopped.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    CHANGES.lock().retain(|&(owner, site)| {
        if is_dead(owner) {
            return false;
        }
        site.forget_receivers(|class| is_dead(class.storage));
        site.receivers().any(|(class, _)| !class.storage.outlives(owner))
    });
}
