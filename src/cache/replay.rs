//! Doing a run's loading and linking again, with the VM's ordinary operations and without running its code.
//!
//! Whatever cannot be done so, because it needs a class to be initialised or one that the profile lacks, is left for
//! the run that meets it.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use rvm_classfile::{Constant, access};

use super::key::Stage;
use super::profile::{ClassOrigin, ClassUse, FileUse, MethodUse, Profile, built_in_loaders};
use super::{adoption, provenance};
use crate::config::DEFAULT_JIT_THRESHOLD;
use crate::loading::class_files::ClassFiles;
use crate::loading::{self, Definition, Origin, resolve};
use crate::metadata::{ClassRef, InitState, Loader, LoaderRef, MethodRef, Storage, registry};
use crate::natives::binding;
use crate::runtime::Throws;
use crate::runtime::call_site::{self, Link, Linkage};
use crate::thread::Thread;
use crate::tiering::ahead::{self, Heat, StaticCalls};

pub struct Outcome {
    pub compiled: u64,
    pub left_out: u64,
    /// The classes that stand-ins hold, and their translated methods.
    pub adoptable: (u64, u64),
}

struct Replay<'a> {
    thread: &'a Thread,
    profile: &'a Profile<'a>,
    /// The built-in loaders, then a stand-in for each of the others.
    loaders: Vec<LoaderRef>,
    built_in: usize,
    /// By position in the profile.
    classes: Vec<Option<ClassRef>>,
    static_calls: StaticCalls,
}

pub fn replay(thread: &Thread, profile: &Profile<'_>, stage: Stage, with_class_path: bool) -> Outcome {
    let mut loaders = built_in_loaders(stage);
    let built_in = loaders.len();
    loaders.extend(profile.loaders.iter().skip(built_in).map(|used| {
        let storage = Storage::create(used.permanent);
        let stand_in = Loader::create(storage, Some(storage.new_cell(None)), Some("a stand-in"), used.trusted);
        adoption::add_stand_in(stand_in);
        stand_in
    }));
    let classes = vec![None; profile.classes.len()];
    let mut replay = Replay { thread, profile, loaders, built_in, classes, static_calls: StaticCalls::new() };
    replay.load_files(with_class_path);
    let (adoptable, resident): (Vec<_>, Vec<_>) = replay.loaded().partition(|&(used, _)| replay.is_adoptable(used));

    for &(used, class) in &resident {
        used.resolved.iter().for_each(|&index| _ = attempt(thread, resolve_entry(thread, class, index)));
    }
    let mut methods = replay.prepare(&resident);
    methods.extend(replay.generate_classes());
    methods.iter().for_each(|&(method, used)| replay.link_calls(method, used));
    arm_counters();
    let warm = methods.iter().filter(|(method, used)| used.heat != Heat::Cold && method.prepared.load().is_some());
    let compiled = warm.filter(|(method, used)| ahead::compile(*method, used.heat, &replay.static_calls)).count();

    let translated: usize = adoptable.iter().map(|&(used, class)| ready_for_adoption(thread, class, used)).sum();
    let wanted: usize =
        profile.classes.iter().filter(|used| used.file().is_some()).map(|used| used.methods.len()).sum();
    let resident_methods =
        methods.iter().filter(|(method, _)| method.class.provenance.load(Relaxed) != provenance::UNCACHEABLE);
    Outcome {
        compiled: compiled as u64,
        left_out: (wanted + profile.unlisted_methods).saturating_sub(resident_methods.count() + translated) as u64,
        adoptable: (adoptable.len() as u64, translated as u64),
    }
}

impl<'a> Replay<'a> {
    fn loaded(&self) -> impl Iterator<Item = (&'a ClassUse<'a>, ClassRef)> {
        self.profile.classes.iter().zip(&self.classes).filter_map(|(used, class)| Some((used, (*class)?)))
    }

    fn is_adoptable(&self, used: &ClassUse<'_>) -> bool {
        used.file().is_some_and(|file| file.loader >= self.built_in)
    }

