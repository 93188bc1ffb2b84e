//! The process that builds images, and how a run starts it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::image::{self, Contents};
use super::key::{self, Keys};
use super::profile::{self, Profile};
use super::sources::{self, Stamp, Unfit};
use super::store::Store;
use super::{Session, refresh, replay};
use crate::config::Config;
use crate::gc::{self, Cause};
use crate::heap::interned::INTERNED;
use crate::heap::{GLOBALS, Ref, RootSlot};
use crate::jdk::{self, boot_state};
use crate::metadata::registry;
use crate::runtime::Throws;
use crate::thread::Thread;
use crate::vm;

/// The argument that makes rvm a builder. It reads its order from standard input.
pub const BUILD_COMMAND: &str = "--build-cache";

static BUILDING: AtomicBool = AtomicBool::new(false);
static POSTPONED: Mutex<Vec<RootSlot>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
struct Order<'a> {
    folder: OsString,
    keys: Keys,
    needs_boot_image: bool,
    java_home: OsString,
    module_properties: Vec<(OsString, OsString)>,
    verify: bool,
    enable_preview: bool,
    started: SystemTime,
    class_path: Vec<(OsString, Stamp)>,
    #[serde(borrow)]
    profile: Profile<'a>,
}

pub fn is_building() -> bool {
    BUILDING.load(Relaxed)
}

/// A thread that the JDK starts while it boots is left for each run to start.
pub fn postpone_thread(object: Ref) {
    POSTPONED.lock().push(GLOBALS.lock().add(Some(object)));
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that is returned is new.
    match unsafe { libc::memfd_create(c"rvm-cache".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: as above.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

/// The builder outlives this process, and shares no pipe or terminal with it.
pub(super) fn start(session: &Session) -> io::Result<()> {
    let config = vm::config();
    session.store.create()?;
    let class_path = key::class_path(config).into_iter().map(std::path::absolute).collect::<io::Result<Vec<_>>>()?;
    let order = Order {
        folder: session.store.folder.clone().into(),
        keys: session.keys.clone(),
        needs_boot_image: session.restored.is_none(),
        java_home: config.java_home.clone().into(),
        module_properties: key::module_properties(config),
        verify: config.verify,
        enable_preview: config.enable_preview,
        started: session.started,
        class_path: class_path.into_iter().map(Into::into).zip(session.class_path.iter().copied()).collect(),
        profile: profile::capture(),
    };
    let (mut input, output) = (memory_file()?, memory_file()?);
    input.write_all(&postcard::to_stdvec(&order).map_err(io::Error::other)?)?;
    input.rewind()?;
    // SAFETY: this only marks descriptors, which the caller may have given us, as not for children.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    let mut command = Command::new("/proc/self/exe");
    command.arg0("rvm").arg(BUILD_COMMAND).env_clear().current_dir("/").process_group(0);
    command.stdin(input).stdout(output.try_clone()?).stderr(output).spawn().map(drop)
}

/// The builder's `main`.
pub fn build() -> ! {
    let mut input = Vec::new();
    let order = io::stdin()
        .read_to_end(&mut input)
        .ok()
        .and_then(|_| postcard::from_bytes::<Order<'static>>(input.leak()).ok());
    let Some(order) = order else { vm::fail(&format!("{BUILD_COMMAND} is for rvm's own use")) };
    // SAFETY: `nice` has no preconditions.
    unsafe { libc::nice(19) };
    BUILDING.store(true, Relaxed);
    let store = Store { folder: order.folder.clone().into() };
    let Some(claim) = store.claim(&order.keys.program) else { std::process::exit(0) };
    let config = Config {
        properties: boot_state::STAND_IN_PROPERTIES
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .chain(order.module_properties.clone())
            .collect(),
        verify: order.verify,
        enable_preview: order.enable_preview,
        jit_threshold: None,
        ..Config::minimal(order.java_home.clone().into())
    };
    vm::start(config, None, move |thread, _| {
        let status = i32::from(order.fulfil(thread, &store).is_err());
        drop(claim);
        vm::exit(thread, status)
    })
}

impl Order<'_> {
    fn fulfil(&self, thread: &Thread, store: &Store) -> io::Result<()> {
        let Some(threads) = boot(thread).ok().filter(|_| is_silent() && refresh::covers_this_boot()) else {
            return image::write(store, &self.keys.program, None);
        };
        let mut boot_literals: Vec<u32> = INTERNED.lock().entries().map(|(hash, _)| hash).collect();
        boot_literals.sort_unstable();
        let save = |key: &str, contents: Contents| {
            gc::collect(thread, Cause::Requested);
            let methods = registry().classes().flat_map(|class| class.methods.pointers());
            let classes = || registry().classes().filter(|class| !class.is_array() && !class.is_primitive());
            let contents = Contents {
                classes: classes().count() as u64,
                boot_classes: classes().filter(|class| class.loader.is_boot()).count() as u64,
                methods: methods.filter(|method| method.is_prepared()).count() as u64,
                boot_literals: boot_literals.clone(),
                threads,
                ..contents
            };
            image::write(store, key, Some(contents))
        };
        if let Some(_claim) = self.needs_boot_image.then(|| store.claim(&self.keys.boot)).flatten() {
            replay::arm_counters();
            save(&self.keys.boot, Contents::default())?;
        }

        let (class_path, entries): (Vec<PathBuf>, Vec<Stamp>) =
            self.class_path.iter().map(|(path, stamp)| (path.into(), *stamp)).unzip();
        let names: Vec<&[u8]> =
            self.profile.0.iter().filter(|class| class.in_image.is_none()).map(|class| class.name).collect();
        let sources = match sources::survey(&class_path, &entries, self.started, &names) {
            _ if names.is_empty() => None,
            Ok(sources) => Some(sources),
            Err(Unfit::Opaque) => None,
            Err(Unfit::Unsettled) => return Ok(()),
        };
        let (compiled, methods_left_out) = replay::replay(thread, &self.profile, sources.is_some());
        save(
            &self.keys.program,
            Contents { sources: sources.unwrap_or_default(), compiled, methods_left_out, ..Contents::default() },
        )
    }
}

/// Boots as far as the module system, and returns the address of `Contents::threads`.
fn boot(thread: &Thread) -> Throws<u32> {
    vm::boot_module_system(thread)?;
    refresh::suspend_boot(thread)?;
    let postponed = POSTPONED.lock().clone();
    let threads = thread.new_array_with(jdk::THREAD.get(), 0..postponed.len() + 1, |index| {
        Ok(index.checked_sub(1).map_or(thread.object(), |index| postponed[index].get()))
    })?;
    Ok(registry().boot_loader().storage.new_cell(threads).address() as u32)
}

/// A warning from the boot, such as one about an unknown module, would be lost to runs that skip it.
fn is_silent() -> bool {
    let output = io::stdout().as_fd().try_clone_to_owned().and_then(|output| File::from(output).metadata());
    output.is_ok_and(|output| output.len() == 0)
}
