//! Core reflection from JDK 21, without starting `java.lang.invoke`.
//!
//! The JDK reaches a method, constructor or field through an accessor, which checks the arguments and calls a method
//! handle. The accessors stay, so that errors and stack traces are the JDK's. Their handles are made here instead: bare
//! objects whose code is shared by all members of one [`Shape`]. Such a handle has no real type, and never leaves its
//! accessor, where each `invokeExact` is linked as `invokeBasic`.

mod code;
mod shape;

use rvm_classfile::{access, descriptor};
use rvm_macros::native;

use super::describe_method;
use crate::execution::runtime::reflection::{field_of, method_of};
use crate::execution::runtime::{self, Throws, throw};
use crate::objects::heap::{Handle, Ref};
use crate::objects::jdk::invoke::{
    DIRECT_METHOD_HANDLE, FIELD_HANDLE, LAMBDA_FORM, MEMBER_NAME, METHOD_TYPE, direct_method_handle, field_handle,
    lambda_form, method_handle, method_handle_natives, method_type,
};
use crate::objects::jdk::reflect::{self, accessor_factory, constructor_accessor, invoke_access, shared_secrets};
use crate::objects::jdk::{self, KnownClass};
use crate::objects::metadata::{ClassRef, FieldRef, MethodRef};
use crate::objects::thread::Thread;
use shape::{Operation, Shape};

/// Whether this is one of the JDK's accessors, which call their handles with exactly the right types.
pub(super) fn is_accessor(class: ClassRef) -> bool {
    let accessors =
        [&reflect::METHOD_HANDLE_ACCESSOR, &reflect::CONSTRUCTOR_HANDLE_ACCESSOR, &reflect::FIELD_HANDLE_ACCESSOR];
    class.loader.is_boot() && accessors.iter().any(|accessor| accessor.is_supertype_of(class))
}

/// Whether a class of the boot loader holds the code for a shape, all of which follows from its name.
pub fn is_code(name: &[u8]) -> bool {
    Shape::named(name).is_some()
}

/// For the start-up cache: writes such a class again. `None` for any other name.
pub fn write_code(thread: &Thread, name: &[u8]) -> Option<Throws<ClassRef>> {
    Shape::named(name).map(|shape| code::class_for(thread, &shape))
}

/// The caller has initialised the method's class.
#[native(
    "jdk/internal/reflect/MethodHandleAccessorFactory.getDirectMethod(Ljava/lang/reflect/Method;Z)Ljava/lang/invoke/MethodHandle;" since 21
)]
fn method_handle(thread: &Thread, reflected: Handle<'_>, is_caller_sensitive: bool) -> Throws<Ref> {
    let method = method_of(reflected.load());
    if is_caller_sensitive {
        return real_handle(thread, reflected, method);
    }
    let operation = if method.is_static() {
        Operation::Static
    } else if method.binds_directly() {
        Operation::Special
    } else {
        Operation::Virtual
    };
    let types = runtime::non_null(thread, reflected.get(&reflect::method::PARAMETER_TYPES))?;
    call_handle(thread, operation, method.class, method, types)
}

/// The handle of a caller-sensitive method is passed on to `java.lang.invoke`, which binds the caller.
fn real_handle(thread: &Thread, reflected: Handle<'_>, method: MethodRef) -> Throws<Ref> {
    let access = thread.root(shared_secrets::INVOKE_ACCESS.call(thread, &[])?.get::<Option<Ref>>());
    let (result, parameters) =
        (reflected.get(&reflect::method::RETURN_TYPE), reflected.get(&reflect::method::PARAMETER_TYPES));
    let ty = method_handle_natives::FIND_METHOD_TYPE.call(thread, &[result.into(), parameters.into()])?;
    let find = if method.is_static() { &invoke_access::FIND_STATIC } else { &invoke_access::FIND_VIRTUAL };
    let name = reflected.get(&reflect::method::NAME);
    let direct = find.call(thread, &[access.load().into(), method.class.mirror().into(), name.into(), ty])?;
    let generic = accessor_factory::MAKE_GENERIC.call(thread, &[direct, method.is_static().into(), false.into()])?;
    runtime::non_null(thread, generic.get())
}

#[native(
    "jdk/internal/reflect/MethodHandleAccessorFactory.newConstructorAccessor(Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;" since 21
)]
fn accessor_for_constructor(thread: &Thread, reflected: Handle<'_>) -> Throws<Ref> {
    if accessor_factory::IS_NATIVE_ONLY.call(thread, &[reflected.load().into()])?.get() {
        return runtime::non_null(thread, constructor_accessor::NATIVE.call(thread, &[reflected.load().into()])?.get());
    }
    accessor_making(thread, method_of(reflected.load()).class, reflected)
}

