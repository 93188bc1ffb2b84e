//! The full collection, of a heap whose young spaces are empty: mark, unload classes, and slide what is live down.
//!
//! The bitmap has a bit for every word of a live object, so an object's new address is a count of the bits before
//! it. No header is disturbed, and one pass both updates and moves.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::object::ALIGNMENT;

use super::references::{self, Discovered, Tracer, referent_of};
use super::{frame_maps, roots};
use crate::base::counters;
use crate::base::memory::pages;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::spaces::{OLD, Spaces, is_pinned};
use crate::objects::heap::{Place, Ref, cards};
use crate::objects::metadata::{ClassRef, Loader, Shape, Storage, StorageRef, registry};
use crate::objects::thread::World;

const BITS: usize = u64::BITS as usize;

pub fn collect(world: &World, spaces: &mut Spaces, clear_soft: bool) {
    let live = LiveWords(vec![0; (spaces.old.len() / ALIGNMENT).div_ceil(BITS) + 1]);
    let mut marker =
        Marker { live, unscanned: Vec::new(), storages: Vec::new(), discovered: Discovered::default(), clear_soft };
    for storage in registry().storages() {
        storage.reached.store(false, Relaxed);
    }
    for storage in registry().storages().filter(|storage| storage.permanent || storage.held.load(Relaxed)) {
        marker.reach(storage);
    }
    for frame in world.threads.iter().flat_map(|thread| thread.frames()) {
        marker.reach(frame.method.class.storage);
    }
    for object in world.threads.iter().flat_map(|thread| thread.optimised_frames()).flat_map(|frame| frame.constants())
    {
        marker.mark(object);
    }
    roots::update(world, |object| {
        marker.mark(object);
        object
    });
    marker.drain();
    references::process(&mut marker);
    roots::sweep_weak(|object| marker.survivor(object));
    CONSTANTS.lock().sweep(|object| marker.survivor(object));
    unload(world);

    let plan = Plan::new(marker.live);
    roots::update(world, |object| plan.destination(object));
    roots::sweep_weak(|object| Some(plan.destination(object)));
    CONSTANTS.lock().sweep(|object| Some(plan.destination(object)));
    INTERNED.lock().sweep_old(|string| plan.live.contains(string).then(|| plan.destination(string)));
    for object in registry().storages().flat_map(|storage| storage.pinned_objects()) {
        plan.update_fields(object);
    }
    plan.compact(spaces);
}

struct LiveWords(Vec<u64>);

fn word_index(address: usize) -> usize {
    (address - OLD) / ALIGNMENT
}

impl LiveWords {
    #[inline]
    fn contains(&self, object: Ref) -> bool {
        let index = word_index(object.address());
        self.0[index / BITS] >> (index % BITS) & 1 != 0
    }

    #[inline]
    fn insert(&mut self, start: usize, size: usize) {
        let (mut index, end) = (word_index(start), word_index(start + size));
        while index < end {
            let count = (end - index).min(BITS - index % BITS);
            self.0[index / BITS] |= u64::MAX >> (BITS - count) << (index % BITS);
            index += count;
        }
    }

    /// The first live word at or after `address`.
    #[inline]
    fn next(&self, address: usize) -> Option<usize> {
        let index = word_index(address);
        let found = match self.0[index / BITS] >> (index % BITS) {
            0 => {
                let block = (index / BITS + 1..self.0.len()).find(|&block| self.0[block] != 0)?;
                block * BITS + self.0[block].trailing_zeros() as usize
            }
            rest => index + rest.trailing_zeros() as usize,
        };
        Some(OLD + found * ALIGNMENT)
    }
}

struct Marker {
    live: LiveWords,
    unscanned: Vec<Ref>,
    /// Those reached but not yet scanned.
    storages: Vec<StorageRef>,
    discovered: Discovered,
    clear_soft: bool,
}

/// The only pinned objects that others refer to are mirrors.
fn storage_of_pinned(mirror: Ref) -> StorageRef {
    ClassRef::from_mirror(mirror).storage
}

impl Marker {
    #[inline]
    fn reach(&mut self, storage: StorageRef) {
        if !storage.reached.load(Relaxed) {
            storage.reached.store(true, Relaxed);
            self.storages.push(storage);
        }
    }

    /// Marks only the first word, so that the object is not touched until it is scanned.
    #[inline]
    fn mark(&mut self, object: Ref) {
        if is_pinned(object.address()) {
            self.reach(storage_of_pinned(object));
        } else if !self.live.contains(object) {
            self.live.insert(object.address(), ALIGNMENT);
            self.unscanned.push(object);
        }
    }

    #[inline]
    fn follow(&mut self, place: Place) {
        if let Some(object) = place.load() {
            self.mark(object);
        }
    }

