//! The first two of the JDK's three initialisation phases, which the start-up cache can stand in for.

use rvm_classfile::FieldType;

use super::{Thrown, Throws, new_string, threads};
use crate::base::memory::pages;
use crate::execution::loading;
use crate::gc;
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::registry;
use crate::objects::thread::Thread;

/// The first phase, from nothing.
pub fn boot_core(thread: &Thread) -> Throws<()> {
    load_first_classes(thread)?;
    gc::start_stress(thread);
    for class in [&jdk::OBJECT, &jdk::STRING, &jdk::SYSTEM, &jdk::CLASS] {
        class.initialized(thread)?;
    }
    let system_group = jdk::thread_group::NEW_SYSTEM.construct(thread, &[]).map(|group| thread.root(group))?;
    let name = new_string(thread, "main")?;
    let main_group = if jdk::thread_group::NEW_UNCHECKED.exists() {
        jdk::thread_group::NEW_UNCHECKED.construct(thread, &[None.into(), system_group.load().into(), name.into()])?
    } else {
        jdk::thread_group::NEW_CHILD.construct(thread, &[system_group.load().into(), name.into()])?
    };
    threads::set_main_thread_group(main_group);
    threads::create_object(thread, main_group, "main")?;

    let constants = jdk::UNSAFE_CONSTANTS.initialized(thread)?.mirror();
    constants.set(&jdk::unsafe_constants::ADDRESS_SIZE, size_of::<usize>() as i32);
    constants.set(&jdk::unsafe_constants::PAGE_SIZE, pages::page_size() as i32);
    constants.set(&jdk::unsafe_constants::UNALIGNED_ACCESS, true);
    for class in [&jdk::MODULE, &jdk::reflect::METHOD, &jdk::FINALIZER] {
        class.initialized(thread)?;
    }
    jdk::system::INIT_PHASE_1.call(thread, &[])?;
    // Reflection that is built on method handles does not work until this class says that they do.
    if jdk::reflect::ACCESSOR_FACTORY.exists() {
        jdk::invoke::METHOD_HANDLE_NATIVES.initialized(thread)?;
    }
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
    for class in registry().classes() {
        loading::create_mirror(class);
    }
    loading::create_primitives();
    jdk::OBJECT.get().array_class(thread)?;
    jdk::STRING.load(thread)?;
    exceptions::EXCEPTION_IN_INITIALIZER.load(thread)?;
    for ty in [FieldType::Boolean, FieldType::Byte, FieldType::Int] {
        registry().primitive(Some(ty)).array_class(thread)?;
    }
    Ok(())
}
