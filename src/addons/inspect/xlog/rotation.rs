//! A log file that is moved to `NAME.0`, `NAME.1` and so on when it is full, or when another run starts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::addons::inspect::files::{self, Kind};

pub struct RotatingFile {
    path: PathBuf,
    file: File,
    /// How many earlier files to keep.
    count: usize,
    /// Zero for none.
    size_limit: usize,
    written: usize,
}

impl RotatingFile {
    pub fn open(path: &Path, count: usize, size_limit: usize) -> io::Result<Self> {
        // Renaming a link or a device would not move the log.
        let count = if files::is_stream(path) || path.is_symlink() { 0 } else { count };
        let file = start_afresh(path, count)?;
        Ok(Self { path: path.into(), file, count, size_limit: if count == 0 { 0 } else { size_limit }, written: 0 })
    }
}

impl Write for RotatingFile {
    /// `line` is never split between two files.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.size_limit > 0 && self.written >= self.size_limit {
            self.written = 0;
            // If the file cannot be moved, it grows on.
            if let Ok(file) = start_afresh(&self.path, self.count) {
                self.file = file;
            }
        }
        self.file.write_all(line)?;
        self.written += line.len();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn start_afresh(path: &Path, count: usize) -> io::Result<File> {
    if count > 0 && path.exists() {
        files::check_replaceable(path, Kind::Log)?;
        if let Some(archive) = next_archive(path, count) {
            fs::rename(path, archive)?;
        }
    }
    files::create(path, Kind::Log)
}

/// The first name that is free, or else that of the oldest log.
fn next_archive(path: &Path, count: usize) -> Option<PathBuf> {
    let digits = (count - 1).to_string().len();
    let mut logs = Vec::new();
    for number in 0..count {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{number:0digits$}"));
        let archive = PathBuf::from(name);
        let Ok(found) = archive.symlink_metadata() else { return Some(archive) };
        if found.is_file() && files::check_replaceable(&archive, Kind::Log).is_ok() {
            logs.push((found.modified().ok(), archive));
        }
    }
    logs.into_iter().min().map(|(_, oldest)| oldest)
}
