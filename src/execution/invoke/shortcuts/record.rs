//! `ObjectMethods`: writes a record's `equals`, `hashCode` or `toString` as plain code.

use rvm_classfile::Instruction::{self, GetField, Int, Load, Return};
use rvm_classfile::{BinaryOp, Condition, FieldType, InvokeKind, Kind, access, text};

use super::{Site, concat};
use crate::execution::invoke::generator::{self, Generator};
use crate::execution::runtime::call_site::Linkage;
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Place, Ref};
use crate::objects::jdk;
use crate::objects::jdk::invoke::{objects, reference_kind};
use crate::objects::metadata::{ClassRef, FieldRef};
use crate::objects::thread::Thread;

/// Beyond this many components, the arguments of `toString`'s concatenation might not fit a method.
const MAX_COMPONENTS: usize = 100;

pub(super) fn link(site: &mut Site<'_>) -> Option<Throws<Linkage>> {
    let (thread, record) = (site.thread, site.from.original());
    site.next_class().filter(|class| *class == record && !record.hidden)?;
    let names = site.next_string()?;
    let mut fields = Vec::new();
    while !site.is_exhausted() {
        let (_, index) = site.next_handle().filter(|(kind, _)| *kind == reference_kind::GET_FIELD)?;
        let field = site.field(index)?;
        site.field_type(field.descriptor())?;
        fields.push(Some(field).filter(|field| field.class == record && !field.is_static())?);
    }
    let rest = site.descriptor.strip_prefix(b"(")?.strip_prefix(&record.descriptor()[..])?;
    let has_plain_names = || fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(&b';') == names;
    let mut class = Generator::new(&[record.name(), b"$$", site.name].concat());
    let mut recipe = None;
    match (site.name, rest) {
        _ if fields.len() > MAX_COMPONENTS => return None,
        (b"equals", b"Ljava/lang/Object;)Z") => write_equals(&mut class, record, &fields),
        (b"hashCode", b")I") => write_hash_code(&mut class, &fields),
        // It asks Java code for the simple name, which may load the enclosing class.
        (b"toString", _) if record.loader.is_stand_in() => return None,
        (b"toString", b")Ljava/lang/String;") if has_plain_names() && !names.contains(&b'%') => {
            recipe = Some(write_to_string(thread, &mut class, record, &fields).ok()?);
        }
        _ => return None,
    }
    Some(
        class
            .define_beside(thread, record)
            .map(|class| Linkage::Adapter { target: class.methods.pointer(0), appendix: recipe }),
    )
}

fn load(class: &mut Generator, local: u16, field: u16) {
    class.emit_all([Load(Kind::Reference, local), GetField(field)]);
}

/// Calls the static method of a primitive's wrapper that takes `count` values and returns an `int`.
fn call_wrapper(class: &mut Generator, ty: FieldType, name: &str, count: usize) {
    let primitive = jdk::primitive(Some(ty));
    let descriptor = format!("({})I", char::from(primitive.descriptor).to_string().repeat(count));
    class.call_named(InvokeKind::Static, primitive.wrapper.name, name, &descriptor);
}

/// The JDK compares the last component first.
fn write_equals(class: &mut Generator, record: ClassRef, fields: &[FieldRef]) {
    class.method(access::STATIC, b"equals", &generator::erased_descriptor(b"LL", b'Z'));
    class.emit_all([Load(Kind::Reference, 0), Load(Kind::Reference, 1)]);
    let same = class.branch(Instruction::IfSame(Condition::Eq, 0));
    let record = class.class_constant(record);
    class.emit_all([Load(Kind::Reference, 1), Instruction::InstanceOf(record)]);
    let mut differences = vec![class.branch(Instruction::If(Condition::Eq, 0))];
    for &field in fields.iter().rev() {
        let constant = class.field_constant(field);
        for local in 0..2 {
            load(class, local, constant);
        }
        match field.ty.kind() {
            Kind::Int => {}
            Kind::Long => class.emit(Instruction::Compare(Kind::Long, 0)),
            Kind::Float | Kind::Double => call_wrapper(class, field.ty, "compare", 2),
            Kind::Reference => class.call_known(InvokeKind::Static, &objects::EQUALS),
        }
        differences.push(class.branch(match field.ty.kind() {
            Kind::Int => Instruction::IfCompare(Condition::Ne, 0),
            Kind::Reference => Instruction::If(Condition::Eq, 0),
            _ => Instruction::If(Condition::Ne, 0),
        }));
    }
    class.land(same);
    class.emit_all([Int(1), Return(Some(Kind::Int))]);
    for branch in differences {
        class.land(branch);
    }
    class.emit_all([Int(0), Return(Some(Kind::Int))]);
}

fn write_hash_code(class: &mut Generator, fields: &[FieldRef]) {
    class.method(access::STATIC, b"hashCode", &generator::erased_descriptor(b"L", b'I'));
    class.emit(Int(0));
    for &field in fields {
        class.emit_all([Int(31), Instruction::Binary(Kind::Int, BinaryOp::Mul)]);
        let constant = class.field_constant(field);
        load(class, 0, constant);
        match field.ty {
            FieldType::Reference => class.call_known(InvokeKind::Static, &objects::HASH_CODE),
            other => call_wrapper(class, other, "hashCode", 1),
        }
        class.emit(Instruction::Binary(Kind::Int, BinaryOp::Add));
    }
    class.emit(Return(Some(Kind::Int)));
}

fn write_to_string(thread: &Thread, class: &mut Generator, record: ClassRef, fields: &[FieldRef]) -> Throws<Place> {
    let name: Option<Ref> = jdk::class::SIMPLE_NAME.call(thread, &[record.mirror().into()])?.get();
    let mut literals = vec![runtime::non_null(thread, name)?.to_utf16()];
    let mut append = |text: &[u8], then_value: bool| {
        if let Some(last) = literals.last_mut() {
            last.extend(text::to_utf16(text));
        }
        literals.extend(then_value.then(Vec::new));
    };
    append(b"[", false);
    for (index, field) in fields.iter().enumerate() {
        append(&[if index == 0 { &b""[..] } else { b", " }, field.name(), b"="].concat(), true);
    }
    append(b"]", false);
    let joined: Vec<&[u8]> = fields
        .iter()
        .map(|field| if field.ty == FieldType::Reference { concat::STRING } else { field.descriptor() })
        .collect();
    let (join, appendix) = concat::joiner(thread, record, &joined, &literals)?;

    class.method(access::STATIC, b"toString", &generator::erased_descriptor(b"LL", b'L'));
    for &field in fields {
        let constant = class.field_constant(field);
        load(class, 0, constant);
        if field.ty == FieldType::Reference {
            class.call_known(InvokeKind::Static, &objects::TO_STRING);
        }
    }
    class.emit(Load(Kind::Reference, 1));
    class.call(InvokeKind::Static, join.class, join);
    class.emit(Return(Some(Kind::Reference)));
    Ok(appendix)
}
