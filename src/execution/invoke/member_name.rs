//! The natives of `MethodHandleNatives`: resolving `MemberName`s, and retargeting call sites.
//!
//! A resolved name holds the address of its member, whose class its `clazz` field keeps loaded.

use rvm_classfile::{FieldType, access, text};
use rvm_macros::native;

use super::constants::Prototype;
use super::{forwarder, link};
use crate::base::memory::Ptr;
use crate::execution::loading::{constraints, lookup, resolve};
use crate::execution::runtime::call_site::target_of;
use crate::execution::runtime::{self, Throws, reflection, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::foreign::LINK_TO_NATIVE;
use crate::objects::jdk::invoke::member_name::{self, IS_CONSTRUCTOR, IS_FIELD, IS_METHOD, REFERENCE_KIND_SHIFT};
use crate::objects::jdk::invoke::method_handle_natives;
use crate::objects::jdk::invoke::reference_kind::*;
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, Signature, traits};
use crate::objects::thread::Thread;

fn fill(name: Ref, class: ClassRef, target: u32, flags: i32, kind: u8) {
    name.set(&member_name::CLASS, class.mirror());
    name.set(&member_name::TARGET, target as i32);
    name.set(&member_name::FLAGS, flags | i32::from(kind) << REFERENCE_KIND_SHIFT);
}

fn fill_method(name: Ref, class: ClassRef, method: MethodRef, kind: u8) {
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitive = if method.has(traits::CALLER_SENSITIVE) { member_name::CALLER_SENSITIVE } else { 0 };
    fill(name, class, method.address(), i32::from(method.access) | sort | sensitive, kind);
}

/// The kind of call that runs what the bytecode for `method` would, as a member of `class`.
fn natural_kind(class: ClassRef, method: MethodRef) -> u8 {
    if method.is_static() {
        INVOKE_STATIC
    } else if method.binds_directly() {
        INVOKE_SPECIAL
    } else if class.is_interface() {
        INVOKE_INTERFACE
    } else {
        INVOKE_VIRTUAL
    }
}

/// Makes a `MemberName` stand for `method`. Its name and type are filled in if they are asked for.
pub fn describe_method(_: &Thread, name: Ref, method: MethodRef) {
    fill_method(name, method.class, method, natural_kind(method.class, method));
}

fn describe_field(name: Ref, field: FieldRef, writes: bool) {
    let trusted = if field.is_trusted_final() { member_name::TRUSTED_FINAL } else { 0 };
    let flags = i32::from(field.access) | IS_FIELD | trusted;
    let kinds = if writes { [PUT_FIELD, PUT_STATIC] } else { [GET_FIELD, GET_STATIC] };
    fill(name, field.class, field.address(), flags, kinds[usize::from(field.is_static())]);
}

pub fn kind_of(name: Ref) -> u8 {
    (name.get(&member_name::FLAGS) >> REFERENCE_KIND_SHIFT) as u8 & 0xF
}

/// The field that a name has been resolved to, if it is a field's.
pub fn field_of(name: Ref) -> Option<FieldRef> {
    let is_field = name.get(&member_name::FLAGS) & IS_FIELD != 0;
    // SAFETY: the VM alone writes the target, and the flags say what it is.
    is_field.then(|| unsafe { Ptr::new(name.get(&member_name::TARGET) as u32) })?
}

/// Natives are bound when their class is loaded.
#[native("java/lang/invoke/MethodHandleNatives.registerNatives()V")]
fn register_natives(_: &Thread) {}

/// A polymorphic method is left unresolved, for the JDK to deal with.
#[native("java/lang/invoke/MethodHandleNatives.init(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V")]
fn init(thread: &Thread, name: Ref, reflected: Ref) {
    if jdk::reflect::FIELD.is_supertype_of(reflected.class()) {
        describe_field(name, reflection::field_of(reflected), false);
    } else if let Some(method) = Some(reflection::method_of(reflected)).filter(|method| !method.is_polymorphic()) {
        describe_method(thread, name, method);
    }
}

#[native("java/lang/invoke/MethodHandleNatives.expand(Ljava/lang/invoke/MemberName;)V")]
fn expand(thread: &Thread, name: Ref) -> Throws<()> {
    if name.get(&member_name::TARGET) == 0 {
        throw!(thread, INTERNAL, "nothing to expand");
    }
    let method;
    let field = field_of(name);
    let (class, identifier, descriptor) = match &field {
        Some(field) => (field.class, field.name(), field.descriptor()),
        None => {
            method = target_of(name);
            (method.class, method.name(), method.descriptor())
        }
    };
    name.set(&member_name::CLASS, name.get(&member_name::CLASS).unwrap_or(class.mirror()));
    for (field, text) in [(&member_name::NAME, identifier), (&member_name::TYPE, descriptor)] {
        name.set(field, name.get(field).unwrap_or_else(|| runtime::intern_literal(text)));
    }
    Ok(())
}

