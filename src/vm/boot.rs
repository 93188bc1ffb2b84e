//! From an empty address space to a JDK that has finished its three initialisation phases.

use std::sync::OnceLock;

use rvm_abi::layout::map;
use rvm_classfile::FieldType;

use super::{config, limits};
use crate::cache::{self, Contents};
use crate::config::Program;
use crate::heap::{GLOBALS, Ref, RootSlot, cards};
use crate::jdk::{self, exceptions};
use crate::memory::pages;
use crate::metadata::{PINNED, Registry, registry};
use crate::natives::{binding, signals};
use crate::runtime::{Thrown, Throws};
use crate::thread::Thread;
use crate::{gc, inspect, jni, loading, tiering};

/// A program that needs more metadata than this is worth huge pages.
const SMALL_METADATA: usize = 4 << 20;

static MAIN_GROUP: OnceLock<RootSlot> = OnceLock::new();

pub fn main_thread_group() -> Ref {
    MAIN_GROUP.get().and_then(|group| group.get()).expect("made at boot")
}

pub fn set_main_thread_group(group: Ref) {
    MAIN_GROUP.get_or_init(|| GLOBALS.lock().add(Some(group)));
}

pub fn system_thread_group() -> Ref {
    main_thread_group().get(&jdk::thread_group::PARENT).expect("the main group's parent")
}

/// Sets up all that needs no Java thread.
pub fn prepare_process(program: Option<&Program>) -> Result<Option<&'static Contents>, String> {
    signals::install();
    if config().raise_open_file_limit {
        limits::raise_open_files();
    }
    rvm_jit::allow_cpu_extensions(config().cpu_extensions);
    inspect::vm_starts();
    let regions = [map::HELPERS..map::METADATA.end, cards::TABLE, map::HEAP.start..cards::FIRST_OBJECTS.end];
    let reserved = regions.into_iter().try_for_each(pages::reserve);
    reserved.map_err(|error| format!("cannot reserve 32 GB of address space (is `ulimit -v` set?): {error}"))?;
    let image = config().java_home.join("lib/modules");
    loading::image::open(&image).map_err(|error| format!("cannot read {}: {error}", image.display()))?;
    jni::load_libjava(&config().java_home)?;
    binding::install();
    tiering::initialize().map_err(|error| format!("cannot map memory for compiled code: {error}"))?;
    let restored = program.and_then(|program| cache::restore(config(), program));
    if restored.is_none() {
        // SAFETY: the region is reserved, and the cache has left it untouched.
        unsafe { Registry::create() };
        pages::prefer_huge(map::METADATA.start + SMALL_METADATA..PINNED.start);
    }
    gc::initialize();
    Ok(restored)
}

/// Boots the JDK on the main thread. An error with no exception pending has been reported already.
pub fn boot(thread: &Thread, image: Option<&Contents>) -> Throws<()> {
    match image {
        Some(image) => cache::resume_boot(thread, image)?,
        None => boot_core(thread).and_then(|()| boot_modules(thread))?,
    }
    jdk::system::INIT_PHASE_3.call(thread, &[])?;
    thread.restart_identity_hashes();
    gc::set_metaspace_limit(image.is_some());
    Ok(())
}

/// The first phase, from nothing.
pub fn boot_core(thread: &Thread) -> Throws<()> {
    load_first_classes(thread)?;
    for class in [&jdk::OBJECT, &jdk::STRING, &jdk::SYSTEM, &jdk::CLASS] {
        class.initialized(thread)?;
    }
    let system_group = jdk::thread_group::NEW_SYSTEM.construct(thread, &[]).map(|group| thread.root(group))?;
    let name = thread.new_string("main")?;
    let main_group =
        jdk::thread_group::NEW_CHILD.construct(thread, &[None.into(), (*system_group).into(), name.into()])?;
    set_main_thread_group(main_group);
    thread.create_object(main_group, "main")?;

    let constants = jdk::UNSAFE_CONSTANTS.initialized(thread)?.mirror();
    constants.set(&jdk::unsafe_constants::ADDRESS_SIZE, size_of::<usize>() as i32);
    constants.set(&jdk::unsafe_constants::PAGE_SIZE, pages::page_size() as i32);
    constants.set(&jdk::unsafe_constants::UNALIGNED_ACCESS, true);
    for class in [&jdk::MODULE, &jdk::reflect::METHOD, &jdk::FINALIZER] {
        class.initialized(thread)?;
    }
    jdk::system::INIT_PHASE_1.call(thread, &[])?;
    // These are made when there is no room to load or initialise anything.
    for class in [&exceptions::OUT_OF_MEMORY, &exceptions::STACK_OVERFLOW, &exceptions::EXCEPTION_IN_INITIALIZER] {
        class.initialized(thread)?;
    }
    Ok(())
}

/// The second phase.
pub fn boot_modules(thread: &Thread) -> Throws<()> {
    if jdk::system::INIT_PHASE_2.call(thread, &[false.into(), false.into()])?.get::<i32>() != 0 {
        return Err(Thrown);
    }
    Ok(())
}

/// `Class` and its supertypes are loaded before any mirror can be made, and get theirs afterwards.
fn load_first_classes(thread: &Thread) -> Throws<()> {
    jdk::CLASS.load(thread)?;
    registry().classes().for_each(|class| _ = loading::create_mirror(class));
    loading::create_primitives();
    jdk::OBJECT.get().array_class(thread)?;
    jdk::STRING.load(thread)?;
    exceptions::EXCEPTION_IN_INITIALIZER.load(thread)?;
    [FieldType::Boolean, FieldType::Byte, FieldType::Int]
        .into_iter()
        .try_for_each(|ty| registry().primitive(Some(ty)).array_class(thread).map(drop))
}
