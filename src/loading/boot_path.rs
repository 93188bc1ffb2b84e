//! Where the boot loader finds classes: the JDK's modules, then `-Xbootclasspath/a`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use super::image::image;
use super::jar::Jar;
use crate::metadata::{package_name, registry};
use crate::vm;

pub fn find(name: &[u8]) -> Option<Cow<'static, [u8]>> {
    let (boot, java_base) = (registry().boot_loader(), registry().java_base());
    let module = match boot.find_package(package_name(name)) {
        Some(package) => package.module.name,
        None => java_base.name.filter(|_| java_base.object().is_none()),
    };
    match module {
        Some(module) => image().class(&module, name).map(Cow::Borrowed),
        None => {
            let file = [name, b".class"].concat();
            APPENDED.iter().find_map(|entry| entry.read(&file)).map(Cow::Owned)
        }
    }
}

/// As on `java`, an entry that cannot be read has no classes.
static APPENDED: LazyLock<Vec<Entry>> =
    LazyLock::new(|| vm::config().boot_class_path.iter().map(|path| Entry::open(path)).collect());

enum Entry {
    Folder(&'static Path),
    Jar(Jar),
}

impl Entry {
    fn open(path: &'static Path) -> Self {
        path.is_file().then(|| Jar::open(path)).flatten().map_or(Self::Folder(path), Self::Jar)
    }

    fn read(&self, file: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Folder(folder) => std::fs::read(folder.join(OsStr::from_bytes(file))).ok(),
            Self::Jar(jar) => jar.read(file),
        }
    }
}
