//! What a run loaded, resolved and called, in terms that mean the same to another VM.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};
use rvm_classfile::Constant;
use serde::{Deserialize, Serialize};

use super::admission::UNCACHEABLE;
use crate::heap::Ref;
use crate::heap::interned::INTERNED;
use crate::jdk::{self, boot_state::class_loaders};
use crate::loading::resolve::{self, Loadable};
use crate::loading::{self, image::image};
use crate::metadata::{ClassRef, InitState, LoaderRef, MethodRef};
use crate::runtime::call_site::Link;
use crate::runtime::inline_cache::State;
use crate::tiering::ahead::{self, Heat};

/// Each class comes after its supertypes.
#[derive(Serialize, Deserialize)]
pub struct Profile<'a>(#[serde(borrow)] pub Vec<ClassUse<'a>>);

#[derive(Serialize, Deserialize)]
pub struct ClassUse<'a> {
    /// An index into [`built_in_loaders`].
    pub loader: usize,
    #[serde(with = "serde_bytes")]
    pub name: &'a [u8],
    /// `Class::provenance`.
    pub provenance: u16,
    /// Where the class file is in the JDK's image, unless it is in `bytes`.
    pub in_image: Option<(usize, usize)>,
    #[serde(with = "serde_bytes")]
    pub bytes: &'a [u8],
    pub verified: bool,
    /// The constant-pool entries that were resolved.
    pub resolved: Vec<u16>,
    pub methods: Vec<MethodUse>,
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
    /// Positions in the profile.
    pub receivers: Vec<usize>,
    pub megamorphic: bool,
    pub several_targets: bool,
}

/// The boot, platform and application loaders: each before those that delegate to it.
pub fn built_in_loaders() -> [LoaderRef; 3] {
    let statics = jdk::boot_state::CLASS_LOADERS.get().mirror();
    [None, statics.get(&class_loaders::PLATFORM), statics.get(&class_loaders::APPLICATION)].map(loading::loader_of)
}

/// The world must be stopped.
pub fn capture() -> Profile<'static> {
    let is_cacheable = |class: &ClassRef| {
        class.provenance.load(Relaxed) != UNCACHEABLE && class.mirror().get(&jdk::class::SIGNERS).is_none()
    };
    let loaders = built_in_loaders().into_iter().enumerate();
    let classes: Vec<_> = loaders
        .flat_map(|(index, loader)| loader.storage.classes().filter(is_cacheable).map(move |class| (index, class)))
        .collect();
    let positions: HashMap<ClassRef, usize> =
        classes.iter().enumerate().map(|(position, &(_, class))| (class, position)).collect();

    // A literal that turned out to be a string which the program had interned must not get there first.
    let interned: HashSet<Ref> = INTERNED.lock().added_by_program().collect();
    let is_repeatable = |class: ClassRef, index: u16| {
        resolve::is_resolved(class, index)
            && match (class.pool().get(index), || Loadable::known(class, index)?.value().get::<Option<Ref>>()) {
                (Some(Constant::String(_)), string) => string().is_some_and(|string| !interned.contains(&string)),
                _ => true,
            }
    };
    let describe = |&(loader, class): &(usize, ClassRef)| {
        let bytes = class.source.bytes;
        let in_image =
            image().adopt(bytes).map(|bytes| (bytes.as_ptr() as usize - image().bytes.as_ptr() as usize, bytes.len()));
        ClassUse {
            loader,
            name: class.name,
            provenance: class.provenance.load(Relaxed),
            in_image,
            bytes: if in_image.is_some() { &[] } else { bytes },
            verified: class.state() > InitState::Loaded,
            resolved: (1..class.resolved.len() as u16).filter(|&index| is_repeatable(class, index)).collect(),
            methods: class
                .methods
                .pointers()
                .filter(|method| method.is_prepared())
                .map(|method| method_use(method, &positions))
                .collect(),
        }
    };
    Profile(classes.iter().map(describe).collect())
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
