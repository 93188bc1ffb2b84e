//! From an empty address space to a JDK that has finished its three initialisation phases.

use rvm_abi::layout::map;

use super::{address_space, agents, limits};
use crate::addons::cache::{self, Contents};
use crate::addons::inspect;
use crate::base::config::{Program, config};
use crate::base::library;
use crate::base::memory::pages;
use crate::execution::runtime::boot::{boot_core, boot_modules};
use crate::execution::runtime::{Throws, native_table};
use crate::execution::{hooks, loading, tiering};
use crate::gc;
use crate::objects::jdk;
use crate::objects::metadata::{PINNED, Registry};
use crate::objects::thread::Thread;
use crate::services::diagnostics;
use crate::services::natives::signals;
use crate::services::{jni, jvmti};

/// A program that needs more metadata than this is worth huge pages.
const SMALL_METADATA: usize = 4 << 20;

/// Sets up all that needs no Java thread.
pub fn prepare_process(program: Option<&Program>) -> Result<Option<&'static Contents>, String> {
    // First, so that a host that has taken the addresses is left as it was.
    let room = address_space::reserve()?;
    signals::install();
    diagnostics::install();
    if config().raise_open_file_limit {
        limits::raise_open_files();
    }
    rvm_jit::allow_cpu_extensions(config().cpu_extensions);
    hooks::install(&cache::StartUpCache, &inspect::Inspector);
    gc::listen(&cache::StartUpCache);
    gc::listen(&inspect::Inspector);
    inspect::vm_starts();
    let image = config().java_home.join("lib/modules");
    loading::image::open(&image).map_err(|error| format!("cannot read {}: {error}", image.display()))?;
    library::load_libjava(&config().java_home)?;
    loading::boot_path::open_appended();
    native_table::install(native_table::Jni { call: jni::call, bind: jni::bind });
    tiering::initialize().map_err(|error| format!("cannot map memory for compiled code: {error}"))?;
    inspect::code_space_opens();
    let restored = program.filter(|_| room.is_none()).and_then(|program| cache::restore(config(), program));
    if restored.is_none() {
        let [classes, pinned] = room.unwrap_or([map::METADATA.start..PINNED.start, PINNED]);
        pages::prefer_huge(classes.start + SMALL_METADATA..classes.end);
        // SAFETY: these parts of the region are reserved, as is its start, and the cache has left them untouched.
        unsafe { Registry::create(classes, pinned) };
    }
    gc::initialize();
    if restored.is_some_and(|image| image.fills_eden) {
        gc::expect_full_eden();
    }
    jni::invocation::JVMTI.get_or_init(|| jvmti::get_env);
    jni::invocation::set_state(jni::invocation::State::Running);
    Ok(restored)
}

/// Boots the JDK on the main thread. An error with no exception pending has been reported already.
pub fn boot(thread: &Thread, image: Option<&Contents>) -> Throws<()> {
    jvmti::load_agents(thread).unwrap_or_else(|message| super::fail(&message));
    match image {
        Some(image) => {
            gc::start_stress(thread);
            cache::resume_boot(thread, image)?
        }
        None => {
            boot_core(thread)?;
            boot_modules(thread)?
        }
    }
    jvmti::begin_start_phase(thread);
    jdk::system::INIT_PHASE_3.call(thread, &[])?;
    gc::set_metaspace_limit(image.is_some());
    diagnostics::start(thread)?;
    jvmti::begin_live_phase(thread)?;
    agents::start(thread);
    thread.restart_identity_hashes();
    Ok(())
}
