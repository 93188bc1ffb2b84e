//! The file by which `jps` and other tools find a VM, in the layout of HotSpot's performance counters. rvm's has only
//! the constants that describe the process.

use std::ffi::{CStr, OsStr};
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::Mmap;
use parking_lot::Mutex;
use rustix::process::{Pid, geteuid, test_kill_process};
use rvm_macros::native;

use super::{FOLDER, attach, litter};
use crate::base::config::config;
use crate::base::memory::pages::page_size;
use crate::execution::runtime::{Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::library::buffer;
use crate::objects::thread::Thread;
use crate::services::natives::new_direct_buffer;

const PREFIX: &str = "hsperfdata_";
const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
const PROLOGUE_SIZE: usize = 32;
const ENTRY_HEADER_SIZE: usize = 20;

/// The files that Java code is reading.
static ATTACHED: Mutex<Vec<Mmap>> = Mutex::new(Vec::new());

fn is_shared() -> bool {
    config().tools.perf_data && config().tools.shares_perf_data
}

/// Without the file, tools can still attach by the process's number. So a failure is not reported.
pub fn publish() {
    static PUBLISHED: OnceLock<Option<Mmap>> = OnceLock::new();
    PUBLISHED.get_or_init(|| is_shared().then(create_file)?.ok());
}

/// The mapping holds the file's lock, by which VMs that share the folder but not process numbers know that it is in use.
fn create_file() -> io::Result<Mmap> {
    let folder = own_folder()?;
    remove_stale_files(&folder);
    let path = folder.join(std::process::id().to_string());
    litter::create(&path, || {
        let mut file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
        _ = file.try_lock();
        // SAFETY: nothing reads the mapping.
        let written = file.write_all(&contents()).and_then(|()| unsafe { Mmap::map(&file) });
        written.inspect_err(|_| _ = fs::remove_file(&path))
    })
}

/// It must be a real folder, that no other user can write.
fn own_folder() -> io::Result<PathBuf> {
    let folder = Path::new(FOLDER).join(format!("{PREFIX}{}", user_name().ok_or(io::ErrorKind::NotFound)?));
    _ = DirBuilder::new().mode(0o755).create(&folder);
    let status = folder.symlink_metadata()?;
    let is_safe = status.is_dir() && status.uid() == geteuid().as_raw() && status.mode() & 0o022 == 0;
    if is_safe { Ok(folder) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn user_name() -> Option<String> {
    let (mut room, mut found) = (vec![0; 16 << 10], std::ptr::null_mut());
    // SAFETY: all zeroes is a valid record, whose strings the call puts in `room`.
    unsafe {
        let mut user: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(geteuid().as_raw(), &raw mut user, room.as_mut_ptr(), room.len(), &raw mut found);
        (!found.is_null()).then(|| CStr::from_ptr(user.pw_name).to_string_lossy().into_owned())
    }
}

fn is_running(process: u32) -> bool {
    let process = i32::try_from(process).ok().and_then(Pid::from_raw);
    process.is_some_and(|process| test_kill_process(process) != Err(rustix::io::Errno::SRCH))
}

/// Those of processes that were killed.
fn remove_stale_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Some(process) = entry.file_name().to_str().and_then(|name| name.parse::<u32>().ok()) else { continue };
        let is_own = process == std::process::id();
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_file
            && (is_own || !is_running(process))
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            _ = fs::remove_file(entry.path());
            if !is_own {
                _ = fs::remove_file(attach::socket_path(process));
            }
        }
    }
}

