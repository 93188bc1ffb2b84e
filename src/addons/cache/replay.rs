//! Doing a run's loading and linking again, with the VM's ordinary operations and without running its code.
//!
//! Whatever cannot be done so, because it needs a class to be initialised or one that the profile lacks, is left for
//! the run that meets it.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rvm_classfile::{Constant, Instruction, InvokeKind, access};

use super::adoption;
use super::jars::{ClassPathJars, Home};
use super::prediction::{Draft, generated_class};
use super::profile::{CallUse, ClassOrigin, ClassUse, FileSource, FileUse, MethodUse, Profile};
use super::sources::Sources;
use crate::base::config::DEFAULT_JIT_THRESHOLD;
use crate::base::memory::Ptr;
use crate::execution::invoke::{Specifier, accessors, shortcuts};
use crate::execution::loading::{self, Definition, Origin, resolve};
use crate::execution::runtime::call_site::{self, Link};
use crate::execution::runtime::inline_cache::VirtualSite;
use crate::execution::runtime::{Throws, native_table};
use crate::execution::tiering::ahead::{self, Heat, StaticCalls};
use crate::objects::metadata::{ClassRef, InitState, Loader, LoaderRef, MethodRef, registry};
use crate::objects::thread::Thread;

/// What the image will hold.
pub struct Outcome {
    pub classes: u64,
    /// Those of them that a loader may adopt.
    pub predicted: u64,
    pub methods: u64,
    pub compiled: u64,
    pub profiled: u64,
    /// The methods that the run used and the image lacks.
    pub left_out: u64,
}

struct Replay<'a> {
    thread: &'a Thread,
    profile: &'a Profile<'a>,
    stand_ins: Vec<LoaderRef>,
    /// By position in the profile.
    classes: Vec<Option<ClassRef>>,
    drafts: HashMap<ClassRef, Draft>,
    sources: Sources<'a>,
    static_calls: StaticCalls,
}

pub fn replay(thread: &Thread, profile: &Profile<'_>, jars: &mut ClassPathJars) -> Outcome {
    let booted: HashSet<ClassRef> = registry().classes().collect();
    let mut replay = Replay::new(thread, profile);
    replay.load_classes(jars);
    let loaded = replay.loaded();
    replay.link_classes(&loaded);
    let mut methods = replay.prepare(&loaded);
    let (from_files, predicted) = (methods.len(), replay.drafts.len() as u64);
    let generated = replay.generate_classes();
    methods.extend(replay.prepare(&generated));
    for &(method, used) in &methods {
        for call in &used.calls {
            replay.link_call(method, call);
        }
        if let Some(notes) = &used.notes {
            notes.teach(method, |position| replay.classes[position]);
        }
    }

    let classes: Vec<ClassRef> = registry().classes().chain(replay.drafts.keys().copied()).collect();
    let all_methods = || classes.iter().flat_map(|class| class.methods.pointers());
    // The builder only interprets, so the counters that lead to compilation have yet to be set.
    for method in all_methods() {
        method.arm_counters(DEFAULT_JIT_THRESHOLD);
    }
    let warm = methods.iter().filter(|(method, used)| used.heat != Heat::Cold && method.prepared().load().is_some());
    let compiled: Vec<_> =
        warm.filter_map(|(method, used)| ahead::compile(*method, used.heat, &replay.static_calls)).collect();
    let compiled_count = compiled.len() as u64;

    for draft in replay.drafts.into_values() {
        draft.finish();
    }
    for code in compiled {
        code.keep();
    }
    for stand_in in replay.stand_ins {
        stand_in.storage.forget_dependencies();
    }
    for class in registry().classes().filter(|class| !booted.contains(class) && !class.is_initialized()) {
        class.is_unrequested.store(true, Relaxed);
    }

    let of_files = profile.classes.iter().filter(|used| !matches!(used.origin, ClassOrigin::Site { .. }));
    let wanted = of_files.map(|used| used.methods.len()).sum::<usize>() + profile.unlisted_methods;
    Outcome {
        classes: classes.iter().filter(|class| !class.is_array() && !class.is_primitive()).count() as u64,
        predicted,
        methods: all_methods().filter(|method| method.is_prepared()).count() as u64,
        compiled: compiled_count,
        profiled: methods.iter().filter(|(_, used)| used.notes.is_some()).count() as u64,
        left_out: (wanted - from_files) as u64,
    }
}

