//! Where the boot loader finds classes: the JDK's modules with their patches, then `-Xbootclasspath/a` and what
//! agents add.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::class_files::ClassFiles;
use super::flight_event;
use super::image::image;
use crate::base::config::config;
use crate::objects::jdk::diagnostics::FLIGHT_EVENT;
use crate::objects::metadata::{package_name, registry};

pub fn find(name: &[u8]) -> Option<Cow<'static, [u8]>> {
    let (boot, java_base) = (registry().boot_loader(), registry().java_base());
    let module = match boot.find_package(package_name(name)) {
        Some(package) => package.module.name,
        None => java_base.name.filter(|_| java_base.object().is_none()),
    };
    match module {
        Some(module) => match find_patched(&module, name) {
            Some(bytes) => Some(Cow::Owned(bytes)),
            None if name == FLIGHT_EVENT.name.as_bytes() => {
                flight_event::amend(image().class(&module, name)?).map(Cow::Owned)
            }
            None => image().class(&module, name).map(Cow::Borrowed),
        },
        None => APPENDED.iter().find_map(|(_, entry)| entry.read(name)).map(Cow::Owned),
    }
}

fn find_patched(module: &[u8], name: &[u8]) -> Option<Vec<u8>> {
    let (_, path) = PATCHES.iter().find(|(patched, _)| *patched == module)?;
    path.iter().find_map(|entry| entry.read(name))
}

static PATCHES: LazyLock<Vec<(&[u8], Vec<ClassFiles>)>> = LazyLock::new(|| {
    let config = config();
    let mut patches = Vec::new();
    // The JDK's other loaders apply their own modules' patches.
    if config.patches_jdk() {
        for (module, path) in &config.patched_modules {
            patches.push((module.as_encoded_bytes(), path.iter().cloned().map(ClassFiles::open).collect()));
        }
    }
    patches
});

static APPENDED: boxcar::Vec<ClassFiles> = boxcar::Vec::new();

/// As on `java`, an entry counts only if it exists now.
pub fn append(path: PathBuf) {
    if path.exists() {
        APPENDED.push(ClassFiles::open(path));
    }
}

pub fn open_appended() {
    config().boot_class_path.iter().cloned().for_each(append);
}
