//! `SwitchBootstraps`: writes the choice among the labels of a pattern switch as a chain of tests.
//!
//! A site takes the selector and the position from which to try the labels. It returns that of the first one that
//! matches, their number if none does, or -1 for null.

use rvm_classfile::Instruction::{CheckCast, If, IfCompare, IfNull, InstanceOf, Int, Load, Pop, Return};
use rvm_classfile::{Branch, Condition, Constant, FieldType, InvokeKind, Kind, access, descriptor};

use super::{Site, names, static_method};
use crate::execution::invoke::constants::bootstrap_method;
use crate::execution::invoke::generator::{self, Generator};
use crate::execution::runtime::Throws;
use crate::execution::runtime::call_site::Linkage;
use crate::objects::jdk::invoke::{ENUM, NUMBER, class_desc, constant_bootstraps, enum_desc, enumeration, objects};
use crate::objects::jdk::{self, KnownMethod};
use crate::objects::metadata::ClassRef;

/// With no more than this, the code and its constants are sure to fit a class file.
const MAX_LABELS: usize = 500;
const SELECTOR: u16 = 0;
const RESTART: u16 = 1;

#[derive(Clone, Copy)]
enum Label<'a> {
    Type(ClassRef),
    Text(&'a [u8]),
    /// Matches a `Number` or a `Character`.
    Integer(i32),
    /// The constant of an enum that has this name.
    Named(ClassRef, &'a [u8]),
}

pub(super) fn link(site: &mut Site<'_>, is_on_enum: bool) -> Option<Throws<Linkage>> {
    let Site { thread, from, .. } = *site;
    let selector = site.descriptor.strip_prefix(b"(")?.strip_suffix(b"I)I")?;
    if descriptor::parameters(site.descriptor).count() != 2 || site.arguments.len() > MAX_LABELS || from.hidden {
        return None;
    }
    let selector = site.field_type(selector).filter(|class| !class.is_primitive())?;
    if is_on_enum && !is_enum(selector) {
        return None;
    }
    let mut labels = Vec::new();
    while let Some(index) = site.arguments.next() {
        labels.push(match (read_label(site, index)?, is_on_enum) {
            (label, false) => label,
            (Label::Text(name), true) => Label::Named(selector, name),
            (Label::Type(class), true) if class == selector => Label::Type(class),
            _ => return None,
        });
    }
    let mut class = Generator::new(&[from.name(), b"$$TypeSwitch"].concat());
    write(&mut class, &labels);
    let defined = class.define_beside(thread, from);
    Some(defined.map(|class| Linkage::Adapter { target: class.methods.pointer(0), appendix: None }))
}

fn is_enum(class: ClassRef) -> bool {
    class.is(access::ENUM) && class.superclass.is_some_and(|parent| parent.name() == ENUM.name.as_bytes())
}

fn read_label<'a>(site: &mut Site<'a>, index: u16) -> Option<Label<'a>> {
    match site.pool.get(index)? {
        Constant::Class(_) => site.class(index).map(Label::Type),
        Constant::String(text) => Some(Label::Text(text)),
        Constant::Integer(value) => Some(Label::Integer(value)),
        _ => read_enum_label(site, index),
    }
}

/// javac writes one as the dynamic constant `EnumDesc.of(ClassDesc.of(class), name)`.
fn read_enum_label<'a>(site: &mut Site<'a>, index: u16) -> Option<Label<'a>> {
    let [class, name] = arguments_of_call(site, index, &enum_desc::OF)?[..] else { return None };
    let [class] = arguments_of_call(site, class, &class_desc::OF)?[..] else { return None };
    let (Constant::String(class), Constant::String(name)) = (site.pool.get(class)?, site.pool.get(name)?) else {
        return None;
    };
    let internal: Vec<u8> = class.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
    if class.contains(&b'/') || !descriptor::is_class_name(&internal) || name.is_empty() {
        return None;
    }
    let class = site.field_type(&[b"L", &internal[..], b";"].concat()).filter(|&class| is_enum(class))?;
    Some(Label::Named(class, name))
}

