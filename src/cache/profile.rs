//! What a run loaded, resolved and called, in terms that mean the same to another VM.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rvm_classfile::Constant;
use serde::{Deserialize, Serialize};

use super::key::Stage;
use super::provenance::{self, UNCACHEABLE};
use crate::heap::Ref;
use crate::heap::interned::INTERNED;
use crate::jdk::{self, boot_state::class_loaders};
use crate::loading;
use crate::loading::resolve::{self, Loadable};
use crate::metadata::{ClassRef, InitState, LoaderRef, MethodRef, registry};
use crate::runtime::call_site::{Link, Linkage};
use crate::runtime::inline_cache::State;
use crate::tiering::ahead::{self, Heat};

/// Of a program's own loaders, only this many are remembered: those with the most classes.
const MOST_OTHER_LOADERS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Profile<'a> {
    /// The first are those of [`built_in_loaders`].
    pub loaders: Vec<LoaderUse>,
    /// Each comes after its supertypes, and generated ones come last. Elsewhere a class is a position here.
    #[serde(borrow)]
    pub classes: Vec<ClassUse<'a>>,
    /// The URL that each provenance stands for. No image holds these.
    pub locations: Vec<(u16, String)>,
    /// How many ran in classes from files that no image can hold.
    pub unlisted_methods: usize,
}

#[derive(Serialize, Deserialize)]
pub struct LoaderUse {
    pub trusted: bool,
    pub permanent: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ClassUse<'a> {
    #[serde(borrow)]
    pub origin: ClassOrigin<'a>,
    pub state: InitState,
    /// The loaders that had the class from another, apart from built-in ones.
    pub borrowers: Vec<usize>,
    /// The constant-pool entries that were resolved.
    pub resolved: Vec<u16>,
    pub methods: Vec<MethodUse>,
}

#[derive(Serialize, Deserialize)]
pub enum ClassOrigin<'a> {
    File(#[serde(borrow)] FileUse<'a>),
    /// The VM wrote the class for this call site.
    Site {
        class: usize,
        method: usize,
        bci: u16,
    },
}

#[derive(Serialize, Deserialize)]
pub struct FileUse<'a> {
    pub loader: usize,
    #[serde(with = "serde_bytes")]
    pub name: &'a [u8],
    pub provenance: u16,
    /// Empty for the boot loader, which can find them itself.
    #[serde(with = "serde_bytes")]
    pub bytes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub struct MethodUse {
    pub index: usize,
    pub heat: Heat,
    pub calls: Vec<CallUse>,
}

#[derive(Serialize, Deserialize)]
pub struct CallUse {
    pub bci: u16,
    pub receivers: Vec<usize>,
    pub megamorphic: bool,
    pub several_targets: bool,
}

impl Profile<'_> {
    /// Leaves only the first `count` classes.
    pub fn keep_first(&mut self, count: usize) {
        self.classes.truncate(count);
        let calls = self.classes.iter_mut().flat_map(|class| &mut class.methods).flat_map(|method| &mut method.calls);
        calls.for_each(|call| call.receivers.retain(|&position| position < count));
        self.locations.clear();
    }
}

impl<'a> ClassUse<'a> {
    pub fn file(&self) -> Option<&FileUse<'a>> {
        if let ClassOrigin::File(file) = &self.origin { Some(file) } else { None }
    }
}

/// The loaders that an image of this stage has, each before those that delegate to it.
pub fn built_in_loaders(stage: Stage) -> Vec<LoaderRef> {
    let later = |field| loading::loader_of(jdk::boot_state::CLASS_LOADERS.get().mirror().get(field));
    match stage {
        Stage::BeforeModules => vec![registry().boot_loader()],
        Stage::WithModules => {
            vec![registry().boot_loader(), later(&class_loaders::PLATFORM), later(&class_loaders::APPLICATION)]
        }
    }
}

