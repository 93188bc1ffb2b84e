//! Source lines, from the file that a class names, if that is the program or lies under the current folder or the
//! class path.

use std::fs;
use std::path::{Component, Path, PathBuf};

use hashbrown::HashMap;
use rvm_classfile::text;

use crate::base::config::config;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, MethodRef};

const ROOTS: [&str; 3] = [".", "src", "src/main/java"];
const LARGEST_FILE: u64 = 8 << 20;

/// The lines of each class's file; none if it was not found.
#[derive(Default)]
pub struct Sources(HashMap<ClassRef, Vec<String>>);

impl Sources {
    /// `Main.java:7  return a + b;`, or as much of that as is known.
    pub fn describe(&mut self, method: MethodRef, line: Option<u16>, inlined: bool) -> Option<String> {
        let class = method.class;
        let place = file_name(class).zip(line).map(|(file, line)| {
            let lines = self.0.entry(class).or_insert_with(|| read(class, &file).unwrap_or_default());
            let text = lines.get(usize::from(line).wrapping_sub(1)).map_or("", String::as_str);
            format!("{file}:{line}  {text}").trim_end().to_owned()
        });
        if inlined { Some(format!("inlined {method}  {}", place.unwrap_or_default()).trim_end().into()) } else { place }
    }
}

fn file_name(class: ClassRef) -> Option<String> {
    let index = u16::from_be_bytes(class.attribute(b"SourceFile")?.try_into().ok()?);
    Some(text::display(class.pool().utf8(index)).into())
}

/// The file in `rvm Main.java`, which the JDK's source launcher gets as its first argument.
fn launched_file() -> Option<PathBuf> {
    let command = config().property("sun.java.command")?.to_str()?;
    let arguments = command.strip_prefix(jdk::release().source_launcher)?.trim_start();
    Some(arguments.split_inclusive(".java").next()?.into())
}

fn read(class: ClassRef, file: &str) -> Option<Vec<String>> {
    let relative = Path::new(&*text::display(class.name())).with_file_name(file);
    // The class chooses the name, and a report may be passed on: it must not quote just any file.
    if !file.ends_with(".java") || !relative.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let class_path = config().property("java.class.path");
    let entries = class_path.into_iter().flat_map(std::env::split_paths);
    let under_roots = entries.chain(ROOTS.map(PathBuf::from)).map(|root| root.join(&relative));
    let mut files = launched_file().filter(|path| path.ends_with(file)).into_iter().chain(under_roots);
    let found = files.find(|file| file.metadata().is_ok_and(|data| data.is_file() && data.len() <= LARGEST_FILE))?;
    Some(String::from_utf8_lossy(&fs::read(found).ok()?).lines().map(|line| line.trim().into()).collect())
}
