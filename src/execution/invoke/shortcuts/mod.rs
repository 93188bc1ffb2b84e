//! Links the call sites that `javac` emits without starting `java.lang.invoke`, which would load hundreds of classes.
//!
//! A shortcut does what the JDK's bootstrap method would. It first reads a plan from the site, and declines anything
//! unusual or wrong, so that the general path gives every error. `-Drvm.invoke.shortcuts=false` declines them all.

mod concat;
mod convert;
mod direct_handle;
mod guarded;
mod join;
mod lambda;
mod record;
mod switch;
mod var_handle;

use std::sync::LazyLock;

use rvm_classfile::{Constant, ConstantPool, MemberRef};

pub use guarded::link_polymorphic;

use super::Specifier;
use super::constants::{Prototype, bootstrap_method, resolve_type};
use crate::base::config::{Config, config};
use crate::execution::loading::resolve;
use crate::execution::redefinition;
use crate::execution::runtime::Throws;
use crate::execution::runtime::call_site::Linkage;
use crate::objects::jdk::KnownMethod;
use crate::objects::jdk::invoke::{
    lambda_metafactory, object_methods, reference_kind, string_concat_factory, switch_bootstraps,
};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef};
use crate::objects::thread::Thread;

static ENABLED: LazyLock<bool> = LazyLock::new(|| are_enabled(config()));

pub fn are_enabled(config: &Config) -> bool {
    let properties = &config.properties;
    let switch = properties.iter().rfind(|(name, _)| name == "rvm.invoke.shortcuts");
    let steers_lambdas =
        |name: &[u8]| lambda_metafactory::PROPERTY_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    switch.is_none_or(|(_, value)| value != "false")
        && !properties.iter().any(|(name, _)| steers_lambdas(name.as_encoded_bytes()))
}

/// Whether a site may take a shortcut. Generated names and descriptors are a little longer than the site's own, and
/// must still fit a class file.
fn is_open_to(from: ClassRef, name: &[u8], descriptor: &[u8]) -> bool {
    *ENABLED
        && !redefinition::has_changed_linkers()
        && from.name().len() + name.len() + descriptor.len() < usize::from(u16::MAX) / 2
}

/// An `invokedynamic`, and the static arguments that have yet to be read.
struct Site<'a> {
    thread: &'a Thread,
    from: ClassRef,
    pool: ConstantPool<'a>,
    name: &'a [u8],
    descriptor: &'a [u8],
    arguments: std::vec::IntoIter<u16>,
    inputs: Vec<Input>,
}

/// Something that a shortcut has asked of the VM. Its linkage depends only on the answers and the class file.
#[derive(Clone, Copy)]
pub enum Input {
    /// The class that a descriptor names.
    Type(ClassRef),
    /// A class, field or method entry of the constant pool.
    Entry(u16),
    /// The class was linked.
    Linked(ClassRef),
}

