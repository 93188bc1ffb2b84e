//! Making `Method`s, `Constructor`s, `Field`s, `Parameter`s and `RecordComponent`s, and reading them back.

use rvm_classfile::{Constant, access, attribute, descriptor};
use rvm_macros::native;

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, generic_signature, raw};
use crate::execution::loading::{load_descriptor, resolve};
use crate::execution::runtime::reflection::{field_of, method_of};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::reflect::{
    CONSTRUCTOR, FIELD, METHOD, PARAMETER, RECORD_COMPONENT, constructor, field, method, parameter, record_component,
};
use crate::objects::jdk::{self, KnownClass, KnownField};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef, Signature};
use crate::objects::thread::Thread;

type ObjectField = &'static KnownField<Option<Ref>>;

/// The fields that `Method` and `Constructor` each declare for themselves.
struct Executable {
    kind: &'static KnownClass,
    class: ObjectField,
    slot: &'static KnownField<i32>,
    modifiers: &'static KnownField<i32>,
    parameter_types: ObjectField,
    exception_types: ObjectField,
    signature: ObjectField,
    annotations: ObjectField,
    parameter_annotations: ObjectField,
}

macro_rules! executable {
    ($kind:ident, $fields:ident) => {
        Executable {
            kind: &$kind,
            class: &$fields::CLASS,
            slot: &$fields::SLOT,
            modifiers: &$fields::MODIFIERS,
            parameter_types: &$fields::PARAMETER_TYPES,
            exception_types: &$fields::EXCEPTION_TYPES,
            signature: &$fields::SIGNATURE,
            annotations: &$fields::ANNOTATIONS,
            parameter_annotations: &$fields::PARAMETER_ANNOTATIONS,
        }
    };
}

impl Executable {
    fn for_kind(is_constructor: bool) -> &'static Self {
        static OF_METHOD: Executable = executable!(METHOD, method);
        static OF_CONSTRUCTOR: Executable = executable!(CONSTRUCTOR, constructor);
        if is_constructor { &OF_CONSTRUCTOR } else { &OF_METHOD }
    }

    fn of(object: Ref) -> &'static Self {
        Self::for_kind(METHOD.find() != Some(object.class()))
    }
}

/// The `Class[]` in a `Method` or `Constructor`.
pub(super) fn parameter_types(executable: Ref) -> Ref {
    executable.get(Executable::of(executable).parameter_types).expect("every executable has parameter types")
}

fn type_in(thread: &Thread, class: ClassRef, descriptor: &[u8]) -> Throws<Ref> {
    load_descriptor(thread, class.loader, descriptor).map(|ty| ty.mirror())
}

/// A `Method` or `Constructor`. The caller keeps the method's class loaded.
pub fn new_executable(thread: &Thread, member: MethodRef) -> Throws<Ref> {
    let member = member.declaration();
    let (class, attributes) = (member.class, member.attributes());
    let _keep_version = thread.root(class.anchor());
    let fields = Executable::for_kind(member.is_constructor());
    let parameters: Vec<_> = descriptor::parameters(member.descriptor()).collect();
    let thrown = attributes.get(b"Exceptions").map(attribute::exceptions).unwrap_or_default();
    let exception_type = |index| resolve::class(thread, class, index).map(|ty| ty.mirror());

    let object = thread.root(runtime::new_instance(thread, fields.kind.initialized(thread)?)?);
    object.set(fields.class, class.mirror());
    object.set(fields.slot, member.index() as i32);
    object.set(fields.modifiers, member.access);
    object.set(
        fields.parameter_types,
        runtime::new_array_with(thread, jdk::CLASS.get(), parameters, |ty| type_in(thread, class, ty))?,
    );
    if !member.is_constructor() {
        object.set(&method::NAME, runtime::intern_literal(member.name()));
        object.set(&method::RETURN_TYPE, type_in(thread, class, descriptor::result(member.descriptor()))?);
        object.set(&method::ANNOTATION_DEFAULT, raw(thread, class, attributes, b"AnnotationDefault")?);
    }
    object.set(fields.exception_types, runtime::new_array_with(thread, jdk::CLASS.get(), thrown, exception_type)?);
    object.set(fields.signature, generic_signature(thread, class, attributes)?);
    object.set(fields.annotations, raw(thread, class, attributes, ANNOTATIONS)?);
    object.set(fields.parameter_annotations, raw(thread, class, attributes, b"RuntimeVisibleParameterAnnotations")?);
    Ok(object.load())
}

/// The caller keeps the field's class loaded.
pub fn new_field(thread: &Thread, member: FieldRef) -> Throws<Ref> {
    let (is_trusted_final, member) = (member.is_trusted_final(), member.declaration());
    let class = member.class;
    let _keep_version = thread.root(class.anchor());
    let object = thread.root(runtime::new_instance(thread, FIELD.initialized(thread)?)?);
    object.set(&field::CLASS, class.mirror());
    object.set(&field::SLOT, member.index() as i32);
    object.set(&field::NAME, runtime::intern_literal(member.name()));
    object.set(&field::TYPE, type_in(thread, class, member.descriptor())?);
    object.set(&field::MODIFIERS, member.access);
    object.set(&field::TRUSTED_FINAL, is_trusted_final);
    object.set(&field::SIGNATURE, generic_signature(thread, class, member.attributes())?);
    object.set(&field::ANNOTATIONS, raw(thread, class, member.attributes(), ANNOTATIONS)?);
    Ok(object.load())
}

