//! The natives of `java.lang.instrument`. They take the place of the JDK's `libinstrument`, and need no JVMTI.

mod agent;

use rvm_macros::native;

pub use agent::{Occasion, append_to_system_path, start as start_agent};

use crate::base::config::tools::JavaAgent;
use crate::execution::loading::{self, boot_path};
use crate::execution::redefinition::{self, Refusal};
use crate::execution::runtime::{self, Thrown, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::instrument::{UNMODIFIABLE_CLASS, class_definition};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;
use crate::services::natives::new_platform_string;
use agent::Agent;

#[native("sun/instrument/InstrumentationImpl.loadAgent0(Ljava/lang/String;)V")]
fn start_launcher_agent(thread: &Thread, jar: Ref) -> Throws<()> {
    match JavaAgent::open(jar.to_text().into(), Some("".into())) {
        Ok(agent) => agent::start(thread, &agent, Occasion::Launcher),
        Err(message) => throw!(thread, INTERNAL, "{message}"),
    }
}

#[native("sun/instrument/InstrumentationImpl.jarFile(J)Ljava/lang/String;" since 21)]
fn jar_file(thread: &Thread, _this: Ref, agent: i64) -> Throws<Ref> {
    new_platform_string(thread, Agent::numbered(agent).jar.as_os_str())
}

#[native("sun/instrument/InstrumentationImpl.isModifiableClass0(JLjava/lang/Class;)Z")]
fn is_modifiable(_: &Thread, _this: Ref, _agent: i64, class: ClassRef) -> bool {
    redefinition::is_modifiable(class)
}

#[native("sun/instrument/InstrumentationImpl.isRetransformClassesSupported0(J)Z")]
fn can_retransform(_: &Thread, _this: Ref, agent: i64) -> bool {
    Agent::numbered(agent).can_retransform
}

#[native("sun/instrument/InstrumentationImpl.setHasTransformers(JZ)V")]
fn set_has_transformers(_: &Thread, _this: Ref, agent: i64, has: bool) {
    Agent::numbered(agent).hook(false).set_has_transformers(has);
}

#[native("sun/instrument/InstrumentationImpl.setHasRetransformableTransformers(JZ)V")]
fn set_has_retransformers(_: &Thread, _this: Ref, agent: i64, has: bool) {
    Agent::numbered(agent).hook(true).set_has_transformers(has);
}

#[native("sun/instrument/InstrumentationImpl.retransformClasses0(J[Ljava/lang/Class;)V")]
fn retransform(thread: &Thread, _this: Ref, _agent: i64, mirrors: Ref) -> Throws<()> {
    let mirrors = mirrors.references().map(|mirror| Ok(thread.root(runtime::non_null(thread, mirror)?)));
    let mirrors = mirrors.collect::<Throws<Vec<_>>>()?;
    let classes: Vec<ClassRef> = mirrors.iter().map(|mirror| ClassRef::from_mirror(mirror.load())).collect();
    redefinition::retransform(thread, &classes).map_err(|refusal| refuse(thread, refusal))
}

#[native("sun/instrument/InstrumentationImpl.redefineClasses0(J[Ljava/lang/instrument/ClassDefinition;)V")]
fn redefine(thread: &Thread, _this: Ref, _agent: i64, definitions: Ref) -> Throws<()> {
    let mut copies = Vec::new();
    for definition in definitions.references() {
        let definition = runtime::non_null(thread, definition)?;
        let mirror = runtime::non_null(thread, definition.get(&class_definition::CLASS))?;
        let file = runtime::non_null(thread, definition.get(&class_definition::FILE))?;
        copies.push((thread.root(mirror), file.elements::<u8>().to_vec()));
    }
    let definitions: Vec<_> =
        copies.iter().map(|(mirror, file)| (ClassRef::from_mirror(mirror.load()), &file[..])).collect();
    redefinition::redefine(thread, &definitions).map_err(|refusal| refuse(thread, refusal))
}

fn refuse(thread: &Thread, refusal: Refusal) -> Thrown {
    let unsupported = |attempt| {
        let message = format!("class redefinition failed: attempted to {attempt}");
        runtime::throw_known(thread, &exceptions::UNSUPPORTED_OPERATION, Some(&message))
    };
    let (class, message) = match refusal {
        Refusal::MethodAdded => return unsupported("add a method"),
        Refusal::MethodDeleted => return unsupported("delete a method"),
        Refusal::MethodModifiersChanged => return unsupported("change method modifiers"),
        Refusal::SchemaChanged => return unsupported("change the schema (add/remove fields)"),
        Refusal::HierarchyChanged => return unsupported("change superclass or interfaces"),
        Refusal::ClassModifiersChanged => return unsupported("change the class modifiers"),
        Refusal::AttributeChanged => {
            return unsupported("change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute");
        }
        Refusal::InvalidClass => (&exceptions::INTERNAL, Some("class redefinition failed: invalid class")),
        Refusal::NamesDiffer => (&exceptions::NO_CLASS_DEF_FOUND, Some("class names don't match")),
        Refusal::InvalidFormat => (&exceptions::CLASS_FORMAT, None),
        Refusal::FailsVerification => (&exceptions::VERIFY, None),
        Refusal::UnsupportedVersion => (&exceptions::UNSUPPORTED_CLASS_VERSION, None),
        Refusal::Unmodifiable => (&UNMODIFIABLE_CLASS, None),
        Refusal::OutOfMemory => (&exceptions::OUT_OF_MEMORY, None),
    };
    runtime::throw_known(thread, class, message)
}

fn to_array(thread: &Thread, classes: impl Iterator<Item = ClassRef>) -> Throws<Ref> {
    runtime::new_array_holding(thread, jdk::CLASS.get(), classes.map(|class| class.mirror()).collect::<Vec<_>>())
}

#[native("sun/instrument/InstrumentationImpl.getAllLoadedClasses0(J)[Ljava/lang/Class;")]
fn loaded_classes(thread: &Thread, _this: Ref, _agent: i64) -> Throws<Ref> {
    to_array(thread, loading::loaded_classes())
}

#[native("sun/instrument/InstrumentationImpl.getInitiatedClasses0(JLjava/lang/ClassLoader;)[Ljava/lang/Class;")]
fn initiated_classes(thread: &Thread, _this: Ref, _agent: i64, loader: Option<Ref>) -> Throws<Ref> {
    let loader = loading::loader_of(loader);
    let is_initiated = |class: &ClassRef| class.innermost().is_primitive() || loader.has(class.innermost());
    to_array(thread, loading::loaded_classes().filter(is_initiated))
}

#[native("sun/instrument/InstrumentationImpl.getObjectSize0(JLjava/lang/Object;)J")]
fn object_size(_: &Thread, _this: Ref, _agent: i64, object: Ref) -> i64 {
    object.size() as i64
}

#[native("sun/instrument/InstrumentationImpl.appendToClassLoaderSearch0(JLjava/lang/String;Z)V")]
fn append_to_path(thread: &Thread, _this: Ref, _agent: i64, jar: Ref, is_for_boot_loader: bool) -> Throws<()> {
    let jar = std::path::PathBuf::from(jar.to_text());
    if !jar.is_file() {
        throw!(thread, ILLEGAL_ARGUMENT);
    }
    if !is_for_boot_loader {
        return append_to_system_path(thread, &jar);
    }
    boot_path::append(jar);
    Ok(())
}

#[native("sun/instrument/InstrumentationImpl.setNativeMethodPrefixes(J[Ljava/lang/String;Z)V")]
fn set_prefixes(_: &Thread, _this: Ref, agent: i64, prefixes: Ref, can_retransform: bool) {
    let owner = std::ptr::from_ref(Agent::numbered(agent).hook(can_retransform)) as usize;
    redefinition::set_native_prefixes(owner, prefixes.references().flatten().map(Ref::to_utf8).collect());
}