impl<'a> Site<'a> {
    fn next(&mut self) -> Option<Constant<'a>> {
        self.pool.get(self.arguments.next()?)
    }

    fn next_int(&mut self) -> Option<i32> {
        if let Constant::Integer(value) = self.next()? { Some(value) } else { None }
    }

    fn next_string(&mut self) -> Option<&'a [u8]> {
        if let Constant::String(text) = self.next()? { Some(text) } else { None }
    }

    fn next_class(&mut self) -> Option<ClassRef> {
        let index = self.arguments.next()?;
        let Constant::Class(_) = self.from.pool().get(index)? else { return None };
        self.class(index)
    }

    fn class(&mut self, index: u16) -> Option<ClassRef> {
        self.inputs.push(Input::Entry(index));
        resolve::class(self.thread, self.from, index).ok()
    }

    fn field(&mut self, index: u16) -> Option<FieldRef> {
        self.inputs.push(Input::Entry(index));
        resolve::field(self.thread, self.from, index).ok()
    }

    fn method(&mut self, index: u16) -> Option<MethodRef> {
        self.inputs.push(Input::Entry(index));
        resolve::method(self.thread, self.from, index).ok()
    }

    fn link(&mut self, class: ClassRef) -> Option<()> {
        self.inputs.push(Input::Linked(class));
        class.link(self.thread).ok()
    }

    fn field_type(&mut self, descriptor: &[u8]) -> Option<ClassRef> {
        let class = resolve_type(self.thread, self.from, descriptor).ok()?;
        self.note_type(class);
        Some(class)
    }

    fn note_type(&mut self, class: ClassRef) {
        if !class.innermost().is_primitive() {
            self.inputs.push(Input::Type(class.innermost()));
        }
    }

    fn next_method_type(&mut self) -> Option<Prototype> {
        if let Constant::MethodType(descriptor) = self.next()? { self.prototype(descriptor) } else { None }
    }

    /// The kind of a method handle, and the constant for its member.
    fn next_handle(&mut self) -> Option<(u8, u16)> {
        if let Constant::MethodHandle { kind, member } = self.next()? { Some((kind, member)) } else { None }
    }

    fn is_exhausted(&self) -> bool {
        self.arguments.len() == 0
    }

    fn prototype(&mut self, descriptor: &[u8]) -> Option<Prototype> {
        let prototype = Prototype::resolve(self.thread, self.from, descriptor).ok()?;
        for &class in prototype.parameters.iter().chain([&prototype.result]) {
            self.note_type(class);
        }
        Some(prototype)
    }
}

/// The method of a constant that is a handle for a static one.
fn static_method(pool: ConstantPool<'_>, handle: u16) -> Option<MemberRef<'_>> {
    match pool.get(handle)? {
        Constant::MethodHandle { kind: reference_kind::INVOKE_STATIC, member } => Some(pool.member(member)),
        _ => None,
    }
}

/// Only the JDK can define a class in a `java` package, so the name is enough to know a method by.
fn names(pool: ConstantPool<'_>, member: &MemberRef<'_>, known: &KnownMethod) -> bool {
    [member.name, pool.class_name(member.class), member.descriptor]
        == [known.name, known.class.name, known.descriptor].map(str::as_bytes)
        && known.exists()
}

/// Links an `invokedynamic`, and lists what the linkage depends on, in the order that it was asked for. `None` if the site
/// needs the general path.
pub fn link_with_inputs(
    thread: &Thread,
    from: ClassRef,
    specifier: Specifier<'_>,
) -> Option<(Throws<Linkage>, Vec<Input>)> {
    let Specifier { bootstrap, name, descriptor } = specifier;
    let (pool, bootstrap) = (from.pool(), bootstrap_method(from, bootstrap));
    let member = static_method(pool, bootstrap.handle)?;
    if member.interface || !is_open_to(from, name, descriptor) {
        return None;
    }
    let is = |known: &KnownMethod| names(pool, &member, known);
    let site = &mut Site {
        thread,
        from,
        pool,
        name,
        descriptor,
        arguments: bootstrap.arguments.into_iter(),
        inputs: Vec::new(),
    };
    let linkage = if is(&lambda_metafactory::METAFACTORY) {
        lambda::link(site, false)
    } else if is(&lambda_metafactory::ALT_METAFACTORY) {
        lambda::link(site, true)
    } else if is(&string_concat_factory::MAKE_CONCAT_WITH_CONSTANTS) {
        concat::link(site, true)
    } else if is(&string_concat_factory::MAKE_CONCAT) {
        concat::link(site, false)
    } else if is(&object_methods::BOOTSTRAP) {
        record::link(site)
    } else if is(&switch_bootstraps::TYPE_SWITCH) {
        switch::link(site, false)
    } else if is(&switch_bootstraps::ENUM_SWITCH) {
        switch::link(site, true)
    } else {
        None
    };
    if linkage.is_none() {
        // The general path meets the same failure, and reports it in the JDK's order and words.
        thread.take_exception();
    }
    Some((linkage?, std::mem::take(&mut site.inputs)))
}
