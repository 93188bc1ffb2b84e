//! Searching the class path for a cached class, just as the application loader would at this moment.
//!
//! Only the entries that the loader has already opened are searched, and a jar is judged by the very descriptor that the
//! loader reads from. So it does not matter how the class path was spelt, or what has been moved since.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::path::PathBuf;

use super::jars::Stamp;
use super::provenance;
use crate::base::counters;
use crate::execution::runtime::{self, Throws, monitors};
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::class_path::{
    FOLDER_ENTRY, JAR_ENTRY, array_list, builtin_loader, entry, file, file_descriptor, folder_entry, jar_entry,
    random_access_file, url_class_path, zip_file, zip_resource, zip_source,
};
use crate::objects::jdk::{self, KnownField};
use crate::objects::metadata::{ClassRef, LoaderRef};
use crate::objects::thread::Thread;

/// The entries that the loader has opened, in its order. The lock of its `URLClassPath` is held to add one.
static ENTRIES: boxcar::Vec<Entry> = boxcar::Vec::new();

struct Entry {
    /// The JDK's object for the entry.
    object: RootSlot,
    provenance: u16,
    kind: Kind,
}

enum Kind {
    Folder(String),
    /// One of the image's jars.
    KnownJar {
        position: u16,
        stamp: Stamp,
    },
    /// Only the JDK can say what it has.
    Other,
}

enum Verdict {
    Absent,
    AsExpected,
    Unsure,
}

/// The provenance with which `loader` would define `expected`, if it would certainly read the same bytes. `home` and
/// `is_contested` are from the class's [`Home`](super::jars::Home).
pub fn search(
    thread: &Thread,
    loader: LoaderRef,
    expected: ClassRef,
    home: Option<u16>,
    is_contested: bool,
) -> Throws<Option<u16>> {
    let Some(class_path) = class_path_of(loader) else { return Ok(None) };
    // Other names depend on the locale, or on the JDK's escaping of URLs.
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/$_-".contains(byte);
    if !expected.name().iter().all(is_plain) {
        return Ok(None);
    }
    let class_path = thread.root(class_path);
    monitors::synchronized(thread, class_path.load(), || {
        let mut position = 0;
        while let Some(object) = opened_entry(class_path.load(), position) {
            let Some(entry) = Entry::at(thread, position, object)? else { break };
            match entry.look_for(thread, expected, home, is_contested)? {
                Verdict::Absent => position += 1,
                Verdict::AsExpected => return Ok(Some(entry.provenance)),
                Verdict::Unsure => break,
            }
        }
        Ok(None)
    })
}

/// The jars that the loader has open, by their paths today, with their stamps. The world must be stopped.
pub fn open_jars(loader: LoaderRef) -> Vec<(PathBuf, Stamp)> {
    let Some(class_path) = class_path_of(loader) else { return Vec::new() };
    let entries = (0..).map_while(|position| opened_entry(class_path, position));
    let paths =
        entries.filter_map(descriptor_of).filter_map(|number| fs::read_link(format!("/proc/self/fd/{number}")).ok());
    paths.filter_map(|path| path.metadata().ok().map(|file| (path, Stamp::of(&file)))).collect()
}

fn class_path_of(loader: LoaderRef) -> Option<Ref> {
    loader.object()?.get(&builtin_loader::CLASS_PATH)
}

fn opened_entry(class_path: Ref, position: usize) -> Option<Ref> {
    let list = class_path.get(&url_class_path::OPENED)?;
    let elements = list.get(&array_list::ELEMENTS)?;
    let count = elements.length().min(list.get(&array_list::SIZE) as usize);
    if position < count { elements.reference_at(position) } else { None }
}

/// The descriptor from which the JDK reads an entry that is a jar.
fn descriptor_of(entry: Ref) -> Option<i32> {
    static WAY: [&KnownField<Option<Ref>>; 5] = [
        &jar_entry::JAR,
        &zip_file::RESOURCE,
        &zip_resource::SOURCE,
        &zip_source::FILE,
        &random_access_file::DESCRIPTOR,
    ];
    if JAR_ENTRY.find() != Some(entry.class()) {
        return None;
    }
    let descriptor = WAY.iter().try_fold(entry, |object, field| object.get(field))?;
    Some(descriptor.get(&file_descriptor::NUMBER)).filter(|number| *number >= 0)
}

