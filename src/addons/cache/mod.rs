//! The start-up cache: images of a VM that has booted, and has loaded and linked what a program needs.
//!
//! A run never saves its own state. At exit it lists what it used (`profile`) and hands the list (`order`) to a
//! detached process (`builder`). That boots a fresh VM with no environment, does the same loading and linking without
//! running any of the program (`replay`), and writes its memory out (`image`). So an image holds nothing of a run but
//! class files (`provenance`) and hotness.
//!
//! A later run reads the image back, and gives the JDK today's environment (`refresh`). All but the boot loader's
//! classes are only predictions. Each comes into use when a loader defines the same bytes (`adoption`, `built_in`), and
//! each of its references when it resolves to the expected class (`links`).

mod adoption;
mod builder;
mod built_in;
mod class_path;
mod coordination;
mod hooks;
mod image;
mod jars;
mod key;
mod links;
mod order;
mod prediction;
mod profile;
mod provenance;
mod refresh;
mod replay;
pub mod store;

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use builder::receive_order;
pub use hooks::StartUpCache;
pub use image::Contents;
pub use order::BUILD_COMMAND;
pub use refresh::resume_boot;

use crate::base::config::{Config, Program, config};
use crate::base::counters;
use crate::objects::jdk::boot_state::{CLASS_LOADERS, class_loaders};
use crate::objects::metadata::Loader;
use crate::objects::thread::{Thread, World};
use image::Refusal;
use jars::Stamp;
use key::Keys;
use order::Order;
use store::Store;

/// A run that prepares fewer methods than this beyond the boot image gains only a millisecond or two from its own.
const FEW_METHODS: u64 = 500;

static SESSION: OnceLock<Result<Session, String>> = OnceLock::new();

/// This run's dealings with the cache.
struct Session {
    store: Store,
    keys: Keys,

    restored: Option<Contents>,
    /// Why the program's own image was not used.
    refusal: Option<Refusal>,
    /// If there was no boot image, the order for one.
    boot_order: OnceLock<Vec<u8>>,
}

fn session() -> Option<&'static Session> {
    SESSION.get()?.as_ref().ok()
}

fn restored() -> Option<&'static Contents> {
    session()?.restored.as_ref()
}

/// Reads the best image that there is into the address space, which must be reserved and untouched.
pub fn restore(config: &Config, program: &Program) -> Option<&'static Contents> {
    SESSION.get_or_init(|| Session::open(config, program)).as_ref().ok()?.restored.as_ref()
}

impl Session {
    fn open(config: &Config, program: &Program) -> Result<Self, String> {
        let keys = Keys::new(config, program)?;
        let store = Store::open().map_err(|error| error.to_string())?;

        let own = image::read(&store, &keys.program, config);
        let (restored, refusal) = match own {
            Ok(contents) => (Some(contents), None),
            Err(refusal) => (image::read(&store, &keys.boot, config).ok(), Some(refusal)),
        };
        Ok(Self { store, keys, restored, refusal, boot_order: OnceLock::new() })
    }

    fn order_image(&self, world: &World) -> io::Result<()> {
        self.store.create()?;
        // A small program's image pays for itself only over many runs, and many such programs run just once.
        if self.is_small_and_new() && !self.store.note_run(&self.keys.program) {
            return Ok(());
        }
        if !self.store.has_room_for_builder(&self.keys.program) {
            return Ok(());
        }
        let spare = self.restored.as_ref().map_or(0..0, |image| image.spare_classes.clone());
        let first = self.boot_order.get().map_or(&[][..], Vec::as_slice);
        let order = Order::for_program(self, config(), profile::capture(world, self.keys.stage, spare), first);
        order::start_builder(&order).map(drop)
    }

    fn is_small_and_new(&self) -> bool {
        let has_only_boot_image = self.restored.is_some() && matches!(self.refusal, Some(Refusal::Missing));
        has_only_boot_image && counters::METHODS_PREPARED.get() < FEW_METHODS
    }

    /// A run has gone somewhere new if it prepared many methods that its image lacks, optimised many more than it has
    /// profiles for, or read many classes from jars
    /// that have changed.
    fn has_something_to_teach(&self) -> bool {
        match (&self.refusal, &self.restored) {
            (Some(refusal), _) => refusal.is_curable(),
            (None, Some(image)) => {
                let lasting = counters::METHODS_PREPARED.get().saturating_sub(counters::METHODS_UNLOADED.get());
                let has_new_jar = || open_jars().iter().any(|(_, stamp)| !image.jars.contains(stamp));
                lasting > image.methods_left_out + image.methods / 20 + 50
                    || counters::OPTIMISATIONS.count.get() > image.profiled * 2 + 10
                    || counters::CLASSES_IN_UNKNOWN_JARS.get() > image.classes / 20 && has_new_jar()
            }
            (None, None) => false,
        }
    }
}

/// The jars that the application loader has open. The world must be stopped.
fn open_jars() -> Vec<(PathBuf, Stamp)> {
    let object = CLASS_LOADERS.find().and_then(|class| class.mirror().get(&class_loaders::APPLICATION));
    object.and_then(Loader::of).map(class_path::open_jars).unwrap_or_default()
}

/// Notes what the JDK has done to launch the program, which is much the same for any, if there is no boot image yet.
pub fn program_starts(thread: &Thread) {
    if let Some(session) = session().filter(|session| session.restored.is_none() && session.has_something_to_teach()) {
        thread.stop_the_world(|world| {
            let profile = profile::capture_boot(world, session.keys.stage);
            session.boot_order.get_or_init(|| Order::for_boot(session, config(), profile).to_bytes());
        });
    }
}

/// Starts building an image for the next run, if that would help it.
fn learn(world: &World) {
    if let Some(session) = session().filter(|session| session.has_something_to_teach()) {
        // Without a builder the next run is only slower.
        _ = session.order_image(world);
    }
}

/// For `--stats`.
pub fn summary() -> String {
    match SESSION.get() {
        None => "not used".into(),
        Some(Err(reason)) => format!("not used, as {reason}"),
        Some(Ok(Session { restored: Some(image), refusal: None, .. })) => {
            let (Contents { classes, methods, compiled, .. }, adopted) = (image, counters::CLASSES_ADOPTED.get());
            format!(
                "reused the program's image: {classes} classes, {methods} methods, {compiled} compiled; \
                 loaders adopted {adopted} of the classes"
            )
        }
        Some(Ok(Session { restored, refusal, .. })) => {
            let reused = restored.as_ref().map_or("nothing".into(), |image| {
                format!("the boot image: {} classes, {} compiled", image.classes, image.compiled)
            });
            format!(
                "reused {reused}; the program's image {}",
                refusal.as_ref().map_or(String::new(), Refusal::to_string)
            )
        }
    }
}
