//! What a run loaded, resolved and called, in terms that mean the same to another VM.

use std::ffi::OsString;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rvm_classfile::Constant;
use serde::{Deserialize, Serialize};

use super::jars::Home;
use super::key::Stage;
use super::prediction::generated_class;
use super::provenance::{self, UNCACHEABLE};
use super::{adoption, search_path};
use crate::base::config::config;
use crate::base::counters;
use crate::execution::interpreter::OpPointer;
use crate::execution::invoke::accessors;
use crate::execution::loading::resolve::{self, Loadable};
use crate::execution::runtime::call_site::Link;
use crate::execution::runtime::inline_cache::State;
use crate::execution::tiering::ahead::{self, Heat};
use crate::execution::tiering::optimising::Notes;
use crate::objects::heap::Ref;
use crate::objects::heap::interned::INTERNED;
use crate::objects::metadata::{Class, ClassRef, InitState, LoaderRef, MethodRef, StorageRef, registry};
use crate::objects::thread::World;

/// Only this many loaders are remembered: the built-in ones, and then those with the most classes.
const MOST_LOADERS: usize = 34;
/// A class is dropped when this many images in a row have been ordered by runs that did not load it.
const MOST_IDLE_BUILDS: u8 = 4;

#[derive(Default, Serialize, Deserialize)]
pub struct Profile<'a> {
    /// All but the boot loader.
    pub loaders: Vec<LoaderUse>,
    /// Each comes after its supertypes, and generated ones come last. Elsewhere a class is a position here.
    #[serde(borrow)]
    pub classes: Vec<ClassUse<'a>>,
    /// The URL that each provenance stands for. No image holds these.
    pub locations: Vec<(u16, String)>,
    /// Where else to look for classes, if a location names no file.
    pub mentioned: Vec<OsString>,
    /// How many ran in classes from files that no image can hold.
    pub unlisted_methods: usize,
    pub has_collected: bool,
}

#[derive(Serialize, Deserialize)]
pub struct LoaderUse {
    pub trusted: bool,
    pub is_built_in: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ClassUse<'a> {
    #[serde(borrow)]
    pub origin: ClassOrigin<'a>,
    pub state: InitState,
    /// The loaders that had the class from another, unless it is the boot loader's.
    pub borrowers: Vec<usize>,
    /// The constant-pool entries that were resolved.
    pub resolved: Vec<u16>,
    pub methods: Vec<MethodUse>,
}

#[derive(Serialize, Deserialize)]
pub enum ClassOrigin<'a> {
    /// The boot loader finds the class of this name by itself.
    Boot(#[serde(with = "serde_bytes")] &'a [u8]),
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
    #[serde(with = "serde_bytes")]
    pub bytes: &'a [u8],
    pub source: FileSource,
    pub idle_builds: u8,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FileSource {
    Jdk,
    /// The loader says that the class lies at this provenance.
    Claimed(u16),
    /// An earlier builder has found the class in a file.
    Image,
}

#[derive(Serialize, Deserialize)]
pub struct MethodUse {
    pub index: usize,
    pub heat: Heat,
    pub calls: Vec<CallUse>,
    pub notes: Option<Notes>,
}

#[derive(Serialize, Deserialize)]
pub struct CallUse {
    pub bci: u16,
    pub receivers: Vec<usize>,
    pub megamorphic: bool,
    pub several_targets: bool,
}

/// A loader of this run, a stand-in from its image, or a pair of the two.
struct NameSpace {
    loaders: Vec<LoaderRef>,
    /// What the loader defined, and what the stand-in still has under other names.
    classes: Vec<ClassRef>,
}

/// What a profile takes over from the image that the run started with.
#[derive(Clone, Default)]
pub struct Inheritance {
    /// The part of the boot loader's classes that the image had in case they were wanted.
    pub spare: Range<usize>,
    /// Whether to leave out the classes that the run did not ask for, since they were there for another program.
    pub is_foreign: bool,
}

/// For the boot image.
pub fn capture_boot(world: &World, stage: Stage) -> Profile<'_> {
    Census::new(world, stage, Inheritance::default(), Vec::new()).into_profile()
}

pub fn capture(world: &World, stage: Stage, inheritance: Inheritance) -> Profile<'_> {
    let (spaces, locations) = (name_spaces(inheritance.is_foreign), provenance::locations());
    let has_placeless = locations.iter().any(|(_, location)| provenance::outermost_file(location).is_none());
    let mentioned = if has_placeless { search_path::mentioned(config()) } else { Vec::new() };
    let mentioned = mentioned.into_iter().map(OsString::from).collect();
    let has_collected = counters::YOUNG_PAUSES.count.get() > 0;
    Profile { locations, mentioned, has_collected, ..Census::new(world, stage, inheritance, spaces).into_profile() }
}

fn borrow_while_stopped(_: &World, class: ClassRef) -> &Class {
    // SAFETY: only a collection unloads a class, and none can start while this thread has the world stopped.
    unsafe { class.as_ref() }
}

