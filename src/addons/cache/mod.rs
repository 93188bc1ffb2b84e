//! The start-up cache: images of a VM that has booted, and has loaded and linked what a program needs.
//!
//! A run never saves its own state. At exit it lists what it used (`profile`) and hands the list (`order`) to a
//! detached process (`builder`). That boots a fresh VM with no environment, does the same loading and linking without
//! running any of the program (`replay`), and writes its memory out (`image`). So an image holds nothing of a run but
//! class files (`provenance`) and hotness.
//!
//! A later run reads the image back, and gives the JDK today's environment (`refresh`). All but the boot loader's
//! classes are only predictions. Each comes into use when a loader defines the same bytes (`adoption`, `built_in`), and
//! each of its references when it resolves to the expected class (`links`). So a program with no image can use that of
//! another with the same libraries (`catalogue`), and after an edit there is seldom reason to build one (`policy`).

mod adoption;
mod builder;
mod built_in;
mod catalogue;
mod class_path;
mod coordination;
mod eviction;
mod filling;
mod hooks;
mod image;
mod jars;
mod key;
mod ledger;
mod links;
mod order;
mod policy;
mod prediction;
mod profile;
mod provenance;
mod refresh;
mod replay;
mod search_path;
mod sources;
pub mod store;

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;

pub use builder::receive_order;
pub use hooks::StartUpCache;
pub use image::Contents;
pub use order::BUILD_COMMAND;
pub use refresh::resume_boot;

use crate::base::config::{Config, Program, config};
use crate::base::counters;
use crate::execution::redefinition;
use crate::objects::jdk::boot_state::{CLASS_LOADERS, class_loaders};
use crate::objects::metadata::Loader;
use crate::objects::thread::{Thread, World};
use catalogue::Loan;
use image::Refusal;
use jars::Stamp;
use key::Keys;
use order::Order;
use policy::Lack;
use profile::Inheritance;
use store::Store;

/// A run that prepares fewer methods than this beyond the boot image gains only a millisecond or two from its own.
const FEW_METHODS: u64 = 500;

static SESSION: OnceLock<Result<Session, String>> = OnceLock::new();

/// This run's dealings with the cache.
struct Session {
    store: Store,
    keys: Keys,
    /// When the program's image was looked for.
    looked: SystemTime,
    restored: Option<Contents>,
    /// Why the program's own image was not used.
    refusal: Option<Refusal>,
    /// If the image is from another class path or entry point.
    loan: Option<Loan>,
    /// If there was no boot image, the order for one.
    boot_order: OnceLock<Vec<u8>>,
    /// If there was no boot image, how many methods had been prepared when `main` was called.
    launch_methods: OnceLock<u64>,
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

        let read = |key: &str| image::read(&store, key, &keys.boot, config);
        let (mut restored, refusal) = match read(&keys.program) {
            Ok(contents) => (Some(contents), None),
            Err(refusal) => (None, Some(refusal)),
        };
        let looked = SystemTime::now();
        let mut loan = None;
        // An agent may need to change a boot class that another program's image has linked.
        if let Some(Refusal::Missing) = refusal
            && config.tools.java_agents.is_empty()
            && let Some(best) = catalogue::best_loan(&store, &keys, config)
            && let Ok(contents) = read(&best.key)
        {
            (restored, loan) = (Some(contents), Some(best));
        }
        let restored = restored.or_else(|| read(&keys.boot).ok());
        Ok(Self {
            store,
            keys,
            looked,
            restored,
            refusal,
            loan,
            boot_order: OnceLock::new(),
            launch_methods: OnceLock::new(),
        })
    }

    /// Has the program's image built if it is due, and the boot image if there was none.
    fn order_images(&self, world: &World, lack: &Lack) -> io::Result<()> {
        self.store.create()?;
        if !self.store.has_room_for_builder(&self.keys.program) {
            return Ok(());
        }
        let boot_order = self.boot_order.get().map_or(&[][..], Vec::as_slice);
        if policy::is_due(self, lack)? {
            let profile = profile::capture(world, self.keys.stage, self.inheritance());
            order::start_builder(&Order::for_program(self, config(), profile, boot_order))?;
        } else if let Ok(order) = postcard::from_bytes(boot_order)
            && self.store.has_room_for_builder(&self.keys.boot)
        {
            order::start_builder(&order)?;
        }
        Ok(())
    }

    /// About how many of the run's methods the boot image lacks.
    fn methods_beyond_boot(&self) -> u64 {
        let is_from_program = self.refusal.is_none() || self.loan.is_some();
        let inherited = self.restored.as_ref().filter(|_| is_from_program).map_or(0, |image| image.saving);
        inherited + counters::METHODS_PREPARED.get() - self.launch_methods.get().unwrap_or(&0)
    }

    fn inheritance(&self) -> Inheritance {
        Inheritance {
            spare: self.restored.as_ref().map_or(0..0, |image| image.spare_classes.clone()),
            is_foreign: self.loan.as_ref().is_some_and(|loan| !loan.has_same_entry || !loan.has_all_sources),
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
    let Some(session) = session().filter(|_| config().tools.java_agents.is_empty()) else { return };
    if session.restored.is_none() && session.refusal.as_ref().is_some_and(Refusal::is_curable) {
        session.launch_methods.get_or_init(|| counters::METHODS_PREPARED.get());
        thread.stop_the_world(|world| {
            let profile = profile::capture_boot(world, session.keys.stage);
            session.boot_order.get_or_init(|| Order::for_boot(session, config(), profile).to_bytes());
        });
    }
}

/// Starts building an image for the next run, if that would help it.
fn learn(world: &World) {
    let Some(session) = session() else { return };
    if redefinition::has_reshaped_boot_class() {
        // The image has the class linked in its old shape.
        _ = session.store.discard(&session.keys.program);
    } else if let Some(lack) = policy::lack(session, world) {
        // Without a builder the next run is only slower.
        _ = session.order_images(world, &lack);
    }
}

/// For `--stats`.
pub fn summary() -> String {
    match SESSION.get() {
        None => "not used".into(),
        Some(Err(reason)) => format!("not used, as {reason}"),
        Some(Ok(Session { restored: Some(image), refusal, loan, .. })) if refusal.is_none() || loan.is_some() => {
            let (Contents { classes, methods, compiled, .. }, adopted) = (image, counters::CLASSES_ADOPTED.get());
            let (whose, remark) = match loan {
                None => ("the program's", ""),
                Some(Loan { has_same_entry: true, .. }) => ("the program's", "; it was built for another class path"),
                Some(_) => ("another program's", ""),
            };
            format!(
                "reused {whose} image: {classes} classes, {methods} methods, {compiled} compiled; \
                 loaders adopted {adopted} of the classes{remark}"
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
