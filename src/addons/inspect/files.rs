//! Opens the files that options name for output. One is replaced only if it is empty or of its own kind, since an
//! option whose value was forgotten takes the next word, often the program's own file, as its path.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Enough of a file to tell its kind.
const HEAD_BYTES: u64 = 1024;
/// How the first line of a log begins, after its decorations, whether rvm or HotSpot wrote it.
const LOG_OPENINGS: [&str; 9] = [
    "GC(",
    "Using rvm",
    "Using G1",
    "Using Serial",
    "Using Parallel",
    "Using Shenandoah",
    "Using The Z",
    "OpenJDK 64-Bit Server VM (",
    "Java HotSpot(TM) 64-Bit Server VM (",
];

#[derive(Clone, Copy)]
pub enum Kind {
    Report,
    Profile,
    Comparison,
    Log,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Report => "a report of rvm's",
            Self::Profile => "a profile of rvm's",
            Self::Comparison => "a comparison of rvm's",
            Self::Log => "a JVM's log",
        }
    }

    fn recognizes(self, head: &str) -> bool {
        match self {
            Self::Report => head.starts_with("<!doctype html>") && head.contains("\n<title>rvm report</title>\n"),
            Self::Profile => head.starts_with(r#"{"activities":["interpreted","#),
            Self::Comparison => head.starts_with("{\n  \"difference\": ") && head.contains("\n  \"hottest\": ["),
            Self::Log => is_log_line(head.lines().next().unwrap_or_default()),
        }
    }
}

fn is_log_line(line: &str) -> bool {
    let mut message = line;
    while let Some((decoration, rest)) = message.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        if is_jvm_decoration(decoration.trim_end()) {
            return true;
        }
        message = rest.trim_start();
    }
    // A rotated log of classes may begin with any of them.
    let names_class = message.split_once(" source: ").is_some_and(|(class, _)| !class.contains(' '));
    names_class || LOG_OPENINGS.iter().any(|opening| message.starts_with(opening))
}

/// An uptime such as `0.003s`, or tags that begin with `gc`, `class` or `safepoint`.
fn is_jvm_decoration(text: &str) -> bool {
    let is_uptime = text.strip_suffix('s').is_some_and(|number| number.parse::<f64>().is_ok());
    is_uptime || matches!(text.split_once(','), Some(("gc" | "class", _))) || text == "safepoint"
}

/// Whether the path leads to a device, a pipe or a descriptor that is open already, which is only ever added to.
pub fn is_stream(path: &Path) -> bool {
    let in_descriptor_folder = (path.starts_with("/dev") || path.starts_with("/proc"))
        && !path.starts_with("/dev/shm")
        && path.parent().is_some_and(|folder| folder.ends_with("fd"));
    let is_standard = path == Path::new("/dev/stdout") || path == Path::new("/dev/stderr");
    is_standard || in_descriptor_folder || path.metadata().is_ok_and(|found| !found.is_file())
}

/// Fails if there is a file at `path` that holds something else.
pub fn check_replaceable(path: &Path, kind: Kind) -> io::Result<()> {
    let mut head = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(HEAD_BYTES).read_to_end(&mut head)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(error),
    };
    if head.is_empty() || kind.recognizes(&String::from_utf8_lossy(&head)) {
        Ok(())
    } else {
        Err(io::Error::other(format!("it exists and is not {}; remove it, or name another file", kind.name())))
    }
}

pub fn create(path: &Path, kind: Kind) -> io::Result<File> {
    if is_stream(path) {
        return File::options().append(true).open(path);
    }
    check_replaceable(path, kind)?;
    File::create(path)
}
