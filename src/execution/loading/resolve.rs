//! Resolving constant-pool entries, each once (JVMS §5.4.3).
//!
//! `Class::resolved` has a word for each entry: zero, or the address of a class, field, method or constant
//! cell. For an entry that failed it is the address, plus one, of a cell holding the error. An unresolved entry for which
//! the start-up cache has a prediction holds the number of that instead of zero.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use rvm_classfile::{Constant, FieldType, Instruction, access as flags, descriptor, text};

use super::{access, constraints, load, lookup};
use crate::base::memory::Ptr;
use crate::execution::hooks;
use crate::execution::runtime::{self, Thrown, Throws, throw};
use crate::gc;
use crate::objects::heap::{JavaValue, Place, Ref, Slot};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{
    Class, ClassRef, Field, FieldRef, LoaderRef, Method, MethodRef, Shape, Signature, registry,
};
use crate::objects::thread::Thread;

const FAILED: u32 = 1;
const PREDICTED: u32 = 2;
const TAG_BITS: u32 = 2;

/// The address that the entry has resolved to, if it has.
pub fn peek(from: ClassRef, index: u16) -> Option<u32> {
    Some(from.resolved[usize::from(index)].load(Acquire)).filter(|word| *word != 0 && word & (FAILED | PREDICTED) == 0)
}

pub fn is_resolved(from: ClassRef, index: u16) -> bool {
    peek(from, index).is_some()
}

/// Racing threads all take the first result.
pub fn settle(from: ClassRef, index: u16, word: u32) {
    let if_unresolved = |old: u32| (old == 0 || old & PREDICTED != 0).then_some(word);
    _ = from.resolved[usize::from(index)].fetch_update(AcqRel, Acquire, if_unresolved);
}

/// Makes the entry unresolved again, with this number for its prediction. The class must not have run.
pub fn predict(from: ClassRef, index: u16, number: u16) {
    from.resolved[usize::from(index)].store(u32::from(number) << TAG_BITS | PREDICTED, Release);
}

/// The number of the prediction for an entry that is still unresolved.
pub fn prediction(from: ClassRef, index: u16) -> Option<u16> {
    let word = from.resolved[usize::from(index)].load(Acquire);
    (word & PREDICTED != 0).then_some((word >> TAG_BITS) as u16)
}

pub(super) fn set_failure(from: ClassRef, index: u16, error: Ref) {
    settle(from, index, from.storage.new_cell(error).address() as u32 | FAILED);
}

pub(super) fn failure(from: ClassRef, index: u16) -> Option<Ref> {
    let word = from.resolved[usize::from(index)].load(Acquire);
    // SAFETY: with this bit set, the rest of the word is a cell's address.
    (word & FAILED != 0).then(|| unsafe { Place::at((word - FAILED) as usize, FieldType::Reference) }.load())?
}

#[inline]
fn once(thread: &Thread, from: ClassRef, index: u16, resolve: impl FnOnce() -> Throws<u32>) -> Throws<u32> {
    if let Some(word) = peek(from, index) {
        return Ok(word);
    }
    if let Some(error) = failure(from, index) {
        return Err(runtime::throw_like(thread, error));
    }
    let predicted = prediction(from, index);
    if let Some(word) =
        predicted.filter(|&number| hooks::cache().resolve_silently(from, number)).and_then(|_| peek(from, index))
    {
        return Ok(word);
    }
    match resolve() {
        Ok(word) => {
            settle(from, index, word);
            if let Some(number) = predicted {
                hooks::cache().entry_resolved(from, number);
            }
        }
        // What fails in the builder of an image may yet succeed in a run, which can change its modules' exports.
        Err(Thrown) if hooks::cache().links_ahead() => return Err(Thrown),
        Err(Thrown) => {
            let error =
                thread.exception().filter(|_| runtime::exception_is(thread, &exceptions::LINKAGE)).ok_or(Thrown)?;
            set_failure(from, index, error);
            peek(from, index).ok_or(Thrown)?;
            thread.take_exception();
        }
    }
    peek(from, index).ok_or_else(|| runtime::throw_like(thread, failure(from, index).expect("the entry is settled")))
}