fn has_index(jar: Ref) -> bool {
    jar_entry::INDEX.exists() && jar.get(&jar_entry::INDEX).is_some()
}

fn stamp_of(entry: Ref) -> Option<Stamp> {
    // SAFETY: the descriptor is only asked for its status, and is not closed here.
    let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor_of(entry)?) });
    file.metadata().ok().map(|file| Stamp::of(&file))
}

impl Entry {
    /// `None` if a program has put other entries in the place of those that were here.
    fn at(thread: &Thread, position: usize, object: Ref) -> Throws<Option<&'static Self>> {
        if let Some(known) = ENTRIES.get(position) {
            return Ok((known.object.get() == Some(object)).then_some(known));
        }
        let (kind, url) = (Kind::of(object), url_of(object));
        let object = thread.root(object);
        let location: Option<Ref> = jdk::object::TO_STRING.call(thread, &[url.into()])?.get();
        let provenance = provenance::of_location(&runtime::non_null(thread, location)?.to_text());
        let added = ENTRIES.push(Self { object: GLOBALS.lock().add(Some(object.load())), provenance, kind });
        Ok(ENTRIES.get(added).filter(|_| added == position))
    }

    fn look_for(&self, thread: &Thread, expected: ClassRef, home: Option<u16>, is_contested: bool) -> Throws<Verdict> {
        let object = self.object.get().expect("a strong root");
        Ok(match self.kind {
            Kind::Folder(ref folder) => look_in_folder(folder, expected),
            Kind::KnownJar { position, stamp } if home == Some(position) => {
                if stamp_of(object) == Some(stamp) {
                    Verdict::AsExpected
                } else {
                    Verdict::Unsure
                }
            }
            // The JDK read the list of its entries when it opened it. An index would lead on to other jars.
            Kind::KnownJar { .. } if !is_contested && !has_index(object) => Verdict::Absent,
            Kind::KnownJar { .. } | Kind::Other => self.ask_jdk(thread, expected)?,
        })
    }

    fn ask_jdk(&self, thread: &Thread, expected: ClassRef) -> Throws<Verdict> {
        let file = runtime::new_string_from_utf8(thread, &[expected.name(), b".class"].concat())?;
        let found = if entry::GET_RESOURCE.exists() {
            entry::GET_RESOURCE.call(thread, &[self.object.get().into(), file.into(), false.into()])?
        } else {
            entry::GET_UNCHECKED_RESOURCE.call(thread, &[self.object.get().into(), file.into()])?
        };
        if found.get::<Option<Ref>>().is_none() {
            return Ok(Verdict::Absent);
        }
        counters::CLASSES_IN_UNKNOWN_JARS.add(matches!(self.kind, Kind::Other).into());
        Ok(Verdict::Unsure)
    }
}

/// What the JDK gives as the code source of an entry's classes.
fn url_of(object: Ref) -> Option<Ref> {
    if JAR_ENTRY.find() == Some(object.class()) { object.get(&jar_entry::URL) } else { object.get(&entry::URL) }
}

impl Kind {
    fn of(entry: Ref) -> Self {
        if FOLDER_ENTRY.find() == Some(entry.class()) {
            let path = entry.get(&folder_entry::FOLDER).and_then(|folder| folder.get(&file::PATH)).map(Ref::to_text);
            // The bytes of any other path depend on the locale.
            return path.filter(|path| path.is_ascii()).map_or(Self::Other, Self::Folder);
        }
        let known = stamp_of(entry).zip(super::restored()).and_then(|(stamp, image)| {
            let position = image.jars.iter().position(|known| *known == stamp)?;
            Some(Self::KnownJar { position: position as u16, stamp })
        });
        known.unwrap_or(Self::Other)
    }
}

fn look_in_folder(folder: &str, expected: ClassRef) -> Verdict {
    let path = format!("{folder}/{}.class", String::from_utf8_lossy(expected.name()));
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) if error.kind() == ErrorKind::NotFound => return Verdict::Absent,
        Err(_) => return Verdict::Unsure,
    };
    let limit = expected.source.bytes.len() + 1;
    let mut contents = Vec::with_capacity(limit);
    let is_read = file.take(limit as u64).read_to_end(&mut contents).is_ok();
    if is_read && contents == *expected.source.bytes { Verdict::AsExpected } else { Verdict::Unsure }
}