/// What an unresolved `MemberName` asks for.
struct Request {
    named: ClassRef,
    name: Vec<u8>,
    descriptor: Vec<u8>,
    kind: u8,
    /// The class whose access rights and loader constraints apply.
    from: Option<ClassRef>,
}

impl Request {
    fn read(name: Ref, from: Option<ClassRef>) -> Option<Self> {
        let ty = name.get(&member_name::TYPE)?;
        let descriptor = match ty.class() {
            class if class == jdk::STRING.get() => ty.to_utf8(),
            class if class == jdk::CLASS.get() => ClassRef::from_mirror(ty).descriptor(),
            class if class == jdk::invoke::METHOD_TYPE.get() => Prototype::of(ty)?.descriptor(),
            _ => return None,
        };
        let named = ClassRef::from_mirror(name.get(&member_name::CLASS)?);
        Some(Self { named, name: name.get(&member_name::NAME)?.to_utf8(), descriptor, kind: kind_of(name), from })
    }

    fn exists(&self) -> bool {
        match self.kind {
            ..=PUT_STATIC => lookup::field(self.named, &self.name, &self.descriptor).is_some(),
            _ => lookup::method(self.named, &Signature::new(&self.name, &self.descriptor)).is_some(),
        }
    }

    /// The JDK checks access to a field itself.
    fn find_field(&self, thread: &Thread) -> Throws<FieldRef> {
        let field = resolve::field_in(thread, None, self.named, &self.name, &self.descriptor)?;
        if let Some(from) = self.from {
            let member = || format!("field {}.{}", field.class, text::display(&self.name));
            constraints::impose(thread, [from.loader, field.class.loader], &self.descriptor, member)?;
        }
        Ok(field)
    }

    fn resolve_field(&self, thread: &Thread, name: Handle<'_>) -> Throws<()> {
        let field = self.find_field(thread)?;
        describe_field(name.load(), field, matches!(self.kind, PUT_FIELD | PUT_STATIC));
        Ok(())
    }

    fn is_for_interface(&self) -> bool {
        self.kind == INVOKE_INTERFACE || self.kind != INVOKE_VIRTUAL && self.named.is_interface()
    }

    fn find_method(&self, thread: &Thread) -> Throws<MethodRef> {
        let Self { named, kind, from, .. } = *self;
        let interface = self.is_for_interface();
        let method = resolve::method_in(thread, from, named, &Signature::new(&self.name, &self.descriptor), interface)?;
        if method.is_static() != (kind == INVOKE_STATIC) {
            let expected = if kind == INVOKE_STATIC { "Expected static" } else { "Expecting non-static" };
            throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "{expected} method '{}'", method.in_java());
        }
        Ok(method)
    }

    fn resolve_method(&self, thread: &Thread, name: Handle<'_>) -> Throws<()> {
        let Self { named, kind, from, .. } = *self;
        let method = self.find_method(thread)?;
        if method.is_polymorphic() {
            let forwarder = if method.name() == LINK_TO_NATIVE {
                forwarder::downcall(thread, &self.descriptor)?
            } else if link::primitive_linkage(method).is_some() {
                forwarder::get(thread, method, &self.descriptor)?
            } else {
                throw!(thread, NO_SUCH_METHOD, "method resolution failed");
            };
            let flags = method.access & !access::VARARGS | access::SYNTHETIC;
            let kind = natural_kind(method.class, method);
            fill(name.load(), method.class, forwarder.address(), i32::from(flags) | IS_METHOD, kind);
        } else if kind == INVOKE_SPECIAL {
            let selected = lookup::select_special(thread, from.unwrap_or(named), named, method)?;
            fill_method(name.load(), selected.class, selected, kind);
        } else {
            // A class that inherits an interface's method has it as a virtual method of its own.
            let class = if method.class.is_interface() && !self.is_for_interface() { named } else { method.class };
            fill_method(name.load(), class, method, natural_kind(class, method));
        }
        Ok(())
    }
}