fn has_provenance(class: &ClassRef) -> bool {
    class.is_cacheable()
}

fn name_spaces(is_image_foreign: bool) -> Vec<NameSpace> {
    let mut defined: HashMap<LoaderRef, Vec<ClassRef>> = HashMap::new();
    for class in registry().classes().filter(|class| has_provenance(class) && !class.loader.is_boot()) {
        defined.entry(class.loader).or_default().push(class);
    }
    let mut spaces = Vec::new();
    for pairing in adoption::pairings() {
        let stand_in = pairing.stand_in;
        // There is one built-in loader of each kind, whether or not it has adopted anything.
        let is_counterpart =
            |loader: &LoaderRef| stand_in.is_built_in() && loader.is_built_in() && loader.trusted == stand_in.trusted;
        let adopter = pairing.adopter.or_else(|| defined.keys().copied().find(is_counterpart));
        let mut classes = adopter.and_then(|adopter| defined.remove(&adopter)).unwrap_or_default();
        let is_still_expected = |class: &ClassRef| {
            !is_image_foreign
                && class.loader == stand_in
                && adopter.is_none_or(|adopter| adopter.find(class.name()).is_none())
                && class.prediction().load().is_some_and(|prediction| prediction.idle_builds < MOST_IDLE_BUILDS)
        };
        classes.extend(stand_in.known_classes().into_iter().filter(is_still_expected));
        spaces.push(NameSpace { loaders: adopter.into_iter().chain([stand_in]).collect(), classes });
    }
    spaces.extend(defined.into_iter().map(|(loader, classes)| NameSpace { loaders: vec![loader], classes }));
    spaces.retain(|space| !space.classes.is_empty());
    spaces.sort_by_key(|NameSpace { loaders, classes }| {
        (!loaders[0].is_built_in(), std::cmp::Reverse(classes.len()), loaders[0].address())
    });
    spaces.truncate(MOST_LOADERS);
    // A loader takes the first stand-in that has its first class, so those with a jar in common must keep their order.
    let ages: HashMap<StorageRef, usize> = registry().storages().zip(0..).collect();
    spaces.sort_by_key(|space| (space.loaders[0].is_stand_in(), std::cmp::Reverse(ages[&space.loaders[0].storage])));
    spaces
}

/// The classes to be described.
struct Census<'w> {
    spaces: Vec<NameSpace>,
    spare: HashSet<ClassRef>,
    classes: Vec<(ClassRef, ClassOrigin<'w>)>,
    /// The links that the image predicted, whether or not this run reached them.
    predicted: HashMap<OpPointer, Link>,
}

impl<'w> Census<'w> {
    fn new(world: &'w World, stage: Stage, inheritance: Inheritance, spaces: Vec<NameSpace>) -> Self {
        let Inheritance { spare, is_foreign } = inheritance;
        let boot_classes = || registry().boot_loader().storage.classes();
        let spare = boot_classes().take(spare.end).skip(spare.start).collect();
        let mut census = Self { spaces, spare, classes: Vec::new(), predicted: HashMap::new() };
        for class in boot_classes().filter(|class| has_provenance(class) || accessors::is_code(class.name())) {
            let is_in_reach = stage == Stage::WithModules || class.module() == registry().java_base();
            let is_unused = is_foreign && class.is_unrequested.load(Relaxed)
                || census.spare.contains(&class) && census.used_methods(class).next().is_none();
            if is_in_reach && !is_unused {
                census.add(class, ClassOrigin::Boot(borrow_while_stopped(world, class).name()));
            }
        }
        let mut files: Vec<(ClassRef, usize)> = Vec::new();
        for (loader, space) in census.spaces.iter().enumerate() {
            files.extend(space.classes.iter().map(|&class| (class, loader)));
        }
        // A class has more supertypes than any of them has.
        files.sort_by_cached_key(|&(class, _)| class.lineage().count() + class.all_interfaces().count());
        for (class, loader) in files {
            census.add(class, ClassOrigin::File(file_use(borrow_while_stopped(world, class), loader)));
        }
        census.add_generated_classes();
        census
    }

    fn add(&mut self, class: ClassRef, origin: ClassOrigin<'w>) {
        self.classes.push((class, origin));
        if let Some(prediction) = class.prediction().load() {
            self.predicted.extend(prediction.rewrites().filter_map(|rewrite| Some((rewrite.op, rewrite.link()?))));
        }
    }

    /// Adds the classes that were written for call sites, each with the first site that leads to it.
    fn add_generated_classes(&mut self) {
        let mut seen = HashSet::new();
        for host in 0..self.classes.len() {
            for method in self.classes[host].0.methods.pointers() {
                for (bci, link) in self.links(method) {
                    if let Some(generated) = generated_class(link).filter(|&generated| seen.insert(generated)) {
                        self.add(generated, ClassOrigin::Site { class: host, method: method.index(), bci });
                    }
                }
            }
        }
    }

