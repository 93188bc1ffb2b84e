//! Giving a JDK that booted in the builder today's properties, streams, seeds, threads and C state.
//!
//! An image stops after the first or second phase of the JDK's initialisation. The first is run again, around the
//! static initialisers of the few classes that remember their surroundings or set up a C library.

use std::sync::atomic::Ordering::Relaxed;

use super::image::Contents;
use super::key::{self, Stage};
use crate::base::config::config;
use crate::base::counters;
use crate::execution::runtime::{self, Throws, boot, native_table, threads};
use crate::objects::jdk::boot_state::{self as state, class_loaders};
use crate::objects::jdk::class_path::{builtin_loader, url_class_path};
use crate::objects::jdk::releases::LAUNCHER_MODE;
use crate::objects::jdk::{self, KnownClass};
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;
use crate::services::natives::new_platform_string;

/// In the builder: runs the static initialisers that are wanted and would do the same in any run.
pub fn initialize_pure_classes(thread: &Thread, is_wanted: impl Fn(&str) -> bool) -> Throws<()> {
    for class in state::READ_OWN_PROPERTIES.iter() {
        class.initialized(thread)?;
    }
    // With the properties gone, one that read them after all would fail.
    let system = jdk::SYSTEM.get().mirror();
    let properties = thread.root(system.get(&state::system::PROPERTIES));
    system.set(&state::system::PROPERTIES, None);
    for class in state::PURE.iter().filter(|class| class.exists() && is_wanted(class.name)) {
        class.initialized(thread)?;
    }
    system.set(&state::system::PROPERTIES, properties.load());
    Ok(())
}

/// In the builder: undoes what `resume_boot` will do again.
pub fn suspend_boot(thread: &Thread) -> Throws<()> {
    if state::thread_group::FORGET.exists() {
        state::thread_group::FORGET.call(thread, &[threads::main_thread_group().into(), thread.object().into()])?;
    }
    let statics = state::VM.get().mirror();
    statics.set(&state::vm::INIT_LEVEL, 0);
    statics.set(&state::vm::SAVED_PROPERTIES, None);
    state::CHARSET.get().mirror().set(&state::charset::DEFAULT, None);
    state::TERMINATOR.get().mirror().set(&state::terminator::HANDLER, None);
    Ok(())
}

/// In the builder: whether the boot has left no state that `resume_boot` does not know of.
pub fn covers_this_boot() -> bool {
    let is_refreshed = |name: &[u8]| state::CALLS_C_AT_BOOT.iter().any(|known| known.as_bytes() == name);
    let mut calls_c = registry().classes().filter(|class| {
        class.methods.iter().any(|method| method.header.native.load(Relaxed) == native_table::JNI_INDEX)
    });
    calls_c.all(|class| is_refreshed(class.name()))
        && state::NEVER_IN_IMAGE.iter().all(|known| known.find().is_none_or(|class| !class.is_initialized()))
}

/// Takes the JDK from an image to the end of its second phase.
pub fn resume_boot(thread: &Thread, image: &Contents) -> Throws<()> {
    counters::CLASSES_LOADED.add(image.boot_classes);
    let main = runtime::non_null(thread, image.threads().reference_at(0))?;
    thread.bind_object(main);
    threads::set_main_thread_group(runtime::non_null(thread, main.get(&jdk::thread::GROUP))?);

    initialize_again(thread, state::BEFORE_PHASE_1)?;
    jdk::system::INIT_PHASE_1.call(thread, &[])?;
    initialize_again(thread, state::AFTER_PHASE_1)?;
    threads::NEXT_ID.store(image.next_thread_id, Relaxed);

    (1..image.threads().length()).try_for_each(|index| {
        threads::start(thread, runtime::non_null(thread, image.threads().reference_at(index))?)
    })?;
    match Stage::of(config()) {
        Stage::BeforeModules => boot::boot_modules(thread),
        Stage::WithModules => resume_modules(thread),
    }
}

fn resume_modules(thread: &Thread) -> Throws<()> {
    // The second phase hides the options that it has acted on.
    for (name, _) in key::module_properties(config()).iter().filter(|(name, _)| name != state::MAIN_MODULE) {
        state::system::CLEAR_PROPERTY.call(thread, &[new_platform_string(thread, name)?.into()])?;
    }
    if jdk::release()
        .source_properties
        .iter()
        .any(|&(name, _)| name == LAUNCHER_MODE && config().property(name).is_some())
    {
        state::system::CLEAR_PROPERTY.call(thread, &[runtime::new_string(thread, LAUNCHER_MODE)?.into()])?;
    }
    let text = key::class_path_text(config()).map(|text| new_platform_string(thread, text)).transpose()?;
    let class_path = url_class_path::NEW.construct(thread, &[text.into(), false.into()])?;
    let loader = state::CLASS_LOADERS.get().mirror().get(&class_loaders::APPLICATION);
    runtime::non_null(thread, loader)?.set(&builtin_loader::CLASS_PATH, class_path);
    state::VM.get().mirror().set(&state::vm::INIT_LEVEL, state::vm::MODULE_SYSTEM_READY);
    Ok(())
}

fn initialize_again(thread: &Thread, classes: &[&KnownClass]) -> Throws<()> {
    let initialized = classes.iter().filter_map(|known| known.find()).filter(|class| class.is_initialized());
    initialized
        .filter_map(|class| class.static_initializer())
        .try_for_each(|initializer| runtime::call(thread, initializer, &[]).map(drop))
}
