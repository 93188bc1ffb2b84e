//! The jars and folders that a run's options name, as far as can be told before the JDK has looked at them.
//!
//! These are only hints, for choosing an image and for finding class files. Nothing is admitted on their word.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{key, provenance};
use crate::base::config::Config;

const MODULE_PATH: &str = "jdk.module.path";
/// A jar that stands for a long class path, as those of Surefire and of IDEs do, is small and nearly alone.
const LARGEST_PATHING_JAR: u64 = 256 << 10;
const MOST_PATHING_JARS: usize = 4;
const LARGEST_MANIFEST: u64 = 1 << 20;

/// The class path and the module path, with what pathing jars and folders of modules stand for.
pub fn entries(config: &Config) -> Vec<PathBuf> {
    let mut entries = key::class_path(config);
    if entries.len() <= MOST_PATHING_JARS {
        let named: Vec<PathBuf> = entries.iter().filter_map(|jar| manifest_class_path(jar)).flatten().collect();
        entries.extend(named);
    }
    for entry in config.property(MODULE_PATH).into_iter().flat_map(std::env::split_paths) {
        entries.extend(fs::read_dir(&entry).into_iter().flatten().flatten().map(|module| module.path()));
        entries.push(entry);
    }
    entries
}

/// Every jar or folder that the command line mentions. A loader that gives no source has most likely read one of these.
pub fn mentioned(config: &Config) -> Vec<PathBuf> {
    // The program's arguments are in `sun.java.command`.
    let values = config.properties.iter().map(|(_, value)| value.as_bytes());
    let words = values.flat_map(|value| value.split(|byte| b" :,=".contains(byte)));
    let paths = words.map(|word| PathBuf::from(OsStr::from_bytes(word)));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "jar") || path.is_dir());
    entries(config).into_iter().chain(paths).filter_map(|path| path.canonicalize().ok()).collect()
}

fn manifest_class_path(jar: &Path) -> Option<Vec<PathBuf>> {
    jar.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_PATHING_JAR)?;
    let mut archive = ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok()?;
    let mut manifest = String::new();
    archive.by_name("META-INF/MANIFEST.MF").ok()?.take(LARGEST_MANIFEST).read_to_string(&mut manifest).ok()?;
    Some(class_path_in(&manifest, jar.parent()?))
}

fn class_path_in(manifest: &str, folder: &Path) -> Vec<PathBuf> {
    let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
    let urls = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path: ")).unwrap_or_default();
    let resolve = |url: &str| provenance::path_of(url).unwrap_or_else(|| folder.join(provenance::unescape(url)));
    urls.split_ascii_whitespace().map(resolve).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifests_class_path_is_unfolded_and_resolved() {
        let manifest = "Main-Class: A\r\nClass-Path: lib/a%20b.jar fi\r\n le:/opt/c.jar\r\n  /d/\r\nOther: x\r\n";
        let expected = ["app/lib/a b.jar", "/opt/c.jar", "/d/"].map(PathBuf::from);
        assert_eq!(class_path_in(manifest, Path::new("app")), expected);
    }
}
