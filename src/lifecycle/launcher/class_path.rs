//! Class paths: `lib/*` wildcards, and the path under which a class file is found by its name.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rvm_classfile::{ClassFile, text};

use super::{Result, concat};
use crate::lifecycle::launcher::error;

/// Replaces each `*` or `folder/*` entry with the jars in that folder, sorted by name.
pub fn expand_wildcards(class_path: &OsStr) -> OsString {
    let mut entries = Vec::new();
    for entry in class_path.as_bytes().split(|&byte| byte == b':') {
        let folder = entry.strip_suffix(b"*").filter(|folder| folder.is_empty() || folder.ends_with(b"/"));
        let entry = OsStr::from_bytes(entry);
        let jars = match folder {
            Some(folder) if !Path::new(entry).exists() => jars_in(OsStr::from_bytes(folder)),
            _ => Vec::new(),
        };
        if jars.is_empty() {
            entries.push(entry.to_owned());
        } else {
            entries.extend(jars);
        }
    }
    entries.join(":".as_ref())
}

fn jars_in(folder: &OsStr) -> Vec<OsString> {
    let listing = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let is_jar = |name: &[u8]| (name.ends_with(b".jar") || name.ends_with(b".JAR")) && !name.contains(&b':');
    let names = listing.map(|entry| entry.file_name()).filter(|name| is_jar(name.as_bytes()));
    let mut jars: Vec<_> = names.map(|name| concat([&folder, &name])).collect();
    jars.sort();
    jars
}

/// The dotted name of the class in `file`, and the folder to put on the class path for a loader to find it there.
pub fn locate(file: &Path) -> Result<(String, PathBuf)> {
    let name = class_name(file)?;
    let relative = PathBuf::from(format!("{name}.class"));
    let root_of = |path: &Path| {
        if !path.ends_with(&relative) {
            return None;
        }
        let root = path.ancestors().nth(relative.components().count())?;
        Some(if root.as_os_str().is_empty() { ".".into() } else { root.to_owned() })
    };
    // The path as typed may leave out the package's folders, or be a link to the real file.
    let root: Option<PathBuf> = root_of(file).or_else(|| root_of(&file.canonicalize().ok()?));
    let file = file.display();
    let name = name.replace('/', ".");
    match root {
        Some(root) if root.as_os_str().as_bytes().contains(&b':') => {
            Err(error!("{} cannot be on a class path, because its name has a colon", root.display()))
        }
        Some(root) => Ok((name, root)),
        None => Err(error!(
            "{file} holds the class {name}, so its path must end in {}; move it there, or compile with `javac -d out`",
            relative.display()
        )),
    }
}

fn class_name(file: &Path) -> Result<String> {
    const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];
    let path = file.display();
    let unreadable = |cause| error!("cannot read {path}: {cause}");
    let mut reader = fs::File::open(file).map_err(unreadable)?;
    let mut bytes = Vec::new();
    reader.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes != MAGIC {
        return Err(error!("{path} is not a class file"));
    }
    reader.read_to_end(&mut bytes).map_err(unreadable)?;
    let name = ClassFile::parse(&bytes).and_then(|class| class.name());
    let name = name.map_err(|cause| error!("cannot load {path}: {cause}"))?;
    Ok(String::from_utf16_lossy(&text::to_utf16(name)))
}