    fn links(&self, method: MethodRef) -> Vec<(u16, Link)> {
        let calls = method.prepared().load().into_iter().flat_map(|prepared| prepared.calls());
        calls.filter_map(|call| Some((call.bci, call.link().or_else(|| self.predicted.get(&call).copied())?))).collect()
    }

    fn used_methods(&self, class: ClassRef) -> impl Iterator<Item = MethodRef> {
        let is_used = if self.spare.contains(&class) { ahead::was_called } else { MethodRef::is_prepared };
        class.methods.pointers().filter(move |&method| is_used(method))
    }

    fn borrowers(&self) -> HashMap<ClassRef, Vec<usize>> {
        let mut borrowers: HashMap<ClassRef, Vec<usize>> = HashMap::new();
        for (index, space) in self.spaces.iter().enumerate() {
            for class in space.loaders.iter().flat_map(|loader| loader.known_classes()) {
                if !class.loader.is_boot() && !space.loaders.contains(&class.loader) {
                    borrowers.entry(class).or_default().push(index);
                }
            }
        }
        borrowers
    }

    fn into_profile(mut self) -> Profile<'w> {
        let positions: HashMap<ClassRef, usize> = self.classes.iter().map(|&(class, _)| class).zip(0..).collect();
        let interned: HashSet<Ref> = INTERNED.lock().added_by_program().collect();
        let mut borrowers = self.borrowers();
        let mut classes = Vec::new();
        for (class, origin) in std::mem::take(&mut self.classes) {
            let methods: Vec<_> = self.used_methods(class).map(|method| self.method_use(method, &positions)).collect();
            // Only a class that has been verified has had methods translated.
            let least_state = if methods.is_empty() { InitState::Loaded } else { InitState::Linked };
            classes.push(ClassUse {
                origin,
                state: class.state().max(least_state),
                borrowers: borrowers.remove(&class).unwrap_or_default(),
                resolved: resolved_entries(class, &interned),
                methods,
            });
        }
        let unlisted = registry().classes().filter(|class| has_provenance(class) && !positions.contains_key(class));
        let loaders = self.spaces.iter().map(|space| space.loaders[0]);
        Profile {
            has_collected: false,
            loaders: loaders
                .map(|loader| LoaderUse { trusted: loader.trusted, is_built_in: loader.is_built_in() })
                .collect(),
            classes,
            locations: Vec::new(),
            mentioned: Vec::new(),
            unlisted_methods: unlisted.flat_map(|class| self.used_methods(class)).count(),
        }
    }

    fn method_use(&self, method: MethodRef, positions: &HashMap<ClassRef, usize>) -> MethodUse {
        let mut calls = Vec::new();
        for (bci, link) in self.links(method) {
            let mut call = CallUse { bci, receivers: Vec::new(), megamorphic: false, several_targets: false };
            if let Link::Virtual(site) = link {
                call.receivers.extend(site.receivers().filter_map(|(class, _)| positions.get(&class)));
                call.megamorphic = site.state() == State::Megamorphic;
                call.several_targets = site.has_several_targets.load(Relaxed);
            }
            calls.push(call);
        }
        MethodUse {
            index: method.index(),
            heat: ahead::heat(method),
            calls,
            notes: Notes::take(method, |class| positions.get(&class).copied()),
        }
    }
}

fn file_use(class: &Class, loader: usize) -> FileUse<'_> {
    let (source, idle_builds) = match (class.prediction().load(), class.provenance.load(Relaxed)) {
        (Some(prediction), UNCACHEABLE) => {
            let source = if matches!(prediction.home, Home::Jdk) { FileSource::Jdk } else { FileSource::Image };
            (source, prediction.idle_builds + 1)
        }
        (_, provenance::JDK) => (FileSource::Jdk, 0),
        (Some(_), _) => (FileSource::Image, 0),
        (None, provenance) => (FileSource::Claimed(provenance), 0),
    };
    FileUse { loader, name: class.name(), bytes: &class.source.bytes, source, idle_builds }
}

fn resolved_entries(class: ClassRef, interned: &HashSet<Ref>) -> Vec<u16> {
    let mut entries: Vec<u16> =
        (1..class.resolved.len() as u16).filter(|&it| is_repeatable(class, it, interned)).collect();
    if let Some(prediction) = class.prediction().load() {
        entries.extend(prediction.entries.iter().map(|entry| entry.index));
    }
    entries.sort_unstable();
    entries.dedup();
    entries
}

/// A literal that turned out to be a string which the program had interned must not get there first.
fn is_repeatable(class: ClassRef, index: u16, interned: &HashSet<Ref>) -> bool {
    if !matches!(class.pool().get(index), Some(Constant::String(_))) {
        return resolve::is_resolved(class, index);
    }
    let string = Loadable::known(class, index).and_then(|constant| constant.value().get::<Option<Ref>>());
    string.is_some_and(|string| !interned.contains(&string))
}