/// What the entry at `index` has resolved to, if it has. The entry must be of the matching kind.
pub trait Resolved: Sized + 'static {
    fn known(from: ClassRef, index: u16) -> Option<Ptr<Self>> {
        // SAFETY: an entry of this kind resolves to the address of one of these.
        peek(from, index).map(|word| unsafe { Ptr::at(word) })
    }
}

impl Resolved for Class {}
impl Resolved for Field {}
impl Resolved for Method {}

#[inline]
fn once_as<T: Resolved>(
    thread: &Thread,
    from: ClassRef,
    index: u16,
    resolve: impl FnOnce() -> Throws<Ptr<T>>,
) -> Throws<Ptr<T>> {
    // SAFETY: an entry of this kind resolves to the address of a `T`.
    once(thread, from, index, || resolve().map(Ptr::address)).map(|word| unsafe { Ptr::at(word) })
}

#[inline]
pub fn class(thread: &Thread, from: ClassRef, index: u16) -> Throws<ClassRef> {
    gc::may_collect(thread);
    once_as(thread, from, index, || class_named(thread, from, from.pool().class_name(index)))
}

/// Loads a class for `from`, and checks that it may use it.
pub fn class_named(thread: &Thread, from: ClassRef, name: &[u8]) -> Throws<ClassRef> {
    let class = load(thread, from.loader, name)?;
    check_package_access(thread, from.loader, from, class.innermost())?;
    match access::class_refusal(from, class) {
        None => Ok(class),
        Some(reason) if class.is(flags::PUBLIC) => {
            let (own, other) = (from.module().description(), class.module().description());
            throw!(
                thread,
                ILLEGAL_ACCESS,
                "class {from} (in {own}) cannot access class {} (in {other}) because {reason}",
                class.innermost()
            )
        }
        Some(reason) => {
            throw!(thread, ILLEGAL_ACCESS, "failed to access class {} from class {from} ({reason})", class.innermost())
        }
    }
}

/// Lets a security manager refuse a restricted package.
pub fn check_package_access(thread: &Thread, loader: LoaderRef, from: ClassRef, class: ClassRef) -> Throws<()> {
    if let Some(loader) = loader.object()
        && !class.is_primitive()
        && jdk::has_security_manager()
        && let Some(domain) = from.mirror().get(&jdk::class::PROTECTION_DOMAIN)
    {
        jdk::class_loader::CHECK_PACKAGE_ACCESS.call(thread, &[loader.into(), class.mirror().into(), domain.into()])?;
    }
    Ok(())
}

fn visibility(access: u16) -> &'static str {
    if access & flags::PRIVATE != 0 {
        "private "
    } else if access & flags::PROTECTED != 0 {
        "protected "
    } else {
        ""
    }
}

pub fn field(thread: &Thread, from: ClassRef, index: u16) -> Throws<FieldRef> {
    gc::may_collect(thread);
    once_as(thread, from, index, || {
        let member = from.pool().member(index);
        field_in(thread, Some(from), class(thread, from, member.class)?, member.name, member.descriptor)
    })
}

/// Resolves a field of `named`, with the checks that apply to a reference in `from`.
pub fn field_in(
    thread: &Thread,
    from: Option<ClassRef>,
    named: ClassRef,
    name: &[u8],
    descriptor: &[u8],
) -> Throws<FieldRef> {
    let Some(field) = lookup::field(named, name, descriptor) else {
        let name = text::display(name);
        if jdk::release().number >= 21 {
            let ty = rvm_classfile::descriptor::java_type(descriptor);
            throw!(thread, NO_SUCH_FIELD, "Class {named} does not have member field '{ty} {name}'");
        }
        throw!(thread, NO_SUCH_FIELD, "{name}")
    };
    let Some(from) = from else { return Ok(field) };
    let describe = || format!("field {}.{}", field.class, text::display(name));
    if !access::allows_member(thread, from, named, field.class, field.access)? {
        let place = access::whereabouts(from, field.class);
        throw!(
            thread,
            ILLEGAL_ACCESS,
            "class {from} tried to access {}{} ({place})",
            visibility(field.access),
            describe()
        );
    }
    constraints::impose(thread, [from.loader, field.class.loader], descriptor, describe)?;
    Ok(field)
}