    fn load_files(&mut self, with_class_path: bool) {
        let locations: HashMap<u16, &str> = self.profile.locations.iter().map(|(id, url)| (*id, &**url)).collect();
        let mut opened = HashMap::new();
        let mut is_on_disk = |file: &FileUse<'_>| {
            let open = || provenance::path_of(locations.get(&file.provenance)?).map(ClassFiles::open);
            let files = opened.entry(file.provenance).or_insert_with(open);
            files.as_ref().and_then(|files| files.read(file.name)).is_some_and(|bytes| bytes == file.bytes)
        };
        for (position, used) in self.profile.classes.iter().enumerate() {
            let Some(file) = used.file() else { continue };
            let is_wanted = file.provenance == provenance::JDK
                || if self.is_adoptable(used) { is_on_disk(file) } else { with_class_path };
            let class = is_wanted.then(|| attempt(self.thread, self.load(used, file))).flatten().flatten();
            for (class, &borrower) in class.iter().flat_map(|&class| std::iter::repeat(class).zip(&used.borrowers)) {
                attempt(self.thread, loading::record(self.thread, self.loaders[borrower], class));
            }
            self.classes[position] = class;
        }
    }

    fn load(&self, used: &ClassUse<'_>, file: &FileUse<'_>) -> Throws<Option<ClassRef>> {
        let (thread, loader) = (self.thread, self.loaders[file.loader]);
        let definition = Definition::new(loader, file.bytes, Origin::Cache);
        let class = match loader.find(file.name) {
            _ if self.is_adoptable(used) => return loading::define_for_adoption(thread, &definition).map(Some),
            None if !loader.is_boot() => {
                let class = loading::define(thread, definition)?;
                class.provenance.store(file.provenance, Relaxed);
                class.awaits_admission.store(true, Relaxed);
                registry().last_provenance.fetch_max(file.provenance, Relaxed);
                Some(class)
            }
            _ => loading::find(thread, loader, file.name)?,
        };
        let verified = class.filter(|_| used.state > InitState::Loaded);
        verified.map_or(Ok(()), |class| class.link_verified(thread)).map(|()| class)
    }

    /// Returns the methods that are now ready to run.
    fn prepare(&self, classes: &[(&'a ClassUse<'a>, ClassRef)]) -> Vec<(MethodRef, &'a MethodUse)> {
        let methods = classes.iter().flat_map(|&(used, class)| methods_of(class, used));
        methods.filter(|&(method, _)| attempt(self.thread, prepare(self.thread, method)) == Some(true)).collect()
    }

    /// Links the first site of each generated class, and returns the methods of those classes.
    fn generate_classes(&mut self) -> Vec<(MethodRef, &'a MethodUse)> {
        let mut generated = Vec::new();
        for (position, used) in self.profile.classes.iter().enumerate() {
            if let ClassOrigin::Site { class, method, bci } = used.origin
                && let Some(caller) = self.classes[class].map(|class| class.methods.pointer(method))
                && let Some(Link::Dynamic(site)) = self.link(caller, bci)
                && let Linkage::Adapter { target, .. } = site.linkage
            {
                self.classes[position] = Some(target.class);
                used.resolved
                    .iter()
                    .for_each(|&index| _ = attempt(self.thread, resolve_entry(self.thread, target.class, index)));
                generated.push((used, target.class));
            }
        }
        self.prepare(&generated)
    }

    fn link(&self, caller: MethodRef, bci: u16) -> Option<Link> {
        attempt(self.thread, call_site::link_ahead(self.thread, caller, bci)).flatten()
    }

    fn link_calls(&mut self, method: MethodRef, used: &MethodUse) {
        for call in &used.calls {
            match self.link(method, call.bci) {
                Some(Link::Static(target)) => _ = self.static_calls.insert((method, call.bci), target),
                Some(Link::Virtual(site)) => {
                    let receivers = call.receivers.iter().filter(|&&at| !self.is_adoptable(&self.profile.classes[at]));
                    for receiver in receivers.filter_map(|&position| self.classes[position]) {
                        attempt(self.thread, site.select(self.thread, (method, call.bci), receiver));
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
}

fn methods_of<'a>(class: ClassRef, used: &'a ClassUse<'_>) -> impl Iterator<Item = (MethodRef, &'a MethodUse)> {
    let methods = used.methods.iter().filter(move |used| used.index < class.methods.len());
    methods.map(move |used| (class.methods.pointer(used.index), used))
}

/// Verifies the class and translates its methods, and returns how many of those there were.
fn ready_for_adoption(thread: &Thread, class: ClassRef, used: &ClassUse<'_>) -> usize {
    if used.state == InitState::Loaded || !class.verify_for_adoption() {
        return 0;
    }
    let with_code = methods_of(class, used).filter(|(method, _)| !method.is(access::NATIVE));
    let translated = with_code.filter(|(method, _)| attempt(thread, method.prepare(thread)).is_some());
    translated.map(|(method, used)| ahead::remember_heat(method, used.heat)).count()
}

/// The builder only interprets, so the counters that lead to compilation have yet to be set.
fn arm_counters() {
    registry()
        .classes()
        .flat_map(|class| class.methods.pointers())
        .for_each(|method| method.arm_counters(DEFAULT_JIT_THRESHOLD));
}

fn attempt<T>(thread: &Thread, result: Throws<T>) -> Option<T> {
    result.inspect_err(|_| _ = thread.take_exception()).ok()
}

fn resolve_entry(thread: &Thread, from: ClassRef, index: u16) -> Throws<()> {
    match from.pool().get(index) {
        Some(Constant::String(_)) => resolve::constant(thread, from, index).map(drop),
        Some(Constant::Class(_)) => resolve::class(thread, from, index).map(drop),
        Some(Constant::Field(_)) => resolve::field(thread, from, index).map(drop),
        Some(Constant::Method(_)) => resolve::method(thread, from, index).map(drop),
        _ => Ok(()),
    }
}

/// Returns false for a method in a C library, whose address is for each run to find.
fn prepare(thread: &Thread, method: MethodRef) -> Throws<bool> {
    if !method.is_prepared() {
        if method.is(access::NATIVE) && binding::find(method).is_none() {
            return Ok(false);
        }
        method.prepare(thread)?;
    }
    method.quicken_resolved(thread).map(|()| true)
}
