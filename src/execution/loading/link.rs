//! Linking (JVMS §5.4): verifying a class, and checking its overrides against loader constraints.

use std::sync::atomic::Ordering::{Relaxed, Release};

use rvm_classfile::{Hierarchy, Unloadable, VerifyError, access};

use super::{constraints, load, lookup};
use crate::base::config::config;
use crate::execution::debugging::{self, Event};
use crate::execution::hooks;
use crate::execution::runtime::{self, Thrown, Throws};
use crate::gc;
use crate::objects::jdk::exceptions;
use crate::objects::metadata::{ClassRef, InitState, MethodRef, Signature};
use crate::objects::thread::Thread;

impl ClassRef {
    /// A class that fails stays unlinked, and fails the same way when tried again.
    pub fn link(self, thread: &Thread) -> Throws<()> {
        gc::may_collect(thread);
        if self.state() != InitState::Loaded {
            return Ok(());
        }
        runtime::check_native_stack(thread)?;
        for supertype in self.supertypes() {
            supertype.link(thread)?;
        }
        if !self.loader.is_boot() && !self.magic {
            if config().verify {
                self.verify(thread)?;
            }
            self.constrain_overrides(thread)?;
        }
        // Another thread may have got further meanwhile.
        if self.state.compare_exchange(InitState::Loaded as u8, InitState::Linked as u8, Release, Relaxed).is_ok() {
            debugging::post(thread, Event::ClassPrepare(self));
        }
        Ok(())
    }

    pub fn verify(self, thread: &Thread) -> Throws<()> {
        if hooks::cache().is_verified(thread, self)? {
            return Ok(());
        }
        self.verify_file(thread, &self.source.bytes)
    }

    /// Verifies a class file that has this class's name and supertypes.
    pub fn verify_file(self, thread: &Thread, bytes: &[u8]) -> Throws<()> {
        let find = |name: &[u8]| load(thread, self.loader, name).ok();
        rvm_classfile::verify(bytes, &mut Loaded { class: self, find }).map_err(|error| refuse(thread, error))
    }

    /// Verifies a class of a stand-in loader. If it passes, returns the classes that the verifier asked for, in order.
    pub fn verify_ahead(self, thread: &Thread) -> Option<Vec<ClassRef>> {
        let mut requests = Vec::new();
        let find = |name: &[u8]| {
            let class = load(thread, self.loader, name).ok()?;
            if !requests.contains(&class) {
                requests.push(class);
            }
            Some(class)
        };
        let verdict = rvm_classfile::verify(&self.source.bytes, &mut Loaded { class: self, find });
        thread.take_exception();
        verdict.ok().map(|()| requests)
    }

    pub fn constrain_overrides(self, thread: &Thread) -> Throws<()> {
        if hooks::cache().overrides_freely(self) {
            return Ok(());
        }
        for (own, inherited) in self.overrides() {
            let member = || format!("overriding method '{}'", own.in_java());
            constraints::impose(thread, [own.class.loader, inherited.class.loader], own.descriptor(), member)?;
        }
        Ok(())
    }

    /// Each method that takes an inherited slot of the vtable, with the method that had it. Then each implementation of
    /// an interface's method that could need a loader constraint, with that method.
    pub fn overrides(self) -> impl Iterator<Item = (MethodRef, MethodRef)> {
        let parent = self.superclass.filter(|_| !self.is_interface());
        let slots = parent
            .into_iter()
            .flat_map(move |parent| (0..parent.vtable_len).map(move |slot| (self.vtable(slot), parent.vtable(slot))));
        slots.filter(|(own, inherited)| own != inherited).chain(self.constrained_implementations())
    }

    fn constrained_implementations(self) -> Vec<(MethodRef, MethodRef)> {
        let mut pairs = Vec::new();
        // One method of each pair belongs to another loader than this class does.
        let is_foreign = |supertype: Self| supertype.loader != self.loader && supertype.has_constrained_methods();
        if self.is_interface() || !self.lineage().chain(self.all_interfaces()).any(is_foreign) {
            return pairs;
        }
        for interface in self.all_interfaces().filter(|interface| interface.has_constrained_methods()) {
            for declared in interface.methods.pointers().filter(|&method| is_constrained(method)) {
                if let Some(implementation) = lookup::implementation(self, declared) {
                    pairs.push((implementation, declared));
                }
            }
        }
        pairs
    }

    fn has_constrained_methods(self) -> bool {
        *self.has_constrained_methods.get_or_init(|| self.methods.pointers().any(is_constrained))
    }
}

/// Whether an interface call could name or run the method, and two loaders could disagree about its descriptor.
fn is_constrained(method: MethodRef) -> bool {
    method.is(access::PUBLIC)
        && !method.is_static()
        && !method.is_constructor()
        && constraints::constrained_names(method.descriptor()).next().is_some()
}

pub fn refuse(thread: &Thread, error: VerifyError) -> Thrown {
    match error {
        VerifyError::Unloadable => Thrown,
        VerifyError::Rejected(message) => runtime::throw_known(thread, &exceptions::VERIFY, Some(&message)),
        VerifyError::Malformed(message) => runtime::throw_known(thread, &exceptions::CLASS_FORMAT, Some(&message)),
    }
}

/// The classes that the verifier sees: those of the class's own loader.
struct Loaded<F> {
    class: ClassRef,
    find: F,
}

impl<F: FnMut(&[u8]) -> Option<ClassRef>> Loaded<F> {
    fn get(&mut self, name: &[u8]) -> Result<ClassRef, Unloadable> {
        if name == self.hidden_name().as_deref().unwrap_or(self.class.name()) {
            return Ok(self.class);
        }
        (self.find)(name).ok_or(Unloadable)
    }
}

impl<F: FnMut(&[u8]) -> Option<ClassRef>> Hierarchy for Loaded<F> {
    fn hidden_name(&self) -> Option<Vec<u8>> {
        self.class.hidden.then(|| [self.class.name(), b";"].concat())
    }

    fn superclass(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, Unloadable> {
        Ok(self.get(name)?.superclass.map(|parent| parent.name().to_vec()))
    }

    fn is_interface(&mut self, name: &[u8]) -> Result<bool, Unloadable> {
        Ok(self.get(name)?.is_interface())
    }

    fn is_subclass(&mut self, name: &[u8], ancestor: &[u8]) -> Result<bool, Unloadable> {
        let ancestor = self.get(ancestor)?;
        Ok(self.get(name)?.lineage().any(|class| class == ancestor))
    }

    fn is_protected_elsewhere(
        &mut self,
        class: &[u8],
        name: &[u8],
        descriptor: &[u8],
        is_method: bool,
    ) -> Result<bool, Unloadable> {
        let Some(ancestor) = self.class.lineage().skip(1).find(|ancestor| ancestor.name() == class) else {
            return Ok(false);
        };
        let member = if is_method {
            lookup::in_lineage(ancestor, &Signature::new(name, descriptor)).map(|method| (method.access, method.class))
        } else {
            lookup::field(ancestor, name, descriptor).map(|field| (field.access, field.class))
        };
        Ok(member.is_some_and(|(flags, owner)| flags & access::PROTECTED != 0 && owner.package != self.class.package))
    }
}
