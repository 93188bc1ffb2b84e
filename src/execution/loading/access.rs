//! Access control (JVMS §5.4.4).

use rvm_classfile::{access, attribute, text};

use super::resolve;
use crate::base::config::config;
use crate::execution::runtime::{self, Throws};
use crate::objects::jdk::exceptions;
use crate::objects::metadata::{Class, ClassRef};
use crate::objects::thread::Thread;

impl Class {
    /// Such a class is the JDK's own work, and is spared the checks that only an invalid class could fail.
    pub fn is_in_unpatched_boot_module(&self) -> bool {
        self.loader.is_boot() && self.module().name.is_some() && !config().patches_jdk()
    }

    pub fn kind_name(&self) -> &'static str {
        if self.is_interface() {
            "interface"
        } else if self.is(access::ABSTRACT) {
            "abstract class"
        } else {
            "class"
        }
    }
}

/// Where two classes are, as HotSpot's messages say it.
pub fn whereabouts(first: ClassRef, second: ClassRef) -> String {
    if first.module() == second.module() {
        format!("{first} and {second} are in {}", first.whereabouts())
    } else {
        format!("{first} is in {}; {second} is in {}", first.whereabouts(), second.whereabouts())
    }
}

/// Why `from` may not use `class`, if it may not.
pub fn class_refusal(from: ClassRef, class: ClassRef) -> Option<String> {
    let class = class.innermost();
    let (reader, owner) = (from.module(), class.module());
    if from.package == class.package || from.magic || class.is_primitive() {
        None
    } else if !class.is(access::PUBLIC) {
        Some(whereabouts(class, from))
    } else if !reader.reads(&owner) {
        Some(format!("{} does not read {}", reader.description(), owner.description()))
    } else if !class.package.is_exported_to(&reader) {
        let package = text::display(&class.package.name).replace('/', ".");
        Some(format!("{} does not export {package} to {}", owner.description(), reader.description()))
    } else {
        None
    }
}

/// Whether `from` may use a member of `owner` with these flags, through a reference that names `named`.
pub fn allows_member(thread: &Thread, from: ClassRef, named: ClassRef, owner: ClassRef, flags: u16) -> Throws<bool> {
    let from = from.original();
    if flags & access::PUBLIC != 0 || from == owner || from.magic {
        return Ok(true);
    }
    if flags & access::PRIVATE != 0 {
        return Ok(from.nest_host(thread)? == owner.nest_host(thread)?);
    }
    let related = flags & access::STATIC != 0 || named.is_subtype_of(from) || from.is_subtype_of(named);
    Ok(from.package == owner.package || flags & access::PROTECTED != 0 && from.is_subtype_of(owner) && related)
}

impl ClassRef {
    /// A class whose claim to a nest does not hold is its own host.
    pub fn nest_host(self, thread: &Thread) -> Throws<Self> {
        if let Some(host) = self.nest_host.load() {
            return Ok(host);
        }
        let claimed = match self.nest_host_entry().map(|index| resolve::class(thread, self, index)).transpose() {
            Err(_) if runtime::exception_is(thread, &exceptions::LINKAGE) => {
                thread.take_exception();
                None
            }
            other => other?,
        };
        Ok(self.join_nest(claimed))
    }

    /// The constant-pool entry of the class that this one names as its nest host.
    pub fn nest_host_entry(self) -> Option<u16> {
        self.attribute(b"NestHost").filter(|_| self.source.major_version >= 55).map(attribute::index)
    }

    /// Settles the nest host, given what `nest_host_entry` has resolved to.
    pub fn join_nest(self, claimed: Option<Self>) -> Self {
        let lists_me = |host: &Self| {
            let members = host.attribute(b"NestMembers").map(attribute::class_list);
            members.into_iter().flatten().any(|index| host.pool().class_name(index) == self.name())
        };
        self.nest_host.publish(claimed.filter(|host| host.package == self.package).filter(lists_me).unwrap_or(self))
    }
}
