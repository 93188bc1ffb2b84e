//! The code of a reflective handle. Local 0 is the handle, and the others are what its accessor passes.
//!
//! It converts arguments with the methods that the JDK's own handles call, because an accessor looks at an exception's
//! stack trace to tell a bad argument from a failure of the member.

use rvm_classfile::Instruction::{ArrayLoad, Convert, Dup, GetField, GetStatic, Int, Load, Null, Pop, Return};
use rvm_classfile::{FieldType, InvokeKind, Kind, access};

use super::shape::{CAST, Operation, Shape, erase};
use crate::execution::invoke::generator::{self, Generator, basic_letter, erased_descriptor};
use crate::execution::runtime::Throws;
use crate::objects::heap::Stored;
use crate::objects::jdk::invoke::{
    FIELD_HANDLE, METHOD_HANDLE, METHOD_TYPE, UNSAFE, VALUE_CONVERSIONS, direct_method_handle, field_handle,
    method_handle, method_type, objects, unsafe_access, value_conversions, var_handle,
};
use crate::objects::jdk::reflect::accessor_factory::SPREAD_ARGUMENTS;
use crate::objects::jdk::{self, KnownClass, KnownField};
use crate::objects::metadata::{ClassRef, Signature, registry};
use crate::objects::thread::Thread;

/// The class whose first method is the code.
pub fn class_for(thread: &Thread, shape: &Shape) -> Throws<ClassRef> {
    let name = shape.name();
    if let Some(class) = registry().boot_loader().find(name.as_bytes()).filter(|class| class.is_initialized()) {
        return Ok(class);
    }
    for class in [&FIELD_HANDLE, &METHOD_TYPE, &VALUE_CONVERSIONS] {
        class.load(thread)?;
    }
    generator::shared(thread, name.as_bytes(), |class| match shape.operation {
        Operation::Static | Operation::Special | Operation::Virtual | Operation::New => write_call(class, shape),
        Operation::Get | Operation::Put | Operation::GetStatic | Operation::PutStatic => write_access(class, shape),
    })
}

/// A method's accessor passes a receiver even to a static method, and a constructor's passes none.
fn write_call(class: &mut Generator, shape: &Shape) {
    let count = shape.parameters.len();
    let first = if shape.operation == Operation::New { 1 } else { 2 };
    let passed = if count > SPREAD_ARGUMENTS { 1 } else { count };
    class.method(access::STATIC, b"invoke", &erased_descriptor(&b"L".repeat(first + passed), b'L'));
    await_class(class, shape);
    match shape.operation {
        Operation::Static => {}
        Operation::New => {
            push_unsafe(class);
            push_class(class);
            class.call_known(InvokeKind::Virtual, &unsafe_access::ALLOCATE);
            class.emit(Dup);
        }
        _ => class.emit(Load(Kind::Reference, 1)),
    }
    for (index, &letter) in shape.parameters.iter().enumerate() {
        convert(class, index, letter, |class| {
            if count > SPREAD_ARGUMENTS {
                class.emit_all([
                    Load(Kind::Reference, first as u16),
                    Int(index as i32),
                    ArrayLoad(FieldType::Reference),
                ]);
            } else {
                class.emit(Load(Kind::Reference, (first + index) as u16));
            }
        });
    }
    class.emit(Load(Kind::Reference, 0));
    get(class, &direct_method_handle::MEMBER);
    link_to_member(class, shape);
    match FieldType::of(&[shape.result]) {
        None if shape.operation != Operation::New => class.emit(Null),
        None | Some(FieldType::Reference) => {}
        primitive => class.call_known(InvokeKind::Static, jdk::primitive(primitive).value_of),
    }
    class.emit(Return(Some(Kind::Reference)));
}

fn link_to_member(class: &mut Generator, shape: &Shape) {
    let (linker, receiver) = match shape.operation {
        Operation::Static => (method_handle::LINK_TO_STATIC, ""),
        Operation::Virtual => (method_handle::LINK_TO_VIRTUAL, "L"),
        _ => (method_handle::LINK_TO_SPECIAL, "L"),
    };
    let mut letters = receiver.as_bytes().to_vec();
    letters.extend(shape.parameters.iter().map(|&letter| basic_letter(&[erase(letter)])));
    letters.push(b'L');
    let owner = METHOD_HANDLE.get();
    let linker = owner.methods.pointers().find(|method| method.name() == linker).expect("a method of every JDK");
    class.call_as(InvokeKind::Static, owner, linker, &erased_descriptor(&letters, basic_letter(&[shape.result])));
}

