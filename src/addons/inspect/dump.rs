//! `--dump-classes`: saving the classes that are generated at run time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rvm_classfile::text;

use crate::base::config::config;
use crate::base::output::note;
use crate::objects::metadata::ClassRef;

/// Leaves room in a 255-byte file name for a number and `.class`.
const LONGEST_PART: usize = 200;

pub fn save(class: ClassRef) {
    if let Some(folder) = &config().dump_classes
        && let Err(error) = write(folder, class)
    {
        note!("cannot save {class} in {}: {error}", folder.display());
    }
}

fn write(folder: &Path, class: ClassRef) -> io::Result<()> {
    let stem = folder.join(relative_path(&text::display(class.name())));
    fs::create_dir_all(stem.parent().unwrap_or(folder))?;
    // Loaders may define the same name, and an earlier run may have saved it. Nothing is overwritten.
    for copy in 1.. {
        let mut path = stem.clone().into_os_string();
        path.push(if copy == 1 { ".class".into() } else { format!("-{copy}.class") });
        match File::create_new(&path) {
            Ok(mut file) => return file.write_all(&class.source.bytes),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                if fs::read(&path)? == *class.source.bytes {
                    break;
                }
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// A path that stays inside its folder, whatever the name holds.
fn relative_path(name: &str) -> PathBuf {
    let tame =
        |part: &str| part[..part.floor_char_boundary(LONGEST_PART)].replace(|c: char| c == '.' || c.is_control(), "_");
    name.split('/').map(|part| if part.is_empty() { "_".into() } else { tame(part) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_the_folder() {
        assert_eq!(relative_path("com/acme/Main$1"), Path::new("com/acme/Main$1"));
        assert_eq!(relative_path("/../../etc\0/x"), Path::new("_/__/__/etc_/x"));
    }
}