/// The constant-pool index of a field instruction, whether it is static, and whether it writes.
pub fn field_access(instruction: &Instruction<'_>) -> Option<(u16, bool, bool)> {
    match *instruction {
        Instruction::GetField(index) => Some((index, false, false)),
        Instruction::PutField(index) => Some((index, false, true)),
        Instruction::GetStatic(index) => Some((index, true, false)),
        Instruction::PutStatic(index) => Some((index, true, true)),
        _ => None,
    }
}

/// Whether `method` may assign to `field`.
pub fn may_write(method: MethodRef, field: FieldRef) -> bool {
    let initializer: &[u8] = if field.is_static() { b"<clinit>" } else { b"<init>" };
    !field.is(flags::FINAL)
        || field.class == method.holder() && (method.class.source.major_version < 53 || method.name() == initializer)
}

/// The field of a field instruction in `method`, with its class initialised if it is static.
pub fn field_for(
    thread: &Thread,
    method: MethodRef,
    (index, is_static, writes): (u16, bool, bool),
) -> Throws<FieldRef> {
    let field = field(thread, method.class, index)?;
    let kind = if is_static { "static" } else { "non-static" };
    let name = || format!("{}.{}", field.class, text::display(field.name()));
    if field.is_static() != is_static {
        throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "Expected {kind} field {}", name());
    }
    if writes && !may_write(method, field) {
        throw!(
            thread,
            ILLEGAL_ACCESS,
            "Update to {kind} final field {} attempted from {method}, which does not initialize it",
            name()
        );
    }
    if is_static {
        field.class.initialize(thread)?;
    }
    Ok(field)
}

pub fn method(thread: &Thread, from: ClassRef, index: u16) -> Throws<MethodRef> {
    gc::may_collect(thread);
    once_as(thread, from, index, || {
        let member = from.pool().member(index);
        let signature = Signature::new(member.name, member.descriptor);
        method_in(thread, Some(from), class(thread, from, member.class)?, &signature, member.interface)
    })
}

/// Resolves a method of `named`, with the checks that apply to a reference in `from`.
pub fn method_in(
    thread: &Thread,
    from: Option<ClassRef>,
    named: ClassRef,
    signature: &Signature<'_>,
    interface: bool,
) -> Throws<MethodRef> {
    if named.is_interface() != interface {
        let (found, expected) = if interface { ("class", "interface") } else { ("interface", "class") };
        throw!(thread, INCOMPATIBLE_CLASS_CHANGE, "Found {found} {named}, but {expected} was expected");
    }
    let Some(method) = lookup::method(named, signature) else {
        throw!(thread, NO_SUCH_METHOD, "'{}'", signature.in_java(Some(named)))
    };
    let Some(from) = from else { return Ok(method) };
    let describe = || format!("method '{}'", method.in_java());
    // An array's `clone` is public.
    let access = if named.is_array() && signature.name == b"clone" { flags::PUBLIC } else { method.access };
    if !access::allows_member(thread, from, named, method.class, access)? {
        let place = access::whereabouts(from, method.class);
        throw!(thread, ILLEGAL_ACCESS, "class {from} tried to access {}{} ({place})", visibility(access), describe());
    }
    constraints::impose(thread, [from.loader, method.class.loader], method.descriptor(), describe)?;
    Ok(method)
}

/// Resolves an entry if it is a class, a field or a method.
pub fn entry(thread: &Thread, from: ClassRef, index: u16) -> Throws<()> {
    match from.pool().get(index) {
        Some(Constant::Class(_)) => class(thread, from, index).map(drop),
        Some(Constant::Field(_)) => field(thread, from, index).map(drop),
        Some(Constant::Method(_)) => method(thread, from, index).map(drop),
        _ => Ok(()),
    }
}