impl<'a> Replay<'a> {
    fn new(thread: &'a Thread, profile: &'a Profile<'a>) -> Self {
        let stand_ins: Vec<_> =
            profile.loaders.iter().map(|used| Loader::create_stand_in(used.is_built_in, used.trusted)).collect();
        for &stand_in in &stand_ins {
            adoption::add_stand_in(stand_in);
        }
        Self {
            thread,
            profile,
            stand_ins,
            classes: vec![None; profile.classes.len()],
            drafts: HashMap::new(),
            sources: Sources::new(profile),
            static_calls: StaticCalls::new(),
        }
    }

    /// Discards the exception of a step that has failed.
    fn attempt<T>(&self, result: Throws<T>) -> Option<T> {
        self.thread.take_exception();
        result.ok()
    }

    fn loaded(&self) -> Vec<(&'a ClassUse<'a>, ClassRef)> {
        self.profile.classes.iter().zip(&self.classes).filter_map(|(used, class)| Some((used, (*class)?))).collect()
    }

    fn load_classes(&mut self, jars: &mut ClassPathJars) {
        for (position, used) in self.profile.classes.iter().enumerate() {
            self.classes[position] = match &used.origin {
                ClassOrigin::Boot(name) => {
                    let load = || loading::load(self.thread, registry().boot_loader(), name);
                    self.attempt(accessors::write_code(self.thread, name).unwrap_or_else(load))
                }
                ClassOrigin::File(file) => self.define(file, jars),
                ClassOrigin::Site { .. } => None,
            };
            let Some(class) = self.classes[position] else { continue };
            for borrower in used.borrowers.iter().map(|&borrower| self.stand_ins[borrower]) {
                // What is never unloaded must not name what may be.
                if class.loader.is_built_in() || !borrower.is_built_in() {
                    self.attempt(loading::record(self.thread, borrower, class));
                }
            }
        }
    }

    fn define(&mut self, file: &FileUse<'_>, jars: &mut ClassPathJars) -> Option<ClassRef> {
        let stand_in = self.stand_ins[file.loader];
        let home = match file.source {
            FileSource::Jdk => Home::Jdk,
            _ if stand_in.is_built_in() => jars.home_of(file.name, file.bytes),
            _ => Home::default(),
        };
        if let FileSource::Claimed(provenance) = file.source
            && !matches!(home, Home::ClassPath { jar: Some(_), .. })
            && !self.sources.hold(provenance, file.name, file.bytes)
        {
            return None;
        }
        let definition = Definition::new(stand_in, file.bytes, Origin::Generated);
        let class = self.attempt(loading::define_ahead(self.thread, &definition))?;
        // Another loader's class may have taken the name.
        if class.loader != stand_in {
            return None;
        }
        let mut draft = Draft::new(class);
        (draft.home, draft.idle_builds) = (home, file.idle_builds);
        self.drafts.insert(class, draft);
        Some(class)
    }