    fn drain(&mut self) {
        loop {
            while let Some(object) = self.unscanned.pop() {
                self.scan(object);
            }
            let Some(storage) = self.storages.pop() else { return };
            for other in storage.dependencies() {
                self.reach(other);
            }
            for object in storage.pinned_objects() {
                object.for_each_reference(|place| self.follow(place));
            }
        }
    }

    #[inline]
    fn scan(&mut self, object: Ref) {
        let class = object.class();
        self.live.insert(object.address(), object.size());
        self.reach(class.storage);
        object.for_each_reference(|place| self.follow(place));
        match class.shape {
            Shape::Reference(kind) if !self.discovered.add(object, kind, self.clear_soft) => {
                self.follow(referent_of(object))
            }
            Shape::Loader => {
                if let Some(loader) = Loader::of(object) {
                    self.reach(loader.storage);
                }
            }
            _ => {}
        }
    }
}

impl Tracer for Marker {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        let alive = if is_pinned(object.address()) {
            storage_of_pinned(object).reached.load(Relaxed)
        } else {
            self.live.contains(object)
        };
        alive.then_some(object)
    }

    fn revive(&mut self, object: Ref) -> Ref {
        self.mark(object);
        self.drain();
        object
    }

    fn discovered(&mut self) -> &mut Discovered {
        &mut self.discovered
    }
}

/// Frees the storages that the mark did not reach, once everything that names them has let go.
fn unload(world: &World) {
    let is_dead = |storage: StorageRef| !storage.reached.load(Relaxed);
    for listener in super::listener::all() {
        listener.marked(world, &is_dead);
    }
    let dead: Vec<_> = registry().storages().filter(|storage| is_dead(*storage)).collect();
    if dead.is_empty() {
        return;
    }
    for listener in super::listener::all() {
        listener.unloading(&is_dead);
    }
    frame_maps::with_maps(|maps| maps.forget(is_dead));
    for storage in dead {
        for class in storage.classes().filter(|class| !class.is_array()) {
            tracing::info!(target: "class", %class, "unloaded {class}");
            counters::CLASSES_UNLOADED.add(1);
        }
        for chunk in storage.pinned.chunks() {
            // SAFETY: the storage is dead.
            unsafe { cards::forget(chunk.start / cards::SIZE * cards::SIZE..chunk.end) };
        }
    }
    // SAFETY: the world is stopped, nothing live reaches these storages, and the weak tables have just forgotten them.
    unsafe { Storage::free_all(is_dead) };
}

struct Plan {
    live: LiveWords,
    /// The number of live words before each block of the bitmap.
    before: Vec<u32>,
    /// Nothing below this address moves.
    settled: usize,
}

impl Plan {
    fn new(live: LiveWords) -> Self {
        let mut before = Vec::with_capacity(live.0.len());
        let mut total = 0;
        for block in &live.0 {
            before.push(total);
            total += block.count_ones();
        }
        let settled = OLD + live.0.iter().take_while(|&&block| block == u64::MAX).count() * BITS * ALIGNMENT;
        Self { live, before, settled }
    }

    #[inline]
    fn destination(&self, object: Ref) -> Ref {
        if object.address() < self.settled {
            return object;
        }
        let index = word_index(object.address());
        let words =
            self.before[index / BITS] + (self.live.0[index / BITS] & !(u64::MAX << (index % BITS))).count_ones();
        // SAFETY: the object will be there before anything follows the reference.
        unsafe { Ref::at(OLD + words as usize * ALIGNMENT) }
    }

    #[inline]
    fn update_fields(&self, object: Ref) {
        let update = |place: Place| {
            if let Some(target) = place.load::<Option<Ref>>().filter(|target| target.address() >= self.settled) {
                place.redirect(Some(self.destination(target)));
            }
        };
        object.for_each_reference(update);
        if matches!(object.class().shape, Shape::Reference(_)) {
            update(referent_of(object));
        }
    }

    fn compact(&self, spaces: &mut Spaces) {
        let used = std::mem::replace(&mut spaces.old, OLD..OLD);
        // SAFETY: each live object is recorded again as it moves.
        unsafe { cards::forget(used.clone()) };
        let mut next = OLD;
        while let Some(address) = self.live.next(next) {
            // SAFETY: the first live word after an object starts another, which nothing has overwritten yet.
            let object = unsafe { Ref::at(address) };
            let size = object.size();
            self.update_fields(object);
            let destination = spaces.take_old(size);
            if destination != address {
                // SAFETY: everything below the object has been moved or is dead.
                unsafe { std::ptr::copy(address as *const u8, destination as *mut u8, size) };
            }
            next = address + size;
        }
        // SAFETY: nothing is left beyond the new end.
        unsafe { pages::release(spaces.old.end..used.end) };
    }
}
