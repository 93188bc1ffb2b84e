//! A jar or a folder of class files, read by the VM itself.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::jar::Jar;

pub enum ClassFiles {
    Folder(PathBuf),
    Jar(Jar),
}

impl ClassFiles {
    /// As on `java`, a path that cannot be read has no classes.
    pub fn open(path: PathBuf) -> Self {
        path.is_file().then(|| Jar::open(&path)).flatten().map_or(Self::Folder(path), Self::Jar)
    }

    pub fn read(&self, class: &[u8]) -> Option<Vec<u8>> {
        let file = [class, b".class"].concat();
        match self {
            Self::Folder(folder) => std::fs::read(folder.join(OsStr::from_bytes(&file))).ok(),
            Self::Jar(jar) => jar.read(&file),
        }
    }
}
