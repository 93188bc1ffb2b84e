//! How a class relates to others in its source: inner classes, nests and permitted subclasses.

use rvm_classfile::access;
use rvm_classfile::attribute::{self, InnerClass};
use rvm_macros::native;

use super::new_class_array;
use crate::execution::loading::resolve;
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{Class, ClassRef};
use crate::objects::thread::Thread;

fn rows(class: &Class) -> impl Iterator<Item = InnerClass> {
    class.attribute(b"InnerClasses").into_iter().flat_map(attribute::inner_classes)
}

/// Whether the class constant at `index` in `owner` has the name that `class` has in its own file.
fn names(owner: ClassRef, index: u16, class: ClassRef) -> bool {
    index != 0 && owner.pool().class_name(index) == class.pool().class_name(class.source.this_class)
}

/// A class cannot make itself a member of another: the outer one must list it too.
fn confirm_member(thread: &Thread, outer: ClassRef, inner: ClassRef) -> Throws<ClassRef> {
    match rows(&outer).find(|row| names(outer, row.inner, inner) && names(outer, row.outer, outer)) {
        Some(row) if resolve::class(thread, outer, row.inner)? == inner => Ok(inner),
        _ => throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "{outer} and {inner} disagree on InnerClasses attribute"),
    }
}

#[native("java/lang/Class.getDeclaringClass0()Ljava/lang/Class;")]
fn declaring_class(thread: &Thread, class: ClassRef) -> Throws<Option<ClassRef>> {
    let Some(row) = class.own_inner_class_row().filter(|row| row.outer != 0) else { return Ok(None) };
    let outer = resolve::class(thread, class, row.outer)?;
    confirm_member(thread, outer, class)?;
    Ok(Some(outer))
}

#[native("java/lang/Class.getDeclaredClasses0()[Ljava/lang/Class;")]
fn member_classes(thread: &Thread, class: ClassRef) -> Throws<Ref> {
    let mut members = Vec::new();
    for row in rows(&class) {
        if names(class, row.outer, class) {
            members.push(resolve::class(thread, class, row.inner)?);
        }
    }
    new_class_array(thread, &members)
}

#[native("java/lang/Class.getSimpleBinaryName0()Ljava/lang/String;")]
fn simple_name(_: &Thread, class: ClassRef) -> Option<Ref> {
    class
        .own_inner_class_row()
        .filter(|row| row.name != 0)
        .map(|row| runtime::intern_literal(class.pool().utf8(row.name)))
}

/// The enclosing class, then the method's name and descriptor unless the class is in an initialiser.
#[native("java/lang/Class.getEnclosingMethod0()[Ljava/lang/Object;")]
fn enclosing_method(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    let Some(enclosing) = class.attribute(b"EnclosingMethod").map(attribute::enclosing_method) else { return Ok(None) };
    let outer = resolve::class(thread, class, enclosing.class)?;
    let mut parts = [Some(outer.mirror()), None, None];
    if enclosing.method != 0 {
        let (name, descriptor) = class.pool().name_and_type(enclosing.method);
        parts[1] = Some(runtime::intern_literal(name));
        parts[2] = Some(runtime::intern_literal(descriptor));
    }
    runtime::new_array_holding(thread, jdk::OBJECT.get(), parts).map(Some)
}

#[native("java/lang/Class.getNestHost0()Ljava/lang/Class;")]
fn nest_host(thread: &Thread, class: ClassRef) -> Throws<ClassRef> {
    class.nest_host(thread)
}

#[native("jdk/internal/reflect/Reflection.areNestMates(Ljava/lang/Class;Ljava/lang/Class;)Z")]
fn are_nest_mates(thread: &Thread, first: ClassRef, second: ClassRef) -> Throws<bool> {
    Ok(first.nest_host(thread)? == second.nest_host(thread)?)
}

#[native("java/lang/Class.getNestMembers0()[Ljava/lang/Class;")]
fn nest_members(thread: &Thread, class: ClassRef) -> Throws<Ref> {
    let host = class.nest_host(thread)?;
    let mut members = vec![host];
    if !host.hidden
        && let Some(list) = host.attribute(b"NestMembers")
    {
        for member in loadable_classes(thread, host, list)? {
            if member.nest_host(thread)? == host {
                members.push(member);
            }
        }
    }
    new_class_array(thread, &members)
}

#[native("java/lang/Class.getPermittedSubclasses0()[Ljava/lang/Class;")]
fn permitted_subclasses(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    if class.is(access::FINAL) {
        return Ok(None);
    }
    let Some(list) = class.attribute(b"PermittedSubclasses") else { return Ok(None) };
    let subclasses = loadable_classes(thread, class, list)?;
    new_class_array(thread, &subclasses).map(Some)
}

/// The classes in a list attribute, leaving out those that do not resolve.
fn loadable_classes(thread: &Thread, owner: ClassRef, list: &[u8]) -> Throws<Vec<ClassRef>> {
    let mut classes = Vec::new();
    for index in attribute::class_list(list) {
        match resolve::class(thread, owner, index) {
            Ok(class) => classes.push(class),
            Err(_) if runtime::exception_is(thread, &exceptions::LINKAGE) => {
                thread.take_exception();
            }
            Err(thrown) => return Err(thrown),
        }
    }
    Ok(classes)
}