#[native("java/lang/Class.getDeclaredFields0(Z)[Ljava/lang/reflect/Field;")]
fn fields(thread: &Thread, class: ClassRef, public_only: bool) -> Throws<Ref> {
    class.link(thread)?;
    let chosen: Vec<_> = class.fields.pointers().filter(|field| !public_only || field.is(access::PUBLIC)).collect();
    runtime::new_array_with(thread, FIELD.load(thread)?, chosen, |field| new_field(thread, field))
}

#[native("java/lang/Class.getDeclaredMethods0(Z)[Ljava/lang/reflect/Method;")]
fn methods(thread: &Thread, class: ClassRef, public_only: bool) -> Throws<Ref> {
    executables(thread, class, &METHOD, public_only, |method| !method.name().starts_with(b"<"))
}

#[native("java/lang/Class.getDeclaredConstructors0(Z)[Ljava/lang/reflect/Constructor;")]
fn constructors(thread: &Thread, class: ClassRef, public_only: bool) -> Throws<Ref> {
    executables(thread, class, &CONSTRUCTOR, public_only, |method| method.is_constructor())
}

fn executables(
    thread: &Thread,
    class: ClassRef,
    kind: &KnownClass,
    public_only: bool,
    is_kind: fn(&MethodRef) -> bool,
) -> Throws<Ref> {
    class.link(thread)?;
    let chosen: Vec<_> =
        class.methods.pointers().filter(|method| !public_only || method.is(access::PUBLIC)).filter(is_kind).collect();
    runtime::new_array_with(thread, kind.load(thread)?, chosen, |method| new_executable(thread, method))
}

#[native("java/lang/Class.getRecordComponents0()[Ljava/lang/reflect/RecordComponent;")]
fn record_components(thread: &Thread, class: ClassRef) -> Throws<Option<Ref>> {
    let version = class.current();
    let Some(record) = version.attribute(b"Record") else { return Ok(None) };
    let (pool, _keep_version) = (version.pool(), thread.root(version.anchor()));
    let kind = RECORD_COMPONENT.initialized(thread)?;
    let describe = |component: attribute::RecordComponent<'_>| {
        let (name, ty) = (pool.utf8(component.name), pool.utf8(component.descriptor));
        let accessor = class.declared_method(&Signature::new(name, &[b"()", ty].concat()));
        let object = thread.root(runtime::new_instance(thread, kind)?);
        object.set(&record_component::CLASS, class.mirror());
        object.set(&record_component::NAME, runtime::intern_literal(name));
        object.set(&record_component::TYPE, type_in(thread, class, ty)?);
        object.set(&record_component::ACCESSOR, accessor.map(|method| new_executable(thread, method)).transpose()?);
        object.set(&record_component::SIGNATURE, generic_signature(thread, version, component.attributes)?);
        object.set(&record_component::ANNOTATIONS, raw(thread, version, component.attributes, ANNOTATIONS)?);
        object.set(&record_component::TYPE_ANNOTATIONS, raw(thread, version, component.attributes, TYPE_ANNOTATIONS)?);
        Ok(object.load())
    };
    runtime::new_array_with(thread, kind, attribute::record_components(pool, record), describe).map(Some)
}

#[native("java/lang/reflect/Executable.getParameters0()[Ljava/lang/reflect/Parameter;")]
fn parameters(thread: &Thread, this: Handle<'_>) -> Throws<Option<Ref>> {
    let member = method_of(this.load()).declaration();
    let _keep_version = thread.root(member.class.anchor());
    let Some(rows) = member.attributes().get(b"MethodParameters").map(attribute::method_parameters) else {
        return Ok(None);
    };
    let kind = PARAMETER.initialized(thread)?;
    let describe = |(index, row): (usize, attribute::MethodParameter)| {
        let object = runtime::new_instance(thread, kind)?;
        match member.class.pool().get(row.name) {
            Some(Constant::Utf8(name)) => object.set(&parameter::NAME, runtime::intern_literal(name)),
            _ if row.name == 0 => {}
            _ => throw!(thread, ILLEGAL_ARGUMENT, "Wrong type at constant pool index"),
        }
        object.set(&parameter::MODIFIERS, row.access);
        object.set(&parameter::EXECUTABLE, this.load());
        object.set(&parameter::INDEX, index as i32);
        Ok(object)
    };
    runtime::new_array_with(thread, kind, rows.into_iter().enumerate(), describe).map(Some)
}

#[native("java/lang/reflect/Executable.getTypeAnnotationBytes0()[B")]
fn executable_type_annotations(thread: &Thread, this: Ref) -> Throws<Option<Ref>> {
    let method = method_of(this).declaration();
    raw(thread, method.class, method.attributes(), TYPE_ANNOTATIONS)
}

#[native("java/lang/reflect/Field.getTypeAnnotationBytes0()[B")]
fn field_type_annotations(thread: &Thread, this: Ref) -> Throws<Option<Ref>> {
    let field = field_of(this).declaration();
    raw(thread, field.class, field.attributes(), TYPE_ANNOTATIONS)
}
