//! Resolving method types, method handles and dynamic constants (JVMS §5.4.3.5, §5.4.3.6).

use rvm_classfile::attribute::{self, BootstrapMethod};
use rvm_classfile::{Constant, FieldType, descriptor, text};
use smallvec::SmallVec;

use crate::execution::loading::resolve::{self, Loadable};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{JavaValue, Ref};
use crate::objects::jdk::invoke::method_handle_natives::{LINK_DYNAMIC_CONSTANT, LINK_INDEXED_CONSTANT};
use crate::objects::jdk::invoke::{method_handle_natives, reference_kind};
use crate::objects::jdk::{self, exceptions};
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::Thread;

/// The value of a constant of one of those three kinds, boxed if it is primitive.
pub fn resolve_constant(thread: &Thread, from: ClassRef, index: u16) -> Throws<Option<Ref>> {
    // A dynamic constant may be its own bootstrap argument.
    runtime::check_native_stack(thread)?;
    match from.pool().get(index) {
        Some(Constant::MethodType(descriptor)) => method_type(thread, from, descriptor).map(Some),
        Some(Constant::MethodHandle { kind, member }) => method_handle(thread, from, kind, member),
        Some(Constant::Dynamic { bootstrap, name, descriptor }) => {
            let arguments = bootstrap_arguments(thread, from, index, bootstrap, name, descriptor)?;
            let linker = if takes_index() { &LINK_INDEXED_CONSTANT } else { &LINK_DYNAMIC_CONSTANT };
            Ok(linker.call(thread, &arguments)?.get())
        }
        other => unreachable!("{other:?} is not made by java.lang.invoke"),
    }
}

/// The class of a field descriptor or result type, which `from` must be allowed to use.
pub fn resolve_type(thread: &Thread, from: ClassRef, descriptor: &[u8]) -> Throws<ClassRef> {
    match descriptor {
        [b'L', name @ .., b';'] => resolve::class_named(thread, from, name),
        [b'[', ..] => resolve::class_named(thread, from, descriptor),
        _ => Ok(registry().primitive(FieldType::of(descriptor))),
    }
}

/// A method descriptor, with its classes loaded.
#[derive(PartialEq, Eq)]
pub struct Prototype {
    pub parameters: SmallVec<[ClassRef; 6]>,
    pub result: ClassRef,
}

impl Prototype {
    pub fn resolve(thread: &Thread, from: ClassRef, descriptor: &[u8]) -> Throws<Self> {
        let parameters = descriptor::parameters(descriptor).map(|parameter| resolve_type(thread, from, parameter));
        let parameters = parameters.collect::<Throws<_>>()?;
        Ok(Self { parameters, result: resolve_type(thread, from, descriptor::result(descriptor))? })
    }

    /// Reads a `MethodType`.
    pub fn of(method_type: Ref) -> Option<Self> {
        let array = method_type.get(&jdk::invoke::method_type::PARAMETERS)?;
        let parameters = (0..array.length()).map(|index| array.reference_at(index).map(ClassRef::from_mirror));
        let result = ClassRef::from_mirror(method_type.get(&jdk::invoke::method_type::RESULT)?);
        Some(Self { parameters: parameters.collect::<Option<_>>()?, result })
    }

    pub fn descriptor(&self) -> Vec<u8> {
        let parameters = self.parameters.iter().flat_map(|parameter| parameter.descriptor());
        [b'('].into_iter().chain(parameters).chain([b')']).chain(self.result.descriptor()).collect()
    }
}

pub fn method_type(thread: &Thread, from: ClassRef, descriptor: &[u8]) -> Throws<Ref> {
    let Prototype { parameters, result } = Prototype::resolve(thread, from, descriptor)?;
    let parameters = runtime::new_array_with(thread, jdk::CLASS.get(), parameters, |class| Ok(class.mirror()))?;
    let made = method_handle_natives::FIND_METHOD_TYPE.call(thread, &[result.mirror().into(), parameters.into()])?;
    runtime::non_null(thread, made.get())
}