/// The class of the object that an allocating instruction in `from` makes, initialised.
pub fn allocated_class(thread: &Thread, from: ClassRef, instruction: &Instruction<'_>) -> Throws<ClassRef> {
    match *instruction {
        Instruction::New(index) => instantiable(thread, from, index),
        Instruction::NewArray(ty) => registry().primitive(Some(ty)).array_class(thread),
        Instruction::NewReferenceArray(index) => class(thread, from, index)?.array_class(thread),
        Instruction::NewMultiArray(index, _) => class(thread, from, index),
        _ => unreachable!("an allocation"),
    }
}

fn instantiable(thread: &Thread, from: ClassRef, index: u16) -> Throws<ClassRef> {
    let class = class(thread, from, index)?;
    if class.is(flags::ABSTRACT | flags::INTERFACE) {
        throw!(thread, INSTANTIATION, "{class}");
    }
    if class.shape == Shape::Mirror {
        throw!(thread, ILLEGAL_ACCESS, "{class}");
    }
    class.initialize(thread).map(|()| class)
}

pub fn number(constant: Constant<'_>) -> Option<Slot> {
    match constant {
        Constant::Integer(value) => Some(Slot::of(value)),
        Constant::Float(value) => Some(Slot::of(value)),
        Constant::Long(value) => Some(Slot::of(value)),
        Constant::Double(value) => Some(Slot::of(value)),
        _ => None,
    }
}

/// A resolved loadable constant.
#[derive(Clone, Copy)]
pub enum Loadable {
    Number(FieldType, Slot),
    Class(ClassRef),
    /// A string, method type, method handle, or dynamic constant of reference type, which may be null.
    Cell(Place),
}

impl Loadable {
    pub fn value(self) -> JavaValue {
        match self {
            Self::Number(ty, bits) => JavaValue::number(ty.kind(), bits),
            Self::Class(class) => class.mirror().into(),
            Self::Cell(cell) => cell.read(false),
        }
    }

    /// The constant at `index`, if it has been resolved or needs no resolving.
    pub fn known(from: ClassRef, index: u16) -> Option<Self> {
        let entry = from.pool().get(index)?;
        // SAFETY: an entry that is neither a number nor a class resolves to a cell.
        let cell = || peek(from, index).map(|word| unsafe { Place::at(word as usize, FieldType::Reference) });
        let ty = match entry {
            Constant::Integer(_) => FieldType::Int,
            Constant::Float(_) => FieldType::Float,
            Constant::Long(_) => FieldType::Long,
            Constant::Double(_) => FieldType::Double,
            Constant::Class(_) => return Class::known(from, index).map(Self::Class),
            Constant::Dynamic { descriptor, .. }
                if descriptor::class_name(descriptor).is_none() && descriptor.len() == 1 =>
            {
                let (ty, value) = cell()?.load::<Option<Ref>>()?.unbox()?;
                return Some(Self::Number(ty, value.slot()));
            }
            _ => return cell().map(Self::Cell),
        };
        number(entry).map(|bits| Self::Number(ty, bits))
    }
}

/// What `ldc` pushes.
pub fn constant(thread: &Thread, from: ClassRef, index: u16) -> Throws<Loadable> {
    gc::may_collect(thread);
    let in_cell = |make: &dyn Fn() -> Throws<Option<Ref>>| {
        once(thread, from, index, || Ok(from.storage.new_cell(make()?).address() as u32))
    };
    match from.pool().get(index) {
        Some(Constant::Class(_)) => _ = class(thread, from, index)?,
        Some(Constant::String(text)) => _ = in_cell(&|| Ok(Some(runtime::intern_literal(text))))?,
        Some(entry) if number(entry).is_none() => {
            _ = in_cell(&|| crate::execution::invoke::resolve_constant(thread, from, index))?
        }
        _ => {}
    }
    Ok(Loadable::known(from, index).expect("a loadable entry, now resolved"))
}
