//! The process that builds an image.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::image::{self, Contents};
use super::jars::ClassPathJars;
use super::key::Stage;
use super::order::{BUILD_COMMAND, Initializes, Order, start_builder};
use super::profile::ClassOrigin;
use super::store::Store;
use super::{catalogue, refresh, replay};
use crate::base::config::Config;
use crate::execution::runtime::{self, Throws, boot};
use crate::gc::{self, Cause};
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::{GLOBALS, Ref, RootSlot};
use crate::objects::jdk::{self, boot_state};
use crate::objects::metadata::{ClassRef, InitState, registry};
use crate::objects::thread::Thread;

static BUILDING: AtomicBool = AtomicBool::new(false);
static REPLAYING: AtomicBool = AtomicBool::new(false);
static POSTPONED: Mutex<Vec<RootSlot>> = Mutex::new(Vec::new());

pub fn is_building() -> bool {
    BUILDING.load(Relaxed)
}

/// Whether the builder has finished running the JDK's code, and is working ahead for runs to come.
pub fn is_replaying() -> bool {
    REPLAYING.load(Relaxed)
}

/// A thread that the JDK starts while it boots is left for each run to start.
pub fn postpone_thread(object: Ref) {
    POSTPONED.lock().push(GLOBALS.lock().add(Some(object)));
}

