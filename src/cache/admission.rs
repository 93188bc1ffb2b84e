//! Completing the classes that an image has put in the JDK's own loaders.
//!
//! When those loaders define a class, they also define its package and protection domain, which name the class
//! path and so are not in an image. Before Java code can see a cached class it is *admitted*: the first from each
//! package and source is fetched by its loader, and the rest share the domain that it gets.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use hashbrown::HashMap;
use parking_lot::Mutex;
use rvm_classfile::access;

use super::{jar_index, provenance};
use crate::heap::Ref;
use crate::inspect::stats;
use crate::jdk::{self, exceptions};
use crate::loading::Origin;
use crate::metadata::{ClassRef, InitState, PackageRef};
use crate::runtime::Throws;
use crate::thread::Thread;

static FIRST_ADMITTED: LazyLock<Mutex<HashMap<(PackageRef, u16), ClassRef>>> = LazyLock::new(Mutex::default);

/// Takes a second definition of the class that this thread is admitting as the answer, if it is its loader's own.
pub fn accept_definition(thread: &Thread, class: ClassRef, origin: Origin<'_>, domain: Option<Ref>) -> bool {
    let is_admission = provenance::is_loader_defining(thread);
    if is_admission {
        class.mirror().set(&jdk::class::PROTECTION_DOMAIN, domain);
        if let Origin::Location(location) = origin {
            provenance::locate(class.provenance.load(Relaxed), location);
        }
    }
    is_admission
}

/// In the builder: makes a class that was written for a site in `host` ready to run, as soon as `host` is admitted.
/// Fails if initialising it would run anything.
pub fn entrust(thread: &Thread, host: ClassRef, class: ClassRef) -> Throws<()> {
    let has_code_to_run = |interface: ClassRef| {
        !interface.is_initialized()
            && interface.static_initializer().is_some()
            && interface.methods.iter().any(|method| !method.is(access::ABSTRACT | access::STATIC))
    };
    if class.all_interfaces().any(has_code_to_run) {
        return Err(thread.throw(&exceptions::INTERNAL, None));
    }
    class.set_state(InitState::Initialized);
    class.awaits_admission.store(!host.is_admitted(), Relaxed);
    class.next_generated.store(host.next_generated.load());
    host.next_generated.store(Some(class));
    Ok(())
}

impl ClassRef {
    #[inline]
    pub fn is_admitted(self) -> bool {
        !self.awaits_admission.load(Acquire)
    }

    /// Must come before anything that lets Java code see the class.
    #[inline]
    pub fn admit(self, thread: &Thread) -> Throws<Self> {
        if self.is_admitted() || super::is_building() { Ok(self) } else { self.admit_slowly(thread) }
    }

    #[cold]
    fn admit_slowly(self, thread: &Thread) -> Throws<Self> {
        let mut company = Vec::new();
        self.gather(thread, &mut company)?;
        for class in company.iter().filter(|class| !class.is_array() && !class.hidden) {
            class.find_domain(thread)?;
            let domain = class.mirror().get(&jdk::class::PROTECTION_DOMAIN);
            class.generated().for_each(|generated| generated.mirror().set(&jdk::class::PROTECTION_DOMAIN, domain));
        }
        for class in company {
            // This is when an uncached run would have loaded it.
            stats::CLASSES_LOADED.add(u64::from(class.awaits_admission.swap(false, Release) && !class.is_array()));
        }
        Ok(self)
    }

    fn generated(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next_generated.load().filter(|_| !self.hidden), |class| class.next_generated.load())
    }

    /// Lists the class, and all that Java code could reach from it with no further check.
    fn gather(self, thread: &Thread, company: &mut Vec<Self>) -> Throws<()> {
        if self.is_admitted() || company.contains(&self) {
            return Ok(());
        }
        thread.check_native_stack()?;
        company.push(self);
        let supertypes = self.superclass.into_iter().chain(self.interfaces.iter().copied());
        supertypes.chain(self.element()).chain(self.generated()).try_for_each(|class| class.gather(thread, company))
    }

    fn find_domain(self, thread: &Thread) -> Throws<()> {
        let source = (self.package, self.provenance.load(Relaxed));
        if let Some(first) = FIRST_ADMITTED.lock().get(&source) {
            self.mirror().set(&jdk::class::PROTECTION_DOMAIN, first.mirror().get(&jdk::class::PROTECTION_DOMAIN));
            return Ok(());
        }
        let outer = thread.admitting.replace(Some(self));
        let fetched = jar_index::fetch(thread, self);
        thread.admitting.set(outer);
        fetched.map(|()| _ = FIRST_ADMITTED.lock().insert(source, self))
    }
}
