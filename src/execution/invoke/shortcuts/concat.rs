//! `StringConcatFactory`: links a site to `join`, with its recipe as the appendix.
//!
//! Sites with the same erased parameters share one class, which turns objects and floating-point numbers into strings,
//! from left to right, before it joins them.

use rvm_classfile::Instruction::{Invoke, Load, Return};
use rvm_classfile::{FieldType, InvokeKind, Kind, access, descriptor, text};

use super::Site;
use super::join::{self, Recipe};
use crate::execution::invoke::generator::{self, Generator};
use crate::execution::runtime::call_site::Linkage;
use crate::execution::runtime::{Throws, native_table};
use crate::objects::heap::Place;
use crate::objects::jdk;
use crate::objects::jdk::invoke::string_concat_factory::*;
use crate::objects::jdk::invoke::string_concat_helper;
use crate::objects::metadata::{ClassRef, MethodRef, Signature};
use crate::objects::thread::Thread;

pub(super) const STRING: &[u8] = b"Ljava/lang/String;";

pub(super) fn link(site: &mut Site<'_>, has_recipe: bool) -> Option<Throws<Linkage>> {
    let parameters: Vec<_> = descriptor::parameters(site.descriptor).collect();
    let recipe = if has_recipe { text::to_utf16(site.next_string()?) } else { vec![ARGUMENT_TAG; parameters.len()] };
    let mut literals = vec![Vec::new()];
    for unit in recipe {
        match unit {
            ARGUMENT_TAG => literals.push(Vec::new()),
            CONSTANT_TAG => literals.last_mut()?.extend(text::to_utf16(site.next_string()?)),
            _ => literals.last_mut()?.push(unit),
        }
    }
    let is_ordinary = site.is_exhausted()
        && literals.len() == parameters.len() + 1
        && descriptor::parameter_slots(site.descriptor) <= MAX_SLOTS
        && site.prototype(site.descriptor)?.result == jdk::STRING.get();
    is_ordinary.then(|| match parameters[..] {
        [&[letter]] if literals.iter().all(Vec::is_empty) => value_of(letter),
        _ => joiner(site.thread, site.from, &parameters, &literals)
            .map(|(target, recipe)| Linkage::Adapter { target, appendix: Some(recipe) }),
    })
}

/// `"" + value`, whose result may be a literal such as `"true"`.
fn value_of(letter: u8) -> Throws<Linkage> {
    let descriptor = [b"(", &[if matches!(letter, b'B' | b'S') { b'I' } else { letter }][..], b")", STRING].concat();
    let target = jdk::STRING.get().declared_method(&Signature::new(b"valueOf", &descriptor));
    Ok(Linkage::Adapter { target: target.expect("String.valueOf takes every primitive"), appendix: None })
}

/// A method and its appendix, which follows `parameters`. The method puts each between two `literals`.
pub(super) fn joiner(
    thread: &Thread,
    from: ClassRef,
    parameters: &[&[u8]],
    literals: &[Vec<u16>],
) -> Throws<(MethodRef, Place)> {
    let letters: Vec<u8> = parameters.iter().map(|parameter| letter(parameter)).collect();
    let target = adapter(thread, &letters)?;
    let types = letters.iter().map(|&letter| FieldType::of(&[joined_letter(letter)]).expect("a parameter"));
    let recipe = Recipe::create(thread, from.storage, types, literals)?;
    Ok((target, from.storage.new_cell(recipe)))
}

/// How a parameter is treated: `S` for a string, `L` for another object, otherwise its primitive type.
fn letter(parameter: &[u8]) -> u8 {
    match parameter {
        STRING => b'S',
        b"B" | b"S" => b'I',
        [primitive] => *primitive,
        _ => b'L',
    }
}

/// The erased type with which a parameter reaches `join`.
fn joined_letter(letter: u8) -> u8 {
    if matches!(letter, b'S' | b'F' | b'D') { b'L' } else { letter }
}

fn adapter(thread: &Thread, letters: &[u8]) -> Throws<MethodRef> {
    let class =
        generator::shared(thread, &[join::CLASS_PREFIX.as_bytes(), letters].concat(), |class| write(class, letters))?;
    if !class.methods[0].runs_natively() {
        class
            .methods
            .pointer(0)
            .bind_native(native_table::find_by_class(join::CLASS_PREFIX).expect("`join` is a native"));
    }
    Ok(class.methods.pointer(class.methods.len() - 1))
}

fn write(class: &mut Generator, letters: &[u8]) {
    let descriptor = |erase: fn(u8) -> u8| {
        generator::erased_descriptor(&letters.iter().copied().map(erase).chain([b'L']).collect::<Vec<_>>(), b'L')
    };
    let join = class.method(access::STATIC | access::NATIVE, b"join", &descriptor(joined_letter));
    if letters.iter().any(|letter| b"LFD".contains(letter)) {
        let descriptor = descriptor(|letter| if letter == b'S' { b'L' } else { letter });
        class.method(access::STATIC, b"concat", &descriptor);
        for (index, (kind, slot)) in generator::locals(&descriptor, 0).enumerate() {
            class.emit(Load(kind, slot));
            match letters.get(index) {
                Some(b'L') => class.call_known(InvokeKind::Static, &string_concat_helper::STRING_OF),
                Some(b'F') => class.stringify(FieldType::Float),
                Some(b'D') => class.stringify(FieldType::Double),
                _ => {}
            }
        }
        class.emit_all([Invoke(InvokeKind::Static, join), Return(Some(Kind::Reference))]);
    }
}
