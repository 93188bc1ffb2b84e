//! What `Class` says of a class itself.

use std::sync::atomic::Ordering::Relaxed;

use rvm_abi::layout::ClassHeader;
use rvm_macros::native;

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, generic_signature, new_class_array, raw};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::Thread;

#[native("java/lang/Class.isInstance(Ljava/lang/Object;)Z")]
fn is_instance(_: &Thread, class: ClassRef, object: Option<Ref>) -> bool {
    object.is_some_and(|object| object.is_instance_of(class))
}

#[native("java/lang/Class.isAssignableFrom(Ljava/lang/Class;)Z")]
fn is_assignable_from(_: &Thread, class: ClassRef, other: ClassRef) -> bool {
    other.is_subtype_of(class)
}

#[native("java/lang/Class.isInterface()Z" before 25)]
fn is_interface(_: &Thread, class: ClassRef) -> bool {
    class.is_interface()
}

#[native("java/lang/Class.isArray()Z" before 25)]
fn is_array(_: &Thread, class: ClassRef) -> bool {
    class.is_array()
}

#[native("java/lang/Class.isPrimitive()Z" before 25)]
fn is_primitive(_: &Thread, class: ClassRef) -> bool {
    class.is_primitive()
}

#[native("java/lang/Class.isHidden()Z")]
fn is_hidden(_: &Thread, class: ClassRef) -> bool {
    class.hidden
}

#[native("java/lang/Class.isRecord0()Z")]
fn is_record(_: &Thread, class: ClassRef) -> bool {
    class.is_record()
}

/// `Class.getName`. Never collects garbage.
#[native("java/lang/Class.initClassName()Ljava/lang/String;")]
pub fn class_name(_: &Thread, class: ClassRef) -> Ref {
    if let Some(name) = class.mirror().get(&jdk::class::NAME) {
        return name;
    }
    let name = runtime::intern_literal(&class.binary_name());
    class.mirror().set(&jdk::class::NAME, name);
    name
}

#[native("java/lang/Class.getPrimitiveClass(Ljava/lang/String;)Ljava/lang/Class;")]
fn primitive(thread: &Thread, name: Ref) -> Throws<ClassRef> {
    let name = name.to_text();
    let Some(found) = jdk::PRIMITIVES.iter().find(|primitive| primitive.name == name) else {
        throw!(thread, CLASS_NOT_FOUND, "{name}")
    };
    Ok(registry().primitive(found.ty))
}

#[native("java/lang/Class.getSuperclass()Ljava/lang/Class;")]
fn superclass(_: &Thread, class: ClassRef) -> Option<ClassRef> {
    if class.is_interface() { None } else { class.superclass }
}

#[native("java/lang/Class.getInterfaces0()[Ljava/lang/Class;")]
fn interfaces(thread: &Thread, class: ClassRef) -> Throws<Ref> {
    new_class_array(thread, &class.interfaces)
}

#[native("java/lang/Class.getModifiers()I" before 25)]
fn modifiers(_: &Thread, class: ClassRef) -> i32 {
    if class.header.modifiers.load(Relaxed) == 0 {
        class.header.modifiers.store(u32::from(class.modifiers()) | ClassHeader::HAS_MODIFIERS, Relaxed);
    }
    (class.header.modifiers.load(Relaxed) as u16).into()
}

/// The minor version is in the upper half. The JDK asks an array's elements instead of the array.
#[native("java/lang/Class.getClassFileVersion0()I" since 21)]
fn file_version(_: &Thread, class: ClassRef) -> i32 {
    match class.source.bytes.get(4..).and_then(|rest| rest.first_chunk()) {
        Some(versions) => i32::from_be_bytes(*versions),
        None => jdk::release().class_version.into(),
    }
}

#[native("jdk/internal/reflect/Reflection.getClassAccessFlags(Ljava/lang/Class;)I", "java/lang/Class.getClassAccessFlagsRaw0()I" since 21)]
fn access_flags(_: &Thread, class: ClassRef) -> i32 {
    class.access.into()
}

#[native("java/lang/Class.getSigners()[Ljava/lang/Object;" before 25)]
fn signers(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    class.mirror().get(&jdk::class::SIGNERS).map(|signers| runtime::clone_object(thread, signers)).transpose()
}

#[native("java/lang/Class.setSigners([Ljava/lang/Object;)V" before 25)]
fn set_signers(_: &Thread, class: ClassRef, signers: Option<Ref>) {
    class.mirror().set(&jdk::class::SIGNERS, signers);
}

#[native(
    "java/lang/Class.getProtectionDomain0()Ljava/security/ProtectionDomain;" before 25,
    "java/security/AccessController.getProtectionDomain(Ljava/lang/Class;)Ljava/security/ProtectionDomain;" before 25
)]
fn protection_domain(_: &Thread, class: ClassRef) -> Option<Ref> {
    class.mirror().get(&jdk::class::PROTECTION_DOMAIN)
}

#[native("java/lang/Class.getGenericSignature0()Ljava/lang/String;")]
fn signature(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    generic_signature(thread, class.current(), class.current().attributes())
}

#[native("java/lang/Class.getRawAnnotations()[B")]
fn annotations(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    raw(thread, class.current(), class.current().attributes(), ANNOTATIONS)
}

#[native("java/lang/Class.getRawTypeAnnotations()[B")]
fn type_annotations(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    raw(thread, class.current(), class.current().attributes(), TYPE_ANNOTATIONS)
}
