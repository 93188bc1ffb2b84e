//! In the builder: reading the jars of the class path, to tell which class each would yield.
//!
//! A jar is known by its inode and change time, which no program can set, so an image holds no path.

use std::fs::{File, Metadata};
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

const VERSIONS: &[u8] = b"META-INF/versions/";

/// The identity of a file's contents.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino(), size: file.size(), changed: (file.ctime(), file.ctime_nsec()) }
    }

    /// Waits until any further change to the file would give it another stamp. Fails for a file from the future.
    fn settle(self) -> Option<()> {
        let (seconds, nanos) = self.changed;
        // The kernel's clock for files ticks at least every 10 ms; some file systems keep only even seconds.
        let tick = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(11) };
        let changed = SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanos as u32);
        let age = changed.elapsed().ok()?;
        std::thread::sleep(tick.saturating_sub(age));
        Some(())
    }
}

/// Where a built-in loader would find a cached class.
#[derive(Clone, Copy)]
pub enum Home {
    /// In one of the JDK's modules.
    Jdk,
    ClassPath {
        /// The position among the image's jars of one that yields these very bytes.
        jar: Option<u16>,
        /// Whether any other of the image's jars has a class of this name.
        is_contested: bool,
    },
}

impl Default for Home {
    fn default() -> Self {
        Self::ClassPath { jar: None, is_contested: true }
    }
}

struct Jar {
    stamp: Stamp,
    archive: ZipArchive<BufReader<File>>,
    /// The entries for each class: its own, and those for other releases.
    classes: HashMap<Vec<u8>, Vec<Entry>>,
    is_signed: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    index: usize,
    is_versioned: bool,
}

impl Jar {
    fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would block.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let stamp = Stamp::of(&file.metadata().ok()?);
        stamp.settle()?;
        let archive = ZipArchive::new(BufReader::new(file)).ok()?;
        let mut jar = Self { stamp, archive, classes: HashMap::new(), is_signed: false };
        for index in 0..jar.archive.len() {
            let name = jar.archive.by_index_raw(index).ok()?.name_raw().to_vec();
            jar.note_entry(index, &name);
        }
        Some(jar)
    }

    fn note_entry(&mut self, index: usize, name: &[u8]) {
        self.is_signed |=
            name.to_ascii_uppercase().starts_with(b"META-INF/") && name.to_ascii_uppercase().ends_with(b".SF");
        // The JDK takes a folder's entry for want of a file's.
        let Some(class) = name.strip_suffix(b"/").unwrap_or(name).strip_suffix(b".class") else { return };
        let versioned = class.strip_prefix(VERSIONS).and_then(|rest| rest.splitn(2, |&byte| byte == b'/').nth(1));
        let entry = Entry { index, is_versioned: versioned.is_some() };
        self.classes.entry_ref(versioned.unwrap_or(class)).or_default().push(entry);
    }

    fn entry_is(&mut self, entry: Entry, bytes: &[u8]) -> bool {
        let Ok(file) = self.archive.by_index(entry.index) else { return false };
        let mut contents = Vec::with_capacity(bytes.len());
        file.take(bytes.len() as u64 + 1).read_to_end(&mut contents).is_ok() && contents == bytes
    }

    /// Whether the JDK would read `bytes` for the class, with no signers, whatever its properties say.
    fn always_yields(&mut self, class: &[u8], bytes: &[u8]) -> bool {
        match self.classes.get(class).map(Vec::as_slice) {
            Some(&[only]) => !only.is_versioned && !self.is_signed && self.entry_is(only, bytes),
            _ => false,
        }
    }
}

/// The jars of the class path.
pub struct ClassPathJars(Vec<Jar>);

impl ClassPathJars {
    pub fn open(paths: impl Iterator<Item = PathBuf>) -> Self {
        let mut jars: Vec<Jar> = Vec::new();
        for path in paths {
            let is_open = |file: Metadata| jars.iter().any(|jar| jar.stamp == Stamp::of(&file));
            if jars.len() < usize::from(u16::MAX) && !path.metadata().is_ok_and(is_open) {
                jars.extend(Jar::open(&path));
            }
        }
        Self(jars)
    }

    /// A jar that changed while it was being read has lost its stamp, so no run will take it for this one.
    pub fn stamps(&self) -> Vec<Stamp> {
        self.0.iter().map(|jar| jar.stamp).collect()
    }

    pub fn home_of(&mut self, class: &[u8], bytes: &[u8]) -> Home {
        let jar = self.0.iter_mut().position(|jar| jar.always_yields(class, bytes));
        let holders = self.0.iter().filter(|jar| jar.classes.contains_key(class)).count();
        Home::ClassPath { jar: jar.map(|position| position as u16), is_contested: holders > usize::from(jar.is_some()) }
    }
}
