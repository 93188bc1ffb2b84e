//! Everything on the class path that could change which bytes a cached class has, and how it stood.
//!
//! A file is known by its inode and change time, which no program can set. Paths are kept relative to the entries of
//! the class path, so that an image holds no argument.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::loading::jar::Jar;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stamp {
    Absent,
    /// Only the files that matter in it are watched, since programs write to their own folders.
    Folder {
        device: u64,
        inode: u64,
    },
    File {
        device: u64,
        inode: u64,
        size: u64,
        changed: (i64, i64),
    },
}

impl From<io::Result<Metadata>> for Stamp {
    fn from(metadata: io::Result<Metadata>) -> Self {
        match metadata {
            Err(_) => Self::Absent,
            Ok(file) if file.is_dir() => Self::Folder { device: file.dev(), inode: file.ino() },
            Ok(file) => Self::File {
                device: file.dev(),
                inode: file.ino(),
                size: file.size(),
                changed: (file.ctime(), file.ctime_nsec()),
            },
        }
    }
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        path.metadata().into()
    }

    /// Whether the file last changed so long before `time` that any later change has a later stamp.
    fn is_settled_by(self, time: SystemTime) -> bool {
        let Self::File { changed: (seconds, nanos), .. } = self else { return true };
        // The kernel's clock for files ticks at least every 10 ms; some file systems keep only even seconds.
        let tick = if nanos == 0 { Duration::from_secs(2) } else { Duration::from_millis(11) };
        SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanos as u32) + tick < time
    }
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    location: Location,
    stamp: Stamp,
}

/// An index is that of an earlier source.
#[derive(Serialize, Deserialize)]
enum Location {
    ClassPath(usize),
    /// Named by the `Class-Path` of a jar's manifest, or by its index.
    Beside(usize, OsString),
    Inside(usize, OsString),
}

pub enum Unfit {
    /// Something changed while the program ran, or just before. The next run may do better.
    Unsettled,
    /// A jar leads to others in a way that is not followed here.
    Opaque,
}

impl Location {
    fn path(&self, class_path: &[PathBuf], earlier: &[PathBuf]) -> Option<PathBuf> {
        match self {
            Self::ClassPath(index) => class_path.get(*index).cloned(),
            Self::Inside(folder, name) => Some(earlier.get(*folder)?.join(name)),
            Self::Beside(_, name) if Path::new(name).is_absolute() => Some(name.into()),
            // The JDK follows the links in an entry of the class path, but not in what a manifest names.
            Self::Beside(jar, name) if *jar < class_path.len() => {
                Some(earlier.get(*jar)?.canonicalize().ok()?.with_file_name(name))
            }
            Self::Beside(jar, name) => Some(earlier.get(*jar)?.with_file_name(name)),
        }
    }
}

pub fn are_unchanged(sources: &[Source], class_path: &[PathBuf]) -> bool {
    let mut paths = Vec::with_capacity(sources.len());
    sources.iter().all(|source| {
        let path = source.location.path(class_path, &paths).filter(|path| Stamp::of(path) == source.stamp);
        path.map(|path| paths.push(path)).is_some()
    })
}

/// Finds the sources of `classes`, which a run took from the class path. It began at `started`, and saw `entries`.
pub fn survey(
    class_path: &[PathBuf],
    entries: &[Stamp],
    started: SystemTime,
    classes: &[&[u8]],
) -> Result<Vec<Source>, Unfit> {
    let mut survey = Survey { class_path, started, sources: Vec::new(), paths: Vec::new() };
    for (index, seen) in entries.iter().enumerate() {
        if survey.add(Location::ClassPath(index))? != *seen {
            return Err(Unfit::Unsettled);
        }
    }
    let (mut next, mut opened) = (0, HashSet::new());
    while next < survey.sources.len() {
        let (path, is_entry) =
            (survey.paths[next].clone(), !matches!(survey.sources[next].location, Location::Inside(..)));
        match survey.sources[next].stamp {
            _ if !is_entry || !opened.insert((path.clone(), next < class_path.len())) => {}
            Stamp::File { .. } => survey.follow_manifest(next, &path)?,
            Stamp::Folder { .. } => survey.watch_classes(next, &path, classes)?,
            Stamp::Absent => {}
        }
        next += 1;
    }
    Ok(survey.sources)
}

struct Survey<'a> {
    class_path: &'a [PathBuf],
    started: SystemTime,
    sources: Vec<Source>,
    paths: Vec<PathBuf>,
}

impl Survey<'_> {
    fn add(&mut self, location: Location) -> Result<Stamp, Unfit> {
        let path = location.path(self.class_path, &self.paths).ok_or(Unfit::Unsettled)?;
        let stamp = Stamp::of(&path);
        self.sources.push(Source { location, stamp });
        self.paths.push(path);
        if stamp.is_settled_by(self.started) { Ok(stamp) } else { Err(Unfit::Unsettled) }
    }

    fn follow_manifest(&mut self, index: usize, path: &Path) -> Result<(), Unfit> {
        let Some(jar) = Jar::open(path) else { return Ok(()) };
        let read = |name: &[u8]| jar.read(name).unwrap_or_default();
        let named = manifest_class_path(&read(b"META-INF/MANIFEST.MF"));
        for url in named.into_iter().chain(indexed_jars(&read(b"META-INF/INDEX.LIST"))) {
            let name = url.strip_prefix("file://").or_else(|| url.strip_prefix("file:")).unwrap_or(&url);
            // A URL drops `..` with the name before it, where the kernel would follow that name if it were a link.
            let climbs =
                if index < self.class_path.len() { name.trim_start_matches("../") } else { name }.contains("..");
            if climbs || name.contains([':', '?', '#']) {
                return Err(Unfit::Opaque);
            }
            self.add(Location::Beside(index, OsString::from_vec(percent_decode_str(name).collect())))?;
        }
        Ok(())
    }

    /// Watches each class's file, or the first folder on the way to it that is missing.
    fn watch_classes(&mut self, index: usize, folder: &Path, classes: &[&[u8]]) -> Result<(), Unfit> {
        let mut watched = BTreeSet::new();
        for class in classes {
            let file = PathBuf::from(OsStr::from_bytes(&[class, &b".class"[..]].concat()));
            let mut prefixes: Vec<&Path> = file.ancestors().filter(|prefix| !prefix.as_os_str().is_empty()).collect();
            prefixes.reverse();
            let missing =
                prefixes.into_iter().find(|prefix| watched.contains(*prefix) || !folder.join(prefix).exists());
            watched.insert(missing.unwrap_or(&file).to_path_buf());
        }
        watched.into_iter().try_for_each(|name| self.add(Location::Inside(index, name.into())).map(drop))
    }
}

fn manifest_class_path(manifest: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace('\r', "\n").replace("\n ", "");
    let main_section = text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
    let values = main_section.filter(|(name, _)| name.eq_ignore_ascii_case("Class-Path")).map(|(_, value)| value);
    values.flat_map(str::split_whitespace).map(String::from).collect()
}

fn indexed_jars(index: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(index).split(['\r', '\n']).filter(|line| line.ends_with(".jar")).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifests_class_path_is_unfolded_and_read_from_the_main_section() {
        let manifest =
            b"Manifest-Version: 1.0\r\nclass-path: a.jar li\r\n b/b.jar\r\n\r\nName: x\r\nClass-Path: c.jar\r\n";
        assert_eq!(manifest_class_path(manifest), ["a.jar", "lib/b.jar"]);
    }
}
