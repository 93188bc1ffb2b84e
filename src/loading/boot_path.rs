//! Where the boot loader finds classes: the JDK's modules, then `-Xbootclasspath/a`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::image::image;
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
            let mut entries = vm::config().boot_class_path.iter();
            entries.find_map(|entry| std::fs::read(entry.join(OsStr::from_bytes(&file))).ok()).map(Cow::Owned)
        }
    }
}