/// Throws if the member of a method handle constant does not resolve. The JDK would throw some other error for it.
pub(super) fn check_constant(
    thread: &Thread,
    from: ClassRef,
    kind: u8,
    named: ClassRef,
    name: &[u8],
    descriptor: &[u8],
) -> Throws<()> {
    let request = Request { named, name: name.to_vec(), descriptor: descriptor.to_vec(), kind, from: Some(from) };
    named.link(thread)?;
    if kind <= PUT_STATIC { request.find_field(thread).map(drop) } else { request.find_method(thread).map(drop) }
}

/// A speculative request returns null where another would throw.
#[native(
    "java/lang/invoke/MethodHandleNatives.resolve(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;"
)]
fn resolve(
    thread: &Thread,
    name: Handle<'_>,
    caller: Option<ClassRef>,
    lookup_mode: i32,
    speculative: bool,
) -> Throws<Option<Ref>> {
    if name.get(&member_name::TARGET) != 0 {
        return Ok(Some(name.load()));
    }
    let from = caller.filter(|_| lookup_mode != method_handle_natives::UNCONDITIONAL);
    let Some(request) = Request::read(name.load(), from) else {
        throw!(thread, ILLEGAL_ARGUMENT, "nothing to resolve")
    };
    if speculative && !request.exists() {
        return Ok(None);
    }
    let resolved = request.named.link(thread).and_then(|()| match request.kind {
        ..=PUT_STATIC => request.resolve_field(thread, name),
        _ if request.name == b"<clinit>" => throw!(thread, NO_SUCH_METHOD, "method resolution failed"),
        _ => request.resolve_method(thread, name),
    });
    match resolved {
        Err(_) if speculative && runtime::exception_is(thread, &exceptions::LINKAGE) => {
            Ok(thread.take_exception().and(None))
        }
        other => other.map(|()| Some(name.load())),
    }
}

fn resolved_field(thread: &Thread, name: Ref) -> Throws<FieldRef> {
    field_of(name).ok_or_else(|| runtime::throw_known(thread, &exceptions::INTERNAL, Some("not a resolved field")))
}

#[native(
    "java/lang/invoke/MethodHandleNatives.objectFieldOffset(Ljava/lang/invoke/MemberName;)J",
    "java/lang/invoke/MethodHandleNatives.staticFieldOffset(Ljava/lang/invoke/MemberName;)J"
)]
fn field_offset(thread: &Thread, name: Ref) -> Throws<i64> {
    resolved_field(thread, name).map(|field| field.offset.into())
}

#[native("java/lang/invoke/MethodHandleNatives.staticFieldBase(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;")]
fn static_field_base(thread: &Thread, name: Ref) -> Throws<ClassRef> {
    resolved_field(thread, name).map(|field| field.class)
}

/// For the JDK's assertions: an offset and a class for a field; for a method, an index that is negative unless
/// calls dispatch, and the name itself.
#[native("java/lang/invoke/MethodHandleNatives.getMemberVMInfo(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;")]
fn get_member_info(thread: &Thread, name: Handle<'_>) -> Throws<Ref> {
    let field = field_of(name.load());
    let index = match (field, kind_of(name.load())) {
        (Some(field), _) => field.offset.into(),
        (None, INVOKE_VIRTUAL | INVOKE_INTERFACE) => target_of(name.load()).index() as i64,
        (None, _) => -1,
    };
    runtime::new_array_with(thread, jdk::OBJECT.get(), 0..2, |position| match position {
        0 => runtime::boxed(thread, FieldType::Long, index.into()),
        _ => Ok(Some(field.map_or(name.load(), |field| field.class.mirror()))),
    })
}

/// Another assertion asks for constants to compare with its own, until the VM leaves the name unset.
#[native("java/lang/invoke/MethodHandleNatives.getNamedCon(I[Ljava/lang/Object;)I")]
fn get_named_constant(_: &Thread, _which: i32, _name: Ref) -> i32 {
    0
}

#[native(
    "java/lang/invoke/MethodHandleNatives.setCallSiteTargetNormal(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
    "java/lang/invoke/MethodHandleNatives.setCallSiteTargetVolatile(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"
)]
fn set_call_site_target(thread: &Thread, site: Ref, target: Ref) {
    crate::execution::tiering::optimising::set_call_site_target(thread, site, target);
}

/// Optimised code lists the sites that it depends on, so a site has no list to clear.
#[native(
    "java/lang/invoke/MethodHandleNatives.clearCallSiteContext(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V" before 21
)]
fn clear_call_site_context(_: &Thread, _context: Option<Ref>) {}
