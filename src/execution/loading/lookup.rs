//! Finding a member by name (JVMS §5.4.3.2 to §5.4.3.4), and selecting the method that a call runs (§5.4.6).

use rvm_classfile::access;

use crate::execution::runtime::{Throws, throw};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, Signature};
use crate::objects::thread::Thread;

pub fn field(class: ClassRef, name: &[u8], descriptor: &[u8]) -> Option<FieldRef> {
    fn in_interfaces(class: ClassRef, name: &[u8], descriptor: &[u8]) -> Option<FieldRef> {
        // Only a branch known to hold the field is followed, so that diamonds cost nothing.
        let declares = |interface: ClassRef| interface.declared_field(name, descriptor).is_some();
        let next = class
            .interfaces
            .iter()
            .find(|interface| declares(**interface) || interface.all_interfaces().any(declares))?;
        next.declared_field(name, descriptor).or_else(|| in_interfaces(*next, name, descriptor))
    }
    class
        .lineage()
        .find_map(|class| class.declared_field(name, descriptor).or_else(|| in_interfaces(class, name, descriptor)))
}

pub fn in_lineage(class: ClassRef, signature: &Signature<'_>) -> Option<MethodRef> {
    class.lineage().find_map(|class| class.declared_method(signature))
}

/// The method that a reference to a member of `class`, which may be an interface, means.
pub fn method(class: ClassRef, signature: &Signature<'_>) -> Option<MethodRef> {
    if signature.name.starts_with(b"<") {
        return class.declared_method(signature);
    }
    let declared =
        |class: ClassRef| polymorphic_method(class, signature.name).or_else(|| class.declared_method(signature));
    let from_classes = class.lineage().find_map(declared);
    // Of `Object`'s methods, an interface has only the public ones.
    let is_member = |found: &MethodRef| {
        !class.is_interface() || found.class == class || found.is(access::PUBLIC) && !found.is_static()
    };
    from_classes.filter(is_member).or_else(|| {
        let candidates = most_specific(class, signature);
        sole_default(&candidates).or(candidates.first().copied())
    })
}

/// The signature-polymorphic method of that name (JVMS §2.9.3).
fn polymorphic_method(class: ClassRef, name: &[u8]) -> Option<MethodRef> {
    let owner = Some(class).filter(|class| jdk::has_polymorphic_methods(*class))?;
    owner.methods.pointers().find(|method| method.is_polymorphic() && method.name() == name)
}

impl MethodRef {
    pub fn is_polymorphic(self) -> bool {
        self.is(access::NATIVE) && self.is(access::VARARGS) && jdk::has_polymorphic_methods(self.class)
    }
}

/// The maximally specific superinterface methods.
fn most_specific(class: ClassRef, signature: &Signature<'_>) -> Vec<MethodRef> {
    let declared = class.all_interfaces().filter_map(|interface| interface.declared_method(signature));
    let all: Vec<_> = declared.filter(|method| !method.is(access::PRIVATE | access::STATIC)).collect();
    let is_overridden =
        |method: &MethodRef| all.iter().any(|other| other != method && other.class.is_subtype_of(method.class));
    all.iter().copied().filter(|method| !is_overridden(method)).collect()
}

fn sole_default(candidates: &[MethodRef]) -> Option<MethodRef> {
    let mut defaults = candidates.iter().filter(|method| !method.is(access::ABSTRACT));
    match (defaults.next(), defaults.next()) {
        (Some(&only), None) => Some(only),
        _ => None,
    }
}

/// The method that `invokevirtual` or `invokeinterface` of `resolved` runs on an instance of `receiver`.
pub fn select(thread: &Thread, receiver: ClassRef, resolved: MethodRef) -> Throws<MethodRef> {
    let selected = if resolved.binds_directly() {
        resolved
    } else if !resolved.class.is_interface() {
        receiver.vtable(resolved.vtable_index)
    } else {
        require_interface(thread, receiver, resolved.class)?;
        let selected = inherited(thread, receiver, resolved, access::STATIC | access::PRIVATE)?;
        if !selected.is(access::PUBLIC) {
            throw!(thread, ILLEGAL_ACCESS, "'{}'", selected.signature().in_java(Some(receiver)));
        }
        selected
    };
    require_code(thread, receiver, resolved, selected)
}

/// The method that `select` returns for an interface's method; `None` where it throws.
pub fn implementation(class: ClassRef, declared: MethodRef) -> Option<MethodRef> {
    let signature = declared.signature();
    let is_virtual = |method: &MethodRef| !method.is(access::STATIC | access::PRIVATE);
    let from_classes = class.lineage().find_map(|class| class.declared_method(&signature).filter(is_virtual));
    let selected = from_classes.or_else(|| sole_default(&most_specific(class, &signature)))?;
    (selected.is(access::PUBLIC) && !selected.is(access::ABSTRACT)).then_some(selected)
}

/// The method that `invokespecial` in class `from` runs, for a reference to `resolved` that names `named`.
pub fn select_special(thread: &Thread, from: ClassRef, named: ClassRef, resolved: MethodRef) -> Throws<MethodRef> {
    let is_super_call =
        named != from && !named.is_interface() && from.is_subtype_of(named) && !resolved.is_constructor();
    let start = match from.superclass {
        Some(parent) if is_super_call => parent,
        _ => named,
    };
    let settled = resolved.class == start || resolved.is(access::PRIVATE);
    let selected = if settled { resolved } else { inherited(thread, start, resolved, access::STATIC)? };
    require_code(thread, start, resolved, selected)
}

pub fn require_interface(thread: &Thread, receiver: ClassRef, interface: ClassRef) -> Throws<()> {
    if !receiver.is_subtype_of(interface) {
        throw!(
            thread,
            INCOMPATIBLE_CLASS_CHANGE,
            "Class {receiver} does not implement the requested interface {interface}"
        );
    }
    Ok(())
}

/// The nearest class method that has none of the `excluded` flags, or else the one default method.
fn inherited(thread: &Thread, class: ClassRef, resolved: MethodRef, excluded: u16) -> Throws<MethodRef> {
    let signature = resolved.signature();
    if let Some(method) =
        class.lineage().find_map(|class| class.declared_method(&signature).filter(|method| !method.is(excluded)))
    {
        return Ok(method);
    }
    let (defaults, abstracts): (Vec<_>, Vec<_>) =
        most_specific(class, &signature).into_iter().partition(|method| !method.is(access::ABSTRACT));
    match defaults[..] {
        [] => Ok(abstracts.first().copied().unwrap_or(resolved)),
        [method] => Ok(method),
        _ => {
            let name = |method: &MethodRef| {
                format!("{}.{}", String::from_utf8_lossy(method.class.name()), String::from_utf8_lossy(method.name()))
            };
            throw!(
                thread,
                INCOMPATIBLE_CLASS_CHANGE,
                "Conflicting default methods: {}",
                defaults.iter().map(name).collect::<Vec<_>>().join(" ")
            )
        }
    }
}

fn require_code(thread: &Thread, receiver: ClassRef, resolved: MethodRef, selected: MethodRef) -> Throws<MethodRef> {
    if selected.is(access::ABSTRACT) {
        throw!(
            thread,
            ABSTRACT_METHOD,
            "Receiver class {receiver} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
            if resolved.is(access::ABSTRACT) { "abstract " } else { "" },
            resolved.signature().in_java(None),
            resolved.class.kind_name(),
            resolved.class
        );
    }
    Ok(selected)
}
