//! `-ea` and its relatives, as classes and loaders ask about them.

use rvm_classfile::FieldType;
use rvm_macros::native;

use crate::base::config::config;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::jdk::library::{ASSERTION_DIRECTIVES, assertion_directives as directives};
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::Thread;

/// A switch for the class wins, then one for the nearest enclosing package; of equals, the last.
#[native("java/lang/Class.desiredAssertionStatus0(Ljava/lang/Class;)Z")]
fn are_enabled(_: &Thread, class: ClassRef) -> bool {
    fn parent(name: &str) -> Option<&str> {
        name.rsplit_once('.').map(|(parent, _)| parent)
    }
    fn last_switch(switches: &[(String, bool)], wanted: &str) -> Option<bool> {
        switches.iter().rfind(|(name, _)| name == wanted).map(|&(_, enabled)| enabled)
    }
    if class.is_array() || class.is_primitive() {
        return false;
    }
    let assertions = &config().assertions;
    let name = class.to_string();
    let mut packages = std::iter::successors(parent(&name).or(Some("")), |package| parent(package));
    last_switch(&assertions.classes, &name)
        .or_else(|| packages.find_map(|package| last_switch(&assertions.packages, package)))
        .unwrap_or(if class.loader.is_boot() { assertions.system } else { assertions.user })
}

#[native("java/lang/ClassLoader.retrieveDirectives()Ljava/lang/AssertionStatusDirectives;")]
fn all_switches(thread: &Thread) -> Throws<Ref> {
    let assertions = &config().assertions;
    let result = thread.root(runtime::new_instance(thread, ASSERTION_DIRECTIVES.initialized(thread)?)?);
    for (switches, names, states) in [
        (&assertions.classes, &directives::CLASSES, &directives::CLASS_ENABLED),
        (&assertions.packages, &directives::PACKAGES, &directives::PACKAGE_ENABLED),
    ] {
        result.set(
            names,
            runtime::new_array_with(thread, jdk::STRING.get(), switches, |(name, _)| {
                runtime::new_string(thread, name)
            })?,
        );
        let enabled = runtime::new_array_of(thread, registry().primitive(Some(FieldType::Boolean)), switches.len())?;
        enabled.write_elements(0, &Vec::from_iter(switches.iter().map(|&(_, on)| u8::from(on))));
        result.set(states, enabled);
    }
    result.set(&directives::DEFAULT, assertions.user);
    Ok(result.load())
}
