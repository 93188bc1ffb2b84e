//! Which entry of the class path each cached class is in, so that fetching one need not open every jar before its own.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{key, provenance};
use crate::heap::{GLOBALS, Ref, RootSlot};
use crate::jdk::{self, boot_state::builtin_loader, boot_state::url_class_path};
use crate::metadata::ClassRef;
use crate::runtime::Throws;
use crate::thread::Thread;
use crate::vm;

/// The first entries are searched as usual. Most programs open them all anyway, and one that is opened out of turn
/// has its manifest read twice.
const SEARCHED_IN_TURN: usize = 8;

/// Each provenance, with its position in the class path.
#[derive(Default, Serialize, Deserialize)]
pub struct JarIndex(Vec<(u16, usize)>);

impl JarIndex {
    pub fn of(locations: &[(u16, String)], class_path: &[PathBuf]) -> Self {
        let entries = class_path.iter().enumerate().rev();
        let positions: HashMap<PathBuf, usize> =
            entries.filter_map(|(position, entry)| Some((entry.canonicalize().ok()?, position))).collect();
        let entry_of = |(provenance, location): &(u16, String)| {
            Some((*provenance, *positions.get(&provenance::path_of(location)?)?))
        };
        Self(locations.iter().filter_map(entry_of).filter(|&(_, position)| position >= SEARCHED_IN_TURN).collect())
    }

    fn entry_of(&self, class: ClassRef) -> Option<usize> {
        let wanted = class.provenance.load(Relaxed);
        self.0.iter().find(|&&(provenance, _)| provenance == wanted).map(|&(_, position)| position)
    }
}

/// Has the class's loader read and define it, as if it had not been cached.
pub fn fetch(thread: &Thread, class: ClassRef) -> Throws<()> {
    let is_guarded = jdk::SYSTEM.get().mirror().get(&jdk::system::SECURITY).is_some();
    let entry = super::restored().and_then(|image| image.jar_index.entry_of(class)).filter(|_| !is_guarded);
    let resource = thread.root(entry.map(|entry| find_in(thread, entry, class)).transpose()?.flatten());
    let name = thread.new_string_from_utf8(&class.binary_name())?.into();
    match *resource {
        Some(resource) => {
            builtin_loader::DEFINE_RESOURCE.call(thread, &[class.loader.object().into(), name, resource.into()])
        }
        None => builtin_loader::FIND_CLASS.call(thread, &[class.loader.object().into(), name]),
    }
    .map(drop)
}

/// The JDK's `Resource` for the class, from a class path of that one entry.
fn find_in(thread: &Thread, entry: usize, class: ClassRef) -> Throws<Option<Ref>> {
    static ENTRIES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| key::class_path(vm::config()));
    static OPENED: LazyLock<Mutex<HashMap<usize, RootSlot>>> = LazyLock::new(Mutex::default);
    if !OPENED.lock().contains_key(&entry) {
        let text = thread.new_platform_string(ENTRIES[entry].as_os_str())?;
        let made = url_class_path::NEW.construct(thread, &[text.into(), false.into()])?;
        OPENED.lock().entry(entry).or_insert_with(|| GLOBALS.lock().add(Some(made)));
    }
    let file = thread.new_string_from_utf8(&[class.name, b".class"].concat())?;
    let class_path = OPENED.lock()[&entry].get();
    Ok(url_class_path::GET_RESOURCE.call(thread, &[class_path.into(), file.into(), false.into()])?.get())
}