/// `spare` is the part of the boot loader's classes that the image had in case they were wanted. The world must be
/// stopped.
pub fn capture(stage: Stage, spare: Range<usize>) -> Profile<'static> {
    let spare: HashSet<ClassRef> =
        registry().boot_loader().storage.classes().take(spare.end).skip(spare.start).collect();
    let used_methods = |class: ClassRef| {
        let is_spare = spare.contains(&class);
        class
            .methods
            .pointers()
            .filter(move |&method| if is_spare { ahead::was_called(method) } else { method.is_prepared() })
    };
    let mut loaders = built_in_loaders(stage);
    let built_in = loaders.len();
    let mut classes = built_in_classes(stage, &loaders);
    classes.retain(|&class| !spare.contains(&class) || used_methods(class).next().is_some());
    let sites = generated_classes(&classes);
    classes.extend(other_classes(&mut loaders));

    let file = |class: ClassRef| {
        ClassOrigin::File(FileUse {
            loader: loaders.iter().position(|&loader| loader == class.loader).expect("a listed loader"),
            name: class.name,
            provenance: class.provenance.load(Relaxed),
            bytes: if class.loader.is_boot() { &[] } else { class.source.bytes },
        })
    };
    let origins: Vec<_> = classes.iter().map(|&class| (class, file(class))).chain(sites).collect();
    let positions: HashMap<ClassRef, usize> = origins.iter().map(|&(class, _)| class).zip(0..).collect();
    let interned: HashSet<Ref> = INTERNED.lock().added_by_program().collect();
    let mut borrowers: HashMap<ClassRef, Vec<usize>> = HashMap::new();
    for (index, &loader) in loaders.iter().enumerate().skip(built_in) {
        let known = loader.classes.lock();
        known
            .iter()
            .filter(|class| class.loader != loader)
            .for_each(|class| borrowers.entry(class).or_default().push(index));
    }
    let unlisted = registry().classes().filter(|class| has_provenance(class) && !positions.contains_key(class));
    let describe = |(class, origin): (ClassRef, ClassOrigin<'static>)| ClassUse {
        origin,
        state: class.state(),
        borrowers: borrowers.remove(&class).unwrap_or_default(),
        resolved: (1..class.resolved.len() as u16).filter(|&index| is_repeatable(class, index, &interned)).collect(),
        methods: used_methods(class).map(|method| method_use(method, &positions)).collect(),
    };
    Profile {
        classes: origins.into_iter().map(describe).collect(),
        loaders: (loaders.iter())
            .map(|loader| LoaderUse { trusted: loader.trusted, permanent: loader.storage.permanent })
            .collect(),
        locations: provenance::locations(),
        unlisted_methods: unlisted.flat_map(used_methods).count(),
    }
}

fn has_provenance(class: &ClassRef) -> bool {
    class.provenance.load(Relaxed) != UNCACHEABLE
}

fn built_in_classes(stage: Stage, loaders: &[LoaderRef]) -> Vec<ClassRef> {
    let is_cacheable = |class: &ClassRef| match stage {
        Stage::BeforeModules => class.module() == registry().java_base(),
        Stage::WithModules => class.mirror().get(&jdk::class::SIGNERS).is_none(),
    };
    loaders.iter().flat_map(|loader| loader.storage.classes()).filter(has_provenance).filter(is_cacheable).collect()
}

/// The classes of loaders that are not listed yet, which are added to the list.
fn other_classes(loaders: &mut Vec<LoaderRef>) -> Vec<ClassRef> {
    let mut by_loader: HashMap<LoaderRef, Vec<ClassRef>> = HashMap::new();
    for class in registry()
        .classes()
        .filter(|class| has_provenance(class) && !class.loader.is_boot() && !loaders.contains(&class.loader))
    {
        by_loader.entry(class.loader).or_default().push(class);
    }
    let mut others: Vec<_> = by_loader.into_iter().collect();
    others.sort_by_key(|(loader, classes)| (std::cmp::Reverse(classes.len()), loader.address()));
    others.truncate(MOST_OTHER_LOADERS);
    loaders.extend(others.iter().map(|&(loader, _)| loader));
    let mut classes: Vec<ClassRef> = others.into_iter().flat_map(|(_, classes)| classes).collect();
    // A class has more supertypes than any of them has.
    classes
        .sort_by_cached_key(|class| class.lineage().count() + class.all_interfaces().filter(|it| it != class).count());
    classes
}

/// The classes that were written for the call sites of `hosts`, each with the first site that leads to it.
fn generated_classes(hosts: &[ClassRef]) -> Vec<(ClassRef, ClassOrigin<'static>)> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for (class, host) in hosts.iter().enumerate() {
        for (method, prepared) in host.methods.iter().enumerate().filter_map(|(at, it)| Some((at, it.prepared.load()?)))
        {
            for call in prepared.calls() {
                if let Some(Link::Dynamic(site)) = call.link()
                    && let Linkage::Adapter { target, .. } = site.linkage
                    && !site.has_receiver
                    && !has_provenance(&target.class)
                    && seen.insert(target.class)
                {
                    found.push((target.class, ClassOrigin::Site { class, method, bci: call.bci }));
                }
            }
        }
    }
    found
}

/// A literal that turned out to be a string which the program had interned must not get there first.
fn is_repeatable(class: ClassRef, index: u16, interned: &HashSet<Ref>) -> bool {
    resolve::is_resolved(class, index)
        && match (class.pool().get(index), || Loadable::known(class, index)?.value().get::<Option<Ref>>()) {
            (Some(Constant::String(_)), string) => string().is_some_and(|string| !interned.contains(&string)),
            _ => true,
        }
}

fn method_use(method: MethodRef, positions: &HashMap<ClassRef, usize>) -> MethodUse {
    let prepared = method.prepared.load();
    let call_use = |bci: u16, link: Link| match link {
        Link::Virtual(site) => {
            let receivers = site.receivers().filter_map(|(class, _)| positions.get(&class).copied()).collect();
            let several_targets = site.has_several_targets.load(Relaxed);
            CallUse { bci, receivers, megamorphic: site.state() == State::Megamorphic, several_targets }
        }
        _ => CallUse { bci, receivers: Vec::new(), megamorphic: false, several_targets: false },
    };
    MethodUse {
        index: method.index(),
        heat: ahead::heat(method),
        calls: prepared
            .into_iter()
            .flat_map(|prepared| prepared.calls())
            .filter_map(|call| Some(call_use(call.bci, call.link()?)))
            .collect(),
    }
}
