//! The start-up cache: images of a VM that has booted, and has loaded and linked what a program needs.
//!
//! A run never saves its own state. At exit it lists what it used (`profile`) and hands the list to a detached
//! process (`builder`), which boots a fresh VM with no environment, does the same loading and linking without running
//! any of the program (`replay`), and writes its memory out (`image`). So an image holds nothing of a run but class
//! files and hotness. A later run reads the image back, provided that its class path is unchanged (`sources`), and
//! gives the JDK today's environment (`refresh`).

pub mod admission;
mod builder;
mod image;
mod key;
mod profile;
mod refresh;
mod replay;
mod sources;
pub mod store;

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

pub use builder::{BUILD_COMMAND, build, is_building, postpone_thread};
pub use refresh::resume_boot;

use crate::config::{Config, Program};
use crate::inspect::stats;
use crate::metadata::registry;
use crate::tiering::ahead;
pub use image::Contents;
use image::Refusal;
use key::Keys;
use sources::Stamp;
use store::Store;

/// A run that lasts this long has time to compile for itself.
const LONG_RUN: Duration = Duration::from_millis(400);

static SESSION: OnceLock<Result<Session, String>> = OnceLock::new();

/// This run's dealings with the cache.
struct Session {
    store: Store,
    keys: Keys,
    started: SystemTime,
    /// The class path's entries as they were when the run began.
    class_path: Vec<Stamp>,
    restored: Option<Contents>,
    /// Why the program's own image was not used.
    refusal: Option<Refusal>,
}

/// Reads the best image that there is into the address space, which must be reserved and untouched.
pub fn restore(config: &Config, program: &Program) -> Option<&'static Contents> {
    SESSION.get_or_init(|| Session::open(config, program)).as_ref().ok()?.restored.as_ref()
}

impl Session {
    fn open(config: &Config, program: &Program) -> Result<Self, String> {
        let (started, keys) = (SystemTime::now(), Keys::new(config, program)?);
        let store = Store::open().map_err(|error| error.to_string())?;
        let class_path = key::class_path(config).iter().map(|entry| Stamp::of(entry)).collect();
        let own = image::read(&store, &keys.program, config);
        let (restored, refusal) = match own {
            Ok(contents) => (Some(contents), None),
            Err(refusal) => (image::read(&store, &keys.boot, config).ok(), Some(refusal)),
        };
        Ok(Self { store, keys, started, class_path, restored, refusal })
    }

    /// A run that prepared many methods which its image lacks has gone somewhere new.
    fn has_something_to_teach(&self) -> bool {
        match (&self.refusal, &self.restored) {
            (Some(refusal), _) => refusal.is_curable(),
            (None, Some(image)) => stats::METHODS_PREPARED.get() > image.methods_left_out + image.methods / 20 + 50,
            (None, None) => false,
        }
    }
}

/// Starts building an image for the next run, if that would help it. The world must be stopped.
pub fn learn() {
    if let Some(session) = SESSION.get().and_then(|session| session.as_ref().ok())
        && session.has_something_to_teach()
    {
        // Without a builder the next run is only slower.
        _ = builder::start(session);
    }
}

/// Arranges for provisional code to be retired if the run proves long.
pub fn attend_long_run() {
    let retire = || {
        std::thread::sleep(LONG_RUN);
        let classes = registry().permanent_storages().flat_map(|storage| storage.classes());
        ahead::retire_provisional(classes.flat_map(|class| class.methods.pointers()));
    };
    if matches!(SESSION.get(), Some(Ok(Session { restored: Some(image), .. })) if image.compiled > 0) {
        // Without the thread, the code is only a little slower.
        _ = std::thread::Builder::new().spawn(retire);
    }
}

/// For `--stats`.
pub fn summary() -> String {
    match SESSION.get() {
        None => "not used".into(),
        Some(Err(reason)) => format!("not used, as {reason}"),
        Some(Ok(Session { restored: Some(image), refusal: None, .. })) => {
            format!(
                "reused the program's image: {} classes, {} methods, {} compiled",
                image.classes, image.methods, image.compiled
            )
        }
        Some(Ok(Session { restored, refusal, .. })) => {
            let reused = restored
                .as_ref()
                .map_or("nothing".into(), |image| format!("the boot image: {} classes", image.classes));
            format!(
                "reused {reused}; the program's image {}",
                refusal.as_ref().map_or(String::new(), Refusal::to_string)
            )
        }
    }
}
