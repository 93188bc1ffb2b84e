//! Cached classes for loaders that an image cannot hold: a program's own, and those of a module path.
//!
//! The builder defines such classes in a *stand-in* for each loader, where no program can find them. A real loader
//! still reads each class itself. If it then defines the very same bytes, and comes by the very same supertypes, it
//! *adopts* the class that is ready, with its methods translated. Nothing in it has been resolved, so the loader is
//! asked for the same classes, in the same order, as in an uncached run.

use parking_lot::Mutex;

use crate::metadata::{ClassRef, LoaderRef, PackageRef, StorageRef};

/// A stand-in, and the loader that has begun to adopt its classes. From then on the two are unloaded together.
struct Pairing {
    stand_in: LoaderRef,
    adopter: Option<LoaderRef>,
}

static PAIRINGS: Mutex<Vec<Pairing>> = Mutex::new(Vec::new());

pub fn add_stand_in(stand_in: LoaderRef) {
    PAIRINGS.lock().push(Pairing { stand_in, adopter: None });
}

pub fn stand_ins() -> Vec<LoaderRef> {
    PAIRINGS.lock().iter().map(|pairing| pairing.stand_in).collect()
}

/// A class that was made from these bytes, and that `loader` may adopt. It lasts as long as the loader does.
pub fn offer(loader: LoaderRef, name: &[u8], bytes: &[u8]) -> Option<ClassRef> {
    let mut pairings = PAIRINGS.lock();
    let adopter = pairings.iter().any(|pairing| pairing.adopter == Some(loader)).then_some(loader);
    pairings.iter_mut().filter(|pairing| pairing.adopter == adopter).find_map(|pairing| {
        let stand_in = pairing.stand_in;
        let is_alike = (stand_in.trusted, stand_in.storage.permanent) == (loader.trusted, loader.storage.permanent);
        let class =
            stand_in.find(name).filter(|class| is_alike && class.loader == stand_in && class.source.bytes == bytes)?;
        pairing.adopter = Some(loader);
        loader.storage.depend_on(stand_in.storage);
        stand_in.storage.depend_on(loader.storage);
        Some(class)
    })
}

/// Makes an offered class, whose supertypes `loader` has, its own. Fails if another thread already has, or if an
/// ancestor now shares its loader, which may change what it overrides.
pub fn adopt(class: ClassRef, loader: LoaderRef, package: PackageRef) -> bool {
    let _one_at_a_time = PAIRINGS.lock();
    let keeps_its_distance = |ancestor: ClassRef| ancestor.storage == class.storage || ancestor.loader != loader;
    let is_free = class.loader != loader && class.lineage().all(keeps_its_distance);
    if is_free {
        // SAFETY: until it is adopted, a class is looked at only under this lock, or for its supertypes' names.
        unsafe { class.move_to(loader, package) };
    }
    is_free
}

/// A stand-in that no loader has claimed goes at the first full collection.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    PAIRINGS.lock().retain(|pairing| !is_dead(pairing.stand_in.storage));
}
