//! Marking the old space, and the storages that it leads to: for a full collection, or while the program runs.
//!
//! An object is *white* until its first word is marked, *grey* while it waits on a stack, and then *black*, with
//! every word marked. Young objects are not followed. Pinned objects are scanned only while the world is stopped,
//! since their arenas cannot be walked while they grow.

use std::sync::atomic::Ordering::Relaxed;

use super::grey::{BETWEEN_CHECKS, Grey, prefetch};
use super::parallel::pool::Pool;
use super::references::{self, Discovered, Tracer, referent_of};
use super::{parallel, roots, unload};
use crate::objects::heap::bitmap::Bitmap;
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::spaces::{is_pinned, is_young};
use crate::objects::heap::{Place, Ref};
use crate::objects::metadata::{ClassRef, Loader, Shape, StorageRef, registry};
use crate::objects::thread::World;

/// How many objects are being fetched into the cache while one is scanned.
const LOOKAHEAD: usize = 8;

/// A marking in progress.
pub struct Marking {
    pub marks: Bitmap,
    clear_soft: bool,
    /// The newest storage when marking began. Newer ones are kept, since no barrier sees a loader gain its storage.
    newest_storage: Option<StorageRef>,
    greys: Vec<Vec<Grey>>,
    /// Those reached but not yet scanned.
    storages: Vec<StorageRef>,
    discovered: Discovered,
    /// Those whose referents were still white when there was nothing left to trace.
    doubtful: Discovered,
    /// The bytes that have been marked by tracing, and by promotion.
    pub traced: usize,
    pub promoted: usize,
}

/// One thread's part in a marking. `SHARED` says whether others are at work too.
pub struct Marker<const SHARED: bool> {
    marks: Bitmap,
    clear_soft: bool,
    found: Findings,
}

#[derive(Default)]
pub struct Findings {
    greys: Vec<Grey>,
    storages: Vec<StorageRef>,
    discovered: Discovered,
    traced: usize,
}

/// The only pinned objects that others refer to are mirrors.
fn storage_of_pinned(mirror: Ref) -> StorageRef {
    ClassRef::from_mirror(mirror).storage
}

/// Whether the object is old or pinned, and has not been reached.
#[inline]
pub fn is_white(marks: Bitmap, object: Ref) -> bool {
    if is_pinned(object.address()) {
        !storage_of_pinned(object).reached.load(Relaxed)
    } else {
        !is_young(object.address()) && !marks.contains(object.address())
    }
}

fn has_white_referent(marks: Bitmap, reference: Ref) -> bool {
    referent_of(reference).load::<Option<Ref>>().is_some_and(|referent| is_white(marks, referent))
}

impl Marking {
    pub fn new(_: &World, marks: Bitmap, clear_soft: bool) -> Self {
        for storage in registry().storages() {
            storage.reached.store(false, Relaxed);
        }
        Self {
            marks,
            clear_soft,
            newest_storage: registry().storages().next(),
            greys: Vec::new(),
            storages: Vec::new(),
            discovered: Discovered::default(),
            doubtful: Discovered::default(),
            traced: 0,
            promoted: 0,
        }
    }

    pub fn marker<const SHARED: bool>(&self) -> Marker<SHARED> {
        Marker { marks: self.marks, clear_soft: self.clear_soft, found: Findings::default() }
    }

    pub fn absorb(&mut self, Findings { greys, storages, discovered, traced }: Findings) {
        if !greys.is_empty() {
            self.greys.push(greys);
        }
        self.storages.extend(storages);
        self.discovered.append(discovered);
        self.traced += traced;
    }

    pub fn greys(&self) -> impl Iterator<Item = Grey> {
        self.greys.iter().flatten().copied()
    }

    pub fn unscanned_storages(&self) -> &[StorageRef] {
        &self.storages
    }

    /// Whether there is anything that can be done while the program runs.
    pub fn has_concurrent_work(&self) -> bool {
        !self.greys.is_empty() || !self.discovered.is_empty()
    }

    /// Marks what no barrier watches: the roots, and the dependencies of storages.
    pub fn mark_roots(&mut self, world: &World) {
        let mut marker = self.marker::<false>();
        let mut is_new = true;
        for storage in registry().storages() {
            is_new &= Some(storage) != self.newest_storage;
            if storage.reached.load(Relaxed) {
                storage.dependencies().for_each(|other| marker.reach(other));
            } else if is_new || storage.permanent || storage.held.load(Relaxed) {
                marker.reach(storage);
            }
        }
        for thread in &world.threads {
            for frame in thread.frames() {
                marker.reach(frame.method.class.storage);
            }
            for object in thread.optimised_frames().flat_map(|frame| frame.constants()) {
                marker.mark(object);
            }
        }
        roots::update(world, |object| {
            marker.mark(object);
            object
        });
        self.absorb(marker.found);
    }

    pub fn scan_storages(&mut self, _: &World) {
        let mut marker = self.marker::<false>();
        marker.found.storages = std::mem::take(&mut self.storages);
        while let Some(storage) = marker.found.storages.pop() {
            storage.dependencies().for_each(|other| marker.reach(other));
            for object in storage.pinned_objects() {
                object.for_each_reference(|place| marker.follow(place));
            }
        }
        self.absorb(marker.found);
    }

    /// Scans grey objects until there are none, or until `should_stop`.
    pub fn trace(&mut self, workers: usize, should_stop: &(dyn Fn() -> bool + Sync)) {
        let pool = Pool::new(std::mem::take(&mut self.greys));
        let findings = parallel::run(workers, |_| match workers {
            1 => self.marker::<false>().work(&pool, should_stop),
            _ => self.marker::<true>().work(&pool, should_stop),
        });
        self.greys = pool.leftovers();
        findings.into_iter().for_each(|found| self.absorb(found));
    }