    /// The run has verified these classes, so they may be translated even where the builder lacks a class to do so.
    fn link_classes(&mut self, classes: &[(&ClassUse<'_>, ClassRef)]) {
        for &(_, class) in classes.iter().filter(|(used, _)| used.state > InitState::Loaded) {
            if let Some(draft) = self.drafts.get_mut(&class) {
                draft.verified_against = class.verify_ahead(self.thread);
                class.set_state(InitState::Linked);
            }
        }
    }

    /// Resolves the classes' entries, and returns the methods that are now ready to run.
    fn prepare(&self, classes: &[(&'a ClassUse<'a>, ClassRef)]) -> Vec<(MethodRef, &'a MethodUse)> {
        let mut prepared = Vec::new();
        for &(used, class) in classes {
            // Classes come first, as members are found through them.
            for &index in &used.resolved {
                self.attempt(resolve_class_or_string(self.thread, class, index));
            }
            for &index in &used.resolved {
                self.attempt(resolve::entry(self.thread, class, index));
            }
            for used in used.methods.iter().filter(|used| used.index < class.methods.len()) {
                let method = class.methods.pointer(used.index);
                if self.attempt(prepare_method(self.thread, method)) == Some(true) {
                    prepared.push((method, used));
                }
            }
        }
        prepared
    }

    /// Links the first site of each generated class.
    fn generate_classes(&mut self) -> Vec<(&'a ClassUse<'a>, ClassRef)> {
        let mut classes = Vec::new();
        for (position, used) in self.profile.classes.iter().enumerate() {
            if let ClassOrigin::Site { class, method, bci } = used.origin
                && let Some(host) = self.classes[class]
                && let Some(generated) = self.link(host.methods.pointer(method), bci).and_then(generated_class)
            {
                self.classes[position] = Some(generated);
                classes.push((used, generated));
            }
        }
        classes
    }

    fn link(&mut self, caller: MethodRef, bci: u16) -> Option<Link> {
        let (from, prepared) = (caller.class, caller.prepared().load()?);
        let site = prepared.call_at(bci)?;
        if let Some(link) = site.link() {
            return Some(link);
        }
        let (Instruction::Invoke(kind, index), _) = Instruction::decode(prepared.code().bytecode, bci) else {
            return None;
        };
        if kind != InvokeKind::Dynamic {
            return self.attempt(call_site::link_ahead(self.thread, caller, site))?;
        }
        let (linkage, inputs) = shortcuts::link_with_inputs(self.thread, from, Specifier::of(&from, index))?;
        let link = site.set_link(Link::dynamic(from, kind, from.pool().descriptor_of(index), self.attempt(linkage)?));
        if let Some(draft) = self.drafts.get_mut(&from) {
            draft.site_inputs.insert(site, inputs);
            self.drafts.extend(generated_class(link).map(|generated| (generated, Draft::new(generated))));
        }
        Some(link)
    }

    fn link_call(&mut self, caller: MethodRef, call: &CallUse) {
        match self.link(caller, call.bci) {
            Some(Link::Static(target)) => _ = self.static_calls.insert((caller, call.bci), target),
            Some(Link::Virtual(site)) => {
                for receiver in call.receivers.iter().filter_map(|&position| self.classes[position]) {
                    self.attempt(add_receiver(self.thread, (caller, call.bci), site, receiver));
                }
                site.has_several_targets.store(call.several_targets, Relaxed);
                if call.megamorphic {
                    site.give_up();
                }
            }
            _ => {}
        }
    }
}

/// An entry of an inline cache is right whether or not its class is ever adopted, since it applies only to instances.
fn add_receiver(thread: &Thread, call: (MethodRef, u16), site: Ptr<VirtualSite>, receiver: ClassRef) -> Throws<()> {
    let (storage, resolved) = (receiver.storage, site.resolved);
    let is_lasting = storage.permanent || storage == call.0.class.storage;
    // The run may have had other classes of these names, if it passed on some that it did not load.
    if is_lasting && receiver.is_subtype_of(resolved.class) {
        site.select(thread, call, receiver)?;
    }
    Ok(())
}

/// A stand-in has no modules, so access to a class is left for the run to check.
fn resolve_class_or_string(thread: &Thread, from: ClassRef, index: u16) -> Throws<()> {
    match from.pool().get(index) {
        Some(Constant::String(_)) => _ = resolve::constant(thread, from, index)?,
        Some(Constant::Class(name)) if from.loader.is_stand_in() && !resolve::is_resolved(from, index) => {
            resolve::settle(from, index, loading::load(thread, from.loader, name)?.address());
        }
        _ => {}
    }
    Ok(())
}

/// Returns false for a method in a C library, whose address is for each run to find.
fn prepare_method(thread: &Thread, method: MethodRef) -> Throws<bool> {
    if !method.is_prepared() {
        if method.is(access::NATIVE) && native_table::find(method).is_none() {
            return Ok(false);
        }
        method.prepare(thread)?;
    }
    method.quicken_resolved(thread).map(|()| true)
}