fn contents() -> Vec<u8> {
    let config = config();
    let property = |name| config.property(name).unwrap_or_default();
    let arguments = config.vm_arguments.join(OsStr::new(" "));
    let capabilities = format!("{:0<64}", u8::from(config.tools.may_attach));
    let texts: [(&str, &OsStr); 8] = [
        ("sun.rt.javaCommand", property("sun.java.command")),
        ("sun.rt.jvmCapabilities", capabilities.as_ref()),
        ("java.rt.vmArgs", &arguments),
        ("java.rt.vmFlags", "".as_ref()),
        ("java.property.java.vm.name", "rvm".as_ref()),
        ("java.property.java.vm.version", env!("CARGO_PKG_VERSION").as_ref()),
        ("java.property.java.home", config.java_home.as_ref()),
        ("java.property.java.class.path", property("java.class.path")),
    ];
    let entries: Vec<u8> = texts.iter().flat_map(|(name, text)| text_entry(name, text.as_bytes())).collect();
    let (is_little_endian, version, is_ready) = (cfg!(target_endian = "little"), [2, 0], true);
    let mut file = [&MAGIC[..], &[is_little_endian.into()], &version, &[is_ready.into()]].concat();
    // The bytes used, those that did not fit, the time of the last change in two words, and where the entries are.
    for word in [PROLOGUE_SIZE + entries.len(), 0, 0, 0, PROLOGUE_SIZE, texts.len()] {
        file.extend((word as u32).to_ne_bytes());
    }
    file.extend(entries);
    file.resize(file.len().next_multiple_of(page_size()), 0);
    file
}

fn text_entry(name: &str, text: &[u8]) -> Vec<u8> {
    /// Its type is bytes, it is supported, its unit is text, and it is constant.
    const KIND: [u8; 4] = [b'B', 1, 5, 1];
    let start = ENTRY_HEADER_SIZE + name.len() + 1;
    let size = (start + text.len() + 1).next_multiple_of(8);
    let [size_word, name_offset, length, text_offset] =
        [size, ENTRY_HEADER_SIZE, text.len() + 1, start].map(|word| (word as u32).to_ne_bytes());
    let mut entry = [&size_word, &name_offset, &length, &KIND, &text_offset, name.as_bytes(), &[0], text].concat();
    entry.resize(size, 0);
    entry
}

/// The newest file that any user has for the process.
fn find_file(process: u32) -> Option<PathBuf> {
    let folders = fs::read_dir(FOLDER).ok()?.flatten();
    let folders = folders.filter(|folder| folder.file_name().as_bytes().starts_with(PREFIX.as_bytes()));
    let files = folders.map(|folder| folder.path().join(process.to_string()));
    let dated = files.filter_map(|file| Some((file.symlink_metadata().ok().filter(|it| it.is_file())?.ctime(), file)));
    dated.max().map(|(_, file)| file)
}

#[native("jdk/internal/perf/Perf.attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;" before 21)]
fn attach_as(thread: &Thread, this: Ref, _user: Option<Ref>, process: i32, _mode: i32) -> Throws<Ref> {
    attach(thread, this, process)
}

/// Process zero is this one.
#[native("jdk/internal/perf/Perf.attach0(I)Ljava/nio/ByteBuffer;" since 21)]
fn attach(thread: &Thread, _this: Ref, process: i32) -> Throws<Ref> {
    let process = if process == 0 { std::process::id() } else { process as u32 };
    if process == std::process::id() {
        publish();
    }
    let Some(path) = find_file(process).filter(|_| is_running(process)) else {
        throw!(thread, ILLEGAL_ARGUMENT, "Could not map vmid to user Name");
    };
    // SAFETY: only Java code reads the mapping, and it expects the counters to change.
    let mapping = match File::open(&path).and_then(|file| unsafe { Mmap::map(&file) }) {
        Ok(mapping) if mapping.len() >= PROLOGUE_SIZE && mapping.len() <= i32::MAX as usize => mapping,
        Ok(_) => throw!(thread, ILLEGAL_ARGUMENT, "Invalid PerfMemory size"),
        Err(error) => throw!(thread, ILLEGAL_ARGUMENT, "cannot read {}: {error}", path.display()),
    };
    let (address, len) = (mapping.as_ptr() as usize, mapping.len() as i32);
    ATTACHED.lock().push(mapping);
    // SAFETY: the mapping lasts until Java code has finished with the buffer, and detaches it.
    unsafe { new_direct_buffer(thread, address, len) }
}

#[native("jdk/internal/perf/Perf.detach(Ljava/nio/ByteBuffer;)V")]
fn detach(_: &Thread, _this: Ref, attached: Ref) {
    ATTACHED.lock().retain(|mapping| mapping.as_ptr() as i64 != attached.get(&buffer::ADDRESS));
}