/// Reads the builder's order from its input. Returns the configuration for its VM, and that VM's `main`.
pub fn receive_order() -> Result<(Config, impl FnOnce(&Thread) + Send), String> {
    let mut input = Vec::new();
    let order = io::stdin()
        .read_to_end(&mut input)
        .ok()
        .and_then(|_| postcard::from_bytes::<Order<'static>>(input.leak()).ok());
    let order = order.ok_or_else(|| format!("{BUILD_COMMAND} is for rvm's own use"))?;
    // SAFETY: `nice` has no preconditions.
    unsafe { libc::nice(19) };
    BUILDING.store(true, Relaxed);
    let store = Store { folder: order.folder.clone().into() };
    let Some(claim) = store.claim(&order.key) else { std::process::exit(0) };
    let ordered = SystemTime::now();
    if !order.has_turn {
        let Some(turn) = store.await_turn() else { std::process::exit(0) };
        // The turn lasts as long as the process.
        std::mem::forget(turn);
    }
    // A builder that was ahead in the queue may have had the same first order.
    if let Ok(first) = postcard::from_bytes::<Order<'_>>(order.first)
        && !store.was_written_since(&first.key, ordered)
    {
        _ = delegate(first);
    }
    let config = Config {
        properties: boot_state::STAND_IN_PROPERTIES
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .chain(order.module_properties.clone())
            .collect(),
        verify: order.verify,
        enable_preview: order.enable_preview,
        cpu_extensions: order.cpu_extensions,
        jit_threshold: None,
        optimiser: None,
        ..Config::minimal(order.java_home.clone().into(), order.feature_release)
    };
    let main = move |thread: &Thread| {
        // The builder's objects live on in other runs, whose own hashes should not repeat theirs.
        thread.seed_identity_hashes(!1);
        let written = match order.boot(thread) {
            Some(contents) => order.fill(thread, &store, contents),
            // On this JDK, one of the classes may not be as pure as it is listed.
            None if order.initializes != Initializes::None => {
                drop(claim);
                delegate(Order { initializes: Initializes::None, first: &[], ..order })
            }
            None => image::write(&store, &order, None),
        };
        runtime::exit(thread, written.is_err().into())
    };
    Ok((config, main))
}

/// Has another builder fulfil an order within this one's turn.
fn delegate(order: Order<'_>) -> io::Result<()> {
    start_builder(&Order { has_turn: true, ..order })?.wait().map(drop)
}

impl Order<'_> {
    /// Runs all of the JDK's code that will be run. `None` if the outcome is not fit for other runs.
    fn boot(&self, thread: &Thread) -> Option<Contents> {
        let boot_classes = || registry().boot_loader().storage.classes().count();
        boot::boot_core(thread).ok()?;
        // Each run does the first phase again, and so makes these threads afresh.
        if jdk::release().phase_1_starts_threads {
            POSTPONED.lock().clear();
        }
        if self.stage == Stage::WithModules {
            boot::boot_modules(thread).ok()?;
        }
        let first_spare = boot_classes();
        let was_initialized = |name: &str| {
            let mut used = self.profile.classes.iter().filter(|class| class.state == InitState::Initialized);
            used.any(|class| matches!(class.origin, ClassOrigin::Boot(own) if own == name.as_bytes()))
        };
        let is_wanted = |name: &str| self.initializes == Initializes::All || was_initialized(name);
        if self.stage == Stage::WithModules && self.initializes != Initializes::None {
            refresh::initialize_pure_classes(thread, is_wanted).ok()?;
        }
        let spare_classes =
            first_spare..if self.initializes == Initializes::All { boot_classes() } else { first_spare };
        refresh::suspend_boot(thread).ok()?;
        let threads = list_threads(thread).ok().filter(|_| is_silent() && refresh::covers_this_boot())?;
        let mut boot_literals: Vec<u32> = INTERNED.lock().entries().map(|(hash, _)| hash).collect();
        boot_literals.sort_unstable();
        let next_thread_id = runtime::threads::NEXT_ID.load(Relaxed);
        Some(Contents { boot_literals, threads, next_thread_id, spare_classes, ..Contents::default() })
    }

    fn fill(mut self, thread: &Thread, store: &Store, booted: Contents) -> io::Result<()> {
        let is_real = |class: &ClassRef| !class.is_array() && !class.is_primitive();
        let boot_classes = registry().classes().filter(is_real).count() as u64;
        let methods = registry().classes().flat_map(|class| class.methods.pointers());
        let boot_methods = methods.filter(|method| method.is_prepared()).count() as u64;
        let mut jars = ClassPathJars::open(self.jars.iter().map(PathBuf::from));
        REPLAYING.store(true, Relaxed);
        let outcome = replay::replay(thread, &self.profile, &mut jars);
        if !refresh::covers_this_boot() {
            return image::write(store, &self, None);
        }
        gc::collect(thread, Cause::Requested);
        // A program's image is weighed against the boot image, and that against none.
        let replayed = outcome.methods.saturating_sub(boot_methods);
        let saving = self.listing.as_ref().map_or(outcome.methods, |listing| listing.saving.min(replayed));
        let contents = Contents {
            classes: outcome.classes,
            boot_classes,
            predicted: outcome.predicted,
            methods: outcome.methods,
            saving,
            compiled: outcome.compiled,
            profiled: outcome.profiled,
            methods_left_out: outcome.left_out,
            fills_eden: self.profile.has_collected,
            jars: jars.stamps(),
            ..booted
        };
        image::write(store, &self, Some(contents))?;
        let Some(mut listing) = self.listing.take() else { return Ok(()) };
        listing.saving = saving;
        catalogue::add(store, listing)
    }
}

/// Returns the address of `Contents::threads`.
fn list_threads(thread: &Thread) -> Throws<u32> {
    let postponed = POSTPONED.lock().clone();
    let threads = runtime::new_array_with(thread, jdk::THREAD.get(), 0..postponed.len() + 1, |index| {
        Ok(index.checked_sub(1).map_or(thread.object(), |index| postponed[index].get()))
    })?;
    Ok(registry().boot_loader().storage.new_cell(threads).address() as u32)
}

/// A warning from the boot, such as one about an unknown module, would be lost to runs that skip it.
fn is_silent() -> bool {
    let output = io::stdout().as_fd().try_clone_to_owned().and_then(|output| File::from(output).metadata());
    output.is_ok_and(|output| output.len() == 0)
}
