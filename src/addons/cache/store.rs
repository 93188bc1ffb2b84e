//! The cache's folder. It holds code that rvm will run, so only what nobody else could have written is used.

use std::env;
use std::fmt::Write as _;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, IoSlice, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Past this many bytes, the images used least recently are removed.
const CAPACITY: u64 = 512 << 20;
/// An image's modification time says when it was last used, to this precision.
const USE_PRECISION: Duration = Duration::from_secs(600);
const IMAGE: &str = "rvm-image";
const PARTIAL: &str = "rvm-partial";
const LOCK_FILE: &str = "builders.rvm-lock";

pub struct Store {
    pub folder: PathBuf,
}

fn location() -> io::Result<PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || {
        variable("XDG_CACHE_HOME").filter(|path| path.is_absolute()).or_else(|| Some(variable("HOME")?.join(".cache")))
    };
    let folder = variable("RVM_CACHE_DIR").or_else(|| Some(caches()?.join("rvm")));
    std::path::absolute(
        folder.ok_or_else(|| io::Error::other("none of RVM_CACHE_DIR, XDG_CACHE_HOME and HOME is set"))?,
    )
}

fn require_private(path: &Path, metadata: &Metadata) -> io::Result<()> {
    // SAFETY: `geteuid` has no preconditions.
    let is_private = metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0;
    is_private.then_some(()).ok_or_else(|| io::Error::other(format!("another user can write to {}", path.display())))
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options
}

impl Store {
    /// The folder need not exist yet.
    pub(super) fn open() -> io::Result<Self> {
        let folder = location()?;
        fs::metadata(&folder).map_or(Ok(()), |metadata| require_private(&folder, &metadata))?;
        Ok(Self { folder })
    }

    pub(super) fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        require_private(&self.folder, &fs::metadata(&self.folder)?)?;
        // There is no point in a builder that cannot write.
        self.lock_file().map(drop)
    }

    pub(super) fn lock_file(&self) -> io::Result<File> {
        private_file().read(true).write(true).create(true).open(self.folder.join(LOCK_FILE))
    }

    fn path(&self, key: &str, extension: &str) -> PathBuf {
        self.folder.join(key).with_extension(extension)
    }

    /// Opens an image and notes that it has been used. Also returns its size.
    pub(super) fn read(&self, key: &str) -> io::Result<(File, u64)> {
        let path = self.path(key, IMAGE);
        let file = private_file().read(true).open(&path)?;
        let metadata = file.metadata()?;
        require_private(&path, &metadata)?;
        if metadata.modified()?.elapsed().is_ok_and(|age| age > USE_PRECISION) {
            // A read-only cache is still of use.
            _ = file.set_modified(SystemTime::now());
        }
        Ok((file, metadata.len()))
    }

    pub(super) fn was_written_since(&self, key: &str, time: SystemTime) -> bool {
        fs::metadata(self.path(key, IMAGE)).and_then(|file| file.modified()).is_ok_and(|modified| modified > time)
    }

    /// Replaces an image, whose claim the caller holds, in one step. Readers check it, so it need not be synced.
    pub(super) fn write(&self, key: &str, parts: &[&[u8]]) -> io::Result<()> {
        let partial = self.path(key, PARTIAL);
        let write = || {
            let mut file = private_file().write(true).create(true).truncate(true).open(&partial)?;
            let mut slices: Vec<_> = parts.iter().map(|part| IoSlice::new(part)).collect();
            let mut rest = &mut slices[..];
            while !rest.is_empty() {
                let written = file.write_vectored(rest)?;
                IoSlice::advance_slices(&mut rest, written);
            }
            fs::rename(&partial, self.path(key, IMAGE))
        };
        write().inspect_err(|_| _ = fs::remove_file(&partial))?;
        self.trim(CAPACITY)
    }

    /// rvm's own files, the most recently used first.
    fn files(&self) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let is_ours = |path: &Path| {
            let is_key = path
                .file_stem()
                .is_some_and(|stem| stem.len() == 32 && stem.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit));
            is_key && path.extension().is_some_and(|extension| extension == IMAGE || extension == PARTIAL)
        };
        let mut files: Vec<_> = entries
            .flatten()
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .filter(|(path, _)| is_ours(path))
            .collect();
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        Ok(files)
    }

    fn trim(&self, capacity: u64) -> io::Result<()> {
        let mut total = 0;
        for (path, metadata) in self.files()? {
            total += metadata.len();
            if total > capacity || capacity == 0 {
                fs::remove_file(path)
                    .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
            }
        }
        Ok(())
    }
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / f64::from(1 << 20))
}

/// `--cache-info`.
pub fn describe() -> io::Result<String> {
    let store = Store::open()?;
    let files = store.files()?;
    let total = files.iter().map(|(_, metadata)| metadata.len()).sum();
    let mut text = format!(
        "{}: {} images, {} of at most {}\n",
        store.folder.display(),
        files.len(),
        megabytes(total),
        megabytes(CAPACITY)
    );
    for (path, metadata) in files {
        let minutes = metadata.modified()?.elapsed().unwrap_or_default().as_secs() / 60;
        let contents = super::image::describe(&path);
        _ = writeln!(
            text,
            "  {}  {:>8}  used {minutes} min ago  {contents}",
            path.file_stem().unwrap_or_default().display(),
            megabytes(metadata.len())
        );
    }
    Ok(text)
}

/// `--clear-cache`.
pub fn clear() -> io::Result<String> {
    let store = Store { folder: location()? };
    let count = store.files()?.len();
    store.trim(0)?;
    _ = fs::remove_file(store.folder.join(LOCK_FILE));
    Ok(format!("Removed {count} images from {}\n", store.folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_removes_the_least_recently_used_of_our_own_files() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into() };
        let keys = ["a", "b", "c"].map(|digit| digit.repeat(32));
        for (key, hours) in keys.iter().zip([3, 2, 1]) {
            store.write(key, &[&[0; 100]]).unwrap();
            let used = SystemTime::now() - Duration::from_secs(hours * 3600);
            File::open(store.path(key, IMAGE)).unwrap().set_modified(used).unwrap();
        }
        fs::write(folder.path().join("notes.rvm-image"), [0; 1000]).unwrap();
        store.read(&keys[0]).unwrap();

        store.trim(200).unwrap();
        assert_eq!(keys.map(|key| store.path(&key, IMAGE).exists()), [true, false, true]);
        assert!(folder.path().join("notes.rvm-image").exists());
    }
}
