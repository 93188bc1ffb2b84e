//! Where the boot loader finds classes: the JDK's modules, then `-Xbootclasspath/a`.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::class_files::ClassFiles;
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
        None => APPENDED.iter().find_map(|entry| entry.read(name)).map(Cow::Owned),
    }
}

static APPENDED: LazyLock<Vec<ClassFiles>> =
    LazyLock::new(|| vm::config().boot_class_path.iter().cloned().map(ClassFiles::open).collect());
