//! How a cached class comes into use.
//!
//! The builder defines every class but the boot loader's in a *stand-in* for its loader, where no program can find it.
//! When a real loader defines the very same bytes, with the very same supertypes, it *adopts* the class that is ready.
//! A class that no loader adopts is never seen, so a wrong prediction never has to be taken back.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::base::counters;
use crate::execution::loading;
use crate::execution::runtime::call_site::Link;
use crate::execution::tiering::ahead;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, InitState, LoaderRef, StorageRef, package_name, registry};

/// A stand-in, and the loader that has begun to adopt its classes. From then on the two are unloaded together.
#[derive(Clone, Copy)]
pub struct Pairing {
    pub stand_in: LoaderRef,
    pub adopter: Option<LoaderRef>,
}

static PAIRINGS: Mutex<Vec<Pairing>> = Mutex::new(Vec::new());

pub fn add_stand_in(stand_in: LoaderRef) {
    PAIRINGS.lock().push(Pairing { stand_in, adopter: None });
}

pub fn pairings() -> Vec<Pairing> {
    PAIRINGS.lock().clone()
}

impl Pairing {
    fn suits(&self, loader: LoaderRef) -> bool {
        self.stand_in.trusted == loader.trusted && self.stand_in.is_built_in() == loader.is_built_in()
    }

    fn unadopted(&self, name: &[u8]) -> Option<ClassRef> {
        self.stand_in.find(name).filter(|class| class.loader == self.stand_in)
    }
}

/// The class that a built-in loader is expected to define under this name.
pub fn expected(loader: LoaderRef, name: &[u8]) -> Option<ClassRef> {
    PAIRINGS.lock().iter().find(|pairing| pairing.suits(loader))?.unadopted(name)
}

/// The classes that were defined afresh though one of the same name was predicted, because they or their supertypes have
/// been edited. The world must be stopped.
pub fn mispredicted() -> impl Iterator<Item = ClassRef> {
    let pairings = pairings();
    let is_fresh = |class: &ClassRef| class.is_cacheable() && class.prediction().load().is_none();
    registry().classes().filter(is_fresh).filter(move |class| {
        let mut suitable = pairings.iter().filter(|pairing| !class.loader.is_boot() && pairing.suits(class.loader));
        suitable.any(|pairing| pairing.unadopted(class.name()).is_some())
    })
}

/// A class that was made from these bytes, and that `loader` may adopt. It lasts as long as the loader does.
pub fn offer(loader: LoaderRef, name: &[u8], bytes: &[u8]) -> Option<ClassRef> {
    let matching = |pairing: &Pairing| {
        pairing
            .unadopted(name)
            .filter(|class| std::ptr::eq(&*class.source.bytes, bytes) || &*class.source.bytes == bytes)
    };
    let mut pairings = PAIRINGS.lock();
    if let Some(own) = pairings.iter().find(|pairing| pairing.adopter == Some(loader)) {
        return matching(own);
    }
    for pairing in pairings.iter_mut().filter(|pairing| pairing.adopter.is_none() && pairing.suits(loader)) {
        if let Some(class) = matching(pairing) {
            let storage = pairing.stand_in.storage;
            pairing.adopter = Some(loader);
            loader.storage.depend_on(storage);
            storage.depend_on(loader.storage);
            storage.held.store(false, Relaxed);
            return Some(class);
        }
    }
    None
}

/// Makes an offered class, whose supertypes `loader` has, its own. Fails if another thread already has, or if the
/// offer has lapsed.
pub fn adopt(class: ClassRef, loader: LoaderRef) -> bool {
    let pairings = PAIRINGS.lock();
    let is_on_offer =
        pairings.iter().any(|pairing| pairing.stand_in == class.loader && pairing.adopter == Some(loader));
    if is_on_offer {
        hand_over(class, loader);
        counters::CLASSES_ADOPTED.add(1);
    }
    is_on_offer
}

/// Defines and links a class that was generated for a call site in `host`, unless that has been done. Its supertypes
/// must be linked, and `host` must know its nest host.
pub fn adopt_generated(class: ClassRef, host: ClassRef) {
    let _one_at_a_time = PAIRINGS.lock();
    if class.loader != host.loader {
        hand_over(class, host.loader);
        class.mirror().set(&jdk::class::PROTECTION_DOMAIN, host.mirror().get(&jdk::class::PROTECTION_DOMAIN));
        class.nest_host.store(host.nest_host.load());
        class.storage.add_class(class);
        class.set_state(InitState::Linked);
        counters::CLASSES_LOADED.add(1);
    }
}

/// Moves a class, and the classes of its arrays, from their stand-in to `loader`.
fn hand_over(class: ClassRef, loader: LoaderRef) {
    let package = loader.package(package_name(class.name()));
    for class in std::iter::successors(Some(class), |class| class.array_class.load()) {
        // SAFETY: until it is adopted, a class's loader and package matter only under the lock that the caller holds.
        unsafe { class.move_to(loader, package) };
        loading::complete_mirror(class);
    }
}

/// Stand-ins name each other's classes without keeping them loaded. So once one is unloaded, the predictions of all
/// that could be are dropped. The world must be stopped.
pub fn forget(is_dead: impl Fn(StorageRef) -> bool) {
    let mut pairings = PAIRINGS.lock();
    if !pairings.iter().any(|pairing| is_dead(pairing.stand_in.storage)) {
        return;
    }
    for pairing in pairings.extract_if(.., |pairing| !pairing.stand_in.is_built_in()) {
        let storage = pairing.stand_in.storage;
        storage.held.store(false, Relaxed);
        if !is_dead(storage) {
            for class in storage.classes() {
                drop_predictions(class);
            }
        }
    }
}

fn drop_predictions(class: ClassRef) {
    class.prediction().store(None);
    for method in class.methods.pointers() {
        let Some(prepared) = method.prepared().load() else { continue };
        ahead::drop_cached_code(method);
        for call in prepared.calls() {
            if let Some(Link::Virtual(site)) = call.link() {
                site.forget_receivers(|receiver| receiver.loader.is_stand_in());
            }
        }
    }
}
