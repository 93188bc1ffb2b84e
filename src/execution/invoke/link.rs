//! Linking `invokedynamic`, and calls of signature-polymorphic methods.

use rvm_classfile::Constant;

use super::{accessors, constants, forwarder, shortcuts};
use crate::execution::runtime::call_site::{Linkage, target_of};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::foreign::LINK_TO_NATIVE;
use crate::objects::jdk::invoke::{method_handle, method_handle_natives, reference_kind};
use crate::objects::jdk::{self, KnownMethod};
use crate::objects::metadata::{Class, ClassRef, MethodRef};
use crate::objects::thread::Thread;

/// The constant of an `invokedynamic`.
#[derive(Clone, Copy)]
pub struct Specifier<'a> {
    pub bootstrap: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl<'a> Specifier<'a> {
    pub fn of(from: &'a Class, index: u16) -> Self {
        match from.pool().get(index) {
            Some(Constant::InvokeDynamic { bootstrap, name, descriptor }) => Self { bootstrap, name, descriptor },
            _ => unreachable!("the code was verified"),
        }
    }
}

pub fn link_call_site(thread: &Thread, from: ClassRef, index: u16) -> Throws<Linkage> {
    let specifier @ Specifier { bootstrap, name, descriptor } = Specifier::of(&from, index);
    if let Some((linkage, _)) = shortcuts::link_with_inputs(thread, from, specifier) {
        return linkage;
    }
    let arguments = constants::bootstrap_arguments(thread, from, index, bootstrap, name, descriptor)?;
    let linker = if constants::takes_index() {
        &method_handle_natives::LINK_INDEXED_CALL_SITE
    } else {
        &method_handle_natives::LINK_CALL_SITE
    };
    ask_linker(thread, from, linker, arguments)
}

/// How the VM itself calls a polymorphic method; `None` for those that the JDK links.
pub fn primitive_linkage(method: MethodRef) -> Option<Linkage> {
    match method.name() {
        method_handle::INVOKE_BASIC => Some(Linkage::InvokeBasic),
        method_handle::LINK_TO_STATIC => Some(Linkage::LinkToStatic),
        method_handle::LINK_TO_SPECIAL => Some(Linkage::LinkToSpecial),
        method_handle::LINK_TO_VIRTUAL | method_handle::LINK_TO_INTERFACE => Some(Linkage::LinkToVirtual),
        _ => None,
    }
}

/// `handle` is the receiver of the call that is waiting, on which the linkage may bet.
pub fn link_polymorphic(
    thread: &Thread,
    caller: MethodRef,
    index: u16,
    resolved: MethodRef,
    handle: Option<Ref>,
) -> Throws<Linkage> {
    if let Some(linkage) = primitive_linkage(resolved) {
        return Ok(linkage);
    }
    if resolved.name() == method_handle::INVOKE_EXACT && accessors::is_accessor(caller.class) {
        return Ok(Linkage::InvokeBasic);
    }
    let (from, descriptor) = (caller.class, caller.class.pool().descriptor_of(index));
    if resolved.name() == LINK_TO_NATIVE {
        return Ok(Linkage::Adapter { target: forwarder::downcall(thread, descriptor)?, appendix: None });
    }
    if let Some(linkage) =
        handle.and_then(|handle| shortcuts::link_polymorphic(thread, caller, resolved, descriptor, handle))
    {
        return linkage;
    }
    let ty = constants::method_type(thread, from, descriptor)?;
    let (kind, name) = (i32::from(reference_kind::INVOKE_VIRTUAL), runtime::intern_literal(resolved.name()));
    let arguments = vec![from.mirror().into(), kind.into(), resolved.class.mirror().into(), name.into(), ty.into()];
    ask_linker(thread, from, &method_handle_natives::LINK_METHOD, arguments)
}

/// Calls a linker, which returns the adapter and leaves the appendix in an array that follows `arguments`.
fn ask_linker(thread: &Thread, from: ClassRef, linker: &KnownMethod, mut arguments: Vec<JavaValue>) -> Throws<Linkage> {
    let holder = thread
        .root(runtime::preserving(thread, &mut arguments, || runtime::new_array(thread, jdk::object_array(), 1))?);
    let adapter: Option<Ref> = linker.call(thread, &[&arguments[..], &[holder.load().into()]].concat())?.get();
    let target = target_of(runtime::non_null(thread, adapter)?);
    from.storage.depend_on(target.class.storage);
    target.class.initialize(thread)?;
    Ok(Linkage::Adapter {
        target,
        appendix: holder.load().reference_at(0).map(|appendix| from.storage.new_cell(appendix)),
    })
}