    /// Follows storages too. Returns whether it got to the end.
    pub fn trace_all(&mut self, world: &World, workers: usize, should_stop: &(dyn Fn() -> bool + Sync)) -> bool {
        loop {
            self.scan_storages(world);
            if self.greys.is_empty() || should_stop() {
                return self.greys.is_empty();
            }
            self.trace(workers, should_stop);
        }
    }

    /// Drops the references whose referents have turned out to be alive, so that the last pause need not.
    pub fn sift_references(&mut self, should_stop: impl Fn() -> bool) {
        while !should_stop()
            && let Some((reference, kind)) = self.discovered.pop()
        {
            if has_white_referent(self.marks, reference) {
                self.doubtful.push(reference, kind);
            }
        }
    }

    /// Once all that the roots reach is black: settles the references and the weak roots, and unloads dead classes.
    pub fn conclude(&mut self, world: &World) {
        self.discovered.append(std::mem::take(&mut self.doubtful));
        let mut tracer = Conclusion { marking: self, world };
        references::process(&mut tracer);
        roots::sweep_weak(|object| tracer.survivor(object));
        CONSTANTS.lock().sweep(|object| tracer.survivor(object));
        unload::unreached(world);
    }
}

struct Conclusion<'a> {
    marking: &'a mut Marking,
    world: &'a World,
}

impl Tracer for Conclusion<'_> {
    fn survivor(&self, object: Ref) -> Option<Ref> {
        (!is_white(self.marking.marks, object)).then_some(object)
    }

    fn revive(&mut self, object: Ref) -> Ref {
        let mut marker = self.marking.marker::<false>();
        marker.mark(object);
        self.marking.absorb(marker.found);
        self.marking.trace_all(self.world, 1, &|| false);
        object
    }

    fn discovered(&mut self) -> &mut Discovered {
        &mut self.marking.discovered
    }
}

impl<const SHARED: bool> Marker<SHARED> {
    pub fn into_findings(self) -> Findings {
        self.found
    }

    #[inline(always)]
    pub fn is_marked(&self, object: Ref) -> bool {
        self.marks.contains(object.address())
    }

    #[inline(always)]
    fn reach(&mut self, storage: StorageRef) {
        if !storage.reached.load(Relaxed) && !storage.reached.swap(true, Relaxed) {
            self.found.storages.push(storage);
        }
    }

    /// Marks only the first word, so that the object is not touched until it is scanned.
    #[inline(always)]
    pub fn mark(&mut self, object: Ref) {
        if is_pinned(object.address()) {
            self.reach(storage_of_pinned(object));
        } else if !is_young(object.address()) && self.marks.claim::<SHARED>(object.address()) {
            self.found.greys.push(Grey::new(object));
        }
    }

    #[inline(always)]
    fn follow(&mut self, place: Place) {
        if let Some(object) = place.load() {
            self.mark(object);
        }
    }

    /// Follows what an object keeps alive other than through its fields: its class, and a loader's classes.
    #[inline(always)]
    pub fn follow_metadata(&mut self, object: Ref) {
        let class = object.class();
        self.reach(class.storage);
        if class.shape == Shape::Loader
            && let Some(loader) = Loader::of(object)
        {
            self.reach(loader.storage);
        }
    }

    /// For a marked `Reference` that has been promoted, or whose referent may have been set since it was scanned.
    pub fn revisit_reference(&mut self, reference: Ref) {
        if has_white_referent(self.marks, reference) {
            self.found.greys.push(Grey::again(reference));
        }
    }

    #[inline(always)]
    fn scan(&mut self, grey: Grey) {
        let object = grey.object.get();
        if grey.is_first_visit() {
            let size = object.size();
            self.marks.insert::<SHARED>(object.address()..object.address() + size);
            self.found.traced += size;
            self.follow_metadata(object);
        }
        let window = grey.window(&mut self.found.greys);
        object.for_each_reference_in(window, |place| self.follow(place));
        if let Shape::Reference(kind) = object.class().shape
            && has_white_referent(self.marks, object)
            && !self.found.discovered.add(object, kind, self.clear_soft)
        {
            self.follow(referent_of(object));
        }
    }

    fn work(mut self, pool: &Pool<Grey>, should_stop: &dyn Fn() -> bool) -> Findings {
        pool.join();
        while let Some(batch) = pool.take() {
            self.found.greys = batch;
            while !self.found.greys.is_empty() {
                self.scan_some();
                if should_stop() {
                    pool.abandon(std::mem::take(&mut self.found.greys));
                    return self.found;
                }
                pool.share(&mut self.found.greys);
            }
        }
        self.found
    }

    /// Each object waits in a short queue between the stack and its scan, which hides most of its cache miss.
    fn scan_some(&mut self) {
        let mut queue = [Grey::default(); LOOKAHEAD];
        let (mut queued, mut scanned) = (0, 0);
        loop {
            while queued < scanned + LOOKAHEAD
                && queued < 4 * BETWEEN_CHECKS
                && let Some(grey) = self.found.greys.pop()
            {
                prefetch(grey.object.address());
                queue[queued % LOOKAHEAD] = grey;
                queued += 1;
            }
            if scanned == queued {
                return;
            }
            self.scan(queue[scanned % LOOKAHEAD]);
            scanned += 1;
        }
    }
}
