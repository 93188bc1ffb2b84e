//! In the builder: checking that a class lies in a file, wherever its loader may have read it.
//!
//! That keeps what a program makes out of the cache. It does not say what the loader will read next time, so any
//! entry of a jar will do, or of a jar within it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use zip::ZipArchive;

use super::profile::Profile;
use super::provenance;

/// How much of the jars within one jar is unpacked.
const MOST_NESTED_BYTES: u64 = 512 << 20;

pub struct Sources<'a> {
    profile: &'a Profile<'a>,
    opened: HashMap<PathBuf, Option<Source>>,
}

enum Source {
    Folder,
    Jar(Box<OuterJar>),
}

struct OuterJar {
    own: Archive<BufReader<File>>,
    /// They are unpacked when a class is first missed.
    nested: Option<Vec<Archive<Cursor<Vec<u8>>>>>,
}

struct Archive<R> {
    zip: ZipArchive<R>,
    /// The position of an entry with each CRC and size.
    by_contents: HashMap<(u32, u64), usize>,
    jars: Vec<usize>,
}

impl<'a> Sources<'a> {
    pub fn new(profile: &'a Profile<'a>) -> Self {
        Self { profile, opened: HashMap::new() }
    }

    /// Whether the class lies in the file that its provenance names. If that names none, any that the run mentioned will do.
    pub fn hold(&mut self, provenance: u16, class: &[u8], bytes: &[u8]) -> bool {
        let profile = self.profile;
        let location = profile.locations.iter().find(|(id, _)| *id == provenance);
        match location.and_then(|(_, location)| provenance::outermost_file(location)) {
            Some(path) => self.holds_at(&path, class, bytes),
            None => profile.mentioned.iter().any(|path| self.holds_at(path.as_ref(), class, bytes)),
        }
    }

    fn holds_at(&mut self, path: &Path, class: &[u8], bytes: &[u8]) -> bool {
        if !self.opened.contains_key(path) {
            self.opened.insert(path.into(), Source::open(path));
        }
        match self.opened.get_mut(path).and_then(Option::as_mut) {
            Some(Source::Jar(jar)) => jar.holds(bytes),
            Some(Source::Folder) => {
                let file = path.join(OsStr::from_bytes(&[class, b".class"].concat()));
                file.is_file() && fs::read(file).is_ok_and(|contents| contents == bytes)
            }
            None => false,
        }
    }
}

impl Source {
    fn open(path: &Path) -> Option<Self> {
        if path.is_dir() {
            return Some(Self::Folder);
        }
        // Opening a pipe would block.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        Some(Self::Jar(Box::new(OuterJar { own: Archive::open(BufReader::new(file))?, nested: None })))
    }
}

impl OuterJar {
    fn holds(&mut self, bytes: &[u8]) -> bool {
        let Self { own, nested } = self;
        own.holds(bytes) || nested.get_or_insert_with(|| own.unpack_jars()).iter_mut().any(|jar| jar.holds(bytes))
    }
}

impl<R: Read + Seek> Archive<R> {
    fn open(reader: R) -> Option<Self> {
        let mut archive = Self { zip: ZipArchive::new(reader).ok()?, by_contents: HashMap::new(), jars: Vec::new() };
        for index in 0..archive.zip.len() {
            let entry = archive.zip.by_index_raw(index).ok()?;
            archive.by_contents.insert((entry.crc32(), entry.size()), index);
            if entry.name_raw().ends_with(b".jar") {
                archive.jars.push(index);
            }
        }
        Some(archive)
    }

    fn read(&mut self, index: usize, limit: u64) -> Option<Vec<u8>> {
        let mut contents = Vec::new();
        self.zip.by_index(index).ok()?.take(limit).read_to_end(&mut contents).ok()?;
        Some(contents)
    }

    fn holds(&mut self, bytes: &[u8]) -> bool {
        let size = bytes.len() as u64;
        let index = self.by_contents.get(&(crc32fast::hash(bytes), size)).copied();
        index.and_then(|index| self.read(index, size + 1)).is_some_and(|contents| contents == bytes)
    }

    fn unpack_jars(&mut self) -> Vec<Archive<Cursor<Vec<u8>>>> {
        let (mut jars, mut room) = (Vec::new(), MOST_NESTED_BYTES);
        for index in std::mem::take(&mut self.jars) {
            let Some(contents) = self.read(index, room) else { continue };
            room -= contents.len() as u64;
            jars.extend(Archive::open(Cursor::new(contents)));
        }
        jars
    }
}