/// Serialisation makes an instance of one class with a constructor of a superclass.
#[native(
    "jdk/internal/reflect/MethodHandleAccessorFactory.newSerializableConstructorAccessor(Ljava/lang/Class;Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;" since 25
)]
fn accessor_making(thread: &Thread, class: ClassRef, reflected: Handle<'_>) -> Throws<Ref> {
    let constructor = method_of(reflected.load());
    if class.lineage().all(|ancestor| ancestor != constructor.class) {
        let text = runtime::non_null(thread, jdk::object::TO_STRING.call(thread, &[reflected.load().into()])?.get())?;
        throw!(thread, UNSUPPORTED_OPERATION, "{} not a superclass of {class}", text.to_text());
    }
    accessor_factory::INITIALIZE.call(thread, &[class.mirror().into()])?;
    let types = runtime::non_null(thread, reflected.get(&reflect::constructor::PARAMETER_TYPES))?;
    let handle = call_handle(thread, Operation::New, class, constructor, types)?;
    constructor_accessor::NEW.construct(thread, &[reflected.load().into(), handle.into()])
}

#[native(
    "jdk/internal/reflect/MethodHandleAccessorFactory.newFieldAccessor(Ljava/lang/reflect/Field;Z)Ljdk/internal/reflect/FieldAccessorImpl;" since 21
)]
fn accessor_for_field(thread: &Thread, reflected: Handle<'_>, is_read_only: bool) -> Throws<Ref> {
    let field = field_of(reflected.load());
    accessor_factory::INITIALIZE.call(thread, &[field.class.mirror().into()])?;
    let ty = ClassRef::from_mirror(runtime::non_null(thread, reflected.get(&reflect::field::TYPE))?);
    let (get, put) =
        if field.is_static() { (Operation::GetStatic, Operation::PutStatic) } else { (Operation::Get, Operation::Put) };
    let getter = thread.root(field_handle(thread, get, field, ty)?);
    let setter = if is_read_only { None } else { Some(field_handle(thread, put, field, ty)?) };
    let arguments =
        [reflected.load().into(), getter.load().into(), setter.into(), is_read_only.into(), field.is_static().into()];
    reflect::NEW_FIELD_ACCESSOR[field.ty as usize].construct(thread, &arguments)
}

/// `types` is the `Class[]` of the method's parameters.
fn call_handle(thread: &Thread, operation: Operation, class: ClassRef, method: MethodRef, types: Ref) -> Throws<Ref> {
    let shape = Shape {
        operation,
        is_volatile: false,
        awaits_class: !class.is_initialized() && matches!(operation, Operation::Static | Operation::New),
        parameters: descriptor::parameters(method.descriptor()).map(shape::letter).collect(),
        result: shape::erase(shape::letter(descriptor::result(method.descriptor()))),
    };
    let handle = thread.root(new_handle(thread, &DIRECT_METHOD_HANDLE, &shape, class, types)?);
    handle.set(&direct_method_handle::MEMBER, new_member_name(thread, method)?);
    Ok(handle.load())
}

fn field_handle(thread: &Thread, operation: Operation, field: FieldRef, ty: ClassRef) -> Throws<Ref> {
    let letter = shape::letter(field.descriptor());
    let writes = matches!(operation, Operation::Put | Operation::PutStatic);
    let shape = Shape {
        operation,
        is_volatile: field.is(access::VOLATILE),
        awaits_class: !field.class.is_initialized() && field.is_static(),
        parameters: if writes { vec![letter] } else { Vec::new() },
        result: if writes { b'V' } else { shape::erase(letter) },
    };
    let types = runtime::new_array_with(thread, jdk::CLASS.get(), [ty], |class| Ok(class.mirror()))?;
    let handle = new_handle(thread, &FIELD_HANDLE, &shape, field.class, types)?;
    handle.set(&field_handle::OFFSET, field.offset as i32);
    Ok(handle)
}

/// The handle's `MethodType` only carries what the code needs: the parameters' types, and as its result `class`. No
/// Java code runs on any of these objects, so their classes are not initialised.
fn new_handle(thread: &Thread, kind: &KnownClass, shape: &Shape, class: ClassRef, types: Ref) -> Throws<Ref> {
    let types = thread.root(types);
    let ty = thread.root(runtime::new_instance(thread, METHOD_TYPE.load(thread)?)?);
    ty.set(&method_type::RESULT, class.mirror());
    ty.set(&method_type::PARAMETERS, types.load());
    let entry = code::class_for(thread, shape)?.methods.pointer(0);
    let form = thread.root(runtime::new_instance(thread, LAMBDA_FORM.load(thread)?)?);
    form.set(&lambda_form::ENTRY, new_member_name(thread, entry)?);
    let handle = runtime::new_instance(thread, kind.load(thread)?)?;
    handle.set(&method_handle::TYPE, ty.load());
    handle.set(&method_handle::FORM, form.load());
    Ok(handle)
}

fn new_member_name(thread: &Thread, method: MethodRef) -> Throws<Ref> {
    let name = runtime::new_instance(thread, MEMBER_NAME.load(thread)?)?;
    describe_method(thread, name, method);
    Ok(name)
}
