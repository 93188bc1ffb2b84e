//! The cache's folder. It holds code that rvm will run, so only what nobody else could have written is used.

use std::env;
use std::fmt::Write as _;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, IoSlice, Read, Take, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::eviction::Tally;

/// Past this many bytes, the images that are worth least are removed.
const CAPACITY: u64 = 512 << 20;
/// An image's modification time says when it was last used, to this precision.
const USE_PRECISION: Duration = Duration::from_secs(600);
const IMAGE: &str = "rvm-image";
const PARTIAL: &str = "rvm-partial";
const LOCK_FILE: &str = "builders.rvm-lock";
const CATALOGUE: &str = "images.rvm-catalogue";
const PARTIAL_CATALOGUE: &str = "images.rvm-partial-catalogue";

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

fn open_private(path: &Path) -> io::Result<(File, Metadata)> {
    let file = private_file().read(true).open(path)?;
    let metadata = file.metadata()?;
    require_private(path, &metadata)?;
    Ok((file, metadata))
}

fn tally_of(path: &Path) -> Tally {
    open_private(path).and_then(|(file, metadata)| Tally::read(&file, metadata.len())).unwrap_or_default()
}

fn idle_time(image: &Metadata) -> Duration {
    image.modified().ok().and_then(|used| used.elapsed().ok()).unwrap_or_default()
}

fn is_key(name: &[u8]) -> bool {
    name.len() == 32 && name.iter().all(u8::is_ascii_hexdigit)
}

/// Replaces a file in one step, by way of `partial`. Readers check it, so it need not be synced.
fn replace(path: &Path, partial: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let write = || {
        let mut file = private_file().write(true).create(true).truncate(true).open(partial)?;
        let mut slices: Vec<_> = parts.iter().map(|part| IoSlice::new(part)).collect();
        let mut rest = &mut slices[..];
        while !rest.is_empty() {
            let written = file.write_vectored(rest)?;
            IoSlice::advance_slices(&mut rest, written);
        }
        fs::rename(partial, path)
    };
    write().inspect_err(|_| _ = fs::remove_file(partial))
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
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

    pub(super) fn has_image(&self, key: &str) -> bool {
        is_key(key.as_bytes()) && self.path(key, IMAGE).exists()
    }

    /// Opens an image and notes that it has been used.
    pub(super) fn read(&self, key: &str) -> io::Result<Take<File>> {
        let path = self.path(key, IMAGE);
        let (file, metadata) = open_private(&path)?;
        let tally = Tally::read(&file, metadata.len())?;
        let len = metadata.len().saturating_sub(Tally::SIZE);
        if tally.uses == 0 || idle_time(&metadata) > USE_PRECISION {
            // The path may lead to a new image by now. A read-only cache is still of use.
            let same = OpenOptions::new().write(true).open(format!("/proc/self/fd/{}", file.as_raw_fd()));
            _ = same.and_then(|same| same.write_all_at(&Tally { uses: tally.uses + 1, ..tally }.to_bytes(), len));
        }
        Ok(file.take(len))
    }

    pub(super) fn discard(&self, key: &str) -> io::Result<()> {
        remove(&self.path(key, IMAGE))
    }

    pub(super) fn was_written_since(&self, key: &str, time: SystemTime) -> bool {
        fs::metadata(self.path(key, IMAGE)).and_then(|file| file.modified()).is_ok_and(|modified| modified > time)
    }

    /// Replaces an image, whose claim the caller holds, and makes room for it. It spares a run `saving` methods.
    pub(super) fn write(&self, key: &str, saving: u32, parts: &[&[u8]]) -> io::Result<()> {
        let path = self.path(key, IMAGE);
        let tally = Tally { saving, ..tally_of(&path) }.to_bytes();
        replace(&path, &self.path(key, PARTIAL), &[parts, &[&tally]].concat())?;
        self.trim(CAPACITY, &path)
    }

    pub(super) fn read_catalogue(&self) -> io::Result<Vec<u8>> {
        let (mut file, _) = open_private(&self.folder.join(CATALOGUE))?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).map(|_| contents)
    }

    pub(super) fn write_catalogue(&self, contents: &[u8]) -> io::Result<()> {
        replace(&self.folder.join(CATALOGUE), &self.folder.join(PARTIAL_CATALOGUE), &[contents])
    }

    /// The images, finished or not, the most recently used first.
    fn files(&self) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let is_ours = |path: &Path| {
            path.file_stem().is_some_and(|stem| is_key(stem.as_encoded_bytes()))
                && path.extension().is_some_and(|extension| extension == IMAGE || extension == PARTIAL)
        };
        let mut files: Vec<_> = entries
            .flatten()
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .filter(|(path, _)| is_ours(path))
            .collect();
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        Ok(files)
    }

    /// Removes the images that are worth least, until the rest fit. `newest` has yet to show its worth, and stays.
    fn trim(&self, capacity: u64, newest: &Path) -> io::Result<()> {
        let files = self.files()?;
        let mut total: u64 = files.iter().map(|(_, metadata)| metadata.len()).sum();
        if total <= capacity {
            return Ok(());
        }
        let mut candidates = Vec::new();
        for (path, file) in files.into_iter().filter(|(path, _)| path != newest) {
            let is_finished = path.extension().is_some_and(|extension| extension == IMAGE);
            let worth = if is_finished { tally_of(&path).worth(file.len(), idle_time(&file)) } else { 0.0 };
            candidates.push((worth, path, file.len()));
        }
        candidates.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (_, path, size) in candidates {
            if total > capacity {
                remove(&path)?;
                total -= size;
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
        let minutes = idle_time(&metadata).as_secs() / 60;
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
    let images = store.files()?;
    for (path, _) in &images {
        remove(path)?;
    }
    for name in [LOCK_FILE, CATALOGUE, PARTIAL_CATALOGUE] {
        _ = fs::remove_file(store.folder.join(name));
    }
    Ok(format!("Removed {} images from {}\n", images.len(), store.folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: usize = 1 << 20;

    /// Writes images with these savings, uses and hours of idleness, and returns which stay when there is room for two.
    fn survivors(images: [(u32, u32, u64); 3]) -> [bool; 3] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into() };
        let keys = ["a", "b", "c"].map(|digit| digit.repeat(32));
        fs::write(folder.path().join("notes.rvm-image"), vec![0; SIZE]).unwrap();
        for (key, (saving, uses, hours)) in keys.iter().zip(images) {
            let idle_for = |hours: u64| {
                let used = SystemTime::now() - Duration::from_secs(hours * 3600);
                File::open(store.path(key, IMAGE)).unwrap().set_modified(used).unwrap();
            };
            store.write(key, saving, &[&vec![0; SIZE]]).unwrap();
            for _ in 0..uses {
                idle_for(1);
                assert_eq!(store.read(key).unwrap().limit(), SIZE as u64);
            }
            idle_for(hours);
        }
        store.trim(SIZE as u64 * 5 / 2, &store.path(&keys[2], IMAGE)).unwrap();
        assert!(folder.path().join("notes.rvm-image").exists());
        keys.map(|key| store.has_image(&key))
    }

    #[test]
    fn trimming_keeps_the_newest_image_and_what_saves_most() {
        let newest = (1, 0, 0);
        assert_eq!(survivors([(400, 1, 5), (40, 1, 0), newest]), [true, false, true]);
        assert_eq!(survivors([(400, 3, 5), (400, 0, 0), newest]), [true, false, true]);
        assert_eq!(survivors([(400, 3, 500), (400, 0, 0), newest]), [false, true, true]);
    }
}