/// The `MethodType` of a method descriptor, or the `Class` of a field descriptor.
fn type_object(thread: &Thread, from: ClassRef, descriptor: &[u8]) -> Throws<Ref> {
    match descriptor {
        [b'(', ..] => method_type(thread, from, descriptor),
        _ => resolve_type(thread, from, descriptor).map(|class| class.mirror()),
    }
}

fn method_handle(thread: &Thread, from: ClassRef, kind: u8, member: u16) -> Throws<Option<Ref>> {
    let member = from.pool().member(member);
    let named = resolve::class(thread, from, member.class)?;
    if kind > reference_kind::PUT_STATIC && named.is_interface() != member.interface {
        throw!(
            thread,
            INCOMPATIBLE_CLASS_CHANGE,
            "Inconsistent constant pool data in classfile for class {named}. Method '{}{}' is not {} reference",
            text::display(member.name),
            text::display(member.descriptor),
            if member.interface { "a Methodref" } else { "an InterfaceMethodref" }
        );
    }
    super::member_name::check_constant(thread, from, kind, named, member.name, member.descriptor)?;
    let ty = type_object(thread, from, member.descriptor)?;
    let name = runtime::intern_literal(member.name);
    let arguments = [from.mirror().into(), i32::from(kind).into(), named.mirror().into(), name.into(), ty.into()];
    Ok(method_handle_natives::LINK_HANDLE_CONSTANT.call(thread, &arguments)?.get())
}

pub fn bootstrap_method(from: ClassRef, bootstrap: u16) -> BootstrapMethod {
    attribute::bootstrap_method(from.attribute(b"BootstrapMethods").expect("the format was checked"), bootstrap)
}

/// Whether the JDK's linkers are told the index of the constant.
pub fn takes_index() -> bool {
    LINK_INDEXED_CONSTANT.exists()
}

/// What the JDK takes to link a dynamic constant, and first to link a call site.
pub fn bootstrap_arguments(
    thread: &Thread,
    from: ClassRef,
    index: u16,
    bootstrap: u16,
    name: &[u8],
    descriptor: &[u8],
) -> Throws<Vec<JavaValue>> {
    resolve_bootstrap_arguments(thread, from, index, bootstrap, name, descriptor).map_err(|thrown| {
        // A loader or a security manager may throw anything, but on `java` linking fails only with an `Error`.
        if runtime::exception_is(thread, &exceptions::ERROR) {
            thrown
        } else {
            runtime::throw_wrapping(thread, &exceptions::BOOTSTRAP_METHOD)
        }
    })
}

fn resolve_bootstrap_arguments(
    thread: &Thread,
    from: ClassRef,
    index: u16,
    bootstrap: u16,
    name: &[u8],
    descriptor: &[u8],
) -> Throws<Vec<JavaValue>> {
    let BootstrapMethod { handle, arguments } = bootstrap_method(from, bootstrap);
    let handle = resolve::constant(thread, from, handle)?;
    let ty = thread.root(type_object(thread, from, descriptor)?);
    let boxed = |index| match resolve::constant(thread, from, index)? {
        number @ Loadable::Number(ty, _) => runtime::boxed(thread, ty, number.value()),
        other => Ok(other.value().get()),
    };
    let arguments = if arguments.is_empty() {
        None
    } else {
        Some(runtime::new_array_with(thread, jdk::OBJECT.get(), arguments, boxed)?)
    };
    let (handle, name) = (handle.value().get::<Option<Ref>>(), runtime::intern_literal(name));
    let mut values = vec![from.mirror().into()];
    if takes_index() {
        values.push(i32::from(index).into());
    }
    values.extend_from_slice(&[handle.into(), name.into(), ty.load().into(), arguments.into()]);
    Ok(values)
}