/// Pushes the object that `load` pushes, cast or unboxed for the parameter at `index`.
fn convert(class: &mut Generator, index: usize, letter: u8, load: impl FnOnce(&mut Generator)) {
    match letter {
        b'L' => load(class),
        CAST => {
            push_parameter_type(class, index);
            load(class);
            class.call_known(InvokeKind::Virtual, &jdk::class::CAST);
        }
        _ => {
            load(class);
            let wrapper = jdk::primitive(FieldType::of(&[letter])).wrapper.name;
            let name = [value_conversions::UNBOX, wrapper.trim_start_matches("java/lang/")].concat();
            class.emit(Int(0));
            call(class, InvokeKind::Static, &VALUE_CONVERSIONS, &name, &erased_descriptor(b"LZ", letter));
        }
    }
}

/// A field's accessor passes the object unless the field is static, and then any value, already unboxed.
fn write_access(class: &mut Generator, shape: &Shape) {
    let is_static = matches!(shape.operation, Operation::GetStatic | Operation::PutStatic);
    let value: Vec<u8> = shape.parameters.iter().copied().map(erase).collect();
    let leading: &[u8] = if is_static { b"L" } else { b"LL" };
    class.method(access::STATIC, b"access", &erased_descriptor(&[leading, &value].concat(), shape.result));
    await_class(class, shape);
    push_unsafe(class);
    push_class(class);
    if !is_static {
        class.emit(Load(Kind::Reference, 1));
        class.call_known(InvokeKind::Virtual, &jdk::class::CAST);
        class.emit(Dup);
        class.call_known(InvokeKind::Static, &objects::REQUIRE_NON_NULL);
        class.emit(Pop);
    }
    class.emit(Load(Kind::Reference, 0));
    get(class, &field_handle::OFFSET);
    class.emit(Convert(Kind::Int, Kind::Long));

    let ty = FieldType::of(&[value.first().copied().unwrap_or(shape.result)]).expect("a field's type");
    let load_value = |class: &mut Generator| class.emit(Load(ty.kind(), leading.len() as u16));
    match shape.parameters[..] {
        [] => {}
        [CAST] => convert(class, 0, CAST, load_value),
        _ => load_value(class),
    }
    let verb = if value.is_empty() { "get" } else { "put" };
    let name = [verb, var_handle::TYPE_NAMES[ty as usize], if shape.is_volatile { "Volatile" } else { "" }].concat();
    call(class, InvokeKind::Virtual, &UNSAFE, &name, &erased_descriptor(&[b"LJ", &value[..]].concat(), shape.result));
    class.emit(Return(Kind::of(&[shape.result])));
}

fn await_class(class: &mut Generator, shape: &Shape) {
    if shape.awaits_class {
        push_unsafe(class);
        push_class(class);
        class.call_known(InvokeKind::Virtual, &unsafe_access::INITIALIZE);
    }
}

fn push_unsafe(class: &mut Generator) {
    let instance = class.field_constant(unsafe_access::INSTANCE.declared());
    class.emit(GetStatic(instance));
}

/// The class that declares the member, or of which a constructor is to make an instance.
fn push_class(class: &mut Generator) {
    class.emit(Load(Kind::Reference, 0));
    get(class, &method_handle::TYPE);
    get(class, &method_type::RESULT);
}

fn push_parameter_type(class: &mut Generator, index: usize) {
    class.emit(Load(Kind::Reference, 0));
    get(class, &method_handle::TYPE);
    get(class, &method_type::PARAMETERS);
    class.emit_all([Int(index as i32), ArrayLoad(FieldType::Reference)]);
}

fn get<T: Stored>(class: &mut Generator, field: &KnownField<T>) {
    let field = class.field_constant(field.declared());
    class.emit(GetField(field));
}

/// Calls a method that need not be accessible.
fn call(class: &mut Generator, kind: InvokeKind, owner: &KnownClass, name: &str, descriptor: &[u8]) {
    let method = owner.get().declared_method(&Signature::new(name.as_bytes(), descriptor));
    class.call(kind, owner.get(), method.unwrap_or_else(|| panic!("this JDK has no method {}.{name}", owner.name)));
}