/// The constants that a dynamic constant passes to `factory`, if it is just that call.
fn arguments_of_call(site: &Site<'_>, index: u16, factory: &KnownMethod) -> Option<Vec<u16>> {
    let Constant::Dynamic { bootstrap, descriptor: ty, .. } = site.pool.get(index)? else { return None };
    let bootstrap = bootstrap_method(site.from, bootstrap);
    let (&target, arguments) = bootstrap.arguments.split_first()?;
    let is_call = names(site.pool, &static_method(site.pool, bootstrap.handle)?, &constant_bootstraps::INVOKE)
        && names(site.pool, &static_method(site.pool, target)?, factory)
        && ty == descriptor::result(factory.descriptor.as_bytes());
    is_call.then(|| arguments.to_vec())
}

fn write(class: &mut Generator, labels: &[Label<'_>]) {
    let count = labels.len() as i32;
    class.method(access::STATIC, b"typeSwitch", &generator::erased_descriptor(b"LI", b'I'));
    class.emit_all([Load(Kind::Int, RESTART), Int(count + 1)]);
    class.call_known(InvokeKind::Static, &objects::CHECK_INDEX);
    class.emit_all([Pop, Load(Kind::Reference, SELECTOR)]);
    let null = class.branch(IfNull(Condition::Eq, 0));
    for (position, &label) in (0..).zip(labels) {
        class.emit_all([Load(Kind::Int, RESTART), Int(position)]);
        let passed = class.branch(IfCompare(Condition::Gt, 0));
        write_label(class, label, position);
        class.land(passed);
    }
    class.emit_all([Int(count), Return(Some(Kind::Int))]);
    class.land(null);
    class.emit_all([Int(-1), Return(Some(Kind::Int))]);
}

/// Returns `position` if the selector matches, and otherwise goes on.
fn write_label(class: &mut Generator, label: Label<'_>, position: i32) {
    match label {
        Label::Type(ty) => {
            let ty = class.class_constant(ty);
            let miss = require_instance(class, ty);
            choose(class, position, [miss]);
        }
        Label::Text(text) => {
            class.push_string(text);
            class.emit(Load(Kind::Reference, SELECTOR));
            let miss = require_equal(class);
            choose(class, position, [miss]);
        }
        Label::Integer(value) => {
            let character = jdk::primitive(Some(FieldType::Char)).wrapper;
            for (holder, getter, descriptor) in [(&NUMBER, "intValue", "()I"), (character, "charValue", "()C")] {
                let ty = class.class(holder.name.as_bytes());
                let other_type = require_instance(class, ty);
                class.emit_all([Load(Kind::Reference, SELECTOR), CheckCast(ty)]);
                class.call_named(InvokeKind::Virtual, holder.name, getter, descriptor);
                class.emit(Int(value));
                let other_value = class.branch(IfCompare(Condition::Ne, 0));
                choose(class, position, [other_type, other_value]);
            }
        }
        Label::Named(ty, name) => {
            let ty = class.class_constant(ty);
            let other_type = require_instance(class, ty);
            class.push_string(name);
            class.emit_all([Load(Kind::Reference, SELECTOR), CheckCast(ty)]);
            class.call_known(InvokeKind::Virtual, &enumeration::NAME);
            let other_name = require_equal(class);
            choose(class, position, [other_type, other_name]);
        }
    }
}

fn require_instance(class: &mut Generator, ty: u16) -> Branch {
    class.emit_all([Load(Kind::Reference, SELECTOR), InstanceOf(ty)]);
    class.branch(If(Condition::Eq, 0))
}

/// Takes a string and an object.
fn require_equal(class: &mut Generator) -> Branch {
    class.call_known(InvokeKind::Virtual, &jdk::string::EQUALS);
    class.branch(If(Condition::Eq, 0))
}

fn choose(class: &mut Generator, position: i32, misses: impl IntoIterator<Item = Branch>) {
    class.emit_all([Int(position), Return(Some(Kind::Int))]);
    for miss in misses {
        class.land(miss);
    }
}
